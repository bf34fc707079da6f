//! The inspector, docked at the right: pick a camera, a node or a view, and change its values in the source or live.

mod fields;
mod list;

use std::collections::BTreeSet;

use egui::{Align, CollapsingHeader, Frame, Label, Layout, Panel, RichText, ScrollArea, Sense, Ui, vec2};

use super::desk::Desk;
use super::lua;
use super::panels::DOCK;
use super::player::Player;
use crate::authoring::render::theme;
use crate::engine::input::{Event, Owner};
use crate::engine::value::{Kind, NodeId, Object, Text, Value, ViewId};
use crate::engine::world::{Role, World};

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
    /// Whether the desk's draft is from here.
    is_drafting: bool,
    /// Why each value that is on show cannot be written back, if it cannot.
    refusals: Vec<(Owner, Text, String)>,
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
    open: Option<Owner>,
}

impl Inspector {
    /// The node that has been chosen, here or in the picture.
    pub fn chosen(&self, world: &World) -> Option<NodeId> {
        if let Some(Object::Node(id)) = self.chosen.as_ref()?.find(world) { Some(id) } else { None }
    }

    pub fn choose(&mut self, world: &World, id: NodeId) {
        self.chosen = Some(Chosen::of(world, Object::Node(id)));
    }

    /// Asks which of the chosen thing's values can be written back.
    fn find_refusals(&mut self, player: &Player, desk: &mut Desk) {
        let world = player.playback.world();
        let stages = self.chosen.iter().flat_map(|it| (1..=u8::MAX).map(|place| Owner::Stage(it.name.clone(), place)));
        let owners =
            self.chosen.iter().map(Chosen::owner).chain(stages).map_while(|it| Some((world.owner(&it).ok()?, it)));
        let each =
            owners.flat_map(|(object, owner)| listing(&world, object).into_iter().map(move |it| (owner.clone(), it.0)));
        let refused = each.filter_map(|(owner, name)| {
            desk.check(player, &owner, &name).err().map(|why| (owner, name, why.to_string()))
        });
        self.refusals = refused.collect();
    }

    fn refusal(&self, owner: &Owner, name: &str) -> Option<&str> {
        self.refusals.iter().find(|it| (&it.0, &*it.1) == (owner, name)).map(|it| &*it.2)
    }

    pub fn show(&mut self, ui: &mut Ui, player: &mut Player, desk: &mut Desk) {
        if !self.open {
            // It has been closed during a drag.
            if std::mem::take(&mut self.is_drafting) {
                desk.drop_draft();
            }
            return;
        }
        if !player.is_busy() {
            self.sent = None;
            self.find_refusals(player, desk);
        }
        let live = player.playback.world();
        let mut wishes = Wishes::default();
        let world = desk.preview().unwrap_or(&live);
        let panel = Panel::right("inspector").frame(Frame::new().fill(DOCK).inner_margin(12));
        panel.default_size(340.0).size_range(300.0..=600.0).show_inside(ui, |ui| {
            let shown = || world.live_camera(ViewId::MAIN).map(Object::Node);
            let object = self.chosen.as_ref().map_or_else(shown, |chosen| chosen.find(world));
            let clicked = self.list.show(ui, world, object);
            wishes.open = clicked.filter(|it| it.1).map(|it| Chosen::of(world, it.0).owner());
            let object = clicked.map(|it| it.0).or(object);
            ui.separator();
            let Some(object) = object else { return drop(ui.weak("Choose something above.")) };
            let chosen = self.chosen.insert(Chosen::of(world, object)).clone();
            self.sheet(ui, world, &chosen, &mut wishes);
        });
        if let Some(id) = wishes.go_to.filter(|id| world.scene.get(*id).is_some()) {
            self.choose(world, id);
        }
        drop(live);
        if let Some(text) = wishes.copy {
            ui.copy_text(text);
            player.notices.show("Copied as Lua");
        }
        for (object, owner, property, value) in wishes.edits {
            if self.refusal(&owner, &property).is_none() {
                // A pilot's draft takes the value in, and is kept or dropped whole.
                self.is_drafting = desk.through.is_none();
                desk.set(&owner, &property, value);
                continue;
            }
            if !self.edited.contains(&(owner.clone(), property.clone())) {
                self.edited.push((owner.clone(), property.clone()));
            }
            self.sent = Some((object, property.clone(), value.clone()));
            player.act(Event::Set { owner, property, value });
        }
        if !ui.input(|input| input.pointer.any_down()) && std::mem::take(&mut self.is_drafting) {
            desk.keep(player);
        }
        if let Some(made) = wishes.open.and_then(|owner| Desk::made(player, &owner)) {
            super::editor::open(player, &made.place);
        }
    }

    pub fn forget_edits(&mut self) {
        self.edited.clear();
    }

    fn sheet(&self, ui: &mut Ui, world: &World, chosen: &Chosen, wishes: &mut Wishes) {
        let object = chosen.object;
        let owner = chosen.owner();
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
        if let Some(length) = true_lens(world, object) {
            ui.label(format!("The picture's lens is {length:.0} mm, since its framing or its rig has changed it."));
        }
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
                let Some(stage) = world.cameras.stage(*id) else { continue };
                let stage_object = Object::Stage(*id);
                let stage_owner = Owner::Stage(chosen.name.clone(), place);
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
            let (color, fate) = match owner.filter(|_| *writable).map(|owner| self.refusal(owner, name)) {
                Some(None) => (theme::TEXT, "A change is written to the script.".into()),
                Some(Some(why)) => {
                    let color =
                        if edited.contains(&**name) { theme::ACCENT } else { theme::DIM_TEXT.gamma_multiply(0.7) };
                    (color, format!("A change lasts only for this run. {why}."))
                }
                None => (theme::DIM_TEXT.gamma_multiply(0.7), "It can only be read.".into()),
            };
            let label = Label::new(RichText::new(&**name).color(color)).truncate().sense(Sense::CLICK);
            if ui
                .new_child(within(left))
                .add(label)
                .on_hover_text(format!("{fate}\nClick to copy it as Lua."))
                .clicked()
            {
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

/// The focal length that a camera's picture has, if that is not its own.
fn true_lens(world: &World, object: Object) -> Option<f64> {
    let Object::Node(id) = object else { return None };
    let lens = &world.scene.camera(id)?.lens;
    let optics = world.state_of(id)?.optics;
    let length = lens.sensor_height(optics.aspect) / (2.0 * optics.slope);
    (length.is_finite() && (length - lens.focal_length(optics.aspect)).abs() >= 0.5).then_some(length)
}

/// What a script can read, each with whether it can be written.
pub fn listing(world: &World, object: Object) -> Vec<(Text, Kind, bool)> {
    let mut seen = BTreeSet::new();
    let all = world.listing(object).into_iter();
    let shown = all.filter(|(name, _, role)| *role != Role::Hidden && &**name != "rig" && seen.insert(name.clone()));
    shown.map(|(name, kind, role)| (name, kind, matches!(role, Role::Stored | Role::Derived))).collect()
}
