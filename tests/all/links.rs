//! An output that is a link is written through it, and nothing else is.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::{Project, repository};

const FILM: &str = "scene.box {} scene.camera { position = { 0, 1, 5 } }
    director.sequence('s', function() wait(director.subtitle('One', 0.1)) end) director.play('s')\n";
const RENDER: &str = "render main.lua --size 32x18 --quality draft";

fn link(project: &Project, name: &str, target: &str) {
    std::fs::create_dir_all(project.path(name).parent().unwrap()).unwrap();
    symlink(target, project.path(name)).unwrap();
}

fn set_mode(project: &Project, name: &str, mode: u32) {
    std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(mode)).unwrap();
}

#[test]
fn a_link_stays_and_its_target_is_made_or_replaced() {
    let rendered = ["a.png", "a.gif", "a.mp4", "a.mov", "a.wav", "a.otio"].map(|name| (RENDER, name, name));
    let exported = ["a.chan", "a.edl", "a.csv"].map(|name| ("export main.lua", name, name));
    let others = [(RENDER, "%d.png", "1.png"), ("export main.lua --scene", "a.glb", "a.glb")];
    for (words, output, file) in rendered.into_iter().chain(exported).chain(others) {
        let project = Project::new(FILM);
        link(&project, &format!("out/{file}"), "../store/next");
        link(&project, "store/next", "real");
        let length = || project.path("store/real").metadata().unwrap().len();
        project.succeeds(&format!("{words} -o out/{output}"));
        assert!(length() > 3, "{output}");

        project.write("store/real", "old");
        set_mode(&project, "store/real", 0o640);
        project.succeeds(&format!("{words} -o out/{output}"));
        assert!(length() > 3 && project.path(&format!("out/{file}")).is_symlink(), "{output}");
        assert_eq!(project.path("store/real").metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(project.path("store").read_dir().unwrap().count(), 2);
    }
}

#[test]
fn a_render_that_fails_leaves_a_links_target_whole() {
    let project = Project::new(&FILM.replace("0.1))", "0.1)) error('late')"));
    project.write("real", "old");
    link(&project, "a.gif", "real");
    assert!(project.fails(&format!("{RENDER} -o a.gif --to 1")).contains("late"));
    assert_eq!(project.read("a.gif"), "old");
}

#[test]
fn a_link_to_standard_output_prints() {
    let project = Project::new(FILM);
    link(&project, "a.srt", "/dev/stdout");
    assert!(project.succeeds("export main.lua -o a.srt").stdout.ends_with("One\n\n"));
    assert!(project.path("a.srt").is_symlink());
}

#[test]
fn a_hard_links_other_names_keep_what_they_had() {
    let project = Project::new(FILM);
    project.write("backup", "old");
    std::fs::hard_link(project.path("backup"), project.path("a.srt")).unwrap();
    project.succeeds("export main.lua -o a.srt");
    assert!(project.read("a.srt").contains("One") && project.read("backup") == "old");
}

#[test]
fn a_link_to_what_must_not_or_cannot_be_written_is_refused() {
    let script = format!("{FILM} director.sequence('other', function(given) given.load('wall.jpg') end)");
    for (target, cause) in [
        ("main.lua", "the script loads this file"),
        ("wall.jpg", "main.lua names this file"),
        ("locked", "it is read-only"),
        (".", "it is a folder"),
        ("a.csv", "it is a link to"),
        ("unplugged/a.csv", "it is a link to"),
    ] {
        let project = Project::new(&script);
        project.write("wall.jpg", std::fs::read(repository().join("docs/pictures/burn-in.jpg")).unwrap());
        project.write("locked", "old");
        set_mode(&project, "locked", 0o444);
        link(&project, "a.csv", target);
        let before = std::fs::read(project.path(target)).ok();
        let said = project.fails("export main.lua -o a.csv");
        assert!(said.contains("a.csv: ") && said.contains(cause), "{said}");
        assert!(project.path("a.csv").is_symlink() && std::fs::read(project.path(target)).ok() == before);
    }
}

#[test]
fn two_frames_are_never_written_to_one_file() {
    let project = Project::new(FILM);
    project.write("0.png", "old");
    link(&project, "1.png", "0.png");
    assert!(project.fails(&format!("{RENDER} -o %d.png")).contains("this is also the output"));
    assert_eq!(project.read("0.png"), "old");
}

#[test]
fn a_file_that_was_not_named_is_never_written_through_a_link() {
    let timeline = format!("{RENDER} -o cut.otio");
    let scene = "export main.lua --scene -o scene.glb";
    for (words, file) in [(&*timeline, "cut/010.mov"), (&*timeline, "cut/lines.srt"), (scene, "scene.py")] {
        // The file is shotcaller's own and unchanged, but the user has moved it away.
        let project = Project::new(FILM);
        project.succeeds(words);
        std::fs::rename(project.path(file), project.path("kept")).unwrap();
        link(&project, file, project.path("kept").to_str().unwrap());
        let before = std::fs::read(project.path("kept")).unwrap();
        let words = format!("{words} --fps 30");
        assert!(project.fails(&words).contains(&format!("{file}: this is a link")));
        assert!(std::fs::read(project.path(file)).unwrap() == before);

        std::fs::remove_file(project.path("kept")).unwrap();
        project.fails(&words);
        assert!(!project.path("kept").exists());
    }
    let project = Project::new(FILM);
    project.write("mine", "old");
    link(&project, ".shotcaller-written.json", "mine");
    project.succeeds(scene);
    assert_eq!(project.read("mine"), "old");
}
