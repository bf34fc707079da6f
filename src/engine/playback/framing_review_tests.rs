//! What the reviews of a live shot cost, as a count of casts, and that they still notice what matters.

use std::cell::Cell;
use std::rc::Rc;

use glam::DVec3;

use super::Playback;
use crate::engine::assets::Memory;
use crate::engine::math::{Bounds, Time};
use crate::engine::scene::{Casts, Filter, Hit, Scene};
use crate::engine::script::Launch;

/// Counts rays. A shot keeps out of the set with spheres.
#[derive(Default)]
struct CountedRays(Cell<usize>);

impl Casts for CountedRays {
    fn cast(&self, scene: &Scene, from: DVec3, to: DVec3, radius: f64, filter: Filter) -> Option<Hit> {
        self.0.set(self.0.get() + usize::from(radius == 0.0));
        scene.cast(from, to, radius, filter)
    }

    fn is_surely_clear(&self, _: &Scene, _: DVec3, _: DVec3, _: f64, _: Filter) -> bool {
        false
    }

    fn is_box_surely_clear(&self, _: &Scene, _: &Bounds, _: Filter) -> bool {
        false
    }
}

/// A single of a hero who stands at the origin and faces -Z.
fn start(script: &str) -> (Playback, Rc<CountedRays>) {
    let script = format!(
        "local hero = scene.capsule {{ position = {{ 0, 0.9, 0 }}, size = {{ 0.4, 1.8, 0.4 }} }}
    require('shots').single {{ name = 'shot', on = hero }}
    {script}"
    );
    let rays = Rc::new(CountedRays::default());
    let launch = Launch::within(Rc::new(Memory::new("", [("main.lua", script.as_str())])), "main.lua");
    (Playback::start(Launch { casts: rays.clone(), ..launch }, Vec::new()).unwrap(), rays)
}

fn is_reframed_by(playback: &mut Playback, seconds: f64) -> bool {
    playback.advance_to_time(Time::from_seconds(seconds)).unwrap();
    let scene = &playback.world().scene;
    !scene.camera(scene.find("shot").unwrap()).unwrap().reframing.is_own_framing()
}

#[test]
fn a_shot_with_no_way_out_does_not_search_at_every_review() {
    let (mut playback, rays) = start("scene.box { position = { 0, 1, 0 }, size = { 0.5, 3, 0.5 } }");
    let mut searches = 0;
    for review in 0..=16 {
        playback.advance_to_time(Time::from_seconds(0.5 * f64::from(review))).unwrap();
        // There are some hundreds of framings to try.
        searches += usize::from(rays.0.take() > 200);
    }
    // One as it goes live, and one every two seconds.
    assert_eq!(searches, 5);
}

#[test]
fn a_move_that_begins_after_the_cut_is_foreseen() {
    let (mut playback, _) = start(
        "local post = scene.box { position = { 9, 1.5, -1.2 }, size = { 0.4, 3, 0.2 } }
    director.spawn(function() wait(1.2) director.tween(post, { position = vec3(0, 1.5, -1.2) }, 1, 'linear')
      director.tween(scene.empty {}, { position = vec3(1, 0, 0) }, 9) end)",
    );
    assert!(!is_reframed_by(&mut playback, 1.4));
    assert!(is_reframed_by(&mut playback, 1.6));
}

#[test]
fn what_a_script_puts_in_the_way_is_noticed_though_the_way_was_foreseen_to_be_clear() {
    let (mut playback, _) = start(
        "director.spawn(function() wait(1.2) scene.box { position = { 0, 1.5, -1.2 }, size = { 0.4, 3, 0.2 } } end)",
    );
    assert!(!is_reframed_by(&mut playback, 1.6));
    assert!(is_reframed_by(&mut playback, 2.1));
}
