//! Spoken lines: their ids, voices and subtitles.

use serde_json::{Value as Json, json};
use shotcaller::{Director, Settings, Step};

use crate::harness::{Project, view};

const CAST: &str = "local ann, bob = scene.empty { name = 'ann' }, scene.empty { name = 'bob' } local wide, close = scene.camera { name = 'wide' }, scene.camera { name = 'close' }";

/// Its body begins on line 2.
fn film(body: &str) -> String {
    format!("{CAST} director.sequence('film', function()\n{body}\nend) director.play('film')\n")
}

/// A film in which ann says each of these Lua expressions.
fn saying(texts: &[&str]) -> String {
    film(&texts.iter().map(|text| format!("wait(director.say(ann, {text}))\n")).collect::<String>())
}

/// Half a second of 8-bit silence.
fn recording() -> Vec<u8> {
    let header = b"RIFF\xc4\x0f\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\xa0\x0f\0\0";
    [&header[..], &[128; 4000]].concat()
}

/// The events of its lines.
fn said(project: &Project) -> Vec<Json> {
    let events = project.trace("").into_iter().flat_map(|line| line["events"].as_array().unwrap().clone());
    events.filter(|event| event["say"].is_string()).collect()
}

fn voices(project: &Project) -> Vec<Json> {
    said(project).iter().map(|line| line["voice"].clone()).collect()
}

/// A project whose first line was recorded as `before` had it, and which now has `after`. With it comes that line's id.
fn edited(before: &[&str], after: &[&str]) -> (Project, String) {
    let project = Project::new(&saying(before));
    let id = said(&project)[0]["say"].as_str().unwrap().to_owned();
    project.write(&format!("voices/{id}.wav"), recording());
    project.write("main.lua", saying(after));
    (project, id)
}

#[test]
fn a_voice_and_a_cut_follow_a_mended_typo() {
    for (before, after) in [
        ("'Who goes their?'", "'Who goes there?'"),
        ("'Who goes there, so lat at night?'", "'Who goes there, so late at night?'"),
        ("'Who goes there, so laet at night?'", "'Who goes there, so late at night?'"),
        ("'Who goes their, so late at night'", "'Who goes there, so late at night?'"),
        ("'Whogoes there now?'", "'Who goes there now?'"),
        ("'no'", "'No'"),
        ("'Its \"late\"'", "'It\\'s \"late\"'"),
        ("'Ou étais-tu ?'", "[[Où étais-tu ?]]"),
        ("'Кто там идёд?'", "'Кто там идёт?'"),
        ("'Welcom home, ' .. bob.name", "'Welcome home, ' .. bob.name"),
        ("('You ow me %d coins'):format(3)", "('You owe me %d coins'):format(3)"),
    ] {
        let (project, id) = edited(&[before], &[after]);
        let edit = format!("director.edit('film', {{ {{ at = '{id}', offset = 0.25, camera = close }} }})");
        project.write("main.lua", saying(&[after]) + &edit);
        assert_eq!(voices(&project), [format!("voices/{id}.wav")], "{after}");
        assert_eq!(view(&project.at("0.3"))["camera"], "close", "{after}");
        let told = project.succeeds("export main.lua -o shots.csv").stderr + &project.succeeds("trace main.lua").stderr;
        assert!(told.contains("main.lua:2") && told.contains(&id), "{told}");
        assert_eq!(project.succeeds("voices main.lua").stdout, "", "{after}");
    }
}

#[test]
fn a_voice_follows_a_typo_in_its_actors_name_and_is_not_given_to_another_actor() {
    let script = |name: &str| film(&format!("wait(director.say(scene.empty {{ name = '{name}' }}, 'Halt!'))"));
    let project = Project::new(&script("Old Gaurd"));
    let file = format!("voices/{}.wav", said(&project)[0]["say"].as_str().unwrap());
    project.write(&file, recording());
    project.write("main.lua", script("Old Guard"));
    assert_eq!(voices(&project), [&*file]);
    project.write("main.lua", script("sentry"));
    assert!(project.fails("export main.lua -o lines.srt").contains(&file));
    project.write("main.lua", script("Old Guard") + "local later = 'Old Gaurd'");
    assert!(voices(&project)[0].is_null());
}

#[test]
fn a_backup_of_the_script_does_not_take_a_voice_away_in_silence() {
    let (project, id) = edited(&["'Who goes their?'"], &["'Who goes there?'"]);
    project.write("old/main copy.lua", saying(&["'Who goes their?'"]));
    assert!(project.fails("export main.lua -o lines.srt").contains(&id));
}

#[test]
fn a_line_that_is_said_twice_keeps_its_voice_both_times() {
    let (project, id) = edited(&["'Who goes their?'"; 2], &["'Who goes there?'"; 2]);
    assert_eq!(voices(&project), [0, 1].map(|_| format!("voices/{id}.wav")));
}

#[test]
fn an_edit_that_may_be_more_than_a_typo_fails_and_names_both() {
    let cases: [(&str, &[&str]); 5] = [
        ("'Who goes there, so late?'", &["'Who goes there at this hour?'"]),
        ("'Who who goes there?'", &["'Who goes there?'"]),
        ("'I have got 3 apples.'", &["'I have got 4 apples.'"]),
        ("'No.'", &["'Go.'"]),
        ("'I see a cap.'", &["'I see a cat.'", "'I see a car.'"]),
    ];
    for (before, after) in cases {
        let (project, old) = edited(&[before], after);
        let lines = said(&project);
        assert!(lines.iter().all(|line| line["voice"].is_null()), "{before}");
        for command in ["render main.lua -o mix.wav", "export main.lua -o lines.srt", "voices main.lua"] {
            let told = project.fails(command);
            assert!(told.contains(&old) && told.contains(lines[0]["say"].as_str().unwrap()), "{command}: {told}");
        }
        project.write("main.lua", saying(&[&format!("{}, {{ id = '{old}' }}", after[0])]));
        assert_eq!(voices(&project), [format!("voices/{old}.wav")]);
    }
}

#[test]
fn a_line_never_gets_the_voice_of_another() {
    let cat = "'I see a cat.'";
    let car = "'I see a car.'";
    let untaken = format!("input.down('x') and {cat} or {car}");
    let cases: [(&str, &[&str]); 5] = [
        (cat, &[car, cat]),
        (cat, &[&untaken]),
        (cat, &["'Good night to you all.'"]),
        ("'I love you.'", &["'I hate you.'"]),
        ("'I see a ca' .. 't'", &["'I see a ca' .. ('s'):gsub('s', 'r')"]),
    ];
    for (before, after) in cases {
        let (project, _) = edited(&[before], after);
        assert!(voices(&project)[0].is_null(), "{after:?}");
        assert_eq!(project.succeeds("render main.lua -o mix.wav").stderr, "", "{after:?}");
    }
    let copied = Project::new(&saying(&["'Yes.', { id = 'a' }", "'No.', { id = 'a' }"]));
    copied.write("voices/a.wav", recording());
    assert!(copied.succeeds("trace main.lua").stderr.contains("main.lua:3: \"No.\" has the id 'a'"));
    // Another script shares the folder.
    let (project, _) = edited(&[cat], &[car]);
    project.write("scenes/other.lua", saying(&[cat, "'It is on the roof.'", "'Fetch a ladder.'"]));
    assert!(voices(&project)[0].is_null());
    project.succeeds("render main.lua -o mix.wav");
}

#[test]
fn a_voice_follows_in_a_game_that_gives_its_files_from_memory() {
    let (_, id) = edited(&["'Who goes their?'"], &[]);
    let file = format!("voices/{id}.wav");
    let files = [
        ("main.lua", b"require('scenes.gate')".to_vec()),
        ("scenes/gate.lua", saying(&["'Who goes there?'"]).into_bytes()),
        (&file, recording()),
    ];
    let mut director = Director::from_memory("main.lua", files, Settings::default()).unwrap();
    let reply = director.step(Step { dt: 0.1, ..Step::default() });
    assert_eq!(json!(reply)["sounds"][0]["sound"], file);
}

#[test]
fn voices_speaks_its_own_voices_again_and_never_a_recording() {
    let lines = |first: &str, second: &str| saying(&[&format!("'{first}', {{ id = 'a' }}"), &format!("'{second}'")]);
    let project = Project::new(&lines("Yes.", "Who goes their?"));
    let bytes = |file: &str| std::fs::read(project.path(file)).unwrap();
    let spoken = || project.succeeds("voices main.lua").stdout.lines().count();
    assert_eq!(spoken(), 2);
    let short = bytes("voices/a.wav");
    let mistyped = voices(&project)[1].as_str().unwrap().to_owned();

    // Voices from before there was a list are known by their sound.
    std::fs::remove_file(project.path("voices/scratch.jsonl")).unwrap();
    assert_eq!(spoken(), 0);
    project.write("main.lua", lines("No, never, not on any account.", "Who goes there?"));
    assert!(project.succeeds("trace main.lua").stderr.contains("voices/a.wav says \"Yes.\""));
    assert_eq!([spoken(), spoken()], [2, 0]);
    assert!(bytes("voices/a.wav").len() > 2 * short.len() && !project.path(&mistyped).exists());
    assert_eq!(project.succeeds("trace main.lua").stderr, "");

    // A recording in another format comes before the scratch voice. The reader goes by a file's bytes, not its name.
    project.write("voices/a.ogg", recording());
    assert_eq!(voices(&project)[0], "voices/a.ogg");
    std::fs::remove_file(project.path("voices/a.ogg")).unwrap();

    let mut touched = bytes("voices/a.wav");
    touched[1000] ^= 1;
    project.write("voices/a.wav", &touched);
    project.write("main.lua", lines("Perhaps.", "Who goes there?"));
    assert!(spoken() == 0 && bytes("voices/a.wav") == touched);
}

#[test]
fn lines_that_overlap_all_show_and_each_is_judged_by_its_own_length() {
    let project = Project::new(&film(
        "director.say(ann, 'We cross at the ford below the mill.', { seconds = 2 }) wait(0.25)
         director.say(bob, 'No.', { seconds = 0.5 }) wait(2)
         director.subtitle('One', 2) wait(1) wait(director.subtitle('Two', 1))",
    ));
    let ford = "We cross at the ford below the mill.";
    let shown = ["0.1", "0.5", "1", "3.5"].map(|time| project.at(time)["subtitle"].clone());
    assert_eq!(shown, [ford, &format!("{ford}\nNo."), ford, "Two"]);
    project.succeeds("check main.lua");

    project.succeeds("export main.lua -o lines.srt");
    let cues = format!(
        "{ford}\n\n2\n00:00:00,250 --> 00:00:00,750\n{ford}\nNo.\n\n3\n00:00:00,750 --> 00:00:02,000\n{ford}\n\n"
    );
    assert!(project.read("lines.srt").contains(&cues), "{}", project.read("lines.srt"));
    project.succeeds("export main.lua -o shots.csv");
    assert!(project.read("shots.csv").contains(&format!("\"ann: {ford}\nbob: No.\nOne\nTwo\"")));

    project.write("main.lua", project.read("main.lua").replace("'No.'", "'No, the river is too high.'"));
    assert!(project.run("check main.lua").stdout.starts_with("main.lua:3: subtitle_too_fast from 0.25 to 0.75 s"));
}
