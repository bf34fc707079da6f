//! `subject_off_screen` and `subject_hidden`.

use glam::DVec3;

use super::Sight;
use crate::director::World;
use crate::rig::Options;
use crate::scene::{Filter, Scene};
use crate::value::{NodeId, Target};

/// One thing that a shot is of.
pub struct Subject {
    pub actor: Option<NodeId>,
    /// Where the camera means to look.
    pub point: DVec3,
    /// Whether that point alone will do, as the eyes in a close shot, or any of the body.
    exact: bool,
}

pub fn subjects(world: &World, id: NodeId) -> Vec<Subject> {
    let (scene, Some(camera)) = (&world.scene, world.scene.camera(id)) else { return Vec::new() };
    let of_actors = |actors: Vec<NodeId>, exact: bool| {
        let living = actors.into_iter().filter(|actor| scene.get(*actor).is_some());
        living.map(|actor| Subject { actor: Some(actor), point: scene.eye_points(actor).0, exact }).collect()
    };
    let framed = camera.stages().filter_map(|stage| world.stage(stage)).find_map(|stage| match &stage.options {
        Options::Shot(shot) => Some(of_actors(shot.subjects().filter_map(Target::node).collect(), shot.is_close())),
        Options::Group(group) => Some(of_actors(group.targets.clone(), false)),
        _ => None,
    });
    framed.filter(|_| camera.subject.is_none() && scene[id].aim.target().is_none()).unwrap_or_else(|| {
        let subject = |(target, offset): (Target, DVec3)| {
            let actor = target.node().map(|node| scene.actor_of(node));
            Subject { actor, point: scene.locate_offset(target, offset), exact: actor != target.node() }
        };
        world.subject_of(id).map(subject).into_iter().collect()
    })
}

impl Subject {
    fn name(&self, scene: &Scene) -> String {
        self.actor.map_or("the point that the camera aims at".into(), |actor| format!("'{}'", scene[actor].name()))
    }

    /// Its points that are in the part of the picture which the letterbox leaves.
    fn in_picture(&self, world: &World, sight: &Sight) -> impl Iterator<Item = DVec3> {
        let body =
            self.actor.filter(|_| !self.exact).map(|actor| (world.scene.rest_bounds(actor), world.scene.place(actor)));
        let spread = body.filter(|(bounds, _)| !bounds.is_empty()).into_iter().flat_map(|(bounds, place)| {
            let offsets = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain([DVec3::ZERO]);
            offsets.map(move |offset| place.transform_point3(bounds.centre() + offset * bounds.size() * 0.35))
        });
        let (half, optics) = (world.safe() / 2.0 + 1e-6, &sight.state.optics);
        [self.point].into_iter().chain(spread).filter(move |point| {
            let screen = sight.state.to_screen(*point);
            (screen.truncate() - 0.5).abs().cmple(half).all() && (0.0..=optics.far).contains(&screen.z)
        })
    }

    /// What stands between the camera and one of its points. Glass does not.
    fn blocker(&self, scene: &Scene, sight: &Sight, point: DVec3) -> Option<NodeId> {
        let mut ignore: Vec<NodeId> = self.actor.into_iter().chain(sight.camera).collect();
        let from = sight.state.point_at(sight.state.to_screen(point).truncate(), sight.state.optics.near);
        let bodiless = self.actor.is_none_or(|actor| scene.rest_bounds(actor).is_empty());
        for _ in 0..8 {
            let hit = scene.cast(from, point, 0.0, Filter { layers: sight.state.layers, ignore: &ignore })?;
            let glass = scene[hit.node].shape().is_some_and(|shape| shape.opacity * shape.color().0.w < 0.6);
            // A bare point that lies in or on a thing means that thing.
            let meant = bodiless && scene.bounds(hit.node).grown(0.05).contains(&crate::math::Bounds::around([point]));
            if !glass && !meant && hit.position.distance(point) > 0.01 {
                return Some(hit.node);
            }
            ignore.push(hit.node);
        }
        None
    }
}

pub fn off_screen(world: &World, sight: &Sight) -> Option<String> {
    // A subject that is far larger than the picture may fill it with none of its points in it.
    let fills = |subject: &Subject| {
        let (origin, direction) = sight.state.ray(glam::DVec2::splat(0.5));
        let hit = world.scene.cast(
            origin,
            origin + direction * sight.state.optics.far,
            0.0,
            Filter { layers: sight.state.layers, ignore: &[] },
        );
        hit.zip(subject.actor).is_some_and(|(hit, actor)| !subject.exact && world.scene.is_within(hit.node, actor))
    };
    let lost =
        sight.subjects.iter().find(|subject| subject.in_picture(world, sight).next().is_none() && !fills(subject))?;
    if sight.state.to_screen(lost.point).z > sight.state.optics.far {
        return Some(format!("{} is beyond the far plane; raise the camera's `far`", lost.name(&world.scene)));
    }
    Some(format!("{} is out of the picture; aim at it, widen the lens, or use less damping", lost.name(&world.scene)))
}

pub fn hidden(world: &World, sight: &Sight) -> Option<String> {
    let scene = &world.scene;
    sight.subjects.iter().find_map(|subject| {
        let blockers = subject.in_picture(world, sight).map(|point| subject.blocker(scene, sight, point));
        let blocker = *blockers.collect::<Option<Vec<_>>>()?.first()?;
        let (name, blocker) = (subject.name(scene), super::geometry::name(scene, blocker));
        Some(format!("{name} is hidden by {blocker}; move the camera, or add rigs.avoid to its rig"))
    })
}
