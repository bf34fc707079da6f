//! Views, their blends and the line of action across a save.

use std::rc::Rc;

use crate::engine::cameras::Cameras;
use crate::engine::edit::{Edit, Entry};
use crate::engine::value::{NodeId, Object, ViewId};
use crate::engine::views::off_air::Witness;
use crate::engine::views::view::{Layer, View};
use crate::engine::world::{Merge, World};

impl Merge<'_> {
    pub fn merge_cameras(&mut self) {
        // Each stage is merged by itself, and no sequence plays in a world that is merged.
        let Cameras { line, sides, stages: _, views, turn_ons, overview, edits, cutting: _, missed: _, witnesses } =
            &self.running.cameras;
        let carry = |it: &Witness| Some(Witness { camera: self.id(it.camera)?, ..it.clone() });
        self.result.cameras.witnesses.present = witnesses.present.iter().filter_map(carry).collect();
        // The top level's edits are the new script's. One that was given since then stays.
        for (name, edit) in edits.iter().filter(|(_, edit)| !edit.is_top_level) {
            let carry = |entry: &Entry| Entry { camera: self.id(entry.camera).flatten(), ..entry.clone() };
            let entries = edit.entries.iter().map(carry).collect();
            self.result.cameras.edits.insert(name.clone(), Rc::new(Edit { entries, ..(**edit).clone() }));
        }
        if let Some(line) = self.id(*line).filter(|_| self.id(self.old.cameras.line) == Some(self.new.cameras.line)) {
            self.result.cameras.line = line;
        }
        self.result.cameras.sides.0 = sides.0.iter().filter_map(|pair| self.id(*pair)).collect();
        self.result.cameras.turn_ons = self.result.cameras.turn_ons.max(*turn_ons);
        for (from, view) in self.running.cameras.view_ids().zip(views) {
            self.merge_view(from, view);
        }
        // The overview is framed anew only if the edit has changed the room that the scene takes.
        let is_unedited = |(count, _): &(usize, _)| {
            *count == self.running.scene.len() && self.old.scene.visible_bounds() == self.new.scene.visible_bounds()
        };
        self.result.cameras.overview =
            overview.filter(is_unedited).map(|(_, bounds)| (self.result.scene.len(), bounds));
    }

    fn merge_view(&mut self, from: ViewId, running: &View) {
        #[rustfmt::skip]
        let View {
            // Properties.
            name: _, enabled: _, order: _, canvas: _, default_blend: _, blends: _,
            // These last only while a sequence plays, and none does in a world that is merged.
            recut: _, slates: _,
            holds, layers, shown, before, cut, jumped, pace, entrance, announced,
        } = running;
        let Some(to) = self.id(from) else { return };
        let layers: Vec<Layer> = layers.iter().map(|layer| self.carry_layer(layer)).collect();
        let edited =
            !self.was_at_top(Object::View(from)) || self.is_edited(Object::View(from), Object::View(to), "hold");
        let is_enabled = |world: &World, id: Option<NodeId>| Some(world.scene.camera(id?)?.enabled);
        let turned_off = is_enabled(&self.result, self.result.cameras.views[to.index()].holds.shared) == Some(false)
            && is_enabled(self.running, holds.shared) == Some(true);
        let mut merged = self.result.cameras.views[to.index()].holds.clone();
        merged.merge(holds, edited, |switch| self.id(switch), |camera| self.id(camera));
        let view = &mut self.result.cameras.views[to.index()];
        view.holds = merged;
        view.shown = shown.clone();
        view.before = before.clone();
        view.announced = *announced;
        view.cut = *cut;
        view.jumped = *jumped;
        view.pace = *pace;
        if edited && !view.layers.is_empty() {
            view.entrance.serial = entrance.serial + 1;
            view.cut = true;
            return;
        }
        view.holds.shared.take_if(|_| turned_off);
        view.entrance = entrance.clone();
        // A blend that the new top level began stays only if it has gone on from the running one.
        let begun = std::mem::replace(&mut view.layers, layers).into_iter().filter_map(|layer| layer.action);
        for action in begun {
            if !self.has_twin(Object::Action(action)) {
                self.result.actions.remove(action);
            }
        }
    }

    /// A layer whose camera is gone coasts to a stop from its last picture.
    fn carry_layer(&self, running: &Layer) -> Layer {
        #[rustfmt::skip]
        let Layer {
            // These go on as they are.
            name: _, stalled: _, transition: _, turns: _, detour: _, result: _, step: _, review: _,
            camera: was, state, coasting, is_new, action,
        } = running;
        let camera = was.and_then(|camera| self.id(camera));
        // One that the script had destroyed was holding still already.
        let is_lost = was.is_some_and(|was| self.running.scene.get(was).is_some())
            && camera.is_none_or(|id| self.result.scene.camera(id).is_none());
        let camera = camera.filter(|_| !is_lost);
        Layer {
            camera,
            coasting: *coasting || (is_lost && state.is_some()),
            is_new: *is_new || was.zip(camera).is_some_and(|(from, to)| self.is_edited_shot(from, to)),
            action: action.and_then(|action| self.id(action)),
            ..running.clone()
        }
    }

    /// Such a shot chooses its framing afresh.
    fn is_edited_shot(&self, from: NodeId, to: NodeId) -> bool {
        let shot = |world: &World, id| Some(Object::Stage(world.scene.camera(id)?.shot?));
        let Some((old, new)) = shot(self.old, from).zip(shot(self.new, to)) else { return false };
        self.is_edited(Object::Node(from), Object::Node(to), "zoom")
            || self.stored(new).any(|name| self.is_edited(old, new, &name))
    }
}
