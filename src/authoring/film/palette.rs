//! A picture in 256 colours.
//!
//! The dither is an ordered one, since diffused error would crawl from frame to frame, and it mixes only the two
//! colours on either side of a pixel's own, so a flat colour that the palette holds stays flat.

use std::collections::HashMap;

use glam::Vec3;
use image::RgbImage;

const COLORS: usize = 256;
/// How much a difference in red, in green and in blue shows.
const WEIGHTS: Vec3 = Vec3::new(0.8, 1.0, 0.6);
/// Colours further apart than this would show as specks if they were mixed.
const WIDEST_MIX: f32 = 18.0;
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// A weighted colour, and how much it counts.
type Swatch = (Vec3, f32);

/// The palette's bytes, and each pixel's index in it.
pub fn reduce(picture: &RgbImage) -> (Vec<u8>, Vec<u8>) {
    let mut known = HashMap::new();
    let mut swatches = Vec::<Swatch>::new();
    let mut pixels = Vec::with_capacity(picture.len() / 3);
    for run in picture.as_chunks::<3>().0.chunk_by(|a, b| a == b) {
        let index = *known.entry(run[0]).or_insert(swatches.len());
        if index == swatches.len() {
            swatches.push((Vec3::from(run[0].map(f32::from)) * WEIGHTS, 0.0));
        }
        swatches[index].1 += run.len() as f32;
        pixels.extend(std::iter::repeat_n(index as u32, run.len()));
    }
    let palette = divide(swatches.clone());
    let mixes: Vec<_> = swatches.iter().map(|(color, _)| mix(*color, &palette)).collect();
    let rows = pixels.chunks(picture.width().max(1) as usize).zip(BAYER.iter().cycle());
    let indices = rows.flat_map(|(row, thresholds)| {
        row.iter().zip(thresholds.iter().cycle()).map(|(swatch, threshold)| {
            let (nearest, other, sixteenths) = mixes[*swatch as usize];
            if *threshold < sixteenths { other } else { nearest }
        })
    });
    let bytes = palette.iter().flat_map(|color| (*color / WEIGHTS).round().to_array().map(|channel| channel as u8));
    (bytes.collect(), indices.collect())
}

/// The mean of some swatches, and their squared error along each axis.
fn spread(swatches: &[Swatch]) -> (Vec3, Vec3) {
    let total: f32 = swatches.iter().map(|(_, count)| count).sum();
    let mean = swatches.iter().map(|(color, count)| *color * (*count / total)).sum::<Vec3>();
    (mean, swatches.iter().map(|(color, count)| (*color - mean) * (*color - mean) * *count).sum())
}

/// Splits the group with the greatest error at its mean, until there is a group for each colour.
fn divide(swatches: Vec<Swatch>) -> Vec<Vec3> {
    let mut groups = vec![(spread(&swatches), swatches)];
    while groups.len() < COLORS {
        let error = |n: &usize| groups[*n].0.1.max_element();
        let divisible = (0..groups.len()).filter(|n| groups[*n].1.len() > 1 && error(n) > 0.0);
        let Some(worst) = divisible.max_by(|a, b| error(a).total_cmp(&error(b))) else { break };
        let ((mean, errors), mut low) = groups.swap_remove(worst);
        let axis = errors.max_position();
        low.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        let high = low.split_off(low.partition_point(|(color, _)| color[axis] < mean[axis]).clamp(1, low.len() - 1));
        groups.extend([low, high].map(|half| (spread(&half), half)));
    }
    groups.into_iter().map(|((mean, _), _)| mean).collect()
}

/// The nearest colour, the one beyond, and the sixteenths of the second that come closest to `color`.
fn mix(color: Vec3, palette: &[Vec3]) -> (u8, u8, u8) {
    let closest = |allowed: &dyn Fn(Vec3) -> bool| {
        let each = palette.iter().enumerate().filter(|(_, entry)| allowed(**entry));
        each.map(|(index, entry)| (index, entry.distance_squared(color))).min_by(|a, b| a.1.total_cmp(&b.1))
    };
    let (nearest, error) = closest(&|_| true).unwrap_or_default();
    let miss = color - palette[nearest];
    let is_beyond = |entry: Vec3| {
        let step = entry - palette[nearest];
        let gain = miss.dot(entry - palette[nearest]);
        gain > 0.0 && gain * gain > 0.5 * error * step.length_squared() && step.length_squared() < WIDEST_MIX.powi(2)
    };
    let Some((other, _)) = (error > 0.4).then(|| closest(&is_beyond)).flatten() else { return (nearest as u8, 0, 0) };
    let step = palette[other] - palette[nearest];
    (nearest as u8, other as u8, (miss.dot(step) / step.length_squared() * 16.0).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reduced(picture: &RgbImage) -> Vec<u8> {
        let (palette, indices) = reduce(picture);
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
