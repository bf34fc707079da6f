//! A mesh on the GPU, which is drawn with instancing.

use std::rc::Rc;

use glam::{DAffine3, Vec3, Vec4};
use three_d::core::{BufferDataType, Context, ElementBuffer, InstanceBuffer, Program, RenderStates, VertexBuffer};

use super::gl::{HasContext, PixelRect, Shader, next_serial, raw};
use crate::engine::assets::{Primitive, Topology};
use crate::engine::math::Bounds;

/// The attributes of an instance: the three rows of its transform, and its colour.
const INSTANCE_ATTRIBUTES: [&str; 4] = ["model_x", "model_y", "model_z", "tint"];

pub struct GpuMesh {
    pub serial: u64,
    pub bounds: Bounds,
    positions: VertexBuffer<[f32; 3]>,
    normals: Option<VertexBuffer<[f32; 3]>>,
    shared: Rc<SharedBuffers>,
}

/// What skinning and morphs do not change, and so all poses of a mesh share.
struct SharedBuffers {
    topology: Topology,
    indices: ElementBuffer<u32>,
    uvs: Option<VertexBuffer<[f32; 2]>>,
    second_uvs: Option<VertexBuffer<[f32; 2]>>,
    colors: Option<VertexBuffer<[f32; 4]>>,
}

/// What differs between the instances of one draw call.
pub struct InstanceData {
    /// Its translation is relative to the shader's origin.
    pub transform: DAffine3,
    pub color: Vec4,
}

impl GpuMesh {
    pub fn new(gl: &Context, primitive: &Primitive) -> GpuMesh {
        let [uvs, second_uvs] = &primitive.uvs;
        let shared = SharedBuffers {
            topology: primitive.topology,
            indices: ElementBuffer::new_with_data(gl, &primitive.indices),
            uvs: upload_if_any(gl, uvs),
            second_uvs: upload_if_any(gl, second_uvs),
            colors: upload_if_any(gl, &primitive.colors),
        };
        GpuMesh {
            serial: next_serial(),
            bounds: primitive.bounds(),
            positions: upload(gl, &primitive.positions),
            normals: upload_if_any(gl, &primitive.normals),
            shared: Rc::new(shared),
        }
    }

    /// This mesh, morphed by `weights` and then moved: by its joints if it has any, or else by `transform`.
    /// `source` is the primitive that it was made from.
    pub fn posed(
        &self,
        gl: &Context,
        source: &Primitive,
        transform: &DAffine3,
        joints: &[DAffine3],
        weights: &[f64],
    ) -> GpuMesh {
        let vertices = source.posed_vertices(transform, joints, weights);
        let (positions, normals): (Vec<Vec3>, Vec<Vec3>) =
            vertices.map(|vertex| (vertex.position.as_vec3(), vertex.normal.as_vec3())).unzip();
        GpuMesh {
            serial: next_serial(),
            bounds: Bounds::around(positions.iter().map(|position| position.as_dvec3())),
            positions: upload(gl, &positions),
            normals: self.has_normals().then(|| upload(gl, &normals)),
            shared: self.shared.clone(),
        }
    }

    pub fn topology(&self) -> Topology {
        self.shared.topology
    }

    pub fn has_normals(&self) -> bool {
        self.normals.is_some()
    }

    pub fn has_colors(&self) -> bool {
        self.shared.colors.is_some()
    }

    /// Draws all the instances in one call.
    pub fn draw(
        &self,
        gl: &Context,
        shader: &Shader,
        states: RenderStates,
        viewport: PixelRect,
        instances: impl ExactSizeIterator<Item = InstanceData>,
    ) {
        let program = &shader.program;
        let shared = &self.shared;
        let instance_count = instances.len() as i32;
        // These must live until the draw call.
        let _instance_buffers = bind_instances(gl, program, instances);
        program.use_vertex_attribute("position", &self.positions);
        bind_if_used(program, "normal", &self.normals);
        bind_if_used(program, "color", &shared.colors);
        bind_if_used(program, "uv", &shared.uvs);
        bind_if_used(program, "second_uv", &shared.second_uvs);

        let mode = match shared.topology {
            Topology::Triangles => raw::TRIANGLES,
            Topology::Lines => raw::LINES,
            Topology::Points => raw::POINTS,
        };
        let index_count = shared.indices.count() as i32;
        program.draw_elements_with(states, viewport.into(), &shared.indices, || unsafe {
            gl.draw_elements_instanced(mode, index_count, raw::UNSIGNED_INT, 0, instance_count);
        });
    }
}

fn upload<V: Copy + Into<A>, A: BufferDataType>(gl: &Context, vectors: &[V]) -> VertexBuffer<A> {
    let arrays: Vec<A> = vectors.iter().copied().map(Into::into).collect();
    VertexBuffer::new_with_data(gl, &arrays)
}

fn upload_if_any<V: Copy + Into<A>, A: BufferDataType>(gl: &Context, vectors: &[V]) -> Option<VertexBuffer<A>> {
    if vectors.is_empty() { None } else { Some(upload(gl, vectors)) }
}

/// An attribute that the shader uses, and that has no buffer, reads as zero.
fn bind_if_used<A: BufferDataType>(program: &Program, name: &str, buffer: &Option<VertexBuffer<A>>) {
    if let Some(buffer) = buffer
        && program.requires_attribute(name)
    {
        program.use_vertex_attribute(name, buffer);
    }
}

/// Uploads and binds those of the instances' attributes that the shader uses.
fn bind_instances(
    gl: &Context,
    program: &Program,
    instances: impl Iterator<Item = InstanceData>,
) -> Vec<InstanceBuffer<[f32; 4]>> {
    let mut attributes: [Vec<[f32; 4]>; 4] = Default::default();
    for InstanceData { transform, color } in instances {
        let row = |axis: usize| transform.matrix3.row(axis).extend(transform.translation[axis]).as_vec4();
        for (values, value) in attributes.iter_mut().zip([row(0), row(1), row(2), color]) {
            values.push(value.to_array());
        }
    }
    let mut buffers = Vec::new();
    for (name, values) in INSTANCE_ATTRIBUTES.into_iter().zip(&attributes) {
        if program.requires_attribute(name) {
            let buffer = InstanceBuffer::new_with_data(gl, values);
            program.use_instance_attribute(name, &buffer);
            buffers.push(buffer);
        }
    }
    buffers
}
