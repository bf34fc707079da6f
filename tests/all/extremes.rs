//! Every function, method and property that the definitions name, given wrong and extreme values. None may panic,
//! and an error must name its line.

use std::collections::BTreeSet;

use crate::harness::{Project, repository};

/// The names that follow `mark` in the definitions, up to the first character that cannot be in a path.
fn names_after(mark: &str) -> BTreeSet<String> {
    let files = std::fs::read_dir(repository().join("scripts/types")).unwrap();
    let text: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let name = |line: &str| line.chars().take_while(|c| c.is_alphanumeric() || "_.:".contains(*c)).collect::<String>();
    text.lines().filter_map(|line| line.strip_prefix(mark)).map(name).filter(|name| !name.is_empty()).collect()
}

/// `SHOTCALLER_ROUNDS` asks for more seeds than the usual few.
#[test]
fn no_call_and_no_tick_after_it_panics() {
    let list = |mark: &str| names_after(mark).iter().map(|name| format!("{name:?}, ")).collect::<String>();
    let functions = list("function ");
    let fields = list("---@field ");
    assert!(functions.contains("scene.raycast") && fields.contains("focal_length"));
    let project = Project::new(&format!("FUNCTIONS, FIELDS = {{ {functions} }}, {{ {fields} }} require('extremes')"));
    project.write("extremes.lua", include_str!("extremes.lua"));
    let rounds = std::env::var("SHOTCALLER_ROUNDS").map_or(24, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..rounds {
        // A round may save over it.
        project.write("hero.glb", std::fs::read(repository().join("assets/models/explorer.glb")).unwrap());
        let command =
            ["check main.lua --to 1", "trace main.lua --to 1 --fps 50", "export main.lua --to 1 -o out.glb"][seed % 3];
        let done = project.run(&format!("{command} --seed {seed}"));
        assert!([0, 1, 3].contains(&done.status), "seed {seed}: {}", done.stderr);
        // A view that is switched off is no line's fault.
        let error =
            done.stderr.lines().find(|line| line.starts_with("error: ") && !line.contains("no camera to export"));
        assert!(error.is_none_or(|error| error.starts_with("error: extremes.lua:")), "seed {seed}: {error:?}");
        accepted += done.stderr.matches("accepted").count();
    }
    assert!(accepted > 100 * rounds, "only {accepted} calls got past their checks");
}
