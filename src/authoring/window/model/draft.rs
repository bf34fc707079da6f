//! The draft: values that the user is dragging, which the picture previews before they are written to the script.

use crate::authoring::preview::preview;
use crate::authoring::window::lua;
use crate::authoring::window::player::Player;
use crate::authoring::writeback::{Change, Literal};
use crate::engine::error::{Result, ensure};
use crate::engine::input::Owner;
use crate::engine::math::{portable, rotation};
use crate::engine::value::{Kind, Plain, Text, Value};
use crate::engine::world::World;

/// A new value for one property of a node, a view or a stage.
#[derive(Debug, Clone, PartialEq)]
pub struct PropertyValue {
    pub owner: Owner,
    pub property: Text,
    pub value: Value,
}

impl PropertyValue {
    fn is_for(&self, owner: &Owner, property: &str) -> bool {
        self.owner == *owner && *self.property == *property
    }
}

#[derive(Default)]
pub struct Draft {
    /// The values are exact, so that small moves add up. They are rounded when they are shown or written.
    values: Vec<PropertyValue>,
    /// Whether the values have been written, and are shown only until the reload has come.
    is_written: bool,
    /// The camera that the preview looks through, in place of the live one.
    camera: Option<Text>,
    preview: Option<Preview>,
    /// Rises whenever the preview changes.
    revision: u64,
}

/// A copy of the world with a draft in it, and all that the copy was made from.
struct Preview {
    world: World,
    player_revision: u64,
    values: Vec<PropertyValue>,
    camera: Option<Text>,
}

impl Draft {
    /// A property as the draft has it, or else as the world has it.
    pub fn get(&self, world: &World, owner: &Owner, property: &str) -> Value {
        match self.values.iter().find(|drafted| drafted.is_for(owner, property)) {
            Some(drafted) => drafted.value.clone(),
            None => world.owner(owner).and_then(|object| world.get(object, property)).unwrap_or_default(),
        }
    }

    pub fn set(&mut self, new: PropertyValue) {
        if self.is_written {
            self.values.clear();
            self.is_written = false;
        }
        self.values.retain(|old| !old.is_for(&new.owner, &new.property));
        self.values.push(new);
    }

    pub fn look_through(&mut self, camera: Text) {
        self.camera = Some(camera);
    }

    /// Whether the preview is seen through a piloted camera.
    pub fn has_camera(&self) -> bool {
        self.camera.is_some()
    }

    pub fn mark_written(&mut self) {
        self.is_written = true;
    }

    pub fn clear(&mut self) {
        self.values.clear();
        self.is_written = false;
        self.camera = None;
    }

    /// The owner of the values that wait to be written, if any do.
    pub fn unwritten_owner(&self) -> Option<&Owner> {
        if self.is_written {
            return None;
        }
        self.values.first().map(|drafted| &drafted.owner)
    }

    /// Fails while values of another owner wait. A draft becomes one write of one constructor, so it has one owner.
    pub fn check_accepts(&self, owner: &Owner) -> Result<()> {
        let is_free = self.is_written || self.values.iter().all(|drafted| drafted.owner == *owner);
        ensure!(is_free, "a change of something else is waiting to be kept or dropped");
        Ok(())
    }

    /// The values as changes to the options of their owner's constructor.
    pub fn to_changes(&self, owner: &Owner, world: &World) -> Result<Vec<(String, Change)>> {
        self.check_accepts(owner)?;
        let object = world.owner(owner)?;
        let mut changes = Vec::new();
        for PropertyValue { property, value, .. } in &self.values {
            let kind = world.writable(object, property).unwrap_or(Kind::Other);
            let literal = Literal::parse(&lua::expression(world, kind, &rounded(property, value)))?;
            changes.push((property.to_string(), Change::Adjust(literal)));
        }
        Ok(changes)
    }

    /// The world with the draft in it. It is None while there is no draft.
    pub fn preview(&self) -> Option<&World> {
        self.preview.as_ref().map(|preview| &preview.world)
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Brings the preview up to date. During a replay it stays as it is.
    pub fn refresh_preview(&mut self, player: &Player) {
        if player.is_in_transit() {
            return;
        }
        // The reload has come, so the world itself has the written values.
        if self.is_written {
            self.clear();
        }
        let needs_preview = !self.values.is_empty() || self.camera.is_some();
        let is_up_to_date = match &self.preview {
            Some(old) => {
                old.player_revision == player.revision && old.values == self.values && old.camera == self.camera
            }
            None => !needs_preview,
        };
        if !is_up_to_date {
            self.preview = needs_preview.then(|| self.make_preview(player));
            self.revision += 1;
        }
    }

    fn make_preview(&self, player: &Player) -> Preview {
        let world = player.playback.world();
        let mut writes = Vec::new();
        for PropertyValue { owner, property, value } in &self.values {
            if let Ok(object) = world.owner(owner) {
                writes.push((object, property.clone(), rounded(property, value)));
            }
        }
        let camera = self.camera.as_ref().and_then(|name| world.scene.find(name));
        Preview {
            world: preview(&world, &writes, camera),
            player_revision: player.revision,
            values: self.values.clone(),
            camera: self.camera.clone(),
        }
    }
}

/// A property's value, rounded to the digits that a person would type. A rotation goes to half degrees.
pub fn rounded(property: &str, value: &Value) -> Value {
    match value {
        Value::Number(number) => rounded_number(property, *number).value(),
        Value::Vec3(vector) => vector.map(|component| rounded_number(property, component)).value(),
        Value::Quat(quat) => {
            let degrees = rotation::to_euler(*quat).map(|angle| nearest_multiple(angle, 0.5));
            rotation::from_euler(degrees).value()
        }
        Value::List(items) => Value::List(items.iter().map(|item| rounded(property, item)).collect()),
        other => other.clone(),
    }
}

fn rounded_number(property: &str, number: f64) -> f64 {
    match property {
        "azimuth" | "elevation" | "fov" | "focal_length" if number.abs() >= 10.0 => nearest_multiple(number, 1.0),
        "azimuth" | "elevation" => nearest_multiple(number, 0.5),
        // A lens must not be rounded to zero.
        "fov" | "focal_length" => nearest_multiple(number, 0.5).max(0.5),
        "screen" | "position" | "offset" | "aim" | "aim_offset" | "direction" => nearest_multiple(number, 0.01),
        _ if number == 0.0 => number,
        // Any other number keeps three significant digits, and at least two decimals.
        _ => {
            let third_digit = portable::powf(10f64, portable::log10(number.abs()).floor() - 2.0);
            nearest_multiple(number, third_digit.min(0.01))
        }
    }
}

fn nearest_multiple(number: f64, step: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (number / step).round() * step + 0.0
}
