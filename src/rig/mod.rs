//! The native rig stages and the shot solvers. Each moves one camera by one tick.

mod arm;
mod avoid;
mod compose;
mod follow;
mod group;
mod handheld;
mod shot;
mod two_shot;

use std::rc::Rc;

use glam::{DQuat, DVec2, DVec3};

use crate::camera::{CameraState, Correction, Optics};
use crate::error::Result;
use crate::scene::{Camera, Scene};
use crate::value::{Kind, NodeId, Target, Text, Value};
pub use arm::Arm;
pub use avoid::Avoid;
pub use compose::Compose;
pub use follow::{Follow, FollowFrame, Track};
pub use group::{Adjust, Group};
pub use handheld::{Handheld, Preset};
pub use shot::{Framing, Shot, Side};

#[derive(Debug, Clone)]
pub struct Stage {
    pub target: Option<Target>,
    pub options: Options,
    pub memory: Memory,
    /// The camera whose rig it was last put in.
    pub owner: Option<NodeId>,
}

#[derive(Debug, Clone)]
pub enum Options {
    Follow(Follow),
    Arm(Arm),
    Track(Track),
    Compose(Compose),
    Group(Group),
    Avoid(Avoid),
    Confine(Confine),
    DollyZoom(DollyZoom),
    Mix(Mix),
    Handheld(Handheld),
    Shot(Shot),
    /// Written in Lua, so `script/` runs it.
    Scripted(Scripted),
}

#[derive(Debug, Clone, Default)]
pub struct Confine {
    pub min: Option<DVec3>,
    pub max: Option<DVec3>,
}

#[derive(Debug, Clone)]
pub struct DollyZoom {
    pub height: f64,
}

#[derive(Debug, Clone, Default)]
pub struct Mix {
    pub cameras: Vec<NodeId>,
    pub weights: Vec<f64>,
}

/// A stage from `rigs.define`, or with no name a plain function.
#[derive(Debug, Clone, Default)]
pub struct Scripted {
    pub name: Option<Text>,
    /// Sorted by name.
    pub declared: Rc<[(Text, Kind)]>,
    pub values: Vec<Value>,
    /// Which of them is the way from the target to what the shot is of.
    pub subject_offset: Option<usize>,
}

/// What a native stage carries from one tick to the next. It holds no ids, so a reload can copy it whole.
#[derive(Debug, Clone, Copy, Default)]
pub struct Memory {
    /// Whether the stage has run, so that the rest means something.
    pub warm: bool,
    /// Where it wanted to be, and how far behind that it stayed.
    pub goal: DVec3,
    pub lag: DVec3,
    /// A second point, or a direction, that the stage follows.
    pub seen: DVec3,
    pub drift: DVec3,
    pub amount: f64,
    pub timer: f64,
}

impl Stage {
    pub fn new(options: Options) -> Stage {
        Stage { target: None, options, memory: Memory::default(), owner: None }
    }

    pub fn kind(&self) -> &str {
        match &self.options {
            Options::Follow(_) => "follow",
            Options::Arm(_) => "arm",
            Options::Track(_) => "track",
            Options::Compose(_) => "compose",
            Options::Group(_) => "group",
            Options::Avoid(_) => "avoid",
            Options::Confine(_) => "confine",
            Options::DollyZoom(_) => "dolly_zoom",
            Options::Mix(_) => "mix",
            Options::Handheld(_) => "handheld",
            Options::Shot(shot) => shot.framing.name(),
            Options::Scripted(scripted) => scripted.name.as_deref().unwrap_or("function"),
        }
    }

    /// Whether it remembers its camera's motion, and so cannot serve two.
    pub fn has_memory(&self) -> bool {
        match &self.options {
            Options::Confine(_) | Options::DollyZoom(_) | Options::Mix(_) | Options::Handheld(_) => false,
            Options::Scripted(scripted) => scripted.name.is_some(),
            _ => true,
        }
    }

    /// The way from its target to what the shot is of, in the target's own axes.
    pub fn subject_offset(&self) -> DVec3 {
        match &self.options {
            Options::Compose(compose) => compose.offset,
            Options::Arm(arm) => arm.offset,
            Options::Avoid(avoid) => avoid.offset,
            Options::Scripted(Scripted { values, subject_offset: Some(index), .. }) => {
                values[*index].to().unwrap_or_default()
            }
            _ => DVec3::ZERO,
        }
    }

    /// A number that changes whenever anything that the stage follows jumps.
    pub fn jumps(&self, scene: &Scene) -> u32 {
        let others = match &self.options {
            Options::Group(group) => &group.targets[..],
            Options::Shot(shot) => &shot.actors[..],
            _ => &[],
        };
        others.iter().fold(scene.jumps(self.target), |sum, id| sum.wrapping_add(scene.jumps(Some(Target::Node(*id)))))
    }

    /// Runs a native stage. One whose target has been destroyed leaves the camera where it is.
    pub fn run(&mut self, rig: &mut Rig) -> Result<()> {
        let memory = &mut self.memory;
        rig.snap |= !std::mem::replace(&mut memory.warm, true);
        match (&self.options, rig.scene.living(self.target)) {
            (Options::Follow(follow), Some(target)) => follow.run(rig, target, memory),
            (Options::Arm(arm), Some(target)) => arm.run(rig, target, memory),
            (Options::Track(track), Some(target)) => track.run(rig, target, memory),
            (Options::Compose(compose), Some(target)) => compose.run(rig, target, memory),
            (Options::Avoid(avoid), target) => avoid.run(rig, target, memory),
            (Options::DollyZoom(zoom), Some(target)) => {
                let distance = rig.position().distance(rig.scene.locate(target));
                rig.show_height(zoom.height / 2.0 / rig.safe.y, distance);
            }
            (Options::Group(group), _) => group.run(rig, memory),
            (Options::Handheld(handheld), _) => handheld.run(rig),
            (Options::Shot(shot), _) => shot.run(rig, memory)?,
            (Options::Confine(Confine { min, max }), _) => {
                let position = rig.position().max(min.unwrap_or(DVec3::MIN)).min(max.unwrap_or(DVec3::MAX));
                rig.scene.set_position(rig.camera, position);
            }
            _ => {}
        }
        Ok(())
    }
}

/// A camera in the middle of its tick, as a stage sees it.
pub struct Rig<'a> {
    pub scene: &'a mut Scene,
    pub camera: NodeId,
    pub aspect: f64,
    /// The share of the picture's width and height that the letterbox leaves.
    pub safe: DVec2,
    pub seconds: f64,
    pub dt: f64,
    /// Whether damping must be skipped.
    pub snap: bool,
    /// What the camera's shot is of, and an offset from that in its own axes.
    pub subject: Option<(Target, DVec3)>,
    /// The line of action's two ends, as the audience sees them from left to right.
    pub line: Option<[Target; 2]>,
}

impl Rig<'_> {
    fn body(&self) -> &Camera {
        self.scene.camera(self.camera).expect("a rig belongs to a camera")
    }

    fn body_mut(&mut self) -> &mut Camera {
        self.scene.camera_mut(self.camera).expect("a rig belongs to a camera")
    }

    fn position(&self) -> DVec3 {
        self.scene.position(self.camera)
    }

    fn rotation(&self) -> DQuat {
        self.scene.rotation(self.camera)
    }

    fn optics(&self) -> Optics {
        self.body().lens.optics(self.aspect)
    }

    /// A point of the part that the letterbox leaves, as a point of the whole picture.
    fn on_screen(&self, point: DVec2) -> DVec2 {
        (point - 0.5) * self.safe + 0.5
    }

    /// What `roll` will add to the camera's own rotation.
    fn tilt(&self) -> DQuat {
        let roll = self.body().roll;
        if roll == 0.0 { DQuat::IDENTITY } else { DQuat::from_rotation_z(roll.to_radians()) }
    }

    fn place(&mut self, position: DVec3, rotation: DQuat) {
        self.scene.set_position(self.camera, position);
        self.scene.set_rotation(self.camera, rotation);
    }

    /// Zooms so that `half` metres show above the centre, at `depth`.
    fn show_height(&mut self, half: f64, depth: f64) {
        let aspect = self.aspect;
        let lens = &mut self.body_mut().lens;
        if lens.orthographic {
            lens.ortho_size = half.max(1e-9);
        } else {
            lens.set_slope(half / depth.max(1e-9), aspect);
        }
    }

    fn correct(&mut self, correction: Correction) {
        correct(self.scene, self.camera, correction);
    }

    /// Takes the weighted mean of other cameras' states.
    pub fn mix(&mut self, states: impl Iterator<Item = (CameraState, f64)>) {
        let mean = states.filter(|(_, weight)| *weight > 0.0).reduce(|(mean, total), (state, weight)| {
            let share = weight / (total + weight);
            (crate::camera::blend(&mean, &state, share, Default::default(), &mut Default::default()), total + weight)
        });
        if let Some((mean, _)) = mean {
            self.place(mean.position, mean.rotation);
            self.show_height(mean.optics.half_height(1.0), 1.0);
        }
    }
}

/// Adds to what a camera shows, for the present tick.
pub fn correct(scene: &mut Scene, camera: NodeId, correction: Correction) {
    let epoch = scene.epoch();
    if let Some(camera) = scene.camera_mut(camera) {
        if camera.correction.0 != epoch {
            camera.correction = (epoch, Correction::NONE);
        }
        camera.correction.1.add(correction);
    }
}
