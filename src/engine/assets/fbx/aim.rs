//! FBX cameras and lights that face a target, and cameras that roll. Each is baked into its node's rotation.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};

use super::curves::{ChannelBuilder, number_at, property_curve, sample_times};
use super::values::{file_nodes, model_index, number_property, quaternion, vector};
use crate::engine::assets::{Channel, ModelNode, Track};
use crate::engine::error::Result;
use crate::engine::math::{Pose, rotation};
use crate::engine::value::{Range, finite};

/// A camera is level if its side is within this many radians of the horizontal.
const LEVEL_RADIANS: f64 = 0.02;

/// How one camera or light is aimed. Its nodes are indices in the model.
pub struct Aim<'a> {
    node: usize,
    /// None for a light.
    camera: Option<&'a ufbx::Element>,
    target: Option<usize>,
    /// The node that its top is toward. With none, its top is toward `up`.
    up_target: Option<usize>,
    up: DVec3,
    /// Degrees clockwise at rest, as seen from behind.
    roll: f64,
    /// Its rotation at rest as the file gives it, before it is aimed.
    unaimed_rotation: DQuat,
}

/// Turns each camera and light as it is aimed at rest. Returns the aims, parents first.
pub fn aim_all<'a>(scene: &'a ufbx::Scene, nodes: &mut [ModelNode]) -> Result<Vec<Aim<'a>>> {
    let mut aims = Vec::new();
    for (node, source) in file_nodes(scene).enumerate() {
        if source.camera.is_none() && source.light.is_none() {
            continue;
        }
        let camera = source.camera.as_ref().map(|camera| &camera.element);
        let roll = camera.and_then(|camera| number_property(camera, "Roll")).unwrap_or(0.0);
        let mut aim = Aim {
            node,
            camera,
            target: target_of(source),
            up_target: connected_node(source, "UpVectorProperty"),
            up: DVec3::Y,
            roll: Range::ANY.check(roll)?,
            unaimed_rotation: nodes[node].pose.rotation,
        };
        let at_rest = AnimatedNodes::new(nodes, &[]);
        aim.up = aim.stated_up(scene, &at_rest)?.unwrap_or(DVec3::Y);
        nodes[node].pose.rotation = aim.rotation(&at_rest, 0.0, aim.roll)?;
        aims.push(aim);
    }
    Ok(aims)
}

pub fn target_of(node: &ufbx::Node) -> Option<usize> {
    connected_node(node, "LookAtProperty")
}

/// The other node that a property of a node is connected to.
fn connected_node(node: &ufbx::Node, property: &str) -> Option<usize> {
    let connections = node.element.connections_dst.iter().filter(|connection| &*connection.dst_prop == property);
    let mut others = connections.filter_map(|connection| ufbx::as_node(&connection.src)).filter_map(model_index);
    others.find(|other| Some(*other) != model_index(node))
}

impl Aim<'_> {
    /// Gives the node its aimed rotation among a take's channels, if the take moves anything that this depends on.
    pub fn bake(&self, take: &ufbx::BakedAnim, nodes: &[ModelNode], channels: &mut Vec<Channel>) -> Result<()> {
        let roll_curve = match self.camera {
            Some(camera) => property_curve(take, camera, "Roll")?,
            None => None,
        };
        if self.target.is_none() && roll_curve.is_none() && self.roll == 0.0 {
            return Ok(());
        }

        let animated = AnimatedNodes::new(nodes, channels);
        let mut inputs = Vec::new();
        for node in [Some(self.node), self.target, self.up_target].into_iter().flatten() {
            inputs.extend(animated.channels_that_move(node));
        }
        inputs.extend(&roll_curve);
        if inputs.is_empty() {
            return Ok(());
        }

        let mut aimed = ChannelBuilder::new(self.node, Track::Rotation);
        for time in sample_times(&inputs) {
            let roll = roll_curve.as_ref().map_or(self.roll, |curve| number_at(curve, time));
            aimed.add_key(time, self.rotation(&animated, time, roll)?.to_array())?;
        }
        channels.retain(|channel| channel.node != self.node || channel.track != Track::Rotation);
        channels.push(aimed.finish()?);
        Ok(())
    }

    /// The camera's `UpVector`. None if that only says that it is level, and so should stay level wherever it moves.
    fn stated_up(&self, scene: &ufbx::Scene, at_rest: &AnimatedNodes) -> Result<Option<DVec3>> {
        let (Some(camera), Some(target)) = (self.camera, self.target) else { return Ok(None) };
        let Some(property) = camera.props.props.iter().find(|property| &*property.name == "UpVector") else {
            return Ok(None);
        };
        let ufbx::Vec4 { x, y, z, .. } = property.value_vec4;
        let up = quaternion(scene.metadata.root_rotation) * vector(ufbx::Vec3 { x, y, z })?;
        let forward = at_rest.position(target, 0.0) - at_rest.position(self.node, 0.0);
        let side = forward.cross(up).normalize_or_zero();
        let level_side = forward.cross(DVec3::Y).normalize_or_zero();
        let is_tilted = side != DVec3::ZERO && side.distance(level_side) > LEVEL_RADIANS;
        Ok(is_tilted.then_some(up))
    }

    /// In its parent's space.
    fn rotation(&self, animated: &AnimatedNodes, time: f64, roll: f64) -> Result<DQuat> {
        let keyed = animated.value(self.node, Track::Rotation, time);
        let mut rotation = keyed.map_or(self.unaimed_rotation, |value| DQuat::from_slice(&value));
        if let Some(target) = self.target {
            let eye = animated.position(self.node, time);
            let forward = animated.position(target, time) - eye;
            let up = self.up_target.map_or(self.up, |node| animated.position(node, time) - eye);
            let parent = animated.parent_rotation(self.node, time);
            rotation = parent.inverse() * rotation::look(forward, up, parent * rotation);
        }
        rotation *= DQuat::from_rotation_z(-roll.to_radians());
        finite(rotation.length_squared())?;
        Ok(rotation)
    }
}

/// The model's nodes, as some channels move them.
struct AnimatedNodes<'a> {
    nodes: &'a [ModelNode],
    /// By node and track.
    channels: BTreeMap<(usize, Track), &'a Channel>,
}

impl<'a> AnimatedNodes<'a> {
    fn new(nodes: &'a [ModelNode], channels: &'a [Channel]) -> Self {
        Self { nodes, channels: channels.iter().map(|channel| ((channel.node, channel.track), channel)).collect() }
    }

    /// A node, then its parent, and so on up to the top.
    fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// The channels of the pose of a node, and of those above it.
    fn channels_that_move(&self, node: usize) -> Vec<&'a Channel> {
        let mut found = Vec::new();
        for node in self.lineage(node) {
            for track in [Track::Position, Track::Rotation, Track::Scale] {
                found.extend(self.channels.get(&(node, track)));
            }
        }
        found
    }

    /// None if no channel keys it.
    fn value(&self, node: usize, track: Track, time: f64) -> Option<Vec<f64>> {
        Some(self.channels.get(&(node, track))?.value_at(time))
    }

    /// In its parent's space.
    fn pose(&self, node: usize, time: f64) -> Pose {
        let rest = self.nodes[node].pose;
        let keyed = |track: Track| self.value(node, track, time);
        Pose {
            position: keyed(Track::Position).map_or(rest.position, |value| DVec3::from_slice(&value)),
            rotation: keyed(Track::Rotation).map_or(rest.rotation, |value| DQuat::from_slice(&value)),
            scale: keyed(Track::Scale).map_or(rest.scale, |value| DVec3::from_slice(&value)),
        }
    }

    /// In the model's space.
    fn position(&self, node: usize, time: f64) -> DVec3 {
        let mut transform = DAffine3::IDENTITY;
        for node in self.lineage(node) {
            transform = self.pose(node, time).affine() * transform;
        }
        transform.translation
    }

    /// In the model's space.
    fn parent_rotation(&self, node: usize, time: f64) -> DQuat {
        let mut rotation = DQuat::IDENTITY;
        for ancestor in self.lineage(node).skip(1) {
            rotation = self.pose(ancestor, time).rotation * rotation;
        }
        rotation
    }
}
