//! `jump_cut`, `crossed_line` and `short_shot`: the rules about one shot against the next.

use crate::engine::framing::ShotMeasure;
use crate::engine::math::Time;

const SHORTEST: f64 = 0.5;

pub fn jump_cut(before: &ShotMeasure, after: &ShotMeasure) -> Option<String> {
    let angle = before.jump_cut_to(after)?;
    Some(format!(
        "the cut moves only {angle:.0} degrees round the same subject, at much the same size; move 30 or more, or change the size"
    ))
}

pub fn crossed_line(before: &ShotMeasure, after: &ShotMeasure) -> Option<String> {
    before.crosses_line_to(after).then(|| {
        "the cut crosses the line of action, so left and right swap; stay on one side, or move across within a shot"
            .into()
    })
}

pub fn short_shot(length: Time) -> Option<String> {
    let seconds = length.seconds();
    (seconds < SHORTEST)
        .then(|| format!("the shot lasts only {seconds:.2} s; hold it for half a second or more, or drop it"))
}
