//! Writing pictures as a PNG, numbered PNGs, a GIF or a video, on a thread beside the one that draws them.
//!
//! Each file takes its place only once it is whole, so a render that fails or is dropped damages nothing.

mod gif;
mod palette;
mod reel;
mod rushes;
mod stills;
mod storyboard;
mod video;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use glam::UVec2;
use image::RgbImage;

use crate::authoring::shot_list::reels::Label;
use crate::authoring::sound::mix::Mix;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::files::Draft;
use crate::engine::math::Rate;
pub use reel::Reel;
pub use rushes::Rushes;
use stills::Pattern;
pub use storyboard::{Panel, panel_size, storyboard};
pub use video::relabelled;

/// Pictures that may wait for the encoder.
const QUEUE: usize = 2;

enum Format {
    Stills(Pattern),
    Gif,
    Video(video::Container),
}

impl Format {
    fn of(path: &Path) -> Result<Format> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "png" => Pattern::new(path).map(Format::Stills),
            "gif" => Ok(Format::Gif),
            "mp4" => Ok(Format::Video(video::Container::Mp4)),
            "webm" => Ok(Format::Video(video::Container::WebM)),
            "mov" => Ok(Format::Video(video::Container::Mov)),
            _ => Err(invalid!(
                "'{}' must end in .png, .gif, .mp4, .webm, .mov, .otio or .wav; other files come from `export`",
                path.display()
            )),
        }
    }
}

/// Refuses a name that says no format. That is wrong usage, unlike the faults of [`Film::create`].
pub fn check_name(path: &Path) -> Result<()> {
    Format::of(path).map(drop)
}

/// Whether the name is that of one PNG, with no place for a frame's number.
pub fn is_single(path: &Path) -> bool {
    matches!(Format::of(path), Ok(Format::Stills(pattern)) if pattern.is_single())
}

/// Whether the name is that of a video, which can have sound.
pub fn is_video(path: &Path) -> bool {
    matches!(Format::of(path), Ok(Format::Video(_)))
}

/// The files that a film of these frames would replace, and perhaps some that do not exist.
pub fn replaced(path: &Path, frames: Range<u64>) -> Vec<PathBuf> {
    match Format::of(path) {
        Ok(Format::Stills(pattern)) => pattern.replaced(frames),
        _ => vec![path.to_owned()],
    }
}

trait Encoder: Send {
    fn add(&mut self, frame: u64, picture: &RgbImage) -> Result<()>;
    /// Returns the file, unless each has taken its place already. Dropping it without this leaves no trace of what is unfinished.
    fn finish(self: Box<Self>, mix: Option<Mix>) -> Result<Option<Draft>>;
}

enum Job {
    Add(u64, RgbImage),
    Finish(Option<Mix>),
}

type Worker = JoinHandle<Result<Option<Draft>>>;

pub struct Film {
    size: UVec2,
    worker: Option<(SyncSender<Job>, Worker)>,
}

impl Film {
    pub fn create(path: &Path, size: UVec2, rate: Rate, label: Option<&Label>) -> Result<Film> {
        let mut encoder: Box<dyn Encoder> = match Format::of(path)? {
            Format::Stills(pattern) => Box::new(pattern),
            Format::Gif => Box::new(gif::Gif::create(path, size, rate)?),
            Format::Video(container) => Box::new(video::Video::create(path, container, size, rate, label)?),
        };
        let (jobs, queue) = sync_channel(QUEUE);
        let work = move || {
            for job in queue {
                match job {
                    Job::Add(frame, picture) => encoder.add(frame, &picture)?,
                    Job::Finish(mix) => return encoder.finish(mix),
                }
            }
            Ok(None)
        };
        let thread = std::thread::Builder::new().name("film".into()).spawn(work);
        Ok(Film { size, worker: Some((jobs, thread.map_err(|cause| invalid!("cannot start a thread: {cause}"))?)) })
    }

    /// An error may be that of an earlier frame, which was being written meanwhile.
    pub fn push(&mut self, frame: u64, picture: RgbImage) -> Result<()> {
        ensure!(UVec2::from(picture.dimensions()) == self.size, "a picture is not of the film's size");
        self.send(Job::Add(frame, picture))
    }

    /// Only a video takes the mix.
    pub fn finish(self, mix: Option<Mix>) -> Result<()> {
        self.into_draft(mix)?.map_or(Ok(()), Draft::commit)
    }

    /// The same, but the file has yet to take its place.
    pub fn into_draft(mut self, mix: Option<Mix>) -> Result<Option<Draft>> {
        self.send(Job::Finish(mix))?;
        self.join()
    }

    fn send(&mut self, job: Job) -> Result<()> {
        if self.worker.as_ref().is_some_and(|(jobs, _)| jobs.send(job).is_ok()) {
            return Ok(());
        }
        self.join()?;
        Err(invalid!("the film cannot be written after an error"))
    }

    fn join(&mut self) -> Result<Option<Draft>> {
        let Some((jobs, thread)) = self.worker.take() else { return Ok(None) };
        drop(jobs);
        thread.join().unwrap_or_else(|_| Err(invalid!("the encoder stopped")))
    }
}

impl Drop for Film {
    /// Waits until the encoder has cleared up. Whatever made the caller give up is the error worth reporting.
    fn drop(&mut self) {
        let _ = self.join();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn film(path: &Path, frames: u64) -> Film {
        let mut film = Film::create(path, UVec2::new(5, 3), "24".parse().unwrap(), None).unwrap();
        (0..frames).for_each(|frame| film.push(frame, RgbImage::from_pixel(5, 3, [frame as u8, 9, 9].into())).unwrap());
        film
    }

    #[test]
    fn a_dropped_film_leaves_the_folder_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.gif");
        std::fs::write(&path, "earlier").unwrap();
        drop(film(&path, 3));
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
    }

    #[test]
    fn a_gif_lasts_as_long_as_its_frames() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/a.gif");
        film(&path, 48).finish(None).unwrap();
        let frames = ::gif::Decoder::new(std::fs::File::open(&path).unwrap()).unwrap().into_iter();
        let delays: Vec<u16> = frames.map(|frame| frame.unwrap().delay).collect();
        assert_eq!((delays.len(), delays.iter().sum()), (48, 200));
    }
}
