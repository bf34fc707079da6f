//! Avoidance that takes its time. The boom's length, shoulder offset and pitch ease toward what is free. The camera
//! follows the boom's end as a sphere that slides along solids, so however slow the easing is, it never enters one.

use glam::{DQuat, DVec3};

use super::anticipation::{Anticipation, Moment, Outlook};
use super::boom::{Boom, Obstruction, Retraction};
use super::options::Avoid;
use super::request::{AvoidRequest, Outcome};
use super::sphere::{CameraSphere, EnclosingSphere, Slide};
use crate::engine::lens::Correction;
use crate::engine::math::damping::{Spring, remaining};
use crate::engine::math::{Bounds, portable, rotation};
use crate::engine::rig::StageContext;
use crate::engine::scene::Filter;

/// The steepest pitch that the boom rises to, in radians.
const MAX_PITCH: f64 = 1.45;
/// A boom that has risen by more than this many radians is climbing a wall.
const CLIMBING_RISE: f64 = 0.01;
/// The least length of the boom, in metres.
const MIN_LENGTH: f64 = 1e-3;
/// A boom that is no more than this many metres too long counts as free.
const FREE_TOLERANCE: f64 = 0.05;
/// The metres by which a solid may hold the camera back before the camera jumps past it.
const MAX_HELD_BACK: f64 = 1.5;
/// The damping of catching up after being held back.
const CATCH_UP_DAMPING: f64 = 0.5;
/// It has caught up once it is within this many metres.
const CAUGHT_UP: f64 = 1e-12;
/// A shift of less than this many metres is only rounding.
const NEGLIGIBLE_SHIFT: f64 = 1e-9;
/// The first epoch that is damped. A game is asked no casts at time 0, so the tick after that is a start too.
const FIRST_DAMPED_EPOCH: u64 = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Smooth {
    /// None before the first tick.
    last: Option<LastTick>,
    /// What the last look along the boom found.
    obstruction: Option<Obstruction>,
    is_target_hidden: bool,
    /// What the solids that are in the way now ask of the boom.
    demanded: Retraction,
    /// The metres by which the boom has shortened.
    shortening: Spring,
    /// The share of its shoulder offset that it has given up.
    shoulder_loss: Spring,
    /// The radians by which it has risen. Negative if it has lowered.
    rise: Spring,
    /// Seconds for which the target has been hidden.
    hidden_for: f64,
    /// Seconds for which the boom has been free to lengthen.
    clear_for: f64,
    /// Whether a solid stopped or pushed the sphere in the last tick.
    is_in_contact: bool,
    last_radius: f64,
    anticipation: Anticipation,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct LastTick {
    /// The sphere's centre.
    position: DVec3,
    /// The end of the retracted boom, where the sphere was wanted.
    boom_end: DVec3,
}

/// What the casts at the start of a tick have found.
struct Situation {
    /// Whether there is no last tick to ease from.
    is_first: bool,
    dt: f64,
    /// What would clear the boom at once.
    needed: Retraction,
    /// The metres of the boom that are free.
    free_length: f64,
    /// Whether a wall ends that length.
    is_wall_behind: bool,
    /// Whether a solid is in the boom's way, or touches the sphere. If not, several casts are spared.
    is_near_solid: bool,
    is_target_hidden: bool,
    /// Whether the target has been hidden for `min_time`.
    is_hidden_too_long: bool,
    /// False while the camera waits for something to go by.
    must_react: bool,
}

impl Smooth {
    /// Advances by one tick.
    pub fn run(&mut self, options: &Avoid, context: &StageContext, request: &AvoidRequest, solids: Filter) -> Outcome {
        let &AvoidRequest { pivot, wanted, facing, shoulder, may_skip_look } = request;
        let arm = wanted - shoulder - pivot;
        let Some(back) = arm.try_normalize() else {
            return Outcome { correction: Correction::NONE, has_jumped: false, is_waiting: false };
        };
        // From here on, the boom and its lengths end at the sphere's centre, and not at the eye.
        let EnclosingSphere { lead, radius } = EnclosingSphere::new(context, options.radius, arm.length());
        let mut sphere =
            CameraSphere { casts: context.casts, scene: context.scene, solids, radius, open_space: Bounds::EMPTY };
        let boom = Boom { pivot, back, length: arm.length() - lead, shoulder };
        let min_length = (options.min_distance - lead).max(MIN_LENGTH).min(boom.length);

        let dt = if context.scene.epoch() >= FIRST_DAMPED_EPOCH { context.damped_dt() } else { None };
        if dt.is_none() || self.last.is_none() {
            *self = Smooth::default();
        }
        let dt = dt.unwrap_or_default();
        let will_look = !may_skip_look || self.last.is_none() || self.is_in_contact;
        let outlook = options.anticipate.then(|| self.anticipation.advance(&boom, dt, will_look));
        if let Some(Outlook { moment: Some(moment), .. }) = &outlook {
            self.look_for_open_space(&mut sphere, &boom, moment);
        }
        if will_look {
            self.look_along(&sphere, &boom);
        }
        let situation = self.assess(options, &boom, dt);
        let goal = self.choose_retraction(outlook.as_ref(), &sphere, &boom, &situation, min_length);
        self.ease_toward(goal, options, &situation);

        let retracted = self.swung(&boom);
        let length = (boom.length - self.shortening.value).max(min_length);
        let is_boom_free = length <= situation.free_length.max(min_length) + FREE_TOLERANCE;
        let moved = self.move_sphere(&sphere, &retracted, length, is_boom_free, &situation);

        // The camera turns with the boom, and then by as much as solids have pushed it off the boom.
        let turn_between = |from: DVec3, to: DVec3| rotation::pan_and_tilt_between(from, to, facing * DVec3::X);
        let mut turn = if retracted.back == back { DQuat::IDENTITY } else { turn_between(back, retracted.back) };
        if !moved.is_on_boom {
            turn = turn_between(retracted.point_at(retracted.length) - pivot, moved.position - pivot) * turn;
        }
        let eye = moved.position + turn * back * lead;
        let shift = eye - wanted;
        let is_unmoved = shift.length_squared() < NEGLIGIBLE_SHIFT.powi(2);
        Outcome {
            correction: if is_unmoved { Correction::NONE } else { request.correction(shift, turn) },
            has_jumped: moved.has_jumped,
            is_waiting: 0.0 < self.hidden_for && self.hidden_for < options.min_time,
        }
    }

    /// Measures the motion of a camera and its pivot over some `seconds`, and does nothing about solids.
    pub fn track(&mut self, pivot: DVec3, camera: DVec3, seconds: f64) {
        self.anticipation.measure_motion(pivot, (camera - pivot).normalize_or_zero(), seconds);
    }

    /// Forgets all but the measured motion. The camera was in the clear at `last_position`, if that is known.
    pub fn restart_from(&mut self, last_position: Option<DVec3>) {
        let last = last_position.map(|position| LastTick { position, boom_end: position });
        *self = Smooth { last, anticipation: self.anticipation.with_only_its_motion(), ..Smooth::default() };
    }

    /// Says that the pivot has been put elsewhere, so that anticipation does not take the move for travel.
    pub fn forget_pivot(&mut self) {
        self.anticipation.forget_pivot();
    }

    /// On the move in the open, one test spares the four casts of a tick.
    fn look_for_open_space(&self, sphere: &mut CameraSphere, boom: &Boom, moment: &Moment) {
        let was_in_the_clear = self.obstruction.is_none() && !self.is_in_contact && self.anticipation.is_all_clear();
        if was_in_the_clear && let Some(last) = self.last {
            let [end, future_end] = [boom, &moment.boom].map(|boom| boom.point_at(boom.length));
            sphere.look_for_open_space([boom.pivot, end, moment.boom.pivot, future_end, last.position]);
        }
    }

    fn look_along(&mut self, sphere: &CameraSphere, boom: &Boom) {
        self.obstruction = boom.obstruction(sphere);
        self.is_target_hidden =
            self.is_near_solid() && self.last.is_some_and(|last| sphere.is_sight_blocked(boom.pivot, last.position));
    }

    fn is_near_solid(&self) -> bool {
        self.obstruction.is_some() || self.is_in_contact
    }

    fn assess(&mut self, options: &Avoid, boom: &Boom, dt: f64) -> Situation {
        let &mut Smooth { obstruction, is_target_hidden, .. } = self;
        let is_first = self.last.is_none();
        self.hidden_for = if is_target_hidden { self.hidden_for + dt } else { 0.0 };
        let is_hidden_too_long = is_target_hidden && self.hidden_for >= options.min_time;

        let free_length = obstruction.map_or(boom.length, |obstruction| obstruction.free_length);
        let mut needed = obstruction.map(|obstruction| obstruction.retraction).unwrap_or_default();
        if is_target_hidden {
            // Sliding along the obstacle has not kept the target in sight, so the boom must shorten all the way.
            needed.length = boom.length - free_length;
        }
        Situation {
            is_first,
            dt,
            needed,
            free_length,
            is_wall_behind: obstruction.is_some_and(|obstruction| obstruction.is_wall),
            is_near_solid: self.is_near_solid(),
            is_target_hidden,
            is_hidden_too_long,
            must_react: is_first || self.is_in_contact || is_hidden_too_long || options.min_time == 0.0,
        }
    }

    /// The retraction that the boom should ease toward.
    fn choose_retraction(
        &mut self,
        outlook: Option<&Outlook>,
        sphere: &CameraSphere,
        boom: &Boom,
        situation: &Situation,
        min_length: f64,
    ) -> Retraction {
        let needed = situation.needed;
        let present = Retraction {
            shoulder: self.shoulder_loss.value,
            lowering: -self.rise.value,
            length: self.shortening.value,
        };
        // An obstacle that is being waited out keeps the camera from moving out, and no more.
        self.demanded = if situation.must_react { needed } else { needed.min(self.demanded.max(present)) };
        let mut goal = self.demanded;
        if let Some(outlook) = outlook {
            let safe_length = situation.free_length.max(boom.length - present.length);
            goal = goal.max(self.anticipation.test(outlook, sphere, boom, safe_length));
        }

        // With less room than `min_length`, the camera climbs the wall that is behind it.
        let needed_while_climbing = if self.rise.value > CLIMBING_RISE { needed.length } else { 0.0 };
        let room = boom.length - self.demanded.length.max(needed_while_climbing);
        if room < min_length && situation.is_wall_behind {
            let pitch = boom.pitch();
            let pitch_that_fits = portable::acos(room * portable::cos(pitch) / min_length).min(MAX_PITCH);
            goal.lowering = (pitch - pitch_that_fits).min(0.0);
        }
        goal.length = goal.length.min(boom.length - min_length);
        goal
    }

    fn ease_toward(&mut self, goal: Retraction, options: &Avoid, situation: &Situation) {
        let dt = situation.dt;
        let follow = |spring: &mut Spring, goal: f64, damping: f64| {
            spring.follow(goal, if situation.is_first { 0.0 } else { damping }, dt);
        };
        let damping_out = options.damping.z;
        if goal.length >= self.shortening.value {
            self.clear_for = 0.0;
            follow(&mut self.shortening, goal.length, options.damping_in);
        } else {
            if !situation.is_first {
                self.clear_for += dt;
            }
            if self.clear_for > options.hold {
                follow(&mut self.shortening, goal.length, damping_out);
            } else {
                self.shortening.stop();
            }
        }

        // The shoulder offset and the pitch come back no faster than the length does.
        let follow_sideways = |spring: &mut Spring, goal: f64| {
            let is_giving_way = goal.abs() >= spring.value.abs();
            let damping =
                if is_giving_way { options.sideways_damping } else { damping_out.max(options.sideways_damping) };
            follow(spring, goal, damping);
        };
        follow_sideways(&mut self.shoulder_loss, goal.shoulder);
        follow_sideways(&mut self.rise, -goal.lowering);
    }

    /// The boom with its eased shoulder offset and pitch, still at its full length.
    fn swung(&self, boom: &Boom) -> Boom {
        let narrowed = Boom { shoulder: boom.shoulder * (1.0 - self.shoulder_loss.value), ..*boom };
        if self.rise.value == 0.0 {
            return narrowed;
        }
        let pitch = boom.pitch();
        narrowed.with_pitch((pitch + self.rise.value).min(MAX_PITCH.max(pitch)))
    }

    /// Moves the sphere from where it was toward the point at `length` along the boom.
    fn move_sphere(
        &mut self,
        sphere: &CameraSphere,
        boom: &Boom,
        length: f64,
        is_boom_free: bool,
        situation: &Situation,
    ) -> SphereMove {
        let boom_end = boom.point_at(length);
        // Overlaps are tested along a slant, since a test that runs along a wall or a ceiling would not find it.
        let slant = || (boom.back + DVec3::Y.cross(boom.back) * 1.5 + DVec3::Y * 0.4).normalize_or(DVec3::X);
        // While something holds the sphere back, it makes for the place that it would reach from the pivot.
        let goal = if situation.is_first && situation.is_near_solid {
            // The pivot may itself be nearer to a wall or a ceiling than the sphere's radius.
            sphere.slide(sphere.pushed_out(boom.pivot, slant()), boom_end).position
        } else if self.is_in_contact || (situation.must_react && is_boom_free && situation.is_near_solid) {
            sphere.slide(boom.pivot, boom_end).position
        } else {
            boom_end
        };

        let mut end = Slide { position: goal, is_blocked: goal != boom_end };
        let mut has_jumped = false;
        if let Some(last) = self.last {
            // How far from its goal the sphere would be, if it only moved along with the boom's end.
            let lag = (last.position - last.boom_end) + (boom_end - goal);
            let has_caught_up = lag.length_squared() < CAUGHT_UP.powi(2);
            let next = if has_caught_up { goal } else { goal + lag * remaining(CATCH_UP_DAMPING, situation.dt) };
            let slide = sphere.slide(last.position, next);
            // A sphere that is stuck on the wrong side of a solid jumps to its goal.
            let is_left_behind = slide.position.distance(goal) > MAX_HELD_BACK;
            let has_waited_enough = situation.is_hidden_too_long && is_boom_free;
            has_jumped = slide.is_blocked && situation.is_target_hidden && (is_left_behind || has_waited_enough);
            if !has_jumped {
                end = slide;
            }
        }

        // A sphere that starts or grows beside a wall overlaps it, though no cast along the boom says so.
        let has_grown = sphere.radius > self.last_radius + 1e-9;
        self.last_radius = sphere.radius;
        self.is_in_contact = end.is_blocked;
        let mut position = end.position;
        if situation.is_near_solid || has_grown {
            position = sphere.pushed_out(end.position, slant());
            self.is_in_contact |= position != end.position;
        }
        self.last = Some(LastTick { position, boom_end });
        SphereMove { position, is_on_boom: position == boom_end, has_jumped }
    }
}

struct SphereMove {
    position: DVec3,
    /// Whether it is just where the boom wants it.
    is_on_boom: bool,
    has_jumped: bool,
}
