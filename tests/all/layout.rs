//! Imports run one way, the world's parts know nothing of the world, and each large dependency stays in its folder.

use std::path::{Path, PathBuf};

use crate::harness::repository;

/// For each folder, its modules from the top down. One may import only those that come after it.
const LAYERS: [(&str, &str); 4] = [
    ("", "main build authoring embed engine"),
    (
        "authoring",
        "cli window cover check guides preview writeback storyboard film export shot_list render sound timeline",
    ),
    ("authoring/window", "app input gui layout picture panels shortcuts model player native connection notices lua"),
    (
        "engine",
        "watch playback script coverage world framing edit views cameras acting messages actions screen input clock \
         shots rig scene assets path lens counterparts value math files lexer source_line work limits error",
    ),
];

/// A source file.
struct Source {
    /// Such as `["engine", "rig", "arm"]`. A `mod.rs` has the path of its folder.
    module: Vec<String>,
    /// Without its comments.
    code: String,
}

impl Source {
    fn name(&self) -> String {
        self.module.join("/")
    }

    fn is_in(&self, folder: &str) -> bool {
        Path::new(&self.name()).starts_with(folder)
    }

    /// Each path that begins with `crate::` or `super::`, from the crate's root. Each name in `a::{b, c}` gives one.
    fn imports(&self) -> Vec<Vec<String>> {
        let mut imports = Vec::new();
        let tests_start = self.code.find("mod tests {").unwrap_or(usize::MAX);
        let starts = self.code.match_indices("crate::").chain(self.code.match_indices("super::"));
        for (start, _) in starts.filter(|(start, _)| !self.code[..*start].ends_with("::")) {
            let rest = &self.code[start..];
            let end = rest.find(|letter: char| !is_in_name(letter) && letter != ':').unwrap();
            let mut path = self.module.clone();
            if start > tests_start {
                path.push("tests".into());
            }
            for name in rest[..end].split("::").filter(|name| !name.is_empty()) {
                match name {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    name => path.push(name.into()),
                }
            }
            match rest[end..].strip_prefix('{') {
                Some(list) => {
                    let items = list[..list.find('}').unwrap()].split(',').map(str::trim);
                    let first_names = items.filter_map(|item| item.split(|letter| !is_in_name(letter)).next());
                    imports.extend(first_names.map(|name| [&path[..], &[name.to_owned()]].concat()));
                }
                None => imports.push(path),
            }
        }
        imports
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

fn sources() -> Vec<Source> {
    let root = repository().join("src");
    let read = |file: PathBuf| {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
        let text = std::fs::read_to_string(&file).unwrap();
        let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        Source { module: names.filter(|name| name != "mod" && name != "lib").collect(), code: code.join("\n") }
    };
    rust_files(&root).into_iter().map(read).collect()
}

#[test]
fn a_module_imports_only_those_below_it() {
    let sources = sources();
    for (folder, layers) in LAYERS {
        let depth = Path::new(folder).iter().count();
        let layer_of = |name: &str| layers.split(' ').position(|layer| layer == name);
        let mut checked = 0;
        for source in sources.iter().filter(|source| source.is_in(folder) && source.module.len() > depth) {
            let own = &source.module[depth];
            let own_layer = layer_of(own).unwrap_or_else(|| panic!("give '{own}' its place in LAYERS"));
            for import in source.imports().iter().filter(|import| import.starts_with(&source.module[..depth])) {
                // What is no module belongs to the folder's own file, which lies above them all.
                let layer = import.get(depth).and_then(|name| layer_of(name));
                let is_allowed = layer.is_some_and(|layer| layer >= own_layer);
                assert!(is_allowed, "{} imports {}, which lies above it", source.name(), import.join("::"));
                checked += 1;
            }
        }
        assert!(checked > 50, "only {checked} imports were found in '{folder}'");
    }
}

/// With the layers above, which put every part below the world, this keeps the parts from knowing of it.
#[test]
fn the_world_has_methods_only_in_its_own_folder() {
    let sources = sources();
    let with_methods: Vec<&Source> = sources.iter().filter(|source| source.code.contains("impl World")).collect();
    assert!(!with_methods.is_empty());
    for source in with_methods {
        assert!(source.is_in("engine/world"), "{} has an `impl World`", source.name());
    }
}

#[test]
fn the_windows_panels_change_nothing_themselves() {
    let sources = sources();
    let panels = sources.iter().filter(|it| it.is_in("authoring/window/panels") && !it.name().ends_with("tests"));
    let panels: Vec<&Source> = panels.collect();
    assert!(!panels.is_empty());
    for panel in panels {
        for changeable in ["&mut Model", "&mut Player"] {
            assert!(!panel.code.contains(changeable), "{} takes {changeable}, and not a command", panel.name());
        }
    }
}

#[test]
fn lua_stays_in_script_and_three_d_in_render() {
    let sources = sources();
    for (library, home) in [("mlua::", "engine/script"), ("three_d::", "authoring/render")] {
        let users: Vec<&Source> = sources.iter().filter(|source| source.code.contains(library)).collect();
        assert!(!users.is_empty(), "nothing uses {library}");
        for source in users {
            assert!(source.is_in(home), "{} uses {library}", source.name());
        }
    }
}
