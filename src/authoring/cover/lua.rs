//! Writes an edit as a Lua module: the actors, the set-ups, and the cuts with the lines as comments between them.

use std::collections::{BTreeMap, BTreeSet};

use super::beats::Beat;
use super::candidates::Candidates;
use super::performance::Performance;
use super::solver::PlannedShot;
use crate::authoring::writeback::KeptCode;
use crate::engine::actions::BegunLine;
use crate::engine::coverage::SetUp;
use crate::engine::error::{Result, ensure};
use crate::engine::lexer::KEYWORDS;
use crate::engine::math::Time;
use crate::engine::value::{NodeId, Object, Value, first_free_name};

const LINE_WIDTH: usize = 120;
/// Lua allows a function 200 locals.
const MAX_LOCALS: usize = 190;
const MAX_NAME_LENGTH: usize = 40;
/// The variables that the module uses, which no local of its own may shadow.
const RESERVED_NAMES: [&str; 4] = ["shots", "scene", "director", "require"];
const HEADER: [&str; 2] = [
    "-- Written by `shotcaller cover`. Change it freely: an entry with `locked = true` outlasts the next run.",
    "local shots = require(\"shots\")",
];

/// The old module with only what is to stay of it. With no old module, it is an edit with no entries.
pub fn locked_only(sequence: &str, kept: &KeptCode) -> String {
    if kept.blanked_source.is_empty() { edit_call(sequence, &[]) + "\n" } else { kept.blanked_source.clone() }
}

pub struct ModuleWriter<'a> {
    pub sequence: &'a str,
    pub performance: &'a Performance,
    pub candidates: &'a Candidates,
    pub kept: &'a KeptCode,
}

/// The module's local variables.
#[derive(Default)]
struct Locals {
    taken: BTreeSet<String>,
    actors: BTreeMap<NodeId, String>,
    /// By the camera's index.
    cameras: BTreeMap<usize, String>,
}

impl ModuleWriter<'_> {
    pub fn write(&self, beats: &[Beat], shots: &[PlannedShot]) -> Result<String> {
        let cameras = self.set_ups_used(shots);
        let mut locals = Locals::default();
        let mut head = Vec::from(HEADER.map(String::from));
        head.extend(self.declare_actors(&cameras, &mut locals));
        // The kept code's names are reserved only now, so that each actor gets the same local as in the old module. A kept
        // declaration of an actor then equals the new one, and is dropped below.
        locals.taken.extend(self.kept.names.iter().cloned());
        let set_ups = self.declare_cameras(&cameras, &mut locals);
        ensure!(
            locals.taken.len() <= MAX_LOCALS,
            "the edit needs {} set-ups, which one module cannot hold; split the sequence",
            cameras.len()
        );

        let mut kept_before = self.kept.before.clone();
        kept_before.retain(|statement| !head.contains(statement) && !set_ups.contains(statement));
        let edit = vec![edit_call(self.sequence, &self.entries(beats, shots, &locals))];
        let mut paragraphs = Vec::new();
        for lines in [&head, &set_ups, &kept_before, &edit, &self.kept.after] {
            if !lines.is_empty() {
                paragraphs.push(lines.join("\n") + "\n");
            }
        }
        Ok(paragraphs.join("\n"))
    }

    /// The cameras that the module must make, in order of first use. Each is an index among the candidates' set-ups.
    fn set_ups_used(&self, shots: &[PlannedShot]) -> Vec<usize> {
        let mut cameras = Vec::new();
        for shot in shots {
            if !self.candidates.is_locked(shot.camera) && !cameras.contains(&shot.camera) {
                cameras.push(shot.camera);
            }
        }
        cameras
    }

    /// A declaration for each actor that one of the cameras refers to.
    fn declare_actors(&self, cameras: &[usize], locals: &mut Locals) -> Vec<String> {
        let mut declarations = Vec::new();
        for &actor in &self.performance.cast {
            let mut options = cameras.iter().flat_map(|camera| &self.candidates.set_ups[*camera].options);
            if options.any(|(_, value)| refers_to(value, actor)) {
                let name = self.performance.name_of(actor);
                let local = locals.take_name_like(name);
                declarations.push(format!("local {local} = scene.find({name:?})"));
                locals.actors.insert(actor, local);
            }
        }
        declarations
    }

    fn declare_cameras(&self, cameras: &[usize], locals: &mut Locals) -> Vec<String> {
        let mut declarations = Vec::new();
        let mut node_names = BTreeSet::new();
        for &camera in cameras {
            let set_up = &self.candidates.set_ups[camera];
            let is_free = |name: &str| self.performance.top_level.find(name).is_none() && !node_names.contains(name);
            let name = first_free_name(&set_up.name, " ", is_free);
            node_names.insert(name.clone());
            let local = locals.take_name_like(&name);
            declarations.push(constructor(&local, &name, set_up, locals));
            locals.cameras.insert(camera, local);
        }
        declarations
    }

    /// A line of text for each shot, and a comment for each spoken line. A comment stands before the first cut that
    /// comes at or after its line's start.
    fn entries(&self, beats: &[Beat], shots: &[PlannedShot], locals: &Locals) -> Vec<String> {
        let mut entries = Vec::new();
        let mut lines = self.performance.lines.iter().peekable();
        let mut add_comments_up_to = |time: Time, entries: &mut Vec<String>| {
            // A line that begins within a tick of the cut counts as beginning with it.
            while let Some(line) = lines.next_if(|line| line.span.start <= time + Time::TICK) {
                entries.push(self.comment(line));
            }
        };
        let mut unplaced: BTreeMap<usize, String> = self.kept.entries.iter().cloned().enumerate().collect();
        for shot in shots {
            let beat = &beats[shot.beats.start];
            add_comments_up_to(beat.span.start, &mut entries);
            if let Some(camera) = locals.cameras.get(&shot.camera) {
                entries.push(format!("  {{ {}, camera = {camera} }},", beat.key));
            } else if let Some(cut) = beat.locked_cut
                && let Some(entry) = unplaced.remove(&self.performance.locked_cuts[cut].index)
            {
                entries.push(entry);
            }
        }
        add_comments_up_to(self.performance.end, &mut entries);
        // A locked entry is left over if its cue never came, or if a later entry came at the same moment. Such entries
        // go first, so that they change nothing.
        unplaced.into_values().chain(entries).collect()
    }

    /// A spoken line as a comment of one line, whatever characters it has.
    fn comment(&self, line: &BegunLine) -> String {
        let words: Vec<&str> = line.text.split_whitespace().collect();
        let comment = format!("  -- {}: {}", self.performance.name_of(line.actor), words.join(" "));
        let comment = comment.replace(char::is_control, " ");
        if comment.chars().count() <= LINE_WIDTH {
            return comment.trim_end().into();
        }
        let start: String = comment.chars().take(LINE_WIDTH - "...".len()).collect();
        format!("{}...", start.trim_end())
    }
}

impl Locals {
    /// A valid and unused Lua name, made from a node's name.
    fn take_name_like(&mut self, node_name: &str) -> String {
        let words = node_name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = words.collect::<Vec<_>>().join("_").to_lowercase();
        name.truncate(MAX_NAME_LENGTH);
        if !name.starts_with(char::is_alphabetic) {
            name.insert_str(0, "actor");
        }
        let is_free =
            |name: &str| !KEYWORDS.contains(&name) && !RESERVED_NAMES.contains(&name) && !self.taken.contains(name);
        let name = first_free_name(&name, "_", is_free);
        self.taken.insert(name.clone());
        name
    }

    /// An option's value as Lua, with each actor as its local.
    fn expression(&self, value: &Value) -> String {
        match value {
            Value::Object(Object::Node(id)) => self.actors.get(id).cloned().unwrap_or_default(),
            Value::List(items) => {
                let items: Vec<String> = items.iter().map(|item| self.expression(item)).collect();
                format!("{{ {} }}", items.join(", "))
            }
            other => other.to_string(),
        }
    }
}

fn refers_to(value: &Value, actor: NodeId) -> bool {
    match value {
        Value::List(items) => items.iter().any(|item| refers_to(item, actor)),
        other => *other == Value::Object(Object::Node(actor)),
    }
}

/// The declaration of a set-up's camera, on as few lines as it fits in.
fn constructor(local: &str, name: &str, set_up: &SetUp, locals: &Locals) -> String {
    let mut fields = vec![format!("name = {name:?}")];
    for (key, value) in &set_up.options {
        fields.push(format!("{key} = {}", locals.expression(value)));
    }
    let mut lines = vec![format!("local {local} = shots.{} {{", set_up.framing.name())];
    for (index, field) in fields.iter().enumerate() {
        let ending = if index + 1 == fields.len() { " }" } else { "," };
        let piece = format!(" {field}{ending}");
        match lines.last_mut() {
            Some(line) if line.len() + piece.len() <= LINE_WIDTH => *line += &piece,
            _ => lines.push(format!(" {piece}")),
        }
    }
    lines.join("\n")
}

fn edit_call(sequence: &str, entries: &[String]) -> String {
    format!("director.edit({sequence:?}, {{\n{}\n}})", entries.join("\n"))
}
