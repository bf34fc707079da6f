//! All that a panel or a shortcut can ask of the model.

use std::ops::Range;

use super::draft::PropertyValue;
use super::pilot::Gesture;
use super::selection::Selection;
use super::source::{OptionChange, TimelineChange};
use crate::authoring::window::player::Direction;
use crate::engine::error::Error;
use crate::engine::input::Event;
use crate::engine::math::Time;
use crate::engine::source_line::SourceLine;
use crate::engine::value::NodeId;

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    // The clock and the script.
    Pause,
    TogglePause,
    Seek(Time),
    StepFrame(Direction),
    StepShot(Direction),
    SetSpeed(f64),
    /// Says whether the user is holding the playhead, which stops the clock.
    SetScrubbing(bool),
    ToggleLoop,
    /// Turns the loop on, over this range.
    LoopOver(Range<Time>),
    /// Sets the loop's range back to the whole sequence.
    ClearLoopRange,
    Restart,
    /// Gives the script a use of its GUI, or a change that lasts only for this run.
    SendToScript(Event),

    // What is shown.
    Select(Selection),
    ToggleGizmos,
    ToggleOutsideView,
    /// Points the outside view at the selected node.
    FrameSelection,

    // Piloting a camera.
    StartPiloting(NodeId),
    Pilot(Gesture),
    /// Stops piloting, and writes the framing to the script.
    KeepPiloted,
    /// Stops piloting, and forgets the framing.
    DropPiloted,

    // The script's source.
    /// Shows a value in the picture without writing it yet.
    SetDraft(PropertyValue),
    WriteDraft,
    /// Writes one point of a path, at the place that the draft has it.
    WriteDraftPoint {
        path: NodeId,
        index: usize,
    },
    DropDraft,
    WriteOption(OptionChange),
    WriteTimelineChange(TimelineChange),
    Undo,
    Redo,
    OpenInEditor(SourceLine),

    // Messages.
    ShowConfirmation(&'static str),
    ShowError(Error),
    /// Closes the error panel of a failed save.
    HideFailedSave,
}
