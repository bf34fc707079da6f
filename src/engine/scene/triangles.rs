//! The triangles of the built-in shapes, each of size 1.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::ShapeKind;
use crate::engine::assets::Primitive;
use crate::engine::math::portable;

/// The number of sides round a round shape's axis.
const SIDES: u32 = 40;
/// The number of rings in a quarter circle of its profile.
const RINGS: u32 = 10;
/// How far below its tip each of a cone's rings is. They crowd toward the tip, where one row of triangles would shade
/// in streaks.
const CONE_RING_DEPTHS: [f32; 5] = [0.0, 0.04, 0.15, 0.4, 1.0];

/// The sign of y at each end of a shape.
const TOP: f32 = 1.0;
const BOTTOM: f32 = -1.0;

impl ShapeKind {
    /// `cap_share` is the share of a capsule's height that each round end takes.
    pub fn triangles(self, cap_share: f32) -> Primitive {
        let mut mesh = MeshBuilder::default();
        match self {
            ShapeKind::Plane => mesh.square(Vec3::Y, Vec3::NEG_Z, 0.0),
            ShapeKind::Sprite => mesh.square(Vec3::Z, Vec3::Y, 0.0),
            ShapeKind::Box => {
                for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    mesh.square(side, Vec3::Y, 0.5);
                }
                mesh.square(Vec3::Y, Vec3::NEG_Z, 0.5);
                mesh.square(Vec3::NEG_Y, Vec3::Z, 0.5);
            }
            ShapeKind::Sphere => mesh.capsule(0.5),
            ShapeKind::Capsule => mesh.capsule(cap_share),
            ShapeKind::Cylinder => {
                let top = Ring { point: vec2(0.5, 0.5), normal: Vec2::X, v: 0.0 };
                let bottom = Ring { point: vec2(0.5, -0.5), normal: Vec2::X, v: 1.0 };
                mesh.lathe(&[top, bottom]);
                mesh.disc(TOP);
                mesh.disc(BOTTOM);
            }
            ShapeKind::Cone => {
                let ring =
                    |depth: f32| Ring { point: vec2(depth / 2.0, 0.5 - depth), normal: vec2(2.0, 1.0), v: depth };
                mesh.lathe(&CONE_RING_DEPTHS.map(ring));
                mesh.disc(BOTTOM);
            }
        }
        Primitive::of_triangles(mesh.indices, mesh.positions, mesh.normals, mesh.uvs)
    }
}

struct Vertex {
    position: Vec3,
    /// Of any length.
    normal: Vec3,
    uv: Vec2,
}

/// One point of a profile that is turned about Y. In its vectors, x is out from the axis and y is up.
struct Ring {
    point: Vec2,
    normal: Vec2,
    /// How far down a texture it is, from 0 to 1.
    v: f32,
}

#[derive(Default)]
struct MeshBuilder {
    indices: Vec<u32>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
}

impl MeshBuilder {
    /// Adds a sheet of quads. Seen from its front, its rows run down and its columns run right.
    fn grid(&mut self, rows: u32, columns: u32, vertex_at: impl Fn(u32, u32) -> Vertex) {
        for row in 0..rows {
            for column in 0..columns {
                let here = self.positions.len() as u32;
                let vertex = vertex_at(row, column);
                self.positions.push(vertex.position);
                self.normals.push(vertex.normal.normalize());
                self.uvs.push(vertex.uv);
                if row > 0 && column > 0 {
                    let above = here - columns;
                    self.indices.extend([above - 1, here - 1, here, above - 1, here, above]);
                }
            }
        }
    }

    /// Adds a unit square whose centre is `offset` along its normal.
    fn square(&mut self, normal: Vec3, up: Vec3, offset: f32) {
        self.grid(2, 2, |row, column| {
            let uv = vec2(column as f32, row as f32);
            let position = normal * offset + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y);
            Vertex { position, normal, uv }
        });
    }

    /// Turns a profile, listed from the top, about Y. The middle of the texture faces +Z.
    fn lathe(&mut self, profile: &[Ring]) {
        self.grid(profile.len() as u32, SIDES + 1, |row, side| {
            let ring = &profile[row as usize];
            let turned = |flat: Vec2| outward(side) * flat.x + Vec3::Y * flat.y;
            let uv = vec2(side as f32 / SIDES as f32, ring.v);
            Vertex { position: turned(ring.point), normal: turned(ring.normal), uv }
        });
    }

    /// Closes one end of a round shape: [`TOP`] or [`BOTTOM`].
    fn disc(&mut self, end: f32) {
        // The order of the rows decides which way the disc faces.
        let rim_row = if end == TOP { 1 } else { 0 };
        self.grid(2, SIDES + 1, |row, side| {
            let radius = if row == rim_row { 0.5 } else { 0.0 };
            let point = outward(side) * radius;
            Vertex {
                position: point + Vec3::Y * end / 2.0,
                normal: Vec3::Y * end,
                uv: vec2(point.x, point.z * end) + 0.5,
            }
        });
    }

    fn capsule(&mut self, cap_share: f32) {
        let ring = |steps_from_pole: u32, end: f32| {
            let share = steps_from_pole as f32 / RINGS as f32;
            let (out, up) = portable::sin_cos(share * FRAC_PI_2);
            Ring {
                point: vec2(out / 2.0, end * (0.5 - cap_share + cap_share * up)),
                normal: vec2(out * cap_share, end * up / 2.0),
                v: 0.5 - end * (0.5 - cap_share * share),
            }
        };
        let top = (0..=RINGS).map(|step| ring(step, TOP));
        let bottom = (0..=RINGS).rev().map(|step| ring(step, BOTTOM));
        self.lathe(&top.chain(bottom).collect::<Vec<_>>());
    }
}

/// The direction from the axis to one of the sides, starting from -Z. The last is exactly the first, so the seam is
/// shut.
fn outward(side: u32) -> Vec3 {
    let (sin, cos) = portable::sin_cos((side % SIDES) as f32 / SIDES as f32 * TAU);
    vec3(-sin, 0.0, -cos)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_fills_its_size_and_faces_outward() {
        for name in ShapeKind::NAMES {
            let kind = ShapeKind::named(name).unwrap();
            let shape = kind.triangles(0.25);
            assert!(shape.bounds().size().abs_diff_eq(kind.unit(), 1e-6), "{name}");
            for corners in shape.triangles() {
                let [a, b, c] = corners.map(|corner| shape.positions[corner as usize]);
                assert!((b - a).cross(c - a).dot(shape.normals[corners[0] as usize]) > -1e-7, "{name}");
            }
        }
    }
}
