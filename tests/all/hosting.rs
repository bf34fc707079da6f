//! A game's steps, from Rust and through `serve`.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value as Json, json};
use shotcaller::{Cast, Director, Event, Hit, Input, Reply, Settings, Step};

use crate::harness::{Project, near, view};

const HERO: &str = "local rigs, game, hero = require('rigs'), require('game'), scene.empty { name = 'hero' }\n";

fn hosted(script: &str) -> Director {
    Director::from_memory("main.lua", [("main.lua", format!("{HERO}{script}"))], Settings::default()).unwrap()
}

fn hero_at(position: [f64; 3]) -> Input<'static> {
    Input::Place { node: "hero", position: Some(position), rotation: None }
}

#[track_caller]
fn step(director: &mut Director, dt: f64, events: &[Input]) -> Reply {
    let reply = director.step(Step { dt, events });
    assert_eq!(reply.error, None);
    reply
}

/// A wall at z = 3, which faces the origin.
fn wall(cast: &Cast) -> Option<Hit> {
    let gap_at = |point: [f64; 3]| 3.0 - cast.radius - point[2];
    let start = gap_at(cast.from);
    let end = gap_at(cast.to);
    let length = cast.from.iter().zip(cast.to).map(|(from, to)| (from - to).powi(2)).sum::<f64>().sqrt();
    (end < 0.0 && end < start)
        .then(|| Hit { distance: length * start.max(0.0) / (start - end), normal: [0.0, 0.0, -1.0] })
}

#[test]
fn a_games_first_frame_has_the_camera_at_its_hero_and_before_its_wall() {
    for x in [0.0, 50.0] {
        let mut game =
            hosted("scene.camera { rig = { rigs.third_person { target = hero, distance = 4, avoid = 'smooth' } } }");
        let reply = game.step_with(Step { dt: 1.0 / 60.0, events: &[hero_at([x, 0.0, 0.0])] }, &mut wall);
        let [across, _, depth] = reply.views[0].pose.position;
        assert!((across - x).abs() < 1e-6 && (2.0..2.9).contains(&depth), "{across} {depth}");
    }
}

#[test]
fn a_smooth_camera_asks_a_game_few_casts_and_ends_where_it_would_in_its_own_scene() {
    let rig = "hero.position = { 0, 0, -5.7 } scene.camera { rig = { rigs.third_person { target = hero, distance = 4, shoulder = 0.5, avoid = 'smooth' } } }";
    let mut game = hosted(rig);
    let mut own = hosted(&format!("{rig} scene.box {{ position = {{ 0, 0, 4 }}, size = {{ 99, 99, 2 }} }}"));
    for tick in 0..600 {
        let events = [hero_at([0.0, 0.0, f64::from(tick.min(500)) / 60.0 - 5.7])];
        let mut count = 0;
        let asked = game.step_with(Step { dt: 1.0 / 120.0, events: &events }, &mut |cast: &Cast| {
            count += 1;
            wall(cast)
        });
        assert!(count <= if tick < 60 { 4 } else { 21 }, "{count} casts in tick {tick}");
        near(&json!(asked.views[0].pose.position), &step(&mut own, 1.0 / 120.0, &events).views[0].pose.position, 0.02);
    }
}

/// `<` and `>` stand for a sequence's start and end. A marker that was skipped is in brackets.
fn event_names(replies: &[Reply]) -> String {
    let word = |event: &Event| match event {
        Event::Marker { name, skipped: true } => format!("({name})"),
        Event::Emit { name, .. } | Event::Marker { name, .. } => name.clone(),
        Event::Begin { .. } => "<".into(),
        Event::End { .. } => ">".into(),
        other => panic!("{other:?}"),
    };
    replies.iter().flat_map(|reply| &reply.events).map(word).collect::<Vec<_>>().join(" ")
}

/// Gives `serve` all of its input at once, and returns the lines that it prints.
fn serve(project: &Project, options: &str, input: Vec<u8>) -> Vec<Json> {
    let mut command = project.command(&format!("serve main.lua {options}"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    std::thread::spawn(move || pipe.write_all(&input));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_camera_never_judders_against_its_target_whatever_the_frames() {
    let mut random = fastrand::Rng::with_seed(1);
    for (damping, lag, within) in [(0, 0.0, 1e-6), (1, 8.0 / 100f64.ln(), 1e-3)] {
        let rig = format!("scene.camera {{ rig = {{ rigs.follow {{ target = hero, damping = {damping} }} }} }}");
        let mut director = hosted(&rig);
        let mut now = 0.0;
        while now < 6.0 {
            let dt = 0.001 + random.f64().powi(3) * 0.08;
            now += dt;
            let x = step(&mut director, dt, &[hero_at([8.0 * now, 0.0, 0.0])]).main().unwrap().pose.position[0];
            assert!(now < 3.0 || (8.0 * now - x - lag).abs() < within, "{} at {now}", 8.0 * now - x);
        }
    }
}

#[test]
fn events_of_an_empty_step_wait_and_a_hitch_counts_as_a_second() {
    let mut director = hosted("game.on('hit', function(n) game.emit('hurt', n * game.get('armour', 1)) end)");
    let two = json!(2);
    let three = json!(3);
    assert_eq!(step(&mut director, 0.0, &[Input::Game("armour", &two), Input::Event("hit", &three)]).events, []);
    let reply = step(&mut director, 600.0, &[]);
    assert_eq!((reply.time, reply.events), (1.0, vec![Event::Emit { name: "hurt".into(), value: json!(6) }]));
}

#[test]
fn a_fault_stops_only_its_own_code_and_is_reported_once() {
    for faulty in [
        "director.on('update', work)",
        "director.spawn(function() while true do work() wait() end end)",
        "camera.rig = { work }",
    ] {
        for (fault, cause) in [("error('jammed')", "jammed"), ("while true do end", "endless loop")] {
            let mut director = hosted(&format!(
                "local camera = scene.camera {{}} local function work()
                  if time.now > 0.504 then {fault} end camera.position = {{ time.now, 0, 0 }} end
                {faulty} director.on('update', function() hero.position = {{ 0, time.now, 0 }} end)"
            ));
            let error = director.step(Step { dt: 0.75, events: &[] }).error.unwrap().to_string();
            assert!(error.starts_with("main.lua:3") && error.contains(cause), "{error}");
            let camera = step(&mut director, 0.25, &[]).main().unwrap().pose.position;
            assert_eq!((camera[0], director.node("hero").unwrap().position[1]), (0.5, 1.0));
        }
    }
}

const INTRO: &str = "director.sequence('intro', function()
  director.marker('a') wait(1) director.marker('b') game.emit('door') wait(2) game.emit('done') end)";

#[test]
fn a_skip_sends_all_events_and_a_stop_only_the_end() {
    for (request, expected) in [(Input::Skip, "< a (b) door done >"), (Input::Stop, "< a >")] {
        let mut director = hosted(INTRO);
        let replies = [Input::Play("intro", &Json::Null), request].map(|input| step(&mut director, 0.1, &[input]));
        assert_eq!(event_names(&replies), expected);
    }
}

#[test]
fn a_game_gets_each_event_once_however_a_save_retimes_it() {
    for (old, new) in [("wait(1)", "wait(2)"), ("wait(2)", "wait(0.1)"), ("wait(1)", "wait(0.2)")] {
        let project = Project::new(&format!("{HERO}{INTRO}"));
        let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
        let mut replies = vec![step(&mut director, 0.5, &[])];
        replies.extend([step(&mut director, 0.5, &[Input::Play("intro", &Json::Null)]), step(&mut director, 1.0, &[])]);
        project.write("main.lua", project.read("main.lua").replace(old, new));
        director.reload().unwrap();
        replies.extend((0..4).map(|_| step(&mut director, 1.0, &[])));
        assert_eq!(event_names(&replies), "< a b door done >", "with {new}");
    }
}

#[test]
fn a_stand_in_outlasts_a_save_and_its_camera_outlasts_it() {
    let project = Project::new(&format!(
        "{HERO}local camera = scene.camera {{}}
        game.on('spawn', function(orc) camera.rig = {{ rigs.follow {{ target = orc, offset = {{ 0, orc.height, 5 }} }} }} end)"
    ));
    let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
    let spawn = Input::Spawn { name: "orc", tag: None, size: [1.0, 2.0, 1.0], position: [3.0, 0.0, 0.0] };
    assert_eq!(step(&mut director, 0.1, &[spawn]).main().unwrap().pose.position, [3.0, 2.0, 5.0]);
    director.reload().unwrap();
    assert_eq!(director.node("orc").unwrap().position, [3.0, 0.0, 0.0]);
    assert_eq!(step(&mut director, 0.1, &[Input::Despawn("orc")]).main().unwrap().pose.position, [3.0, 2.0, 5.0]);
    assert_eq!(director.node("orc"), None);
}

#[test]
fn a_playtest_repeats_with_the_games_walls_and_no_game() {
    let project = Project::new(&format!(
        "{HERO}scene.camera {{ rig = {{ rigs.third_person {{ target = hero }} }} }}
        game.on('hit', function() director.impulse {{ strength = 0.1 }} game.emit('shaken', math.random(99)) end)"
    ));
    let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
    director.record(project.path("play.jsonl")).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    let mut played = Vec::new();
    for number in 0..80 {
        let dt = f64::from(random.u8(1..9)) / 200.0;
        let z = 2.0 * (f64::from(number) / 9.0).sin();
        let events = [hero_at([0.0, 0.0, z]), Input::Mouse(random.f64(), 0.0), Input::Event("hit", &Json::Null)];
        played.push(director.step_with(Step { dt, events: &events[..2 + usize::from(number % 30 == 9)] }, &mut wall));
    }
    let end = played[79].time;
    let lines = project.trace(&format!("--input play.jsonl --fps 200 --to {}", end + 0.001));
    for reply in &played {
        let again = view(&lines[(reply.time * 200.0).round() as usize]);
        near(&again["position"], &reply.main().unwrap().pose.position, 0.0);
        assert!(again["position"][2].as_f64() < Some(3.0));
    }
    let events: Vec<&Json> = lines.iter().flat_map(|line| line["events"].as_array().unwrap()).collect();
    assert_eq!(json!(events), json!(played.iter().flat_map(|reply| &reply.events).collect::<Vec<_>>()));
    assert_eq!((events.len(), project.trace("--input play.jsonl --fps 200").len()), (3, lines.len() - 1));
}

#[test]
fn a_project_in_memory_loads_modules_and_models_from_its_folder() {
    let files = [
        ("film/main.lua", "require('set.hall') scene.camera { position = { scene.find('floor').height, 0, 0 } }"),
        ("film/set/hall.lua", "scene.model { name = 'floor', file = '../floor.obj' }"),
        ("floor.obj", "v 0 0 0\nv 1 0 0\nv 0 7 0\nf 1 2 3"),
    ];
    let director = Director::from_memory("film/main.lua", files, Settings::default()).unwrap();
    assert_eq!(director.camera().pose.position, [7.0, 0.0, 0.0]);
    let fault = Director::from_memory("film/main.lua", files[..2].to_vec(), Settings::default()).err().unwrap();
    assert!(fault.to_string().contains("floor.obj"), "{fault}");
}

#[test]
fn serve_refuses_a_bad_or_oversized_line_and_goes_on() {
    let long = format!("{{\"dt\": 1, \"events\": [{}{{}}]}}", "{},".repeat(400_000));
    let lines = [
        ("\u{feff}{\"dt\": 0.5}\r\n", None),
        ("step", Some("expected")),
        ("{\"dt\": -1}", Some("dt: expected seconds")),
        (&long, Some("over the limit of 1 MiB")),
        (r#"{"dt": 0.25, "events": [{"node": "her", "position": [1, 0, 0]}]}"#, Some("did you mean 'hero'")),
        (r#"{"dt": 0.25}"#, None),
    ];
    let replies = serve(&Project::new(HERO), "", lines.map(|(line, _)| line).join("\n").into());
    assert_eq!((replies.len(), &replies[5]["time"]), (6, &json!(1.0)));
    for (reply, (_, cause)) in replies.iter().zip(lines) {
        let message = reply["error"]["message"].as_str();
        assert!(cause.map_or(message.is_none(), |cause| message.unwrap().contains(cause)), "{message:?}");
    }
}

#[test]
fn serve_asks_the_game_and_outlasts_a_broken_top_level() {
    let project = Project::new(&format!(
        "{HERO}game.on('look', function() game.emit('saw', scene.raycast({{ 0, 0, 0 }}, {{ 0, 0, 9 }}, {{ ignore = hero }}).distance) end)"
    ));
    let input = r#"{"dt": 0.01, "events": [{"event": "look"}]}
        {"hit": {"distance": 2.5, "normal": [0, 0, -1]}}"#;
    let lines = serve(&project, "--host-casts", input.into());
    assert_eq!((&lines[0]["cast"]["to"], &lines[0]["cast"]["ignore"]), (&json!([0.0, 0.0, 9.0]), &json!(["hero"])));
    assert_eq!(lines[1]["events"], json!([{ "emit": "saw", "value": 2.5 }]));

    let lines = serve(&Project::new("\nerror('no')"), "", "{\"dt\": 0.1}\n".repeat(2).into());
    assert_eq!((&lines[0]["error"]["source"], &lines[1]["error"]), (&json!("main.lua:2"), &Json::Null));
}

#[test]
fn sticks_have_a_dead_zone_and_belong_to_their_player() {
    let mut director = hosted(
        "game.on('ask', function() game.emit('is', { input.axis('look').x, input.axis('look', 2).x, input.pad('south', 2) }) end)",
    );
    let tilts = [Input::Axis("look", [0.1, 0.0], 1), Input::Axis("look", [3.0, 0.0], 2), Input::Pad("south", true, 2)];
    step(&mut director, 0.1, &tilts);
    let reply = step(&mut director, 0.1, &[Input::Event("ask", &Json::Null)]);
    assert_eq!(json!(reply.events)[0]["value"], json!([0.0, 1.0, true]));
}
