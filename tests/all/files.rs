//! Files as people save them, damaged ones, storage, and the commands' own contracts.

use std::io::Read;

use crate::harness::{Project, near, view};

const CHAN: &str = "1\t0\t1\t5\t0\t10\t0\t40\n2\t1\t1\t5\t0\t20\t0\t40\n";
const INPUT: &str = "{\"t\": 0, \"key\": \"w\", \"down\": true}\n{\"t\": 0.01, \"mouse\": [2, 3]}\n";
const OBJ: &str = "v 0 0 0\nv 3 0 0\nv 3 0 4\nl 1 2 3\n";
const READER: &str =
    "scene.camera { file = 'a.chan', rotation_order = 'zxy' }\nprint(scene.path { file = 'a.obj' }.length)
    director.on('update', function() print(input.down('w'), input.mouse_delta()) end)\n";

#[test]
fn byte_order_marks_line_ends_and_spacing_change_nothing() {
    let habits: [fn(&str) -> String; 6] = [
        str::to_owned,
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| format!("\n\n{}", text.replace('\n', "  \n\n").replace('\t', "   ")),
        |text| text.replace('\n', "\r"),
        |text| text.trim_end().to_owned(),
    ];
    let results = habits.map(|habit| {
        let project = Project::new(&habit(READER));
        project.write("a.chan", habit(CHAN));
        project.write("input.jsonl", habit(INPUT));
        project.write("a.obj", habit(OBJ));
        let done = project.succeeds("trace main.lua --at 0.02");
        done.stdout + &done.stderr
    });
    assert!(
        results.iter().all(|result| *result == results[0] && result.contains("true\tvec3(2, 3, 0)")),
        "{results:#?}"
    );
}

#[test]
fn a_script_and_its_models_may_be_utf16() {
    let trace_with = |encode: fn(&str) -> Vec<u8>| {
        let project = Project::new("");
        project.write("main.lua", encode(READER));
        project.write("a.chan", encode(CHAN));
        project.write("a.obj", encode(OBJ));
        let done = project.succeeds("trace main.lua --at 0.02");
        done.stdout + &done.stderr
    };
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(trace_with(utf16), trace_with(|text| text.into()));
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    let cases: [(&str, &[u8], &str); 6] = [
        ("a.chan", b"1 0 0 0 0 0 0\n2 0,5 0 0 0 0 0\n", "a.chan:2: '0,5' is not a number; write decimals with a point"),
        ("a.chan", b"\xff\xfe1", "a.chan:1: this is not UTF-8"),
        ("a.obj", b"v 0 0 0\nl 1 7\n", "a.obj:2"),
        (
            "input.jsonl",
            b"\n{\"t\": 0, \"key\": \"spase\", \"down\": true}",
            "input.jsonl:2: key: unknown key 'spase'; did you mean 'space'?",
        ),
        (
            "input.jsonl",
            b"{\"t\": 0}\n",
            "input.jsonl:1: an event has a position or a rotation, or else exactly one of",
        ),
        ("input.jsonl", b"{\"t\": 0, \"scroll\": 1}\n\n{\"t\": 1,,}", "input.jsonl:3"),
    ];
    for (name, bytes, words) in cases {
        let project = Project::new(READER);
        project.write("a.chan", CHAN);
        project.write("a.obj", OBJ);
        project.write(name, bytes);
        let said = project.fails("trace main.lua --at 0");
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_model_is_never_fetched_and_a_missing_extension_is_named() {
    let project = Project::new("scene.model { file = 'a.gltf' }");
    let cases = [
        (r#""buffers": [{ "byteLength": 4, "uri": "https://example.invalid/a.bin" }]"#, "https://example.invalid"),
        (r#""extensionsRequired": ["ACME_mesh_folding"]"#, "ACME_mesh_folding"),
        (r#""scenes": [{ "nodes": [0] }], "nodes": [{ "children": [0] }]"#, "a.gltf"),
    ];
    for (part, words) in cases {
        project.write("a.gltf", format!(r#"{{ "asset": {{ "version": "2.0" }}, {part} }}"#));
        let said = project.fails("trace main.lua --at 0");
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn storage_keeps_what_it_replaces_and_writes_only_under_trace_and_run() {
    let project = Project::new(
        "local n = (storage.load('a/b.json') or { 0 })[1] storage.save('a/b.json', { n + 1 }) print(storage.load('a/b.json')[1])",
    );
    assert_eq!(project.succeeds("check main.lua --at 0").stderr, "1\n");
    assert!(!project.path("a").exists());
    assert_eq!([(); 4].map(|()| project.printed(0.0).remove(0)), ["1", "2", "3", "4"]);
    let kept =
        ["b.1", "b.2", "b.3", "b"].map(|name| project.read(&format!("a/{name}.json")).replace(char::is_whitespace, ""));
    assert_eq!(kept, ["[1]", "[2]", "[3]", "[4]"]);
}

#[test]
#[cfg(unix)]
fn storage_never_leaves_the_scripts_folder() {
    let outside = Project::new("");
    outside.write("secret.json", "{}");
    for name in [
        "../x.json".into(),
        "link/x.json".into(),
        "leaf.json".into(),
        "dangling.json".into(),
        outside.path("x.json").display().to_string(),
    ] {
        for call in [format!("storage.save({name:?}, {{}})"), format!("storage.load({name:?})")] {
            let project = Project::new(&call);
            for (link, to) in [("link", ""), ("leaf.json", "secret.json"), ("dangling.json", "x.json")] {
                std::os::unix::fs::symlink(outside.path(to), project.path(link)).unwrap();
            }
            assert!(project.fails("trace main.lua --at 0").contains("script's folder"), "{call}");
        }
    }
    assert_eq!(std::fs::read_dir(outside.path("")).unwrap().count(), 2);
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
    let project = Project::new("");
    let piped = std::process::Stdio::piped;
    let mut child = project.command("trace main.lua --to 99999").stdout(piped()).stderr(piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
    #[cfg(target_os = "linux")]
    {
        let output = project
            .command("trace main.lua --at 0")
            .stdout(std::fs::File::create("/dev/full").unwrap())
            .output()
            .unwrap();
        assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("No space left"));
    }
}

#[test]
fn wrong_usage_has_status_2() {
    let project = Project::new("");
    for options in ["", "--at 1 --to 2", "--at 0 --size 0x5", "--at 0 --fps 0", "--at nan", "--from 2 --to 1"] {
        assert_eq!(project.run(&format!("trace main.lua {options}")).status, 2, "{options}");
    }
    assert_eq!(project.run("export main.lua --to 1 -o a.fbx").status, 2);
    assert!(project.fails("trace main.lua --sequence none").contains("unknown sequence 'none'"));
    assert!(project.fails("trace main.lua --at 0 --node none").contains("unknown node 'none'"));
}

#[test]
fn a_new_project_runs_and_overwrites_nothing() {
    let project = Project::new("-- mine");
    assert!(project.fails("new .").contains("exists already"));
    assert!(project.read("main.lua") == "-- mine" && !project.path(".luarc.json").exists());
    project.succeeds("new film");
    assert!(project.path("film/.luarc.json").exists() && project.path("film/types/scene.lua").exists());
    let line = serde_json::from_str(&project.succeeds("trace film/main.lua --at 0").stdout).unwrap();
    near(&view(&line)["position"], &[2.0, 4.0, 7.0], 0.0);
}
