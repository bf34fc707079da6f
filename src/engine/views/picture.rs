//! What one view shows in one tick, once its cameras are blended.

use crate::engine::lens::CameraState;
use crate::engine::math::lerp;
use crate::engine::screen::{BlendProgress, Dissolve};
use crate::engine::value::Text;

/// The most that a camera in ordinary motion changes in a tick: its position as a share of its subject's distance, its
/// heading in degrees, and its zoom as a share.
const ORDINARY_MOVE: f64 = 0.05;
const ORDINARY_TURN: f64 = 2.0;
const ORDINARY_ZOOM: f64 = 0.03;
/// Metres to the subject, for a camera that has none.
const ASSUMED_DEPTH: f64 = 5.0;

#[derive(Debug, Clone, PartialEq)]
pub struct ViewPicture {
    /// The live camera's name.
    pub camera: Option<Text>,
    pub blend: Option<BlendProgress>,
    pub state: CameraState,
    /// In a box, since pictures are copied in every tick and few have one.
    pub dissolve: Option<Box<Dissolve>>,
    /// The shot's id, in a sequence.
    pub shot: Option<Text>,
    pub sensor_height: f64,
}

impl ViewPicture {
    pub(super) fn of(camera: Option<Text>, state: CameraState) -> ViewPicture {
        ViewPicture { camera, blend: None, state, dissolve: None, shot: None, sensor_height: 0.0 }
    }

    /// How much the picture changes. Over 1 is more than a camera in ordinary motion does in a tick.
    pub(super) fn change_to(&self, next: &ViewPicture) -> f64 {
        let from = &self.state;
        let to = &next.state;
        let depth = from.subject.map_or(ASSUMED_DEPTH, |subject| subject.distance(from.position));
        let moved = from.position.distance(to.position) / (ORDINARY_MOVE * depth);
        // Twice the sine of half the angle, which is the angle itself while it is small.
        let radians = 2.0 * (from.rotation.inverse() * to.rotation).xyz().length();
        let turned = radians.to_degrees() / ORDINARY_TURN;
        let height_before = from.optics.half_height(depth);
        let height = to.optics.half_height(depth);
        let zoomed = (height_before.max(height) / height_before.min(height) - 1.0) / ORDINARY_ZOOM;
        moved.max(turned).max(zoomed)
    }

    /// The picture that lies a `share` of the way to the next tick's.
    pub(super) fn between(&self, next: &ViewPicture, share: f64) -> ViewPicture {
        let mut picture = ViewPicture { state: self.state.lerp(&next.state, share), ..next.clone() };
        if let (Some(last), Some(dissolve)) = (&self.dissolve, &mut picture.dissolve) {
            dissolve.outgoing = last.outgoing.lerp(&dissolve.outgoing, share);
            dissolve.weight = lerp(last.weight, dissolve.weight, share);
        }
        if self.camera == next.camera
            && let (Some(last), Some(blend)) = (&self.blend, &mut picture.blend)
        {
            blend.weight = lerp(last.weight, blend.weight, share);
        }
        picture
    }
}
