//! The one list of a film's shots, in frames. Timelines, shot lists, storyboards and scenes are all made from it.

pub mod reels;

use std::collections::BTreeSet;
use std::ops::Range;

use crate::engine::lens::CameraState;
use crate::engine::math::{Rate, Time};
use crate::engine::playback::{Run, Soundtrack, Subtitle, Timeline};
use crate::engine::scene::Reframing;
use crate::engine::script::Fault;
use crate::engine::source_line::SourceLine;
use crate::engine::value::{NodeId, Text, ViewId, numbered};
use reels::{Label, MOST_HANDLES};

pub struct ShotList {
    pub title: Text,
    pub rate: Rate,
    pub frames: Range<u64>,
    pub shots: Vec<Shot>,
    /// In order of their starts. Lines may overlap.
    pub words: Vec<Subtitle>,
    pub markers: Vec<(Time, Text)>,
    /// The fades and titles, which a shot's own video leaves out: their frames, and what they are.
    pub effects: Vec<(Range<u64>, String)>,
    pub score: Soundtrack,
}

pub struct Shot {
    /// No two are alike, even in a folder that ignores case.
    pub id: String,
    /// No two are alike.
    pub reel: String,
    /// That of its first frame in its own video, as a count of frames.
    timecode: u64,
    pub camera: Text,
    pub frames: Range<u64>,
    /// Its first frames that are part of a dissolve from the shot before.
    pub dissolve: u64,
    /// The frame that stands for it, which is halfway from the end of its blend; and the lens there, in millimetres.
    pub key_frame: u64,
    pub lens: Option<f64>,
    pub dialogue: String,
    pub source: SourceLine,
    pub first: End,
    pub last: End,
}

/// A shot's first frame or its last, as its handles need it.
#[derive(Clone)]
pub struct End {
    pub camera: Option<(NodeId, Reframing)>,
    pub state: CameraState,
    /// By the world's own clock.
    pub time: Time,
}

/// The frames of one of a timeline's shots, as they are met.
struct Met {
    shot: usize,
    first: (u64, End),
    last: End,
    lenses: Vec<Option<f64>>,
}

/// The ids of the shots at these places in a timeline. One that comes again gets a number.
fn distinct_ids(timeline: &Timeline, places: &[usize]) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let distinct = |place: &usize| {
        let own = timeline.shots.get(*place).and_then(|it| it.id.as_deref());
        let id = own.map_or_else(|| format!("{:02}0", place + 1), str::to_owned);
        numbered(&id, "_", |it| taken.insert(it.to_lowercase()))
    };
    places.iter().map(distinct).collect()
}

impl ShotList {
    /// Plays a run that has not begun, to the end of these frames. `main` is its script's name.
    pub fn of(mut run: Run, main: &str, rate: Rate, frames: Range<u64>) -> Result<ShotList, Fault> {
        let mut timeline = Timeline::default();
        let mut met = Vec::<Met>::new();
        let mut title = None;
        let mut effects = Vec::<(Range<u64>, String)>::new();
        // The first frame of each shot since time 0.
        let mut starts = Vec::new();
        // Their places in the timeline.
        let mut places = Vec::new();
        for frame in 0..frames.end {
            let time = rate.time_at(frame);
            while run.next() <= run.step_at(time) {
                run.step()?;
                // A frame just before a sequence's end lies in the step that ends it, and belongs to its last shot.
                match run.sequence_end().is_some_and(|end| time < end && frame + 1 == frames.end && run.present() > 0) {
                    true => timeline.score.observe(&run.world(), run.time()),
                    false => drop(timeline.observe(&run.world(), run.span())),
                }
            }
            let world = run.world();
            let picture = world.frame(run.time() - time);
            let is_early = picture.share == 0.0 && timeline.shots.last().is_some_and(|it| it.from == run.time());
            let shot = timeline.shots.len().saturating_sub(1 + usize::from(is_early));
            if places.last() != Some(&shot) {
                places.push(shot);
                starts.push(frame);
            }
            if frame < frames.start {
                continue;
            }
            let camera = world.sole_camera().or(world.live_camera(ViewId::MAIN));
            let end = End {
                camera: camera.and_then(|id| Some((id, world.scene.camera(id)?.reframing))),
                state: picture.main().map_or_else(|| world.shown(ViewId::MAIN), |main| main.state.clone()),
                time: world.clock.now(),
            };
            if met.last().is_none_or(|last| last.shot != shot) {
                met.push(Met { shot, first: (frame, end.clone()), last: end.clone(), lenses: Vec::new() });
            }
            if let Some(own) = met.last_mut() {
                own.lenses.push(picture.main().and_then(|main| main.focal_length()));
                own.last = end;
            }
            let fade = (picture.overlays.fade.0.w > 0.0).then(|| "Fade".to_owned());
            for effect in fade.into_iter().chain(picture.overlays.title.map(|(text, _)| format!("Title: {text}"))) {
                match effects.iter_mut().rev().take(2).find(|(span, known)| span.end == frame && *known == effect) {
                    Some((span, _)) => span.end += 1,
                    None => effects.push((frame..frame + 1, effect)),
                }
            }
            title = title.or(picture.sequence);
        }
        let span = rate.time_at(frames.start)..rate.time_at(frames.end);
        let sole = run.world().views.off_air.sole_name.clone();
        // The last frame lasts until the next would begin. A fault in that time is no part of the range.
        let mut after = timeline.clone();
        while run.next() <= run.step_at(span.end) && run.step().is_ok() {
            after.observe(&run.world(), run.span());
        }
        let Timeline { subtitles, mut markers, score, .. } = after;
        markers.retain(|(time, _)| span.contains(time));
        let within = |it: &Range<Time>| it.start.max(span.start)..it.end.min(span.end);
        let said = subtitles.into_iter().map(|it| Subtitle { span: within(&it.span), ..it });
        let words = said.filter(|it| it.span.start < it.span.end && !it.text.trim().is_empty()).collect();
        let title = title.unwrap_or(main.into());
        let mut list = ShotList { title, rate, frames, shots: Vec::new(), words, markers, effects, score };
        let ids = distinct_ids(&timeline, &places).split_off(places.len() - met.len());
        let shots = met.into_iter().enumerate().zip(ids);
        list.shots = shots.map(|((at, met), id)| list.listed(&timeline, (at, met), &sole, id)).collect();
        list.name_reels();
        list.assign_timecodes(&starts);
        Ok(list)
    }

    fn name_reels(&mut self) {
        let names = reels::names(&self.shots.iter().map(|shot| &*shot.id).collect::<Vec<_>>());
        self.shots.iter_mut().zip(names).for_each(|(shot, name)| shot.reel = name);
    }

    /// `starts` are the first frames of all shots since time 0, of which the listed ones are the last. The earlier ones
    /// count too, so that a frame has the same timecode in any range.
    fn assign_timecodes(&mut self, starts: &[u64]) {
        let earlier = starts.len() - self.shots.len();
        let end_of = |place: usize| match place.checked_sub(earlier) {
            Some(listed) => self.media(listed, MOST_HANDLES).end,
            None => starts[place + 1] + MOST_HANDLES,
        };
        let timecodes = reels::timecodes(self.rate, (0..starts.len()).map(|place| end_of(place) - starts[place]));
        for (place, shot) in (earlier..).zip(&mut self.shots) {
            shot.timecode = timecodes[place] + shot.frames.start - starts[place];
        }
    }

    fn listed(&self, timeline: &Timeline, (place, met): (usize, Met), sole: &Option<Text>, id: String) -> Shot {
        let own = timeline.shots.get(met.shot);
        let (start, first) = met.first;
        let frames = start..start + met.lenses.len() as u64;
        let entrance = own.map(|it| it.entrance.clone()).unwrap_or_default();
        let arrival =
            own.map_or(0, |it| self.rate.frame_from(it.from + entrance.length)).clamp(frames.start, frames.end);
        let key_frame = arrival.min(frames.end - 1).midpoint(frames.end - 1);
        let span = self.rate.time_at(frames.start)..self.rate.time_at(frames.end);
        // A line belongs to each shot that has a fair part of it.
        let is_heard = |it: &&Subtitle| {
            let shared = (it.span.end.min(span.end) - it.span.start.max(span.start)).seconds();
            shared > ((it.span.end - it.span.start).min(span.end - span.start).seconds() / 2.0).min(0.6)
        };
        let told = |it: &Subtitle| it.speaker.as_ref().map_or(it.text.to_string(), |who| format!("{who}: {}", it.text));
        Shot {
            id,
            reel: String::new(),
            timecode: 0,
            camera: sole.clone().or(own.and_then(|it| it.camera.clone())).unwrap_or("no camera".into()),
            dissolve: if entrance.dissolve && place > 0 && sole.is_none() { arrival - frames.start } else { 0 },
            lens: met.lenses[(key_frame - frames.start) as usize],
            dialogue: self.words.iter().filter(is_heard).map(told).collect::<Vec<_>>().join("\n"),
            source: entrance.source,
            key_frame,
            frames,
            first,
            last: met.last,
        }
    }

    /// The frames of a shot's video: its own, its handles, and those for the dissolve that leaves it.
    pub fn media(&self, shot: usize, handles: u64) -> Range<u64> {
        let own = &self.shots[shot].frames;
        let leaving = self.shots.get(shot + 1).map_or(0, |next| next.dissolve);
        own.start.saturating_sub(handles)..own.end + handles.max(leaving)
    }

    /// What a shot's video is marked with, if the rate has timecode.
    pub fn label(&self, shot: usize, handles: u64) -> Option<Label> {
        let timecode = self.shots[shot].timecode_of(self.media(shot, handles).start);
        self.rate.has_timecode().then(|| Label { reel: Some(self.shots[shot].reel.clone()), timecode })
    }

    pub fn start(&self) -> Time {
        self.rate.time_at(self.frames.start)
    }
}

impl Shot {
    /// The timecode that a frame of the film has in this shot's video, as a count of frames.
    pub fn timecode_of(&self, frame: u64) -> u64 {
        self.timecode + frame - self.frames.start
    }

    pub fn file(&self) -> String {
        format!("{}.mov", self.id)
    }
}

/// A lens as people say it.
pub fn lens_name(millimetres: Option<f64>) -> String {
    millimetres.map_or("orthographic".into(), |millimetres| format!("{millimetres:.0} mm"))
}
