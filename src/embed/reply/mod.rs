//! A frame as plain values: the reply to a game's step, and as JSON, a line of `trace`.

mod build;

use serde::{Serialize, Serializer};

use crate::engine::script::Fault;
pub use build::{FrameInfo, SinceLastFrame};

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
    /// By their names. One that is not in the scene in this frame is None.
    #[serde(serialize_with = "as_object")]
    nodes: Vec<(String, Option<WatchedNode>)>,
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

/// A node that the JSON was asked to show.
#[derive(Debug, Clone, PartialEq, Serialize)]
struct WatchedNode {
    #[serde(flatten)]
    pose: Pose,
    /// Where the main view shows it.
    screen: Option<[f64; 3]>,
}

impl Reply {
    /// The main view, unless the script has turned it off.
    pub fn main(&self) -> Option<&View> {
        self.views.iter().find(|view| view.name == "main")
    }
}

/// Writes the nodes as one JSON object, in the order in which they were asked for.
fn as_object<S: Serializer>(nodes: &[(String, Option<WatchedNode>)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(nodes.iter().map(|(name, node)| (name, node)))
}

fn as_rows<S: Serializer>(columns: &[[f64; 4]; 4], out: S) -> Result<S::Ok, S::Error> {
    let rows: [[f64; 4]; 4] = std::array::from_fn(|row| columns.map(|column| column[row]));
    rows.serialize(out)
}
