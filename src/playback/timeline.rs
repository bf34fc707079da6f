//! What happens when in a run: its shots, subtitles and markers, gathered step by step.

use crate::director::{Entrance, World};
use crate::math::Time;
use crate::value::{Text, ViewId};

#[derive(Debug, Clone, Default)]
pub struct Timeline {
    pub shots: Vec<Shot>,
    pub subtitles: Vec<(std::ops::Range<Time>, Text)>,
    pub markers: Vec<(Time, Text)>,
}

/// A stretch for which one camera is live on the main view.
#[derive(Debug, Clone)]
pub struct Shot {
    pub from: Time,
    pub to: Time,
    /// None where the view frames the scene by itself.
    pub camera: Option<Text>,
    pub entrance: Entrance,
}

impl Timeline {
    /// Takes in the step that begins at `time`. Returns whether a shot begins with it.
    pub fn observe(&mut self, world: &World, time: Time) -> bool {
        let (entrance, to) = (world.entrance(ViewId::MAIN), time + Time::TICK);
        let is_new = self.shots.last().is_none_or(|shot| shot.entrance.serial != entrance.serial);
        if is_new {
            let camera = world.live_camera(ViewId::MAIN).map(|id| world.scene[id].name().clone());
            self.shots.push(Shot { from: time, to, camera, entrance: entrance.clone() });
        }
        if let Some(shot) = self.shots.last_mut() {
            shot.to = to;
            shot.entrance.allowed.clone_from(&entrance.allowed);
        }
        match (world.frame_overlays().subtitle, self.subtitles.last_mut()) {
            (Some((text, _)), Some((span, shown))) if span.end == time && *shown == text => span.end = to,
            (Some((text, _)), _) => self.subtitles.push((time..to, text)),
            (None, _) => {}
        }
        self.markers.extend(world.sequence.markers.iter().map(|name| (time, name.clone())));
        is_new
    }
}
