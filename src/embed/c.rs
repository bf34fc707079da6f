//! The C interface. `hosts/c/shotcaller.h` declares it, and says what each function asks of its caller.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Deserialize;

use crate::embed::{Director, Settings};
use crate::engine::playback::{Cast, Hit, Physics};

/// What a `shotcaller *` points to. The cell is borrowed during a step, which is how a call from a callback is noticed.
pub struct Handle(RefCell<State>);

struct State {
    /// None once it has panicked.
    director: Option<Director>,
    reloads: bool,
    /// The last reply, with a zero at its end.
    reply: Vec<u8>,
}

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

#[repr(C)]
pub struct File {
    name: *const c_char,
    bytes: *const u8,
    length: usize,
}

#[repr(C)]
pub struct CCast {
    from: [f64; 3],
    to: [f64; 3],
    radius: f64,
    layers: u32,
    ignore_count: u32,
    ignore: *const *const c_char,
}

#[repr(C)]
#[derive(Default)]
pub struct CHit {
    distance: f64,
    normal: [f64; 3],
}

type CastFn = unsafe extern "C" fn(user: *mut c_void, cast: *const CCast, hit: *mut CHit) -> i32;
type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Runs `job` so that no panic crosses into C. If it fails, the cause is kept for `shotcaller_error`.
fn guarded<T>(job: impl FnOnce() -> Outcome<T>) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| Err("shotcaller has failed within".into()));
    outcome.inspect_err(|error| ERROR.set(c_string(&error.to_string()))).ok()
}

/// # Safety
/// The pointer must be null, or lead to a string that ends in a zero and outlasts the result.
unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    if pointer.is_null() {
        return Err(format!("{name} is null").into());
    }
    Ok(unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| format!("{name} is not UTF-8"))?)
}

/// # Safety
/// The pointer must be null, or lead to `count` items that outlast the result.
unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    match (pointer.is_null(), count) {
        (_, 0) => Ok(&[]),
        (true, _) => Err(format!("{name} is null").into()),
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, count) }),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shotcaller_open(
    script: *const c_char,
    options: *const c_char,
    files: *const File,
    count: usize,
) -> *mut Handle {
    let open = || {
        // SAFETY: the header asks this of each pointer.
        let (script, options, files) =
            unsafe { (text(script, "script")?, text(options, "options")?, items(files, count, "files")?) };
        let read =
            |file: &File| unsafe { Ok((text(file.name, "a file's name")?, items(file.bytes, file.length, "a file")?)) };
        let files = files.iter().map(read).collect::<Outcome<Vec<_>>>()?;
        let options: Options = serde_json::from_str(options).map_err(|error| format!("options: {error}"))?;
        let Options { size, seed, sequence, nodes, reload, record_input, writes_storage } = options;
        let settings =
            Settings { size: size.unwrap_or(Settings::default().size), seed: seed as u64, sequence, writes_storage };
        let mut director = if files.is_empty() {
            Director::load(script, settings)
        } else {
            Director::from_memory(script, files, settings)
        }?;
        director.watch_nodes(nodes);
        record_input.map(|file| director.record(file)).transpose()?;
        Ok(Handle(RefCell::new(State { director: Some(director), reloads: reload, reply: Vec::new() })))
    };
    guarded(open).map_or(std::ptr::null_mut(), |handle| Box::into_raw(Box::new(handle)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shotcaller_step(
    handle: *mut Handle,
    step: *const c_char,
    cast: Option<CastFn>,
    user: *mut c_void,
) -> *const c_char {
    let run = || {
        // SAFETY: the header asks this of each pointer.
        let (handle, step) = unsafe { (handle.as_ref().ok_or("director is null")?, text(step, "step")?) };
        let state = &mut *handle.0.try_borrow_mut().map_err(|_| "a step cannot be run from within a cast")?;
        // It is put back only if nothing panics.
        let mut director = state.director.take().ok_or("this director has failed, and must be closed")?;
        if state.reloads {
            director.take_save();
        }
        let mut physics = cast.map(|function| move |cast: &Cast| ask(function, user, cast));
        let reply = director.step_line(step.as_bytes(), physics.as_mut().map(|it| it as &mut dyn Physics));
        state.director = Some(director);
        state.reply.clear();
        reply.write_json(&mut state.reply);
        state.reply.push(0);
        Ok(state.reply.as_ptr().cast())
    };
    guarded(run).unwrap_or(std::ptr::null())
}

fn ask(function: CastFn, user: *mut c_void, cast: &Cast) -> Option<Hit> {
    let names: Vec<CString> = cast.ignore.iter().map(|name| c_string(name)).collect();
    let ignore: Vec<*const c_char> = names.iter().map(|name| name.as_ptr()).collect();
    let Cast { from, to, radius, layers, .. } = *cast;
    let mut hit = CHit::default();
    let cast = CCast { from, to, radius, layers, ignore_count: ignore.len() as u32, ignore: ignore.as_ptr() };
    // SAFETY: both pointers, and the names, outlast the call.
    let has_hit = unsafe { function(user, &cast, &mut hit) } != 0;
    has_hit.then_some(Hit { distance: hit.distance, normal: hit.normal })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shotcaller_close(handle: *mut Handle) {
    guarded(|| {
        // SAFETY: the header asks for null, or for a director that has not been closed.
        if let Some(open) = unsafe { handle.as_ref() } {
            open.0.try_borrow_mut().map_err(|_| "a director cannot be closed from within a cast")?;
            drop(unsafe { Box::from_raw(handle) });
        }
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn shotcaller_error() -> *const c_char {
    ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use std::ptr::{null, null_mut};

    use super::*;

    fn open(script: &CStr, options: *const c_char) -> *mut Handle {
        let file = File { name: c"main.lua".as_ptr(), bytes: script.as_ptr().cast(), length: script.count_bytes() };
        unsafe { shotcaller_open(file.name, options, &file, 1) }
    }

    #[track_caller]
    fn is_refused<T>(result: *const T, cause: &str) {
        let error = unsafe { CStr::from_ptr(shotcaller_error()) }.to_str().unwrap();
        assert!(result.is_null() && error.contains(cause), "{error}");
    }

    #[test]
    fn a_null_or_garbled_argument_is_an_error() {
        is_refused(open(c"", null()), "options is null");
        is_refused(open(c"", c"{\"sede\": 1}".as_ptr()), "unknown field `sede`");
        is_refused(open(c"\nerror('no')", c"{}".as_ptr()), "main.lua:2: no");
        let director = open(c"", c"{}".as_ptr());
        unsafe {
            is_refused(shotcaller_open(c"\xff".as_ptr(), c"{}".as_ptr(), null(), 0), "script is not UTF-8");
            is_refused(shotcaller_open(c"main.lua".as_ptr(), c"{}".as_ptr(), null(), 2), "files is null");
            is_refused(shotcaller_step(null_mut(), c"{}".as_ptr(), None, null_mut()), "director is null");
            is_refused(shotcaller_step(director, null(), None, null_mut()), "step is null");
            is_refused(shotcaller_step(director, c"\xff".as_ptr(), None, null_mut()), "step is not UTF-8");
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
        let (director, step) = (open(script, c"{}".as_ptr()), cr#"{"dt": 0.01, "events": [{"event": "look"}]}"#);
        let reply = unsafe { CStr::from_ptr(shotcaller_step(director, step.as_ptr(), Some(meddle), director.cast())) };
        assert!(reply.to_str().unwrap().contains(r#"{"emit":"saw","value":2.5}"#), "{reply:?}");
        unsafe { shotcaller_close(director) };
    }

    #[test]
    fn a_panic_becomes_an_error() {
        is_refused(guarded::<*const u8>(|| panic!("within")).unwrap_or(null()), "has failed");
    }
}
