//! Knows what Lua has done, and which stages and handlers rest. A replay passes over ticks in which Lua did nothing
//! that lasts, or nothing that the world does not hold.
//!
//! A stage or a handler rests by returning `director.REST`, which says that the call changed nothing and that the next
//! would not either. It is then left out until an input event comes, or other Lua code runs and does not rest.

use std::cell::{Cell, RefCell};

use super::Runtime;
use super::handlers::Listener;
use super::heap::{HeapDigest, Root};
use super::tasks::TaskSummary;
use crate::engine::math::Time;
use crate::engine::value::{Object, StageId};
use crate::engine::world::World;

/// A larger heap takes too long to read for that to be done at both ends of each span.
const MAX_DIGESTED_ENTRIES: usize = 20_000;

/// What Lua has done over some time. A later variant covers the earlier ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LuaActivity {
    #[default]
    None,
    /// Only stages and `"update"` and `"gui"` handlers have run. They have changed nothing but the world, and perhaps
    /// their own variables.
    TickCalls,
    /// Anything else: a task has run, an event has come, or a function of the API has made or begun something.
    Effects,
}

#[derive(Default)]
pub struct Idle {
    activity: Cell<LuaActivity>,
    /// Whether a stage, or an `"update"` or a `"gui"` handler, has ever been called.
    has_tick_callees: Cell<bool>,
    /// Whether one is being called now.
    is_in_tick_call: Cell<bool>,
    resting: RefCell<RestingCallees>,
}

/// The stages and handlers that rest.
#[derive(Clone, Default, PartialEq)]
pub struct RestingCallees(Vec<Resting>);

#[derive(Clone, PartialEq)]
struct Resting {
    /// A stage, or a handler's action.
    callee: Object,
    /// The native stage that it last returned, which goes on running in each tick.
    next_stage: Option<StageId>,
}

/// What a stage or a handler has returned.
pub struct Outcome {
    /// A native stage to run after it.
    pub next_stage: Option<StageId>,
    pub rests: bool,
}

impl Idle {
    /// Notes that something is about to change on the Lua side. That wakes everything that rests.
    #[inline]
    pub fn mark_lua_ran(&self) {
        self.note_effect();
        self.resting.borrow_mut().0.clear();
    }

    /// Notes that the host is about to call one of the script's functions.
    #[inline]
    pub fn note_call(&self) {
        if !self.is_in_tick_call.get() {
            self.mark_lua_ran();
        }
    }

    /// Notes that the script has done something which a copy of the world would not repeat.
    #[inline]
    pub fn note_effect(&self) {
        self.activity.set(LuaActivity::Effects);
    }

    /// Makes a call that comes in every tick, unless its stage or handler rests and `may_skip`.
    ///
    /// Returns the native stage to run after it.
    #[inline]
    pub fn call_unless_resting<E>(
        &self,
        callee: Object,
        may_skip: bool,
        call: impl FnOnce() -> Result<Outcome, E>,
    ) -> Result<Option<StageId>, E> {
        if may_skip && let Some(resting) = self.resting.borrow().0.iter().find(|resting| resting.callee == callee) {
            return Ok(resting.next_stage);
        }
        // Calling Lua wakes everything. But a call that ends in a rest has changed nothing, so the others go on resting.
        let RestingCallees(mut resting) = self.resting.take();
        self.activity.set(self.activity.get().max(LuaActivity::TickCalls));
        self.has_tick_callees.set(true);
        self.is_in_tick_call.set(true);
        let outcome = call();
        self.is_in_tick_call.set(false);

        let Outcome { next_stage, rests } = outcome?;
        if rests {
            resting.retain(|other| other.callee != callee);
            resting.push(Resting { callee, next_stage });
        } else {
            resting.clear();
        }
        self.resting.replace(RestingCallees(resting));
        Ok(next_stage)
    }
}

/// All that can make Lua run again. Two runs with equal worlds and equal conditions next call Lua in the same tick, if
/// the same callees rest in both.
#[derive(PartialEq)]
pub struct WakeConditions {
    handlers: Vec<Listener>,
    tasks: TaskSummary,
}

impl Runtime {
    /// What Lua has done since the last call.
    pub fn take_lua_activity(&self) -> LuaActivity {
        self.host.idle.activity.take()
    }

    /// Whether the script has Lua code that may run in every tick.
    pub fn has_tick_callees(&self) -> bool {
        self.host.idle.has_tick_callees.get()
    }

    pub fn wake_conditions(&self) -> WakeConditions {
        WakeConditions { handlers: self.host.listeners(), tasks: self.host.tasks.borrow().summary(&self.world()) }
    }

    pub fn resting_callees(&self) -> RestingCallees {
        self.host.idle.resting.borrow().clone()
    }

    /// A digest of the code and the data that stages and `"update"` and `"gui"` handlers can reach.
    ///
    /// None if that is too large, or holds something that cannot be read.
    pub fn digest_tick_callees(&self) -> Option<HeapDigest> {
        let handlers = self.host.tick_handlers();
        let is_root = |root: &Root| match root {
            Root::Globals | Root::Modules | Root::Stage(..) => true,
            Root::Script(action) => handlers.contains(action),
            _ => false,
        };
        let heap = self.capture_heap().ok();
        // The capture is the host's work, and not the script's.
        self.host.budget.renew();
        heap.filter(|heap| heap.entry_count() <= MAX_DIGESTED_ENTRIES)?
            .digest(is_root, self.host.memory.last_library_number())
    }

    /// When a task is expected to go on, by the simulation's clock. It is only a guess.
    pub fn next_task_time(&self) -> Option<Time> {
        self.host.tasks.borrow().next_due(&self.world())
    }

    /// Jumps to `later`, which must be what this run's world would become, with `resting` resting by then.
    pub fn skip_to(&mut self, later: &World, resting: RestingCallees) {
        self.world_mut().skip_to(later);
        self.host.idle.resting.replace(resting);
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::LuaActivity;
    use crate::engine::input::TickInput;
    use crate::engine::script::{Launch, Mode, Runtime};

    const SEQUENCE: &str = "director.sequence('s', function() wait(0.5) end) director.play('s')";
    /// `SEQUENCE` plays for the first 60 of these ticks.
    const TICKS: usize = 90;

    /// The ticks in which Lua runs, while `SEQUENCE` plays and for a while afterwards.
    fn ticks_with_lua(folder: &Path, script: &str) -> Vec<usize> {
        std::fs::write(folder.join("main.lua"), format!("{script}\n{SEQUENCE}")).unwrap();
        let mut runtime = Runtime::load(&Launch::of(folder).unwrap(), Mode::Live).unwrap();
        let mut ticks = Vec::new();
        for tick in 0..TICKS {
            runtime.step(&TickInput::default()).unwrap();
            if runtime.take_lua_activity() != LuaActivity::None {
                ticks.push(tick);
            }
        }
        ticks
    }

    fn rests_mid_sequence(ticks: &[usize]) -> bool {
        !ticks.iter().any(|tick| (10..50).contains(tick))
    }

    fn copy_folder(from: &Path, to: &Path) {
        std::fs::create_dir_all(to).unwrap();
        for entry in from.read_dir().unwrap() {
            let path = entry.unwrap().path();
            let copy = to.join(path.file_name().unwrap());
            if path.is_dir() {
                copy_folder(&path, &copy);
            } else {
                std::fs::copy(&path, copy).unwrap();
            }
        }
    }

    #[test]
    fn a_copy_of_the_library_rests_as_the_built_in_one_does() {
        let script = "local rigs, switch = require('rigs'), require('switch')
            local hero = scene.capsule {}
            require('character').control { node = hero, speed = 2 }
            local behind = scene.camera { rig = { rigs.third_person { target = hero } } }
            local round = scene.camera { rig = { rigs.orbit { target = hero } } }
            switch.keys { a = behind }
            switch.best { cameras = { behind, round } }
            switch.zones { target = hero, { zone = scene.box { visible = false }, camera = round } }";
        let folder = tempfile::tempdir().unwrap();
        let built_in = ticks_with_lua(folder.path(), script);
        assert!(rests_mid_sequence(&built_in), "{built_in:?}");

        copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/lib"), folder.path());
        assert_eq!(ticks_with_lua(folder.path(), script), built_in);
    }

    #[test]
    fn only_rest_itself_makes_a_handler_or_a_stage_rest() {
        let folder = tempfile::tempdir().unwrap();
        let callers = [
            "director.on('update', function() return RESULT end)",
            "scene.camera { rig = { function() return RESULT end } }",
            "scene.camera { rig = { require('rigs').define('a', { update = function() return RESULT end }) {} } }",
            "local arm = require('rigs').arm {} scene.camera { rig = { function() return arm, RESULT end } }",
        ];
        for caller in callers {
            for result in ["director.REST", "true", "'rest'", "{}", "nil"] {
                let script = caller.replace("RESULT", result);
                let ticks = ticks_with_lua(folder.path(), &script);
                assert_eq!(rests_mid_sequence(&ticks), result == "director.REST", "{script}");
            }
        }
    }

    #[test]
    fn a_resting_handler_runs_again_once_the_sequence_has_ended() {
        let folder = tempfile::tempdir().unwrap();
        let ticks = ticks_with_lua(folder.path(), "director.on('update', function() return director.REST end)");
        assert!((70..TICKS).all(|tick| ticks.contains(&tick)), "{ticks:?}");
    }

    #[test]
    fn a_resting_stage_wakes_when_its_option_is_written() {
        let script = "local stage = require('rigs').define('zoom', {
              options = { fov = 40 },
              update = function(self, camera)
                if camera.fov == self.fov then return director.REST end
                camera.fov = self.fov
              end,
            }) {}
            local camera = scene.camera { rig = { stage } }
            director.spawn(function() wait(0.25) stage.fov = 20 wait(0.1) assert(camera.fov == 20) end)";
        let folder = tempfile::tempdir().unwrap();
        let ticks = ticks_with_lua(folder.path(), script);
        assert!(!ticks.contains(&20) && ticks.contains(&42), "{ticks:?}");
    }
}
