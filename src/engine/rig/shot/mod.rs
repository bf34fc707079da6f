//! Framings in film terms: a single, a two-shot, over the shoulder, and a group.

mod live_avoidance;
mod solvers;
mod two_shot;

use glam::{DVec2, DVec3};

use super::group::FILL;
use super::{About, Framed, Native, Setting, StageContext, setting};
use crate::engine::error::{Error, Result, ensure};
use crate::engine::lens::{Correction, Lens};
use crate::engine::math::damping::{Spring, remaining};
use crate::engine::math::{SteadyYaw, portable, rotation};
use crate::engine::scene::{Measure, Reframing, Scene};
use crate::engine::value::{Kind, NodeId, Plain, Range, Target, Value, choice};
use live_avoidance::Guard;

/// The tangent of half the widest angle of view that a shot takes, along the picture's longer side: a lens of 18 mm.
pub const WIDEST: f64 = 1.0;
/// The dampings with which a shot that is on screen moves to a clearer framing, and follows a change of its actors' size.
const REFRAMING: f64 = 3.0;
const RESIZING: f64 = 1.5;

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
            size if size < FULL => crate::engine::math::lerp(close, FULL * body, (size - CLOSE) / (FULL - CLOSE)),
            size => size,
        })
    }

    /// 1 where the body is centred, 0 where the eyes are on the upper third, and between for a tween from one to the other.
    fn centring(self) -> f64 {
        crate::engine::math::smoothstep((self.0 - 0.8) / 0.4)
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
pub struct ShotStage {
    framing: Framing,
    /// `on` first and then `from`; `left` and then `right`; or the whole group.
    actors: Vec<NodeId>,
    /// As it reads back.
    pub size: ShotSize,
    /// If the size was given by a name, what that stands for on a body of the usual proportions.
    named_size: Option<ShotSize>,
    azimuth: f64,
    elevation: f64,
    /// One point, or two for a two-shot. Empty for the usual.
    screen: Vec<DVec2>,
    side: Option<Side>,
    fill: f64,
    /// Metres in the camera's own axes.
    offset: DVec3,
    avoid: bool,
    /// No option: it is 1, except in the copy that is placed with a leeway.
    tightening: f64,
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
    front: SteadyYaw,
    /// The actor's yaw in the last tick, and the degrees by which a single was behind it.
    yaw: f64,
    lag: f64,
    /// The widening, the tightening, the azimuth and the elevation of its leeway, on their way to those that the camera has been given.
    leeway: [Spring; 4],
    /// While it is shown: how many surfaces of its actors were drawn in the last tick, and where it stood.
    drawn: Option<(usize, DVec3)>,
    /// How far it still is from its place, since that number changed.
    resizing: DVec3,
    guard: Guard,
}

impl ShotStage {
    pub fn new(framing: Framing) -> ShotStage {
        let size = ShotSize::MEDIUM;
        let elevation = if framing == Framing::Group { 8.0 } else { 0.0 };
        let (actors, screen) = Default::default();
        ShotStage {
            framing,
            actors,
            size,
            named_size: None,
            azimuth: 0.0,
            elevation,
            screen,
            side: None,
            fill: 0.8,
            offset: DVec3::ZERO,
            avoid: true,
            tightening: 1.0,
        }
    }
}

/// The shot's actor number `N`.
const fn actor<const N: usize>(name: &'static str) -> Setting<ShotStage> {
    let set = |shot: &mut ShotStage, _: &Scene, value: &Value| {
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

const GROUP: Setting<ShotStage> = Setting {
    name: "on",
    kind: Kind::List(&Kind::Node),
    is_needed: true,
    get: |shot, _| shot.actors.value(),
    set: |shot, _, list| group_of(list).map(|actors| shot.actors = actors),
};
const PLAIN_SIZE: Setting<ShotStage> = setting!(size, Kind::Other);
const SIZE: Setting<ShotStage> = Setting {
    set: |shot, scene, value| {
        shot.size = value.to()?;
        shot.named_size = matches!(value, Value::Text(_)).then_some(shot.size);
        if shot.actors.first().is_some_and(|actor| scene.get(*actor).is_some()) {
            shot.size = shot.size_for(scene.measure());
        }
        Ok(())
    },
    ..PLAIN_SIZE
};
const AZIMUTH: Setting<ShotStage> = setting!(azimuth, Kind::NUMBER);
const ELEVATION: Setting<ShotStage> = setting!(elevation, Kind::Number(Range::ELEVATION));
const OFFSET: Setting<ShotStage> = setting!(offset, Kind::Vec3);
const AVOID: Setting<ShotStage> = setting!(avoid, Kind::Bool);
const SIDE: Setting<ShotStage> = setting!(side, Kind::Optional(&Kind::Choice(Side::NAMES)));
const POINT: Kind = Kind::Pair(Range::ANY);
const SCREEN: Setting<ShotStage> = Setting {
    name: "screen",
    kind: Kind::Optional(&POINT),
    is_needed: false,
    get: |shot, _| shot.screen.first().copied().value(),
    set: |shot, _, point| point.to().map(|point: Option<DVec2>| shot.screen = Vec::from_iter(point)),
};
const TWO_SCREENS: Setting<ShotStage> = Setting {
    kind: Kind::Optional(&Kind::List(&POINT)),
    get: |shot, _| Some(shot.screen.clone()).filter(|points| !points.is_empty()).value(),
    set: |shot, _, points| points.to().map(|it: Option<[DVec2; 2]>| shot.screen = it.into_iter().flatten().collect()),
    ..SCREEN
};

impl Native for ShotStage {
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
        let left_to_right = match (self.framing, self.side, &self.actors[..]) {
            (Framing::Two, _, &[left, right]) => Some([left, right]),
            (Framing::OverShoulder, Some(Side::Left), &[on, from]) => Some([on, from]),
            (Framing::OverShoulder, _, &[on, from]) => Some([from, on]),
            _ => None,
        };
        let may_swap = self.framing == Framing::OverShoulder && self.side.is_none();
        let is_close = self.framing != Framing::Group && self.size.centring() == 0.0;
        let target = self.actors.first().copied().map(Target::Node);
        About {
            target,
            actors: &self.actors,
            shown: self.shown(),
            is_close,
            avoids: self.avoid,
            left_to_right,
            may_swap,
            ..About::default()
        }
    }

    fn framed(&self, memory: &Memory) -> Option<Framed> {
        Some(Framed { centre: memory.centre, left: (self.framing == Framing::Two).then_some(memory.other) })
    }

    fn run(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        if self.actors.is_empty() || self.actors.iter().any(|actor| rig.scene.get(*actor).is_none()) {
            return Ok(());
        }
        let leeway = self.eased_leeway(rig, memory);
        if leeway.is_own_framing() {
            self.place(rig, memory)?;
        } else {
            self.place_with(leeway, rig, memory)?;
        }
        self.ease_resizing(rig, memory);
        if self.avoid && rig.is_shown && rig.optics().slope > 0.0 {
            memory.guard.run(self, rig, memory.centre);
        } else {
            memory.guard = Guard::default();
        }
        Ok(())
    }
}

impl ShotStage {
    /// How many of its actors are meant to be seen.
    fn shown(&self) -> usize {
        if self.framing == Framing::OverShoulder { 1 } else { self.actors.len() }
    }

    /// The camera's leeway. A shot that is on screen moves to a new one by degrees.
    fn eased_leeway(&self, rig: &StageContext, memory: &mut Memory) -> Reframing {
        let goal = if self.avoid { rig.body().reframing } else { Reframing::default() };
        let damping = if rig.is_shown && rig.is_watched && !rig.snap { REFRAMING } else { 0.0 };
        let [widening, tightening, azimuth, elevation] = &mut memory.leeway;
        Reframing {
            // The camera's distance goes as one over the widening, and it is the distance that should change evenly.
            widening: 1.0 / widening.follow(1.0 / goal.widening, damping, rig.dt),
            tightening: tightening.follow(goal.tightening, damping, rig.dt),
            azimuth: azimuth.follow(goal.azimuth, damping, rig.dt),
            elevation: elevation.follow(goal.elevation, damping, rig.dt),
            ..goal
        }
    }

    /// The script's own options stay as they are: the shorter lens is a correction.
    fn place_with(&self, leeway: Reframing, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let own = rig.body().lens.zoom;
        let slope = rig.optics().slope;
        let aspect = rig.aspect;
        if slope > 0.0 {
            rig.body_mut().lens.set_slope(slope * leeway.widening, aspect);
            let fov = 2.0 * (portable::atan(rig.optics().slope) - portable::atan(slope)).to_degrees();
            rig.correct(Correction { fov, ..Correction::NONE });
        }
        let azimuth = self.azimuth + leeway.azimuth;
        let elevation = (self.elevation + leeway.elevation).clamp(-89.0, 89.0);
        let placed = ShotStage { azimuth, elevation, tightening: leeway.tightening, ..self.clone() }.place(rig, memory);
        rig.body_mut().lens.zoom = own;
        // A shorter lens has a wider near plane, which would cut the walls that it has moved in to escape.
        if rig.body().picks_near {
            rig.body_mut().lens.near /= leeway.widening;
        }
        placed
    }

    /// A part that is shown or hidden changes an actor's size at once. A shot that is on screen follows by degrees.
    fn ease_resizing(&self, rig: &mut StageContext, memory: &mut Memory) {
        let last = memory.drawn.take().filter(|_| rig.is_shown && rig.is_watched && !rig.snap);
        if !rig.is_shown {
            return;
        }
        let drawn = self.actors.iter().map(|actor| rig.measure().drawn_surfaces(*actor)).sum();
        let wanted = rig.position();
        memory.resizing = match last {
            Some((before, place)) if before != drawn => place - wanted,
            Some(_) if memory.resizing.length() > 1e-6 => memory.resizing * remaining(RESIZING, rig.dt),
            _ => DVec3::ZERO,
        };
        memory.drawn = Some((drawn, wanted + memory.resizing));
        if memory.resizing != DVec3::ZERO {
            rig.correct(Correction { position: memory.resizing, ..Correction::NONE });
        }
    }

    /// A named size follows the actor's proportions, which change as a hat is hidden or shown.
    fn size_for(&self, measure: Measure) -> ShotSize {
        let Some(named) = self.named_size else { return self.size };
        measure.proportions(self.actors[0]).map_or(named, |proportions| named.suited(proportions))
    }

    fn place(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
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
