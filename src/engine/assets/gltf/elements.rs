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

    /// Appends the numbers in the bytes of some elements, which have no gaps between them.
    pub fn decode(self, bytes: &[u8], numbers: &mut Vec<f64>) {
        let scaled = |number: f64, largest: f64| if self.normalized { (number / largest).max(-1.0) } else { number };
        match self.component {
            ComponentType::I8 => append(bytes, numbers, |it| scaled(i8::from_le_bytes(it).into(), i8::MAX.into())),
            ComponentType::U8 => append(bytes, numbers, |it| scaled(u8::from_le_bytes(it).into(), u8::MAX.into())),
            ComponentType::I16 => append(bytes, numbers, |it| scaled(i16::from_le_bytes(it).into(), i16::MAX.into())),
            ComponentType::U16 => append(bytes, numbers, |it| scaled(u16::from_le_bytes(it).into(), u16::MAX.into())),
            ComponentType::U32 => append(bytes, numbers, |it| u32::from_le_bytes(it).into()),
            ComponentType::F32 => append(bytes, numbers, |it| f32::from_le_bytes(it).into()),
        }
    }
}

/// Appends a number for each `N` bytes.
fn append<const N: usize>(bytes: &[u8], numbers: &mut Vec<f64>, decode: impl Fn([u8; N]) -> f64) {
    let (groups, _) = bytes.as_chunks();
    numbers.extend(groups.iter().copied().map(decode));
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
