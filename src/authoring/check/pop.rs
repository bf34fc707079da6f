//! `pop`: a step, or two in a row, far larger than the steps on both sides. Speed alone is no fault.

use glam::DVec4;

use crate::engine::framing::ShotMeasure;
use crate::engine::lens::CameraState;
use crate::engine::math::{Time, portable, rotation};
use crate::engine::scene::Node;
use crate::engine::value::ViewId;
use crate::engine::world::World;

/// How many times its larger neighbour a step must be,
const RATIO: f64 = 4.0;
/// and the least that counts: as a share of the distance to the subject, of the angle of view, of the zoom and of the picture.
const LEAST: DVec4 = DVec4::new(0.02, 0.03, 0.03, 0.03);
/// Metres, in place of a subject's distance.
const USUAL_DISTANCE: f64 = 5.0;

#[derive(Default)]
pub struct Motion {
    last: Option<CameraState>,
    /// The last steps, newest first: metres, degrees, the logarithm of the zoom, and the lens's shift in pictures.
    /// Each is what a whole tick would make of it, since a game's ticks can be shorter.
    steps: [Option<DVec4>; 3],
    /// The share of a whole tick that the newest two really took.
    shares: [f64; 2],
    /// Whether `avoid` made the newest two.
    dodges: [bool; 2],
}

impl Motion {
    /// Whether the camera travelled to where it is, rather than being put there.
    pub fn is_travelling(&self) -> bool {
        matches!(self.steps, [Some(step), Some(before), _] if step.x > 0.0 && step.x < before.x * RATIO)
    }

    /// Tells of a pop in the tick before this one, which only this one can show to have been a pop.
    pub fn observe(&mut self, world: &World, look: &ShotMeasure) -> Option<String> {
        let state = &look.viewpoint.state;
        // A camera from a file holds its cuts as keys, and a mouse moves in jolts that the player means.
        let is_keyed = |node: &Node| node.part.is_some() || node.camera().is_some_and(|camera| camera.player.is_some());
        let keyed_cut =
            look.viewpoint.camera.is_some_and(|id| world.scene.has_jumped(id) && is_keyed(&world.scene[id]));
        let steered = world.input.is_steered();
        let dodged = look
            .viewpoint
            .camera
            .and_then(|id| world.scene.camera(id))
            .is_some_and(|it| it.dodged == world.scene.epoch());
        if world.views[ViewId::MAIN].has_cut || keyed_cut || steered {
            *self = Motion::default();
        }
        let depth = state.subject.map_or(USUAL_DISTANCE, |subject| subject.distance(state.position).max(1.0));
        let step = self.last.replace(state.clone()).map(|last| {
            let zoom = portable::ln(state.optics.half_height(depth) / last.optics.half_height(depth)).abs();
            DVec4::new(
                last.position.distance(state.position),
                rotation::degrees_between(last.rotation, state.rotation),
                zoom,
                last.optics.shift.distance(state.optics.shift) / 2.0,
            )
        });
        let [newer, older, oldest] = self.steps;
        let share = world.clock.dt() / Time::TICK.seconds();
        let [newer_share, older_share] = self.shares;
        let step = step.map(|step| step / share);
        self.steps = [step, newer, older];
        self.shares = [share, newer_share];
        let was_avoid = self.dodges.contains(&true);
        self.dodges = [dodged, self.dodges[0]];
        let after = step?;
        let newer = newer?;
        let [older, oldest] = [older, oldest].map(Option::unwrap_or_default);
        let fov = Some(state.optics.fov()).filter(|fov| *fov > 0.0).unwrap_or(60.0);
        let least = LEAST * DVec4::new(depth, fov, 1.0, 1.0);
        let last = newer * newer_share;
        let first = older * older_share;
        let suspects = [(last, older, last, "one tick"), (last.min(first), oldest, last + first, "two ticks")];
        suspects.into_iter().find_map(|(size, before, whole, span)| {
            let what = match <[bool; 4]>::from(size.cmpgt(after.max(before) * RATIO + least)) {
                [true, ..] => format!("jumps {:.2} m", whole.x),
                [_, true, ..] => format!("turns {:.1} degrees", whole.y),
                [.., true, _] => format!("zooms by {:.0}%", portable::exp_m1(whole.z) * 100.0),
                [.., true] => format!("shifts its lens by {:.0}% of the picture", whole.w * 100.0),
                _ => return None,
            };
            Some(match was_avoid {
                true => {
                    format!("`avoid` pops: the camera {what} in {span}; make it \"smooth\", or `ignore` what passes")
                }
                false => {
                    format!("the camera {what} in {span}, with no cut; tween the change, or cut to another camera")
                }
            })
        })
    }
}
