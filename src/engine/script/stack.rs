//! Reads arguments from Lua's stack and pushes results on it, without the references that mlua makes for each value.
//!
//! Vectors, rotations, matrices and handles are userdata that this file makes. They hold `Copy` data and have no
//! finalizer, so the collector frees them as cheaply as tables.
//!
//! Why the unsafe code is sound:
//!
//! - **No Lua error is raised here**, so no `longjmp` crosses a Rust frame. No call below runs a metamethod, and Lua
//!   runs finalizers and coroutines in protected mode. That leaves failed allocations. So the limit on memory is lifted
//!   during a push and checked after it, and mlua aborts if the system itself has no memory.
//! - **mlua makes every callback**, so it is mlua that turns an `Err` or a panic into a Lua error, once Rust's frames
//!   have returned.
//! - **A userdata is read as the type that its metatable stands for.** Only this file gives those metatables to
//!   userdata, and scripts can reach neither them nor the debug library.
//! - **A [`Slot`] cannot outlive its value**, since it is only lent to a closure and nothing here pops below it.
//! - **There is room on the stack.** Lua gives a callback 20 free slots, of which its one result needs 4 at most.
//!   Whatever nests, or runs outside a callback, asks for room first.

use std::ffi::{c_int, c_void};

use glam::{DQuat, DVec3};
use mlua::state::RawLua;
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, RegistryKey, Table, Thread, Value as LuaValue, ffi};

use super::convert::{ENTRY_COST, serial};
use super::fault::error_from_value;
use super::host::Host;
use crate::engine::error::Result;
use crate::engine::value::{Object, Value};

/// The free slots that are asked for. One level of a nested table, and a value in it, take fewer.
const ROOM: c_int = 8;
/// No slot has this index. It stands for an argument that was not given.
const MISSING: c_int = 0;

/// A table that is also in Lua's registry, from where it is quick to push.
#[derive(Debug)]
pub struct RegisteredTable {
    pub table: Table,
    key: RegistryKey,
    address: *const c_void,
}

impl RegisteredTable {
    pub fn new(lua: &Lua, table: Table) -> mlua::Result<RegisteredTable> {
        Ok(RegisteredTable { key: lua.create_registry_value(&table)?, address: table.to_pointer(), table })
    }
}

/// The metatable of each type of userdata.
pub struct Metatables {
    pub vec3: RegisteredTable,
    pub quat: RegisteredTable,
    pub mat4: RegisteredTable,
    pub handle: RegisteredTable,
}

/// The stack of the coroutine that is running.
#[derive(Clone, Copy)]
pub struct Stack<'a> {
    pub lua: &'a Lua,
    state: *mut ffi::lua_State,
}

/// A value on the stack.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    stack: Stack<'a>,
    index: c_int,
}

/// What a slot holds. Unlike a [`Value`] it owns nothing, so it can stay in the processor's registers.
#[derive(Clone, Copy, PartialEq)]
pub enum Item<'a> {
    Nil,
    Bool(bool),
    Integer(i64),
    Number(f64),
    Vec3(DVec3),
    Quat(DQuat),
    /// Column by column.
    Mat4(&'a [f64; 16]),
    Handle(Object),
    String(&'a [u8]),
    Table,
    Other,
}

/// The arguments of a callback.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub stack: Stack<'a>,
    pub count: usize,
    first: c_int,
}

/// A callback's result, which is on top of the stack already.
pub struct Pushed(());

/// Where a callback's arguments lie, in the form in which mlua hands that over.
struct ArgumentPlace {
    state: *mut ffi::lua_State,
    count: c_int,
}

impl FromLuaMulti for ArgumentPlace {
    fn from_lua_multi(_: MultiValue, _: &Lua) -> mlua::Result<ArgumentPlace> {
        unreachable!("mlua gives a callback its arguments on the stack")
    }

    #[inline]
    unsafe fn from_stack_multi(count: c_int, raw: &RawLua) -> mlua::Result<ArgumentPlace> {
        Ok(ArgumentPlace { state: raw.state(), count })
    }
}

impl IntoLuaMulti for Pushed {
    fn into_lua_multi(self, _: &Lua) -> mlua::Result<MultiValue> {
        unreachable!("mlua takes a callback's results from the stack")
    }

    #[inline]
    unsafe fn push_into_stack_multi(self, _: &RawLua) -> mlua::Result<c_int> {
        Ok(1)
    }
}

/// Makes a Lua function that leaves its arguments on the stack.
pub fn create_callback<R: IntoLuaMulti>(
    lua: &Lua,
    body: impl Fn(Arguments) -> mlua::Result<R> + 'static,
) -> mlua::Result<Function> {
    lua.create_function(move |lua, ArgumentPlace { state, count }| {
        // SAFETY: it only reads the stack's height.
        let first = unsafe { ffi::lua_gettop(state) } - count + 1;
        body(Arguments { stack: Stack { lua, state }, count: count as usize, first })
    })
}

impl<'a> Arguments<'a> {
    /// The argument at an index from 0. One that was not given reads as nil.
    #[inline(always)]
    pub fn slot(&self, index: usize) -> Slot<'a> {
        Slot { stack: self.stack, index: if index < self.count { self.first + index as c_int } else { MISSING } }
    }
}

/// Lends a value to `read` as a slot.
pub fn with_slot<R>(lua: &Lua, value: &LuaValue, read: impl FnOnce(Slot) -> R) -> mlua::Result<R> {
    with_room(lua, |stack, raw| {
        // SAFETY: there is room for it.
        unsafe { raw.push_value(value) }?;
        Ok(read(stack.top()))
    })?
}

/// The value that `push` pushes.
pub fn make_value(lua: &Lua, push: impl FnOnce(Stack) -> Result<Pushed>) -> Result<LuaValue> {
    with_room(lua, |stack, raw| {
        push(stack)?;
        // SAFETY: `push` has pushed it.
        Ok(unsafe { raw.pop() }?)
    })?
}

/// Runs `work` with free slots, and then drops whatever it has left on the stack.
fn with_room<R>(lua: &Lua, work: impl FnOnce(Stack, &RawLua) -> R) -> mlua::Result<R> {
    lua.exec_raw_lua(|raw| {
        let stack = Stack { lua, state: raw.state() };
        stack.make_room(ROOM)?;
        let height = stack.top().index;
        let result = work(stack, raw);
        // SAFETY: the stack is at least that high.
        unsafe { ffi::lua_settop(stack.state, height) };
        Ok(result)
    })
}

/// Calls a function as the body of a coroutine, which can be used again if this succeeds. After an error, it keeps
/// the calls that led there.
pub fn call_in<R: FromLuaMulti>(
    lua: &Lua,
    thread: &Thread,
    function_and_arguments: impl IntoLuaMulti,
) -> mlua::Result<R> {
    let inner = Stack { lua, state: thread.state() };
    // SAFETY: values are moved only to a stack that has room for them. Lua refuses to resume a coroutine that is
    // running or has failed, and catches the errors of one that it does resume.
    with_room(lua, |outer, raw| unsafe {
        let count = function_and_arguments.push_into_stack_multi(raw)?;
        inner.make_room(count)?;
        ffi::lua_xmove(outer.state, inner.state, count);
        let mut result_count = 0;
        match ffi::lua_resume(inner.state, outer.state, count - 1, &mut result_count) {
            ffi::LUA_OK => {
                outer.make_room(result_count + ROOM)?;
                ffi::lua_xmove(inner.state, outer.state, result_count);
                R::from_stack_multi(result_count, raw)
            }
            ffi::LUA_YIELD => Err(mlua::Error::runtime("only a sequence or a task can yield")),
            ffi::LUA_ERRMEM => Err(mlua::Error::MemoryError(String::new())),
            _ => {
                ffi::lua_xmove(inner.state, outer.state, 1);
                Err(error_from_value(lua, raw.pop()?))
            }
        }
    })?
}

impl<'a> Slot<'a> {
    #[inline(always)]
    pub fn read(self, metatables: &Metatables) -> Item<'a> {
        let Slot { stack: Stack { state, .. }, index } = self;
        if index == MISSING {
            return Item::Nil;
        }
        // SAFETY: each value is read as its own type. A string's bytes stay in place while it is on the stack.
        unsafe {
            match ffi::lua_type(state, index) {
                ffi::LUA_TNIL => Item::Nil,
                ffi::LUA_TBOOLEAN => Item::Bool(ffi::lua_toboolean(state, index) != 0),
                ffi::LUA_TNUMBER if ffi::lua_isinteger(state, index) != 0 => {
                    Item::Integer(ffi::lua_tointeger(state, index))
                }
                ffi::LUA_TNUMBER => Item::Number(ffi::lua_tonumber(state, index)),
                ffi::LUA_TUSERDATA => self.read_userdata(metatables),
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let start = ffi::lua_tolstring(state, index, &mut length);
                    Item::String(std::slice::from_raw_parts(start.cast(), length))
                }
                ffi::LUA_TTABLE => Item::Table,
                _ => Item::Other,
            }
        }
    }

    #[inline(always)]
    fn read_userdata(self, metatables: &Metatables) -> Item<'a> {
        let metatable = self.metatable_address();
        // SAFETY: see the top of the file. Lua aligns a userdata for an `f64`, and never moves it.
        unsafe {
            let data = ffi::lua_touserdata(self.stack.state, self.index);
            if metatable == metatables.vec3.address {
                Item::Vec3(data.cast::<DVec3>().read_unaligned())
            } else if metatable == metatables.handle.address {
                Item::Handle(data.cast::<Object>().read_unaligned())
            } else if metatable == metatables.quat.address {
                Item::Quat(data.cast::<DQuat>().read_unaligned())
            } else if metatable == metatables.mat4.address {
                Item::Mat4(&*data.cast())
            } else {
                Item::Other
            }
        }
    }

    /// Null if it has no metatable.
    #[inline(always)]
    pub fn metatable_address(self) -> *const c_void {
        let state = self.stack.state;
        // SAFETY: it pops what it pushes.
        unsafe {
            if self.index == MISSING || ffi::lua_getmetatable(state, self.index) == 0 {
                return std::ptr::null();
            }
            let address = ffi::lua_topointer(state, -1);
            ffi::lua_pop(state, 1);
            address
        }
    }

    /// The same value as mlua holds it.
    pub fn to_lua(self) -> LuaValue {
        if self.index == MISSING {
            return LuaValue::Nil;
        }
        // SAFETY: it pops what it pushes.
        self.stack.lua.exec_raw_lua(|raw| unsafe {
            ffi::lua_pushvalue(self.stack.state, self.index);
            raw.pop_value()
        })
    }

    /// Calls `visit` with each key and value of a table, until it returns false. Returns whether it never did.
    ///
    /// `visit` must not add keys to the table, which could make Lua raise an error.
    pub fn all_entries(self, mut visit: impl FnMut(Slot, Slot) -> Result<bool>) -> Result<bool> {
        let Slot { stack, index } = self;
        stack.make_room(ROOM)?;
        let key = Slot { stack, index: stack.top().index + 1 };
        let value = Slot { stack, index: key.index + 1 };
        let mut outcome = Ok(true);
        // SAFETY: it is a table, and `lua_next` is given nil or the key that it last gave.
        unsafe {
            assert!(index != MISSING && ffi::lua_type(stack.state, index) == ffi::LUA_TTABLE);
            ffi::lua_pushnil(stack.state);
            while matches!(outcome, Ok(true)) && ffi::lua_next(stack.state, index) != 0 {
                outcome = visit(key, value);
                ffi::lua_settop(stack.state, key.index);
            }
            ffi::lua_settop(stack.state, key.index - 1);
        }
        outcome
    }
}

impl<'a> Stack<'a> {
    fn top(self) -> Slot<'a> {
        // SAFETY: it only reads the stack's height.
        Slot { stack: self, index: unsafe { ffi::lua_gettop(self.state) } }
    }

    fn make_room(self, slots: c_int) -> mlua::Result<()> {
        // SAFETY: this reports a failure, and does not raise it.
        if unsafe { ffi::lua_checkstack(self.state, slots) } != 0 { Ok(()) } else { Err(mlua::Error::StackError) }
    }

    /// Pushes what a table has under a key, unless that is nil.
    #[inline(always)]
    pub fn push_field(self, table: &RegisteredTable, key: Slot) -> Option<Pushed> {
        if key.index == MISSING {
            return None;
        }
        // SAFETY: the registry holds a table under that key.
        unsafe {
            ffi::lua_rawgeti(self.state, ffi::LUA_REGISTRYINDEX, table.key.id().into());
            ffi::lua_pushvalue(self.state, key.index);
            if ffi::lua_rawget(self.state, -2) == ffi::LUA_TNIL {
                ffi::lua_pop(self.state, 2);
                return None;
            }
        }
        Some(Pushed(()))
    }

    #[inline(always)]
    pub fn push(self, host: &Host, value: &Value) -> Result<Pushed> {
        let metatables = &host.bridge.metatables;
        // SAFETY: those that allocate do so with no limit.
        unsafe {
            match value {
                Value::Nil | Value::Opaque(_) => ffi::lua_pushnil(self.state),
                Value::Bool(flag) => ffi::lua_pushboolean(self.state, c_int::from(*flag)),
                Value::Integer(integer) => ffi::lua_pushinteger(self.state, *integer),
                Value::Number(number) => ffi::lua_pushnumber(self.state, *number),
                Value::Text(text) => self.push_text(host, text)?,
                Value::Vec3(vector) => self.push_userdata(host, &metatables.vec3, *vector)?,
                Value::Quat(quat) => self.push_userdata(host, &metatables.quat, *quat)?,
                Value::Mat4(matrix) => self.push_userdata(host, &metatables.mat4, matrix.to_cols_array())?,
                Value::Object(object) => self.push_handle(host, *object)?,
                Value::List(items) => self.push_list(host, items)?,
                Value::Record(fields) => return self.push_record(host, fields),
            }
        }
        Ok(Pushed(()))
    }

    /// Pushes a new handle, which is not the one that scripts get for the object.
    pub fn push_new_handle(self, host: &Host, object: Object) -> Result<Pushed> {
        // SAFETY: a handle holds an `Object`.
        unsafe { self.push_userdata(host, &host.bridge.metatables.handle, object) }?;
        Ok(Pushed(()))
    }

    /// Pushes a table with these fields.
    pub fn push_record(self, host: &Host, fields: &[(impl AsRef<str>, Value)]) -> Result<Pushed> {
        self.make_room(ROOM)?;
        // SAFETY: the table is under each key and value, and a string is a valid key.
        unsafe {
            self.allocate(host, || ffi::lua_createtable(self.state, 0, fields.len() as c_int))?;
            for (name, value) in fields {
                self.push_text(host, name.as_ref())?;
                self.push(host, value)?;
                self.allocate(host, || ffi::lua_rawset(self.state, -3))?;
            }
        }
        Ok(Pushed(()))
    }

    fn push_list(self, host: &Host, items: &[Value]) -> Result<()> {
        host.charge(ENTRY_COST * items.len() as i64)?;
        self.make_room(ROOM)?;
        // SAFETY: the table is under each item.
        unsafe {
            self.allocate(host, || ffi::lua_createtable(self.state, items.len() as c_int, 0))?;
            for (index, item) in (1..).zip(items) {
                self.push(host, item)?;
                self.allocate(host, || ffi::lua_rawseti(self.state, -2, index))?;
            }
        }
        Ok(())
    }

    fn push_text(self, host: &Host, text: &str) -> Result<()> {
        // SAFETY: Lua copies the bytes.
        self.allocate(host, || unsafe {
            ffi::lua_pushlstring(self.state, text.as_ptr().cast(), text.len());
        })
    }

    /// An object has only one handle, so that it can be compared and used as a key.
    fn push_handle(self, host: &Host, object: Object) -> Result<()> {
        // SAFETY: the registry holds the table of handles, which is removed again from under the handle.
        unsafe {
            if let Some(handle) = host.lua_stage_handle(object) {
                return Ok(self.lua.exec_raw_lua(|raw| raw.push_value(&handle))?);
            }
            ffi::lua_rawgeti(self.state, ffi::LUA_REGISTRYINDEX, host.bridge.handles.key.id().into());
            if ffi::lua_rawgeti(self.state, -1, serial(object)) == ffi::LUA_TNIL {
                ffi::lua_pop(self.state, 1);
                self.push_new_handle(host, object)?;
                ffi::lua_pushvalue(self.state, -1);
                self.allocate(host, || ffi::lua_rawseti(self.state, -3, serial(object)))?;
            }
            ffi::lua_replace(self.state, -2);
        }
        Ok(())
    }

    /// # Safety
    ///
    /// `T` must be the type that [`Slot::read_userdata`] reads for this metatable.
    #[inline]
    unsafe fn push_userdata<T: Copy>(self, host: &Host, metatable: &RegisteredTable, data: T) -> Result<()> {
        // SAFETY: the block has the size of a `T`.
        self.allocate(host, || unsafe {
            ffi::lua_newuserdatauv(self.state, size_of::<T>(), 0).cast::<T>().write_unaligned(data);
            ffi::lua_rawgeti(self.state, ffi::LUA_REGISTRYINDEX, metatable.key.id().into());
            ffi::lua_setmetatable(self.state, -2);
        })
    }

    /// Does something that allocates in such a way that Lua raises no error, and then checks the limit.
    #[inline(always)]
    fn allocate(self, host: &Host, work: impl FnOnce()) -> Result<()> {
        host.memory.without_limit(work);
        host.memory.check_limit(self.lua)
    }
}
