//! The shadows of spots, of point lights, and of any sun beside the key one. A point light has a cube of six maps,
//! and the others have one map each.

use glam::dcamera::rh::proj::opengl::perspective;
use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3};

use super::cascade::{Cascade, light_space};
use super::caster::Caster;
use super::map_array::{LightView, MapArray};
use crate::authoring::render::camera::ViewCamera;
use crate::authoring::render::gl::{Gpu, Shader};
use crate::authoring::render::light::Light;
use crate::engine::assets::LightKind;
use crate::engine::error::Result;
use crate::engine::math::{Bounds, portable};

/// The metres from a lamp between which things cast shadows.
const NEAR: f64 = 0.08;
const FAR: f64 = 500.0;
/// Degrees by which a map is wider than its cone or its cube's face, so that the filter stays on the map.
const ANGLE_MARGIN: f64 = 2.0;
/// Degrees. A wider perspective would leave too few texels in the middle.
const MAX_SPOT_ANGLE: f64 = 160.0;
/// Metres that the one map of a second sun covers, unless the casters need fewer.
const SUN_WIDTH: f64 = 48.0;
const CUBE_FACES: usize = 6;

pub struct LampShadow {
    /// For a cube, the view that each face has in its own space.
    view: LightView,
    is_cube: bool,
    /// The places in the array of the faces toward +X, +Y, +Z, -X, -Y and -Z. A lamp with one map has it six times.
    maps: [usize; CUBE_FACES],
    /// In metres: X is the width of a texel at the lamp, and Y is what that gains with each metre from the lamp.
    texel_width: DVec2,
}

/// Brings the maps of the lights up to date.
pub fn update(
    gpu: &Gpu,
    array: &mut MapArray,
    casters: &[Caster],
    lights: &[&Light],
    camera: &ViewCamera,
) -> Result<Vec<LampShadow>> {
    let mut shadows: Vec<_> = lights.iter().map(|light| LampShadow::new(light, casters, camera, array.side)).collect();
    let views: Vec<_> = shadows.iter().flat_map(LampShadow::light_views).collect();
    let maps = array.update(gpu, casters, &views, camera.state.layers)?;

    let mut first = 0;
    for shadow in &mut shadows {
        let count = if shadow.is_cube { CUBE_FACES } else { 1 };
        shadow.maps = std::array::from_fn(|face| maps[first + face % count]);
        first += count;
    }
    Ok(shadows)
}

pub fn set_uniforms(shader: &Shader, shadows: &[LampShadow], camera: &ViewCamera) {
    let maps_as_vectors = |shadow: &LampShadow| {
        let maps = shadow.maps.map(|map| map as f64);
        [DVec3::from_slice(&maps[..3]), DVec3::from_slice(&maps[3..])]
    };
    shader.set_array("lamp_projection", shadows.iter().map(|shadow| shadow.to_map(camera.state.position)));
    shader.set_array("lamp_layers", shadows.iter().flat_map(maps_as_vectors));
    shader.set_array("lamp_texel", shadows.iter().map(|shadow| shadow.texel_width));
}

impl LampShadow {
    /// Its maps are yet to be assigned.
    fn new(light: &Light, casters: &[Caster], camera: &ViewCamera, map_side: u32) -> LampShadow {
        let light_space = light_space(light.direction);
        let with_perspective = |degrees: f64, rotation: DMat3| {
            let view_projection = perspective(degrees.to_radians(), 1.0, NEAR, FAR) * DMat4::from_mat3(rotation);
            let width_per_metre = 2.0 * portable::tan(degrees.to_radians() / 2.0);
            (LightView { origin: light.position, view_projection }, DVec2::new(0.0, width_per_metre))
        };
        let (view, map_width) = match light.lamp.kind {
            LightKind::Point => with_perspective(90.0 + ANGLE_MARGIN, DMat3::IDENTITY),
            LightKind::Spot => with_perspective((light.lamp.angle + ANGLE_MARGIN).min(MAX_SPOT_ANGLE), light_space),
            LightKind::Sun => {
                let cascade = second_sun_cascade(light_space, casters, camera);
                (cascade.light_view(light_space), DVec2::new(cascade.width, 0.0))
            }
        };
        LampShadow {
            view,
            is_cube: light.is_point(),
            maps: [0; CUBE_FACES],
            texel_width: map_width / f64::from(map_side),
        }
    }

    fn light_views(&self) -> Vec<LightView> {
        if self.is_cube { (0..CUBE_FACES).map(|face| self.face_view(face)).collect() } else { vec![self.view] }
    }

    /// A face's own space has the two axes that follow the face's axis as its X and Y, as in `lighting.glsl`.
    fn face_view(&self, face: usize) -> LightView {
        let axis = |index: usize| DVec3::AXES[index % 3];
        let backward = if face < 3 { -axis(face) } else { axis(face) };
        let rotation = DMat3::from_cols(axis(face + 1), axis(face + 2), backward).transpose();
        LightView { view_projection: self.view.view_projection * DMat4::from_mat3(rotation), ..self.view }
    }

    /// The matrix to the map's coordinates, which run from 0 to 1. It takes points that are relative to the camera,
    /// or for a cube points in a face's own space.
    fn to_map(&self, camera_position: DVec3) -> DMat4 {
        let offset = if self.is_cube { DVec3::ZERO } else { camera_position - self.view.origin };
        let from_clip_space = DMat4::from_translation(DVec3::splat(0.5)) * DMat4::from_scale(DVec3::splat(0.5));
        from_clip_space * self.view.view_projection * DMat4::from_translation(offset)
    }
}

/// The box round all the casters if they fit in one, and otherwise a box in front of the camera.
fn second_sun_cascade(light_space: DMat3, casters: &[Caster], camera: &ViewCamera) -> Cascade {
    let all_casters = casters.iter().map(|caster| caster.instance.bounds).fold(Bounds::EMPTY, Bounds::union);
    let round_all = Cascade::around(&all_casters.transformed(&DAffine3::from_mat3(light_space)), SUN_WIDTH / 4.0);
    if !all_casters.is_empty() && round_all.width <= SUN_WIDTH {
        return round_all;
    }
    let ahead = camera.state.position + camera.state.forward() * SUN_WIDTH / 3.0;
    Cascade::near(light_space * ahead, SUN_WIDTH)
}
