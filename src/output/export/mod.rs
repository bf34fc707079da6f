//! The main view, baked as one animated camera that other tools can read.

mod chan;
mod gltf;

use std::collections::BTreeMap;
use std::path::Path;

use crate::assets::RotationOrder;
use crate::camera::CameraState;
use crate::director::Frame;
use crate::error::{Result, invalid};
use crate::math::Rate;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Glb,
    Gltf,
    Chan(RotationOrder),
}

impl Format {
    pub fn of(path: &Path, order: RotationOrder) -> Result<Format> {
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "glb" => Ok(Format::Glb),
            "gltf" => Ok(Format::Gltf),
            "chan" => Ok(Format::Chan(order)),
            _ => Err(invalid!("'{}' must end in .glb, .gltf or .chan", path.display())),
        }
    }
}

struct Key {
    state: CameraState,
    /// Whether there is a cut between the key before and this one.
    cut: bool,
}

pub struct Bake {
    format: Format,
    rate: Rate,
    keys: Vec<Key>,
    /// What the format cannot hold, and the first second at which each is seen.
    lost: BTreeMap<&'static str, f64>,
}

impl Bake {
    pub fn new(format: Format, rate: Rate) -> Bake {
        Bake { format, rate, keys: Vec::new(), lost: BTreeMap::new() }
    }

    pub fn add(&mut self, frame: &Frame, seconds: f64, cut: bool) -> Result<()> {
        let view = frame
            .main()
            .ok_or_else(|| invalid!("the main view is disabled at {seconds:.2} s, so there is no camera to export"))?;
        let (state, optics, overlays) = (&view.state, &view.state.optics, &frame.overlays);
        let is_flat = |state: &CameraState| state.optics.slope == 0.0;
        let holds_flat =
            !matches!(self.format, Format::Chan(_)) && self.keys.first().is_none_or(|first| is_flat(&first.state));
        let losses = [
            (optics.custom.is_some(), "a custom projection; the lens's own angle of view is written"),
            (optics.shift != glam::DVec2::ZERO, "a lens shift"),
            (view.dissolve.is_some(), "a dissolve; it is written as a cut at its start"),
            (
                optics.base > 0.0 && !(holds_flat && is_flat(state)),
                "an orthographic lens here; a perspective one that frames the same is written",
            ),
            (
                !is_flat(state) && holds_flat && !self.keys.is_empty(),
                "a change from an orthographic lens; the camera stays orthographic",
            ),
            (state.opening > 0.0, "depth of field"),
            (state.stops != 0.0 && frame.scene.environment.hdr, "exposure"),
            (overlays.fade.0.w > 0.0, "a fade"),
            (overlays.safe != glam::DVec2::ONE, "a letterbox; the whole picture's angle of view is written"),
            (overlays.subtitle.is_some() || overlays.title.is_some(), "subtitles or titles"),
        ];
        for (_, loss) in losses.into_iter().filter(|(applies, _)| *applies) {
            self.lost.entry(loss).or_insert(seconds);
        }
        self.keys.push(Key { state: state.clone(), cut });
        Ok(())
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let format = if let Format::Chan(_) = self.format { ".chan" } else { "glTF" };
        self.lost.iter().map(move |(loss, seconds)| format!("at {seconds:.2} s: {format} cannot hold {loss}"))
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        match self.format {
            Format::Chan(order) => Ok(chan::write(&self.keys, order).into_bytes()),
            format => gltf::write(&self.keys, self.rate, format == Format::Glb),
        }
    }
}

impl Key {
    /// The depth at which one kind of lens is made to frame the same as the other.
    fn depth(&self) -> f64 {
        self.state.subject.map_or(10.0, |subject| subject.distance(self.state.position).max(0.1))
    }

    fn half_height(&self) -> f64 {
        self.state.optics.half_height(self.depth())
    }

    /// The vertical angle of view, in radians.
    fn fov(&self) -> f64 {
        2.0 * (self.half_height() / self.depth()).atan()
    }
}
