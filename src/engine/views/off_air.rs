//! Cameras that go on filming while they are not live: for `--camera`, and for the handles of a shot.
//!
//! Only the authoring tools ask for this. It is in the engine because such a camera's rig must run in every tick, Lua
//! stages and all. No script can tell that it does.

use std::ops::Range;
use std::rc::Rc;

use super::picture::ViewPicture;
use super::{ViewInputs, Views};
use crate::engine::math::Time;
use crate::engine::scene::{Reframing, Scene};
use crate::engine::value::{NodeId, Text, ViewId};

/// A camera to keep filming for a span of time.
#[derive(Debug, Clone, PartialEq)]
pub struct OffAirSpan {
    pub camera: NodeId,
    pub span: Range<Time>,
    /// For a shot with `avoid`, the framing that it is going to choose when it goes live.
    pub reframing: Option<Reframing>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct OffAir {
    /// The name of a camera that the main view is seen through from start to end, whichever is live.
    pub sole_name: Option<Text>,
    pub spans: Rc<[OffAirSpan]>,
    pub filming: Vec<OffAirCamera>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OffAirCamera {
    pub camera: NodeId,
    pub picture: Option<ViewPicture>,
    /// As the last tick left it, unless it has jumped since.
    pub last_picture: Option<ViewPicture>,
}

impl OffAir {
    /// The camera that has the `sole_name`.
    pub fn sole_camera(&self, scene: &Scene) -> Option<NodeId> {
        let name = self.sole_name.as_ref()?;
        scene.cameras().iter().copied().find(|id| scene[*id].name() == name)
    }

    pub(super) fn has(&self, camera: NodeId) -> bool {
        self.filming.iter().any(|it| it.camera == camera)
    }

    /// That camera, once it has filmed its first tick.
    pub(super) fn with_picture(&self, camera: Option<NodeId>) -> Option<&OffAirCamera> {
        self.filming.iter().find(|it| Some(it.camera) == camera && it.picture.is_some())
    }

    /// Stops the cameras whose spans are over. Returns those that must film `now`, each with its span's `reframing`.
    pub fn keep_due(&mut self, scene: &Scene, now: Time) -> Vec<(NodeId, Option<Reframing>)> {
        let spans = self.spans.iter().filter(|it| it.span.contains(&now));
        let mut due: Vec<_> = spans.map(|it| (it.camera, it.reframing)).collect();
        due.extend(self.sole_camera(scene).map(|camera| (camera, None)));
        self.filming.retain(|it| due.iter().any(|(camera, _)| *camera == it.camera));
        due
    }

    /// Starts a camera filming. Returns false if it is filming already, or does not exist.
    pub fn start(&mut self, scene: &Scene, camera: NodeId) -> bool {
        let is_new = !self.has(camera) && scene.camera(camera).is_some();
        if is_new {
            self.filming.push(OffAirCamera { camera, picture: None, last_picture: None });
        }
        is_new
    }
}

impl Views {
    /// Takes this tick's picture from each off-air camera.
    pub(super) fn film_off_air(&mut self, ViewInputs { scene, cameras, screen, .. }: ViewInputs) {
        if self.off_air.filming.is_empty() {
            return;
        }
        let aspect = self.aspect(screen, ViewId::MAIN);
        let shot = self[ViewId::MAIN].shot_id().cloned();
        let main_has_jumped = self[ViewId::MAIN].has_jumped();
        for off_air in &mut self.off_air.filming {
            let id = off_air.camera;
            let (Some(state), Some(camera)) = (cameras.state(scene, id, aspect), scene.camera(id)) else {
                off_air.last_picture.clone_from(&off_air.picture);
                continue;
            };
            let mut picture = ViewPicture::of(Some(scene[id].name().clone()), state);
            picture.shot = shot.clone();
            picture.sensor_height = camera.lens.sensor_height(aspect);
            // A script may move a camera as it cuts to it.
            let was_moved = |last: &ViewPicture| main_has_jumped && last.change_to(&picture) > 1.0;
            off_air.last_picture = off_air.picture.take().filter(|last| !scene.has_jumped(id) && !was_moved(last));
            off_air.picture = Some(picture);
        }
    }

    /// Whether a view's picture does not follow from the last tick's. The main view is seen `through` an off-air camera.
    pub fn picture_has_jumped(&self, id: ViewId, through: Option<NodeId>) -> bool {
        match self.off_air.with_picture(through) {
            Some(camera) if id == ViewId::MAIN => camera.last_picture.is_none(),
            _ => self[id].has_jumped(),
        }
    }
}
