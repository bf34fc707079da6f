//! Keeps the GPU's copies of meshes and images from frame to frame.

use std::rc::Rc;

use three_d::core::Context;

use super::cache::{FrameCache, PerAsset};
use super::gl::{Decoding, Texture};
use super::mesh::GpuMesh;
use crate::engine::assets::{Image, Primitive};
use crate::engine::error::Result;
use crate::engine::scene::{Shape, ShapeKind};

#[derive(PartialEq, Eq, Hash)]
struct ShapeKey {
    kind: ShapeKind,
    /// The bits of the size of a capsule's cap.
    cap: u32,
}

#[derive(Default)]
pub struct Uploads {
    meshes: PerAsset<Primitive, Rc<GpuMesh>>,
    shapes: FrameCache<ShapeKey, Rc<GpuMesh>>,
    posed_meshes: FrameCache<u64, Rc<GpuMesh>>,
    textures: PerAsset<Image, Rc<Texture>>,
    srgb_textures: PerAsset<Image, Rc<Texture>>,
}

impl Uploads {
    pub fn evict_unused(&mut self) {
        self.meshes.evict_unused();
        self.shapes.evict_unused();
        self.posed_meshes.evict_unused();
        self.textures.evict_unused();
        self.srgb_textures.evict_unused();
    }

    pub fn mesh(&mut self, gl: &Context, primitive: &Rc<Primitive>) -> Result<Rc<GpuMesh>> {
        self.meshes.get_or_make(primitive, || Ok(Rc::new(GpuMesh::new(gl, primitive))))
    }

    /// The mesh of a built-in shape, at unit size.
    pub fn shape_mesh(&mut self, gl: &Context, shape: &Shape) -> Rc<GpuMesh> {
        let kind = shape.kind;
        let cap = shape.mesh_cap();
        let key = ShapeKey { kind, cap: cap.to_bits() };
        self.shapes.get_or_make(key, || Rc::new(GpuMesh::new(gl, &kind.triangles(cap))))
    }

    /// A skinned or morphed mesh. `key` is a hash of the mesh and its pose.
    pub fn posed_mesh(&mut self, key: u64, make: impl FnOnce() -> GpuMesh) -> Rc<GpuMesh> {
        self.posed_meshes.get_or_make(key, || Rc::new(make()))
    }

    /// The image, which a shader reads as it is stored.
    pub fn texture(&mut self, gl: &Context, image: &Rc<Image>) -> Result<Rc<Texture>> {
        self.textures.get_or_make(image, || Texture::of_image(gl, image, Decoding::None).map(Rc::new))
    }

    /// The image as a surface's colours, which are filtered in linear light.
    pub fn srgb_texture(&mut self, gl: &Context, image: &Rc<Image>) -> Result<Rc<Texture>> {
        self.srgb_textures.get_or_make(image, || Texture::of_image(gl, image, Decoding::Srgb).map(Rc::new))
    }
}
