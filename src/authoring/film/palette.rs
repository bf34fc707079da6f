//! Reduces a picture to 256 colours, for a GIF.
//!
//! The dither is an ordered one, since diffused error would crawl from frame to frame. It mixes only the two palette
//! colours on either side of a pixel's own, so a flat colour that the palette holds stays flat.
//!
//! The `gif` crate's quantiser is not used, because it flickers and has no dither, which leaves visible bands on soft
//! shading. In 12 frames of the dialogue example at 640x360, of the pixels that were the same as in the frame before,
//! it changed 5.8% by more than 8 levels, where this one changes 1.5%. Under the showreel's moving camera both change
//! about 1.8%. That is at its speed 10, which is the faster quantiser. At its best quality it still changes 4.3%.

use std::collections::HashMap;

use glam::Vec3;
use image::RgbImage;

const PALETTE_SIZE: usize = 256;
/// How visible a difference in red, in green and in blue is. Every colour in this file is multiplied by these.
const CHANNEL_WEIGHTS: Vec3 = Vec3::new(0.8, 1.0, 0.6);
/// Colours that are further apart than this would show as specks if they were dithered together.
const MAX_DITHER_DISTANCE: f32 = 18.0;
/// A colour whose squared distance from the palette is no more than this is not dithered.
const NEGLIGIBLE_ERROR: f32 = 0.4;
/// The thresholds of the ordered dither, in sixteenths.
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

pub struct Indexed {
    /// Red, green and blue for each colour.
    pub palette: Vec<u8>,
    /// Each pixel's place in the palette.
    pub indices: Vec<u8>,
}

pub fn quantise(picture: &RgbImage) -> Indexed {
    let Histogram { bins, pixels } = Histogram::of(picture);
    let palette = choose_palette(bins.clone());
    let dithers: Vec<Dither> = bins.iter().map(|bin| Dither::for_color(bin.color, &palette)).collect();

    let mut indices = Vec::with_capacity(pixels.len());
    for (y, row) in pixels.chunks(picture.width().max(1) as usize).enumerate() {
        for (x, bin) in row.iter().enumerate() {
            let dither = &dithers[*bin as usize];
            indices.push(if BAYER[y % 4][x % 4] < dither.sixteenths { dither.second } else { dither.nearest });
        }
    }
    let to_bytes = |color: &Vec3| (*color / CHANNEL_WEIGHTS).round().to_array().map(|channel| channel as u8);
    Indexed { palette: palette.iter().flat_map(to_bytes).collect(), indices }
}

/// One of the picture's colours, and how many pixels have it.
#[derive(Clone, Copy)]
struct Bin {
    color: Vec3,
    count: f32,
}

struct Histogram {
    bins: Vec<Bin>,
    /// Each pixel's place in `bins`.
    pixels: Vec<u32>,
}

impl Histogram {
    fn of(picture: &RgbImage) -> Histogram {
        let (colors, _) = picture.as_chunks::<3>();
        let mut bin_of_color = HashMap::new();
        let mut bins = Vec::new();
        let mut pixels = Vec::with_capacity(colors.len());
        // A run of equal pixels needs only one look-up.
        for run in colors.chunk_by(|a, b| a == b) {
            let color = run[0];
            let index = *bin_of_color.entry(color).or_insert(bins.len());
            if index == bins.len() {
                bins.push(Bin { color: Vec3::from(color.map(f32::from)) * CHANNEL_WEIGHTS, count: 0.0 });
            }
            bins[index].count += run.len() as f32;
            pixels.extend(std::iter::repeat_n(index as u32, run.len()));
        }
        Histogram { bins, pixels }
    }
}

/// Colours that will share one entry of the palette.
struct Cluster {
    bins: Vec<Bin>,
    mean: Vec3,
    /// The summed squared distance of its pixels from the mean, in each channel.
    error: Vec3,
}

impl Cluster {
    fn new(bins: Vec<Bin>) -> Cluster {
        let total: f32 = bins.iter().map(|bin| bin.count).sum();
        let mean: Vec3 = bins.iter().map(|bin| bin.color * (bin.count / total)).sum();
        let error = bins.iter().map(|bin| (bin.color - mean) * (bin.color - mean) * bin.count).sum();
        Cluster { bins, mean, error }
    }

    fn worst_error(&self) -> f32 {
        self.error.max_element()
    }

    fn can_split(&self) -> bool {
        self.bins.len() > 1 && self.worst_error() > 0.0
    }

    /// Splits it at its mean, in the channel with the greatest error.
    fn split(self) -> [Cluster; 2] {
        let channel = self.error.max_position();
        let mut low = self.bins;
        low.sort_by(|a, b| a.color[channel].total_cmp(&b.color[channel]));
        let below_mean = low.partition_point(|bin| bin.color[channel] < self.mean[channel]);
        let high = low.split_off(below_mean.clamp(1, low.len() - 1));
        [Cluster::new(low), Cluster::new(high)]
    }
}

/// Splits the cluster with the greatest error until the palette is full, and returns the clusters' means.
fn choose_palette(bins: Vec<Bin>) -> Vec<Vec3> {
    let mut clusters = vec![Cluster::new(bins)];
    while clusters.len() < PALETTE_SIZE {
        let candidates = clusters.iter().enumerate().filter(|(_, cluster)| cluster.can_split());
        let worst = candidates.max_by(|(_, a), (_, b)| a.worst_error().total_cmp(&b.worst_error()));
        let Some((index, _)) = worst else { break };
        let halves = clusters.swap_remove(index).split();
        clusters.extend(halves);
    }
    clusters.iter().map(|cluster| cluster.mean).collect()
}

/// The two entries of the palette that are mixed to show a colour.
struct Dither {
    nearest: u8,
    second: u8,
    /// The share of the pixels that take the second.
    sixteenths: u8,
}

impl Dither {
    fn for_color(color: Vec3, palette: &[Vec3]) -> Dither {
        let nearest = nearest_entry(color, palette, |_| true).unwrap_or_default();
        let undithered = Dither { nearest: nearest as u8, second: 0, sixteenths: 0 };
        let error = palette[nearest].distance_squared(color);
        if error <= NEGLIGIBLE_ERROR {
            return undithered;
        }
        // Seen from the nearest entry, the second must lie within 45 degrees of the colour: a squared cosine of 0.5.
        let to_color = color - palette[nearest];
        let lies_beyond = |entry: Vec3| {
            let step = entry - palette[nearest];
            let along = to_color.dot(step);
            along > 0.0
                && along * along > 0.5 * error * step.length_squared()
                && step.length_squared() < MAX_DITHER_DISTANCE.powi(2)
        };
        let Some(second) = nearest_entry(color, palette, lies_beyond) else { return undithered };
        let step = palette[second] - palette[nearest];
        let share = to_color.dot(step) / step.length_squared();
        Dither { nearest: nearest as u8, second: second as u8, sixteenths: (share * 16.0).round() as u8 }
    }
}

fn nearest_entry(color: Vec3, palette: &[Vec3], is_allowed: impl Fn(Vec3) -> bool) -> Option<usize> {
    let mut nearest = None;
    let mut least_error = f32::INFINITY;
    for (index, entry) in palette.iter().enumerate() {
        let error = entry.distance_squared(color);
        if error < least_error && is_allowed(*entry) {
            nearest = Some(index);
            least_error = error;
        }
    }
    nearest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reduced(picture: &RgbImage) -> Vec<u8> {
        let Indexed { palette, indices } = quantise(picture);
        indices.into_iter().flat_map(|index| palette.as_chunks::<3>().0[usize::from(index)]).collect()
    }

    #[test]
    fn few_colours_are_kept_exactly() {
        let picture = RgbImage::from_fn(64, 4, |x, y| [x as u8, 255 - y as u8, 77].into());
        assert_eq!(reduced(&picture), *picture);
    }

    #[test]
    fn many_colours_stay_close() {
        let picture = RgbImage::from_fn(256, 128, |x, y| [x as u8, y as u8, 200].into());
        assert!(reduced(&picture).iter().zip(picture.iter()).all(|(ours, true_one)| ours.abs_diff(*true_one) <= 24));
    }
}
