//! The elements of a glTF accessor, such as positions or key times: how they are stored, and how they are held once
//! read.

use gltf::json::accessor::ComponentType;
use gltf::json::{Accessor, Index};

use crate::engine::error::{Result, ensure};
use crate::engine::limits;

/// How an element is stored.
#[derive(Clone, Copy)]
pub struct Layout {
    pub component: ComponentType,
    /// The numbers in one element.
    pub width: usize,
    /// Whether whole numbers stand for 0 to 1, or for -1 to 1.
    pub normalized: bool,
}

impl Layout {
    pub fn element_bytes(self) -> usize {
        self.component.size() * self.width
    }

    /// The numbers in the bytes of one element.
    pub fn decode(self, element: &[u8]) -> impl Iterator<Item = f64> {
        element.chunks_exact(self.component.size()).map(move |bytes| self.decode_number(bytes))
    }

    fn decode_number(self, bytes: &[u8]) -> f64 {
        let scaled = |number: f64, largest: f64| if self.normalized { (number / largest).max(-1.0) } else { number };
        match self.component {
            ComponentType::I8 => scaled((bytes[0] as i8).into(), i8::MAX.into()),
            ComponentType::U8 => scaled(bytes[0].into(), u8::MAX.into()),
            ComponentType::I16 => scaled(i16::from_le_bytes([bytes[0], bytes[1]]).into(), i16::MAX.into()),
            ComponentType::U16 => scaled(u16::from_le_bytes([bytes[0], bytes[1]]).into(), u16::MAX.into()),
            ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}

/// All the elements of an accessor, one after another.
pub struct Elements {
    pub numbers: Vec<f64>,
    /// The numbers in one element.
    pub width: usize,
}

impl Elements {
    pub fn count(&self) -> usize {
        self.numbers.len() / self.width.max(1)
    }

    /// Whether no number is NaN or vast.
    pub fn are_usable(&self) -> bool {
        self.numbers.iter().all(|number| number.abs() <= limits::MAGNITUDE)
    }

    /// Each element, which must have `N` numbers. `accessor` is for the error.
    pub fn as_arrays<const N: usize>(&self, accessor: Index<Accessor>) -> Result<&[[f64; N]]> {
        ensure!(self.width == N, "accessor {accessor} has {} numbers an element where {N} are needed", self.width);
        let (arrays, _) = self.numbers.as_chunks();
        Ok(arrays)
    }
}
