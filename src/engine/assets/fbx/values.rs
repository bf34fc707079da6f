//! Converts ufbx's nodes and numbers to ours. A damaged file may hold any number, so they are checked.

use glam::{DAffine3, DQuat, DVec3};

use crate::engine::assets::model::unit_quaternion;
use crate::engine::error::Result;
use crate::engine::value::{Range, finite};

/// The file's nodes in the model's order. ufbx lists parents first, starting with a root of its own, which is left out.
pub fn file_nodes(scene: &ufbx::Scene) -> impl Iterator<Item = &ufbx::Node> {
    scene.nodes.iter().skip(1).map(|node| &**node)
}

/// A node's index among [`file_nodes`], and so in the model. None for ufbx's root.
pub fn model_index(node: &ufbx::Node) -> Option<usize> {
    (node.element.typed_id as usize).checked_sub(1)
}

/// A property that is one number, as it is at rest.
pub fn number_property(element: &ufbx::Element, name: &str) -> Option<f64> {
    let property = element.props.find_prop(name)?;
    let number = property.value_vec4.x;
    // For a property that has keys and no value, ufbx makes up a 0.
    let is_made_up = property.flags.has_any(ufbx::PropFlags::SYNTHETIC) && number == 0.0;
    if is_made_up { None } else { Some(number) }
}

/// The number if it is within the range, or else the default.
pub fn within_or(number: f64, range: Range, default: f64) -> f64 {
    range.check(number).unwrap_or(default)
}

pub fn vector(vector: ufbx::Vec3) -> Result<DVec3> {
    Ok(DVec3::new(finite(vector.x)?, finite(vector.y)?, finite(vector.z)?))
}

pub fn quaternion(rotation: ufbx::Quat) -> DQuat {
    unit_quaternion([rotation.x, rotation.y, rotation.z, rotation.w])
}

pub fn affine(m: &ufbx::Matrix) -> Result<DAffine3> {
    let by_columns = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    for number in by_columns {
        finite(number)?;
    }
    Ok(DAffine3::from_cols_array(&by_columns))
}
