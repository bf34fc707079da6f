//! One figure's clip on another figure.

use std::f64::consts::PI;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::json;

use crate::harness::near;
use crate::models::{add_floats, measured};

/// How a figure is built and saved. Lengths are in metres, and angles in degrees.
#[derive(Clone, Copy)]
struct Build {
    /// Of the thigh, and of the shin.
    leg_bone: f64,
    /// The height of the foot's joint above the ground.
    sole: f64,
    finger: f64,
    /// How far its arms hang below the level when its skin is bound.
    droop: f64,
    faces_back: bool,
    /// Whether each bone has axes of its own. Otherwise they have the model's.
    has_own_axes: bool,
    /// Whether the legs' bones alone are rolled by a half turn about their length.
    has_rolled_legs: bool,
    has_skin: bool,
    /// Whether the file's pose at rest is that of the clip, and not the standing one.
    rests_in_clip: bool,
}

const PLAIN: Build = Build {
    leg_bone: 0.45,
    sole: 0.0,
    finger: 0.05,
    droop: 0.0,
    faces_back: false,
    has_own_axes: false,
    has_rolled_legs: false,
    has_skin: true,
    rests_in_clip: false,
};
/// In the clip, the thighs swing forward by this, and the shins back, so that the hips are half as high. The arms hang.
const CROUCH: f64 = 60.0;
/// How far forward the hips are in the clip, in lengths of a leg.
const STEP: f64 = 0.5;

struct Bone {
    name: String,
    parent: Option<usize>,
    /// From the parent when it stands with level arms, along the model's axes.
    offset: DVec3,
    /// How it is turned from there in the model, when bound and in the clip.
    bound: DQuat,
    crouched: DQuat,
}

impl Build {
    fn bones(&self) -> Vec<Bone> {
        let mut bones = Vec::<Bone>::new();
        let mut add = |name: &str, parent: Option<usize>, offset: [f64; 3], [bound, crouched]: [DQuat; 2]| {
            bones.push(Bone { name: name.into(), parent, offset: offset.into(), bound, crouched });
            Some(bones.len() - 1)
        };
        let still = [DQuat::IDENTITY; 2];
        let swung = |degrees: f64| [DQuat::IDENTITY, DQuat::from_rotation_x(degrees.to_radians())];
        let root = add("root", None, [0.0; 3], still);
        let hips = add("hips", root, [0.0, self.sole + 2.0 * self.leg_bone, 0.0], still);
        let chest = add("chest", hips, [0.0, 0.4, 0.0], still);
        add("head", chest, [0.0, 0.3, 0.0], still);
        for (side, x) in [("left", 1.0), ("right", -1.0)] {
            let thigh = add(&format!("thigh_{side}"), hips, [0.1 * x, 0.0, 0.0], swung(-CROUCH));
            let shin = add(&format!("shin_{side}"), thigh, [0.0, -self.leg_bone, 0.0], swung(CROUCH));
            add(&format!("foot_{side}"), shin, [0.0, -self.leg_bone, 0.0], still);
            let lowered = [self.droop, 90.0].map(|degrees| DQuat::from_rotation_z(-x * degrees.to_radians()));
            let arm = add(&format!("arm_{side}"), chest, [0.2 * x, 0.1, 0.0], lowered);
            let hand = add(&format!("hand_{side}"), arm, [0.5 * x, 0.0, 0.0], lowered);
            add(&format!("finger_{side}"), hand, [self.finger * x, 0.0, 0.0], lowered);
        }
        bones
    }

    /// Each bone's transform in the model's space.
    fn transforms(&self, is_crouched: bool) -> Vec<DAffine3> {
        let bones = self.bones();
        let turn = |at: usize| if is_crouched { bones[at].crouched } else { bones[at].bound };
        let mut positions = Vec::<DVec3>::new();
        for bone in &bones {
            let mut position = bone.parent.map_or(DVec3::ZERO, |at| positions[at] + turn(at) * bone.offset);
            if is_crouched && bone.name == "hips" {
                position += DVec3::new(0.0, -self.leg_bone, STEP * 2.0 * self.leg_bone);
            }
            positions.push(position);
        }
        let facing = DAffine3::from_rotation_y(if self.faces_back { PI } else { 0.0 });
        let axes = |at: usize| {
            let is_leg = ["thigh", "shin"].iter().any(|it| bones[at].name.starts_with(it));
            let roll = DQuat::from_rotation_y(PI * f64::from(is_leg && self.has_rolled_legs));
            roll * DQuat::from_scaled_axis(DVec3::new(1.0, at as f64, 2.0) * f64::from(self.has_own_axes))
        };
        let transform = |at: usize| facing * DAffine3::from_rotation_translation(turn(at) * axes(at), positions[at]);
        (0..bones.len()).map(transform).collect()
    }

    /// A glTF of its bones, with a clip that holds the crouch.
    fn file(&self) -> String {
        let bones = self.bones();
        let local = |transforms: &[DAffine3], at: usize| {
            let above = bones[at].parent.map_or(DAffine3::IDENTITY, |parent| transforms[parent]);
            let (_, rotation, position) = (above.inverse() * transforms[at]).to_scale_rotation_translation();
            (position, rotation)
        };
        let at_rest = self.transforms(self.rests_in_clip);
        let in_clip = self.transforms(true);
        let mut file = json!({ "asset": { "version": "2.0" } });
        let times = add_floats(&mut file, "SCALAR", &[0.0, 1.0]);
        let mut nodes = Vec::new();
        let mut samplers = Vec::new();
        let mut channels = Vec::new();
        for (at, bone) in bones.iter().enumerate() {
            let children: Vec<usize> = (0..bones.len()).filter(|child| bones[*child].parent == Some(at)).collect();
            let (position, rotation) = local(&at_rest, at);
            nodes.push(json!({ "name": bone.name, "children": children, "translation": position.to_array(), "rotation": rotation.to_array() }));
            let (position, rotation) = local(&in_clip, at);
            for (path, kind, value) in
                [("translation", "VEC3", &position.to_array()[..]), ("rotation", "VEC4", &rotation.to_array())]
            {
                channels.push(json!({ "sampler": samplers.len(), "target": { "node": at, "path": path } }));
                samplers.push(json!({ "input": times, "output": add_floats(&mut file, kind, &value.repeat(2)) }));
            }
        }
        if self.has_skin {
            let binds = self
                .transforms(false)
                .into_iter()
                .flat_map(|transform| DMat4::from(transform.inverse()).to_cols_array());
            let binds = add_floats(&mut file, "MAT4", &binds.collect::<Vec<_>>());
            file["skins"] = json!([{ "joints": Vec::from_iter(0..bones.len()), "inverseBindMatrices": binds }]);
        }
        file["nodes"] = json!(nodes);
        file["animations"] = json!([{ "samplers": samplers, "channels": channels }]);
        file.to_string()
    }
}

/// With the source's clip, each of the body's joints must be where its own crouch has it, and a shin turned as there.
#[track_caller]
fn assert_crouches(body: Build, source: Build) {
    let bones = body.bones();
    let transforms = body.transforms(true);
    let joints: String = bones.iter().map(|bone| format!("model:find('{}').world_position, ", bone.name)).collect();
    let script = format!(
        "model:play(1, {{ file = 'clip.gltf' }})
        director.spawn(function() wait(0.5) show({joints} model:find('shin_left').world_rotation * vec3(1, 0, 0)) end)"
    );
    let seen =
        measured(&[("body.gltf", body.file().as_bytes()), ("clip.gltf", source.file().as_bytes())], &script, 1.0);
    let shin = transforms[bones.iter().position(|bone| bone.name == "shin_left").unwrap()];
    let expected = transforms.iter().map(|transform| transform.translation).chain([shin.matrix3.x_axis]);
    near(&seen, &expected.flat_map(|it| it.to_array()).collect::<Vec<_>>(), 1e-3);
}

const CLIP_ALONE: Build = Build { has_skin: false, rests_in_clip: true, ..PLAIN };

#[test]
fn long_fingers_do_not_change_the_height_of_the_hips() {
    for source in [PLAIN, CLIP_ALONE] {
        assert_crouches(Build { finger: 0.4, ..PLAIN }, source);
        assert_crouches(PLAIN, Build { finger: 0.4, ..source });
    }
}

#[test]
fn feet_stay_on_the_ground_and_steps_fit_legs_of_any_length() {
    for source in [PLAIN, CLIP_ALONE, Build { rests_in_clip: true, ..PLAIN }] {
        for leg_bone in [0.15, 0.45, 1.5] {
            assert_crouches(Build { leg_bone, ..PLAIN }, source);
        }
    }
}

#[test]
fn each_figure_keeps_the_height_of_its_own_soles() {
    assert_crouches(Build { sole: 0.05, leg_bone: 0.4, droop: 45.0, ..PLAIN }, Build { sole: 0.01, ..PLAIN });
}

#[test]
fn the_two_may_differ_in_their_axes_their_facing_and_their_pose_at_rest() {
    let others = [
        Build { droop: 45.0, ..PLAIN },
        Build { faces_back: true, ..PLAIN },
        Build { rests_in_clip: true, ..PLAIN },
        Build { droop: 45.0, faces_back: true, rests_in_clip: true, ..PLAIN },
    ];
    for other in others {
        let other = Build { has_own_axes: true, leg_bone: 0.3, ..other };
        assert_crouches(PLAIN, other);
        assert_crouches(other, PLAIN);
    }
}

#[test]
fn a_clip_alone_that_rests_in_its_first_frame_may_have_other_axes() {
    assert_crouches(PLAIN, Build { has_own_axes: true, leg_bone: 0.3, ..CLIP_ALONE });
    assert_crouches(Build { has_rolled_legs: true, leg_bone: 0.3, ..PLAIN }, CLIP_ALONE);
}
