//! The files that a script reads: where they are, whether they have changed, and what they decode to.

mod chan;
mod clip;
mod font;
mod gltf;
mod image;
mod model;
mod obj;
mod source;

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use crate::error::{Error, Result};
pub use chan::{Chan, RotationOrder};
pub use clip::{Channel, Clip, Interpolation, Track};
pub use font::{Font, font_covers};
pub use image::{Image, Pixels};
pub use model::{Alpha, Lamp, LightKind, Map, Material, Model, ModelNode, Morph, Primitive, Skin, Topology, Wrap};
pub use source::{Root, Stamp, embedded_folder, embedded_text};

/// The files of one version of a script. Clones share everything.
///
/// Decoded assets are held weakly, so each is freed when its last user goes. Texts are held for good, so that a seek
/// runs the same code even while the file on disk is broken.
#[derive(Clone)]
pub struct Assets(Rc<Shelf>);

struct Shelf {
    root: Root,
    /// Every file asked for, found or not, as it was at the time.
    stamps: RefCell<BTreeMap<PathBuf, Stamp>>,
    texts: RefCell<HashMap<PathBuf, Option<Rc<str>>>>,
    decoded: RefCell<HashMap<(PathBuf, TypeId), Decoded>>,
    /// For each decoding under way, the files that it has read.
    reading: RefCell<Vec<Vec<(PathBuf, Stamp)>>>,
}

#[derive(Clone)]
struct Decoded {
    asset: Weak<dyn Any>,
    files: Vec<(PathBuf, Stamp)>,
}

impl Assets {
    pub fn new(root: Root) -> Assets {
        let (stamps, texts, decoded, reading) = Default::default();
        Assets(Rc::new(Shelf { root, stamps, texts, decoded, reading }))
    }

    /// The shelf for the next version: what is still in use and unchanged on disk is not read again.
    pub fn refreshed(&self) -> Assets {
        let next = Assets::new(self.0.root.clone());
        let mut decoded = self.0.decoded.borrow().clone();
        decoded.retain(|_, entry| {
            entry.asset.strong_count() > 0 && entry.files.iter().all(|(path, stamp)| self.0.root.stamp(path) == *stamp)
        });
        next.0.decoded.replace(decoded);
        next
    }

    pub fn root(&self) -> &Root {
        &self.0.root
    }

    pub fn stamps(&self) -> BTreeMap<PathBuf, Stamp> {
        self.0.stamps.borrow().clone()
    }

    /// Takes the file as it now is for the one that was read, so that our own write causes no reload.
    pub fn accept(&self, name: &str) {
        let path = self.0.root.resolve(name);
        if let Some(stamp) = self.0.stamps.borrow_mut().get_mut(&path) {
            *stamp = self.0.root.stamp(&path);
        }
    }

    fn note(&self, path: &Path, stamp: Stamp) {
        self.0.stamps.borrow_mut().entry(path.to_owned()).or_insert(stamp);
        for files in self.0.reading.borrow_mut().iter_mut() {
            files.push((path.to_owned(), stamp));
        }
    }

    fn bytes_if_present(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.0.root.resolve(name);
        self.note(&path, self.0.root.stamp(&path));
        self.0.root.read(&path).map_err(|cause| Error::file(name, cause))
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.bytes_if_present(name)?.ok_or_else(|| self.missing(name))
    }

    pub fn missing(&self, name: &str) -> Error {
        Error::file(name, self.0.root.explain_missing(&self.0.root.resolve(name)))
    }

    pub fn text_if_present(&self, name: &str) -> Result<Option<Rc<str>>> {
        let path = self.0.root.resolve(name);
        if let Some(text) = self.0.texts.borrow().get(&path) {
            return Ok(text.clone());
        }
        let text = self.bytes_if_present(name)?.map(|bytes| decode_text(name, &bytes).map(Rc::from)).transpose()?;
        self.0.texts.borrow_mut().insert(path, text.clone());
        Ok(text)
    }

    fn shared<T: Any>(&self, name: &str, decode: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<Rc<T>> {
        let key = (self.0.root.resolve(name), TypeId::of::<T>());
        let known = self.0.decoded.borrow().get(&key).cloned();
        if let Some(Decoded { asset, files }) = known
            && let Some(asset) = asset.upgrade().and_then(|asset| asset.downcast().ok())
        {
            files.iter().for_each(|(path, stamp)| self.note(path, *stamp));
            return Ok(asset);
        }
        self.0.reading.borrow_mut().push(Vec::new());
        // The first reading is free, since whether it happens depends on what an earlier version left behind.
        let again = self.0.stamps.borrow().contains_key(&key.0);
        let decoded = self
            .bytes(name)
            .inspect(|bytes| crate::limits::exert(if again { 5000 + bytes.len() } else { 0 }))
            .and_then(decode);
        let files = self.0.reading.borrow_mut().pop().unwrap_or_default();
        let asset = Rc::new(decoded?);
        self.0.decoded.borrow_mut().insert(key, Decoded { asset: Rc::downgrade(&asset) as Weak<dyn Any>, files });
        Ok(asset)
    }

    pub fn model(&self, name: &str) -> Result<Rc<Model>> {
        let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        self.shared(name, |bytes| match extension.to_str() {
            Some("obj") => obj::read(self, name, &bytes),
            Some("gltf" | "glb" | "vrm") => gltf::read(self, name, &bytes),
            _ => Err(Error::file(name, "a model must be a .gltf, .glb or .obj file")),
        })
    }

    pub fn image(&self, name: &str) -> Result<Rc<Image>> {
        self.shared(name, |bytes| Image::decode(&bytes).map_err(|cause| Error::file(name, cause)))
    }

    pub fn chan(&self, name: &str) -> Result<Rc<Chan>> {
        self.shared(name, |bytes| Chan::parse(name, decode_text(name, &bytes)?))
    }

    pub fn font(&self, name: &str) -> Result<Rc<Font>> {
        self.shared(name, |bytes| Font::new(bytes).map_err(|cause| Error::file(name, cause)))
    }
}

/// The name of a file that the file `from` refers to.
fn beside(from: &str, relative: &str) -> String {
    Path::new(from).with_file_name("").join(relative.replace('\\', "/")).to_string_lossy().into_owned()
}

/// A text file's UTF-8, less any byte order mark.
pub fn decode_text<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str> {
    str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}')).map_err(|error| {
        let line = 1 + bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count();
        Error::line(name, line, "this is not UTF-8 text; save the file as UTF-8")
    })
}

/// Each line with its number, whether lines end in LF, CRLF or CR.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// Each line's number and its words, for the lines that have any before a `#`.
fn worded_lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    numbered_lines(text)
        .map(|(number, line)| (number, line.split_whitespace().take_while(|word| !word.starts_with('#')).collect()))
        .filter(|(_, words): &(usize, Vec<&str>)| !words.is_empty())
}

/// The words as finite numbers.
fn numbers(words: &[&str]) -> Result<Vec<f64>> {
    let each = words.iter().map(|word| match word.parse() {
        Ok(number) => crate::value::finite(number),
        Err(_) if word.contains(',') => Err(crate::error::invalid!(
            "'{}' is not a number; write decimals with a point, and spaces between numbers",
            crate::error::shorten(word)
        )),
        Err(_) => Err(crate::error::invalid!("'{}' is not a number", crate::error::shorten(word).escape_debug())),
    });
    each.collect()
}
