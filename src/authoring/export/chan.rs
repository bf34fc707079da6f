//! A .chan file: frames from 1, angles that never leap by a whole turn, and the picture's vertical angle of view.

use glam::DVec3;

use super::Key;
use crate::engine::assets::RotationOrder;

pub fn write(keys: &[Key], order: RotationOrder) -> String {
    let mut angles = DVec3::ZERO;
    let lines = (1..).zip(keys).map(|(frame, key)| {
        angles = order.angles(key.state.rotation, angles);
        let numbers =
            key.state.position.to_array().into_iter().chain(angles.to_array()).chain([key.fov().to_degrees()]);
        let columns: String = numbers.map(|number| format!("\t{number:.6}")).collect();
        format!("{frame}{columns}\n")
    });
    lines.collect()
}
