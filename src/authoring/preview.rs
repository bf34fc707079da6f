//! How the present moment would look with other values, with no tick and no Lua.

use crate::engine::value::{NodeId, Object, Plain, StageId, Text, Value, ViewId};
use crate::engine::views::Transition;
use crate::engine::world::World;

/// A copy of a world with some properties written, whose main view shows `camera` if that is given.
///
/// Each write is an object, a property's name and a value. One that is refused is left out.
pub fn preview(world: &World, writes: &[(Object, Text, Value)], camera: Option<NodeId>) -> World {
    let mut world = world.with_all_awake();
    let mut changed_rigs = Vec::new();
    for (object, name, value) in writes {
        if let Object::Stage(id) = object
            && let Some(stage) = world.cameras.stage(*id)
            && let Some(owner) = stage.owner
        {
            changed_rigs.push(owner);
            if stage.as_scripted().is_some() {
                pass_to_helpers(&mut world, *object, owner, name, value);
            }
        }
        world.set(*object, name, value).ok();
    }

    for id in world.scene.cameras().to_vec() {
        let Some(own) = world.scene.camera(id) else { continue };
        let stages: Vec<StageId> = if changed_rigs.contains(&id) {
            helper_stages(&world, id).chain(own.stages()).collect()
        } else if own.rig.is_empty() || camera == Some(id) {
            own.shot.into_iter().collect()
        } else {
            Vec::new()
        };
        run_again(&mut world, id, &stages);
    }
    for id in [world.scene.aiming(), world.scene.cameras()].concat() {
        world.scene.node_mut(id).aim.trail = None;
    }
    world.run_aims();

    if let Some(camera) = camera {
        cut_to(&mut world, camera);
    }
    world.run_views();
    world.views.cut_all();
    world
}

fn cut_to(world: &mut World, camera: NodeId) {
    let was_live = world.live_camera(ViewId::MAIN) == Some(camera);
    world.show(ViewId::MAIN, camera, Transition::default()).ok();
    if !was_live {
        world.frame_new_shots();
        let shot = world.scene.camera(camera).and_then(|camera| camera.shot);
        run_again(world, camera, shot.as_slice());
    }
}

/// Runs the native ones among a camera's stages afresh, with no damping.
fn run_again(world: &mut World, camera: NodeId, stages: &[StageId]) {
    if !stages.is_empty() {
        world.clear_correction(camera);
    }
    for &stage in stages {
        world.run_stage(stage, camera, true).ok();
    }
}

/// The native stages that a camera's Lua stages have handed their arithmetic to.
fn helper_stages(world: &World, camera: NodeId) -> impl Iterator<Item = StageId> {
    let is_in_rig = move |id| world.scene.camera(camera).is_some_and(|camera| camera.stages().any(|own| own == id));
    let owned = world.cameras.stages().filter(move |(_, stage)| stage.owner == Some(camera));
    owned.map(|(id, _)| id).filter(move |id| !is_in_rig(*id))
}

/// Lua cannot run here, so a change of a Lua stage's option is made to its helpers' options of the same name. A number
/// changes by the same amount.
fn pass_to_helpers(world: &mut World, stage: Object, camera: NodeId, name: &str, value: &Value) {
    let helpers: Vec<Object> = helper_stages(world, camera).map(Object::Stage).collect();
    for helper in helpers {
        let number_of = |object| world.get(object, name).ok()?.as_number();
        let new_value = match (number_of(helper), value.as_number(), number_of(stage)) {
            (Some(helpers_own), Some(new), Some(old)) => (helpers_own + new - old).value(),
            _ => value.clone(),
        };
        world.set(helper, name, &new_value).ok();
    }
}
