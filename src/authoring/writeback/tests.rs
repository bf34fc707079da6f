//! Patches of real files, from the run that finds a line to the text that is written.

use std::path::Path;
use std::time::Duration;

use super::*;
use crate::engine::error::Result;
use crate::engine::input::Owner;
use crate::engine::script::{Launch, SourceMap};
use crate::engine::value::Value;

fn literal(text: &str) -> Literal {
    Literal::parse(text).unwrap()
}

/// Runs a script, and gives the text that a patch of it makes.
fn patched(script: &str, plan: impl FnOnce(&mut Writer, &SourceMap) -> Result<Patch>) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.lua"), script).unwrap();
    let launch = Launch::of(folder.path()).unwrap();
    let check = PatchCheck::of(&launch, None).unwrap();
    plan(&mut Writer::new(&launch.assets), check.source_maps("").last().unwrap()).map(|patch| patch.after)
}

fn changed(script: &str, changes: &[(&str, Change)]) -> String {
    let changes: Vec<_> = changes.iter().map(|(path, change)| (path.to_string(), change.clone())).collect();
    patched(script, |writer, source_map| {
        writer.plan(source_map, source_map.find(&Owner::Node("it".into())).unwrap(), &changes)
    })
    .unwrap()
}

#[test]
fn a_gesture_changes_only_the_numbers_that_differ_and_adds_fields_as_their_neighbours_lie() {
    let changes = [("position", "{ 1, 2.5, 3 }"), ("fov", "30"), ("roll", "2")]
        .map(|(path, it)| (path, Change::Adjust(literal(it))));
    assert_eq!(
        changed("scene.camera {\r\n\tname = 'it',\r\n\tposition = vec3(1.0,2,3) -- high\r\n}", &changes),
        "scene.camera {\r\n\tname = 'it',\r\n\tposition = vec3(1.0,2.5,3), -- high\r\n\tfov = 30,\r\n\troll = 2\r\n}"
    );
}

#[test]
fn a_point_is_added_and_removed_on_one_line_or_on_its_own() {
    let add = [("points.1", Change::InsertAfter(literal("{ 5, 5, 5 }")))];
    let remove = [("points.2", Change::Remove)];
    for gap in [" ", "\n  "] {
        let path = |middle: &str| {
            format!("scene.path {{ name = 'it', points = {{{gap}{{ 0, 0, 0 }},{middle}{gap}{{ 9, 0, 0 }},{gap}}} }}")
        };
        let short = path("");
        let long = path(&format!("{gap}{{ 5, 5, 5 }},"));
        assert_eq!(changed(&short, &add), long);
        assert_eq!(changed(&long, &remove), short);
    }
}

#[test]
fn a_length_of_time_is_found_in_a_wait_in_a_call_or_nowhere() {
    let retimed = |body: &str, index: usize| {
        let wrap = |body: &str| format!("local a = scene.box {{}} director.sequence('s', function() {body} end)");
        let after = patched(&wrap(body), |writer, source_map| {
            writer.set_length(&source_map.timings, &source_map.timings[index], "7")
        });
        after.map(|after| after[wrap("").len() - 5..after.len() - 5].to_owned()).map_err(|error| error.to_string())
    };
    assert_eq!(retimed("wait(1) wait(1)", 1).unwrap(), "wait(1) wait(7)");
    assert_eq!(retimed("wait(director.fade(1, 1))", 0).unwrap(), "wait(director.fade(1, 7))");
    assert_eq!(retimed("local beat = 2 wait(beat)", 0).unwrap(), "local beat = 7 wait(beat)");
    assert_eq!(retimed("wait(director.say(a, 'Hi'))", 0).unwrap(), "wait(director.say(a, 'Hi', { seconds = 7 }))");
    assert!(retimed("wait(1 + 1)", 0).unwrap_err().starts_with("main.lua:1: its length is computed"));
    assert!(retimed("for _ = 1, 2 do wait(1) end", 0).unwrap_err().contains("runs 2 times"));
}

#[test]
fn a_patch_and_its_undoing_leave_someone_elses_text_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.lua");
    let link = folder.path().join("link.lua");
    std::fs::write(&path, "\u{feff}scene.camera { fov = 40.5 }").unwrap();
    std::fs::hard_link(&path, &link).unwrap();
    let launch = Launch::of(folder.path()).unwrap();
    let check = PatchCheck::of(&launch, None).unwrap();
    let source_map = check.source_maps("").next().unwrap();
    let patch = Writer::new(&launch.assets)
        .plan(source_map, &source_map.constructor_calls[0], &[("fov".into(), Change::Set(literal("9")))])
        .unwrap();
    patch.write().unwrap();
    assert_eq!(std::fs::read_to_string(link).unwrap(), "\u{feff}scene.camera { fov = 9 }");
    std::fs::write(&path, "-- mine\nscene.camera { fov = 9 }").unwrap();
    assert!(patch.reversed().write().unwrap_err().to_string().contains("has changed"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "-- mine\nscene.camera { fov = 9 }");
}

#[test]
fn a_script_in_utf16_is_not_rewritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.lua");
    let bytes: Vec<u8> = "\u{feff}scene.camera { fov = 40 }".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(&path, &bytes).unwrap();
    let launch = Launch::of(folder.path()).unwrap();
    let check = PatchCheck::of(&launch, None).unwrap();
    let source_map = check.source_maps("").next().unwrap();
    let changes = [("fov".into(), Change::Set(literal("9")))];
    let patch = Writer::new(&launch.assets).plan(source_map, &source_map.constructor_calls[0], &changes).unwrap();
    assert!(patch.write().unwrap_err().to_string().contains("save the file as UTF-8"));
    assert_eq!(std::fs::read(path).unwrap(), bytes);
}

/// The dotted path of each number in a table of options.
fn numbers_in(value: &Value, path: String, found: &mut Vec<(String, f64)>) {
    let below = |key: &str| format!("{path}.{key}").trim_start_matches('.').to_owned();
    match value {
        Value::Record(fields) => {
            for (key, field) in fields {
                numbers_in(field, below(key), found);
            }
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                numbers_in(item, below(&(index + 1).to_string()), found);
            }
        }
        other => {
            if let Some(number) = other.as_number() {
                found.push((path, number));
            }
        }
    }
}

#[test]
fn in_any_example_a_written_number_arrives_and_no_other_byte_changes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/examples");
    let mut scripts: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    scripts.retain(|path| path.extension().is_some_and(|it| it == "lua"));
    scripts.sort();
    let mut random = fastrand::Rng::with_seed(1);
    let mut written = 0;
    let top_level = |launch: &Launch| {
        PatchCheck::of(launch, Some(Duration::ZERO)).map(|it| it.source_maps("").next().unwrap().clone())
    };
    for script in scripts {
        let launch = Launch::of(&script).unwrap();
        // It holds the models, so that they are read once.
        let _held = crate::engine::playback::Playback::start(launch.silent(), Vec::new());
        let source_map = top_level(&launch).unwrap();
        let mut writer = Writer::new(&launch.assets);
        let mut choices = Vec::new();
        for (index, made) in source_map.constructor_calls.iter().enumerate() {
            let mut found = Vec::new();
            numbers_in(&made.options, String::new(), &mut found);
            found.retain(|(path, _)| writer.check_writable(&source_map, made, path).is_ok());
            choices.extend(found.into_iter().map(|(path, number)| (index, path, number)));
        }
        for (index, path, number) in random.choose_multiple(choices, 6) {
            let new = format!("{:.4}", number * 0.9871 + 0.0013);
            let patch = writer
                .plan(&source_map, &source_map.constructor_calls[index], &[(path.clone(), Change::Set(literal(&new)))])
                .unwrap();
            let before = launch.assets.text_if_present(&patch.file).unwrap().unwrap();
            let (head, tail) = patch.after.split_once(&new).unwrap();
            let old = before.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
            assert_eq!(old.and_then(|old| old.parse().ok()), Some(number), "{path} in {}", script.display());
            // Some numbers must be whole, and then the script refuses the new one.
            let Ok(after) =
                top_level(&Launch { assets: launch.assets.with_text(&patch.file, &patch.after), ..launch.clone() })
            else {
                continue;
            };
            let mut found = Vec::new();
            numbers_in(&after.constructor_calls[index].options, String::new(), &mut found);
            assert!(found.contains(&(path, new.parse().unwrap())), "{new} in {}", script.display());
            written += 1;
        }
    }
    assert!(written > 100, "only {written} values were written");
}
