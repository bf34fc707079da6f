//! `jump_cut`, `crossed_line` and `short_shot`: the rules about how one shot follows another.

use crate::engine::framing::ShotMeasure;
use crate::engine::math::Time;

const MIN_SHOT_SECONDS: f64 = 0.5;

pub fn jump_cut(before: &ShotMeasure, after: &ShotMeasure) -> Option<String> {
    let degrees = before.jump_cut_to(after)?;
    Some(format!(
        "the cut moves only {degrees:.0} degrees round the same subject, at much the same size; move 30 or more, or \
         change the size"
    ))
}

pub fn crossed_line(before: &ShotMeasure, after: &ShotMeasure) -> Option<String> {
    if !before.crosses_line_to(after) {
        return None;
    }
    Some(
        "the cut crosses the line of action, so left and right swap; stay on one side, or move across within a shot"
            .into(),
    )
}

pub fn short_shot(length: Time) -> Option<String> {
    let seconds = length.seconds();
    if seconds >= MIN_SHOT_SECONDS {
        return None;
    }
    Some(format!("the shot lasts only {seconds:.2} s; hold it for half a second or more, or drop it"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::authoring::check::rules::testing::world_of;

    /// A shot of a ball, from an angle round it. The line of action lies at ±90 degrees.
    fn shot(degrees: f64, distance: f64) -> ShotMeasure {
        let script = format!(
            "local ball, angle = scene.sphere {{}}, math.rad({degrees})
            director.line({{ -1, 0, 0 }}, {{ 1, 0, 0 }})
            scene.camera {{ position = vec3(math.sin(angle), 0, math.cos(angle)) * {distance}, aim = ball }}"
        );
        world_of(&script).measure_main_view()
    }

    #[test]
    fn a_cut_must_move_30_degrees() {
        assert!(jump_cut(&shot(0.0, 5.0), &shot(29.0, 5.0)).unwrap().contains("only 29 degrees"));
        assert_eq!(jump_cut(&shot(0.0, 5.0), &shot(31.0, 5.0)), None);
    }

    #[test]
    fn a_cut_on_one_axis_must_change_the_size_enough() {
        assert!(jump_cut(&shot(0.0, 5.0), &shot(0.0, 6.9)).is_some());
        assert_eq!(jump_cut(&shot(0.0, 5.0), &shot(0.0, 7.1)), None);
    }

    #[test]
    fn a_cut_may_go_onto_the_line_but_not_over_it() {
        assert!(crossed_line(&shot(0.0, 5.0), &shot(93.0, 5.0)).is_some());
        assert_eq!(crossed_line(&shot(0.0, 5.0), &shot(92.0, 5.0)), None);
    }

    #[test]
    fn a_shot_must_last_half_a_second() {
        assert!(short_shot(Time::from_seconds(0.5) - Time::TICK).unwrap().contains("0.49 s"));
        assert_eq!(short_shot(Time::from_seconds(0.5)), None);
    }
}
