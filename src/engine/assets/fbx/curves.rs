//! Makes channels from the keys of a baked FBX take, and chooses the times for channels that are derived from others.

use crate::engine::assets::{Channel, Interpolation, Track};
use crate::engine::error::{Result, ensure};
use crate::engine::value::finite;

/// Keys a second for a value that is derived from others, and so is no straight line between their keys.
const DERIVED_KEY_RATE: f64 = 120.0;
/// The rate is lowered so that a channel gets no more keys than this between those of the file.
const MAX_ADDED_KEYS: f64 = 200_000.0;

/// Collects the keys of a linear channel whose values have `N` numbers.
pub struct ChannelBuilder<const N: usize> {
    channel: Channel,
}

impl<const N: usize> ChannelBuilder<N> {
    pub fn new(node: usize, track: Track) -> Self {
        let interpolation = Interpolation::Linear;
        Self { channel: Channel { node, track, interpolation, times: Vec::new(), values: Vec::new(), width: N } }
    }

    pub fn add_key(&mut self, time: f64, value: [f64; N]) -> Result<()> {
        self.channel.times.push(finite(time)? as f32);
        self.channel.values.extend(value.map(|number| number as f32));
        Ok(())
    }

    pub fn finish(self) -> Result<Channel> {
        ensure!(self.channel.times.is_sorted(), "its key times are out of order");
        Ok(self.channel)
    }
}

/// The keys of a property that is one number, in the file's units. The channel's node and track mean nothing.
pub fn property_curve(take: &ufbx::BakedAnim, element: &ufbx::Element, property: &str) -> Result<Option<Channel>> {
    let Ok(index) = take.elements.binary_search_by_key(&element.element_id, |baked| baked.element_id) else {
        return Ok(None);
    };
    let Some(baked) = take.elements[index].props.iter().find(|baked| &*baked.name == property) else { return Ok(None) };
    if baked.keys.is_empty() {
        return Ok(None);
    }
    let mut curve = ChannelBuilder::new(0, Track::Weights);
    for key in &baked.keys {
        curve.add_key(key.time, [finite(key.value.x)?])?;
    }
    curve.finish().map(Some)
}

/// The value of a channel of one number.
pub fn number_at(curve: &Channel, time: f64) -> f64 {
    curve.value_at(time)[0]
}

/// Whether any key's value differs from the first's.
pub fn changes(channel: &Channel) -> bool {
    let first = &channel.values[..channel.width];
    channel.values.chunks(channel.width).any(|value| value != first)
}

/// Each time at which any of the channels has a key, in order.
pub fn key_times<'a>(channels: impl IntoIterator<Item = &'a Channel>) -> Vec<f64> {
    let all = channels.into_iter().flat_map(|channel| &channel.times);
    let mut times: Vec<f64> = all.map(|time| f64::from(*time)).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// The times at which to key a value that is derived from these channels. It jumps only where one of them does.
pub fn sample_times(channels: &[&Channel]) -> Vec<f64> {
    let mut keys = key_times(channels.iter().copied());
    // Keys of different channels that happen to be close together must not read as a jump.
    keys.dedup_by(|later, earlier| {
        let are_close = *later - *earlier < f64::from(Channel::JUMP_SECONDS);
        are_close && !channels.iter().any(|channel| channel.jumps_between(*earlier, *later))
    });
    let [first, .., last] = keys[..] else { return keys };

    let rate = DERIVED_KEY_RATE.min(MAX_ADDED_KEYS / (last - first));
    let mut times = vec![first];
    for &[start, end] in keys.array_windows() {
        let seconds = end - start;
        let parts = (seconds * rate).round() as u32;
        for part in 1..parts {
            times.push(start + seconds * f64::from(part) / f64::from(parts));
        }
        times.push(end);
    }
    times
}
