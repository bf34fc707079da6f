//! Reads the lists that make up nearly all of an animated file's JSON straight into their types.
//!
//! That is several times quicker than the usual way, which is through a tree of JSON values.

use gltf::json::buffer::View;
use gltf::json::{Accessor, Animation, Root};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

/// They are empty for a file that has to be read the usual way.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LongLists {
    accessors: Vec<Accessor>,
    buffer_views: Vec<View>,
    animations: Vec<Animation>,
    /// The file's other fields.
    #[serde(flatten)]
    rest: Map<String, Json>,
}

impl LongLists {
    /// Reads a file's JSON. Returns the long lists, and a tree of all the rest.
    ///
    /// The lists stay in the tree if they do not fit their types as they are, or have extensions that are read from there.
    pub fn split_from(text: &str) -> serde_json::Result<(LongLists, Json)> {
        match serde_json::from_str::<LongLists>(text) {
            Ok(mut lists) if !lists.have_extensions() => {
                let rest = std::mem::take(&mut lists.rest);
                Ok((lists, Json::Object(rest)))
            }
            _ => Ok((LongLists::default(), serde_json::from_str(text)?)),
        }
    }

    fn have_extensions(&self) -> bool {
        let mut channels = self.animations.iter().flat_map(|animation| &animation.channels);
        self.buffer_views.iter().any(|view| view.extensions.is_some())
            || channels.any(|channel| channel.target.extensions.is_some())
    }

    /// `root` is what has been read from the tree.
    pub fn add_to(self, root: &mut Root) {
        root.accessors.extend(self.accessors);
        root.buffer_views.extend(self.buffer_views);
        root.animations.extend(self.animations);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_list_is_taken_out_of_the_tree() {
        let split_views = |view: &str| {
            let (lists, rest) = LongLists::split_from(&format!(r#"{{"scene": 1, "bufferViews": [{view}]}}"#)).unwrap();
            assert_eq!(rest["scene"], 1);
            (lists.buffer_views.len(), rest["bufferViews"].is_array())
        };
        assert_eq!(split_views(r#"{"buffer": 0, "byteLength": 6}"#), (1, false));
        assert_eq!(split_views(r#"{"buffer": 0, "byteLength": 6.0}"#), (0, true));
        assert_eq!(split_views(r#"{"buffer": 0, "byteLength": 6, "extensions": {}}"#), (0, true));
    }
}
