//! The scene as it stands in one frame: every visible surface, placed and on the GPU, and every light.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec3, Vec4};
use three_d::core::Context;

use super::cache::{PerAsset, Recent};
use super::gl::Texture;
use super::lighting::Light;
use super::mesh::Mesh;
use crate::engine::assets::{Image, Material, Primitive, Topology};
use crate::engine::error::Result;
use crate::engine::math::Bounds;
use crate::engine::scene::{Part, Picture, Shape, ShapeKind, Stencil};
use crate::engine::screen::Frame;
use crate::engine::value::{NodeId, TextureId};

/// The GPU's copies of meshes and images.
#[derive(Default)]
pub struct Store {
    meshes: PerAsset<Primitive, Rc<Mesh>>,
    images: PerAsset<Image, Rc<Texture>>,
    /// Those that are a surface's colours, which are filtered in linear light.
    colors: PerAsset<Image, Rc<Texture>>,
    /// The built-in shapes, keyed by kind and, for a capsule, by the size of its cap.
    shapes: Recent<(ShapeKind, u32), Rc<Mesh>>,
    /// Skinned and morphed meshes, keyed by a hash of the mesh and its pose.
    posed: Recent<u64, Rc<Mesh>>,
}

impl Store {
    pub fn image(&mut self, gl: &Context, image: &Rc<Image>) -> Result<Rc<Texture>> {
        self.images.get(image, || Texture::of_image(gl, image, false).map(Rc::new))
    }

    fn colors(&mut self, gl: &Context, image: &Rc<Image>) -> Result<Rc<Texture>> {
        self.colors.get(image, || Texture::of_image(gl, image, true).map(Rc::new))
    }

    pub fn sweep(&mut self) {
        self.meshes.sweep();
        self.images.sweep();
        self.colors.sweep();
        self.shapes.sweep();
        self.posed.sweep();
    }
}

/// All about a surface's appearance that its copies share.
pub struct Look {
    pub material: Rc<Material>,
    /// One for each of the material's maps.
    pub textures: [Option<Rc<Texture>>; 5],
    /// A texture that a view draws, in place of the colour map.
    pub feed: Option<TextureId>,
    pub stencil: Option<Stencil>,
}

#[derive(PartialEq, Eq, Hash)]
enum LookKey {
    Material(*const Material),
    Shape { flags: [bool; 3], image: Option<*const Image>, feed: Option<TextureId>, stencil: Option<Stencil> },
}

/// One copy of a mesh.
pub struct Prop {
    pub mesh: Rc<Mesh>,
    /// An index into [`Set::looks`].
    pub look: usize,
    pub place: DAffine3,
    /// Its bounding box in the world.
    pub bounds: Bounds,
    /// Linear, with opacity.
    pub color: Vec4,
    /// Its layer, as a mask.
    pub layer: u32,
    /// Whether its triangles wind the other way.
    pub mirrored: bool,
}

#[derive(Default)]
pub struct Set {
    pub props: Vec<Prop>,
    pub looks: Vec<Look>,
    pub lights: Vec<Light>,
    /// The paths that show, each with its layer as a mask.
    pub paths: Vec<(NodeId, u32)>,
}

impl Set {
    pub fn gather(gl: &Context, store: &mut Store, frame: &Frame) -> Result<Set> {
        let scene = frame.scene;
        let mut dresser = Dresser { gl, store, frame, set: Set::default(), looks: HashMap::new() };
        let mut has_light = false;
        for (id, node) in scene.iter() {
            has_light |= node.light().is_some();
            let shows_path = node.path().is_some_and(|path| path.show);
            if !(node.has_surface() || node.light().is_some() || shows_path) || !scene.is_visible(id) {
                continue;
            }
            let (place, rotation) = scene.placed_between(id, frame.share);
            let layer = 1 << scene.layer(id);
            if let Some(lamp) = node.light() {
                dresser.set.lights.push(Light::new(lamp, place.translation, rotation * DVec3::NEG_Z));
            }
            if shows_path {
                dresser.set.paths.push((id, layer));
            }
            if !node.has_surface() || scene.is_waypoint(id) {
                continue;
            }
            if let Some(shape) = node.shape() {
                dresser.add_shape(shape, place, layer)?;
            } else if let Some(part) = &node.part {
                dresser.add_part(part, place, layer)?;
            }
        }
        if !has_light {
            dresser.set.lights.push(Light::daylight());
        }
        Ok(dresser.set)
    }

    /// Whether the prop is lit. Lines and points with no normals have no side to light.
    pub fn is_lit(&self, prop: &Prop) -> bool {
        !self.looks[prop.look].material.unlit
            && (prop.mesh.topology() == Topology::Triangles || prop.mesh.has_normals())
    }
}

struct Dresser<'a> {
    gl: &'a Context,
    store: &'a mut Store,
    frame: &'a Frame<'a>,
    set: Set,
    looks: HashMap<LookKey, usize>,
}

impl Dresser<'_> {
    fn add_shape(&mut self, shape: &Shape, place: DAffine3, layer: u32) -> Result<()> {
        let gl = self.gl;
        let kind = shape.kind;
        let cap = if kind == ShapeKind::Capsule { shape.cap() as f32 } else { 0.0 };
        let mesh = self.store.shapes.get((kind, cap.to_bits()), || Mesh::new(gl, &kind.triangles(cap)).into());
        let mut color = shape.color().linear().as_vec4();
        color.w *= shape.opacity as f32;

        let image = match &shape.texture {
            Some(Picture::File(_, image)) => Some(image),
            _ => None,
        };
        let feed = shape.texture.as_ref().and_then(Picture::drawn);
        let stencil = shape.stencil;
        let blends = color.w < 1.0 || image.is_some_and(|image| image.has_alpha);
        let flags = [blends, shape.unlit, kind.is_flat()];
        let key = LookKey::Shape { flags, image: image.map(Rc::as_ptr), feed, stencil };
        let look = self.look(key, feed, stencil, || Rc::new(shape.material(blends)))?;
        // A flat shape keeps a thickness, so that its normal survives the transform.
        let size = DVec3::select(kind.unit().cmpeq(DVec3::ZERO), DVec3::ONE, shape.size);
        let place = place * DAffine3::from_scale(size);
        self.add(mesh, look, (place, place.matrix3), color, layer);
        Ok(())
    }

    fn add_part(&mut self, part: &Part, place: DAffine3, layer: u32) -> Result<()> {
        let gl = self.gl;
        let scene = self.frame.scene;
        let share = self.frame.share;
        let mut joints = scene.joints(part, |joint| scene.place_between(joint, share));
        // Posed vertices count from a point nearby, so that they keep their precision far from the origin.
        let anchor = joints.first().copied().unwrap_or(place);
        joints.iter_mut().for_each(|joint| joint.translation -= anchor.translation);
        let local = DAffine3 { translation: place.translation - anchor.translation, ..place };

        for primitive in part.source().mesh.iter().filter(|primitive| !primitive.indices.is_empty()) {
            let material = &primitive.material;
            let look = self.look(LookKey::Material(Rc::as_ptr(material)), None, None, || material.clone())?;
            let mesh = self.store.meshes.get(primitive, || Ok(Rc::new(Mesh::new(gl, primitive))))?;
            if primitive.deforms(&joints, &part.weights) {
                let numbers = joints.iter().chain([&local]).flat_map(DAffine3::to_cols_array);
                let key = fingerprint(mesh.serial, numbers.chain(part.weights.iter().copied()));
                let pose = || Rc::new(mesh.posed(gl, primitive.posed(&local, &joints, &part.weights)));
                let posed = self.store.posed.get(key, pose);
                let place = DAffine3::from_translation(anchor.translation);
                self.add(posed, look, (place, anchor.matrix3), material.color, layer);
            } else {
                self.add(mesh, look, (place, place.matrix3), material.color, layer);
            }
        }
        Ok(())
    }

    /// `axes` is the mesh's whole linear transform, including that of its pose.
    fn add(&mut self, mesh: Rc<Mesh>, look: usize, (place, axes): (DAffine3, DMat3), color: Vec4, layer: u32) {
        let bounds = mesh.bounds.transformed(&place);
        if !bounds.is_empty() {
            self.set.props.push(Prop { mesh, look, place, bounds, color, layer, mirrored: axes.determinant() < 0.0 });
        }
    }

    fn look(
        &mut self,
        key: LookKey,
        feed: Option<TextureId>,
        stencil: Option<Stencil>,
        material: impl FnOnce() -> Rc<Material>,
    ) -> Result<usize> {
        if let Some(index) = self.looks.get(&key) {
            return Ok(*index);
        }
        let mut look = Look { material: material(), textures: Default::default(), feed, stencil };
        for (index, (texture, map)) in look.textures.iter_mut().zip(&look.material.maps).enumerate() {
            // The first two are the colour and the emission.
            let upload = if index < 2 { Store::colors } else { Store::image };
            *texture = map.as_ref().map(|map| upload(self.store, self.gl, &map.image)).transpose()?;
        }
        self.looks.insert(key, self.set.looks.len());
        self.set.looks.push(look);
        Ok(self.set.looks.len() - 1)
    }
}

/// A hash of something and some numbers, bit for bit.
pub fn fingerprint(thing: impl Hash, numbers: impl IntoIterator<Item = f64>) -> u64 {
    let mut hasher = DefaultHasher::new();
    thing.hash(&mut hasher);
    numbers.into_iter().for_each(|number| hasher.write_u64(number.to_bits()));
    hasher.finish()
}
