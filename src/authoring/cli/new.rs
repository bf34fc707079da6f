//! `shotcaller new`.

use std::path::PathBuf;

use super::{Stop, say};
use crate::engine::assets::embedded_folder;
use crate::engine::error::Error;
use crate::engine::files::Draft;

#[derive(clap::Args)]
pub struct New {
    /// The project's folder, which is made if need be. Nothing in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub fn run(self) -> Result<(), Stop> {
        let starter = embedded_folder("starter").map(|(name, text)| (self.folder.join(name), text));
        let types = embedded_folder("types").map(|(name, text)| (self.folder.join("types").join(name), text));
        let files: Vec<(PathBuf, &str)> = starter.chain(types).collect();
        if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(Error::file(taken.display(), "this exists already, so nothing was written").into());
        }
        let drafts = files.iter().map(|(path, text)| Draft::holding(path, text.as_bytes()));
        for (draft, (path, _)) in drafts.collect::<Result<Vec<_>, _>>()?.into_iter().zip(&files) {
            if !draft.commit_if_new()? {
                return Err(Error::file(path.display(), "another program has just made this, and it is left").into());
            }
        }
        say(format_args!(
            "Made {0}. Run it, and keep it running while you edit:\n\n  shotcaller \"{0}\"",
            self.folder.join("main.lua").display()
        ));
        Ok(())
    }
}
