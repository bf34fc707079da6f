//! A glTF file's bytes: buffers, views and accessors.

use std::cell::Cell;
use std::collections::HashMap;

use base64::Engine;
use gltf::json::accessor::ComponentType;
use gltf::json::{self, Index};
use serde_json::Value as Json;

use super::{get, packed, valid};
use crate::engine::assets::Assets;
use crate::engine::assets::beside::beside;
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::limits;

pub struct File<'a> {
    pub assets: &'a Assets,
    pub name: &'a str,
    pub root: &'a json::Root,
    /// The same, with its extensions and with its numbers in full.
    pub json: &'a Json,
    buffers: Vec<Vec<u8>>,
    /// The views that were compressed, by their indices.
    unpacked: HashMap<usize, Vec<u8>>,
    /// Numbers that may still be read. A small file can name one large accessor any number of times.
    allowance: Cell<u64>,
}

pub enum Uri {
    Bytes(Vec<u8>),
    File(String),
}

/// What a buffer or a view says of meshopt, under either of the extension's names.
fn meshopt(holder: &Json) -> &Json {
    let extensions = &holder["extensions"];
    extensions.get("EXT_meshopt_compression").unwrap_or(&extensions["KHR_meshopt_compression"])
}

impl<'a> File<'a> {
    pub fn open(
        assets: &'a Assets,
        name: &'a str,
        (root, json): (&'a json::Root, &'a Json),
        mut binary: Option<Vec<u8>>,
    ) -> Result<Self> {
        let (buffers, unpacked, allowance) = Default::default();
        let mut file = File { assets, name, root, json, buffers, unpacked, allowance };
        let mut held = 0u64;
        let mut hold = |bytes: u64| {
            held = held.saturating_add(bytes);
            ensure!(held <= limits::FILE_BYTES, "its buffers are over the limit of {} MiB", limits::FILE_BYTES >> 20);
            Ok::<_, Error>(())
        };
        for (index, buffer) in root.buffers.iter().enumerate() {
            // Such a buffer is for readers that cannot unpack, and need not exist.
            if meshopt(&json["buffers"][index])["fallback"] == true || (buffer.uri.is_none() && index > 0) {
                file.buffers.push(Vec::new());
                continue;
            }
            let bytes = match buffer.uri.as_deref().map(|uri| file.uri(uri)).transpose()? {
                Some(Uri::Bytes(bytes)) => bytes,
                Some(Uri::File(name)) => assets.bytes(&name)?,
                None => binary.take().ok_or_else(|| invalid!("buffer {index} has no data"))?,
            };
            ensure!(bytes.len() as u64 >= buffer.byte_length.0, "buffer {index} is cut short");
            hold(bytes.len() as u64)?;
            file.buffers.push(bytes);
        }
        for (index, about) in (0..root.buffer_views.len()).map(|index| (index, meshopt(&json["bufferViews"][index]))) {
            if about.is_object() {
                let [buffer, offset, length, count, stride] =
                    ["buffer", "byteOffset", "byteLength", "count", "byteStride"]
                        .map(|it| about[it].as_u64().unwrap_or(0));
                hold(count.saturating_mul(stride))?;
                let bytes = get(&file.buffers, buffer as usize, "buffer")?.get(offset as usize..);
                let bytes = bytes.and_then(|rest| rest.get(..length as usize)).unwrap_or_default();
                let bytes = packed::meshopt(about, count as usize, stride as usize, bytes);
                file.unpacked.insert(index, bytes.map_err(|error| error.within(format_args!("buffer view {index}")))?);
            }
        }
        // Draco packs a number into a few bits.
        let is_draco = super::items(&json["extensionsUsed"]).any(|name| name == "KHR_draco_mesh_compression");
        file.allowance.set((16 << 20) + (held * if is_draco { 256 } else { 16 }).min(12 * limits::VERTICES as u64));
        Ok(file)
    }

    /// Counts numbers against what the file may hold.
    pub fn spend(&self, numbers: u64) -> Result<()> {
        let left = self.allowance.get().checked_sub(numbers);
        left.map(|left| self.allowance.set(left)).ok_or_else(|| invalid!("it claims far more data than the file holds"))
    }

    pub fn uri(&self, uri: &str) -> Result<Uri> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, text) = data.split_once(";base64,").ok_or_else(|| invalid!("a data URI is not base64"))?;
            let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(text.trim_end_matches('='));
            return decoded.map(Uri::Bytes).map_err(|error| invalid!("a data URI is damaged: {error}"));
        }
        beside(self.name, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy()).map(Uri::File)
    }

    pub fn view(&self, index: Index<json::buffer::View>) -> Result<&[u8]> {
        if let Some(bytes) = self.unpacked.get(&index.value()) {
            return Ok(bytes);
        }
        let view = get(&self.root.buffer_views, index.value(), "buffer view")?;
        let buffer = get(&self.buffers, view.buffer.value(), "buffer")?;
        let start = view.byte_offset.map_or(0, |offset| offset.0) as usize;
        let bytes = buffer.get(start..).and_then(|rest| rest.get(..view.byte_length.0 as usize));
        bytes.ok_or_else(|| invalid!("buffer view {index} runs past its buffer's end"))
    }

    /// An accessor's numbers, and how many make one element.
    pub fn numbers(&self, index: Index<json::Accessor>) -> Result<(Vec<f64>, usize)> {
        let accessor = get(&self.root.accessors, index.value(), "accessor")?;
        self.read(accessor).map_err(|error| error.within(format_args!("accessor {index}")))
    }

    pub fn floats<const N: usize>(&self, index: Index<json::Accessor>) -> Result<Vec<[f32; N]>> {
        let (numbers, width) = self.numbers(index)?;
        ensure!(width == N, "accessor {index} has {width} numbers an element where {N} are needed");
        Ok(numbers.as_chunks::<N>().0.iter().map(|element| element.map(|number| number as f32)).collect())
    }

    fn read(&self, accessor: &json::Accessor) -> Result<(Vec<f64>, usize)> {
        let component = valid(&accessor.component_type, "component type")?.0;
        let width = valid(&accessor.type_, "element type")?.multiplicity();
        let layout = Layout { component, width, normalized: accessor.normalized };
        self.spend(accessor.count.0.saturating_mul(width as u64))?;
        let count = accessor.count.0 as usize;
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset.map_or(0, |offset| offset.0), count, layout)?,
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            ensure!(sparse.count.0 <= accessor.count.0, "it has more sparse elements than elements");
            let count = sparse.count.0 as usize;
            let component = valid(&sparse.indices.component_type, "index type")?.0;
            let plain = Layout { component, width: 1, normalized: false };
            let places = self.elements(sparse.indices.buffer_view, sparse.indices.byte_offset.0, count, plain)?;
            let values = self.elements(sparse.values.buffer_view, sparse.values.byte_offset.0, count, layout)?;
            for (place, value) in places.iter().zip(values.chunks_exact(width)) {
                let element = numbers.chunks_exact_mut(width).nth(*place as usize);
                element.ok_or_else(|| invalid!("sparse index {place} is out of range"))?.copy_from_slice(value);
            }
        }
        ensure!(numbers.iter().all(|number| number.abs() <= limits::MAGNITUDE), "it holds NaN or a vast number");
        Ok((numbers, width))
    }

    fn elements(&self, view: Index<json::buffer::View>, offset: u64, count: usize, layout: Layout) -> Result<Vec<f64>> {
        let bytes = self.view(view)?.get(offset as usize..).unwrap_or_default();
        let size = layout.component.size();
        let length = size * layout.width;
        let stride = self.root.buffer_views[view.value()].byte_stride.map_or(length, |stride| stride.0.max(length));
        let needed = count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(length));
        ensure!(needed <= bytes.len(), "it runs past the end of buffer view {view}");
        let components = bytes.chunks(stride).take(count).flat_map(|element| element[..length].chunks_exact(size));
        Ok(components.map(|component| layout.number(component)).collect())
    }
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub component: ComponentType,
    pub width: usize,
    pub normalized: bool,
}

impl Layout {
    pub fn number(self, b: &[u8]) -> f64 {
        let (number, largest) = match self.component {
            ComponentType::I8 => (f64::from(b[0] as i8), 127.0),
            ComponentType::U8 => (f64::from(b[0]), 255.0),
            ComponentType::I16 => (f64::from(i16::from_le_bytes([b[0], b[1]])), 32767.0),
            ComponentType::U16 => (f64::from(u16::from_le_bytes([b[0], b[1]])), 65535.0),
            ComponentType::U32 => return f64::from(u32::from_le_bytes([b[0], b[1], b[2], b[3]])),
            ComponentType::F32 => return f64::from(f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
        };
        if self.normalized { (number / largest).max(-1.0) } else { number }
    }
}
