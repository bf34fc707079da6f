//! Reviews each live shot that has `avoid`, and sends one that is about to be blocked on its way to a clearer framing.
//!
//! Each review looks at the present. It looks ahead, or searches, only if that could tell it something new.

use super::World;
use super::foresight::Foresight;
use crate::engine::framing::Forecast;
use crate::engine::math::Time;
use crate::engine::scene::Reframing;
use crate::engine::value::NodeId;
use crate::engine::views::FramingReview;

const SECONDS_BETWEEN_REVIEWS: f64 = 0.5;
/// How far a review looks ahead: the count of moments, and the seconds between them.
const REVIEW_MOMENTS: usize = 3;
const REVIEW_INTERVAL: f64 = 0.75;
/// A shot moves only if it is blocked at this many moments. What blocks it for fewer is passing by.
const BLOCKED_MOMENTS: usize = 2;
/// The cost that a live shot must save by moving, since the move is seen.
const WORTH_MOVING: f64 = 0.4;
/// After a search that has found nothing, the next waits this many seconds, unless the shot's cost changes by this much.
const SECONDS_AFTER_FAILED_SEARCH: f64 = 2.0;
const NOTABLE_COST_CHANGE: f64 = 0.2;

/// For a shot that goes live `now`.
pub(super) fn first_review(now: Time) -> FramingReview {
    FramingReview { due: now + Time::from_seconds(SECONDS_BETWEEN_REVIEWS), ..FramingReview::default() }
}

impl World {
    pub(super) fn review_live_shots(&mut self) {
        for view in self.views.ids() {
            let Some(top) = self.views[view].layers.last() else { continue };
            let Some(id) = top.camera else { continue };
            let is_due = self.views[view].enabled && top.review.due <= self.clock.now();
            let is_filmed = self.cameras.unfilmed_since(id).is_none();
            if is_due && is_filmed && self.about_shot(id).is_some_and(|about| about.avoids) {
                let review = top.review;
                let next = self.foresee(id, |world, foresight| world.review_shot(id, review, foresight));
                if let Some(top) = self.views[view].layers.last_mut() {
                    top.review = next;
                }
            }
        }
    }

    /// Returns the next review.
    fn review_shot(&mut self, id: NodeId, mut review: FramingReview, foresight: &mut Foresight) -> FramingReview {
        let now = self.clock.now();
        let mut next = first_review(now);
        let Some(present) = self.scene.camera(id).map(|camera| camera.reframing) else { return next };
        if self.has_move_begun_since(review.due - Time::from_seconds(SECONDS_BETWEEN_REVIEWS)) {
            review.clear_until = now;
            review.failed_search = None;
        }

        let is_blocked_now = foresight.must_move(0, present);
        // Too few of the moments lie beyond what is known to be clear for the shot to move, whatever they show.
        let first_moment_to_matter = (REVIEW_MOMENTS + 1 - BLOCKED_MOMENTS) as f64 * REVIEW_INTERVAL;
        if !is_blocked_now && now + Time::from_seconds(first_moment_to_matter) <= review.clear_until {
            return FramingReview { clear_until: review.clear_until, ..next };
        }

        let interval = Time::from_seconds(REVIEW_INTERVAL);
        foresight.look_ahead(self, interval, REVIEW_MOMENTS);
        let blocked_later = (1..foresight.moment_count()).filter(|moment| foresight.must_move(*moment, present));
        let blocked = usize::from(is_blocked_now) + blocked_later.take(BLOCKED_MOMENTS).count();
        if blocked == 0 {
            next.clear_until = now + interval.scaled(REVIEW_MOMENTS as f64);
        } else if blocked + usize::from(review.was_blocked) < BLOCKED_MOMENTS {
            // With nothing known of later moments, the next review stands in for them.
            next.was_blocked = foresight.moment_count() == 1;
            next.failed_search = review.failed_search;
        } else {
            next.failed_search = self.move_if_worth_it(id, present, foresight, review.failed_search);
        }
        next
    }

    /// Whether an action has begun to move something after a moment.
    fn has_move_begun_since(&self, moment: Time) -> bool {
        self.actions.moves().any(|action| action.elapsed < self.clock.now() - moment)
    }

    /// Gives a shot a clearer framing, if there is one. Takes and returns its [`FramingReview::failed_search`].
    fn move_if_worth_it(
        &mut self,
        id: NodeId,
        present: Reframing,
        foresight: &mut Foresight,
        failed_search: Option<(Time, f64)>,
    ) -> Option<(Time, f64)> {
        let now = self.clock.now();
        let cost = foresight.cost(present);
        if let Some((time, cost_then)) = failed_search
            && (now - time).seconds() < SECONDS_AFTER_FAILED_SEARCH
            && (cost - cost_then).abs() < NOTABLE_COST_CHANGE
        {
            return failed_search;
        }
        let clearer = self.avoidance(id, present, false).clearest(foresight, cost - WORTH_MOVING);
        let Some(clearer) = clearer else { return Some((now, cost)) };
        self.scene.camera_mut(id)?.reframing = clearer;
        None
    }
}
