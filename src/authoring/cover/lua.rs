//! An edit as Lua that reads like a lined script: the actors, the set-ups, and the cuts among the lines.

use std::collections::{BTreeMap, BTreeSet};

use super::beats::Beat;
use super::candidates::Shoot;
use super::performance::Performance;
use super::planner::PlannedShot;
use crate::authoring::writeback::KeptCode;
use crate::engine::error::{Result, ensure};
use crate::engine::math::Time;
use crate::engine::value::{NodeId, Object, Value, numbered};

const WIDTH: usize = 120;
/// Lua allows a function 200.
const LOCALS: usize = 190;
const RESERVED: &str = "and break do else elseif end false for function goto if in local nil not or repeat return then \
                        true until while shots scene director require";

fn local_for(name: &str, taken: &mut BTreeSet<String>) -> String {
    let words: Vec<&str> = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let word: String = words.join("_").to_lowercase().chars().take(40).collect();
    let word = if word.starts_with(|it: char| it.is_alphabetic()) { word } else { format!("actor{word}") };
    numbered(&word, "_", |it| !RESERVED.split(' ').any(|reserved| reserved == it) && taken.insert(it.into()))
}

fn table(fields: &[(&str, Value)], actors: &BTreeMap<NodeId, String>) -> Vec<String> {
    let plain = |value: &Value| match value {
        Value::Object(Object::Node(id)) => actors.get(id).cloned().unwrap_or_default(),
        other => other.to_string(),
    };
    let field = |(key, value): &(&str, Value)| match value {
        Value::List(items) => format!("{key} = {{ {} }}", items.iter().map(plain).collect::<Vec<_>>().join(", ")),
        value => format!("{key} = {}", plain(value)),
    };
    fields.iter().map(field).collect()
}

/// On as few lines as it fits in.
fn constructor(local: &str, kind: &str, fields: &[String]) -> String {
    let mut lines = vec![format!("local {local} = shots.{kind} {{")];
    for (place, field) in (1..).zip(fields) {
        let word = format!(" {field}{}", if place == fields.len() { " }" } else { "," });
        match lines.last_mut().filter(|line| line.len() + word.len() <= WIDTH) {
            Some(line) => *line += &word,
            None => lines.push(format!(" {word}")),
        }
    }
    lines.join("\n")
}

/// A line's words, as a comment of one line whatever they hold.
fn comment(actor: &str, words: &str) -> String {
    let said = format!("  -- {actor}: {}", words.split_whitespace().collect::<Vec<_>>().join(" "));
    let said: String = said.chars().map(|it| if it.is_control() { ' ' } else { it }).collect();
    match said.char_indices().nth(WIDTH - 3).filter(|_| said.chars().count() > WIDTH) {
        Some((end, _)) => format!("{}...", said[..end].trim_end()),
        None => said.trim_end().into(),
    }
}

fn assemble(head: &[Vec<String>], sequence: &str, entries: &[String], kept: &KeptCode) -> String {
    let is_new = |statement: &&String| !head.iter().flatten().any(|own| own == *statement);
    let before = kept.before.iter().filter(is_new).cloned().collect();
    let edit = vec![format!("director.edit({sequence:?}, {{\n{}\n}})", entries.join("\n"))];
    let all = head.iter().cloned().chain([before, edit, kept.after.clone()]).filter(|it| !it.is_empty());
    all.map(|paragraph| paragraph.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

/// The old module with only what is to stay.
pub fn locked_only(sequence: &str, kept: &KeptCode) -> String {
    if kept.runnable.is_empty() { assemble(&[], sequence, &[], kept) } else { kept.runnable.clone() }
}

pub fn write(
    sequence: &str,
    performance: &Performance,
    shoot: &Shoot,
    beats: &[Beat],
    shots: &[PlannedShot],
    kept: &KeptCode,
) -> Result<String> {
    let top = &performance.top;
    let mut used = Vec::new();
    for shot in shots.iter().filter(|shot| shot.set_up < shoot.set_ups.len()) {
        used.extend((!used.contains(&shot.set_up)).then_some(shot.set_up));
    }
    let is_filmed = |actor: &&NodeId| {
        let is_it = |value: &Value| value.map_objects(&mut |it| (it != Object::Node(**actor)).then_some(it)).is_none();
        used.iter().flat_map(|it| &shoot.set_ups[*it].options).any(|(_, value)| is_it(value))
    };
    let mut locals = BTreeSet::new();
    let mut actors = BTreeMap::new();
    let mut names = BTreeSet::new();
    let mut head = vec![
        "-- Written by `shotcaller cover`. Change it freely: an entry with `locked = true` outlasts the next run."
            .to_owned(),
        "local shots = require(\"shots\")".to_owned(),
    ];
    for actor in performance.cast.iter().filter(is_filmed) {
        let name = top[*actor].name();
        let local = local_for(top[*actor].name(), &mut locals);
        head.push(format!("local {local} = scene.find({name:?})"));
        actors.insert(*actor, local);
    }
    locals.extend(kept.names.iter().cloned());
    let mut cameras = BTreeMap::new();
    let mut made = Vec::new();
    for (index, set_up) in used.iter().map(|it| (*it, &shoot.set_ups[*it])) {
        let name = numbered(&set_up.name, " ", |it| top.find(it).is_none() && names.insert(it.to_owned()));
        let fields = [&[("name", Value::Text(name.as_str().into()))], &set_up.options[..]];
        let local = local_for(&name, &mut locals);
        made.push(constructor(&local, set_up.framing.name(), &table(&fields.concat(), &actors)));
        cameras.insert(index, local);
    }
    ensure!(
        locals.len() <= LOCALS,
        "the edit needs {} set-ups, which one module cannot hold; split the sequence",
        used.len()
    );

    let mut entries = Vec::new();
    let mut lines = performance.lines.iter().peekable();
    let mut tell_up_to = |entries: &mut Vec<String>, time: Time| {
        let said = std::iter::from_fn(|| lines.next_if(|line| line.span.start <= time + Time::TICK));
        entries.extend(said.map(|line| comment(top[line.actor].name(), &line.text)));
    };
    let mut unplaced: BTreeMap<usize, &String> = kept.entries.iter().enumerate().collect();
    for (shot, beat) in shots.iter().map(|shot| (shot, &beats[shot.beats.start])) {
        tell_up_to(&mut entries, beat.span.start);
        entries.extend(match cameras.get(&shot.set_up) {
            Some(camera) => Some(format!("  {{ {}, camera = {camera} }},", beat.key)),
            None => beat.lock.and_then(|lock| unplaced.remove(&performance.locks[lock].index)).cloned(),
        });
    }
    tell_up_to(&mut entries, performance.end);
    // Those whose cues never came, or that another overtook, go first so that they change nothing.
    entries.splice(0..0, unplaced.into_values().cloned());
    Ok(assemble(&[head, made], sequence, &entries, kept))
}
