//! Cameras that film on while they are not live: for `--camera`, and for a shot's handles. No script can tell.

use std::ops::Range;
use std::rc::Rc;

use super::compose::Shown;
use crate::engine::math::Time;
use crate::engine::scene::{Reframing, Scene};
use crate::engine::value::{NodeId, Text, ViewId};
use crate::engine::world::World;

/// A camera to keep running for a stretch of the world's clock.
#[derive(Debug, Clone, PartialEq)]
pub struct OffAirSpan {
    pub camera: NodeId,
    pub span: Range<Time>,
    /// For a shot that avoids, the framing that it is going to choose.
    pub leeway: Option<Reframing>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Witnesses {
    /// The name of the one that the main view is pictured through, from start to end.
    pub sole: Option<Text>,
    pub summoned: Rc<[OffAirSpan]>,
    pub present: Vec<Witness>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Witness {
    pub camera: NodeId,
    pub shown: Option<Shown>,
    /// As the last tick left it, unless it has jumped since.
    pub before: Option<Shown>,
}

impl Witnesses {
    pub fn sole(&self, scene: &Scene) -> Option<NodeId> {
        let name = self.sole.as_ref()?;
        scene.cameras().iter().copied().find(|id| scene[*id].name() == name)
    }

    pub fn of(&self, camera: Option<NodeId>) -> Option<&Witness> {
        self.present.iter().find(|it| Some(it.camera) == camera && it.shown.is_some())
    }
}

impl World {
    /// Before the rigs: finds those that must run in this tick.
    pub fn call_witnesses(&mut self) {
        let summoned = &self.cameras.witnesses.summoned;
        let now = self.clock.now();
        let due = summoned.iter().filter(|it| it.span.contains(&now)).map(|it| (it.camera, it.leeway));
        let due: Vec<_> = due.chain(self.cameras.witnesses.sole(&self.scene).map(|id| (id, None))).collect();
        self.cameras.witnesses.present.retain(|witness| due.iter().any(|(id, _)| *id == witness.camera));
        for (camera, leeway) in due {
            if self.cameras.witnesses.present.iter().all(|it| it.camera != camera)
                && self.scene.camera(camera).is_some()
            {
                self.cameras.witnesses.present.push(Witness { camera, shown: None, before: None });
                if !self.is_live(camera) {
                    self.clear_shot(camera, leeway);
                }
            }
        }
    }

    /// After the views: takes what each of them sees.
    pub fn hear_witnesses(&mut self) {
        if self.cameras.witnesses.present.is_empty() {
            return;
        }
        let mut present = std::mem::take(&mut self.cameras.witnesses.present);
        let aspect = self.view_aspect(ViewId::MAIN);
        let shot = self.cameras.shot_id(ViewId::MAIN).cloned();
        for witness in &mut present {
            let Some((state, camera)) = self.state_at(witness.camera, aspect).zip(self.scene.camera(witness.camera))
            else {
                witness.before.clone_from(&witness.shown);
                continue;
            };
            let name = self.scene[witness.camera].name().clone();
            let sensor_height = camera.lens.sensor_height(aspect);
            let shown = Shown { shot: shot.clone(), sensor_height, ..Shown::of(Some(name), state) };
            // A script may move a camera as it cuts to it.
            let leaps = |before: &Shown| self.cameras.view_has_jumped(ViewId::MAIN) && before.change_to(&shown) > 1.0;
            witness.before = witness.shown.take().filter(|it| !self.scene.has_jumped(witness.camera) && !leaps(it));
            witness.shown = Some(shown);
        }
        self.cameras.witnesses.present = present;
    }

    /// The camera that the main view is pictured through, if that is not whichever is live.
    pub fn sole_camera(&self) -> Option<NodeId> {
        self.cameras.witnesses.sole(&self.scene)
    }

    /// Whether a view's picture does not follow from the last tick's. The main one is seen `through` a witness.
    pub fn picture_has_jumped(&self, id: ViewId, through: Option<NodeId>) -> bool {
        let witness = self.cameras.witnesses.of(through).filter(|_| id == ViewId::MAIN);
        witness.map_or_else(|| self.cameras.view_has_jumped(id), |it| it.before.is_none())
    }
}
