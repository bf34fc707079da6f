//! Mixes any channels down to stereo, as in ITU-R BS.775.

use symphonia::core::audio::{Channels, Position};

const HALF_POWER: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// A file of floats can hold anything. A sample beyond this is taken as silence.
const LARGEST_SAMPLE: f32 = 1e6;

/// The channels of 7.1 in a WAV. 5.1 has the first six.
const WAV_ORDER: [Position; 8] = [
    Position::FRONT_LEFT,
    Position::FRONT_RIGHT,
    Position::FRONT_CENTER,
    Position::LFE1,
    Position::REAR_LEFT,
    Position::REAR_RIGHT,
    Position::SIDE_LEFT,
    Position::SIDE_RIGHT,
];

pub struct Downmix {
    /// For each channel, how much of it goes to the left and to the right.
    gains: Vec<[f32; 2]>,
}

impl Downmix {
    /// For symphonia's decoders.
    pub fn of(channels: &Channels) -> Downmix {
        let count = channels.count();
        let gains = match channels {
            _ if count <= 1 => vec![[1.0; 2]],
            Channels::Positioned(positions) if count > 2 => positions.iter().map(gains_at).collect(),
            // An AIFF does not say what its channels are. Programs write 5.1 and 7.1 in WAV's order.
            _ if count == 6 || count == 8 => WAV_ORDER.into_iter().take(count).map(gains_at).collect(),
            // Any others go left and right by turns.
            _ => [[1.0, 0.0], [0.0, 1.0]].into_iter().cycle().take(count).collect(),
        };
        Downmix { gains }
    }

    /// For channels in the order that Vorbis and Opus give them (Vorbis I, section 4.3.9).
    pub fn in_vorbis_order(count: usize) -> Downmix {
        let left = Position::FRONT_LEFT;
        let centre = Position::FRONT_CENTER;
        let right = Position::FRONT_RIGHT;
        let side_left = Position::SIDE_LEFT;
        let side_right = Position::SIDE_RIGHT;
        let rear_left = Position::REAR_LEFT;
        let rear_right = Position::REAR_RIGHT;
        let order: &[Position] = match count {
            3 => &[left, centre, right],
            4 => &[left, right, rear_left, rear_right],
            5 => &[left, centre, right, rear_left, rear_right],
            6 => &[left, centre, right, rear_left, rear_right, Position::LFE1],
            7 => &[left, centre, right, side_left, side_right, Position::REAR_CENTER, Position::LFE1],
            8 => &[left, centre, right, side_left, side_right, rear_left, rear_right, Position::LFE1],
            _ => return Downmix::of(&Channels::Discrete(count as u16)),
        };
        Downmix { gains: order.iter().copied().map(gains_at).collect() }
    }

    pub fn stereo(&self, interleaved: &[f32]) -> Vec<[f32; 2]> {
        let side_of = |frame: &[f32], side: usize| {
            let sum: f32 = frame.iter().zip(&self.gains).map(|(sample, gains)| sample * gains[side]).sum();
            if sum.abs() < LARGEST_SAMPLE { sum } else { 0.0 }
        };
        interleaved.chunks_exact(self.gains.len()).map(|frame| [side_of(frame, 0), side_of(frame, 1)]).collect()
    }
}

/// How much of a speaker goes to the left and to the right.
fn gains_at(position: Position) -> [f32; 2] {
    match position {
        Position::FRONT_LEFT => [1.0, 0.0],
        Position::FRONT_RIGHT => [0.0, 1.0],
        Position::REAR_LEFT | Position::SIDE_LEFT | Position::FRONT_LEFT_CENTER => [HALF_POWER, 0.0],
        Position::REAR_RIGHT | Position::SIDE_RIGHT | Position::FRONT_RIGHT_CENTER => [0.0, HALF_POWER],
        Position::LFE1 => [0.0; 2],
        _ => [HALF_POWER; 2],
    }
}
