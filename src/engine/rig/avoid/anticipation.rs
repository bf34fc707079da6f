//! Predicts what will come between a camera and its target if both go on as they are, so that it can move in early.

use glam::{DQuat, DVec3};

use super::boom::{Boom, Retraction};
use super::sphere::CameraSphere;
use crate::engine::math::damping::remaining;
use crate::engine::math::rotation;

/// The number of future moments that are tested. Each look tests one of them, in turn.
const MOMENTS: usize = 10;
/// The last moment lies this many metres of travel ahead, but within the two limits in seconds.
const HORIZON_METRES: f64 = 2.5;
const MIN_HORIZON_SECONDS: f64 = 1.0;
const MAX_HORIZON_SECONDS: f64 = 3.0;
/// Metres a second, below which the boom counts as still and nothing is predicted.
const MIN_SPEED: f64 = 0.2;
/// The damping of the measured velocity and rate of turn.
const MOTION_DAMPING: f64 = 0.4;
/// Radians a second. A flick of the mouse counts as no faster than this.
const MAX_TURN_RATE: f64 = 6.0;
/// The most radians that the boom is predicted to turn, since nobody turns a view at one rate for long.
const MAX_PREDICTED_TURN: f64 = 0.8;
/// The metres by which the pivot is predicted to stop short of a solid in its way.
const PIVOT_CLEARANCE: f64 = 0.2;
/// An obstacle that is less than this many metres across is left to go by.
const THIN_OBSTACLE: f64 = 0.9;
/// Metres a second at which the camera plans to move in.
const MOVE_IN_SPEED: f64 = 4.0;
/// The seconds by which it means to be early.
const LEAD_SECONDS: f64 = 0.3;
/// The shoulder and the pitch begin to give way this many lead times ahead, and take one lead time to do so.
const SIDEWAYS_LEADS: f64 = 3.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Anticipation {
    last_boom: Option<LastBoom>,
    /// The pivot's, in metres a second.
    velocity: DVec3,
    /// The boom's, in radians a second about Y.
    turn_rate: f64,
    /// For each future moment, from the nearest. None where nothing will be in the way.
    forecasts: [Option<Forecast>; MOMENTS],
    /// The index of the moment that was tested last.
    last_tested: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct LastBoom {
    pivot: DVec3,
    back: DVec3,
}

/// A moment at which something will be in the way.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Forecast {
    seconds_ahead: f64,
    retraction: Retraction,
    /// Whether the camera itself would run into something on its way there.
    collides: bool,
}

impl Forecast {
    /// The part of its retraction that must have been made by now, to be ready in time.
    fn due_now(&self) -> Retraction {
        let spare_seconds = (self.seconds_ahead - LEAD_SECONDS).max(0.0);
        let sideways_share = (SIDEWAYS_LEADS - self.seconds_ahead / LEAD_SECONDS).clamp(0.0, 1.0);
        Retraction {
            shoulder: self.retraction.shoulder * sideways_share,
            lowering: self.retraction.lowering * sideways_share,
            length: self.retraction.length - MOVE_IN_SPEED * spare_seconds,
        }
    }
}

/// How the boom is moving in one tick, and the future moment that the tick tests.
pub struct Outlook {
    /// The metres a second at which the boom's middle goes by things.
    speed: f64,
    /// The seconds from one future moment to the next.
    interval: f64,
    /// None if the boom counts as still, or the tick tests nothing.
    pub moment: Option<Moment>,
}

pub struct Moment {
    seconds_ahead: f64,
    /// The boom as it will be then, if nothing stops its pivot.
    pub boom: Boom,
}

impl Anticipation {
    /// Advances by one tick, and if it `will_look` chooses the next moment to test. It makes no casts.
    pub fn advance(&mut self, boom: &Boom, dt: f64, will_look: bool) -> Outlook {
        self.measure_motion(boom.pivot, boom.back, dt);
        for forecast in self.forecasts.iter_mut().flatten() {
            forecast.seconds_ahead -= dt;
        }
        // A slow boom looks further ahead, to tell thin from wide.
        let speed = self.velocity.length() + self.turn_rate.abs() * boom.length / 2.0;
        let horizon = (HORIZON_METRES / speed).clamp(MIN_HORIZON_SECONDS, MAX_HORIZON_SECONDS);
        let interval = horizon / MOMENTS as f64;
        if !will_look {
            return Outlook { speed, interval, moment: None };
        }
        self.last_tested = (self.last_tested + 1) % MOMENTS;
        self.forecasts[self.last_tested] = None;
        let seconds_ahead = (self.last_tested + 1) as f64 * interval;
        let moment = (speed > MIN_SPEED).then(|| Moment { seconds_ahead, boom: self.boom_after(boom, seconds_ahead) });
        Outlook { speed, interval, moment }
    }

    fn boom_after(&self, now: &Boom, seconds: f64) -> Boom {
        let angle = (self.turn_rate * seconds).clamp(-MAX_PREDICTED_TURN, MAX_PREDICTED_TURN);
        let turn = DQuat::from_rotation_y(angle);
        Boom {
            pivot: now.pivot + self.velocity * seconds,
            back: turn * now.back,
            shoulder: turn * now.shoulder,
            ..*now
        }
    }

    /// Whether none of the future moments was blocked when it was last tested.
    pub fn is_all_clear(&self) -> bool {
        self.forecasts.iter().all(Option::is_none)
    }

    /// Tests the moment that [`Anticipation::advance`] chose, and returns how far the boom should have retracted by now.
    ///
    /// `free_length` is a length of the boom at which the camera is not inside anything.
    pub fn test(&mut self, outlook: &Outlook, sphere: &CameraSphere, boom: &Boom, free_length: f64) -> Retraction {
        if let Some(moment) = &outlook.moment {
            self.forecasts[self.last_tested] = moment.forecast(sphere, boom, free_length);
        }
        if self.is_all_clear() {
            return Retraction::default();
        }

        // Moments that are blocked one after another are taken to be one obstacle.
        let mut due = Retraction::default();
        for obstacle in self.forecasts.split(Option::is_none) {
            let width = obstacle.len() as f64 * outlook.interval * outlook.speed;
            let is_wide = width > THIN_OBSTACLE + 2.0 * sphere.radius;
            if is_wide || obstacle.iter().flatten().any(|forecast| forecast.collides) {
                for forecast in obstacle.iter().flatten() {
                    due = due.max(forecast.due_now());
                }
            }
        }
        due
    }

    /// Keeps the pivot's next move from counting as travel.
    pub fn forget_pivot(&mut self) {
        self.last_boom = None;
    }

    /// The same velocity and rate of turn, with no pivot and no forecasts.
    pub fn with_only_its_motion(&self) -> Anticipation {
        Anticipation { velocity: self.velocity, turn_rate: self.turn_rate, ..Anticipation::default() }
    }

    /// `back` is the boom's direction, and `dt` the seconds since the last call.
    pub fn measure_motion(&mut self, pivot: DVec3, back: DVec3, dt: f64) {
        let Some(last) = self.last_boom.replace(LastBoom { pivot, back }) else { return };
        if dt <= 0.0 {
            return;
        }
        let kept = remaining(MOTION_DAMPING, dt);
        self.velocity = ((pivot - last.pivot) / dt).lerp(self.velocity, kept);
        let turned = rotation::radians_about_y(last.back, back);
        let turn_rate = (turned / dt).clamp(-MAX_TURN_RATE, MAX_TURN_RATE);
        self.turn_rate += (turn_rate - self.turn_rate) * (1.0 - kept);
    }
}

impl Moment {
    /// None if nothing will be in the way then.
    fn forecast(&self, sphere: &CameraSphere, now: &Boom, free_length: f64) -> Option<Forecast> {
        let mut future = self.boom;
        // The target fits through narrower gaps than the camera does.
        let narrow = CameraSphere { radius: sphere.radius / 2.0, ..*sphere };
        if let Some(hit) = narrow.sweep(now.pivot, future.pivot) {
            future.pivot = now.pivot.move_towards(future.pivot, hit.distance - PIVOT_CLEARANCE);
        }
        let retraction = future.obstruction(sphere)?.retraction;
        let collides = sphere.is_blocked(now.point_at(free_length), future.point_at(free_length));
        Some(Forecast { seconds_ahead: self.seconds_ahead, retraction, collides })
    }
}
