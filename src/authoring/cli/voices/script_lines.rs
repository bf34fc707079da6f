//! Finds the lines that a script says, by playing it and each of its sequences.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use crate::authoring::cli::console::print_note;
use crate::authoring::cli::playing::check_not_stuck;
use crate::engine::assets::{EarlierId, default_id};
use crate::engine::limits;
use crate::engine::math::Time;
use crate::engine::messages::Message;
use crate::engine::playback::{Playback, Run, RunAhead};
use crate::engine::script::{Fault, Launch};
use crate::engine::value::Text;
use crate::engine::world::World;

/// A script is played for at least this long, to find the lines that its tasks say outside any sequence.
const MIN_PLAY_SECONDS: f64 = 120.0;

#[derive(Default)]
pub struct ScriptLines {
    pub by_id: BTreeMap<Text, ScriptLine>,
    /// All who speak.
    pub actors: BTreeSet<Text>,
    sequences_played: BTreeSet<Text>,
}

pub struct ScriptLine {
    pub actor: Text,
    /// There is more than one if several lines have the same id.
    pub texts: Vec<Text>,
    /// The file that the line plays.
    pub voice_file: Option<Text>,
    /// If it has a default id and no file under that, the id that it may have had before its words changed.
    pub earlier_id: EarlierId,
}

impl ScriptLines {
    /// If the launch names a sequence, only that one is played.
    pub fn of(launch: &Launch) -> Result<ScriptLines, Fault> {
        let mut lines = ScriptLines::default();
        // This lives to the end, so that the other runs share its models.
        let first = Playback::start(launch.clone(), Vec::new())?;
        let sequences = lines.play(&first)?;
        if launch.sequence.is_some() {
            return Ok(lines);
        }
        for name in sequences {
            // A sequence that needs arguments may fail when it is played by itself.
            if !lines.sequences_played.contains(&name)
                && let Err(fault) =
                    Playback::start(launch.playing_alone(&name), Vec::new()).and_then(|it| lines.play(&it))
            {
                print_note(format_args!("sequence '{name}' was heard only up to this: {fault}"));
            }
        }
        Ok(lines)
    }

    /// Adds the lines of one run. Returns the sequences that the script defines.
    fn play(&mut self, playback: &Playback) -> Result<Vec<Text>, Fault> {
        let min_step =
            if playback.launch().sequence.is_some() { 0 } else { Time::from_seconds(MIN_PLAY_SECONDS).tick() };
        check_not_stuck(playback)?;
        let mut run = playback.silent_run()?;
        let played = run.run_ahead(|run| {
            self.add_step(run);
            if run.time().seconds() > limits::SEARCH_SECONDS as f64 {
                print_note(run.endless_sequence_fault());
                return ControlFlow::Break(());
            }
            let is_over = run.present() >= min_step && run.world().actions.playing().is_none();
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if let Err(fault) = played {
            // The step may have said a line before it failed.
            self.add_step(&run);
            return Err(fault);
        }
        Ok(run.sequences())
    }

    fn add_step(&mut self, run: &Run) {
        for sent in &run.sent {
            match &sent.message {
                Message::Begin => {
                    self.sequences_played.insert(sent.name.clone());
                }
                Message::Say { actor, text, voice, .. } => self.add_line(&sent.name, actor, text, voice, &run.world()),
                _ => {}
            }
        }
    }

    fn add_line(&mut self, id: &Text, actor: &Text, text: &Text, voice_file: &Option<Text>, world: &World) {
        self.actors.insert(actor.clone());
        let line = self.by_id.entry(id.clone()).or_insert_with(|| {
            let may_have_changed_id = **id == default_id(actor, text) && !world.assets.voice_ids().contains(&**id);
            let earlier_id = if may_have_changed_id { world.earlier_voice_id(actor, text) } else { EarlierId::None };
            ScriptLine { actor: actor.clone(), texts: vec![text.clone()], voice_file: voice_file.clone(), earlier_id }
        });
        // One of the lines with this id may name a file, and another have none and so need a voice.
        if voice_file.is_none() {
            line.voice_file = None;
        }
        if !line.texts.contains(text) {
            let first = &line.texts[0];
            print_note(format_args!("two lines have the id '{id}', and so share a voice: {first:?} and {text:?}"));
            line.texts.push(text.clone());
        }
    }
}
