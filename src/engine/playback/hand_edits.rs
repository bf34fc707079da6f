//! Edits in the inspector that last only for the run, and that a later edit of the script overrules.
//!
//! Such an edit is an input event, so a replay makes it again. That must not hide a newer value in the file.

use crate::engine::input::{Event, Owner};
use crate::engine::value::{Text, Value};
use crate::engine::world::World;

#[derive(Clone, Default)]
pub struct HandEdits {
    properties: Vec<EditedProperty>,
}

#[derive(Clone)]
struct EditedProperty {
    owner: Owner,
    name: Text,
    /// Edits of it in earlier steps than this are overruled.
    counts_from: u64,
}

impl HandEdits {
    /// Notes an event that the inspector sends in `step`. That edit counts, even if earlier ones have been overruled.
    pub fn add(&mut self, event: &Event, step: u64) {
        let Event::Set { owner, property, .. } = event else { return };
        match self.properties.iter_mut().find(|edited| edited.is_set_by(event)) {
            Some(edited) => edited.counts_from = edited.counts_from.min(step),
            None => {
                self.properties.push(EditedProperty { owner: owner.clone(), name: property.clone(), counts_from: 0 })
            }
        }
    }

    /// Overrules all edits so far of each property that two top levels leave with different values.
    pub fn overrule(&mut self, old: &World, new: &World) {
        for edited in &mut self.properties {
            if edited.value_in(old) != edited.value_in(new) {
                edited.counts_from = u64::MAX;
            }
        }
    }

    /// Whether a live event in `step` is an edit by hand that has been overruled.
    pub fn is_overruled(&self, event: &Event, step: u64) -> bool {
        self.properties.iter().any(|edited| step < edited.counts_from && edited.is_set_by(event))
    }
}

impl EditedProperty {
    fn is_set_by(&self, event: &Event) -> bool {
        matches!(event, Event::Set { owner, property, .. } if *owner == self.owner && *property == self.name)
    }

    fn value_in(&self, world: &World) -> Option<Value> {
        let object = world.owner(&self.owner).ok()?;
        world.get(object, &self.name).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::input::TimedEvent;
    use crate::engine::math::Time;
    use crate::engine::playback::test_script::EditedScript;

    fn script_with(camera_options: &str) -> String {
        let sequence = "director.sequence('s', function() wait(9) end) director.play('s')";
        format!("scene.camera {{ name = 'c', {camera_options} }} {sequence}")
    }

    fn set_fov(fov: f64) -> Event {
        Event::Set { owner: Owner::Node("c".into()), property: "fov".into(), value: Value::Number(fov) }
    }

    impl EditedScript {
        fn at_step_100(input_file: Vec<TimedEvent>) -> EditedScript {
            let mut script = EditedScript::new(&script_with("fov = 40"), input_file);
            script.playback.advance(100).unwrap();
            script
        }

        fn set_fov_by_hand(&mut self, fov: f64) {
            self.playback.note_hand_edit(&set_fov(fov));
            self.playback.amend(set_fov(fov)).unwrap();
            self.playback.work_on_replay(None);
        }

        fn fov(&self) -> f64 {
            let world = self.playback.world();
            let camera = world.owner(&Owner::Node("c".into())).unwrap();
            world.get(camera, "fov").unwrap().as_number().unwrap()
        }

        fn fov_after_saving(&mut self, camera_options: &str) -> f64 {
            self.save(&script_with(camera_options));
            self.fov()
        }
    }

    #[test]
    fn a_value_in_the_file_overrules_an_earlier_edit_by_hand_and_no_other() {
        let mut editor = EditedScript::at_step_100(Vec::new());
        editor.set_fov_by_hand(25.0);
        assert_eq!(editor.fov_after_saving("fov = 40, near = 1"), 25.0);
        assert_eq!(editor.fov_after_saving("fov = 30"), 30.0);
        assert_eq!(editor.fov_after_saving("fov = 30, near = 2"), 30.0);
        editor.set_fov_by_hand(20.0);
        assert_eq!(editor.fov_after_saving("fov = 30"), 20.0);
    }

    #[test]
    fn an_input_file_still_sets_a_property_whose_edit_by_hand_is_overruled() {
        let set_at = |step, fov| TimedEvent { time: Time::of_tick(step), event: set_fov(fov) };
        let mut editor = EditedScript::at_step_100(vec![set_at(50, 60.0), set_at(150, 70.0)]);
        editor.set_fov_by_hand(25.0);
        assert_eq!(editor.fov_after_saving("fov = 30"), 60.0);
        editor.playback.advance(150).unwrap();
        assert_eq!(editor.fov(), 70.0);
    }
}
