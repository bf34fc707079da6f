//! Measures the world's shots, and has those with `avoid` choose a clear framing as they go live and while they are.

use super::World;
use super::foresight::Foresight;
use crate::engine::framing::{Forecast, ShotAvoidance, ShotMeasure, Surroundings, Viewpoint};
use crate::engine::math::Time;
use crate::engine::rig::StageInfo;
use crate::engine::scene::Reframing;
use crate::engine::value::{NodeId, ViewId};
use crate::engine::views::FramingReview;

/// How far a shot looks ahead as it goes live: the count of moments, and the seconds between them.
const FIRST_MOMENTS: usize = 10;
const FIRST_INTERVAL: f64 = 0.5;
/// The same at each review while it is live.
const REVIEW_MOMENTS: usize = 3;
const REVIEW_INTERVAL: f64 = 0.75;
const SECONDS_BETWEEN_REVIEWS: f64 = 0.5;
/// The cost that a live shot must save by moving, since the move is seen.
const WORTH_MOVING: f64 = 0.4;

impl World {
    pub fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { scene: &self.scene, casts: &*self.casts, cameras: &self.cameras }
    }

    /// What the main view shows.
    pub fn measure_main_view(&self) -> ShotMeasure {
        let camera = self.live_camera(ViewId::MAIN);
        let viewpoint = Viewpoint { state: self.shown(ViewId::MAIN), camera, safe_area: self.screen.safe() };
        ShotMeasure::new(self.surroundings(), viewpoint)
    }

    /// What a camera would show, if the view were to cut to it.
    pub fn measure_camera(&self, camera: NodeId) -> Option<ShotMeasure> {
        let view = self.views.view_for(&self.scene, &self.actions, camera);
        let safe_area = self.views.safe_area(&self.screen, view);
        let viewpoint = Viewpoint { state: self.state_of(camera)?, camera: Some(camera), safe_area };
        Some(ShotMeasure::new(self.surroundings(), viewpoint))
    }

    /// Puts a shot where it would be after a cut, and measures it. This is for a copy of the world.
    pub fn try_framing(&mut self, id: NodeId, reframing: Reframing) -> Option<ShotMeasure> {
        self.clear_correction(id);
        let camera = self.scene.camera_mut(id)?;
        camera.reframing = reframing;
        let stage = camera.shot?;
        self.run_native_as(stage, id, true, false).ok()?;
        self.measure_camera(id)
    }

    /// Chooses the framing of each shot that a view has just gone to.
    pub fn frame_new_shots(&mut self) {
        for view in self.views.ids() {
            let Some((top, below)) = self.views[view].layers.split_last_mut() else { continue };
            let Some(id) = top.camera.filter(|_| top.is_new) else { continue };
            top.is_new = false;
            top.review = next_review(self.clock.now(), false);
            // One that is still on screen, in a blend, must not jump.
            if below.iter().all(|layer| layer.camera != Some(id)) {
                self.choose_framing(id, None);
            }
            self.remember_side(id);
        }
    }

    /// If a camera is a shot, gives it a reframing that is `known` already, or else the one that is clearest now.
    pub(super) fn choose_framing(&mut self, id: NodeId, known: Option<Reframing>) {
        let Some(about) = self.about_shot(id) else { return };
        // With no line of action, a pair of actors stays the way round that it was last shown.
        let is_side_free = about.may_swap && self.cameras.living_line(&self.scene).is_none();
        let pair = about.left_to_right.filter(|_| is_side_free);
        let was_swapped = pair.and_then(|pair| self.views.sides.is_swapped(pair));
        let own = Reframing { is_left: was_swapped.unwrap_or_default(), ..Reframing::default() };
        let reframing = match known {
            Some(reframing) => reframing,
            None if about.avoids => self.first_clear_framing(id, own, pair.is_some() && was_swapped.is_none()),
            None => own,
        };
        if let Some(camera) = self.scene.camera_mut(id).filter(|camera| camera.reframing != reframing) {
            camera.reframing = reframing;
            // Its rig starts afresh, with no damping.
            camera.last_rig_run = None;
        }
    }

    /// Sends each live shot that is about to be blocked on its way to a clearer framing.
    pub(super) fn review_live_shots(&mut self) {
        for view in self.views.ids() {
            let Some(top) = self.views[view].layers.last() else { continue };
            let Some(id) = top.camera else { continue };
            let is_due = self.views[view].enabled && top.review.due <= self.clock.now();
            if is_due && self.about_shot(id).is_some_and(|about| about.avoids) {
                let is_blocked = self.review_shot(id, top.review.was_blocked);
                if let Some(top) = self.views[view].layers.last_mut() {
                    top.review = next_review(self.clock.now(), is_blocked);
                }
                self.scene.work.clear();
            }
        }
    }

    fn about_shot(&self, id: NodeId) -> Option<StageInfo<'_>> {
        Some(self.cameras.shot_stage_of(&self.scene, id)?.info())
    }

    fn remember_side(&mut self, id: NodeId) {
        let Some(about) = self.about_shot(id) else { return };
        let Some(mut pair) = about.left_to_right else { return };
        if self.cameras.living_line(&self.scene).is_some() {
            return;
        }
        if about.may_swap && self.scene.camera(id).is_some_and(|camera| camera.reframing.is_left) {
            pair.reverse();
        }
        self.views.sides.remember(pair);
    }

    fn first_clear_framing(&mut self, id: NodeId, own: Reframing, may_swap: bool) -> Reframing {
        let mut foresight = Foresight::new(self, id, FIRST_INTERVAL, FIRST_MOMENTS);
        let mut chosen = own;
        if foresight.count_failures(self, own, ShotMeasure::needs_no_reframing) > 0 {
            foresight.prepare_search(self);
            chosen = self.avoidance(id, own, may_swap).clearest(&mut foresight, f64::INFINITY).unwrap_or(own);
        }
        // The search is bounded, and a heavy set must not be taken for a script that never ends.
        self.scene.work.clear();
        chosen
    }

    /// Returns whether the shot is blocked now, with nothing known of later moments, and has not been sent elsewhere.
    fn review_shot(&mut self, id: NodeId, was_blocked: bool) -> bool {
        let Some(present) = self.scene.camera(id).map(|camera| camera.reframing) else { return false };
        let mut foresight = Foresight::new(self, id, REVIEW_INTERVAL, REVIEW_MOMENTS);
        let blocked = foresight.count_failures(self, present, |measure, around| measure.can_stay(around, present));
        // What blocks it for only one moment is passing by.
        if blocked + usize::from(was_blocked) < 2 {
            return blocked > 0 && foresight.moment_count() == 1;
        }
        foresight.prepare_search(self);
        let cost_limit = foresight.cost(present, f64::INFINITY).unwrap_or_default() - WORTH_MOVING;
        if let Some(clearer) = self.avoidance(id, present, false).clearest(&mut foresight, cost_limit)
            && let Some(camera) = self.scene.camera_mut(id)
        {
            camera.reframing = clearer;
        }
        false
    }

    fn avoidance(&self, id: NodeId, present: Reframing, may_swap: bool) -> ShotAvoidance<'_> {
        let actors = self.about_shot(id).map(|about| about.actors).unwrap_or_default();
        ShotAvoidance { scene: &self.scene, actors, present, may_swap }
    }
}

fn next_review(now: Time, was_blocked: bool) -> FramingReview {
    FramingReview { due: now + Time::from_seconds(SECONDS_BETWEEN_REVIEWS), was_blocked }
}
