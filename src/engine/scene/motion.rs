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
#[inline]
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
    /// The share of that tick at which it had the previous pose. It is 0 unless the tick has a cut.
    previous_share: f64,
    /// Its [`squared_move`] in the tick before that one.
    earlier_move: Vec3,
    /// The epoch of its last jump, or 0.
    jump_epoch: u64,
    /// Counts its teleports, so that whatever trails it can tell that there has been one.
    teleports: u32,
}

impl Motion {
    /// Leaves only the count of teleports.
    pub(super) fn forget_moves(&mut self) {
        *self = Motion { teleports: self.teleports, ..Motion::default() };
    }

    /// Makes the present pose hold for the whole of this epoch's tick.
    pub(super) fn forget_previous_pose(&mut self, epoch: u64) {
        self.move_epoch = epoch;
        self.previous_pose = None;
    }

    /// The [`squared_move`] of the tick before this epoch's, which took the node to its `previous` pose. None if no move
    /// was begun in either tick.
    #[inline]
    fn recorded_earlier_move(&self, epoch: u64, previous: &Pose) -> Option<Vec3> {
        if self.move_epoch == epoch {
            Some(self.earlier_move)
        } else if self.move_epoch + 1 == epoch {
            Some(self.previous_pose.as_ref().map_or(Vec3::ZERO, |earlier| squared_move(earlier, previous)))
        } else {
            None
        }
    }

    /// Remembers the pose from which the node is about to make its first move of this epoch.
    #[inline]
    fn begin_move(&mut self, epoch: u64, previous: &Pose, earlier_move: Vec3) {
        self.move_epoch = epoch;
        self.previous_pose = Some(*previous);
        self.previous_share = 0.0;
        self.earlier_move = earlier_move;
    }
}

impl Scene {
    pub fn begin_tick(&mut self) {
        self.epoch += 1;
        self.has_cut = false;
        self.known_poses.clear();
    }

    /// The count of ticks that have begun. It is 0 while the top level runs.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The node's pose relative to its parent.
    #[inline]
    pub fn local(&self, id: NodeId) -> Pose {
        self.local_of(&self[id])
    }

    #[inline]
    pub(super) fn local_of(&self, node: &Node) -> Pose {
        self.local_unless_moved(node, 0)
    }

    /// A node's local pose at the end of the tick that was `ticks_ago`, given that it has begun no move since.
    #[inline]
    fn local_unless_moved(&self, node: &Node, ticks_ago: usize) -> Pose {
        match &node.part {
            Some(part) => self.pose_by_posture(node, part, ticks_ago),
            None => node.local,
        }
    }

    /// The node's local pose, for changing.
    #[inline]
    pub fn pose_mut(&mut self, id: NodeId) -> &mut Pose {
        if !self[id].is_plain_root() {
            self.store_pose(id);
            self.forget_measures_above(id);
        }
        let epoch = self.epoch;
        let Node { motion, local, .. } = self.node_mut_unmeasured(id);
        if motion.move_epoch != epoch {
            let earlier_move = motion.recorded_earlier_move(epoch, local).unwrap_or_default();
            motion.begin_move(epoch, local, earlier_move);
        }
        local
    }

    /// Has a part's node remember how its model's posture has moved it, unless it has begun a move in this epoch.
    pub(super) fn store_motion(&mut self, id: NodeId) {
        let epoch = self.epoch;
        let node = &self[id];
        if node.motion.move_epoch != epoch {
            let previous = self.local_unless_moved(node, 1);
            let earlier_move = self.earlier_move(node, &previous);
            self.node_mut_unmeasured(id).motion.begin_move(epoch, &previous, earlier_move);
        }
    }

    /// The [`squared_move`] of the last tick, which took a node to its `previous` pose.
    fn earlier_move(&self, node: &Node, previous: &Pose) -> Vec3 {
        let recorded = node.motion.recorded_earlier_move(self.epoch, previous);
        recorded.unwrap_or_else(|| squared_move(&self.local_unless_moved(node, 2), previous))
    }

    /// Makes the node's present pose hold for the whole of this tick.
    pub fn forget_previous_pose(&mut self, id: NodeId) {
        self.store_pose(id);
        let epoch = self.epoch;
        self.node_mut_unmeasured(id).motion.forget_previous_pose(epoch);
    }

    /// Declares that the node's move in this tick is a jump, so that no frame shows it on its way.
    pub fn mark_jump(&mut self, id: NodeId) {
        self.forget_previous_pose(id);
        self.last_jump_epoch = self.epoch;
        self.node_mut_unmeasured(id).motion.jump_epoch = self.epoch;
    }

    /// Declares a jump that nothing trails either: damped rigs and aims go along at once.
    pub fn mark_teleport(&mut self, id: NodeId) {
        self.has_any_ever_teleported = true;
        self.mark_jump(id);
        let motion = &mut self.node_mut_unmeasured(id).motion;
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

    pub fn has_any_ever_teleported(&self) -> bool {
        self.has_any_ever_teleported
    }

    /// Whether any node has jumped in this tick or in the last.
    pub fn has_any_jumped_lately(&self) -> bool {
        self.last_jump_epoch + 1 >= self.epoch
    }

    /// Declares that the node's present pose is the one that it has at a share of this tick.
    pub fn note_pose(&mut self, id: NodeId, share: f64) {
        if let Some(node) = self.get(id) {
            self.known_poses.push(KnownPose { node: id, share, pose: self.local_of(node) });
        }
    }

    /// Ends a tick. A script puts its actors on their marks as it cuts. So in a tick with a cut, a node is shown on its
    /// way only if it was moving already, or has a known pose.
    pub fn end_tick(&mut self, has_cut: bool) {
        let known_poses = std::mem::take(&mut self.known_poses);
        self.has_cut = has_cut;
        if !has_cut {
            return;
        }
        let epoch = self.epoch;
        let has_moved_without_jump = |node: &Node| node.motion.move_epoch == epoch && node.motion.jump_epoch != epoch;
        for KnownPose { node, share, pose } in known_poses {
            if self.get(node).is_some_and(has_moved_without_jump) {
                self.store_pose(node);
                let motion = &mut self.node_mut_unmeasured(node).motion;
                motion.previous_pose = Some(pose);
                motion.previous_share = share;
            }
        }
    }

    /// Whether the node has come to its present pose at once in this tick, and not by moving there.
    pub fn was_placed_at_once(&self, id: NodeId) -> bool {
        let node = &self[id];
        match self.previous_pose(node) {
            Some(previous) => self.start_of_move(node, &previous) == 1.0,
            None => node.motion.move_epoch == self.epoch,
        }
    }

    /// Whether the node, or one above it, has moved since the top level.
    pub fn has_ever_moved(&self, id: NodeId) -> bool {
        let has_own_move = |node: &Node| node.motion.previous_pose.is_some() || node.motion.jump_epoch > 0;
        self.lineage(id).any(|node| has_own_move(node) || self.is_moved_by_posture(node))
    }

    /// A number that changes whenever the target, or anything above it, is teleported.
    pub fn teleports(&self, target: Option<Target>) -> u32 {
        let Some(Target::Node(id)) = target else { return 0 };
        self.lineage(id).fold(0, |sum, node| sum.wrapping_add(node.motion.teleports))
    }

    /// The local pose from which a node has moved in this tick. None if it has not moved, or has jumped.
    #[inline]
    fn previous_pose(&self, node: &Node) -> Option<Pose> {
        if node.motion.move_epoch == self.epoch {
            return node.motion.previous_pose;
        }
        let part = node.part.as_ref().filter(|part| self.has_new_posture(part))?;
        Some(self.pose_by_posture(node, part, 1))
    }

    /// The share of this tick at which a node left its `previous` pose. It is 1 for a node that was placed for a cut.
    fn start_of_move(&self, node: &Node, previous: &Pose) -> f64 {
        if !self.has_cut {
            return 0.0;
        }
        if node.motion.move_epoch == self.epoch && node.motion.previous_share > 0.0 {
            return node.motion.previous_share;
        }
        let largest_steady = STEADY_RATIO * STEADY_RATIO * self.earlier_move(node, previous) + NEGLIGIBLE_MOVE;
        let is_sudden = squared_move(previous, &self.local_of(node)).cmpgt(largest_steady).any();
        if is_sudden { 1.0 } else { 0.0 }
    }

    /// A node's local pose, `share` of the way from the last tick to this one.
    #[inline]
    pub fn local_between(&self, node: &Node, share: f64) -> Pose {
        let local = self.local_of(node);
        if share == 1.0 {
            return local;
        }
        match self.previous_pose(node) {
            Some(previous) if previous != local => self.pose_on_the_way(node, &previous, &local, share),
            _ => local,
        }
    }

    fn pose_on_the_way(&self, node: &Node, previous: &Pose, local: &Pose, share: f64) -> Pose {
        let start = self.start_of_move(node, previous);
        // A script may copy a teleported node's position to another node, and nothing declares that a jump.
        let has_jumped_along =
            self.has_any_jumped() && previous.position.distance(local.position) > JUMP_ALONG_DISTANCE;
        if has_jumped_along || (start == 1.0 && share > 0.0) {
            return *local;
        }
        let share_of_move = if share > start { (share - start) / (1.0 - start) } else { 0.0 };
        previous.lerp(local, share_of_move)
    }
}
