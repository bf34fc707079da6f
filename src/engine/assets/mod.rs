//! The files that a script reads: where they are, whether they have changed, and what they decode to.

mod chan;
mod decoders;
mod embedded;
#[cfg(feature = "decoders")]
mod fbx;
mod font;
mod gltf;
mod image;
mod image_loading;
mod lines;
mod model;
mod obj;
mod reference;
mod retarget;
mod sound;
mod source;
mod text;
mod textures;

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use crate::engine::error::{Error, Result};
use crate::engine::work::WorkCounter;
pub use chan::{Chan, ChanSample, RotationOrder};
pub use embedded::{Embedded, embedded_folder, embedded_text};
pub use font::{Font, font_covers};
pub use image::{Image, Pixels};
pub use lines::{EarlierId, SCRATCH_LIST, ScratchVoice, VoiceFile, default_id, orphaned_voice_error};
pub use model::*;
pub use sound::{Sound, SoundReader};
pub use source::{Files, Folder, Memory, Stamp, Stamps};
pub use text::{decode_file, decode_utf8, numbered_lines};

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
/// The work that a run is charged for decoding a file again, beside one unit for each byte.
const DECODING_WORK: usize = 5000;
/// The most letters by which a file's name may differ from a missing one's, to be suggested in its place.
const SUGGESTION_EDITS: usize = 2;

/// The files of one version of a script. Clones share everything.
///
/// Decoded assets are held weakly, so each is freed when its last user goes. Texts are held for good, so that a seek
/// runs the same code even while the file on disk is broken. So are sounds, which are slow to measure and small.
#[derive(Clone)]
pub struct Assets {
    files: Rc<dyn Files>,
    cache: Rc<Cache>,
    work: WorkCounter,
    /// False if nothing will draw the runs that use these.
    needs_pixels: bool,
}

#[derive(Default)]
struct Cache {
    /// Every file that has been asked for, found or not, as it was at the time.
    stamps: RefCell<Rc<Stamps>>,
    /// None for a file that is absent.
    texts: RefCell<HashMap<PathBuf, Option<Rc<str>>>>,
    /// By the file, and the type that it was decoded to.
    decoded: RefCell<HashMap<(PathBuf, TypeId), Decoded>>,
    embedded_images: RefCell<image_loading::EmbeddedImages>,
    sounds: RefCell<HashMap<PathBuf, OpenedSound>>,
    /// For each decoding under way, the files that it has read. Decodings nest, since a model decodes its images.
    decodings: RefCell<Vec<Vec<Dependency>>>,
    lines: lines::LineCache,
}

#[derive(Clone)]
struct Decoded {
    asset: Weak<dyn Any>,
    dependencies: Vec<Dependency>,
}

/// A file that an asset was made from, as it was then.
#[derive(Clone)]
struct Dependency {
    path: PathBuf,
    stamp: Stamp,
}

#[derive(Clone)]
struct OpenedSound {
    stamp: Stamp,
    /// None if there was no such file.
    sound: Option<Arc<Sound>>,
}

// Versions of a script, and what has changed between them.
impl Assets {
    pub fn new(files: Rc<dyn Files>) -> Assets {
        Assets { files, cache: Rc::default(), work: WorkCounter::default(), needs_pixels: true }
    }

    /// The same files, for a run that is charged for decoding one of them again.
    pub fn charged_to(&self, work: WorkCounter) -> Assets {
        Assets { work, ..self.clone() }
    }

    /// The assets for the next version. What is still in use, and unchanged on disk, is not read again.
    pub fn refreshed(&self) -> Assets {
        let next = Assets { needs_pixels: self.needs_pixels, ..Assets::new(self.files.clone()) };

        let mut decoded = self.cache.decoded.borrow().clone();
        decoded.retain(|_, entry| {
            let is_in_use = entry.asset.strong_count() > 0;
            is_in_use && entry.dependencies.iter().all(|file| self.files.stamp(&file.path) == file.stamp)
        });
        next.cache.decoded.replace(decoded);

        let mut images = self.cache.embedded_images.borrow().clone();
        images.retain(|_, image| image.strong_count() > 0);
        next.cache.embedded_images.replace(images);

        let mut sounds = self.cache.sounds.borrow().clone();
        sounds.retain(|path, opened| self.files.stamp(path) == opened.stamp);
        next.cache.sounds.replace(sounds);
        next
    }

    /// The assets for a version that has the same texts as this one, except that the file `name` holds `text`.
    pub fn with_text(&self, name: &str, text: &str) -> Assets {
        let next = self.refreshed();
        let mut texts = self.cache.texts.borrow().clone();
        texts.insert(self.files.resolve(name), Some(text.into()));
        next.cache.texts.replace(texts);
        next
    }

    pub fn files(&self) -> &Rc<dyn Files> {
        &self.files
    }

    /// Each file on the disk that has been asked for, as it was at the time. It is the same `Rc` until that changes.
    pub fn stamps(&self) -> Rc<Stamps> {
        let is_on_disk = self.files.folder().is_some();
        if is_on_disk { self.cache.stamps.borrow().clone() } else { Rc::default() }
    }

    /// Takes the file as it is at present for the one that was read, so that our own write causes no reload.
    pub fn accept_own_write(&self, name: &str) {
        let path = self.files.resolve(name);
        if let Some(stamp) = Rc::make_mut(&mut self.cache.stamps.borrow_mut()).get_mut(&path) {
            *stamp = self.files.stamp(&path);
        }
    }

    /// Whether each file that an earlier version has read is still the same. `is_same_code` judges two Lua texts that
    /// differ.
    pub fn is_unchanged_since(&self, earlier: &Assets, is_same_code: fn(&str, &str) -> bool) -> bool {
        if Rc::ptr_eq(&self.cache, &earlier.cache) {
            return true;
        }
        let stamps = earlier.cache.stamps.borrow().clone();
        stamps.iter().all(|(path, stamp)| {
            let Some(old_text) = earlier.cache.texts.borrow().get(path).cloned() else {
                return self.files.stamp(path) == *stamp;
            };
            let is_lua = path.extension().is_some_and(|extension| extension == "lua");
            match (self.text_at("", path.clone()), old_text) {
                (Ok(Some(new)), Some(old)) => new == old || (is_lua && is_same_code(&new, &old)),
                (Ok(None), None) => true,
                _ => false,
            }
        })
    }

    /// Records that this version depends on a file, and so does each asset that is being decoded.
    fn add_dependency(&self, path: &Path, stamp: Stamp) {
        let mut stamps = self.cache.stamps.borrow_mut();
        if !stamps.contains_key(path) {
            Rc::make_mut(&mut stamps).insert(path.to_owned(), stamp);
        }
        for dependencies in self.cache.decodings.borrow_mut().iter_mut() {
            dependencies.push(Dependency { path: path.to_owned(), stamp });
        }
    }
}

// Reading. A `name` is as the script gives it, relative to the main script.
impl Assets {
    pub fn text_if_present(&self, name: &str) -> Result<Option<Rc<str>>> {
        self.text_at(name, self.files.resolve(name))
    }

    pub fn model(&self, name: &str) -> Result<Rc<Model>> {
        let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        self.cached_or_decoded(name, |bytes| match extension.to_str() {
            Some("obj") => obj::read(self, name, &bytes),
            Some("gltf" | "glb" | "vrm") => gltf::read(self, name, &bytes),
            #[cfg(feature = "decoders")]
            Some("fbx") => {
                decoders::catch_panic(|| fbx::read(self, name, &bytes)).map_err(|cause| Error::file(name, cause))
            }
            #[cfg(not(feature = "decoders"))]
            Some("fbx") => Err(Error::file(name, decoders::not_built("FBX"))),
            _ => Err(Error::file(name, "a model must be a .gltf, .glb, .fbx or .obj file")),
        })
    }

    pub fn chan(&self, name: &str) -> Result<Rc<Chan>> {
        self.cached_or_decoded(name, |bytes| Chan::parse(name, &decode_file(name, &bytes)?))
    }

    pub fn font(&self, name: &str) -> Result<Rc<Font>> {
        self.cached_or_decoded(name, |bytes| Font::new(bytes).map_err(|cause| Error::file(name, cause)))
    }

    pub fn sound(&self, name: &str) -> Result<Arc<Sound>> {
        self.sound_if_present(name)?.ok_or_else(|| self.missing_file_error(name))
    }

    pub fn sound_if_present(&self, name: &str) -> Result<Option<Arc<Sound>>> {
        let path = self.files.resolve(name);
        let cached = self.cache.sounds.borrow().get(&path).cloned();
        if let Some(opened) = cached {
            self.add_dependency(&path, opened.stamp);
            return Ok(opened.sound);
        }

        let stamp = self.files.stamp(&path);
        let stream = self.files.stream(&path).map_err(|cause| Error::file(name, cause));
        let is_absent = matches!(stream, Ok(None));
        if is_absent && self.cache.sounds.borrow().len() >= REMEMBERED_SOUNDS {
            // The folder is watched in the file's place. Making the file will change the folder.
            let folder = path.parent().unwrap_or(&path);
            self.add_dependency(folder, self.files.stamp(folder));
            return Ok(None);
        }

        self.add_dependency(&path, stamp);
        let sound = match stream? {
            Some(stream) => Some(Arc::new(Sound::open(name, stream)?)),
            None => None,
        };
        self.cache.sounds.borrow_mut().insert(path, OpenedSound { stamp, sound: sound.clone() });
        Ok(sound)
    }

    /// The error for a file that is absent. It suggests a file in the same folder whose name differs only slightly.
    pub fn missing_file_error(&self, name: &str) -> Error {
        let path = self.files.resolve(name);
        let wanted = path.file_name().unwrap_or_default().to_string_lossy();
        let mut similar = self.files.neighbours(&path);
        similar.retain(|other| {
            strsim::damerau_levenshtein(&other.to_lowercase(), &wanted.to_lowercase()) <= SUGGESTION_EDITS
        });
        similar.sort();
        match Error::unknown("", &wanted, similar) {
            Error::Unknown { nearest: Some(nearest), .. } => {
                Error::file(name, format!("no such file; did you mean '{nearest}'?"))
            }
            _ => Error::file(name, "no such file"),
        }
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.bytes_at(name, &self.files.resolve(name))?.ok_or_else(|| self.missing_file_error(name))
    }

    fn bytes_at(&self, name: &str, path: &Path) -> Result<Option<Vec<u8>>> {
        self.add_dependency(path, self.files.stamp(path));
        self.files.read(path).map_err(|cause| Error::file(name, cause))
    }

    fn text_at(&self, name: &str, path: PathBuf) -> Result<Option<Rc<str>>> {
        if let Some(text) = self.cache.texts.borrow().get(&path) {
            return Ok(text.clone());
        }
        let text = match self.bytes_at(name, &path)? {
            Some(bytes) => Some(Rc::from(decode_file(name, &bytes)?)),
            None => None,
        };
        self.cache.texts.borrow_mut().insert(path, text.clone());
        Ok(text)
    }

    /// The file's asset if something still holds it, or else what `decode` makes of its bytes.
    fn cached_or_decoded<T: Any>(&self, name: &str, decode: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<Rc<T>> {
        let path = self.files.resolve(name);
        let was_read_before = self.cache.stamps.borrow().contains_key(&path);
        let key = (path, TypeId::of::<T>());
        let cached = self.cache.decoded.borrow().get(&key).cloned();
        if let Some(cached) = cached
            && let Some(asset) = cached.asset.upgrade()
            && let Ok(asset) = asset.downcast()
        {
            for file in &cached.dependencies {
                self.add_dependency(&file.path, file.stamp);
            }
            return Ok(asset);
        }

        self.cache.decodings.borrow_mut().push(Vec::new());
        let decoded = self.bytes(name).and_then(|bytes| {
            // The first reading is free, since whether it happens depends on what an earlier version left behind.
            self.work.charge_budget(if was_read_before { DECODING_WORK + bytes.len() } else { 0 });
            decode(bytes)
        });
        let dependencies = self.cache.decodings.borrow_mut().pop().unwrap_or_default();

        let asset = Rc::new(decoded?);
        let entry = Decoded { asset: Rc::downgrade(&asset) as Weak<dyn Any>, dependencies };
        self.cache.decoded.borrow_mut().insert(key, entry);
        Ok(asset)
    }
}
