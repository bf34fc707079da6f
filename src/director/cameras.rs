//! A camera's tick: its file, impulses and rig, and the state that results.

use std::collections::BTreeMap;

use glam::{DQuat, DVec2, DVec3};

use super::World;
use super::action::Work;
use crate::camera::{CameraState, Correction, Zoom};
use crate::error::{Result, invalid};
use crate::limits;
use crate::math::{DT, Time, noise, rotation};
use crate::rig::{self, Options, Rig, Stage};
use crate::scene::{Camera, Focus};
use crate::value::{NodeId, Range, StageId, Target, ViewId};

/// A shake that fades with time, and with distance if it has a place.
#[derive(Debug, Clone, PartialEq)]
pub struct Impulse {
    pub position: Option<DVec3>,
    pub strength: f64,
    /// Metres at which it is half as strong.
    pub radius: f64,
}

/// How far a camera's rig has run in this tick.
#[derive(Debug, Clone, Copy)]
pub struct RigRun {
    pub camera: NodeId,
    pub snap: bool,
    next: usize,
}

impl World {
    pub fn stage(&self, id: StageId) -> Option<&Stage> {
        self.stages.get(id.0)
    }

    /// The shape of the view that shows it, or else of the main view.
    pub fn aspect_of(&self, camera: NodeId) -> f64 {
        self.view_aspect(if self.views.len() > 1 { self.view_of(camera).unwrap_or(ViewId::MAIN) } else { ViewId::MAIN })
    }

    fn stages_of<'a>(&'a self, camera: &'a Camera) -> impl Iterator<Item = &'a Stage> {
        camera.stages().filter_map(|id| self.stage(id))
    }

    /// What a camera's shot is of, and the way from there to the point that it looks at.
    pub fn subject_of(&self, id: NodeId) -> Option<(Target, DVec3)> {
        let (node, living) = (self.scene.get(id)?, |target| self.scene.living(target));
        let camera = node.camera()?;
        let own = living(camera.subject).map(|subject| (subject, DVec3::ZERO));
        own.or_else(|| Some((living(node.aim.target())?, node.aim.offset))).or_else(|| {
            // The stage that turns a camera comes after the one that places it, and knows the subject best.
            let each = self.stages_of(camera).filter(|stage| !matches!(stage.options, Options::Avoid(_)));
            let found = each.filter_map(|stage| match &stage.options {
                Options::Shot(shot) => Some((living(shot.subjects().next())?, DVec3::ZERO)),
                _ => Some((living(stage.target)?, stage.subject_offset())),
            });
            found.last()
        })
    }

    fn subject_point(&self, id: NodeId, camera: &Camera) -> Option<DVec3> {
        let framed = || {
            self.stages_of(camera).find_map(|stage| match &stage.options {
                Options::Shot(shot) => shot.subject(&self.scene, &stage.memory),
                Options::Group(_) => stage.memory.warm.then_some(stage.memory.goal),
                _ => None,
            })
        };
        let chosen = camera.subject.is_some() || self.scene[id].aim.target().is_some();
        (!chosen)
            .then(framed)
            .flatten()
            .or_else(|| self.subject_of(id).map(|(target, offset)| self.scene.locate_offset(target, offset)))
    }

    pub fn state_of(&self, id: NodeId) -> Option<CameraState> {
        self.state_at(id, self.aspect_of(id))
    }

    /// What a camera shows in a picture of this shape, with its corrections.
    pub(super) fn state_at(&self, id: NodeId, aspect: f64) -> Option<CameraState> {
        let camera = self.scene.camera(id)?;
        let mut state = CameraState {
            position: self.scene.position(id),
            rotation: self.scene.rotation(id),
            optics: camera.lens.optics(aspect),
            stops: camera.exposure.stops(),
            opening: 0.0,
            focus: 10.0,
            layers: camera.layers,
            subject: self.subject_point(id, camera),
        };
        if camera.roll != 0.0 {
            state.rotation *= DQuat::from_rotation_z(camera.roll.to_radians());
        }
        if let (true, Correction { position, rotation, fov }) =
            (camera.correction.0 == self.scene.epoch(), camera.correction.1)
        {
            (state.position, state.rotation) = (state.position + position, state.rotation * rotation);
            if fov != 0.0 && state.optics.slope > 0.0 {
                state.optics.slope =
                    (Range::FOV.clamp(2.0 * state.optics.slope.atan().to_degrees() + fov).to_radians() / 2.0).tan();
            }
        }
        if camera.depth_of_field {
            let sharp = match camera.focus {
                Some(Focus::Distance(distance)) => Some(distance),
                Some(Focus::On(target)) => {
                    self.scene.living(Some(target)).map(|target| -state.see(self.scene.locate(target)).z)
                }
                None => state.subject.map(|subject| -state.see(subject).z),
            };
            state.focus = sharp.unwrap_or(state.focus).max(state.optics.near);
            state.opening = camera.lens.focal_length(aspect) / 1000.0 / camera.exposure.aperture;
        }
        Some(state)
    }

    /// Puts a camera that has a file or a framing where it belongs, before any tick has.
    pub(super) fn place_new_camera(&mut self, id: NodeId) -> Result<()> {
        self.play_file(id);
        let Some(shot) = self.scene.camera(id).and_then(|camera| camera.shot) else { return Ok(()) };
        self.run_native(shot, RigRun { camera: id, snap: true, next: 0 })?;
        self.scene.camera_mut(id).into_iter().for_each(|camera| camera.correction.1 = Correction::NONE);
        Ok(())
    }

    fn play_file(&mut self, id: NodeId) {
        let Some(Camera { player: Some(player), fps, .. }) = self.scene.camera(id) else { return };
        let (position, rotation, fov) = player.chan.at(self.now().seconds() * fps, player.order);
        let (pose, aspect) = (*self.scene[id].local(), self.aspect_of(id));
        *self.scene.pose_mut(id) = crate::math::Pose { position, rotation, ..pose };
        if let (Some(fov), Some(camera)) = (fov, self.scene.camera_mut(id)) {
            camera.lens.zoom = Zoom::Fov(fov);
            if camera.lens.fov_axis != Default::default() {
                camera.lens.set_slope((fov.to_radians() / 2.0).tan(), aspect);
            }
        }
    }

    /// Replaces `out` with the cameras that run in this tick: the enabled, the shown, and those that a mix reads.
    pub fn running_cameras(&self, out: &mut Vec<NodeId>) {
        out.clear();
        let runs = |id: &NodeId| {
            self.scene.camera(*id).is_some_and(|c| c.enabled) || self.views.iter().any(|view| view.shows(*id))
        };
        out.extend(self.scene.cameras().iter().copied().filter(runs));
        let stages = out.iter().filter_map(|id| self.scene.camera(*id)).flat_map(|camera| self.stages_of(camera));
        let mixed =
            stages.flat_map(|stage| if let Options::Mix(mix) = &stage.options { &mix.cameras[..] } else { &[] });
        let mixed: Vec<NodeId> = mixed.copied().collect();
        if !mixed.is_empty() {
            out.extend(mixed);
            out.sort();
            out.dedup();
        }
        self.put_leaders_first(out);
    }

    /// A camera that reads another runs after it, or it would be a tick behind.
    fn put_leaders_first(&self, cameras: &mut [NodeId]) {
        let mut needs = Vec::new();
        for (id, camera) in cameras.iter().filter_map(|id| Some((*id, self.scene.camera(*id)?))) {
            for stage in self.stages_of(camera) {
                let mixed = if let Options::Mix(mix) = &stage.options { &mix.cameras[..] } else { &[] };
                let target = if let Some(Target::Node(node)) = stage.target { Some(node) } else { None };
                let carriers = std::iter::successors(target, |node| self.scene.get(*node)?.parent());
                let leaders = carriers.filter(|node| self.scene.camera(*node).is_some()).chain(mixed.iter().copied());
                needs.extend(leaders.map(|leader| (id, leader)));
            }
        }
        if needs.iter().any(|(id, leader)| leader > id) {
            let mut ranks = BTreeMap::<NodeId, usize>::new();
            for (id, leader) in (0..limits::CHAIN).flat_map(|_| &needs) {
                let least = ranks.get(leader).map_or(1, |rank| rank + 1);
                ranks.entry(*id).and_modify(|rank| *rank = least.max(*rank)).or_insert(least);
            }
            cameras.sort_by_key(|id| ranks.get(id).copied());
        }
    }

    /// Does what comes before a camera's stages. None if it has none.
    pub fn begin_rig(&mut self, id: NodeId, impulses: &[(Impulse, f64, f64)]) -> Option<RigRun> {
        self.play_file(id);
        for (impulse, seconds, share) in impulses {
            let distance = impulse.position.map_or(0.0, |position| position.distance(self.scene.position(id)));
            let force = impulse.strength * (1.0 - share).powi(2) * (seconds * 60.0).min(1.0)
                / (1.0 + (distance / impulse.radius).powi(2));
            let wave = |first: u64| DVec3::from_array([0, 1, 2].map(|axis| noise(seconds * 19.0, first + axis)));
            let correction = Correction {
                position: wave(0) * force * 0.12,
                rotation: rotation::from_euler(wave(3) * force * 3.0),
                fov: 0.0,
            };
            rig::correct(&mut self.scene, id, correction);
        }
        let (camera, now) = (self.scene.camera(id)?, self.now());
        camera.stages().next()?;
        let own = self.scene.jumps(Some(Target::Node(id)));
        let jumps = self.stages_of(camera).fold(own, |sum, stage| sum.wrapping_add(stage.jumps(&self.scene)));
        let snap = self.scene.camera_mut(id)?.rigged.replace((now, jumps)) != Some((now - Time::TICK, jumps));
        Some(RigRun { camera: id, snap, next: 0 })
    }

    /// Each shake under way, with its seconds so far and its share of its length.
    pub fn impulses(&self) -> Vec<(Impulse, f64, f64)> {
        let actions = self.actions.active.iter().filter_map(|id| self.action(*id));
        let each = actions.filter_map(|action| match &action.work {
            Work::Impulse(impulse) => Some((impulse.clone(), action.elapsed.seconds(), action.share())),
            _ => None,
        });
        each.collect()
    }

    /// Runs native stages up to the next Lua one, and returns that with whether it must skip damping.
    pub fn run_rig(&mut self, run: &mut RigRun) -> Result<Option<(StageId, bool)>> {
        while let Some(id) = self.scene.camera(run.camera).and_then(|camera| camera.stages().nth(run.next)) {
            run.next += 1;
            let Some(stage) = self.stages.get_mut(id.0) else { continue };
            if !matches!(stage.options, Options::Scripted(_)) {
                self.run_native(id, *run)?;
            } else if stage.target.is_none() || self.scene.living(stage.target).is_some() {
                return Ok(Some((id, !std::mem::replace(&mut stage.memory.warm, true) || run.snap)));
            }
        }
        Ok(None)
    }

    /// Runs a native stage on behalf of a Lua one.
    pub fn run_stage(&mut self, id: StageId, camera: NodeId, snap: bool) -> Result<()> {
        // The Lua stage may have destroyed its own camera.
        self.scene.get(camera).ok_or_else(|| invalid!("the camera has been destroyed"))?;
        self.run_native(id, RigRun { camera: self.require_camera(camera)?, snap, next: 0 })
    }

    fn run_native(&mut self, id: StageId, RigRun { camera, snap, .. }: RigRun) -> Result<()> {
        let (mut mixed, mut subject) = (Vec::new(), None);
        match self.stage(id).map(|stage| (&stage.options, stage.target)) {
            Some((Options::Mix(mix), _)) => {
                let weights = mix.weights.iter().copied().chain(std::iter::repeat(if mix.weights.is_empty() {
                    1.0
                } else {
                    0.0
                }));
                for (source, weight) in mix.cameras.iter().copied().zip(weights).collect::<Vec<_>>() {
                    self.aim(source);
                    mixed.extend(self.state_of(source).map(|state| (state, weight)));
                }
            }
            Some((Options::Avoid(_), None)) => subject = self.subject_of(camera),
            _ => {}
        }
        let on_main = self.views.len() == 1 || self.view_of(camera).is_none_or(|view| view == ViewId::MAIN);
        let (aspect, safe) = (self.aspect_of(camera), if on_main { self.safe() } else { DVec2::ONE });
        let line = self.line.filter(|ends| ends.iter().all(|end| self.scene.living(Some(*end)).is_some()));
        let seconds = self.now().seconds();
        let mut rig = Rig { scene: &mut self.scene, camera, aspect, safe, seconds, dt: DT, snap, subject, line };
        rig.mix(mixed.into_iter());
        self.stages.get_mut(id.0).map_or(Ok(()), |stage| stage.run(&mut rig))
    }
}
