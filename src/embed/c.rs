//! The C interface. `hosts/c/shotcaller.h` declares it, and says what each function asks of its caller.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Deserialize;

use super::{Director, Settings};
use crate::engine::playback::{Cast, Hit, Physics};

/// What a `shotcaller *` points to.
pub struct Handle {
    /// It is borrowed during a step, which is how a call from within a callback is noticed.
    state: RefCell<HandleState>,
}

struct HandleState {
    /// None once it has panicked.
    director: Option<Director>,
    reloads_on_save: bool,
    /// The JSON of the last reply, with a zero at its end.
    reply: Vec<u8>,
}

/// The JSON that `shotcaller_open` takes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    size: Option<[u32; 2]>,
    seed: i64,
    sequence: Option<String>,
    nodes: Vec<String>,
    reload: bool,
    record_input: Option<String>,
    writes_storage: bool,
}

/// The header's `shotcaller_file`.
#[repr(C)]
pub struct CFile {
    name: *const c_char,
    bytes: *const u8,
    length: usize,
}

/// The header's `shotcaller_cast`.
#[repr(C)]
pub struct CCast {
    from: [f64; 3],
    to: [f64; 3],
    radius: f64,
    layers: u32,
    ignore_count: u32,
    ignore: *const *const c_char,
}

/// The header's `shotcaller_hit`.
#[repr(C)]
#[derive(Default)]
pub struct CHit {
    distance: f64,
    normal: [f64; 3],
}

type CastFn = unsafe extern "C" fn(user: *mut c_void, cast: *const CCast, hit: *mut CHit) -> i32;
type AnyResult<T> = Result<T, Box<dyn std::error::Error>>;

/// A game's physics as a C function, with the pointer that it wants back.
struct CPhysics {
    function: CastFn,
    user: *mut c_void,
}

impl Physics for CPhysics {
    fn cast(&mut self, cast: &Cast) -> Option<Hit> {
        let names: Vec<CString> = cast.ignore.iter().map(|name| c_string(name)).collect();
        let name_pointers: Vec<*const c_char> = names.iter().map(|name| name.as_ptr()).collect();
        let cast = CCast {
            from: cast.from,
            to: cast.to,
            radius: cast.radius,
            layers: cast.layers,
            ignore_count: name_pointers.len() as u32,
            ignore: name_pointers.as_ptr(),
        };
        let mut hit = CHit::default();
        // SAFETY: the cast, its names and the hit outlast the call.
        let has_hit = unsafe { (self.function)(self.user, &cast, &mut hit) } != 0;
        has_hit.then_some(Hit { distance: hit.distance, normal: hit.normal })
    }
}

thread_local! {
    /// What `shotcaller_error` returns.
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Runs `job` so that no panic crosses into C. If it fails, the cause is kept for `shotcaller_error`.
fn catching_errors<T>(job: impl FnOnce() -> AnyResult<T>) -> Option<T> {
    let result = catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| Err("shotcaller has failed within".into()));
    result.inspect_err(|error| LAST_ERROR.set(c_string(&error.to_string()))).ok()
}

/// `name` is the argument's, for errors.
///
/// # Safety
/// The pointer must be null, or lead to a string that ends in a zero and outlasts the result.
unsafe fn borrow_text<'a>(pointer: *const c_char, name: &str) -> AnyResult<&'a str> {
    if pointer.is_null() {
        return Err(format!("{name} is null").into());
    }
    Ok(unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| format!("{name} is not UTF-8"))?)
}

/// # Safety
/// The pointer must be null, or lead to `count` items that outlast the result.
unsafe fn borrow_slice<'a, T>(pointer: *const T, count: usize, name: &str) -> AnyResult<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if pointer.is_null() {
        return Err(format!("{name} is null").into());
    }
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// With no files, the script is read from the disk.
fn open_handle(script: &str, options: &str, files: Vec<(&str, &[u8])>) -> AnyResult<Handle> {
    let options: Options = serde_json::from_str(options).map_err(|error| format!("options: {error}"))?;
    let settings = Settings {
        size: options.size.unwrap_or(Settings::default().size),
        seed: options.seed as u64,
        sequence: options.sequence,
        writes_storage: options.writes_storage,
    };
    let mut director = if files.is_empty() {
        Director::load(script, settings)?
    } else {
        Director::from_memory(script, files, settings)?
    };
    director.watch_nodes(options.nodes);
    if let Some(file) = options.record_input {
        director.record(file)?;
    }
    let state = HandleState { director: Some(director), reloads_on_save: options.reload, reply: Vec::new() };
    Ok(Handle { state: RefCell::new(state) })
}

impl HandleState {
    /// Returns the reply, which lasts until the next step.
    fn step(&mut self, step: &str, physics: Option<&mut dyn Physics>) -> AnyResult<*const c_char> {
        // The director is put back only if nothing panics.
        let mut director = self.director.take().ok_or("this director has failed, and must be closed")?;
        if self.reloads_on_save {
            director.reload_or_report();
        }
        let reply = director.step_line(step.as_bytes(), physics);
        self.director = Some(director);
        self.reply.clear();
        reply.write_json(&mut self.reply);
        self.reply.push(0);
        Ok(self.reply.as_ptr().cast())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shotcaller_open(
    script: *const c_char,
    options: *const c_char,
    files: *const CFile,
    count: usize,
) -> *mut Handle {
    let handle = catching_errors(|| {
        // SAFETY: the header asks that each pointer is null or valid.
        let script = unsafe { borrow_text(script, "script")? };
        let options = unsafe { borrow_text(options, "options")? };
        let mut named_files = Vec::new();
        for file in unsafe { borrow_slice(files, count, "files")? } {
            let name = unsafe { borrow_text(file.name, "a file's name")? };
            let bytes = unsafe { borrow_slice(file.bytes, file.length, "a file")? };
            named_files.push((name, bytes));
        }
        open_handle(script, options, named_files)
    });
    handle.map_or(std::ptr::null_mut(), |handle| Box::into_raw(Box::new(handle)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shotcaller_step(
    handle: *mut Handle,
    step: *const c_char,
    cast: Option<CastFn>,
    user: *mut c_void,
) -> *const c_char {
    let reply = catching_errors(|| {
        // SAFETY: the header asks that each pointer is null or valid.
        let handle = unsafe { handle.as_ref() }.ok_or("director is null")?;
        let step = unsafe { borrow_text(step, "step")? };
        let mut state = handle.state.try_borrow_mut().map_err(|_| "a step cannot be run from within a cast")?;
        match cast {
            Some(function) => state.step(step, Some(&mut CPhysics { function, user })),
            None => state.step(step, None),
        }
    });
    reply.unwrap_or(std::ptr::null())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shotcaller_close(handle: *mut Handle) {
    catching_errors(|| {
        // SAFETY: the header asks for null, or for a director that has not been closed.
        if let Some(open) = unsafe { handle.as_ref() } {
            open.state.try_borrow_mut().map_err(|_| "a director cannot be closed from within a cast")?;
            drop(unsafe { Box::from_raw(handle) });
        }
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn shotcaller_error() -> *const c_char {
    LAST_ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use std::ptr::{null, null_mut};

    use super::*;

    fn open(script: &CStr, options: *const c_char) -> *mut Handle {
        let file = CFile { name: c"main.lua".as_ptr(), bytes: script.as_ptr().cast(), length: script.count_bytes() };
        unsafe { shotcaller_open(file.name, options, &file, 1) }
    }

    #[track_caller]
    fn assert_refused<T>(result: *const T, cause: &str) {
        let error = unsafe { CStr::from_ptr(shotcaller_error()) }.to_str().unwrap();
        assert!(result.is_null() && error.contains(cause), "{error}");
    }

    #[test]
    fn a_null_or_garbled_argument_is_an_error() {
        assert_refused(open(c"", null()), "options is null");
        assert_refused(open(c"", c"{\"sede\": 1}".as_ptr()), "unknown field `sede`");
        assert_refused(open(c"\nerror('no')", c"{}".as_ptr()), "main.lua:2: no");
        let director = open(c"", c"{}".as_ptr());
        unsafe {
            assert_refused(shotcaller_open(c"\xff".as_ptr(), c"{}".as_ptr(), null(), 0), "script is not UTF-8");
            assert_refused(shotcaller_open(c"main.lua".as_ptr(), c"{}".as_ptr(), null(), 2), "files is null");
            assert_refused(shotcaller_step(null_mut(), c"{}".as_ptr(), None, null_mut()), "director is null");
            assert_refused(shotcaller_step(director, null(), None, null_mut()), "step is null");
            assert_refused(shotcaller_step(director, c"\xff".as_ptr(), None, null_mut()), "step is not UTF-8");
            shotcaller_close(null_mut());
            shotcaller_close(director);
        }
    }

    #[test]
    fn a_callback_can_neither_step_nor_close_its_director() {
        unsafe extern "C" fn meddle(director: *mut c_void, _: *const CCast, hit: *mut CHit) -> i32 {
            unsafe {
                shotcaller_close(director.cast());
                let is_refused = shotcaller_step(director.cast(), c"{}".as_ptr(), None, null_mut()).is_null();
                (*hit).distance = 2.5;
                is_refused.into()
            }
        }
        let script = c"local game = require('game')
            game.on('look', function() game.emit('saw', scene.raycast({ 0, 0, 0 }, { 0, 0, 9 }).distance) end)";
        let director = open(script, c"{}".as_ptr());
        let step = cr#"{"dt": 0.01, "events": [{"event": "look"}]}"#;
        let reply = unsafe { CStr::from_ptr(shotcaller_step(director, step.as_ptr(), Some(meddle), director.cast())) };
        assert!(reply.to_str().unwrap().contains(r#"{"emit":"saw","value":2.5}"#), "{reply:?}");
        unsafe { shotcaller_close(director) };
    }

    #[test]
    fn a_panic_becomes_an_error() {
        assert_refused(catching_errors::<*const u8>(|| panic!("within")).unwrap_or(null()), "has failed");
    }
}
