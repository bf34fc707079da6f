//! No hang and no lost work: what an output may replace, Ctrl-C, refused watches, and models that are too large.

use serde_json::json;

use crate::harness::{Project, repository};

/// Checks that a command is refused with an error about `named`, and leaves `file` as it was.
#[track_caller]
fn assert_kept(project: &Project, file: &str, command: &str, named: &str) {
    let before = std::fs::read(project.path(file)).unwrap();
    let said = project.fails(command);
    assert!(said.contains(&format!("{named}: ")) && said.contains("is not replaced"), "{said}");
    assert!(std::fs::read(project.path(file)).unwrap() == before, "{file} has changed");
}

fn with_car(script: &str) -> Project {
    let project = Project::new(script);
    project.write("car.glb", std::fs::read(repository().join("assets/models/car.glb")).unwrap());
    project
}

#[test]
fn an_export_never_replaces_a_loaded_file_however_it_is_spelled() {
    let project = with_car("scene.model { file = './car.glb' }");
    for name in ["car.glb", "./car.glb", "new/../car.glb", project.path("car.glb").to_str().unwrap()] {
        assert_kept(&project, "car.glb", &format!("export main.lua --to 1 -o {name}"), name);
    }
    assert!(!project.path("new").exists());
}

#[test]
#[cfg(unix)]
fn an_export_never_replaces_a_loaded_file_through_a_link() {
    for (loaded, output) in [("link.glb", "car.glb"), ("car.glb", "here/car.glb"), ("link.glb", "link.glb")] {
        let project = with_car(&format!("scene.model {{ file = '{loaded}' }}"));
        std::os::unix::fs::symlink("car.glb", project.path("link.glb")).unwrap();
        std::os::unix::fs::symlink(".", project.path("here")).unwrap();
        assert_kept(&project, loaded, &format!("export main.lua --to 1 -o {output}"), output);
    }
}

#[test]
fn an_output_never_replaces_the_input_file() {
    let project = Project::new("");
    project.write("keys.chan", r#"{ "t": 0, "scroll": 1 }"#);
    assert_kept(&project, "keys.chan", "export main.lua --to 1 --input keys.chan -o keys.chan", "keys.chan");
}

#[test]
fn looking_for_loaded_files_is_silent_and_ends_though_the_sequence_does_not() {
    let project = Project::new(
        "director.sequence('s', function() print('once') while true do wait(1) end end) director.play('s')",
    );
    project.write("a.chan", "earlier");
    assert_eq!(project.succeeds("export main.lua --to 1 -o a.chan").stderr, "once\n");
    assert_eq!(project.read("a.chan").lines().count(), 24);
}

#[test]
fn a_render_never_replaces_an_image_that_is_loaded_after_the_frame_that_would() {
    let project = Project::new(
        "director.sequence('s', function() wait(1) scene.box { texture = 'f_02.png' } wait(1) end) director.play('s')",
    );
    image::RgbImage::new(2, 2).save(project.path("f_02.png")).unwrap();
    for options in ["f_02.png", "f_02.png --storyboard", "f_%02d.png", "f_%02d.png --to 0.5", "new/../f_%02d.png"] {
        assert_kept(&project, "f_02.png", &format!("render main.lua --size 8x8 -o {options}"), "f_02.png");
    }
    assert_eq!(project.path("").read_dir().unwrap().count(), 2, "no frame was written before the refusal");

    project.write("f_03.png", "earlier");
    project.succeeds("render main.lua --size 8x8 -o f_%02d.png --from 0.125 --to 0.25");
    assert_eq!([project.picture("f_02.png").width(), project.picture("f_03.png").width()], [2, 8]);
}

#[test]
#[cfg(unix)]
fn a_replaced_output_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new("");
    let outputs = [("export", "a.glb"), ("render", "a.png"), ("render", "a.gif"), ("render", "a.mp4")];
    for (verb, name) in outputs {
        for mode in [0o600, 0o775] {
            project.write(name, "old");
            std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(mode)).unwrap();
            project.succeeds(&format!("{verb} main.lua --size 8x8 --at 0 -o {name}"));
            let metadata = project.path(name).metadata().unwrap();
            assert!(metadata.len() > 3 && metadata.permissions().mode() & 0o777 == mode, "{name}: {metadata:?}");
        }
    }
}

/// The script would take days to reach its frame. So the render ends either at once, or by the last resort for a
/// stall, and that leaves the unfinished file behind.
#[test]
#[cfg(target_os = "linux")]
fn an_interrupt_stops_a_render_that_is_simulating_and_leaves_no_file() {
    let project = Project::new(
        "director.on('update', function()
          if time.now > 0.5 then print('under way') for _ = 1, 1e7 do end end
        end)",
    );
    for options in ["a.mp4 --from 90000", "a.gif --from 90000", "a.webm --fps 1", "a_%d.png --from 90000"] {
        let words = format!("render main.lua --size 8x8 --to 90001 -o {options}");
        let render = crate::harness::Watch::new(&mut project.command(&words));
        render.until_said("under way");
        assert_eq!(render.interrupt(), Some(130));
        assert_eq!(project.path("").read_dir().unwrap().count(), 1, "{options}");
    }
}

/// A folder that can be entered but not listed cannot be watched either.
#[test]
#[cfg(target_os = "linux")]
fn a_refused_watch_is_reported_once_and_saves_are_still_found() {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Instant;

    use crate::harness::{PATIENCE, view};

    let project = Project::new("scene.camera { fov = require('shut.lens') }");
    project.write("shut/lens.lua", "return 9");
    let set_mode = |mode| std::fs::set_permissions(project.path("shut"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o300);
    if project.path("shut").read_dir().is_ok() {
        // Root can list any folder, so the test runs itself again without that power.
        assert!(std::env::var_os("SHOTCALLER_UNPRIVILEGED").is_none(), "the folder can still be listed");
        let mut again = std::process::Command::new("setpriv");
        again.args(["--bounding-set", "-dac_override,-dac_read_search", "--inh-caps", "-all"]);
        again.arg(std::env::current_exe().unwrap()).arg("safety::a_refused_watch").env("SHOTCALLER_UNPRIVILEGED", "1");
        let output = again.output().unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    }

    for options in ["", "--at 0"] {
        project.write("shut/lens.lua", "return 9");
        let watch = project.watch(options);
        let said = watch.until_said("");
        assert!(said.contains("cannot watch") && said.contains("shut for saves: Permission denied"), "{said}");
        project.write("shut/lens.lua", "print('saved') return 20");
        assert_eq!(watch.until_said(""), "saved");
        watch.until(|line| view(line)["fov"] == 20.0);
    }

    let mut director = shotcaller::Director::load(project.path("main.lua"), Default::default()).unwrap();
    assert!(director.reload_if_saved().unwrap_err().to_string().contains("cannot watch"));
    project.write("shut/lens.lua", "return 30");
    let deadline = Instant::now() + PATIENCE;
    while !director.reload_if_saved().unwrap() {
        assert!(Instant::now() < deadline, "the save was never found");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    director.advance(0.1).unwrap();
    assert_eq!(director.camera().fov.round(), 30.0);
    set_mode(0o700);
}

#[test]
fn a_gltf_counts_its_vertices_once_for_each_use() {
    let project = Project::new("scene.model { file = 'a.gltf' }");
    // An accessor with no buffer is all zeros.
    let write = |vertices: u64, primitives: usize, nodes: usize| {
        let gltf = json!({
            "asset": { "version": "2.0" },
            "accessors": [{ "componentType": 5126, "type": "VEC3", "count": vertices }],
            "meshes": [{ "primitives": vec![json!({ "attributes": { "POSITION": 0 } }); primitives] }],
            "nodes": vec![json!({ "mesh": 0 }); nodes],
        });
        project.write("a.gltf", gltf.to_string());
    };
    for (vertices, primitives, nodes) in [(20_000_001, 1, 1), (20_000, 1, 1001), (20_000, 1001, 1), (u64::MAX, 2, 2)] {
        write(vertices, primitives, nodes);
        let said = project.fails("trace main.lua --at 0");
        assert!(said.contains("a.gltf: over the limit of 20000000 vertices"), "{said}");
    }
    write(20_000, 1, 1000);
    project.succeeds("trace main.lua --at 0");
}

#[test]
fn an_obj_counts_its_triangles_and_each_kind_of_point() {
    let project = Project::new("scene.model { file = 'a.obj' }");
    // The points lack their numbers, which is not noticed, since they are counted before any is read.
    for (piece, what) in [("\nv", "positions"), ("\nvn", "normals"), ("\nVT", "texture points"), (" 1", "triangles")] {
        project.write("a.obj", "v 0 0 0\nf 1 1 1".to_owned() + &piece.repeat(20_000_001));
        let said = project.fails("trace main.lua --at 0");
        assert!(said.contains(&format!("its {what} are over the limit of 20000000")), "{said}");
    }
}

/// On Unix two leading slashes mean the root. So these names reach the project's own files unless they are refused.
#[test]
#[cfg(unix)]
fn a_model_never_reaches_for_a_network_share() {
    let project = Project::new("scene.model { file = 'a.obj' }");
    let folder = project.path("").display().to_string().trim_matches('/').to_owned();
    let obj = |library: &str| project.write("a.obj", format!("mtllib {library}\nv 0 0 0\nv 1 0 0\nl 1 2\n"));
    project.write("broken.mtl", "newmtl a\nKd red\n");
    obj(&format!("/{folder}/broken.mtl"));
    assert!(project.fails("trace main.lua --at 0").contains("broken.mtl:2"));

    for start in ["//", r"\\", r"\/", r"/\", r"\\?\UNC\", r"\\.\", r"\??\UNC\", "file:///"] {
        project.write("main.lua", "scene.model { file = 'a.obj' }");
        obj(&format!("{start}{folder}/broken.mtl"));
        project.succeeds("trace main.lua --at 0");

        obj("a.mtl");
        project.write("a.mtl", format!("newmtl a\nmap_Kd {start}{folder}/a.png\n"));
        assert!(project.fails("trace main.lua --at 0").contains("nothing is fetched from a network"), "{start}");

        let buffer = json!({ "byteLength": 1, "uri": format!("{}{folder}/a.mtl", start.replace('\\', "%5C")) });
        project.write("a.gltf", json!({ "asset": { "version": "2.0" }, "buffers": [buffer] }).to_string());
        project.write("main.lua", "scene.model { file = 'a.gltf' }");
        assert!(project.fails("trace main.lua --at 0").contains("nothing is fetched from a network"), "{start}");
    }
}
