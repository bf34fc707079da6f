//! Finds and loads the images of an OBJ or an FBX. Those formats name files as they lay on the artist's disk, so a
//! missing image is only a note.

use std::path::Path;
use std::rc::Rc;

use super::image::check_model_pixels;
use super::reference::{file_name_of, resolve_reference};
use super::{Alpha, Assets, Image, Map, Material};
use crate::engine::error::{Error, Result};

/// The images of one model.
pub struct Textures<'a> {
    pub assets: &'a Assets,
    /// For the model's user.
    pub notes: Vec<String>,
    /// The images that have been counted against the model's limit of pixels.
    counted: Vec<Rc<Image>>,
}

impl<'a> Textures<'a> {
    pub fn new(assets: &'a Assets) -> Textures<'a> {
        Textures { assets, notes: Vec::new(), counted: Vec::new() }
    }

    pub fn add_note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The name of the file that the file `from` calls `reference`. It is looked for where the reference says, then
    /// beside `from`, and then in `textures/`, in any letter case.
    pub fn locate(&self, from: &str, reference: &str) -> Result<Option<String>> {
        let file_name = file_name_of(reference);
        let candidates = [
            resolve_reference(from, reference)?,
            resolve_reference(from, file_name)?,
            resolve_reference(from, &format!("textures/{file_name}"))?,
        ];
        let files = self.assets.files();
        for candidate in candidates {
            let path = files.resolve(&candidate);
            // If the file appears later, the script is reloaded.
            self.assets.add_dependency(&path, files.stamp(&path));
            if let Ok(Some(_)) = files.stream(&path) {
                return Ok(Some(candidate));
            }
            let neighbours = files.neighbours(&path).into_iter();
            if let Some(other_case) = neighbours.filter(|name| name.to_lowercase() == file_name.to_lowercase()).min() {
                return Ok(Some(Path::new(&candidate).with_file_name(other_case).to_string_lossy().into_owned()));
            }
        }
        Ok(None)
    }

    /// None, with a note, if the image is missing or cannot be decoded.
    pub fn load(&mut self, from: &str, reference: &str) -> Result<Option<Rc<Image>>> {
        let Some(name) = self.locate(from, reference)? else {
            self.add_note(format!("its texture '{reference}' is missing"));
            return Ok(None);
        };
        let decoded = self.assets.image(&name);
        self.add_decoded(decoded)
    }

    /// Turns an error of decoding into a note, unless the image is over a limit.
    pub fn add_decoded(&mut self, decoded: Result<Rc<Image>>) -> Result<Option<Rc<Image>>> {
        match decoded {
            Ok(image) => {
                self.count_pixels(&image)?;
                Ok(Some(image))
            }
            Err(Error::File { file, cause, .. }) if !cause.contains("over the limit") => {
                self.add_note(format!("its texture '{file}' is left out: {cause}"));
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn count_pixels(&mut self, image: &Rc<Image>) -> Result<()> {
        if !self.counted.iter().any(|counted| Rc::ptr_eq(counted, image)) {
            self.counted.push(image.clone());
        }
        check_model_pixels(self.counted.iter().map(|image| image.pixel_count).sum())
    }

    /// A material has no slot for a map of opacity, so this merges one into its map of colours.
    pub fn apply_opacity_map(&mut self, material: &mut Material, opacity: Map) -> Result<()> {
        let color_map = material.maps[Material::COLOR_MAP].take();
        let image = match color_map.as_ref().map(|map| &map.image) {
            Some(colors) if Rc::ptr_eq(colors, &opacity.image) => colors.clone(),
            colors => {
                let merged = Rc::new(Image::with_opacity(colors.map(Rc::as_ref), &opacity.image));
                self.count_pixels(&merged)?;
                merged
            }
        };
        if image.has_alpha && material.alpha == Alpha::Opaque {
            material.alpha = if image.is_cut_out() { Alpha::Mask(0.5) } else { Alpha::Blend };
        }
        material.maps[Material::COLOR_MAP] = Some(Map { image, ..color_map.unwrap_or(opacity) });
        Ok(())
    }
}
