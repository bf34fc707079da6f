//! The one measure of a shot, and of a cut. `check`, `cover`, `avoid` and the switches all judge by it.

use glam::{DVec2, DVec3};

use super::viewpoint::{Subject, Viewpoint};
use crate::engine::scene::{Filter, Hit, Scene, ShapeKind};
use crate::engine::value::{NodeId, ViewId};
use crate::engine::world::World;

/// Degrees round the subject that a cut must move, unless the size changes by this factor.
const LEAST_ANGLE: f64 = 30.0;
const LEAST_SIZE_CHANGE: f64 = 1.4;
/// A camera this near a line, as a share of its distance, is on it and so on neither side.
const ON_THE_LINE: f64 = 0.04;
/// The height of a medium shot in actor heights, less a little. A closer one may crop a head.
const MEDIUM: f64 = 0.5;
/// Half the width of a face, in actor heights.
const FACE: f64 = 0.05;

/// What is seen at one moment, with what it is meant to be of.
#[derive(Debug, Clone)]
pub struct ShotMeasure {
    pub viewpoint: Viewpoint,
    pub subjects: Vec<Subject>,
    /// The ends of the line of action.
    pub line: Option<[DVec3; 2]>,
}

impl World {
    /// What the main view shows.
    pub fn look(&self) -> ShotMeasure {
        let camera = self.live_camera(ViewId::MAIN);
        self.look_of(Viewpoint { state: self.shown(ViewId::MAIN), camera, room: self.screen.safe() })
    }

    /// What a camera would show, if the view were to cut to it.
    pub fn look_through(&self, camera: NodeId) -> Option<ShotMeasure> {
        let room = self.room_of(camera);
        Some(self.look_of(Viewpoint { state: self.state_of(camera)?, camera: Some(camera), room }))
    }

    fn look_of(&self, sight: Viewpoint) -> ShotMeasure {
        let subjects = sight.camera.map(|camera| self.subjects_of(camera)).unwrap_or_default();
        ShotMeasure {
            viewpoint: sight,
            subjects,
            line: self.living_line().map(|ends| ends.map(|end| self.scene.locate(end))),
        }
    }
}

impl ShotMeasure {
    /// What the camera cannot run into: a first-person one sits inside the body that carries it, and may carry things.
    pub fn own_body(&self, scene: &Scene) -> Option<NodeId> {
        let carrier = scene[self.viewpoint.camera?].parent().map(|parent| scene.actor_of(parent));
        carrier.filter(|parent| scene[*parent].has_surface()).or(self.viewpoint.camera)
    }

    /// The solid that the camera is inside.
    pub fn holder(&self, scene: &Scene) -> Option<NodeId> {
        let state = &self.viewpoint.state;
        scene.holding(state.position, Filter { layers: state.layers, ignore: &[self.own_body(scene)?] })
    }

    /// The solid that its near plane cuts.
    pub fn cut_solid(&self, scene: &Scene) -> Option<NodeId> {
        let state = &self.viewpoint.state;
        let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
        let corners = corners.map(|corner| state.point_at(corner, state.optics.near));
        scene.cut_by(corners, Filter { layers: state.layers, ignore: &[self.own_body(scene)?] })
    }

    fn in_picture(&self, scene: &Scene, subject: &Subject) -> impl Iterator<Item = DVec3> {
        subject.points(scene, self.viewpoint.state.layers).filter(|point| self.viewpoint.has_in_picture(*point))
    }

    /// A subject that is out of the picture.
    pub fn lost(&self, scene: &Scene) -> Option<&Subject> {
        // A subject that is far larger than the picture may fill it with none of its points in it.
        let fills = |subject: &Subject| {
            let state = &self.viewpoint.state;
            let (origin, way) = self.viewpoint.state.ray(DVec2::splat(0.5));
            let filter = Filter { layers: state.layers, ignore: &[] };
            let hit = scene.cast(origin, origin + way * state.optics.far, 0.0, filter).and_then(|hit| hit.node);
            hit.zip(subject.actor).is_some_and(|(hit, actor)| !subject.exact && scene.is_within(hit, actor))
        };
        self.subjects.iter().find(|it| self.in_picture(scene, it).next().is_none() && !fills(it))
    }

    /// Each subject that has something in front of all its points in the picture, with the first such thing.
    pub fn hidden(&self, world: &World) -> impl Iterator<Item = (&Subject, Hit)> {
        self.subjects.iter().filter_map(|subject| {
            let blockers = self.in_picture(&world.scene, subject).map(|it| self.viewpoint.blocker(world, subject, it));
            Some((subject, *blockers.collect::<Option<Vec<_>>>()?.first()?))
        })
    }

    /// The height that the picture shows at a point, in metres.
    pub fn height_at(&self, point: DVec3) -> f64 {
        2.0 * self.viewpoint.state.optics.half_height(-self.viewpoint.state.see(point).z) * self.viewpoint.room.y
    }

    /// An actor the top of whose head is cut off, though the shot is wide enough to hold it.
    pub fn cropped(&self, scene: &Scene) -> Option<NodeId> {
        let is_shot = self.viewpoint.camera.and_then(|id| scene.camera(id)).is_some_and(|it| it.shot.is_some());
        let is_figure = |id: NodeId| scene[id].shape().is_some_and(|it| it.kind == ShapeKind::Capsule);
        self.subjects.iter().filter_map(|it| it.actor).find(|actor| {
            (is_shot || is_figure(*actor) || scene.head(*actor).is_some()) && {
                let (crown, stature) = self.viewpoint.measure(scene).crown(*actor);
                let top = self.viewpoint.state.to_screen(crown);
                top.z > 0.0 && top.y > 0.5 + self.viewpoint.room.y / 2.0 && self.height_at(crown) >= MEDIUM * stature
            }
        })
    }

    /// Whether an actor's eyes are in the picture, with nothing before them.
    pub fn sees_eyes(&self, world: &World, actor: NodeId) -> bool {
        let eyes =
            Subject { actor: Some(actor), point: self.viewpoint.measure(&world.scene).eye_point(actor), exact: true };
        self.viewpoint.has_in_picture(eyes.point) && self.viewpoint.blocker(world, &eyes, eyes.point).is_none()
    }

    /// What is in front of the edges of an actor's face, or of a patch that is some times as wide.
    pub fn round_face(&self, world: &World, actor: NodeId, times: f64) -> impl Iterator<Item = Hit> {
        let eyes =
            Subject { actor: Some(actor), point: self.viewpoint.measure(&world.scene).eye_point(actor), exact: true };
        let reach = times * FACE * self.viewpoint.measure(&world.scene).height(actor);
        let points =
            [DVec3::X, DVec3::NEG_X, DVec3::NEG_Y].map(|it| eyes.point + self.viewpoint.state.rotation * it * reach);
        points.into_iter().filter_map(move |point| self.viewpoint.blocker(world, &eyes, point))
    }

    /// Whether none of the rules about one moment is broken.
    pub fn is_sound(&self, world: &World) -> bool {
        let scene = &world.scene;
        self.hidden(world).next().is_none()
            && self.lost(scene).is_none()
            && self.holder(scene).or_else(|| self.cut_solid(scene)).is_none()
    }

    /// Whether it shows the eyes of all its actors from open air.
    pub fn is_clear(&self, world: &World) -> bool {
        self.subjects.iter().flat_map(|it| it.actor).all(|actor| self.sees_eyes(world, actor))
            && self.holder(&world.scene).or_else(|| self.cut_solid(&world.scene)).is_none()
    }

    /// For a shot that is clear: how much else is in the way, from 0 to about 1.
    pub fn clutter(&self, world: &World) -> Option<f64> {
        let scene = &world.scene;
        let state = &self.viewpoint.state;
        let camera = self.viewpoint.camera.and_then(|id| scene.camera(id)).filter(|_| self.is_clear(world))?;
        let own: Vec<NodeId> = world.cameras.stages_of(camera).flat_map(|it| it.about().actors).copied().collect();
        // A shoulder in the foreground is meant to be there.
        let is_shoulder = |node: NodeId| own.iter().skip(self.subjects.len()).any(|it| scene.is_within(node, *it));
        let covering = |(subject, actor): (&Subject, NodeId)| {
            let is_grazed = self.round_face(world, actor, 1.0).any(|hit| !hit.node.is_some_and(is_shoulder));
            let is_only_head = !subject.exact
                && self.viewpoint.blocker(world, subject, self.viewpoint.measure(scene).centre(actor)).is_some();
            0.5 * f64::from(is_grazed) + 0.3 * f64::from(is_only_head)
        };
        let actors = self.subjects.iter().filter_map(|subject| Some((subject, subject.actor?)));
        let covered = actors.map(covering).sum::<f64>() / self.subjects.len().max(1) as f64;

        let depth = self.subjects.iter().map(|it| -state.see(it.point).z).reduce(f64::min)? * 0.85;
        let grid =
            [0.01, 0.2, 0.4, 0.6, 0.8, 0.99].into_iter().flat_map(|x| [0.25, 0.55, 0.85].map(|y| DVec2::new(x, y)));
        let is_covered = |spot: &DVec2| {
            let [from, to] =
                [state.optics.near, depth].map(|it| state.point_at((spot - 0.5) * self.viewpoint.room + 0.5, it));
            let hit = world.casts.cast(scene, from, to, 0.0, Filter { layers: state.layers, ignore: &own });
            // Floors, tables and ceilings lead the eye in.
            hit.is_some_and(|hit| hit.normal.y.abs() < 0.8)
        };
        // A post slips through that grid, and cuts a wide picture in two.
        let is_post = |step: i32| {
            let spot = DVec2::new(f64::from(step) / 40.0, 0.1) * self.viewpoint.room + 0.5;
            let [from, to] = [state.optics.near, 0.8 * depth].map(|it| state.point_at(spot, it));
            let hit = scene.cast(from, to, 0.0, Filter { layers: state.layers, ignore: &own });
            hit.is_some_and(|hit| hit.normal.y.abs() < 0.8)
        };
        let is_divided = self.subjects.len() > 1 && (-14..=14).any(is_post);
        Some(covered + grid.filter(is_covered).count() as f64 / 18.0 + 0.4 * f64::from(is_divided))
    }

    /// 1 where the first point is on the left of the picture, -1 where it is on the right, and 0 on their line.
    pub fn side(&self, [a, b]: [DVec3; 2]) -> f64 {
        let way = (self.viewpoint.state.position - a.midpoint(b)).with_y(0.0).normalize_or_zero();
        let side = (b - a).cross(DVec3::Y).normalize_or_zero().dot(way);
        if side.abs() > ON_THE_LINE { side.signum() } else { 0.0 }
    }

    /// Whether a cut to another look crosses the line of action.
    pub fn crosses_to(&self, after: &ShotMeasure) -> bool {
        let Some(([a, b], now)) = self.line.zip(after.line) else { return false };
        // A cut that brings a new line with it has no side to keep to.
        let is_same =
            [[a, b], [b, a]].iter().any(|ends| ends.iter().zip(now).all(|(then, now)| then.distance(now) < 0.5));
        is_same && self.side([a, b]) * after.side([a, b]) < 0.0
    }

    /// If a cut to another look is a jump cut, the degrees that it moves.
    pub fn jumps_to(&self, after: &ShotMeasure) -> Option<f64> {
        let is_among = |subject: &Subject| {
            after.subjects.iter().any(|other| {
                subject.actor == other.actor && (subject.actor.is_some() || subject.point.distance(other.point) < 0.25)
            })
        };
        if self.subjects.is_empty()
            || self.subjects.len() != after.subjects.len()
            || !self.subjects.iter().all(is_among)
        {
            return None;
        }
        let centre =
            |look: &ShotMeasure| look.subjects.iter().map(|it| it.point).sum::<DVec3>() / look.subjects.len() as f64;
        self.jumps_round([centre(self), centre(after)], after, 1.0)
    }

    /// The same about any point, as each look has it. With a `margin` over 1, a cut must change more to pass.
    pub fn jumps_round(&self, points: [DVec3; 2], after: &ShotMeasure, margin: f64) -> Option<f64> {
        let [(from, was), (to, is)] = [(self, points[0]), (after, points[1])].map(|(look, point)| {
            let arm = look.viewpoint.state.position - point;
            (arm, look.viewpoint.state.optics.half_height(arm.length()))
        });
        let is_alike = (was / is).max(is / was) < LEAST_SIZE_CHANGE * margin;
        is_alike.then(|| from.angle_between(to).to_degrees()).filter(|angle| *angle < LEAST_ANGLE * margin)
    }
}
