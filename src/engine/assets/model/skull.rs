//! Finds the box round a model's skull, apart from its hat, hair and horns.

use std::collections::HashMap;

use glam::DVec3;

use super::Model;
use super::names::{has_any, words};
use super::primitive::Primitive;
use crate::engine::math::Bounds;

const HEAD_WORDS: [&str; 2] = ["head", "face"];
/// Words in the names of meshes that are no part of a skull, even where the head's bone moves them.
const WORN_WORDS: [&str; 10] = ["hat", "cap", "crown", "hair", "beard", "horn", "horns", "glasses", "antenna", "ears"];
/// A skull starts less than this share of its own height above the head's joint. A hat starts well above that.
const MAX_ABOVE_JOINT: f64 = 0.25;
/// A chin is at most this far under the joint, as a share of the skull's height above it. A long neck or a beard may go
/// much further down.
const MAX_UNDER_JOINT: f64 = 0.3;
/// The greatest ratio of a skull's height to its width. Any more is a hat that is all of a piece with it.
const TALLEST: f64 = 1.5;
/// A vertex belongs to the head if this much of its weight is on the head's joints.
const MIN_HEAD_WEIGHT: f32 = 0.5;

impl Model {
    /// The box round the skull, in the model's space and at rest. `up` is the model's own.
    pub fn skull(&self, up: DVec3) -> Option<Bounds> {
        self.anatomy().skull.get_or_measure(up, || self.find_skull(up))
    }

    /// The skull is the largest piece of the head that reaches down to its joint.
    fn find_skull(&self, up: DVec3) -> Option<Bounds> {
        let head = self.anatomy().head?;
        let joint_height = self.anatomy().rest_transforms[head].translation.dot(up);
        let reaches_joint = |piece: &Bounds| {
            piece.min.dot(up) < joint_height + MAX_ABOVE_JOINT * piece.size().dot(up)
                && piece.max.dot(up) > joint_height
        };
        let volume = |piece: &Bounds| piece.size().element_product();
        let pieces = self.head_pieces(head).into_iter().filter(reaches_joint);
        let piece = pieces.max_by(|a, b| volume(a).total_cmp(&volume(b)))?;

        let piece_top = piece.max.dot(up);
        let bottom = piece.min.dot(up).max(joint_height - MAX_UNDER_JOINT * (piece_top - joint_height));
        let mean_width = piece.size().reject_from_normalized(up).element_sum() / 2.0;
        let top = piece_top.min(bottom + TALLEST * mean_width);
        let at_height = |corner: DVec3, height: f64| corner.reject_from_normalized(up) + up * height;
        (top > bottom).then(|| Bounds::around([at_height(piece.min, bottom), at_height(piece.max, top)]))
    }

    /// The box round each connected piece of the surface that the head moves.
    fn head_pieces(&self, head: usize) -> Vec<Bounds> {
        let transforms = &self.anatomy().rest_transforms;
        let moves_with_head = |node: usize| self.lineage(node).any(|above| above == head);
        let mut pieces = Pieces::default();
        for (index, node) in self.nodes.iter().enumerate() {
            let words = words(&node.name);
            let is_named_head = has_any(&words, &HEAD_WORDS);
            let is_worn = has_any(&words, &WORN_WORDS) && !is_named_head;
            let is_skinned = !self.joints_of(node).is_empty();
            let is_rigid_head = index == head || (is_named_head && moves_with_head(index));
            if is_worn || !(is_skinned || is_rigid_head) {
                continue;
            }

            let joints = self.joint_matrices(node, |joint| transforms[joint]);
            let is_head_joint: Vec<bool> =
                self.joints_of(node).iter().map(|joint| moves_with_head(joint.node)).collect();
            for primitive in node.mesh.iter() {
                let vertices = primitive.posed_vertices(&transforms[index], &joints, &node.weights);
                let positions: Vec<DVec3> = vertices.map(|vertex| vertex.position).collect();
                let is_of_head =
                    |vertex: &u32| !is_skinned || head_weight(primitive, *vertex, &is_head_joint) >= MIN_HEAD_WEIGHT;
                for corners in primitive.triangles() {
                    if corners.iter().all(is_of_head) {
                        pieces.add_triangle(corners.map(|corner| positions[corner as usize]));
                    }
                }
            }
        }
        pieces.bounds()
    }
}

/// How much of a vertex's weight is on the head's joints.
fn head_weight(primitive: &Primitive, vertex: u32, is_head_joint: &[bool]) -> f32 {
    let mut total = 0.0;
    for (joint, weight) in primitive.joint_weights(vertex as usize) {
        if is_head_joint.get(usize::from(joint)) == Some(&true) {
            total += weight;
        }
    }
    total
}

/// The connected pieces of a surface, as a union-find of its points. Exporters split vertices at every seam, so those
/// in one place count as one point.
#[derive(Default)]
struct Pieces {
    /// The index of each point, by the bits of its position.
    indices: HashMap<[u32; 3], usize>,
    points: Vec<Point>,
}

struct Point {
    /// A point that is nearer to the root of its piece. A root is its own parent.
    parent: usize,
    /// For a root, the box round its piece.
    bounds: Bounds,
}

impl Pieces {
    fn add_triangle(&mut self, corners: [DVec3; 3]) {
        self.join(corners[0], corners[1]);
        self.join(corners[0], corners[2]);
    }

    fn join(&mut self, a: DVec3, b: DVec3) {
        let root = self.root(a);
        let other = self.root(b);
        self.points[root].bounds = self.points[root].bounds.union(self.points[other].bounds);
        self.points[other].parent = root;
    }

    /// The root of the piece that has this position. A new position becomes a piece of its own.
    fn root(&mut self, position: DVec3) -> usize {
        let new_index = self.points.len();
        let bits = position.as_vec3().to_array().map(f32::to_bits);
        let mut index = *self.indices.entry(bits).or_insert(new_index);
        if index == new_index {
            self.points.push(Point { parent: new_index, bounds: Bounds::around([position]) });
        }
        while self.points[index].parent != index {
            // Each point on the way skips its parent, which shortens the next search.
            let grandparent = self.points[self.points[index].parent].parent;
            self.points[index].parent = grandparent;
            index = grandparent;
        }
        index
    }

    fn bounds(&self) -> Vec<Bounds> {
        let roots = self.points.iter().enumerate().filter(|(index, point)| point.parent == *index);
        roots.map(|(_, root)| root.bounds).collect()
    }
}
