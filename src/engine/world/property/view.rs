//! The properties of views, textures, the environment and time.

use glam::DVec3;

use super::Role::{Derived, Stored};
use super::node::picture;
use super::{Holder, Role, Table, field, fixed, hidden, holder, property, reading};
use crate::engine::clock::Clock;
use crate::engine::error::ensure;
use crate::engine::scene::{Environment, Picture, Sky, ToneMap};
use crate::engine::screen::{Clear, Texture};
use crate::engine::value::{Kind, Object, Plain, Range, Value, ViewId};
use crate::engine::views::Transition;
use crate::engine::views::{Blends, View};
use crate::engine::world::World;

fn id(object: Object) -> ViewId {
    let Object::View(id) = object else { unreachable!("{}", super::IN_TABLE) };
    id
}

holder!(View, |w, o| w.views.get(id(o)), w.views.get_mut(id(o)));
holder!(Environment, |w, _o| Some(&w.scene.environment), Some(&mut w.scene.environment));
holder!(Clock, |w, _o| Some(&w.clock), Some(&mut w.clock));

pub static VIEW: Table = &[
    field!(View, "name", Kind::Text, name),
    field!(View, "enabled", Kind::Bool, enabled),
    property(
        "camera",
        Kind::Optional(&Kind::Node),
        Derived,
        |w, o| w.live_camera(id(o)).value(),
        |w, o, v| {
            match v.to()? {
                Some(camera) => w.show(id(o), camera, Transition::default()),
                None => w.release(id(o), Some(Transition::default())),
            }
            .map(drop)
        },
    ),
    hidden(field!(View, "hold", Kind::Other, holds.shared)),
    property(
        "rect",
        Kind::List(&Kind::Number(Range::new(-16.0, 16.0, "a share of the picture"))),
        Stored,
        |w, o| View::of(w, o).canvas.rect.value(),
        |w, o, v| {
            let rect: [f64; 4] = v.to()?;
            ensure!(rect[2] >= 0.0 && rect[3] >= 0.0, "a width or a height cannot be negative");
            View::of_mut(w, o).canvas.rect = rect;
            Ok(())
        },
    ),
    field!(View, "order", Kind::NUMBER, order),
    field!(View, "target", Kind::Other, canvas.target),
    field!(View, "clear", Kind::Choice(Clear::NAMES), canvas.clear),
    field!(View, "color", Kind::Color, canvas.color),
    property(
        "image",
        Kind::Other,
        Stored,
        |w, o| View::of(w, o).canvas.image.as_ref().map_or(Value::Nil, Picture::value),
        |w, o, v| picture(w, v).map(|image| View::of_mut(w, o).canvas.image = image),
    ),
    field!(View, "clear_depth", Kind::SHARE, canvas.clear_depth),
    field!(
        View,
        "clear_stencil",
        Kind::Integer(Range::new(0.0, 255.0, "a whole number from 0 to 255")),
        canvas.clear_stencil
    ),
    field!(View, "default_blend", Kind::SECONDS, default_blend),
    property(
        "blends",
        Kind::Other,
        Stored,
        |w, o| View::of(w, o).blends.value(),
        |w, o, v| {
            let blends: Blends = v.to()?;
            blends.cameras().try_for_each(|camera| w.scene.require_camera(camera).map(drop))?;
            View::of_mut(w, o).blends = blends;
            Ok(())
        },
    ),
    reading("size", |w, o| w.view_size(id(o)).round().to_array().map(|side| side as i64).value()),
    reading("aspect", |w, o| w.view_aspect(id(o)).value()),
    reading("position", |w, o| w.shown(id(o)).position.value()),
    reading("rotation", |w, o| w.shown(id(o)).rotation.value()),
    reading("forward", |w, o| (w.shown(id(o)).forward() + 0.0).value()),
    reading("right", |w, o| (w.shown(id(o)).rotation * DVec3::X + 0.0).value()),
    reading("up", |w, o| (w.shown(id(o)).rotation * DVec3::Y + 0.0).value()),
    reading("fov", |w, o| w.shown(id(o)).optics.fov().value()),
];

fn texture(world: &World, object: Object) -> &Texture {
    let Object::Texture(id) = object else { unreachable!("{}", super::IN_TABLE) };
    &world.screen.textures()[id.index()]
}

pub static TEXTURE: Table = &[
    fixed("name", |w, o| texture(w, o).name.value()),
    fixed("size", |w, o| texture(w, o).size.to_array().map(i64::from).value()),
];

pub static ENVIRONMENT: Table = &[
    property(
        "sky",
        Kind::Other,
        Stored,
        |w, _| w.scene.environment.sky.value(),
        |w, _, v| Sky::load(v, &w.assets).map(|sky| w.scene.environment.sky = sky),
    ),
    field!(Environment, "ambient", Kind::Other, ambient),
    property(
        "fog",
        Kind::Other,
        Stored,
        |w, _| w.scene.environment.fog.value(),
        |w, _, v| {
            let fog = if *v == Value::Bool(false) { Ok(None) } else { v.to() };
            fog.map(|fog| w.scene.environment.fog = fog)
        },
    ),
    field!(Environment, "hdr", Kind::Bool, hdr),
    field!(Environment, "tone_map", Kind::Choice(ToneMap::NAMES), tone_map),
];

pub static TIME: Table = &[
    reading("now", |w, _| w.clock.now().value()),
    reading("dt", |w, _| w.clock.dt().value()),
    reading("world", |w, _| w.clock.world().value()),
    field!(Clock, "scale", Kind::Number(Range::new(0.0, 1000.0, "a speed from 0 to 1000")), scale),
];
