//! The options of the four kinds of shot.

use glam::{DVec2, DVec3};

use super::size::ShotSize;
use crate::engine::error::ensure;
use crate::engine::rig::fit::FILL;
use crate::engine::rig::{Setting, setting};
use crate::engine::scene::{ActorMeasure, Scene};
use crate::engine::value::{Kind, NodeId, Plain, Range, Value, choice};

/// A group is seen from this many degrees above, by default.
const GROUP_ELEVATION: f64 = 8.0;

choice!(
    /// The kind of a shot.
    Framing { Single = "single", Two = "two", OverShoulder = "over_shoulder", Group = "group" }
);

choice!(
    /// The shoulder that an over-the-shoulder shot looks over.
    Side { Left = "left", Right = "right" }
);

#[derive(Debug, Clone, PartialEq)]
pub struct ShotStage {
    pub(super) framing: Framing,
    /// `on` and then `from`; or `left` and then `right`; or the whole group.
    pub(super) actors: Vec<NodeId>,
    /// As it reads back: a named size has been suited to the actor.
    pub size: ShotSize,
    /// If the size was given by a name, what that name stands for on a body of the usual proportions.
    pub(super) named_size: Option<ShotSize>,
    /// Degrees.
    pub(super) azimuth: f64,
    pub(super) elevation: f64,
    /// Where the eyes go in the picture: one point, or two for a two-shot. Empty for the default.
    pub(super) screen: Vec<DVec2>,
    pub(super) side: Option<Side>,
    /// The share of the picture that a group takes up.
    pub(super) fill: f64,
    /// Metres in the camera's own axes.
    pub(super) offset: DVec3,
    pub(super) avoid: bool,
}

impl ShotStage {
    pub fn new(framing: Framing) -> ShotStage {
        ShotStage {
            framing,
            actors: Vec::new(),
            size: ShotSize::MEDIUM,
            named_size: None,
            azimuth: 0.0,
            elevation: if framing == Framing::Group { GROUP_ELEVATION } else { 0.0 },
            screen: Vec::new(),
            side: None,
            fill: 0.8,
            offset: DVec3::ZERO,
            avoid: true,
        }
    }

    /// How many of its actors, from the first, are meant to be seen.
    pub(super) fn shown_count(&self) -> usize {
        if self.framing == Framing::OverShoulder { 1 } else { self.actors.len() }
    }

    /// The size now. A named size follows the actor's proportions, which change as a hat is hidden or shown.
    pub(super) fn size_for(&self, measure: ActorMeasure) -> ShotSize {
        let Some(named) = self.named_size else { return self.size };
        measure.proportions_for_shots(self.actors[0]).map_or(named, |proportions| named.suited_to(proportions))
    }
}

pub fn settings_of(framing: Framing) -> &'static [Setting<ShotStage>] {
    match framing {
        Framing::Single => const { &[actor::<0>("on"), SIZE, AZIMUTH, ELEVATION, SCREEN, OFFSET, AVOID] },
        // On any other node `right` is a direction, but a shot's own options come first.
        Framing::Two => const { &[actor::<0>("left"), actor::<1>("right"), TWO_SCREENS, AZIMUTH, OFFSET, AVOID] },
        Framing::OverShoulder => {
            const { &[actor::<0>("on"), actor::<1>("from"), SIDE, SIZE, ELEVATION, SCREEN, OFFSET, AVOID] }
        }
        Framing::Group => const { &[GROUP, setting!(fill, FILL), AZIMUTH, ELEVATION, OFFSET, AVOID] },
    }
}

/// The setting for the shot's actor number `N`.
const fn actor<const N: usize>(name: &'static str) -> Setting<ShotStage> {
    let set = |shot: &mut ShotStage, _: &Scene, value: &Value| {
        let actor = value.to()?;
        shot.actors.resize(shot.actors.len().max(N + 1), actor);
        shot.actors[N] = actor;
        Ok(())
    };
    Setting { name, kind: Kind::Node, is_required: true, get: |shot, _| shot.actors.get(N).copied().value(), set }
}

const GROUP: Setting<ShotStage> = Setting {
    name: "on",
    kind: Kind::List(&Kind::Node),
    is_required: true,
    get: |shot, _| shot.actors.value(),
    set: |shot, _, list| {
        ensure!(!list.items()?.is_empty(), "a group needs at least one actor");
        shot.actors = list.to()?;
        Ok(())
    },
};

const SIZE: Setting<ShotStage> = Setting {
    name: "size",
    kind: Kind::Other,
    is_required: false,
    get: |shot, _| shot.size.value(),
    set: |shot, scene, value| {
        shot.size = value.to()?;
        shot.named_size = matches!(value, Value::Text(_)).then_some(shot.size);
        if shot.actors.first().is_some_and(|actor| scene.get(*actor).is_some()) {
            shot.size = shot.size_for(scene.measure());
        }
        Ok(())
    },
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
    is_required: false,
    get: |shot, _| shot.screen.first().copied().value(),
    set: |shot, _, value| {
        let point: Option<DVec2> = value.to()?;
        shot.screen = Vec::from_iter(point);
        Ok(())
    },
};

const TWO_SCREENS: Setting<ShotStage> = Setting {
    name: "screen",
    kind: Kind::Optional(&Kind::List(&POINT)),
    is_required: false,
    get: |shot, _| if shot.screen.is_empty() { Value::Nil } else { shot.screen.value() },
    set: |shot, _, value| {
        let points: Option<[DVec2; 2]> = value.to()?;
        shot.screen = points.map(Vec::from).unwrap_or_default();
        Ok(())
    },
};
