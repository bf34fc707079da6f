//! Saves, as editors really make them.

use std::fs;
use std::io::Write;

use crate::harness::{Project, view};

fn lens(fov: u32) -> String {
    format!("scene.camera {{ fov = {fov} }}")
}

#[test]
fn each_way_of_saving_is_one_reload() {
    let project = Project::new(&lens(10));
    let watch = project.watch("");
    let main = project.path("main.lua");
    // The watcher's own tests, which move its clock by hand, have pauses in the middle of these.
    let saves: [&dyn Fn(&str); 4] = [
        &|text| project.write("main.lua", text),
        &|text| {
            project.write(".main.tmp", text);
            fs::rename(project.path(".main.tmp"), &main).unwrap();
        },
        &|text| {
            fs::remove_file(&main).unwrap();
            project.write("main.lua", text);
        },
        &|text| {
            let mut file = fs::File::create(&main).unwrap();
            file.write_all(text.as_bytes()).unwrap();
        },
    ];
    watch.until(|_| true);
    for (count, save) in (1..).zip(saves) {
        save(&lens(10 + count));
        let line = watch.until(|line| view(line)["fov"] != f64::from(9 + count));
        assert!(line["reloads"] == count && view(&line)["fov"] == f64::from(10 + count), "{line}");
    }
}

#[test]
fn a_file_that_was_missing_is_loaded_when_it_comes_even_in_a_new_folder() {
    let project =
        Project::new("scene.camera {}:follow(scene.path { file = 'sets/one/path.obj' }, { autostart = false })");
    let watch = project.watch("");
    watch.until_said("sets/one/path.obj: no such file");
    for x in [3, 4] {
        project.write("sets/one/path.obj", format!("v {x} 0 0\nv 9 0 0\nl 1 2\n"));
        watch.until(|line| view(line)["position"][0] == f64::from(x));
    }
}

#[test]
fn a_broken_save_is_reported_and_the_last_good_version_plays_on() {
    let project = Project::new(&lens(10));
    let watch = project.watch("");
    watch.until(|_| true);
    project.write("main.lua", "\nscene.camera {");
    watch.until_said("main.lua:2");
    assert_eq!(view(&watch.until(|line| line["time"].as_f64().unwrap() > 1.0))["fov"], 10.0);
    project.write("main.lua", lens(20));
    assert_eq!(watch.until(|line| view(line)["fov"] == 20.0)["reloads"], 1);
}

#[test]
fn storing_a_take_causes_no_reload() {
    let project = Project::new(
        "scene.camera {}:follow(scene.path { points = { { 0, 0, 0 }, { 1, 0, 0 } } }, { take = 'take.json' })
        director.spawn(function() wait(0.2) storage.save('take.json', { fov = { 20, 20 } }) end)",
    );
    assert_eq!(project.watch("").until(|line| line["time"].as_f64().unwrap() > 1.5)["reloads"], 0);
    assert!(project.path("take.json").exists());
}

#[test]
fn watching_one_moment_traces_it_again_on_each_save() {
    let project = Project::new(&lens(10));
    let watch = project.watch("--at 500");
    watch.until(|_| true);
    project.write("main.lua", lens(20));
    let line = watch.until(|_| true);
    assert!(line["time"] == 500.0 && line["reloads"] == 1 && view(&line)["fov"] == 20.0, "{line}");
}

#[test]
fn a_module_that_only_a_handler_required_reloads_once() {
    let project = Project::new("director.on('update', function() if time.now == 0 then require('late') end end)");
    project.write("late.lua", "return 1");
    let watch = project.watch("");
    watch.until(|_| true);
    project.write("late.lua", "return 22");
    let then = watch.until(|line| line["reloads"] == 1)["time"].as_f64().unwrap();
    assert_eq!(watch.until(|line| line["time"].as_f64().unwrap() > then + 1.0)["reloads"], 1);
}

/// The system tells the watcher of a folder nothing about a write through a hard link in another.
#[test]
#[cfg(unix)]
fn a_save_that_the_system_does_not_report_is_found() {
    let project = Project::new(&lens(10));
    let elsewhere = tempfile::tempdir().unwrap();
    let link = elsewhere.path().join("link.lua");
    fs::hard_link(project.path("main.lua"), &link).unwrap();
    let watch = project.watch("");
    watch.until(|line| line["time"].as_f64() > Some(0.5));
    for fov in [20, 30] {
        fs::write(&link, lens(fov)).unwrap();
        watch.until(|line| view(line)["fov"] == f64::from(fov));
    }
}

/// Each version of the file has the same time and length, as copies from an archive do.
#[test]
#[cfg(unix)]
fn a_folder_above_a_file_may_be_swapped_or_relinked() {
    let project = Project::new("require('sets.now.deep.lens')");
    for fov in [10, 20, 30] {
        let name = format!("versions/{fov}/deep/lens.lua");
        project.write(&name, lens(fov));
        fs::File::open(project.path(&name)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let link = |fov: u32| {
        std::os::unix::fs::symlink(format!("../versions/{fov}"), project.path("sets/new")).unwrap();
        fs::rename(project.path("sets/new"), project.path("sets/now")).unwrap();
    };
    fs::create_dir(project.path("sets")).unwrap();
    link(10);
    let watch = project.watch("");
    watch.until(|line| line["time"].as_f64() > Some(0.5));
    link(20);
    watch.until(|line| view(line)["fov"] == 20.0);
    fs::rename(project.path("versions/20"), project.path("versions/old")).unwrap();
    fs::rename(project.path("versions/30"), project.path("versions/20")).unwrap();
    watch.until(|line| view(line)["fov"] == 30.0);
    project.write("versions/20/deep/lens.lua", lens(40));
    watch.until(|line| view(line)["fov"] == 40.0);
}
