//! Edits in the inspector that last only for the run, and that a later edit of the script overrules.
//!
//! Such an edit is an input event, so a replay makes it again. That must not hide a newer value in the file.

use crate::engine::input::{Event, Owner};
use crate::engine::value::Text;
use crate::engine::world::World;

#[derive(Clone, Default)]
pub struct HandEdits(Vec<Edited>);

#[derive(Clone)]
struct Edited {
    owner: Owner,
    property: Text,
    /// The first step whose edits of it still count.
    counts_from: u64,
}

impl HandEdits {
    /// Takes an event that the inspector sends in `step`. It counts, whatever has become of earlier ones.
    pub fn add(&mut self, event: &Event, step: u64) {
        let Event::Set { owner, property, .. } = event else { return };
        match self.0.iter_mut().find(|edited| edited.is_set_by(event)) {
            Some(edited) => edited.counts_from = edited.counts_from.min(step),
            None => self.0.push(Edited { owner: owner.clone(), property: property.clone(), counts_from: 0 }),
        }
    }

    /// Overrules all edits so far of each property that two top levels leave with different values.
    pub fn overrule(&mut self, old: &World, new: &World) {
        for edited in &mut self.0 {
            let value_in = |world: &World| world.get(world.owner(&edited.owner).ok()?, &edited.property).ok();
            if value_in(old) != value_in(new) {
                edited.counts_from = u64::MAX;
            }
        }
    }

    pub fn is_overruled(&self, event: &Event, step: u64) -> bool {
        self.0.iter().any(|edited| step < edited.counts_from && edited.is_set_by(event))
    }
}

impl Edited {
    fn is_set_by(&self, event: &Event) -> bool {
        matches!(event, Event::Set { owner, property, .. } if *owner == self.owner && *property == self.property)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::path::{Path, PathBuf};
    use std::rc::Rc;

    use super::*;
    use crate::engine::assets::Files;
    use crate::engine::playback::Playback;
    use crate::engine::script::Launch;
    use crate::engine::value::Value;

    struct Script(RefCell<String>);

    impl Files for Script {
        fn resolve(&self, name: &str) -> PathBuf {
            name.into()
        }

        fn read(&self, path: &Path) -> std::io::Result<Option<Vec<u8>>> {
            Ok(path.ends_with("main.lua").then(|| self.0.borrow().clone().into()))
        }
    }

    #[test]
    fn a_value_in_the_file_overrules_an_earlier_edit_by_hand_and_no_other() {
        let text = |options: &str| {
            format!(
                "scene.camera {{ name = 'c', {options} }} director.sequence('s', function() wait(9) end) director.play('s')"
            )
        };
        let script = Rc::new(Script(RefCell::new(text("fov = 40"))));
        let mut playback = Playback::start(Launch::within(script.clone(), "main.lua"), Vec::new()).unwrap();
        let owner = Owner::Node("c".into());
        let set_by_hand = |playback: &mut Playback, value: f64| {
            let event = Event::Set { owner: owner.clone(), property: "fov".into(), value: Value::Number(value) };
            playback.note_hand_edit(&event);
            playback.amend(event).unwrap();
            playback.work(None);
        };
        let fov_after_saving = |playback: &mut Playback, options: &str| {
            script.0.replace(text(options));
            playback.reload().unwrap();
            let world = playback.world();
            world.get(world.owner(&owner).unwrap(), "fov").unwrap().as_number()
        };
        playback.advance(100).unwrap();
        set_by_hand(&mut playback, 25.0);
        assert_eq!(fov_after_saving(&mut playback, "fov = 40, near = 1"), Some(25.0));
        assert_eq!(fov_after_saving(&mut playback, "fov = 30"), Some(30.0));
        assert_eq!(fov_after_saving(&mut playback, "fov = 30, near = 2"), Some(30.0));
        set_by_hand(&mut playback, 20.0);
        assert_eq!(fov_after_saving(&mut playback, "fov = 30"), Some(20.0));
    }
}
