//! The properties that every node has.

use glam::DVec3;

use super::table::{Holder, Table, derived, field, hidden, holder, node_id, read_only, stored};
use crate::engine::cameras::set_aim;
use crate::engine::error::Result;
use crate::engine::scene::Node;
use crate::engine::value::{Kind, Object, Plain, Range, Text, Value};
use crate::engine::world::World;

holder!(Node, |world, object| world.scene.get(node_id(object)), Some(world.scene.node_mut(node_id(object))));

/// A stored property that is one field of the node's pose within its parent.
macro_rules! pose_field {
    ($name:literal, $kind:expr, $field:ident) => {
        stored(
            $name,
            $kind,
            |world, object| world.scene.local(node_id(object)).$field.value(),
            |world, object, value| {
                world.scene.pose_mut(node_id(object)).$field = value.to()?;
                Ok(())
            },
        )
    };
}

pub static NODE: Table = &[
    stored("name", Kind::Text, |world, object| Node::of(world, object).name().value(), set_name),
    stored(
        "parent",
        Kind::Optional(&Kind::Node),
        |world, object| Node::of(world, object).parent().value(),
        |world, object, value| world.scene.set_parent(node_id(object), value.to()?),
    ),
    pose_field!("position", Kind::Vec3, position),
    pose_field!("rotation", Kind::Rotation, rotation),
    pose_field!("scale", Kind::Axes(Range::ANY), scale),
    derived(
        "world_position",
        Kind::Vec3,
        |world, object| world.scene.position(node_id(object)).value(),
        |world, object, value| {
            world.scene.set_position(node_id(object), value.to()?);
            Ok(())
        },
    )
    .writing("position"),
    derived(
        "world_rotation",
        Kind::Rotation,
        |world, object| world.scene.rotation(node_id(object)).value(),
        |world, object, value| {
            world.scene.set_rotation(node_id(object), value.to()?);
            Ok(())
        },
    )
    .writing("rotation"),
    field!(Node, "tag", Kind::Optional(&Kind::Text), tag),
    field!(Node, "visible", Kind::Bool, visible),
    derived("layer", Kind::Other, layer, set_layer),
    hidden("own_layer", own_layer, set_layer),
    stored(
        "aim",
        Kind::MAYBE_TARGET,
        |world, object| Node::of(world, object).aim.target().value(),
        |world, object, value| {
            set_aim(&mut world.scene, &world.clock, node_id(object), value.to()?);
            Ok(())
        },
    ),
    field!(Node, "aim_offset", Kind::Vec3, aim.offset),
    field!(Node, "aim_damping", Kind::SECONDS, aim.damping),
    field!(Node, "aim_level", Kind::Bool, aim.level),
    hidden("morph_weights", morph_weights, set_morph_weights),
    read_only("forward", |world, object| axis_in_world(world, object, DVec3::NEG_Z)),
    read_only("right", |world, object| axis_in_world(world, object, DVec3::X)),
    read_only("up", |world, object| axis_in_world(world, object, DVec3::Y)),
    read_only("height", |world, object| world.scene.height(node_id(object)).value()),
    read_only("eyes", |world, object| world.scene.find_below(node_id(object), "eyes").value()),
    read_only("children", children),
];

fn set_name(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let name: Text = value.to()?;
    if name != *Node::of(world, object).name() {
        world.scene.rename(node_id(object), name);
    }
    Ok(())
}

/// The layer that the node is on, which may be its parent's.
fn layer(world: &World, object: Object) -> Value {
    world.scene.layers.name(world.scene.layer(node_id(object)))
}

/// Nil if the node takes its parent's layer.
fn own_layer(world: &World, object: Object) -> Value {
    Node::of(world, object).layer.map_or(Value::Nil, |bit| world.scene.layers.name(bit))
}

fn set_layer(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let layer = if value.is_nil() { None } else { Some(world.scene.layers.bit(value)?) };
    Node::of_mut(world, object).layer = layer;
    Ok(())
}

fn morph_weights(world: &World, object: Object) -> Value {
    match &Node::of(world, object).part {
        Some(part) if !part.weights.is_empty() => part.weights.value(),
        _ => Value::Nil,
    }
}

/// A save may have changed the model's file. Weights for another number of morphs are then dropped.
fn set_morph_weights(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let weights = value.to::<Option<Vec<f64>>>()?.unwrap_or_default();
    if let Some(part) = &mut Node::of_mut(world, object).part
        && part.weights.len() == weights.len()
    {
        part.weights = weights;
    }
    Ok(())
}

fn axis_in_world(world: &World, object: Object, axis: DVec3) -> Value {
    // Adding zero turns -0 into 0.
    (world.scene.heading(node_id(object)) * axis + 0.0).value()
}

/// Eyes that were made for an actor that had none are left out.
fn children(world: &World, object: Object) -> Value {
    let all = Node::of(world, object).children().iter();
    Value::List(all.filter(|child| !world.scene[**child].stands_for_eyes).map(Plain::value).collect())
}
