//! The options of rig stages and shots.

use glam::DVec2;

use super::Role::Stored;
use super::{Holder, Property, Role, Table, field, holder, property};
use crate::director::World;
use crate::error::{Result, ensure};
use crate::rig::{
    Adjust, Arm, Avoid, Compose, Confine, DollyZoom, Follow, FollowFrame, Framing, Group, Handheld, Mix, Options,
    Preset, Scripted, Shot, Side, Stage, Track,
};
use crate::value::{Kind, NodeId, Object, Plain, Range, StageId, Value};

fn index(object: Object) -> u32 {
    let Object::Stage(id) = object else { unreachable!("{}", super::IN_TABLE) };
    id.0
}

holder!(Stage, |w, o| w.stages.get(index(o)), w.stages.get_mut(index(o)));

macro_rules! options {
    ($($kind:ident)*) => {$(
        holder!(
            $kind,
            |w, o| if let Options::$kind(options) = &Stage::of(w, o).options { Some(options) } else { None },
            if let Options::$kind(options) = &mut Stage::of_mut(w, o).options { Some(options) } else { None }
        );
    )*};
}

options!(Follow Arm Track Compose Group Avoid Confine DollyZoom Mix Handheld Shot Scripted);

pub fn tables(options: &Options) -> (Table, Table) {
    match options {
        Options::Follow(_) => (TARGET, FOLLOW),
        Options::Arm(_) => (TARGET, ARM),
        Options::Track(_) => (TARGET, TRACK),
        Options::Compose(_) => (TARGET, COMPOSE),
        Options::Avoid(_) => (TARGET, AVOID),
        Options::DollyZoom(_) => (TARGET, DOLLY_ZOOM),
        Options::Scripted(_) => (TARGET, &[]),
        Options::Group(_) => (&[], GROUP),
        Options::Confine(_) => (&[], CONFINE),
        Options::Mix(_) => (&[], MIX),
        Options::Handheld(_) => (&[], HANDHELD),
        Options::Shot(shot) => match shot.framing {
            Framing::Single => (&[], SINGLE),
            Framing::Two => (&[], TWO),
            Framing::OverShoulder => (&[], OVER_SHOULDER),
            Framing::Group => (&[], GROUP_SHOT),
        },
    }
}

const FILL: Kind = Kind::Number(Range::new(0.01, 10.0, "a share of the picture, above 0"));
const ZONE: Kind = Kind::Pair(Range::NOT_NEGATIVE);

static TARGET: Table = &[field!(Stage, "target", Kind::MAYBE_TARGET, target)];

static FOLLOW: Table = &[
    field!(Follow, "offset", Kind::Vec3, offset),
    field!(Follow, "damping", Kind::DAMPING, damping),
    field!(Follow, "frame", Kind::Choice(FollowFrame::NAMES), frame),
];

static ARM: Table = &[
    field!(Arm, "offset", Kind::Vec3, offset),
    field!(Arm, "distance", Kind::NOT_NEGATIVE, distance),
    field!(Arm, "azimuth", Kind::NUMBER, azimuth),
    field!(Arm, "elevation", Kind::Number(Range::ELEVATION), elevation),
    field!(Arm, "shoulder", Kind::NUMBER, shoulder),
    field!(Arm, "damping", Kind::DAMPING, damping),
    field!(Arm, "avoid", Kind::Bool, avoid),
];

static TRACK: Table = &[
    property(
        "path",
        Kind::Node,
        Stored,
        |w, o| Track::of(w, o).path.value(),
        |w, o, v| {
            w.scene.usable_curve(v.to()?)?;
            v.to().map(|path| Track::of_mut(w, o).path = path)
        },
    ),
    field!(Track, "lead", Kind::NUMBER, lead),
    field!(Track, "offset", Kind::Vec3, offset),
    field!(Track, "damping", Kind::DAMPING, damping),
];

static COMPOSE: Table = &[
    field!(Compose, "offset", Kind::Vec3, offset),
    field!(Compose, "screen", Kind::Pair(Range::ANY), screen),
    field!(Compose, "dead_zone", ZONE, dead_zone),
    field!(Compose, "limit", ZONE, limit),
    field!(Compose, "damping", Kind::DAMPING, damping),
    field!(Compose, "lookahead", Kind::SECONDS, lookahead),
];

static GROUP: Table = &[
    field!(Group, "targets", Kind::List(&Kind::Node), targets),
    field!(Group, "fill", FILL, fill),
    field!(Group, "adjust", Kind::Choice(Adjust::NAMES), adjust),
    field!(Group, "damping", Kind::DAMPING, damping),
];

static AVOID: Table = &[
    field!(Avoid, "offset", Kind::Vec3, offset),
    field!(Avoid, "radius", Kind::NOT_NEGATIVE, radius),
    property(
        "layers",
        Kind::Other,
        Stored,
        |w, o| w.scene.layers.names(Avoid::of(w, o).layers),
        |w, o, v| w.scene.layers.mask(v).map(|mask| Avoid::of_mut(w, o).layers = mask),
    ),
    field!(Avoid, "hold", Kind::SECONDS, hold),
    field!(Avoid, "damping", Kind::DAMPING, damping),
];

static CONFINE: Table = &[
    field!(Confine, "min", Kind::Optional(&Kind::Vec3), min),
    field!(Confine, "max", Kind::Optional(&Kind::Vec3), max),
];

static DOLLY_ZOOM: Table = &[field!(DollyZoom, "height", Kind::POSITIVE, height)];

static MIX: Table = &[
    property(
        "cameras",
        Kind::List(&Kind::Node),
        Stored,
        |w, o| Mix::of(w, o).cameras.value(),
        |w, o, v| {
            let cameras =
                v.to::<Vec<NodeId>>()?.into_iter().map(|camera| w.require_camera(camera)).collect::<Result<_>>();
            cameras.map(|cameras| Mix::of_mut(w, o).cameras = cameras)
        },
    ),
    field!(Mix, "weights", Kind::List(&Kind::NOT_NEGATIVE), weights),
];

static HANDHELD: Table = &[
    field!(Handheld, "amount", Kind::NOT_NEGATIVE, amount),
    field!(Handheld, "seed", Kind::Integer(Range::ANY), seed),
    field!(Handheld, "preset", Kind::Choice(Preset::NAMES), preset),
];

/// The shot's actor number `N`.
const fn actor<const N: usize>(name: &'static str) -> Property {
    property(
        name,
        Kind::Node,
        Stored,
        |w, o| Shot::of(w, o).actors.get(N).copied().value(),
        |w, o, v| {
            let (actors, actor) = (&mut Shot::of_mut(w, o).actors, v.to()?);
            actors.resize(actors.len().max(N + 1), actor);
            actors[N] = actor;
            Ok(())
        },
    )
}

const SIZE: Property = field!(Shot, "size", Kind::Other, size);
const AZIMUTH: Property = field!(Shot, "azimuth", Kind::NUMBER, azimuth);
const ELEVATION: Property = field!(Shot, "elevation", Kind::Number(Range::ELEVATION), elevation);
const SCREEN: Property = property(
    "screen",
    Kind::Optional(&Kind::Pair(Range::ANY)),
    Stored,
    |w, o| Shot::of(w, o).screen.first().copied().value(),
    |w, o, v| v.to().map(|point: Option<DVec2>| Shot::of_mut(w, o).screen = point.into_iter().collect()),
);

static SINGLE: Table = &[actor::<0>("on"), SIZE, AZIMUTH, ELEVATION, SCREEN];

static TWO: Table = &[
    actor::<0>("left"),
    // On any other node, `right` is the direction; a two-shot's camera is looked up here first.
    actor::<1>("right"),
    property(
        "screen",
        Kind::Optional(&Kind::List(&Kind::Pair(Range::ANY))),
        Stored,
        |w, o| Some(Shot::of(w, o).screen.clone()).filter(|points| !points.is_empty()).value(),
        |w, o, v| {
            v.to().map(|points: Option<[DVec2; 2]>| Shot::of_mut(w, o).screen = points.into_iter().flatten().collect())
        },
    ),
    AZIMUTH,
];

static OVER_SHOULDER: Table = &[
    actor::<0>("on"),
    actor::<1>("from"),
    field!(Shot, "side", Kind::Optional(&Kind::Choice(Side::NAMES)), side),
    SIZE,
    SCREEN,
];

static GROUP_SHOT: Table = &[
    property(
        "on",
        Kind::List(&Kind::Node),
        Stored,
        |w, o| Shot::of(w, o).actors.value(),
        |w, o, v| {
            ensure!(!v.items()?.is_empty(), "a group needs at least one actor");
            v.to().map(|actors| Shot::of_mut(w, o).actors = actors)
        },
    ),
    field!(Shot, "fill", FILL, fill),
    AZIMUTH,
    ELEVATION,
];

pub fn scripted_value(world: &World, id: StageId, index: usize) -> Value {
    Scripted::of(world, Object::Stage(id)).values[index].clone()
}

pub fn set_scripted(world: &mut World, id: StageId, name: &str, value: &Value) -> Result<()> {
    let object = Object::Stage(id);
    let Some(index) = world.declared(object).iter().position(|(known, _)| **known == *name) else {
        return Err(world.unknown_property(object, "property", name, std::iter::empty()));
    };
    let scripted = Scripted::of_mut(world, object);
    scripted.values[index] = match (scripted.declared[index].1, value) {
        // A number stays a number, so that a stage's own arithmetic gets what it was given.
        (kind @ Kind::Axes(_), Value::Integer(_) | Value::Number(_)) => kind.coerce(value).map(|_| value.clone())?,
        (kind @ Kind::Number(_), Value::Integer(_)) => kind.coerce(value).map(|_| value.clone())?,
        (kind, _) => kind.coerce(value)?,
    };
    Ok(())
}
