//! Decodes a primitive that Draco has compressed. It refuses data that unpacks to much more than the file claims.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};
use gltf::json::accessor::ComponentType;

use super::elements::{Elements, Layout};
use crate::engine::assets::decoders::catch_panic;
use crate::engine::error::{Result, invalid};

/// Far more than all the attributes of a real vertex take.
const MAX_BYTES_PER_POINT: u64 = 1024;

/// A decoded Draco primitive. Draco calls a vertex a point.
pub struct Draco {
    mesh: Mesh,
}

impl Draco {
    pub fn decode(bytes: &[u8], max_points: u64, max_faces: u64) -> Result<Draco> {
        let limits = DecodeLimits::default()
            .with_max_points(max_points)
            .with_max_faces(max_faces)
            .with_max_decoded_bytes(MAX_BYTES_PER_POINT * max_points);
        catch_panic(|| {
            let mut buffer = DecoderBuffer::new(bytes).with_limits(limits);
            let mut mesh = Mesh::new();
            MeshDecoder::new()
                .decode(&mut buffer, &mut mesh)
                .map_err(|cause| invalid!("its Draco data is damaged ({cause})"))?;
            Ok(Draco { mesh })
        })
    }

    /// Three for each triangle.
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|PointIndex(point)| *point).collect()
    }

    /// An attribute's element for each point. None if it is absent, damaged, or of a type that glTF lacks.
    pub fn attribute(&self, id: u64, normalized: bool) -> Option<Elements> {
        let attribute = self.mesh.attribute_by_unique_id(id.try_into().ok()?)?;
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
        let mut element = vec![0; layout.element_bytes()];
        let mut numbers = Vec::new();
        for point in 0..self.mesh.num_points() as u32 {
            let index = attribute.mapped_index(PointIndex(point)).0 as usize;
            let offset = index.checked_mul(attribute.byte_stride() as usize)?;
            if !attribute.buffer().try_read(offset, &mut element) {
                return None;
            }
            layout.decode(&element, &mut numbers);
        }
        Some(Elements { numbers, width: layout.width })
    }
}
