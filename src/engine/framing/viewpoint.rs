//! What a shot is of, and whether one point of that can be seen.

use glam::{DVec2, DVec3};

use super::Surroundings;
use crate::engine::cameras::Cameras;
use crate::engine::lens::CameraState;
use crate::engine::math::Bounds;
use crate::engine::scene::{ActorMeasure, Filter, Hit, Scene};
use crate::engine::value::{NodeId, Target};

/// The most things in a row, such as panes of glass, that a line of sight is followed through.
const MAX_PASSED: usize = 8;
/// How far from its centre a body is sampled, as a share of its size.
const BODY_SPREAD: f64 = 0.35;
/// Metres within which a hit is at the point itself, and within which a point counts as lying on a thing.
const AT_THE_POINT: f64 = 0.01;
const ON_THE_THING: f64 = 0.05;

/// One thing that a shot is of.
#[derive(Debug, Clone, Copy)]
pub struct Subject {
    /// None for a bare point.
    pub actor: Option<NodeId>,
    /// Where the camera means to look.
    pub point: DVec3,
    /// Whether that very point must be seen, as the eyes in a close shot. Otherwise any of the body will do.
    pub exact: bool,
}

impl Subject {
    pub fn of(scene: &Scene, target: Target, offset: DVec3) -> Subject {
        let actor = target.node().map(|node| scene.actor_of(node));
        let strayed = target.node().map_or(DVec3::ZERO, |node| scene.root_motion(node));
        Subject { actor, point: scene.locate_offset(target, offset) + strayed, exact: actor != target.node() }
    }

    /// The points of which any one, if it is seen, shows the subject: its own, and seven in its body.
    pub fn points(&self, scene: &Scene, layers: u32) -> impl Iterator<Item = DVec3> + use<> {
        const OFFSETS: [DVec3; 7] =
            [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z, DVec3::ZERO];
        let actor = if self.exact { None } else { self.actor };
        let body = actor.map(|actor| (scene.measure_for(layers).rest_bounds(actor), scene.body_matrix(actor)));
        let in_body = body.filter(|(bounds, _)| !bounds.is_empty()).into_iter().flat_map(|(bounds, place)| {
            let point_at = move |offset| place.transform_point3(bounds.centre() + offset * bounds.size() * BODY_SPREAD);
            OFFSETS.into_iter().map(point_at)
        });
        [self.point].into_iter().chain(in_body)
    }
}

/// All that a camera's shot is of: the actors that its stages frame, unless the script has given it a subject or an aim.
pub fn subjects_of(scene: &Scene, cameras: &Cameras, id: NodeId) -> Vec<Subject> {
    let Some(camera) = scene.camera(id) else { return Vec::new() };
    let is_set_by_script = camera.subject.is_some() || scene[id].aim.target().is_some();
    let mut stages = cameras.stages_of(camera).map(|stage| stage.info());
    if !is_set_by_script && let Some(about) = stages.find(|about| !about.actors.is_empty()) {
        let measure = scene.measure_for(camera.layers);
        let actors = about.actors.iter().take(about.shown_count).filter(|actor| scene.get(**actor).is_some());
        let subject = |&actor| Subject { actor: Some(actor), point: measure.eye_point(actor), exact: about.is_close };
        return actors.map(subject).collect();
    }
    match cameras.subject_of(scene, id) {
        Some((target, offset)) => vec![Subject::of(scene, target, offset)],
        None => Vec::new(),
    }
}

/// Where a camera, or a view, sees from at one moment.
#[derive(Debug, Clone)]
pub struct Viewpoint {
    pub state: CameraState,
    pub camera: Option<NodeId>,
    /// The share of the picture's width and height that counts, as inside a letterbox.
    pub safe_area: DVec2,
}

impl Viewpoint {
    /// Measures actors as this picture draws them.
    pub fn measure<'a>(&self, scene: &'a Scene) -> ActorMeasure<'a> {
        scene.measure_for(self.state.layers)
    }

    /// Metres from the camera to a point, along the way that it looks.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        -self.state.to_camera_space(point).z
    }

    /// For casts that meet what this picture draws.
    pub fn filter<'a>(&self, ignore: &'a [NodeId]) -> Filter<'a> {
        Filter { layers: self.state.layers, ignore }
    }

    pub fn has_in_picture(&self, point: DVec3) -> bool {
        let on_screen = self.state.to_screen(point);
        let from_centre = (on_screen.truncate() - 0.5).abs();
        from_centre.cmple(self.safe_area / 2.0 + 1e-6).all() && (0.0..=self.state.optics.far).contains(&on_screen.z)
    }

    /// What stands between the camera and a point of its subject.
    pub fn blocker(&self, around: Surroundings, subject: &Subject, point: DVec3) -> Option<Hit> {
        let scene = around.scene;
        let mut ignore: Vec<NodeId> = subject.actor.into_iter().chain(self.camera).collect();
        let has_no_body = subject.actor.is_none_or(|actor| self.measure(scene).rest_bounds(actor).is_empty());
        for _ in 0..MAX_PASSED {
            let hit = self.first_hit(around, point, &ignore)?;
            // A game's own solid has no node.
            let Some(node) = hit.node else { return Some(hit) };
            let is_in_the_way = !scene[node].is_see_through() && hit.position.distance(point) > AT_THE_POINT;
            // A bare point that lies in or on a thing means that thing.
            let is_the_subject = || scene.bounds(node).grown(ON_THE_THING).contains(&Bounds::around([point]));
            // And someone who walks before it is part of what goes on there, unless they fill the picture.
            let is_passing_by = || scene.has_ever_moved(node) && !self.is_blocked_all_round(around, point, &ignore);
            if is_in_the_way && !(has_no_body && (is_the_subject() || is_passing_by())) {
                return Some(hit);
            }
            ignore.push(node);
        }
        None
    }

    /// Whether the picture is blocked on each side of a point, a quarter of its height away.
    fn is_blocked_all_round(&self, around: Surroundings, point: DVec3, ignore: &[NodeId]) -> bool {
        let distance = self.state.optics.half_height(self.depth_of(point)) / 2.0;
        [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y]
            .into_iter()
            .all(|side| self.first_hit(around, point + self.state.rotation * side * distance, ignore).is_some())
    }

    /// The first solid on the line of sight from the near plane to a point.
    fn first_hit(&self, around: Surroundings, point: DVec3, ignore: &[NodeId]) -> Option<Hit> {
        let state = &self.state;
        let on_screen = state.to_screen(point);
        let is_ahead = on_screen.z > 0.0;
        let from = if is_ahead { state.point_at(on_screen.truncate(), state.optics.near) } else { state.position };
        around.casts.cast(around.scene, from, point, 0.0, self.filter(ignore))
    }
}
