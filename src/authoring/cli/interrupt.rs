//! Ctrl-C. During a render it ends the process from the signal's own thread, so that it never waits for the script.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::delivery::Delivery;
use super::stop::INTERRUPTED_STATUS;
use crate::authoring::film::FilmWriter;
use crate::engine::error::{Result, invalid};

/// After a signal, the longest wait for a picture or an encoder that has stalled.
const STALL_LIMIT: Duration = Duration::from_secs(10);

/// What a render is writing. It is kept here so that a signal can drop it, which removes its unfinished files.
#[derive(Default)]
pub struct Unfinished {
    pub film: Option<FilmWriter>,
    pub delivery: Delivery,
}

static UNFINISHED: LazyLock<Mutex<Unfinished>> = LazyLock::new(Mutex::default);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// For a render: a signal removes the unfinished files, and ends the process.
pub fn exit_on_signal() -> Result<()> {
    on_signal(|| {
        INTERRUPTED.store(true, Ordering::SeqCst);
        std::thread::spawn(|| {
            std::thread::sleep(STALL_LIMIT);
            exit();
        });
        // The lock is held until the process has ended.
        let mut unfinished = lock();
        *unfinished = Unfinished::default();
        exit();
    })
}

/// For the window: a signal only sets the flag that this returns, so that the window can finish its recording and
/// close. A second signal ends the process at once.
pub fn flag_on_signal() -> Result<&'static AtomicBool> {
    on_signal(|| {
        let is_second = INTERRUPTED.swap(true, Ordering::SeqCst);
        if is_second {
            exit();
        }
    })?;
    Ok(&INTERRUPTED)
}

/// Locks what is being written. A signal waits for this lock, so hold it to draw and to write, and never to simulate.
///
/// Drawing needs it because an OpenGL driver may crash if the process exits in the middle of a call.
pub fn hold() -> MutexGuard<'static, Unfinished> {
    // After a signal this thread stands still, so that the signal's thread gets the lock and ends the process.
    while INTERRUPTED.load(Ordering::SeqCst) {
        std::thread::park();
    }
    lock()
}

fn lock() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn on_signal(handler: fn()) -> Result<()> {
    ctrlc::set_handler(handler).map_err(|cause| invalid!("cannot listen for signals: {cause}"))
}

fn exit() -> ! {
    std::process::exit(INTERRUPTED_STATUS.into())
}
