//! The images of an OBJ or an FBX. These name files as they lay on the artist's disk, so a missing one is only a note.

use std::path::Path;
use std::rc::Rc;

use super::beside::beside;
use super::{Alpha, Assets, Image, Map, Material};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::limits;

pub struct Textures<'a> {
    pub assets: &'a Assets,
    pub notes: Vec<String>,
    /// Those that have been counted against the limit.
    held: Vec<Rc<Image>>,
}

impl<'a> Textures<'a> {
    pub fn new(assets: &'a Assets) -> Textures<'a> {
        Textures { assets, notes: Vec::new(), held: Vec::new() }
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The name of the file that `from` calls `reference`: where it says, or else beside it, in any letter case.
    pub fn locate(&self, from: &str, reference: &str) -> Result<Option<String>> {
        let bare = reference.rsplit(['/', '\\']).next().unwrap_or_default();
        let places = [beside(from, reference)?, beside(from, bare)?, beside(from, &format!("textures/{bare}"))?];
        let files = self.assets.files();
        let found = places.into_iter().find_map(|name| {
            let path = files.resolve(&name);
            // So that its coming is a save.
            self.assets.note(&path, files.stamp(&path));
            if files.stream(&path).is_ok_and(|found| found.is_some()) {
                return Some(name);
            }
            let alike = files
                .neighbours(&path)
                .into_iter()
                .filter(|other| other.to_lowercase() == bare.to_lowercase())
                .min()?;
            Some(Path::new(&name).with_file_name(alike).to_string_lossy().into_owned())
        });
        Ok(found)
    }

    pub fn load(&mut self, from: &str, reference: &str) -> Result<Option<Rc<Image>>> {
        let Some(name) = self.locate(from, reference)? else {
            self.note(format!("its texture '{reference}' is missing"));
            return Ok(None);
        };
        let image = self.assets.image(&name);
        self.take(image)
    }

    /// An image that cannot be decoded is left out too, unless it is over a limit.
    pub fn take(&mut self, image: Result<Rc<Image>>) -> Result<Option<Rc<Image>>> {
        match image {
            Err(Error::File { file, cause, .. }) if !cause.contains("over the limit") => {
                self.note(format!("its texture '{file}' is left out: {cause}"));
                Ok(None)
            }
            image => self.count(image?).map(Some),
        }
    }

    fn count(&mut self, image: Rc<Image>) -> Result<Rc<Image>> {
        if !self.held.iter().any(|known| Rc::ptr_eq(known, &image)) {
            self.held.push(image.clone());
        }
        let pixels: u64 = self.held.iter().map(|image| u64::from(image.width) * u64::from(image.height)).sum();
        ensure!(
            pixels <= limits::MODEL_PIXELS,
            "the model's images are over the limit of {} pixels",
            limits::MODEL_PIXELS
        );
        Ok(image)
    }

    /// Gives a material a map of opacity, which has no place of its own and so goes into the map of colours.
    pub fn mask(&mut self, material: &mut Material, mask: Map) -> Result<()> {
        let colors = material.maps[0].take();
        let image = match colors.as_ref().map(|map| &map.image) {
            Some(image) if Rc::ptr_eq(image, &mask.image) => image.clone(),
            image => self.count(Rc::new(mask.image.masking(image.map(|it| &**it))))?,
        };
        if image.has_alpha && material.alpha == Alpha::Opaque {
            material.alpha = if image.is_cut_out() { Alpha::Mask(0.5) } else { Alpha::Blend };
        }
        material.maps[0] = Some(Map { image, ..colors.unwrap_or(mask) });
        Ok(())
    }
}
