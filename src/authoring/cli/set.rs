//! `shotcaller set`, which changes one value in a script's source.

use std::io::Write;
use std::path::PathBuf;

use super::console::print_message;
use super::stop::Stop;
use crate::authoring::writeback::{Change, Literal, PatchCheck, Writer};
use crate::engine::error::{Error, invalid};
use crate::engine::input::Owner;
use crate::engine::script::{ConstructorCall, Launch, SourceMap};

/// If another program changes the script meanwhile, the patch is made afresh, up to this many times.
const MAX_ATTEMPTS: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller set main.lua wide position \"{ 2, 4, 7 }\"
  shotcaller set main.lua road points.2 \"{ 1, 0, -4 }\"
  shotcaller set main.lua play rig.1.distance 3 --dry-run")]
pub struct SetCommand {
    script: PathBuf,
    /// A node's or a view's name
    name: String,
    /// An option of its constructor. Dots lead into tables and rig stages
    property: String,
    /// A Lua literal, which is written as it is given
    #[arg(allow_hyphen_values = true)]
    value: String,
    /// Print the change as a unified diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// The option that the arguments name.
struct FoundOption<'a> {
    source_map: &'a SourceMap,
    made: &'a ConstructorCall,
    /// Within the options of `made`.
    path: &'a str,
}

impl SetCommand {
    pub fn run(self) -> Result<(), Stop> {
        let value = Literal::parse(&self.value)?;
        let mut attempts = 1;
        loop {
            let launch = Launch::of(&self.script)?.never_drawn();
            let result = self.write(&launch, &value);
            if result.is_ok() || attempts == MAX_ATTEMPTS || !has_changed_on_disk(&launch) {
                return result;
            }
            attempts += 1;
        }
    }

    fn write(&self, launch: &Launch, value: &Literal) -> Result<(), Stop> {
        let check = PatchCheck::of(launch, None)?;
        let FoundOption { source_map, made, path } = self.find_option(&check)?;
        let changes = [(path.into(), Change::Set(value.clone()))];
        let patch = Writer::new(&launch.assets).plan(source_map, made, &changes)?;
        check.confirm(&patch, made)?;
        if self.dry_run {
            return Ok(std::io::stdout().write_all(patch.diff()?.as_bytes())?);
        }
        if !patch.is_empty() {
            patch.write()?;
        }
        print_message(format_args!("{}:{}: {} = {}", patch.file, patch.line, self.property, self.value));
        Ok(())
    }

    /// Looks in each of the check's runs, since a thing may be made only within some sequence.
    fn find_option<'a>(&'a self, check: &'a PatchCheck) -> Result<FoundOption<'a>, Error> {
        let name = || self.name.as_str().into();
        let (owners, path) = match split_stage_path(&self.property) {
            Some((stage, path)) => (vec![Owner::Stage(name(), stage)], path),
            None => (vec![Owner::Node(name()), Owner::View(name())], &*self.property),
        };
        for source_map in check.source_maps(&self.name) {
            if let Some(made) = owners.iter().find_map(|owner| source_map.find(owner)) {
                return Ok(FoundOption { source_map, made, path });
            }
        }
        let all_made = || check.source_maps(&self.name).flat_map(|source_map| &source_map.constructor_calls);
        Err(match all_made().find(|made| *made.name == self.name) {
            Some(made) => invalid!("{}: '{}' is made with no {}", made.place, self.name, self.property),
            None => Error::unknown("node", &self.name, all_made().map(|made| &made.name)),
        })
    }
}

/// Splits `rig.1.distance` into the stage's number and `distance`.
fn split_stage_path(property: &str) -> Option<(u8, &str)> {
    let (stage, path) = property.strip_prefix("rig.")?.split_once('.')?;
    Some((stage.parse().ok()?, path))
}

/// Whether any file that a launch has read is different now, if only in a comment.
fn has_changed_on_disk(launch: &Launch) -> bool {
    !launch.assets.refreshed().is_unchanged_since(&launch.assets, |_, _| false)
}
