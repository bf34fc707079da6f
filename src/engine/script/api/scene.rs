//! `scene`, `layers`, `gizmo`, and the methods of nodes.

use glam::{DQuat, DVec3};

use super::{Api, Call, SEARCH_COST};
use crate::engine::error::{Result, invalid};
use crate::engine::lens::Correction;
use crate::engine::scene::Filter;
use crate::engine::screen::Gizmo;
use crate::engine::value::{Color, Kind, NodeId, Object, Plain, Target, Text, Value};
use crate::engine::world::World;

/// A target's place in the world now.
pub fn point(call: &Call, index: usize, name: &str) -> Result<DVec3> {
    call.get(index, name).map(|target: Target| call.world().scene.locate(target))
}

pub fn install(api: &Api) -> Result<()> {
    for kind in World::node_kinds() {
        api.function(&format!("scene.{kind}"), move |call| {
            let options = call.value(0)?;
            if kind == "camera" {
                call.sign();
            }
            let before = call.world().scene.len();
            let id = call.world().add_node(kind, &options)?;
            let made = call.world().scene.len() - before;
            call.host.charge(300 * made as i64).map(|()| id)
        })?;
    }
    api.function("scene.find", |call| call.get(0, "name").map(|name: Text| call.world().scene.find(&name)))?;
    api.function("scene.tagged", |call| {
        let tag = Some(call.get::<Text>(0, "tag")?);
        let world = call.world();
        call.host.charge(world.scene.len() as i64)?;
        Ok(world.scene.iter().filter(|(_, node)| node.tag == tag).map(|(id, _)| id).collect::<Vec<_>>())
    })?;
    api.function("scene.position_of", |call| {
        let target = call.get(0, "target")?;
        let offset = call.get::<Option<DVec3>>(1, "offset")?;
        Ok(call.world().scene.locate_offset(target, offset.unwrap_or_default()))
    })?;
    api.function("scene.environment", |call| {
        let options = call.value(0)?;
        call.world().configure(Object::Environment, &options).map(|()| Value::Object(Object::Environment))
    })?;
    api.function("scene.texture", |call| call.value(0).and_then(|options| call.world().add_texture(&options)))?;
    api.function("scene.raycast", |call| cast(call, 0.0, 2))?;
    api.function("scene.spherecast", |call| {
        let radius = call.value(2).and_then(|radius| Kind::NOT_NEGATIVE.coerce(&radius)?.to());
        cast(call, radius.map_err(|error| error.within("radius"))?, 3)
    })?;

    api.function("layers.define", |call| {
        let name = call.get(0, "name")?;
        let bit = call.get(1, "bit")?;
        call.world().scene.layers.define(name, bit)
    })?;
    api.function("layers.mask", |call| {
        call.value(0).and_then(|names| call.world().scene.layers.mask(&names)).map(i64::from)
    })?;

    let color = |call: &Call, index| Ok(call.get::<Option<Color>>(index, "color")?.unwrap_or(Color::hex(0xffe14d)));
    let draw = |call: &Call, gizmo: Result<Gizmo>| call.world().screen.draw(gizmo?);
    api.function("gizmo.line", move |call| {
        draw(call, Ok(Gizmo::Line(point(call, 0, "from")?, point(call, 1, "to")?, color(call, 2)?)))
    })?;
    api.function("gizmo.point", move |call| {
        draw(call, color(call, 1).and_then(|color| Ok(Gizmo::Point(point(call, 0, "at")?, color))))
    })?;
    api.function("gizmo.label", move |call| {
        draw(call, Ok(Gizmo::Label(point(call, 0, "at")?, super::ui::text(call, 1, "text")?, color(call, 2)?)))
    })?;
    ["scene", "layers", "gizmo"].into_iter().try_for_each(|name| api.seal(name, name).map(drop))?;
    node_methods(api)?;
    camera_methods(api)
}

fn cast(call: &Call, radius: f64, options: usize) -> Result<Value> {
    let from = point(call, 0, "from")?;
    let to = point(call, 1, "to")?;
    let options = call.value(options)?;
    call.host.charge(SEARCH_COST)?;
    options.only(&["layers", "ignore"])?;
    let ignore: Vec<NodeId> = match options.field("ignore") {
        Value::Object(_) => Vec::from_iter(options.option::<NodeId>("ignore")?),
        _ => options.option("ignore")?.unwrap_or_default(),
    };
    let World { scene, casts, .. } = &*call.host.world();
    let layers =
        Some(options.field("layers")).filter(|it| !it.is_nil()).map_or(Ok(u32::MAX), |it| scene.layers.mask(it))?;
    Ok(casts.cast(scene, from, to, radius, Filter { layers, ignore: &ignore }).map_or(Value::Nil, |hit| {
        let node = hit.node.value();
        let position = hit.position.value();
        let normal = (hit.normal + 0.0).value();
        Value::record([("node", node), ("position", position), ("normal", normal), ("distance", hit.distance.value())])
    }))
}

fn node_methods(api: &Api) -> Result<()> {
    api.function("glue.methods.node.look_at", |call| {
        let id = call.this()?;
        let target = point(call, 1, "target")?;
        let up = call.get::<Option<DVec3>>(2, "up")?;
        call.host.world().require_movable(id)?;
        call.world().scene.look_at(id, target, up.unwrap_or(DVec3::Y));
        Ok(())
    })?;
    api.function("glue.methods.node.teleport", |call| {
        let id = call.this()?;
        let position = point(call, 1, "position")?;
        call.host.world().require_movable(id)?;
        call.world().teleport(id, position);
        Ok(())
    })?;
    api.function("glue.methods.node.reset", |call| {
        call.host.charge(SEARCH_COST)?;
        call.this().map(|id| call.world().reset(id))
    })?;
    api.function("glue.methods.node.find", |call| {
        let id = call.this()?;
        let name = call.get::<Text>(1, "name")?;
        call.host.charge(SEARCH_COST / 4)?;
        Ok(call.world().scene.find_below(id, &name))
    })?;
    api.raw("glue.methods.node.bounds", |call| {
        let id = call.this()?;
        let bounds = call.host.world().scene.bounds(id);
        call.host.charge(SEARCH_COST)?;
        Ok((call.give(bounds.min)?, call.give(bounds.max)?))
    })?;
    api.function("glue.methods.node.follow", |call| {
        let id = call.this()?;
        let path = call.get(1, "path")?;
        let options = call.value(2)?;
        call.host.world().require_movable(id)?;
        call.world().follow(id, path, &options)
    })?;
    api.function("glue.methods.node.play", |call| {
        let id = call.this()?;
        let mut clip = call.value(1)?;
        let mut options = call.value(2)?;
        if options.is_nil() && clip.fields().is_ok() {
            std::mem::swap(&mut clip, &mut options);
        }
        call.host.charge(SEARCH_COST)?;
        call.world().play_clip(id, &clip, &options)
    })?;
    api.raw("glue.methods.node.at", |call| {
        let id = call.this()?;
        let share = call.get::<f64>(1, "share")?;
        let curve = call.world().scene.usable_curve(id)?;
        let point = curve.point_at(share * curve.length());
        Ok((call.give(curve.position(point))?, call.give(curve.rotation(point))?))
    })?;
    api.function("glue.methods.node.nearest", |call| {
        let id = call.this()?;
        let target = point(call, 1, "point")?;
        let curve = call.world().scene.usable_curve(id)?;
        call.host.charge(100 * curve.knots.len() as i64)?;
        Ok(curve.distance_at(curve.nearest(target)) / curve.length())
    })
}

fn camera_methods(api: &Api) -> Result<()> {
    let camera = |call: &Call| call.this().and_then(|id| call.world().scene.require_camera(id));
    api.function("glue.methods.node.to_screen", move |call| {
        let id = camera(call)?;
        let target = point(call, 1, "target")?;
        Ok(call.world().state_of(id).map(|state| state.to_screen(target)))
    })?;
    api.function("glue.methods.node.lens_matrix", move |call| {
        let id = camera(call)?;
        let aspect = Kind::Optional(&Kind::POSITIVE).coerce(&call.value(1)?).map_err(|e| e.within("aspect"))?;
        let world = call.world();
        let optics = world
            .scene
            .camera(id)
            .map(|camera| camera.lens.optics(aspect.as_number().unwrap_or_else(|| world.aspect_of(id))));
        optics
            .map(|optics| crate::engine::lens::Optics { custom: None, ..optics }.matrix())
            .ok_or_else(|| invalid!("not a camera"))
    })?;
    api.function("glue.methods.node.correct", move |call| {
        let id = camera(call)?;
        let options = call.value(1)?;
        options.only(&["position", "rotation", "fov"])?;
        let position = options.option("position")?.unwrap_or_default();
        let rotation = options.option::<DQuat>("rotation")?.unwrap_or_default();
        let correction = Correction { position, rotation, fov: options.option("fov")?.unwrap_or(0.0) };
        crate::engine::rig::correct(&mut call.world().scene, id, correction);
        Ok(())
    })
}
