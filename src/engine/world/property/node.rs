//! The properties of every node, and of shapes, models, lights and paths.

use glam::{DVec2, DVec3};

use super::Role::{Derived, Hidden, Stored};
use super::{Holder, Role, Table, field, fixed, holder, property, reading};
use crate::engine::assets::{Lamp, LightKind};
use crate::engine::cameras::set_aim;
use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::math::rotation;
use crate::engine::path::CurveKind;
use crate::engine::scene::{Front, ModelBody, Node, PathBody, PathSource, Picture, Shape, ShapeKind, Waypoint};
use crate::engine::value::{Kind, NodeId, Object, Plain, Range, Text, Value};
use crate::engine::world::World;

pub fn id(object: Object) -> NodeId {
    let Object::Node(id) = object else { unreachable!("{}", super::IN_TABLE) };
    id
}

holder!(Node, |w, o| w.scene.get(id(o)), Some(w.scene.edit(id(o))));
holder!(Shape, |w, o| w.scene[id(o)].shape(), w.scene.edit(id(o)).shape_mut());
holder!(ModelBody, |w, o| w.scene[id(o)].model(), w.scene.edit(id(o)).model_mut());
holder!(Lamp, |w, o| w.scene[id(o)].light(), w.scene.edit(id(o)).light_mut());
holder!(PathBody, |w, o| w.scene[id(o)].path(), w.scene.edit(id(o)).path_mut());

macro_rules! pose {
    ($name:literal, $kind:expr, $part:ident) => {
        property(
            $name,
            $kind,
            Stored,
            |w, o| Node::of(w, o).local().$part.value(),
            |w, o, v| v.to().map(|part| w.scene.pose_mut(id(o)).$part = part),
        )
    };
}

pub static NODE: Table = &[
    property(
        "name",
        Kind::Text,
        Stored,
        |w, o| Node::of(w, o).name().value(),
        |w, o, v| {
            let name: Text = v.to()?;
            if name != *Node::of(w, o).name() {
                w.scene.rename(id(o), name);
            }
            Ok(())
        },
    ),
    property(
        "parent",
        Kind::Optional(&Kind::Node),
        Stored,
        |w, o| Node::of(w, o).parent().value(),
        |w, o, v| w.scene.set_parent(id(o), v.to()?),
    ),
    pose!("position", Kind::Vec3, position),
    pose!("rotation", Kind::Rotation, rotation),
    pose!("scale", Kind::Axes(Range::ANY), scale),
    property(
        "world_position",
        Kind::Vec3,
        Derived,
        |w, o| w.scene.position(id(o)).value(),
        |w, o, v| v.to().map(|position| w.scene.set_position(id(o), position)),
    )
    .writing("position"),
    property(
        "world_rotation",
        Kind::Rotation,
        Derived,
        |w, o| w.scene.rotation(id(o)).value(),
        |w, o, v| v.to().map(|rotation| w.scene.set_rotation(id(o), rotation)),
    )
    .writing("rotation"),
    field!(Node, "tag", Kind::Optional(&Kind::Text), tag),
    field!(Node, "visible", Kind::Bool, visible),
    property("layer", Kind::Other, Derived, |w, o| w.scene.layers.name(w.scene.layer(id(o))), set_layer),
    property(
        "own_layer",
        Kind::Other,
        Hidden,
        |w, o| Node::of(w, o).layer.map_or(Value::Nil, |bit| w.scene.layers.name(bit)),
        set_layer,
    ),
    property(
        "aim",
        Kind::MAYBE_TARGET,
        Stored,
        |w, o| Node::of(w, o).aim.target().value(),
        |w, o, v| v.to().map(|target| set_aim(&mut w.scene, &w.clock, id(o), target)),
    ),
    field!(Node, "aim_offset", Kind::Vec3, aim.offset),
    field!(Node, "aim_damping", Kind::SECONDS, aim.damping),
    field!(Node, "aim_level", Kind::Bool, aim.level),
    property(
        "morph_weights",
        Kind::Other,
        Hidden,
        |w, o| {
            Node::of(w, o)
                .part
                .as_ref()
                .filter(|part| !part.weights.is_empty())
                .map(|part| part.weights.clone())
                .value()
        },
        |w, o, v| {
            let weights = v.to::<Option<Vec<f64>>>()?.unwrap_or_default();
            let part = &mut Node::of_mut(w, o).part;
            part.iter_mut()
                .filter(|part| part.weights.len() == weights.len())
                .for_each(|it| it.weights.clone_from(&weights));
            Ok(())
        },
    ),
    reading("forward", |w, o| (w.scene.heading(id(o)) * DVec3::NEG_Z + 0.0).value()),
    reading("right", |w, o| (w.scene.heading(id(o)) * DVec3::X + 0.0).value()),
    reading("up", |w, o| (w.scene.heading(id(o)) * DVec3::Y + 0.0).value()),
    reading("height", |w, o| w.scene.height(id(o)).value()),
    reading("eyes", |w, o| w.scene.find_below(id(o), "eyes").value()),
    reading("children", |w, o| {
        let children = Node::of(w, o).children().iter().copied();
        children.filter(|child| !w.scene[*child].stands_for_eyes).collect::<Vec<_>>().value()
    }),
];

fn set_layer(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let layer = if value.is_nil() { None } else { Some(world.scene.layers.bit(value)?) };
    Node::of_mut(world, object).layer = layer;
    Ok(())
}

/// An image's file, a texture, or nil.
pub fn picture(world: &World, value: &Value) -> Result<Option<Picture>> {
    Ok(match value {
        Value::Nil => None,
        Value::Text(name) => Some(Picture::File(name.clone(), world.assets.image(name)?)),
        Value::Object(Object::Texture(texture)) => Some(Picture::Drawn(*texture)),
        other => return Err(other.mismatch("an image's file name or a texture")),
    })
}

pub static SHAPE: Table = &[
    property(
        "size",
        Kind::Other,
        Stored,
        |w, o| Shape::of(w, o).size.value(),
        |w, o, v| {
            // A flat shape's size may be just its two sides.
            let size = match (Shape::of(w, o).kind, v.items().ok().and_then(|_| v.to::<DVec2>().ok())) {
                (ShapeKind::Plane, Some(sides)) => DVec3::new(sides.x, 1.0, sides.y).value(),
                (ShapeKind::Sprite, Some(sides)) => sides.extend(1.0).value(),
                _ => v.clone(),
            };
            Shape::of_mut(w, o).size = Kind::Axes(Range::NOT_NEGATIVE).coerce(&size)?.to()?;
            w.scene.fit_eyes(id(o));
            Ok(())
        },
    ),
    property(
        "color",
        Kind::Optional(&Kind::Color),
        Derived,
        |w, o| Shape::of(w, o).color().value(),
        |w, o, v| v.to().map(|color| Shape::of_mut(w, o).color = color),
    )
    .writing("own_color"),
    super::hidden(field!(Shape, "own_color", Kind::Other, color)),
    field!(Shape, "opacity", Kind::SHARE, opacity),
    property(
        "texture",
        Kind::Other,
        Stored,
        |w, o| Shape::of(w, o).texture.as_ref().map_or(Value::Nil, Picture::value),
        |w, o, v| picture(w, v).map(|texture| Shape::of_mut(w, o).texture = texture),
    ),
    field!(Shape, "unlit", Kind::Bool, unlit),
    field!(Shape, "solid", Kind::Bool, solid),
    field!(Shape, "stencil", Kind::Other, stencil),
];

pub static MODEL: Table = &[
    fixed("file", |w, o| ModelBody::of(w, o).recipe.file.value()),
    fixed("clip_files", |w, o| {
        Value::Record(
            ModelBody::of(w, o).recipe.clip_files.iter().map(|(name, file)| (name.clone(), file.value())).collect(),
        )
    }),
    fixed("light_scale", |w, o| ModelBody::of(w, o).light_scale().value()),
    field!(ModelBody, "solid", Kind::Bool, solid),
    field!(ModelBody, "front", Kind::Choice(Front::NAMES), front),
    property(
        "gaze",
        Kind::MAYBE_TARGET,
        Stored,
        |w, o| ModelBody::of(w, o).gaze.value(),
        |w, o, v| {
            ensure!(v.is_nil() || w.scene.head(id(o)).is_some(), "'{}' has no bone named head", Node::of(w, o).name());
            ModelBody::of_mut(w, o).gaze = v.to()?;
            w.acting.enlist(&w.scene, id(o));
            Ok(())
        },
    ),
    field!(ModelBody, "gaze_limit", Kind::Number(Range::new(0.0, 180.0, "degrees, from 0 to 180")), gaze_limit),
    reading("head", |w, o| w.scene.head(id(o)).value()),
    reading("morphs", |_, o| Value::Object(Object::Morphs(id(o)))),
    reading("morph_names", |w, o| w.morph_names(Object::Morphs(id(o))).to_vec().value()),
    reading("cameras", |w, o| {
        let parts = ModelBody::of(w, o).parts.iter().copied();
        parts.filter(|part| w.scene.camera(*part).is_some()).collect::<Vec<_>>().value()
    }),
    reading("playing", |w, o| w.actions.clip_stack(id(o)).next().value()),
    reading("clips", |w, o| {
        Value::List(ModelBody::of(w, o).asset.clips.iter().map(|clip| clip.name.value()).collect())
    }),
];

pub static LIGHT: Table = &[
    field!(Lamp, "kind", Kind::Choice(LightKind::NAMES), kind),
    property(
        "direction",
        Kind::Vec3,
        Derived,
        |w, o| (w.scene.rotation(id(o)) * DVec3::NEG_Z).value(),
        |w, o, v| {
            let direction: DVec3 = v.to()?;
            ensure!(direction.length() > 1e-9, "a direction cannot be zero");
            w.scene.set_rotation(id(o), rotation::look(direction, DVec3::Y, Default::default()));
            Ok(())
        },
    )
    .writing("rotation"),
    field!(Lamp, "color", Kind::Color, color),
    field!(Lamp, "intensity", Kind::NOT_NEGATIVE, intensity),
    field!(Lamp, "shadows", Kind::Bool, shadows),
    field!(Lamp, "angle", Kind::Number(Range::FOV), angle),
    field!(Lamp, "softness", Kind::SHARE, softness),
    field!(Lamp, "range", Kind::Optional(&Kind::POSITIVE), range),
];

fn set_points(world: &mut World, object: Object, value: &Value) -> Result<()> {
    if !value.is_nil() {
        ensure!(value.items()?.len() <= limits::PATH_POINTS, "over the limit of {} points", limits::PATH_POINTS);
        let points: Vec<Waypoint> = value.to()?;
        ensure!(points.iter().any(|point| point.at != points[0].at), "a path needs two different points");
        PathBody::of_mut(world, object).source = PathSource::Points(points.into());
    }
    Ok(())
}

fn knots(world: &World, object: Object) -> Value {
    let curve = world.scene.curve(id(object));
    Value::List(curve.iter().flat_map(|curve| &curve.knots).map(|knot| knot.position.value()).collect())
}

pub static PATH: Table = &[
    property("points", Kind::Other, Derived, knots, set_points).writing("own_points"),
    property(
        "own_points",
        Kind::Other,
        Hidden,
        |w, o| match &PathBody::of(w, o).source {
            PathSource::Points(points) => points.to_vec().value(),
            _ => Value::Nil,
        },
        set_points,
    ),
    property(
        "root",
        Kind::Optional(&Kind::Node),
        Stored,
        |w, o| match PathBody::of(w, o).source {
            PathSource::Root(root) => root.value(),
            _ => Value::Nil,
        },
        |w, o, v| {
            if let Some(root) = v.to()? {
                PathBody::of_mut(w, o).source = PathSource::Root(root);
            }
            Ok(())
        },
    ),
    fixed("file", |w, o| {
        if let PathSource::File { file, .. } = &PathBody::of(w, o).source { file.value() } else { Value::Nil }
    }),
    fixed("object", |w, o| {
        if let PathSource::File { object, .. } = &PathBody::of(w, o).source { object.value() } else { Value::Nil }
    }),
    field!(PathBody, "curve", Kind::Choice(CurveKind::NAMES), curve),
    property(
        "closed",
        Kind::Optional(&Kind::Bool),
        Stored,
        |w, o| PathBody::of(w, o).is_closed().value(),
        |w, o, v| v.to().map(|closed| PathBody::of_mut(w, o).closed = closed),
    ),
    field!(PathBody, "show", Kind::Bool, show),
    field!(PathBody, "hide_waypoints", Kind::Bool, hide_waypoints),
    reading("length", |w, o| w.scene.curve(id(o)).map(|curve| curve.length()).value()),
];

/// What a new node's options must add up to.
pub fn check(world: &World, object: Object) -> Result<()> {
    let Object::Node(id) = object else { return Ok(()) };
    let unset = |path: &PathBody| matches!(&path.source, PathSource::Points(points) if points.is_empty());
    ensure!(!world.scene[id].path().is_some_and(unset), "a path takes one of points, root and file");
    Ok(())
}
