//! Each shot by itself, with its handles.
//!
//! A camera that runs before its cut would come to that in another state, and one that runs on after it would come to
//! its next in another. So the film, the handles before and the handles after are three runs.

use std::rc::Rc;

use super::Reel;
use super::reel::Angle;
use crate::authoring::shot_list::ShotList;
use crate::engine::math::Time;
use crate::engine::playback::{InputFile, Playback};
use crate::engine::script::{Fault, Launch};
use crate::engine::views::OffAirSpan;

/// Seconds for which a camera runs before a handle and after it, for its damping and its shutter.
const MARGIN: f64 = 0.5;

pub struct Rushes<'a> {
    list: &'a ShotList,
    input: InputFile,
    runs: [Spool; 3],
}

struct Spool {
    launch: Launch,
    /// With the moment that it has been wound to.
    running: Option<(Playback, Reel, Time)>,
}

impl<'a> Rushes<'a> {
    pub fn new(launch: Launch, input: InputFile, list: &'a ShotList, handles: u64) -> Rushes<'a> {
        let length = |frames: u64| list.rate.time_at(frames) + Time::from_seconds(MARGIN);
        let before = list.shots.iter().filter_map(|shot| {
            let (camera, leeway) = shot.first.camera?;
            let time = shot.first.time;
            Some(OffAirSpan { camera, span: time - length(handles)..time + length(0), reframing: Some(leeway) })
        });
        let after = list.shots.iter().enumerate().filter_map(|(index, shot)| {
            let (camera, _) = shot.last.camera?;
            let time = shot.last.time;
            Some(OffAirSpan {
                camera,
                span: time..time + length(list.media(index, handles).end - shot.frames.end + 1),
                reframing: None,
            })
        });
        let summoned: [Rc<[OffAirSpan]>; 3] = [before.collect(), Rc::default(), after.collect()];
        let runs = summoned.map(|summoned| {
            let mut launch = launch.clone();
            launch.off_air.spans = summoned;
            Spool { launch, running: None }
        });
        Rushes { list, input, runs }
    }

    /// A reel that is ready for one frame of a shot's video, and that frame's time.
    pub fn wind(&mut self, shot: usize, frame: u64) -> Result<(&Reel, Time), Fault> {
        let shot = &self.list.shots[shot];
        let time = self.list.rate.time_at(frame);
        let (run, end) = match frame {
            _ if frame < shot.frames.start => (0, Some(&shot.first)),
            _ if frame < shot.frames.end => (1, None),
            _ => (2, Some(&shot.last)),
        };
        let Spool { launch, running } = &mut self.runs[run];
        // Where a shot is shorter than a handle, the next one's begins before this one's has ended.
        let (playback, reel, wound) = match running.take().filter(|(.., wound)| *wound <= time) {
            Some(ready) => running.insert(ready),
            None => running.insert((Playback::start(launch.clone(), self.input.clone())?, Reel::default(), time)),
        };
        let handle = end.map(|end| (end.camera.map(|it| it.0), end.state.clone()));
        reel.angle = Angle { shot: Some(shot.id.as_str().into()), handle };
        *wound = time;
        reel.wind(playback, time)?;
        Ok((reel, time))
    }
}
