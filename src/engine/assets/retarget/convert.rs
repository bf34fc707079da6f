//! Converts the source's channels into channels of the target.

use glam::{DQuat, DVec3};

use super::bone_map::{Bone, BoneMap, parent_rotation, parent_scale, parent_transform, rest_offset};
use super::figure::FigureMatch;
use super::leg::Leg;
use crate::engine::assets::{Channel, Clip, Interpolation, Model, Track};

/// Two models rest in one pose if no bone points more than this many degrees apart.
const SAME_POSE_DEGREES: f64 = 1.0;
/// Two rigs have the same axes if their bones lie fewer than this many degrees apart along them, on average.
const SAME_AXES_DEGREES: f64 = 25.0;
/// Two models whose sizes differ by no more than this share are of one size.
const SAME_SIZE: f64 = 1e-3;

pub struct Converter<'a> {
    map: BoneMap<'a>,
    /// The target's size over the source's. For figures, that is by their legs.
    size_ratio: f64,
    /// Whether bones' rotations are copied as they stand. Otherwise each is taken as a turn from the source's pose at
    /// rest.
    copies_rotations: bool,
    /// The target's hips, if the two models rest differently. They then go where the source's go, and not merely as
    /// far.
    hips: Option<usize>,
    /// Present if both stand on legs, and their rigs differ.
    figures: Option<FigureMatch>,
}

/// For one bone. A rotation becomes `before * rotation * after`, and a position `before * position * scale + origin`.
struct Conversion {
    before: DQuat,
    after: DQuat,
    scale: f64,
    origin: DVec3,
}

impl<'a> Converter<'a> {
    pub fn new(source: &'a Model, target: &'a Model) -> Converter<'a> {
        let map = BoneMap::new(source, target);
        let bones: Vec<Bone> = map.comparable_bones().collect();
        let source_offset = |bone: &Bone| rest_offset(source, bone.source);
        let target_offset = |bone: &Bone| rest_offset(target, bone.target);

        let degrees_at_rest = |bone: &Bone| source_offset(bone).angle_between(target_offset(bone)).to_degrees();
        let rest_alike = bones.iter().all(|bone| degrees_at_rest(bone) <= SAME_POSE_DEGREES);
        let degrees_in_parent = |bone: &Bone| {
            source.nodes[bone.source].pose.position.angle_between(target.nodes[bone.target].pose.position).to_degrees()
        };
        let have_same_axes = bones.iter().map(degrees_in_parent).sum::<f64>() < SAME_AXES_DEGREES * bones.len() as f64;

        let leg = Leg::find(&map);
        let have_same_leg = leg.as_ref().is_some_and(|leg| leg.is_same_in_both(&map));
        let figures = match &leg {
            Some(leg) if !(have_same_leg && have_same_axes) => FigureMatch::new(&map, leg, have_same_axes),
            _ => None,
        };

        let size_ratio = match &figures {
            Some(figures) => figures.leg_ratio,
            None if have_same_leg => 1.0,
            None => {
                let source_length: f64 = bones.iter().map(|bone| source_offset(bone).length()).sum();
                let target_length: f64 = bones.iter().map(|bone| target_offset(bone).length()).sum();
                target_length / source_length
            }
        };
        let differ_in_size = size_ratio.is_finite() && (size_ratio - 1.0).abs() > SAME_SIZE;
        Converter {
            map,
            size_ratio: if differ_in_size { size_ratio } else { 1.0 },
            // A file of a clip alone often rests in its first frame. With the same axes, that pose can be ignored.
            copies_rotations: !rest_alike && have_same_axes && figures.is_none(),
            hips: if rest_alike { None } else { leg.map(|leg| leg.hips) },
            figures,
        }
    }

    /// Channels that the target cannot play are left out.
    pub fn convert_clip(&self, clip: &Clip) -> Clip {
        Clip {
            name: clip.name.clone(),
            duration: clip.duration,
            is_alternative: clip.is_alternative,
            channels: clip.channels.iter().filter_map(|channel| self.convert_channel(channel)).collect(),
        }
    }

    fn convert_channel(&self, channel: &Channel) -> Option<Channel> {
        let bone = self.map.by_source(channel.node)?;
        let source_node = &self.map.source.nodes[bone.source];
        let target_node = &self.map.target.nodes[bone.target];
        let Conversion { before, after, scale, origin } = self.conversion(bone);

        let mut result = Channel { node: bone.target, ..channel.clone() };
        for (index, entry) in result.values.chunks_exact_mut(channel.width.max(1)).enumerate() {
            let mut value: Vec<f64> = entry.iter().copied().map(f64::from).collect();
            match channel.track {
                Track::Rotation => (before * DQuat::from_slice(&value) * after).write_to_slice(&mut value),
                Track::Position => {
                    let is_slope = channel.interpolation == Interpolation::Cubic && index % 3 != 1;
                    let origin = if is_slope { DVec3::ZERO } else { origin };
                    (before * DVec3::from_slice(&value) * scale + origin).write_to_slice(&mut value);
                }
                Track::Scale => {
                    let factor = DVec3::from_slice(&value) / source_node.pose.scale;
                    (factor * target_node.pose.scale).write_to_slice(&mut value);
                }
                Track::Weights if source_node.morphs != target_node.morphs => return None,
                _ => {}
            }
            for (number, converted) in entry.iter_mut().zip(value) {
                *number = converted as f32;
            }
        }
        result.values.iter().all(|number| number.is_finite()).then_some(result)
    }

    fn conversion(&self, bone: Bone) -> Conversion {
        let BoneMap { source, target, .. } = self.map;
        let facing = self.figures.as_ref().map_or(DQuat::IDENTITY, |figures| figures.facing);
        let is_copied = self.copies_rotations && self.map.is_target_bone(bone.target);
        let has_same_parent = self.map.has_same_parent(bone);

        // The usual case: the bone turns from its pose at rest as its counterpart does, in the model's space.
        let mut before = parent_rotation(target, bone.target).inverse() * facing * parent_rotation(source, bone.source);
        let mut after = (facing * source.anatomy().rest_rotations[bone.source]).inverse()
            * target.anatomy().rest_rotations[bone.target];
        if is_copied {
            after = DQuat::IDENTITY;
            if has_same_parent {
                before = DQuat::IDENTITY;
            }
        }
        // The bones of figures turn from the pose that the two have in common.
        if let Some(figures) = &self.figures
            && let Some(target_rotation) = figures.target_pose.get(&bone.target)
        {
            after = figures.source_pose[bone.source].inverse() * *target_rotation;
            if let Some(source_parent) = source.nodes[bone.source].parent
                && let Some(target_parent) = target.nodes[bone.target].parent
                && let Some(target_parent_rotation) = figures.target_pose.get(&target_parent)
            {
                before = target_parent_rotation.inverse() * figures.source_pose[source_parent];
            }
        }

        let scale = self.size_ratio * parent_scale(source, bone.source) / parent_scale(target, bone.target);
        let is_hips = self.hips == Some(bone.target);
        let origin = if is_copied && has_same_parent && is_hips {
            DVec3::ZERO
        } else if is_hips || (is_copied && !has_same_parent) {
            // The bone goes where its counterpart goes in the model's space.
            let source_origin = parent_transform(source, bone.source).translation;
            let lift = DVec3::Y * self.figures.as_ref().map_or(0.0, |figures| figures.lift);
            parent_transform(target, bone.target)
                .inverse()
                .transform_point3(facing * source_origin * self.size_ratio + lift)
        } else {
            // The bone moves from its own position at rest.
            target.nodes[bone.target].pose.position - before * source.nodes[bone.source].pose.position * scale
        };
        Conversion { before, after, scale, origin }
    }
}
