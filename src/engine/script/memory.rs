//! Lua's memory: its limit, its garbage collection, and the order in which its tables and functions were made.

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::rc::Rc;

use mlua::{Lua, Table, Value as LuaValue, ffi};
use rustc_hash::FxHashMap;

use crate::engine::error::Result;
use crate::engine::limits;

/// The least growth, in bytes, that brings on a full collection. A small heap then stays in the processor's cache.
const MIN_GROWTH: usize = 1 << 20;
/// Blocks of up to this many bytes are kept for use again. That covers vectors, tables and most functions.
const MAX_SPARE_SIZE: usize = 128;
/// The sizes of those blocks are multiples of this. A string's may not be, and is then not kept.
const SPARE_SIZE_STEP: usize = 8;
/// The most bytes that are kept in blocks of one size: about what one collection frees.
const MAX_SPARE_BYTES: usize = MIN_GROWTH;

/// Wraps mlua's allocator, to count the bytes in use, to number each new table, function and coroutine, and to use
/// small blocks again.
pub struct Memory {
    mlua_allocator: ffi::lua_Alloc,
    mlua_data: *mut c_void,
    /// In bytes, as are the next two fields.
    used: Cell<usize>,
    limit: Cell<usize>,
    /// The use at which the next full collection is due.
    collect_at: Cell<usize>,
    /// Blocks that Lua has freed, in a list for each size. They do not count as used.
    spare: RefCell<[Vec<*mut c_void>; MAX_SPARE_SIZE / SPARE_SIZE_STEP + 1]>,
    /// The creation number of each living table, function and coroutine, by its address. A spare block keeps its entry,
    /// which is replaced if the block is used for one of those again, and is otherwise never read.
    numbers: RefCell<FxHashMap<usize, u64>>,
    last_number: Cell<u64>,
    last_library_number: Cell<u64>,
}

/// A Lua state whose allocations go through a [`Memory`].
pub struct MeteredLua {
    lua: Lua,
    pub memory: Rc<Memory>,
}

impl MeteredLua {
    pub fn new(lua: Lua) -> mlua::Result<MeteredLua> {
        // Only with a limit of its own does mlua expect an allocation to fail. This one is never reached.
        lua.set_memory_limit(usize::MAX)?;
        let mut mlua_data = std::ptr::null_mut();
        // SAFETY: it only reads the state's allocator.
        let mlua_allocator = lua.exec_raw_lua(|raw| unsafe { ffi::lua_getallocf(raw.state(), &mut mlua_data) });
        let memory = Rc::new(Memory {
            mlua_allocator,
            mlua_data,
            used: Cell::new(lua.used_memory()),
            limit: Cell::new(limits::LUA_BYTES),
            collect_at: Cell::new(MIN_GROWTH),
            spare: RefCell::default(),
            numbers: RefCell::default(),
            last_number: Cell::new(0),
            last_library_number: Cell::new(0),
        });
        let data = Rc::as_ptr(&memory).cast_mut().cast();
        // SAFETY: every block still comes from mlua's allocator, and `drop` puts that back before `memory` is freed.
        lua.exec_raw_lua(|raw| unsafe { ffi::lua_setallocf(raw.state(), allocate, data) });
        Ok(MeteredLua { lua, memory })
    }
}

impl std::ops::Deref for MeteredLua {
    type Target = Lua;

    fn deref(&self) -> &Lua {
        &self.lua
    }
}

impl Drop for MeteredLua {
    fn drop(&mut self) {
        let Memory { mlua_allocator, mlua_data, .. } = *self.memory;
        // SAFETY: these are what the state was made with.
        self.lua.exec_raw_lua(|raw| unsafe { ffi::lua_setallocf(raw.state(), mlua_allocator, mlua_data) });
        for (list, blocks) in self.memory.spare.take().into_iter().enumerate() {
            for block in blocks {
                // SAFETY: it is a block of this size from that allocator, and nothing uses it.
                unsafe { mlua_allocator(mlua_data, block, list * SPARE_SIZE_STEP, 0) };
            }
        }
    }
}

/// A `lua_Alloc`. For a new object, Lua passes its type in place of `old_size`.
unsafe extern "C" fn allocate(data: *mut c_void, block: *mut c_void, old_size: usize, new_size: usize) -> *mut c_void {
    // SAFETY: `MeteredLua` keeps it alive for as long as this is the allocator.
    let memory = unsafe { &*data.cast::<Memory>() };
    let freed = if block.is_null() { 0 } else { old_size };
    let used = (memory.used.get() - freed).saturating_add(new_size);
    if new_size > freed && used > memory.limit.get() {
        return std::ptr::null_mut();
    }
    let new_block = if new_size == 0 && (block.is_null() || memory.keep_spare(block, old_size)) {
        std::ptr::null_mut()
    } else if let Some(spare) = block.is_null().then(|| memory.take_spare(new_size)).flatten() {
        spare
    } else {
        // SAFETY: the arguments are Lua's own.
        let new_block = unsafe { (memory.mlua_allocator)(memory.mlua_data, block, old_size, new_size) };
        if new_size > 0 && new_block.is_null() {
            return new_block;
        }
        if !block.is_null() {
            memory.forget_number(block.addr());
        }
        new_block
    };
    memory.used.set(used);
    if block.is_null() && matches!(old_size as c_int, ffi::LUA_TTABLE | ffi::LUA_TFUNCTION | ffi::LUA_TTHREAD) {
        memory.give_number(new_block.addr());
    }
    new_block
}

/// Which list of spare blocks is for a size, if any is.
#[inline]
fn spare_list(size: usize) -> Option<usize> {
    (size <= MAX_SPARE_SIZE && size.is_multiple_of(SPARE_SIZE_STEP)).then_some(size / SPARE_SIZE_STEP)
}

impl Memory {
    /// Returns whether it has kept the block.
    #[inline]
    fn keep_spare(&self, block: *mut c_void, size: usize) -> bool {
        let Some(list) = spare_list(size) else { return false };
        let blocks = &mut self.spare.borrow_mut()[list];
        let has_room = blocks.len() * size < MAX_SPARE_BYTES;
        if has_room {
            blocks.push(block);
        }
        has_room
    }

    #[inline]
    fn take_spare(&self, size: usize) -> Option<*mut c_void> {
        self.spare.borrow_mut()[spare_list(size)?].pop()
    }

    /// Lua never resizes the block of a table, a function or a coroutine, so one that is resized holds none of those.
    #[inline(never)]
    fn forget_number(&self, address: usize) {
        self.numbers.borrow_mut().remove(&address);
    }

    #[inline(never)]
    fn give_number(&self, address: usize) {
        let number = self.last_number.get() + 1;
        self.last_number.set(number);
        self.numbers.borrow_mut().insert(address, number);
    }

    /// Numbers the tables and functions of the standard library and of the API, in the order of their names.
    ///
    /// The allocator cannot: some are older than it, and a C function may have no block of memory.
    pub fn number_library(&self, table: &Table) -> mlua::Result<()> {
        self.give_number(table.to_pointer().addr());
        let mut fields = table.pairs::<String, LuaValue>().collect::<mlua::Result<Vec<_>>>()?;
        fields.sort_by(|(name, _), (other_name, _)| name.cmp(other_name));
        for (_, value) in fields {
            match &value {
                LuaValue::Table(inner) if inner != table => self.number_library(inner)?,
                LuaValue::Function(function) => self.give_number(function.to_pointer().addr()),
                _ => {}
            }
        }
        self.last_library_number.set(self.last_number.get());
        Ok(())
    }

    /// No table or function that was there before the script ran has a higher creation number.
    pub fn last_library_number(&self) -> u64 {
        self.last_library_number.get()
    }

    /// Of two tables, functions or coroutines, the later one has the higher number. Any other value has 0.
    pub fn creation_number(&self, value: &LuaValue) -> u64 {
        let address = match value {
            LuaValue::Table(_) | LuaValue::Function(_) => value.to_pointer().addr(),
            // A coroutine's block begins with this much room for the host.
            LuaValue::Thread(_) => value.to_pointer().addr() - ffi::LUA_EXTRASPACE,
            _ => return 0,
        };
        self.numbers.borrow().get(&address).copied().unwrap_or_default()
    }

    /// In bytes.
    pub fn used(&self) -> usize {
        self.used.get()
    }

    /// Does the host's own work on the state, which must not fail for lack of the script's memory.
    #[inline(always)]
    pub fn without_limit<R>(&self, work: impl FnOnce() -> R) -> R {
        self.with_limit(usize::MAX, work)
    }

    /// Does some work with another limit, in bytes.
    #[inline(always)]
    pub fn with_limit<R>(&self, limit: usize, work: impl FnOnce() -> R) -> R {
        let usual_limit = self.limit.replace(limit);
        let result = work();
        self.limit.set(usual_limit);
        result
    }

    /// Fails if what has been allocated without the limit is over it, even after a collection.
    #[inline(always)]
    pub fn check_limit(&self, lua: &Lua) -> Result<()> {
        if self.used() <= self.limit.get() { Ok(()) } else { self.collect_to_limit(lua) }
    }

    #[cold]
    fn collect_to_limit(&self, lua: &Lua) -> Result<()> {
        lua.gc_collect()?;
        if self.used() <= self.limit.get() { Ok(()) } else { Err(mlua::Error::MemoryError(String::new()).into()) }
    }

    /// Keeps memory within three times what the script holds.
    ///
    /// Lua's collector alone does not, if a script catches error after error. mlua gives each a finalizer, so it is
    /// freed one cycle after it is found dead. Lua counts it as alive meanwhile, and so waits longer before each cycle
    /// than before the last.
    #[inline]
    pub fn collect_if_due(&self, lua: &Lua) -> mlua::Result<()> {
        if self.used() < self.collect_at.get() || !lua.gc_is_running() {
            return Ok(());
        }
        // The first cycle runs the finalizers, and the second frees their objects.
        lua.gc_collect()?;
        lua.gc_collect()?;
        let held = self.used();
        let growth = (2 * held).min(limits::LUA_BYTES.saturating_sub(held) / 2);
        self.collect_at.set(held + growth.max(MIN_GROWTH));
        Ok(())
    }
}
