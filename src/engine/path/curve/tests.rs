//! Checks a curve's searches and shortcuts against plain ways to the same answers.

use super::*;
use crate::engine::math::Random;

fn wandering(random: &mut Random, case: usize) -> Curve {
    let mut place = DVec3::ZERO;
    let knots = (0..random.integer(3, 9)).map(|_| {
        let reach = random.between(0.2, 8.0);
        place += DVec3::new(1.0, random.between(-0.5, 0.5), random.between(-1.0, 1.0)) * reach;
        Knot::at(place)
    });
    let kind = CurveKind::named(CurveKind::NAMES[case % 5]).unwrap();
    Curve::new(knots.collect(), kind, case.is_multiple_of(2))
}

#[test]
fn distances_and_points_invert_each_other_and_match_the_drawn_length() {
    let mut random = Random::new(7);
    for case in 0..60 {
        let curve = wandering(&mut random, case);
        let count = 4000;
        let at = |n: usize| curve.length() * (n as f64 / count as f64);
        let mut walked = 0.0;
        for n in 1..=count {
            let point = curve.point_at(at(n));
            assert!((curve.distance_at(point) - at(n)).abs() < 1e-4, "case {case}");
            walked += curve.position(point).distance(curve.position(curve.point_at(at(n - 1))));
        }
        assert!((walked / curve.length() - 1.0).abs() < 2e-3, "case {case}");
    }
}

#[test]
fn the_table_of_parts_finds_the_interval_that_a_search_finds() {
    let mut random = Random::new(10);
    for case in 0..60 {
        let curve = wandering(&mut random, case);
        let starts = &curve.distances[..curve.interval_count()];
        let between = (0..200).map(|_| random.between(0.0, curve.length()));
        for distance in starts.iter().copied().chain(between) {
            assert_eq!(curve.interval_index_at(distance), starts.partition_point(|start| *start <= distance) - 1);
        }
    }
}

#[test]
fn a_short_step_with_its_allowance_covers_the_length_that_it_was_meant_to() {
    let mut random = Random::new(11);
    let mut steps = 0;
    for case in 0..60 {
        for piece in wandering(&mut random, case).pieces {
            let t = random.between(0.2, 0.8);
            let step = random.between(-SHORT_STEP, SHORT_STEP);
            let Some(allowance) = piece.allowance_for_acceleration(t, step) else { continue };
            steps += 1;
            let covered = piece.length(t, t + step + allowance);
            assert!((covered - step * piece.velocity(t).length()).abs() < 1e-9, "case {case}");
        }
    }
    assert!(steps > 200, "{steps}");
}

#[test]
fn a_traveller_faces_along_the_curve_and_is_level_where_that_is_gentle() {
    let mut random = Random::new(9);
    for case in (1..60).step_by(2) {
        let curve = wandering(&mut random, case);
        for _ in 0..50 {
            let point = random.between(0.0, curve.segments());
            let (interval, t) = curve.locate(point);
            let plain = rotation::look(interval.piece.velocity(t), DVec3::Y, DQuat::IDENTITY);
            assert!(rotation::degrees_between(curve.rotation(point), plain) < 1e-9, "case {case}");
        }
    }
}

#[test]
fn nothing_on_the_curve_is_closer_than_the_nearest_point() {
    let mut random = Random::new(8);
    for case in 0..60 {
        let curve = wandering(&mut random, case);
        let target = DVec3::from_array([0; 3].map(|_| random.between(-5.0, 20.0)));
        let found = curve.position(curve.nearest(target)).distance(target);
        let each = (0..=2000).map(|n| curve.position(curve.segments() * f64::from(n) / 2000.0).distance(target));
        assert!(found <= each.fold(f64::INFINITY, f64::min) + 1e-9, "case {case}");
    }
}
