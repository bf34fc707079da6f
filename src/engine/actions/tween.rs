//! A tween carries properties, or a plain table's fields, from their present values to new ones.
//!
//! This file has the values in between. `world/tweens.rs` reads and writes the properties.

use std::rc::Rc;

use glam::DVec3;

use super::slot::Slot;
use crate::engine::error::{Result, invalid};
use crate::engine::lens::CameraState;
use crate::engine::math::{Ease, rotation};
use crate::engine::scene::Scene;
use crate::engine::value::{Kind, NodeId, Object, Plain, Range, Target, Text, Value};

/// Metres at which a tween of `focus` starts, if the camera has neither a focus nor a subject.
const DEFAULT_FOCUS_DISTANCE: f64 = 10.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Tween {
    /// None for a plain table.
    pub object: Option<Object>,
    pub channels: Rc<[TweenChannel]>,
    pub ease: Ease,
}

/// One of the values that a tween changes.
#[derive(Debug, Clone, PartialEq)]
pub struct TweenChannel {
    /// The property's name, or the table's key.
    pub key: Value,
    /// The stored value that it writes, which `fov` and `focal_length` have in common. Empty for a plain table.
    pub stored_name: Text,
    pub kind: Kind,
    pub from: Value,
    pub to: Value,
    /// For a target that a node turns to: the degrees from one end to the other at the start. They fix the side that
    /// the node pans by.
    pub pan_degrees: f64,
}

/// A field of a plain table that is to be tweened.
pub struct TableField {
    pub key: Value,
    pub present: Value,
    pub goal: Value,
}

/// Where the two ends of a tween of a target are at present.
struct TargetEnds {
    from: DVec3,
    to: DVec3,
}

impl Tween {
    pub fn of_table(fields: Vec<TableField>, ease: Ease) -> Result<Tween> {
        let channels = fields.into_iter().map(TweenChannel::of_field).collect::<Result<_>>()?;
        Ok(Tween { object: None, channels, ease })
    }

    /// The node whose pose it changes, if any.
    pub(super) fn posed_node(&self) -> Option<NodeId> {
        let is_pose = |channel: &TweenChannel| matches!(&*channel.stored_name, "position" | "rotation" | "scale");
        match self.object {
            Some(Object::Node(node)) if self.channels.iter().any(is_pose) => Some(node),
            _ => None,
        }
    }

    pub(super) fn slots(&self) -> Vec<Slot> {
        let Some(object) = self.object else { return Vec::new() };
        self.channels.iter().map(|channel| channel.slot(object)).collect()
    }
}

impl TweenChannel {
    fn of_field(TableField { key, present, goal }: TableField) -> Result<TweenChannel> {
        let has_text = matches!(present, Value::Text(_)) || matches!(goal, Value::Text(_));
        let (from, to) = match (Kind::Color.coerce(&present), Kind::Color.coerce(&goal)) {
            // Three numbers could be a colour or a vector, so it takes a text such as "#ff8800" to make a colour.
            (Ok(from), Ok(to)) if has_text => (from, Ok(to)),
            _ => (present.clone(), spelt_like(&present, &goal)),
        };
        match to {
            Ok(to) if from.mix(&to, 0.5).is_some() => {
                Ok(TweenChannel { key, stored_name: Text::default(), kind: Kind::Other, from, to, pan_degrees: 0.0 })
            }
            _ => Err(invalid!("{key}: there is nothing between {present} and {goal} to tween through")),
        }
    }

    pub fn slot(&self, object: Object) -> Slot {
        Slot::Property(object, self.stored_name.clone())
    }

    /// Fixes the side that a node at `viewer` pans by, as it turns from the old target to the new one.
    pub fn choose_pan(&mut self, scene: &Scene, object: Object, viewer: DVec3) {
        if let Some(ends) = self.target_ends(scene, object) {
            self.pan_degrees = rotation::yaw_between(ends.from - viewer, ends.to - viewer);
        }
    }

    /// The point between two targets. If a node at `viewer` turns to face it, it pans round that node.
    pub fn target_at(&self, scene: &Scene, object: Object, viewer: Option<DVec3>, weight: f64) -> Option<DVec3> {
        let TargetEnds { from, to } = self.target_ends(scene, object)?;
        Some(match viewer {
            Some(viewer) => viewer + rotation::pan(from - viewer, to - viewer, self.pan_degrees, weight),
            None => from.lerp(to, weight),
        })
    }

    fn target_ends(&self, scene: &Scene, object: Object) -> Option<TargetEnds> {
        let to = locate(scene, &self.to)?;
        let from = match (locate(scene, &self.from), object) {
            (Some(from), _) => from,
            // A node that had no aim starts from the way that it faces.
            (None, Object::Node(node)) => {
                let position = scene.position(node);
                position + scene.aim_rotation(node) * DVec3::NEG_Z * position.distance(to)
            }
            (None, _) => to,
        };
        Some(TargetEnds { from, to })
    }

    /// The distance between two focuses of a camera. Each is a distance, a target, or nil for the camera's subject.
    pub fn focus_at(&self, scene: &Scene, camera: &CameraState, weight: f64) -> Option<Value> {
        let distance_of = |focus: &Value| {
            if let Some(distance) = focus.as_number() {
                return Some(distance);
            }
            let point = locate(scene, focus).or(camera.subject)?;
            Some(-camera.to_camera_space(point).z)
        };
        let from = distance_of(&self.from).unwrap_or(DEFAULT_FOCUS_DISTANCE);
        from.value().mix(&distance_of(&self.to)?.value(), weight)
    }

    /// Whether it is a light's `direction`, which swings round and does not pass through zero.
    pub fn is_direction(&self) -> bool {
        self.kind == Kind::Vec3 && matches!(&self.key, Value::Text(name) if &**name == "direction")
    }

    pub fn direction_at(&self, weight: f64) -> Option<DVec3> {
        Some(rotation::slerp_vector(self.from.to().ok()?, self.to.to().ok()?, weight))
    }
}

/// Where a value is, if it is a point or a node that is alive.
fn locate(scene: &Scene, value: &Value) -> Option<DVec3> {
    let target = scene.living(value.to::<Target>().ok())?;
    Some(scene.locate(target))
}

/// `goal` as the same type of value as `present`.
fn spelt_like(present: &Value, goal: &Value) -> Result<Value> {
    match present {
        Value::Vec3(_) => Kind::Axes(Range::ANY).coerce(goal),
        Value::Quat(_) => Kind::Rotation.coerce(goal),
        Value::Number(_) | Value::Integer(_) => {
            // It must be a number too. An integer stays one, so that the tween ends on it.
            goal.to::<f64>()?;
            Ok(goal.clone())
        }
        _ => Ok(goal.clone()),
    }
}
