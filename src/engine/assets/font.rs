//! A TrueType or OpenType font, checked when it is read so that drawing with it cannot fail.

use skrifa::raw::TableProvider;
use skrifa::{FontRef, MetadataProvider};

#[derive(Debug)]
pub struct Font {
    pub bytes: Vec<u8>,
}

impl Font {
    pub fn new(bytes: Vec<u8>) -> Result<Font, &'static str> {
        let header = FontRef::from_index(&bytes, 0).and_then(|font| font.head());
        let has_scale = header.is_ok_and(|header| header.units_per_em() > 0);
        if has_scale { Ok(Font { bytes }) } else { Err("this is not a TrueType or OpenType font") }
    }
}

/// Whether face `index` of a font file has an outline for `letter`.
pub fn font_covers(bytes: &[u8], index: u32, letter: char) -> bool {
    let Ok(font) = FontRef::from_index(bytes, index) else { return false };
    let Some(glyph) = font.charmap().map(letter) else { return false };
    font.outline_glyphs().get(glyph).is_some()
}
