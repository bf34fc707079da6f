//! The shadows of spots, of point lights, and of any sun beside the key one.

use glam::dcamera::rh::proj::opengl::perspective;
use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3};

use super::Caster;
use super::maps::{Maps, Projector};
use super::sun::{Level, axes};
use crate::authoring::render::eye::Eye;
use crate::authoring::render::gl::Gpu;
use crate::authoring::render::lighting::Light;
use crate::authoring::render::set::Set;
use crate::engine::assets::LightKind;
use crate::engine::error::Result;
use crate::engine::math::{Bounds, portable};

/// Metres from a lamp between which things cast shadows.
const NEAR: f64 = 0.08;
const FAR: f64 = 500.0;
/// A little over a right angle, in degrees, so that the filter stays on one face of a point light's cube.
const FACE_ANGLE: f64 = 92.0;
/// Metres that the one map of a second sun covers, unless the casters need fewer.
const SUN_WIDTH: f64 = 48.0;

pub struct LampShadow {
    projector: Projector,
    is_cube: bool,
    /// The layers of the faces toward +X, +Y and +Z, and of those opposite. One map fills all six.
    pub layers: [DVec3; 2],
    /// The width of a texel at the lamp, and what it gains with each metre from it.
    pub texel: DVec2,
}

impl LampShadow {
    /// The matrix to the map's clip space. It takes points relative to the camera, or for a cube in a face's space.
    pub fn matrix(&self, camera: DVec3) -> DMat4 {
        let shift = if self.is_cube { DVec3::ZERO } else { camera - self.projector.origin };
        let to_map = DMat4::from_translation(DVec3::splat(0.5)) * DMat4::from_scale(DVec3::splat(0.5));
        to_map * self.projector.clip * DMat4::from_translation(shift)
    }

    fn new(light: &Light, casters: &[Caster], eye: &Eye, side: u32) -> LampShadow {
        let axes = axes(light.direction);
        let cone = |degrees: f64, turn: DMat3| {
            let clip = perspective(degrees.to_radians(), 1.0, NEAR, FAR) * DMat4::from_mat3(turn);
            (Projector { origin: light.position, clip }, DVec2::Y * 2.0 * portable::tan(degrees.to_radians() / 2.0))
        };
        let (projector, width) = match light.lamp.kind {
            LightKind::Point => cone(FACE_ANGLE, DMat3::IDENTITY),
            LightKind::Spot => cone((light.lamp.angle + 2.0).min(160.0), axes),
            LightKind::Sun => {
                let all = casters.iter().map(|caster| caster.prop.bounds).fold(Bounds::EMPTY, Bounds::union);
                let whole = Level::around(&all.transformed(&DAffine3::from_mat3(axes)), SUN_WIDTH / 4.0);
                let ahead = eye.state.position + eye.state.forward() * SUN_WIDTH / 3.0;
                let fits = !all.is_empty() && whole.width <= SUN_WIDTH;
                let level = if fits { whole } else { Level::at(axes * ahead, SUN_WIDTH, 0.0) };
                (level.projector(axes), DVec2::X * level.width)
            }
        };
        let is_cube = light.lamp.kind == LightKind::Point;
        LampShadow { projector, is_cube, layers: [DVec3::ZERO; 2], texel: width / f64::from(side) }
    }

    /// A face's own space has the two axes that follow its own as X and Y, as in `lighting.glsl`.
    fn projectors(&self) -> Vec<Projector> {
        let face = |n: usize| {
            let [out, x, y] = [n, n + 1, n + 2].map(|axis| DVec3::AXES[axis % 3]);
            let turn = DMat3::from_cols(x, y, if n < 3 { -out } else { out }).transpose();
            Projector { clip: self.projector.clip * DMat4::from_mat3(turn), ..self.projector }
        };
        if self.is_cube { (0..6).map(face).collect() } else { vec![self.projector] }
    }
}

pub(super) fn cast(
    gpu: &Gpu,
    maps: &mut Maps,
    (set, casters): (&Set, &[Caster]),
    lights: &[&Light],
    eye: &Eye,
) -> Result<Vec<LampShadow>> {
    let mut shadows: Vec<_> = lights.iter().map(|light| LampShadow::new(light, casters, eye, maps.side)).collect();
    let projectors: Vec<_> = shadows.iter().flat_map(LampShadow::projectors).collect();
    let mut layers = &maps.update(gpu, (set, casters), &projectors, eye.state.layers)?[..];
    for shadow in &mut shadows {
        let own;
        (own, layers) = layers.split_at(if shadow.is_cube { 6 } else { 1 });
        shadow.layers = [[0, 1, 2], [3, 4, 5]].map(|faces| faces.map(|face| own[face % own.len()] as f64).into());
    }
    Ok(shadows)
}
