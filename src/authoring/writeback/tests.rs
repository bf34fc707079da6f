use std::path::Path;
use std::time::Duration;

use super::*;
use crate::engine::input::Owner;
use crate::engine::script::Launch;
use crate::engine::value::Value;

fn literal(text: &str) -> Literal {
    Literal::parse(text).unwrap()
}

/// Runs a script, and gives the text that an edit of it comes to.
fn edited(script: &str, plan: impl FnOnce(&mut Writer, &SourceMap) -> Result<Patch>) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.lua"), script).unwrap();
    let launch = Launch::of(folder.path()).unwrap();
    let trial = PatchCheck::of(&launch, None).unwrap();
    plan(&mut Writer::new(&launch.assets), trial.ledgers().last().unwrap()).map(|edit| edit.after)
}

fn changed(script: &str, changes: &[(&str, Change)]) -> String {
    let changes: Vec<_> = changes.iter().map(|(path, change)| (path.to_string(), change.clone())).collect();
    edited(script, |writer, ledger| writer.plan(ledger, ledger.find(&Owner::Node("it".into())).unwrap(), &changes))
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
    let add = [("points.1", Change::Follow(literal("{ 5, 5, 5 }")))];
    let remove = [("points.2", Change::Remove)];
    for gap in [" ", "\n  "] {
        let path = |middle: &str| {
            format!("scene.path {{ name = 'it', points = {{{gap}{{ 0, 0, 0 }},{middle}{gap}{{ 9, 0, 0 }},{gap}}} }}")
        };
        let short = path("");
        let long = path(&format!("{gap}{{ 5, 5, 5 }},"));
        assert_eq!((changed(&short, &add), changed(&long, &remove)), (long, short));
    }
}

#[test]
fn a_length_of_time_is_found_in_a_wait_in_a_call_or_nowhere() {
    let retimed = |body: &str, index: usize| {
        let wrap = |body: &str| format!("local a = scene.box {{}} director.sequence('s', function() {body} end)");
        let after = edited(&wrap(body), |writer, ledger| writer.retime(&ledger.timed, &ledger.timed[index], "7"));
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
fn an_edit_and_its_undoing_leave_someone_elses_text_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.lua");
    let twin = folder.path().join("twin.lua");
    std::fs::write(&path, "\u{feff}scene.camera { fov = 40.5 }").unwrap();
    std::fs::hard_link(&path, &twin).unwrap();
    let launch = Launch::of(folder.path()).unwrap();
    let trial = PatchCheck::of(&launch, None).unwrap();
    let ledger = trial.ledgers().next().unwrap();
    let edit = Writer::new(&launch.assets)
        .plan(ledger, &ledger.made[0], &[("fov".into(), Change::Set(literal("9")))])
        .unwrap();
    edit.write().unwrap();
    assert_eq!(std::fs::read_to_string(twin).unwrap(), "\u{feff}scene.camera { fov = 9 }");
    std::fs::write(&path, "-- mine\nscene.camera { fov = 9 }").unwrap();
    assert!(edit.reversed().write().unwrap_err().to_string().contains("has changed"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "-- mine\nscene.camera { fov = 9 }");
}

/// The dotted path of each number in a table of options.
fn numbers_in(value: &Value, path: String, found: &mut Vec<(String, f64)>) {
    let below = |key: &str| format!("{path}.{key}").trim_start_matches('.').to_owned();
    match value {
        Value::Record(fields) => fields.iter().for_each(|(key, it)| numbers_in(it, below(key), found)),
        Value::List(items) => {
            (1..).zip(items).for_each(|(n, it): (usize, _)| numbers_in(it, below(&n.to_string()), found))
        }
        other => found.extend(other.as_number().map(|number| (path, number))),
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
    let top_level =
        |launch: &Launch| PatchCheck::of(launch, Some(Duration::ZERO)).map(|it| it.ledgers().next().unwrap().clone());
    for script in scripts {
        let launch = Launch::of(&script).unwrap();
        // It holds the models, so that they are read once.
        let _held = crate::engine::playback::Playback::start(launch.silent(), Vec::new());
        let ledger = top_level(&launch).unwrap();
        let mut writer = Writer::new(&launch.assets);
        let mut choices = Vec::new();
        for (index, made) in ledger.made.iter().enumerate() {
            let mut found = Vec::new();
            numbers_in(&made.options, String::new(), &mut found);
            found.retain(|(path, _)| writer.check(&ledger, made, path).is_ok());
            choices.extend(found.into_iter().map(|(path, number)| (index, path, number)));
        }
        for (index, path, number) in random.choose_multiple(choices, 6) {
            let new = format!("{:.4}", number * 0.9871 + 0.0013);
            let edit =
                writer.plan(&ledger, &ledger.made[index], &[(path.clone(), Change::Set(literal(&new)))]).unwrap();
            let before = launch.assets.text_if_present(&edit.file).unwrap().unwrap();
            let (head, tail) = edit.after.split_once(&new).unwrap();
            let old = before.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
            assert_eq!(old.and_then(|old| old.parse().ok()), Some(number), "{path} in {}", script.display());
            // Some numbers must be whole, and then the script refuses the new one.
            let Ok(after) =
                top_level(&Launch { assets: launch.assets.with_text(&edit.file, &edit.after), ..launch.clone() })
            else {
                continue;
            };
            let mut found = Vec::new();
            numbers_in(&after.made[index].options, String::new(), &mut found);
            assert!(found.contains(&(path, new.parse().unwrap())), "{new} in {}", script.display());
            written += 1;
        }
    }
    assert!(written > 100, "only {written} values were written");
}
