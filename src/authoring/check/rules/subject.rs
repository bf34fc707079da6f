//! `subject_off_screen`, `subject_hidden` and `cropped_head`: the rules about seeing what a shot is of.

use super::geometry::{avoidance_advice, describe_solid};
use crate::engine::framing::{ShotMeasure, Subject};
use crate::engine::scene::Scene;
use crate::engine::world::World;

pub fn off_screen(world: &World, measure: &ShotMeasure) -> Option<String> {
    let subject = measure.subject_off_screen(&world.scene)?;
    let name = describe_subject(&world.scene, subject);
    let state = &measure.viewpoint.state;
    if state.to_screen(subject.point).z > state.optics.far {
        Some(format!("{name} is beyond the far plane; raise the camera's `far`"))
    } else {
        Some(format!("{name} is out of the picture; aim at it, widen the lens, or use less damping"))
    }
}

pub fn hidden(world: &World, measure: &ShotMeasure) -> Option<String> {
    let mut hidden = measure.hidden_subjects(world.surroundings());
    let (subject, blocker) = hidden.find_map(|(subject, hit)| Some((subject, hit.node?)))?;
    if is_avoid_waiting(world, measure) {
        return None;
    }
    let name = describe_subject(&world.scene, subject);
    let blocker = describe_solid(&world.scene, blocker);
    let advice = avoidance_advice(world, measure);
    Some(format!("{name} is hidden by {blocker}; move the camera, or {advice}"))
}

pub fn cropped_head(world: &World, measure: &ShotMeasure) -> Option<String> {
    let actor = measure.cropped_actor(&world.scene)?;
    let name = world.scene[actor].name();
    Some(format!("the top of the head of '{name}' is cut off; put it lower in the picture, or go in to a close-up"))
}

/// Whether the camera's `avoid` has seen the blocker, and is waiting out its `min_time` on purpose.
fn is_avoid_waiting(world: &World, measure: &ShotMeasure) -> bool {
    measure.viewpoint.camera.is_some_and(|camera| world.cameras.avoid_log.is_waiting(camera, world.scene.epoch()))
}

fn describe_subject(scene: &Scene, subject: &Subject) -> String {
    match subject.actor {
        Some(actor) => format!("'{}'", scene[actor].name()),
        None => "the point that the camera aims at".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::authoring::check::rules::testing::world_of;

    fn apply(rule: fn(&World, &ShotMeasure) -> Option<String>, script: &str) -> Option<String> {
        let world = world_of(script);
        rule(&world, &world.measure_main_view())
    }

    #[test]
    fn a_subject_must_be_within_the_picture() {
        // At 5 m, the top of a 90-degree picture is 5 m up.
        let at_height = |y: f64| apply(off_screen, &format!("scene.camera {{ fov = 90, subject = {{ 0, {y}, -5 }} }}"));
        assert!(at_height(5.1).unwrap().contains("out of the picture"));
        assert_eq!(at_height(4.9), None);
    }

    #[test]
    fn a_subject_must_be_nearer_than_the_far_plane() {
        let at_depth = |z: f64| apply(off_screen, &format!("scene.camera {{ far = 10, aim = {{ 0, 0, -{z} }} }}"));
        assert!(at_depth(10.1).unwrap().contains("beyond the far plane"));
        assert_eq!(at_depth(9.9), None);
    }

    fn behind_wall(options: &str) -> Option<String> {
        let script = format!(
            "scene.camera {{ position = {{ 0, 0, 6 }}, aim = scene.sphere {{ name = 'ball' }} }}
            scene.box {{ name = 'wall', size = {{ 4, 4, 0.1 }}, {options} }}"
        );
        apply(hidden, &script)
    }

    #[test]
    fn a_subject_is_hidden_only_if_all_of_it_is() {
        let message = behind_wall("position = { 1.5, 0, 3 }").unwrap();
        assert_eq!(message, "'ball' is hidden by 'wall'; move the camera, or add rigs.avoid to its rig");
        assert_eq!(behind_wall("position = { 1.95, 0, 3 }"), None);
    }

    #[test]
    fn a_faint_shape_hides_nothing() {
        assert!(behind_wall("position = { 0, 0, 3 }, opacity = 0.61").is_some());
        assert_eq!(behind_wall("position = { 0, 0, 3 }, opacity = 0.59"), None);
    }

    /// A capsule whose top is 2 m up, in a level picture that reaches `distance` above and below the camera.
    fn framed(camera_height: f64, distance: f64) -> Option<String> {
        let script = format!(
            "local actor = scene.capsule {{ name = 'actor', position = {{ 0, 1, 0 }}, size = {{ 0.2, 2, 0.2 }} }}
            scene.camera {{ position = {{ 0, {camera_height}, {distance} }}, fov = 90, subject = actor }}"
        );
        apply(cropped_head, &script)
    }

    #[test]
    fn the_top_of_a_head_must_be_in_the_picture() {
        assert!(framed(0.95, 1.0).unwrap().contains("'actor' is cut off"));
        assert_eq!(framed(1.05, 1.0), None);
    }

    #[test]
    fn a_close_up_may_crop_a_head() {
        assert!(framed(1.3, 0.55).is_some());
        assert_eq!(framed(1.3, 0.45), None);
    }
}
