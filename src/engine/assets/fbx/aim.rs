//! FBX cameras and lights that face a target, and cameras that roll. Each is baked into its node's rotation.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};

use super::curves::{channel, curve, number_at, sample_times};
use super::{number, quat, slot, vector};
use crate::engine::assets::{Channel, ModelNode, Track};
use crate::engine::error::Result;
use crate::engine::math::{Pose, rotation};
use crate::engine::value::{Range, finite};

/// A camera is level if its side is within this many radians of the horizontal.
const LEVEL: f64 = 0.02;

pub struct Aim<'a> {
    node: usize,
    camera: Option<&'a ufbx::Element>,
    target: Option<usize>,
    /// The node that its top is toward. With none, its top is toward `up`.
    up_target: Option<usize>,
    up: DVec3,
    /// Degrees clockwise, as seen from behind.
    roll: f64,
    /// Its rotation at rest as the file gives it.
    own: DQuat,
}

pub fn target_of(node: &ufbx::Node) -> Option<usize> {
    linked(node, "LookAtProperty")
}

/// The other node that a property of a node's is connected to.
fn linked(node: &ufbx::Node, property: &str) -> Option<usize> {
    let links = node.element.connections_dst.iter().filter(|link| &*link.dst_prop == property);
    links.filter_map(|link| slot(ufbx::as_node(&link.src)?)).find(|other| Some(*other) != slot(node))
}

/// The nodes as some channels pose them.
struct Posed<'a> {
    nodes: &'a [ModelNode],
    channels: BTreeMap<(usize, Track), &'a Channel>,
}

impl Posed<'_> {
    fn lineage(&self, node: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(node, |at| self.nodes[*at].parent)
    }

    fn value(&self, node: usize, track: Track, time: f64) -> Option<Vec<f64>> {
        let mut value = Vec::new();
        self.channels.get(&(node, track))?.sample(time, &mut value);
        Some(value)
    }

    fn pose(&self, node: usize, time: f64) -> Pose {
        let rest = self.nodes[node].pose;
        let value = |track: Track| self.value(node, track, time);
        Pose {
            position: value(Track::Position).map_or(rest.position, |it| DVec3::from_slice(&it)),
            rotation: value(Track::Rotation).map_or(rest.rotation, |it| DQuat::from_slice(&it)),
            scale: value(Track::Scale).map_or(rest.scale, |it| DVec3::from_slice(&it)),
        }
    }

    /// In the model.
    fn position(&self, node: usize, time: f64) -> DVec3 {
        let poses = self.lineage(Some(node)).map(|at| self.pose(at, time));
        poses.fold(DAffine3::IDENTITY, |below, pose| pose.affine() * below).translation
    }

    /// That of the node's parent, in the model.
    fn rotation_above(&self, node: usize, time: f64) -> DQuat {
        let poses = self.lineage(self.nodes[node].parent).map(|at| self.pose(at, time));
        poses.fold(DQuat::IDENTITY, |below, pose| pose.rotation * below)
    }
}

/// Turns each camera and light as it is aimed at rest. Returns the aims, parents first.
pub fn aim_all<'a>(scene: &'a ufbx::Scene, nodes: &mut [ModelNode]) -> Result<Vec<Aim<'a>>> {
    let mut aims = Vec::new();
    for (node, given) in scene.nodes.iter().skip(1).enumerate() {
        if given.camera.is_none() && given.light.is_none() {
            continue;
        }
        let camera = given.camera.as_ref().map(|camera| &camera.element);
        let mut aim = Aim {
            node,
            camera,
            target: target_of(given),
            up_target: linked(given, "UpVectorProperty"),
            up: DVec3::Y,
            roll: Range::ANY.check(camera.and_then(|camera| number(camera, "Roll")).unwrap_or(0.0))?,
            own: nodes[node].pose.rotation,
        };
        let at_rest = Posed { nodes, channels: BTreeMap::new() };
        aim.up = aim.stated_up(scene, &at_rest)?.unwrap_or(DVec3::Y);
        nodes[node].pose.rotation = aim.rotation(&at_rest, 0.0, aim.roll)?;
        aims.push(aim);
    }
    Ok(aims)
}

impl Aim<'_> {
    /// The camera's `UpVector`, unless that only says that it is level. Then it stays level wherever it moves.
    fn stated_up(&self, scene: &ufbx::Scene, at_rest: &Posed) -> Result<Option<DVec3>> {
        let stated = self.camera.and_then(|camera| camera.props.props.iter().find(|it| &*it.name == "UpVector"));
        let Some((stated, target)) = stated.zip(self.target) else { return Ok(None) };
        let ufbx::Vec4 { x, y, z, .. } = stated.value_vec4;
        let up = quat(scene.metadata.root_rotation) * vector(ufbx::Vec3 { x, y, z })?;
        let forward = at_rest.position(target, 0.0) - at_rest.position(self.node, 0.0);
        let [own_side, level_side] = [up, DVec3::Y].map(|up| forward.cross(up).normalize_or_zero());
        Ok((own_side != DVec3::ZERO && own_side.distance(level_side) > LEVEL).then_some(up))
    }

    /// In its parent's space.
    fn rotation(&self, posed: &Posed, time: f64, roll: f64) -> Result<DQuat> {
        let keyed = posed.value(self.node, Track::Rotation, time);
        let mut rotation = keyed.map_or(self.own, |it| DQuat::from_slice(&it));
        if let Some(target) = self.target {
            let eye = posed.position(self.node, time);
            let up = self.up_target.map_or(self.up, |node| posed.position(node, time) - eye);
            let above = posed.rotation_above(self.node, time);
            rotation = above.inverse() * rotation::look(posed.position(target, time) - eye, up, above * rotation);
        }
        let rotation = rotation * DQuat::from_rotation_z(-roll.to_radians());
        finite(rotation.length_squared()).map(|_| rotation)
    }

    /// Gives the node its aimed rotation among a take's channels, if the take moves anything that this depends on.
    pub fn bake(&self, take: &ufbx::BakedAnim, nodes: &[ModelNode], channels: &mut Vec<Channel>) -> Result<()> {
        let rolls = self.camera.map(|camera| curve(take, camera, "Roll")).transpose()?.flatten();
        if self.target.is_none() && rolls.is_none() && self.roll == 0.0 {
            return Ok(());
        }
        let posed = Posed { nodes, channels: channels.iter().map(|it| ((it.node, it.track), it)).collect() };
        let involved = [Some(self.node), self.target, self.up_target].into_iter().flat_map(|it| posed.lineage(it));
        let tracks = involved.flat_map(|node| [Track::Position, Track::Rotation, Track::Scale].map(|it| (node, it)));
        let sources: Vec<&Channel> = tracks.filter_map(|it| posed.channels.get(&it).copied()).chain(&rolls).collect();
        if sources.is_empty() {
            return Ok(());
        }
        let keys = sample_times(&sources).into_iter().map(|time| {
            let roll = rolls.as_ref().map_or(self.roll, |rolls| number_at(rolls, time));
            (time, self.rotation(&posed, time, roll).map(|rotation| rotation.to_array()))
        });
        let aimed = channel(self.node, Track::Rotation, keys)?;
        channels.retain(|it| (it.node, it.track) != (self.node, Track::Rotation));
        channels.push(aimed);
        Ok(())
    }
}
