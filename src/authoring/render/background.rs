//! What a view draws behind everything: a sky, or a fixed image.

use std::rc::{Rc, Weak};

use glam::{DMat3, DVec2, DVec3};
use three_d::core::{Context, DepthTest, RenderStates};

use super::Quality;
use super::cache::PerAsset;
use super::eye::Eye;
use super::gl::{COVER, Gpu, Source, Texture};
use super::lighting::Development;
use super::set::Store;
use crate::engine::assets::{Image, Pixels, Wrap};
use crate::engine::error::Result;
use crate::engine::math::{linear_from_srgb, portable};
use crate::engine::scene::{Environment, Sky};
use crate::engine::value::Text;

const SHADER: Source = Source {
    name: "backdrop",
    vertex: include_str!("glsl/cover.vert"),
    fragment: &[include_str!("glsl/develop.glsl"), include_str!("glsl/backdrop.frag")],
};

/// Parallel rays would all meet one spot of the sky, so they are shown it as a lens of 60 degrees would be.
const ORTHOGRAPHIC_SLOPE: f64 = 0.577;

#[derive(Default)]
pub struct Skies {
    cube: Option<(Vec<Weak<Image>>, Rc<Texture>)>,
    horizons: PerAsset<Image, DVec3>,
}

impl Skies {
    pub fn sweep(&mut self) {
        self.cube.take_if(|(faces, _)| faces.iter().any(|face| face.strong_count() == 0));
        self.horizons.sweep();
    }

    /// The fog's own colour, or else the horizon's, as linear light.
    pub fn fog_color(&mut self, environment: &Environment) -> Result<DVec3> {
        let mut horizon = |image: &Rc<Image>| {
            // Just above the middle row, where a panorama shows haze and not ground.
            let along = (0..64).map(|n| light_at(image, DVec2::new((f64::from(n) + 0.5) / 64.0, 0.49)));
            self.horizons.get(image, || Ok(along.sum::<DVec3>() / 64.0))
        };
        match (environment.fog.map(|fog| fog.color), &environment.sky) {
            (None, _) => Ok(DVec3::ZERO),
            (Some(Some(color)), _) => Ok(color.linear().truncate()),
            (_, Sky::Gradient { horizon, .. }) => Ok(horizon.linear().truncate()),
            (_, Sky::Panorama(_, image)) => horizon(image),
            (_, Sky::Faces(faces)) => [0, 1, 4, 5].into_iter().map(|side| Ok(horizon(&faces[side].1)? / 4.0)).sum(),
        }
    }

    fn cube(&mut self, gl: &Context, faces: &[(Text, Rc<Image>)]) -> Result<Rc<Texture>> {
        let images = || faces.iter().map(|(_, image)| image);
        if let Some((known, cube)) = &self.cube
            && known.iter().map(Weak::as_ptr).eq(images().map(Rc::as_ptr))
        {
            return Ok(cube.clone());
        }
        let side = images().map(|image| image.width.max(image.height)).max().unwrap_or(1).min(4096);
        let linear = images().any(|image| matches!(image.pixels, Pixels::RgbFloat(_)));
        // The shader mirrors Z, so the last two change places.
        let squares = [0, 1, 2, 3, 5, 4].into_iter().map(|face| square(&faces[face].1, side, linear));
        let cube = Rc::new(Texture::cube(gl, side, squares)?);
        self.cube = Some((images().map(Rc::downgrade).collect(), cube.clone()));
        Ok(cube)
    }

    /// Draws the sky. With `behind`, it fills only the pixels where nothing has been drawn.
    pub fn draw(
        &mut self,
        (gpu, store): (&Gpu, &mut Store),
        environment: &Environment,
        eye: &Eye,
        behind: bool,
    ) -> Result<()> {
        let (kind, image) = match &environment.sky {
            Sky::Gradient { .. } => (0, None),
            Sky::Panorama(_, image) => (1, Some(store.image(&gpu.context, image)?)),
            Sky::Faces(faces) => (2, Some(self.cube(&gpu.context, faces)?)),
        };
        let development = Development::new(environment, eye.state.stops);
        let options = [
            ("KIND", kind),
            ("LINEAR", image.as_ref().is_some_and(|image| image.linear).into()),
            ("DEVELOP", development.mode),
            ("FOG", environment.fog.is_some().into()),
            ("DITHER", (gpu.quality == Quality::Final).into()),
            ("LIT", 0),
        ];
        let shader = gpu.shader(&SHADER, &options)?;
        let look = directions(eye);
        shader.set("look", look);
        shader.set("exposure", development.exposure);
        shader.set("fog_color", self.fog_color(environment)?);
        if let Sky::Gradient { top, horizon, bottom } = &environment.sky {
            for (name, color) in [("top", top), ("horizon", horizon), ("bottom", bottom)] {
                shader.set(name, color.0.truncate());
            }
        }
        if let Some(image) = &image {
            shader.sample("image", 0, image);
            image.read_as([Wrap::Repeat, Wrap::Clamp], false);
            let pixel = look.y_axis.length() / f64::from(eye.pane.area.size.y);
            shader.set("level", portable::log2(pixel * f64::from(image.size.y) / std::f64::consts::PI).max(0.0));
        }
        let depth_test = if behind { DepthTest::LessOrEqual } else { DepthTest::Always };
        gpu.cover(&shader, eye.pane.area, RenderStates { depth_test, ..COVER });
        Ok(())
    }
}

/// Stretches an image over the view's rectangle, in its own colours. A file's first row is its top one.
pub fn draw_image(gpu: &Gpu, eye: &Eye, image: &Texture, top_first: bool) -> Result<()> {
    let options = [("KIND", 3), ("LINEAR", image.linear.into()), ("DEVELOP", 0), ("FOG", 0), ("DITHER", 0), ("LIT", 0)];
    let shader = gpu.shader(&SHADER, &options)?;
    let at = |share: DVec2| {
        let screen = eye.pane.screen(share);
        DVec3::new(screen.x, if top_first { 1.0 - screen.y } else { screen.y }, 0.0)
    };
    shader.set("look", across_viewport(at));
    shader.sample("image", 0, image);
    image.read_as([Wrap::Clamp; 2], false);
    gpu.cover(&shader, eye.pane.area, COVER);
    Ok(())
}

/// The matrix that takes a share of the viewport, and 1, to what the linear function `at` gives for it.
fn across_viewport(at: impl Fn(DVec2) -> DVec3) -> DMat3 {
    let corner = at(DVec2::ZERO);
    DMat3::from_cols(at(DVec2::X) - corner, at(DVec2::Y) - corner, corner)
}

/// From a share of the viewport to the way that it looks in the world.
fn directions(eye: &Eye) -> DMat3 {
    let at = |screen: DVec2, depth: f64| eye.state.optics.unproject(screen, depth);
    let half_height = |depth: f64| at(DVec2::new(0.5, 1.0), depth).distance(at(DVec2::splat(0.5), depth));
    // This spreads an orthographic view's rays. In a blend from a perspective lens it takes effect gradually.
    let fan = ORTHOGRAPHIC_SLOPE / half_height(10.0).max(1e-9);
    across_viewport(|share| {
        let screen = eye.pane.screen(share);
        let start = at(screen, 0.0);
        eye.state.rotation * (at(screen, 1.0) - start + (start - at(DVec2::splat(0.5), 0.0)) * fan)
    })
}

/// The index of the pixel at a share of the image, from its top left.
fn nearest(image: &Image, share: DVec2) -> usize {
    let column = share.x * f64::from(image.width);
    let row = share.y * f64::from(image.height);
    row as usize * image.width as usize + column as usize
}

fn light_at(image: &Image, share: DVec2) -> DVec3 {
    let pixel = nearest(image, share);
    DVec3::from_array(std::array::from_fn(|channel| match &image.pixels {
        Pixels::Rgba(bytes) => linear_from_srgb(f64::from(bytes[pixel * 4 + channel]) / 255.0),
        Pixels::RgbFloat(floats) => floats[pixel * 3 + channel].into(),
    }))
}

/// The image as a face of a cube, all of whose faces must be alike in size and in kind.
fn square(image: &Image, side: u32, linear: bool) -> Pixels {
    let shares = (0..side * side).map(|n| (DVec2::new((n % side).into(), (n / side).into()) + 0.5) / f64::from(side));
    match &image.pixels {
        Pixels::Rgba(bytes) if !linear => {
            Pixels::Rgba(shares.flat_map(|share| bytes.as_chunks::<4>().0[nearest(image, share)]).collect())
        }
        _ => Pixels::RgbFloat(shares.flat_map(|share| light_at(image, share).as_vec3().to_array()).collect()),
    }
}
