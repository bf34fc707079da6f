//! Imports run one way, and each large dependency stays in its own folder.

use std::path::{Path, PathBuf};

use crate::harness::repository;

/// A module may use only those that come after it, or that `+` joins to it.
const LAYERS: &str = "lib main build authoring/mod authoring/cli authoring/window authoring/cover authoring/check \
    authoring/guides authoring/preview authoring/writeback authoring/film authoring/export authoring/shot_list authoring/render authoring/sound embed \
    engine/mod engine/watch engine/playback engine/script engine/world+engine/coverage+engine/framing+engine/edit+\
    engine/views+engine/cameras+engine/acting+engine/actions+engine/screen+engine/input+engine/mail+engine/clock \
    engine/rig engine/scene engine/assets engine/path engine/lens engine/counterparts engine/value engine/math engine/files engine/lexer \
    engine/source_line engine/work engine/limits engine/error";

/// The module that a path such as `engine/rig/arm.rs` or `engine::rig::Stage` lies in.
fn module_of(path: &str) -> String {
    let mut words = path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|it| !it.is_empty());
    match words.next().unwrap() {
        top @ ("engine" | "authoring") => format!("{top}/{}", words.next().unwrap()),
        top => top.to_owned(),
    }
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Each source file's top module, its path, and its code without comments.
fn sources() -> Vec<(String, PathBuf, String)> {
    let root = repository().join("src");
    let read = |file: PathBuf| {
        let path = file.strip_prefix(&root).unwrap().to_owned();
        let module = module_of(path.to_str().unwrap());
        let text = std::fs::read_to_string(&file).unwrap();
        (module, path, text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"))
    };
    rust_files(&root).into_iter().map(read).collect()
}

#[test]
fn a_module_uses_only_those_below_it() {
    let layer = |module: &str| LAYERS.split(' ').position(|names| names.split('+').any(|name| name == module));
    let mut imports = 0;
    for (module, path, code) in sources() {
        let own = layer(&module).unwrap_or_else(|| panic!("give '{module}' its place in LAYERS"));
        for rest in code.split("crate::").skip(1) {
            let used = module_of(rest);
            let below = layer(&used).unwrap_or_else(|| panic!("{}: name one module after crate::", path.display()));
            assert!(below >= own, "{} uses {used}, which lies above {module}", path.display());
            imports += 1;
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
}

#[test]
fn lua_stays_in_script_and_three_d_in_render() {
    for (library, home) in [("mlua::", "engine/script"), ("three_d::", "authoring/render")] {
        let users: Vec<_> = sources().into_iter().filter(|(.., code)| code.contains(library)).collect();
        assert!(!users.is_empty(), "nothing uses {library}");
        for (module, path, _) in users {
            assert_eq!(module, home, "{} uses {library}", path.display());
        }
    }
}
