//! No command replaces a file that it was not asked to.

use std::process::Stdio;

use serde_json::Value as Json;

use crate::harness::{Project, near, repository, view};

const FILM: &str = "scene.box {}
    local a = scene.camera { name = 'a', position = { 0, 1, 5 }, fov = 40 }
    local b = scene.camera { name = 'b', position = { 1, 1, 5 }, fov = 50 }
    director.sequence('s', function()
      director.cut(a) wait(director.subtitle('One', 0.25))
      director.cut(b) wait(0.25)
    end) director.play('s')\n";
const SCENE: &str = "export main.lua --scene -o scene.glb";
const TIMELINE: &str = "render main.lua -o cut.otio --size 32x18 --quality draft";

/// Checks that a command is refused with a file's name, and leaves that as it was.
#[track_caller]
fn assert_not_replaced(project: &Project, file: &str, command: &str) {
    let before = std::fs::read(project.path(file)).unwrap();
    let said = project.fails(command);
    assert!(said.contains(&format!("{file}: ")) && said.contains("is not replaced"), "{said}");
    assert!(std::fs::read(project.path(file)).unwrap() == before, "{file} has changed");
}

/// Changes a file's last byte, and so not its length.
fn retouch(project: &Project, file: &str) {
    let mut bytes = std::fs::read(project.path(file)).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    project.write(file, bytes);
}

#[test]
fn a_file_that_comes_with_an_output_replaces_only_shotcallers_own_unchanged_one() {
    for (file, command) in [("scene.py", SCENE), ("cut/lines.srt", TIMELINE), ("cut/010.mov", TIMELINE)] {
        let project = Project::new(FILM);
        project.write(file, "made by hand");
        assert_not_replaced(&project, file, command);
        assert!(!project.path("scene.glb").exists() && !project.path("cut.otio").exists());

        std::fs::remove_file(project.path(file)).unwrap();
        project.succeeds(command);
        let first = std::fs::read(project.path(file)).unwrap();
        std::fs::remove_file(project.path("cut.otio")).ok();
        project.write("main.lua", FILM.replace("40", "30").replace("One", "Two"));
        project.succeeds(command);
        assert!(std::fs::read(project.path(file)).unwrap() != first);

        retouch(&project, file);
        assert_not_replaced(&project, file, command);
    }
}

#[test]
fn what_a_timeline_no_longer_has_is_deleted_unless_the_user_has_changed_it() {
    let project = Project::new(FILM);
    project.succeeds(TIMELINE);
    retouch(&project, "cut/lines.srt");
    project.write("main.lua", FILM.replace("director.cut(b)", "").replace("director.subtitle('One', 0.25)", "0.25"));
    project.succeeds(TIMELINE);
    assert!(project.path("cut/lines.srt").exists() && !project.path("cut/020.mov").exists());
}

#[test]
fn a_timeline_of_the_first_release_is_rendered_again_in_its_place() {
    let project = Project::new(FILM);
    project.succeeds(TIMELINE);
    std::fs::remove_file(project.path("cut/.shotcaller-written.json")).unwrap();
    project.write("main.lua", FILM.replace("40", "30"));
    assert!(project.succeeds(TIMELINE).stderr.contains("drew 1 of 2 shots"));
}

#[test]
fn a_scene_of_the_first_release_is_exported_again_unless_its_script_was_changed() {
    let project = Project::new(FILM);
    for _ in 0..2 {
        project.succeeds(SCENE);
        std::fs::remove_file(project.path(".shotcaller-written.json")).unwrap();
    }
    project.write("scene.py", project.read("scene.py") + "print('mine')\n");
    assert_not_replaced(&project, "scene.py", SCENE);
}

#[test]
#[cfg(target_os = "linux")]
fn another_build_of_the_program_draws_each_shot_again() {
    let project = Project::new(FILM);
    project.succeeds(TIMELINE);
    // A shell makes the copy, since a file that this process has had open for writing may be too busy to run.
    let mut shell = std::process::Command::new("sh");
    let script = format!("cp \"$0\" other && echo >> other && ./other {TIMELINE}");
    let output = shell.current_dir(project.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_shotcaller")]).output();
    let said = String::from_utf8(output.unwrap().stderr).unwrap();
    assert!(said.contains("drew 2 of 2 shots"), "{said}");
}

#[test]
fn an_edl_is_the_same_with_any_handles() {
    let project = Project::new(FILM);
    project.succeeds(&format!("{TIMELINE} --handles 3"));
    let edl = |option: &str| {
        project.succeeds(&format!("export main.lua -o cut.edl {option}"));
        project.read("cut.edl")
    };
    let default = edl("");
    assert_eq!(edl("--handles 3"), default);
    assert_eq!(edl("--handles 0"), default);
}

#[test]
fn an_output_never_replaces_a_file_that_only_other_code_loads() {
    for loader in [
        "director.sequence('later', function() wait(2) scene.model { file = 'pr' .. 'op.glb' } end)",
        "director.sequence('later', function(given) wait(given.seconds) scene.model { file = 'prop.glb' } end)",
        "director.on('update', function() if input.pressed('p') then scene.model { file = './prop.glb' } end end)",
    ] {
        let project = Project::new(&format!("{FILM}{loader}"));
        project.write("prop.glb", std::fs::read(repository().join("assets/models/car.glb")).unwrap());
        assert_not_replaced(&project, "prop.glb", "export main.lua -o prop.glb");
    }
}

#[test]
fn a_missing_take_or_cue_is_an_error_that_leaves_no_output() {
    let follow =
        "scene.camera {}:follow(scene.path { points = { { 0, 0, 0 }, { 9, 0, 0 } } }, { take = 'flihgt.json' })";
    let edit = "director.edit('s', { { at = 0, camera = a }, { at = 'farewell', camera = b } })";
    let cases = [
        (follow.to_owned(), "flihgt.json", "--to 0.25"),
        (FILM.replace("director.cut(b)", follow), "flihgt.json", ""),
        (format!("{FILM}{edit}"), "farewell", ""),
        (format!("{FILM}{edit}"), "farewell", "--to 0.25"),
    ];
    for (script, name, range) in cases {
        let project = Project::new(&script);
        for output in ["a.chan", "a.edl", "a.glb --scene", "a%d.png", "a.gif", "a.wav", "a.otio", "a.png --storyboard"]
        {
            let verb =
                if ["chan", "edl", "glb"].iter().any(|ending| output.contains(ending)) { "export" } else { "render" };
            let said = project.fails(&format!("{verb} main.lua --size 32x18 -o {output} {range}"));
            assert!(said.starts_with("error: main.lua:") && said.contains(name), "{output}: {said}");
            assert_eq!(project.path("").read_dir().unwrap().count(), 1, "{output}");
        }
        if range.is_empty() {
            assert!(project.succeeds("trace main.lua").stderr.contains(name), "in a trace it is a note");
        }
    }
}

#[test]
fn a_gltf_camera_is_orthographic_only_if_every_frame_is() {
    let assert_exports = |project: &Project, kind: &str, has_note: bool| {
        let notes = project.succeeds("export main.lua -o out.gltf").stderr;
        let gltf: Json = serde_json::from_str(&project.read("out.gltf")).unwrap();
        assert_eq!(gltf["cameras"][0]["type"], kind);
        assert_eq!(notes.contains("at 0.00 s: glTF cannot hold an orthographic"), has_note, "{notes}");
    };
    let first_is_orthographic = FILM.replace("fov = 40", "orthographic = true");
    let both_are_orthographic = first_is_orthographic.replace("fov = 50", "orthographic = true");
    assert_exports(&Project::new(&both_are_orthographic), "orthographic", false);
    let project = Project::new(&first_is_orthographic);
    assert_exports(&project, "perspective", true);
    project.write("main.lua", "local it = scene.model { file = 'out.gltf' } it:play() director.cut(it.cameras[1])");
    near(&view(&project.at("0.4"))["fov"], &[50.0], 1e-3);
}

#[test]
fn of_many_sets_at_once_each_is_in_the_file() {
    let script =
        |fov: u32| (0..8).map(|n| format!("scene.camera {{ name = 'c{n}', fov = {fov} }}\n")).collect::<String>();
    let project = Project::new(&script(40));
    for fov in 41..46 {
        let start = |n| project.command(&format!("set main.lua c{n} fov {fov}")).stderr(Stdio::null()).spawn().unwrap();
        let all: Vec<_> = (0..8).map(start).collect();
        assert!(all.into_iter().all(|mut set| set.wait().unwrap().success()));
        assert_eq!(project.read("main.lua"), script(fov));
    }
    assert_eq!(project.path("").read_dir().unwrap().count(), 1);
}

/// The names in `data/`, with numbered backups in their order.
fn stored(project: &Project) -> Vec<String> {
    let mut names: Vec<String> = project
        .path("data")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort_by_key(|name| (name.len(), name.clone()));
    names
}

#[test]
fn storage_keeps_one_backup_for_each_run_and_deletes_only_its_own_oldest() {
    let project = Project::new(
        "local run = storage.load('data/a.json').run + 1
        director.on('update', function() storage.save('data/a.json', { run = run, now = time.now }) end)",
    );
    project.write("data/a.json", r#"{"run": 0}"#);
    project.write("data/a.2.json", "the user's own");
    project.printed(0.1);
    assert_eq!(stored(&project), ["a.json", "a.2.json", "a.3.json"]);
    assert_eq!(project.read("data/a.3.json"), r#"{"run": 0}"#);

    project.printed(0.1);
    project.write("data/a.4.json", "changed by the user");
    for _ in 3..=14 {
        project.printed(0.1);
    }
    let latest = (7..=16).map(|number| format!("a.{number}.json"));
    let expected: Vec<String> =
        ["a.json", "a.2.json", "a.4.json"].map(String::from).into_iter().chain(latest).collect();
    assert_eq!(stored(&project), expected);
    assert!(project.read("data/a.16.json").contains("\"run\": 13"));
}

#[test]
fn storage_keeps_what_someone_else_wrote_during_the_run() {
    let project = Project::new("director.on('update', function() storage.save('data/a.json', { time.now }) end)");
    let mut settings = shotcaller::Settings::default();
    settings.writes_storage = true;
    let mut director = shotcaller::Director::load(project.path("main.lua"), settings).unwrap();
    director.advance(0.05).unwrap();
    project.write("data/a.json", "[\"mine\"]");
    director.advance(0.05).unwrap();
    director.reload().unwrap();
    director.advance(0.05).unwrap();
    assert_eq!(stored(&project), ["a.json", "a.1.json"]);
    assert_eq!(project.read("data/a.1.json"), "[\"mine\"]");
}
