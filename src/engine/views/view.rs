//! One view, and how it goes to another camera.

use glam::{DQuat, DVec3};

use super::Rule;
use super::detour::Detour;
use super::holds::Holds;
use super::picture::ViewPicture;
use super::shot_ids::ShotIds;
use super::transition::{Blends, Transition};
use crate::engine::lens::{BlendMemory, CameraState};
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::screen::Canvas;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, NodeId, Text};

/// Blends that can be under way in one view. Past this, the oldest two become one picture that coasts to a stop.
const MAX_LAYERS: usize = 16;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct View {
    pub name: Text,
    pub enabled: bool,
    pub order: f64,
    pub canvas: Canvas,
    pub default_blend: Time,
    pub blends: Blends,
    pub holds: Holds,
    /// The cameras that show, oldest first. Each is blended over all those before it.
    pub layers: Vec<BlendLayer>,
    /// The result of that blend, in this tick and in the last.
    pub picture: Option<ViewPicture>,
    pub last_picture: Option<ViewPicture>,
    /// Whether it has cut to another camera in this tick.
    pub has_cut: bool,
    /// Whether its camera has jumped in this tick.
    pub camera_has_jumped: bool,
    /// How much the picture changed in the last tick, as [`ViewPicture::change_to`] measures it.
    pub last_change: f64,
    pub entrance: Entrance,
    /// A sequence's cut, in this tick, to the camera that was already live. It is a new shot if the picture jumps.
    pub cut_to_same_camera: Option<Entrance>,
    /// The serial number of the last shot that the script was told of.
    pub announced: u64,
    pub shot_ids: ShotIds,
    /// Present while its picture, or what it remembers of the last ones, comes from a camera that is left unfilmed.
    pub unfilmed: Option<UnfilmedView>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UnfilmedView {
    /// When that camera went live.
    pub since: Time,
    /// How many more pictures it must work out before it remembers none that it has not.
    pub pictures_left: u8,
}

/// How the present shot began.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entrance {
    /// Rises with each shot.
    pub serial: u64,
    pub source: SourceLine,
    /// Zero for a cut.
    pub length: Time,
    pub dissolve: bool,
    /// The rules that the shot breaks on purpose.
    pub allowed: Vec<Rule>,
}

/// One camera in a view's stack of blends.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct BlendLayer {
    /// None for the overview of the scene, and for a layer that is coasting.
    pub camera: Option<NodeId>,
    /// The camera's name and last state, which outlast the camera.
    pub name: Option<Text>,
    pub state: Option<CameraState>,
    /// Whether it has lost its camera, and drifts to a stop from its last state.
    pub is_coasting: bool,
    /// Whether its camera has only now gone live, and has yet to choose its framing.
    pub is_new: bool,
    /// The action that times its blend.
    pub action: Option<ActionId>,
    /// The share of its time at which its blend was cancelled, and so stays.
    pub stalled_at: Option<f64>,
    pub transition: Transition,
    pub turns: BlendMemory,
    pub detour: Detour,
    pub review: FramingReview,
    /// Where this layer and those below it put the view in the last tick, and how that moved and turned in the tick.
    pub result: Option<CameraState>,
    pub moved: DVec3,
    pub turned: DQuat,
    /// If its result comes from a camera that is left unfilmed, when that went live.
    pub unfilmed_since: Option<Time>,
}

/// When a live shot with `avoid` is next checked for a blocked view, and what earlier checks have found.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct FramingReview {
    pub due: Time,
    /// Whether it was blocked at the last check.
    pub was_blocked: bool,
    /// The moment up to which it has been foreseen to stay clear.
    pub clear_until: Time,
    /// If the last search found no better framing: when that was, and what the shot's framing cost then.
    pub failed_search: Option<(Time, f64)>,
}

impl BlendLayer {
    pub fn new(scene: &Scene, camera: Option<NodeId>, action: Option<ActionId>, transition: Transition) -> BlendLayer {
        let name = camera.map(|camera| scene[camera].name().clone());
        BlendLayer { camera, name, is_new: true, action, transition, ..BlendLayer::default() }
    }

    /// Forgets its blend, once there is nothing below it.
    pub(super) fn forget_blend(&mut self) {
        let BlendLayer { turns, detour, result, moved, turned, .. } = BlendLayer::default();
        self.turns = turns;
        self.detour = detour;
        if !self.is_coasting {
            self.result = result;
            self.moved = moved;
            self.turned = turned;
        }
    }
}

impl View {
    pub(super) fn new(name: Text) -> View {
        View { name, enabled: true, ..View::default() }
    }

    pub(super) fn begin_tick(&mut self) {
        // A cut by the top level belongs to the first tick.
        self.has_cut &= self.picture.is_none();
        self.last_picture.clone_from(&self.picture);
    }

    /// The camera that it is on, or is blending to.
    pub fn camera(&self) -> Option<NodeId> {
        self.layers.last()?.camera
    }

    pub fn shows(&self, camera: NodeId) -> bool {
        self.enabled && self.layers.iter().any(|layer| layer.camera == Some(camera))
    }

    /// Whether a blend or a dissolve is under way.
    pub fn is_blending(&self) -> bool {
        self.layers.len() > 1
    }

    /// Whether the picture does not follow from the last tick's, be it for a cut or for a jump of the camera.
    pub fn has_jumped(&self) -> bool {
        self.has_cut || self.camera_has_jumped
    }

    /// The present shot's id, in a sequence.
    pub fn shot_id(&self) -> Option<&Text> {
        self.shot_ids.present.as_ref()
    }

    /// Lets the present shot break a rule.
    pub fn allow(&mut self, rule: Rule) {
        for entrance in self.cut_to_same_camera.iter_mut().chain([&mut self.entrance]) {
            if !entrance.allowed.contains(&rule) {
                entrance.allowed.push(rule);
            }
        }
    }

    /// The transition that its `blends` or its `default_blend` give for a pair of cameras.
    pub fn transition_between(&self, from: Option<NodeId>, to: Option<NodeId>) -> Transition {
        self.blends.between(from, to).unwrap_or(Transition::over(self.default_blend))
    }

    /// Before the first tick a view has no layer to blend from, so this gives it one.
    pub fn prepare_blend_from(&mut self, scene: &Scene, camera: Option<NodeId>, transition: &Transition) {
        if self.layers.is_empty() && transition.length > Time::ZERO {
            self.layers.push(BlendLayer::new(scene, camera, None, Transition::default()));
        }
    }

    /// Whether it is on a camera already, or on its way there.
    pub fn is_going_to(&self, camera: Option<NodeId>) -> bool {
        self.layers.last().is_some_and(|top| top.camera == camera && !top.is_coasting && top.stalled_at.is_none())
    }

    /// Cuts to a layer, or starts to blend to it. `is_same_camera` is what [`View::is_going_to`] said beforehand.
    pub fn go_to(&mut self, layer: BlendLayer, is_same_camera: bool, source: SourceLine, in_sequence: bool) {
        let Transition { length, dissolve, .. } = layer.transition;
        let is_cut = length == Time::ZERO;
        let earlier_id = self.shot_ids.asked.take().filter(|_| is_same_camera);
        self.shot_ids.asked = layer.transition.id.clone().or(earlier_id);
        if is_cut {
            self.has_cut |= !is_same_camera || self.is_blending();
            self.layers = vec![layer];
        } else if !is_same_camera {
            self.has_cut |= dissolve;
            self.layers.push(layer);
        }

        let serial = self.entrance.serial + 1;
        if !is_same_camera {
            self.cut_to_same_camera = None;
            self.entrance = Entrance { serial, source, length, dissolve, allowed: Vec::new() };
        } else if is_cut && self.entrance.serial == 0 {
            self.entrance = Entrance { serial, source, ..Entrance::default() };
        } else if is_cut && in_sequence {
            self.cut_to_same_camera = Some(Entrance { serial, source, ..Entrance::default() });
        }
        if self.layers.len() > MAX_LAYERS {
            self.join_oldest_layers();
        }
    }

    fn join_oldest_layers(&mut self) {
        let oldest = self.layers.remove(0);
        let joined = &mut self.layers[0];
        joined.state = joined.result.clone().or(oldest.result).or(oldest.state);
        joined.is_coasting = joined.state.is_some();
        if joined.is_coasting {
            joined.camera = None;
        }
        joined.action = None;
        joined.stalled_at = None;
    }
}
