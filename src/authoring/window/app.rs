//! Shares the window's one thread between drawing, live ticks, replays and running ahead, and decides when a frame is
//! due.

use std::time::{Duration, Instant};

use glam::DVec3;
use winit::event::{DeviceEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;

use super::connection;
use super::gui::Gui;
use super::input::InputRouter;
use super::model::{Command, Gesture, Model};
use super::native::NativeWindow;
use super::player::Player;
use crate::authoring::render::Quality;
use crate::engine::error::{Result, invalid};

/// How often saves are looked for.
const POLL_PERIOD: Duration = Duration::from_millis(8);
/// Between two frames, live ticks or a replay get this many times what the last frame took to draw, within these
/// limits. So where drawing is slow, they still get their share.
const SIMULATION_PER_DRAW: u32 = 4;
const MIN_SIMULATION_SLICE: Duration = Duration::from_millis(25);
const MAX_SIMULATION_SLICE: Duration = Duration::from_millis(120);
/// The limits for running ahead, which matters less.
const MIN_RUN_AHEAD_SLICE: Duration = Duration::from_millis(5);
const MAX_RUN_AHEAD_SLICE: Duration = Duration::from_millis(80);
/// A slower frame than this flies a camera no further, so that a stall does not throw it away.
const MAX_FLIGHT_SECONDS: f64 = 0.25;
/// How fast the keys fly a piloted camera, in distances to its subject per second.
const PILOT_FLIGHT_SPEED: f64 = 0.6;

const OPENGL_ADVICE: &str = if cfg!(target_os = "linux") {
    "It needs OpenGL 3.3. On Debian and Ubuntu: \
     apt install libgl1 libgl1-mesa-dri libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0"
} else {
    "It needs OpenGL 3.3, which comes with the driver of this computer's graphics card."
};

pub struct App {
    input: InputRouter,
    gui: Gui,
    /// The least time between two frames.
    frame_period: Duration,
    last_frame_began: Instant,
    /// Whether the clock or a flying camera was moving when the last frame ended. Only then does the time since count.
    was_moving: bool,
}

impl App {
    pub fn open(event_loop: &ActiveEventLoop, mut player: Player, quality: Option<Quality>) -> Result<App> {
        let launch = player.playback.launch();
        let native = NativeWindow::open(event_loop, &format!("{} - shotcaller", launch.main), launch.size, quality)
            .map_err(|cause| invalid!("cannot open a window ({cause}). {OPENGL_ADVICE}"))?;
        player.notices.confirm("F1 lists the keys and the gestures");
        let mut app = App {
            input: InputRouter::default(),
            frame_period: native.frame_period(),
            gui: Gui::new(Model::new(player), native),
            last_frame_began: Instant::now(),
            was_moving: false,
        };
        app.resized();
        Ok(app)
    }

    pub fn resized(&mut self) {
        self.gui.resized();
        // The window may be on another monitor.
        self.frame_period = self.gui.native.frame_period();
    }

    pub fn window_event(&mut self, event: &WindowEvent) {
        self.input.window_event(&mut self.gui, event);
    }

    pub fn device_event(&mut self, event: &DeviceEvent) {
        self.input.device_event(&mut self.gui, event);
    }

    pub fn write_recording(&mut self) -> Result<()> {
        self.gui.model.player.write_recording()
    }

    fn player(&self) -> &Player {
        &self.gui.model.player
    }

    /// Does one slice of background work, and asks winit for a frame if one is due. Returns when to call it again.
    pub fn work_between_frames(&mut self) -> Instant {
        self.input.poll(&mut self.gui);
        self.poll_files_and_run_ahead();
        if self.player().expects_save() {
            return Instant::now() + POLL_PERIOD / 4;
        }
        // Until a replay ends or turns out slow, another frame would show nothing new and only delay it.
        if self.player().is_replaying() && !self.player().is_replay_slow() {
            self.continue_replay();
        }

        let now = Instant::now();
        let next_poll = now + POLL_PERIOD;
        let frame_due = self.next_frame_due(now);
        if frame_due.is_some_and(|due| due <= now) {
            self.gui.native.window.request_redraw();
            next_poll
        } else if self.player().is_replaying() || self.player().is_running_ahead() {
            now
        } else {
            frame_due.map_or(next_poll, |due| due.min(next_poll))
        }
    }

    fn poll_files_and_run_ahead(&mut self) {
        // Only a running clock has frames that running ahead must compete with.
        let fair_share = if self.player().is_running() { self.gui.draw_time / 2 } else { Duration::ZERO };
        let slice = fair_share.clamp(MIN_RUN_AHEAD_SLICE, MAX_RUN_AHEAD_SLICE);
        let player = &mut self.gui.model.player;
        let has_file_news = player.poll_files();
        let has_outline_news = player.run_ahead_until(Instant::now() + slice);
        if (has_file_news || has_outline_news) && !player.is_replaying() {
            self.gui.request_frame();
        }
    }

    fn continue_replay(&mut self) {
        let player = &mut self.gui.model.player;
        player.replay_until(Instant::now() + MIN_SIMULATION_SLICE);
        if player.is_replaying() {
            return;
        }
        // The replay's time does not count as played, so a save first shows the very frame that it was made on.
        if player.is_running() {
            self.was_moving = false;
        }
        self.gui.request_frame();
    }

    /// Returns None if no frame is needed.
    fn next_frame_due(&self, now: Instant) -> Option<Instant> {
        let earliest = self.last_frame_began + self.frame_period;
        if self.player().is_replay_slow() {
            Some(now)
        } else if self.is_moving() {
            Some(earliest)
        } else {
            self.gui.frame_wanted_at.map(|wanted| wanted.max(earliest))
        }
    }

    /// Moves the clock and any flying camera on, and draws a frame.
    pub fn redraw(&mut self) -> Result<()> {
        let now = Instant::now();
        let elapsed = if self.was_moving { now - self.last_frame_began } else { Duration::ZERO };
        let slice = (SIMULATION_PER_DRAW * self.gui.draw_time).clamp(MIN_SIMULATION_SLICE, MAX_SIMULATION_SLICE);
        let deadline = now + slice;

        let player = &mut self.gui.model.player;
        let was_replaying = player.is_replaying();
        player.replay_until(deadline);
        if !was_replaying {
            player.play(elapsed, deadline);
        }
        player.update_sound();
        self.fly_cameras(elapsed.as_secs_f64().min(MAX_FLIGHT_SECONDS));

        self.draw(deadline)?;
        self.input.update_grab(&mut self.gui);
        self.last_frame_began = now;
        self.was_moving = self.is_moving();
        Ok(())
    }

    fn draw(&mut self, deadline: Instant) -> Result<()> {
        self.gui.frame_wanted_at = None;
        let native = &self.gui.native;
        if native.size_in_points().is_none() {
            return Ok(());
        }
        if native.is_x11() && native.renderer.is_software() {
            // The process may end in here, so the recording is written first. A failure is reported by the
            // recording's own regular write.
            self.write_recording().ok();
            return connection::exit_if_display_lost(|| self.gui.draw_frame(deadline));
        }
        self.gui.draw_frame(deadline)
    }

    fn fly_cameras(&mut self, seconds: f64) {
        if let Some(outside) = &mut self.gui.model.outside {
            outside.fly(seconds, self.input.is_shift_held());
        }
        if self.is_flying_piloted_camera() {
            let gesture = Gesture::Fly(self.input.flight_direction() * seconds * PILOT_FLIGHT_SPEED);
            self.gui.model.apply(Command::Pilot(gesture));
        }
    }

    fn is_flying_piloted_camera(&self) -> bool {
        self.gui.model.pilot.is_some() && self.input.flight_direction() != DVec3::ZERO
    }

    /// Whether the picture changes by itself, and so needs a frame in each period.
    fn is_moving(&self) -> bool {
        let is_playing = self.player().is_running() && !self.player().is_replaying();
        let is_flying_outside = self.gui.model.outside.as_ref().is_some_and(|outside| outside.is_flying());
        is_playing || is_flying_outside || self.is_flying_piloted_camera()
    }
}
