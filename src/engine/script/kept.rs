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
    /// A copy of the defaults of each table that was asked for during play, and not by the top level.
    ///
    /// A save cannot see an edit of those, since it runs only the top level. The next `keep` compares them instead.
    pub defaults_from_play: BTreeMap<Text, Table>,
    /// The names among those that have not been asked for since the last save.
    pub unchecked: BTreeSet<Text>,
}

impl Host {
    /// The script's `keep(name, defaults)`.
    pub fn keep(&self, lua: &Lua, name: Text, defaults: Option<Table>) -> Result<Table> {
        let existing = self.kept.borrow().tables.get(&name).cloned();
        let is_unchecked = self.kept.borrow_mut().unchecked.remove(&name);
        if !is_unchecked && let Some(table) = existing {
            return Ok(table);
        }
        let defaults = match defaults {
            Some(defaults) => defaults,
            None => lua.create_table()?,
        };
        let table = match existing {
            Some(table) => {
                let old_defaults = self.kept.borrow().defaults_from_play.get(&name).cloned();
                self.take_edited_defaults(&table, old_defaults, &defaults)?;
                table
            }
            None => self.new_kept_table(lua, &defaults)?,
        };
        if self.world().started() {
            let copy = self.deep_copy(&defaults)?;
            self.kept.borrow_mut().defaults_from_play.insert(name.clone(), copy);
        }
        self.kept.borrow_mut().tables.insert(name, table.clone());
        Ok(table)
    }

    fn new_kept_table(&self, lua: &Lua, defaults: &Table) -> Result<Table> {
        ensure!(self.kept.borrow().tables.len() < KEPT, "over the limit of {KEPT} kept tables");
        let table = lua.create_table()?;
        defaults.for_each(|key: mlua::Value, value: mlua::Value| table.raw_set(key, value))?;
        Ok(table)
    }

    /// Gives each field of a table whose default has changed its new default.
    pub fn take_edited_defaults(&self, table: &Table, old: Option<Table>, new: &Table) -> Result<()> {
        let take_edited_defaults: Function = self.bridge.glue.raw_get("take_edited_defaults")?;
        Ok(take_edited_defaults.call((table, old, new))?)
    }
}
