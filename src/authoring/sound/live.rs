//! The mix as an endless stream that follows the window's clock. Every change is crossfaded, so nothing clicks.

use std::collections::BTreeMap;

use super::limiter::Limiter;
use super::mixer::{Mixer, SegmentKey};
use super::{RATE, SILENCE, Sample, lerp_samples};
use crate::authoring::timeline::SoundSegment;
use crate::engine::math::Time;

/// Samples that are made at a time, and that a crossfade lasts: 10 ms.
pub const BLOCK: usize = 480;
/// Samples by which the stream may be off the clock before it jumps. Pictures come unevenly, and sound must not.
const MAX_DRIFT: f64 = 0.09 * RATE as f64;
/// A sound that the stream learns of after its start is delayed by up to this many samples, so that its start is heard.
const MAX_DELAY: f64 = 0.3 * RATE as f64;

/// What to play until the next request. The default is silence.
#[derive(Debug, Clone, Default)]
pub struct PlayRequest {
    pub segments: Vec<SoundSegment>,
    /// The stream plays from here, or simply goes on if it is near here.
    pub time: Time,
    /// The stream stops here, unless another request comes first.
    pub until: Time,
    pub speed: f64,
    /// Whether the stream must play from `time`, however near to that it is.
    pub is_jump: bool,
}

struct Playing {
    request: PlayRequest,
    /// The next sample of the soundtrack.
    position: f64,
}

#[derive(Default)]
pub struct Stream {
    mixer: Mixer,
    limiter: Limiter,
    /// None in silence.
    playing: Option<Playing>,
    /// How late each segment plays. A segment keeps its delay from one request to the next.
    delays: BTreeMap<SegmentKey, Time>,
}

impl Stream {
    /// The next block of samples. With a request, the block is a crossfade to what that asks for.
    pub fn block(&mut self, request: Option<PlayRequest>) -> [Sample; BLOCK] {
        let before = self.mix_block();
        let mut has_changed = false;
        if let Some(request) = request {
            self.accept(request);
            has_changed = true;
        }
        if self.playing.as_ref().is_some_and(|playing| playing.position >= playing.request.until.sample() as f64) {
            self.playing = None;
            has_changed = true;
        }
        let after = if has_changed { self.mix_block() } else { before };
        if let Some(playing) = &mut self.playing {
            playing.position += BLOCK as f64 * playing.request.speed;
        }
        std::array::from_fn(|index| {
            let share = index as f32 / BLOCK as f32;
            self.limiter.next(lerp_samples(before[index], after[index], share))
        })
    }

    fn accept(&mut self, mut request: PlayRequest) {
        let wanted = request.time.sample() as f64;
        let is_near = |position: &f64| (position - wanted).abs() < MAX_DRIFT * request.speed.max(1.0);
        let current = self.playing.as_ref().map(|playing| playing.position);
        let continues_from = if request.is_jump { None } else { current.filter(is_near) };

        let earlier_delays = std::mem::take(&mut self.delays);
        for segment in &mut request.segments {
            let key = SegmentKey::of(segment);
            let delay = match continues_from {
                Some(position) => earlier_delays.get(&key).copied().unwrap_or_else(|| delay_for(segment, position)),
                None => Time::ZERO,
            };
            self.delays.insert(key, delay);
            postpone(segment, delay);
        }
        self.playing = Some(Playing { request, position: continues_from.unwrap_or(wanted) });
    }

    fn mix_block(&mut self) -> [Sample; BLOCK] {
        let mut block = [SILENCE; BLOCK];
        if let Some(Playing { request, position }) = &self.playing {
            // The error is ignored: a file that is being overwritten is silent until the script reloads.
            self.mixer.mix(&request.segments, *position, request.speed, &mut block).ok();
        }
        block
    }
}

/// The delay that lets a new segment be heard from the start of its file, when the stream is at `position`.
fn delay_for(segment: &SoundSegment, position: f64) -> Time {
    let samples_missed = position - segment.from.sample() as f64;
    let starts_its_file = segment.from == segment.origin;
    if starts_its_file && (0.0..MAX_DELAY).contains(&samples_missed) {
        Time::SAMPLE.scaled(samples_missed.ceil())
    } else {
        Time::ZERO
    }
}

fn postpone(segment: &mut SoundSegment, delay: Time) {
    segment.from += delay;
    segment.to += delay;
    segment.origin += delay;
    for (time, _) in &mut segment.gains {
        *time += delay;
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::authoring::sound::limiter::LOOKAHEAD;
    use crate::engine::assets::{Assets, Memory};
    use crate::engine::math::portable;

    /// A segment of 200 Hz at half of full scale, whose steepest step is 0.0131.
    fn hum(from: f64) -> SoundSegment {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: RATE,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut bytes = std::io::Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
        for n in 0..RATE {
            writer.write_sample(0.5 * portable::sin(std::f32::consts::TAU * (n % 240) as f32 / 240.0)).unwrap();
        }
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

    fn request(segments: &[SoundSegment], time: f64) -> PlayRequest {
        let until = Time::from_seconds(time + 0.25);
        let time = Time::from_seconds(time);
        PlayRequest { segments: segments.to_vec(), time, until, speed: 1.0, is_jump: false }
    }

    /// Whether one of the hum's waves begins with a block, once the limiter's delay is allowed for.
    fn begins_a_wave(block: &[Sample]) -> bool {
        block[LOOKAHEAD][0].abs() < 1e-6 && (block[LOOKAHEAD + 60][0] - 0.5).abs() < 1e-6
    }

    #[test]
    fn pauses_seeks_and_stalls_never_click() {
        let mut random = fastrand::Rng::with_seed(3);
        let segments = [hum(0.0)];
        let mut stream = Stream::default();
        let mut time = 0.0;
        let mut left = Vec::new();
        for _ in 0..600 {
            time = if random.u8(..20) == 0 { random.f64() * 9.0 } else { time + 0.01 };
            let request = match random.u8(..30) {
                0 => Some(PlayRequest::default()),
                1..9 => Some(request(&segments, time)),
                _ => None,
            };
            left.extend(stream.block(request).map(|sample| sample[0]));
        }
        assert!(left.iter().filter(|sample| sample.abs() > 0.4).count() > 50_000);
        assert!(left.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.016));
    }

    #[test]
    fn uneven_pictures_leave_the_sound_even() {
        let mut random = fastrand::Rng::with_seed(4);
        let segments = [hum(0.0)];
        let mut stream = Stream::default();
        stream.block(Some(request(&segments, 0.0)));
        for block in 1..200 {
            let heard = stream
                .block((block % 3 == 0).then(|| request(&segments, f64::from(block) * 0.01 - random.f64() * 0.05)));
            assert!(begins_a_wave(&heard), "block {block}");
        }
    }

    #[test]
    fn a_sound_that_is_requested_late_is_played_from_its_start() {
        let mut stream = Stream::default();
        for block in 0..5 {
            stream.block(Some(request(&[], f64::from(block) * 0.01)));
        }
        let segments = [hum(0.0213)];
        stream.block(Some(request(&segments, 0.05)));
        let heard = stream.block(Some(request(&segments, 0.06)));
        assert!(begins_a_wave(&heard));
    }

    #[test]
    fn loud_sounds_are_limited() {
        let segments = [hum(0.0), hum(0.0), hum(0.0)];
        let mut stream = Stream::default();
        let blocks = (0..20).map(|block| stream.block(Some(request(&segments, f64::from(block) * 0.01))));
        let highest = blocks.flatten().map(|sample| sample[0].abs()).fold(0.0, f32::max);
        assert!((0.9..=1.0).contains(&highest), "{highest}");
    }
}
