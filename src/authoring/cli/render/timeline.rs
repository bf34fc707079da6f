//! `render -o cut.otio`: a video of each shot that has changed, a file of each sound, and the timeline of them all.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::Render;
use crate::authoring::cli::guard;
use crate::authoring::cli::options::{Frames, tell_notes};
use crate::authoring::cli::{Stop, interrupt, progress, say};
use crate::authoring::export::editorial;
use crate::authoring::export::editorial::otio::{self, Medium, Stem};
use crate::authoring::film::{self, Film, Rushes};
use crate::authoring::render::{Fingerprints, Headless};
use crate::authoring::shot_list::ShotList;
use crate::authoring::sound::mix::Mix;
use crate::engine::files::{Checksum, Draft, Target, Written, modified};
use crate::engine::math::Time;
use crate::engine::playback::{Playback, SoundSegment, Soundtrack};

const SUBTITLES: &str = "lines.srt";

/// Stands for the code that draws and encodes. A video that another build of the program drew is drawn again.
static PROGRAM: LazyLock<Option<Checksum>> =
    LazyLock::new(|| std::env::current_exe().and_then(|program| Checksum::of_file(&program)).ok());

/// Each stretch of sound within the film, under a name of its own.
fn stems(list: &ShotList) -> Vec<(Stem, &SoundSegment)> {
    let end = list.rate.time_at(list.frames.end);
    let mut taken = BTreeSet::new();
    let within = list.score.cues.iter().map(|cue| (cue.from.max(list.start())..cue.end().min(end), cue));
    let mut stems = Vec::new();
    for (span, cue) in within.filter(|(span, _)| span.start.sample() < span.end.sample()) {
        let title = cue.sound.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let stem = title.rsplit_once('.').map_or(title, |(stem, _)| stem).chars().take(50);
        let stem: String = stem.map(|it| if it.is_alphanumeric() || it == '-' { it } else { '_' }).collect();
        let mut files = (1..).map(|number| format!("{stem}-{number}.wav"));
        let file = files.find(|it| taken.insert(it.to_lowercase())).unwrap_or_default();
        stems.push((Stem { file, title: title.into(), span, is_voice: cue.is_voice }, cue));
    }
    stems.sort_by_key(|(stem, _)| stem.span.start);
    stems
}

/// Adds a draft to the delivery, and returns its record.
fn deliver(draft: Draft, name: &str) -> Medium {
    let bytes = draft.file().metadata().map_or(0, |it| it.len());
    interrupt::hold().delivery.add_unnamed(draft);
    Medium { name: name.into(), bytes, fingerprint: None, label: None }
}

/// The media of the timeline at `output` that are as it left them.
///
/// One that is in no record is taken into `written` if it has its length, and is no newer than the timeline.
fn intact_media(output: &Path, written: &mut Written) -> Vec<Medium> {
    // To read a pipe or a terminal would be to wait for it.
    let text = output.is_file().then(|| std::fs::read_to_string(output).ok()).flatten();
    let mut media = otio::media_of(&text.unwrap_or_default());
    media.retain(|medium| {
        let path = written.folder().join(&medium.name);
        let has_its_length = path.metadata().is_ok_and(|about| about.is_file() && about.len() == medium.bytes);
        if has_its_length && modified(&path) <= modified(output) {
            written.adopt(&path);
        }
        has_its_length && written.is_unchanged(&path)
    });
    media
}

impl Render {
    pub(super) fn timeline(
        &self,
        playback: &mut Playback,
        headless: &mut Headless,
        frames: &Frames,
    ) -> Result<(), Stop> {
        // An output that cannot be written is refused before anything is drawn.
        Target::of(&self.output)?;
        let list = frames.shots(playback)?;
        let folder = self.output.with_extension("");
        let stems = stems(&list);
        let mut written = Written::of(&folder);
        let old = intact_media(&self.output, &mut written);
        let names = list.shots.iter().map(|it| it.file()).chain(stems.iter().map(|it| it.0.file.clone()));
        let names = names.chain((!list.words.is_empty()).then(|| SUBTITLES.into()));
        let unnamed: Vec<PathBuf> = names.map(|name| folder.join(name)).collect();
        let old_paths: Vec<PathBuf> = old.iter().map(|it| folder.join(&it.name)).collect();
        let outputs: Vec<PathBuf> = unnamed.iter().chain(&old_paths).chain([&self.output]).cloned().collect();
        self.shared.check_outputs(playback, frames, &outputs)?;
        for path in unnamed.iter().filter(|path| !old_paths.contains(path)) {
            written.check_replaceable(path)?;
        }
        // This run is the one whose notes and prints the user gets.
        let played = playback.reach(frames.moment(frames.numbers.end - 1).time);
        tell_notes(playback);
        played?;
        guard::check_files(playback.run())?;

        let (mut media, drawn) = self.shot_videos(playback, headless, &list, (&folder, &old))?;
        for (stem, cue) in &stems {
            let mix = Mix::of(&Soundtrack::of((*cue).clone()), stem.span.clone())?;
            media.push(deliver(mix.draft(&folder.join(&stem.file))?, &stem.file));
        }
        if !list.words.is_empty() {
            media.push(deliver(Draft::holding(&folder.join(SUBTITLES), editorial::srt(&list).as_bytes())?, SUBTITLES));
        }
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let stems = stems.into_iter().map(|it| it.0);
        let text = otio::write(&list, &name, self.handles, &stems.collect::<Vec<_>>(), &media);
        let mut held = interrupt::hold();
        let timeline = Draft::for_output(&self.output)?.filled(text.as_bytes())?;
        let stale = old.iter().filter(|it| media.iter().all(|new| new.name.to_lowercase() != it.name.to_lowercase()));
        stale.for_each(|it| held.delivery.remove_unnamed(folder.join(&it.name)));
        std::mem::take(&mut held.delivery).commit(timeline, written)?;
        say(match drawn.len() {
            0 => "drew no shot: all are as they were".to_owned(),
            count => format!("drew {count} of {} shots: {}", list.shots.len(), drawn.join(", ")),
        });
        if !list.effects.is_empty() {
            say("note: the shots have no fades or titles; orange markers show where those go");
        }
        Ok(())
    }

    /// Returns the record of each, and the ids of those that had to be drawn.
    fn shot_videos<'a>(
        &self,
        playback: &Playback,
        headless: &mut Headless,
        list: &'a ShotList,
        (folder, old): (&Path, &[Medium]),
    ) -> Result<(Vec<Medium>, Vec<&'a str>), Stop> {
        let size = playback.launch().size;
        let rushes = || Rushes::new(playback.launch().silent(), playback.inputs().file.clone(), list, self.handles);
        let mut looked = rushes();
        let mut known = Fingerprints::default();
        let mut prints = Vec::new();
        for shot in 0..list.shots.len() {
            let mut sum = DefaultHasher::new();
            (*PROGRAM, size, self.quality, list.rate.frames, list.rate.seconds).hash(&mut sum);
            for frame in list.media(shot, self.handles) {
                let (reel, time) = looked.wind(shot, frame)?;
                let dressing = self.dressing(reel, (time, frame));
                reel.frames(time, self.blurs()).iter().for_each(|it| known.of(it, &dressing.extras()).hash(&mut sum));
            }
            prints.push(PROGRAM.map(|_| format!("{:016x}", sum.finish())));
        }
        drop((looked, known));

        let earlier = |shot: usize| {
            let alike = || old.iter().filter(|it| it.fingerprint.is_some() && it.fingerprint == prints[shot]);
            alike().find(|it| it.name == list.shots[shot].file()).or(alike().next())
        };
        let needed =
            (0..list.shots.len()).filter(|shot| earlier(*shot).is_none()).map(|shot| list.media(shot, self.handles));
        let bar = progress(needed.map(|it| it.end - it.start).sum());
        let mut rushes = rushes();
        let mut media = Vec::new();
        let mut drawn = Vec::new();
        for (index, shot) in list.shots.iter().enumerate() {
            let name = shot.file();
            let path = folder.join(&name);
            let label = list.label(index, self.handles);
            let draft = match earlier(index) {
                Some(same) if same.name == name && same.label == label => {
                    media.push(same.clone());
                    continue;
                }
                // A shot before it has come, gone or grown, and so its id or its timecode has changed.
                Some(other) => {
                    let _held = interrupt::hold();
                    film::relabelled(&folder.join(&other.name), &path, list.rate, label.as_ref())?
                }
                None => {
                    interrupt::hold().film = Some(Film::create(&path, size, list.rate, label.as_ref())?);
                    for frame in list.media(index, self.handles) {
                        let (reel, time): (_, Time) = rushes.wind(index, frame)?;
                        let picture = self.expose(reel, headless, (time, frame))?;
                        interrupt::hold().film.as_mut().map_or(Ok(()), |film| film.push(frame, picture))?;
                        bar.inc(1);
                    }
                    drawn.push(&*shot.id);
                    interrupt::hold().film.take().map_or(Ok(None), |film| film.into_draft(None))?
                }
            };
            let delivered = deliver(draft.ok_or(Stop::Interrupted)?, &name);
            media.push(Medium { fingerprint: prints[index].clone(), label, ..delivered });
        }
        Ok((media, drawn))
    }
}
