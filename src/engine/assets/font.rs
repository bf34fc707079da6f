//! A TrueType or OpenType font, checked when it is read so that drawing with it cannot fail.

use skrifa::raw::TableProvider;
use skrifa::{FontRef, MetadataProvider};

#[derive(Debug)]
pub struct Font {
    pub bytes: Vec<u8>,
}

impl Font {
    pub fn new(bytes: Vec<u8>) -> Result<Font, &'static str> {
        let scaled = FontRef::from_index(&bytes, 0).and_then(|font| font.head()).is_ok_and(|h| h.units_per_em() > 0);
        if scaled { Ok(Font { bytes }) } else { Err("this is not a TrueType or OpenType font") }
    }
}

/// Whether face `index` of a font file has an outline for `letter`.
pub fn font_covers(bytes: &[u8], index: u32, letter: char) -> bool {
    let outline = |font: FontRef| font.outline_glyphs().get(font.charmap().map(letter)?).map(drop);
    FontRef::from_index(bytes, index).ok().and_then(outline).is_some()
}
