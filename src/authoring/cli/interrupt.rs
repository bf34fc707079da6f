//! Ctrl-C during a render. It ends the process from the signal's own thread, so that it never waits for the script.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::authoring::film::Film;
use crate::engine::error::{Result, invalid};
use crate::engine::files::Delivery;

/// How long a picture or an encoder that has stalled is waited for.
const PATIENCE: Duration = Duration::from_secs(10);

/// What is being written. It is kept here so that a signal can drop it, which removes its unfinished files.
#[derive(Default)]
pub struct Unfinished {
    pub film: Option<Film>,
    pub delivery: Delivery,
}

static UNFINISHED: LazyLock<Mutex<Unfinished>> = LazyLock::new(Mutex::default);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn listen() -> Result<()> {
    let interrupt = || {
        INTERRUPTED.store(true, Ordering::SeqCst);
        std::thread::spawn(|| {
            std::thread::sleep(PATIENCE);
            std::process::exit(130);
        });
        let mut held = lock();
        *held = Unfinished::default();
        std::process::exit(130);
    };
    ctrlc::set_handler(interrupt).map_err(|cause| invalid!("cannot listen for signals: {cause}"))
}

/// The place for what is being written. A signal waits while it is held, so hold it to draw and to write, and never to simulate.
///
/// Drawing needs it because an OpenGL driver may crash if the process exits in the middle of a call.
pub fn hold() -> MutexGuard<'static, Unfinished> {
    // After a signal this thread stands still, so that the other gets the lock and ends the process.
    while INTERRUPTED.load(Ordering::SeqCst) {
        std::thread::park();
    }
    lock()
}

fn lock() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}
