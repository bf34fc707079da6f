//! The inspector's property sheet: a heading, the stages of a camera's rig, and a row for each property.

use egui::{Align, CollapsingHeader, Label, Layout, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};

use super::changes::{FieldChange, LiveChanges, Unwritable};
use super::fields::{self, FieldUse};
use super::properties::{self, Property};
use crate::authoring::render::theme;
use crate::authoring::window::lua;
use crate::authoring::window::model::{PropertyValue, Selection};
use crate::engine::input::Owner;
use crate::engine::value::{NodeId, Object, StageId, Text};
use crate::engine::world::World;

/// In points.
const NAME_COLUMN_WIDTH: f32 = 104.0;
const SCROLL_BAR_WIDTH: f32 = 10.0;
/// A lens that differs by less would be printed as the same whole number of millimetres.
const NOTICEABLE_LENS_CHANGE_MM: f64 = 0.5;

/// What the user has done on the sheet in one pass.
#[derive(Default)]
pub struct SheetOutput {
    pub changes: Vec<FieldChange>,
    /// A node whose name was clicked.
    pub followed_link: Option<NodeId>,
    /// Lua for the clipboard.
    pub copied: Option<String>,
}

pub struct Sheet<'a> {
    world: &'a World,
    unwritable: &'a Unwritable,
    live_changes: &'a LiveChanges,
    output: SheetOutput,
}

/// A node, a view or a stage whose rows are shown.
struct Subject {
    object: Object,
    /// How a change refers to it, which is by name. None if that name finds another node, so this one is read-only.
    owner: Option<Owner>,
}

impl<'a> Sheet<'a> {
    pub fn new(world: &'a World, unwritable: &'a Unwritable, live_changes: &'a LiveChanges) -> Sheet<'a> {
        Sheet { world, unwritable, live_changes, output: SheetOutput::default() }
    }

    pub fn show(mut self, ui: &mut Ui, selection: &Selection) -> SheetOutput {
        let object = selection.object;
        let owner = selection.owner();
        let is_found_by_name = self.world.owner(&owner) == Ok(object);
        let subject = Subject { object, owner: is_found_by_name.then_some(owner) };

        self.show_heading(ui, &subject, &selection.name);
        if let Some(length) = changed_focal_length(self.world, object) {
            ui.label(format!("The picture's lens is {length:.0} mm, since its framing or its rig has changed it."));
        }
        if !is_found_by_name {
            ui.weak("Another has the same name, so this one can only be read.");
        }
        ScrollArea::vertical().id_salt(&selection.name).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
            let properties = properties::of(self.world, object);
            let Object::Node(id) = object else { return self.show_rows(ui, &subject, &properties) };
            // The rig comes first, since it overrides most of the camera's own properties.
            if let Some(camera) = self.world.scene.camera(id)
                && !camera.rig.is_empty()
            {
                for (number, stage) in (1..=u8::MAX).zip(&camera.rig) {
                    let owner = is_found_by_name.then(|| Owner::Stage(selection.name.clone(), number));
                    self.show_stage(ui, *stage, number, owner);
                }
                ui.separator();
            }
            let (minor, major): (Vec<_>, Vec<_>) = properties.into_iter().partition(Property::is_minor);
            self.show_rows(ui, &subject, &major);
            CollapsingHeader::new("More").show_unindented(ui, |ui| self.show_rows(ui, &subject, &minor));
        });
        self.output
    }

    fn show_heading(&mut self, ui: &mut Ui, subject: &Subject, name: &Text) {
        let size = vec2(ui.available_width(), 24.0);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let hint = "Its pose, its lens and what you have changed, as options for its constructor";
            if ui.button("Copy as Lua").on_hover_text(hint).clicked() {
                self.copy_options(subject);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(&**name).size(16.0).color(theme::ACCENT)).truncate());
            });
        });
    }

    fn show_stage(&mut self, ui: &mut Ui, id: StageId, number: u8, owner: Option<Owner>) {
        let Some(stage) = self.world.cameras.stage(id) else { return };
        let subject = Subject { object: Object::Stage(id), owner };
        let header = CollapsingHeader::new(format!("Rig stage {number}: {}", stage.kind())).default_open(true);
        header.show_unindented(ui, |ui| {
            self.show_rows(ui, &subject, &properties::of(self.world, subject.object));
            if ui.button("Copy the stage as Lua").clicked() {
                self.copy_options(&subject);
            }
        });
    }

    fn copy_options(&mut self, subject: &Subject) {
        let changed = self.live_changes.changed_of(subject.owner.as_ref());
        self.output.copied = Some(properties::as_lua_options(self.world, subject.object, &changed));
    }

    fn show_rows(&mut self, ui: &mut Ui, subject: &Subject, properties: &[Property]) {
        let changed = self.live_changes.changed_of(subject.owner.as_ref());
        for property in properties {
            self.show_row(ui, subject, property, changed.contains(&*property.name));
        }
    }

    fn show_row(&mut self, ui: &mut Ui, subject: &Subject, property: &Property, has_live_change: bool) {
        let object = subject.object;
        let name = &property.name;
        let pending = self.live_changes.pending_value(object, name).cloned();
        let Some(value) = pending.or_else(|| self.world.get(object, name).ok()) else { return };
        let owner = if property.is_settable { subject.owner.as_ref() } else { None };

        let (_, row) = ui.allocate_space(vec2(ui.available_width() - SCROLL_BAR_WIDTH, fields::HEIGHT));
        let (name_rect, field_rect) = row.split_left_right_at_x(row.left() + NAME_COLUMN_WIDTH);
        if self.show_name(&mut ui.new_child(cell(name_rect)), owner, name, has_live_change) {
            self.output.copied = Some(format!("{name} = {}", lua::expression(self.world, property.kind, &value)));
        }

        // A change finds its node by the name, so the name itself cannot be changed here.
        let owner = if &**name == "name" { None } else { owner };
        let mut field_ui = ui.new_child(cell(field_rect).id_salt((object, name)));
        match fields::show(&mut field_ui, self.world, property.kind, &value, owner.is_some()) {
            Some(FieldUse::Changed(value)) => {
                if let Some(owner) = owner {
                    let new = PropertyValue { owner: owner.clone(), property: name.clone(), value };
                    self.output.changes.push(FieldChange { object, new });
                }
            }
            Some(FieldUse::FollowedLink(node)) => self.output.followed_link = Some(node),
            None => {}
        }
    }

    /// Shows a property's name, whose colour and hint say where a change would go. `owner` is None if it cannot be
    /// changed at all. Returns whether it was clicked.
    fn show_name(&self, ui: &mut Ui, owner: Option<&Owner>, name: &str, has_live_change: bool) -> bool {
        let mut color = theme::DIM_TEXT.gamma_multiply(0.7);
        let mut hint = "It can only be read.".to_owned();
        if let Some(owner) = owner {
            if let Some(reason) = self.unwritable.reason(owner, name) {
                hint = format!("A change lasts only for this run. {reason}.");
                if has_live_change {
                    color = theme::ACCENT;
                }
            } else {
                hint = "A change is written to the script.".to_owned();
                color = theme::TEXT;
            }
        }
        let label = Label::new(RichText::new(name).color(color)).truncate().sense(Sense::CLICK);
        ui.add(label).on_hover_text(format!("{hint}\nClick to copy it as Lua.")).clicked()
    }
}

fn cell(rect: Rect) -> UiBuilder {
    UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center))
}

/// The focal length that a camera's picture has, if that is not the camera's own.
fn changed_focal_length(world: &World, object: Object) -> Option<f64> {
    let Object::Node(id) = object else { return None };
    let lens = &world.scene.camera(id)?.lens;
    let optics = world.state_of(id)?.optics;
    let length = lens.sensor_height(optics.aspect) / (2.0 * optics.slope);
    let difference = (length - lens.focal_length(optics.aspect)).abs();
    // An orthographic picture's length is infinite.
    (length.is_finite() && difference >= NOTICEABLE_LENS_CHANGE_MM).then_some(length)
}
