//! The work that one tick may do, counted in Lua instructions and never in seconds.

use std::cell::Cell;

use mlua::{Function, Lua, ffi};

use crate::engine::error::{Error, Result, invalid};
use crate::engine::limits;
use crate::engine::work::WorkCounter;

/// What a call into Rust costs, in Lua instructions.
pub const CALL_COST: i64 = 40;
/// What a call that searches the scene costs.
pub const SEARCH_COST: i64 = 1000;
/// The Lua instructions between two calls of the hook that charges the budget.
pub const HOOK_INTERVAL: i32 = 250;
/// However many errors a tick has had, this many instructions are left for the code that still works.
const MIN_ALLOWANCE: i64 = limits::INSTRUCTIONS_IN_GAME / 100;

pub struct Budget {
    left: Cell<i64>,
    /// The instructions that the present tick began with.
    allowance: Cell<i64>,
    /// What Rust has done for the script since the last charge.
    pub work: WorkCounter,
}

impl Budget {
    pub fn new(work: WorkCounter) -> Budget {
        Budget { left: Cell::new(limits::INSTRUCTIONS), allowance: Cell::new(limits::INSTRUCTIONS), work }
    }

    /// Fills the budget to the highest limit, for Lua code that the host runs for itself.
    pub fn refill(&self) {
        self.work.clear();
        self.left.set(limits::INSTRUCTIONS);
    }

    pub fn begin_tick(&self, allowance: i64) {
        self.allowance.set(allowance);
        self.renew();
    }

    /// Gives the tick its allowance again, after the host's own work.
    pub fn renew(&self) {
        self.work.clear();
        self.left.set(self.allowance.get());
    }

    /// Lets a tick go on after an error. Each error halves the allowance, so that many endless loops take little longer
    /// than one.
    pub fn renew_by_half(&self) {
        self.begin_tick((self.allowance.get() / 2).max(MIN_ALLOWANCE));
    }

    /// Fails if the budget is spent, as does every later charge until the budget is renewed.
    #[inline]
    pub fn charge(&self, cost: i64) -> Result<()> {
        self.left.set(self.left.get().saturating_sub(cost).saturating_sub(self.work.take()));
        if self.left.get() > 0 { Ok(()) } else { Err(spent()) }
    }
}

#[cold]
fn spent() -> Error {
    invalid!("the script ran too long in one tick; is this an endless loop?")
}

/// Counts work against the budget of the run that a Lua state belongs to.
pub fn charge_budget(lua: &Lua, instructions: usize) {
    if let Some(work) = lua.app_data_ref::<WorkCounter>() {
        work.charge_budget(instructions);
    }
}

/// Has Lua call `callback` every [`HOOK_INTERVAL`] instructions, in the main thread and in each coroutine made later.
///
/// mlua's own hooks will not do. One that fails clears the stack of the function that it interrupted, which runs
/// that function's `__close` handlers while hooks are off, and so with no budget.
pub fn set_hook(lua: &Lua, callback: Function) -> mlua::Result<()> {
    /// Its address is the function's key in Lua's registry.
    static KEY: u8 = 0;

    unsafe extern "C-unwind" fn hook(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
        // SAFETY: Lua gives a hook free stack slots, and lets it raise errors. This frame has nothing to drop.
        unsafe {
            ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, (&raw const KEY).cast());
            ffi::lua_call(state, 0, 0);
        }
    }

    // SAFETY: the closure pops the one argument that it is given, and leaves nothing.
    unsafe {
        lua.exec_raw(callback, |state| {
            ffi::lua_rawsetp(state, ffi::LUA_REGISTRYINDEX, (&raw const KEY).cast());
            ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, HOOK_INTERVAL);
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::limits;
    use crate::engine::script::{Launch, Mode, Runtime};

    #[test]
    fn one_runs_work_is_not_charged_to_another() {
        let run = || Runtime::from_text(&Launch::demo(), Mode::Live, "scene.camera { name = 'a' }").unwrap();
        let busy = run();
        let mut other = run();
        other.skip_to(&busy.world(), busy.resting_callees());
        busy.world().scene.work.charge_budget(limits::INSTRUCTIONS as usize);
        assert!(other.host.charge(1).is_ok());
        assert!(busy.host.charge(1).is_err());

        other.world().scene.work.charge_budget(limits::INSTRUCTIONS as usize);
        assert!(other.host.charge(1).is_err());
    }
}
