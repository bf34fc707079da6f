//! Begins tweens, and writes their values through the property tables.

use std::rc::Rc;

use glam::DVec3;

use super::World;
use crate::engine::actions::{ActionKind, TableField, Tween, TweenChannel};
use crate::engine::error::{Result, ensure};
use crate::engine::math::{Ease, Time};
use crate::engine::messages::HostMessage;
use crate::engine::rig::FramedPoints;
use crate::engine::value::{ActionId, Kind, Object, Plain, Text, Value};

impl World {
    /// Tweens an object's properties to the values in `goals`.
    pub fn tween(&mut self, object: Object, goals: &Value, length: Time, ease: Ease) -> Result<ActionId> {
        self.keep_awake(goals);
        let mut channels = Vec::new();
        for (name, goal) in goals.fields()? {
            channels.push(self.tween_channel(object, name, goal)?);
        }
        self.start(ActionKind::Tween(Tween { object: Some(object), channels: channels.into(), ease }), Some(length))
    }

    /// Tweens a plain table's fields. The table is Lua's, so the new values are sent to the host to write.
    pub fn tween_fields(&mut self, fields: Vec<TableField>, length: Time, ease: Ease) -> Result<ActionId> {
        self.start(ActionKind::Tween(Tween::of_table(fields, ease)?), Some(length))
    }

    fn tween_channel(&mut self, object: Object, name: &Text, goal: &Value) -> Result<TweenChannel> {
        let kind = self.writable(object, name)?.required();
        let mut from = self.get(object, name)?;
        ensure!(!name.starts_with("layer"), "{name}: there is nothing between two sets of layers to tween through");

        // A Lua stage's damping is a number or a vec3. It stays a number if both ends are numbers.
        let is_per_axis = matches!(kind, Kind::Axes(_));
        if from.is_nil() && &**name == "screen" {
            from = self.default_screen_points(object).unwrap_or_default();
        } else if is_per_axis && goal.as_number().is_none() {
            from = kind.coerce(&from)?;
        }
        let to = if kind == Kind::Other {
            self.as_stored(object, name, goal, &from)?
        } else {
            let coerced = kind.coerce(goal).map_err(|error| error.within(name))?;
            if is_per_axis && from.as_number().is_some() { goal.clone() } else { coerced }
        };

        let stored_name = self.stored_name(object, name);
        let mut channel = TweenChannel { key: name.value(), stored_name, kind, from, to, pan_degrees: 0.0 };
        if let Some(viewer) = self.viewer_of(object, &channel) {
            channel.choose_pan(&self.scene, object, viewer);
        }
        let has_middle = self.value_between(object, &channel, 0.5).is_some();
        ensure!(has_middle, "{name}: there is nothing between {} and {goal} to tween through", channel.from);
        Ok(channel)
    }

    /// A goal as the property would hold it. Only the setter knows its spellings, so the goal is written and read
    /// back, and then the `present` value is written again.
    fn as_stored(&mut self, object: Object, name: &str, goal: &Value, present: &Value) -> Result<Value> {
        self.set(object, name, goal)?;
        let stored = self.get(object, name)?;
        self.set(object, name, present)?;
        Ok(stored)
    }

    /// Where a shot that has no `screen` of its own puts its actors: one screen point, or two.
    fn default_screen_points(&self, object: Object) -> Option<Value> {
        let Object::Node(camera) = object else { return None };
        let FramedPoints { centre, left } = self.cameras.stage(self.scene.camera(camera)?.shot?)?.framed()?;
        let state = self.state_of(camera)?;
        let in_safe_area = |point: DVec3| (state.to_screen(point).truncate() - 0.5) / self.screen.safe() + 0.5;
        Some(match left {
            Some(left) => {
                let right = 2.0 * centre - left;
                [in_safe_area(left), in_safe_area(right)].value()
            }
            None => in_safe_area(centre).value(),
        })
    }

    /// The position of the node that turns to face the tweened target, if one does.
    fn viewer_of(&self, object: Object, channel: &TweenChannel) -> Option<DVec3> {
        let node = match (object, &*channel.stored_name) {
            (Object::Node(node), "aim") => node,
            (Object::Stage(id), "target") => self.cameras.stage(id).filter(|stage| stage.info().aims)?.owner?,
            _ => return None,
        };
        self.scene.get(node)?;
        Some(self.scene.position(node))
    }

    /// A property's value `weight` of the way through its tween. None if there is nothing between the two ends.
    fn value_between(&self, object: Object, channel: &TweenChannel, weight: f64) -> Option<Value> {
        let value = match (channel.kind, object) {
            (Kind::Focus, Object::Node(camera)) => channel.focus_at(&self.scene, &self.state_of(camera)?, weight)?,
            (Kind::Target, _) => {
                channel.target_at(&self.scene, object, self.viewer_of(object, channel), weight)?.value()
            }
            (_, Object::Node(_)) if channel.is_direction() => channel.direction_at(weight)?.value(),
            _ => channel.from.mix(&channel.to, weight)?,
        };
        Some(channel.kind.clamp(value))
    }

    /// Writes the values that a tween has at a share of its length.
    pub(super) fn apply_tween(&mut self, id: ActionId, tween: &Tween, share: f64) -> Result<()> {
        let weight = tween.ease.at(share);
        let has_arrived = share == 1.0 && weight == 1.0;
        let Some(object) = tween.object else {
            for TweenChannel { key, from, to, .. } in tween.channels.iter() {
                let value = if has_arrived { Some(to.clone()) } else { from.mix(to, weight) };
                if let Some(value) = value {
                    self.messages.for_host.push(HostMessage::Write(id, key.clone(), value));
                }
            }
            return Ok(());
        };

        for (index, channel) in tween.channels.iter().enumerate() {
            let name: Text = channel.key.to()?;
            let has_slot = self.actions.holder_of(&channel.slot(object)) == Some(id);
            if !has_slot || !self.has_property(object, &name) {
                continue;
            }
            let value =
                if has_arrived { Some(channel.to.clone()) } else { self.value_between(object, channel, weight) };
            let Some(value) = value.filter(|value| self.all_alive(value)) else { continue };
            if channel.kind == Kind::Target && channel.from.is_nil() {
                self.fix_start_of_channel(id, index, value.clone());
            }
            let written = self.set(object, &name, &value);
            // An ease that overshoots may pass through values that the setter refuses. Only the end must be taken.
            if has_arrived {
                written?;
            }
        }
        if has_arrived {
            for channel in tween.channels.iter() {
                self.check_linked(object, &channel.key.to::<Text>()?)?;
            }
        }
        Ok(())
    }

    /// A node that had no aim sets out from a point ahead of it. That point must stay put while the node turns.
    fn fix_start_of_channel(&mut self, id: ActionId, index: usize, start: Value) {
        if let Some(action) = self.actions.action_mut(id)
            && let ActionKind::Tween(tween) = &mut action.kind
        {
            Rc::make_mut(&mut tween.channels)[index].from = start;
        }
    }
}
