//! `scene.raycast` and `scene.spherecast`.

use super::{Api, Call};
use crate::engine::error::Result;
use crate::engine::scene::Filter;
use crate::engine::script::budget::SEARCH_COST;
use crate::engine::script::stack::Pushed;
use crate::engine::value::{Kind, NodeId, Object, Plain, Value};

const ALL_LAYERS: u32 = u32::MAX;

pub fn install(api: &Api) -> Result<()> {
    api.raw("scene.raycast", |call| cast(call, 0.0, 2))?;
    api.raw("scene.spherecast", |call| {
        let radius = call.value(2).and_then(|radius| Kind::NOT_NEGATIVE.coerce(&radius)?.to());
        cast(call, radius.map_err(|error| error.within("radius"))?, 3)
    })
}

/// The hit as a table, or nil.
fn cast(call: &Call, radius: f64, options_index: usize) -> Result<Pushed> {
    let from = call.point(0, "from")?;
    let to = call.point(1, "to")?;
    let options = call.value(options_index)?;
    call.host.charge(SEARCH_COST)?;
    options.check_option_names(&["layers", "ignore"])?;
    let ignore: &[NodeId] = match options.field("ignore") {
        Value::Object(Object::Node(node)) => std::slice::from_ref(node),
        other @ Value::Object(_) => return Err(other.mismatch("a node").within("ignore")),
        _ => &options.option::<Vec<NodeId>>("ignore")?.unwrap_or_default(),
    };
    let world = call.host.world();
    let layers = match options.field("layers") {
        Value::Nil => ALL_LAYERS,
        given => world.scene.layers.mask(given)?,
    };

    let hit = world.casts.cast(&world.scene, from, to, radius, Filter { layers, ignore });
    drop(world);
    let Some(hit) = hit else { return call.reply(()) };
    let fields = [
        ("node", hit.node.value()),
        ("position", hit.position.value()),
        // Adding zero turns -0 into 0.
        ("normal", (hit.normal + 0.0).value()),
        ("distance", hit.distance.value()),
    ];
    call.arguments.stack.push_record(call.host, &fields)
}
