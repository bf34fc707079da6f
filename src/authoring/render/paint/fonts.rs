//! Supplies egui with fonts: first the script's, then egui's own, then the system's for any character that those lack.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use cosmic_text::fontdb::{self, Database, ID};
use egui::{FontData, FontDefinitions, FontFamily};

use crate::engine::assets::{Font, font_covers};

const REGULAR_WEIGHT: u16 = 400;

/// A system font's place in [`SystemFonts`], where the most suitable is 0.
type Rank = usize;

/// Keeps one egui context supplied with fonts.
#[derive(Default)]
pub struct Fonts {
    /// The script's fonts that egui has.
    script_fonts: Vec<Weak<Font>>,
    /// The system's fonts that egui has.
    fallbacks: BTreeSet<Rank>,
    /// The system font for each character that has been met. None if it needs none, or if none has it.
    fallback_of: HashMap<char, Option<Rank>>,
    /// Listing these is slow, so it waits until a character needs one.
    system: OnceCell<SystemFonts>,
}

impl Fonts {
    /// Call this before a pass, with all the texts of that pass. The fonts depend on these alone, not on earlier ones.
    ///
    /// If the fonts have changed, it returns the proportional ones in their order.
    pub fn prepare<'a>(
        &mut self,
        egui: &egui::Context,
        script_fonts: &[Rc<Font>],
        texts: impl IntoIterator<Item = &'a str>,
    ) -> Option<Vec<Arc<FontData>>> {
        let has_same_script_fonts = self.script_fonts.iter().map(Weak::as_ptr).eq(script_fonts.iter().map(Rc::as_ptr));
        if !has_same_script_fonts {
            self.script_fonts = script_fonts.iter().map(Rc::downgrade).collect();
            self.fallback_of.clear();
        }
        let mut fallbacks = BTreeSet::new();
        for character in texts.into_iter().flat_map(str::chars) {
            if !character.is_ascii()
                && !character.is_control()
                && let Some(rank) = self.fallback_for(character, script_fonts)
            {
                fallbacks.insert(rank);
            }
        }
        if has_same_script_fonts && fallbacks == self.fallbacks {
            return None;
        }
        self.fallbacks = fallbacks;
        let definitions = self.definitions(script_fonts);
        let ordered = proportional(&definitions);
        egui.set_fonts(definitions);
        Some(ordered)
    }

    fn definitions(&self, script_fonts: &[Rc<Font>]) -> FontDefinitions {
        let mut definitions = FontDefinitions::default();
        // In monospaced text, the script's fonts come after egui's own.
        for (index, font) in script_fonts.iter().enumerate().rev() {
            let name = format!("script {index}");
            for (family, names) in &mut definitions.families {
                let place = if *family == FontFamily::Proportional { 0 } else { names.len() };
                names.insert(place, name.clone());
            }
            definitions.font_data.insert(name, Arc::new(FontData::from_owned(font.bytes.clone())));
        }
        for rank in &self.fallbacks {
            let Some(data) = self.system().read(*rank) else { continue };
            let name = format!("system {rank}");
            for names in definitions.families.values_mut() {
                names.push(name.clone());
            }
            definitions.font_data.insert(name, Arc::new(data));
        }
        definitions
    }

    fn fallback_for(&mut self, character: char, script_fonts: &[Rc<Font>]) -> Option<Rank> {
        if let Some(known) = self.fallback_of.get(&character) {
            return *known;
        }
        let is_covered =
            script_fonts.iter().any(|font| font_covers(&font.bytes, 0, character)) || egui_covers(character);
        let fallback = if is_covered { None } else { self.system().best_for(character) };
        self.fallback_of.insert(character, fallback);
        fallback
    }

    fn system(&self) -> &SystemFonts {
        self.system.get_or_init(SystemFonts::list)
    }
}

/// The fonts of proportional text, in the order in which they are tried.
pub fn proportional(definitions: &FontDefinitions) -> Vec<Arc<FontData>> {
    let names = &definitions.families[&FontFamily::Proportional];
    names.iter().map(|name| definitions.font_data[name].clone()).collect()
}

fn egui_covers(character: char) -> bool {
    proportional(&FontDefinitions::default()).iter().any(|data| font_covers(&data.font, data.index, character))
}

struct SystemFonts {
    database: Database,
    by_rank: Vec<ID>,
}

impl SystemFonts {
    fn list() -> SystemFonts {
        let mut database = Database::new();
        database.load_system_fonts();
        let mut faces: Vec<_> = database.faces().collect();
        // The best are upright, regular and without serifs, to suit egui's own. The name settles ties, so that the
        // order on disk does not matter.
        faces.sort_by_cached_key(|face| {
            let is_slanted = face.style != fontdb::Style::Normal;
            let weight_from_regular = face.weight.0.abs_diff(REGULAR_WEIGHT);
            let name = face.post_script_name.clone();
            (is_slanted, weight_from_regular, face.monospaced, name.contains("Serif"), name)
        });
        let by_rank = faces.into_iter().map(|face| face.id).collect();
        SystemFonts { database, by_rank }
    }

    fn best_for(&self, character: char) -> Option<Rank> {
        let covers = |bytes: &[u8], index| font_covers(bytes, index, character);
        self.by_rank.iter().position(|id| self.database.with_face_data(*id, covers) == Some(true))
    }

    fn read(&self, rank: Rank) -> Option<FontData> {
        let copy = |bytes: &[u8], index| FontData { index, ..FontData::from_owned(bytes.to_vec()) };
        self.database.with_face_data(self.by_rank[rank], copy)
    }
}
