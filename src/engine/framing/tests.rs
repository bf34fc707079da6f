//! The measure and the search, on a scene of a few shapes.

use glam::{DQuat, DVec2, DVec3};

use super::cost::BLOCKED_COST;
use super::forecast::USUAL_CLUTTER;
use super::*;
use crate::engine::lens::CameraState;
use crate::engine::math::rotation;
use crate::engine::scene::{Body, Camera, Node, OwnScene, Reframing, Shape, ShapeKind};
use crate::engine::shots::WIDEST_SLOPE;
use crate::engine::value::{NodeId, Target};

const ACTOR_CENTRE: DVec3 = DVec3::new(0.0, 0.9, 0.0);

/// An actor who is 1.8 m tall at the origin, and a camera whose subject that is.
struct Set {
    scene: Scene,
    cameras: Cameras,
    actor: NodeId,
    camera: NodeId,
}

fn add_shape(scene: &mut Scene, shape: Shape, position: DVec3) -> NodeId {
    let id = scene.add(Node::new("shape".into(), Body::Shape(Box::new(shape)))).unwrap();
    scene.pose_mut(id).position = position;
    id
}

/// A place that is some degrees round the actor from +Z.
fn round_actor(degrees: f64, metres: f64) -> DVec3 {
    ACTOR_CENTRE + DQuat::from_rotation_y(degrees.to_radians()) * DVec3::Z * metres
}

impl Set {
    fn new() -> Set {
        let mut scene = Scene::default();
        let capsule = Shape { size: DVec3::new(0.5, 1.8, 0.5), ..Shape::new(ShapeKind::Capsule) };
        let actor = add_shape(&mut scene, capsule, ACTOR_CENTRE);
        let camera = Camera { subject: Some(Target::Node(actor)), ..Camera::default() };
        let camera = scene.add(Node::new("camera".into(), Body::Camera(Box::new(camera)))).unwrap();
        Set { scene, cameras: Cameras::default(), actor, camera }
    }

    fn add_box(&mut self, position: DVec3, size: DVec3, opacity: f64) -> NodeId {
        add_shape(&mut self.scene, Shape { size, opacity, ..Shape::new(ShapeKind::Box) }, position)
    }

    fn around(&self) -> Surroundings<'_> {
        Surroundings { scene: &self.scene, casts: &OwnScene, cameras: &self.cameras }
    }

    /// Through a lens that shows half a metre above the middle of the picture for each metre of depth.
    fn looking(&self, from: DVec3, at: DVec3) -> ShotMeasure {
        let mut state = CameraState::at_origin(1.5);
        state.position = from;
        state.rotation = rotation::look(at - from, DVec3::Y, DQuat::IDENTITY);
        state.optics.slope = 0.5;
        state.layers = u32::MAX;
        ShotMeasure::new(self.around(), Viewpoint { state, camera: Some(self.camera), safe_area: DVec2::ONE })
    }

    fn shot_from(&self, degrees: f64, metres: f64) -> ShotMeasure {
        self.looking(round_actor(degrees, metres), ACTOR_CENTRE)
    }
}

#[test]
fn a_subject_in_the_open_is_clear_and_costs_nothing() {
    let set = Set::new();
    let shot = set.shot_from(0.0, 4.0);
    assert!(shot.shows_subjects(set.around()) && shot.is_clear(set.around()));
    assert_eq!(shot.clutter(set.around()), Some(0.0));
    assert_eq!(cost_from_front(&set), 0.0);
    assert!((shot.height_at(ACTOR_CENTRE) - 4.0).abs() < 1e-9);
}

#[test]
fn a_wall_hides_the_subject_and_glass_does_not() {
    for (opacity, hides) in [(1.0, true), (0.3, false)] {
        let mut set = Set::new();
        let wall = set.add_box(DVec3::new(0.0, 1.5, 2.0), DVec3::new(3.0, 3.0, 0.2), opacity);
        let shot = set.shot_from(0.0, 4.0);
        let blocker = shot.hidden_subjects(set.around()).next().and_then(|(_, hit)| hit.node);
        assert_eq!(blocker, hides.then_some(wall));
        assert_eq!(cost_from_front(&set) >= BLOCKED_COST, hides);
        assert!(set.shot_from(90.0, 4.0).is_clear(set.around()));
    }
}

#[test]
fn a_low_wall_is_clutter_and_hides_nobody() {
    let mut set = Set::new();
    set.add_box(DVec3::new(0.0, 0.5, 2.0), DVec3::new(3.0, 1.0, 0.2), 1.0);
    let shot = set.shot_from(0.0, 4.0);
    assert!(shot.shows_subjects(set.around()));
    assert!(shot.clutter(set.around()).unwrap() > 0.3);
    assert!(cost_from_front(&set) < BLOCKED_COST);
    assert!(!shot.needs_no_reframing(set.around()));
}

#[test]
fn a_subject_is_off_screen_only_when_none_of_it_is_in_the_picture() {
    let set = Set::new();
    let from = round_actor(0.0, 4.0);
    let is_off_screen = |x: f64| set.looking(from, ACTOR_CENTRE.with_x(x)).subject_off_screen(&set.scene).is_some();
    // The picture's edge is 36.9 degrees out, which is 3 m to the side at this distance.
    assert!(!is_off_screen(3.1));
    assert!(is_off_screen(3.5));
}

#[test]
fn a_camera_in_a_solid_is_told_from_a_near_plane_that_cuts_one() {
    let mut set = Set::new();
    let near = set.shot_from(0.0, 4.0).viewpoint.state.optics.near;
    let pillar = set.add_box(DVec3::new(0.5 + near / 4.0, 0.9, 4.0), DVec3::ONE, 1.0);
    let beside = set.shot_from(0.0, 4.0);
    assert_eq!(beside.solid_round_camera(&set.scene), None);
    assert_eq!(beside.solid_in_near_plane(&set.scene), Some(pillar));
    let within = set.looking(DVec3::new(0.5, 0.9, 4.0), ACTOR_CENTRE);
    assert_eq!(within.solid_round_camera(&set.scene), Some(pillar));
}

#[test]
fn a_head_may_be_cropped_in_a_close_up_and_not_in_a_medium_shot() {
    let set = Set::new();
    let cropped = |height: f64, metres: f64| {
        set.looking(DVec3::new(0.0, height, metres), DVec3::Y * height).cropped_actor(&set.scene)
    };
    assert_eq!(cropped(1.0, 1.4), Some(set.actor));
    assert_eq!(cropped(1.2, 1.4), None);
    assert_eq!(cropped(1.4, 0.6), None);
}

#[test]
fn a_cut_must_move_thirty_degrees_or_change_its_size() {
    let set = Set::new();
    let first = set.shot_from(0.0, 4.0);
    assert!((first.jump_cut_to(&set.shot_from(29.0, 4.0)).unwrap() - 29.0).abs() < 1e-6);
    assert_eq!(first.jump_cut_to(&set.shot_from(31.0, 4.0)), None);
    assert!(first.jump_cut_to(&set.shot_from(0.0, 5.5)).is_some());
    assert_eq!(first.jump_cut_to(&set.shot_from(0.0, 5.7)), None);
}

#[test]
fn a_cut_crosses_the_line_when_its_cameras_stand_on_opposite_sides() {
    let mut set = Set::new();
    set.cameras.line = Some([Target::Point(DVec3::NEG_X), Target::Point(DVec3::X)]);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let first = set.shot_from(random.f64() * 360.0, 4.0);
        let second = set.shot_from(random.f64() * 360.0, 4.0);
        let depths = [first.viewpoint.state.position.z, second.viewpoint.state.position.z];
        let is_on_the_line = depths.iter().any(|z| z.abs() <= 0.04 * 4.0);
        assert_eq!(first.crosses_line_to(&second), depths[0] * depths[1] < 0.0 && !is_on_the_line);
        assert_eq!(first.crosses_line_to(&second), second.crosses_line_to(&first));
    }
}

#[test]
fn reframings_begin_with_no_change_and_keep_within_the_widest_lens() {
    let shot = Set::new().shot_from(0.0, 4.0);
    let all = shot.reframings();
    assert_eq!(all[0], Reframing::default());
    assert!(all.is_sorted_by_key(|it| it.azimuth.abs() + 2.0 * it.elevation.abs()));
    let widest = all.iter().map(|it| it.widening).fold(0.0, f64::max);
    assert!((widest * 0.5 * 1.5 - WIDEST_SLOPE).abs() < 1e-9);
}

/// A still shot from some degrees round the actor, which takes only the turn of a reframing.
struct Turning<'a> {
    set: &'a Set,
    degrees: f64,
}

impl Forecast for Turning<'_> {
    fn moment_count(&self) -> usize {
        1
    }

    fn measure(&mut self, _: usize, reframing: Reframing) -> Option<(ShotMeasure, Surroundings<'_>)> {
        Some((self.set.shot_from(self.degrees + reframing.azimuth, 4.0), self.set.around()))
    }
}

/// The cost of the shot from +Z.
fn cost_from_front(set: &Set) -> f64 {
    Turning { set, degrees: 0.0 }.cost(Reframing::default())
}

fn avoid(set: &Set, degrees: f64, cost_limit: f64) -> Option<Reframing> {
    let avoidance = ShotAvoidance { scene: &set.scene, actors: &[], present: Reframing::default(), may_swap: false };
    avoidance.clearest(&mut Turning { set, degrees }, cost_limit)
}

#[test]
fn avoidance_changes_nothing_in_the_open_and_turns_round_a_pillar() {
    let mut set = Set::new();
    assert_eq!(avoid(&set, 0.0, f64::INFINITY), Some(Reframing::default()));

    // It stands a little to the right, so the shorter way round is to the left.
    set.add_box(DVec3::new(0.2, 1.5, 3.0), DVec3::new(0.6, 3.0, 0.3), 1.0);
    let chosen = avoid(&set, 0.0, f64::INFINITY).unwrap();
    assert!((-35.0..0.0).contains(&chosen.azimuth), "{chosen:?}");
    assert_eq!(chosen, Reframing { azimuth: chosen.azimuth, ..Reframing::default() });
    assert!(set.shot_from(chosen.azimuth, 4.0).is_clear(set.around()));
    assert_eq!(avoid(&set, 0.0, 0.01), None);
}

#[test]
fn avoidance_takes_the_long_way_round_rather_than_cross_the_line() {
    let mut set = Set::new();
    // From 85 degrees, the camera is just on the +Z side of a line along X. The wall covers that side for 45 degrees.
    set.add_box(DVec3::new(2.0, 1.5, 1.1), DVec3::new(0.2, 3.0, 2.0), 1.0);
    assert!(avoid(&set, 85.0, f64::INFINITY).unwrap().azimuth > 0.0);
    set.cameras.line = Some([Target::Point(DVec3::NEG_X), Target::Point(DVec3::X)]);
    assert!(avoid(&set, 85.0, f64::INFINITY).unwrap().azimuth <= -45.0);
}

/// A still shot, which takes the turn of a reframing and moves in for its lens. It counts the framings that are tried.
struct InRoom<'a> {
    set: &'a Set,
    tries: usize,
}

impl Forecast for InRoom<'_> {
    fn moment_count(&self) -> usize {
        1
    }

    fn measure(&mut self, _: usize, reframing: Reframing) -> Option<(ShotMeasure, Surroundings<'_>)> {
        self.tries += 1;
        let mut shot = self.set.shot_from(reframing.azimuth, 8.0 / reframing.widening / reframing.tightening);
        shot.viewpoint.state.optics.slope = 0.15 * reframing.widening;
        shot.subjects[0].point = self.set.scene.eye_point(self.set.actor);
        Some((shot, self.set.around()))
    }
}

#[test]
fn avoidance_finds_about_the_best_framing_and_tries_few() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut tries = 0;
    let mut candidate_count = 0;
    for round in 0..30 {
        let mut set = Set::new();
        for _ in 0..6 {
            let place = round_actor(180.0 * random.f64() - 90.0, 1.5 + 3.0 * random.f64());
            set.add_box(place, DVec3::new(0.2 + random.f64(), 1.0 + 3.0 * random.f64(), 0.2 + random.f64()), 1.0);
        }
        let avoidance =
            ShotAvoidance { scene: &set.scene, actors: &[], present: Reframing::default(), may_swap: false };
        let mut room = InRoom { set: &set, tries: 0 };
        let chosen = avoidance.clearest(&mut room, f64::INFINITY).unwrap();
        tries += room.tries;

        let all = room.measure(0, Reframing::default()).unwrap().0.reframings();
        candidate_count += all.len();
        let mut whole_cost = |reframing| avoidance.change_cost(reframing) + room.cost(reframing);
        let least = all.into_iter().map(&mut whole_cost).fold(f64::INFINITY, f64::min);
        assert!(whole_cost(chosen) <= least + USUAL_CLUTTER, "round {round}");
    }
    assert!(tries < candidate_count / 4, "{tries} of {candidate_count}");
}
