//! A camera's properties, and what must hold among them.

use super::table::{
    Holder, Table, derived, field, hidden, hidden_field, holder, node_id, read_only, set_at_creation, stored,
};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::lens::{FovAxis, SensorFit, Zoom};
use crate::engine::scene::{Camera, Focus, Scene};
use crate::engine::value::{Kind, NodeId, Object, Plain, Range, StageId, Value};
use crate::engine::world::World;

holder!(Camera, |world, object| world.scene.camera(node_id(object)), world.scene.camera_mut(node_id(object)));

pub static CAMERA: Table = &[
    derived("fov", Kind::Number(Range::FOV), fov, set_fov).writing("zoom"),
    derived("focal_length", Kind::POSITIVE, focal_length, set_focal_length).writing("zoom"),
    hidden_field!(Camera, "zoom", lens.zoom),
    field!(Camera, "fov_axis", Kind::Choice(FovAxis::NAMES), lens.fov_axis),
    derived("near", Kind::POSITIVE, |world, object| Camera::of(world, object).lens.near.value(), set_near)
        .writing("own_near"),
    hidden("own_near", own_near, set_near),
    derived("far", Kind::POSITIVE, |world, object| Camera::of(world, object).lens.far.value(), set_far)
        .writing("own_far"),
    hidden("own_far", own_far, set_far),
    field!(Camera, "sensor", Kind::Pair(Range::POSITIVE), lens.sensor),
    field!(Camera, "sensor_fit", Kind::Choice(SensorFit::NAMES), lens.sensor_fit),
    field!(Camera, "shift", Kind::Pair(Range::ANY), lens.shift),
    field!(Camera, "orthographic", Kind::Bool, lens.orthographic),
    field!(Camera, "ortho_size", Kind::POSITIVE, lens.ortho_size),
    field!(Camera, "projection", Kind::Optional(&Kind::Matrix), lens.projection),
    field!(Camera, "aperture", Kind::POSITIVE, exposure.aperture),
    field!(Camera, "shutter", Kind::POSITIVE, exposure.shutter),
    field!(Camera, "iso", Kind::POSITIVE, exposure.iso),
    field!(Camera, "lock_exposure", Kind::Bool, exposure.locked),
    read_only("ev", |world, object| Camera::of(world, object).exposure.ev().value()),
    field!(Camera, "depth_of_field", Kind::Bool, depth_of_field),
    field!(Camera, "motion_blur", Kind::Bool, motion_blur),
    field!(Camera, "focus", Kind::Optional(&Kind::Focus), focus),
    derived("layers", Kind::Other, |world, object| i64::from(Camera::of(world, object).layers).value(), set_layers),
    // A save may give the layers other bits, so they are merged by their names.
    hidden("layer_names", |world, object| world.scene.layers.names(Camera::of(world, object).layers), set_layers),
    stored("enabled", Kind::Bool, |world, object| Camera::of(world, object).enabled.value(), set_enabled),
    hidden_field!(Camera, "turned_on", turned_on),
    field!(Camera, "priority", Kind::NUMBER, priority),
    stored("rig", Kind::Other, |world, object| Camera::of(world, object).rig.value(), set_rig),
    field!(Camera, "roll", Kind::NUMBER, roll),
    derived("subject", Kind::MAYBE_TARGET, subject, set_subject).writing("own_subject"),
    hidden_field!(Camera, "own_subject", subject),
    set_at_creation("file", |world, object| {
        Camera::of(world, object).player.as_ref().map(|chan| chan.file.clone()).value()
    }),
    set_at_creation("rotation_order", |world, object| {
        Camera::of(world, object).player.as_ref().map(|chan| chan.order).value()
    }),
    field!(Camera, "fps", Kind::POSITIVE, fps),
    read_only("live", |world, object| world.is_live(node_id(object)).value()),
    read_only("aspect", |world, object| world.aspect_of(node_id(object)).value()),
];

impl Plain for Zoom {
    fn value(&self) -> Value {
        match self {
            Zoom::Fov(degrees) => Value::record([("fov", degrees.value())]),
            Zoom::FocalLength(length) => Value::record([("focal_length", length.value())]),
        }
    }

    fn parse(value: &Value) -> Result<Zoom> {
        Ok(match value.option("fov")? {
            Some(degrees) => Zoom::Fov(degrees),
            None => Zoom::FocalLength(value.field("focal_length").to()?),
        })
    }
}

impl Plain for Focus {
    fn value(&self) -> Value {
        match self {
            Focus::Distance(distance) => distance.value(),
            Focus::On(target) => target.value(),
        }
    }

    fn parse(value: &Value) -> Result<Focus> {
        Ok(match value.as_number() {
            Some(distance) => Focus::Distance(distance),
            None => Focus::On(value.to()?),
        })
    }
}

fn fov(world: &World, object: Object) -> Value {
    Camera::of(world, object).lens.fov(world.aspect_of(node_id(object))).value()
}

fn set_fov(world: &mut World, object: Object, value: &Value) -> Result<()> {
    Camera::of_mut(world, object).lens.zoom = Zoom::Fov(value.to()?);
    Ok(())
}

fn focal_length(world: &World, object: Object) -> Value {
    Camera::of(world, object).lens.focal_length(world.aspect_of(node_id(object))).value()
}

fn set_focal_length(world: &mut World, object: Object, value: &Value) -> Result<()> {
    Camera::of_mut(world, object).lens.zoom = Zoom::FocalLength(value.to()?);
    Ok(())
}

/// Nil stands for a near plane that the camera's shot picks. The same goes for the far plane.
fn own_near(world: &World, object: Object) -> Value {
    let camera = Camera::of(world, object);
    if camera.picks_near { Value::Nil } else { camera.lens.near.value() }
}

fn set_near(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let camera = Camera::of_mut(world, object);
    let near: Option<f64> = value.to()?;
    camera.lens.near = near.unwrap_or(camera.lens.near);
    camera.picks_near = near.is_none();
    Ok(())
}

fn own_far(world: &World, object: Object) -> Value {
    let camera = Camera::of(world, object);
    if camera.picks_far { Value::Nil } else { camera.lens.far.value() }
}

fn set_far(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let camera = Camera::of_mut(world, object);
    let far: Option<f64> = value.to()?;
    camera.lens.far = far.unwrap_or(camera.lens.far);
    camera.picks_far = far.is_none();
    Ok(())
}

/// Nil is all layers.
fn set_layers(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let mask = if value.is_nil() { u32::MAX } else { world.scene.layers.mask(value)? };
    Camera::of_mut(world, object).layers = mask;
    Ok(())
}

fn set_enabled(world: &mut World, object: Object, value: &Value) -> Result<()> {
    world.set_enabled(node_id(object), value.to()?);
    Ok(())
}

/// A rig is given as a list of stages, as one stage, or as nil.
fn set_rig(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let camera = node_id(object);
    let rig: Vec<StageId> = match value {
        Value::Nil => Vec::new(),
        Value::Object(_) => vec![value.to()?],
        list => list.to()?,
    };
    for id in &rig {
        refuse_shared_stage(world, camera, *id)?;
    }
    for id in &rig {
        if let Some(stage) = world.cameras.stage_mut(*id) {
            stage.owner = Some(camera);
        }
    }
    Camera::of_mut(world, object).rig = rig;
    Ok(())
}

/// A stage that remembers anything from tick to tick can be in only one camera's rig.
fn refuse_shared_stage(world: &World, camera: NodeId, id: StageId) -> Result<()> {
    if let Some(stage) = world.cameras.stage(id)
        && let Some(owner) = stage.owner
        && owner != camera
        && stage.has_memory()
        && world.scene.camera(owner).is_some_and(|other| other.rig.contains(&id))
    {
        let name = world.scene[owner].name();
        return Err(invalid!("this {} stage already moves '{name}'; make one for each camera", stage.kind()));
    }
    Ok(())
}

/// The subject that the script gave, or else the one that the camera's aim or rig implies.
fn subject(world: &World, object: Object) -> Value {
    world.cameras.subject_of(&world.scene, node_id(object)).map(|(target, _)| target).value()
}

fn set_subject(world: &mut World, object: Object, value: &Value) -> Result<()> {
    Camera::of_mut(world, object).subject = value.to()?;
    Ok(())
}

/// The properties that [`check`] relates to one another.
pub const LINKED: [&str; 4] = ["near", "far", "aim", "rig"];

/// Checks what must hold among a camera's properties. Any other object passes.
pub fn check(world: &World, object: Object) -> Result<()> {
    let Object::Node(id) = object else { return Ok(()) };
    let Some(camera) = world.scene.camera(id) else { return Ok(()) };
    let near = camera.lens.near;
    let far = camera.lens.far;
    ensure!(near < far, "near ({near}) must be less than far ({far})");
    if world.scene[id].aim.target().is_some()
        && let Some(stage) = world.cameras.stages_of(camera).find(|stage| stage.info().aims)
    {
        return Err(invalid!("aim and rigs.{} would both turn the camera; keep one of them", stage.kind()));
    }
    Ok(())
}

/// What a script is told when it tries to move or turn a shot.
pub const SHOT_POSE: &str = "a shot places itself; move it with `offset`, `azimuth`, `elevation` or `screen`";

/// Refuses a property that is part of a pose which a shot's framing would overwrite.
pub fn refuse_shot_pose(scene: &Scene, object: Object, name: &str) -> Result<()> {
    let Object::Node(id) = object else { return Ok(()) };
    let is_pose = matches!(name, "position" | "rotation" | "world_position" | "world_rotation");
    ensure!(!(is_pose && is_placed_by_shot(scene, id)), "{name}: {SHOT_POSE}");
    Ok(())
}

/// False for a shot whose rig has begun in this tick: its stages come after the framing, so what they write stays.
pub fn is_placed_by_shot(scene: &Scene, id: NodeId) -> bool {
    let Some(camera) = scene.camera(id).filter(|camera| camera.shot.is_some()) else { return false };
    let has_rig_begun = camera.last_rig_run.is_some_and(|run| run.epoch == scene.epoch());
    camera.rig.is_empty() || !has_rig_begun
}
