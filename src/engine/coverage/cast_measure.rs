//! What a shot shows of each member of a cast, and how close it is.

use glam::DVec3;

use super::talk::face_direction;
use crate::engine::framing::ShotMeasure;
use crate::engine::math::portable;
use crate::engine::scene::Scene;
use crate::engine::shots::Framing;
use crate::engine::value::NodeId;
use crate::engine::world::World;

/// The height of a head as a share of its body's. A smaller one is taken to be this large.
const USUAL_HEAD: f64 = 0.13;
/// A wide shot is this many heads high, and a close-up this many times fewer.
const WIDE_SHOT_HEADS: f64 = 14.0;
const CLOSE_UP_FACTOR: f64 = 7.0;
/// A tall picture shows this many times as much of the body, at the same closeness.
const TALL_PICTURE_FACTOR: f64 = 1.5;
/// An actor whom the shot is not of is noticed only if a patch of this many times its face's width is clear.
const NOTICED_PATCH: f64 = 2.0;

/// How one actor is placed, and shown.
#[derive(Debug, Clone, Copy)]
pub struct Face {
    pub eyes: DVec3,
    /// The level direction that it points in.
    pub front: DVec3,
    /// If its eyes can be seen, the degrees from its front to the camera.
    pub turned: Option<f64>,
    /// Whether the shot is of it.
    pub is_subject: bool,
}

#[derive(Debug, Clone)]
pub struct CastMeasure {
    pub shot: ShotMeasure,
    pub clutter: f64,
    /// For each of the cast.
    pub faces: Vec<Face>,
    /// The actor whom the shot is of, unless it is of several.
    pub single_on: Option<usize>,
    pub is_over_shoulder: bool,
    /// From 0 for a wide shot to 1 for a close-up.
    pub closeness: f64,
}

impl CastMeasure {
    /// None for a picture that is not clear, or that crops a head.
    pub fn of(world: &World, shot: ShotMeasure, cast: &[NodeId]) -> Option<CastMeasure> {
        let clutter = shot.clutter(world.surroundings())?;
        if shot.cropped_actor(&world.scene).is_some() {
            return None;
        }
        Some(CastMeasure { clutter, ..CastMeasure::as_it_is(world, shot, cast) })
    }

    /// The same for a picture that has been chosen already, whatever is in its way.
    pub fn as_it_is(world: &World, shot: ShotMeasure, cast: &[NodeId]) -> CastMeasure {
        let scene = &world.scene;
        let actors: Vec<NodeId> = shot.actors().collect();
        let stage = shot.viewpoint.camera.and_then(|camera| world.cameras.shot_stage_of(scene, camera));
        let closeness = actors.iter().map(|actor| closeness_to(scene, &shot, *actor));
        CastMeasure {
            clutter: 0.0,
            faces: cast.iter().map(|actor| measure_face(world, &shot, *actor)).collect(),
            single_on: cast.iter().position(|actor| actors[..] == [*actor]),
            is_over_shoulder: stage.is_some_and(|stage| stage.kind() == Framing::OverShoulder.name()),
            closeness: closeness.filter(|closeness| closeness.is_finite()).reduce(f64::min).unwrap_or_default(),
            shot,
        }
    }
}

fn measure_face(world: &World, shot: &ShotMeasure, actor: NodeId) -> Face {
    let scene = &world.scene;
    if scene.get(actor).is_none() {
        return Face { eyes: DVec3::ZERO, front: DVec3::NEG_Z, turned: None, is_subject: false };
    }
    let eyes = scene.eye_point(actor);
    let front = face_direction(scene, actor);
    let is_subject = shot.actors().any(|subject| subject == actor);
    let is_seen = scene.is_visible(actor)
        && shot.sees_eyes(world.surroundings(), actor)
        && (is_subject || shot.blockers_round_face(world.surroundings(), actor, NOTICED_PATCH).next().is_none());
    let toward_camera = (shot.viewpoint.state.position - eyes).with_y(0.0);
    let turned = is_seen.then(|| front.angle_between(toward_camera).to_degrees());
    Face { eyes, front, turned: turned.filter(|degrees| degrees.is_finite()), is_subject }
}

/// This goes by the head, so that a large head counts as close from further off.
fn closeness_to(scene: &Scene, shot: &ShotMeasure, actor: NodeId) -> f64 {
    let head_share = scene.measure().body_proportions(actor).map_or(USUAL_HEAD, |it| it.skull.max(USUAL_HEAD));
    let head_height = head_share * scene.height(actor);
    let safe_area = shot.viewpoint.safe_area;
    let is_tall = shot.viewpoint.state.optics.aspect * safe_area.x < safe_area.y;
    let tallness = if is_tall { TALL_PICTURE_FACTOR } else { 1.0 };
    let heads = shot.height_at(scene.eye_point(actor)) / tallness / head_height;
    (portable::ln(WIDE_SHOT_HEADS / heads) / portable::ln(CLOSE_UP_FACTOR)).clamp(0.0, 1.0)
}
