//! How much room surfaces take, as they are posed.

use glam::DAffine3;

use super::{Node, Part, Scene};
use crate::engine::math::Bounds;
use crate::engine::value::NodeId;

impl Scene {
    /// The joints that move a part's mesh, each placed by `place`. Empty if it has no skin.
    pub fn joints(&self, part: &Part, mut place: impl FnMut(NodeId) -> DAffine3) -> Vec<DAffine3> {
        let Some(model) = self.get(part.model).and_then(Node::model) else { return Vec::new() };
        part.asset.joint_matrices(part.source(), |joint| place(model.parts[joint]))
    }

    /// The node's own surface, as posed in the world. A loose box skips visiting the vertices of a rigid mesh.
    pub(super) fn surface_bounds(&self, id: NodeId, loose: bool) -> Bounds {
        let node = &self[id];
        if let Some(shape) = node.shape() {
            return if loose {
                shape.bounds().transformed(&self.place(id))
            } else {
                super::convex::bounds(shape, self.place(id))
            };
        }
        let Some(part) = node.part.as_ref().filter(|_| node.has_surface()) else { return Bounds::EMPTY };
        let place = self.place(id);
        let joints = self.joints(part, |joint| self.place(joint));
        let each = part.source().mesh.iter().map(|primitive| {
            if loose && !primitive.deforms(&joints, &part.weights) {
                primitive.bounds().transformed(&place)
            } else {
                self.work.charge_budget(4 * primitive.positions.len());
                primitive.posed_bounds(&place, &joints, &part.weights)
            }
        });
        each.fold(Bounds::EMPTY, Bounds::union)
    }

    /// A box that surely holds the node's surface, `share` of the way from the last tick to this one. A skinned mesh
    /// is not posed for this: its joints' reach will do.
    pub fn swept_bounds(&self, id: NodeId, share: f64) -> Bounds {
        let Some(node) = self.get(id).filter(|node| node.has_surface()) else { return Bounds::EMPTY };
        let place = self.place_between(id, share);
        let Some(part) = &node.part else {
            return node.shape().map_or(Bounds::EMPTY, |it| it.bounds().transformed(&place));
        };
        let rest =
            part.source().mesh.iter().map(|mesh| mesh.morphed_bounds(&part.weights)).fold(Bounds::EMPTY, Bounds::union);
        let places = self.joints(part, |joint| self.place_between(joint, share)).into_iter().chain([place]);
        places.map(|place| rest.transformed(&place)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Everything that shows.
    pub fn visible_bounds(&self) -> Bounds {
        let showing = self.iter().filter(|(id, node)| node.has_surface() && self.is_visible(*id));
        showing.map(|(id, _)| self.surface_bounds(id, true)).fold(Bounds::EMPTY, Bounds::union)
    }
}
