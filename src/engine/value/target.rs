//! [`Target`]: something to aim at or to follow.

use glam::DVec3;

use super::{NodeId, Object, Plain, Value};
use crate::engine::error::Result;

/// A node, wherever it goes, or a fixed point in the world.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    Node(NodeId),
    Point(DVec3),
}

impl Target {
    pub fn node(self) -> Option<NodeId> {
        match self {
            Target::Node(id) => Some(id),
            Target::Point(_) => None,
        }
    }
}

impl Plain for Target {
    fn value(&self) -> Value {
        match self {
            Target::Node(id) => id.value(),
            Target::Point(point) => point.value(),
        }
    }

    fn parse(value: &Value) -> Result<Self> {
        match value {
            Value::Object(Object::Node(id)) => Ok(Target::Node(*id)),
            Value::Vec3(_) | Value::List(_) | Value::Record(_) => value.to().map(Target::Point),
            other => Err(other.mismatch("a node or a point")),
        }
    }
}
