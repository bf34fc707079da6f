//! Bakes the main view into one animated camera, and notes what the chosen format cannot hold.

use glam::DVec2;

use super::camera_key::CameraKey;
use super::document::Encoding;
use super::losses::Losses;
use super::{chan, gltf_camera, usd};
use crate::engine::assets::RotationOrder;
use crate::engine::error::{Result, invalid};
use crate::engine::math::Rate;
use crate::engine::screen::{Frame, FrameView};

const ORTHOGRAPHIC_LOST: &str = "an orthographic lens here; a perspective one that frames the same is written";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Glb,
    Gltf,
    Chan(RotationOrder),
    Usda,
    /// A .glb of the whole scene, with a script that gives Blender what glTF cannot hold.
    Scene,
}

impl Format {
    /// Whether it is glTF with one camera for the whole film.
    fn is_gltf_camera(self) -> bool {
        matches!(self, Format::Glb | Format::Gltf)
    }

    /// Whether it holds lens shift and depth of field.
    fn holds_physical_lens(self) -> bool {
        matches!(self, Format::Usda | Format::Scene)
    }

    fn holds_orthographic_lens(self) -> bool {
        !matches!(self, Format::Chan(_))
    }

    fn name_in_notes(self) -> &'static str {
        match self {
            Format::Glb | Format::Gltf => "glTF",
            Format::Chan(_) => ".chan",
            Format::Usda => "a USD camera",
            Format::Scene => "the scene",
        }
    }
}

pub struct CameraBake {
    format: Format,
    pub(super) rate: Rate,
    first_frame: u64,
    /// One for each frame.
    pub(super) keys: Vec<CameraKey>,
    pub(super) losses: Losses,
    /// The second at which a glTF camera first changes its lens.
    first_zoom: Option<f64>,
    /// The second at which the lens is first orthographic.
    first_orthographic: Option<f64>,
    has_perspective: bool,
}

impl CameraBake {
    pub fn new(format: Format, rate: Rate, first_frame: u64) -> CameraBake {
        CameraBake {
            format,
            rate,
            first_frame,
            keys: Vec::new(),
            losses: Losses::default(),
            first_zoom: None,
            first_orthographic: None,
            has_perspective: false,
        }
    }

    /// Records the next frame, which lies at `seconds`.
    pub fn add(&mut self, frame: &Frame, seconds: f64, follows_cut: bool) -> Result<()> {
        let Some(view) = frame.main() else {
            return Err(invalid!("the main view is disabled at {seconds:.2} s, so there is no camera to export"));
        };
        let key = CameraKey { state: view.state.clone(), sensor_height: view.sensor_height, follows_cut };
        self.record_losses(frame, view, seconds);
        self.record_orthographic_loss(&key, seconds);
        if self.is_zoom_in_gltf(&key) {
            self.first_zoom.get_or_insert(seconds);
        }
        self.keys.push(key);
        Ok(())
    }

    fn record_losses(&mut self, frame: &Frame, view: &FrameView, seconds: f64) {
        let state = &view.state;
        let overlays = &frame.overlays;
        let mut lose = |what| self.losses.record(seconds, what);
        if state.optics.custom.is_some() {
            lose("a custom projection; the lens's own angle of view is written");
        }
        if state.optics.shift != DVec2::ZERO && !self.format.holds_physical_lens() {
            lose("a lens shift");
        }
        if state.aperture_diameter > 0.0 && !self.format.holds_physical_lens() {
            lose("depth of field");
        }
        if state.stops != 0.0 && frame.scene.environment.hdr {
            lose("exposure");
        }
        if view.dissolve.is_some() {
            lose("a dissolve; it is written as a cut at its start");
        }
        if overlays.fade.0.w > 0.0 {
            lose("a fade");
        }
        if overlays.safe != DVec2::ONE {
            lose("a letterbox; the whole picture's angle of view is written");
        }
        if overlays.subtitle.is_some() || overlays.title.is_some() {
            lose("subtitles or titles");
        }
    }

    fn record_orthographic_loss(&mut self, key: &CameraKey, seconds: f64) {
        // No format holds the lenses that a blend passes through between perspective and orthographic.
        let is_held = key.is_orthographic() && self.format.holds_orthographic_lens();
        if key.state.optics.base > 0.0 && !is_held {
            self.losses.record(seconds, ORTHOGRAPHIC_LOST);
        }
        if key.is_orthographic() {
            self.first_orthographic.get_or_insert(seconds);
        } else {
            self.has_perspective = true;
        }
        // A glTF camera is of one kind throughout, and that is perspective if any frame is.
        if self.format.is_gltf_camera()
            && self.has_perspective
            && let Some(first_orthographic) = self.first_orthographic
        {
            self.losses.record(first_orthographic, ORTHOGRAPHIC_LOST);
        }
    }

    /// Whether a glTF camera changes its angle of view from the last key to this one.
    fn is_zoom_in_gltf(&self, key: &CameraKey) -> bool {
        // A scene has a camera for each shot.
        let is_same_camera = self.format.is_gltf_camera() || (self.format == Format::Scene && !key.follows_cut);
        is_same_camera && self.keys.last().is_some_and(|last| last.fov() as f32 != key.fov() as f32)
    }

    /// What the user should know of the file.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let mut notes = self.losses.notes(self.format.name_in_notes());
        if let Some(seconds) = self.first_zoom {
            let remedy = match self.format {
                Format::Scene => "the script beside it gives Blender the lens keys",
                _ => "for such a Blender, export --scene",
            };
            notes.push(format!(
                "at {seconds:.2} s: Godot, and Blender before 4.2, ignore a change of lens in glTF; {remedy}"
            ));
        }
        notes.into_iter()
    }

    /// The file of the camera by itself. At least one frame must have been added.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        match self.format {
            Format::Chan(order) => Ok(chan::write(&self.keys, order).into_bytes()),
            Format::Usda => Ok(usd::write(&self.keys, self.rate, self.first_frame).into_bytes()),
            Format::Gltf => gltf_camera::write(&self.keys, self.rate, Encoding::Text),
            Format::Glb | Format::Scene => gltf_camera::write(&self.keys, self.rate, Encoding::Binary),
        }
    }
}
