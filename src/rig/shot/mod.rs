//! Framings in film terms: a single, a two-shot, over the shoulder, and a group.

mod solvers;
mod two_shot;

use glam::{DVec2, DVec3};

use super::group::FILL;
use super::{About, Framed, Native, Rig, Setting, setting};
use crate::camera::{Correction, Lens};
use crate::error::{Error, Result, ensure};
use crate::math::{Portable, rotation};
use crate::scene::{Leeway, Scene};
use crate::value::{Kind, NodeId, Plain, Range, Target, Value, choice};

choice!(Framing { Single = "single", Two = "two", OverShoulder = "over_shoulder", Group = "group" });
choice!(Side { Left = "left", Right = "right" });

/// The height shown at the actor, in actor heights.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShotSize(pub f64);

impl ShotSize {
    const NAMED: [(&str, f64); 6] = [
        ("extreme_wide", 8.0),
        ("wide", 3.0),
        ("full", 1.2),
        ("medium", 0.55),
        ("close_up", 0.25),
        ("extreme_close_up", 0.12),
    ];
    pub const MEDIUM: ShotSize = ShotSize(0.55);

    /// What a number or a name comes to for an actor.
    fn of(value: &Value, scene: &Scene, actor: NodeId) -> Result<ShotSize> {
        let proportions = scene.proportions(actor).filter(|_| matches!(value, Value::Text(_)));
        value.to().map(|size: ShotSize| proportions.map_or(size, |proportions| size.suited(proportions)))
    }

    pub fn focal_length(self) -> f64 {
        if self.0 <= 0.3 { 85.0 } else { 50.0 }
    }

    /// What a named size comes to for an actor whose skull, and whose body up to its top, are these shares of its height.
    ///
    /// The names were chosen for a head of an eighth. A larger one needs more room, and a hat or a staff needs none.
    pub fn suited(self, (skull, body): (f64, f64)) -> ShotSize {
        const CLOSE: f64 = 0.25;
        const FULL: f64 = 1.2;
        let close = (1.9 * skull).clamp(CLOSE * body, FULL * body);
        ShotSize(match self.0 {
            size if size <= CLOSE => close * size / CLOSE,
            size if size < FULL => crate::math::lerp(close, FULL * body, (size - CLOSE) / (FULL - CLOSE)),
            size => size,
        })
    }

    /// 1 where the body is centred, 0 where the eyes are on the upper third, and between for a tween from one to the other.
    fn centring(self) -> f64 {
        crate::math::smoothstep((self.0 - 0.8) / 0.4)
    }
}

impl Plain for ShotSize {
    fn value(&self) -> Value {
        self.0.value()
    }

    fn parse(value: &Value) -> Result<ShotSize> {
        let Value::Text(name) = value else { return Kind::POSITIVE.coerce(value)?.to().map(ShotSize) };
        let found = Self::NAMED.iter().find(|(known, _)| *known == &**name).map(|(_, size)| ShotSize(*size));
        found.ok_or_else(|| Error::unknown("size", name, Self::NAMED.map(|named| named.0)))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Shot {
    framing: Framing,
    /// `on` first and then `from`; `left` and then `right`; or the whole group.
    actors: Vec<NodeId>,
    pub size: ShotSize,
    azimuth: f64,
    elevation: f64,
    /// One point, or two for a two-shot. Empty for the usual.
    screen: Vec<DVec2>,
    side: Option<Side>,
    fill: f64,
    /// Metres in the camera's own axes.
    offset: DVec3,
    avoid: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Memory {
    /// For each of the first two actors, how far its steadied eyes are from where they rest, in its own axes.
    settled: [DVec3; 2],
    /// The point that the shot is of, and the eyes of the actor on the left or nearest to the camera.
    centre: DVec3,
    other: DVec3,
    /// The azimuth that a two-shot took.
    azimuth: f64,
    /// The actor's yaw in the last tick, and the degrees by which a single was behind it.
    yaw: f64,
    lag: f64,
}

impl Shot {
    pub fn new(framing: Framing) -> Shot {
        let (size, elevation) = (ShotSize::MEDIUM, if framing == Framing::Group { 8.0 } else { 0.0 });
        let (actors, screen) = Default::default();
        Shot {
            framing,
            actors,
            size,
            azimuth: 0.0,
            elevation,
            screen,
            side: None,
            fill: 0.8,
            offset: DVec3::ZERO,
            avoid: true,
        }
    }
}

/// The shot's actor number `N`.
const fn actor<const N: usize>(name: &'static str) -> Setting<Shot> {
    let set = |shot: &mut Shot, _: &Scene, value: &Value| {
        let actor = value.to()?;
        shot.actors.resize(shot.actors.len().max(N + 1), actor);
        shot.actors[N] = actor;
        Ok(())
    };
    Setting { name, kind: Kind::Node, is_needed: true, get: |shot, _| shot.actors.get(N).copied().value(), set }
}

fn group_of(list: &Value) -> Result<Vec<NodeId>> {
    ensure!(!list.items()?.is_empty(), "a group needs at least one actor");
    list.to()
}

const GROUP: Setting<Shot> = Setting {
    name: "on",
    kind: Kind::List(&Kind::Node),
    is_needed: true,
    get: |shot, _| shot.actors.value(),
    set: |shot, _, list| group_of(list).map(|actors| shot.actors = actors),
};
const PLAIN_SIZE: Setting<Shot> = setting!(size, Kind::Other);
const SIZE: Setting<Shot> = Setting {
    set: |shot, scene, value| {
        let actor = shot.actors.first().filter(|actor| scene.get(**actor).is_some());
        shot.size = actor.map_or_else(|| value.to(), |actor| ShotSize::of(value, scene, *actor))?;
        Ok(())
    },
    ..PLAIN_SIZE
};
const AZIMUTH: Setting<Shot> = setting!(azimuth, Kind::NUMBER);
const ELEVATION: Setting<Shot> = setting!(elevation, Kind::Number(Range::ELEVATION));
const OFFSET: Setting<Shot> = setting!(offset, Kind::Vec3);
const AVOID: Setting<Shot> = setting!(avoid, Kind::Bool);
const SIDE: Setting<Shot> = setting!(side, Kind::Optional(&Kind::Choice(Side::NAMES)));
const POINT: Kind = Kind::Pair(Range::ANY);
const SCREEN: Setting<Shot> = Setting {
    name: "screen",
    kind: Kind::Optional(&POINT),
    is_needed: false,
    get: |shot, _| shot.screen.first().copied().value(),
    set: |shot, _, point| point.to().map(|point: Option<DVec2>| shot.screen = Vec::from_iter(point)),
};
const TWO_SCREENS: Setting<Shot> = Setting {
    kind: Kind::Optional(&Kind::List(&POINT)),
    get: |shot, _| Some(shot.screen.clone()).filter(|points| !points.is_empty()).value(),
    set: |shot, _, points| points.to().map(|it: Option<[DVec2; 2]>| shot.screen = it.into_iter().flatten().collect()),
    ..SCREEN
};

impl Native for Shot {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        self.framing.name()
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        match self.framing {
            Framing::Single => const { &[actor::<0>("on"), SIZE, AZIMUTH, ELEVATION, SCREEN, OFFSET, AVOID] },
            // On any other node `right` is a direction, but a shot's own options come first.
            Framing::Two => const { &[actor::<0>("left"), actor::<1>("right"), TWO_SCREENS, AZIMUTH, OFFSET, AVOID] },
            Framing::OverShoulder => {
                const { &[actor::<0>("on"), actor::<1>("from"), SIDE, SIZE, ELEVATION, SCREEN, OFFSET, AVOID] }
            }
            Framing::Group => const { &[GROUP, setting!(fill, FILL), AZIMUTH, ELEVATION, OFFSET, AVOID] },
        }
    }

    fn about(&self) -> About<'_> {
        let shown = if self.framing == Framing::OverShoulder { 1 } else { self.actors.len() };
        let is_close = self.framing != Framing::Group && self.size.centring() == 0.0;
        let target = self.actors.first().copied().map(Target::Node);
        About { target, actors: &self.actors, shown, is_close, avoids: self.avoid, ..About::default() }
    }

    fn framed(&self, memory: &Memory) -> Option<Framed> {
        Some(Framed { centre: memory.centre, left: (self.framing == Framing::Two).then_some(memory.other) })
    }

    fn run(&self, rig: &mut Rig, memory: &mut Memory) -> Result<()> {
        if self.actors.is_empty() || self.actors.iter().any(|actor| rig.scene.get(*actor).is_none()) {
            return Ok(());
        }
        let leeway = rig.body().leeway;
        if !self.avoid || leeway == Leeway::default() {
            return self.place(rig, memory);
        }
        // The script's own options stay as they are: the shorter lens is a correction.
        let (own, slope, aspect) = (rig.body().lens.zoom, rig.optics().slope, rig.aspect);
        if slope > 0.0 {
            rig.body_mut().lens.set_slope(slope * leeway.widening, aspect);
            rig.correct(Correction {
                fov: 2.0 * (rig.optics().slope.arctangent() - slope.arctangent()).to_degrees(),
                ..Correction::NONE
            });
        }
        let (azimuth, elevation) =
            (self.azimuth + leeway.azimuth, (self.elevation + leeway.elevation).clamp(-89.0, 89.0));
        let placed = Shot { azimuth, elevation, ..self.clone() }.place(rig, memory);
        rig.body_mut().lens.zoom = own;
        placed
    }
}

impl Shot {
    fn place(&self, rig: &mut Rig, memory: &mut Memory) -> Result<()> {
        let found = match self.framing {
            Framing::Single => self.single(rig, memory).map(Some),
            Framing::Two => self.two(rig, memory),
            Framing::OverShoulder => self.over_shoulder(rig, memory),
            Framing::Group => Ok(Some(self.group(rig, memory))),
        }?;
        // A solver that has no answer for the moment leaves the camera where it is, with its offset.
        let (mut position, mut turn) = found.unwrap_or((rig.position(), rig.rotation()));
        if self.offset != DVec3::ZERO && found.is_some() {
            let seen = (turn.inverse() * (memory.centre - position)).normalize_or(DVec3::NEG_Z);
            position += turn * self.offset;
            turn = (memory.centre - position).try_normalize().map_or(turn, |way| rotation::level_onto(way, seen, turn));
        }
        rig.place(position, turn);
        if rig.body().picks_near {
            let nearest = position.distance(memory.centre).min(position.distance(memory.other));
            rig.body_mut().lens.near = (0.2 * nearest).clamp(1e-4, 0.3);
        }
        if rig.body().picks_far {
            rig.body_mut().lens.far = Lens::default().far.max(4.0 * position.distance(memory.centre));
        }
        Ok(())
    }
}
