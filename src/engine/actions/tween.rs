//! Carries properties, or a plain table's fields, from their present values to new ones.

use std::rc::Rc;

use glam::DVec3;

use super::{Actions, Slot, Work};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::mail::News;
use crate::engine::math::{Ease, Time, rotation};
use crate::engine::rig::Framed;
use crate::engine::value::{ActionId, Kind, NodeId, Object, Plain, Target, Text, Value};
use crate::engine::world::World;

#[derive(Debug, Clone, PartialEq)]
pub struct Tween {
    /// None for a plain table.
    pub object: Option<Object>,
    pub channels: Rc<[Channel]>,
    pub ease: Ease,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Channel {
    pub key: Value,
    /// The stored value that it writes, which `fov` and `focal_length` have in common. Empty for a plain table.
    pub stored: Text,
    /// For a target that something turns to: the degrees round to it at the start, which fixes the side that it pans by.
    pub turn: f64,
    pub kind: Kind,
    pub from: Value,
    pub to: Value,
}

impl Tween {
    /// The node whose pose it changes, if any.
    pub fn moved_node(&self) -> Option<NodeId> {
        let Some(Object::Node(node)) = self.object else { return None };
        let is_pose = |channel: &Channel| ["position", "rotation", "scale"].contains(&&*channel.stored);
        self.channels.iter().any(is_pose).then_some(node)
    }

    pub fn slots(&self) -> Vec<Slot> {
        let slot = |channel: &Channel| Some(Slot::Property(self.object?, channel.stored.clone()));
        self.channels.iter().filter_map(slot).collect()
    }
}

impl Actions {
    /// The keys that a tween of a table writes.
    pub fn tweened_keys(&self, id: ActionId) -> Vec<Value> {
        match self.action(id).map(|action| &action.work) {
            Some(Work::Tween(tween)) => tween.channels.iter().map(|channel| channel.key.clone()).collect(),
            _ => Vec::new(),
        }
    }
}

impl World {
    pub fn tween(&mut self, object: Object, goals: &Value, length: Time, ease: Ease) -> Result<ActionId> {
        let channels =
            goals.fields()?.iter().map(|(name, goal)| self.channel(object, name, goal)).collect::<Result<_>>()?;
        self.start(Work::Tween(Tween { object: Some(object), channels, ease }), Some(length))
    }

    fn channel(&mut self, object: Object, name: &Text, goal: &Value) -> Result<Channel> {
        let kind = self.writable(object, name)?.required();
        let from = self.get(object, name)?;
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
        let mut channel =
            Channel { key: name.value(), stored: self.stored_name(object, name), turn: 0.0, kind, from, to };
        if let Some((viewer, ends)) = self.viewer(object, &channel).zip(self.ends(object, &channel)) {
            channel.turn = rotation::yaw_between(ends[0] - viewer, ends[1] - viewer);
        }
        let has_way = self.between(object, &channel, 0.5).is_some();
        ensure!(has_way, "{name}: there is nothing between {} and {goal} to tween through", channel.from);
        Ok(channel)
    }

    /// Where a shot that has no `screen` of its own puts its actors.
    fn framed_at(&self, object: Object) -> Option<Value> {
        let Object::Node(id) = object else { return None };
        let Framed { centre, left } = self.cameras.stage(self.scene.camera(id)?.shot?)?.framed()?;
        let state = self.state_of(id)?;
        let spot = |point: DVec3| (state.to_screen(point).truncate() - 0.5) / self.screen.safe() + 0.5;
        Some(left.map_or(spot(centre).value(), |left| [spot(left), spot(2.0 * centre - left)].value()))
    }

    /// Each field is a key, its present value and its goal. The new values come back as [`News::Write`].
    pub fn tween_table(&mut self, fields: Vec<[Value; 3]>, length: Time, ease: Ease) -> Result<ActionId> {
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
            Ok(Channel { key, stored: Text::default(), turn: 0.0, kind: Kind::Other, from, to })
        };
        let channels = fields.into_iter().map(channel).collect::<Result<_>>()?;
        self.start(Work::Tween(Tween { object: None, channels, ease }), Some(length))
    }

    fn point(&self, target: &Value) -> Option<DVec3> {
        Some(self.scene.locate(self.scene.living(target.to::<Target>().ok())?))
    }

    /// Where the two ends of a tween of a target are now.
    fn ends(&self, object: Object, channel: &Channel) -> Option<[DVec3; 2]> {
        let to = self.point(&channel.to)?;
        // A node that had no aim starts from the way that it faces.
        let ahead = || {
            let Object::Node(id) = object else { return to };
            let position = self.scene.position(id);
            position + self.scene.face(id) * DVec3::NEG_Z * position.distance(to)
        };
        Some([self.point(&channel.from).unwrap_or_else(ahead), to])
    }

    /// The position of the node that turns to face the tweened target, if one does.
    fn viewer(&self, object: Object, channel: &Channel) -> Option<DVec3> {
        let id = match (object, &*channel.stored) {
            (Object::Node(id), "aim") => id,
            (Object::Stage(id), "target") => self.cameras.stage(id).filter(|stage| stage.about().aims)?.owner?,
            _ => return None,
        };
        self.scene.get(id).map(|_| self.scene.position(id))
    }

    fn between(&self, object: Object, channel: &Channel, weight: f64) -> Option<Value> {
        let Channel { kind, from, to, .. } = channel;
        match (kind, object) {
            (Kind::Focus, Object::Node(id)) => {
                let state = self.state_of(id)?;
                let depth = |value: &Value| {
                    value.as_number().or_else(|| Some(-state.see(self.point(value).or(state.subject)?).z))
                };
                depth(from).unwrap_or(10.0).value().mix(&depth(to)?.value(), weight)
            }
            (Kind::Target, _) => {
                let [from, to] = self.ends(object, channel)?;
                let panned = |viewer| viewer + rotation::pan(from - viewer, to - viewer, channel.turn, weight);
                Some(self.viewer(object, channel).map_or(from.lerp(to, weight), panned).value())
            }
            (Kind::Vec3, Object::Node(_)) if matches!(&channel.key, Value::Text(name) if &**name == "direction") => {
                Some(rotation::swing(from.to().ok()?, to.to().ok()?, weight).value())
            }
            _ => from.mix(to, weight),
        }
        .map(|value| kind.clamp(value))
    }

    pub fn apply_tween(&mut self, id: ActionId, tween: &Tween, share: f64) -> Result<()> {
        let weight = tween.ease.at(share);
        let arrived = share == 1.0 && weight == 1.0;
        let Some(object) = tween.object else {
            for Channel { key, from, to, .. } in tween.channels.iter() {
                let value = if arrived { Some(to.clone()) } else { from.mix(to, weight) };
                self.mail.news.extend(value.map(|value| News::Write(id, key.clone(), value)));
            }
            return Ok(());
        };
        let mut channels = tween.channels.clone();
        for (index, channel) in tween.channels.iter().enumerate() {
            let name: Text = channel.key.to()?;
            if self.actions.slots.get(&Slot::Property(object, channel.stored.clone())) != Some(&id)
                || !self.has_property(object, &name)
            {
                continue;
            }
            let value = if arrived { Some(channel.to.clone()) } else { self.between(object, channel, weight) };
            let Some(value) = value.filter(|value| self.all_alive(value)) else { continue };
            if channel.kind == Kind::Target && channel.from.is_nil() {
                // The point that it set out from must stay put while the node turns.
                Rc::make_mut(&mut channels)[index].from = value.clone();
                self.actions.update(id, |action| {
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
        Value::Vec3(_) => Kind::Axes(crate::engine::value::Range::ANY).coerce(goal),
        Value::Quat(_) => Kind::Rotation.coerce(goal),
        Value::Number(_) | Value::Integer(_) => goal.to::<f64>().map(|_| goal.clone()),
        _ => Ok(goal.clone()),
    }
}
