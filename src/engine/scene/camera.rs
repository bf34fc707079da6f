//! The body of a camera's node: its lens, its properties, its list of stages, and what its last tick left behind.

use std::rc::Rc;

use super::{Body, Node, Scene};
use crate::engine::assets::{Chan, RotationOrder};
use crate::engine::lens::{Correction, Exposure, Lens};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, StageId, Target, Text};

#[derive(Debug, Clone, PartialEq)]
pub struct Camera {
    pub lens: Lens,
    pub exposure: Exposure,
    pub depth_of_field: bool,
    pub motion_blur: bool,
    /// None to focus on the camera's subject.
    pub focus: Option<Focus>,
    /// The mask of the layers that it draws.
    pub layers: u32,
    pub enabled: bool,
    /// Orders the cameras by when each was last enabled: the latest has the highest number. 0 if this one never was.
    pub turned_on: i64,
    pub priority: f64,
    /// The stage that `shots` gave it, which runs before its rig.
    pub shot: Option<StageId>,
    pub reframing: Reframing,
    /// Whether its shot chooses the near plane, because the script has not set it.
    pub picks_near: bool,
    /// The same for the far plane.
    pub picks_far: bool,
    pub rig: Vec<StageId>,
    /// Degrees about the view axis, on top of the node's rotation.
    pub roll: f64,
    pub subject: Option<Target>,
    pub correction: TickCorrection,
    /// None if its rig must start afresh, with no damping.
    pub last_rig_run: Option<LastRigRun>,
    /// The last epoch in which it stood still because one of its stages has failed.
    pub frozen_epoch: u64,
    pub player: Option<ChanPlayer>,
    /// The frame rate of its .chan file.
    pub fps: f64,
    /// The line that made it.
    pub source: SourceLine,
}

impl Camera {
    /// What has been added to its picture in this epoch's tick, if anything.
    pub fn correction_in(&self, epoch: u64) -> Option<Correction> {
        (self.correction.epoch == epoch).then_some(self.correction.total)
    }

    /// Its stages, in the order in which they run.
    pub fn stages(&self) -> impl Iterator<Item = StageId> {
        self.shot.into_iter().chain(self.rig.iter().copied())
    }
}

impl Scene {
    /// Puts all that a shot chooses for its camera back as it was when the camera was made.
    pub fn forget_framing(&mut self, id: NodeId) {
        let Some(Node { local, body: Body::Camera(initial), .. }) = self.initial(id).cloned() else { return };
        let node = self.node_mut(id);
        node.local.position = local.position;
        node.local.rotation = local.rotation;
        node.motion.forget_moves();
        let Some(camera) = node.camera_mut() else { return };
        camera.reframing = Reframing::default();
        camera.correction = TickCorrection::NONE;
        camera.last_rig_run = None;
        if camera.picks_near {
            camera.lens.near = initial.lens.near;
        }
        if camera.picks_far {
            camera.lens.far = initial.lens.far;
        }
    }
}

impl Default for Camera {
    fn default() -> Camera {
        Camera {
            lens: Lens::default(),
            exposure: Exposure::default(),
            depth_of_field: false,
            motion_blur: false,
            focus: None,
            layers: u32::MAX,
            enabled: true,
            turned_on: 0,
            priority: 0.0,
            shot: None,
            reframing: Reframing::default(),
            picks_near: false,
            picks_far: false,
            rig: Vec::new(),
            roll: 0.0,
            subject: None,
            correction: TickCorrection::NONE,
            last_rig_run: None,
            frozen_epoch: 0,
            player: None,
            fps: 24.0,
            source: SourceLine::default(),
        }
    }
}

/// The sum of what shake, avoidance and shots add to a camera's picture. It holds for one tick, and is kept apart from
/// the node's pose so that it never feeds back into the rig.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TickCorrection {
    pub epoch: u64,
    pub total: Correction,
}

impl TickCorrection {
    pub const NONE: TickCorrection = TickCorrection { epoch: 0, total: Correction::NONE };
}

/// When a camera's rig last ran.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LastRigRun {
    pub epoch: u64,
    /// The count of teleports by then, of the camera and of all that its stages follow.
    pub teleports: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Focus {
    /// Metres.
    Distance(f64),
    On(Target),
}

/// A .chan file that drives a camera.
#[derive(Debug, Clone, PartialEq)]
pub struct ChanPlayer {
    pub file: Text,
    pub chan: Rc<Chan>,
    pub order: RotationOrder,
}

/// What a shot chose as it went live: how far it departs from its own framing to keep clear of the set, and its side.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reframing {
    /// The factor by which its lens is shorter.
    pub widening: f64,
    /// The factor by which it shows less, in a room that is too small for it at any lens.
    pub tightening: f64,
    /// Degrees added to the shot's own azimuth.
    pub azimuth: f64,
    /// Degrees added to the shot's own elevation.
    pub elevation: f64,
    /// Whether it looks over the left shoulder, where neither its `side` nor a line of action decides.
    pub is_left: bool,
}

impl Default for Reframing {
    fn default() -> Reframing {
        Reframing { widening: 1.0, tightening: 1.0, azimuth: 0.0, elevation: 0.0, is_left: false }
    }
}

impl Reframing {
    /// Whether it leaves the shot as the script framed it, on either side.
    pub fn is_own_framing(self) -> bool {
        self == Reframing { is_left: self.is_left, ..Reframing::default() }
    }
}
