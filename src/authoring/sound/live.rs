//! The mix as an endless stream that follows the window's clock. Whatever changes is crossfaded, so nothing clicks.

use std::collections::BTreeMap;

use super::limiter::Limiter;
use super::{Key, Mixer, RATE, Sample, key};
use crate::engine::math::Time;
use crate::engine::playback::SoundSegment;

/// Samples that are made at a time, and that a crossfade lasts.
pub const BLOCK: usize = 480;
/// Samples by which the stream may be off the clock before it jumps. Pictures come unevenly, and sound must not.
const SLACK: f64 = 0.09 * RATE as f64;
/// The most samples by which a sound that is heard of late is put off, so that its start is not lost.
const LATEST: f64 = 0.3 * RATE as f64;

/// What to play from now on.
#[derive(Debug, Clone, Default)]
pub struct Order {
    pub cues: Vec<SoundSegment>,
    /// It plays from `time`, or goes on if it is near that. With no other order, it stops at `until`.
    pub time: Time,
    pub until: Time,
    pub speed: f64,
    /// Whether it must play from `time` however near that is.
    pub is_jump: bool,
}

#[derive(Default)]
pub struct Stream {
    mixer: Mixer,
    limiter: Limiter,
    /// The order, and the next sample of its score. None in silence.
    playing: Option<(Order, f64)>,
    delays: BTreeMap<Key, Time>,
}

impl Stream {
    pub fn block(&mut self, order: Option<Order>) -> [Sample; BLOCK] {
        let before = self.render();
        let position = self.playing.as_ref().map(|(_, position)| *position);
        let is_changed = order.is_some();
        if let Some(order) = order {
            self.playing = Some(self.take_up(order, position));
        }
        let has_run_out = self.playing.take_if(|(order, position)| *position >= order.until.sample() as f64).is_some();
        let after = if is_changed || has_run_out { self.render() } else { before };
        self.playing.iter_mut().for_each(|(order, position)| *position += BLOCK as f64 * order.speed);
        std::array::from_fn(|index| {
            let share = index as f32 / BLOCK as f32;
            let faded = [0, 1].map(|side| before[index][side] + (after[index][side] - before[index][side]) * share);
            self.limiter.next(faded)
        })
    }

    fn take_up(&mut self, mut order: Order, position: Option<f64>) -> (Order, f64) {
        let wanted = order.time.sample() as f64;
        let position = position.filter(|at| !order.is_jump && (at - wanted).abs() < SLACK * order.speed.max(1.0));
        let known = std::mem::take(&mut self.delays);
        for cue in &mut order.cues {
            let late = position.map_or(0.0, |position| position - cue.from.sample() as f64);
            let late = if (0.0..LATEST).contains(&late) && cue.from == cue.origin { late.ceil() } else { 0.0 };
            let delay =
                known.get(&key(cue)).copied().filter(|_| position.is_some()).unwrap_or(Time::SAMPLE.scaled(late));
            self.delays.insert(key(cue), delay);
            let times = cue.gains.iter_mut().map(|key| &mut key.0);
            times.chain([&mut cue.from, &mut cue.to, &mut cue.origin]).for_each(|time| *time += delay);
        }
        (order, position.unwrap_or(wanted))
    }

    fn render(&mut self) -> [Sample; BLOCK] {
        let mut block = [[0.0; 2]; BLOCK];
        if let Some((order, position)) = &self.playing {
            // A file that is being saved over is silent until the save is taken up.
            self.mixer.mix(&order.cues, *position, order.speed, &mut block).ok();
        }
        block
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::authoring::sound::limiter::LOOKAHEAD;
    use crate::engine::assets::{Assets, Memory};
    use crate::engine::math::portable;

    /// A cue of 200 Hz at half of full scale, whose steepest step is 0.0131.
    fn hum(from: f64) -> SoundSegment {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: RATE,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut bytes = std::io::Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
        (0..RATE).for_each(|n| {
            writer.write_sample(0.5 * portable::sin(std::f32::consts::TAU * (n % 240) as f32 / 240.0)).unwrap()
        });
        writer.finalize().unwrap();
        let sound = Assets::new(Rc::new(Memory::new("", [("a.wav", bytes.into_inner())]))).sound("a.wav").unwrap();
        let from = Time::from_seconds(from);
        let to = Time::from_seconds(100.0);
        SoundSegment {
            sound,
            from,
            to,
            origin: from,
            looped: true,
            is_voice: false,
            gains: vec![(from, [1.0; 2])],
            release: None,
        }
    }

    fn order(cues: &[SoundSegment], time: f64) -> Order {
        let (time, until) = (Time::from_seconds(time), Time::from_seconds(time + 0.25));
        Order { cues: cues.to_vec(), time, until, speed: 1.0, is_jump: false }
    }

    /// Whether one of the hum's waves begins with a block, once the limiter's delay is allowed for.
    fn begins_a_wave(block: &[Sample]) -> bool {
        block[LOOKAHEAD][0].abs() < 1e-6 && (block[LOOKAHEAD + 60][0] - 0.5).abs() < 1e-6
    }

    #[test]
    fn pauses_seeks_and_stalls_never_click() {
        let mut random = fastrand::Rng::with_seed(3);
        let cues = [hum(0.0)];
        let mut stream = Stream::default();
        let mut time = 0.0;
        let mut left = Vec::new();
        for _ in 0..600 {
            time = if random.u8(..20) == 0 { random.f64() * 9.0 } else { time + 0.01 };
            let order = match random.u8(..30) {
                0 => Some(Order::default()),
                1..9 => Some(order(&cues, time)),
                _ => None,
            };
            left.extend(stream.block(order).map(|sample| sample[0]));
        }
        assert!(left.iter().filter(|sample| sample.abs() > 0.4).count() > 50_000);
        assert!(left.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.016));
    }

    #[test]
    fn uneven_pictures_leave_the_sound_even() {
        let mut random = fastrand::Rng::with_seed(4);
        let cues = [hum(0.0)];
        let mut stream = Stream::default();
        stream.block(Some(order(&cues, 0.0)));
        for block in 1..200 {
            let heard =
                stream.block((block % 3 == 0).then(|| order(&cues, f64::from(block) * 0.01 - random.f64() * 0.05)));
            assert!(begins_a_wave(&heard), "block {block}");
        }
    }

    #[test]
    fn a_sound_that_is_heard_of_late_is_played_from_its_start() {
        let mut stream = Stream::default();
        (0..5).for_each(|block| _ = stream.block(Some(order(&[], f64::from(block) * 0.01))));
        let cues = [hum(0.0213)];
        stream.block(Some(order(&cues, 0.05)));
        let heard = stream.block(Some(order(&cues, 0.06)));
        assert!(begins_a_wave(&heard));
    }

    #[test]
    fn loud_sounds_are_limited() {
        let cues = [hum(0.0), hum(0.0), hum(0.0)];
        let mut stream = Stream::default();
        let blocks = (0..20).map(|block| stream.block(Some(order(&cues, f64::from(block) * 0.01))));
        let highest = blocks.flatten().map(|sample| sample[0].abs()).fold(0.0, f32::max);
        assert!((0.9..=1.0).contains(&highest), "{highest}");
    }
}
