//! A tree of bounding spheres over a skinned or morphed mesh, which need not be posed to be searched.
//!
//! A posed vertex is a weighted mean of where its joints would each put it. So the triangles in a sphere at rest stay
//! within a sphere round that one's copies under their joints, and a search poses only what it comes near.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DVec3, Vec3};

use crate::engine::math::Bounds;

/// The most triangles in a branch that is not divided.
const LEAF_TRIANGLES: usize = 4;
/// Among a branch's joints, this stands for the mesh's own node, which moves the vertices that have no joint.
const NO_JOINT: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, Default)]
pub struct Sphere {
    pub centre: DVec3,
    pub radius: f64,
}

impl Sphere {
    /// A sphere that holds both, though not the smallest.
    fn enclosing(self, other: Sphere) -> Sphere {
        Sphere {
            centre: (self.centre + other.centre) / 2.0,
            radius: self.radius.max(other.radius) + self.centre.distance(other.centre) / 2.0,
        }
    }
}

/// Where a mesh's joints are, and its node.
pub struct MeshPose {
    pub joints: Vec<DAffine3>,
    pub place: DAffine3,
    /// For each joint and then for the node, no less than the most that it lengthens anything by.
    scales: Vec<f64>,
}

impl MeshPose {
    pub fn new(joints: Vec<DAffine3>, place: DAffine3) -> MeshPose {
        let scales = joints.iter().chain([&place]).map(greatest_scale).collect();
        MeshPose { joints, place, scales }
    }
}

/// An upper bound on the factor by which a transform M lengthens a vector. The square of that factor is the largest
/// eigenvalue of MᵀM, which is at most the largest sum of a row's absolute values.
fn greatest_scale(transform: &DAffine3) -> f64 {
    let row_sums = (transform.matrix3.transpose() * transform.matrix3).abs() * DVec3::ONE;
    row_sums.max_element().sqrt()
}

/// A mesh as it lies for a search.
pub struct PosedMesh<'a> {
    pub pose: &'a MeshPose,
    /// The farthest that its morphs move a vertex.
    pub morph_displacement: f64,
    /// What [`SphereTree::root_spheres`] gives for those two.
    pub root_spheres: &'a [Sphere],
}

#[derive(Debug, Default)]
pub struct SphereTree {
    branches: Vec<Branch>,
    /// One branch for each joint, with the triangles on which that joint has the greatest weight.
    roots: Vec<usize>,
    /// The branches' ranges point into these two lists.
    joints: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

#[derive(Debug)]
struct Branch {
    /// Round its triangles at rest.
    sphere: Sphere,
    /// The joints that move any of its vertices.
    joints: Range<usize>,
    triangles: Range<usize>,
    /// None for a leaf.
    children: Option<[usize; 2]>,
}

/// A branch that a search has yet to look into.
struct Candidate {
    branch: usize,
    /// How far along its way the search enters the branch's sphere.
    distance: f64,
}

impl SphereTree {
    /// `joints_of` gives each joint that moves a vertex, with its weight.
    pub(super) fn new<J: Iterator<Item = (u16, f32)>>(
        triangles: &[[u32; 3]],
        positions: &[Vec3],
        joints_of: impl Fn(u32) -> J,
    ) -> SphereTree {
        let mut by_joint = BTreeMap::<Option<u16>, Vec<[u32; 3]>>::new();
        for corners in triangles {
            let weights = corners.iter().flat_map(|vertex| joints_of(*vertex));
            let strongest = weights.max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(joint, _)| joint);
            by_joint.entry(strongest).or_default().push(*corners);
        }
        let mut tree = SphereTree::default();
        for triangles in by_joint.values_mut() {
            let root = tree.add_branch(triangles, positions, &joints_of);
            tree.roots.push(root);
        }
        tree
    }

    /// Adds a branch for some triangles, after the branches below it. Returns its index.
    fn add_branch<J: Iterator<Item = (u16, f32)>>(
        &mut self,
        triangles: &mut [[u32; 3]],
        positions: &[Vec3],
        joints_of: &impl Fn(u32) -> J,
    ) -> usize {
        let sphere = sphere_round(triangles, positions);
        let first_triangle = self.triangles.len();
        let mut joints = Vec::new();
        let mut children = None;
        if triangles.len() > LEAF_TRIANGLES {
            sort_along_longest_axis(triangles, positions);
            let (lower, upper) = triangles.split_at_mut(triangles.len() / 2);
            let halves = [self.add_branch(lower, positions, joints_of), self.add_branch(upper, positions, joints_of)];
            for half in halves {
                joints.extend_from_slice(&self.joints[self.branches[half].joints.clone()]);
            }
            children = Some(halves);
        } else {
            self.triangles.extend_from_slice(triangles);
            for vertex in triangles.as_flattened() {
                joints.extend(joints_of(*vertex).map(|(joint, _)| u32::from(joint)));
                if joints_of(*vertex).next().is_none() {
                    joints.push(NO_JOINT);
                }
            }
        }
        joints.sort();
        joints.dedup();

        let first_joint = self.joints.len();
        self.joints.extend(joints);
        self.branches.push(Branch {
            sphere,
            joints: first_joint..self.joints.len(),
            triangles: first_triangle..self.triangles.len(),
            children,
        });
        self.branches.len() - 1
    }

    /// A sphere round a branch's triangles as they are posed.
    fn posed_sphere(&self, branch: usize, pose: &MeshPose, morph_displacement: f64) -> Sphere {
        let branch = &self.branches[branch];
        let copies = self.joints[branch.joints.clone()].iter().map(|joint| {
            // A joint that the skin lacks is taken for the node, whose scale comes after the joints'.
            let joint = (*joint as usize).min(pose.joints.len());
            let transform = pose.joints.get(joint).unwrap_or(&pose.place);
            Sphere {
                centre: transform.transform_point3(branch.sphere.centre),
                radius: (branch.sphere.radius + morph_displacement) * pose.scales[joint],
            }
        });
        copies.reduce(Sphere::enclosing).unwrap_or_default()
    }

    /// Spheres that between them hold the whole mesh.
    pub fn root_spheres(&self, pose: &MeshPose, morph_displacement: f64) -> Vec<Sphere> {
        self.roots.iter().map(|root| self.posed_sphere(*root, pose, morph_displacement)).collect()
    }

    /// Visits the triangles that a cast may meet within the distance `limit`, the nearer ones first.
    ///
    /// `entry` says how far along its way the cast enters a sphere, if it does. `visit` returns the new limit.
    pub fn visit_triangles(
        &self,
        mesh: &PosedMesh,
        mut limit: f64,
        entry: impl Fn(Sphere) -> Option<f64>,
        mut visit: impl FnMut([u32; 3]) -> f64,
    ) {
        // The nearest is on top.
        let mut stack = Vec::new();
        for (root, sphere) in self.roots.iter().zip(mesh.root_spheres) {
            if let Some(distance) = entry(*sphere) {
                stack.push(Candidate { branch: *root, distance });
            }
        }
        stack.sort_by(|a, b| b.distance.total_cmp(&a.distance));

        let candidate_for = |branch: usize| {
            let sphere = self.posed_sphere(branch, mesh.pose, mesh.morph_displacement);
            Candidate { branch, distance: entry(sphere).unwrap_or(f64::INFINITY) }
        };
        while let Some(candidate) = stack.pop() {
            if candidate.distance >= limit {
                continue;
            }
            let branch = &self.branches[candidate.branch];
            if let Some([first, second]) = branch.children {
                let first = candidate_for(first);
                let second = candidate_for(second);
                stack.extend(if first.distance < second.distance { [second, first] } else { [first, second] });
            } else {
                for corners in &self.triangles[branch.triangles.clone()] {
                    limit = visit(*corners);
                }
            }
        }
    }
}

fn sphere_round(triangles: &[[u32; 3]], positions: &[Vec3]) -> Sphere {
    let corners = || triangles.as_flattened().iter().map(|vertex| positions[*vertex as usize].as_dvec3());
    let centre = Bounds::around(corners()).centre();
    let radius = corners().map(|corner| corner.distance_squared(centre)).fold(0.0, f64::max).sqrt();
    Sphere { centre, radius }
}

/// Sorts triangles along the axis on which their middles are most spread out.
fn sort_along_longest_axis(triangles: &mut [[u32; 3]], positions: &[Vec3]) {
    // Three times the middle, which sorts the same.
    let middle =
        |corners: &[u32; 3]| corners.iter().map(|vertex| positions[*vertex as usize].as_dvec3()).sum::<DVec3>();
    let axis = Bounds::around(triangles.iter().map(middle)).size().max_position();
    triangles.sort_by(|a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
}
