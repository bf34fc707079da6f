//! Measures the world's shots, and has those with `avoid` choose a clear framing as they go live.

use super::World;
use super::foresight::Foresight;
use super::framing_review::first_review;
use crate::engine::framing::{Forecast, ShotAvoidance, ShotMeasure, Surroundings, Viewpoint};
use crate::engine::math::Time;
use crate::engine::rig::StageInfo;
use crate::engine::scene::Reframing;
use crate::engine::value::{NodeId, ViewId};

/// How far a shot looks ahead as it goes live: the count of moments, and the seconds between them.
const FIRST_MOMENTS: usize = 10;
const FIRST_INTERVAL: f64 = 0.5;

/// Which shoulder a shot looks over, where neither its `side` nor a line of action says.
struct SideChoice {
    is_left: bool,
    /// Whether the search for a clear framing may take the other one.
    may_swap: bool,
}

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
            top.review = first_review(self.clock.now());
            // One that is still on screen, in a blend, must not jump.
            if below.iter().all(|layer| layer.camera != Some(id)) {
                // The side that a search chooses for a pair lasts beyond the shot.
                if self.may_leave_unfilmed && !self.side_choice(id).may_swap {
                    self.leave_unfilmed(view, id);
                }
                let clear_for = self.choose_framing(id, None);
                if let Some(top) = self.views[view].layers.last_mut() {
                    top.review.clear_until = self.clock.now() + clear_for;
                }
            }
            self.remember_side(id);
        }
    }

    /// If a camera is a shot, gives it a reframing that is `known` already, or else the one that is clearest now.
    ///
    /// Returns for how long it is foreseen to stay clear.
    pub fn choose_framing(&mut self, id: NodeId, known: Option<Reframing>) -> Time {
        let Some(about) = self.about_shot(id) else { return Time::ZERO };
        let SideChoice { is_left, may_swap } = self.side_choice(id);
        let own = Reframing { is_left, ..Reframing::default() };
        if may_swap {
            self.note_picture_read(id);
        }
        let (reframing, clear_for) = match known {
            Some(reframing) => (reframing, Time::ZERO),
            None if about.avoids && self.cameras.unfilmed_since(id).is_none() => {
                self.foresee(id, |world, foresight| world.first_clear_framing(foresight, id, own, may_swap))
            }
            None => (own, Time::ZERO),
        };
        if let Some(camera) = self.scene.camera_mut(id).filter(|camera| camera.reframing != reframing) {
            camera.reframing = reframing;
            // Its rig starts afresh, with no damping.
            camera.last_rig_run = None;
        }
        clear_for
    }

    /// With no line of action, a pair of actors stays the way round that it was last shown.
    fn side_choice(&self, id: NodeId) -> SideChoice {
        let is_side_free = |about: &StageInfo| about.may_swap && self.cameras.living_line(&self.scene).is_none();
        let pair = self.about_shot(id).filter(is_side_free).and_then(|about| about.left_to_right);
        let was_swapped = pair.and_then(|pair| self.views.sides.is_swapped(pair));
        SideChoice { is_left: was_swapped.unwrap_or_default(), may_swap: pair.is_some() && was_swapped.is_none() }
    }

    pub(super) fn about_shot(&self, id: NodeId) -> Option<StageInfo<'_>> {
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

    /// Also returns for how long that framing is foreseen to stay clear.
    fn first_clear_framing(
        &self,
        foresight: &mut Foresight,
        id: NodeId,
        own: Reframing,
        may_swap: bool,
    ) -> (Reframing, Time) {
        let interval = Time::from_seconds(FIRST_INTERVAL);
        foresight.look_ahead(self, interval, FIRST_MOMENTS);
        let mut moments = 0..foresight.moment_count();
        let mut chosen = own;
        let mut first_blocked = None;
        if moments.clone().any(|moment| foresight.fails(moment, own, ShotMeasure::needs_no_reframing)) {
            chosen = self.avoidance(id, own, may_swap).clearest(foresight, f64::INFINITY).unwrap_or(own);
            first_blocked = moments.find(|moment| foresight.must_move(*moment, chosen));
        }
        let last_clear = first_blocked.map_or(FIRST_MOMENTS, |moment| moment.saturating_sub(1));
        (chosen, interval.scaled(last_clear as f64))
    }

    pub(super) fn avoidance(&self, id: NodeId, present: Reframing, may_swap: bool) -> ShotAvoidance<'_> {
        let actors = self.about_shot(id).map(|about| about.actors).unwrap_or_default();
        ShotAvoidance { scene: &self.scene, actors, present, may_swap }
    }
}
