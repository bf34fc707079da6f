//! Writes a camera as a .chan file. Each line has the frame's number from 1, the position, three angles, and the
//! picture's vertical angle of view.

use glam::DVec3;

use super::camera_key::CameraKey;
use crate::engine::assets::RotationOrder;

pub fn write(keys: &[CameraKey], order: RotationOrder) -> String {
    let mut text = String::new();
    let mut angles = DVec3::ZERO;
    for (index, key) in keys.iter().enumerate() {
        // The angles nearest to the last frame's are taken, so that none leaps by a whole turn.
        angles = order.angles(key.state.rotation, angles);
        let position = key.state.position;
        text += &(index + 1).to_string();
        for number in [position.x, position.y, position.z, angles.x, angles.y, angles.z, key.fov().to_degrees()] {
            text += &format!("\t{number:.6}");
        }
        text.push('\n');
    }
    text
}
