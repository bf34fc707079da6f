//! Draws what lies behind everything in a view: a sky, or a fixed image.

use std::f64::consts::PI;
use std::rc::{Rc, Weak};

use glam::{DMat3, DVec2, DVec3};
use three_d::core::{Context, DepthTest, RenderStates};

use super::cache::PerAsset;
use super::camera::ViewCamera;
use super::gl::{FULLSCREEN_VERTEX, Gpu, OVERWRITE, ShaderSource, Texture};
use super::tone_mapping::{ToneCurve, ToneMapping};
use super::uploads::Uploads;
use crate::engine::assets::{Image, Pixels, Wrap};
use crate::engine::error::Result;
use crate::engine::math::{linear_from_srgb, portable};
use crate::engine::scene::{Environment, Sky};
use crate::engine::value::Text;

const SHADER: ShaderSource = ShaderSource {
    name: "background",
    vertex: FULLSCREEN_VERTEX,
    fragment: &[include_str!("glsl/tone_mapping.glsl"), include_str!("glsl/background.frag")],
};

/// The values of the shader option `KIND`.
enum Kind {
    Gradient = 0,
    Panorama = 1,
    CubeMap = 2,
    FixedImage = 3,
}

/// Parallel rays would all meet one spot of the sky, so an orthographic view shows it as a lens of 60 degrees would.
/// This is the tangent of half that.
const ORTHOGRAPHIC_SLOPE: f64 = 0.577;
/// In texels.
const MAX_CUBE_SIDE: u32 = 4096;
/// A sky's six faces are +X, -X, +Y, -Y, +Z and -Z. These four are upright.
const SIDE_FACES: [usize; 4] = [0, 1, 4, 5];
/// The shader mirrors Z, so on the GPU the last two faces change places.
const GPU_FACE_ORDER: [usize; 6] = [0, 1, 2, 3, 5, 4];

/// Whether the sky is drawn before a view's surfaces, or into the pixels that they have left empty.
#[derive(Clone, Copy, PartialEq)]
pub enum SkyOrder {
    BeforeSurfaces,
    AfterSurfaces,
}

/// Draws skies, and keeps what it has made of their images.
#[derive(Default)]
pub struct SkyRenderer {
    cube_map: Option<CubeMap>,
    horizon_colors: PerAsset<Image, DVec3>,
}

struct CubeMap {
    faces: Vec<Weak<Image>>,
    texture: Rc<Texture>,
}

impl SkyRenderer {
    pub fn evict_unused(&mut self) {
        self.cube_map.take_if(|cube_map| cube_map.faces.iter().any(|face| face.strong_count() == 0));
        self.horizon_colors.evict_unused();
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        uploads: &mut Uploads,
        environment: &Environment,
        camera: &ViewCamera,
        order: SkyOrder,
    ) -> Result<()> {
        let (kind, texture) = match &environment.sky {
            Sky::Gradient { .. } => (Kind::Gradient, None),
            Sky::Panorama(_, image) => (Kind::Panorama, Some(uploads.texture(&gpu.context, image)?)),
            Sky::Faces(faces) => (Kind::CubeMap, Some(self.cube_map(&gpu.context, faces)?)),
        };
        let tone_mapping = ToneMapping::new(environment, camera.state.stops);
        let options = [
            ("KIND", kind as usize),
            ("LINEAR", texture.as_ref().is_some_and(|texture| texture.is_linear).into()),
            ("TONE_MAPPING", tone_mapping.curve as usize),
            ("FOG", environment.fog.is_some().into()),
            ("DITHER", gpu.is_final().into()),
            ("LIT", 0),
        ];
        let shader = gpu.shader(&SHADER, &options)?;
        let directions = sky_directions(camera);
        shader.set("from_viewport", directions);
        shader.set("exposure", tone_mapping.exposure);
        shader.set("fog_color", self.fog_color(environment)?);
        if let Sky::Gradient { top, horizon, bottom } = &environment.sky {
            shader.set("top", top.0.truncate());
            shader.set("horizon", horizon.0.truncate());
            shader.set("bottom", bottom.0.truncate());
        }
        if let Some(texture) = &texture {
            shader.bind_texture("image", 0, texture);
            texture.set_sampling([Wrap::Repeat, Wrap::Clamp], false);
            // A panorama's height spans π radians.
            let radians_per_pixel = directions.y_axis.length() / f64::from(camera.viewport.rect.size.y);
            let texels_per_pixel = radians_per_pixel * f64::from(texture.size.y) / PI;
            shader.set("mip_level", portable::log2(texels_per_pixel).max(0.0));
        }
        let depth_test = match order {
            SkyOrder::BeforeSurfaces => DepthTest::Always,
            SkyOrder::AfterSurfaces => DepthTest::LessOrEqual,
        };
        gpu.draw_fullscreen(&shader, camera.viewport.rect, RenderStates { depth_test, ..OVERWRITE });
        Ok(())
    }

    /// The fog's own colour, or else the horizon's, in linear light.
    pub fn fog_color(&mut self, environment: &Environment) -> Result<DVec3> {
        let Some(fog) = environment.fog else { return Ok(DVec3::ZERO) };
        if let Some(color) = fog.color {
            return Ok(color.linear().truncate());
        }
        match &environment.sky {
            Sky::Gradient { horizon, .. } => Ok(horizon.linear().truncate()),
            Sky::Panorama(_, image) => self.horizon_color(image),
            Sky::Faces(faces) => {
                let mut mean = DVec3::ZERO;
                for side in SIDE_FACES {
                    let (_, image) = &faces[side];
                    mean += self.horizon_color(image)? / 4.0;
                }
                Ok(mean)
            }
        }
    }

    fn horizon_color(&mut self, image: &Rc<Image>) -> Result<DVec3> {
        const SAMPLES: u32 = 64;
        /// Just above the middle row, where a panorama shows haze and not ground.
        const ROW: f64 = 0.49;
        self.horizon_colors.get_or_make(image, || {
            let columns = (0..SAMPLES).map(|sample| (f64::from(sample) + 0.5) / f64::from(SAMPLES));
            let sum: DVec3 = columns.map(|column| linear_color_at(image, DVec2::new(column, ROW))).sum();
            Ok(sum / f64::from(SAMPLES))
        })
    }

    fn cube_map(&mut self, gl: &Context, faces: &[(Text, Rc<Image>)]) -> Result<Rc<Texture>> {
        let images = || faces.iter().map(|(_, image)| image);
        if let Some(cached) = &self.cube_map
            && cached.faces.iter().map(Weak::as_ptr).eq(images().map(Rc::as_ptr))
        {
            return Ok(cached.texture.clone());
        }
        // All of a cube map's faces must have one size and one kind of pixel.
        let side = images().map(|image| image.width.max(image.height)).max().unwrap_or(1).min(MAX_CUBE_SIDE);
        let as_floats = images().any(|image| matches!(image.pixels, Pixels::RgbFloat(_)));
        let squares = GPU_FACE_ORDER.into_iter().map(|face| {
            let (_, image) = &faces[face];
            resized_to_square(image, side, as_floats)
        });
        let texture = Rc::new(Texture::cube_map(gl, side, squares)?);
        self.cube_map = Some(CubeMap { faces: images().map(Rc::downgrade).collect(), texture: texture.clone() });
        Ok(texture)
    }
}

/// Which of an image's rows comes first in its texture.
#[derive(Clone, Copy, PartialEq)]
pub enum FirstRow {
    /// As in a file.
    Top,
    /// As in a texture that a view has drawn.
    Bottom,
}

/// Stretches an image over the view's rectangle, with no fog and no tone mapping.
pub fn draw_image(gpu: &Gpu, camera: &ViewCamera, texture: &Texture, first_row: FirstRow) -> Result<()> {
    let options = [
        ("KIND", Kind::FixedImage as usize),
        ("LINEAR", texture.is_linear.into()),
        ("TONE_MAPPING", ToneCurve::None as usize),
        ("FOG", 0),
        ("DITHER", 0),
        ("LIT", 0),
    ];
    let shader = gpu.shader(&SHADER, &options)?;
    let texture_coordinates = matrix_of(|uv| {
        let screen = camera.viewport.screen_point(uv);
        DVec3::new(screen.x, if first_row == FirstRow::Top { 1.0 - screen.y } else { screen.y }, 0.0)
    });
    shader.set("from_viewport", texture_coordinates);
    shader.bind_texture("image", 0, texture);
    texture.set_sampling([Wrap::Clamp; 2], false);
    gpu.draw_fullscreen(&shader, camera.viewport.rect, OVERWRITE);
    Ok(())
}

/// The matrix that takes (u, v, 1) to the value of an affine function at (u, v).
fn matrix_of(function: impl Fn(DVec2) -> DVec3) -> DMat3 {
    let at_origin = function(DVec2::ZERO);
    DMat3::from_cols(function(DVec2::X) - at_origin, function(DVec2::Y) - at_origin, at_origin)
}

/// The matrix from a point of the viewport to the direction in the world whose sky it shows.
fn sky_directions(camera: &ViewCamera) -> DMat3 {
    /// The depth, in metres, at which an orthographic view's height is measured.
    const DEPTH: f64 = 10.0;
    let optics = &camera.state.optics;
    let centre = DVec2::splat(0.5);
    let half_height = optics.unproject(DVec2::new(0.5, 1.0), DEPTH).distance(optics.unproject(centre, DEPTH));
    // Each ray is bent outward by how far from the centre it starts. Perspective rays all start there, so in a blend
    // to an orthographic lens this takes effect gradually.
    let spread = ORTHOGRAPHIC_SLOPE / half_height.max(1e-9);
    matrix_of(|uv| {
        let screen = camera.viewport.screen_point(uv);
        let start = optics.unproject(screen, 0.0);
        let direction = optics.unproject(screen, 1.0) - start;
        let off_centre = start - optics.unproject(centre, 0.0);
        camera.state.rotation * (direction + off_centre * spread)
    })
}

/// `uv` runs from 0 to 1, from the image's top left.
fn pixel_index(image: &Image, uv: DVec2) -> usize {
    let column = uv.x * f64::from(image.width);
    let row = uv.y * f64::from(image.height);
    row as usize * image.width as usize + column as usize
}

fn linear_color_at(image: &Image, uv: DVec2) -> DVec3 {
    let pixel = pixel_index(image, uv);
    let channel = |channel: usize| match &image.pixels {
        Pixels::Rgba(bytes) => linear_from_srgb(f64::from(bytes[pixel * 4 + channel]) / 255.0),
        Pixels::RgbFloat(floats) => floats[pixel * 3 + channel].into(),
    };
    DVec3::new(channel(0), channel(1), channel(2))
}

/// Resizes an image by taking the nearest pixel. With `as_floats`, bytes become linear light.
fn resized_to_square(image: &Image, side: u32, as_floats: bool) -> Pixels {
    let centre_of = |texel: u32| (DVec2::new((texel % side).into(), (texel / side).into()) + 0.5) / f64::from(side);
    let centres = (0..side * side).map(centre_of);
    match &image.pixels {
        Pixels::Rgba(bytes) if !as_floats => {
            let (pixels, _) = bytes.as_chunks::<4>();
            Pixels::Rgba(centres.flat_map(|uv| pixels[pixel_index(image, uv)]).collect())
        }
        _ => Pixels::RgbFloat(centres.flat_map(|uv| linear_color_at(image, uv).as_vec3().to_array()).collect()),
    }
}
