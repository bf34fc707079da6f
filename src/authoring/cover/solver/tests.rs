//! The solver, on tables of random costs.

use fastrand::Rng;

use super::*;
use crate::engine::coverage::UNUSABLE;

const SET_UPS: [usize; 3] = [0, 1, 2];
const LOCKED: usize = 3;

/// With a cost for each set-up.
fn beat_of(span: Range<Time>, costs: &[f64]) -> BeatCosts {
    let by_set_up = costs.iter().copied().enumerate().collect();
    BeatCosts { span, locked_camera: None, cut_cost: 0.0, by_set_up, of_other_set_ups: UNUSABLE, of_locked_camera: 0.0 }
}

/// Beats of 0.5 to 1.3 s, in which each of four cameras costs from 0 to 1 a second.
fn random_beats(count: usize, random: &mut Rng) -> Vec<BeatCosts> {
    let mut start = Time::ZERO;
    let mut beats = Vec::new();
    for _ in 0..count {
        let seconds = 0.5 + 0.8 * random.f64();
        let end = start + Time::from_seconds(seconds);
        let costs = [(); 4].map(|()| random.f64() * seconds);
        beats.push(BeatCosts { of_locked_camera: costs[LOCKED], ..beat_of(start..end, &costs[..LOCKED]) });
        start = end;
    }
    beats
}

/// From 0 to 0.6, and different for each beat and each pair of cameras.
fn uneven_cut_cost(beat: usize, from: usize, to: usize) -> f64 {
    ((5 * beat + 3 * from + to) % 7) as f64 / 10.0
}

fn solver(beats: Vec<BeatCosts>, pace: f64) -> Solver<'static> {
    Solver { beats, cut_cost: &uneven_cut_cost, pace }
}

/// Every edit of the beats from `first` on that follows a shot of `previous`, and keeps to the locked cuts.
fn all_edits(beats: &[BeatCosts], first: usize, previous: Option<usize>) -> Vec<Vec<PlannedShot>> {
    let Some(beat) = beats.get(first) else { return vec![Vec::new()] };
    let cameras = beat.locked_camera.map_or(SET_UPS.to_vec(), |camera| vec![camera]);
    let limit = (first + 1..beats.len()).find(|next| beats[*next].locked_camera.is_some()).unwrap_or(beats.len());
    let mut edits = Vec::new();
    for camera in cameras.into_iter().filter(|camera| Some(*camera) != previous) {
        for end in first + 1..=limit {
            for mut edit in all_edits(beats, end, Some(camera)) {
                edit.insert(0, PlannedShot { camera, beats: first..end });
                edits.push(edit);
            }
        }
    }
    edits
}

fn cost_of(solver: &Solver, shots: &[PlannedShot], bias: f64) -> f64 {
    let mut cost = 0.0;
    for shot in shots {
        let beats = &solver.beats[shot.beats.clone()];
        let of_beat =
            |beat: &BeatCosts| if shot.camera == LOCKED { beat.of_locked_camera } else { beat.of_set_up(shot.camera) };
        cost += beats.iter().map(of_beat).sum::<f64>();
        cost += solver.length_cost((beats[beats.len() - 1].span.end - beats[0].span.start).seconds());
    }
    for pair in shots.windows(2) {
        cost += bias
            + solver.beats[pair[1].beats.start].cut_cost
            + uneven_cut_cost(pair[1].beats.start, pair[0].camera, pair[1].camera);
    }
    cost
}

#[test]
fn it_finds_the_edit_that_brute_force_does() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let mut beats = random_beats(6, &mut random);
        for beat in &mut beats {
            beat.cut_cost = 0.5 * random.f64();
        }
        if seed % 2 == 0 {
            beats[random.usize(..6)].locked_camera = Some(LOCKED);
        }
        let solver = solver(beats, 1.0 + 2.0 * random.f64());
        let bias = 2.0 * random.f64() - 1.0;
        let edits = all_edits(&solver.beats, 0, None);
        let cost = |edit: &[PlannedShot]| cost_of(&solver, edit, bias);
        let cheapest = edits.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap();
        let solution = solver.solve(&SET_UPS, bias, 0..6);
        assert_eq!(solution.shots, *cheapest, "seed {seed}");
        assert!((solution.cost - cost(cheapest)).abs() < 1e-9, "seed {seed}");
    }
}

#[test]
fn a_locked_cut_stays_whatever_it_costs() {
    let mut beats = random_beats(30, &mut Rng::with_seed(1));
    beats[11].locked_camera = Some(LOCKED);
    beats[11].of_locked_camera = UNUSABLE;
    let shots = solver(beats, 3.0).best_edit(&SET_UPS);
    let locked: Vec<usize> = shots.iter().filter(|it| it.camera == LOCKED).map(|it| it.beats.start).collect();
    assert_eq!(locked, [11]);
}

#[test]
fn no_camera_is_used_where_it_is_unusable() {
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let mut beats = random_beats(40, &mut random);
        for group in beats.chunks_mut(4) {
            let camera = random.usize(..SET_UPS.len());
            for beat in group {
                beat.by_set_up.remove(camera);
            }
        }
        let solver = solver(beats, 3.0);
        let shots = solver.best_edit(&SET_UPS);
        let shown: Vec<usize> = shots.iter().flat_map(|shot| shot.beats.clone()).collect();
        assert_eq!(shown, Vec::from_iter(0..40), "seed {seed}");
        for shot in shots {
            let is_usable = |beat: &BeatCosts| beat.of_set_up(shot.camera) < UNUSABLE;
            assert!(solver.beats[shot.beats.clone()].iter().all(is_usable), "seed {seed}");
        }
    }
}

#[test]
fn the_mean_shot_has_the_length_of_the_pace() {
    for pace in [1.5, 2.5, 3.5, 6.0, 12.0] {
        let solver = solver(random_beats(150, &mut Rng::with_seed(2)), pace);
        let mean = solver.scene_seconds() / solver.best_edit(&SET_UPS).len() as f64;
        assert!(portable::ln(mean / pace).abs() < PACE_TOLERANCE, "a mean of {mean} s for a pace of {pace}");
    }
}

#[test]
fn a_set_up_stays_only_if_it_saves_enough() {
    let cameras_used = |saving: f64| {
        // Each camera suits one beat of 3 s, but camera 1 is nearly as good for the last.
        let costs = [[0.0, 9.0, 9.0, 9.0], [9.0, 0.0, 9.0, 9.0], [9.0, 9.0, 0.0, 9.0], [9.0, saving, 9.0, 0.0]];
        let time = |beat: usize| Time::from_seconds(3.0 * beat as f64);
        let beat = |at: usize| beat_of(time(at)..time(at + 1), &costs[at]);
        let solver = Solver { beats: (0..4).map(beat).collect(), cut_cost: &|_, _, _| 0.0, pace: 3.0 };
        solver.best_edit(&[0, 1, 2, 3]).iter().map(|shot| shot.camera).collect::<Vec<_>>()
    };
    assert_eq!(cameras_used(0.4), [0, 1, 2, 1]);
    assert_eq!(cameras_used(0.6), [0, 1, 2, 3]);
}

#[test]
fn one_camera_holds_a_scene_of_any_length() {
    let solver = solver(random_beats(60, &mut Rng::with_seed(3)), 2.0);
    assert_eq!(solver.best_edit(&[1]), [PlannedShot { camera: 1, beats: 0..60 }]);
}

#[test]
fn the_work_is_linear_in_the_beats_when_each_set_up_is_clear_for_a_while() {
    let cuts_weighed = |count: usize| {
        let mut beats = random_beats(count, &mut Rng::with_seed(4));
        for (index, beat) in beats.iter_mut().enumerate() {
            for (camera, _) in &mut beat.by_set_up {
                *camera += index / 10;
            }
        }
        let weighed = std::cell::Cell::new(0);
        let cut_cost = |beat, from, to| {
            weighed.set(weighed.get() + 1);
            uneven_cut_cost(beat, from, to)
        };
        Solver { beats, cut_cost: &cut_cost, pace: 3.0 }.best_edit(&Vec::from_iter(0..count / 10 + 3));
        weighed.get()
    };
    let (short, long) = (cuts_weighed(400), cuts_weighed(2000));
    assert!(long < 10 * short, "{short} and {long}");
}
