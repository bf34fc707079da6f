//! One moment of a shot: whether its subjects are in the picture, unhidden and uncropped, and its camera in the open.

use glam::{DVec2, DVec3};

use super::{Subject, Surroundings, Viewpoint, subjects_of};
use crate::engine::scene::{Hit, Scene, ShapeKind};
use crate::engine::value::NodeId;

/// The height that a medium shot shows, in actor heights, less a little. A closer shot may crop a head.
const MEDIUM_SHOT: f64 = 0.5;
/// Half the width of a face, in actor heights.
const HALF_FACE: f64 = 0.05;

/// What is seen at one moment, with what it is meant to be of.
#[derive(Debug, Clone)]
pub struct ShotMeasure {
    pub viewpoint: Viewpoint,
    pub subjects: Vec<Subject>,
    /// The ends of the line of action.
    pub line: Option<[DVec3; 2]>,
}

impl ShotMeasure {
    pub fn new(Surroundings { scene, cameras, .. }: Surroundings, viewpoint: Viewpoint) -> ShotMeasure {
        let subjects = viewpoint.camera.map(|camera| subjects_of(scene, cameras, camera)).unwrap_or_default();
        let line = cameras.living_line(scene).map(|ends| ends.map(|end| scene.locate(end)));
        ShotMeasure { viewpoint, subjects, line }
    }

    /// The subjects that are more than a bare point.
    pub fn actors(&self) -> impl Iterator<Item = NodeId> {
        self.subjects.iter().filter_map(|subject| subject.actor)
    }

    /// The height that the picture shows at a point, in metres.
    pub fn height_at(&self, point: DVec3) -> f64 {
        2.0 * self.viewpoint.state.optics.half_height(self.viewpoint.depth_of(point)) * self.viewpoint.safe_area.y
    }

    /// What the camera cannot run into: a first-person one sits inside the body that carries it, and may carry things.
    pub fn own_body(&self, scene: &Scene) -> Option<NodeId> {
        let camera = self.viewpoint.camera?;
        let carrier = scene[camera].parent().map(|parent| scene.actor_of(parent));
        Some(carrier.filter(|carrier| scene[*carrier].has_surface()).unwrap_or(camera))
    }

    /// The solid that the camera is inside.
    pub fn solid_round_camera(&self, scene: &Scene) -> Option<NodeId> {
        scene.solid_containing(self.viewpoint.state.position, self.viewpoint.filter(&[self.own_body(scene)?]))
    }

    /// The solid that the camera's near plane cuts.
    pub fn solid_in_near_plane(&self, scene: &Scene) -> Option<NodeId> {
        let corners = self.viewpoint.state.near_corners();
        scene.solid_cut_by(corners, self.viewpoint.filter(&[self.own_body(scene)?]))
    }

    fn is_camera_in_the_open(&self, scene: &Scene) -> bool {
        self.solid_round_camera(scene).is_none() && self.solid_in_near_plane(scene).is_none()
    }

    fn points_in_picture(&self, scene: &Scene, subject: &Subject) -> impl Iterator<Item = DVec3> {
        subject.points(scene, self.viewpoint.state.layers).filter(|point| self.viewpoint.has_in_picture(*point))
    }

    /// The first subject that is out of the picture.
    pub fn subject_off_screen(&self, scene: &Scene) -> Option<&Subject> {
        self.subjects.iter().find(|subject| {
            self.points_in_picture(scene, subject).next().is_none() && !self.fills_picture(scene, subject)
        })
    }

    /// A subject that is far larger than the picture may fill it, with none of its points in it.
    fn fills_picture(&self, scene: &Scene, subject: &Subject) -> bool {
        let state = &self.viewpoint.state;
        let (origin, direction) = state.ray(DVec2::splat(0.5));
        let hit = scene.cast(origin, origin + direction * state.optics.far, 0.0, self.viewpoint.filter(&[]));
        let (Some(hit), Some(actor)) = (hit.and_then(|hit| hit.node), subject.actor) else { return false };
        !subject.exact && scene.is_within(hit, actor)
    }

    /// Each subject that has something in front of all its points in the picture, with the first such thing.
    pub fn hidden_subjects(&self, around: Surroundings) -> impl Iterator<Item = (&Subject, Hit)> {
        self.subjects.iter().filter_map(move |subject| {
            let mut first_blocker = None;
            for point in self.points_in_picture(around.scene, subject) {
                let blocker = self.viewpoint.blocker(around, subject, point)?;
                first_blocker.get_or_insert(blocker);
            }
            Some((subject, first_blocker?))
        })
    }

    /// An actor the top of whose head is cut off, though the shot is wide enough to hold it.
    pub fn cropped_actor(&self, scene: &Scene) -> Option<NodeId> {
        let is_shot = self.viewpoint.camera.and_then(|id| scene.camera(id)).is_some_and(|camera| camera.shot.is_some());
        self.actors().find(|&actor| {
            let is_capsule = scene[actor].shape().is_some_and(|shape| shape.kind == ShapeKind::Capsule);
            let is_person = is_shot || is_capsule || scene.head(actor).is_some();
            if !is_person {
                return false;
            }
            let top = self.viewpoint.measure(scene).head_top(actor);
            let on_screen = self.viewpoint.state.to_screen(top.position);
            let is_above_picture = on_screen.z > 0.0 && on_screen.y > 0.5 + self.viewpoint.safe_area.y / 2.0;
            is_above_picture && self.height_at(top.position) >= MEDIUM_SHOT * top.stature
        })
    }

    fn eyes_of(&self, scene: &Scene, actor: NodeId) -> Subject {
        Subject { actor: Some(actor), point: self.viewpoint.measure(scene).eye_point(actor), exact: true }
    }

    /// Whether an actor's eyes are in the picture, with nothing before them.
    pub fn sees_eyes(&self, around: Surroundings, actor: NodeId) -> bool {
        let eyes = self.eyes_of(around.scene, actor);
        self.viewpoint.has_in_picture(eyes.point) && self.viewpoint.blocker(around, &eyes, eyes.point).is_none()
    }

    /// What is in front of the sides and the chin of an actor's face, or of a patch that is `scale` times as wide.
    pub fn blockers_round_face(&self, around: Surroundings, actor: NodeId, scale: f64) -> impl Iterator<Item = Hit> {
        let eyes = self.eyes_of(around.scene, actor);
        let radius = scale * HALF_FACE * self.viewpoint.measure(around.scene).height(actor);
        [DVec3::X, DVec3::NEG_X, DVec3::NEG_Y].into_iter().filter_map(move |side| {
            let point = eyes.point + self.viewpoint.state.rotation * side * radius;
            self.viewpoint.blocker(around, &eyes, point)
        })
    }

    /// Whether some of every subject is seen, from the open.
    pub fn shows_subjects(&self, around: Surroundings) -> bool {
        self.hidden_subjects(around).next().is_none()
            && self.subject_off_screen(around.scene).is_none()
            && self.is_camera_in_the_open(around.scene)
    }

    /// Whether the eyes of every actor are seen, from the open.
    pub fn is_clear(&self, around: Surroundings) -> bool {
        self.actors().all(|actor| self.sees_eyes(around, actor)) && self.is_camera_in_the_open(around.scene)
    }
}
