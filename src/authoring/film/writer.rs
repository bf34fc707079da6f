//! Encodes pictures on a thread of its own, while the caller draws the next ones.
//!
//! Each file takes its place only once it is whole, so a render that fails or is dropped damages nothing.

use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use glam::UVec2;
use image::RgbImage;

use super::encoder::Encoder;
use super::format::Format;
use super::gif::Gif;
use super::video::Video;
use crate::authoring::shot_list::reels::Label;
use crate::authoring::sound::mix::Mix;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::files::Draft;
use crate::engine::math::Rate;

/// Pictures that may wait for the encoder.
const QUEUE_LENGTH: usize = 2;

/// Writes pictures as PNGs, a GIF or a video, as the output's name says.
pub struct FilmWriter {
    size: UVec2,
    /// None once the thread has ended.
    worker: Option<Worker>,
}

struct Worker {
    jobs: SyncSender<Job>,
    thread: JoinHandle<Result<Option<Draft>>>,
}

enum Job {
    Add { frame: u64, picture: RgbImage },
    Finish(Option<Mix>),
}

impl FilmWriter {
    /// Only a .mov takes the label.
    pub fn create(path: &Path, size: UVec2, rate: Rate, label: Option<&Label>) -> Result<FilmWriter> {
        let encoder: Box<dyn Encoder> = match Format::of(path)? {
            Format::Stills(stills) => Box::new(stills),
            Format::Gif => Box::new(Gif::create(path, size, rate)?),
            Format::Video(container) => Box::new(Video::create(path, container, size, rate, label)?),
        };
        let (jobs, queue) = sync_channel(QUEUE_LENGTH);
        let thread = std::thread::Builder::new()
            .name("film".into())
            .spawn(move || run_jobs(encoder, queue))
            .map_err(|cause| invalid!("cannot start a thread: {cause}"))?;
        Ok(FilmWriter { size, worker: Some(Worker { jobs, thread }) })
    }

    /// An error may be that of an earlier frame, which was being written meanwhile.
    pub fn push(&mut self, frame: u64, picture: RgbImage) -> Result<()> {
        ensure!(UVec2::from(picture.dimensions()) == self.size, "a picture is not of the film's size");
        self.send(Job::Add { frame, picture })
    }

    /// Completes the file and puts it in its place. Only a video takes the mix.
    pub fn finish(self, mix: Option<Mix>) -> Result<()> {
        match self.into_draft(mix)? {
            Some(draft) => draft.commit(),
            None => Ok(()),
        }
    }

    /// Completes the file, and leaves it to the caller to put it in its place. PNGs are in theirs already.
    pub fn into_draft(mut self, mix: Option<Mix>) -> Result<Option<Draft>> {
        self.send(Job::Finish(mix))?;
        self.join()
    }

    fn send(&mut self, job: Job) -> Result<()> {
        if let Some(worker) = &self.worker
            && worker.jobs.send(job).is_ok()
        {
            return Ok(());
        }
        // The thread has stopped at an error, which joining it returns.
        self.join()?;
        Err(invalid!("the film cannot be written after an error"))
    }

    fn join(&mut self) -> Result<Option<Draft>> {
        let Some(Worker { jobs, thread }) = self.worker.take() else { return Ok(None) };
        drop(jobs);
        thread.join().unwrap_or_else(|_| Err(invalid!("the encoder stopped")))
    }
}

impl Drop for FilmWriter {
    /// Waits until the encoder has cleaned up. Its error is dropped, since the caller has a better one to report.
    fn drop(&mut self) {
        let _ = self.join();
    }
}

fn run_jobs(mut encoder: Box<dyn Encoder>, queue: Receiver<Job>) -> Result<Option<Draft>> {
    for job in queue {
        match job {
            Job::Add { frame, picture } => encoder.add(frame, &picture)?,
            Job::Finish(mix) => return encoder.finish(mix),
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn film(path: &Path, frames: u64) -> FilmWriter {
        let mut film = FilmWriter::create(path, UVec2::new(5, 3), "24".parse().unwrap(), None).unwrap();
        for frame in 0..frames {
            film.push(frame, RgbImage::from_pixel(5, 3, [frame as u8, 9, 9].into())).unwrap();
        }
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
