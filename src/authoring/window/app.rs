//! One turn of the window: when a picture is due, and the order in which the work for it is done.

use std::time::{Duration, Instant};

use glam::DVec3;
use winit::event_loop::ActiveEventLoop;

use super::input::Devices;
use super::panels::Panels;
use super::picture::{self, Picture};
use super::pilot::Gesture;
use super::player::Player;
use super::screen::Screen;
use crate::authoring::render::{Quality, widgets};
use crate::engine::error::{Result, invalid};

/// How often saves are looked for.
const POLL: Duration = Duration::from_millis(8);
/// The least and the most time that live ticks, or a replay, get between two pictures.
const SLICE: [Duration; 2] = [Duration::from_millis(25), Duration::from_millis(120)];
/// The least and the most time for running ahead, which matters less than live ticks or a replay.
const SURVEY_SLICE: [Duration; 2] = [Duration::from_millis(5), Duration::from_millis(80)];

const ADVICE: &str = if cfg!(target_os = "linux") {
    "It needs OpenGL 3.3. On Debian and Ubuntu: \
     apt install libgl1 libgl1-mesa-dri libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0"
} else {
    "It needs OpenGL 3.3, which comes with the driver of this computer's graphics card."
};

pub struct App {
    pub player: Player,
    pub devices: Devices,
    pub panels: Panels,
    pub picture: Picture,
    pub screen: Screen,
    period: Duration,
    /// When the last turn began, and whether the clock or the outside view was moving when it ended.
    last: (Instant, bool),
    /// What the last picture took. Where pictures are slow, other work needs longer slices to get its share.
    cost: Duration,
    /// When the GUI next needs a turn, if it does.
    due: Option<Instant>,
}

impl App {
    pub fn open(events: &ActiveEventLoop, mut player: Player, quality: Option<Quality>) -> Result<App> {
        let launch = player.playback.launch();
        let screen = Screen::open(events, &format!("{} - shotcaller", launch.main), launch.size, quality)
            .map_err(|cause| invalid!("cannot open a window ({cause}). {ADVICE}"))?;
        player.notices.show("F1 lists the keys and the gestures");
        let (devices, panels, picture) = Default::default();
        let period = screen.period();
        let now = Instant::now();
        let mut app = App {
            player,
            devices,
            panels,
            picture,
            screen,
            period,
            cost: Duration::ZERO,
            last: (now, false),
            due: Some(now),
        };
        app.resized();
        Ok(app)
    }

    pub fn resized(&mut self) {
        self.screen.resized();
        self.period = self.screen.period();
        self.screen.points().into_iter().for_each(|size| self.player.resize(size));
        self.repaint();
    }

    pub fn repaint(&mut self) {
        self.due = Some(self.last.0);
    }

    /// The way that the keys fly the camera that is being piloted.
    fn flight(&self) -> Option<DVec3> {
        Some(self.devices.flight()).filter(|way| self.panels.pilot.is_some() && *way != DVec3::ZERO)
    }

    fn is_moving(&self) -> bool {
        let plays = self.player.is_running() && !self.player.is_busy();
        plays || self.flight().is_some() || self.picture.outside.as_ref().is_some_and(|outside| outside.is_moving())
    }

    /// The work between pictures. Returns when to come back.
    pub fn idle(&mut self) -> Instant {
        self.poll_devices();
        // Only a running clock has pictures to compete with.
        let share = if self.player.is_running() { self.cost / 2 } else { Duration::ZERO };
        let slice = share.clamp(SURVEY_SLICE[0], SURVEY_SLICE[1]);
        if (self.player.watch() | self.player.look_ahead(Instant::now() + slice)) && !self.player.is_busy() {
            self.repaint();
        }
        if self.player.expects_save() {
            return Instant::now() + POLL / 4;
        }
        // Until a replay ends or is called slow, another picture would show nothing new and only delay it.
        if self.player.is_busy() && !self.player.is_slow() {
            self.player.work(Instant::now() + SLICE[0]);
            if !self.player.is_busy() {
                // A save's first picture is of the very frame that it was made on.
                self.last.1 &= !self.player.is_running();
                self.repaint();
            }
        }
        let now = Instant::now();
        let due = match self.due {
            _ if self.player.is_slow() => Some(now),
            _ if self.is_moving() => Some(self.last.0 + self.period),
            due => due.map(|due| due.max(self.last.0 + self.period)),
        };
        match due {
            Some(due) if due <= now => {
                self.screen.window.request_redraw();
                now + POLL
            }
            _ if self.player.is_busy() || self.player.is_looking_ahead() => now,
            due => due.map_or(now + POLL, |due| due.min(now + POLL)),
        }
    }

    pub fn redraw(&mut self) -> Result<()> {
        let now = Instant::now();
        let elapsed = if self.last.1 { now - self.last.0 } else { Duration::ZERO };
        let was_busy = self.player.is_busy();
        let deadline = now + (4 * self.cost).clamp(SLICE[0], SLICE[1]);
        self.player.work(deadline);
        if !was_busy {
            self.player.play(elapsed, deadline);
        }
        self.player.sound_out();
        if let Some(outside) = &mut self.picture.outside {
            outside.fly(elapsed.as_secs_f64().min(0.25), self.devices.holds_shift());
        }
        if let Some((way, pilot)) = self.flight().zip(self.panels.pilot.as_mut()) {
            let gesture = Gesture::Fly(way * elapsed.as_secs_f64().min(0.25) * 0.6);
            pilot.take(gesture, &mut self.player, &mut self.panels.desk);
        }
        self.due = None;
        match self.screen.points() {
            // The recording is written first. If that fails, its own schedule tells the user.
            Some(_) if self.screen.is_x11() && self.screen.renderer.is_software() => {
                self.player.write_recording().ok();
                super::connection::exit_if_display_lost(|| self.paint(deadline))?;
            }
            Some(_) => self.paint(deadline)?,
            None => {}
        }
        self.settle_grab();
        self.last = (now, self.is_moving());
        Ok(())
    }

    fn paint(&mut self, deadline: Instant) -> Result<()> {
        let world = self.player.playback.world();
        let revision = self.player.revision;
        let input = self.screen.input(world.screen.fonts(), widgets::texts(&world.screen.gui.widgets));
        drop(world);
        let outside = self.picture.outside.as_ref();
        let mut asked = None;
        let output =
            self.screen.egui.run_ui(input, |ui| asked = asked.or(self.panels.show(ui, &mut self.player, outside)));
        // A short seek that the panels have just begun is in this same picture.
        if Instant::now() < deadline {
            self.player.work(deadline);
        }
        if self.player.scrubbing || self.player.is_paused() {
            self.player.sound_out();
        }
        let began = Instant::now();
        if let Some(choices) = self.panels.timeline.choices() {
            picture::draw_choices(&mut self.screen, &self.player, choices, deadline);
        }
        self.picture.show(&mut self.screen, &mut self.player, &self.panels.desk, self.panels.picture);
        let wait = self.screen.finish(output).map_err(|cause| invalid!("cannot draw in the window: {cause}"))?;
        self.cost = began.elapsed();
        let wait = if revision == self.player.revision { wait } else { Duration::ZERO };
        // The end of a replay asks for a picture of its own.
        self.due = Instant::now().checked_add(wait).filter(|_| !self.player.is_busy());
        asked.into_iter().for_each(|command| self.command(command));
        Ok(())
    }
}
