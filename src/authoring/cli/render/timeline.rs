//! `render -o cut.otio`: an editor's timeline, and in a folder beside it a video of each shot and a file of each sound.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::drawing::Drawer;
use super::shot_videos::{ShotVideos, deliver};
use crate::authoring::cli::console::{print_message, print_note};
use crate::authoring::cli::frames::Frames;
use crate::authoring::cli::options::PlayOptions;
use crate::authoring::cli::playing::{reach, shot_list};
use crate::authoring::cli::stop::Stop;
use crate::authoring::cli::{guard, interrupt};
use crate::authoring::export::editorial;
use crate::authoring::export::editorial::otio::{self, MediaFile, Stem};
use crate::authoring::shot_list::ShotList;
use crate::authoring::sound::mix::Mix;
use crate::authoring::timeline::{SoundSegment, Soundtrack};
use crate::engine::files::{Draft, OutputTarget, WrittenFiles, modified_time};
use crate::engine::playback::Playback;

const SUBTITLES_FILE: &str = "lines.srt";
/// A stem's file takes up to this many characters from its sound's name.
const MAX_STEM_NAME_LENGTH: usize = 50;

pub fn render(
    playback: &mut Playback,
    drawer: &mut Drawer,
    frames: &Frames,
    options: &PlayOptions,
    output: &Path,
    handles: u64,
) -> Result<(), Stop> {
    // An output that cannot be written is refused before anything is drawn.
    OutputTarget::of(output)?;
    let list = shot_list(playback, frames)?;
    let sounds = sound_files(&list);
    let folder = output.with_extension("");
    let mut written = WrittenFiles::of(&folder);
    let old_media = intact_media(output, &mut written);

    let new_paths: Vec<PathBuf> = media_names(&list, &sounds).iter().map(|name| folder.join(name)).collect();
    let old_paths: Vec<PathBuf> = old_media.iter().map(|medium| folder.join(&medium.name)).collect();
    options.check_outputs(playback, frames, &[&new_paths[..], &old_paths, &[output.to_owned()]].concat())?;
    for path in new_paths.iter().filter(|path| !old_paths.contains(path)) {
        written.check_replaceable(path)?;
    }

    // The shots are drawn from silent runs. This one gives the user the script's notes and prints, once.
    reach(playback, frames.last().time)?;
    guard::check_files(playback.run())?;

    let shots = ShotVideos { playback, list: &list, handles, folder: &folder, old_media: &old_media }.render(drawer)?;
    let mut media = shots.media;
    media.extend(write_sounds_and_subtitles(&list, &sounds, &folder)?);
    let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let stems: Vec<Stem> = sounds.into_iter().map(|sound| sound.stem).collect();
    let text = otio::write(&list, &folder_name, handles, &stems, &media);

    let mut unfinished = interrupt::hold();
    let timeline = Draft::for_output(output)?.filled(text.as_bytes())?;
    for old in &old_media {
        // The folder may ignore case.
        let is_still_used = media.iter().any(|new| new.name.to_lowercase() == old.name.to_lowercase());
        if !is_still_used {
            unfinished.delivery.remove_unnamed(folder.join(&old.name));
        }
    }
    std::mem::take(&mut unfinished.delivery).commit(timeline, written)?;
    print_summary(&list, &shots.drawn);
    Ok(())
}

/// One unbroken piece of one sound, and the stem that holds it on the timeline.
struct SoundFile<'a> {
    stem: Stem,
    segment: &'a SoundSegment,
}

/// A file for each sound segment within the film, in order of time.
fn sound_files(list: &ShotList) -> Vec<SoundFile<'_>> {
    let end = list.rate.time_at(list.frames.end);
    let mut taken = BTreeSet::new();
    let mut files = Vec::new();
    for segment in &list.soundtrack.segments {
        let span = segment.from.max(list.start())..segment.end().min(end);
        if span.start.sample() >= span.end.sample() {
            continue;
        }
        let title = segment.sound.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let file = stem_file_name(title, &mut taken);
        files.push(SoundFile { stem: Stem { file, title: title.into(), span, is_voice: segment.is_voice }, segment });
    }
    files.sort_by_key(|file| file.stem.span.start);
    files
}

/// Such as `door_slam-2.wav`, for the second use of `door slam.ogg`. `taken` holds the names so far, in lower case.
fn stem_file_name(sound_file: &str, taken: &mut BTreeSet<String>) -> String {
    let name = sound_file.rsplit_once('.').map_or(sound_file, |(name, _)| name);
    let make_safe = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
    let name: String = name.chars().take(MAX_STEM_NAME_LENGTH).map(make_safe).collect();
    let mut candidates = (1..).map(|number| format!("{name}-{number}.wav"));
    candidates.find(|file| taken.insert(file.to_lowercase())).unwrap_or_default()
}

/// The name of each file in the timeline's folder.
fn media_names(list: &ShotList, sounds: &[SoundFile]) -> Vec<String> {
    let mut names: Vec<String> = list.shots.iter().map(|shot| shot.file()).collect();
    names.extend(sounds.iter().map(|sound| sound.stem.file.clone()));
    if !list.subtitles.is_empty() {
        names.push(SUBTITLES_FILE.into());
    }
    names
}

/// The media that the timeline at `output` lists, and that are as its render left them.
///
/// A file that `written` has no record of is added to it, if it has the listed size and is no newer than the timeline.
fn intact_media(output: &Path, written: &mut WrittenFiles) -> Vec<MediaFile> {
    // To read a pipe or a terminal would be to wait for it.
    let text = if output.is_file() { std::fs::read_to_string(output).unwrap_or_default() } else { String::new() };
    let mut intact = Vec::new();
    for medium in otio::media_of(&text) {
        let path = written.folder().join(&medium.name);
        let has_listed_size = path.metadata().is_ok_and(|file| file.is_file() && file.len() == medium.bytes);
        if !has_listed_size {
            continue;
        }
        if modified_time(&path) <= modified_time(output) {
            written.adopt(&path);
        }
        if written.is_unchanged(&path) {
            intact.push(medium);
        }
    }
    intact
}

fn write_sounds_and_subtitles(list: &ShotList, sounds: &[SoundFile], folder: &Path) -> Result<Vec<MediaFile>, Stop> {
    let mut media = Vec::new();
    for SoundFile { stem, segment } in sounds {
        let mix = Mix::of(&Soundtrack::of(SoundSegment::clone(segment)), stem.span.clone())?;
        media.push(deliver(mix.draft(&folder.join(&stem.file))?, &stem.file));
    }
    if !list.subtitles.is_empty() {
        let draft = Draft::holding(&folder.join(SUBTITLES_FILE), editorial::srt(list).as_bytes())?;
        media.push(deliver(draft, SUBTITLES_FILE));
    }
    Ok(media)
}

fn print_summary(list: &ShotList, drawn: &[&str]) {
    if drawn.is_empty() {
        print_message("drew no shot: all are as they were");
    } else {
        print_message(format_args!("drew {} of {} shots: {}", drawn.len(), list.shots.len(), drawn.join(", ")));
    }
    if !list.effects.is_empty() {
        print_note("the shots have no fades or titles; orange markers show where those go");
    }
}
