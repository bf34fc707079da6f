//! Plays one file's clips on another file's bones. The two may differ in their axes, units, build and names' prefixes.
//!
//! The source is the model that the clips come from, and the target is the one that is to play them.

mod bone_map;
mod convert;
mod figure;
mod leg;

use std::rc::Rc;

use super::model::Retargeted;
use super::{Assets, Clip, Model};
use crate::engine::error::{Error, Result};
use crate::engine::value::Text;
use convert::Converter;

impl Assets {
    /// The model with the clips of `file` in place of its own.
    pub fn retarget(&self, target: &Model, file: &str) -> Result<Rc<Model>> {
        let source = self.model(file)?;
        if let Some(cached) = target.retargeted.borrow().get(file)
            && Rc::ptr_eq(&cached.source, &source)
        {
            return Ok(cached.result.clone());
        }

        let converter = Converter::new(&source, target);
        let clips: Vec<Clip> = source.clips.iter().map(|clip| converter.convert_clip(clip)).collect();
        if clips.is_empty() {
            return Err(Error::file(file, "it has no clips"));
        }
        if clips.iter().all(|clip| clip.channels.is_empty()) {
            return Err(Error::file(file, "none of the bones that it moves has the name of one of the model's"));
        }
        let result = Rc::new(target.with_clips(clips));
        target.retargeted.borrow_mut().insert(file.into(), Retargeted { source, result: result.clone() });
        Ok(result)
    }

    /// The model `name` with further clips. `clip_files` has a name for each of them, and the file that it comes from.
    pub fn model_with_clip_files(&self, name: &str, clip_files: &[(Text, Text)]) -> Result<Rc<Model>> {
        let model = self.model(name)?;
        if clip_files.is_empty() {
            return Ok(model);
        }
        let mut clips = model.clips.clone();
        for (clip_name, file) in clip_files {
            let retargeted = self.retarget(&model, file)?;
            let clip = retargeted.clips.iter().find(|clip| clip.name == *clip_name).unwrap_or(&retargeted.clips[0]);
            clips.retain(|own| own.name != *clip_name);
            clips.push(Clip { name: clip_name.clone(), ..clip.clone() });
        }
        let mut result = model.with_clips(clips);
        result.notes.clone_from(&model.notes);
        // This keeps the plain model alive, and through it the clips' files, so that a save does not read them again.
        result.retargeted.get_mut().insert(name.into(), Retargeted { source: model.clone(), result: model });
        Ok(Rc::new(result))
    }
}
