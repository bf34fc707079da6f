//! Records the lines that made each unnamed object of the top level's, so that a save can recognise it after an edit.

use std::collections::BTreeMap;

use mlua::{Lua, Value as LuaValue};

use crate::engine::actions::ActionKind;
use crate::engine::script::api::Call;
use crate::engine::script::sources::Sources;
use crate::engine::value::{Object, Text};

/// The most calls, from the innermost outward, that are searched for the user's lines.
const STACK_DEPTH: usize = 12;

#[derive(Default)]
pub struct CreationSites {
    /// For each object, the calls in the user's files that led to it, from the innermost.
    pub(super) calls: BTreeMap<Object, Vec<CallSite>>,
}

pub(super) struct CallSite {
    pub file: Text,
    pub line: usize,
}

impl Call<'_> {
    /// Records where this call was made, if its result is an unnamed object that the top level has just made.
    pub(in crate::engine::script) fn note_creation_site(&self, object: Object) {
        let world = self.host.world();
        if world.started() {
            return;
        }
        let is_unnamed = match object {
            Object::Action(id) => {
                world.actions.action(id).is_some_and(|action| matches!(action.kind, ActionKind::Script))
            }
            Object::Stage(_) => true,
            Object::Node(_) | Object::View(_) | Object::Texture(_) => gives_no_name(self.raw(0)),
            _ => false,
        };
        if is_unnamed {
            let calls = calls_in_user_files(self.lua, &self.host.sources.borrow());
            self.host.origins.borrow_mut().calls.entry(object).or_insert(calls);
        }
    }
}

/// Whether a constructor's argument is nil, or a table of options with no `name`.
fn gives_no_name(options: &LuaValue) -> bool {
    match options {
        LuaValue::Nil => true,
        LuaValue::Table(options) => options.raw_get("name").is_ok_and(|has_name: bool| !has_name),
        _ => false,
    }
}

fn calls_in_user_files(lua: &Lua, sources: &Sources) -> Vec<CallSite> {
    let mut calls = Vec::new();
    for level in 1..=STACK_DEPTH {
        let frame = lua.inspect_stack(level, |frame| {
            let line = frame.current_line()?;
            let chunk_name = frame.source().source?;
            let file = sources.name(chunk_name.strip_prefix('@')?)?.clone();
            Some(CallSite { file, line })
        });
        let Some(call_if_users) = frame else { break };
        calls.extend(call_if_users);
    }
    calls
}
