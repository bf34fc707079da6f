//! `shotcaller set`.

use std::io::Write;
use std::path::PathBuf;

use super::{Stop, say};
use crate::authoring::writeback::{Change, Literal, PatchCheck, Writer};
use crate::engine::error::{Error, invalid};
use crate::engine::input::Owner;
use crate::engine::script::Launch;

/// How often the edit is made afresh, when another program has changed the script meanwhile.
const ATTEMPTS: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller set main.lua wide position \"{ 2, 4, 7 }\"
  shotcaller set main.lua road points.2 \"{ 1, 0, -4 }\"
  shotcaller set main.lua play rig.1.distance 3 --dry-run")]
pub struct Set {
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

impl Set {
    pub fn run(self) -> Result<(), Stop> {
        let value = Literal::parse(&self.value)?;
        for _ in 1..ATTEMPTS {
            let launch = Launch::of(&self.script)?;
            let written = self.write(&launch, value.clone());
            let is_as_read = || launch.assets.refreshed().matches(&launch.assets, |_, _| false);
            if written.is_ok() || is_as_read() {
                return written;
            }
        }
        self.write(&Launch::of(&self.script)?, value)
    }

    fn write(&self, launch: &Launch, value: Literal) -> Result<(), Stop> {
        let trial = PatchCheck::of(launch, None)?;
        let name = || self.name.as_str().into();
        let stage = self.property.strip_prefix("rig.").and_then(|rest| rest.split_once('.'));
        let (owners, path) = match stage.and_then(|(place, path)| Some((place.parse().ok()?, path))) {
            Some((place, path)) => (vec![Owner::Stage(name(), place)], path),
            None => (vec![Owner::Node(name()), Owner::View(name())], &*self.property),
        };
        let found = trial.ledgers().find_map(|ledger| Some((ledger, owners.iter().find_map(|it| ledger.find(it))?)));
        let (ledger, made) = found.ok_or_else(|| {
            let all = || trial.ledgers().flat_map(|ledger| &ledger.made);
            match all().find(|it| *it.name == self.name) {
                Some(made) => invalid!("{}: '{}' is made with no {}", made.place, self.name, self.property),
                None => Error::unknown("node", &self.name, all().map(|it| &it.name)),
            }
        })?;
        let edit = Writer::new(&launch.assets).plan(ledger, made, &[(path.into(), Change::Set(value))])?;
        trial.confirm(&edit, made)?;
        if self.dry_run {
            return Ok(std::io::stdout().write_all(edit.diff()?.as_bytes())?);
        }
        if !edit.is_empty() {
            edit.write()?;
        }
        say(format_args!("{}:{}: {} = {}", edit.file, edit.line, self.property, self.value));
        Ok(())
    }
}
