//! The methods of nodes, and those that only models, paths or cameras have. `acting.rs` has the methods of actors.

use glam::{DMat4, DQuat, DVec3};

use super::{Api, Call};
use crate::engine::assets::ClipRole;
use crate::engine::error::{Error, Result, invalid};
use crate::engine::lens::{Correction, Optics};
use crate::engine::rig;
use crate::engine::script::budget::SEARCH_COST;
use crate::engine::script::convert::simple;
use crate::engine::value::{Kind, NodeId, Text};

/// What searching one span of a path costs, in Lua instructions.
const PATH_SPAN_COST: i64 = 100;

pub fn install(api: &Api) -> Result<()> {
    install_node_methods(api)?;
    install_model_methods(api)?;
    install_path_methods(api)?;
    install_camera_methods(api)
}

fn install_node_methods(api: &Api) -> Result<()> {
    api.function("glue.methods.node.look_at", |call| {
        let node = call.this()?;
        let target = call.point(1, "target")?;
        let up = call.get::<Option<DVec3>>(2, "up")?.unwrap_or(DVec3::Y);
        call.host.world().require_movable(node)?;
        call.world().scene.look_at(node, target, up);
        Ok(())
    })?;
    api.function("glue.methods.node.teleport", |call| {
        let node = call.this()?;
        let position = call.point(1, "position")?;
        call.host.world().require_movable(node)?;
        call.world().teleport(node, position);
        Ok(())
    })?;
    api.function("glue.methods.node.follow", |call| {
        let node = call.this()?;
        let path = call.get(1, "path")?;
        let options = call.value(2)?;
        call.host.world().require_movable(node)?;
        call.world().follow(node, path, &options)
    })?;
    api.function("glue.methods.node.reset", |call| {
        call.host.charge(SEARCH_COST)?;
        let node = call.this()?;
        call.world().reset(node);
        Ok(())
    })?;
    api.function("glue.methods.node.find", |call| {
        let node = call.this()?;
        let name: Text = call.get(1, "name")?;
        call.host.charge(SEARCH_COST / 4)?;
        Ok(call.world().scene.find_below(node, &name))
    })?;
    api.raw("glue.methods.node.bounds", |call| {
        let node = call.this()?;
        let bounds = call.host.world().scene.bounds(node);
        call.host.charge(SEARCH_COST)?;
        Ok((call.to_lua(bounds.min)?, call.to_lua(bounds.max)?))
    })?;
    api.function("glue.methods.node.destroy", |call| {
        // `call.this` refuses a destroyed node. But destroying one again is no mistake: its parent may have taken it.
        let node = match simple(call.raw(0)).map(|value| value.to()) {
            Some(Ok(node)) => node,
            _ => call.this()?,
        };
        call.world().destroy(node);
        Ok(())
    })
}

fn install_model_methods(api: &Api) -> Result<()> {
    api.function("glue.methods.node.play", |call| {
        let model = call.this()?;
        let mut clip = call.value(1)?;
        let mut options = call.value(2)?;
        // The clip may be left out, as in `model:play { loop = true }`.
        if options.is_nil() && clip.fields().is_ok() {
            std::mem::swap(&mut clip, &mut options);
        }
        call.host.charge(SEARCH_COST)?;
        call.world().play_clip(model, &clip, &options)
    })?;
    api.function("glue.methods.node.clip_for", clip_for)
}

/// The name of a model's clip for a gait, if it has one.
fn clip_for(call: &Call) -> Result<Option<Text>> {
    let model = call.this()?;
    let role = match &*call.get::<Text>(1, "gait")? {
        "idle" => ClipRole::Idle,
        "walk" => ClipRole::Walk,
        "run" => ClipRole::Run,
        other => return Err(Error::unknown("gait", other, ["idle", "walk", "run"])),
    };
    let world = call.host.world();
    let asset = &world.scene.require_model(model, "clips")?.asset;
    Ok(asset.clip_for(role).map(|index| asset.clips[index].name.clone()))
}

fn install_path_methods(api: &Api) -> Result<()> {
    api.raw("glue.methods.node.at", |call| {
        let path = call.this()?;
        let share: f64 = call.get(1, "share")?;
        let curve = call.world().scene.usable_curve(path)?;
        let point = curve.point_at(share * curve.length());
        Ok((call.to_lua(curve.position(point))?, call.to_lua(curve.rotation(point))?))
    })?;
    api.function("glue.methods.node.nearest", |call| {
        let path = call.this()?;
        let target = call.point(1, "point")?;
        let curve = call.world().scene.usable_curve(path)?;
        call.host.charge(PATH_SPAN_COST * curve.knots.len() as i64)?;
        Ok(curve.distance_at(curve.nearest(target)) / curve.length())
    })
}

fn install_camera_methods(api: &Api) -> Result<()> {
    api.function("glue.methods.node.to_screen", |call| {
        let camera = this_camera(call)?;
        let target = call.point(1, "target")?;
        Ok(call.world().state_of(camera).map(|state| state.to_screen(target)))
    })?;
    api.function("glue.methods.node.lens_matrix", lens_matrix)?;
    api.function("glue.methods.node.correct", |call| {
        let camera = this_camera(call)?;
        let options = call.value(1)?;
        options.check_option_names(&["position", "rotation", "fov"])?;
        let correction = Correction {
            position: options.option("position")?.unwrap_or_default(),
            rotation: options.option::<DQuat>("rotation")?.unwrap_or_default(),
            fov: options.option("fov")?.unwrap_or(0.0),
        };
        rig::correct(&mut call.world().scene, camera, correction);
        Ok(())
    })
}

fn this_camera(call: &Call) -> Result<NodeId> {
    let node = call.this()?;
    call.world().scene.require_camera(node)
}

/// The lens's own projection, even if the script has set `projection`.
fn lens_matrix(call: &Call) -> Result<DMat4> {
    let id = this_camera(call)?;
    let aspect: Option<f64> = call.get_as(1, "aspect", Kind::Optional(&Kind::POSITIVE))?;
    let world = call.host.world();
    let camera = world.scene.camera(id).ok_or_else(|| invalid!("not a camera"))?;
    let optics = camera.lens.optics(aspect.unwrap_or_else(|| world.aspect_of(id)));
    Ok(Optics { custom: None, ..optics }.matrix())
}
