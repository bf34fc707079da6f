//! Makes a reply from the world, and from what has happened since the last one.

use super::{Blend, Event, Overlays, Pose, Reply, Sound, View, WatchedNode};
use crate::engine::actions::SoundState;
use crate::engine::math::Time;
use crate::engine::messages::{GameMessage, Message};
use crate::engine::playback::Run;
use crate::engine::screen::{Frame, FrameView};
use crate::engine::value::{Text, ViewId};
use crate::engine::world::World;

/// The letterbox's ratio is rounded to 9 decimals, so that bars which have arrived give back the number that was set.
const LETTERBOX_ROUNDING: f64 = 1e9;

/// What a reply says of its frame, that the world does not know.
pub struct FrameInfo {
    pub number: u64,
    /// Since the start.
    pub seconds: f64,
    /// How much earlier the frame is than the world's tick.
    pub time_before_tick: Time,
    pub reloads: u64,
}

/// What has happened since the last reply.
#[derive(Debug, Default)]
pub struct SinceLastFrame {
    pub sent: Vec<GameMessage>,
    /// A bit for each view whose picture has jumped.
    jumped_views: u64,
}

impl SinceLastFrame {
    /// Adds the run's present step, with those of its messages that `is_wanted` picks.
    pub fn add(&mut self, run: &Run, mut is_wanted: impl FnMut(&GameMessage) -> bool) {
        self.sent.extend(run.sent.iter().filter(|sent| is_wanted(sent)).cloned());
        let world = run.world();
        for view in world.views.ids() {
            if world.views.picture_has_jumped(view, world.sole_camera()) {
                self.jumped_views |= 1 << view.0;
            }
        }
    }

    pub fn has_jumped(&self, view: ViewId) -> bool {
        self.jumped_views & (1 << view.0) != 0
    }
}

impl Reply {
    /// `nodes` are the names of the nodes whose poses its JSON shows.
    pub(crate) fn of(world: &World, info: FrameInfo, nodes: &[String], since: SinceLastFrame) -> Reply {
        let world = world.with_awake(nodes.iter().filter_map(|name| world.scene.find(name)));
        let frame = world.frame(info.time_before_tick);
        Reply {
            frame: info.number,
            time: info.seconds,
            reloads: info.reloads,
            sequence: to_string(&frame.sequence),
            subtitle: frame.overlays.subtitle.as_ref().map(|caption| caption.text.to_string()),
            views: frame.views.iter().map(|view| view_of(view, since.has_jumped(view.id))).collect(),
            nodes: nodes.iter().map(|name| (name.clone(), watched_node(&frame, name))).collect(),
            overlays: overlays_of(&frame),
            sounds: world.sound_states(info.time_before_tick).map(Sound::from).collect(),
            events: since.sent.into_iter().map(Event::from).collect(),
            error: None,
        }
    }
}

fn to_string(text: &Option<Text>) -> Option<String> {
    text.as_deref().map(str::to_owned)
}

/// Adding zero turns -0 into 0, which reads better in JSON.
fn without_minus_zero<const N: usize>(numbers: impl Into<[f64; N]>) -> [f64; N] {
    numbers.into().map(|number| number + 0.0)
}

fn pose_of(position: impl Into<[f64; 3]>, rotation: impl Into<[f64; 4]>) -> Pose {
    Pose { position: without_minus_zero(position), rotation: without_minus_zero(rotation) }
}

fn view_of(view: &FrameView, has_jumped: bool) -> View {
    let optics = &view.state.optics;
    View {
        name: view.name.to_string(),
        camera: to_string(&view.camera),
        blend: view.blend.as_ref().map(|blend| Blend { from: to_string(&blend.from), weight: blend.weight }),
        pose: pose_of(view.state.position, view.state.rotation),
        fov: optics.fov(),
        projection: optics.matrix().to_cols_array_2d().map(without_minus_zero),
        near: optics.near,
        far: optics.far,
        rect: view.canvas.rect,
        focal_length: view.focal_length(),
        shot: view.shot.as_deref().map(str::to_owned),
        cut: has_jumped,
    }
}

fn watched_node(frame: &Frame, name: &str) -> Option<WatchedNode> {
    let node = frame.scene.find(name)?;
    let position = frame.scene.world_matrix_between(node, frame.share).translation;
    let rotation = frame.scene.rotation_between(node, frame.share);
    let screen = frame.main().map(|view| without_minus_zero(view.state.to_screen(position)));
    Some(WatchedNode { pose: pose_of(position, rotation), screen })
}

fn overlays_of(frame: &Frame) -> Overlays {
    let overlays = &frame.overlays;
    let has_bars = overlays.safe.min_element() < 1.0;
    let between_bars = overlays.safe * frame.size.as_dvec2();
    let ratio = between_bars.x / between_bars.y;
    Overlays {
        fade: without_minus_zero(overlays.fade.0),
        letterbox: has_bars.then(|| (ratio * LETTERBOX_ROUNDING).round() / LETTERBOX_ROUNDING),
        title: overlays.title.as_ref().map(|caption| caption.text.to_string()),
    }
}

impl From<SoundState> for Sound {
    fn from(sounding: SoundState) -> Sound {
        Sound {
            file: sounding.file.to_string(),
            id: sounding.id.0,
            from: sounding.time.seconds(),
            volume: sounding.volume,
            gain: sounding.gain,
            looped: sounding.looped,
            fade_in: sounding.fade_in.seconds(),
            fade_out: sounding.fade_out.seconds(),
            at: sounding.at.map(without_minus_zero),
        }
    }
}

impl From<GameMessage> for Event {
    fn from(sent: GameMessage) -> Event {
        let name = sent.name.to_string();
        match sent.message {
            Message::Emit(value) => Event::Emit { name, value },
            Message::Marker { skipped } => Event::Marker { name, skipped },
            Message::Sound { sounding, skipped } => Event::Sound { sound: sounding.into(), skipped },
            Message::Say { actor, text, voice, length, skipped } => Event::Say {
                id: name,
                actor: actor.to_string(),
                text: text.to_string(),
                voice: to_string(&voice),
                seconds: length.seconds(),
                skipped,
            },
            Message::Begin => Event::Begin { name },
            Message::End => Event::End { name },
        }
    }
}
