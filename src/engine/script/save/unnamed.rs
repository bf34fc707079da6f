//! The lines that made each unnamed thing of the top level's, by which a save tells which is which.

use std::collections::BTreeMap;

use mlua::Lua;

use super::State;
use crate::engine::actions::Work;
use crate::engine::script::align::{Alignment, fingerprint, is_changed_in_place};
use crate::engine::script::api::Call;
use crate::engine::script::heap::Root;
use crate::engine::script::sources::Sources;
use crate::engine::value::{Object, Text, Value};

/// The most calls, from the innermost outward, that are looked through for the user's lines.
const DEPTH: usize = 12;
/// What tells apart the nodes that one line makes in a loop.
const DETAILS: [&str; 3] = ["position", "color", "file"];

/// For each thing, the user's files and lines that led to it.
#[derive(Default)]
pub struct Origins(BTreeMap<Object, Vec<(Text, usize)>>);

/// A number for each unnamed thing of the old top level's, and of the new one's. Twins have the same.
pub type Labels = [BTreeMap<Object, usize>; 2];

impl Call<'_> {
    /// Notes the origin of the call's result, if that is something new of the top level's that has no name.
    pub(in crate::engine::script) fn note_origin(&self, object: Object) {
        let world = self.host.world();
        let is_unnamed = match (object, self.raw(0)) {
            _ if world.started() => false,
            (Object::Action(id), _) => world.actions.action(id).is_some_and(|it| matches!(it.work, Work::Script)),
            (Object::Stage(_), _) => true,
            (Object::Node(_) | Object::View(_) | Object::Texture(_), options) => {
                options.is_nil() || options.as_table().is_some_and(|it| it.raw_get("name").is_ok_and(|has: bool| !has))
            }
            _ => false,
        };
        if is_unnamed {
            let lines = users_lines(self.lua, &self.host.sources.borrow());
            self.host.origins.borrow_mut().0.entry(object).or_insert(lines);
        }
    }
}

fn users_lines(lua: &Lua, sources: &Sources) -> Vec<(Text, usize)> {
    let frames = (1..=DEPTH).map_while(|level| {
        lua.inspect_stack(level, |frame| {
            let line = frame.current_line()?;
            Some((sources.name(frame.source().source?.strip_prefix('@')?)?.clone(), line))
        })
    });
    frames.flatten().collect()
}

/// An unnamed thing, as it is compared.
struct Described {
    object: Object,
    /// The lines that made it, without comments and spaces.
    code: String,
    details: u64,
}

/// The unnamed things of a top level's by their kinds, each in order of creation.
fn describe(state: &State) -> BTreeMap<String, Vec<Described>> {
    let files: BTreeMap<&Text, Vec<&str>> = state
        .sources
        .iter()
        .map(|(file, source)| (file, crate::engine::lexer::lines(&source.text).collect()))
        .collect();
    let mut by_kind = BTreeMap::<String, Vec<Described>>::new();
    for (object, lines) in state.origins.0.iter().filter(|(object, _)| state.world.is_alive(**object)) {
        let texts = lines.iter().filter_map(|(file, line)| files.get(file)?.get(line.checked_sub(1)?));
        let code = texts.flat_map(|text| shorten(text).split("--").next()).flat_map(str::split_whitespace).collect();
        let (kind, details) = kind_and_details(state, *object);
        by_kind.entry(kind).or_default().push(Described { object: *object, code, details });
    }
    by_kind
}

/// The start of a line, so that one long line which makes many things costs no more than many lines.
fn shorten(line: &str) -> &str {
    &line[..line.floor_char_boundary(400)]
}

fn kind_and_details(state: &State, object: Object) -> (String, u64) {
    let world = &state.world;
    match object {
        Object::Node(id) => {
            let known = DETAILS.into_iter().filter(|name| world.has_property(object, name));
            let values: Vec<Value> = known.filter_map(|name| world.get(object, name).ok()).collect();
            (world.scene[id].kind().to_owned(), fingerprint(Value::List(values).to_string()))
        }
        Object::Stage(id) => (format!("{:?} stage", world.cameras.stage(id).map(|stage| stage.kind())), 0),
        Object::Action(id) => {
            let code = state.heap.code_fingerprint(&Root::Script(id));
            (format!("{:?} handler", state.handlers.get(&id)), code.unwrap_or_default())
        }
        other => (other.described().to_owned(), 0),
    }
}

/// Pairs the unnamed things of two top levels.
pub fn labels(old: &State, new: &State) -> Labels {
    let old_kinds = describe(old);
    let new_kinds = describe(new);
    let all_old = old_kinds.values().flatten().map(|it| it.object);
    let all_new = new_kinds.values().flatten().map(|it| it.object);
    let old_labels: BTreeMap<Object, usize> = all_old.zip(0..).collect();
    let mut new_labels: BTreeMap<Object, usize> = all_new.zip(old_labels.len()..).collect();
    for (kind, olds) in &old_kinds {
        let Some(news) = new_kinds.get(kind) else { continue };
        for (old_place, new_place) in align(olds, news).pairs() {
            new_labels.insert(news[new_place].object, old_labels[&olds[old_place].object]);
        }
    }
    [old_labels, new_labels]
}

fn align(old: &[Described], new: &[Described]) -> Alignment {
    // The details of all that the same lines made, before and after.
    let mut groups = BTreeMap::<&str, [Vec<u64>; 2]>::new();
    for (side, things) in [old, new].into_iter().enumerate() {
        for thing in things {
            groups.entry(&thing.code).or_default()[side].push(thing.details);
        }
    }
    let goes_by_order: BTreeMap<&str, bool> =
        groups.into_iter().map(|(code, [old, new])| (code, is_changed_in_place(&old, &new))).collect();
    let exact = |it: &Described| fingerprint((&it.code, Some(it.details).filter(|_| !goes_by_order[&*it.code])));
    let by_code = |it: &Described| fingerprint(&it.code);

    let mut alignment = Alignment::new(old.len(), new.len());
    for key in [&exact as &dyn Fn(&Described) -> u64, &by_code] {
        alignment.pair_equal(&Vec::from_iter(old.iter().map(key)), &Vec::from_iter(new.iter().map(key)));
    }
    alignment.pair_in_gaps();
    alignment.pair_alike(|place| old[place].code.clone(), |place| new[place].code.clone());
    alignment
}
