//! Keeps a camera out of solids, and its target in sight.

mod anticipation;
mod boom;
mod instant;
mod smooth;
mod sphere;

use glam::{DQuat, DVec2, DVec3};

use super::{About, Native, Setting, StageContext, setting};
use crate::engine::error::Result;
use crate::engine::lens::Correction;
use crate::engine::math::{portable, rotation};
use crate::engine::scene::{Filter, Scene};
use crate::engine::value::{Kind, NodeId, Plain, Target, Value, choice};
use boom::Boom;
use instant::Instant;
use smooth::{Manner, Smooth};
use sphere::Ball;

choice!(Preset { Smooth = "smooth", Instant = "instant" });

#[derive(Debug, Clone, PartialEq)]
pub struct Avoid {
    /// None for the camera's subject.
    target: Option<Target>,
    /// From the target, in its own axes.
    offset: DVec3,
    radius: f64,
    layers: u32,
    ignore: Vec<NodeId>,
    /// The one that last gave the options below their values.
    preset: Preset,
    /// Seconds to stay in once the way is clear.
    hold: f64,
    damping: DVec3,
    min_distance: f64,
    min_time: f64,
    damping_in: f64,
    anticipate: bool,
    /// The damping of the shoulder and the lift. It is no option.
    sideways: f64,
}

/// Metres. An offset that changes by more in one tick has been set, and is not being tweened.
const NEW_OFFSET: f64 = 0.1;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    /// Each of these two is reset while the other is in use.
    instant: Instant,
    smooth: Smooth,
    /// The last tick's target, if it was a node, and its offset.
    node: Option<NodeId>,
    offset: DVec3,
}

/// How things stand before the camera is moved.
struct Stance<'a> {
    pivot: DVec3,
    wanted: DVec3,
    /// The camera's rotation, once its `aim` has turned it.
    facing: DQuat,
    /// The part of the way from the pivot to the camera that is a shoulder offset.
    shoulder: DVec3,
    /// The target's body, which `filter` passes through.
    actor: Option<NodeId>,
    filter: Filter<'a>,
}

/// What a shot tells the avoidance that keeps it out of the set.
#[derive(Clone, Copy)]
pub struct ShotStance<'a> {
    pub pivot: DVec3,
    pub filter: Filter<'a>,
    /// Metres: the nearest that it comes to the pivot, and to surfaces.
    pub nearest: f64,
    pub radius: f64,
}

struct Moved {
    correction: Correction,
    has_jumped: bool,
}

impl Default for Avoid {
    fn default() -> Avoid {
        Avoid {
            target: None,
            offset: DVec3::ZERO,
            radius: 0.2,
            layers: u32::MAX,
            ignore: Vec::new(),
            preset: Preset::Smooth,
            hold: 0.15,
            damping: DVec3::splat(1.2),
            min_distance: 1.2,
            min_time: 0.5,
            damping_in: 0.4,
            anticipate: true,
            sideways: 0.45,
        }
    }
}

const LAYERS: Setting<Avoid> = Setting {
    name: "layers",
    kind: Kind::Other,
    is_needed: false,
    get: |avoid, scene| scene.layers.names(avoid.layers),
    set: |avoid, scene, names| scene.layers.mask(names).map(|mask| avoid.layers = mask),
};

const PRESET: Setting<Avoid> = Setting {
    name: "preset",
    kind: Kind::Choice(Preset::NAMES),
    is_needed: false,
    get: |avoid, _| avoid.preset.value(),
    set: |avoid, _, name| name.to().map(|preset| avoid.take(preset)),
};

impl Avoid {
    /// What an arm's `avoid` stands for: it is false, true, a preset's name, or a table of options.
    pub(super) fn of_arm(given: &Value, scene: &Scene) -> Result<Option<Avoid>> {
        let mut avoid = Avoid::default();
        match given {
            Value::Bool(on) => return Ok(on.then_some(avoid)),
            Value::Text(_) => avoid.take(given.to()?),
            Value::List(_) | Value::Record(_) => {
                let settings = avoid.settings().iter().filter(|it| !["target", "offset"].contains(&it.name));
                given.only(&settings.clone().map(|it| it.name).collect::<Vec<_>>())?;
                for Setting { name, kind, set, .. } in settings.filter(|it| !given.field(it.name).is_nil()) {
                    let taken = kind.coerce(given.field(name)).and_then(|value| set(&mut avoid, scene, &value));
                    taken.map_err(|error| error.within(name))?;
                }
            }
            other => {
                return Err(
                    other.mismatch("true, false, \"smooth\", \"instant\" or a table of the options of rigs.avoid")
                );
            }
        }
        Ok(Some(avoid))
    }

    /// Gives the options that a preset sets their values.
    fn take(&mut self, preset: Preset) {
        let values = match preset {
            Preset::Smooth => Avoid::default(),
            Preset::Instant => Avoid {
                hold: 0.0,
                damping: DVec3::splat(0.6),
                min_distance: 0.0,
                min_time: 0.0,
                damping_in: 0.0,
                anticipate: false,
                ..Avoid::default()
            },
        };
        let Avoid { min_distance, min_time, damping_in, hold, damping, anticipate, .. } = values;
        *self = Avoid { preset, min_distance, min_time, damping_in, hold, damping, anticipate, ..self.clone() };
    }

    /// Keeps the point at an offset from a target in sight.
    pub(super) fn guard(
        &self,
        rig: &mut StageContext,
        memory: &mut Memory,
        (target, offset): (Target, DVec3),
        shoulder: DVec3,
    ) {
        if memory.node != target.node() || memory.offset.distance(offset) > NEW_OFFSET {
            memory.smooth.forget_pivot();
        }
        memory.node = target.node();
        memory.offset = offset;
        let scene = &*rig.scene;
        let pivot = scene.locate_offset(target, offset);
        let wanted = rig.position() + rig.correction().position;
        if (wanted - pivot).try_normalize().is_none() {
            return;
        }
        let facing = match scene.living(scene[rig.camera].aim.target()) {
            Some(aim) => {
                let aimed_at = scene.locate_offset(aim, scene[rig.camera].aim.offset);
                rotation::look(aimed_at - wanted, DVec3::Y, rig.rotation())
            }
            None => rig.rotation(),
        };
        let actor = target.node().map(|id| scene.actor_of(id));
        let own = [actor.unwrap_or(rig.camera), rig.camera];
        let ignore: Vec<NodeId> =
            own.iter().chain(&self.ignore).copied().filter(|id| scene.get(*id).is_some()).collect();
        let stance =
            Stance { pivot, wanted, facing, shoulder, actor, filter: Filter { layers: self.layers, ignore: &ignore } };

        let is_smooth = self.anticipate || self.min_distance + self.min_time + self.damping_in > 0.0;
        let moved = if is_smooth {
            memory.instant = Instant::default();
            self.ease(rig, &mut memory.smooth, &stance, true)
        } else {
            memory.smooth = Smooth::default();
            memory.instant.step(self, rig, &stance)
        };
        self.tell_camera(rig, memory, &moved);
        rig.body_mut().pulled = (rig.scene.epoch(), moved.correction);
        if moved.correction != Correction::NONE {
            rig.correct(moved.correction);
        }
    }

    /// How far a shot's camera must move to keep `pivot` in sight. Unless it `heeds` solids, it only keeps track.
    pub(super) fn move_shot(rig: &mut StageContext, memory: &mut Memory, shot: &ShotStance, heeds: bool) -> DVec3 {
        let ShotStance { pivot, filter, nearest, radius } = *shot;
        // A shot is slower than a play camera: its moves are part of the film.
        let avoid = Avoid {
            radius,
            min_distance: nearest,
            min_time: 0.15,
            damping_in: 1.1,
            sideways: 3.0,
            damping: DVec3::splat(2.5),
            ..Avoid::default()
        };
        let stance = Stance {
            pivot,
            wanted: rig.position(),
            facing: rig.rotation(),
            shoulder: DVec3::ZERO,
            actor: None,
            filter,
        };
        let moved = avoid.ease(rig, &mut memory.smooth, &stance, heeds);
        avoid.tell_camera(rig, memory, &moved);
        moved.correction.position
    }

    /// Leaves on the camera what `check` needs to know.
    fn tell_camera(&self, rig: &mut StageContext, memory: &Memory, moved: &Moved) {
        let epoch = rig.scene.epoch();
        if moved.has_jumped {
            rig.body_mut().dodged = epoch;
        }
        if memory.smooth.is_waiting(self.min_time) {
            rig.body_mut().waited = epoch;
        }
    }

    fn ease(&self, rig: &StageContext, smooth: &mut Smooth, stance: &Stance, heeds: bool) -> Moved {
        let &Stance { pivot, wanted, facing, shoulder, filter, .. } = stance;
        let optics = rig.optics();
        let reach = wanted - shoulder - pivot;
        // The ball holds both the near plane and `radius` round the eye, so its centre lies a little before the eye.
        let corner = if optics.slope > 0.0 {
            DVec2::new(rig.aspect, 1.0).length() * optics.half_height(optics.near)
        } else {
            0.0
        };
        let near = if optics.slope > 0.0 { optics.near.min(reach.length() / 4.0) } else { 0.0 };
        let corner = corner * near / optics.near;
        let lead = ((corner * corner + near * near - self.radius * self.radius) / (2.0 * (self.radius + near)))
            .max(0.0)
            .min(near);
        let radius = (self.radius + lead).max(portable::hypot(corner, near - lead)).max(0.01);

        let cast = |from, to, radius| if heeds { rig.casts.cast(rig.scene, from, to, radius, filter) } else { None };
        let Some(back) = reach.try_normalize() else {
            return Moved { correction: Correction::NONE, has_jumped: false };
        };
        let boom = Boom { pivot, back, length: reach.length() - lead, shoulder };
        let Avoid { min_time, damping_in, anticipate, hold, sideways, .. } = *self;
        let min_distance = self.min_distance - lead;
        let damping_out = self.damping.z;
        let manner = Manner { min_distance, min_time, damping_in, anticipate, hold, damping_out, sideways };
        // A game is asked no casts at time 0, so the tick after that is a start too.
        let dt = rig.damped_dt().filter(|_| rig.scene.epoch() > 2);
        let placed = smooth.step(&manner, &Ball { cast: &cast, radius }, &boom, dt);

        // It turns with the boom, and then by as much as things have pushed it off that.
        let turn = |from: DVec3, to: DVec3| rotation::swung(from, to, facing * DVec3::X);
        let pushed = turn(placed.boom.at(placed.boom.length) - pivot, placed.ball - pivot);
        let turned = pushed * turn(back, placed.boom.back);
        let position = placed.ball + turned * back * lead - wanted;
        let correction = match position.length() < 1e-9 {
            true => Correction::NONE,
            false => Correction { position, rotation: (facing.inverse() * turned * facing).normalize(), fov: 0.0 },
        };
        Moved { correction, has_jumped: placed.has_hopped }
    }
}

impl Native for Avoid {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "avoid"
    }

    /// The preset comes before the options that it sets, so that those given beside it win.
    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                setting!(target, Kind::MAYBE_TARGET),
                setting!(offset, Kind::Vec3),
                setting!(radius, Kind::NOT_NEGATIVE),
                LAYERS,
                setting!(ignore, Kind::List(&Kind::Node)),
                PRESET,
                setting!(hold, Kind::SECONDS),
                setting!(damping, Kind::DAMPING),
                setting!(min_distance, Kind::NOT_NEGATIVE),
                setting!(min_time, Kind::SECONDS),
                setting!(damping_in, Kind::SECONDS),
                setting!(anticipate, Kind::Bool),
            ]
        }
    }

    fn about(&self) -> About<'_> {
        About { target: self.target, guards: true, ..About::default() }
    }

    fn run(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let own = rig.scene.living(self.target).map(|own| (own, DVec3::ZERO));
        if let Some((target, offset)) = own.or(rig.subject) {
            self.guard(rig, memory, (target, offset + self.offset), DVec3::ZERO);
        }
        Ok(())
    }
}
