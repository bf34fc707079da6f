//! A camera set-up as a script would make it, and what it shows of a cast.

use glam::DVec3;

use crate::engine::framing::ShotMeasure;
use crate::engine::math::portable;
use crate::engine::rig::Framing;
use crate::engine::scene::Scene;
use crate::engine::value::{NodeId, Object, Plain, Value};
use crate::engine::world::World;

/// A shot's constructor, and its options in the order that a person would write them.
#[derive(Debug, Clone, PartialEq)]
pub struct SetUp {
    pub framing: Framing,
    pub name: String,
    pub options: Vec<(&'static str, Value)>,
}

impl SetUp {
    pub fn record(&self, name: &str) -> Value {
        // It is off, so that only a cut can make it live.
        let own = [("name", Value::Text(name.into())), ("enabled", false.value())];
        let mut fields: Vec<_> = own.iter().chain(&self.options).map(|(key, it)| ((*key).into(), it.clone())).collect();
        fields.sort_by(|a: &(crate::engine::value::Text, _), b| a.0.cmp(&b.0));
        Value::Record(fields)
    }
}

/// How one actor is placed, and shown.
#[derive(Debug, Clone, Copy)]
pub struct Face {
    pub eyes: DVec3,
    pub front: DVec3,
    /// If its eyes can be seen, the degrees from its front to the camera.
    pub turned: Option<f64>,
    /// Whether the shot is of it.
    pub is_meant: bool,
}

#[derive(Debug, Clone)]
pub struct CastMeasure {
    pub look: ShotMeasure,
    pub clutter: f64,
    /// For each of the cast.
    pub faces: Vec<Face>,
    /// The one whom it is of, if it is not of several; and whether that is past another's shoulder.
    pub main: Option<usize>,
    pub is_over_shoulder: bool,
    /// From 0 for a wide shot to 1 for a close-up.
    pub closeness: f64,
}

/// The level way that an actor's face points.
pub fn front_of(scene: &Scene, actor: NodeId) -> DVec3 {
    (scene.bearing(scene.head(actor).unwrap_or(actor)) * DVec3::NEG_Z).with_y(0.0).normalize_or(DVec3::NEG_Z)
}

impl CastMeasure {
    /// None for a picture that is not clear.
    pub fn of(world: &World, look: ShotMeasure, cast: &[NodeId]) -> Option<CastMeasure> {
        let clutter = look.clutter(world.surroundings()).filter(|_| look.cropped_actor(&world.scene).is_none())?;
        Some(CastMeasure { clutter, ..CastMeasure::as_it_is(world, look, cast) })
    }

    /// The same for a picture that has been chosen already, whatever is in its way.
    pub fn as_it_is(world: &World, look: ShotMeasure, cast: &[NodeId]) -> CastMeasure {
        let scene = &world.scene;
        let state = &look.viewpoint.state;
        let face = |actor: &NodeId| match scene.get(*actor) {
            Some(_) => {
                let eyes = scene.eye_point(*actor);
                let front = front_of(scene, *actor);
                // One whom the shot is not of must be well in the open, to be noticed.
                let is_meant = look.subjects.iter().any(|it| it.actor == Some(*actor));
                let is_seen = scene.is_visible(*actor)
                    && look.sees_eyes(world.surroundings(), *actor)
                    && (is_meant || look.blockers_round_face(world.surroundings(), *actor, 2.0).next().is_none());
                let turned = is_seen.then(|| front.angle_between((state.position - eyes).with_y(0.0)).to_degrees());
                Face { eyes, front, turned: turned.filter(|it| it.is_finite()), is_meant }
            }
            None => Face { eyes: DVec3::ZERO, front: DVec3::NEG_Z, turned: None, is_meant: false },
        };
        let actors: Vec<NodeId> = look.subjects.iter().filter_map(|it| it.actor).collect();
        let main = cast.iter().position(|actor| actors[..] == [*actor]);
        let shot = look.viewpoint.camera.and_then(|id| scene.camera(id)?.shot).and_then(|id| world.cameras.stage(id));
        // By the face, so that a large head counts as close from further off. A tall picture shows more of the body.
        let closeness = actors.iter().map(|actor| {
            let skull = scene.measure().build(*actor).map_or(0.13, |(skull, _)| skull.max(0.13)) * scene.height(*actor);
            let tallness =
                if state.optics.aspect * look.viewpoint.safe_area.x < look.viewpoint.safe_area.y { 1.5 } else { 1.0 };
            let heads = look.height_at(scene.eye_point(*actor)) / tallness / skull;
            (portable::ln(14.0 / heads) / portable::ln(7f64)).clamp(0.0, 1.0)
        });
        CastMeasure {
            clutter: 0.0,
            faces: cast.iter().map(face).collect(),
            main,
            is_over_shoulder: shot.is_some_and(|it| it.kind() == Framing::OverShoulder.name()),
            closeness: closeness.filter(|it| it.is_finite()).reduce(f64::min).unwrap_or_default(),
            look,
        }
    }
}

/// What a set-up shows, if that is clear. This must be a copy of the world, which it leaves a little changed.
pub fn try_out(world: &mut World, set_up: &SetUp, cast: &[NodeId]) -> Option<CastMeasure> {
    let is_there = |value: &Value| {
        let present = |object: Object| world.is_alive(object).then_some(object);
        value.map_objects(&mut { present }).is_some()
    };
    set_up.options.iter().all(|(_, value)| is_there(value)).then_some(())?;
    let id = world.add_shot(set_up.framing, &set_up.record("")).ok()?;
    let look = world.try_framing(id, Default::default());
    let is_shown =
        |look: &ShotMeasure| look.subjects.iter().flat_map(|it| it.actor).all(|it| world.scene.is_visible(it));
    let seen = look.filter(is_shown).and_then(|look| CastMeasure::of(world, look, cast));
    world.destroy(id);
    seen
}
