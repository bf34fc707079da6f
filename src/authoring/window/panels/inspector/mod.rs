//! The inspector, docked at the right. It selects a camera, a node or a view, and changes its values.
//!
//! A change is written to the script where that is possible. Any other is a live change, which lasts for this run.

mod changes;
mod fields;
mod list;
mod properties;
mod sheet;

use egui::{Frame, Panel, Ui};

use super::style::BACKGROUND;
use crate::authoring::window::model::{Command, Model, Selection};
use crate::engine::input::Event;
use crate::engine::value::{Object, ViewId};
use crate::engine::world::World;
use changes::{FieldChange, LiveChanges, Unwritable};
use list::List;
use sheet::{Sheet, SheetOutput};

#[derive(Default)]
pub struct Inspector {
    pub is_open: bool,
    list: List,
    unwritable: Unwritable,
    live_changes: LiveChanges,
    /// Whether the model's draft is from a drag in here, and so is to be written when the button comes up.
    owns_draft: bool,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, model: &Model) -> Vec<Command> {
        let mut commands = Vec::new();
        if !self.is_open {
            // It may have been closed during a drag.
            if std::mem::take(&mut self.owns_draft) {
                commands.push(Command::DropDraft);
            }
            return commands;
        }
        if !model.player.is_replaying() {
            self.live_changes.forget_pending();
            self.unwritable = Unwritable::of_selection(model);
        }

        let live = model.player.playback.world();
        let live = live.with_awake(model.selected_node());
        let world = model.draft.preview().unwrap_or(&live);
        let frame = Frame::new().fill(BACKGROUND).inner_margin(12);
        let panel = Panel::right("inspector").frame(frame).default_size(340.0).size_range(300.0..=600.0);
        let output = panel.show_inside(ui, |ui| self.show_contents(ui, model, world, &mut commands)).inner;

        if let Some(node) = output.followed_link
            && world.scene.get(node).is_some()
        {
            commands.push(Command::Select(Selection::of(world, Object::Node(node))));
        }
        if let Some(text) = output.copied {
            ui.copy_text(text);
            commands.push(Command::ShowConfirmation("Copied as Lua"));
        }
        for change in output.changes {
            commands.push(self.command_for(change, model));
        }
        if self.owns_draft && !ui.input(|input| input.pointer.any_down()) {
            self.owns_draft = false;
            commands.push(Command::WriteDraft);
        }
        commands
    }

    /// A restart drops the live changes, so their marks go too.
    pub fn forget_live_changes(&mut self) {
        self.live_changes.forget_changed();
    }

    /// Shows the list, and below it the properties of what is selected. At first that is the live camera.
    fn show_contents(&mut self, ui: &mut Ui, model: &Model, world: &World, commands: &mut Vec<Command>) -> SheetOutput {
        let mut selected = match &model.selection {
            Some(selection) => selection.find(world),
            None => world.live_camera(ViewId::MAIN).map(Object::Node),
        };
        if let Some(click) = self.list.show(ui, world, selected) {
            selected = Some(click.object);
            if click.is_double
                && let Some(constructor) = model.player.constructor_of(&Selection::of(world, click.object).owner())
            {
                commands.push(Command::OpenInEditor(constructor.place));
            }
        }
        ui.separator();
        let Some(selected) = selected else {
            ui.weak("Choose something above.");
            return SheetOutput::default();
        };
        let selection = Selection::of(world, selected);
        let output = Sheet::new(world, &self.unwritable, &self.live_changes).show(ui, &selection);
        if model.selection.as_ref() != Some(&selection) {
            commands.push(Command::Select(selection));
        }
        output
    }

    fn command_for(&mut self, change: FieldChange, model: &Model) -> Command {
        let new = &change.new;
        if self.unwritable.reason(&new.owner, &new.property).is_none() {
            // While piloting, the value joins the pilot's draft, which is kept or dropped as a whole.
            self.owns_draft = !model.draft.has_camera();
            return Command::SetDraft(change.new);
        }
        let event = Event::Set { owner: new.owner.clone(), property: new.property.clone(), value: new.value.clone() };
        self.live_changes.add(change);
        Command::SendToScript(event)
    }
}
