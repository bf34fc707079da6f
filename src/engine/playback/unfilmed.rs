//! Takes a run to a far goal without filming the shots on the way: see `world/unfilmed.rs`.
//!
//! Nothing says beforehand which shot the goal is in, or whether the script reads a picture. So a run guesses. If it
//! ends with a picture that it did not work out, or reads one, another run starts over and films from that shot on.

use super::Playback;
use super::run::Run;
use crate::engine::math::Time;
use crate::engine::script::{Fault, Mode};
use crate::engine::views::OffAir;
use crate::engine::world::World;

/// The shots that begin in this many steps before the goal are filmed. Few shots last longer than these 10 s.
pub const FILMED_STEPS: u64 = 1200;
/// A camera that is no shot, and has been live for this many times as long, is taken to stay live up to the goal.
const LONG_RIG_FACTOR: u64 = 2;
/// After this many wrong guesses, every shot is filmed.
const MAX_WRONG_GUESSES: u8 = 2;

/// Which cameras a run may leave unfilmed. The default is none.
#[derive(Debug, Clone, Copy, Default)]
pub struct Guess {
    /// Those that go live before this step.
    pub before_step: u64,
    /// How long a camera that is no shot may stay unfilmed.
    rig_steps: u64,
    wrong_guesses: u8,
}

impl Guess {
    /// Whether a run with this guess may take a world that another run had in this step.
    pub fn allows(&self, world: &World, step: u64) -> bool {
        first_unfilmed_step(world, step).is_none_or(|first| first < self.before_step)
    }
}

/// The step in which the earliest of the pictures that are unknown in `step` went live.
///
/// After a `skip` there have been more ticks than steps, so this may be too early, but is never too late.
fn first_unfilmed_step(world: &World, step: u64) -> Option<u64> {
    let ticks = (world.clock.now() - world.unfilmed_since()?).tick();
    Some(step.saturating_sub(ticks))
}

impl Run {
    /// Lets a silent run leave out the shots that begin long before a goal.
    pub(super) fn guess_for(&mut self, goal: u64, filmed_steps: u64) {
        // A game's casts are recorded, and an off-air camera is there to be filmed.
        let must_film = self.inputs.borrow().schedule.has_game_steps() || self.launch.off_air != OffAir::default();
        let is_far = goal > self.next() + 2 * filmed_steps;
        if is_far && !must_film && self.runtime.mode() == Mode::Replay {
            let rig_steps = LONG_RIG_FACTOR * filmed_steps;
            self.guess = Guess { before_step: goal - filmed_steps, rig_steps, wrong_guesses: 0 };
        }
    }

    /// Whether it is of no use to step this run any further.
    pub(super) fn has_guessed_wrong(&self) -> bool {
        let world = self.world();
        let is_too_long = |since: Time| (world.clock.now() - since).tick() > self.guess.rig_steps;
        world.has_read_unfilmed() || self.has_unfilmed_checkpoint || world.unfilmed_rig_since().is_some_and(is_too_long)
    }

    /// For a run that has stopped: None if it is exact, and otherwise the guess with which another should start over.
    pub(super) fn better_guess(&self) -> Option<Guess> {
        let wrong_guesses = self.guess.wrong_guesses + 1;
        match first_unfilmed_step(&self.world(), self.present()) {
            Some(first) if wrong_guesses < MAX_WRONG_GUESSES => {
                Some(Guess { before_step: first.min(self.guess.before_step), wrong_guesses, ..self.guess })
            }
            None if !self.has_guessed_wrong() => None,
            _ => Some(Guess::default()),
        }
    }
}

impl Playback {
    /// Tries to take a run that has not begun to a far goal in silence. It leaves the run there, or else at its start.
    ///
    /// A live run cannot start over once it has printed or stored anything, so this gives up at the first such call.
    pub(super) fn advance_unfilmed(&mut self, goal: u64) -> Result<(), Fault> {
        let notes = self.take_notes();
        self.run.runtime.set_mode(Mode::Replay);
        self.run.guess_for(goal, self.filmed_steps);
        let result = self.step_silently(goal);
        self.run.guess = Guess::default();
        self.run.runtime.set_mode(Mode::Live);
        for note in notes {
            self.run.runtime.note(note);
        }
        result
    }

    fn step_silently(&mut self, goal: u64) -> Result<(), Fault> {
        while self.run.guess.before_step > 0 {
            let run = &mut self.run;
            run.runtime.take_outside_use();
            let mut result = Ok(());
            let mut has_used_outside = false;
            while run.next() <= goal && result.is_ok() && !has_used_outside && !run.has_guessed_wrong() {
                result = run.step_toward(goal);
                has_used_outside = run.runtime.take_outside_use();
            }
            let guess = if has_used_outside { Some(Guess::default()) } else { run.better_guess() };
            let Some(guess) = guess else { return result };
            self.run = run.fresh(&run.launch, Mode::Replay)?;
            self.run.guess = guess;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::playback::RunAhead;
    use crate::engine::playback::test_script::EditedScript;

    /// Six shots of 1 s, each of which must search for a framing that the wall does not block.
    const SCRIPT: &str = "local shots = require('shots')
        local hero = scene.capsule { name = 'hero' }
        scene.box { position = { 0, 0, -1 }, size = { 0.6, 4, 0.2 } }
        director.sequence('s', function()
          director.tween(hero, { position = vec3(0.2, 0, 0) }, 9)
          for n = 1, 6 do
            local shot = shots.single { on = hero, azimuth = n }
            director.cut(shot)
            wait(1)
            AFTER_SHOT
          end
          wait(9)
        end)
        director.play('s')";
    const FILMED_STEPS: u64 = 150;

    fn start(after_shot: &str) -> EditedScript {
        let mut script = EditedScript::new(&SCRIPT.replace("AFTER_SHOT", after_shot), Vec::new());
        script.playback.filmed_steps = FILMED_STEPS;
        script
    }

    /// Goes to a goal at once, by a seek back and by a save, and compares each with stepping there.
    #[track_caller]
    fn assert_exact(after_shot: &str, goal: u64) {
        let mut stepped = start(after_shot);
        stepped.playback.observe_before(goal + 1, |_| {}).unwrap();

        let mut direct = start(after_shot);
        direct.playback.advance(goal).unwrap();
        assert!(*direct.playback.world() == *stepped.playback.world(), "from cold: {after_shot}");
        direct.playback.advance(goal + 1).unwrap();
        direct.playback.begin_seek(goal).unwrap();
        direct.playback.work_on_replay(None);
        assert!(*direct.playback.world() == *stepped.playback.world(), "in a seek: {after_shot}");
        direct.playback.reload().unwrap();
        assert!(*direct.playback.world() == *stepped.playback.world(), "in a save: {after_shot}");
    }

    #[test]
    fn the_shots_long_before_the_goal_are_left_unfilmed() {
        let mut script = start("");
        let run = &mut script.playback.run;
        run.runtime.set_mode(super::Mode::Replay);
        run.guess_for(700, FILMED_STEPS);
        let mut unfilmed_steps = 0;
        run.observe_before(701, |run| unfilmed_steps += u64::from(run.world().unfilmed_since().is_some())).unwrap();
        assert_eq!(unfilmed_steps, 5 * 120 + 2);
        assert!(run.better_guess().is_none());
    }

    #[test]
    fn the_world_at_the_goal_is_that_of_a_run_which_filmed_everything() {
        // Within a shot that is filmed, on and just after its cut, and in a shot that began long before.
        for goal in [700, 600, 601, 1400] {
            assert_exact("", goal);
        }
    }

    #[test]
    fn a_picture_that_the_script_depends_on_is_filmed() {
        let reads = [
            "if n == 2 then scene.empty { position = shot.position } end",
            "if n == 2 then scene.empty { position = director.main.position } end",
            "if n == 2 then scene.box { aim = shot } wait(0.1) end",
            "if n == 2 then shot.azimuth = 90 director.cut(shot) wait(0.1) end",
            "if n == 2 then print(shot.position) end",
            "if n == 3 then director.blend(shots.single { on = hero, azimuth = 90 }, 9) wait(9) end",
            "if n == 3 then director.sequence('t', function() wait(9) end) director.play('t') end",
        ];
        for read in reads {
            assert_exact(read, 700);
        }
    }

    #[test]
    fn an_error_in_a_shot_that_is_left_unfilmed_still_stops_the_run_in_its_own_step() {
        let flatten = "if n == 2 then hero.scale = vec3(1, 0, 1) wait(0.05) hero.scale = vec3(1, 1, 1) end";
        let mut stepped = start(flatten);
        let expected = stepped.playback.observe_before(701, |_| {}).unwrap_err();
        let mut direct = start(flatten);
        assert_eq!(direct.playback.advance(700), Err(expected));
        assert_eq!(direct.playback.run().present(), stepped.playback.run().present());
    }
}
