//! The examples and the code in the docs run, and the docs' links lead somewhere.

use std::path::{Path, PathBuf};

use crate::harness::{Project, repository};

/// What a block of Lua in the docs may load, and the asset that stands in for each.
const PROPS: [(&str, &str); 4] = [
    ("hero.glb", "models/explorer.glb"),
    ("set.glb", "models/ruins.glb"),
    ("path.glb", "paths/coaster.glb"),
    ("music.ogg", "sounds/theme.ogg"),
];

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = repository().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    files.sort();
    files
}

fn pages() -> Vec<PathBuf> {
    [files(".", "md"), files("assets", "md"), files("docs", "md")].concat()
}

/// A page's lines outside code blocks, and the blocks of Lua in it with their line numbers.
fn read(page: &Path) -> (Vec<String>, Vec<(usize, String)>) {
    let mut prose = Vec::new();
    let mut blocks = Vec::<(usize, String)>::new();
    let mut fence = None;
    for (number, line) in (1..).zip(std::fs::read_to_string(page).unwrap().lines()) {
        match (line.trim_start().strip_prefix("```"), fence) {
            (Some(language), None) => {
                fence = Some(language);
                blocks.extend((language == "lua").then(|| (number, String::new())));
            }
            (Some(_), Some(_)) => fence = None,
            (None, Some("lua")) => blocks.last_mut().unwrap().1 += &format!("{line}\n"),
            (None, Some(_)) => {}
            (None, None) => prose.push(line.to_owned()),
        }
    }
    (prose, blocks)
}

/// What `check` says of a script if it is not content: over its opening sequence, or else its first seconds.
fn complaint(project: &Project, script: &Path) -> Option<String> {
    let check = |words: &str| project.command(words).arg(script).output().unwrap();
    let whole = check("check");
    let output = if whole.status.code() == Some(2) { check("check --to 12") } else { whole };
    let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    (!output.status.success()).then(|| format!("{}:\n{said}", script.display()))
}

#[test]
fn every_example_runs_and_passes_check() {
    let project = Project::new("");
    let mut examples = files("scripts/examples", "lua");
    examples.retain(|path| !path.ends_with("sets.lua"));
    assert!(examples.len() > 10, "only {} examples were found", examples.len());
    let complaints: Vec<String> = examples.iter().filter_map(|script| complaint(&project, script)).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn a_new_project_runs_and_passes_check() {
    let project = Project::new("");
    project.succeeds("new film");
    assert_eq!(complaint(&project, Path::new("film/main.lua")), None);
    assert!(project.path("film/.luarc.json").is_file());
    for path in files("scripts/types", "lua") {
        let copy = project.read(&format!("film/types/{}", path.file_name().unwrap().display()));
        assert_eq!(copy, std::fs::read_to_string(path).unwrap());
    }
}

#[test]
fn every_block_of_lua_runs_by_itself() {
    let mut count = 0;
    let mut faults = Vec::new();
    for page in pages() {
        for (line, code) in read(&page).1 {
            let project = Project::new(&code);
            for (name, asset) in PROPS.into_iter().filter(|(name, _)| code.contains(name)) {
                std::fs::copy(repository().join("assets").join(asset), project.path(name)).unwrap();
            }
            let done = project.run("trace main.lua --at 10");
            faults.extend((done.status != 0).then(|| format!("{}:{line}: {}", page.display(), done.stderr)));
            count += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count > 20, "only {count} blocks were found");
}

/// The anchors of a page's headings, as GitHub makes them.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let kept = heading.trim().chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    read(page).0.iter().filter(|line| line.starts_with('#')).map(|line| anchor(line.trim_start_matches('#'))).collect()
}

#[test]
fn every_link_and_picture_exists() {
    let mut count = 0;
    let mut broken = Vec::new();
    for page in pages() {
        let prose = read(&page).0.join("\n");
        let between = |(open, close)| prose.split(open).skip(1).map(move |rest| rest.split(close).next().unwrap());
        let links = [("](", ')'), ("src=\"", '"'), ("href=\"", '"')].into_iter().flat_map(between);
        for link in links.filter(|link| !link.contains("://")).collect::<std::collections::BTreeSet<_>>() {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor)) {
                broken.push(format!("{}: {link}", page.display()));
            }
            count += 1;
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
    assert!(count > 50, "only {count} links were found");
}

/// A page's fenced blocks in order, each with its language.
fn fenced_blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// Follows the tutorial: runs each command that needs no window, saves each script, and compares each printed output.
#[test]
fn the_tutorial_prints_what_it_says() {
    let page = std::fs::read_to_string(repository().join("docs/tutorial.md")).unwrap().replace("\r\n", "\n");
    let project = Project::new("");
    // The project is the folder that the reader changes into.
    std::fs::remove_file(project.path("main.lua")).unwrap();
    let mut printed = None;
    let mut compared = 0;
    for (language, block) in fenced_blocks(&page) {
        match language {
            "lua" => {
                project.write("main.lua", block);
                project.succeeds("trace main.lua --at 1");
            }
            "sh" => {
                for command in block.lines().filter_map(|line| line.split('#').next()?.strip_prefix("shotcaller ")) {
                    let command = command.replace("new film", "new .");
                    if command != "main.lua" {
                        let done = project.run(&command);
                        assert!(matches!(done.status, 0 | 3), "{command}: {}", done.stderr);
                        printed = Some(done.stderr + &done.stdout);
                    }
                }
            }
            "text" if block.contains("'azimut'") => {
                project.write("main.lua", project.read("main.lua").replacen("azimuth =", "azimut =", 1));
                let said = project.fails("trace main.lua");
                assert!(said.starts_with(&format!("error: {block}")), "{said}");
                compared += 1;
            }
            "text" => {
                assert_eq!(printed.take().as_deref(), Some(block));
                compared += 1;
            }
            other => panic!("the tutorial has a block of {other}"),
        }
    }
    assert_eq!(compared, 3);
    assert!(["board.png", "gate.gif", "camera.glb"].iter().all(|file| project.path(file).exists()));
}
