//! Everything that one picture shows. Whatever draws, traces or exports reads this and nothing else.

use std::rc::Rc;

use glam::{DVec2, DVec3, UVec2};

use super::gui::Widget;
use crate::engine::assets::Font;
use crate::engine::lens::CameraState;
use crate::engine::math::portable;
use crate::engine::scene::{Picture, Scene};
use crate::engine::value::{Color, Text, TextureId, ViewId, choice};

#[derive(Debug, Clone)]
pub struct Frame<'a> {
    pub scene: &'a Scene,
    /// Where the picture lies between the last tick (0) and the present one (1), for [`Scene::world_matrix_between`].
    pub share: f64,
    /// In pixels.
    pub size: UVec2,
    /// The enabled views, in drawing order.
    pub views: Vec<FrameView>,
    /// Indexed by [`TextureId`].
    pub textures: &'a [Texture],
    pub overlays: FrameOverlays,
    pub widgets: &'a [Widget],
    pub fonts: &'a [Rc<Font>],
    /// The name of the sequence that is playing.
    pub sequence: Option<Text>,
}

impl Frame<'_> {
    pub fn main(&self) -> Option<&FrameView> {
        self.views.iter().find(|view| view.id == ViewId::MAIN)
    }
}

/// What one view shows in a frame.
#[derive(Debug, Clone)]
pub struct FrameView {
    pub id: ViewId,
    pub name: Text,
    /// The name of the live camera.
    pub camera: Option<Text>,
    /// Set during a blend or a dissolve.
    pub blend: Option<BlendProgress>,
    /// A view with no camera has a default one that sees no layer.
    pub state: CameraState,
    pub dissolve: Option<Dissolve>,
    /// In a sequence, the shot's id.
    pub shot: Option<Text>,
    /// The millimetres of the live camera's sensor that the picture's height covers.
    pub sensor_height: f64,
    pub canvas: Canvas,
}

/// How far a view has come from one camera to the live one.
#[derive(Debug, Clone, PartialEq)]
pub struct BlendProgress {
    /// The name of the camera that the view is leaving.
    pub from: Option<Text>,
    /// The live camera's weight.
    pub weight: f64,
}

/// The second picture of a view that is in a dissolve.
#[derive(Debug, Clone, PartialEq)]
pub struct Dissolve {
    pub outgoing: CameraState,
    /// The share of the result that the incoming picture gives.
    pub weight: f64,
}

impl FrameView {
    /// The focal length in millimetres that the picture has, after any shot or blend. None if it is orthographic.
    pub fn focal_length(&self) -> Option<f64> {
        let slope = portable::tan(self.state.optics.fov().to_radians() / 2.0);
        if slope > 0.0 {
            let millimetres = self.sensor_height / (2.0 * slope);
            // Rounded to eight places, so that the way through the tangent gives back the number that was set.
            Some((millimetres * 1e8).round() / 1e8)
        } else {
            None
        }
    }
}

choice!(
    /// What a view fills its canvas with before it draws. `Depth` keeps the colours that are there.
    Clear { Sky = "sky", Color = "color", Image = "image", Depth = "depth", None = "none" }
);

/// Where a view draws, and what it draws over.
#[derive(Debug, Clone, PartialEq)]
pub struct Canvas {
    /// x, y, width and height, as shares from the bottom left.
    pub rect: [f64; 4],
    /// None for the screen.
    pub target: Option<TextureId>,
    pub clear: Clear,
    /// For [`Clear::Color`].
    pub color: Color,
    /// For [`Clear::Image`].
    pub image: Option<Picture>,
    pub clear_depth: f64,
    pub clear_stencil: u8,
}

impl Default for Canvas {
    fn default() -> Canvas {
        Canvas {
            rect: [0.0, 0.0, 1.0, 1.0],
            target: None,
            clear: Clear::Sky,
            color: Color::BLACK,
            image: None,
            clear_depth: 1.0,
            clear_stencil: 0,
        }
    }
}

/// A picture that views draw into and surfaces show.
#[derive(Debug, Clone, PartialEq)]
pub struct Texture {
    pub name: Text,
    pub size: UVec2,
}

/// What lies over all views, from the bottom up.
#[derive(Debug, Clone, PartialEq)]
pub struct FrameOverlays {
    /// Its alpha is the fade's opacity.
    pub fade: Color,
    /// The share of the picture's width and height that the letterbox leaves.
    pub safe: DVec2,
    pub subtitle: Option<OverlayText>,
    pub title: Option<OverlayText>,
}

/// A subtitle or a title.
#[derive(Debug, Clone, PartialEq)]
pub struct OverlayText {
    pub text: Text,
    pub opacity: f64,
}

/// A mark drawn over the main view. Its points are in the world, but for those of a guide.
#[derive(Debug, Clone, PartialEq)]
pub enum Gizmo {
    Line(DVec3, DVec3, Color),
    Point(DVec3, Color),
    Label(DVec3, Text, Color),
    /// A line between two of the view's screen points.
    Guide(DVec2, DVec2, Color),
}
