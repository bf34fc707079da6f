//! The GUI as data: handlers emit widgets, and what the user does to them comes back as input.

use std::collections::{BTreeSet, HashMap};

use glam::DVec2;

use crate::engine::error::{Result, ensure};
use crate::engine::limits;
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
    /// How often each name has been used as a key.
    uses: HashMap<Text, usize>,
    /// The number of widgets, nested ones included.
    count: usize,
}

impl Gui {
    pub fn clear(&mut self) {
        self.widgets.clear();
        self.open.clear();
        self.uses.clear();
        self.count = 0;
    }

    /// Makes a unique key: the name itself the first time that it is used in a tick, then `name#2` and so on.
    pub fn key(&mut self, name: Text) -> Text {
        let uses = self.uses.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}#{uses}").into() }
    }

    /// The names that have been used in this tick, sorted.
    pub fn keys(&self) -> BTreeSet<&Text> {
        self.uses.keys().collect()
    }

    /// Adds a widget. A panel or a row holds all that follow, until [`Gui::close`].
    pub fn add(&mut self, widget: Widget) -> Result<()> {
        self.count += 1;
        ensure!(self.count <= limits::DRAWN_PER_TICK, "over the limit of {} widgets in a tick", limits::DRAWN_PER_TICK);
        ensure!(self.open.len() < limits::TABLE_DEPTH, "rows cannot be nested more than {} deep", limits::TABLE_DEPTH);
        let is_container = matches!(widget.control, Control::Panel { .. } | Control::Row);
        self.open.push(widget);
        if !is_container {
            self.close();
        }
        Ok(())
    }

    /// Ends the innermost open panel or row.
    pub fn close(&mut self) {
        let Some(widget) = self.open.pop() else { return };
        // A panel floats over the picture even when it is declared inside another.
        let is_panel = matches!(widget.control, Control::Panel { .. });
        match self.open.last_mut() {
            Some(container) if !is_panel => container.children.push(widget),
            _ => self.widgets.push(widget),
        }
    }
}
