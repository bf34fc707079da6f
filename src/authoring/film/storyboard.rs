//! A storyboard: one sheet with a labelled picture of each shot.

use glam::{UVec2, Vec2};
use image::RgbImage;
use image::imageops::{self, FilterType};

use crate::authoring::render::{Caption, Headless};
use crate::engine::error::Result;
use crate::engine::math::portable;
use crate::engine::value::Color;

/// Lengths on the sheet, in pixels.
const MARGIN: u32 = 40;
const GAP: u32 = 24;
const HEAD: u32 = 64;
const LABEL: u32 = 50;
/// The rows for a shot's dialogue, and the height that they add.
const DIALOGUE: (usize, u32) = (2, 38);
/// About the width of a sheet, and the least that a picture's label needs.
const SHEET_WIDTH: u32 = 1920;
const LEAST_WIDTH: u32 = 260;
/// The longer side of a picture, at most.
const LARGEST: u32 = 720;

pub struct Panel {
    /// Of any size. One of [`panel_size`] is used as it is.
    pub picture: RgbImage,
    /// A heading, a line of details, and what is said.
    pub lines: [String; 3],
}

struct Grid {
    columns: u32,
    picture: UVec2,
    /// The width of a picture or of its label, whichever is more.
    width: u32,
    label: u32,
}

impl Grid {
    /// The columns that bring the sheet closest to the shape of a screen.
    fn new(frame: UVec2, shots: usize, has_dialogue: bool) -> Grid {
        let shots = shots.max(1) as u32;
        let frame = frame.max(UVec2::ONE).as_vec2();
        let with_columns = |columns: u32| {
            let width = (SHEET_WIDTH / columns).saturating_sub(GAP).max(LEAST_WIDTH);
            let scale = (width as f32 / frame.x).min(LARGEST as f32 / frame.max_element());
            let picture = (frame * scale).round().as_uvec2().max(UVec2::ONE);
            Grid {
                columns,
                picture,
                width: picture.x.max(LEAST_WIDTH),
                label: LABEL + DIALOGUE.1 * u32::from(has_dialogue),
            }
        };
        let misfit = |grid: &Grid| {
            let sheet = grid.sheet(shots).as_vec2();
            let empty = shots.next_multiple_of(grid.columns) - shots;
            portable::ln(sheet.x / sheet.y / 1.5).abs() + empty as f32 / shots as f32
        };
        let grids = (2..=shots.min(24)).map(with_columns);
        grids.fold(with_columns(1), |best, next| if misfit(&next) < misfit(&best) { next } else { best })
    }

    fn pitch(&self) -> UVec2 {
        UVec2::new(self.width, self.picture.y + self.label) + GAP
    }

    fn sheet(&self, shots: u32) -> UVec2 {
        UVec2::new(self.columns, shots.div_ceil(self.columns).max(1)) * self.pitch() + UVec2::new(0, HEAD) + 2 * MARGIN
            - GAP
    }

    fn corner(&self, shot: u32) -> UVec2 {
        UVec2::new(shot % self.columns, shot / self.columns) * self.pitch() + UVec2::new(0, HEAD) + MARGIN
    }
}

/// The size at which a sheet of that many shots shows a frame. Drawing at it saves time and memory.
pub fn panel_size(frame: UVec2, shots: usize, has_dialogue: bool) -> UVec2 {
    Grid::new(frame, shots, has_dialogue).picture
}

pub fn storyboard(headless: &mut Headless, panels: &[Panel], title: &str) -> Result<RgbImage> {
    let frame = panels.first().map_or(UVec2::new(16, 9), |panel| panel.picture.dimensions().into());
    let grid = Grid::new(frame, panels.len(), panels.iter().any(|it| !it.lines[2].is_empty()));
    let size = grid.sheet(panels.len() as u32);
    let caption = |text: &str, at: Vec2, width: u32, size: f32, rgb: u32| Caption {
        text: text.to_owned(),
        at,
        width: width as f32,
        rows: 1,
        size,
        color: Color::hex(rgb),
    };
    let ground = Color::hex(0x16181e);

    // Strip by strip, so that no count of shots makes a picture too tall for OpenGL.
    let mut sheet =
        RgbImage::from_pixel(size.x, size.y, ground.0.truncate().to_array().map(|c| (c * 255.0).round() as u8).into());
    let heading = caption(title, Vec2::splat(MARGIN as f32), size.x - 2 * MARGIN, 32.0, 0xf4f5f8);
    imageops::replace(&mut sheet, &headless.captions(size.with_y(MARGIN + HEAD), ground, &[heading])?, 0, 0);
    for (row, first) in panels.chunks(grid.columns as usize).zip((0..).step_by(grid.columns as usize)) {
        let mut labels = Vec::new();
        for (Panel { picture, lines }, shot) in row.iter().zip(first..) {
            let corner = grid.corner(shot);
            let (width, height) = grid.picture.into();
            let fitted = imageops::resize(picture, width, height, FilterType::CatmullRom);
            let edge = RgbImage::from_pixel(width + 2, height + 2, [58, 63, 76].into());
            imageops::replace(&mut sheet, &edge, i64::from(corner.x) - 1, i64::from(corner.y) - 1);
            imageops::replace(&mut sheet, &fitted, corner.x.into(), corner.y.into());
            labels.push(caption(&lines[0], Vec2::new(corner.x as f32, 7.0), grid.width, 18.0, 0xf5b041));
            labels.push(caption(&lines[1], Vec2::new(corner.x as f32, 30.0), grid.width, 14.0, 0xc9cedb));
            let said = caption(&lines[2], Vec2::new(corner.x as f32, 51.0), grid.width, 14.0, 0xf4f5f8);
            labels.push(Caption { rows: DIALOGUE.0, ..said });
        }
        let top = grid.corner(first).y + grid.picture.y + 1;
        imageops::replace(&mut sheet, &headless.captions(size.with_y(grid.label), ground, &labels)?, 0, top.into());
    }
    Ok(sheet)
}
