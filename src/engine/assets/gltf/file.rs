//! An open glTF file: its JSON, and its bytes by buffer, by view and by accessor.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;

use base64::Engine;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::buffer::View;
use gltf::json::{Accessor, Index, Root};
use serde_json::Value as Json;

use super::elements::{Elements, Layout};
use super::lookup::{get, items, valid};
use super::meshopt::decode_meshopt;
use crate::engine::assets::Assets;
use crate::engine::assets::reference::resolve_reference;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::limits;

/// The numbers that may be read from any file, however small.
const FREE_NUMBERS: u64 = 16 << 20;
/// The further numbers that may be read for each byte of its buffers. Draco packs a number into a few bits.
const NUMBERS_PER_BYTE: u64 = 16;
const NUMBERS_PER_DRACO_BYTE: u64 = 256;
/// The most that those may come to: a dozen numbers for each vertex that a model may have.
const MAX_NUMBERS: u64 = 12 * limits::VERTICES as u64;

pub struct File<'a> {
    pub assets: &'a Assets,
    name: &'a str,
    pub root: &'a Root,
    /// The same as `root`, but with all its extensions, and with its numbers in double precision. It lacks the
    /// accessors, views and animations, unless those have extensions.
    pub json: &'a Json,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The bytes of the views that meshopt had compressed, by the views' indices.
    decompressed_views: HashMap<usize, Vec<u8>>,
    /// In both of those.
    bytes_held: u64,
    /// How many more numbers may be read. A small file can name one large accessor any number of times.
    numbers_left: Cell<u64>,
}

/// What a URI leads to.
pub enum Resource {
    Bytes(Vec<u8>),
    /// A name for [`Assets`].
    File(String),
}

/// What a buffer or a view says of meshopt, under either of the extension's names.
fn meshopt_extension(holder: &Json) -> &Json {
    let extensions = &holder["extensions"];
    extensions.get("EXT_meshopt_compression").unwrap_or(&extensions["KHR_meshopt_compression"])
}

impl<'a> File<'a> {
    /// `binary` is a GLB's binary chunk.
    pub fn open(
        assets: &'a Assets,
        name: &'a str,
        root: &'a Root,
        json: &'a Json,
        binary: Option<Cow<'a, [u8]>>,
    ) -> Result<Self> {
        let mut file = File {
            assets,
            name,
            root,
            json,
            buffers: Vec::new(),
            decompressed_views: HashMap::new(),
            bytes_held: 0,
            numbers_left: Cell::new(0),
        };
        file.load_buffers(binary)?;
        file.decompress_views()?;

        let uses_draco = items(&json["extensionsUsed"]).any(|name| name == "KHR_draco_mesh_compression");
        let per_byte = if uses_draco { NUMBERS_PER_DRACO_BYTE } else { NUMBERS_PER_BYTE };
        file.numbers_left.set(FREE_NUMBERS + (file.bytes_held * per_byte).min(MAX_NUMBERS));
        Ok(file)
    }

    fn load_buffers(&mut self, mut binary: Option<Cow<'a, [u8]>>) -> Result<()> {
        for (index, buffer) in self.root.buffers.iter().enumerate() {
            // A fallback is for readers that cannot decompress, and need not exist.
            let is_marked = meshopt_extension(&self.json["buffers"][index])["fallback"] == true;
            let is_fallback = is_marked || (buffer.uri.is_none() && index > 0);
            if is_fallback {
                self.buffers.push(Cow::default());
                continue;
            }
            let bytes = match &buffer.uri {
                Some(uri) => match self.resolve_uri(uri)? {
                    Resource::Bytes(bytes) => bytes.into(),
                    Resource::File(name) => self.assets.bytes(&name)?.into(),
                },
                None => binary.take().ok_or_else(|| invalid!("buffer {index} has no data"))?,
            };
            ensure!(bytes.len() as u64 >= buffer.byte_length.0, "buffer {index} is cut short");
            self.count_bytes(bytes.len() as u64)?;
            self.buffers.push(bytes);
        }
        Ok(())
    }

    fn decompress_views(&mut self) -> Result<()> {
        for index in 0..self.root.buffer_views.len() {
            let extension = meshopt_extension(&self.json["bufferViews"][index]);
            if !extension.is_object() {
                continue;
            }
            let field = |name: &str| extension[name].as_u64().unwrap_or(0);
            let count = field("count");
            let stride = field("byteStride");
            self.count_bytes(count.saturating_mul(stride))?;

            let buffer = get(&self.buffers, field("buffer") as usize, "buffer")?;
            let compressed = part_of(buffer, field("byteOffset"), field("byteLength")).unwrap_or_default();
            let bytes = decode_meshopt(extension, count as usize, stride as usize, compressed)
                .map_err(|error| error.within(format_args!("buffer view {index}")))?;
            self.decompressed_views.insert(index, bytes);
        }
        Ok(())
    }

    fn count_bytes(&mut self, bytes: u64) -> Result<()> {
        self.bytes_held = self.bytes_held.saturating_add(bytes);
        ensure!(
            self.bytes_held <= limits::FILE_BYTES,
            "its buffers are over the limit of {} MiB",
            limits::FILE_BYTES >> 20
        );
        Ok(())
    }

    /// Counts numbers that are about to be read against what a file of this size can hold.
    pub fn count_numbers(&self, numbers: u64) -> Result<()> {
        let left = self.numbers_left.get();
        ensure!(numbers <= left, "it claims far more data than the file holds");
        self.numbers_left.set(left - numbers);
        Ok(())
    }

    pub fn resolve_uri(&self, uri: &str) -> Result<Resource> {
        let Some(data) = uri.strip_prefix("data:") else {
            let reference = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
            return resolve_reference(self.name, &reference).map(Resource::File);
        };
        let (_, text) = data.split_once(";base64,").ok_or_else(|| invalid!("a data URI is not base64"))?;
        let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(text.trim_end_matches('='));
        decoded.map(Resource::Bytes).map_err(|error| invalid!("a data URI is damaged: {error}"))
    }

    pub fn view_bytes(&self, index: Index<View>) -> Result<&[u8]> {
        if let Some(bytes) = self.decompressed_views.get(&index.value()) {
            return Ok(bytes);
        }
        let view = get(&self.root.buffer_views, index.value(), "buffer view")?;
        let buffer = get(&self.buffers, view.buffer.value(), "buffer")?;
        let offset = view.byte_offset.map_or(0, |offset| offset.0);
        part_of(buffer, offset, view.byte_length.0)
            .ok_or_else(|| invalid!("buffer view {index} runs past its buffer's end"))
    }

    pub fn elements(&self, index: Index<Accessor>) -> Result<Elements> {
        let accessor = get(&self.root.accessors, index.value(), "accessor")?;
        self.read_accessor(accessor).map_err(|error| error.within(format_args!("accessor {index}")))
    }

    /// The elements of an accessor, which must have `N` numbers each.
    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        let elements = self.elements(index)?;
        Ok(elements.as_arrays::<N>(index)?.iter().map(|element| element.map(|number| number as f32)).collect())
    }

    fn read_accessor(&self, accessor: &Accessor) -> Result<Elements> {
        let component = valid(&accessor.component_type, "component type")?.0;
        let width = valid(&accessor.type_, "element type")?.multiplicity();
        let layout = Layout { component, width, normalized: accessor.normalized };
        self.count_numbers(accessor.count.0.saturating_mul(width as u64))?;

        let count = accessor.count.0 as usize;
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.read_view(view, offset, count, layout)?,
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            ensure!(sparse.count.0 <= accessor.count.0, "it has more sparse elements than elements");
            self.apply_sparse(sparse, layout, &mut numbers)?;
        }
        let elements = Elements { numbers, width };
        ensure!(elements.are_usable(), "it holds NaN or a vast number");
        Ok(elements)
    }

    /// Overwrites the elements that a sparse accessor lists.
    fn apply_sparse(&self, sparse: &Sparse, layout: Layout, numbers: &mut [f64]) -> Result<()> {
        let count = sparse.count.0 as usize;
        let index_type = valid(&sparse.indices.component_type, "index type")?.0;
        let index_layout = Layout { component: index_type, width: 1, normalized: false };
        let indices = self.read_view(sparse.indices.buffer_view, sparse.indices.byte_offset.0, count, index_layout)?;
        let values = self.read_view(sparse.values.buffer_view, sparse.values.byte_offset.0, count, layout)?;
        for (index, value) in indices.iter().zip(values.chunks_exact(layout.width)) {
            let element = numbers.chunks_exact_mut(layout.width).nth(*index as usize);
            element.ok_or_else(|| invalid!("sparse index {index} is out of range"))?.copy_from_slice(value);
        }
        Ok(())
    }

    /// The numbers of `count` elements, from `offset` bytes into a view.
    fn read_view(&self, view: Index<View>, offset: u64, count: usize, layout: Layout) -> Result<Vec<f64>> {
        let bytes = self.view_bytes(view)?.get(offset as usize..).unwrap_or_default();
        let element_bytes = layout.element_bytes();
        let stated_stride = self.root.buffer_views[view.value()].byte_stride.map_or(0, |stride| stride.0);
        let stride = stated_stride.max(element_bytes);
        let needed = if count == 0 { 0 } else { (count - 1).saturating_mul(stride).saturating_add(element_bytes) };
        ensure!(needed <= bytes.len(), "it runs past the end of buffer view {view}");
        let mut numbers = Vec::with_capacity(count * layout.width);
        if stride == element_bytes {
            layout.decode(&bytes[..needed], &mut numbers);
        } else {
            for element in bytes.chunks(stride).take(count) {
                layout.decode(&element[..element_bytes], &mut numbers);
            }
        }
        Ok(numbers)
    }
}

fn part_of(buffer: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    buffer.get(offset as usize..)?.get(..length as usize)
}
