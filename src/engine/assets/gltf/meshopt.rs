//! Decompresses a buffer view that meshopt has compressed, with the reference library.

use meshopt::ffi;
use serde_json::Value as Json;

use super::meshopt_filters as filters;
use crate::engine::error::{Error, Result, invalid};

/// The most bytes in one vertex of a view.
const LONGEST_STRIDE: usize = 256;

/// Decodes `count` elements of `stride` bytes, in the way that a view's `extension` says.
pub fn decode_meshopt(extension: &Json, count: usize, stride: usize, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut data = decompress(extension["mode"].as_str().unwrap_or_default(), count, stride, bytes)?;
    match (extension["filter"].as_str().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => filters::octahedral::<1>(&mut data),
        ("OCTAHEDRAL", 8) => filters::octahedral::<2>(&mut data),
        ("QUATERNION", 8) => filters::quaternion(&mut data),
        ("EXPONENTIAL", _) if stride.is_multiple_of(4) => filters::exponential(&mut data),
        ("COLOR", 4) => filters::color::<1>(&mut data),
        ("COLOR", 8) => filters::color::<2>(&mut data),
        ("OCTAHEDRAL" | "QUATERNION" | "EXPONENTIAL" | "COLOR", _) => {
            return Err(damaged("its stride does not fit its filter"));
        }
        _ => return Err(invalid!("it has an unknown meshopt filter")),
    }
    Ok(data)
}

/// The crate's safe functions take the stride as a type, and a file gives it as a number. So this calls the C ones.
fn decompress(mode: &str, count: usize, stride: usize, bytes: &[u8]) -> Result<Vec<u8>> {
    let is_vertex_stride = (4..=LONGEST_STRIDE).contains(&stride) && stride.is_multiple_of(4);
    let is_index_stride = stride == 2 || stride == 4;
    let decode = match mode {
        "ATTRIBUTES" if is_vertex_stride => ffi::meshopt_decodeVertexBuffer,
        "TRIANGLES" if is_index_stride && count.is_multiple_of(3) => ffi::meshopt_decodeIndexBuffer,
        "INDICES" if is_index_stride => ffi::meshopt_decodeIndexSequence,
        "ATTRIBUTES" | "TRIANGLES" | "INDICES" => return Err(damaged("its count or its stride does not fit its mode")),
        _ => return Err(invalid!("it has an unknown meshopt mode")),
    };
    let length = count.checked_mul(stride).ok_or_else(|| damaged("its count is too large"))?;
    // Indices are written as whole numbers of up to four bytes, which must be aligned.
    let mut words = vec![0u32; length.div_ceil(4)];
    // SAFETY: `words` has room for `count` elements of `stride` bytes, and those two are as the library requires for
    // this mode. It reads no more than the length of `bytes`, and is documented as safe with any contents.
    let status = unsafe { decode(words.as_mut_ptr().cast(), count, stride, bytes.as_ptr(), bytes.len()) };
    if status != 0 {
        return Err(damaged("it does not decompress"));
    }
    Ok(words.into_iter().flat_map(u32::to_ne_bytes).take(length).collect())
}

fn damaged(cause: &str) -> Error {
    invalid!("its meshopt data is damaged ({cause})")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn decode_filtered(filter: &str, element: [i16; 4]) -> Vec<i16> {
        let compressed = meshopt::encode_vertex_buffer(&[element]).unwrap();
        let bytes = decode_meshopt(&json!({ "mode": "ATTRIBUTES", "filter": filter }), 1, 8, &compressed).unwrap();
        bytes.chunks(2).map(|pair| i16::from_le_bytes([pair[0], pair[1]])).collect()
    }

    #[test]
    fn each_filter_gives_the_value_that_was_packed() {
        // The vector (0.6, 0, -0.8), with 700 for 1.
        assert_eq!(decode_filtered("OCTAHEDRAL", [700, 400, 700, 7]), [19660, 0, -26214, 7]);
        // A quarter turn about y.
        assert_eq!(decode_filtered("QUATERNION", [0, 2047, 0, 2047]), [0, 23170, 0, 23170]);
        // The floats 3 × 2⁻¹ and 0.
        assert_eq!(decode_filtered("EXPONENTIAL", [3, -256, 0, 0]), [0, (1.5f32.to_bits() >> 16) as i16, 0, 0]);
        // An opaque yellow-green in 4 bits, of 9, 10 and 3 fifteenths.
        let color = decode_filtered("COLOR", [8, 3, 2, 15]);
        assert_eq!(color, [9u16, 10, 3, 15].map(|fifteenths| (fifteenths * 0x1111) as i16));
    }

    #[test]
    fn indices_come_back_in_either_width() {
        let compressed = meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap();
        let decode = |stride| decode_meshopt(&json!({ "mode": "TRIANGLES" }), 3, stride, &compressed).unwrap();
        assert_eq!(decode(2), [0, 0, 1, 0, 2, 0]);
        assert_eq!(decode(4), [0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0]);
    }

    #[test]
    fn sizes_that_the_library_cannot_take_are_refused() {
        let cases = [
            ("ATTRIBUTES", 1, 0),
            ("ATTRIBUTES", 1, 6),
            ("ATTRIBUTES", 1, 260),
            ("TRIANGLES", 4, 2),
            ("INDICES", 1, 8),
        ];
        for (mode, count, stride) in cases {
            let error = decode_meshopt(&json!({ "mode": mode }), count, stride, &[0; 64]).unwrap_err();
            assert!(error.to_string().contains("does not fit its mode"), "{error}");
        }
    }
}
