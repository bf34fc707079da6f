//! A frame as plain values: the reply to a game's step, and as JSON, a line of `trace`.

use serde::{Serialize, Serializer};

use crate::engine::actions::Sounding;
use crate::engine::mail::{Message, Sent};
use crate::engine::math::Time;
use crate::engine::playback::Run;
use crate::engine::screen::FrameView;
use crate::engine::script::Fault;
use crate::engine::value::ViewId;
use crate::engine::world::World;

/// All that a game needs in order to draw the end of a step, and what happened during it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// Counts the steps, from 1.
    pub frame: u64,
    /// Seconds since the start.
    pub time: f64,
    /// How many saves have been taken.
    pub reloads: u64,
    /// The sequence that is playing.
    pub sequence: Option<String>,
    /// The subtitle that is showing.
    pub subtitle: Option<String>,
    /// The enabled views, in drawing order.
    pub views: Vec<View>,
    #[serde(serialize_with = "in_order")]
    nodes: Vec<(String, Option<Node>)>,
    /// What lies over all the views.
    pub overlays: Overlays,
    /// The sounds and voices that are playing, oldest first.
    pub sounds: Vec<Sound>,
    /// What has happened since the last reply, in order.
    pub events: Vec<Event>,
    /// A fault that the game has gone on after. Further ones come in the next replies.
    #[serde(skip)]
    pub error: Option<Fault>,
}

/// A place and a rotation in the world: metres, right-handed, +Y up.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Pose {
    /// x, y and z.
    pub position: [f64; 3],
    /// A unit quaternion: x, y, z and w.
    pub rotation: [f64; 4],
}

/// What one view shows, with its blends and shake. It looks down its own -Z.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct View {
    /// `"main"` for the main view.
    pub name: String,
    /// The live camera's name.
    pub camera: Option<String>,
    /// The blend or the dissolve that is under way.
    pub blend: Option<Blend>,
    /// Where it is.
    #[serde(flatten)]
    pub pose: Pose,
    /// The vertical angle of view in degrees; 0 when orthographic.
    pub fov: f64,
    /// To OpenGL's clip space, as four columns.
    #[serde(serialize_with = "as_rows")]
    pub projection: [[f64; 4]; 4],
    /// The distance to the near plane.
    pub near: f64,
    /// The distance to the far plane.
    pub far: f64,
    /// Its x, y, width and height, as shares of the picture from the bottom left.
    pub rect: [f64; 4],
    /// The lens in millimetres, on the live camera's sensor. None when orthographic.
    pub focal_length: Option<f64>,
    /// In a sequence, the shot's id: `"010"`, `"020"` and so on.
    pub shot: Option<String>,
    /// Whether the picture has jumped since the last reply, so that motion blur and its like should start afresh.
    pub cut: bool,
}

/// A view's way from one camera to its live one.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Blend {
    /// The camera that it is leaving.
    pub from: Option<String>,
    /// The live camera's weight, from 0 to 1.
    pub weight: f64,
}

/// The fade, the bars and the title.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overlays {
    /// Red, green and blue in sRGB, and the opacity.
    pub fade: [f64; 4],
    /// The width over the height of what the bars leave at this moment.
    pub letterbox: Option<f64>,
    /// The title that is showing.
    pub title: Option<String>,
}

/// A sound or a voice, for the game to play.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sound {
    /// Its file, from the main script's folder.
    #[serde(rename = "sound")]
    pub file: String,
    /// The same in each reply for as long as it plays, and no other sound's.
    pub id: u64,
    /// Seconds into the file.
    pub from: f64,
    /// Its gain, as the script has set it.
    pub volume: f64,
    /// That, with its fades as they stand now.
    pub gain: f64,
    /// Whether it goes back to the file's start at the end.
    #[serde(rename = "loop")]
    pub looped: bool,
    /// Seconds over which it fades in.
    pub fade_in: f64,
    /// Seconds over which it fades out: before its end, or after it has been cancelled.
    pub fade_out: f64,
    /// Where in the world it is, if anywhere.
    pub at: Option<[f64; 3]>,
}

/// Something that the script tells the game of.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Event {
    /// A `game.emit`.
    Emit {
        /// Its first argument.
        #[serde(rename = "emit")]
        name: String,
        /// Its second.
        value: serde_json::Value,
    },
    /// A `director.marker`.
    Marker {
        /// The marker's name.
        #[serde(rename = "marker")]
        name: String,
        /// Whether a skip has passed over it.
        skipped: bool,
    },
    /// A `director.sound`.
    #[non_exhaustive]
    Sound {
        /// How it begins.
        #[serde(flatten)]
        sound: Sound,
        /// Whether a skip or a save has passed over its start, so that it should not be played from there.
        skipped: bool,
    },
    /// A `director.say`.
    #[non_exhaustive]
    Say {
        /// The line's id.
        #[serde(rename = "say")]
        id: String,
        /// The speaker's name.
        actor: String,
        /// The words.
        text: String,
        /// Its recording's file, from the main script's folder.
        voice: Option<String>,
        /// How long it lasts.
        seconds: f64,
        /// Whether a skip or a save has passed over its start.
        skipped: bool,
    },
    /// A sequence has begun.
    Begin {
        /// The sequence's name.
        #[serde(rename = "begin")]
        name: String,
    },
    /// A sequence has ended, or has been stopped.
    End {
        /// The sequence's name.
        #[serde(rename = "end")]
        name: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct Node {
    #[serde(flatten)]
    pose: Pose,
    screen: Option<[f64; 3]>,
}

fn in_order<S: Serializer>(nodes: &[(String, Option<Node>)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(nodes.iter().map(|(name, node)| (name, node)))
}

fn as_rows<S: Serializer>(columns: &[[f64; 4]; 4], out: S) -> Result<S::Ok, S::Error> {
    [0, 1, 2, 3].map(|row| columns.map(|column| column[row])).serialize(out)
}

/// What has happened since the last reply.
#[derive(Debug, Default)]
pub struct Since {
    pub sent: Vec<Sent>,
    /// A bit for each view whose picture has jumped.
    pub jumped: u64,
}

impl Since {
    /// Takes in the run's present step, with those of its messages that are `wanted`.
    pub fn add(&mut self, run: &Run, mut wanted: impl FnMut(&Sent) -> bool) {
        let world = run.world();
        self.sent.extend(run.sent.iter().filter(|sent| wanted(sent)).cloned());
        let has_jumped = |id| world.views.picture_has_jumped(id, world.sole_camera());
        world.views.ids().for_each(|id| self.jumped |= u64::from(has_jumped(id)) << id.0);
    }

    pub fn has_jumped(&self, view: ViewId) -> bool {
        self.jumped & 1 << view.0 != 0
    }
}

/// Adding zero turns -0 into 0.
fn tidy<const N: usize>(numbers: impl Into<[f64; N]>) -> [f64; N] {
    numbers.into().map(|number| number + 0.0)
}

impl From<Sounding> for Sound {
    fn from(Sounding { id, file, time, volume, gain, looped, fade_in, fade_out, at }: Sounding) -> Sound {
        let [from, fade_in, fade_out] = [time, fade_in, fade_out].map(Time::seconds);
        Sound { file: file.to_string(), id: id.0, from, volume, gain, looped, fade_in, fade_out, at: at.map(tidy) }
    }
}

impl From<Sent> for Event {
    fn from(Sent { name, message, .. }: Sent) -> Event {
        let name = name.to_string();
        match message {
            Message::Emit(value) => Event::Emit { name, value },
            Message::Marker { skipped } => Event::Marker { name, skipped },
            Message::Sound { sounding, skipped } => Event::Sound { sound: sounding.into(), skipped },
            Message::Say { actor, text, voice, length, skipped } => {
                let actor = actor.to_string();
                let text = text.to_string();
                let voice = voice.map(|file| file.to_string());
                Event::Say { id: name, actor, text, voice, seconds: length.seconds(), skipped }
            }
            Message::Begin => Event::Begin { name },
            Message::End => Event::End { name },
        }
    }
}

impl Reply {
    /// A node that is not in the scene in this frame is null.
    pub(crate) fn new(
        (world, early): (&World, Time),
        (number, time): (u64, f64),
        reloads: u64,
        nodes: &[String],
        since: Since,
    ) -> Reply {
        let frame = world.frame(early);
        let owned = |text: Option<&crate::engine::value::Text>| text.map(ToString::to_string);
        let view = |view @ FrameView { id, name, camera, blend, state, shot, canvas, .. }: &FrameView| View {
            name: name.to_string(),
            camera: owned(camera.as_ref()),
            blend: blend.as_ref().map(|(from, weight)| Blend { from: owned(from.as_ref()), weight: *weight }),
            pose: Pose { position: tidy(state.position), rotation: tidy(state.rotation) },
            fov: state.optics.fov(),
            projection: state.optics.matrix().to_cols_array_2d().map(tidy),
            near: state.optics.near,
            far: state.optics.far,
            rect: canvas.rect,
            focal_length: view.focal_length(),
            shot: shot.as_deref().map(str::to_owned),
            cut: since.has_jumped(*id),
        };
        let node = |name: &str| {
            let (place, rotation) = frame.scene.placed_between(frame.scene.find(name)?, frame.share);
            let screen = frame.main().map(|main| tidy(main.state.to_screen(place.translation)));
            Some(Node { pose: Pose { position: tidy(place.translation), rotation: tidy(rotation) }, screen })
        };
        let overlays = &frame.overlays;
        let left = frame.overlays.safe * frame.size.as_dvec2();
        Reply {
            frame: number,
            time,
            reloads,
            sequence: owned(frame.sequence.as_ref()),
            subtitle: owned(overlays.subtitle.as_ref().map(|(text, _)| text)),
            views: frame.views.iter().map(view).collect(),
            nodes: nodes.iter().map(|name| (name.clone(), node(name))).collect(),
            overlays: Overlays {
                fade: tidy(overlays.fade.0),
                // Rounded, so that bars which have arrived give back the number that was set.
                letterbox: (overlays.safe.min_element() < 1.0).then(|| (left.x / left.y * 1e9).round() / 1e9),
                title: owned(overlays.title.as_ref().map(|(text, _)| text)),
            },
            sounds: world.soundings(early).map(Sound::from).collect(),
            events: since.sent.into_iter().map(Event::from).collect(),
            error: None,
        }
    }

    /// The main view, unless the script has turned it off.
    pub fn main(&self) -> Option<&View> {
        self.views.iter().find(|view| view.name == "main")
    }
}
