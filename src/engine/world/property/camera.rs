//! A camera's properties.

use super::Role::{Derived, Hidden, Stored};
use super::node::id;
use super::{Holder, Role, Table, field, fixed, hidden, holder, property, reading};
use crate::engine::error::{Result, ensure};
use crate::engine::lens::{FovAxis, SensorFit, Zoom};
use crate::engine::scene::{Camera, Focus};
use crate::engine::value::{Kind, NodeId, Object, Plain, Range, StageId, Value};
use crate::engine::world::World;

holder!(Camera, |w, o| w.scene.camera(id(o)), w.scene.camera_mut(id(o)));

impl Plain for Zoom {
    fn value(&self) -> Value {
        match self {
            Zoom::Fov(degrees) => Value::record([("fov", degrees.value())]),
            Zoom::FocalLength(length) => Value::record([("focal_length", length.value())]),
        }
    }

    fn parse(value: &Value) -> Result<Zoom> {
        value
            .option("fov")?
            .map_or_else(|| value.field("focal_length").to().map(Zoom::FocalLength), |fov| Ok(Zoom::Fov(fov)))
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
        value.as_number().map_or_else(|| value.to().map(Focus::On), |distance| Ok(Focus::Distance(distance)))
    }
}

fn set_layers(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let mask = if value.is_nil() { u32::MAX } else { world.scene.layers.mask(value)? };
    Camera::of_mut(world, object).layers = mask;
    Ok(())
}

/// Nil leaves it to the camera's shot.
fn set_near(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let camera = Camera::of_mut(world, object);
    let near = value.to::<Option<f64>>()?;
    camera.lens.near = near.unwrap_or(camera.lens.near);
    camera.picks_near = near.is_none();
    Ok(())
}

fn set_far(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let camera = Camera::of_mut(world, object);
    let far = value.to::<Option<f64>>()?;
    camera.lens.far = far.unwrap_or(camera.lens.far);
    camera.picks_far = far.is_none();
    Ok(())
}

fn set_rig(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let rig: Vec<StageId> = match value {
        Value::Nil => Vec::new(),
        Value::Object(_) => vec![value.to()?],
        list => list.to()?,
    };
    for (stage, found) in rig.iter().filter_map(|stage| Some((stage, world.cameras.stage(*stage)?))) {
        let uses = |other| world.scene.camera(other).is_some_and(|camera| camera.rig.contains(stage));
        if let Some(other) = found.owner.filter(|owner| *owner != id(object) && found.has_memory() && uses(*owner)) {
            let name = world.scene[other].name();
            ensure!(false, "this {} stage already moves '{name}'; make one for each camera", found.kind());
        }
    }
    for stage in &rig {
        world.cameras.stage_mut(*stage).into_iter().for_each(|stage| stage.owner = Some(id(object)));
    }
    Camera::of_mut(world, object).rig = rig;
    Ok(())
}

pub static CAMERA: Table = &[
    property(
        "fov",
        Kind::Number(Range::FOV),
        Derived,
        |w, o| Camera::of(w, o).lens.fov(w.aspect_of(id(o))).value(),
        |w, o, v| v.to().map(|degrees| Camera::of_mut(w, o).lens.zoom = Zoom::Fov(degrees)),
    )
    .writing("zoom"),
    property(
        "focal_length",
        Kind::POSITIVE,
        Derived,
        |w, o| Camera::of(w, o).lens.focal_length(w.aspect_of(id(o))).value(),
        |w, o, v| v.to().map(|length| Camera::of_mut(w, o).lens.zoom = Zoom::FocalLength(length)),
    )
    .writing("zoom"),
    hidden(field!(Camera, "zoom", Kind::Other, lens.zoom)),
    field!(Camera, "fov_axis", Kind::Choice(FovAxis::NAMES), lens.fov_axis),
    property("near", Kind::POSITIVE, Derived, |w, o| Camera::of(w, o).lens.near.value(), set_near).writing("own_near"),
    property(
        "own_near",
        Kind::Other,
        Hidden,
        |w, o| {
            let camera = Camera::of(w, o);
            Some(camera.lens.near).filter(|_| !camera.picks_near).value()
        },
        set_near,
    ),
    property("far", Kind::POSITIVE, Derived, |w, o| Camera::of(w, o).lens.far.value(), set_far).writing("own_far"),
    property(
        "own_far",
        Kind::Other,
        Hidden,
        |w, o| {
            let camera = Camera::of(w, o);
            Some(camera.lens.far).filter(|_| !camera.picks_far).value()
        },
        set_far,
    ),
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
    reading("ev", |w, o| Camera::of(w, o).exposure.ev().value()),
    field!(Camera, "depth_of_field", Kind::Bool, depth_of_field),
    field!(Camera, "motion_blur", Kind::Bool, motion_blur),
    field!(Camera, "focus", Kind::Optional(&Kind::Focus), focus),
    property("layers", Kind::Other, Derived, |w, o| i64::from(Camera::of(w, o).layers).value(), set_layers),
    property("layer_names", Kind::Other, Hidden, |w, o| w.scene.layers.names(Camera::of(w, o).layers), set_layers),
    property(
        "enabled",
        Kind::Bool,
        Stored,
        |w, o| Camera::of(w, o).enabled.value(),
        |w, o, v| v.to().map(|enabled| w.set_enabled(id(o), enabled)),
    ),
    hidden(field!(Camera, "turned_on", Kind::Other, turned_on)),
    field!(Camera, "priority", Kind::NUMBER, priority),
    property("rig", Kind::Other, Stored, |w, o| Camera::of(w, o).rig.value(), set_rig),
    field!(Camera, "roll", Kind::NUMBER, roll),
    property(
        "subject",
        Kind::MAYBE_TARGET,
        Derived,
        |w, o| w.cameras.subject_of(&w.scene, id(o)).map(|subject| subject.0).value(),
        |w, o, v| v.to().map(|subject| Camera::of_mut(w, o).subject = subject),
    )
    .writing("own_subject"),
    hidden(field!(Camera, "own_subject", Kind::Other, subject)),
    fixed("file", |w, o| Camera::of(w, o).player.as_ref().map(|player| player.file.clone()).value()),
    fixed("rotation_order", |w, o| Camera::of(w, o).player.as_ref().map(|player| player.order).value()),
    field!(Camera, "fps", Kind::POSITIVE, fps),
    reading("live", |w, o| w.is_live(id(o)).value()),
    reading("aspect", |w, o| w.aspect_of(id(o)).value()),
];

/// The properties that [`check`] relates to one another.
pub const LINKED: [&str; 4] = ["near", "far", "aim", "rig"];

/// What must hold among a camera's properties.
pub fn check(world: &World, object: Object) -> Result<()> {
    let Object::Node(id) = object else { return Ok(()) };
    let Some(camera) = world.scene.camera(id) else { return Ok(()) };
    let near = camera.lens.near;
    let far = camera.lens.far;
    ensure!(near < far, "near ({near}) must be less than far ({far})");
    let turning = world.cameras.stages_of(camera).find(|stage| stage.about().aims);
    if let Some(stage) = turning.filter(|_| world.scene[id].aim.target().is_some()) {
        ensure!(false, "aim and rigs.{} would both turn the camera; keep one of them", stage.kind());
    }
    Ok(())
}

pub const SHOT_POSE: &str = "a shot places itself; move it with `offset`, `azimuth`, `elevation` or `screen`";

/// Whether a property is part of a pose that a shot's framing would overwrite.
pub fn is_shot_pose(world: &World, object: Object, name: &str) -> bool {
    let Object::Node(id) = object else { return false };
    matches!(name.trim_start_matches("world_"), "position" | "rotation") && world.is_placed_by_shot(id)
}

impl World {
    /// False for a shot whose rig has begun in this tick: its stages come after the framing, so what they write stays.
    fn is_placed_by_shot(&self, id: NodeId) -> bool {
        let Some(camera) = self.scene.camera(id).filter(|camera| camera.shot.is_some()) else { return false };
        let has_rig_begun = camera.rigged.is_some_and(|(epoch, _)| epoch == self.scene.epoch());
        camera.rig.is_empty() || !has_rig_begun
    }

    /// Refuses to move or turn a shot.
    pub fn require_movable(&self, id: NodeId) -> Result<NodeId> {
        ensure!(!self.is_placed_by_shot(id), "{SHOT_POSE}");
        Ok(id)
    }
}
