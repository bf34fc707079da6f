//! Where a model's head is, apart from whatever it wears on it.

use std::collections::HashMap;

use glam::DVec3;

use super::anatomy::words;
use super::{Model, Primitive};
use crate::engine::math::Bounds;

/// Words in the names of meshes that are no part of a skull, even where the head's bone moves them.
const WORN: [&str; 10] = ["hat", "cap", "crown", "hair", "beard", "horn", "horns", "glasses", "antenna", "ears"];
/// The most that a skull is taller than it is wide. Any more is a hat that is all of a piece with it.
const TALLEST: f64 = 1.5;

impl Model {
    /// The box round the skull, in the model's space and at rest. `up` is the model's own.
    pub fn skull(&self, up: DVec3) -> Option<Bounds> {
        *self.anatomy().skull[usize::from(up == DVec3::Z)].get_or_init(|| {
            let head = self.anatomy().head?;
            let places = &self.anatomy().places;
            let joint = places[head].translation.dot(up);
            // A skull is the largest piece that reaches down to its joint. A hat starts well above that.
            let is_seated =
                |piece: &Bounds| piece.min.dot(up) < joint + 0.25 * piece.size().dot(up) && piece.max.dot(up) > joint;
            let pieces = self.head_pieces(head).into_iter().filter(is_seated);
            let piece = pieces.max_by(|a, b| a.size().element_product().total_cmp(&b.size().element_product()))?;
            // A long neck or a beard may go far down, but a chin lies only a little under the joint.
            let top = piece.max.dot(up);
            let across = piece.size().reject_from_normalized(up);
            let low = piece.min.dot(up).max(joint - 0.3 * (top - joint));
            let top = top.min(low + TALLEST * (across.element_sum() / 2.0));
            let level = |corner: DVec3, height: f64| corner.reject_from_normalized(up) + up * height;
            (top > low).then(|| Bounds::around([level(piece.min, low), level(piece.max, top)]))
        })
    }

    /// The box round each connected piece of the surface that the head moves.
    fn head_pieces(&self, head: usize) -> Vec<Bounds> {
        let places = &self.anatomy().places;
        let mut pieces = Pieces::default();
        let is_on_head = |at: usize| std::iter::successors(Some(at), |at| self.nodes[*at].parent).any(|at| at == head);
        for (index, node) in self.nodes.iter().enumerate() {
            let words = words(&node.name);
            let joints = self.joint_matrices(node, |joint| places[joint]);
            let has = |known: &[&str]| words.iter().any(|word| known.contains(&&**word));
            let is_rigid_head = index == head || (has(&["head", "face"]) && is_on_head(index));
            if (joints.is_empty() && !is_rigid_head) || (has(&WORN) && !has(&["head", "face"])) {
                continue;
            }
            let skin = node.skin.iter().flat_map(|skin| &self.skins[*skin].joints);
            let moved: Vec<bool> = skin.map(|(joint, _)| is_on_head(*joint)).collect();
            for primitive in node.mesh.iter() {
                let points: Vec<DVec3> =
                    primitive.posed(&places[index], &joints, &node.weights).map(|it| it.0).collect();
                let belongs = |vertex: &u32| joints.is_empty() || share(primitive, *vertex as usize, &moved) >= 0.5;
                for corners in primitive.triangles().iter().filter(|corners| corners.iter().all(belongs)) {
                    pieces.join(corners.map(|corner| points[corner as usize]));
                }
            }
        }
        pieces.all.into_iter().enumerate().filter(|(at, (root, _))| at == root).map(|(_, (_, bounds))| bounds).collect()
    }
}

/// How much of a vertex's weight is on the joints that are `moved`.
fn share(primitive: &Primitive, vertex: usize, moved: &[bool]) -> f32 {
    let weights = primitive.influences.iter().flat_map(|set| set[vertex].0.into_iter().zip(set[vertex].1.to_array()));
    weights.filter(|(joint, _)| moved.get(usize::from(*joint)) == Some(&true)).map(|(_, weight)| weight).sum()
}

/// Disjoint sets of points. Exporters split vertices at every seam, so those in one place count as one.
#[derive(Default)]
struct Pieces {
    known: HashMap<[u32; 3], usize>,
    /// For each point: one that is nearer its set's root, and for a root, the box round the set.
    all: Vec<(usize, Bounds)>,
}

impl Pieces {
    fn root(&mut self, point: DVec3) -> usize {
        let next = self.all.len();
        let mut at = *self.known.entry(point.as_vec3().to_array().map(f32::to_bits)).or_insert(next);
        if at == next {
            self.all.push((next, Bounds::around([point])));
        }
        while self.all[at].0 != at {
            self.all[at].0 = self.all[self.all[at].0].0;
            at = self.all[at].0;
        }
        at
    }

    fn join(&mut self, [first, others @ ..]: [DVec3; 3]) {
        for other in others {
            let root = self.root(first);
            let other = self.root(other);
            (self.all[other].0, self.all[root].1) = (root, self.all[root].1.union(self.all[other].1));
        }
    }
}
