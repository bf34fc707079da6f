//! For tests: a playback of a script that lies in memory, and can be saved again.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Playback;
use crate::engine::assets::Files;
use crate::engine::input::TimedEvent;
use crate::engine::script::Launch;

struct MainFile(RefCell<String>);

impl Files for MainFile {
    fn resolve(&self, name: &str) -> PathBuf {
        name.into()
    }

    fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>> {
        Ok(path.ends_with("main.lua").then(|| self.0.borrow().clone().into()))
    }
}

pub struct EditedScript {
    file: Rc<MainFile>,
    pub playback: Playback,
}

impl EditedScript {
    pub fn new(text: &str, input_file: Vec<TimedEvent>) -> EditedScript {
        let file = Rc::new(MainFile(RefCell::new(text.into())));
        let playback = Playback::start(Launch::within(file.clone(), "main.lua"), input_file).unwrap();
        EditedScript { file, playback }
    }

    pub fn save(&mut self, text: &str) {
        self.file.0.replace(text.into());
        self.playback.reload().unwrap();
    }
}
