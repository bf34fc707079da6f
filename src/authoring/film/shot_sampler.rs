//! Gives the frames of each shot by itself, with its handles: the extra frames before its first and after its last.
//!
//! For a handle, a camera must run while it is off air. That changes its state, and so would change the shot that it
//! is next live in. The shots, the handles before them and the handles after them therefore come from three runs.

use std::rc::Rc;

use super::sampler::{FrameSampler, HandleCamera, IsolatedShot};
use crate::authoring::shot_list::{EdgeFrame, ShotList};
use crate::engine::math::Time;
use crate::engine::playback::{InputFile, Playback};
use crate::engine::script::{Fault, Launch};
use crate::engine::views::OffAirSpan;

/// Seconds for which a camera runs before a handle and after it, for its damping and its shutter.
const MARGIN_SECONDS: f64 = 0.5;

pub struct ShotSampler<'a> {
    list: &'a ShotList,
    input: InputFile,
    head_handles: LazyRun,
    shots: LazyRun,
    tail_handles: LazyRun,
}

impl<'a> ShotSampler<'a> {
    /// `handles` is the count of frames in each handle.
    pub fn new(launch: Launch, input: InputFile, list: &'a ShotList, handles: u64) -> ShotSampler<'a> {
        let margin = Time::from_seconds(MARGIN_SECONDS);
        let mut before_shots = Vec::new();
        let mut after_shots = Vec::new();
        for (index, shot) in list.shots.iter().enumerate() {
            if let Some(camera) = shot.first.camera {
                let start = shot.first.time - (list.rate.time_at(handles) + margin);
                let span = start..shot.first.time + margin;
                before_shots.push(OffAirSpan { camera, span, reframing: Some(shot.first.reframing) });
            }
            if let Some(camera) = shot.last.camera {
                // A dissolve into the next shot can make this longer than `handles`.
                let frames_after = list.video_frames(index, handles).end - shot.frames.end;
                let span = shot.last.time..shot.last.time + list.rate.time_at(frames_after + 1) + margin;
                after_shots.push(OffAirSpan { camera, span, reframing: None });
            }
        }
        ShotSampler {
            list,
            input,
            head_handles: LazyRun::new(&launch, before_shots.into()),
            shots: LazyRun::new(&launch, Rc::default()),
            tail_handles: LazyRun::new(&launch, after_shots.into()),
        }
    }

    /// A sampler that has advanced to one frame of a shot's video. `shot` is the shot's place in the list.
    pub fn sampler_at(&mut self, shot: usize, frame: u64) -> Result<&FrameSampler, Fault> {
        let shot = &self.list.shots[shot];
        let (run, handle) = if frame < shot.frames.start {
            (&mut self.head_handles, Some(handle_camera(&shot.first)))
        } else if frame < shot.frames.end {
            (&mut self.shots, None)
        } else {
            (&mut self.tail_handles, Some(handle_camera(&shot.last)))
        };
        let time = self.list.rate.time_at(frame);
        let started = run.not_past(time, &self.input)?;
        started.time = time;
        started.sampler.isolated = Some(IsolatedShot { id: shot.id.as_str().into(), handle });
        started.sampler.advance_to(&mut started.playback, time)?;
        Ok(&started.sampler)
    }
}

fn handle_camera(end: &EdgeFrame) -> HandleCamera {
    HandleCamera { camera: end.camera, fallback: end.state.clone() }
}

/// A run that is started when a frame of it is first wanted.
struct LazyRun {
    launch: Launch,
    started: Option<StartedRun>,
}

struct StartedRun {
    playback: Playback,
    sampler: FrameSampler,
    /// The time of the last frame that was asked for.
    time: Time,
}

impl LazyRun {
    fn new(launch: &Launch, off_air: Rc<[OffAirSpan]>) -> LazyRun {
        let mut launch = launch.clone();
        launch.off_air.spans = off_air;
        LazyRun { launch, started: None }
    }

    /// The run, started again if it has passed `time`. That happens where a shot is shorter than a handle, so that the
    /// next shot's handle begins before this one's has ended.
    fn not_past(&mut self, time: Time, input: &InputFile) -> Result<&mut StartedRun, Fault> {
        let started = match self.started.take().filter(|started| started.time <= time) {
            Some(started) => started,
            None => {
                let playback = Playback::start(self.launch.clone(), input.clone())?;
                StartedRun { playback, sampler: FrameSampler::default(), time }
            }
        };
        Ok(self.started.insert(started))
    }
}
