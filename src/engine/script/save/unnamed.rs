//! Pairs the unnamed objects of two top levels, by the lines of code that made them.

use std::collections::BTreeMap;

use super::creation_sites::CallSite;
use super::snapshot::RunState;
use crate::engine::lexer;
use crate::engine::script::align::{Alignment, fingerprint, is_changed_in_place};
use crate::engine::script::heap::Root;
use crate::engine::value::{Object, Text, Value};

/// The properties that tell apart the nodes which one line makes in a loop.
const DISTINGUISHING_PROPERTIES: [&str; 3] = ["position", "color", "file"];
/// Only this much of a line is compared, so that one long line which makes many objects costs no more than many lines.
const COMPARED_LINE_BYTES: usize = 400;

/// A number for each unnamed object of the old top level's, and of the new one's. Counterparts have the same number.
pub type Labels = [BTreeMap<Object, usize>; 2];

/// An unnamed object, as it is compared.
struct Description {
    object: Object,
    /// The lines that made it, without comments and spaces.
    code: String,
    /// A hash of what tells it from other objects that the same lines made.
    details: u64,
}

/// The details of all the objects that the same lines made, in each top level.
#[derive(Default)]
struct SameCode {
    old: Vec<u64>,
    new: Vec<u64>,
}

pub fn label_unnamed(old: &RunState, new: &RunState) -> Labels {
    let old_by_kind = describe_by_kind(old);
    let new_by_kind = describe_by_kind(new);
    let old_labels = number_from(0, &old_by_kind);
    let mut new_labels = number_from(old_labels.len(), &new_by_kind);
    for (kind, olds) in &old_by_kind {
        let Some(news) = new_by_kind.get(kind) else { continue };
        for (old_position, new_position) in align(olds, news).pairs() {
            new_labels.insert(news[new_position].object, old_labels[&olds[old_position].object]);
        }
    }
    [old_labels, new_labels]
}

fn number_from(first: usize, by_kind: &BTreeMap<String, Vec<Description>>) -> BTreeMap<Object, usize> {
    by_kind.values().flatten().map(|description| description.object).zip(first..).collect()
}

/// The unnamed objects of a top level, by their kinds. Those of one kind are in order of creation.
fn describe_by_kind(state: &RunState) -> BTreeMap<String, Vec<Description>> {
    let lines_by_file: BTreeMap<&Text, Vec<&str>> =
        state.sources.iter().map(|(file, source)| (file, lexer::lines(&source.text).collect())).collect();
    let mut by_kind = BTreeMap::<String, Vec<Description>>::new();
    for (&object, calls) in &state.creation_sites.calls {
        if state.world.is_alive(object) {
            let code = code_at(calls, &lines_by_file);
            let description = Description { object, code, details: details_of(state, object) };
            by_kind.entry(kind_of(state, object)).or_default().push(description);
        }
    }
    by_kind
}

fn code_at(calls: &[CallSite], lines_by_file: &BTreeMap<&Text, Vec<&str>>) -> String {
    let line_of = |call: &CallSite| lines_by_file.get(&call.file)?.get(call.line.checked_sub(1)?);
    let mut code = String::new();
    for line in calls.iter().filter_map(line_of) {
        let start = &line[..line.floor_char_boundary(COMPARED_LINE_BYTES)];
        let before_comment = start.split("--").next().unwrap_or_default();
        code.extend(before_comment.split_whitespace());
    }
    code
}

/// Only objects of the same kind can be counterparts.
fn kind_of(state: &RunState, object: Object) -> String {
    match object {
        Object::Node(id) => state.world.scene[id].kind().to_owned(),
        Object::Stage(id) => format!("{:?} stage", state.world.cameras.stage(id).map(|stage| stage.kind())),
        Object::Action(id) => format!("{:?} handler", state.handlers.get(&id)),
        other => other.described().to_owned(),
    }
}

fn details_of(state: &RunState, object: Object) -> u64 {
    let world = &state.world;
    match object {
        Object::Node(_) => {
            let names = DISTINGUISHING_PROPERTIES.into_iter().filter(|name| world.has_property(object, name));
            let values: Vec<Value> = names.filter_map(|name| world.get(object, name).ok()).collect();
            fingerprint(Value::List(values).to_string())
        }
        Object::Action(id) => state.heap.code_fingerprint(&Root::Script(id)).unwrap_or_default(),
        _ => 0,
    }
}

/// Pairs by code and details, then by code alone, then by position, and last by similar code.
fn align(old: &[Description], new: &[Description]) -> Alignment {
    let mut by_code = BTreeMap::<&str, SameCode>::new();
    for description in old {
        by_code.entry(&description.code).or_default().old.push(description.details);
    }
    for description in new {
        by_code.entry(&description.code).or_default().new.push(description.details);
    }
    // Where an edit has changed the details of a loop's objects, any that still match do so by chance.
    let are_details_reliable: BTreeMap<&str, bool> =
        by_code.into_iter().map(|(code, group)| (code, !is_changed_in_place(&group.old, &group.new))).collect();

    let exact_key = |description: &Description| {
        let details = are_details_reliable[&*description.code].then_some(description.details);
        fingerprint((&description.code, details))
    };
    let code_key = |description: &Description| fingerprint(&description.code);

    let mut alignment = Alignment::new(old.len(), new.len());
    alignment.pair_equal(&keys(old, exact_key), &keys(new, exact_key));
    alignment.pair_equal(&keys(old, code_key), &keys(new, code_key));
    alignment.pair_in_gaps();
    alignment.pair_similar(|position| old[position].code.clone(), |position| new[position].code.clone());
    alignment
}

fn keys(descriptions: &[Description], key: impl Fn(&Description) -> u64) -> Vec<u64> {
    descriptions.iter().map(key).collect()
}
