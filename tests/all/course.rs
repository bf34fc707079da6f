//! Walks through the collision course. `cargo test --test all course -- --nocapture` prints the figures.

use serde_json::{Value as Json, json};

use crate::harness::{Project, repository};

#[derive(Debug)]
struct Figures {
    /// Metres, in one tick.
    largest_step: f64,
    /// Steps of over 0.25 m.
    jumps: f64,
    seconds_hidden: f64,
    end_z: f64,
    /// The rules that `check` finds broken.
    rules: Vec<String>,
}

/// Plays forty seconds of input. The explorer starts at `start_z`, and the camera has these `avoid` and `near` options.
fn walk(input: &str, avoid: &str, start_z: f64, near: f64) -> Figures {
    let project = Project::new("");
    let read = |name: &str| std::fs::read_to_string(repository().join("scripts/examples").join(name)).unwrap();
    let course = read("collision_course.lua").replace("shoulder = 0.5", &format!("shoulder = 0.5, avoid = {avoid}"));
    let course = course.replace("near = 0.1", &format!("near = {near}"));
    project.write("a/b/collision_course.lua", course.replace("{ -3, 0, 4 }", &format!("{{ -3, 0, {start_z} }}")));
    project.write("a/b/sets.lua", read("sets.lua"));
    project.write("a/b/main.lua", include_str!("course.lua"));
    project
        .write("assets/models/explorer.glb", std::fs::read(repository().join("assets/models/explorer.glb")).unwrap());
    project.write("input.jsonl", input);

    let done = project.run("check a/b/main.lua --to 40 --format json");
    // `course.lua` prints the four figures.
    let numbers: Vec<f64> = done.stderr.split_whitespace().map(|word| word.parse().expect(&done.stderr)).collect();
    let report: Json = serde_json::from_str(&done.stdout).unwrap();
    let findings = report["findings"].as_array().unwrap();
    let rules = findings.iter().map(|finding| finding["rule"].as_str().unwrap().into()).collect();
    let figures =
        Figures { largest_step: numbers[0], jumps: numbers[1], seconds_hidden: numbers[2], end_z: numbers[3], rules };
    println!("{avoid}: {figures:.2?}");
    figures
}

/// A player who changes their way, their pace and their look every second or two.
fn erratic(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut time = 0.0;
    let mut events = Vec::new();
    while time < 40.0 {
        let (across, along) = (random.f64() * 5.0 - 2.5).sin_cos();
        let look = if random.u8(..5) < 2 { random.f64() * 1.4 - 0.7 } else { 0.0 };
        events.push(json!({ "t": time, "axis": "move", "value": [across, along] }));
        events.push(json!({ "t": time, "axis": "look", "value": [look, 0] }));
        events.push(json!({ "t": time, "pad": "left_stick", "down": random.u8(..4) == 0 }));
        time += 0.5 + 2.0 * random.f64();
    }
    events.iter().map(|event| format!("{event}\n")).collect()
}

#[test]
fn the_walk_through_pops_with_the_instant_preset_and_not_with_the_smooth_one() {
    let input = include_str!("../../scripts/examples/walks/course.jsonl");
    let instant = walk(input, "'instant'", 4.0, 0.1);
    let smooth = walk(input, "true", 4.0, 0.1);
    assert!(instant.largest_step > 1.5 && instant.rules.contains(&"pop".into()), "{instant:?}");
    assert!(smooth.end_z < -41.0, "{smooth:?}");
    assert!(smooth.largest_step < 0.2 && smooth.seconds_hidden < 1.5, "{smooth:?}");
    assert!(smooth.rules.is_empty(), "{smooth:?}");
}

#[derive(Debug, Default)]
struct Totals {
    largest_step: f64,
    jumps: f64,
    seconds_hidden: f64,
}

/// Takes ten erratic walks from all over the course. In none may the camera be inside a solid.
fn walk_erratically(avoid: &str) -> Totals {
    let starts = [4.0, -3.0, -16.0, -29.0, -35.0].into_iter().cycle();
    let mut totals = Totals::default();
    for (seed, start_z) in (0..10).zip(starts) {
        // The default near plane, at 0.3, is wider than the sphere that the camera keeps clear.
        let near = if seed % 2 == 0 { 0.1 } else { 0.3 };
        let figures = walk(&erratic(seed), avoid, start_z, near);
        assert!(!figures.rules.contains(&"inside_geometry".into()), "{avoid}, seed {seed}: {figures:?}");
        totals.largest_step = totals.largest_step.max(figures.largest_step);
        totals.jumps += figures.jumps;
        totals.seconds_hidden += figures.seconds_hidden;
    }
    let Totals { largest_step, jumps, seconds_hidden } = totals;
    println!("{avoid}, in all: a step of {largest_step:.2} m, {jumps} jumps, {seconds_hidden:.1} s hidden");
    totals
}

#[test]
fn erratic_walks_are_never_inside_a_solid_and_by_default_seldom_jump() {
    let smooth = walk_erratically("true");
    let instant = walk_erratically("'instant'");
    assert!(smooth.jumps < instant.jumps / 10.0 && smooth.seconds_hidden < 16.0, "{smooth:?} against {instant:?}");
}
