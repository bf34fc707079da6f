//! Checks the table that `rigs.define` is given, and declares its options to the world.

use mlua::{Table, Value as LuaValue};

use super::convert::sorted_names;
use super::host::Host;
use super::stages::Definition;
use crate::engine::error::{Error, Result, ensure};
use crate::engine::rig::{DeclaredOption, Scripted};
use crate::engine::value::{Kind, Object, Range, Text, Value};

/// The fields that a definition may have, each with its Lua type. Only `update` must be there.
const FIELDS: [(&str, &str); 7] = [
    ("options", "table"),
    ("state", "table"),
    ("update", "function"),
    ("init", "function"),
    ("changed", "function"),
    ("inherit", "function"),
    ("subject_offset", "string"),
];

impl Host {
    /// Makes a definition the latest of its name.
    pub fn define_stage(&self, name: &Text, definition: &Table) -> Result<()> {
        let blank = self.read_definition(name, definition)?;
        self.stages.borrow_mut().definitions.insert(name.clone(), Definition { blank, table: definition.clone() });
        Ok(())
    }

    /// A stage of a definition, with every option at its default. The name may have been defined again since.
    pub fn blank_stage(&self, name: &Text, definition: &Table) -> Result<Scripted> {
        if let Some(latest) = self.stages.borrow().definitions.get(name)
            && latest.table == *definition
        {
            return Ok(latest.blank.clone());
        }
        self.read_definition(name, definition)
    }

    fn read_definition(&self, name: &Text, definition: &Table) -> Result<Scripted> {
        check_fields(definition)?;
        let options = self.value(&definition.raw_get("options")?)?;
        let state = definition.raw_get::<Option<Table>>("state")?;
        // Every stage has a `target`, so a default for it declares nothing.
        let defaults: Vec<_> = options.fields()?.iter().filter(|(option, _)| &**option != "target").collect();
        let option_names: Vec<&str> = defaults.iter().map(|(option, _)| &**option).collect();
        for key in state.iter().flat_map(sorted_names) {
            let is_option = key == "target" || option_names.contains(&&*key);
            ensure!(!is_option, "'{key}' cannot be both an option and state");
        }

        let mut declared = Vec::new();
        for (option, default) in defaults {
            let kind = kind_of_option(option, default);
            let default = if kind == Kind::Vec3 { kind.coerce(default)? } else { default.clone() };
            declared.push(DeclaredOption { name: option.clone(), kind, default });
        }
        let mut subject_offset = None;
        if let Some(wanted) = definition.raw_get::<Option<String>>("subject_offset")? {
            let index = option_names.iter().position(|option| *option == wanted);
            subject_offset = Some(index.ok_or_else(|| Error::unknown("option", &wanted, &option_names))?);
        }
        Ok(Scripted::with_options(Some(name.clone()), declared, subject_offset))
    }
}

fn check_fields(definition: &Table) -> Result<()> {
    let known = FIELDS.map(|(field, _)| field);
    if let Some(unknown) = sorted_names(definition).into_iter().find(|field| !known.contains(&&**field)) {
        return Err(Error::unknown("option", &unknown, known));
    }
    for (field, expected) in FIELDS {
        let got = definition.raw_get::<LuaValue>(field)?.type_name();
        let is_left_out = got == "nil" && field != "update";
        ensure!(got == expected || is_left_out, "{field}: expected a {expected}, got {got}");
    }
    Ok(())
}

/// An option takes values of its default's kind.
fn kind_of_option(name: &str, default: &Value) -> Kind {
    match default {
        Value::Integer(_) | Value::Number(_) if name == "damping" => Kind::DAMPING,
        Value::Integer(_) | Value::Number(_) => Kind::Number(Range::ANY),
        // False may stand for "none", so only true says that an option is a boolean. `avoid` also takes a name or a table.
        Value::Bool(true) if name != "avoid" => Kind::Bool,
        Value::Vec3(_) => Kind::Vec3,
        Value::List(_) if default.to::<[f64; 3]>().is_ok() => Kind::Vec3,
        Value::Quat(_) => Kind::Rotation,
        Value::Object(Object::Node(_)) => Kind::MAYBE_TARGET,
        _ => Kind::Other,
    }
}
