//! The rules. Each returns the message for a moment or a cut that breaks it, and None for one that does not.

pub mod cuts;
pub mod geometry;
pub mod pop;
pub mod subject;
pub mod subtitles;

/// Tiny scripts, for the rules' tests.
#[cfg(test)]
pub mod testing {
    use std::rc::Rc;

    use crate::engine::assets::Memory;
    use crate::engine::playback::Playback;
    use crate::engine::script::Launch;
    use crate::engine::world::World;

    pub fn start(script: &str) -> Playback {
        let files = Rc::new(Memory::new("", [("main.lua", script)]));
        Playback::start(Launch::within(files, "main.lua"), Vec::new()).unwrap()
    }

    /// The world of a script once it has stood for a tick.
    pub fn world_of(script: &str) -> World {
        let mut playback = start(script);
        playback.advance(1).unwrap();
        playback.world().clone()
    }
}
