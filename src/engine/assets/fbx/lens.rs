//! An FBX camera's lens, at rest and as a take keys it.

use glam::DVec2;
use ufbx::ApertureMode;

use super::curves::{channel, curve, number_at, sample_times};
use super::{is_blenders, number, or_usual};
use crate::engine::assets::{Channel, Track};
use crate::engine::error::Result;
use crate::engine::lens::{Lens, Zoom};
use crate::engine::math::portable;
use crate::engine::value::Range;

const MILLIMETRES_PER_INCH: f64 = 25.4;
/// The properties that may hold the zoom. The aperture mode says which of them rules.
const ZOOMS: [&str; 4] = ["FocalLength", "FieldOfView", "FieldOfViewY", "FieldOfViewX"];
const LENGTHS: [(&str, Track); 3] =
    [("NearPlane", Track::Near), ("FarPlane", Track::Far), ("OrthoZoom", Track::OrthoSize)];

pub fn is_played(property: &str) -> bool {
    ZOOMS.contains(&property) || LENGTHS.iter().any(|(name, _)| *name == property)
}

pub struct Camera<'a> {
    given: &'a ufbx::Camera,
    /// What ufbx's height of the picture must be multiplied by.
    fit: f64,
    /// The metres of `near` or `far` for one unit of the file's.
    plane_unit: f64,
    /// The metres of `ortho_size` for an `OrthoZoom` of 1.
    ortho_unit: f64,
}

/// The metres in one of Blender's units, in which it writes an orthographic camera's size.
///
/// The file does not state them. They are in the scale of each top node, together with that node's own scale.
fn blenders_unit(scene: &ufbx::Scene, camera: &ufbx::Node) -> f64 {
    let is_unscaled = |node: &ufbx::Node| (node.local_transform.scale.x - 1.0).abs() < 1e-4;
    if scene.root_node.children.iter().any(|node| is_unscaled(node)) { 1.0 } else { camera.inherit_scale.x.abs() }
}

impl<'a> Camera<'a> {
    pub fn of(scene: &ufbx::Scene, node: &'a ufbx::Node) -> Option<Camera<'a>> {
        let given: &ufbx::Camera = node.camera.as_ref()?;
        let height_share = or_usual(given.orthographic_size.y / given.orthographic_extent, Range::POSITIVE, 1.0);
        let mut camera = Camera {
            given,
            fit: 1.0,
            plane_unit: scene.metadata.geometry_scale * scene.metadata.root_scale,
            ortho_unit: scene.metadata.ortho_size_unit * scene.metadata.geometry_scale * height_share / 2.0,
        };
        if is_blenders(scene) {
            // Blender lays its sensor's width along the picture's longer side, but always writes that it lies across.
            camera.fit = given.aspect_ratio.min(1.0);
            camera.ortho_unit *= camera.fit * blenders_unit(scene, node);
        }
        Some(camera)
    }

    pub fn lens(&self) -> Lens {
        let given = self.given;
        let usual = Lens::default();
        let own = |property: &str| number(&given.element, property);
        let plane = |property: &str, usual: f64| {
            or_usual(own(property).unwrap_or(0.0) * self.plane_unit, Range::POSITIVE, usual)
        };
        let near = plane("NearPlane", usual.near);
        let fov = self.fov(given.field_of_view_tan.y).to_degrees();
        let longer_side = given.aperture_size_inch.x.max(given.aperture_size_inch.y) * self.fit;
        let shift = |property: &str| or_usual(own(property).unwrap_or(0.0) / longer_side, Range::ANY, 0.0);
        Lens {
            zoom: Zoom::Fov(or_usual(fov, Range::FOV, 60.0)),
            shift: DVec2::new(shift("FilmOffsetX"), shift("FilmOffsetY")),
            orthographic: given.projection_mode == ufbx::ProjectionMode::Orthographic,
            ortho_size: or_usual(own("OrthoZoom").unwrap_or(1.0) * self.ortho_unit, Range::POSITIVE, usual.ortho_size),
            near,
            far: plane("FarPlane", usual.far).max(2.0 * near),
            ..usual
        }
    }

    /// The vertical angle of view in radians, from ufbx's tangent of half of it.
    fn fov(&self, slope: f64) -> f64 {
        2.0 * portable::atan(slope * self.fit)
    }

    /// The tangent of half the vertical angle of view, for a value of one of `ZOOMS`.
    fn slope(&self, property: &str, value: f64) -> f64 {
        let given = self.given;
        let tangent = portable::tan(value.to_radians() / 2.0);
        match (property, given.aperture_mode) {
            ("FocalLength", _) => {
                let film = given.aperture_size_inch.y * MILLIMETRES_PER_INCH / 2.0;
                or_usual(given.field_of_view_tan.y * given.focal_length_mm, Range::POSITIVE, film) / value
            }
            ("FieldOfViewY", _) | ("FieldOfView", ApertureMode::Vertical) => tangent,
            _ => tangent / given.aspect_ratio,
        }
    }

    /// The property that rules if a take changes it. Otherwise any other that it changes, or else the ruling one.
    fn keyed_zoom(&self, take: &ufbx::BakedAnim) -> Result<Option<(&'static str, Channel)>> {
        let ruling = match self.given.aperture_mode {
            ApertureMode::FocalLength => "FocalLength",
            ApertureMode::Horizontal | ApertureMode::Vertical => "FieldOfView",
            ApertureMode::HorizontalAndVertical => "FieldOfViewY",
        };
        let mut keyed = Vec::new();
        for property in ZOOMS {
            keyed.extend(curve(take, &self.given.element, property)?.map(|keys| (property, keys)));
        }
        let changes = |keys: &Channel| keys.values.iter().any(|value| *value != keys.values[0]);
        keyed.retain(|(property, keys)| *property == ruling || changes(keys));
        Ok(keyed.into_iter().min_by_key(|(property, keys)| (!changes(keys), *property != ruling)))
    }

    pub fn channels(&self, take: &ufbx::BakedAnim, node: usize) -> Result<Vec<Channel>> {
        let mut channels = Vec::new();
        if let Some((property, keys)) = self.keyed_zoom(take)? {
            let fov = |time: f64| Range::ANY.check(self.fov(self.slope(property, number_at(&keys, time))));
            let keys = sample_times(&[&keys]).into_iter().map(|time| (time, fov(time).map(|fov| [fov])));
            channels.push(channel(node, Track::Fov, keys)?);
        }
        for (property, track) in LENGTHS {
            let Some(keys) = curve(take, &self.given.element, property)? else { continue };
            let unit = if track == Track::OrthoSize { self.ortho_unit } else { self.plane_unit };
            let metres = |time: f64| Range::ANY.check(number_at(&keys, time) * unit).map(|length| [length]);
            let times = keys.times.iter().map(|time| f64::from(*time));
            channels.push(channel(node, track, times.map(|time| (time, metres(time))))?);
        }
        Ok(channels)
    }
}
