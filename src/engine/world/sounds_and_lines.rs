//! Begins sounds and lines of dialogue, and tells the script, the edit and a game of them.

use super::World;
use crate::engine::acting::{self, LineLookup};
use crate::engine::actions::{ActionKind, AudibleSpan, BegunLine, Line, SoundPlay, SoundState};
use crate::engine::assets::{EarlierId, default_id};
use crate::engine::error::Result;
use crate::engine::math::Time;
use crate::engine::messages::{HandlerEvent, Message};
use crate::engine::source_line::SourceLine;
use crate::engine::value::{ActionId, NodeId, Object, Text, Value, ViewId, checked_id};

impl World {
    pub fn play_sound(&mut self, file: Text, options: &Value) -> Result<ActionId> {
        let play = SoundPlay::parse(&self.assets, &file, options)?;
        let length = play.length();
        let id = self.actions.add(&self.clock.caller, ActionKind::Sound(play), length)?;
        self.configure(Object::Action(id), options).inspect_err(|_| self.actions.discard(id))?;
        if let Some(state) = self.actions.sound_state(&self.scene, id, Time::ZERO) {
            let message = Message::Sound { sounding: state, skipped: self.actions.is_skipping() };
            self.messages.send(file, message, self.clock.caller.in_sequence);
        }
        // As for any action, its first instant is carried out at once.
        self.advance(id, self.clock.caller.moment)?;
        Ok(id)
    }

    /// All that has sounded in this tick, as it reaches the main view.
    pub fn audible_spans(&self) -> impl Iterator<Item = AudibleSpan> {
        self.actions.audible_spans(&self.scene, |point| self.shown(ViewId::MAIN).to_camera_space(point))
    }

    /// The sounds and voices that are playing, at a moment that is `before_tick` earlier than the present tick.
    pub fn sound_states(&self, before_tick: Time) -> impl Iterator<Item = SoundState> {
        self.actions.active().filter_map(move |(id, _)| self.actions.sound_state(&self.scene, id, before_tick))
    }

    /// Has an actor say a line. `source` is where the script says it.
    pub fn say(&mut self, actor: NodeId, text: Text, options: &Value, source: &SourceLine) -> Result<ActionId> {
        self.keep_awake(&Value::Object(Object::Node(actor)));
        options.check_option_names(&["id", "voice", "seconds"])?;
        let speaker = self.scene[actor].name().clone();
        let given_id = options.option("id")?.map(checked_id).transpose()?;
        let has_default_id = given_id.is_none();
        let id = given_id.unwrap_or_else(|| default_id(&speaker, &text).into());
        let mut line = Line { actor: Some(actor), speaker, id, text, voice: None };

        let mut lookup = LineLookup { assets: &self.assets, scene: &self.scene, messages: &mut self.messages, source };
        line.voice = match options.option::<Text>("voice")? {
            Some(file) => Some(SoundPlay::new(file.clone(), self.assets.sound(&file)?)),
            None => lookup.voice(&line, has_default_id)?,
        };
        let length = options.option("seconds")?.unwrap_or_else(|| line.default_length());
        // A line's default id comes from its text. If a typo in that was fixed, the edit still cuts at the old id.
        let cue_before_typo_fix = match self.actions.playing().and_then(|sequence| self.edits.by_sequence.get(sequence))
        {
            Some(edit) if has_default_id && !edit.cued.contains_key(&line.id) => {
                lookup.cue_before_typo_fix(&line, edit.cued.keys().map(|cue| &**cue))
            }
            _ => None,
        };

        let action = self.start(ActionKind::Line(Box::new(line.clone())), Some(length))?;
        let Line { speaker, id, text, voice, .. } = line;
        let start = self.clock.caller.moment;
        let begun = BegunLine { action, actor, speaker, id, text, span: start..start + length };
        self.announce_line(begun, voice.map(|voice| voice.file), cue_before_typo_fix);
        self.acting.begin_line(&self.scene, actor);
        self.choose_clip(actor)?;
        Ok(action)
    }

    /// Tells the edit, the script's handlers, a game and the timeline of a line that has begun.
    fn announce_line(&mut self, line: BegunLine, voice_file: Option<Text>, cue_before_typo_fix: Option<Text>) {
        if let Some(player) = &mut self.edits.player {
            if let Some(cue) = &cue_before_typo_fix {
                player.note_cue(cue, line.span.clone(), Some(line.action));
            }
            player.note_cue(&line.id, line.span.clone(), Some(line.action));
        }
        self.messages.for_handlers.push(HandlerEvent::Line(line.action));
        let message = Message::Say {
            actor: line.speaker.clone(),
            text: line.text.clone(),
            voice: voice_file,
            length: line.span.end - line.span.start,
            skipped: self.actions.is_skipping(),
        };
        self.messages.send(line.id.clone(), message, self.clock.caller.in_sequence);
        self.actions.sequence.begun_lines.push(line);
    }

    /// For a line with no voice file under its default id: the id that it had before a typo in its text was fixed.
    pub fn earlier_voice_id(&self, speaker: &str, text: &str) -> EarlierId {
        acting::earlier_voice_id(&self.assets, &self.scene, speaker, text)
    }
}
