//! Drives panels with egui's raw input and no display, and checks the commands that they return.

use std::time::{Duration, Instant};

use egui::{Event, Modifiers, PointerButton, Pos2, RawInput, Rect, Ui, pos2, vec2};
use glam::{DVec2, DVec3};
use tempfile::TempDir;

use super::error;
use super::handles::Handles;
use super::pilot::PilotInput;
use super::projection::Projection;
use super::timeline::Timeline;
use crate::authoring::render::theme;
use crate::authoring::window::model::{Command, Gesture, Model, TimelineChange};
use crate::authoring::window::player::{Direction, Player, Settings};
use crate::engine::math::Time;
use crate::engine::script::Launch;
use crate::engine::source_line::SourceLine;

const WINDOW: Rect = Rect::from_min_max(Pos2::ZERO, pos2(800.0, 450.0));

/// Two shots of four seconds each.
const TWO_SHOTS: &str = "local wide, close = scene.camera { name = 'wide' }, scene.camera { name = 'close' }
local length = 2
director.sequence('s', function()
  director.cut(wide) wait(4)
  director.cut(close) wait(2 * length)
end)
director.play('s')
";

/// A paused script with its outline, and an egui context to show panels in.
struct Fixture {
    model: Model,
    egui: egui::Context,
    folder: TempDir,
}

impl Fixture {
    fn new(script: &str) -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("main.lua"), script).unwrap();
        let rate = "24".parse().unwrap();
        let settings = Settings { rate, quality: None, from: Time::ZERO, to: None, paused: true, record: None };
        let mut player = Player::new(Launch::of(folder.path()).unwrap(), Vec::new().into(), &settings).unwrap();
        // Running ahead stops at the end of the sequence, long before this.
        player.run_ahead_until(Instant::now() + Duration::from_secs(3600));
        let egui = egui::Context::default();
        theme::apply(&egui);
        Fixture { model: Model::new(player), egui, folder }
    }

    /// Runs one frame with these events, and returns the commands of `show`.
    fn frame(&self, events: Vec<Event>, mut show: impl FnMut(&mut Ui, &Model) -> Vec<Command>) -> Vec<Command> {
        let input = RawInput { screen_rect: Some(WINDOW), events, ..RawInput::default() };
        let mut commands = Vec::new();
        let _ = self.egui.run_ui(input, |ui| commands.extend(show(ui, &self.model)));
        commands
    }

    fn timeline_frame(&self, timeline: &mut Timeline, events: Vec<Event>) -> Vec<Command> {
        self.frame(events, |ui, model| timeline.show(ui, model))
    }

    /// A timeline that has been laid out once, so that egui knows where its widgets are.
    fn timeline(&self) -> Timeline {
        let mut timeline = Timeline::default();
        assert_eq!(self.timeline_frame(&mut timeline, Vec::new()), []);
        timeline
    }

    fn script(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("main.lua")).unwrap()
    }
}

fn button(button: PointerButton, pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }
}

fn press(at: Pos2) -> Vec<Event> {
    vec![Event::PointerMoved(at), button(PointerButton::Primary, at, true)]
}

fn release(at: Pos2) -> Vec<Event> {
    vec![Event::PointerMoved(at), button(PointerButton::Primary, at, false)]
}

fn click(at: Pos2) -> Vec<Event> {
    [press(at), release(at)].concat()
}

fn drag(from: Pos2, to: Pos2) -> Vec<Event> {
    [press(from), release(to)].concat()
}

/// Where a moment of [`TWO_SHOTS`] is on the track of shots.
fn on_shots(seconds: f32) -> Pos2 {
    pos2(14.0 + 772.0 * seconds / 8.0, 400.0)
}

#[test]
fn holding_the_playhead_seeks_and_scrubs_until_the_release() {
    let fixture = Fixture::new(TWO_SHOTS);
    let mut timeline = fixture.timeline();
    let pressed = fixture.timeline_frame(&mut timeline, press(on_shots(1.0)));
    assert_eq!(pressed, [Command::Seek(Time::from_seconds(1.0)), Command::SetScrubbing(true)]);
    let dragged = fixture.timeline_frame(&mut timeline, vec![Event::PointerMoved(on_shots(3.0))]);
    assert_eq!(dragged, [Command::Seek(Time::from_seconds(3.0)), Command::SetScrubbing(true)]);
    let released = fixture.timeline_frame(&mut timeline, release(on_shots(6.0)));
    assert_eq!(released, [Command::Seek(Time::from_seconds(6.0)), Command::SetScrubbing(false)]);
}

#[test]
fn the_first_transport_button_steps_back_a_shot() {
    let fixture = Fixture::new(TWO_SHOTS);
    let commands = fixture.timeline_frame(&mut fixture.timeline(), click(pos2(28.0, 343.0)));
    assert_eq!(commands, [Command::StepShot(Direction::Backward)]);
}

#[test]
fn a_drag_of_a_shots_end_that_fits_in_one_frame_retimes_it() {
    let mut fixture = Fixture::new(TWO_SHOTS);
    let commands = fixture.timeline_frame(&mut fixture.timeline(), drag(on_shots(4.0), on_shots(5.5)));
    let [Command::WriteTimelineChange(TimelineChange::Length { length, .. })] = &commands[..] else {
        panic!("{commands:?}");
    };
    assert_eq!(*length, Time::from_seconds(5.5));
    assert_eq!(fixture.script(), TWO_SHOTS, "a panel writes nothing by itself");
    fixture.model.apply_all(commands);
    assert_eq!(fixture.script(), TWO_SHOTS.replace("wait(4)", "wait(5.5)"));
}

#[test]
fn a_cancelled_drag_neither_writes_nor_seeks() {
    let fixture = Fixture::new(TWO_SHOTS);
    let mut timeline = fixture.timeline();
    assert_eq!(fixture.timeline_frame(&mut timeline, press(on_shots(4.0))), []);
    assert_eq!(fixture.timeline_frame(&mut timeline, vec![Event::PointerMoved(on_shots(5.0))]), []);
    timeline.cancel();
    assert_eq!(fixture.timeline_frame(&mut timeline, release(on_shots(6.0))), []);
}

#[test]
fn a_drag_of_a_computed_end_says_why_it_fails_and_moves_the_playhead() {
    let fixture = Fixture::new(TWO_SHOTS);
    let mut timeline = fixture.timeline();
    assert_eq!(fixture.timeline_frame(&mut timeline, press(on_shots(7.98))), []);
    let commands = fixture.timeline_frame(&mut timeline, vec![Event::PointerMoved(on_shots(7.0))]);
    let [Command::ShowError(reason), Command::Seek(time), Command::SetScrubbing(true)] = &commands[..] else {
        panic!("{commands:?}");
    };
    assert!(reason.to_string().contains("main.lua:5"), "{reason}");
    assert_eq!(*time, Time::from_seconds(7.0));
}

#[test]
fn a_pilots_buttons_slide_and_orbit() {
    let fixture = Fixture::new(TWO_SHOTS);
    let start = pos2(400.0, 200.0);
    let mut events = drag(start, pos2(600.0, 200.0));
    events.push(button(PointerButton::Secondary, start, true));
    events.push(Event::PointerMoved(pos2(300.0, 200.0)));
    let mut pilot = PilotInput::default();
    let commands = fixture.frame(events, |ui, _| pilot.read(ui, WINDOW));
    let slide = Gesture::Slide(DVec2::new(0.25, 0.0));
    let orbit = Gesture::Orbit(DVec2::new(30.0, 0.0));
    assert_eq!(commands, [Command::Pilot(slide), Command::Pilot(orbit)]);
}

#[test]
fn a_click_selects_a_prop_and_its_arrow_snaps_it_to_the_grid_within_one_frame() {
    let script = "scene.camera { position = { 0, 0, 4 }, aim = { 0, 0, -4 } }\n\
        scene.sphere { position = { 0.1, 0.13, 0 } }\n";
    let mut fixture = Fixture::new(script);
    fixture.model.apply(Command::ToggleOutsideView);
    let camera = fixture.model.outside.as_ref().unwrap().state(WINDOW.aspect_ratio().into());
    let projection = Projection { camera, rect: WINDOW };
    let at_height = |metres: f64| projection.project(DVec3::new(0.1, metres, 0.0)).unwrap();
    // The arrow is taken 0.5 m above the sphere's centre, and lifted by 0.9 m.
    let events = [click(at_height(0.13)), drag(at_height(0.63), at_height(1.53))].concat();

    let input = RawInput { screen_rect: Some(WINDOW), events, modifiers: Modifiers::COMMAND, ..RawInput::default() };
    let mut handles = Handles::default();
    let mut all_commands = Vec::new();
    let _ = fixture.egui.run_ui(input, |ui| {
        for event in handles.pointer_events(ui, WINDOW) {
            let commands = handles.handle(event, ui, &projection, &fixture.model);
            all_commands.extend(commands.clone());
            fixture.model.apply_all(commands);
        }
    });
    assert!(matches!(all_commands[..], [Command::Select(_), .., Command::SetDraft(_), Command::WriteDraft]));
    assert_eq!(fixture.script(), script.replace("0.13", "1"));
}

#[test]
fn a_double_click_on_the_error_panel_opens_its_line() {
    let fixture = Fixture::new("local fine = 1\nerror('broken')\n");
    let show = |ui: &mut Ui, model: &Model| error::show(ui.ctx(), WINDOW, model);
    // egui measures a new floating panel in one frame, and places it in the next.
    assert_eq!(fixture.frame(Vec::new(), show), []);
    assert_eq!(fixture.frame(Vec::new(), show), []);
    let on_panel = WINDOW.center_bottom() - vec2(0.0, 24.0);
    assert_eq!(fixture.frame(click(on_panel), show), []);
    assert_eq!(fixture.frame(click(on_panel), show), [Command::OpenInEditor(SourceLine::new("main.lua", 2))]);
}
