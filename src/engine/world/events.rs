//! What the events from outside do to the world.

use glam::DVec3;

use super::World;
use crate::engine::actions::Request;
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::input::{Event, Owner, StandIn, TickInput, WidgetEvent};
use crate::engine::math::rotation;
use crate::engine::value::{NodeId, Object, Plain, Text, Value};

/// Metres a second. A node that seems to go faster than this in a game's first step was there all along.
const FASTEST_IN_FIRST_STEP: f64 = 30.0;

impl World {
    /// Does the world's part of an event. Returns the node that it has spawned, if any.
    pub fn receive(&mut self, event: &Event, tick: &TickInput) -> Result<Option<NodeId>> {
        match event {
            Event::Key(key, down) => self.input.set(*key, *down),
            Event::Button(button, down) => self.input.set(*button, *down),
            Event::Mouse(delta) => self.input.delta += *delta,
            Event::Pointer(point) => self.input.pointer = *point,
            Event::Scroll(notches) => self.input.scroll += notches,
            Event::Axis(axis, tilt, player) => self.input.pads[player.index()].tilt(*axis, *tilt),
            Event::Pad(button, down, player) => self.input.pads[player.index()].set(*button, *down),
            Event::Ui(key, value) => self.input.widgets.push(WidgetEvent { key: key.clone(), value: value.clone() }),
            Event::Game(name, value) => self.input.set_game_value(name, value)?,
            Event::Size(size) => self.screen.size = *size,
            Event::Set { owner, property, value } => self.assign(self.owner(owner)?, property, value)?,
            Event::Teleport(name, position) => self.teleport(self.scene.require(name)?, *position),
            Event::Place(name, position, rotation) => {
                let node = self.scene.require(name)?;
                self.wake(node);
                if let Some(goal) = *position {
                    self.move_toward(node, goal, tick);
                }
                if let Some(goal) = *rotation {
                    self.scene.set_rotation(node, rotation::slerp(self.scene.rotation(node), goal, tick.share));
                }
            }
            Event::Skip => self.actions.sequence.wants_skip = true,
            Event::Stop => self.actions.sequence.request = Some(Request::Stop),
            Event::Spawn(stand_in) => return self.spawn(stand_in),
            // `script/` and `playback/` handle these.
            Event::Call(..) | Event::Play(..) | Event::Despawn(_) | Event::Step(_) | Event::Hit(_) => {}
        }
        Ok(None)
    }

    /// Takes a node this tick's share of the way to where a game has placed it.
    fn move_toward(&mut self, node: NodeId, goal: DVec3, tick: &TickInput) {
        let position = if tick.share == 1.0 { goal } else { self.scene.position(node).lerp(goal, tick.share) };
        if tick.is_first_step && position.distance(self.scene.position(node)) > FASTEST_IN_FIRST_STEP * self.clock.dt()
        {
            self.scene.mark_teleport(node);
        }
        self.scene.set_position(node, position);
    }

    /// Adds a node at the actor's feet, and above it a capsule that shows in the window and that casts ignore.
    fn spawn(&mut self, stand_in: &StandIn) -> Result<Option<NodeId>> {
        let StandIn { name, tag, size, position, optional } = stand_in;
        if self.scene.find(name).is_some_and(|id| self.scene[id].part.is_none()) {
            ensure!(*optional, "there is a node named '{name}' already");
            return Ok(None);
        }
        let feet = Value::record([("name", name.value()), ("tag", tag.value()), ("position", position.value())]);
        let id = self.add_node("empty", &feet)?;
        let body = Value::record([
            ("name", Text::from(format!("{name} body")).value()),
            ("parent", id.value()),
            ("position", (DVec3::Y * size.y / 2.0).value()),
            ("size", size.value()),
            ("solid", false.value()),
        ]);
        self.add_node("capsule", &body).inspect_err(|_| self.destroy(id))?;
        self.scene.node_mut(id).is_spawned = true;
        self.scene.record_initial(id);
        Ok(Some(id))
    }

    /// Tells the user of the GUI events that no widget has taken in this tick.
    pub fn report_unused_widget_events(&mut self) {
        for WidgetEvent { key, .. } in self.input.widgets.drain(..) {
            let error = Error::unknown("widget", &key, self.screen.gui.keys());
            self.messages.note(format!("an event in the input was passed over: {error}"));
        }
    }

    /// The object that an event names.
    pub fn owner(&self, owner: &Owner) -> Result<Object> {
        match owner {
            Owner::Node(name) => self.scene.require(name).map(Object::Node),
            Owner::View(name) => self.views.named(name).map(Object::View),
            Owner::Stage(name, place) => {
                let camera = self.scene.camera(self.scene.require(name)?);
                let stage = camera.and_then(|camera| camera.rig.get(usize::from(*place).checked_sub(1)?));
                stage.map(|id| Object::Stage(*id)).ok_or_else(|| invalid!("'{name}' has no rig stage {place}"))
            }
        }
    }
}
