//! One file's clips on another file's bones. The two may differ in their axes, units, build and names' prefixes.

mod figure;
mod fit;
mod leg;
mod pair;

use std::rc::Rc;

use super::{Assets, Clip, Model};
use crate::engine::error::{Error, Result};
use crate::engine::value::Text;
use fit::Fit;

/// A model with another file's clips in place of its own, and that file's model.
#[derive(Debug)]
pub struct Lent {
    lender: Rc<Model>,
    result: Rc<Model>,
}

impl Assets {
    /// The model with the clips of `file` in place of its own.
    pub fn lend(&self, model: &Model, file: &str) -> Result<Rc<Model>> {
        let lender = self.model(file)?;
        if let Some(lent) = model.lent.borrow().get(file).filter(|lent| Rc::ptr_eq(&lent.lender, &lender)) {
            return Ok(lent.result.clone());
        }
        let fit = Fit::new(&lender, model);
        let clip = |clip: &Clip| Clip {
            name: clip.name.clone(),
            duration: clip.duration,
            is_alternative: clip.is_alternative,
            channels: clip.channels.iter().filter_map(|it| fit.channel(it)).collect(),
        };
        let clips: Vec<Clip> = lender.clips.iter().map(clip).collect();
        if clips.iter().all(|clip| clip.channels.is_empty()) {
            let cause = if clips.is_empty() {
                "it has no clips"
            } else {
                "none of the bones that it moves has the name of one of the model's"
            };
            return Err(Error::file(file, cause));
        }
        let result = Rc::new(model.with_clips(clips));
        model.lent.borrow_mut().insert(file.into(), Lent { lender, result: result.clone() });
        Ok(result)
    }

    /// A model that has a further clip from each of some files, under the name given with the file.
    pub fn model_with(&self, name: &str, clip_files: &[(Text, Text)]) -> Result<Rc<Model>> {
        let model = self.model(name)?;
        if clip_files.is_empty() {
            return Ok(model);
        }
        let mut clips = model.clips.clone();
        for (name, file) in clip_files {
            let lent = self.lend(&model, file)?;
            let clip = lent.clips.iter().find(|clip| clip.name == *name).unwrap_or(&lent.clips[0]);
            clips.retain(|own| own.name != *name);
            clips.push(Clip { name: name.clone(), ..clip.clone() });
        }
        let mut result = model.with_clips(clips);
        result.notes.clone_from(&model.notes);
        // It holds the plain model, and so the lenders, which are then not read again at the next save.
        result.lent.get_mut().insert(name.into(), Lent { lender: model.clone(), result: model });
        Ok(Rc::new(result))
    }
}
