//! One shape, or one part of a model, as it lies in the world, and the search for its triangles near a cast.

use std::cell::OnceCell;

use glam::{DAffine3, DVec3};
use parry3d_f64::shape::Triangle;

use super::probe::Probe;
use super::skin::SkinPose;
use super::sweep::{LocalSpace, Sweep};
use crate::engine::math::Bounds;
use crate::engine::math::box_tree::FourBoxes;
use crate::engine::scene::convex::{Contact, Convex};
use crate::engine::scene::{Node, Part, Scene};
use crate::engine::value::NodeId;

/// What testing one branch of a mesh's tree, and one triangle, costs the script's budget, in Lua instructions.
const BRANCH_COST: usize = 5;
const TRIANGLE_COST: usize = 20;
/// Metres of room round a shape. parry finds a sphere's contact by iteration, and may stop a little short.
const SHAPE_MARGIN: f64 = 0.01;

/// The limit that ends a search.
pub const STOP: f64 = -1.0;

/// A triangle's place among a part's: the number of its mesh, and its place in that mesh's tree.
type Rank = (usize, usize);

/// It serves until the node changes. A rigid mesh is searched in the node's own space, and a deformed one in the world.
pub struct Solid {
    pub id: NodeId,
    /// The mask of its layer.
    pub layers: u32,
    /// In the world.
    pub bounds: Bounds,
    /// The node's world matrix.
    pub place: DAffine3,
    own_space: OnceCell<Option<LocalSpace>>,
    /// None if no mesh is searched in the world.
    skin: Option<Box<SkinPose>>,
}

impl Solid {
    pub fn new(scene: &Scene, id: NodeId, node: &Node, layer: u8) -> Solid {
        let place = scene.world_matrix(id);
        let own_space = OnceCell::new();
        let mut solid = Solid { id, layers: 1 << layer, bounds: Bounds::EMPTY, place, own_space, skin: None };
        if let Some(shape) = node.shape() {
            solid.bounds = shape.bounds().transformed(&place).grown(SHAPE_MARGIN);
        } else if let Some(part) = &node.part {
            solid.pose_meshes(scene, part);
        }
        solid
    }

    /// Whether either would serve for the other. It says no for any that is deformed.
    pub fn is_surely_like(&self, other: &Solid) -> bool {
        let is_rigid = self.skin.is_none() && other.skin.is_none();
        is_rigid
            && (self.id, self.layers, self.bounds, self.place) == (other.id, other.layers, other.bounds, other.place)
    }

    /// None if the node is scaled flat.
    fn own_space(&self) -> Option<&LocalSpace> {
        self.own_space.get_or_init(|| LocalSpace::new(&self.place)).as_ref()
    }

    fn pose_meshes(&mut self, scene: &Scene, part: &Part) {
        let is_flat = self.own_space().is_none();
        let may_deform = part.source().skin.is_some() || part.weights.iter().any(|weight| *weight != 0.0);
        self.skin = (may_deform || is_flat).then(|| Box::new(SkinPose::new(scene, part, &self.place)));
        for (number, mesh) in part.source().mesh.iter().enumerate() {
            let bounds = match &mut self.skin {
                Some(skin) if is_flat || mesh.deforms(&skin.joints, &part.weights) => {
                    skin.pose_root(number, mesh, &part.weights)
                }
                _ => mesh.bounds().transformed(&self.place),
            };
            self.bounds = self.bounds.union(bounds);
        }
    }

    /// The node's shape, unless it has none or the sweep surely misses it within `limit` metres.
    pub fn shape_near(&self, scene: &Scene, sweep: &Sweep, limit: f64) -> Option<Convex> {
        let shape = scene[self.id].shape()?;
        let meets_own_box = |space: &LocalSpace| sweep.grown(SHAPE_MARGIN).within(space).meets(&shape.bounds(), limit);
        self.own_space().is_none_or(meets_own_box).then(|| Convex::new(shape, self.place))
    }

    /// Where a probe, whose sweep this is, first meets it. A contact beyond `limit` metres may be left out.
    pub fn first_contact(&self, scene: &Scene, probe: &Probe, sweep: &Sweep, limit: f64) -> Option<Contact> {
        match self.shape_near(scene, sweep, limit) {
            Some(shape) => probe.against_shape(&shape),
            None => self
                .nearest_triangle(scene, &sweep.only_ahead(), limit, |face, limit| probe.against_triangle(face, limit)),
        }
    }

    /// The nearest of the contacts that `contact_with` finds within a limit. Of two as near, the earlier triangle's.
    pub fn nearest_triangle(
        &self,
        scene: &Scene,
        sweep: &Sweep,
        limit: f64,
        contact_with: impl Fn(&Triangle, f64) -> Option<Contact>,
    ) -> Option<Contact> {
        let mut nearest: Option<(Contact, Rank)> = None;
        self.visit_triangles(scene, sweep, limit, |face, rank, limit| {
            if let Some(contact) = contact_with(face, *limit)
                && nearest.is_none_or(|(other, other_rank)| (contact.distance, rank) < (other.distance, other_rank))
            {
                nearest = Some((contact, rank));
                *limit = if contact.distance > 0.0 { contact.distance } else { STOP };
            }
        });
        nearest.map(|(contact, _)| contact)
    }

    /// Whether any of the triangles that the sweep may meet within `reach` metres passes a test.
    pub fn is_any_triangle(
        &self,
        scene: &Scene,
        sweep: &Sweep,
        reach: f64,
        passes: impl Fn(&Triangle) -> bool,
    ) -> bool {
        let mut is_found = false;
        self.visit_triangles(scene, sweep, reach, |face, _, limit| {
            if passes(face) {
                is_found = true;
                *limit = STOP;
            }
        });
        is_found
    }

    /// Visits the triangles that the sweep may meet within `limit` metres, as posed in the world.
    ///
    /// `visit` may lower the limit. Triangles that the sweep touches from the start come in order of rank.
    fn visit_triangles(
        &self,
        scene: &Scene,
        sweep: &Sweep,
        mut limit: f64,
        mut visit: impl FnMut(&Triangle, Rank, &mut f64),
    ) {
        let Some(part) = &scene[self.id].part else { return };
        for (number, mesh) in part.source().mesh.iter().enumerate() {
            let mut visit_corners = |[a, b, c]: [DVec3; 3], triangle: usize, limit: &mut f64| {
                scene.work.charge_budget(TRIANGLE_COST);
                let has_area = (b - a).cross(c - a).length_squared().is_normal();
                if has_area {
                    visit(&Triangle::new(a, b, c), (number, triangle), limit);
                }
            };
            if let Some(skin) = &self.skin
                && let Some(posed) = &skin.meshes[number]
            {
                let skin_tree = mesh.skin_tree();
                let sweep = sweep.grown(skin.rounding()).in_single_precision(&skin.region);
                let entries = |branch: usize, _: &FourBoxes, limit: f32| {
                    scene.work.charge_budget(BRANCH_COST);
                    sweep.entries(&skin.boxes_of(posed, skin_tree, branch), limit)
                };
                let in_world = |corner: u32| mesh.posed_position(corner, &self.place, &skin.joints, &part.weights);
                skin_tree.at_rest.tree.search(&mut limit, entries, |triangle, limit| {
                    visit_corners(skin_tree.at_rest.triangles[triangle].map(in_world), triangle, limit);
                });
            } else if let Some(own_space) = self.own_space() {
                let local_sweep = sweep.within(own_space);
                if !local_sweep.meets(&mesh.bounds(), limit) {
                    continue;
                }
                let rigid = mesh.triangle_tree();
                let local_sweep = local_sweep.in_single_precision(rigid.tree.region());
                let entries = |_, boxes: &FourBoxes, limit: f32| {
                    scene.work.charge_budget(BRANCH_COST);
                    local_sweep.entries(boxes, limit)
                };
                let in_world = |corner: u32| self.place.transform_point3(mesh.positions[corner as usize].into());
                rigid.tree.search(&mut limit, entries, |triangle, limit| {
                    visit_corners(rigid.triangles[triangle].map(in_world), triangle, limit);
                });
            }
        }
    }
}
