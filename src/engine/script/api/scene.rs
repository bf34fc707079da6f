//! `scene` but for its casts, `layers` and `gizmo`.

use glam::DVec3;

use super::{Api, Call};
use crate::engine::error::Result;
use crate::engine::screen::Gizmo;
use crate::engine::value::{Color, NodeId, Object, Target, Text, Value};
use crate::engine::world::World;

/// What making a node costs, in Lua instructions. A model makes many.
const NODE_COST: i64 = 300;
const GIZMO_YELLOW: u32 = 0xffe14d;

pub fn install(api: &Api) -> Result<()> {
    install_scene(api)?;
    install_layers(api)?;
    install_gizmo(api)
}

fn install_scene(api: &Api) -> Result<()> {
    for kind in World::node_kinds() {
        api.function(&format!("scene.{kind}"), move |call| add_node(call, kind))?;
    }
    api.function("scene.find", |call| {
        let name: Text = call.get(0, "name")?;
        Ok(call.world().scene.find(&name))
    })?;
    api.function("scene.tagged", |call| {
        let tag: Text = call.get(0, "tag")?;
        let scene = &call.host.world().scene;
        call.host.charge(scene.len() as i64)?;
        let tagged = scene.iter().filter(|(_, node)| node.tag.as_ref() == Some(&tag));
        Ok(tagged.map(|(id, _)| id).collect::<Vec<_>>())
    })?;
    api.function("scene.position_of", |call| {
        let target = call.get(0, "target")?;
        let offset = call.get::<Option<DVec3>>(1, "offset")?.unwrap_or_default();
        Ok(call.world().scene.locate_offset(target, offset))
    })?;
    api.function("scene.height_at", height_at)?;
    api.function("scene.environment", |call| {
        let options = call.value(0)?;
        call.world().configure(Object::Environment, &options)?;
        Ok(Value::Object(Object::Environment))
    })?;
    api.function("scene.texture", |call| {
        let options = call.value(0)?;
        call.world().add_texture(&options)
    })?;
    api.seal("scene")?;
    Ok(())
}

fn add_node(call: &Call, kind: &'static str) -> Result<NodeId> {
    let options = call.value(0)?;
    if kind == "camera" {
        call.note_caller();
    }
    let mut world = call.world();
    let count_before = world.scene.len();
    let node = world.add_node(kind, &options)?;
    call.host.charge(NODE_COST * (world.scene.len() - count_before) as i64)?;
    Ok(node)
}

/// The metres from a target's origin up to a share of its height, as a camera draws it. None if it has no height.
fn height_at(call: &Call) -> Result<Option<f64>> {
    let target: Target = call.get(0, "target")?;
    let share = call.get(1, "share")?;
    let camera: Option<NodeId> = call.get(2, "camera")?;
    let scene = &call.host.world().scene;
    let measure = match camera.and_then(|camera| scene.camera(camera)) {
        Some(camera) => scene.measure_for(camera.layers),
        None => scene.measure(),
    };
    Ok(target.node().and_then(|node| measure.rise_to(node, share)))
}

fn install_layers(api: &Api) -> Result<()> {
    api.function("layers.define", |call| {
        let name = call.get(0, "name")?;
        let bit = call.get(1, "bit")?;
        call.world().scene.layers.define(name, bit)
    })?;
    api.function("layers.mask", |call| {
        let names = call.value(0)?;
        Ok(i64::from(call.world().scene.layers.mask(&names)?))
    })?;
    api.seal("layers")?;
    Ok(())
}

fn install_gizmo(api: &Api) -> Result<()> {
    api.function("gizmo.line", |call| {
        let line = Gizmo::Line(call.point(0, "from")?, call.point(1, "to")?, gizmo_color(call, 2)?);
        call.world().screen.draw(line)
    })?;
    api.function("gizmo.point", |call| {
        let color = gizmo_color(call, 1)?;
        let point = Gizmo::Point(call.point(0, "at")?, color);
        call.world().screen.draw(point)
    })?;
    api.function("gizmo.label", |call| {
        let label = Gizmo::Label(call.point(0, "at")?, call.text(1, "text")?, gizmo_color(call, 2)?);
        call.world().screen.draw(label)
    })?;
    api.seal("gizmo")?;
    Ok(())
}

fn gizmo_color(call: &Call, index: usize) -> Result<Color> {
    Ok(call.get::<Option<Color>>(index, "color")?.unwrap_or(Color::hex(GIZMO_YELLOW)))
}
