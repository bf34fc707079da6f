//! `director.view`, and the methods of views. `director.cut` and its like are those methods on the main view.

use glam::DVec2;
use mlua::{Function, Value as LuaValue};

use super::tween::read_ease;
use super::{Api, Call};
use crate::engine::error::Result;
use crate::engine::math::{Ease, Time};
use crate::engine::value::{ActionId, NodeId, Text, Value, ViewId, checked_id};
use crate::engine::views::Transition;

/// A change of a view's camera. Its own arguments begin at the index `first`, which is 1 in a method and otherwise 0.
type CameraChange = fn(call: &Call, view: ViewId, first: usize) -> Result<ActionId>;

const CAMERA_CHANGES: [(&str, CameraChange); 4] =
    [("cut", cut), ("blend", blend), ("dissolve", dissolve), ("release", release)];

pub fn install(api: &Api) -> Result<()> {
    api.function("director.view", |call| {
        let options = call.value(0)?;
        call.note_caller();
        call.world().add_view(&options)
    })?;
    for (name, change) in CAMERA_CHANGES {
        api.function(&format!("director.{name}"), move |call| change(call, ViewId::MAIN, 0))?;
        api.function(&format!("glue.methods.view.{name}"), move |call| change(call, call.this()?, 1))?;
    }
    api.function("glue.methods.view.to_screen", |call| {
        let view = call.this()?;
        let target = call.point(1, "target")?;
        Ok(call.world().shown(view).to_screen(target))
    })?;
    api.raw("glue.methods.view.ray", |call| {
        let point = if call.arguments.count == 2 {
            call.get(1, "point")?
        } else {
            DVec2::new(call.get(1, "x")?, call.get(2, "y")?)
        };
        let view = call.this()?;
        let (origin, direction) = call.world().shown(view).ray(point);
        Ok((call.to_lua(origin)?, call.to_lua(direction)?))
    })
}

fn cut(call: &Call, view: ViewId, first: usize) -> Result<ActionId> {
    let options = call.value(first + 1)?;
    options.check_option_names(&["id"])?;
    show(call, view, first, Transition { id: shot_id(&options)?, ..Transition::default() })
}

fn dissolve(call: &Call, view: ViewId, first: usize) -> Result<ActionId> {
    let length = call.get(first + 1, "seconds")?;
    let options = call.value(first + 2)?;
    options.check_option_names(&["id"])?;
    let transition =
        Transition { id: shot_id(&options)?, ease: Ease::Linear, dissolve: true, ..Transition::over(length) };
    show(call, view, first, transition)
}

fn blend(call: &Call, view: ViewId, first: usize) -> Result<ActionId> {
    let camera = call.get(first, "camera")?;
    let length = call.get(first + 1, "seconds")?;
    let options = call.value(first + 2)?;
    options.check_option_names(&["ease", "arc", "inherit", "avoid", "id"])?;
    let transition = Transition { id: shot_id(&options)?, ..read_blend(call, length, first + 2)? };
    if options.option("inherit")? == Some(true) {
        call_inherit_hooks(call, view, camera)?;
    }
    show(call, view, first, transition)
}

fn release(call: &Call, view: ViewId, first: usize) -> Result<ActionId> {
    let mut length: Option<Time> = call.get(first, "seconds")?;
    let options = call.value(first + 1)?;
    options.check_option_names(&["ease", "arc", "avoid"])?;
    // With neither seconds nor options, the view chooses the transition by its `blends`.
    if length.is_none() && !options.is_nil() {
        length = call.host.world().views.get(view).map(|view| view.default_blend);
    }
    let transition = length.map(|length| read_blend(call, length, first + 1)).transpose()?;
    call.note_caller();
    call.world().release(view, transition)
}

/// Goes to the camera that is the argument at `index`.
fn show(call: &Call, view: ViewId, index: usize, transition: Transition) -> Result<ActionId> {
    let camera = call.get(index, "camera")?;
    call.note_caller();
    call.world().show(view, camera, transition)
}

fn shot_id(options: &Value) -> Result<Option<Text>> {
    options.option("id")?.map(checked_id).transpose()
}

/// A blend with the options that are the argument at `index`.
fn read_blend(call: &Call, length: Time, index: usize) -> Result<Transition> {
    // An ease may be a function, which the converted options would have lost.
    let ease = match call.raw(index) {
        LuaValue::Table(options) => options.raw_get("ease")?,
        _ => LuaValue::Nil,
    };
    Transition::with(length, read_ease(call, &ease)?, &call.value(index)?)
}

/// Tells each stage of a camera's rig that has an `inherit` hook where the view is now.
fn call_inherit_hooks(call: &Call, view: ViewId, camera: NodeId) -> Result<()> {
    let position = call.host.world().shown(view).position;
    let rig = call.host.world().scene.camera(camera).map(|camera| camera.rig.clone());
    for stage in rig.unwrap_or_default() {
        let handle = call.to_lua(stage)?;
        let Some(metatable) = handle.as_table().and_then(|handle| handle.metatable()) else { continue };
        if let Ok(inherit) = metatable.raw_get::<Function>("inherit") {
            inherit.call::<()>((handle, call.to_lua(camera)?, call.to_lua(position)?))?;
        }
    }
    Ok(())
}
