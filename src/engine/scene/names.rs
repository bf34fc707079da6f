//! Finding nodes by name, and naming the things that a script left unnamed.

use std::collections::BTreeMap;

use super::Scene;
use crate::engine::error::{Error, Result};
use crate::engine::value::{NodeId, Text};

/// How many default names have been given out for each kind of thing, such as `box`.
///
/// The top level counts by itself, so that adding a box to the script does not rename the boxes made during play.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DefaultNames {
    at_top_level: BTreeMap<&'static str, u64>,
    during_play: BTreeMap<&'static str, u64>,
}

impl DefaultNames {
    /// After a save, the names given during play count on from where the running scene had got to.
    pub fn merge(&mut self, running: &DefaultNames) {
        let DefaultNames { at_top_level: _, during_play } = running;
        self.during_play.extend(during_play);
    }
}

impl Scene {
    /// The next of `box1`, `box2`... After the top level it is the next of `box+1`, `box+2`...
    pub fn next_name(&mut self, kind: &'static str) -> Text {
        let names = &mut self.default_names;
        let (counts, mark) = if self.epoch > 0 { (&mut names.during_play, "+") } else { (&mut names.at_top_level, "") };
        let count = counts.entry(kind).or_default();
        *count += 1;
        format!("{kind}{mark}{count}").into()
    }

    pub fn rename(&mut self, id: NodeId, name: Text) {
        self.set_listed(id, false);
        self.node_mut(id).name = name;
        self.set_listed(id, true);
    }

    /// The first node of that name. One that the script made comes before one inside a model.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let ids = self.names.get(name)?;
        let made_by_script = ids.iter().find(|id| self[**id].part.is_none());
        made_by_script.or(ids.first()).copied()
    }

    /// The node of that name, or an error that suggests the nearest name.
    pub fn require(&self, name: &str) -> Result<NodeId> {
        self.find(name).ok_or_else(|| Error::unknown("node", name, self.names.sorted_names()))
    }

    /// A node's first descendant of that name.
    pub fn find_below(&self, id: NodeId, name: &str) -> Option<NodeId> {
        self.names.get(name)?;
        self.subtree(id).skip(1).find(|descendant| *self[*descendant].name == *name)
    }
}
