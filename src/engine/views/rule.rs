//! The rules of cinematography that `check` knows, which a script may allow a shot to break.

use crate::engine::value::choice;

choice!(
    /// One kind of finding.
    Rule {
        SubjectOffScreen = "subject_off_screen",
        SubjectHidden = "subject_hidden",
        InsideGeometry = "inside_geometry",
        Pop = "pop",
        JumpCut = "jump_cut",
        CrossedLine = "crossed_line",
        ShortShot = "short_shot",
        MissingCue = "missing_cue",
        CroppedHead = "cropped_head",
        SubtitleTooFast = "subtitle_too_fast",
    }
);
