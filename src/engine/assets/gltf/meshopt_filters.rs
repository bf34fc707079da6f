//! The four filters of meshopt's glTF extension, which turn decompressed whole numbers back into a vertex's values.
//!
//! The meshopt library has these too, but in SIMD code that rounds differently on each kind of processor. A clip's
//! rotations pass through them, and a run must repeat to the bit. These follow the library's portable code.

use std::f32::consts::SQRT_2;

/// Unit vectors, each folded onto an octahedron. An element has four signed components of `BYTES` bytes: x, y, the
/// value that stands for 1, and one that is left as it is.
pub fn octahedral<const BYTES: usize>(data: &mut [u8]) {
    let one = ((1 << (8 * BYTES - 1)) - 1) as f32;
    for element in data.chunks_exact_mut(4 * BYTES) {
        let mut x = signed::<BYTES>(element, 0) as f32;
        let mut y = signed::<BYTES>(element, 1) as f32;
        let z = signed::<BYTES>(element, 2) as f32 - x.abs() - y.abs();
        // The lower half of the octahedron is folded outward.
        let fold = z.min(0.0);
        x += if x >= 0.0 { fold } else { -fold };
        y += if y >= 0.0 { fold } else { -fold };

        let scale = one / (x * x + y * y + z * z).sqrt();
        for (index, value) in [x, y, z].into_iter().enumerate() {
            store::<BYTES>(element, index, round(value * scale));
        }
    }
}

/// Unit quaternions, each without its largest component. An element has the other three in 16 bits, and then a number
/// whose two lowest bits say which is left out, and whose others give the scale.
pub fn quaternion(data: &mut [u8]) {
    for element in data.chunks_exact_mut(8) {
        let x = signed::<2>(element, 0) as f32;
        let y = signed::<2>(element, 1) as f32;
        let z = signed::<2>(element, 2) as f32;
        let last = signed::<2>(element, 3);
        let left_out = (last & 3) as usize;
        // None of the three can be over 1/√2, which this stands for.
        let range = (last | 3) as f32;
        let largest = (range * range * 2.0 - x * x - y * y - z * z).max(0.0).sqrt();

        let scale = f32::from(i16::MAX) / SQRT_2 / range;
        for (offset, value) in [largest, x, y, z].into_iter().enumerate() {
            store::<2>(element, (left_out + offset) % 4, round(value * scale));
        }
    }
}

/// Floats, each as a signed mantissa of 24 bits under a signed exponent of 8.
pub fn exponential(data: &mut [u8]) {
    let (numbers, _) = data.as_chunks_mut();
    for bytes in numbers {
        let packed = i32::from_le_bytes(*bytes);
        let mantissa = packed << 8 >> 8;
        let exponent = packed >> 24;
        let power_of_two = f32::from_bits(((exponent + 127) as u32) << 23);
        *bytes = (power_of_two * mantissa as f32).to_le_bytes();
    }
}

/// RGBA colours, each as YCoCg and alpha in four components of `BYTES` bytes. The alpha's highest set bit says how many
/// bits the components use.
pub fn color<const BYTES: usize>(data: &mut [u8]) {
    let one = ((1 << (8 * BYTES)) - 1) as f32;
    for element in data.chunks_exact_mut(4 * BYTES) {
        let luma = unsigned::<BYTES>(element, 0);
        let orange = signed::<BYTES>(element, 1);
        let green = signed::<BYTES>(element, 2);
        let marked_alpha = unsigned::<BYTES>(element, 3);
        let range = (1 << (i32::BITS - marked_alpha.leading_zeros())) - 1;
        // The alpha is one bit short, so its lowest is repeated.
        let alpha = ((marked_alpha << 1) & range) | (marked_alpha & 1);

        let scale = one / range as f32;
        for (index, value) in
            [luma + orange - green, luma + green, luma - orange - green, alpha].into_iter().enumerate()
        {
            store::<BYTES>(element, index, (value as f32 * scale + 0.5) as i32);
        }
    }
}

/// Halves go away from zero.
fn round(value: f32) -> i32 {
    (value + 0.5f32.copysign(value)) as i32
}

fn unsigned<const BYTES: usize>(element: &[u8], component: usize) -> i32 {
    let mut bytes = [0; 4];
    bytes[..BYTES].copy_from_slice(&element[component * BYTES..][..BYTES]);
    i32::from_le_bytes(bytes)
}

fn signed<const BYTES: usize>(element: &[u8], component: usize) -> i32 {
    let unused_bits = 32 - 8 * BYTES;
    unsigned::<BYTES>(element, component) << unused_bits >> unused_bits
}

fn store<const BYTES: usize>(element: &mut [u8], component: usize, value: i32) {
    element[component * BYTES..][..BYTES].copy_from_slice(&value.to_le_bytes()[..BYTES]);
}
