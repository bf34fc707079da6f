//! Checks that no cache, and no storing of a pose, ever changes an answer.

use std::rc::Rc;

use fastrand::Rng;
use glam::{DVec2, DVec3};

use super::HeadTurn;
use crate::engine::assets::{Assets, Channel, Clip, Embedded, Interpolation, Model, ModelNode, RootMotion, Track};
use crate::engine::math::{Pose, rotation};
use crate::engine::scene::clip_layer::mixed_pose;
use crate::engine::scene::{Body, ClipLayer, ModelSource, Node, Scene, Shape, ShapeKind};
use crate::engine::value::NodeId;

struct Stage {
    scene: Scene,
    model: NodeId,
    parts: Rc<[NodeId]>,
    prop: NodeId,
}

fn stage() -> Stage {
    let mut scene = Scene::default();
    let source = ModelSource { file: "explorer.glb".into(), clip_files: Vec::new(), light_scale: None };
    let model = scene.add_model("a".into(), source, &Assets::new(Rc::new(Embedded("assets/models")))).unwrap();
    let parts = scene[model].model().unwrap().parts.clone();
    let shape = Shape::new(ShapeKind::named("box").unwrap());
    let prop = scene.add(Node::new("prop".into(), Body::Shape(Box::new(shape)))).unwrap();
    scene.record_initial(NodeId::default());
    Stage { scene, model, parts, prop }
}

fn random_vector(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5
}

fn random_layer(scene: &Scene, model: NodeId, random: &mut Rng) -> ClipLayer {
    let asset = scene[model].model().unwrap().asset.clone();
    let clip = random.usize(..asset.clips.len());
    let clips = [0..0, 0..asset.clips.len(), clip..clip + 1, clip..clip + 1][random.usize(..4)].clone();
    let mut share = || if random.bool() { 1.0 } else { random.f64() };
    ClipLayer { asset, clips, time: 3.0 * share(), wraps: true, weight: share(), faded_in: share(), travel: None }
}

/// One random change, of any kind that a tick or a script makes.
fn change(stage: &mut Stage, random: &mut Rng) {
    let Stage { scene, model, parts, prop } = stage;
    let part = parts[random.usize(..parts.len())];
    match random.usize(..20) {
        0..4 => scene.begin_tick(),
        4..8 => {
            let layers = (0..random.usize(1..3)).map(|_| random_layer(scene, *model, random)).collect();
            scene.set_head_turn(*model, None);
            scene.undo_bends();
            scene.set_clip_layers(*model, layers);
        }
        8..11 => {
            let angles = DVec2::new(random.f64(), random.f64()) * 60.0;
            let front = scene[*model].facing().unwrap();
            scene.set_head_turn(*model, None);
            scene.undo_bends();
            scene.set_head_turn(*model, Some(HeadTurn { front, angles, weight: random.f64() }));
        }
        11 => scene.pose_mut(part).rotation = rotation::from_euler(random_vector(random) * 90.0),
        12 => scene.pose_mut([part, *model, *prop][random.usize(..3)]).position = random_vector(random),
        13 => scene.mark_jump(part),
        14 => scene.end_tick(true),
        15 => scene.set_visible([part, *prop][random.usize(..2)], random.bool()),
        16 => scene.node_mut([part, *model, *prop][random.usize(..3)]).layer = random.bool().then_some(1),
        17 => scene.set_parent(*prop, [Some(part), Some(*model), None][random.usize(..3)]).unwrap_or_default(),
        18 if random.usize(..8) == 0 => scene.set_parent(part, Some(*prop)).unwrap_or_default(),
        _ => scene.reset(part),
    }
}

/// All that can be asked about the poses and the measures.
fn answers(scene: &Scene, model: NodeId) -> Vec<f64> {
    let mut numbers = Vec::new();
    for (id, _) in scene.iter() {
        for share in [1.0, 0.4, 0.0] {
            numbers.extend(scene.world_matrix_between(id, share).to_cols_array());
        }
        numbers.extend(scene.rotation(id).to_array());
    }
    for measure in [scene.measure(), scene.measure_for(1 << 1)] {
        let eyes = measure.eye_positions(model);
        let bounds = measure.rest_bounds(model);
        numbers.extend([eyes.posed, eyes.steady, bounds.min, bounds.max].iter().flat_map(DVec3::to_array));
        numbers.push(measure.drawn_surfaces(model) as f64);
    }
    numbers
}

#[test]
fn a_scene_answers_alike_whether_its_poses_are_cached_fresh_or_stored() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let mut asked = stage();
        let mut stored = Stage { scene: asked.scene.clone(), parts: asked.parts.clone(), ..asked };
        for round in 0..150 {
            let copy = asked.scene.clone();
            let answers_of_copy = answers(&copy, asked.model);
            change(&mut stored, &mut random.clone());
            change(&mut asked, &mut random);

            // Every pose in this scene is stored as soon as it is set, and nothing is left in its caches.
            stored.scene.store_postures();
            stored.scene.postures_mut(stored.model);
            stored.scene.measures.unshared().clear();
            assert!(answers(&asked.scene, asked.model) == answers(&stored.scene, stored.model), "{seed}: {round}");
            assert!(answers(&copy, asked.model) == answers_of_copy, "the copy, {seed}: {round}");
        }
    }
}

#[test]
fn a_clip_poses_each_part_as_its_channels_say_and_changes_no_part_s_node() {
    let Stage { mut scene, model, parts, .. } = stage();
    let before = scene.clone();
    let asset = scene[model].model().unwrap().asset.clone();
    let time = 0.37;
    let layer =
        ClipLayer { asset: asset.clone(), clips: 1..2, time, wraps: false, weight: 1.0, faded_in: 1.0, travel: None };
    scene.begin_tick();
    scene.set_clip_layers(model, [layer].into());

    let mut poses: Vec<Pose> = asset.nodes.iter().map(|node| node.pose).collect();
    for channel in &asset.clips[1].channels {
        match channel.track {
            Track::Position => poses[channel.node].position = channel.vector_at(time),
            Track::Rotation => poses[channel.node].rotation = channel.rotation_at(time),
            Track::Scale => poses[channel.node].scale = channel.vector_at(time),
            _ => {}
        }
    }
    assert!(parts.iter().map(|part| scene.local(*part)).eq(poses));
    assert!(parts.iter().all(|part| scene.shares(&before, *part)));
}

#[test]
fn a_model_s_meshes_stay_within_the_boxes_of_its_clips() {
    let mut checked = 0;
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let mut stage = stage();
        for round in 0..40 {
            change(&mut stage, &mut random);
            let Stage { scene, model, parts, .. } = &stage;
            let Some(boxes) = scene.clip_bounds(*model) else { continue };
            for (part, bounds) in parts.iter().zip(boxes.iter()).filter(|(part, _)| scene[**part].has_surface()) {
                let in_world = bounds.transformed(&scene.world_matrix(*model));
                assert!(in_world.contains(&scene.tight_surface_bounds(*part)), "{seed}: {round}");
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn taking_the_travel_off_a_range_takes_it_off_each_pose() {
    let values = vec![1.0, 0.0, 0.0, 2.0, 0.5, 2.0, 4.0, 0.0, 3.0];
    let times = vec![0.0, 1.0, 2.0];
    let channel =
        Channel { node: 0, track: Track::Position, interpolation: Interpolation::Linear, times, values, width: 3 };
    let asset =
        Rc::new(Model::new(vec![ModelNode::default()], Vec::new(), vec![Clip::new("run".into(), vec![channel])]));
    let travel = RootMotion::of(&asset, &asset.clips[0], DVec3::Y);
    for step in 0..=20 {
        let time = f64::from(step) / 10.0;
        let layer =
            ClipLayer { asset: asset.clone(), clips: 0..1, time, wraps: false, weight: 1.0, faded_in: 1.0, travel };
        let range = layer.pose_range(0);
        let pose = mixed_pose(&[layer], 0, &Pose::default());
        assert!(pose.position.length() < 1.5 && range.holds_position_and_scale(&pose), "{time}");
    }
}
