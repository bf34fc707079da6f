//! The casts port with a game behind it: the game itself while it plays, and its recorded answers in a replay.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

use glam::DVec3;
use serde::Serialize;

use crate::engine::input::Answer;
use crate::engine::limits::MAGNITUDE;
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
const ALIKE: f64 = 1e-6;

/// The nearer of the script's own hit and the game's counts.
pub struct GameCasts {
    pub own: Rc<dyn Casts>,
    /// Set only while [`GameCasts::asking`] runs.
    game: Cell<Option<NonNull<dyn Physics>>>,
    /// The game's hits in the present tick. A miss needs no record, since it leaves the answer to the scene.
    answers: RefCell<Vec<Answer>>,
}

impl GameCasts {
    pub fn new(own: Rc<dyn Casts>) -> GameCasts {
        GameCasts { own, game: Cell::new(None), answers: RefCell::default() }
    }

    /// Sets the hits for a tick, and returns those of the tick before.
    pub fn replace_answers(&self, answers: Vec<Answer>) -> Vec<Answer> {
        self.answers.replace(answers)
    }

    /// Has every cast ask the game while `job` runs.
    pub fn asking<R>(&self, game: Option<&mut dyn Physics>, job: impl FnOnce() -> R) -> R {
        struct Lent<'a>(&'a GameCasts);
        impl Drop for Lent<'_> {
            fn drop(&mut self) {
                self.0.game.set(None);
            }
        }
        // SAFETY: this only drops the lifetime. A game's physics is borrowed for one frame, while a port lasts as
        // long as its run; `Lent` takes the pointer out again before the borrow ends, even in a panic.
        let erased = |game: &mut dyn Physics| unsafe {
            std::mem::transmute::<NonNull<dyn Physics + '_>, NonNull<dyn Physics + 'static>>(NonNull::from(game))
        };
        self.game.set(game.map(erased));
        let _lent = Lent(self);
        job()
    }

    fn ask(&self, cast: &Cast) -> Option<Answer> {
        let (from, to, Cast { radius, layers, .. }) = (DVec3::from(cast.from), DVec3::from(cast.to), *cast);
        let mut game = self.game.get().filter(|_| from.abs().max(to.abs()).max_element() < MAGNITUDE)?;
        // SAFETY: the pointer is set only while its borrow lasts, and the game has no way to cast from within this.
        let Hit { distance, normal } =
            unsafe { game.as_mut() }.cast(cast).filter(|hit| hit.distance <= from.distance(to))?;
        let normal = DVec3::from(normal).try_normalize().unwrap_or((from - to).normalize_or(DVec3::Y));
        let ignore = cast.ignore.iter().map(|name| (*name).into()).collect();
        Some(Answer { from, to, radius, layers, ignore, distance: distance.max(0.0), normal })
    }

    fn answer(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Answer> {
        if self.is_silent() {
            return None;
        }
        let ignore: Vec<&str> = filter.ignore.iter().filter_map(|id| Some(&**scene.get(*id)?.name())).collect();
        let is_alike = |it: &&Answer| {
            (it.from.abs_diff_eq(from, ALIKE) && it.to.abs_diff_eq(to, ALIKE))
                && (it.radius, it.layers) == (radius, filter.layers)
                && it.ignore.iter().map(|name| &**name).eq(ignore.iter().copied())
        };
        // A hit is looked up even while the game plays, so that the play and its replay cannot differ.
        let known = self.answers.borrow().iter().find(is_alike).cloned();
        let cast = Cast { from: from.into(), to: to.into(), radius, layers: filter.layers, ignore: &ignore };
        known.or_else(|| self.ask(&cast).inspect(|answer| self.answers.borrow_mut().push(answer.clone())))
    }

    /// Whether the game has nothing to say in this tick.
    fn is_silent(&self) -> bool {
        self.game.get().is_none() && self.answers.borrow().is_empty()
    }
}

impl Casts for GameCasts {
    fn cast(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<scene::Hit> {
        let own = self.own.cast(scene, from, to, radius, filter);
        let nearer =
            self.answer(scene, from, to, radius, filter).filter(|it| own.is_none_or(|own| it.distance < own.distance));
        let hit = |Answer { distance, normal, .. }| {
            let position = from + (to - from).normalize_or_zero() * distance - normal * radius;
            scene::Hit { node: None, position, normal, distance }
        };
        nearer.map(hit).or(own)
    }

    fn is_surely_clear(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> bool {
        self.is_silent() && self.own.is_surely_clear(scene, from, to, radius, filter)
    }
}
