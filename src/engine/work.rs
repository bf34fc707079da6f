//! The count of work that Rust does on a script's behalf, which is charged to the script's budget.

use std::cell::Cell;
use std::rc::Rc;

use crate::engine::limits;

/// Work whose size the caller cannot foresee, such as skinning a mesh for a cast, in Lua instructions' worth.
///
/// Each run has one, which its budget, its scene and its assets share. A clone adds to the same count.
#[derive(Debug, Clone, Default)]
pub struct WorkCounter(Rc<Cell<u64>>);

impl WorkCounter {
    #[inline]
    pub fn charge_budget(&self, instructions: usize) {
        self.0.set(self.0.get().saturating_add(instructions as u64));
    }

    /// Returns the count, and sets it to zero.
    #[inline]
    pub fn take(&self) -> i64 {
        self.0.take().min(limits::INSTRUCTIONS as u64) as i64
    }

    /// Sets the count to zero, after work that has a bound of its own and must not look like an endless loop.
    #[inline]
    pub fn clear(&self) {
        self.0.set(0);
    }
}

/// The count is no part of the state of whatever holds it.
impl PartialEq for WorkCounter {
    fn eq(&self, _: &WorkCounter) -> bool {
        true
    }
}
