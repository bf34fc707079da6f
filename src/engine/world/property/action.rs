//! The properties of actions: followers, clips, sounds and lines.

use std::rc::Rc;

use super::Role::{Derived, Stored};
use super::{Holder, Role, Table, derived, field, fixed, hidden, holder, property, reading};
use crate::engine::actions::Work;
use crate::engine::actions::{ClipPlay, Follower, Line, Orient, Pace, SoundPlay, Timing, Wrap};
use crate::engine::error::{Result, ensure};
use crate::engine::path::Curve;
use crate::engine::value::{ActionId, Kind, Object, Plain, Range, Value};
use crate::engine::world::World;

fn id(object: Object) -> ActionId {
    let Object::Action(id) = object else { unreachable!("{}", super::IN_TABLE) };
    id
}

/// What an action of one kind holds, boxed or not.
macro_rules! work {
    ($type:ty, $variant:ident) => {
        holder!(
            $type,
            |w, o| if let Work::$variant(it) = &w.actions.recall(id(o))?.work { Some(it) } else { None },
            match w.actions.recall_mut(id(o)).map(|action| &mut action.work) {
                Some(Work::$variant(it)) => Some::<&mut $type>(it),
                _ => None,
            }
        );
    };
}
work!(Follower, Follow);
work!(ClipPlay, Clip);
work!(SoundPlay, Sound);
work!(Line, Line);

pub static ACTION: Table = &[
    reading("done", |w, o| w.actions.is_done(id(o)).value()),
    reading("paused", |w, o| w.actions.action(id(o)).is_some_and(|action| action.paused).value()),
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
    )
    .writing("timing"),
    property(
        "speed",
        Kind::POSITIVE,
        Derived,
        |w, o| along(w, o, Follower::speed),
        |w, o, v| v.to().map(|speed| Follower::of_mut(w, o).timing = Timing::Speed(speed)),
    )
    .writing("timing"),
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
                w.actions.update(id(o), |action| action.paused = !autostart);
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
    )
    .writing("phase"),
    property(
        "point",
        Kind::NUMBER,
        Derived,
        |w, o| along(w, o, |it, curve| it.point(curve) + 1.0),
        |w, o, v| v.to().map(|point: f64| go_to(w, o, |_| point - 1.0)),
    )
    .writing("phase"),
    hidden(field!(Follower, "base", Kind::Other, base)),
    hidden(field!(Follower, "phase", Kind::Other, phase)),
    hidden(field!(Follower, "age", Kind::Other, age)),
];

pub static CLIP: Table = &[
    reading("node", |w, o| ClipPlay::of(w, o).model.value()),
    fixed("clip", |w, o| {
        let ClipPlay { asset, clips, .. } = ClipPlay::of(w, o);
        if let [clip] = &asset.clips[clips.clone()] { clip.name.value() } else { Value::Nil }
    }),
    reading("duration", |w, o| ClipPlay::of(w, o).duration().value()),
    field!(ClipPlay, "loop", Kind::Bool, looped),
    field!(ClipPlay, "speed", Kind::NUMBER, speed),
    field!(ClipPlay, "fade", Kind::SECONDS, fade),
    field!(ClipPlay, "weight", Kind::SHARE, weight),
    fixed("mask", |w, o| ClipPlay::of(w, o).mask.value()),
    fixed("file", |w, o| ClipPlay::of(w, o).file.value()),
    fixed("root_motion", |w, o| ClipPlay::of(w, o).root_motion.value()),
    derived(field!(ClipPlay, "time", Kind::NUMBER, time)).writing("position"),
    hidden(field!(ClipPlay, "position", Kind::Other, time)),
];

fn length(world: &World, object: Object) -> Value {
    world.actions.recall(id(object)).and_then(|action| action.length).value()
}

pub static SOUND: Table = &[
    reading("file", |w, o| SoundPlay::of(w, o).file.value()),
    reading("duration", length),
    fixed("loop", |w, o| SoundPlay::of(w, o).looped.value()),
    fixed("from", |w, o| SoundPlay::of(w, o).from.value()),
    field!(SoundPlay, "volume", Kind::Number(Range::new(0.0, 1000.0, "a gain from 0 to 1000")), volume),
    field!(SoundPlay, "fade_in", Kind::SECONDS, fade_in),
    field!(SoundPlay, "fade_out", Kind::SECONDS, fade_out),
    field!(SoundPlay, "at", Kind::MAYBE_TARGET, at),
];

pub static LINE: Table = &[
    reading("actor", |w, o| Line::of(w, o).actor.value()),
    reading("text", |w, o| Line::of(w, o).text.value()),
    reading("id", |w, o| Line::of(w, o).id.value()),
    reading("voice", |w, o| Line::of(w, o).voice.as_ref().map(|voice| voice.file.clone()).value()),
    reading("duration", length),
];
