//! The trees that find the triangles of a mesh that a cast comes near.
//!
//! A skinned mesh need not be posed to be searched. A posed vertex is a weighted mean of where its joints would each
//! put it. So a branch stays within the box round the boxes that its joints each move.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Affine3A, DVec3, Vec3, Vec3A, Vec4};

use crate::engine::math::Bounds;
use crate::engine::math::box_tree::{BoxTree, Child, FourBoxes, spatial_order};

/// This many triangles of one joint are near enough to each other in any order.
const UNSORTED_TRIANGLES: usize = 4;
/// Among a branch's joints, this stands for the mesh's own node, which moves the vertices that have no joint.
const NO_JOINT: usize = usize::MAX;

/// A tree over triangles as they lie in the file.
#[derive(Debug)]
pub struct TriangleTree {
    pub tree: BoxTree,
    /// The corners of each of the tree's items. Of two that a cast meets at one distance, it hits the earlier.
    pub triangles: Vec<[u32; 3]>,
}

impl TriangleTree {
    pub(super) fn new(triangles: &[[u32; 3]], positions: &[Vec3]) -> TriangleTree {
        let order = spatial_order(triangles.iter().map(|corners| box_round(corners, positions)));
        TriangleTree::in_order(order.into_iter().map(|index| triangles[index]).collect(), positions)
    }

    fn in_order(triangles: Vec<[u32; 3]>, positions: &[Vec3]) -> TriangleTree {
        let boxes: Vec<Bounds> = triangles.iter().map(|corners| box_round(corners, positions)).collect();
        TriangleTree { tree: BoxTree::new(&boxes), triangles }
    }
}

fn box_round(corners: &[u32; 3], positions: &[Vec3]) -> Bounds {
    Bounds::around(corners.map(|corner| positions[corner as usize].as_dvec3()))
}

/// A tree over triangles that a skin or morphs deform.
#[derive(Debug)]
pub struct SkinTree {
    pub at_rest: TriangleTree,
    /// For each branch, its range of `joint_boxes`.
    joints_of_branches: Vec<Range<usize>>,
    joint_boxes: Vec<JointBoxes>,
}

/// The boxes round the vertices that one joint moves, in each of a branch's children, as they lie in the file.
#[derive(Debug)]
struct JointBoxes {
    joint: usize,
    boxes: FourBoxes,
    /// Infinity in each lane in which the joint moves nothing, and otherwise 0.
    absence: Vec4,
}

/// The box round some vertices that one joint moves in one child of a branch.
#[derive(Clone, Copy)]
struct MovedBox {
    joint: usize,
    lane: usize,
    min: Vec3A,
    max: Vec3A,
}

impl MovedBox {
    /// The box round several that have one joint.
    fn round(boxes: &[MovedBox]) -> MovedBox {
        let grow =
            |all: MovedBox, one: &MovedBox| MovedBox { min: all.min.min(one.min), max: all.max.max(one.max), ..all };
        boxes.iter().fold(boxes[0], grow)
    }
}

impl SkinTree {
    /// `joints_of` gives each joint that moves a vertex, with its weight.
    pub(super) fn new<J: Iterator<Item = (u16, f32)>>(
        triangles: &[[u32; 3]],
        positions: &[Vec3],
        joints_of: impl Fn(u32) -> J,
    ) -> SkinTree {
        let at_rest = TriangleTree::in_order(order_by_joint(triangles, positions, &joints_of), positions);
        let branches = at_rest.tree.branches();
        let mut joints_of_branches = vec![0..0; branches.len()];
        let mut joint_boxes = Vec::new();
        // For each of `joint_boxes`, the box round all its lanes.
        let mut whole_boxes: Vec<MovedBox> = Vec::new();
        let mut moved = Vec::new();
        for (index, branch) in branches.iter().enumerate().rev() {
            moved.clear();
            for (lane, child) in branch.children().iter().enumerate() {
                match *child {
                    Child::Branch(child) => {
                        let below = &whole_boxes[joints_of_branches[child as usize].clone()];
                        moved.extend(below.iter().map(|whole| MovedBox { lane, ..*whole }));
                    }
                    Child::Item(triangle) => {
                        for vertex in at_rest.triangles[triangle as usize] {
                            let point = positions[vertex as usize].into();
                            let of_no_joint = MovedBox { joint: NO_JOINT, lane, min: point, max: point };
                            let count = moved.len();
                            moved.extend(
                                joints_of(vertex).map(|(joint, _)| MovedBox { joint: joint.into(), ..of_no_joint }),
                            );
                            if moved.len() == count {
                                moved.push(of_no_joint);
                            }
                        }
                    }
                }
            }
            // The sort is stable, so each joint's lanes stay in order.
            moved.sort_by_key(|moved| moved.joint);
            let first = joint_boxes.len();
            for of_joint in moved.chunk_by(|a, b| a.joint == b.joint) {
                joint_boxes.push(JointBoxes::new(of_joint));
                whole_boxes.push(MovedBox::round(of_joint));
            }
            joints_of_branches[index] = first..joint_boxes.len();
        }
        SkinTree { at_rest, joints_of_branches, joint_boxes }
    }

    /// Each joint that moves a vertex.
    pub fn joints(&self) -> impl Iterator<Item = usize> {
        let of_root = self.joints_of_branches.first().cloned().unwrap_or_default();
        self.joint_boxes[of_root].iter().map(|boxes| boxes.joint)
    }

    /// Boxes that hold a branch's children as they are posed, but for rounding.
    ///
    /// `matrix_of` gives a joint's matrix, or that of the mesh's node for a joint that the skin lacks. `displacement`
    /// is the farthest that morphs move a vertex.
    #[inline]
    pub fn posed_boxes<'a>(
        &self,
        branch: usize,
        matrix_of: impl Fn(usize) -> &'a Affine3A,
        displacement: f32,
    ) -> FourBoxes {
        let mut mins = [Vec4::INFINITY; 3];
        let mut maxes = [Vec4::NEG_INFINITY; 3];
        for JointBoxes { joint, boxes, absence } in &self.joint_boxes[self.joints_of_branches[branch].clone()] {
            let Affine3A { matrix3, translation } = matrix_of(*joint);
            let stretch = matrix3.abs();
            let half_sizes = boxes.half_sizes.map(|half_size| half_size + displacement);
            for axis in 0..3 {
                let mut centre = Vec4::splat(translation[axis]);
                let mut half_size = -*absence;
                for (column, half_size_at_rest) in half_sizes.into_iter().enumerate() {
                    centre += boxes.centres[column] * matrix3.col(column)[axis];
                    half_size += half_size_at_rest * stretch.col(column)[axis];
                }
                mins[axis] = mins[axis].min(centre - half_size);
                maxes[axis] = maxes[axis].max(centre + half_size);
            }
        }
        FourBoxes {
            centres: std::array::from_fn(|axis| (mins[axis] + maxes[axis]) * 0.5),
            half_sizes: std::array::from_fn(|axis| (maxes[axis] - mins[axis]) * 0.5),
        }
    }
}

impl JointBoxes {
    /// From boxes that have one joint, sorted by lane.
    fn new(moved: &[MovedBox]) -> JointBoxes {
        let mut all = JointBoxes { joint: moved[0].joint, boxes: FourBoxes::default(), absence: Vec4::INFINITY };
        for in_lane in moved.chunk_by(|a, b| a.lane == b.lane) {
            let MovedBox { lane, min, max, .. } = MovedBox::round(in_lane);
            all.boxes.set(lane, min, max);
            all.absence[lane] = 0.0;
        }
        all
    }
}

#[derive(Clone, Copy)]
struct Triangle {
    corners: [u32; 3],
    /// Three times its middle, which sorts the same.
    middle: DVec3,
}

/// Triangles in an order that keeps neighbours near each other in any pose: by their strongest joint, and then by place.
fn order_by_joint<J: Iterator<Item = (u16, f32)>>(
    triangles: &[[u32; 3]],
    positions: &[Vec3],
    joints_of: impl Fn(u32) -> J,
) -> Vec<[u32; 3]> {
    let mut by_joint = BTreeMap::<Option<u16>, Vec<Triangle>>::new();
    for &corners in triangles {
        let weights = corners.iter().flat_map(|vertex| joints_of(*vertex));
        let strongest = weights.max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(joint, _)| joint);
        let middle = corners.iter().map(|vertex| positions[*vertex as usize].as_dvec3()).sum();
        by_joint.entry(strongest).or_default().push(Triangle { corners, middle });
    }
    let mut ordered = Vec::with_capacity(triangles.len());
    for of_joint in by_joint.values_mut().rev() {
        append_by_place(of_joint, &mut ordered);
    }
    ordered
}

/// Halves triangles across the axis along which they are most spread out, and so on within each half.
fn append_by_place(triangles: &mut [Triangle], ordered: &mut Vec<[u32; 3]>) {
    if triangles.len() <= UNSORTED_TRIANGLES {
        ordered.extend(triangles.iter().map(|triangle| triangle.corners));
        return;
    }
    let axis = Bounds::around(triangles.iter().map(|triangle| triangle.middle)).size().max_position();
    triangles.sort_by(|a, b| a.middle[axis].total_cmp(&b.middle[axis]));
    let (lower, upper) = triangles.split_at_mut(triangles.len() / 2);
    append_by_place(upper, ordered);
    append_by_place(lower, ordered);
}
