//! Carries properties, or a plain table's fields, from their present values to new ones.

use std::rc::Rc;

use glam::DVec3;

use super::action::{Slot, Work};
use super::{News, World};
use crate::error::{Result, ensure, invalid};
use crate::math::{Ease, Time, rotation};
use crate::value::{ActionId, Kind, Object, Plain, Target, Text, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Tween {
    /// None for a plain table.
    pub object: Option<Object>,
    /// Whether that table is one that `keep` holds.
    pub kept: bool,
    pub channels: Rc<[Channel]>,
    pub ease: Ease,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Channel {
    pub key: Value,
    pub kind: Kind,
    pub from: Value,
    pub to: Value,
}

impl Tween {
    pub(super) fn slots(&self) -> Vec<Slot> {
        let slot = |channel: &Channel| Some(Slot::Property(self.object?, channel.key.to().ok()?));
        self.channels.iter().filter_map(slot).collect()
    }
}

impl World {
    pub fn tween(&mut self, object: Object, goals: &Value, length: Time, ease: Ease) -> Result<ActionId> {
        let channels =
            goals.fields()?.iter().map(|(name, goal)| self.channel(object, name, goal)).collect::<Result<_>>()?;
        self.start(Work::Tween(Tween { object: Some(object), kept: false, channels, ease }), Some(length))
    }

    fn channel(&mut self, object: Object, name: &Text, goal: &Value) -> Result<Channel> {
        let (kind, from) = (self.writable(object, name)?.required(), self.get(object, name)?);
        ensure!(!name.starts_with("layer"), "{name}: there is nothing between two sets of layers to tween through");
        let from = match from {
            Value::Nil if &**name == "screen" => self.framed_at(object).unwrap_or_default(),
            // A Lua stage's damping is a number or a vec3, and stays a number while both ends are.
            from if matches!(kind, Kind::Axes(_)) && goal.as_number().is_none() => kind.coerce(&from)?,
            from => from,
        };
        let to = if from.as_number().is_some() && matches!(kind, Kind::Axes(_)) {
            kind.coerce(goal).map(|_| goal.clone()).map_err(|error| error.within(name))?
        } else if kind == Kind::Other {
            // Only its setter knows its spellings, so the goal is written, read back, and taken out again.
            self.set(object, name, goal)?;
            let to = self.get(object, name)?;
            self.set(object, name, &from).map(|()| to)?
        } else {
            kind.coerce(goal).map_err(|error| error.within(name))?
        };
        let channel = Channel { key: name.value(), kind, from, to };
        let has_way = self.between(object, &channel, 0.5).is_some();
        ensure!(has_way, "{name}: there is nothing between {} and {goal} to tween through", channel.from);
        Ok(channel)
    }

    /// Where a shot that has no `screen` of its own puts its actors.
    fn framed_at(&self, object: Object) -> Option<Value> {
        let Object::Node(id) = object else { return None };
        let (stage, state) = (self.stage(self.scene.camera(id)?.shot?)?, self.state_of(id)?);
        let spot = |point: DVec3| (state.to_screen(point).truncate() - 0.5) / self.safe() + 0.5;
        let (middle, left) = (stage.memory.goal, stage.memory.seen);
        Some(if stage.kind() == "two" { [spot(left), spot(2.0 * middle - left)].value() } else { spot(middle).value() })
    }

    /// Each field is a key, its present value and its goal. The new values come back as [`News::Write`].
    pub fn tween_table(&mut self, fields: Vec<[Value; 3]>, kept: bool, length: Time, ease: Ease) -> Result<ActionId> {
        let channel = |[key, from, goal]: [Value; 3]| {
            let colours = Kind::Color.coerce(&from).and_then(|from| Ok((from, Kind::Color.coerce(&goal)?)));
            let ends = match colours {
                Ok(ends) if matches!(from, Value::Text(_)) || matches!(goal, Value::Text(_)) => Ok(ends),
                _ => like(&from, &goal).map(|to| (from.clone(), to)),
            };
            let between = |(from, to): &(Value, Value)| from.mix(to, 0.5).is_some();
            let (from, to) = ends
                .ok()
                .filter(between)
                .ok_or_else(|| invalid!("{key}: there is nothing between {from} and {goal} to tween through"))?;
            Ok(Channel { key, kind: Kind::Other, from, to })
        };
        let channels = fields.into_iter().map(channel).collect::<Result<_>>()?;
        self.start(Work::Tween(Tween { object: None, kept, channels, ease }), Some(length))
    }

    fn between(&self, object: Object, channel: &Channel, weight: f64) -> Option<Value> {
        let Channel { kind, from, to, .. } = channel;
        let point = |value: &Value| Some(self.scene.locate(self.scene.living(value.to::<Target>().ok())?));
        match (kind, object) {
            (Kind::Focus, Object::Node(id)) => {
                let state = self.state_of(id)?;
                let depth =
                    |value: &Value| value.as_number().or_else(|| Some(-state.see(point(value).or(state.subject)?).z));
                depth(from).unwrap_or(10.0).value().mix(&depth(to)?.value(), weight)
            }
            (Kind::Target, _) => {
                let to = point(to)?;
                // A node that had no aim starts from the way that it faces.
                let ahead = || {
                    let Object::Node(id) = object else { return to };
                    let position = self.scene.position(id);
                    position + self.scene.heading(id) * DVec3::NEG_Z * position.distance(to)
                };
                Some(point(from).unwrap_or_else(ahead).lerp(to, weight).value())
            }
            (Kind::Vec3, Object::Node(_)) if matches!(&channel.key, Value::Text(name) if &**name == "direction") => {
                Some(rotation::swing(from.to().ok()?, to.to().ok()?, weight).value())
            }
            _ => from.mix(to, weight),
        }
        .map(|value| kind.clamp(value))
    }

    pub(super) fn apply_tween(&mut self, id: ActionId, tween: &Tween, share: f64) -> Result<()> {
        let weight = tween.ease.at(share);
        let arrived = share == 1.0 && weight == 1.0;
        let Some(object) = tween.object else {
            for Channel { key, from, to, .. } in tween.channels.iter() {
                let value = if arrived { Some(to.clone()) } else { from.mix(to, weight) };
                self.news.extend(value.map(|value| News::Write(id, key.clone(), value)));
            }
            return Ok(());
        };
        let mut channels = tween.channels.clone();
        for (index, channel) in tween.channels.iter().enumerate() {
            let name: Text = channel.key.to()?;
            if self.actions.slots.get(&Slot::Property(object, name.clone())) != Some(&id)
                || !self.has_property(object, &name)
            {
                continue;
            }
            let value = if arrived { Some(channel.to.clone()) } else { self.between(object, channel, weight) };
            let Some(value) = value.filter(|value| self.all_alive(value)) else { continue };
            if channel.kind == Kind::Target && channel.from.is_nil() {
                // The point that it set out from must stay put while the node turns.
                Rc::make_mut(&mut channels)[index].from = value.clone();
                self.update(id, |action| {
                    action.work = Work::Tween(Tween { channels: channels.clone(), ..tween.clone() })
                });
            }
            // An ease that overshoots may pass through values that a setter refuses; the end must be taken.
            self.set(object, &name, &value).or_else(|error| if arrived { Err(error) } else { Ok(()) })?;
        }
        if arrived {
            tween.channels.iter().try_for_each(|channel| self.check_linked(object, &channel.key.to::<Text>()?))?;
        }
        Ok(())
    }
}

/// `goal` in the same spelling as `present`.
fn like(present: &Value, goal: &Value) -> Result<Value> {
    match present {
        Value::Vec3(_) => Kind::Axes(crate::value::Range::ANY).coerce(goal),
        Value::Quat(_) => Kind::Rotation.coerce(goal),
        Value::Number(_) | Value::Integer(_) => goal.to::<f64>().map(|_| goal.clone()),
        _ => Ok(goal.clone()),
    }
}
