//! Follows a camera that a replay leaves unfilmed through a view's blends, to know when the view is exact again.

use super::view::UnfilmedView;
use super::{View, ViewInputs};

/// A view remembers its last picture, and how much that differed from the one before.
const REMEMBERED_PICTURES: u8 = 2;

impl View {
    /// Works out which layers have unknown results in this tick. Returns whether the view's picture is unknown.
    pub(super) fn update_unfilmed(&mut self, ViewInputs { scene, cameras, .. }: ViewInputs) -> bool {
        if self.unfilmed.is_none() && cameras.unfilmed.is_empty() {
            return false;
        }
        let mut below = None;
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let own = layer.camera.and_then(|camera| cameras.unfilmed_since(camera));
            // A blend remembers its route, and a layer with no camera remembers its last state.
            let has_memory = index > 0 || layer.camera.is_none_or(|camera| scene.get(camera).is_none());
            let remembered = layer.unfilmed_since.filter(|_| has_memory);
            layer.unfilmed_since = [own, remembered, below].into_iter().flatten().min();
            below = layer.unfilmed_since;
        }
        self.unfilmed = match (below, self.unfilmed) {
            (Some(since), _) => Some(UnfilmedView { since, pictures_left: REMEMBERED_PICTURES }),
            (None, Some(UnfilmedView { since, pictures_left: left @ 1.. })) => {
                Some(UnfilmedView { since, pictures_left: left - 1 })
            }
            (None, _) => None,
        };
        below.is_some()
    }
}
