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

/// Forty seconds of input, with the explorer starting at a z.
fn walk(input: &str, avoid: &str, start: f64, near: f64) -> Figures {
    let project = Project::new("");
    let read = |name: &str| std::fs::read_to_string(repository().join("scripts/examples").join(name)).unwrap();
    let course = read("collision_course.lua").replace("shoulder = 0.5", &format!("shoulder = 0.5, avoid = {avoid}"));
    let course = course.replace("near = 0.1", &format!("near = {near}"));
    project.write("a/b/collision_course.lua", course.replace("{ -3, 0, 4 }", &format!("{{ -3, 0, {start} }}")));
    project.write("a/b/sets.lua", read("sets.lua"));
    project.write("a/b/main.lua", include_str!("course.lua"));
    project
        .write("assets/models/explorer.glb", std::fs::read(repository().join("assets/models/explorer.glb")).unwrap());
    project.write("input.jsonl", input);

    let done = project.run("check a/b/main.lua --to 40 --format json");
    let numbers: Vec<f64> = done.stderr.split_whitespace().map(|word| word.parse().expect(&done.stderr)).collect();
    let report: Json = serde_json::from_str(&done.stdout).unwrap();
    let rules = report["findings"].as_array().unwrap().iter().map(|it| it["rule"].as_str().unwrap().into()).collect();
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
    let [instant, smooth] = ["'instant'", "true"].map(|avoid| walk(input, avoid, 4.0, 0.1));
    assert!(instant.largest_step > 1.5 && instant.rules.contains(&"pop".into()), "{instant:?}");
    assert!(smooth.end_z < -41.0, "{smooth:?}");
    assert!(smooth.largest_step < 0.2 && smooth.seconds_hidden < 1.5, "{smooth:?}");
    assert!(smooth.rules.is_empty(), "{smooth:?}");
}

#[test]
fn erratic_walks_are_never_inside_a_solid_and_by_default_seldom_jump() {
    let starts = [4.0, -3.0, -16.0, -29.0, -35.0].into_iter().cycle();
    let [smooth, instant] = ["true", "'instant'"].map(|avoid| {
        let mut jumps = 0.0;
        let mut hidden = 0.0;
        let mut largest = 0.0;
        for (seed, z) in (0..10).zip(starts.clone()) {
            // The default near plane is wider than the sphere that the camera keeps clear.
            let figures = walk(&erratic(seed), avoid, z, if seed % 2 == 0 { 0.1 } else { 0.3 });
            assert!(!figures.rules.contains(&"inside_geometry".into()), "{avoid}, seed {seed}: {figures:?}");
            jumps += figures.jumps;
            hidden += figures.seconds_hidden;
            largest = figures.largest_step.max(largest);
        }
        println!("{avoid}, in all: a step of {largest:.2} m, {jumps} jumps, {hidden:.1} s hidden");
        (jumps, hidden)
    });
    assert!(smooth.0 < instant.0 / 10.0 && smooth.1 < 16.0, "jumps and seconds hidden: {smooth:?} against {instant:?}");
}
