//! Edits by hand on their way to the source: the values that are being dragged, the one write, and its undoing.

use std::collections::BTreeMap;
use std::time::Duration;

use super::lua;
use super::player::Player;
use crate::authoring::preview::preview;
use crate::authoring::writeback::{Change, Literal, Patch, PatchCheck, Writer};
use crate::engine::edit::FiredCut;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::input::Owner;
use crate::engine::math::portable;
use crate::engine::script::{Made, SourceMap};
use crate::engine::value::{Kind, Plain, Text, Value};
use crate::engine::world::World;

/// How long a new text is tried before it is written. The reload finds any later fault, and the write can be undone.
const PATIENCE: Duration = Duration::from_millis(150);
const UNDOS: usize = 200;

/// What the preview depends on.
type Shown = (u64, Vec<(Owner, Text, Value)>, Option<Text>);

#[derive(Default)]
pub struct Desk {
    /// Each value as the hand has it. It is shown and written rounded.
    draft: Vec<(Owner, Text, Value)>,
    /// Whether that has been written, and is shown only until the reload has come.
    is_written: bool,
    /// The camera that the picture looks through, in place of the live one.
    pub through: Option<Text>,
    preview: Option<(Shown, World)>,
    /// Rises whenever the preview changes.
    pub revision: u64,
    /// For one version of the script, by its count of reloads.
    writer: Option<(u64, Writer)>,
    verdicts: BTreeMap<String, Result<()>>,
    done: Vec<Patch>,
    undone: Vec<Patch>,
}

/// A value as a person would type it.
pub fn rounded(property: &str, value: &Value) -> Value {
    let to = |number: f64, step: f64| (number / step).round() * step + 0.0;
    let number = |number: f64| match property {
        "azimuth" | "elevation" | "fov" | "focal_length" if number.abs() >= 10.0 => to(number, 1.0),
        "azimuth" | "elevation" | "fov" | "focal_length" => {
            to(number, 0.5).max(if property.starts_with('f') { 0.5 } else { f64::MIN })
        }
        "screen" | "position" | "offset" | "aim" | "aim_offset" | "direction" => to(number, 0.01),
        _ if number == 0.0 => number,
        _ => to(number, portable::powf(10f64, portable::log10(number.abs()).floor() - 2.0).min(0.01)),
    };
    match value {
        Value::Number(it) => number(*it).value(),
        Value::Vec3(it) => it.map(number).value(),
        Value::Quat(it) => crate::engine::math::rotation::from_euler(
            crate::engine::math::rotation::to_euler(*it).map(|it| to(it, 0.5)),
        )
        .value(),
        Value::List(items) => Value::List(items.iter().map(|it| rounded(property, it)).collect()),
        other => other.clone(),
    }
}

fn find<'a>(ledger: &'a SourceMap, owner: &Owner) -> Result<&'a Made> {
    ledger
        .find(owner)
        .ok_or_else(|| invalid!("no line of this version made it: it is part of a file, or from before a save"))
}

impl Desk {
    /// What the constructor of a node or a stage was given, and where.
    pub fn made(player: &Player, owner: &Owner) -> Option<Made> {
        player.playback.run().ledger()?.find(owner).cloned()
    }

    pub fn writer(&mut self, player: &Player) -> &mut Writer {
        if self.writer.take_if(|(reloads, _)| *reloads != player.playback.reloads).is_some() {
            self.verdicts.clear();
        }
        &mut self
            .writer
            .get_or_insert_with(|| (player.playback.reloads, Writer::new(&player.playback.launch().assets)))
            .1
    }

    /// A draft becomes one write of one constructor, so it holds the values of one owner.
    fn admits(&self, owner: &Owner) -> Result<()> {
        let is_free = self.is_written || self.draft.iter().all(|it| it.0 == *owner);
        ensure!(is_free, "a change of something else is waiting to be kept or dropped");
        Ok(())
    }

    /// Why an option cannot be written back, if it cannot.
    pub fn check(&mut self, player: &Player, owner: &Owner, path: &str) -> Result<()> {
        self.admits(owner)?;
        let ledger = player.playback.run().ledger().ok_or_else(|| invalid!("it is not known"))?;
        let key = format!("{owner:?} {path}");
        self.writer(player);
        if !self.verdicts.contains_key(&key) {
            let verdict = self.writer(player).check(&ledger, find(&ledger, owner)?, path);
            self.verdicts.insert(key.clone(), verdict);
        }
        self.verdicts[&key].clone()
    }

    /// The same for a drag, which also needs the script to have left the node's pose as it was made.
    pub fn check_drag(&mut self, player: &Player, owner: &Owner, path: &str) -> Result<()> {
        self.check(player, owner, path)?;
        let (world, Some(made)) = (player.playback.world(), Desk::made(player, owner)) else { return Ok(()) };
        let now = world.get(world.owner(owner)?, path);
        let given = made.options.field(path);
        let has_moved = match (path, now) {
            ("position", Ok(Value::Vec3(now))) => !now.abs_diff_eq(given.to().unwrap_or_default(), 1e-6),
            ("rotation", Ok(Value::Quat(now))) => now.angle_between(given.to().unwrap_or(now)) > 1e-4,
            _ => false,
        };
        match has_moved {
            true => Err(invalid!(
                "{}: the script has changed the {path} of '{}' since this line; go back to before that",
                made.place,
                made.name
            )),
            false => Ok(()),
        }
    }

    /// A value as it is being dragged, or else as the world has it.
    pub fn get(&self, world: &World, owner: &Owner, property: &str) -> Value {
        let drafted = self.draft.iter().find(|it| (&it.0, &*it.1) == (owner, property)).map(|it| it.2.clone());
        drafted.or_else(|| world.get(world.owner(owner).ok()?, property).ok()).unwrap_or_default()
    }

    pub fn set(&mut self, owner: &Owner, property: &str, value: Value) {
        if std::mem::take(&mut self.is_written) {
            self.draft.clear();
        }
        self.draft.retain(|it| (&it.0, &*it.1) != (owner, property));
        self.draft.push((owner.clone(), property.into(), value));
    }

    pub fn has_draft(&self) -> bool {
        !self.draft.is_empty() && !self.is_written
    }

    pub fn drop_draft(&mut self) {
        (self.draft, self.is_written, self.through) = Default::default();
    }

    /// Brings the preview up to date. During a replay it stays as it is.
    pub fn refresh(&mut self, player: &Player) {
        if player.is_between() {
            return;
        } else if self.is_written {
            self.drop_draft();
        }
        let is_needed = !self.draft.is_empty() || self.through.is_some();
        let wanted = is_needed.then(|| (player.revision, self.draft.clone(), self.through.clone()));
        if wanted.as_ref() != self.preview.as_ref().map(|it| &it.0) {
            let world = player.playback.world();
            let write = |(owner, name, value): &(Owner, Text, Value)| {
                Some((world.owner(owner).ok()?, name.clone(), rounded(name, value)))
            };
            let writes: Vec<_> = self.draft.iter().filter_map(write).collect();
            let camera = self.through.as_ref().and_then(|name| world.scene.find(name));
            self.preview = wanted.map(|wanted| (wanted, preview(&world, &writes, camera)));
            self.revision += 1;
        }
    }

    /// The world with the draft in it, if there is one.
    pub fn preview(&self) -> Option<&World> {
        self.preview.as_ref().map(|it| &it.1)
    }

    /// Writes the draft.
    pub fn keep(&mut self, player: &mut Player) {
        let Some(owner) = self.draft.first().map(|it| it.0.clone()).filter(|_| !self.is_written) else {
            return self.drop_draft();
        };
        let world = player.playback.world();
        let change = |(_, name, value): &(Owner, Text, Value)| {
            let kind = world.writable(world.owner(&owner)?, name).unwrap_or(Kind::Other);
            Ok((name.to_string(), Change::Adjust(Literal::parse(&lua::value(&world, kind, &rounded(name, value)))?)))
        };
        let changes: Result<Vec<_>> = self.admits(&owner).and_then(|()| self.draft.iter().map(change).collect());
        drop(world);
        match changes {
            Ok(changes) => self.change(player, &owner, &changes),
            Err(error) => self.finish(player, Err(error)),
        }
    }

    /// Writes some changes of one constructor's options. Any draft is shown until they have arrived.
    pub fn change(&mut self, player: &mut Player, owner: &Owner, changes: &[(String, Change)]) {
        let planned = player.playback.run().ledger().ok_or_else(|| invalid!("it is not known")).and_then(|ledger| {
            let made = find(&ledger, owner)?;
            tried(player, self.writer(player).plan(&ledger, made, changes)?, Some(made))
        });
        self.finish(player, planned);
    }

    /// Writes a change of timing or of an edit, which is meant to have its effect on all that follows. A pilot's draft stays.
    pub fn submit(&mut self, player: &mut Player, planned: Result<Patch>) {
        self.write_planned(player, planned.and_then(|edit| tried(player, edit, None)));
    }

    /// Gives an entry of an edit another camera.
    pub fn recast(&mut self, player: &mut Player, entry: &FiredCut, camera: &Text) {
        let made = Desk::made(player, &Owner::Node(camera.clone())).map(|it| it.place).unwrap_or_default();
        let planned = self.writer(player).recast(entry, camera, &made);
        self.submit(player, planned);
    }

    /// Writes the edit that the draft has come to.
    fn finish(&mut self, player: &mut Player, planned: Result<Patch>) {
        if self.write_planned(player, planned) {
            self.is_written = true;
        } else {
            self.drop_draft();
        }
    }

    /// Returns whether the file has changed.
    fn write_planned(&mut self, player: &mut Player, planned: Result<Patch>) -> bool {
        match planned
            .and_then(|edit| (!edit.is_empty()).then(|| write(player, &edit, "wrote").map(|()| edit)).transpose())
        {
            Ok(Some(edit)) => {
                self.done.push(edit);
                self.done.drain(..self.done.len().saturating_sub(UNDOS));
                self.undone.clear();
                true
            }
            Ok(None) => false,
            Err(error) => {
                player.notices.error(error);
                false
            }
        }
    }

    /// Takes the last write back, or with `again` the last undoing.
    pub fn undo(&mut self, player: &mut Player, again: bool) {
        let (from, to) = if again { (&mut self.undone, &mut self.done) } else { (&mut self.done, &mut self.undone) };
        let Some(edit) = from.last().map(Patch::reversed) else { return };
        match write(player, &edit, if again { "redid" } else { "undid" }) {
            Ok(()) => to.extend(from.pop().map(|_| edit)),
            Err(error) => player.notices.error(error),
        }
    }
}

fn tried(player: &Player, edit: Patch, changed: Option<&Made>) -> Result<Patch> {
    let trial = PatchCheck::of(player.playback.launch(), Some(PATIENCE)).map_err(|fault| invalid!("{fault}"))?;
    match changed {
        Some(changed) => trial.confirm(&edit, changed).map(|()| edit),
        None => trial.judge(&edit.file, &edit.after, None).map(|_| edit),
    }
}

fn write(player: &mut Player, edit: &Patch, verb: &str) -> Result<()> {
    edit.write()?;
    player.notices.note(format!("{verb} {}:{}", edit.file, edit.line));
    player.reload();
    Ok(())
}
