//! The properties of shapes, models and lights.

use glam::{DQuat, DVec2, DVec3};

use super::table::{Holder, Table, derived, field, hidden_field, holder, node_id, read_only, set_at_creation, stored};
use crate::engine::assets::{Lamp, LightKind};
use crate::engine::error::{Result, ensure};
use crate::engine::math::rotation;
use crate::engine::scene::{Front, ModelBody, Picture, Shape, ShapeKind};
use crate::engine::value::{Kind, Object, Plain, Range, Value};
use crate::engine::world::World;

holder!(Shape, |world, object| world.scene[node_id(object)].shape(), world.scene.node_mut(node_id(object)).shape_mut());
holder!(
    ModelBody,
    |world, object| world.scene[node_id(object)].model(),
    world.scene.node_mut(node_id(object)).model_mut()
);
holder!(Lamp, |world, object| world.scene[node_id(object)].light(), world.scene.node_mut(node_id(object)).light_mut());

pub static SHAPE: Table = &[
    stored("size", Kind::Other, |world, object| Shape::of(world, object).size.value(), set_size),
    derived(
        "color",
        Kind::Optional(&Kind::Color),
        |world, object| Shape::of(world, object).color().value(),
        |world, object, value| {
            Shape::of_mut(world, object).color = value.to()?;
            Ok(())
        },
    )
    .writing("own_color"),
    hidden_field!(Shape, "own_color", color),
    field!(Shape, "opacity", Kind::SHARE, opacity),
    stored(
        "texture",
        Kind::Other,
        |world, object| Shape::of(world, object).texture.as_ref().map_or(Value::Nil, Picture::value),
        |world, object, value| {
            Shape::of_mut(world, object).texture = parse_picture(world, value)?;
            Ok(())
        },
    ),
    field!(Shape, "unlit", Kind::Bool, unlit),
    field!(Shape, "solid", Kind::Bool, solid),
    field!(Shape, "stencil", Kind::Other, stencil),
];

fn set_size(world: &mut World, object: Object, value: &Value) -> Result<()> {
    // A flat shape's size may be just its two sides.
    let two_sides = if matches!(value, Value::List(_)) { value.to::<DVec2>().ok() } else { None };
    let size = match (Shape::of(world, object).kind, two_sides) {
        (ShapeKind::Plane, Some(sides)) => DVec3::new(sides.x, 1.0, sides.y).value(),
        (ShapeKind::Sprite, Some(sides)) => sides.extend(1.0).value(),
        _ => value.clone(),
    };
    Shape::of_mut(world, object).size = Kind::Axes(Range::NOT_NEGATIVE).coerce(&size)?.to()?;
    world.scene.fit_eyes(node_id(object));
    Ok(())
}

/// An image's file, a texture, or nil.
pub fn parse_picture(world: &World, value: &Value) -> Result<Option<Picture>> {
    Ok(match value {
        Value::Nil => None,
        Value::Text(name) => Some(Picture::File(name.clone(), world.assets.image(name)?)),
        Value::Object(Object::Texture(texture)) => Some(Picture::Drawn(*texture)),
        other => return Err(other.mismatch("an image's file name or a texture")),
    })
}

pub static MODEL: Table = &[
    set_at_creation("file", |world, object| ModelBody::of(world, object).source.file.value()),
    set_at_creation("clip_files", clip_files),
    set_at_creation("light_scale", |world, object| ModelBody::of(world, object).light_scale().value()),
    field!(ModelBody, "solid", Kind::Bool, solid),
    field!(ModelBody, "front", Kind::Choice(Front::NAMES), front),
    stored("gaze", Kind::MAYBE_TARGET, |world, object| ModelBody::of(world, object).gaze.value(), set_gaze),
    field!(ModelBody, "gaze_limit", Kind::Number(Range::new(0.0, 180.0, "degrees, from 0 to 180")), gaze_limit),
    read_only("head", |world, object| world.scene.head(node_id(object)).value()),
    read_only("morphs", |_, object| Value::Object(Object::Morphs(node_id(object)))),
    read_only("morph_names", |world, object| world.morph_names(Object::Morphs(node_id(object))).to_vec().value()),
    read_only("cameras", cameras),
    read_only("playing", |world, object| world.actions.clip_stack(node_id(object)).next().value()),
    read_only("clips", clip_names),
];

fn clip_files(world: &World, object: Object) -> Value {
    let files = &ModelBody::of(world, object).source.clip_files;
    Value::Record(files.iter().map(|(name, file)| (name.clone(), file.value())).collect())
}

fn set_gaze(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let model = node_id(object);
    let name = world.scene[model].name();
    ensure!(value.is_nil() || world.scene.head(model).is_some(), "'{name}' has no bone named head");
    ModelBody::of_mut(world, object).gaze = value.to()?;
    world.acting.add_actor(&world.scene, model);
    Ok(())
}

fn cameras(world: &World, object: Object) -> Value {
    let parts = ModelBody::of(world, object).parts.iter();
    Value::List(parts.filter(|part| world.scene.camera(**part).is_some()).map(Plain::value).collect())
}

fn clip_names(world: &World, object: Object) -> Value {
    Value::List(ModelBody::of(world, object).asset.clips.iter().map(|clip| clip.name.value()).collect())
}

pub static LIGHT: Table = &[
    field!(Lamp, "kind", Kind::Choice(LightKind::NAMES), kind),
    derived("direction", Kind::Vec3, direction, set_direction).writing("rotation"),
    field!(Lamp, "color", Kind::Color, color),
    field!(Lamp, "intensity", Kind::NOT_NEGATIVE, intensity),
    field!(Lamp, "shadows", Kind::Bool, shadows),
    field!(Lamp, "angle", Kind::Number(Range::FOV), angle),
    field!(Lamp, "softness", Kind::SHARE, softness),
    field!(Lamp, "range", Kind::Optional(&Kind::POSITIVE), range),
];

fn direction(world: &World, object: Object) -> Value {
    (world.scene.rotation(node_id(object)) * DVec3::NEG_Z).value()
}

fn set_direction(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let direction: DVec3 = value.to()?;
    ensure!(direction.length() > 1e-9, "a direction cannot be zero");
    world.scene.set_rotation(node_id(object), rotation::look(direction, DVec3::Y, DQuat::IDENTITY));
    Ok(())
}
