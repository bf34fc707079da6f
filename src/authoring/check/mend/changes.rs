//! The changes of a camera's options that may mend a finding, smallest first.

use glam::{DAffine3, DQuat, DVec3};

use crate::engine::lens::CameraState;
use crate::engine::math::{portable, rotation, wrap_angle};
use crate::engine::scene::Reframing;
use crate::engine::value::{NodeId, Object, Plain, Value};
use crate::engine::views::Rule;
use crate::engine::world::World;

/// Degrees round the subject, each to both sides. They go further than a shot's `avoid` does, since they can cross the line.
const WIDE_TURNS: [f64; 4] = [110.0, 135.0, 160.0, 180.0];
/// A single is not turned further than this many degrees from the front of its actor.
const MAX_FROM_FRONT: f64 = 80.0;
/// Heights in the picture to try for a subject that is cropped, or off screen.
const EYE_LEVELS: [f64; 3] = [0.75, 0.66, 0.55];
/// The factor by which a shot's size changes as a last resort. It is enough to end a jump cut.
const SIZE_FACTOR: f64 = 1.6;
/// Metres by which a camera with no subject is moved.
const STEPS: [f64; 4] = [0.25, 0.5, 1.0, 2.0];
/// The factors by which a camera that stays in its place gets a shorter lens.
const WIDENINGS_IN_PLACE: [f64; 2] = [1.2, 1.45];

/// Options and their new values, which are written together.
pub type NewOptions = Vec<(&'static str, Value)>;

/// `given` is the table of options that the camera was made with.
pub fn changes_to_try(world: &World, id: NodeId, given: &Value, rule: Rule) -> Vec<NewOptions> {
    let (Some(camera), Some(shot)) = (world.scene.camera(id), world.measure_camera(id)) else { return Vec::new() };
    let mut reframings = shot.reframings();
    // The first is no change.
    reframings.remove(0);
    for turn in WIDE_TURNS {
        reframings.extend([turn, -turn].map(|azimuth| Reframing { azimuth, ..Reframing::default() }));
    }
    if matches!(rule, Rule::JumpCut | Rule::CrossedLine) {
        reframings.retain(|reframing| reframing.azimuth != 0.0);
    }

    let is_shot = camera.shot.is_some();
    let gives = |option: &str| !given.field(option).is_nil();
    let faulty = FaultyCamera { world, id, rule, has_fov: gives("fov") || !(is_shot || gives("focal_length")) };
    if is_shot {
        faulty.changes_of_shot(&reframings, given.field("on").to::<NodeId>().is_ok())
    } else if camera.rig.is_empty() && camera.player.is_none() {
        faulty.changes_of_placed_camera(&reframings, &shot.viewpoint.state)
    } else {
        // A rig or a file moves it, and no option is known to help.
        Vec::new()
    }
}

struct FaultyCamera<'a> {
    world: &'a World,
    id: NodeId,
    rule: Rule,
    /// Whether its lens is written as a `fov`, and not as a `focal_length`.
    has_fov: bool,
}

impl FaultyCamera<'_> {
    fn get(&self, option: &str) -> Value {
        self.world.get(Object::Node(self.id), option).unwrap_or_default()
    }

    fn number(&self, option: &str) -> Option<f64> {
        self.get(option).as_number()
    }

    fn is_subject_cut_off(&self) -> bool {
        matches!(self.rule, Rule::CroppedHead | Rule::SubjectOffScreen)
    }

    /// The option for a lens that is shorter by a factor. None if that is no change.
    fn shorter_lens(&self, widening: f64) -> Option<(&'static str, Value)> {
        if widening == 1.0 {
            return None;
        }
        if self.has_fov {
            let slope = portable::tan(self.number("fov")?.to_radians() / 2.0);
            let fov = 2.0 * portable::atan(slope * widening).to_degrees();
            Some(("fov", round_to(1.0, fov).value()))
        } else {
            Some(("focal_length", round_to(1.0, self.number("focal_length")? / widening).value()))
        }
    }

    /// For a camera that `shots` made. One that `is_of_one_actor` must go on showing the face.
    fn changes_of_shot(&self, reframings: &[Reframing], is_of_one_actor: bool) -> Vec<NewOptions> {
        let mut simple = Vec::new();
        if self.rule == Rule::CrossedLine {
            simple.extend(self.number("azimuth").map(|azimuth| ("azimuth", (0.0 - azimuth).value())));
            simple.extend(["left", "right"].map(|side| ("side", Value::Text(side.into()))));
        }
        if self.is_subject_cut_off()
            && let Ok([x, _]) = self.get("screen").to::<[f64; 2]>()
        {
            let x = round_to(0.01, x.clamp(0.2, 0.8));
            simple.extend(EYE_LEVELS.map(|y| ("screen", [x, y].value())));
        }
        simple.retain(|(option, _)| self.world.has_property(Object::Node(self.id), option));
        let mut changes: Vec<NewOptions> = simple.into_iter().map(|option| vec![option]).collect();

        let azimuth = self.number("azimuth").filter(|_| is_of_one_actor);
        for reframing in reframings {
            let loses_face =
                azimuth.is_some_and(|now| wrap_angle(now + reframing.azimuth).abs() > now.abs().max(MAX_FROM_FRONT));
            if !loses_face {
                changes.extend(self.reframed_shot(reframing));
            }
        }
        if let Some(size) = self.number("size") {
            for factor in [1.0 / SIZE_FACTOR, SIZE_FACTOR] {
                changes.push(vec![("size", round_to(0.05, size * factor).value())]);
            }
        }
        changes
    }

    /// None if the shot lacks an option that the reframing needs.
    fn reframed_shot(&self, reframing: &Reframing) -> Option<NewOptions> {
        let mut options = Vec::new();
        for (option, degrees) in [("azimuth", reframing.azimuth), ("elevation", reframing.elevation)] {
            if degrees != 0.0 {
                options.push((option, wrap_angle(round_to(1.0, self.number(option)? + degrees)).value()));
            }
        }
        options.extend(self.shorter_lens(reframing.widening));
        Some(options)
    }

    /// For a camera that stands where its `position` says.
    fn changes_of_placed_camera(&self, reframings: &[Reframing], state: &CameraState) -> Vec<NewOptions> {
        let mut changes = Vec::new();
        let Some(subject) = state.subject else {
            for metres in STEPS {
                for direction in [DVec3::NEG_Z, DVec3::Y, DVec3::X, DVec3::NEG_X, DVec3::Z] {
                    changes.push(vec![self.position_at(state.position + state.rotation * direction * metres)]);
                }
            }
            return changes;
        };
        if self.is_subject_cut_off() {
            let turned = self.rotation_toward(subject - state.position, state);
            let wider = WIDENINGS_IN_PLACE.into_iter().filter_map(|widening| self.shorter_lens(widening));
            changes.extend(turned.into_iter().chain(wider).map(|option| vec![option]));
        }
        for reframing in reframings {
            let turn = DQuat::from_rotation_y(reframing.azimuth.to_radians());
            let tilt = DQuat::from_axis_angle(state.rotation * DVec3::NEG_X, reframing.elevation.to_radians());
            let position = subject + turn * tilt * (state.position - subject) / reframing.widening;
            let mut options = vec![self.position_at(position)];
            options.extend(self.rotation_toward(subject - position, state));
            options.extend(self.shorter_lens(reframing.widening));
            changes.push(options);
        }
        changes
    }

    /// The option that puts it at a point in the world, to the centimetre.
    fn position_at(&self, point: DVec3) -> (&'static str, Value) {
        let scene = &self.world.scene;
        let parent = scene[self.id].parent().map_or(DAffine3::IDENTITY, |parent| scene.world_matrix(parent));
        let local = parent.inverse().transform_point3(point);
        ("position", local.to_array().map(|metres| round_to(0.01, metres)).value())
    }

    /// The option that turns it to a direction in the world, to half a degree. None if its `aim` does the turning.
    fn rotation_toward(&self, direction: DVec3, state: &CameraState) -> Option<(&'static str, Value)> {
        let scene = &self.world.scene;
        if scene[self.id].aim.target().is_some() {
            return None;
        }
        let parent = scene[self.id].parent().map_or(DQuat::IDENTITY, |parent| scene.rotation(parent));
        let local = parent.inverse() * rotation::look(direction, DVec3::Y, state.rotation);
        Some(("rotation", rotation::to_euler(local).to_array().map(|degrees| round_to(0.5, degrees)).value()))
    }
}

/// Adding zero turns -0 into 0, which reads better in a script.
fn round_to(step: f64, number: f64) -> f64 {
    (number / step).round() * step + 0.0
}
