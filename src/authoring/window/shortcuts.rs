//! What the window itself can be told to do, by a key or from its menu, and the keys for that.

use winit::keyboard::KeyCode;

use super::player::Direction;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shortcut {
    Help,
    Inspector,
    Gizmos,
    OutsideView,
    /// Starts piloting, or else keeps the piloted framing.
    Pilot,
    /// Keeps the piloted framing.
    Keep,
    /// Drops any drag and any piloted framing.
    Cancel,
    FrameSelection,
    DeletePoint,
    Undo,
    Redo,
    Restart,
    Pause,
    StepFrame(Direction),
    StepShot(Direction),
    FoldTimeline,
    Loop,
    FullScreen,
    Screenshot,
}

#[derive(Clone, Copy)]
pub struct Modifiers {
    /// On a Mac, Command counts too.
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
}

impl Shortcut {
    /// The shortcut of a key, by its place on the keyboard.
    pub fn of_key(code: KeyCode, held: Modifiers) -> Option<Shortcut> {
        let code = if held.ctrl && held.alt { function_key_above(code) } else { code };
        let shortcut = match code {
            KeyCode::F1 => Shortcut::Help,
            KeyCode::F2 => Shortcut::Inspector,
            KeyCode::F3 => Shortcut::Gizmos,
            KeyCode::F4 if held.shift => Shortcut::Pilot,
            KeyCode::F4 => Shortcut::OutsideView,
            KeyCode::F5 => Shortcut::Restart,
            KeyCode::F6 => Shortcut::Pause,
            KeyCode::F7 if held.shift => Shortcut::StepShot(Direction::Backward),
            KeyCode::F7 => Shortcut::StepFrame(Direction::Backward),
            KeyCode::F8 if held.shift => Shortcut::StepShot(Direction::Forward),
            KeyCode::F8 => Shortcut::StepFrame(Direction::Forward),
            KeyCode::F9 => Shortcut::FoldTimeline,
            KeyCode::F10 => Shortcut::Loop,
            KeyCode::F11 => Shortcut::FullScreen,
            KeyCode::F12 => Shortcut::Screenshot,
            KeyCode::Enter | KeyCode::NumpadEnter => Shortcut::Keep,
            KeyCode::Escape => Shortcut::Cancel,
            KeyCode::KeyF => Shortcut::FrameSelection,
            KeyCode::Delete | KeyCode::Backspace => Shortcut::DeletePoint,
            _ => return None,
        };
        Some(shortcut)
    }

    /// Undo and redo go by the letter on the key, as they do in other programs.
    pub fn of_letter(letter: &str, held: Modifiers) -> Option<Shortcut> {
        match &*letter.to_lowercase() {
            "z" if held.ctrl && !held.shift => Some(Shortcut::Undo),
            "z" | "y" if held.ctrl => Some(Shortcut::Redo),
            _ => None,
        }
    }

    /// Whether holding its key repeats it.
    pub fn repeats(self) -> bool {
        matches!(self, Shortcut::StepFrame(_) | Shortcut::StepShot(_))
    }
}

/// With Ctrl and Alt, the number row stands for the F keys. Any other key stays itself.
fn function_key_above(code: KeyCode) -> KeyCode {
    match code {
        KeyCode::Digit1 => KeyCode::F1,
        KeyCode::Digit2 => KeyCode::F2,
        KeyCode::Digit3 => KeyCode::F3,
        KeyCode::Digit4 => KeyCode::F4,
        KeyCode::Digit5 => KeyCode::F5,
        KeyCode::Digit6 => KeyCode::F6,
        KeyCode::Digit7 => KeyCode::F7,
        KeyCode::Digit8 => KeyCode::F8,
        KeyCode::Digit9 => KeyCode::F9,
        KeyCode::Digit0 => KeyCode::F10,
        KeyCode::Minus => KeyCode::F11,
        KeyCode::Equal => KeyCode::F12,
        other => other,
    }
}
