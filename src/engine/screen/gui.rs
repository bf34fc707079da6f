//! The GUI as data: handlers emit widgets, and what the user does to them comes back as input.

use std::collections::BTreeSet;

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::engine::error::{Result, ensure};
use crate::engine::limits;
use crate::engine::scene::Cache;
use crate::engine::value::{Text, choice};

#[derive(Debug, Clone, PartialEq)]
pub struct Widget {
    /// What input events call it: its `id`, or else its label. No other widget in the tick has the same key.
    pub key: Text,
    pub label: Text,
    /// x, y, width and height, in pixels from the top left of its panel or of the picture. With none, the widget goes
    /// below the one before.
    pub rect: Option<[f64; 4]>,
    pub height: Option<f64>,
    pub control: Control,
    /// What a panel or a row holds.
    pub children: Vec<Widget>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Control {
    /// The widget's label is the panel's title. `at` counts pixels inward from the anchor.
    Panel {
        anchor: Anchor,
        at: Option<DVec2>,
        size: Option<DVec2>,
    },
    Row,
    Label,
    Button,
    Checkbox(bool),
    Slider {
        value: f64,
        min: f64,
        max: f64,
    },
    Choice {
        chosen: Text,
        choices: Vec<Text>,
    },
}

choice!(Anchor {
    TopLeft = "top_left",
    Top = "top",
    TopRight = "top_right",
    Left = "left",
    Center = "center",
    Right = "right",
    BottomLeft = "bottom_left",
    Bottom = "bottom",
    BottomRight = "bottom_right",
});

/// One tick's widgets.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gui {
    pub widgets: Vec<Widget>,
    /// The panels and rows that are being filled, outermost first.
    open: Vec<Widget>,
    /// The number of widgets, nested ones included.
    count: usize,
    reused: Cache<Reused>,
}

/// What one tick's widgets leave to the next tick's, which are nearly always the same and so need not allocate.
///
/// The counts in it are read only while a tick's handlers run, and the world is not copied then.
#[derive(Default)]
struct Reused {
    /// Each name that has been used for a key in this tick or the last.
    names: FxHashMap<Text, Name>,
    /// Empty lists, for the children of panels and rows.
    lists: Vec<Vec<Widget>>,
}

#[derive(Default)]
struct Name {
    /// How often it has been used for a key in this tick.
    uses: usize,
    /// `name#2`, `name#3` and so on.
    numbered: Vec<Text>,
    /// `(name)`.
    bracketed: Option<Text>,
    /// Whether that has been asked for in this tick.
    was_bracketed: bool,
}

impl Reused {
    fn name(&mut self, name: &Text) -> &mut Name {
        self.names.entry(name.clone()).or_default()
    }

    /// Empties a list of widgets, and keeps their lists of children.
    fn clear(&mut self, widgets: &mut Vec<Widget>) {
        for widget in widgets.iter_mut().filter(|widget| widget.control.is_container()) {
            self.clear(&mut widget.children);
            self.lists.push(std::mem::take(&mut widget.children));
        }
        widgets.clear();
    }
}

impl Control {
    fn is_container(&self) -> bool {
        matches!(self, Control::Panel { .. } | Control::Row)
    }
}

impl Gui {
    pub fn clear(&mut self) {
        if let Some(reused) = self.reused.get_mut() {
            reused.lists.clear();
            reused.clear(&mut self.widgets);
            reused.names.retain(|_, name| {
                let was_used = name.uses > 0 || name.was_bracketed;
                name.uses = 0;
                name.was_bracketed = false;
                was_used
            });
        }
        self.widgets.clear();
        self.open.clear();
        self.count = 0;
    }

    fn reused(&mut self) -> &mut Reused {
        self.reused.get_mut().get_or_insert_default()
    }

    /// A key stays as it is the first time that it is used in a tick, and then becomes `key#2` and so on.
    pub fn make_unique(&mut self, key: &mut Text) {
        let Name { uses, numbered, .. } = self.reused().name(key);
        *uses += 1;
        let Some(index) = uses.checked_sub(2) else { return };
        if index == numbered.len() {
            numbered.push(format!("{key}#{uses}").into());
        }
        *key = numbered[index].clone();
    }

    /// The key of a widget that cannot be operated. It is in brackets, so that it never takes the key of one that can.
    pub fn bracketed(&mut self, name: &Text) -> Text {
        let known = self.reused().name(name);
        known.was_bracketed = true;
        known.bracketed.get_or_insert_with(|| format!("({name})").into()).clone()
    }

    /// The names that have been used in this tick, sorted.
    pub fn keys(&self) -> BTreeSet<Text> {
        let reused = self.reused.borrow();
        let names = reused.iter().flat_map(|reused| &reused.names);
        names.filter(|(_, name)| name.uses > 0).map(|(text, _)| text.clone()).collect()
    }

    /// Adds a widget. A panel or a row holds all that follow, until [`Gui::close`].
    #[inline]
    pub fn add(&mut self, mut widget: Widget) -> Result<()> {
        self.count += 1;
        ensure!(self.count <= limits::DRAWN_PER_TICK, "over the limit of {} widgets in a tick", limits::DRAWN_PER_TICK);
        ensure!(self.open.len() < limits::TABLE_DEPTH, "rows cannot be nested more than {} deep", limits::TABLE_DEPTH);
        if widget.control.is_container() {
            widget.children = self.reused().lists.pop().unwrap_or_default();
            self.open.push(widget);
        } else {
            self.place(widget);
        }
        Ok(())
    }

    /// Ends the innermost open panel or row.
    pub fn close(&mut self) {
        if let Some(widget) = self.open.pop() {
            self.place(widget);
        }
    }

    #[inline]
    fn place(&mut self, widget: Widget) {
        // A panel floats over the picture even when it is declared inside another.
        let is_panel = matches!(widget.control, Control::Panel { .. });
        match self.open.last_mut() {
            Some(container) if !is_panel => container.children.push(widget),
            _ => self.widgets.push(widget),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds the widgets that a seed stands for. Their few names often repeat, with brackets and without.
    fn fill(gui: &mut Gui, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..random.usize(..20) {
            let label = Text::from(random.choice(["a", "b", "(a)", ""]).unwrap());
            let control = random.choice([Control::Button, Control::Button, Control::Label, Control::Row]).unwrap();
            let mut key = if control == Control::Button { label.clone() } else { gui.bracketed(&label) };
            gui.make_unique(&mut key);
            gui.add(Widget { key, label, rect: None, height: None, control, children: Vec::new() }).unwrap();
            if random.u8(..3) == 0 {
                gui.close();
            }
        }
    }

    #[test]
    fn earlier_ticks_do_not_change_a_ticks_widgets() {
        let mut used = Gui::default();
        for seed in 0..300 {
            let mut fresh = Gui::default();
            fill(&mut fresh, seed);
            used.clear();
            fill(&mut used, seed);
            assert_eq!(used, fresh);
            assert_eq!(used.keys(), fresh.keys());
        }
    }
}
