//! Draws a storyboard: one sheet with a labelled picture of each shot. Lengths are in pixels.

use glam::{UVec2, Vec2};
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};

use crate::authoring::render::{Caption, Headless};
use crate::engine::error::Result;
use crate::engine::math::portable;
use crate::engine::value::Color;

/// The space round the sheet, and between two panels.
const MARGIN: u32 = 40;
const GAP: u32 = 24;
const TITLE_HEIGHT: u32 = 64;
/// The height of the label under a picture, and what dialogue adds to that.
const LABEL_HEIGHT: u32 = 50;
const DIALOGUE_HEIGHT: u32 = 38;
/// The width and the aspect ratio that a sheet aims at.
const SHEET_WIDTH: u32 = 1920;
const SHEET_ASPECT: f32 = 1.5;
const MAX_COLUMNS: u32 = 24;
/// The least width that a label needs.
const MIN_PANEL_WIDTH: u32 = 260;
const MAX_PICTURE_SIDE: u32 = 720;

const BACKGROUND: u32 = 0x16181e;
const PICTURE_BORDER: Rgb<u8> = Rgb([58, 63, 76]);

/// How one kind of text is set.
struct TextStyle {
    /// Measured from the top of the strip that it is in.
    top: f32,
    font_size: f32,
    rows: usize,
    color: u32,
}

const TITLE: TextStyle = TextStyle { top: MARGIN as f32, font_size: 32.0, rows: 1, color: 0xf4f5f8 };
const HEADING: TextStyle = TextStyle { top: 7.0, font_size: 18.0, rows: 1, color: 0xf5b041 };
const DETAILS: TextStyle = TextStyle { top: 30.0, font_size: 14.0, rows: 1, color: 0xc9cedb };
const DIALOGUE: TextStyle = TextStyle { top: 51.0, font_size: 14.0, rows: 2, color: 0xf4f5f8 };

impl TextStyle {
    fn caption(&self, text: &str, left: u32, width: u32) -> Caption {
        Caption {
            text: text.to_owned(),
            at: Vec2::new(left as f32, self.top),
            width: width as f32,
            rows: self.rows,
            font_size: self.font_size,
            color: Color::hex(self.color),
        }
    }
}

/// One shot's picture, and the three texts of its label.
pub struct StoryboardPanel {
    /// It is resized, unless it is of [`panel_size`] already.
    pub picture: RgbImage,
    pub heading: String,
    pub details: String,
    pub dialogue: String,
}

/// The layout of a sheet.
struct Grid {
    shots: u32,
    columns: u32,
    picture_size: UVec2,
    /// The width of a picture or of its label, whichever is more.
    panel_width: u32,
    label_height: u32,
}

impl Grid {
    /// The grid whose count of columns suits the shots best.
    fn best(frame_size: UVec2, shots: usize, has_dialogue: bool) -> Grid {
        let shots = shots.max(1) as u32;
        let mut best = Grid::new(frame_size, shots, 1, has_dialogue);
        for columns in 2..=shots.min(MAX_COLUMNS) {
            let grid = Grid::new(frame_size, shots, columns, has_dialogue);
            if grid.cost() < best.cost() {
                best = grid;
            }
        }
        best
    }

    fn new(frame_size: UVec2, shots: u32, columns: u32, has_dialogue: bool) -> Grid {
        let frame_size = frame_size.max(UVec2::ONE).as_vec2();
        let width = (SHEET_WIDTH / columns).saturating_sub(GAP).max(MIN_PANEL_WIDTH);
        let scale = (width as f32 / frame_size.x).min(MAX_PICTURE_SIDE as f32 / frame_size.max_element());
        let picture_size = (frame_size * scale).round().as_uvec2().max(UVec2::ONE);
        Grid {
            shots,
            columns,
            picture_size,
            panel_width: picture_size.x.max(MIN_PANEL_WIDTH),
            label_height: if has_dialogue { LABEL_HEIGHT + DIALOGUE_HEIGHT } else { LABEL_HEIGHT },
        }
    }

    /// It rises as the sheet departs from [`SHEET_ASPECT`], and with the empty places in the last row.
    fn cost(&self) -> f32 {
        let sheet = self.sheet_size().as_vec2();
        let empty_places = self.shots.next_multiple_of(self.columns) - self.shots;
        portable::ln(sheet.x / sheet.y / SHEET_ASPECT).abs() + empty_places as f32 / self.shots as f32
    }

    /// The distance from one panel to the next, across and down.
    fn stride(&self) -> UVec2 {
        UVec2::new(self.panel_width, self.picture_size.y + self.label_height) + GAP
    }

    fn sheet_size(&self) -> UVec2 {
        let rows = self.shots.div_ceil(self.columns);
        let panels = UVec2::new(self.columns, rows) * self.stride() - GAP;
        panels + UVec2::new(0, TITLE_HEIGHT) + 2 * MARGIN
    }

    /// The top left of a panel's picture.
    fn corner(&self, column: usize, row: usize) -> UVec2 {
        UVec2::new(column as u32, row as u32) * self.stride() + UVec2::new(0, TITLE_HEIGHT) + MARGIN
    }
}

/// The size at which a sheet of that many shots shows a frame. Drawing at this size saves time and memory.
pub fn panel_size(frame_size: UVec2, shots: usize, has_dialogue: bool) -> UVec2 {
    Grid::best(frame_size, shots, has_dialogue).picture_size
}

/// The text is drawn one strip at a time, so that no count of shots makes a picture too tall for OpenGL.
pub fn draw_storyboard(headless: &mut Headless, panels: &[StoryboardPanel], title: &str) -> Result<RgbImage> {
    let frame_size = panels.first().map_or(UVec2::new(16, 9), |panel| panel.picture.dimensions().into());
    let has_dialogue = panels.iter().any(|panel| !panel.dialogue.is_empty());
    let grid = Grid::best(frame_size, panels.len(), has_dialogue);
    let size = grid.sheet_size();

    let background = Color::hex(BACKGROUND);
    let [_, red, green, blue] = BACKGROUND.to_be_bytes();
    let mut sheet = RgbImage::from_pixel(size.x, size.y, Rgb([red, green, blue]));

    let title = TITLE.caption(title, MARGIN, size.x - 2 * MARGIN);
    let title_strip = headless.captions(size.with_y(MARGIN + TITLE_HEIGHT), background, &[title])?;
    imageops::replace(&mut sheet, &title_strip, 0, 0);

    for (row, panels) in panels.chunks(grid.columns as usize).enumerate() {
        let mut labels = Vec::new();
        for (column, panel) in panels.iter().enumerate() {
            let corner = grid.corner(column, row);
            paste_with_border(&mut sheet, &panel.picture, corner, grid.picture_size);
            labels.push(HEADING.caption(&panel.heading, corner.x, grid.panel_width));
            labels.push(DETAILS.caption(&panel.details, corner.x, grid.panel_width));
            labels.push(DIALOGUE.caption(&panel.dialogue, corner.x, grid.panel_width));
        }
        let label_strip = headless.captions(size.with_y(grid.label_height), background, &labels)?;
        let below_border = grid.corner(0, row).y + grid.picture_size.y + 1;
        imageops::replace(&mut sheet, &label_strip, 0, below_border.into());
    }
    Ok(sheet)
}

/// The border is one pixel wide, and lies outside the picture.
fn paste_with_border(sheet: &mut RgbImage, picture: &RgbImage, corner: UVec2, size: UVec2) {
    let border = RgbImage::from_pixel(size.x + 2, size.y + 2, PICTURE_BORDER);
    imageops::replace(sheet, &border, i64::from(corner.x) - 1, i64::from(corner.y) - 1);
    let resized = imageops::resize(picture, size.x, size.y, FilterType::CatmullRom);
    imageops::replace(sheet, &resized, corner.x.into(), corner.y.into());
}
