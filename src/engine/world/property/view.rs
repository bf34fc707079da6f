//! The properties of views, and of the textures that they draw into.

use glam::DVec3;

use super::scenery::parse_picture;
use super::table::{
    Holder, Table, WRONG_KIND_MESSAGE, derived, field, hidden_field, holder, read_only, set_at_creation, stored,
};
use crate::engine::error::{Result, ensure};
use crate::engine::scene::Picture;
use crate::engine::screen::{Clear, Texture};
use crate::engine::value::{Kind, Object, Plain, Range, Value, ViewId};
use crate::engine::views::{Blends, Transition, View};
use crate::engine::world::World;

fn view_id(object: Object) -> ViewId {
    let Object::View(id) = object else { unreachable!("{WRONG_KIND_MESSAGE}") };
    id
}

holder!(View, |world, object| world.views.get(view_id(object)), world.views.get_mut(view_id(object)));

const RECT: Kind = Kind::List(&Kind::Number(Range::new(-16.0, 16.0, "a share of the picture")));
const BYTE: Kind = Kind::Integer(Range::new(0.0, 255.0, "a whole number from 0 to 255"));

pub static VIEW: Table = &[
    field!(View, "name", Kind::Text, name),
    field!(View, "enabled", Kind::Bool, enabled),
    derived("camera", Kind::Optional(&Kind::Node), live_camera, set_camera),
    hidden_field!(View, "hold", holds.shared),
    stored("rect", RECT, |world, object| View::of(world, object).canvas.rect.value(), set_rect),
    field!(View, "order", Kind::NUMBER, order),
    field!(View, "target", Kind::Other, canvas.target),
    field!(View, "clear", Kind::Choice(Clear::NAMES), canvas.clear),
    field!(View, "color", Kind::Color, canvas.color),
    stored(
        "image",
        Kind::Other,
        |world, object| View::of(world, object).canvas.image.as_ref().map_or(Value::Nil, Picture::value),
        |world, object, value| {
            View::of_mut(world, object).canvas.image = parse_picture(world, value)?;
            Ok(())
        },
    ),
    field!(View, "clear_depth", Kind::SHARE, canvas.clear_depth),
    field!(View, "clear_stencil", BYTE, canvas.clear_stencil),
    field!(View, "default_blend", Kind::SECONDS, default_blend),
    stored("blends", Kind::Other, |world, object| View::of(world, object).blends.value(), set_blends),
    read_only("size", size_in_pixels),
    read_only("aspect", |world, object| world.view_aspect(view_id(object)).value()),
    read_only("position", |world, object| world.shown(view_id(object)).position.value()),
    read_only("rotation", |world, object| world.shown(view_id(object)).rotation.value()),
    // Adding zero turns -0 into 0.
    read_only("forward", |world, object| (world.shown(view_id(object)).forward() + 0.0).value()),
    read_only("right", |world, object| (world.shown(view_id(object)).rotation * DVec3::X + 0.0).value()),
    read_only("up", |world, object| (world.shown(view_id(object)).rotation * DVec3::Y + 0.0).value()),
    read_only("fov", |world, object| world.shown(view_id(object)).optics.fov().value()),
];

fn live_camera(world: &World, object: Object) -> Value {
    world.live_camera(view_id(object)).value()
}

/// Cuts to a camera and holds it. Nil ends the hold.
fn set_camera(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let cut = Transition::default();
    match value.to()? {
        Some(camera) => world.show(view_id(object), camera, cut)?,
        None => world.release(view_id(object), Some(cut))?,
    };
    Ok(())
}

fn set_rect(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let rect: [f64; 4] = value.to()?;
    let [_, _, width, height] = rect;
    ensure!(width >= 0.0 && height >= 0.0, "a width or a height cannot be negative");
    View::of_mut(world, object).canvas.rect = rect;
    Ok(())
}

fn set_blends(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let blends: Blends = value.to()?;
    for camera in blends.cameras() {
        world.scene.require_camera(camera)?;
    }
    View::of_mut(world, object).blends = blends;
    Ok(())
}

fn size_in_pixels(world: &World, object: Object) -> Value {
    let size = world.view_size(view_id(object)).round();
    [size.x as i64, size.y as i64].value()
}

pub static TEXTURE: Table = &[
    set_at_creation("name", |world, object| texture(world, object).name.value()),
    set_at_creation("size", |world, object| texture(world, object).size.to_array().map(i64::from).value()),
];

fn texture(world: &World, object: Object) -> &Texture {
    let Object::Texture(id) = object else { unreachable!("{WRONG_KIND_MESSAGE}") };
    &world.screen.textures()[id.index()]
}
