//! `subject_off_screen`, `subject_hidden` and `cropped_head`.

use crate::engine::framing::{ShotMeasure, Subject};
use crate::engine::scene::Scene;
use crate::engine::world::World;

fn name(scene: &Scene, subject: &Subject) -> String {
    subject.actor.map_or("the point that the camera aims at".into(), |actor| format!("'{}'", scene[actor].name()))
}

pub fn off_screen(world: &World, look: &ShotMeasure) -> Option<String> {
    let scene = &world.scene;
    let state = &look.viewpoint.state;
    let lost = look.subject_off_screen(&world.scene)?;
    if state.to_screen(lost.point).z > state.optics.far {
        return Some(format!("{} is beyond the far plane; raise the camera's `far`", name(scene, lost)));
    }
    Some(format!("{} is out of the picture; aim at it, widen the lens, or use less damping", name(scene, lost)))
}

pub fn hidden(world: &World, look: &ShotMeasure) -> Option<String> {
    let (subject, blocker) =
        look.hidden_subjects(world.surroundings()).find_map(|(subject, hit)| Some((subject, hit.node?)))?;
    let (name, blocker) = (name(&world.scene, subject), super::geometry::name(&world.scene, blocker));
    Some(format!("{name} is hidden by {blocker}; move the camera, or {}", super::geometry::avoiding(world, look)))
}

pub fn cropped_head(world: &World, look: &ShotMeasure) -> Option<String> {
    let name = world.scene[look.cropped_actor(&world.scene)?].name();
    Some(format!("the top of the head of '{name}' is cut off; put it lower in the picture, or go in to a close-up"))
}
