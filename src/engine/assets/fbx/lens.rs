//! Reads an FBX camera's lens, at rest and as a take keys it.

use glam::DVec2;
use ufbx::ApertureMode;

use super::curves::{ChannelBuilder, changes, number_at, property_curve, sample_times};
use super::load::is_from_blender;
use super::values::{number_property, within_or};
use crate::engine::assets::{Channel, Track};
use crate::engine::error::Result;
use crate::engine::lens::{Lens, Zoom};
use crate::engine::math::portable;
use crate::engine::value::Range;

const MILLIMETRES_PER_INCH: f64 = 25.4;
/// Degrees, for a camera whose own angle of view is out of range.
const FALLBACK_FOV: f64 = 60.0;
/// A scale that is nearer than this to 1 is taken for 1.
const SCALE_TOLERANCE: f64 = 1e-4;
/// The properties that may hold the zoom. The aperture mode says which of them counts.
const ZOOM_PROPERTIES: [&str; 4] = ["FocalLength", "FieldOfView", "FieldOfViewY", "FieldOfViewX"];
/// The properties that are lengths, each with the track that plays it.
const LENGTH_PROPERTIES: [(&str, Track); 3] =
    [("NearPlane", Track::Near), ("FarPlane", Track::Far), ("OrthoZoom", Track::OrthoSize)];

/// Whether a clip plays the keys of this property of a lens.
pub fn is_played(property: &str) -> bool {
    ZOOM_PROPERTIES.contains(&property) || LENGTH_PROPERTIES.iter().any(|(name, _)| *name == property)
}

pub struct Camera<'a> {
    source: &'a ufbx::Camera,
    /// What ufbx's height of the picture must be multiplied by.
    height_scale: f64,
    /// The metres of `near` or `far` for one unit of the file's.
    plane_unit: f64,
    /// The metres of `ortho_size` for an `OrthoZoom` of 1.
    ortho_unit: f64,
}

struct ZoomCurve {
    /// One of `ZOOM_PROPERTIES`.
    property: &'static str,
    curve: Channel,
}

impl<'a> Camera<'a> {
    /// None if the node has no camera.
    pub fn of(scene: &ufbx::Scene, node: &'a ufbx::Node) -> Option<Camera<'a>> {
        let source: &ufbx::Camera = node.camera.as_ref()?;
        let metadata = &scene.metadata;
        let height_share = within_or(source.orthographic_size.y / source.orthographic_extent, Range::POSITIVE, 1.0);
        let mut camera = Camera {
            source,
            height_scale: 1.0,
            plane_unit: metadata.geometry_scale * metadata.root_scale,
            ortho_unit: metadata.ortho_size_unit * metadata.geometry_scale * height_share / 2.0,
        };
        if is_from_blender(scene) {
            // Blender lays its sensor's width along the picture's longer side, but always writes that it lies across.
            camera.height_scale = source.aspect_ratio.min(1.0);
            camera.ortho_unit *= camera.height_scale * blender_unit(scene, node);
        }
        Some(camera)
    }

    /// At rest.
    pub fn lens(&self) -> Lens {
        let source = self.source;
        let default = Lens::default();
        let property = |name: &str| number_property(&source.element, name);

        let plane = |name: &str| property(name).unwrap_or(0.0) * self.plane_unit;
        let near = within_or(plane("NearPlane"), Range::POSITIVE, default.near);
        let far = within_or(plane("FarPlane"), Range::POSITIVE, default.far).max(2.0 * near);

        let fov = self.fov_radians(source.field_of_view_tan.y).to_degrees();
        let ortho_size = property("OrthoZoom").unwrap_or(1.0) * self.ortho_unit;
        let longer_side = source.aperture_size_inch.x.max(source.aperture_size_inch.y) * self.height_scale;
        let shift = |name: &str| within_or(property(name).unwrap_or(0.0) / longer_side, Range::ANY, 0.0);
        Lens {
            zoom: Zoom::Fov(within_or(fov, Range::FOV, FALLBACK_FOV)),
            shift: DVec2::new(shift("FilmOffsetX"), shift("FilmOffsetY")),
            orthographic: source.projection_mode == ufbx::ProjectionMode::Orthographic,
            ortho_size: within_or(ortho_size, Range::POSITIVE, default.ortho_size),
            near,
            far,
            ..default
        }
    }

    /// The channels by which a take changes the lens. `node` is the camera's index in the model.
    pub fn channels(&self, take: &ufbx::BakedAnim, node: usize) -> Result<Vec<Channel>> {
        let mut channels = Vec::new();
        if let Some(zoom) = self.zoom_curve(take)? {
            let mut fov = ChannelBuilder::new(node, Track::Fov);
            for time in sample_times(&[&zoom.curve]) {
                let tangent = self.half_fov_tangent(zoom.property, number_at(&zoom.curve, time));
                fov.add_key(time, [Range::ANY.check(self.fov_radians(tangent))?])?;
            }
            channels.push(fov.finish()?);
        }
        for (property, track) in LENGTH_PROPERTIES {
            let Some(curve) = property_curve(take, &self.source.element, property)? else { continue };
            let unit = if track == Track::OrthoSize { self.ortho_unit } else { self.plane_unit };
            let mut metres = ChannelBuilder::new(node, track);
            for time in curve.times.iter().copied().map(f64::from) {
                metres.add_key(time, [Range::ANY.check(number_at(&curve, time) * unit)?])?;
            }
            channels.push(metres.finish()?);
        }
        Ok(channels)
    }

    /// The keys that zoom the lens. They are those of the aperture mode's own property if the take changes that.
    /// Otherwise they are those of any other that it changes, or else the own property's constant ones.
    fn zoom_curve(&self, take: &ufbx::BakedAnim) -> Result<Option<ZoomCurve>> {
        let own_property = match self.source.aperture_mode {
            ApertureMode::FocalLength => "FocalLength",
            ApertureMode::Horizontal | ApertureMode::Vertical => "FieldOfView",
            ApertureMode::HorizontalAndVertical => "FieldOfViewY",
        };
        let mut candidates = Vec::new();
        for property in ZOOM_PROPERTIES {
            if let Some(curve) = property_curve(take, &self.source.element, property)?
                && (property == own_property || changes(&curve))
            {
                candidates.push(ZoomCurve { property, curve });
            }
        }
        Ok(candidates.into_iter().min_by_key(|zoom| (!changes(&zoom.curve), zoom.property != own_property)))
    }

    /// The tangent of half the vertical angle of view, as ufbx would give it, for a value of one of `ZOOM_PROPERTIES`.
    fn half_fov_tangent(&self, property: &str, value: f64) -> f64 {
        let source = self.source;
        if property == "FocalLength" {
            let half_height = source.field_of_view_tan.y * source.focal_length_mm;
            let half_aperture = source.aperture_size_inch.y * MILLIMETRES_PER_INCH / 2.0;
            return within_or(half_height, Range::POSITIVE, half_aperture) / value;
        }
        let is_vertical =
            property == "FieldOfViewY" || (property == "FieldOfView" && source.aperture_mode == ApertureMode::Vertical);
        let tangent = portable::tan(value.to_radians() / 2.0);
        if is_vertical { tangent } else { tangent / source.aspect_ratio }
    }

    /// The vertical angle of view, from ufbx's tangent of half of it.
    fn fov_radians(&self, half_fov_tangent: f64) -> f64 {
        2.0 * portable::atan(half_fov_tangent * self.height_scale)
    }
}

/// The metres in one of Blender's units, in which it writes an orthographic camera's size.
///
/// The file does not state them. They are in the scale of each top node, together with that node's own scale.
fn blender_unit(scene: &ufbx::Scene, camera: &ufbx::Node) -> f64 {
    let is_unscaled = |node: &ufbx::Node| (node.local_transform.scale.x - 1.0).abs() < SCALE_TOLERANCE;
    if scene.root_node.children.iter().any(|node| is_unscaled(node)) { 1.0 } else { camera.inherit_scale.x.abs() }
}
