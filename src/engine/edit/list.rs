//! An edit as a script gives it: which camera shows a sequence from which cue on.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::engine::error::{Result, ensure, invalid};
use crate::engine::limits;
use crate::engine::math::{Ease, Time};
use crate::engine::scene::Scene;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Plain, Text, Value, checked_id};
use crate::engine::views::Transition;

#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub entries: Vec<Entry>,
    /// For each cue, the indices of the entries that wait for it.
    pub cued: BTreeMap<Text, Vec<usize>>,
    /// The line that gave it, and whether that ran in the top level.
    pub source: SourceLine,
    pub is_top_level: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub key: CutKey,
    /// None once a save has taken it away.
    pub camera: Option<NodeId>,
    pub transition: Transition,
    /// Whether `cover` must keep it.
    pub is_locked: bool,
}

/// When an entry comes, as it is written.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CutKey {
    /// A line's id or a marker's name. With none, the offset counts from the sequence's start.
    pub cue: Option<Text>,
    pub is_from_end: bool,
    pub offset: Time,
}

impl std::fmt::Display for CutKey {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let fields: Vec<String> = self.fields().iter().map(|(key, value)| format!("{key} = {value}")).collect();
        out.write_str(&fields.join(", "))
    }
}

impl CutKey {
    /// The fields of an entry that say this, to a hundredth of a second.
    pub fn fields(&self) -> Vec<(&'static str, Value)> {
        let seconds = (self.offset.seconds() * 100.0).round() / 100.0;
        let Some(cue) = &self.cue else { return vec![("at", seconds.value())] };
        let mut fields = vec![(if self.is_from_end { "at_end" } else { "at" }, cue.value())];
        if seconds != 0.0 {
            fields.push(("offset", seconds.value()));
        }
        fields
    }

    /// When the entry is due, given its cue's span. It cannot come before that has begun.
    pub(super) fn moment(&self, cue: &Range<Time>) -> Time {
        let anchor = if self.is_from_end { cue.end } else { cue.start };
        (anchor + self.offset).max(cue.start)
    }

    fn parse(given: &Value) -> Result<CutKey> {
        let at = given.field("at");
        let at_end = given.option::<Text>("at_end")?;
        let offset = given.option::<f64>("offset")?.unwrap_or_default();
        let is_from_end = at_end.is_some();
        ensure!(at.is_nil() == is_from_end, "it needs either `at` or `at_end`");
        ensure!(offset.abs() <= limits::SECONDS, "offset: expected seconds, up to 1e8");
        ensure!(
            offset >= 0.0 || is_from_end,
            "offset: a cue cannot be foreseen, so only `at_end` takes a negative one"
        );
        let mut key = CutKey { cue: at_end, is_from_end, offset: Time::from_seconds(offset) };
        match at {
            Value::Nil => {}
            Value::Text(cue) => key.cue = Some(cue.clone()),
            Value::Integer(_) | Value::Number(_) => {
                key.offset = given.option::<Time>("at")?.unwrap_or_default() + key.offset;
            }
            other => return Err(other.mismatch("seconds, a line's id or a marker's name").within("at")),
        }
        Ok(key)
    }
}

impl Entry {
    fn parse(scene: &Scene, given: &Value) -> Result<Entry> {
        given.check_option_names(&["at", "at_end", "offset", "camera", "id", "blend", "dissolve", "locked"])?;
        let camera: NodeId = given.option("camera")?.ok_or_else(|| invalid!("it needs a `camera`"))?;
        ensure!(scene.get(camera).is_some(), "camera: it has been destroyed");
        let transition = match (given.option("blend")?, given.option("dissolve")?) {
            (Some(_), Some(_)) => return Err(invalid!("it takes `blend` or `dissolve`, and not both")),
            (_, Some(length)) => Transition { ease: Ease::Linear, dissolve: true, ..Transition::over(length) },
            (length, _) => Transition::over(length.unwrap_or_default()),
        };
        Ok(Entry {
            key: CutKey::parse(given)?,
            camera: Some(scene.require_camera(camera)?),
            transition: Transition { id: given.option("id")?.map(checked_id).transpose()?, ..transition },
            is_locked: given.option("locked")?.unwrap_or_default(),
        })
    }
}

impl Edit {
    pub fn parse(scene: &Scene, given: &Value, source: SourceLine) -> Result<Edit> {
        let items = given.items()?;
        let mut ids = BTreeSet::new();
        ensure!(items.len() <= limits::CUTS, "over the limit of {} entries", limits::CUTS);
        let mut edit = Edit { entries: Vec::new(), cued: BTreeMap::new(), source, is_top_level: scene.epoch() == 0 };
        for (index, item) in items.iter().enumerate() {
            let place = format_args!("entry {}", index + 1);
            let entry = Entry::parse(scene, item).map_err(|error| error.within(place))?;
            if let Some(id) = &entry.transition.id
                && !ids.insert(id.clone())
            {
                return Err(invalid!("id: an earlier entry is '{id}' too").within(place));
            }
            if let Some(cue) = &entry.key.cue {
                edit.cued.entry(cue.clone()).or_default().push(index);
            }
            edit.entries.push(entry);
        }
        Ok(edit)
    }
}
