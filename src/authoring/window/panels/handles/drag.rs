//! One drag of a transform handle: which property it changes, and to what value.

use egui::Pos2;
use glam::{DQuat, DVec3};

use super::transform::{Dragged, Part, TransformHandle};
use crate::authoring::window::model::{Model, PropertyValue, path_points};
use crate::authoring::window::panels::projection::Projection;
use crate::engine::error::Result;
use crate::engine::input::Owner;
use crate::engine::value::{NodeId, Plain, Value};
use crate::engine::world::World;

#[derive(Clone, Copy)]
pub enum DraggedProperty {
    Position,
    Rotation,
    /// A light that was given no `rotation` is turned by its `direction`.
    Direction,
    /// A shot has no position of its own, so it is moved by its `offset`.
    Offset,
    /// The point of a path with this index.
    PathPoint(usize),
}

impl DraggedProperty {
    fn name(self) -> &'static str {
        match self {
            DraggedProperty::Position => "position",
            DraggedProperty::Rotation => "rotation",
            DraggedProperty::Direction => "direction",
            DraggedProperty::Offset => "offset",
            DraggedProperty::PathPoint(_) => path_points::PROPERTY,
        }
    }
}

/// The handle that a press has landed on.
pub struct Grab {
    pub handle: TransformHandle,
    pub part: Part,
    pub at: Pos2,
}

pub struct Drag {
    /// As it was at the press.
    pub grab: Grab,
    pub property: DraggedProperty,
    start_value: Value,
    /// Whether the property has been found to be writable. That is asked at the first move, so that a click on a
    /// handle gives no error.
    is_checked: bool,
}

impl Drag {
    /// `path_point` is the selected point, if the node is a path.
    pub fn begin(model: &Model, id: NodeId, grab: Grab, path_point: Option<usize>) -> Drag {
        let world = model.player.playback.world().with_all_awake();
        let node = &world.scene[id];
        let owner = Owner::Node(node.name().clone());
        let constructor = model.player.constructor_of(&owner);
        let was_given_rotation = constructor.is_some_and(|constructor| !constructor.options.field("rotation").is_nil());
        let property = match (grab.part, path_point) {
            (Part::Ring(_), _) if node.light().is_some() && !was_given_rotation => DraggedProperty::Direction,
            (Part::Ring(_), _) => DraggedProperty::Rotation,
            (_, Some(index)) if node.path().is_some() => DraggedProperty::PathPoint(index),
            _ if node.camera().is_some_and(|camera| camera.shot.is_some()) => DraggedProperty::Offset,
            _ => DraggedProperty::Position,
        };
        let start_value = model.draft.get(&world, &owner, property.name());
        Drag { grab, property, start_value, is_checked: false }
    }

    /// The property's value with the pointer at `to`. Returns None where the pointer gives it none, and an error if the
    /// script cannot take the value.
    pub fn move_to(
        &mut self,
        model: &Model,
        id: NodeId,
        projection: &Projection,
        to: Pos2,
        snaps: bool,
    ) -> Result<Option<PropertyValue>> {
        let world = model.player.playback.world().with_all_awake();
        let Some(node) = world.scene.get(id) else { return Ok(None) };
        let owner = Owner::Node(node.name().clone());
        if !self.is_checked {
            let option = match self.property {
                DraggedProperty::PathPoint(index) => path_points::position_option(&model.player, &owner, index),
                property => property.name().to_owned(),
            };
            model.check_draggable(&owner, &option)?;
            self.is_checked = true;
        }
        let Some(dragged) = self.grab.handle.drag(projection, self.grab.part, self.grab.at, to, snaps) else {
            return Ok(None);
        };
        let value = self.value_after(&world, id, &dragged)?;
        Ok(Some(PropertyValue { owner, property: self.property.name().into(), value }))
    }

    /// Takes a drag from the world's axes into those of the property.
    fn value_after(&self, world: &World, id: NodeId, dragged: &Dragged) -> Result<Value> {
        let scene = &world.scene;
        let parent = scene[id].parent();
        let shift = dragged.position - self.grab.handle.position;
        let value = match self.property {
            DraggedProperty::Position => {
                let parent_transform = parent.map(|parent| scene.world_matrix(parent)).unwrap_or_default();
                (self.start_value.to::<DVec3>()? + parent_transform.inverse().transform_vector3(shift)).value()
            }
            DraggedProperty::Rotation => {
                let parent_rotation = parent.map(|parent| scene.rotation(parent)).unwrap_or_default();
                (parent_rotation.inverse() * dragged.turn * parent_rotation * self.start_value.to::<DQuat>()?).value()
            }
            DraggedProperty::Direction => (dragged.turn * self.start_value.to::<DVec3>()?).value(),
            DraggedProperty::Offset => (self.start_value.to::<DVec3>()? + scene.rotation(id).inverse() * shift).value(),
            DraggedProperty::PathPoint(index) => path_points::with_point_at(world, id, index, dragged.position)?,
        };
        Ok(value)
    }
}
