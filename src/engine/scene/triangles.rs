//! The triangles of the built-in shapes, each of size 1.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::ShapeKind;
use crate::engine::assets::Primitive;
use crate::engine::math::portable;

/// Sides round a shape's axis, and rings in a quarter circle of its outline.
const SIDES: u32 = 40;
const RINGS: u32 = 10;

impl ShapeKind {
    /// `cap` is the share of a capsule's height that each round end takes.
    pub fn triangles(self, cap: f32) -> Primitive {
        let mut shape = Builder::default();
        match self {
            ShapeKind::Plane => shape.square(Vec3::Y, Vec3::NEG_Z, 0.0),
            ShapeKind::Sprite => shape.square(Vec3::Z, Vec3::Y, 0.0),
            ShapeKind::Box => {
                for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    shape.square(side, Vec3::Y, 0.5);
                }
                shape.square(Vec3::Y, Vec3::NEG_Z, 0.5);
                shape.square(Vec3::NEG_Y, Vec3::Z, 0.5);
            }
            ShapeKind::Sphere => shape.rounded(0.5),
            ShapeKind::Capsule => shape.rounded(cap),
            ShapeKind::Cylinder => {
                shape.lathe(&[(vec2(0.5, 0.5), Vec2::X, 0.0), (vec2(0.5, -0.5), Vec2::X, 1.0)]);
                shape.disc(1.0);
                shape.disc(-1.0);
            }
            ShapeKind::Cone => {
                // Rings crowd toward the tip, where one row of triangles would shade in streaks.
                let down = [0.0, 0.04, 0.15, 0.4, 1.0];
                shape.lathe(&down.map(|v| (vec2(v / 2.0, 0.5 - v), vec2(2.0, 1.0), v)));
                shape.disc(-1.0);
            }
        }
        Primitive::of_triangles(shape.indices, shape.positions, shape.normals, shape.uvs)
    }
}

#[derive(Default)]
struct Builder {
    indices: Vec<u32>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
}

impl Builder {
    /// A sheet whose rows run down and whose columns run right, seen from its front.
    fn grid(&mut self, rows: u32, columns: u32, vertex: impl Fn(u32, u32) -> (Vec3, Vec3, Vec2)) {
        for row in 0..rows {
            for column in 0..columns {
                let here = self.positions.len() as u32;
                let (position, normal, uv) = vertex(row, column);
                self.positions.push(position);
                self.normals.push(normal.normalize());
                self.uvs.push(uv);
                if row > 0 && column > 0 {
                    let above = here - columns;
                    self.indices.extend([above - 1, here - 1, here, above - 1, here, above]);
                }
            }
        }
    }

    fn square(&mut self, normal: Vec3, up: Vec3, out: f32) {
        self.grid(2, 2, |row, column| {
            let uv = vec2(column as f32, row as f32);
            (normal * out + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y), normal, uv)
        });
    }

    /// Turns an outline about Y: from the top, each point's radius and height, its normal, and its row in a texture.
    /// The middle of the texture faces +Z.
    fn lathe(&mut self, outline: &[(Vec2, Vec2, f32)]) {
        self.grid(outline.len() as u32, SIDES + 1, |row, side| {
            let (point, normal, v) = outline[row as usize];
            let turned = |flat: Vec2| around(side) * flat.x + Vec3::Y * flat.y;
            (turned(point), turned(normal), vec2(side as f32 / SIDES as f32, v))
        });
    }

    /// Closes the top end if `end` is 1, and the bottom end if it is -1.
    fn disc(&mut self, end: f32) {
        self.grid(2, SIDES + 1, |row, side| {
            let rim = around(side) * if (row == 1) == (end > 0.0) { 0.5 } else { 0.0 };
            (rim + Vec3::Y * end / 2.0, Vec3::Y * end, vec2(rim.x, rim.z * end) + 0.5)
        });
    }

    fn rounded(&mut self, cap: f32) {
        let ring = |step: u32, end: f32| {
            let turn = step as f32 / RINGS as f32;
            let (out, up) = portable::sin_cos(turn * FRAC_PI_2);
            let point = vec2(out / 2.0, end * (0.5 - cap + cap * up));
            (point, vec2(out * cap, end * up / 2.0), 0.5 - end * (0.5 - cap * turn))
        };
        let top = (0..=RINGS).map(|step| ring(step, 1.0));
        let bottom = (0..=RINGS).rev().map(|step| ring(step, -1.0));
        self.lathe(&top.chain(bottom).collect::<Vec<_>>());
    }
}

/// The way out from the axis at one of the sides, starting from -Z. The last is exactly the first, so the seam is shut.
fn around(side: u32) -> Vec3 {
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
