//! The inspector, docked at the right: pick a camera, a node or a view, change its values, and copy them as Lua.

mod fields;
mod list;
mod lua;

use std::collections::BTreeSet;

use egui::{Align, CollapsingHeader, Frame, Label, Layout, Panel, RichText, ScrollArea, Sense, Ui, vec2};

use super::panels::DOCK;
use super::player::Player;
use crate::director::{Event, Owner, Role, World};
use crate::render::theme;
use crate::value::{Kind, NodeId, Object, Text, Value, ViewId};

/// What every node has and few cameras need, so it comes after what is particular to the node.
const MINOR: [&str; 15] = [
    "name",
    "parent",
    "world_position",
    "world_rotation",
    "tag",
    "layer",
    "aim_offset",
    "aim_damping",
    "aim_level",
    "forward",
    "right",
    "up",
    "height",
    "eyes",
    "children",
];

#[derive(Default)]
pub struct Inspector {
    pub open: bool,
    list: list::List,
    chosen: Option<Chosen>,
    /// The properties that have been changed here, which are the ones worth copying.
    edited: Vec<(Owner, Text)>,
    /// The last edit, which is shown in place of the world's value until the world has it.
    sent: Option<(Object, Text, Value)>,
}

/// Ids change with a save and names need not be unique, so it has both.
#[derive(Clone)]
struct Chosen {
    object: Object,
    name: Text,
}

impl Chosen {
    fn of(world: &World, object: Object) -> Chosen {
        Chosen { object, name: lua::name(world, object) }
    }

    fn owner(&self) -> Owner {
        let name = self.name.clone();
        if matches!(self.object, Object::View(_)) { Owner::View(name) } else { Owner::Node(name) }
    }

    fn find(&self, world: &World) -> Option<Object> {
        let same =
            matches!(self.object, Object::Node(id) if world.scene.get(id).is_some_and(|it| *it.name() == self.name));
        if same { Some(self.object) } else { world.owner(&self.owner()).ok() }
    }
}

/// What one pass over the properties has come to.
#[derive(Default)]
struct Wishes {
    edits: Vec<(Object, Owner, Text, Value)>,
    go_to: Option<NodeId>,
    copy: Option<String>,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, player: &mut Player) {
        if !self.open {
            return;
        }
        if !player.is_busy() {
            self.sent = None;
        }
        let (world, mut wishes) = (player.playback.world(), Wishes::default());
        let panel = Panel::right("inspector").frame(Frame::new().fill(DOCK).inner_margin(12));
        panel.default_size(340.0).size_range(300.0..=600.0).show_inside(ui, |ui| {
            let live = || world.live_camera(ViewId::MAIN).map(Object::Node);
            let object = self.chosen.as_ref().map_or_else(live, |chosen| chosen.find(&world));
            let object = self.list.show(ui, &world, object).or(object);
            ui.separator();
            let Some(object) = object else { return drop(ui.weak("Choose something above.")) };
            let chosen = self.chosen.insert(Chosen::of(&world, object)).clone();
            self.sheet(ui, &world, &chosen, &mut wishes);
        });
        if let Some(id) = wishes.go_to.filter(|id| world.scene.get(*id).is_some()) {
            self.chosen = Some(Chosen::of(&world, Object::Node(id)));
        }
        drop(world);
        if let Some(text) = wishes.copy {
            ui.copy_text(text);
            player.notices.show("Copied as Lua");
        }
        for (object, owner, property, value) in wishes.edits {
            if !self.edited.contains(&(owner.clone(), property.clone())) {
                self.edited.push((owner.clone(), property.clone()));
            }
            self.sent = Some((object, property.clone(), value.clone()));
            player.act(Event::Set { owner, property, value });
        }
    }

    pub fn forget_edits(&mut self) {
        self.edited.clear();
    }

    fn sheet(&self, ui: &mut Ui, world: &World, chosen: &Chosen, wishes: &mut Wishes) {
        let (object, owner) = (chosen.object, chosen.owner());
        // An edit names its node, so it can reach only the first of that name.
        let owner = Some(owner).filter(|owner| world.owner(owner) == Ok(object));
        let listing = listing(world, object);
        let heading = vec2(ui.available_width(), 24.0);
        ui.allocate_ui_with_layout(heading, Layout::right_to_left(Align::Center), |ui| {
            let hint = "Its pose, its lens and what you have changed, as options for its constructor";
            if ui.button("Copy as Lua").on_hover_text(hint).clicked() {
                wishes.copy = Some(lua::options(world, object, &self.edited_of(owner.as_ref())));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(&*chosen.name).size(16.0).color(theme::ACCENT)).truncate());
            });
        });
        if owner.is_none() {
            ui.weak("Another has the same name, so this one can only be read.");
        }
        ScrollArea::vertical().id_salt(&chosen.name).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
            let is_node = matches!(object, Object::Node(_));
            let (minor, major): (Vec<_>, Vec<_>) = listing.into_iter().partition(|(name, .., writable)| {
                // A two-shot's `right` is an actor.
                is_node && MINOR.contains(&&**name) && !(&**name == "right" && *writable)
            });
            let rig = if let Object::Node(id) = object { world.scene.camera(id).map(|it| &it.rig[..]) } else { None };
            for (place, id) in (1..=u8::MAX).zip(rig.unwrap_or_default()) {
                let Some(stage) = world.stage(*id) else { continue };
                let (stage_object, stage_owner) = (Object::Stage(*id), Owner::Stage(chosen.name.clone(), place));
                let stage_owner = owner.as_ref().map(|_| &stage_owner);
                let header = CollapsingHeader::new(format!("Rig stage {place}: {}", stage.kind())).default_open(true);
                header.show_unindented(ui, |ui| {
                    self.rows(ui, world, (stage_object, stage_owner), &self::listing(world, stage_object), wishes);
                    if ui.button("Copy the stage as Lua").clicked() {
                        wishes.copy = Some(lua::options(world, stage_object, &self.edited_of(stage_owner)));
                    }
                });
            }
            // After the rig, which has the last word on most of these.
            if rig.is_some_and(|rig| !rig.is_empty()) {
                ui.separator();
            }
            self.rows(ui, world, (object, owner.as_ref()), &major, wishes);
            if is_node {
                let rows = |ui: &mut Ui| self.rows(ui, world, (object, owner.as_ref()), &minor, wishes);
                CollapsingHeader::new("More").show_unindented(ui, rows);
            }
        });
    }

    fn edited_of(&self, owner: Option<&Owner>) -> BTreeSet<&str> {
        self.edited.iter().filter(|(of, _)| Some(of) == owner).map(|(_, name)| &**name).collect()
    }

    fn rows(
        &self,
        ui: &mut Ui,
        world: &World,
        (object, owner): (Object, Option<&Owner>),
        listing: &[(Text, Kind, bool)],
        wishes: &mut Wishes,
    ) {
        let edited = self.edited_of(owner);
        for (name, kind, writable) in listing {
            let sent = self.sent.as_ref().filter(|(of, property, _)| (*of, property) == (object, name));
            let Some(value) = sent.map(|(.., value)| value.clone()).or_else(|| world.get(object, name).ok()) else {
                continue;
            };
            let (_, row) = ui.allocate_space(vec2(ui.available_width() - 10.0, fields::HEIGHT));
            let (left, right) = row.split_left_right_at_x(row.left() + 104.0);
            let within = |rect| egui::UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center));
            let color = if edited.contains(&**name) { theme::ACCENT } else { theme::DIM_TEXT };
            let label = Label::new(RichText::new(&**name).color(color)).truncate().sense(Sense::CLICK);
            if ui.new_child(within(left)).add(label).on_hover_text("Click to copy this one as Lua").clicked() {
                wishes.copy = Some(format!("{name} = {}", lua::value(world, *kind, &value)));
            }
            let mut field = ui.new_child(within(right).id_salt((object, name)));
            // The name is what an edit finds its node by.
            let owner = owner.filter(|_| *writable && &**name != "name");
            match (fields::show(&mut field, world, *kind, &value, owner.is_some()), owner) {
                (Some(fields::Use::Edit(value)), Some(owner)) => {
                    wishes.edits.push((object, owner.clone(), name.clone(), value))
                }
                (Some(fields::Use::GoTo(id)), _) => wishes.go_to = Some(id),
                _ => {}
            }
        }
    }
}

/// What a script can read, each with whether it can be written.
fn listing(world: &World, object: Object) -> Vec<(Text, Kind, bool)> {
    let mut seen = BTreeSet::new();
    let all = world.listing(object).into_iter();
    let shown = all.filter(|(name, _, role)| *role != Role::Hidden && &**name != "rig" && seen.insert(name.clone()));
    shown.map(|(name, kind, role)| (name, kind, matches!(role, Role::Stored | Role::Derived))).collect()
}
