//! Turns the loss of an X display into an error.
//!
//! Left alone, Xlib ends the process on the spot and winit panics, whichever meets the loss first. Either way the end
//! of a recording would not be written. On Wayland the event loop returns an error by itself.

use std::ffi::{c_int, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use libloading::Library;
use winit::event_loop::EventLoop;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

use super::notices::print_line;

// These are the types in Xlib.h.
type Display = *mut c_void;
type XSetIOErrorHandler = unsafe extern "C" fn(extern "C" fn(Display) -> c_int) -> *mut c_void;
type XSetIOErrorExitHandler = unsafe extern "C" fn(Display, extern "C" fn(Display, *mut c_void), *mut c_void);
type XSync = unsafe extern "C" fn(Display, c_int) -> c_int;

pub const LOSS_MESSAGE: &str = "the connection to the display was lost";

static IS_LOST: AtomicBool = AtomicBool::new(false);
static EXITS_ON_LOSS: AtomicBool = AtomicBool::new(false);

/// Once the display is lost, nothing that uses it may be called or dropped.
pub fn is_lost() -> bool {
    IS_LOST.load(Ordering::SeqCst)
}

/// Runs a job that cannot outlive the display. A loss during it ends the process at once, with the usual error.
///
/// Drawing with Mesa's software driver is such a job. It asks the server for the window's size, and overruns its
/// buffer if no answer comes.
pub fn exit_if_display_lost<T>(job: impl FnOnce() -> T) -> T {
    EXITS_ON_LOSS.store(true, Ordering::SeqCst);
    let result = job();
    EXITS_ON_LOSS.store(false, Ordering::SeqCst);
    result
}

/// Calls `run` on the event loop. Returns None if the display was lost meanwhile.
pub fn catch_loss<T>(mut event_loop: EventLoop<()>, run: impl FnOnce(&mut EventLoop<()>) -> T) -> Option<T> {
    let Some(connection) = Connection::install_handlers(&event_loop) else { return Some(run(&mut event_loop)) };

    // A panic that the loss caused is not printed.
    let usual_hook = Arc::new(panic::take_hook());
    let print_panic = usual_hook.clone();
    let window_thread = std::thread::current().id();
    panic::set_hook(Box::new(move |info| {
        if std::thread::current().id() == window_thread {
            connection.probe();
        }
        if !is_lost() {
            print_panic(info);
        }
    }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| run(&mut event_loop)));
    panic::set_hook(Box::new(move |info| usual_hook(info)));

    if is_lost() {
        std::mem::forget(event_loop);
        return None;
    }
    match outcome {
        Ok(result) => Some(result),
        Err(cause) => panic::resume_unwind(cause),
    }
}

struct Connection {
    /// Xlib's pointer as a number, since a panic hook must be `Send`.
    display_address: usize,
    sync: XSync,
}

impl Connection {
    /// Keeps Xlib from exiting on a loss. Returns None off X11, and with an Xlib older than 1.7, which always exits.
    fn install_handlers(event_loop: &EventLoop<()>) -> Option<Connection> {
        let RawDisplayHandle::Xlib(handle) = event_loop.display_handle().ok()?.as_raw() else { return None };
        let display = handle.display?.as_ptr();
        // winit has loaded the library already, and keeps it loaded.
        unsafe {
            let xlib = Library::new("libX11.so.6").ok()?;
            let set_exit_handler = xlib.get::<XSetIOErrorExitHandler>(b"XSetIOErrorExitHandler").ok()?;
            set_exit_handler(display, in_place_of_exit, std::ptr::null_mut());
            let set_error_handler = xlib.get::<XSetIOErrorHandler>(b"XSetIOErrorHandler").ok()?;
            set_error_handler(on_io_error);
            let sync = *xlib.get::<XSync>(b"XSync").ok()?;
            Some(Connection { display_address: display.expose_provenance(), sync })
        }
    }

    /// Makes a round trip to the server. winit also talks to the server without Xlib, and when it meets a loss that
    /// way, Xlib learns of it only by trying.
    fn probe(&self) {
        unsafe { (self.sync)(std::ptr::with_exposed_provenance_mut(self.display_address), 0) };
    }
}

extern "C" fn on_io_error(_: Display) -> c_int {
    IS_LOST.store(true, Ordering::SeqCst);
    0
}

/// Xlib calls this after [`on_io_error`], and carries on if it returns.
extern "C" fn in_place_of_exit(_: Display, _: *mut c_void) {
    if EXITS_ON_LOSS.load(Ordering::SeqCst) {
        print_line(format_args!("error: {LOSS_MESSAGE}"));
        std::process::exit(1);
    }
}
