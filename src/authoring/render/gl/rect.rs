//! A rectangle of pixels, counted from the bottom left as OpenGL does.

use glam::{IVec2, UVec2};
use three_d::core::{Context, Viewport};

use super::{HasContext, raw};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PixelRect {
    pub min: IVec2,
    pub size: UVec2,
}

impl PixelRect {
    /// All of a picture of this size.
    pub fn whole(size: UVec2) -> PixelRect {
        PixelRect { min: IVec2::ZERO, size }
    }

    pub fn from_corners(min: IVec2, max: IVec2) -> PixelRect {
        PixelRect { min, size: (max - min).as_uvec2() }
    }

    /// The corner just past its last pixel.
    pub fn max(self) -> IVec2 {
        self.min + self.size.as_ivec2()
    }

    pub fn union(self, other: PixelRect) -> PixelRect {
        PixelRect::from_corners(self.min.min(other.min), self.max().max(other.max()))
    }

    pub fn overlaps(self, other: PixelRect) -> bool {
        self.min.cmplt(other.max()).all() && self.max().cmpgt(other.min).all()
    }

    /// Confines drawing and clearing to this rectangle while `draw` runs.
    pub fn scissor<T>(self, gl: &Context, draw: impl FnOnce() -> T) -> T {
        unsafe {
            gl.enable(raw::SCISSOR_TEST);
            gl.scissor(self.min.x, self.min.y, self.size.x as i32, self.size.y as i32);
        }
        let result = draw();
        unsafe { gl.disable(raw::SCISSOR_TEST) };
        result
    }
}

impl From<PixelRect> for Viewport {
    fn from(rect: PixelRect) -> Viewport {
        Viewport { x: rect.min.x, y: rect.min.y, width: rect.size.x, height: rect.size.y }
    }
}
