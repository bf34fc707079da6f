//! `shotcaller new`, which starts a project.

use std::path::PathBuf;

use super::console::print_message;
use super::stop::Stop;
use crate::engine::assets::embedded_folder;
use crate::engine::error::Error;
use crate::engine::files::Draft;

#[derive(clap::Args)]
pub struct NewCommand {
    /// The project's folder, which is made if need be. Nothing in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl NewCommand {
    pub fn run(self) -> Result<(), Stop> {
        let starter = embedded_folder("starter").map(|(name, text)| (self.folder.join(name), text));
        let types = embedded_folder("types").map(|(name, text)| (self.folder.join("types").join(name), text));
        let files: Vec<(PathBuf, &str)> = starter.chain(types).collect();
        for (path, _) in &files {
            // Unlike `exists`, this sees a broken link too.
            if path.symlink_metadata().is_ok() {
                return Err(Error::file(path.display(), "this exists already, so nothing was written").into());
            }
        }
        // All are drafted before any is committed, so that a full disk leaves no half of a project.
        let mut drafts = Vec::new();
        for (path, text) in &files {
            drafts.push((path, Draft::holding(path, text.as_bytes())?));
        }
        for (path, draft) in drafts {
            if !draft.commit_if_new()? {
                return Err(Error::file(path.display(), "another program has just made this, and it is left").into());
            }
        }
        let main = self.folder.join("main.lua");
        let main = main.display();
        print_message(format_args!(
            "Made {main}. Run it, and keep it running while you edit:\n\n  shotcaller \"{main}\""
        ));
        Ok(())
    }
}
