//! What a shot is of, and whether a point of that can be seen. `look.rs` judges whole shots by it.

use glam::{DVec2, DVec3};

use crate::engine::lens::CameraState;
use crate::engine::math::Bounds;
use crate::engine::scene::{Filter, Hit, Measure, Scene};
use crate::engine::value::{NodeId, Target};
use crate::engine::world::World;

/// Things in a row that a line of sight may pass through.
const PANES: usize = 8;

/// One thing that a shot is of.
#[derive(Debug, Clone, Copy)]
pub struct Subject {
    pub actor: Option<NodeId>,
    /// Where the camera means to look.
    pub point: DVec3,
    /// Whether that point alone will do, as the eyes in a close shot, or any of the body.
    pub exact: bool,
}

impl Subject {
    pub fn of(scene: &Scene, target: Target, offset: DVec3) -> Subject {
        let actor = target.node().map(|node| scene.actor_of(node));
        let strayed = target.node().map_or(DVec3::ZERO, |node| scene.strayed(node));
        Subject { actor, point: scene.locate_offset(target, offset) + strayed, exact: actor != target.node() }
    }

    /// The points of which any one, if it is seen, shows the subject.
    pub fn points(&self, scene: &Scene, layers: u32) -> impl Iterator<Item = DVec3> + use<> {
        let measure = scene.measure_for(layers);
        let body =
            self.actor.filter(|_| !self.exact).map(|actor| (measure.rest_bounds(actor), scene.body_place(actor)));
        let spread = body.filter(|(bounds, _)| !bounds.is_empty()).into_iter().flat_map(|(bounds, place)| {
            let offsets = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain([DVec3::ZERO]);
            offsets.map(move |offset| place.transform_point3(bounds.centre() + offset * bounds.size() * 0.35))
        });
        [self.point].into_iter().chain(spread)
    }
}

/// What a camera, or a view, sees at one moment.
#[derive(Debug, Clone)]
pub struct Viewpoint {
    pub state: CameraState,
    pub camera: Option<NodeId>,
    /// The share of the picture's width and height that counts.
    pub room: DVec2,
}

impl Viewpoint {
    /// Measures actors as this picture draws them.
    pub fn measure<'a>(&self, scene: &'a Scene) -> Measure<'a> {
        scene.measure_for(self.state.layers)
    }

    pub fn has_in_picture(&self, point: DVec3) -> bool {
        let screen = self.state.to_screen(point);
        (screen.truncate() - 0.5).abs().cmple(self.room / 2.0 + 1e-6).all()
            && (0.0..=self.state.optics.far).contains(&screen.z)
    }

    /// What stands between the camera and a point of its subject.
    pub fn blocker(&self, world: &World, subject: &Subject, point: DVec3) -> Option<Hit> {
        let scene = &world.scene;
        let mut ignore: Vec<NodeId> = subject.actor.into_iter().chain(self.camera).collect();
        let is_place = subject.actor.is_none_or(|actor| self.measure(scene).rest_bounds(actor).is_empty());
        for _ in 0..PANES {
            let hit = self.first_before(world, point, &ignore)?;
            let Hit { node: Some(node), position, .. } = hit else { return Some(hit) };
            let is_glass = scene[node].is_see_through();
            // A bare point that lies in or on a thing means that thing.
            let is_meant = || scene.bounds(node).grown(0.05).contains(&Bounds::around([point]));
            // And someone who walks before it is part of what goes on there, unless they fill the picture.
            let is_passing = || scene.has_ever_moved(node) && !self.is_walled_off(world, point, &ignore);
            if !is_glass && position.distance(point) > 0.01 && !(is_place && (is_meant() || is_passing())) {
                return Some(hit);
            }
            ignore.push(node);
        }
        None
    }

    /// Whether the picture is blocked on each side of a point, a quarter of its height away.
    fn is_walled_off(&self, world: &World, point: DVec3, ignore: &[NodeId]) -> bool {
        let reach = self.state.optics.half_height(-self.state.see(point).z) / 2.0;
        [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y]
            .into_iter()
            .all(|side| self.first_before(world, point + self.state.rotation * side * reach, ignore).is_some())
    }

    /// The first solid on the line of sight to a point.
    fn first_before(&self, world: &World, point: DVec3, ignore: &[NodeId]) -> Option<Hit> {
        let state = &self.state;
        let screen = self.state.to_screen(point);
        let from = if screen.z > 0.0 { state.point_at(screen.truncate(), state.optics.near) } else { state.position };
        world.casts.cast(&world.scene, from, point, 0.0, Filter { layers: state.layers, ignore })
    }
}

impl World {
    /// All that a camera's shot is of.
    pub fn subjects_of(&self, id: NodeId) -> Vec<Subject> {
        let (scene, Some(camera)) = (&self.scene, self.scene.camera(id)) else { return Vec::new() };
        let measure = scene.measure_for(camera.layers);
        let is_chosen = camera.subject.is_some() || scene[id].aim.target().is_some();
        let each = self.cameras.stages_of(camera).map(|stage| stage.about());
        match each.filter(|_| !is_chosen).find(|about| !about.actors.is_empty()) {
            Some(about) => (about.actors.iter().take(about.shown).copied())
                .filter(|actor| scene.get(*actor).is_some())
                .map(|actor| Subject { actor: Some(actor), point: measure.eye_point(actor), exact: about.is_close })
                .collect(),
            None => {
                Vec::from_iter(self.cameras.subject_of(scene, id).map(|(it, offset)| Subject::of(scene, it, offset)))
            }
        }
    }
}
