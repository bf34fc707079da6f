//! The values of one property through the frames, keyed only where they change.

/// Linear interpolation between its keys gives back the value of every frame.
#[derive(Default)]
pub struct Track {
    frames: Vec<u32>,
    /// The keys' values, one after another. All have the same count of numbers.
    numbers: Vec<f32>,
}

#[derive(Clone, Copy)]
pub struct TrackKey<'a> {
    pub frame: u32,
    pub value: &'a [f32],
}

impl Track {
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn is_animated(&self) -> bool {
        self.frames.len() > 1
    }

    fn numbers_per_key(&self) -> usize {
        self.numbers.len() / self.frames.len().max(1)
    }

    pub fn keys(&self) -> impl Iterator<Item = TrackKey<'_>> {
        let values = self.numbers.chunks(self.numbers_per_key().max(1));
        self.frames.iter().zip(values).map(|(frame, value)| TrackKey { frame: *frame, value })
    }

    pub fn last_value(&self) -> Option<&[f32]> {
        if self.is_empty() {
            return None;
        }
        Some(&self.numbers[self.numbers.len() - self.numbers_per_key()..])
    }

    /// The numbers of all the keys, in groups of `N`.
    pub fn grouped<const N: usize>(&self) -> &[[f32; N]] {
        let (groups, _) = self.numbers.as_chunks();
        groups
    }

    /// Records the value in one frame. Frames must come in order.
    pub fn add(&mut self, frame: u32, value: &[f64]) {
        let value = value.iter().map(|number| *number as f32);
        if self.last_value().is_some_and(|last| value.clone().eq(last.iter().copied())) {
            return;
        }
        // The last value held up to the frame before, so it is keyed again there.
        if self.frames.last().is_some_and(|last_frame| last_frame + 1 < frame) {
            self.numbers.extend_from_within(self.numbers.len() - self.numbers_per_key()..);
            self.frames.push(frame - 1);
        }
        self.frames.push(frame);
        self.numbers.extend(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_between_its_keys_give_back_every_frame() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let values: Vec<f32> = (0..40).map(|_| f32::from(random.u8(..8) == 0)).collect();
            let mut track = Track::default();
            for (frame, value) in (0..).zip(&values) {
                track.add(frame, &[f64::from(*value), 7.0]);
            }
            for (frame, value) in (0..).zip(&values) {
                let before = track.keys().take_while(|key| key.frame <= frame).last().unwrap();
                let after = track.keys().find(|key| key.frame >= frame).unwrap_or(before);
                assert_eq!([before.value, after.value], [[*value, 7.0]; 2], "seed {seed}");
            }
        }
    }
}
