//! The views, their blends, the edits and the line of action across a save.

use std::rc::Rc;

use crate::engine::cameras::Cameras;
use crate::engine::edit::{Edit, Edits};
use crate::engine::value::{NodeId, Object, ViewId};
use crate::engine::views::{BlendLayer, OffAirCamera, Overview, View, Views};
use crate::engine::world::{Merge, World};

impl Merge<'_> {
    pub fn merge_cameras(&mut self) {
        // Each stage is merged by itself. No camera is unfilmed in a world that is merged.
        let Cameras { line, stages: _, avoid_log, times_enabled, awake: _, unfilmed: _, rigs_epoch, is_hosted } =
            &self.running.cameras;
        self.result.cameras.rigs_epoch = *rigs_epoch;
        self.result.cameras.is_hosted = *is_hosted;
        self.merge_awake_cameras();
        self.result.cameras.avoid_log = avoid_log.carried(|camera| self.id(camera));
        let is_line_edited = self.id(self.old.cameras.line) != Some(self.new.cameras.line);
        if !is_line_edited && let Some(line) = self.id(*line) {
            self.result.cameras.line = line;
        }
        self.result.cameras.times_enabled = self.result.cameras.times_enabled.max(*times_enabled);
        self.merge_edits();
        self.merge_views();
    }

    /// A camera that slept sleeps on, unless the edit has made that impossible.
    fn merge_awake_cameras(&mut self) {
        let running = self.running;
        let mut awake = std::mem::take(&mut self.result.cameras.awake);
        for &id in self.result.scene.cameras() {
            awake.keep_until(id, 0);
        }
        let slept = running.scene.cameras().iter().filter(|id| running.is_asleep(**id)).filter_map(|id| self.id(*id));
        let sleeping = slept.filter(|id| self.result.cameras.can_sleep(&self.result.scene, *id));
        awake.merge(&running.cameras.awake, sleeping, |camera| self.id(camera));
        self.result.cameras.awake = awake;
    }

    /// The top level's edits are the new script's. One that was given since then stays.
    fn merge_edits(&mut self) {
        // No sequence plays in a world that is merged.
        let Edits { by_sequence, player: _, missed: _ } = &self.running.edits;
        for (name, edit) in by_sequence.iter().filter(|(_, edit)| !edit.is_top_level) {
            let mut edit = Edit::clone(edit);
            for entry in &mut edit.entries {
                entry.camera = entry.camera.and_then(|camera| self.id(camera));
            }
            self.result.edits.by_sequence.insert(name.clone(), Rc::new(edit));
        }
    }

    fn merge_views(&mut self) {
        let Views { all, overview, sides, off_air } = &self.running.views;
        let carry = |it: &OffAirCamera| Some(OffAirCamera { camera: self.id(it.camera)?, ..it.clone() });
        self.result.views.off_air.filming = off_air.filming.iter().filter_map(carry).collect();
        self.result.views.sides.pairs = sides.pairs.iter().filter_map(|pair| self.id(*pair)).collect();
        for (id, view) in self.running.views.ids().zip(all) {
            self.merge_view(id, view);
        }
        // The overview is framed anew only if the save has changed the room that the scene takes.
        let still_holds = |overview: &Overview| {
            overview.node_count == self.running.scene.len()
                && self.old.scene.visible_bounds() == self.new.scene.visible_bounds()
        };
        let node_count = self.result.scene.len();
        self.result.views.overview = overview.filter(still_holds).map(|overview| Overview { node_count, ..overview });
    }

    fn merge_view(&mut self, old_id: ViewId, running: &View) {
        let View {
            // Properties.
            name: _,
            enabled: _,
            order: _,
            canvas: _,
            default_blend: _,
            blends: _,
            // These last only while a sequence plays, and none does in a world that is merged.
            cut_to_same_camera: _,
            shot_ids: _,
            // And this only within a replay.
            unfilmed: _,
            holds,
            layers,
            picture,
            last_picture,
            has_cut,
            camera_has_jumped,
            last_change,
            entrance,
            announced,
        } = running;
        let Some(id) = self.id(old_id) else { return };
        let layers: Vec<BlendLayer> = layers.iter().map(|layer| self.carry_layer(layer)).collect();
        let is_hold_edited = !self.is_from_top_level(Object::View(old_id))
            || self.is_edited(Object::View(old_id), Object::View(id), "hold");
        let is_enabled = |world: &World, camera: Option<NodeId>| Some(world.scene.camera(camera?)?.enabled);
        let save_disables_held_camera = is_enabled(self.running, holds.shared) == Some(true)
            && is_enabled(&self.result, self.result.views[id].holds.shared) == Some(false);
        let mut merged_holds = self.result.views[id].holds.clone();
        merged_holds.merge(holds, is_hold_edited, |switch| self.id(switch), |camera| self.id(camera));

        let view = &mut self.result.views[id];
        view.holds = merged_holds;
        view.picture = picture.clone();
        view.last_picture = last_picture.clone();
        view.announced = *announced;
        view.has_cut = *has_cut;
        view.camera_has_jumped = *camera_has_jumped;
        view.last_change = *last_change;
        // The new top level chooses another camera, and the view cuts to it.
        if is_hold_edited && !view.layers.is_empty() {
            view.entrance.serial = entrance.serial + 1;
            view.has_cut = true;
            return;
        }
        if save_disables_held_camera {
            view.holds.shared = None;
        }
        view.entrance = entrance.clone();
        // A blend that the new top level began stays only if it has gone on from the running one.
        let top_level_layers = std::mem::replace(&mut view.layers, layers);
        for action in top_level_layers.into_iter().filter_map(|layer| layer.action) {
            if !self.has_counterpart(Object::Action(action)) {
                self.result.actions.remove(action);
            }
        }
    }

    /// A layer whose camera the save has taken away coasts to a stop from its last picture.
    fn carry_layer(&self, running: &BlendLayer) -> BlendLayer {
        let BlendLayer {
            // No camera is unfilmed in a world that is merged.
            unfilmed_since: _,
            // These go on as they are.
            name: _,
            stalled_at: _,
            transition: _,
            turns: _,
            detour: _,
            result: _,
            moved: _,
            turned: _,
            review: _,
            camera: old_camera,
            state,
            is_coasting,
            is_new,
            action,
        } = running;
        let camera = old_camera.and_then(|camera| self.id(camera));
        // One that the script had destroyed was holding still already.
        let was_alive = old_camera.is_some_and(|id| self.running.scene.get(id).is_some());
        let is_lost = was_alive && camera.is_none_or(|id| self.result.scene.camera(id).is_none());
        let camera = camera.filter(|_| !is_lost);
        BlendLayer {
            camera,
            is_coasting: *is_coasting || (is_lost && state.is_some()),
            is_new: *is_new || old_camera.zip(camera).is_some_and(|(old, new)| self.is_edited_shot(old, new)),
            action: action.and_then(|action| self.id(action)),
            ..running.clone()
        }
    }

    /// Whether a camera is a shot whose options or lens the save has changed. Such a shot chooses its framing afresh.
    fn is_edited_shot(&self, old_camera: NodeId, new_camera: NodeId) -> bool {
        let stage = |world: &World, camera| Some(Object::Stage(world.scene.camera(camera)?.shot?));
        let (Some(old), Some(new)) = (stage(self.old, old_camera), stage(self.new, new_camera)) else { return false };
        self.is_edited(Object::Node(old_camera), Object::Node(new_camera), "zoom")
            || self.stored_names(new).any(|name| self.is_edited(old, new, &name))
    }
}
