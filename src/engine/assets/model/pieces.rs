//! Divides each mesh into the pieces that one node moves, so that a box round it needs no vertex to be posed.

use glam::{DAffine3, Vec3};

use super::pose_range::RoundedBox;
use super::{Joint, Model, Primitive};
use crate::engine::math::Bounds;

/// The vertices of one node's mesh that one node moves, wholly or in part. A posed vertex lies between its pieces.
#[derive(Debug)]
pub struct MeshPiece {
    /// The node that has the mesh.
    pub mesh: usize,
    /// A joint, or that same node.
    pub moved_by: usize,
    /// In the space of that node, with each morph's weight up to [`MeshPiece::MAX_MORPH_WEIGHT`] either way.
    pub points: RoundedBox,
}

impl MeshPiece {
    pub const MAX_MORPH_WEIGHT: f64 = 1.0;
}

impl Model {
    pub fn mesh_pieces(&self) -> &[MeshPiece] {
        self.mesh_pieces.get_or_init(|| {
            let mut pieces = Vec::new();
            for (index, node) in self.nodes.iter().enumerate() {
                let own = Joint { node: index, inverse_bind: DAffine3::IDENTITY };
                let joints = self.joints_of(node);
                for primitive in node.mesh.iter() {
                    let weights = vec![MeshPiece::MAX_MORPH_WEIGHT; primitive.morphs.len()];
                    let by_morphs = primitive.morph_displacement(&weights);
                    let boxes = boxes_by_joint(primitive, joints.len());
                    for (joint, bounds) in joints.iter().chain([&own]).zip(boxes).filter(|(_, it)| !it.is_empty()) {
                        let corners =
                            bounds.grown(by_morphs).corners().map(|it| joint.inverse_bind.transform_point3(it));
                        pieces.push(MeshPiece { mesh: index, moved_by: joint.node, points: RoundedBox::new(corners) });
                    }
                }
            }
            pieces
        })
    }
}

/// The box round the vertices that each joint moves, and last the one round those that none does.
fn boxes_by_joint(primitive: &Primitive, joint_count: usize) -> Vec<Bounds> {
    if joint_count == 0 {
        return vec![primitive.bounds()];
    }
    let mut boxes = vec![Bounds::EMPTY; joint_count + 1];
    let mut add =
        |joint: usize, position: Vec3| boxes[joint] = boxes[joint].union(Bounds::around([position.as_dvec3()]));
    for (vertex, position) in primitive.positions.iter().enumerate() {
        let mut has_joint = false;
        for (joint, weight) in primitive.joint_weights(vertex) {
            if weight > 0.0 && usize::from(joint) < joint_count {
                add(usize::from(joint), *position);
                has_joint = true;
            }
        }
        if !has_joint {
            add(joint_count, *position);
        }
    }
    boxes
}
