//! The textures that views draw into, as another view of the same frame samples them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::gl::{RenderTarget, Texture};
use crate::engine::value::TextureId;

#[derive(Clone, Copy)]
pub struct RenderTextures<'a> {
    /// The textures that have been drawn so far in this frame, except the one that the present view draws into.
    pub drawn: &'a BTreeMap<TextureId, Rc<RenderTarget>>,
    /// What any other texture shows.
    pub black: &'a Texture,
}

impl RenderTextures<'_> {
    pub fn get(&self, id: TextureId) -> &Texture {
        self.drawn.get(&id).map_or(self.black, |target| &target.color)
    }
}
