//! The keys of one FBX take, as channels.

use crate::engine::assets::{Channel, Interpolation, Track};
use crate::engine::error::{Result, ensure};
use crate::engine::value::finite;

/// Keys a second for a value that is worked out from others, and so is no straight line between their keys.
const RATE: f64 = 120.0;
/// The rate is lowered so that a channel gets no more keys than this between those of the file.
const MOST_ADDED_KEYS: f64 = 200_000.0;

pub fn channel<const N: usize>(
    node: usize,
    track: Track,
    keys: impl Iterator<Item = (f64, Result<[f64; N]>)>,
) -> Result<Channel> {
    let mut times = Vec::new();
    let mut values = Vec::new();
    for (time, value) in keys {
        times.push(finite(time)? as f32);
        values.extend(value?.map(|number| number as f32));
    }
    ensure!(times.is_sorted(), "its key times are out of order");
    Ok(Channel { node, track, interpolation: Interpolation::Linear, times, values, width: N })
}

/// The keys of a property that is one number, in the file's units. The channel's node and track mean nothing.
pub fn curve(take: &ufbx::BakedAnim, element: &ufbx::Element, property: &str) -> Result<Option<Channel>> {
    let found = take.elements.binary_search_by_key(&element.element_id, |baked| baked.element_id).ok();
    let baked = found.and_then(|at| take.elements[at].props.iter().find(|baked| &*baked.name == property));
    let Some(baked) = baked.filter(|baked| !baked.keys.is_empty()) else { return Ok(None) };
    let keys = baked.keys.iter().map(|key| (key.time, finite(key.value.x).map(|number| [number])));
    channel(0, Track::Weights, keys).map(Some)
}

/// The value of a channel of one number.
pub fn number_at(curve: &Channel, time: f64) -> f64 {
    let mut value = Vec::new();
    curve.sample(time, &mut value);
    value[0]
}

/// Each time at which any of the channels has a key, in order.
pub fn key_times<'a>(channels: impl IntoIterator<Item = &'a Channel>) -> Vec<f64> {
    let mut times: Vec<f64> = channels.into_iter().flat_map(|it| &it.times).map(|time| f64::from(*time)).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// The times at which to key a value that is worked out from these channels. It leaps only where one of them does.
pub fn sample_times(channels: &[&Channel]) -> Vec<f64> {
    let mut keys = key_times(channels.iter().copied());
    keys.dedup_by(|later, earlier| {
        *later - *earlier < f64::from(Channel::LEAP) && !channels.iter().any(|it| it.leaps(*earlier, *later))
    });
    let (Some(first), Some(last)) = (keys.first(), keys.last()) else { return keys };
    let rate = RATE.min(MOST_ADDED_KEYS / (last - first));
    let mut times = vec![*first];
    for pair in keys.windows(2) {
        let gap = pair[1] - pair[0];
        let parts = (gap * rate).round() as u32;
        times.extend((1..parts).map(|part| pair[0] + gap * f64::from(part) / f64::from(parts)));
        times.push(pair[1]);
    }
    times
}
