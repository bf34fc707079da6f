//! Casts that also ask a game: the game's own physics while it plays, and its recorded hits in a replay.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

use glam::DVec3;
use serde::Serialize;

use crate::engine::input::RecordedHit;
use crate::engine::limits::MAGNITUDE;
use crate::engine::math::Bounds;
use crate::engine::scene::{self, Casts, Filter, Scene};

/// A game's own physics, which answers what is in a camera's way.
pub trait Physics {
    /// The first thing that the sphere meets. One that starts in touch should hit only if it moves further in.
    fn cast(&mut self, cast: &Cast) -> Option<Hit>;
}

impl<F: FnMut(&Cast) -> Option<Hit>> Physics for F {
    fn cast(&mut self, cast: &Cast) -> Option<Hit> {
        self(cast)
    }
}

/// A sphere that moves in a straight line, in the world.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cast<'a> {
    /// Where its centre starts.
    pub from: [f64; 3],
    /// Where its centre ends.
    pub to: [f64; 3],
    /// 0 for a ray.
    pub radius: f64,
    /// The script's layers that count, as bits. By default all do.
    pub layers: u32,
    /// The names of the nodes to pass through.
    pub ignore: &'a [&'a str],
}

/// What a [`Cast`] meets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// How far the sphere's centre has travelled, in metres.
    pub distance: f64,
    /// The direction in which the surface faces.
    pub normal: [f64; 3],
}

/// Metres by which a cast may differ from a recorded one, so that a recording serves on another system too.
const TOLERANCE: f64 = 1e-6;

/// Casts in both the script's scene and the game. The nearer hit counts.
pub struct GameCasts {
    /// Casts in the script's scene.
    pub own: Rc<dyn Casts>,
    /// Set only while [`GameCasts::with_physics`] runs.
    physics: Cell<Option<NonNull<dyn Physics>>>,
    /// The game's hits in the present tick. A miss needs no record, since it leaves the answer to the scene.
    answers: RefCell<Vec<RecordedHit>>,
}

/// Takes the game's physics out of the casts when it is dropped, even in a panic.
struct PhysicsGuard<'a> {
    casts: &'a GameCasts,
}

impl Drop for PhysicsGuard<'_> {
    fn drop(&mut self) {
        self.casts.physics.set(None);
    }
}

impl GameCasts {
    pub fn new(own: Rc<dyn Casts>) -> GameCasts {
        GameCasts { own, physics: Cell::new(None), answers: RefCell::default() }
    }

    /// Sets the hits for a tick, and returns those of the tick before.
    pub fn replace_answers(&self, answers: Vec<RecordedHit>) -> Vec<RecordedHit> {
        self.answers.replace(answers)
    }

    /// Has every cast ask the game's physics while `job` runs.
    pub fn with_physics<R>(&self, physics: Option<&mut dyn Physics>, job: impl FnOnce() -> R) -> R {
        // SAFETY: this only erases the lifetime. A game's physics is borrowed for one frame, while these casts last as
        // long as their run. The guard takes the pointer out again before the borrow ends.
        let erase_lifetime = |physics: &mut dyn Physics| unsafe {
            std::mem::transmute::<NonNull<dyn Physics + '_>, NonNull<dyn Physics + 'static>>(NonNull::from(physics))
        };
        self.physics.set(physics.map(erase_lifetime));
        let _guard = PhysicsGuard { casts: self };
        job()
    }

    /// Whether there is a game to ask in this tick, or a recorded hit to look up.
    fn may_have_answers(&self) -> bool {
        self.physics.get().is_some() || !self.answers.borrow().is_empty()
    }

    /// The game's hit for a cast.
    fn answer(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<RecordedHit> {
        if !self.may_have_answers() {
            return None;
        }
        let ignore: Vec<&str> = filter.ignore.iter().filter_map(|id| Some(&**scene.get(*id)?.name())).collect();
        let cast = Cast { from: from.into(), to: to.into(), radius, layers: filter.layers, ignore: &ignore };
        // A hit is looked up even while the game plays, so that the play and its replay cannot differ.
        if let Some(recorded) = self.answers.borrow().iter().find(|answer| is_answer_to(answer, &cast)) {
            return Some(recorded.clone());
        }
        let answer = self.ask_physics(&cast)?;
        self.answers.borrow_mut().push(answer.clone());
        Some(answer)
    }

    fn ask_physics(&self, cast: &Cast) -> Option<RecordedHit> {
        let mut physics = self.physics.get()?;
        let from = DVec3::from(cast.from);
        let to = DVec3::from(cast.to);
        // The world takes no larger numbers, so a hit that had them could not be read back from a recording.
        let is_in_range = from.abs().max(to.abs()).max_element() < MAGNITUDE;
        if !is_in_range {
            return None;
        }
        // SAFETY: the pointer is set only while its borrow lasts, and the game has no way to cast from within this.
        let hit = unsafe { physics.as_mut() }.cast(cast).filter(|hit| hit.distance <= from.distance(to))?;
        let backward = (from - to).normalize_or(DVec3::Y);
        Some(RecordedHit {
            from,
            to,
            radius: cast.radius,
            layers: cast.layers,
            ignore: cast.ignore.iter().map(|name| (*name).into()).collect(),
            distance: hit.distance.max(0.0),
            normal: DVec3::from(hit.normal).try_normalize().unwrap_or(backward),
        })
    }
}

fn is_answer_to(answer: &RecordedHit, cast: &Cast) -> bool {
    answer.from.abs_diff_eq(cast.from.into(), TOLERANCE)
        && answer.to.abs_diff_eq(cast.to.into(), TOLERANCE)
        && (answer.radius - cast.radius).abs() <= TOLERANCE
        && answer.layers == cast.layers
        && answer.ignore.iter().map(|name| &**name).eq(cast.ignore.iter().copied())
}

impl Casts for GameCasts {
    fn cast(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<scene::Hit> {
        let own_hit = self.own.cast(scene, from, to, radius, filter);
        match self.answer(scene, from, to, radius, filter) {
            Some(RecordedHit { distance, normal, .. }) if own_hit.is_none_or(|own_hit| distance < own_hit.distance) => {
                let centre = from + (to - from).normalize_or_zero() * distance;
                Some(scene::Hit { node: None, position: centre - normal * radius, normal, distance })
            }
            _ => own_hit,
        }
    }

    fn is_blocked(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool {
        // The game is asked first, so that it is asked the same casts whatever the script's own scene holds.
        self.answer(scene, from, to, radius, filter).is_some() || self.own.is_blocked(scene, from, to, radius, filter)
    }

    fn is_surely_clear(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool {
        !self.may_have_answers() && self.own.is_surely_clear(scene, from, to, radius, filter)
    }

    fn is_box_surely_clear(&self, scene: &Scene, bounds: &Bounds, filter: Filter) -> bool {
        !self.may_have_answers() && self.own.is_box_surely_clear(scene, bounds, filter)
    }
}
