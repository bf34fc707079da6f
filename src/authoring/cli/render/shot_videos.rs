//! The video of each shot of a timeline. A shot is drawn only if no earlier video has the same pictures.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::LazyLock;

use indicatif::ProgressBar;

use super::drawing::{DrawOptions, Drawer};
use crate::authoring::cli::console::progress_bar;
use crate::authoring::cli::interrupt;
use crate::authoring::cli::stop::Stop;
use crate::authoring::export::editorial::otio::MediaFile;
use crate::authoring::film::{self, FilmWriter, ShotSampler};
use crate::authoring::render::Fingerprints;
use crate::authoring::shot_list::ShotList;
use crate::engine::files::{Checksum, Draft};
use crate::engine::playback::Playback;

/// It stands for the code that draws and encodes, so a video that another build has drawn is drawn again.
static PROGRAM_CHECKSUM: LazyLock<Option<Checksum>> =
    LazyLock::new(|| std::env::current_exe().and_then(|program| Checksum::of_file(&program)).ok());

pub struct ShotVideos<'a> {
    pub playback: &'a Playback,
    pub list: &'a ShotList,
    pub handles: u64,
    pub folder: &'a Path,
    /// The files in that folder that an earlier render has left, and that have not changed since.
    pub old_media: &'a [MediaFile],
}

pub struct RenderedShots<'a> {
    /// The record of each shot's video.
    pub media: Vec<MediaFile>,
    /// The ids of the shots that had to be drawn.
    pub drawn: Vec<&'a str>,
}

/// Adds a finished file to those that are committed together with the timeline. Returns its record.
pub fn deliver(draft: Draft, name: &str) -> MediaFile {
    let bytes = draft.file().metadata().map_or(0, |metadata| metadata.len());
    interrupt::hold().delivery.add_unnamed(draft);
    MediaFile { name: name.into(), bytes, fingerprint: None, label: None }
}

impl<'a> ShotVideos<'a> {
    pub fn render(&self, drawer: &mut Drawer) -> Result<RenderedShots<'a>, Stop> {
        let list = self.list;
        let fingerprints = self.fingerprints(&drawer.options)?;
        let reusable = |index: usize| self.reusable_video(&list.shots[index].file(), fingerprints[index].as_ref()?);
        let to_draw = (0..list.shots.len()).filter(|index| reusable(*index).is_none());
        let progress = progress_bar(to_draw.map(|index| list.video_frames(index, self.handles).count() as u64).sum());

        let mut shot_sampler = self.shot_sampler();
        let mut rendered = RenderedShots { media: Vec::new(), drawn: Vec::new() };
        for (index, shot) in list.shots.iter().enumerate() {
            let name = shot.file();
            let path = self.folder.join(&name);
            let label = list.label(index, self.handles);
            let draft = match reusable(index) {
                Some(old) if old.name == name && old.label == label => {
                    rendered.media.push(old.clone());
                    continue;
                }
                // A shot before this one has come, gone or grown, and so its id or its timecode has changed.
                Some(old) => {
                    let _held = interrupt::hold();
                    film::relabelled(&self.folder.join(&old.name), &path, list.rate, label.as_ref())?
                }
                None => {
                    let size = self.playback.launch().size;
                    interrupt::hold().film = Some(FilmWriter::create(&path, size, list.rate, label.as_ref())?);
                    rendered.drawn.push(&shot.id);
                    self.draw_shot(index, &mut shot_sampler, drawer, &progress)?
                }
            };
            let medium = deliver(draft.ok_or(Stop::Interrupted)?, &name);
            rendered.media.push(MediaFile { fingerprint: fingerprints[index].clone(), label, ..medium });
        }
        Ok(rendered)
    }

    /// Silent runs that give each shot by itself, with its handles.
    fn shot_sampler(&self) -> ShotSampler<'a> {
        ShotSampler::new(self.playback.launch().silent(), self.playback.inputs().file.clone(), self.list, self.handles)
    }

    /// For each shot, a hash of all that its pictures depend on. None if the program cannot read its own file.
    fn fingerprints(&self, options: &DrawOptions) -> Result<Vec<Option<String>>, Stop> {
        let size = self.playback.launch().size;
        let rate = self.list.rate;
        let mut shot_sampler = self.shot_sampler();
        let mut frame_hashes = Fingerprints::default();
        let mut fingerprints = Vec::new();
        for shot in 0..self.list.shots.len() {
            let mut hasher = DefaultHasher::new();
            (*PROGRAM_CHECKSUM, size, options.quality, rate.frames, rate.seconds).hash(&mut hasher);
            for number in self.list.video_frames(shot, self.handles) {
                let sampler = shot_sampler.sampler_at(shot, number)?;
                let time = self.list.rate.time_at(number);
                let annotations = options.annotations(sampler, time, number);
                for frame in sampler.sub_frames(time, options.has_motion_blur()) {
                    frame_hashes.of(&frame, &annotations.extras()).hash(&mut hasher);
                }
            }
            fingerprints.push(PROGRAM_CHECKSUM.is_some().then(|| format!("{:016x}", hasher.finish())));
        }
        Ok(fingerprints)
    }

    /// An old video with the same pictures. One that has the right name already is preferred.
    fn reusable_video(&self, name: &str, fingerprint: &String) -> Option<&'a MediaFile> {
        let alike = || self.old_media.iter().filter(|old| old.fingerprint.as_ref() == Some(fingerprint));
        alike().find(|old| old.name == name).or(alike().next())
    }

    /// Draws a shot into the film that is being written, and finishes that.
    fn draw_shot(
        &self,
        shot: usize,
        shot_sampler: &mut ShotSampler,
        drawer: &mut Drawer,
        progress: &ProgressBar,
    ) -> Result<Option<Draft>, Stop> {
        for number in self.list.video_frames(shot, self.handles) {
            let sampler = shot_sampler.sampler_at(shot, number)?;
            let time = self.list.rate.time_at(number);
            drawer.draw_into_film(sampler, time, number)?;
            progress.inc(1);
        }
        let mut unfinished = interrupt::hold();
        match unfinished.film.take() {
            Some(film) => Ok(film.into_draft(None)?),
            None => Ok(None),
        }
    }
}
