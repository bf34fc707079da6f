//! The window: a script played live and reloaded on each save, with a timeline, an inspector and an outside view.
//!
//! Each part uses only those below it:
//!
//! | Part | Its job |
//! |---|---|
//! | this file | Runs winit's event loop |
//! | `app` | Decides when to simulate and when to draw |
//! | `input` | Routes each key, mouse and gamepad event |
//! | `gui` | Draws one frame, and carries out shortcuts |
//! | `layout` | Shows the panels in turn, and applies the commands of each |
//! | `picture` | Renders the scene |
//! | `panels` | Read the model, and return commands |
//! | `shortcuts` | The window's own keys |
//! | `model` | What is shown, the commands, and the writing of the script's source |
//! | `player` | Plays the script, with no display |
//! | `native`, `connection` | The system's window, and the connection to an X server |
//! | `notices`, `lua` | Messages for the user, and values as Lua source |

mod app;
mod connection;
mod gui;
mod input;
mod layout;
mod lua;
mod model;
mod native;
mod notices;
mod panels;
mod picture;
mod player;
mod shortcuts;

use std::sync::atomic::{AtomicBool, Ordering};

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use crate::authoring::render::Quality;
use crate::engine::error::{Error, invalid};
use crate::engine::playback::InputFile;
use crate::engine::script::{Fault, Launch};
use app::App;
use player::Player;
pub use player::Settings;

/// Plays a script until its window is closed, or `stop` is set.
pub fn open(launch: Launch, input: InputFile, settings: &Settings, stop: &AtomicBool) -> Result<(), Fault> {
    let event_loop = EventLoop::new().map_err(no_display_error)?;
    let mut handler = EventHandler {
        waiting_player: Some(Player::new(launch, input, settings)?),
        app: None,
        quality: settings.quality,
        stop,
        first_error: None,
    };
    let loop_result = connection::catch_loss(event_loop, |event_loop| event_loop.run_app_on_demand(&mut handler));
    handler.close();
    if let Some(error) = handler.first_error {
        return Err(error.into());
    }
    match loop_result {
        Some(Ok(())) => Ok(()),
        Some(Err(cause)) => Err(invalid!("the window has failed: {cause}").into()),
        None => Err(invalid!("{}", connection::LOSS_MESSAGE).into()),
    }
}

/// winit's own reason is given only if the environment names a display. Otherwise it would add nothing.
fn no_display_error(cause: EventLoopError) -> Error {
    let is_set = |variable: &str| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    let mut reason = String::new();
    if is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") {
        // winit's errors begin with the place in its own source.
        let cause = cause.to_string();
        let without_place = cause.split_once(": ").map_or(&*cause, |(_, rest)| rest);
        reason = format!(" ({without_place})");
    }
    invalid!("there is no display to open a window on{reason}. `shotcaller render SCRIPT -o a.png` needs none")
}

/// What winit calls.
struct EventHandler<'a> {
    /// A window can be made only once the event loop is running. Until then the player waits here.
    waiting_player: Option<Player>,
    app: Option<App>,
    quality: Option<Quality>,
    stop: &'a AtomicBool,
    first_error: Option<Error>,
}

impl EventHandler<'_> {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        // What fails after the display has gone is only a symptom of that.
        if !connection::is_lost() {
            self.first_error.get_or_insert(error);
        }
        event_loop.exit();
    }

    /// Writes the end of the recording, and closes the window.
    fn close(&mut self) {
        let Some(mut app) = self.app.take() else { return };
        if let Err(error) = app.write_recording() {
            self.first_error.get_or_insert(error);
        }
        if connection::is_lost() {
            // Dropping it would use the display.
            std::mem::forget(app);
        }
    }
}

impl ApplicationHandler for EventHandler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        // The wheel turns over a window that has no focus too.
        event_loop.listen_device_events(DeviceEvents::Always);
        let Some(player) = self.waiting_player.take() else { return };
        match App::open(event_loop, player, self.quality) {
            Ok(app) => self.app = Some(app),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if connection::is_lost() {
            return;
        }
        let Some(app) = &mut self.app else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                event_loop.exit();
                self.close();
            }
            WindowEvent::RedrawRequested => {
                if let Err(error) = app.redraw() {
                    self.fail(event_loop, error);
                }
            }
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                app.window_event(&event);
                app.resized();
            }
            _ => app.window_event(&event),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let Some(app) = &mut self.app {
            app.device_event(&event);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.stop.load(Ordering::SeqCst) || connection::is_lost() {
            event_loop.exit();
        } else if let Some(app) = &mut self.app {
            event_loop.set_control_flow(ControlFlow::WaitUntil(app.work_between_frames()));
        }
    }

    /// The OpenGL context and the clipboard must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close();
    }
}
