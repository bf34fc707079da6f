//! The window: a script played live and reloaded on each save, with a timeline, an inspector and an outside view.

mod app;
mod commands;
mod connection;
mod desk;
mod editor;
mod gamepads;
mod handles;
mod input;
mod inspector;
mod keys;
mod lua;
mod mouse;
mod notices;
mod outside;
mod panels;
mod picture;
mod pilot;
mod player;
mod pointer;
mod screen;
mod timeline;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use crate::authoring::render::Quality;
use crate::engine::error::{Error, invalid};
use crate::engine::math::{Rate, Time};
use crate::engine::playback::InputFile;
use crate::engine::script::{Fault, Launch};
use app::App;
use player::Player;

pub struct Settings {
    /// The frame rate for stepping by frames, and for the time code.
    pub rate: Rate,
    /// None chooses by the driver.
    pub quality: Option<Quality>,
    pub from: Time,
    /// With it, the clock loops between the two.
    pub to: Option<Time>,
    pub paused: bool,
    /// Where the input is recorded.
    pub record: Option<PathBuf>,
}

/// Plays a script until its window is closed, or `stop` is set.
pub fn open(launch: Launch, input: InputFile, settings: &Settings, stop: &AtomicBool) -> Result<(), Fault> {
    let event_loop = EventLoop::new().map_err(|cause| {
        let is_named =
            ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| std::env::var_os(it).is_some_and(|it| !it.is_empty()));
        // winit's errors begin with the place in its own source.
        let cause = cause.to_string();
        let cause =
            if is_named { format!(" ({})", cause.split_once(": ").map_or(&*cause, |it| it.1)) } else { "".into() };
        invalid!("there is no display to open a window on{cause}. `shotcaller render SCRIPT -o a.png` needs none")
    })?;
    let waiting = Some(Player::new(launch, input, settings)?);
    let mut shell = Shell { waiting, app: None, quality: settings.quality, stop, failure: None };
    let ran = match connection::guarded(event_loop, |events| events.run_app_on_demand(&mut shell)) {
        Some(ran) => ran.map_err(|cause| invalid!("the window has failed: {cause}")),
        None => Err(invalid!("{}", connection::LOSS)),
    };
    shell.close();
    Ok(shell.failure.map_or(ran, Err)?)
}

/// What winit calls. A window can be made only once its loop is running.
struct Shell<'a> {
    waiting: Option<Player>,
    app: Option<App>,
    quality: Option<Quality>,
    stop: &'a AtomicBool,
    failure: Option<Error>,
}

impl Shell<'_> {
    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        // What fails after the display has gone is only a symptom of that.
        if !connection::is_lost() {
            self.failure.get_or_insert(error);
        }
        events.exit();
    }

    fn close(&mut self) {
        let Some(mut app) = self.app.take() else { return };
        self.failure = self.failure.take().or(app.player.write_recording().err());
        if connection::is_lost() {
            std::mem::forget(app);
        }
    }
}

impl ApplicationHandler for Shell<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        // The wheel turns over a window that has no focus too.
        events.listen_device_events(DeviceEvents::Always);
        match self.waiting.take().map(|player| App::open(events, player, self.quality)) {
            Some(Ok(app)) => self.app = Some(app),
            Some(Err(error)) => self.fail(events, error),
            None => {}
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(app) = self.app.as_mut().filter(|_| !connection::is_lost()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                events.exit();
                self.close();
            }
            WindowEvent::RedrawRequested => app.redraw().unwrap_or_else(|error| self.fail(events, error)),
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                app.window_input(&event);
                app.resized();
            }
            _ => app.window_input(&event),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.app.iter_mut().for_each(|app| app.device_input(&event));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.stop.load(Ordering::SeqCst) || connection::is_lost() {
            events.exit();
        } else if let Some(app) = &mut self.app {
            events.set_control_flow(ControlFlow::WaitUntil(app.idle()));
        }
    }

    /// The context and the clipboard must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.close();
    }
}
