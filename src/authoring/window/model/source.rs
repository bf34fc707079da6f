//! Writes changes made in the window to the script's files, and undoes them.

use std::cell::{Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::time::Duration;

use crate::authoring::window::lua;
use crate::authoring::window::player::Player;
use crate::authoring::writeback::{Change, Patch, PatchCheck, Writer};
use crate::engine::edit::{CutKey, FiredCut};
use crate::engine::error::{Result, invalid};
use crate::engine::input::Owner;
use crate::engine::math::Time;
use crate::engine::script::{ConstructorCall, SourceMap, Timing};
use crate::engine::source_line::SourceLine;
use crate::engine::value::Text;

/// How long a patch is tried out before it is written. The reload finds any later error, and the write can be undone.
const PATCH_CHECK_TIME: Duration = Duration::from_millis(150);
const MAX_UNDO_STEPS: usize = 200;

/// A change to one option of a constructor.
#[derive(Debug, Clone, PartialEq)]
pub struct OptionChange {
    pub owner: Owner,
    /// It is dotted, such as `points.2`.
    pub path: String,
    pub change: Change,
}

/// A change of timing, or of an entry of an edit.
#[derive(Debug, Clone, PartialEq)]
pub enum TimelineChange {
    /// Gives a wait or an action a new length.
    Length { timing: Timing, length: Time },
    /// Moves an entry's cut.
    Cut { entry: FiredCut, key: CutKey },
    /// Gives an entry's blend or dissolve a new length.
    Blend { entry: FiredCut, length: Time },
    /// Gives an entry another camera.
    Camera { entry: FiredCut, camera: Text },
}

#[derive(Default)]
pub struct SourceFiles {
    /// It is only a cache, so it is filled through a shared reference when a panel asks what can be written.
    parsed: RefCell<Option<ParsedVersion>>,
    /// The patches that have been written. The newest comes last.
    undo_stack: Vec<Patch>,
    /// The patches that undid them.
    redo_stack: Vec<Patch>,
}

/// What has been read from one version of the script.
struct ParsedVersion {
    /// The count of reloads, which tells the versions apart.
    reloads: u64,
    writer: Writer,
    /// The answers of `check_writable` so far, by owner and path.
    writable: BTreeMap<String, Result<()>>,
}

impl SourceFiles {
    /// Fails, with the reason, if the source has no literal for this option that could be changed.
    pub fn check_writable(&self, player: &Player, owner: &Owner, path: &str) -> Result<()> {
        let source_map = source_map(player)?;
        let mut parsed = self.parsed(player);
        let key = format!("{owner:?} {path}");
        if let Some(answer) = parsed.writable.get(&key) {
            return answer.clone();
        }
        let answer = parsed.writer.check_writable(&source_map, constructor(&source_map, owner)?, path);
        parsed.writable.insert(key, answer.clone());
        answer
    }

    /// The line on which an entry of an edit is written.
    pub fn line_of_entry(&self, player: &Player, entry: &FiredCut) -> Result<SourceLine> {
        self.parsed(player).writer.line_of_entry(entry)
    }

    /// The patch that a change comes to. Nothing is written.
    pub fn plan_timeline_change(&self, player: &Player, change: &TimelineChange) -> Result<Patch> {
        let seconds = |length: &Time| lua::number(length.seconds(), 2);
        let writer = &mut self.parsed(player).writer;
        match change {
            TimelineChange::Length { timing, length } => {
                let all_timings = player.outline().map_or(&[][..], |outline| &outline.timings);
                writer.set_length(all_timings, timing, &seconds(length))
            }
            TimelineChange::Cut { entry, key } => writer.move_cut(entry, key),
            TimelineChange::Blend { entry, length } => writer.set_blend_length(entry, &seconds(length)),
            TimelineChange::Camera { entry, camera } => {
                let constructor = player.constructor_of(&Owner::Node(camera.clone()));
                let camera_line = constructor.map(|constructor| constructor.place).unwrap_or_default();
                writer.set_camera(entry, camera, &camera_line)
            }
        }
    }

    /// Changes options of one constructor, if that changes no other node. Returns whether the file has changed.
    pub fn write_options(&mut self, player: &mut Player, owner: &Owner, changes: &[(String, Change)]) -> Result<bool> {
        let patch = {
            let source_map = source_map(player)?;
            let constructor = constructor(&source_map, owner)?;
            let patch = self.parsed(player).writer.plan(&source_map, constructor, changes)?;
            patch_check(player)?.confirm(&patch, constructor)?;
            patch
        };
        self.write(player, patch)
    }

    /// Such a change is meant to affect all that follows it, so the only check is that the script still runs.
    /// Returns whether the file has changed.
    pub fn write_timeline_change(&mut self, player: &mut Player, change: &TimelineChange) -> Result<bool> {
        let patch = self.plan_timeline_change(player, change)?;
        patch_check(player)?.check_text(&patch.file, &patch.after, None)?;
        self.write(player, patch)
    }

    pub fn undo(&mut self, player: &mut Player) -> Result<()> {
        reverse_last(player, &mut self.undo_stack, &mut self.redo_stack, "undid")
    }

    pub fn redo(&mut self, player: &mut Player) -> Result<()> {
        reverse_last(player, &mut self.redo_stack, &mut self.undo_stack, "redid")
    }

    fn write(&mut self, player: &mut Player, patch: Patch) -> Result<bool> {
        if patch.is_empty() {
            return Ok(false);
        }
        write_and_reload(player, &patch, "wrote")?;
        if self.undo_stack.len() >= MAX_UNDO_STEPS {
            self.undo_stack.remove(0);
        }
        self.undo_stack.push(patch);
        self.redo_stack.clear();
        Ok(true)
    }

    /// The cache for the version that is playing.
    fn parsed(&self, player: &Player) -> RefMut<'_, ParsedVersion> {
        let reloads = player.playback.reloads;
        RefMut::map(self.parsed.borrow_mut(), |parsed| {
            parsed.take_if(|parsed| parsed.reloads != reloads);
            parsed.get_or_insert_with(|| ParsedVersion {
                reloads,
                writer: Writer::new(&player.playback.launch().assets),
                writable: BTreeMap::new(),
            })
        })
    }
}

fn source_map(player: &Player) -> Result<Ref<'_, SourceMap>> {
    player.playback.run().source_map().ok_or_else(|| invalid!("it is not known"))
}

fn constructor<'a>(source_map: &'a SourceMap, owner: &Owner) -> Result<&'a ConstructorCall> {
    let found = source_map.find(owner);
    found.ok_or_else(|| invalid!("no line of this version made it: it is part of a file, or from before a save"))
}

fn patch_check(player: &Player) -> Result<PatchCheck> {
    PatchCheck::of(player.playback.launch(), Some(PATCH_CHECK_TIME)).map_err(|fault| invalid!("{fault}"))
}

/// Writes the reverse of the last patch in `from`, and puts that reverse on `to`.
fn reverse_last(player: &mut Player, from: &mut Vec<Patch>, to: &mut Vec<Patch>, verb: &str) -> Result<()> {
    let Some(last) = from.last() else { return Ok(()) };
    let reverse = last.reversed();
    write_and_reload(player, &reverse, verb)?;
    from.pop();
    to.push(reverse);
    Ok(())
}

/// `verb` begins the note, as in "wrote main.lua:3".
fn write_and_reload(player: &mut Player, patch: &Patch, verb: &str) -> Result<()> {
    patch.write()?;
    player.notices.note(format!("{verb} {}:{}", patch.file, patch.line));
    player.reload();
    Ok(())
}
