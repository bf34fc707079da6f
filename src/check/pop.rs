//! `pop`: one tick's step that is far larger than the steps on both sides of it. Speed alone is no fault.

use glam::DVec3;

use super::Sight;
use crate::camera::CameraState;
use crate::director::World;
use crate::math::rotation;
use crate::value::ViewId;

/// How many times its larger neighbour a step must be,
const RATIO: f64 = 4.0;
/// and the least that counts: as a share of the distance to the subject, of the angle of view, and of the zoom.
const LEAST: DVec3 = DVec3::new(0.02, 0.03, 0.03);
/// Metres, in place of a subject's distance.
const USUAL_DISTANCE: f64 = 5.0;

#[derive(Default)]
pub struct Motion {
    last: Option<CameraState>,
    /// The last two steps, newest first: metres, degrees, and the logarithm of the zoom.
    steps: [Option<DVec3>; 2],
}

impl Motion {
    /// Tells of a pop in the tick before this one, which only this one can show to have been a pop.
    pub fn observe(&mut self, world: &World, sight: &Sight) -> Option<String> {
        let state = &sight.state;
        // A model's own camera holds its cuts as keys, and a mouse moves in jolts that the player means.
        let keyed_cut = world.scene.has_jumped() && sight.camera.is_some_and(|id| world.scene[id].part.is_some());
        let steered = world.input.is_steered();
        // `avoid` moves in at once by design: the other choice is a hidden subject.
        let dodged =
            sight.camera.and_then(|id| world.scene.camera(id)).is_some_and(|it| it.dodged == world.scene.epoch());
        if world.view_has_cut(ViewId::MAIN) || keyed_cut || steered || dodged {
            *self = Motion::default();
        }
        let depth = state.subject.map_or(USUAL_DISTANCE, |subject| subject.distance(state.position).max(1.0));
        let step = self.last.replace(state.clone()).map(|last| {
            let zoom = (state.optics.half_height(depth) / last.optics.half_height(depth)).ln().abs();
            DVec3::new(
                last.position.distance(state.position),
                rotation::degrees_between(last.rotation, state.rotation),
                zoom,
            )
        });
        let [middle, before] = self.steps;
        self.steps = [step, middle];
        let (middle, around) = (middle?, step?.max(before.unwrap_or_default()));
        let least = LEAST * DVec3::new(depth, Some(state.optics.fov()).filter(|fov| *fov > 0.0).unwrap_or(60.0), 1.0);
        let what = match <[bool; 3]>::from(middle.cmpgt(around * RATIO + least)) {
            [true, ..] => format!("jumps {:.2} m", middle.x),
            [_, true, _] => format!("turns {:.1} degrees", middle.y),
            [.., true] => format!("zooms by {:.0}%", middle.z.exp_m1() * 100.0),
            _ => return None,
        };
        Some(format!("the camera {what} in one tick, with no cut; tween the change, or cut to another camera"))
    }
}
