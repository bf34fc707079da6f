//! Turns the loss of an X display into an error.
//!
//! Left alone, Xlib ends the process on the spot and winit panics, whichever meets the loss first. Either way the end
//! of a recording would not be written. On Wayland the event loop returns an error by itself.

use std::ffi::{c_int, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};

use libloading::Library;
use winit::event_loop::EventLoop;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

type Display = *mut c_void;
type SetHandler = unsafe extern "C" fn(extern "C" fn(Display) -> c_int) -> *mut c_void;
type SetExitHandler = unsafe extern "C" fn(Display, extern "C" fn(Display, *mut c_void), *mut c_void);
type RoundTrip = unsafe extern "C" fn(Display, c_int) -> c_int;

pub const LOSS: &str = "the connection to the display was lost";

static LOST: AtomicBool = AtomicBool::new(false);
static IS_FATAL: AtomicBool = AtomicBool::new(false);

/// Runs a job that cannot outlive the display, so that its loss ends the process at once, with the usual error.
///
/// Mesa's software driver asks the server for the window's size as it draws, and overruns its buffer if no answer comes.
pub fn exit_if_display_lost<T>(job: impl FnOnce() -> T) -> T {
    IS_FATAL.store(true, Ordering::SeqCst);
    let done = job();
    IS_FATAL.store(false, Ordering::SeqCst);
    done
}

/// Once it is lost, nothing that uses the display may be called or dropped.
pub fn is_lost() -> bool {
    LOST.load(Ordering::SeqCst)
}

/// Calls `run` on the event loop. Returns None if the display was lost meanwhile.
pub fn guarded<T>(mut events: EventLoop<()>, run: impl FnOnce(&mut EventLoop<()>) -> T) -> Option<T> {
    let Some((display, round_trip)) = keep_xlib_from_exiting(&events) else { return Some(run(&mut events)) };
    let earlier = std::sync::Arc::new(panic::take_hook());
    let thread = std::thread::current().id();
    let report = earlier.clone();
    let display = display.expose_provenance();
    panic::set_hook(Box::new(move |info| {
        // winit also talks to the server past Xlib, which then learns of the loss only by trying.
        if std::thread::current().id() == thread {
            unsafe { round_trip(std::ptr::with_exposed_provenance_mut(display), 0) };
        }
        if !is_lost() {
            report(info);
        }
    }));
    let ran = panic::catch_unwind(AssertUnwindSafe(|| run(&mut events)));
    panic::set_hook(Box::new(move |info| earlier(info)));
    if is_lost() {
        std::mem::forget(events);
        return None;
    }
    Some(ran.unwrap_or_else(|cause| panic::resume_unwind(cause)))
}

/// Returns the display and `XSync`. It is None off X11, and with an Xlib older than 1.7, which always exits.
fn keep_xlib_from_exiting(events: &EventLoop<()>) -> Option<(Display, RoundTrip)> {
    extern "C" fn note(_: Display) -> c_int {
        LOST.store(true, Ordering::SeqCst);
        0
    }
    extern "C" fn carry_on(_: Display, _: *mut c_void) {
        if IS_FATAL.load(Ordering::SeqCst) {
            super::notices::say(format_args!("error: {LOSS}"));
            std::process::exit(1);
        }
    }

    let RawDisplayHandle::Xlib(handle) = events.display_handle().ok()?.as_raw() else { return None };
    let display = handle.display?.as_ptr();
    // The types are those in Xlib.h. winit has loaded the library already, and keeps it loaded.
    unsafe {
        let xlib = Library::new("libX11.so.6").ok()?;
        xlib.get::<SetExitHandler>(b"XSetIOErrorExitHandler").ok()?(display, carry_on, std::ptr::null_mut());
        xlib.get::<SetHandler>(b"XSetIOErrorHandler").ok()?(note);
        Some((display, *xlib.get::<RoundTrip>(b"XSync").ok()?))
    }
}
