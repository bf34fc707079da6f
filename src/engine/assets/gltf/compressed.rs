//! Compressed geometry: meshopt's buffer views and Draco's primitives. Neither may unpack to more than the file claims.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};
use gltf::json::accessor::ComponentType;
use meshoptimizer_rs::{Workspace, codec};
use serde_json::Value as Json;

use super::data::Layout;
use crate::engine::assets::guarded;
use crate::engine::error::{Result, invalid};

/// `count` elements of `stride` bytes.
pub fn meshopt(about: &Json, count: usize, stride: usize, bytes: &[u8]) -> Result<Vec<u8>> {
    let space = &mut Workspace::new(Default::default());
    let unpacked = match about["mode"].as_str() {
        Some("ATTRIBUTES") => codec::decode_vertex_buffer(count, stride, bytes, space),
        Some("TRIANGLES") => codec::decode_index_buffer(count, stride, bytes, space),
        Some("INDICES") => codec::decode_index_sequence(count, stride, bytes, space),
        _ => return Err(invalid!("it has an unknown meshopt mode")),
    };
    let filter = match about["filter"].as_str() {
        None | Some("NONE") => |_: &mut [u8], _, _, _: &mut Workspace| Ok(()),
        Some("OCTAHEDRAL") => codec::decode_filter_oct,
        Some("QUATERNION") => codec::decode_filter_quat,
        Some("EXPONENTIAL") => codec::decode_filter_exp,
        Some("COLOR") => codec::decode_filter_color,
        _ => return Err(invalid!("it has an unknown meshopt filter")),
    };
    let filtered = unpacked.and_then(|mut data| filter(&mut data, count, stride, space).map(|()| data));
    filtered.map_err(|cause| invalid!("its meshopt data is damaged ({cause})"))
}

pub struct Draco(Mesh);

impl Draco {
    pub fn decode(bytes: &[u8], points: u64, faces: u64) -> Result<Draco> {
        let limits =
            DecodeLimits::default().with_max_points(points).with_max_faces(faces).with_max_decoded_bytes(1024 * points);
        guarded(|| {
            let mut mesh = Mesh::new();
            let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
            decoded.map(|()| Draco(mesh)).map_err(|cause| invalid!("its Draco data is damaged ({cause})"))
        })
    }

    pub fn indices(&self) -> Vec<f64> {
        self.0.faces().iter().flatten().map(|point| f64::from(point.0)).collect()
    }

    /// An attribute's numbers for each point, and how many that is. Whole numbers may be `normalized` to 0..1 or -1..1.
    pub fn attribute(&self, id: u64, normalized: bool) -> Option<(Vec<f64>, usize)> {
        let attribute = self.0.attribute_by_unique_id(id.try_into().ok()?)?;
        let component = match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            _ => return None,
        };
        let layout = Layout { component, width: attribute.num_components().into(), normalized };
        let mut element = vec![0; component.size() * layout.width];
        let mut numbers = Vec::new();
        for point in 0..self.0.num_points() as u32 {
            let at =
                (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(attribute.byte_stride() as usize)?;
            attribute.buffer().try_read(at, &mut element).then_some(())?;
            numbers.extend(element.chunks_exact(component.size()).map(|bytes| layout.number(bytes)));
        }
        Some((numbers, layout.width))
    }
}
