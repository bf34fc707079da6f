//! What the inspector knows of changes: which ones the script's source cannot take, and which it has sent live.

use std::collections::BTreeSet;

use super::properties;
use crate::authoring::window::model::{Model, PropertyValue};
use crate::engine::input::Owner;
use crate::engine::value::{Object, Text, Value};

/// A value that the user has put into a field.
pub struct FieldChange {
    pub object: Object,
    pub new: PropertyValue,
}

#[derive(PartialEq)]
struct OwnedProperty {
    owner: Owner,
    name: Text,
}

/// The properties on show that cannot be written to the script, each with the reason.
#[derive(Default)]
pub struct Unwritable {
    reasons: Vec<(OwnedProperty, String)>,
}

impl Unwritable {
    /// Asks about each property of the selection, and of its rig's stages.
    pub fn of_selection(model: &Model) -> Unwritable {
        let Some(selection) = &model.selection else { return Unwritable::default() };
        let world = model.player.playback.world();
        let stages = (1..=u8::MAX).map(|number| Owner::Stage(selection.name.clone(), number));
        let mut reasons = Vec::new();
        for owner in std::iter::once(selection.owner()).chain(stages) {
            let Ok(object) = world.owner(&owner) else { break };
            for property in properties::of(&world, object) {
                if let Err(reason) = model.check_writable(&owner, &property.name) {
                    reasons.push((OwnedProperty { owner: owner.clone(), name: property.name }, reason.to_string()));
                }
            }
        }
        Unwritable { reasons }
    }

    /// Returns None if the property can be written.
    pub fn reason(&self, owner: &Owner, name: &str) -> Option<&str> {
        let (_, reason) = self.reasons.iter().find(|(known, _)| known.owner == *owner && *known.name == *name)?;
        Some(reason)
    }
}

/// The changes that last only for this run.
#[derive(Default)]
pub struct LiveChanges {
    /// The properties that have been changed. They are the ones worth copying into the script.
    changed: Vec<OwnedProperty>,
    /// The last change. Its field shows it in place of the world's value, until the world has it too.
    pending: Option<FieldChange>,
}

impl LiveChanges {
    pub fn add(&mut self, change: FieldChange) {
        let property = OwnedProperty { owner: change.new.owner.clone(), name: change.new.property.clone() };
        if !self.changed.contains(&property) {
            self.changed.push(property);
        }
        self.pending = Some(change);
    }

    /// The names of an owner's changed properties.
    pub fn changed_of(&self, owner: Option<&Owner>) -> BTreeSet<&str> {
        let of_owner = self.changed.iter().filter(|property| Some(&property.owner) == owner);
        of_owner.map(|property| &*property.name).collect()
    }

    pub fn pending_value(&self, object: Object, name: &str) -> Option<&Value> {
        let pending = self.pending.as_ref()?;
        (pending.object == object && *pending.new.property == *name).then_some(&pending.new.value)
    }

    pub fn forget_pending(&mut self) {
        self.pending = None;
    }

    pub fn forget_changed(&mut self) {
        self.changed.clear();
    }
}
