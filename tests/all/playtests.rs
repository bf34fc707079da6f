//! Recording a game, and replaying it.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value as Json, json};
use shotcaller::{Director, Input, Settings, Step};

use crate::harness::{Project, near, view};

const HERO: &str =
    "local hero = scene.empty { name = 'hero' } local camera = scene.camera { aim = hero, position = { 0, 1, 5 } }\n";
const REPLAY: &str = "--input play.jsonl";

/// A game that records to play.jsonl, and writes storage.
fn game_with(project: &Project, mut settings: Settings) -> Director {
    settings.writes_storage = true;
    let mut director = Director::load(project.path("main.lua"), settings).unwrap();
    director.record(project.path("play.jsonl")).unwrap();
    director
}

fn game(project: &Project) -> Director {
    game_with(project, Settings::default())
}

/// Steps of 0.02 s, with the hero at `x`.
fn play(game: &mut Director, steps: usize, x: f64) {
    let hero = Input::Place { node: "hero", position: Some([x, 0.0, 0.0]), rotation: None };
    for _ in 0..steps {
        game.step(Step { dt: 0.02, events: &[hero] });
    }
}

fn hero_x(project: &Project, recording: &str) -> Vec<f64> {
    let lines = project.trace(&format!("--input {recording} --fps 50 --from 0.02 --node hero"));
    lines.iter().map(|line| line["nodes"]["hero"]["position"][0].as_f64().unwrap()).collect()
}

#[test]
fn each_earlier_playtest_is_kept_under_a_number() {
    let project = Project::new(HERO);
    for x in [1.0, 2.0, 3.0] {
        play(&mut game(&project), 3, x);
    }
    let kept = ["play.1.jsonl", "play.2.jsonl", "play.jsonl"].map(|name| hero_x(&project, name));
    assert_eq!(kept, [[1.0; 2], [2.0; 2], [3.0; 2]]);
}

#[test]
fn two_games_at_once_each_have_a_whole_file() {
    let project = Project::new(HERO);
    let mut first = game(&project);
    play(&mut first, 1, 1.0);
    let mut second = game(&project);
    for _ in 0..5 {
        play(&mut first, 1, 1.0);
        play(&mut second, 1, 2.0);
    }
    assert_eq!(hero_x(&project, "play.1.jsonl"), [1.0; 5]);
    assert_eq!(hero_x(&project, "play.jsonl"), [2.0; 4]);
}

#[test]
fn games_that_start_together_lose_no_recording() {
    let project = Project::new(HERO);
    std::thread::scope(|scope| {
        for x in 0..8 {
            let project = &project;
            scope.spawn(move || play(&mut game(project), 2, x.into()));
        }
    });
    let names = (1..8).map(|number| format!("play.{number}.jsonl")).chain(["play.jsonl".into()]);
    let mut places: Vec<f64> = names.flat_map(|name| hero_x(&project, &name)).collect();
    places.sort_by(f64::total_cmp);
    assert_eq!(places, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
}

#[test]
fn a_file_that_is_no_recording_stays_where_it_is() {
    let project = Project::new(HERO);
    project.write("scores.jsonl", "{\"user\": \"ann\"}\n");
    assert!(project.fails("serve main.lua --record-input scores.jsonl").contains("is not replaced"));
    assert_eq!(project.read("scores.jsonl"), "{\"user\": \"ann\"}\n");
}

#[test]
fn a_recording_that_begins_too_late_leaves_the_earlier_one_alone() {
    let project = Project::new(HERO);
    let mut game = game(&project);
    play(&mut game, 2, 1.0);
    assert!(game.record(project.path("play.jsonl")).unwrap_err().to_string().contains("before the first step"));
    assert!(!project.path("play.1.jsonl").exists());
}

#[test]
fn a_last_line_may_be_cut_anywhere_but_no_other() {
    let project = Project::new(HERO);
    let mut game = game(&project);
    play(&mut game, 5, 1.0);
    game.step(Step { dt: 0.02, events: &[Input::Game("é", &json!("é"))] });
    let whole = project.read("play.jsonl");
    let last_step = whole.find("{\"t\": 0.1066").unwrap();
    for length in last_step..whole.len() {
        project.write("cut.jsonl", &whole.as_bytes()[..length]);
        assert_eq!(hero_x(&project, "cut.jsonl")[..4], [1.0; 4], "at {length} bytes");
    }
    project.write("cut.jsonl", format!("{}\n{{\"t\": 9, \"dt\": 1}}\n", &whole[..whole.len() - 5]));
    let line = whole.lines().count();
    assert!(project.fails("trace main.lua --input cut.jsonl").contains(&format!("cut.jsonl:{line}")));

    project.write("cut.jsonl", [whole.as_bytes(), &[0; 99]].concat());
    assert_eq!(hero_x(&project, "cut.jsonl").len(), 5);
    project.write("cut.jsonl", format!("{whole}{{\"t\": 9, \"dt\": 1,}}"));
    assert!(project.fails("trace main.lua --input cut.jsonl").contains("trailing comma"));

    project.write("typed.jsonl", "{\"t\": 0, \"scroll\": 1}\n{\"t\": 1, \"scroll\": 1");
    assert!(project.fails("trace main.lua --at 0 --input typed.jsonl").contains("typed.jsonl:2"));
}

/// It has 10 MB, and so is read from the disk a piece at a time.
#[test]
fn a_large_recording_gives_every_step_in_any_order_and_names_a_bad_line() {
    let project = Project::new("for n = 1, 50 do scene.empty { name = 'a' .. n } end");
    let names: Vec<String> = (1..=50).map(|number| format!("a{number}")).collect();
    let mut game = game(&project);
    for step in 1..=3000 {
        let position = Some([f64::from(step), 0.1234567890123, 0.0]);
        let events: Vec<Input> = names.iter().map(|node| Input::Place { node, position, rotation: None }).collect();
        game.step(Step { dt: 0.005, events: &events });
    }
    let whole = project.read("play.jsonl");
    assert!(whole.len() > 8 << 20);
    let mut lines: Vec<&str> = whole.lines().collect();
    lines.rotate_left(40_000);
    project.write("shuffled.jsonl", lines.join("\r\n"));
    for name in ["play.jsonl", "shuffled.jsonl"] {
        let traced = project.trace(&format!("--input {name} --fps 200 --node a1 --node a50"));
        assert_eq!(traced.len(), 3000);
        for (step, line) in (0..).zip(&traced) {
            let places = json!([line["nodes"]["a1"]["position"][0], line["nodes"]["a50"]["position"][0]]);
            near(&places, &[step.into(); 2], 0.0);
        }
    }
    let number = 1 + whole.lines().position(|line| line.contains("[2000.0,")).unwrap();
    project.write("play.jsonl", whole.replacen("[2000.0,", "[oops,", 1));
    assert!(project.fails("trace main.lua --input play.jsonl --at 14").contains(&format!("play.jsonl:{number}:")));
}

#[test]
fn a_replay_reads_the_storage_that_the_game_began_with_and_writes_none() {
    let project = Project::new(
        "local camera = scene.camera { fov = storage.load('./lens.json').fov }
        local is_new = storage.load('seen.json') == nil
        storage.save('seen.json', {})
        require('game').on('zoom', function()
          storage.save('lens.json', { fov = storage.load('lens.json').fov - 10 })
          camera.fov = storage.load('lens.json').fov + storage.load('late.json').more + (is_new and 1 or 0)
        end)",
    );
    project.write("lens.json", r#"{"fov": 70}"#);
    project.write("late.json", r#"{"more": 4}"#);
    let mut game = game(&project);
    game.step(Step { dt: 0.5, events: &[] });
    assert_eq!(game.step(Step { dt: 0.5, events: &[Input::Event("zoom", &Json::Null)] }).views[0].fov.round(), 65.0);

    project.write("lens.json", r#"{"fov": 20}"#);
    project.write("late.json", r#"{"more": 0}"#);
    let lenses: Vec<Json> =
        project.trace(&format!("{REPLAY} --fps 4")).iter().map(|line| view(line)["fov"].clone()).collect();
    near(&json!(lenses), &[70.0, 70.0, 70.0, 65.0], 1e-9);
    assert_eq!(project.read("lens.json"), r#"{"fov": 20}"#);
}

#[test]
fn a_recording_holds_its_seed_sequence_and_size_unless_options_overrule_them() {
    let project = Project::new(
        "scene.camera { fov = math.random(20, 120), position = { director.main.size[1], 0, 0 } }
        for _, name in ipairs { 'a', 'b' } do director.sequence(name, function() wait(9) end) end",
    );
    let mut settings = Settings::default();
    settings.seed = u64::MAX - 6;
    settings.sequence = Some("b".into());
    settings.size = [90, 160];
    let played = game_with(&project, settings).step(Step { dt: 1.0, events: &[] });
    let line = project.at(&format!("0.5 {REPLAY}"));
    assert_eq!(line["sequence"], "b");
    near(&json!([view(&line)["fov"], view(&line)["position"][0]]), &[played.views[0].fov, 90.0], 0.0);

    let other = project.at(&format!("0.5 {REPLAY} --seed 0 --sequence a"));
    assert!(other["sequence"] == "a" && view(&other)["fov"] != view(&line)["fov"], "{other}");
}

#[test]
fn an_error_that_the_game_did_not_have_fails_each_command() {
    let project = Project::new(HERO);
    play(&mut game(&project), 25, 1.0);
    // The second comes after the last frame, in the game's very last tick.
    for limit in ["0.2", "0.499"] {
        project.write(
            "main.lua",
            format!("{HERO}director.on('update', function() assert(time.now < {limit}, 'lost') end)"),
        );
        for words in ["trace", "check", "export -o out.chan", "export -o out.csv", "render -o out%d.png --size 8x8"] {
            let said = project.fails(&format!("{words} main.lua {REPLAY}"));
            assert!(said.contains("main.lua:2: lost"), "{words}: {said}");
        }
    }
    assert_eq!(project.path("").read_dir().unwrap().count(), 2);

    project.write("main.lua", HERO.replace("'hero'", "'heroine'"));
    assert!(project.fails(&format!("trace main.lua {REPLAY}")).contains("unknown node 'hero'"));
}

#[test]
fn a_replay_goes_on_after_the_games_own_error_but_not_after_one_like_it() {
    let guard = "director.on('update', function() assert(time.now < 0.2) end)\n";
    let project = Project::new(&format!("{HERO}{guard}"));
    let mut command = project.command("serve main.lua --record-input play.jsonl");
    let mut game = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let step = "{\"dt\": 0.1, \"events\": [{\"node\": \"ghost\", \"position\": [0, 0, 0]}]}\n";
    game.stdin.take().unwrap().write_all(step.repeat(5).as_bytes()).unwrap();
    assert!(game.wait_with_output().unwrap().status.success());
    assert_eq!(project.read("play.jsonl").matches("\"error\"").count(), 2);

    let moved = format!("-- A comment.\n{HERO}scene.empty {{ name = 'ghoul' }}\n{guard}");
    project.write("main.lua", &moved);
    let said = project.succeeds(&format!("trace main.lua {REPLAY}")).stderr;
    assert!(said.contains("note: the game went on after this: main.lua:4"), "{said}");
    project.write("main.lua", moved + &guard.replace("0.2", "0.3"));
    assert!(project.fails(&format!("trace main.lua {REPLAY}")).contains("error: main.lua:5"));
}

#[test]
fn a_playtest_of_the_first_release_replays() {
    let project = Project::new(&format!("{HERO}storage.save('a.json', {{}})"));
    let recorded = r#"{"t": 0.0, "dt": 0.0}
{"t": 0.0, "size": [1280,720]}
{"t": 0.006666666666666667, "node": "hero", "position": [1.0,0.0,0.0]}
{"t": 0.006666666666666667, "node": "ghost", "position": [1.0,0.0,0.0]}
{"t": 0.02, "dt": 0.02}
{"t": 0.02666666666666667, "node": "hero", "position": [2.0,0.0,0.0]}
{"t": 0.04, "dt": 0.02}
{"t": 0.06, "dt": 0.02}
{"t": 0.06666666666666667, "node": "he"#;
    project.write("play.jsonl", recorded);
    assert_eq!(hero_x(&project, "play.jsonl"), [1.0, 2.0]);
    assert!(!project.path("a.json").exists());
    game(&project);
    assert_eq!(project.read("play.1.jsonl"), recorded);
}

#[test]
fn a_player_of_cutscenes_records_what_is_left_after_it_goes_back() {
    let project = Project::new(HERO);
    let mut player = game(&project);
    for x in [1.0, 2.0, 3.0] {
        player.teleport("hero", [x, 0.0, 0.0]).unwrap();
        player.advance(1.0).unwrap();
    }
    player.seek(0.5).unwrap();
    player.teleport("hero", [9.0, 0.0, 0.0]).unwrap();
    player.advance(0.1).unwrap();
    for (time, x) in [(0.25, 1.0), (0.75, 9.0), (5.0, 9.0)] {
        near(&project.at(&format!("{time} {REPLAY} --node hero"))["nodes"]["hero"]["position"][0], &[x], 0.0);
    }
}
