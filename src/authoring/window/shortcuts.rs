//! What the window itself can be told to do, by a key or from its menu.

use winit::keyboard::KeyCode;

use super::app::App;
use super::pilot::Pilot;
use crate::engine::value::ViewId;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Command {
    Help,
    Inspector,
    Gizmos,
    Outside,
    Pilot,
    Keep,
    Drop,
    FrameChosen,
    DeletePoint,
    Undo,
    Redo,
    Restart,
    Pause,
    Step { forward: bool, by_shot: bool },
    Fold,
    Loop,
    FullScreen,
    Screenshot,
}

/// The number row, which with Ctrl and Alt stands for the F keys above it.
const ROWS: [(KeyCode, KeyCode); 12] = {
    use KeyCode::*;
    [
        (F1, Digit1),
        (F2, Digit2),
        (F3, Digit3),
        (F4, Digit4),
        (F5, Digit5),
        (F6, Digit6),
        (F7, Digit7),
        (F8, Digit8),
        (F9, Digit9),
        (F10, Digit0),
        (F11, Minus),
        (F12, Equal),
    ]
};

impl Command {
    /// The script gets every key that it has a name for, whatever that means here too.
    pub fn of_key(code: KeyCode, [ctrl, alt, shift]: [bool; 3]) -> Option<Command> {
        use Command::*;
        Some(match ROWS.iter().find(|row| ctrl && alt && row.1 == code).map_or(code, |row| row.0) {
            KeyCode::F1 => Help,
            KeyCode::F2 => Inspector,
            KeyCode::F3 => Gizmos,
            KeyCode::F4 if shift => Pilot,
            KeyCode::F4 => Outside,
            KeyCode::F5 => Restart,
            KeyCode::F6 => Pause,
            key @ (KeyCode::F7 | KeyCode::F8) => Step { forward: key == KeyCode::F8, by_shot: shift },
            KeyCode::F9 => Fold,
            KeyCode::F10 => Loop,
            KeyCode::F11 => FullScreen,
            KeyCode::F12 => Screenshot,
            KeyCode::Enter | KeyCode::NumpadEnter => Keep,
            KeyCode::Escape => Drop,
            KeyCode::KeyF => FrameChosen,
            KeyCode::Delete | KeyCode::Backspace => DeletePoint,
            _ => return None,
        })
    }

    /// Undo goes by the letter on the key, as it does in other programs.
    pub fn of_letter(letter: &str, [ctrl, _, shift]: [bool; 3]) -> Option<Command> {
        match &*letter.to_lowercase() {
            "z" if ctrl && !shift => Some(Command::Undo),
            "z" | "y" if ctrl => Some(Command::Redo),
            _ => None,
        }
    }
}

impl App {
    pub fn command(&mut self, command: Command) {
        let App { player, panels, picture, screen, .. } = self;
        let chosen = panels.inspector.chosen(&player.playback.world());
        // The plain keys mean something only while time stands, when the script does not hear them.
        let is_editing = picture.outside.is_some() && player.is_paused();
        match command {
            Command::Help => panels.help ^= true,
            Command::Inspector => panels.inspector.open ^= true,
            Command::Gizmos => picture.gizmos ^= true,
            Command::Outside => {
                panels.handles.cancel(&mut panels.desk);
                panels.pilot.take().into_iter().for_each(|_| panels.desk.drop_draft());
                picture.toggle_outside(&player.playback.world());
            }
            Command::Pilot if panels.pilot.is_none() => {
                let world = player.playback.world();
                let is_shown = panels.inspector.open || picture.outside.is_some();
                let camera = chosen
                    .filter(|id| is_shown && world.scene.camera(*id).is_some())
                    .or(world.live_camera(ViewId::MAIN));
                panels.pilot = camera.and_then(|id| Pilot::new(&world, id).ok());
                drop(world);
                match &panels.pilot {
                    Some(pilot) => {
                        panels.handles.cancel(&mut panels.desk);
                        panels.desk.drop_draft();
                        panels.desk.through = Some(pilot.camera.clone());
                        picture.outside = None;
                        player.pause();
                    }
                    None => player.notices.error("there is no camera to pilot"),
                }
            }
            Command::Pilot | Command::Keep => panels.pilot.take().into_iter().for_each(|_| panels.desk.keep(player)),
            Command::Drop => {
                panels.timeline.cancel();
                panels.handles.cancel(&mut panels.desk);
                panels.pilot.take().into_iter().for_each(|_| panels.desk.drop_draft());
            }
            Command::FrameChosen => {
                let world = player.playback.world();
                if let Some((outside, id)) = picture.outside.as_mut().zip(chosen).filter(|_| is_editing) {
                    outside.frame(&world, id, panels.handles.extent(&world, id));
                }
            }
            Command::DeletePoint if is_editing => panels.handles.delete(chosen, player, &mut panels.desk),
            Command::DeletePoint => {}
            Command::Undo | Command::Redo => panels.desk.undo(player, command == Command::Redo),
            Command::Restart => {
                player.restart();
                panels.inspector.forget_edits();
            }
            Command::Pause => player.toggle_pause(),
            Command::Step { forward, by_shot: true } => player.step_shot(forward),
            Command::Step { forward, by_shot: false } => player.step_frame(forward),
            Command::Fold => panels.timeline.folded ^= true,
            Command::Loop => player.toggle_loop(),
            Command::FullScreen => screen.toggle_fullscreen(),
            Command::Screenshot => match picture.screenshot(screen, player, &panels.desk) {
                Ok(path) => player.notices.note(format!("saved {}", path.display())),
                Err(error) => player.notices.error(error),
            },
        }
        if command == Command::Inspector && self.panels.inspector.open {
            self.devices.free();
        }
        self.repaint();
    }
}
