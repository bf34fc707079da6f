//! Collects what one frame's views draw: every visible surface, placed and on the GPU, every light and every path.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DVec3, Vec4};
use three_d::core::Context;

use super::cache::hash_with_numbers;
use super::light::Light;
use super::material::GpuMaterial;
use super::mesh::{GpuMesh, InstanceData};
use super::uploads::Uploads;
use crate::engine::assets::{Image, Material, Topology};
use crate::engine::error::Result;
use crate::engine::math::Bounds;
use crate::engine::scene::{Part, Picture, Shape, Stencil};
use crate::engine::screen::Frame;
use crate::engine::value::{NodeId, TextureId};

#[derive(Default)]
pub struct DrawList {
    pub instances: Vec<Instance>,
    materials: Vec<GpuMaterial>,
    pub lights: Vec<Light>,
    pub paths: Vec<ShownPath>,
}

/// A mesh at one place in the world.
pub struct Instance {
    pub mesh: Rc<GpuMesh>,
    /// Its material's place in the draw list.
    pub material: usize,
    pub transform: DAffine3,
    /// Linear, with opacity.
    pub color: Vec4,
    /// The bit of its layer.
    pub layer_mask: u32,
    /// Its bounding box in the world.
    pub bounds: Bounds,
    /// Whether its triangles wind the other way.
    pub is_mirrored: bool,
}

pub struct ShownPath {
    pub node: NodeId,
    pub layer_mask: u32,
}

impl Instance {
    pub fn is_on(&self, layers: u32) -> bool {
        self.layer_mask & layers != 0
    }

    /// Its data for a shader whose positions are relative to `origin`.
    pub fn relative_to(&self, origin: DVec3) -> InstanceData {
        let transform = DAffine3 { translation: self.transform.translation - origin, ..self.transform };
        InstanceData { transform, color: self.color }
    }
}

impl DrawList {
    pub fn collect(gl: &Context, uploads: &mut Uploads, frame: &Frame) -> Result<DrawList> {
        let mut builder = Builder { gl, uploads, frame, list: DrawList::default(), material_indices: HashMap::new() };
        let mut has_light = false;
        for (id, node) in frame.scene.iter() {
            // A hidden light counts too, so that hiding the only one makes the scene dark.
            has_light |= node.light().is_some();
            let is_drawable = node.has_surface() || node.light().is_some() || node.path().is_some_and(|path| path.show);
            if is_drawable && frame.scene.is_visible(id) {
                builder.add_node(id)?;
            }
        }
        if !has_light {
            builder.list.lights.push(Light::daylight());
        }
        Ok(builder.list)
    }

    pub fn material_of(&self, instance: &Instance) -> &GpuMaterial {
        &self.materials[instance.material]
    }

    /// Lines and points with no normals have no side to light, and so are drawn unlit.
    pub fn is_lit(&self, instance: &Instance) -> bool {
        let has_a_side = instance.mesh.topology() == Topology::Triangles || instance.mesh.has_normals();
        has_a_side && !self.material_of(instance).source.unlit
    }
}

/// Surfaces with the same key share a material.
#[derive(PartialEq, Eq, Hash)]
enum MaterialKey {
    Model(*const Material),
    Shape {
        is_transparent: bool,
        is_unlit: bool,
        is_flat: bool,
        image: Option<*const Image>,
        render_texture: Option<TextureId>,
        stencil: Option<Stencil>,
    },
}

struct Builder<'a> {
    gl: &'a Context,
    uploads: &'a mut Uploads,
    frame: &'a Frame<'a>,
    list: DrawList,
    material_indices: HashMap<MaterialKey, usize>,
}

impl Builder<'_> {
    fn add_node(&mut self, id: NodeId) -> Result<()> {
        let scene = self.frame.scene;
        let node = &scene[id];
        let transform = scene.world_matrix_between(id, self.frame.share);
        let layer_mask = 1 << scene.layer(id);
        if let Some(lamp) = node.light() {
            self.list.lights.push(Light::of_node(scene, id, lamp, self.frame.share));
        }
        if node.path().is_some_and(|path| path.show) {
            self.list.paths.push(ShownPath { node: id, layer_mask });
        }
        if node.has_surface() && !scene.is_waypoint(id) {
            if let Some(shape) = node.shape() {
                self.add_shape(shape, transform, layer_mask)?;
            } else if let Some(part) = &node.part {
                self.add_part(part, transform, layer_mask)?;
            }
        }
        Ok(())
    }

    fn add_shape(&mut self, shape: &Shape, transform: DAffine3, layer_mask: u32) -> Result<()> {
        let mesh = self.uploads.shape_mesh(self.gl, shape);
        let mut color = shape.color().linear().as_vec4();
        color.w *= shape.opacity as f32;
        let material = self.shape_material(shape, color.w)?;

        let size = shape.mesh_scale();
        let transform = transform * DAffine3::from_scale(size);
        let bounds = mesh.bounds.transformed(&transform);
        let is_mirrored = is_mirrored(&transform);
        self.add_instance(Instance { mesh, material, transform, color, layer_mask, bounds, is_mirrored });
        Ok(())
    }

    fn shape_material(&mut self, shape: &Shape, opacity: f32) -> Result<usize> {
        let image = match &shape.texture {
            Some(Picture::File(_, image)) => Some(image),
            _ => None,
        };
        let render_texture = shape.texture.as_ref().and_then(Picture::drawn);
        let is_transparent = opacity < 1.0 || image.is_some_and(|image| image.has_alpha);
        let key = MaterialKey::Shape {
            is_transparent,
            is_unlit: shape.unlit,
            is_flat: shape.kind.is_flat(),
            image: image.map(Rc::as_ptr),
            render_texture,
            stencil: shape.stencil,
        };
        if let Some(index) = self.material_indices.get(&key) {
            return Ok(*index);
        }
        let mut material = GpuMaterial::new(self.gl, self.uploads, Rc::new(shape.material(is_transparent)))?;
        material.render_texture = render_texture;
        material.stencil = shape.stencil;
        Ok(self.add_material(key, material))
    }

    fn add_part(&mut self, part: &Part, transform: DAffine3, layer_mask: u32) -> Result<()> {
        let gl = self.gl;
        let scene = self.frame.scene;
        let mut joints = scene.joints(part, |joint| scene.world_matrix_between(joint, self.frame.share));
        // Posed vertices are relative to this point nearby, so that they keep their precision far from the origin.
        let anchor = joints.first().copied().unwrap_or(transform);
        for joint in &mut joints {
            joint.translation -= anchor.translation;
        }
        let from_anchor = DAffine3 { translation: transform.translation - anchor.translation, ..transform };

        for primitive in part.source().mesh.iter().filter(|primitive| !primitive.indices.is_empty()) {
            let material = self.model_material(&primitive.material)?;
            let rest_mesh = self.uploads.mesh(gl, primitive)?;
            let (mesh, transform, is_mirrored) = if primitive.deforms(&joints, &part.weights) {
                let matrices = joints.iter().chain([&from_anchor]).flat_map(DAffine3::to_cols_array);
                let key = hash_with_numbers(rest_mesh.serial, matrices.chain(part.weights.iter().copied()));
                let pose = || rest_mesh.posed(gl, primitive, &from_anchor, &joints, &part.weights);
                (
                    self.uploads.posed_mesh(key, pose),
                    DAffine3::from_translation(anchor.translation),
                    is_mirrored(&anchor),
                )
            } else {
                (rest_mesh, transform, is_mirrored(&transform))
            };
            let bounds = mesh.bounds.transformed(&transform);
            let color = primitive.material.color;
            self.add_instance(Instance { mesh, material, transform, color, layer_mask, bounds, is_mirrored });
        }
        Ok(())
    }

    fn model_material(&mut self, source: &Rc<Material>) -> Result<usize> {
        let key = MaterialKey::Model(Rc::as_ptr(source));
        if let Some(index) = self.material_indices.get(&key) {
            return Ok(*index);
        }
        let material = GpuMaterial::new(self.gl, self.uploads, source.clone())?;
        Ok(self.add_material(key, material))
    }

    fn add_material(&mut self, key: MaterialKey, material: GpuMaterial) -> usize {
        let index = self.list.materials.len();
        self.list.materials.push(material);
        self.material_indices.insert(key, index);
        index
    }

    fn add_instance(&mut self, instance: Instance) {
        if !instance.bounds.is_empty() {
            self.list.instances.push(instance);
        }
    }
}

fn is_mirrored(transform: &DAffine3) -> bool {
    transform.matrix3.determinant() < 0.0
}
