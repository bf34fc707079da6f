//! What a node remembers of its last move, so that a frame can lie between two ticks, and never within a jump.

use glam::{DVec3, Vec3};

use super::{Node, Scene};
use crate::engine::math::Pose;
use crate::engine::value::{NodeId, Target};

/// In a tick in which any node jumps, another that moves more than this many metres is taken to have jumped with it.
const JUMP_ALONG_DISTANCE: f64 = 1.0;
/// A node is moving steadily if its move in a tick is at most this many times its move in the last.
const STEADY_RATIO: f32 = 2.0;
/// A squared move that is this small is only rounding.
const NEGLIGIBLE_MOVE: f32 = 1e-12;

/// The size of a move, as three squares: of the metres, of the change of the quaternion, and of the change of scale.
fn squared_move(from: &Pose, to: &Pose) -> Vec3 {
    let shift = from.position.distance_squared(to.position);
    let turn = 2.0 * (1.0 - from.rotation.dot(to.rotation).abs());
    let growth = from.scale.distance_squared(to.scale);
    DVec3::new(shift, turn, growth).as_vec3()
}

/// A node's exact local pose at a share of the present tick.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KnownPose {
    node: NodeId,
    share: f64,
    pose: Pose,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Motion {
    /// The epoch in which the node last moved.
    move_epoch: u64,
    /// Its local pose before that move. None if it was made, given another parent or made to jump in that epoch.
    previous_pose: Option<Pose>,
    /// The share of that tick at which it had the previous pose. It is 0 unless the tick has a cut, and 1 for a node
    /// that was placed for the cut.
    previous_share: f64,
    /// Its [`squared_move`] in the tick before that one.
    earlier_move: Vec3,
    /// The epoch of its last jump, or 0.
    jump_epoch: u64,
    /// Counts its teleports, so that whatever trails it can tell that there has been one.
    teleports: u32,
}

impl Motion {
    /// Makes the present pose hold for the whole of this epoch's tick.
    pub(super) fn forget_previous_pose(&mut self, epoch: u64) {
        self.move_epoch = epoch;
        self.previous_pose = None;
    }

    /// Remembers the pose from which the node is about to make its first move of this epoch.
    #[inline]
    fn begin_move(&mut self, epoch: u64, pose: &Pose) {
        self.earlier_move = match &self.previous_pose {
            Some(previous) if self.move_epoch + 1 == epoch => squared_move(previous, pose),
            _ => Vec3::ZERO,
        };
        self.move_epoch = epoch;
        self.previous_pose = Some(*pose);
        self.previous_share = 0.0;
    }

    /// Whether the move to `pose` in this epoch is much larger than the node's move in the tick before.
    fn is_sudden(&self, epoch: u64, pose: &Pose) -> bool {
        let largest_steady = STEADY_RATIO * STEADY_RATIO * self.earlier_move + NEGLIGIBLE_MOVE;
        self.move_epoch == epoch
            && self.previous_pose.is_some_and(|previous| squared_move(&previous, pose).cmpgt(largest_steady).any())
    }
}

impl Scene {
    pub fn begin_tick(&mut self) {
        self.epoch += 1;
        self.known_poses.clear();
    }

    /// The count of ticks that have begun. It is 0 while the top level runs.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The node's local pose, for changing.
    #[inline]
    pub fn pose_mut(&mut self, id: NodeId) -> &mut Pose {
        let epoch = self.epoch;
        let node = self.node_mut(id);
        if node.motion.move_epoch != epoch {
            node.motion.begin_move(epoch, &node.local);
        }
        &mut node.local
    }

    /// Makes the node's present pose hold for the whole of this tick.
    pub fn forget_previous_pose(&mut self, id: NodeId) {
        let epoch = self.epoch;
        self.node_mut(id).motion.forget_previous_pose(epoch);
    }

    /// Declares that the node's move in this tick is a jump, so that no frame shows it on its way.
    pub fn mark_jump(&mut self, id: NodeId) {
        let epoch = self.epoch;
        let motion = &mut self.node_mut(id).motion;
        motion.forget_previous_pose(epoch);
        motion.jump_epoch = epoch;
        self.last_jump_epoch = epoch;
    }

    /// Declares a jump that nothing trails either: damped rigs and aims go along at once.
    pub fn mark_teleport(&mut self, id: NodeId) {
        self.mark_jump(id);
        let motion = &mut self.node_mut(id).motion;
        motion.teleports = motion.teleports.wrapping_add(1);
    }

    /// Whether the node, or one above it, has jumped in this tick.
    pub fn has_jumped(&self, id: NodeId) -> bool {
        self.has_any_jumped() && self.lineage(id).any(|node| node.motion.jump_epoch == self.epoch)
    }

    /// Whether any node has jumped in this tick.
    pub fn has_any_jumped(&self) -> bool {
        self.last_jump_epoch == self.epoch
    }

    /// Whether any node has jumped in this tick or in the last.
    pub fn has_any_jumped_lately(&self) -> bool {
        self.last_jump_epoch + 1 >= self.epoch
    }

    /// Declares that the node's present pose is the one that it has at a share of this tick.
    pub fn note_pose(&mut self, id: NodeId, share: f64) {
        if let Some(node) = self.get(id) {
            self.known_poses.push(KnownPose { node: id, share, pose: node.local });
        }
    }

    /// Ends a tick. A script puts its actors on their marks as it cuts. So in a tick with a cut, a node is shown on its
    /// way only if it was moving already, or has a known pose.
    pub fn end_tick(&mut self, has_cut: bool) {
        let known_poses = std::mem::take(&mut self.known_poses);
        if !has_cut {
            return;
        }
        let epoch = self.epoch;
        let moved_suddenly = self.iter().filter(|(_, node)| node.motion.is_sudden(epoch, &node.local));
        let placed_for_cut: Vec<NodeId> = moved_suddenly.map(|(id, _)| id).collect();
        for id in placed_for_cut {
            self.node_mut(id).motion.previous_share = 1.0;
        }
        let has_moved_without_jump = |node: &Node| node.motion.move_epoch == epoch && node.motion.jump_epoch != epoch;
        for KnownPose { node, share, pose } in known_poses {
            if self.get(node).is_some_and(has_moved_without_jump) {
                let motion = &mut self.node_mut(node).motion;
                motion.previous_pose = Some(pose);
                motion.previous_share = share;
            }
        }
    }

    /// Whether the node has come to its present pose at once in this tick, and not by moving there.
    pub fn was_placed_at_once(&self, id: NodeId) -> bool {
        let motion = &self[id].motion;
        motion.move_epoch == self.epoch && (motion.previous_pose.is_none() || motion.previous_share == 1.0)
    }

    /// Whether the node, or one above it, has moved since the top level.
    pub fn has_ever_moved(&self, id: NodeId) -> bool {
        self.lineage(id).any(|node| node.motion.previous_pose.is_some() || node.motion.jump_epoch > 0)
    }

    /// A number that changes whenever the target, or anything above it, is teleported.
    pub fn teleports(&self, target: Option<Target>) -> u32 {
        let Some(Target::Node(id)) = target else { return 0 };
        self.lineage(id).fold(0, |sum, node| sum.wrapping_add(node.motion.teleports))
    }

    /// A node's local pose, `share` of the way from the last tick to this one.
    #[inline]
    pub fn local_between(&self, node: &Node, share: f64) -> Pose {
        let start = node.motion.previous_share;
        if share == 1.0 || node.motion.move_epoch != self.epoch || (start == 1.0 && share > 0.0) {
            return node.local;
        }
        let Some(previous) = &node.motion.previous_pose else { return node.local };
        // A script may copy a teleported node's position to another node, and nothing declares that a jump.
        if self.has_any_jumped() && previous.position.distance(node.local.position) > JUMP_ALONG_DISTANCE {
            return node.local;
        }
        let share_of_move = if share > start { (share - start) / (1.0 - start) } else { 0.0 };
        previous.lerp(&node.local, share_of_move)
    }
}
