//! How the present moment would look with other values, with no tick and no Lua.

use crate::engine::value::{NodeId, Object, Plain, Text, Value, ViewId};
use crate::engine::views::Transition;
use crate::engine::world::World;

impl World {
    /// A copy with these properties written, whose main view shows `camera` if that is given.
    pub fn preview(&self, writes: &[(Object, Text, Value)], camera: Option<NodeId>) -> World {
        let mut world = self.clone();
        let mut rigged = Vec::new();
        for (object, name, value) in writes {
            let stage = if let Object::Stage(id) = object { world.cameras.stage(*id) } else { None };
            rigged.extend(stage.and_then(|stage| stage.owner));
            if let Some(owner) = stage.filter(|stage| stage.as_scripted().is_some()).and_then(|stage| stage.owner) {
                world.pass_on(*object, owner, name, value);
            }
            world.set(*object, name, value).ok();
        }
        for id in world.scene.cameras().to_vec() {
            let stages: Vec<_> = match world.scene.camera(id) {
                Some(own) if rigged.contains(&id) => world.helpers_of(id).chain(own.stages()).collect(),
                Some(own) => own.shot.filter(|_| own.rig.is_empty() || camera == Some(id)).into_iter().collect(),
                None => Vec::new(),
            };
            if let Some(own) = world.scene.camera_mut(id).filter(|_| !stages.is_empty()) {
                own.correction.1 = crate::engine::lens::Correction::NONE;
            }
            stages.into_iter().for_each(|stage| drop(world.run_stage(stage, id, true)));
        }
        for id in world.scene.aiming().to_vec() {
            world.scene.edit(id).aim.trail = None;
        }
        world.run_aims();
        if let Some(camera) = camera {
            let was_live = world.live_camera(ViewId::MAIN) == Some(camera);
            world.show(ViewId::MAIN, camera, Transition::default()).ok();
            if !was_live {
                world.clear_new_shots();
                if let Some(own) = world.scene.camera_mut(camera)
                    && let Some(shot) = own.shot
                {
                    own.correction.1 = crate::engine::lens::Correction::NONE;
                    world.run_stage(shot, camera, true).ok();
                }
            }
        }
        world.run_views();
        world.cameras.cut_all();
        world
    }

    /// The native stages that a camera's Lua stages have handed their arithmetic to.
    fn helpers_of(&self, camera: NodeId) -> impl Iterator<Item = crate::engine::value::StageId> {
        let is_in_rig = move |id| self.scene.camera(camera).is_some_and(|it| it.stages().any(|own| own == id));
        self.cameras.stages().filter(move |(id, it)| it.owner == Some(camera) && !is_in_rig(*id)).map(|(id, _)| id)
    }

    /// Changes the option of the same name in those helpers, and a number by as much.
    fn pass_on(&mut self, stage: Object, camera: NodeId, name: &str, value: &Value) {
        for helper in self.helpers_of(camera).map(Object::Stage).collect::<Vec<_>>() {
            let number = |object| self.get(object, name).ok()?.as_number();
            let moved = || Some((number(helper)? + value.as_number()? - number(stage)?).value());
            self.set(helper, name, &moved().unwrap_or(value.clone())).ok();
        }
    }
}
