//! The files that a script reads: where they are, whether they have changed, and what they decode to.

mod anatomy;
mod beside;
mod chan;
mod clip;
#[cfg(feature = "decoders")]
mod fbx;
mod font;
mod gltf;
mod image;
mod limbs;
mod lines;
mod model;
mod obj;
mod retarget;
mod skull;
mod sound;
mod source;
mod text;
mod textures;

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use crate::engine::error::{Error, Result, invalid};
use crate::engine::work::WorkCounter;
pub use anatomy::Role as ClipRole;
pub use chan::{Chan, RotationOrder};
pub use clip::{Channel, Clip, Interpolation, Track, Travel};
pub use font::{Font, font_covers};
pub use image::{Image, Pixels};
pub use limbs::Posture;
pub use lines::{EarlierId, SCRATCH_LIST, Scratch, default_id, stranded_voice};
pub use model::{Alpha, Lamp, LightKind, Map, Material, Model, ModelNode, Morph, Primitive, Skin, Topology, Wrap};
pub use sound::{Reader, Sound};
pub use source::{Embedded, Files, Folder, Memory, Stamp, embedded_folder, embedded_text};
use text::parse_numbers as numbers;
pub use text::{decode_file, decode_text, numbered_lines};

/// A decoded file is shared for as long as it is unchanged, so it equals only itself.
macro_rules! equal_to_itself {
    ($($asset:ty),*) => {$(
        impl PartialEq for $asset {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }
    )*};
}

equal_to_itself!(Chan, Font, Image, Model, Sound);

/// A game may say any number of lines that have no voice. Past this many sound files, absent ones are not remembered.
const REMEMBERED_SOUNDS: usize = 2000;

/// The files of one version of a script. Clones share everything.
///
/// Decoded assets are held weakly, so each is freed when its last user goes. Texts are held for good, so that a seek
/// runs the same code even while the file on disk is broken. So are sounds, which are slow to measure and small.
#[derive(Clone)]
pub struct Assets {
    shelf: Rc<Shelf>,
    work: WorkCounter,
}

/// A sound file as it was when it was opened, and its sound if that went well.
type Heard = (Stamp, Option<Arc<Sound>>);

struct Shelf {
    files: Rc<dyn Files>,
    /// Every file asked for, found or not, as it was at the time.
    stamps: RefCell<BTreeMap<PathBuf, Stamp>>,
    texts: RefCell<HashMap<PathBuf, Option<Rc<str>>>>,
    decoded: RefCell<HashMap<(PathBuf, TypeId), Decoded>>,
    sounds: RefCell<HashMap<PathBuf, Heard>>,
    /// For each decoding under way, the files that it has read.
    reading: RefCell<Vec<Vec<(PathBuf, Stamp)>>>,
    lines: lines::Cache,
}

#[derive(Clone)]
struct Decoded {
    asset: Weak<dyn Any>,
    files: Vec<(PathBuf, Stamp)>,
}

impl Assets {
    pub fn new(files: Rc<dyn Files>) -> Assets {
        let (stamps, texts, decoded, sounds, reading, lines) = Default::default();
        let shelf = Rc::new(Shelf { files, stamps, texts, decoded, sounds, reading, lines });
        Assets { shelf, work: WorkCounter::default() }
    }

    /// The same files, for a run that is charged for decoding one of them again.
    pub fn charging(&self, work: WorkCounter) -> Assets {
        Assets { shelf: self.shelf.clone(), work }
    }

    /// The shelf for the next version: what is still in use and unchanged on disk is not read again.
    pub fn refreshed(&self) -> Assets {
        let next = Assets::new(self.shelf.files.clone());
        let mut decoded = self.shelf.decoded.borrow().clone();
        decoded.retain(|_, entry| {
            entry.asset.strong_count() > 0
                && entry.files.iter().all(|(path, stamp)| self.shelf.files.stamp(path) == *stamp)
        });
        next.shelf.decoded.replace(decoded);
        let mut sounds = self.shelf.sounds.borrow().clone();
        sounds.retain(|path, (stamp, _)| self.shelf.files.stamp(path) == *stamp);
        next.shelf.sounds.replace(sounds);
        next
    }

    /// The shelf for a version that has the same texts as this one, but for one.
    pub fn with_text(&self, name: &str, text: &str) -> Assets {
        let next = self.refreshed();
        next.shelf.texts.replace(self.shelf.texts.borrow().clone());
        next.shelf.texts.borrow_mut().insert(self.shelf.files.resolve(name), Some(text.into()));
        next
    }

    pub fn files(&self) -> &Rc<dyn Files> {
        &self.shelf.files
    }

    /// Each file on the disk that has been asked for, as it was at the time.
    pub fn stamps(&self) -> BTreeMap<PathBuf, Stamp> {
        self.shelf.files.folder().map(|_| self.shelf.stamps.borrow().clone()).unwrap_or_default()
    }

    /// Takes the file as it now is for the one that was read, so that our own write causes no reload.
    pub fn accept(&self, name: &str) {
        let path = self.shelf.files.resolve(name);
        if let Some(stamp) = self.shelf.stamps.borrow_mut().get_mut(&path) {
            *stamp = self.shelf.files.stamp(&path);
        }
    }

    fn note(&self, path: &Path, stamp: Stamp) {
        self.shelf.stamps.borrow_mut().entry(path.to_owned()).or_insert(stamp);
        for files in self.shelf.reading.borrow_mut().iter_mut() {
            files.push((path.to_owned(), stamp));
        }
    }

    fn bytes_if_present(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.bytes_at(name, &self.shelf.files.resolve(name))
    }

    fn bytes_at(&self, name: &str, path: &Path) -> Result<Option<Vec<u8>>> {
        self.note(path, self.shelf.files.stamp(path));
        self.shelf.files.read(path).map_err(|cause| Error::file(name, cause))
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.bytes_if_present(name)?.ok_or_else(|| self.missing(name))
    }

    /// Says that a file is absent, and names a neighbour that differs only slightly.
    pub fn missing(&self, name: &str) -> Error {
        let path = self.shelf.files.resolve(name);
        let wanted = path.file_name().unwrap_or_default().to_string_lossy();
        let mut alike = self.shelf.files.neighbours(&path);
        alike.retain(|name| strsim::damerau_levenshtein(&name.to_lowercase(), &wanted.to_lowercase()) <= 2);
        alike.sort();
        match Error::unknown("", &wanted, alike) {
            Error::Unknown { nearest: Some(near), .. } => {
                Error::file(name, format!("no such file; did you mean '{near}'?"))
            }
            _ => Error::file(name, "no such file"),
        }
    }

    /// Whether each file that an earlier version has read is still the same. `alike` judges two Lua texts that differ.
    pub fn matches(&self, earlier: &Assets, alike: fn(&str, &str) -> bool) -> bool {
        let is_unchanged = |(path, stamp): (PathBuf, Stamp)| {
            let Some(then) = earlier.shelf.texts.borrow().get(&path).cloned() else {
                return self.shelf.files.stamp(&path) == stamp;
            };
            let is_lua = path.extension().is_some_and(|extension| extension == "lua");
            self.text_at("", path)
                .is_ok_and(|now| now == then || now.zip(then).is_some_and(|(now, then)| is_lua && alike(&now, &then)))
        };
        Rc::ptr_eq(&self.shelf, &earlier.shelf) || earlier.shelf.stamps.borrow().clone().into_iter().all(is_unchanged)
    }

    pub fn text_if_present(&self, name: &str) -> Result<Option<Rc<str>>> {
        self.text_at(name, self.shelf.files.resolve(name))
    }

    fn text_at(&self, name: &str, path: PathBuf) -> Result<Option<Rc<str>>> {
        if let Some(text) = self.shelf.texts.borrow().get(&path) {
            return Ok(text.clone());
        }
        let text = self.bytes_at(name, &path)?.map(|bytes| decode_file(name, &bytes).map(Rc::from)).transpose()?;
        self.shelf.texts.borrow_mut().insert(path, text.clone());
        Ok(text)
    }

    fn shared<T: Any>(&self, name: &str, decode: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<Rc<T>> {
        let key = (self.shelf.files.resolve(name), TypeId::of::<T>());
        let known = self.shelf.decoded.borrow().get(&key).cloned();
        if let Some(Decoded { asset, files }) = known
            && let Some(asset) = asset.upgrade().and_then(|asset| asset.downcast().ok())
        {
            files.iter().for_each(|(path, stamp)| self.note(path, *stamp));
            return Ok(asset);
        }
        self.shelf.reading.borrow_mut().push(Vec::new());
        // The first reading is free, since whether it happens depends on what an earlier version left behind.
        let again = self.shelf.stamps.borrow().contains_key(&key.0);
        let decoded = self
            .bytes(name)
            .inspect(|bytes| self.work.charge_budget(if again { 5000 + bytes.len() } else { 0 }))
            .and_then(decode);
        let files = self.shelf.reading.borrow_mut().pop().unwrap_or_default();
        let asset = Rc::new(decoded?);
        self.shelf.decoded.borrow_mut().insert(key, Decoded { asset: Rc::downgrade(&asset) as Weak<dyn Any>, files });
        Ok(asset)
    }

    pub fn model(&self, name: &str) -> Result<Rc<Model>> {
        let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        self.shared(name, |bytes| match extension.to_str() {
            Some("obj") => obj::read(self, name, &bytes),
            Some("gltf" | "glb" | "vrm") => gltf::read(self, name, &bytes),
            #[cfg(feature = "decoders")]
            Some("fbx") => guarded(|| fbx::read(self, name, &bytes)).map_err(|cause| Error::file(name, cause)),
            #[cfg(not(feature = "decoders"))]
            Some("fbx") => Err(Error::file(name, left_out("FBX"))),
            _ => Err(Error::file(name, "a model must be a .gltf, .glb, .fbx or .obj file")),
        })
    }

    pub fn sound(&self, name: &str) -> Result<Arc<Sound>> {
        self.sound_if_present(name)?.ok_or_else(|| self.missing(name))
    }

    pub fn sound_if_present(&self, name: &str) -> Result<Option<Arc<Sound>>> {
        let path = self.shelf.files.resolve(name);
        let known = self.shelf.sounds.borrow().get(&path).cloned();
        if let Some((stamp, sound)) = known {
            self.note(&path, stamp);
            return Ok(sound);
        }
        let stamp = self.shelf.files.stamp(&path);
        let stream = self.shelf.files.stream(&path).map_err(|cause| Error::file(name, cause));
        if matches!(stream, Ok(None)) && self.shelf.sounds.borrow().len() >= REMEMBERED_SOUNDS {
            // The file's coming will change its folder.
            let folder = path.parent().unwrap_or(&path);
            self.note(folder, self.shelf.files.stamp(folder));
            return Ok(None);
        }
        self.note(&path, stamp);
        let sound = stream?.map(|stream| Sound::open(name, stream).map(Arc::new)).transpose()?;
        self.shelf.sounds.borrow_mut().insert(path, (stamp, sound.clone()));
        Ok(sound)
    }

    pub fn image(&self, name: &str) -> Result<Rc<Image>> {
        self.shared(name, |bytes| Image::decode(name, &bytes).map_err(|cause| Error::file(name, cause)))
    }

    pub fn chan(&self, name: &str) -> Result<Rc<Chan>> {
        self.shared(name, |bytes| Chan::parse(name, &decode_file(name, &bytes)?))
    }

    pub fn font(&self, name: &str) -> Result<Rc<Font>> {
        self.shared(name, |bytes| Font::new(bytes).map_err(|cause| Error::file(name, cause)))
    }
}

/// Runs a decoder that is not ours, so that a damaged file cannot bring the program down.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(invalid!("the file is damaged")))
}

#[cfg(not(feature = "decoders"))]
fn left_out(format: &str) -> Error {
    invalid!("this build cannot read {format}, since it lacks the `decoders` feature")
}

/// Each line's number and its words, for the lines that have any before a `#`.
fn worded_lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    numbered_lines(text)
        .map(|(number, line)| (number, line.split_whitespace().take_while(|word| !word.starts_with('#')).collect()))
        .filter(|(_, words): &(usize, Vec<&str>)| !words.is_empty())
}
