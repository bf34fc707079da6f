//! Checks that the index gives the answers of a look at every shape and every triangle, as a scene changes.

use std::rc::Rc;

use parry3d_f64::shape::Triangle;

use super::*;
use crate::engine::assets::{Assets, Embedded};
use crate::engine::math::rotation;
use crate::engine::scene::convex::Convex;
use crate::engine::scene::{Body, ClipLayer, ModelBody, ModelSource, Node, Shape, ShapeKind};

/// The distance of the first contact, or infinity.
fn cast_at_everything(scene: &Scene, probe: &Probe, filter: Filter) -> f64 {
    let mut contacts = Vec::new();
    for (id, node) in scene.iter() {
        let is_ignored = filter.ignore.iter().any(|ignored| scene.is_within(id, *ignored));
        if is_ignored || !scene.is_visible(id) || !scene.is_solid(node) || filter.layers & 1 << scene.layer(id) == 0 {
            continue;
        }
        let place = scene.world_matrix(id);
        contacts.extend(node.shape().and_then(|shape| probe.against_shape(&Convex::new(shape, place))));
        let Some(part) = &node.part else { continue };
        let joints = scene.joints(part, |joint| scene.world_matrix(joint));
        for mesh in part.source().mesh.iter() {
            let positions: Vec<DVec3> =
                mesh.posed_vertices(&place, &joints, &part.weights).map(|vertex| vertex.position).collect();
            let face_of = |corners: &[u32; 3]| Triangle::from(corners.map(|corner| positions[corner as usize]));
            let faces = mesh.triangles().iter().map(face_of).filter(|face| face.scaled_normal() != DVec3::ZERO);
            contacts.extend(faces.filter_map(|face| probe.against_triangle(&face, f64::INFINITY)));
        }
    }
    contacts.iter().map(|contact| contact.distance).fold(f64::INFINITY, f64::min)
}

/// Casts through the box round `centre` that has this half size, checks the answer, and returns whether it is a hit.
fn check_a_cast(scene: &Scene, random: &mut fastrand::Rng, centre: DVec3, half_size: f64) -> bool {
    let from = centre + spread(random) * half_size * 2.0;
    let to = centre + spread(random) * half_size * 0.7;
    let radius = spread(random).x.max(0.0) * 0.3;
    let ignore: Vec<NodeId> = scene.iter().map(|(id, _)| id).filter(|_| random.u8(..50) == 0).collect();
    let filter = Filter { layers: if random.bool() { u32::MAX } else { !1 }, ignore: &ignore };

    let expected = cast_at_everything(scene, &Probe::new(from, to, radius), filter);
    let found = scene.cast(from, to, radius, filter).map_or(f64::INFINITY, |hit| hit.distance);
    assert!(found == expected || (found - expected).abs() < 1e-9, "{found}, not {expected}");
    assert_eq!(scene.is_blocked(from, to, radius, filter), found.is_finite());
    assert!(!(found.is_finite() && OwnScene.is_surely_clear(scene, from, to, radius, filter)));
    let round_cast = Bounds::around([from, to]).grown(radius);
    assert!(!(found.is_finite() && OwnScene.is_box_surely_clear(scene, &round_cast, filter)));
    found.is_finite()
}

/// Each component is between -1 and 1.
fn spread(random: &mut fastrand::Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

fn add_model(scene: &mut Scene, file: &str) -> NodeId {
    let source = ModelSource { file: file.into(), clip_files: Default::default(), light_scale: None };
    scene.add_model(file.into(), source, &Assets::new(Rc::new(Embedded("assets/models")))).unwrap()
}

fn add_shape(scene: &mut Scene, random: &mut fastrand::Rng, near: DVec3, half_size: f64) -> NodeId {
    let kind = ShapeKind::named(ShapeKind::NAMES[random.usize(..ShapeKind::NAMES.len())]).unwrap();
    let shape = Shape { size: 0.4 + spread(random) * 0.3, ..Shape::new(kind) };
    let id = scene.add(Node::new("shape".into(), Body::Shape(Box::new(shape)))).unwrap();
    scene.pose_mut(id).position = near + spread(random) * half_size;
    id
}

/// Makes one of the changes that the index must notice, to any node.
fn change_something(scene: &mut Scene, random: &mut fastrand::Rng) {
    let ids: Vec<NodeId> = scene.iter().map(|(id, _)| id).collect();
    let id = ids[random.usize(..ids.len())];
    let other = ids[random.usize(..ids.len())];
    let is_from_file = scene[id].part.is_some() || scene[id].model().is_some();
    match random.u8(..10) {
        0 | 1 => scene.pose_mut(id).position += spread(random) * 0.2,
        2 => scene.pose_mut(id).rotation = rotation::from_euler(spread(random) * 50.0),
        3 => scene.pose_mut(id).scale = 1.0 + spread(random) * 0.2,
        4 => scene.set_visible(id, random.u8(..4) > 0),
        5 => scene.node_mut(id).layer = random.bool().then_some(0),
        6 if !is_from_file || random.u8(..4) == 0 => drop(scene.attach(id, Some(other))),
        7 if !is_from_file && scene[id].children().is_empty() => {
            let place = scene.position(id);
            scene.destroy(id);
            add_shape(scene, random, place, 0.2);
        }
        _ => {
            for weight in scene.node_mut(id).part.iter_mut().flat_map(|part| &mut part.weights) {
                *weight = spread(random).x;
            }
        }
    }
}

#[test]
fn a_cast_at_a_bent_model_finds_what_a_look_at_every_triangle_does() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut hits = 0;
    for _ in 0..5 {
        let mut scene = Scene::default();
        add_model(&mut scene, "explorer.glb");
        add_shape(&mut scene, &mut random, DVec3::Y, 0.5);
        for _ in 0..60 {
            change_something(&mut scene, &mut random);
            hits += usize::from(check_a_cast(&scene, &mut random, DVec3::Y, 0.7));
        }
    }
    assert!(hits > 50, "{hits}");
}

#[test]
fn a_cast_at_an_actor_who_plays_clips_and_carries_things_finds_what_a_look_at_every_triangle_does() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut scene = Scene::default();
    let actor = add_model(&mut scene, "explorer.glb");
    let holder = scene.add(Node::new("holder".into(), Body::Empty)).unwrap();
    let prop = add_shape(&mut scene, &mut random, DVec3::ZERO, 0.2);
    let ModelBody { asset, parts, .. } = scene[actor].model().unwrap().clone();
    let mut clip = 0;
    let mut hits = 0;
    let mut times_as_one_entry = 0;
    for _ in 0..400 {
        let part = parts[random.usize(..parts.len())];
        scene.begin_tick();
        match random.u8(..10) {
            0 => clip = random.usize(..asset.clips.len()),
            1 => scene.pose_mut(actor).position = spread(&mut random) * 0.5,
            2 => scene.pose_mut(actor).scale = 1.0 + spread(&mut random) * 0.3,
            3 => scene.set_parent(holder, [Some(part), Some(actor), None][random.usize(..3)]).unwrap(),
            4 => scene.set_parent(prop, [Some(part), Some(holder)][random.usize(..2)]).unwrap(),
            5 => scene.set_visible([part, actor][random.usize(..2)], random.u8(..8) > 0),
            6 => scene.node_mut([part, actor][random.usize(..2)]).layer = random.bool().then_some(0),
            _ => {}
        }
        let time = random.f64() * asset.clips[clip].duration;
        let clips = clip..clip + 1;
        let layer =
            ClipLayer { asset: asset.clone(), clips, time, wraps: true, weight: 1.0, faded_in: 1.0, travel: None };
        scene.set_clip_layers(actor, Rc::new([layer]));
        hits += usize::from(check_a_cast(&scene, &mut random, DVec3::Y, 0.7));
        times_as_one_entry +=
            usize::from(matches!(scene.updated_index().entries.get(actor.0.slot()), Some(Entry::Animated(_))));
    }
    assert!(hits > 60 && times_as_one_entry > 300, "{hits} {times_as_one_entry}");
}

#[test]
fn the_boxes_that_many_casts_at_one_pose_keep_change_no_answer() {
    let mut random = fastrand::Rng::with_seed(9);
    let mut scene = Scene::default();
    add_model(&mut scene, "explorer.glb");
    scene.pose_mut(scene.find("hand_R").unwrap()).rotation = rotation::from_euler(DVec3::splat(50.0));
    let hits = (0..150).filter(|_| check_a_cast(&scene, &mut random, DVec3::Y, 0.5)).count();
    assert!(hits > 30, "{hits}");
}

#[test]
fn a_cast_at_a_turned_and_stretched_set_finds_what_a_look_at_every_triangle_does() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut scene = Scene::default();
    add_model(&mut scene, "village.glb");
    let mut hits = 0;
    for _ in 0..40 {
        change_something(&mut scene, &mut random);
        hits += usize::from(check_a_cast(&scene, &mut random, DVec3::Y * 4.0, 8.0));
    }
    assert!(hits > 15, "{hits}");
}

#[test]
fn an_index_that_is_passed_between_copies_follows_each_one_even_far_from_the_origin() {
    let mut random = fastrand::Rng::with_seed(7);
    for centre in [DVec3::ZERO, DVec3::splat(3e5)] {
        let mut scene = Scene::default();
        for _ in 0..60 {
            add_shape(&mut scene, &mut random, centre, 2.0);
        }
        let mut earlier = scene.clone();
        let mut hits = 0;
        for round in 0..600 {
            change_something(&mut scene, &mut random);
            if round % 50 == 0 {
                earlier = scene.clone();
            } else if round % 7 == 0 {
                earlier.copy_index(&scene);
                check_a_cast(&earlier, &mut random, centre, 2.0);
                scene.take_index(&mut earlier);
            }
            hits += usize::from(check_a_cast(&scene, &mut random, centre, 2.0));
        }
        assert!(hits > 60, "{hits}");
    }
}
