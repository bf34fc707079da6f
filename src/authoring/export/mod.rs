//! The main view as an animated camera that other tools can read, by itself or with the whole scene.

mod chan;
mod document;
pub mod editorial;
mod gltf;
mod scene;
mod usd;

use std::collections::BTreeMap;

use crate::engine::assets::RotationOrder;
use crate::engine::error::{Result, invalid};
use crate::engine::lens::CameraState;
use crate::engine::math::{Rate, portable};
use crate::engine::screen::Frame;
pub use scene::{Stage, is_script};

const FLAT_LOST: &str = "an orthographic lens here; a perspective one that frames the same is written";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Glb,
    Gltf,
    Chan(RotationOrder),
    Usda,
    /// A .glb, with the script that has Blender take the rest.
    Scene,
}

struct Key {
    state: CameraState,
    /// In millimetres.
    sensor_height: f64,
    /// Whether there is a cut between the key before and this one.
    cut: bool,
}

/// What a format cannot hold, and the first second at which each is seen.
#[derive(Default)]
struct Losses(BTreeMap<&'static str, f64>);

impl Losses {
    fn add(&mut self, seconds: f64, all: impl IntoIterator<Item = (bool, &'static str)>) {
        all.into_iter().filter(|(applies, _)| *applies).for_each(|(_, loss)| _ = self.0.entry(loss).or_insert(seconds));
    }
}

pub struct Bake {
    format: Format,
    rate: Rate,
    /// The first frame's number.
    first: u64,
    keys: Vec<Key>,
    lost: Losses,
    first_zoom: Option<f64>,
    first_flat: Option<f64>,
    has_perspective: bool,
}

impl Bake {
    pub fn new(format: Format, rate: Rate, first: u64) -> Bake {
        Bake {
            format,
            rate,
            first,
            keys: Vec::new(),
            lost: Losses::default(),
            first_zoom: None,
            first_flat: None,
            has_perspective: false,
        }
    }

    pub fn add(&mut self, frame: &Frame, seconds: f64, cut: bool) -> Result<()> {
        let view = frame
            .main()
            .ok_or_else(|| invalid!("the main view is disabled at {seconds:.2} s, so there is no camera to export"))?;
        let state = &view.state;
        let optics = &view.state.optics;
        let overlays = &frame.overlays;
        let key = Key { state: state.clone(), sensor_height: view.sensor_height, cut };
        let has_lens = matches!(self.format, Format::Usda | Format::Scene);
        let is_gltf = matches!(self.format, Format::Glb | Format::Gltf);
        let may_hold_flat = has_lens || is_gltf;
        let losses = [
            (optics.custom.is_some(), "a custom projection; the lens's own angle of view is written"),
            (optics.shift != glam::DVec2::ZERO && !has_lens, "a lens shift"),
            (view.dissolve.is_some(), "a dissolve; it is written as a cut at its start"),
            (optics.base > 0.0 && !(may_hold_flat && key.is_flat()), FLAT_LOST),
            (state.opening > 0.0 && !has_lens, "depth of field"),
            (state.stops != 0.0 && frame.scene.environment.hdr, "exposure"),
            (overlays.fade.0.w > 0.0, "a fade"),
            (overlays.safe != glam::DVec2::ONE, "a letterbox; the whole picture's angle of view is written"),
            (overlays.subtitle.is_some() || overlays.title.is_some(), "subtitles or titles"),
        ];
        self.lost.add(seconds, losses);
        if key.is_flat() {
            self.first_flat.get_or_insert(seconds);
        }
        // A glTF camera is of one kind throughout, and that is perspective if any frame is.
        self.has_perspective |= !key.is_flat();
        if let Some(first_flat) = self.first_flat.filter(|_| is_gltf && self.has_perspective) {
            self.lost.add(first_flat, [(true, FLAT_LOST)]);
        }
        let zooms = self.keys.last().is_some_and(|last| last.fov() as f32 != key.fov() as f32);
        let is_in_file = is_gltf || (self.format == Format::Scene && !cut);
        self.first_zoom = self.first_zoom.or((zooms && is_in_file).then_some(seconds));
        self.keys.push(key);
        Ok(())
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let (format, remedy) = match self.format {
            Format::Chan(_) => (".chan", ""),
            Format::Usda => ("a USD camera", ""),
            Format::Scene => ("the scene", "the script beside it gives Blender the lens keys"),
            Format::Glb | Format::Gltf => ("glTF", "for such a Blender, export --scene"),
        };
        let zoom = self.first_zoom.map(|it| {
            format!("at {it:.2} s: Godot, and Blender before 4.2, ignore a change of lens in glTF; {remedy}")
        });
        let mut lost = Vec::from_iter(&self.lost.0);
        lost.sort_by(|a, b| a.1.total_cmp(b.1));
        lost.into_iter()
            .map(move |(loss, seconds)| format!("at {seconds:.2} s: {format} cannot hold {loss}"))
            .chain(zoom)
    }

    /// The camera by itself. It must have a frame.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        match self.format {
            Format::Chan(order) => Ok(chan::write(&self.keys, order).into_bytes()),
            Format::Usda => Ok(usd::write(&self.keys, self.rate, self.first).into_bytes()),
            format => gltf::write(&self.keys, self.rate, format != Format::Gltf),
        }
    }
}

impl Key {
    fn is_flat(&self) -> bool {
        self.state.optics.slope == 0.0
    }

    /// The depth at which one kind of lens is made to frame the same as the other.
    fn depth(&self) -> f64 {
        self.state.subject.map_or(10.0, |subject| subject.distance(self.state.position).max(0.1))
    }

    fn half_height(&self) -> f64 {
        self.state.optics.half_height(self.depth())
    }

    /// The vertical angle of view, in radians.
    fn fov(&self) -> f64 {
        2.0 * portable::atan(self.half_height() / self.depth())
    }

    /// In millimetres.
    fn focal_length(&self) -> f64 {
        self.sensor_height * self.depth() / (2.0 * self.half_height())
    }

    /// The depth that is sharp. With no depth of field, it is the subject's, for whoever turns that on.
    fn focus(&self) -> f64 {
        let subject = self.state.subject.filter(|_| self.state.opening == 0.0).map(|it| -self.state.see(it).z);
        subject.filter(|depth| *depth > 0.0).unwrap_or(self.state.focus)
    }

    fn f_stop(&self) -> Option<f64> {
        (self.state.opening > 0.0).then(|| (self.focal_length() / 1000.0 / self.state.opening).min(1000.0))
    }
}
