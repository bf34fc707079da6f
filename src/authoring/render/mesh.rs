//! Vertices on the GPU, and drawing many copies of them at once.

use std::rc::Rc;

use glam::{DAffine3, DVec3, Vec3, Vec4};
use three_d::core::{Context, ElementBuffer, InstanceBuffer, RenderStates, VertexBuffer};

use super::gl::{Area, HasContext, Shader, raw, serial};
use crate::engine::assets::{Primitive, Topology};
use crate::engine::math::Bounds;

pub struct Mesh {
    pub serial: u64,
    pub bounds: Bounds,
    positions: VertexBuffer<[f32; 3]>,
    normals: Option<VertexBuffer<[f32; 3]>>,
    fixed: Rc<Fixed>,
}

/// The parts of a mesh that skinning and morphs do not change.
struct Fixed {
    topology: Topology,
    indices: ElementBuffer<u32>,
    uvs: [Option<VertexBuffer<[f32; 2]>>; 2],
    colors: Option<VertexBuffer<[f32; 4]>>,
}

fn vectors(gl: &Context, vectors: &[Vec3]) -> VertexBuffer<[f32; 3]> {
    VertexBuffer::new_with_data(gl, &vectors.iter().map(Vec3::to_array).collect::<Vec<_>>())
}

impl Mesh {
    pub fn new(gl: &Context, primitive: &Primitive) -> Mesh {
        let uvs = primitive.uvs.each_ref().map(|uvs| uvs.iter().map(|uv| uv.to_array()).collect::<Vec<_>>());
        let colors: Vec<_> = primitive.colors.iter().map(Vec4::to_array).collect();
        let fixed = Fixed {
            topology: primitive.topology,
            indices: ElementBuffer::new_with_data(gl, &primitive.indices),
            uvs: uvs.map(|uvs| (!uvs.is_empty()).then(|| VertexBuffer::new_with_data(gl, &uvs))),
            colors: (!colors.is_empty()).then(|| VertexBuffer::new_with_data(gl, &colors)),
        };
        Mesh {
            serial: serial(),
            bounds: primitive.bounds(),
            positions: vectors(gl, &primitive.positions),
            normals: (!primitive.normals.is_empty()).then(|| vectors(gl, &primitive.normals)),
            fixed: Rc::new(fixed),
        }
    }

    /// The same mesh with other positions and normals.
    pub fn posed(&self, gl: &Context, vertices: impl Iterator<Item = (DVec3, DVec3)>) -> Mesh {
        let (positions, normals): (Vec<_>, Vec<_>) =
            vertices.map(|(position, normal)| (position.as_vec3(), normal.as_vec3())).unzip();
        Mesh {
            serial: serial(),
            bounds: Bounds::around(positions.iter().map(|position| position.as_dvec3())),
            positions: vectors(gl, &positions),
            normals: self.has_normals().then(|| vectors(gl, &normals)),
            fixed: self.fixed.clone(),
        }
    }

    pub fn topology(&self) -> Topology {
        self.fixed.topology
    }

    pub fn has_normals(&self) -> bool {
        self.normals.is_some()
    }

    pub fn has_colors(&self) -> bool {
        self.fixed.colors.is_some()
    }

    /// Draws one instance for each place and colour. Places are relative to the shader's origin.
    pub fn draw(
        &self,
        gl: &Context,
        shader: &Shader,
        (states, area): (RenderStates, Area),
        copies: impl Iterator<Item = (DAffine3, Vec4)>,
    ) {
        let program = &shader.program;
        let fixed = &self.fixed;
        let mut columns: [Vec<[f32; 4]>; 4] = Default::default();
        for (place, color) in copies {
            let row = |n: usize| place.matrix3.row(n).extend(place.translation[n]).as_vec4();
            for (column, value) in columns.iter_mut().zip([row(0), row(1), row(2), color]) {
                column.push(value.to_array());
            }
        }
        let used = ["place_x", "place_y", "place_z", "tint"].into_iter().zip(&columns);
        let used = used.filter(|(name, _)| program.requires_attribute(name));
        let buffers: Vec<_> = used.map(|(name, values)| (name, InstanceBuffer::new_with_data(gl, values))).collect();
        buffers.iter().for_each(|(name, buffer)| program.use_instance_attribute(name, buffer));

        program.use_vertex_attribute("position", &self.positions);
        if let Some(normals) = self.normals.as_ref().filter(|_| program.requires_attribute("normal")) {
            program.use_vertex_attribute("normal", normals);
        }
        if let Some(colors) = fixed.colors.as_ref().filter(|_| program.requires_attribute("color")) {
            program.use_vertex_attribute("color", colors);
        }
        // An attribute with no buffer reads as zero.
        for (name, uvs) in ["uv", "second_uv"].into_iter().zip(&fixed.uvs) {
            if let Some(uvs) = uvs.as_ref().filter(|_| program.requires_attribute(name)) {
                program.use_vertex_attribute(name, uvs);
            }
        }
        let mode = match fixed.topology {
            Topology::Triangles => raw::TRIANGLES,
            Topology::Lines => raw::LINES,
            Topology::Points => raw::POINTS,
        };
        let count = fixed.indices.count() as i32;
        let copies = columns[0].len() as i32;
        program.draw_elements_with(states, area.viewport(), &fixed.indices, || unsafe {
            gl.draw_elements_instanced(mode, count, raw::UNSIGNED_INT, 0, copies);
        });
    }
}
