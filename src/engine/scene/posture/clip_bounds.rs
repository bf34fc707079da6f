//! Boxes that hold a model's meshes throughout its present clips, so that a cast which misses them poses nothing.

use std::rc::Rc;

use super::head_turn::turned_bones;
use super::posed_model::PosedModel;
use super::{ClipLayer, Posture};
use crate::engine::assets::{MeshPiece, Model, PoseRange, RotationRange};
use crate::engine::math::Bounds;
use crate::engine::scene::clip_layer::AnimatedTracks;
use crate::engine::scene::tree::VISIT_COST;
use crate::engine::scene::{ModelBody, Scene};
use crate::engine::value::NodeId;

/// A model keeps the boxes of this many mixes of clips. An actor goes to and fro between a few, and their fades.
const KEPT_MIXES: usize = 12;
/// A box is grown by this share of its farthest coordinate, for rounding.
const ROUNDING_SHARE: f64 = 1e-6;
/// What taking one piece of a mesh from a part's space to its parent's costs the script's budget, in Lua instructions.
const CARRY_COST: usize = 10;

/// The boxes that have been worked out for one model, newest first.
pub(super) type RecentBounds = Vec<(Freedom, Rc<[Bounds]>)>;

/// All that decides how far a model's parts can move.
#[derive(Clone)]
pub(super) struct Freedom {
    /// Their times do not count.
    layers: Rc<[ClipLayer]>,
    /// The indices of the parts that something else turns, such as a gaze or a reach.
    turned_parts: Vec<usize>,
}

/// What was last found for a model. It holds until a part is changed, or the layers no longer [`move_alike`].
#[derive(Clone)]
pub(super) struct KnownBounds {
    is_head_turned: bool,
    bounds: Option<Rc<[Bounds]>>,
    /// The parts that have morphs.
    morphed: Rc<[NodeId]>,
}

/// Whether two lists of layers give each part the same range of poses.
#[inline]
pub(super) fn move_alike(a: &[ClipLayer], b: &[ClipLayer]) -> bool {
    a.len() == b.len()
        && a.iter().zip(b).all(|(a, b)| a.has_clips_of(b) && a.travel == b.travel)
        && shows_rest_pose(a) == shows_rest_pose(b)
}

fn shows_rest_pose(layers: &[ClipLayer]) -> bool {
    layers.first().is_none_or(|oldest| oldest.faded_in != 1.0) || layers.iter().any(|layer| layer.weight != 1.0)
}

fn range_of_part(asset: &Model, layers: &[ClipLayer], index: usize) -> PoseRange {
    let rest = PoseRange::of(&asset.nodes[index].pose);
    let in_clips = layers.iter().map(|layer| layer.pose_range(index));
    in_clips.chain(shows_rest_pose(layers).then_some(rest)).reduce(PoseRange::union).unwrap_or(rest)
}

impl Scene {
    /// For each of a model's parts, a box in the model's space that holds its mesh. The list is the same one for as long
    /// as only the clips' times change.
    ///
    /// None for a model that has no posture, and for one that a script has moved a part of, or taken apart.
    pub(in crate::engine::scene) fn clip_bounds(&self, model: NodeId) -> Option<Rc<[Bounds]>> {
        let mut posed = PosedModel::of(self, model)?;
        let body = posed.body;
        let posture = body.postures.present();
        let is_head_turned = posture.head_turn.is_some();
        if posture.layers.is_empty() && !is_head_turned {
            return None;
        }
        posed.cache.clip_bounds.take_if(|known| known.is_head_turned != is_head_turned);
        let known = posed.cache.clip_bounds.get_or_insert_with(|| {
            let morphed = body.parts.iter().zip(&body.asset.nodes).filter(|(_, source)| !source.weights.is_empty());
            KnownBounds {
                is_head_turned,
                bounds: self.freedom(model, body, posture).and_then(|freedom| self.bounds_for(body, freedom)),
                morphed: morphed.map(|(id, _)| *id).collect(),
            }
        });
        let mut weights = known.morphed.iter().filter_map(|id| self.get(*id)?.part.as_ref()).flat_map(|it| &it.weights);
        if weights.any(|weight| weight.abs() > MeshPiece::MAX_MORPH_WEIGHT) {
            return None;
        }
        known.bounds.clone()
    }

    /// None if a part is not where the file has it in the tree, or has a position or a scale that no clip gives it.
    fn freedom(&self, model: NodeId, body: &ModelBody, posture: &Posture) -> Option<Freedom> {
        self.work.charge_budget(VISIT_COST * body.parts.len());
        let mut turned_parts: Vec<usize> = turned_bones(&body.asset).filter(|_| posture.head_turn.is_some()).collect();
        for (index, (id, source)) in body.parts.iter().zip(&body.asset.nodes).enumerate() {
            let node = self.get(*id).filter(|node| node.parent == Some(body.parent_in_file(model, source)))?;
            let is_stored = posture.stored_parts.binary_search(&index).is_ok();
            if !is_stored && node.local == source.pose {
                continue;
            }
            let animated =
                if is_stored { AnimatedTracks::default() } else { AnimatedTracks::of(&posture.layers, index) };
            if !is_stored && animated.choose(&source.pose, &node.local) == source.pose {
                continue;
            }
            let range = range_of_part(&body.asset, &posture.layers, index);
            let pose = animated.choose(&range.centre(), &node.local);
            if !range.holds_position_and_scale(&pose) {
                return None;
            }
            if !range.rotation.holds(pose.rotation) {
                turned_parts.push(index);
            }
        }
        turned_parts.sort();
        turned_parts.dedup();
        Some(Freedom { layers: posture.layers.clone(), turned_parts })
    }

    /// None if a box overflows.
    fn bounds_for(&self, body: &ModelBody, freedom: Freedom) -> Option<Rc<[Bounds]>> {
        let mut recent = body.postures.recent_bounds.borrow_mut();
        let is_same =
            |known: &Freedom| move_alike(&known.layers, &freedom.layers) && known.turned_parts == freedom.turned_parts;
        let entry = match recent.iter().position(|(known, _)| is_same(known)) {
            Some(place) => recent.remove(place),
            None => {
                let bounds = self.find_bounds(&body.asset, &freedom)?;
                (freedom, bounds)
            }
        };
        recent.truncate(KEPT_MIXES - 1);
        recent.insert(0, entry);
        Some(recent[0].1.clone())
    }

    fn find_bounds(&self, asset: &Model, freedom: &Freedom) -> Option<Rc<[Bounds]>> {
        let mut ranges: Vec<PoseRange> =
            (0..asset.nodes.len()).map(|index| range_of_part(asset, &freedom.layers, index)).collect();
        for &index in &freedom.turned_parts {
            ranges[index].rotation = RotationRange::FREE;
        }
        let mut boxes = vec![Bounds::EMPTY; asset.nodes.len()];
        for piece in asset.mesh_pieces() {
            let mut points = piece.points;
            for index in asset.lineage(piece.moved_by) {
                self.work.charge_budget(CARRY_COST);
                points = ranges[index].carry(&points);
            }
            let bounds = points.bounds();
            if bounds.is_empty() {
                return None;
            }
            let margin = ROUNDING_SHARE * bounds.min.abs().max(bounds.max.abs()).max_element();
            boxes[piece.mesh] = boxes[piece.mesh].union(bounds.grown(margin));
        }
        Some(boxes.into())
    }
}
