//! The tables that `keep` returns. A save finds each by its name, wherever the script holds it.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Function, Lua, Table};

use super::host::Host;
use crate::engine::error::{Result, ensure};
use crate::engine::limits::KEPT;
use crate::engine::value::Text;

#[derive(Default)]
pub struct Kept {
    pub tables: BTreeMap<Text, Table>,
    /// A copy of the defaults of each that was first asked for after the top level.
    pub later_defaults: BTreeMap<Text, Table>,
    /// Those of them that this version has yet to ask for, and whose defaults may have been edited.
    pub unchecked: BTreeSet<Text>,
}

impl Host {
    pub fn keep(&self, lua: &Lua, name: Text, defaults: Option<Table>) -> Result<Table> {
        let known = self.kept.borrow().tables.get(&name).cloned();
        let is_unchecked = self.kept.borrow_mut().unchecked.remove(&name);
        if let Some(table) = known.clone().filter(|_| !is_unchecked) {
            return Ok(table);
        }
        let defaults = defaults.map_or_else(|| lua.create_table(), Ok)?;
        let table = match known {
            Some(table) => {
                let old_defaults = self.kept.borrow().later_defaults.get(&name).cloned();
                self.take_edited_defaults(&table, old_defaults, &defaults)?;
                table
            }
            None => {
                ensure!(self.kept.borrow().tables.len() < KEPT, "over the limit of {KEPT} kept tables");
                let table = lua.create_table()?;
                defaults.for_each(|key: mlua::Value, value: mlua::Value| table.raw_set(key, value))?;
                table
            }
        };
        if self.world().started() {
            let copy = self.deep_copy(&defaults)?;
            self.kept.borrow_mut().later_defaults.insert(name.clone(), copy);
        }
        self.kept.borrow_mut().tables.insert(name, table.clone());
        Ok(table)
    }

    /// Gives each field of a table whose default has changed its new default.
    pub fn take_edited_defaults(&self, table: &Table, old: Option<Table>, new: &Table) -> Result<()> {
        Ok(self.bridge.glue.raw_get::<Function>("take_edited_defaults")?.call((table, old, new))?)
    }
}
