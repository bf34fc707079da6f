//! Some numbers through the frames, keyed only where they change.

use serde_json::{Value as Json, json};

use crate::authoring::export::document::{Document, Use};
use crate::engine::math::Rate;

#[derive(Default)]
pub struct Track {
    frames: Vec<u32>,
    /// As many for each key.
    numbers: Vec<f32>,
}

impl Track {
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    fn width(&self) -> usize {
        self.numbers.len() / self.frames.len().max(1)
    }

    pub fn last(&self) -> Option<&[f32]> {
        (!self.is_empty()).then(|| &self.numbers[self.numbers.len() - self.width()..])
    }

    pub fn keys(&self) -> impl Iterator<Item = (u32, &[f32])> {
        self.frames.iter().copied().zip(self.numbers.chunks(self.width().max(1)))
    }

    /// Frames must come in order.
    pub fn add(&mut self, frame: u32, numbers: impl IntoIterator<Item = f64, IntoIter: Clone>) {
        let numbers = numbers.into_iter().map(|it| it as f32);
        if self.last().is_some_and(|last| numbers.clone().eq(last.iter().copied())) {
            return;
        }
        // It held still up to the frame before.
        if self.frames.last().is_some_and(|last| last + 1 < frame) {
            self.numbers.extend_from_within(self.numbers.len() - self.width()..);
            self.frames.push(frame - 1);
        }
        self.frames.push(frame);
        self.numbers.extend(numbers);
    }

    /// Gives a node its first value for a property, and the animation the rest.
    pub fn write(&self, out: &mut Document, node: &mut Json, (place, path): (usize, &str), rate: Rate) {
        // Blender takes a node's own pose for its rest pose, which must have a size.
        let is_whole = |numbers: &&[f32]| path != "scale" || numbers.iter().all(|it| *it != 0.0);
        let Some(first) = self.keys().map(|it| it.1).find(is_whole).or(self.last()) else { return };
        node[path] = json!(first);
        if self.frames.len() > 1 {
            let times: Vec<[f32; 1]> =
                self.frames.iter().map(|frame| [rate.seconds_at((*frame).into()) as f32]).collect();
            let times = out.bounded(&times, Use::Other);
            let target = json!({ "node": place, "path": path });
            match path {
                "weights" => out.channel::<1>(target, times, self.numbers.as_chunks().0),
                "rotation" => out.channel::<4>(target, times, self.numbers.as_chunks().0),
                _ => out.channel::<3>(target, times, self.numbers.as_chunks().0),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_between_its_keys_give_back_every_frame() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut track = Track::default();
            let values: Vec<f32> = (0..40).map(|_| f32::from(random.u8(..8) == 0)).collect();
            (0..).zip(&values).for_each(|(frame, value)| track.add(frame, [f64::from(*value), 7.0]));
            for (frame, value) in (0..).zip(&values) {
                let (at, before) = track.keys().take_while(|key| key.0 <= frame).last().unwrap();
                let after = track.keys().find(|key| key.0 > frame).filter(|_| at < frame).map_or(before, |key| key.1);
                assert_eq!([before, after], [[*value, 7.0]; 2], "seed {seed}");
            }
        }
    }
}
