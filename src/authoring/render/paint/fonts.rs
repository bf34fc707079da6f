//! The fonts for a frame's texts: the script's own, then egui's, then the system's for letters that those lack.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use cosmic_text::fontdb::{self, Database, FaceInfo, ID};
use egui::{FontData, FontDefinitions, FontFamily};

use crate::engine::assets::{Font, font_covers};

/// Keeps one egui context supplied with fonts.
#[derive(Default)]
pub struct Fonts {
    own: Vec<Weak<Font>>,
    /// The system's faces that egui has now, by their rank.
    borrowed: BTreeSet<usize>,
    /// For each letter met so far, the rank of the face that it needs, if it needs one and there is one.
    letters: HashMap<char, Option<usize>>,
    /// Listed only when a letter first needs it, with the faces from best to worst.
    system: OnceCell<(Database, Vec<ID>)>,
}

pub fn proportional(fonts: &FontDefinitions) -> Vec<Arc<FontData>> {
    fonts.families[&FontFamily::Proportional].iter().map(|name| fonts.font_data[name].clone()).collect()
}

impl Fonts {
    /// Call it before a pass, with all the texts of that pass. The fonts depend on these alone, not on earlier ones.
    ///
    /// If they have changed, it returns them in their order.
    pub fn prepare<'a>(
        &mut self,
        egui: &egui::Context,
        own: &[Rc<Font>],
        texts: impl IntoIterator<Item = &'a str>,
    ) -> Option<Vec<Arc<FontData>>> {
        let same = self.own.iter().map(Weak::as_ptr).eq(own.iter().map(Rc::as_ptr));
        if !same {
            self.own = own.iter().map(Rc::downgrade).collect();
            self.letters.clear();
        }
        let rare = texts.into_iter().flat_map(str::chars).filter(|letter| !letter.is_ascii() && !letter.is_control());
        let borrowed: BTreeSet<_> = rare.filter_map(|letter| self.face_for(letter, own)).collect();
        if same && borrowed == self.borrowed {
            return None;
        }
        let mut fonts = FontDefinitions::default();
        let mut add = |name: String, data: FontData, first: bool| {
            for (family, names) in &mut fonts.families {
                names.insert(if first && *family == FontFamily::Proportional { 0 } else { names.len() }, name.clone());
            }
            fonts.font_data.insert(name, Arc::new(data));
        };
        for (index, font) in own.iter().enumerate().rev() {
            add(format!("script {index}"), FontData::from_owned(font.bytes.clone()), true);
        }
        for rank in &borrowed {
            let (database, faces) = self.system();
            let read = |bytes: &[u8], index| FontData { index, ..FontData::from_owned(bytes.to_vec()) };
            if let Some(data) = database.with_face_data(faces[*rank], read) {
                add(format!("system {rank}"), data, false);
            }
        }
        let ordered = proportional(&fonts);
        egui.set_fonts(fonts);
        self.borrowed = borrowed;
        Some(ordered)
    }

    fn face_for(&mut self, letter: char, own: &[Rc<Font>]) -> Option<usize> {
        if let Some(known) = self.letters.get(&letter) {
            return *known;
        }
        let covered = own.iter().any(|font| font_covers(&font.bytes, 0, letter))
            || proportional(&FontDefinitions::default()).iter().any(|it| font_covers(&it.font, it.index, letter));
        let found = if covered {
            None
        } else {
            let (database, faces) = self.system();
            let covers = |id: &ID| database.with_face_data(*id, |bytes, index| font_covers(bytes, index, letter));
            faces.iter().position(|id| covers(id) == Some(true))
        };
        self.letters.insert(letter, found);
        found
    }

    fn system(&self) -> &(Database, Vec<ID>) {
        self.system.get_or_init(|| {
            let mut database = Database::new();
            database.load_system_fonts();
            // Upright, regular and without serifs, to suit egui's own; then by name, whatever the order on disk.
            let rank = |face: &&FaceInfo| {
                let name = face.post_script_name.clone();
                let plain = (face.style != fontdb::Style::Normal, face.weight.0.abs_diff(400), face.monospaced);
                (plain, name.contains("Serif"), name)
            };
            let mut faces: Vec<_> = database.faces().collect();
            faces.sort_by_cached_key(rank);
            let ids = faces.into_iter().map(|face| face.id).collect();
            (database, ids)
        })
    }
}
