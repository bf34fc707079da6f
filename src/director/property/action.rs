//! The properties of actions, followers and playing clips.

use std::rc::Rc;

use super::Role::{Derived, Stored};
use super::{Holder, Role, Table, derived, field, fixed, hidden, holder, property, reading};
use crate::director::clips::Playback;
use crate::director::follower::{Follower, Orient, Pace, Timing, Wrap};
use crate::director::{Work, World};
use crate::error::{Result, ensure};
use crate::path::Curve;
use crate::value::{ActionId, Kind, Object, Plain, Value};

fn id(object: Object) -> ActionId {
    let Object::Action(id) = object else { unreachable!("{}", super::IN_TABLE) };
    id
}

holder!(
    Follower,
    |w, o| if let Work::Follow(follower) = &w.actions.recall(id(o))?.work { Some(&**follower) } else { None },
    w.actions.recall_mut(id(o)).and_then(|action| if let Work::Follow(it) = &mut action.work {
        Some(&mut **it)
    } else {
        None
    })
);
holder!(
    Playback,
    |w, o| if let Work::Clip(playback) = &w.actions.recall(id(o))?.work { Some(playback) } else { None },
    w.actions.recall_mut(id(o)).and_then(|action| if let Work::Clip(it) = &mut action.work { Some(it) } else { None })
);

pub static ACTION: Table = &[
    reading("done", |w, o| w.is_done(id(o)).value()),
    reading("paused", |w, o| w.action(id(o)).is_some_and(|action| action.paused).value()),
];

impl Plain for Timing {
    fn value(&self) -> Value {
        match self {
            Timing::Duration(seconds) => Value::record([("duration", seconds.value())]),
            Timing::Speed(speed) => Value::record([("speed", speed.value())]),
        }
    }

    fn parse(value: &Value) -> Result<Timing> {
        value
            .option("speed")?
            .map_or_else(|| value.field("duration").to().map(Timing::Duration), |speed| Ok(Timing::Speed(speed)))
    }
}

fn along(world: &World, object: Object, read: fn(&Follower, &Curve) -> f64) -> Value {
    let follower = Follower::of(world, object);
    world.scene.curve(follower.path).map(|curve| read(follower, &curve)).value()
}

fn go_to(world: &mut World, object: Object, point: impl Fn(&Curve) -> f64) {
    if let Some(curve) = world.scene.curve(Follower::of(world, object).path) {
        Follower::of_mut(world, object).go_to(&curve, point(&curve).clamp(0.0, curve.segments()));
    }
}

fn point_number(world: &World, object: Object, value: &Value) -> Result<Option<i64>> {
    let count = world.scene.curve(Follower::of(world, object).path).map_or(0, |curve| curve.knots.len() as u64);
    let number: Option<i64> = value.to()?;
    let fits = number.is_none_or(|number| (1..=count).contains(&number.unsigned_abs()));
    ensure!(fits, "the path's points are 1 to {count}, or -1 to -{count} from the end; got {value}");
    Ok(number)
}

pub static FOLLOWER: Table = &[
    reading("node", |w, o| Follower::of(w, o).node.value()),
    reading("path", |w, o| Follower::of(w, o).path.value()),
    property(
        "duration",
        Kind::SECONDS,
        Derived,
        |w, o| along(w, o, Follower::duration),
        |w, o, v| v.to().map(|seconds| Follower::of_mut(w, o).timing = Timing::Duration(seconds)),
    ),
    property(
        "speed",
        Kind::POSITIVE,
        Derived,
        |w, o| along(w, o, Follower::speed),
        |w, o, v| v.to().map(|speed| Follower::of_mut(w, o).timing = Timing::Speed(speed)),
    ),
    hidden(field!(Follower, "timing", Kind::Other, timing)),
    field!(Follower, "pace", Kind::Choice(Pace::NAMES), pace),
    field!(Follower, "orient", Kind::Choice(Orient::NAMES), orient),
    field!(Follower, "wrap", Kind::Choice(Wrap::NAMES), wrap),
    field!(Follower, "reverse", Kind::Bool, reverse),
    property(
        "first",
        Kind::Other,
        Stored,
        |w, o| Follower::of(w, o).first.value(),
        |w, o, v| point_number(w, o, v).map(|number| Follower::of_mut(w, o).first = number),
    ),
    property(
        "last",
        Kind::Other,
        Stored,
        |w, o| Follower::of(w, o).last.value(),
        |w, o, v| point_number(w, o, v).map(|number| Follower::of_mut(w, o).last = number),
    ),
    field!(Follower, "ease_in", Kind::SECONDS, ease_in),
    field!(Follower, "ease_out", Kind::SECONDS, ease_out),
    field!(Follower, "offset", Kind::Vec3, offset),
    field!(Follower, "bank", Kind::NUMBER, bank),
    field!(Follower, "rate", Kind::NUMBER, rate),
    field!(Follower, "rotation_offset", Kind::Rotation, rotation_offset),
    property(
        "autostart",
        Kind::Bool,
        Stored,
        |w, o| Follower::of(w, o).autostart.value(),
        |w, o, v| {
            let autostart = v.to()?;
            if std::mem::replace(&mut Follower::of_mut(w, o).autostart, autostart) != autostart {
                w.update(id(o), |action| action.paused = !autostart);
            }
            Ok(())
        },
    ),
    property(
        "take",
        Kind::Other,
        Stored,
        |w, o| Follower::of(w, o).take.value(),
        |w, o, v| {
            let path = Follower::of(w, o).path;
            w.load_take(v, path).map(|take| Follower::of_mut(w, o).take = Rc::new(take))
        },
    ),
    property(
        "progress",
        Kind::SHARE,
        Derived,
        |w, o| along(w, o, |it, curve| curve.distance_at(it.point(curve)) / curve.length().max(1e-12)),
        |w, o, v| v.to().map(|share: f64| go_to(w, o, |curve| curve.point_at(share * curve.length()))),
    ),
    property(
        "point",
        Kind::NUMBER,
        Derived,
        |w, o| along(w, o, |it, curve| it.point(curve) + 1.0),
        |w, o, v| v.to().map(|point: f64| go_to(w, o, |_| point - 1.0)),
    ),
    hidden(field!(Follower, "base", Kind::Other, base)),
    hidden(field!(Follower, "phase", Kind::Other, phase)),
    hidden(field!(Follower, "age", Kind::Other, age)),
];

pub static CLIP: Table = &[
    reading("node", |w, o| Playback::of(w, o).model.value()),
    fixed("clip", |w, o| {
        let Playback { asset, clips, .. } = Playback::of(w, o);
        if let [clip] = &asset.clips[clips.clone()] { clip.name.value() } else { Value::Nil }
    }),
    reading("duration", |w, o| Playback::of(w, o).duration().value()),
    field!(Playback, "loop", Kind::Bool, looped),
    field!(Playback, "speed", Kind::NUMBER, speed),
    field!(Playback, "fade", Kind::SECONDS, fade),
    derived(field!(Playback, "time", Kind::NUMBER, time)),
    hidden(field!(Playback, "position", Kind::Other, time)),
];

impl World {
    /// After an edit, a follower or a clip that had arrived goes on from wherever it now is.
    pub(in crate::director) fn follow_edit(&mut self, id: ActionId) {
        let (clock, Some(action)) = (self.caller.clock, self.actions.all.get_mut(&id)) else { return };
        let has_way_to_go = match &action.work {
            Work::Follow(follower) => follower.phase < 1.0 || !follower.has_end(),
            Work::Clip(playback) => playback.looped || playback.remaining().is_some_and(|left| left > 0.0),
            _ => return,
        };
        if action.ended.is_some() && has_way_to_go && !action.cancelled {
            (action.ended, action.counted) = (None, clock);
        }
        let cancelled = action.cancelled;
        self.actions.wake(id);
        if !cancelled {
            self.replace_follower(id);
        }
    }
}
