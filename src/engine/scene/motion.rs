//! What a node remembers of its last move, so that a frame can lie between two ticks and never within a jump.

use glam::{DVec3, Vec3};

use super::{Node, Scene};
use crate::engine::math::Pose;
use crate::engine::value::{NodeId, Target};

/// Metres in one tick. In a tick with a jump in it, a node that goes further is taken to have been carried along.
const CARRIED: f64 = 1.0;

/// A node is moving steadily if its step in a tick is at most this many times its step in the last.
const STEADY: f32 = 2.0;

/// The size of one tick's move, as squares: of the metres, the change of the quaternion and the change of the scale.
fn step_between(from: &Pose, to: &Pose) -> Vec3 {
    let turn = 1.0 - from.rotation.dot(to.rotation).abs();
    DVec3::new(from.position.distance_squared(to.position), 2.0 * turn, from.scale.distance_squared(to.scale)).as_vec3()
}

/// A node's exact pose at a moment within the present tick.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KnownPose {
    node: NodeId,
    share: f64,
    pose: Pose,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Motion {
    /// The epoch in which the node last moved, and its pose before that. It has none to come from if it was made,
    /// given another parent or made to jump in that epoch.
    moved: u64,
    before: Option<Pose>,
    /// The share of that tick at which it had that pose. It is 0 unless the tick has a cut.
    before_share: f64,
    /// Its step in the tick before that one.
    last_step: Vec3,
    /// The epoch of its last jump, or 0.
    jumped: u64,
    /// Counts its teleports, so that whatever trails it can tell that there has been one.
    teleports: u32,
}

impl Motion {
    /// Makes the present pose hold for the whole of this epoch's tick.
    pub(super) fn arrive(&mut self, epoch: u64) {
        self.moved = epoch;
        self.before = None;
    }
}

impl Scene {
    pub fn begin_tick(&mut self) {
        self.epoch += 1;
        self.known_poses.clear();
    }

    /// Counts the ticks that have begun. It is 0 while the top level runs.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The node's local pose, for changing.
    #[inline]
    pub fn pose_mut(&mut self, id: NodeId) -> &mut Pose {
        let epoch = self.epoch;
        let node = self.edit(id);
        if node.motion.moved != epoch {
            let last = node.motion.before.filter(|_| node.motion.moved + 1 == epoch);
            let last_step = last.map_or(Vec3::ZERO, |last| step_between(&last, &node.local));
            node.motion =
                Motion { moved: epoch, before: Some(node.local), before_share: 0.0, last_step, ..node.motion };
        }
        &mut node.local
    }

    /// Declares that the node's move in this tick is no motion, so that no frame shows it on its way.
    pub fn mark_jump(&mut self, id: NodeId) {
        let epoch = self.epoch;
        let motion = &mut self.edit(id).motion;
        motion.arrive(epoch);
        motion.jumped = epoch;
        self.jumped = epoch;
    }

    /// Declares a jump that nothing trails either: damped rigs and aims go along at once.
    pub fn mark_teleport(&mut self, id: NodeId) {
        self.mark_jump(id);
        let motion = &mut self.edit(id).motion;
        motion.teleports = motion.teleports.wrapping_add(1);
    }

    /// Whether the node, or one above it, has jumped in this tick.
    pub fn has_jumped(&self, id: NodeId) -> bool {
        self.has_any_jumped() && self.lineage(id).any(|node| node.motion.jumped == self.epoch)
    }

    pub fn has_any_jumped(&self) -> bool {
        self.jumped == self.epoch
    }

    /// The same, in this tick or in the last.
    pub fn has_any_jumped_lately(&self) -> bool {
        self.jumped + 1 >= self.epoch
    }

    /// Says that the node's present pose is the one that it has at a share of this tick.
    pub fn note_pose(&mut self, node: NodeId, share: f64) {
        self.known_poses.extend(self.get(node).map(|it| KnownPose { node, share, pose: it.local }));
    }

    /// Ends a tick. A script moves its actors to their marks as it cuts, so in a tick with a cut, only what was moving
    /// already or has a known pose is shown on its way.
    pub fn settle_moves(&mut self, has_cut: bool) {
        let known_poses = std::mem::take(&mut self.known_poses);
        if !has_cut {
            return;
        }
        let epoch = self.epoch;
        let is_put = |node: &Node| {
            let most = STEADY * STEADY * node.motion.last_step + 1e-12;
            node.motion.moved == epoch
                && node.motion.before.is_some_and(|it| step_between(&it, &node.local).cmpgt(most).any())
        };
        let put: Vec<NodeId> = self.iter().filter(|(_, node)| is_put(node)).map(|(id, _)| id).collect();
        for id in put {
            self.edit(id).motion.before_share = 1.0;
        }
        for KnownPose { node, share, pose } in known_poses {
            if self.get(node).is_some_and(|it| it.motion.moved == epoch && it.motion.jumped != epoch) {
                let motion = &mut self.edit(node).motion;
                motion.before = Some(pose);
                motion.before_share = share;
            }
        }
    }

    /// Whether the node has come to its present pose at once in this tick, and not by moving there.
    pub fn was_put(&self, id: NodeId) -> bool {
        let motion = &self[id].motion;
        motion.moved == self.epoch && (motion.before.is_none() || motion.before_share == 1.0)
    }

    /// Whether the node, or one above it, has moved since the top level.
    pub fn has_ever_moved(&self, id: NodeId) -> bool {
        self.lineage(id).any(|node| node.motion.before.is_some() || node.motion.jumped > 0)
    }

    /// A number that changes whenever the target or anything above it is teleported.
    pub fn teleports(&self, target: Option<Target>) -> u32 {
        let Some(Target::Node(id)) = target else { return 0 };
        self.lineage(id).fold(0, |sum, node| sum.wrapping_add(node.motion.teleports))
    }

    /// A node's local pose `share` of the way from the last tick to this one.
    #[inline]
    pub fn local_between(&self, node: &Node, share: f64) -> Pose {
        let start = node.motion.before_share;
        if share == 1.0 || node.motion.moved != self.epoch || (start == 1.0 && share > 0.0) {
            return node.local;
        }
        let share = if share > start { (share - start) / (1.0 - start) } else { 0.0 };
        // A script may copy a teleported node's position to another, and nothing declares that.
        let is_carried =
            |before: &Pose| self.has_any_jumped() && before.position.distance(node.local.position) > CARRIED;
        node.motion.before.filter(|before| !is_carried(before)).map_or(node.local, |it| it.lerp(&node.local, share))
    }
}
