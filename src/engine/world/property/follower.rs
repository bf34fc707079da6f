//! A follower's properties.

use std::rc::Rc;

use super::action::action_id;
use super::table::{Holder, Table, derived, field, hidden_field, read_only, stored};
use crate::engine::actions::{Follower, Orient, Pace, Timing, Wrap};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::path::{Curve, Take};
use crate::engine::value::{Kind, Object, Plain, Text, Value};
use crate::engine::world::World;

pub static FOLLOWER: Table = &[
    read_only("node", |world, object| Follower::of(world, object).node.value()),
    read_only("path", |world, object| Follower::of(world, object).path.value()),
    derived(
        "duration",
        Kind::SECONDS,
        |world, object| on_curve(world, object, Follower::duration),
        |world, object, value| {
            Follower::of_mut(world, object).timing = Timing::Duration(value.to()?);
            Ok(())
        },
    )
    .writing("timing"),
    derived(
        "speed",
        Kind::POSITIVE,
        |world, object| on_curve(world, object, Follower::speed),
        |world, object, value| {
            Follower::of_mut(world, object).timing = Timing::Speed(value.to()?);
            Ok(())
        },
    )
    .writing("timing"),
    hidden_field!(Follower, "timing", timing),
    field!(Follower, "pace", Kind::Choice(Pace::NAMES), pace),
    field!(Follower, "orient", Kind::Choice(Orient::NAMES), orient),
    field!(Follower, "wrap", Kind::Choice(Wrap::NAMES), wrap),
    field!(Follower, "reverse", Kind::Bool, reverse),
    stored(
        "first",
        Kind::Other,
        |world, object| Follower::of(world, object).first.value(),
        |world, object, value| {
            Follower::of_mut(world, object).first = parse_point_number(world, object, value)?;
            Ok(())
        },
    ),
    stored(
        "last",
        Kind::Other,
        |world, object| Follower::of(world, object).last.value(),
        |world, object, value| {
            Follower::of_mut(world, object).last = parse_point_number(world, object, value)?;
            Ok(())
        },
    ),
    field!(Follower, "ease_in", Kind::SECONDS, ease_in),
    field!(Follower, "ease_out", Kind::SECONDS, ease_out),
    field!(Follower, "offset", Kind::Vec3, offset),
    field!(Follower, "bank", Kind::NUMBER, bank),
    field!(Follower, "rate", Kind::NUMBER, rate),
    field!(Follower, "rotation_offset", Kind::Rotation, rotation_offset),
    stored("autostart", Kind::Bool, |world, object| Follower::of(world, object).autostart.value(), set_autostart),
    stored("take", Kind::Other, |world, object| Follower::of(world, object).take.value(), set_take),
    derived("progress", Kind::SHARE, progress, set_progress).writing("phase"),
    derived("point", Kind::NUMBER, point, set_point).writing("phase"),
    hidden_field!(Follower, "base", first_heading),
    hidden_field!(Follower, "phase", phase),
    hidden_field!(Follower, "age", age),
];

impl Plain for Timing {
    fn value(&self) -> Value {
        match self {
            Timing::Duration(seconds) => Value::record([("duration", seconds.value())]),
            Timing::Speed(speed) => Value::record([("speed", speed.value())]),
        }
    }

    fn parse(value: &Value) -> Result<Timing> {
        Ok(match value.option("speed")? {
            Some(speed) => Timing::Speed(speed),
            None => Timing::Duration(value.field("duration").to()?),
        })
    }
}

/// Reads a number that depends on the follower's curve. It is nil if the path has been destroyed.
fn on_curve(world: &World, object: Object, read: fn(&Follower, &Curve) -> f64) -> Value {
    let follower = Follower::of(world, object);
    world.scene.curve(follower.path).map(|curve| read(follower, &curve)).value()
}

/// Moves the follower to a point, from 0, that is worked out from its curve.
fn go_to(world: &mut World, object: Object, point: impl Fn(&Curve) -> f64) {
    if let Some(curve) = world.scene.curve(Follower::of(world, object).path) {
        Follower::of_mut(world, object).go_to(&curve, point(&curve).clamp(0.0, curve.segments()));
    }
}

fn progress(world: &World, object: Object) -> Value {
    on_curve(world, object, |follower, curve| curve.distance_at(follower.point(curve)) / curve.length().max(1e-12))
}

fn set_progress(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let share: f64 = value.to()?;
    go_to(world, object, |curve| curve.point_at(share * curve.length()));
    Ok(())
}

/// Scripts count points from 1.
fn point(world: &World, object: Object) -> Value {
    on_curve(world, object, |follower, curve| follower.point(curve) + 1.0)
}

fn set_point(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let point: f64 = value.to()?;
    go_to(world, object, |_| point - 1.0);
    Ok(())
}

fn parse_point_number(world: &World, object: Object, value: &Value) -> Result<Option<i64>> {
    let count = world.scene.curve(Follower::of(world, object).path).map_or(0, |curve| curve.knots.len() as u64);
    let number: Option<i64> = value.to()?;
    let fits = number.is_none_or(|number| (1..=count).contains(&number.unsigned_abs()));
    ensure!(fits, "the path's points are 1 to {count}, or -1 to -{count} from the end; got {value}");
    Ok(number)
}

/// A change of it pauses or resumes the follower.
fn set_autostart(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let autostart = value.to()?;
    let follower = Follower::of_mut(world, object);
    if follower.autostart != autostart {
        follower.autostart = autostart;
        world.actions.set_paused(action_id(object), !autostart);
    }
    Ok(())
}

/// A take is given as a file's name or as a table. It is resampled to one entry for each point of the path.
fn set_take(world: &mut World, object: Object, value: &Value) -> Result<()> {
    let take: Take = match value {
        Value::Nil => Take::default(),
        Value::Text(_) => load_take(world, &value.to()?)?,
        table => table.to()?,
    };
    let path = Follower::of(world, object).path;
    let curve = world.scene.curve(path).ok_or_else(|| invalid!("the path has been destroyed"))?;
    let points = curve.knots.len();
    if let Some(entries) = take.mismatched_count(points) {
        world.messages.note(format!("the take has {entries} points and its path has {points}, so it is resampled"));
    }
    Follower::of_mut(world, object).take = Rc::new(take.resampled(points, curve.closed));
    Ok(())
}

/// A file that is absent is reported, and gives an empty take.
fn load_take(world: &mut World, file: &Text) -> Result<Take> {
    let Some(text) = world.assets.text_if_present(file)? else {
        let missing = world.assets.missing_file_error(file).within(&world.clock.caller.source);
        world.messages.report_missing_file(invalid!("{missing} (a take is empty until it is recorded)"));
        return Ok(Take::default());
    };
    Value::parse_json(file, 1, &text)?.to().map_err(|cause| Error::file(file, cause))
}
