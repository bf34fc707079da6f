//! How much is in the way in a shot whose subjects can be seen. It is found by casting rays through the picture.

use glam::{DVec2, DVec3};

use super::{ShotMeasure, Subject, Surroundings};
use crate::engine::scene::Hit;
use crate::engine::value::NodeId;

/// The clutter of something at the edge of a face, of a body that is hidden but for its head, and of a post that cuts
/// a picture of several actors in two.
const GRAZED_FACE: f64 = 0.5;
const HIDDEN_BODY: f64 = 0.3;
const DIVIDING_POST: f64 = 0.4;
/// The grid of rays for clutter, in shares of the picture, and how far they go, as a share of the nearest subject's depth.
const CLUTTER_COLUMNS: [f64; 6] = [0.01, 0.2, 0.4, 0.6, 0.8, 0.99];
const CLUTTER_ROWS: [f64; 3] = [0.25, 0.55, 0.85];
const CLUTTER_DEPTH: f64 = 0.85;
/// A post slips through that grid. So one more row, this far above the middle, has this many rays to each side of the
/// centre, at this many to the picture's width. They go a share as far as the grid's.
const POST_ROW: f64 = 0.1;
const POST_RAYS: i32 = 14;
const POST_RAYS_PER_WIDTH: f64 = 40.0;
const POST_DEPTH: f64 = 0.8;
/// A surface whose normal rises or falls by less than this is upright. Floors, tables and ceilings lead the eye in.
const UPRIGHT: f64 = 0.8;

/// The grid of rays for the foreground, and how far they go, as a share of the furthest subject's depth.
const FOREGROUND_COLUMNS: [f64; 6] = [0.08, 0.25, 0.42, 0.58, 0.75, 0.92];
const FOREGROUND_ROWS: [f64; 4] = [0.12, 0.35, 0.6, 0.85];
const FOREGROUND_DEPTH: f64 = 0.55;
/// Nothing below the actors' knees is foreground. This is a share of their height.
const KNEE_HEIGHT: f64 = 0.15;

impl ShotMeasure {
    /// How much is in the way, from 0 to about 1. None for a shot that is not clear, or has no subject.
    pub fn clutter(&self, around: Surroundings) -> Option<f64> {
        if self.is_clear(around) { self.clutter_when_clear(around) } else { None }
    }

    /// The same, for a shot that is known to be clear.
    pub(super) fn clutter_when_clear(&self, around: Surroundings) -> Option<f64> {
        let camera = around.scene.camera(self.viewpoint.camera?)?;
        let own_actors = around.cameras.actors_of(camera);
        let of_subjects = self.subjects.iter().filter_map(|it| Some(self.covering(around, it, it.actor?, &own_actors)));
        let covered = of_subjects.sum::<f64>() / self.subjects.len().max(1) as f64;

        let nearest = self.subjects.iter().map(|subject| self.viewpoint.depth_of(subject.point)).reduce(f64::min)?;
        let depth = nearest * CLUTTER_DEPTH;
        let is_divided = self.subjects.len() > 1 && self.has_post(around, POST_DEPTH * depth, &own_actors);
        let is_upright = |hit: &Hit| hit.normal.y.abs() < UPRIGHT;
        let share = self.share_of_grid(around, &CLUTTER_COLUMNS, &CLUTTER_ROWS, depth, &own_actors, is_upright);
        Some(covered + share + DIVIDING_POST * f64::from(is_divided))
    }

    /// The share of the picture that is taken by things near the camera. Floors, ceilings, and walls that run away from
    /// it are not counted, and the shot's own actors only if it `counts_actors`.
    pub(super) fn foreground(&self, around: Surroundings, counts_actors: bool) -> f64 {
        let scene = around.scene;
        let Some(camera) = self.viewpoint.camera.and_then(|id| scene.camera(id)) else { return 0.0 };
        let ignore = if counts_actors { Vec::new() } else { around.cameras.actors_of(camera) };
        let furthest = self.subjects.iter().map(|subject| self.viewpoint.depth_of(subject.point)).fold(0.0, f64::max);
        let measure = self.viewpoint.measure(scene);
        let knee = |actor| scene.position(actor).y + measure.rise_to(actor, KNEE_HEIGHT).unwrap_or_default();
        let lowest_knee = self.actors().map(knee).fold(f64::INFINITY, f64::min);
        let is_foreground = |hit: &Hit| {
            let is_side_wall = hit.normal.y.abs() < 0.1 && hit.normal.dot(self.viewpoint.state.forward()).abs() < 0.5;
            let faces_up_or_aside = hit.normal.y > -0.95;
            hit.position.y > lowest_knee && faces_up_or_aside && !is_side_wall
        };
        let depth = FOREGROUND_DEPTH * furthest;
        self.share_of_grid(around, &FOREGROUND_COLUMNS, &FOREGROUND_ROWS, depth, &ignore, is_foreground)
    }

    /// The clutter in front of one actor. `own_actors` are the subjects, and then any whose shoulder the shot is over.
    fn covering(&self, around: Surroundings, subject: &Subject, actor: NodeId, own_actors: &[NodeId]) -> f64 {
        let scene = around.scene;
        // A shoulder in the foreground is meant to be there.
        let is_shoulder = |node| own_actors.iter().skip(self.subjects.len()).any(|other| scene.is_within(node, *other));
        let is_grazed = self.blockers_round_face(around, actor, 1.0).any(|hit| !hit.node.is_some_and(is_shoulder));
        let is_body_hidden = !subject.exact
            && self.viewpoint.blocker(around, subject, self.viewpoint.measure(scene).centre(actor)).is_some();
        GRAZED_FACE * f64::from(is_grazed) + HIDDEN_BODY * f64::from(is_body_hidden)
    }

    fn has_post(&self, around: Surroundings, depth: f64, ignore: &[NodeId]) -> bool {
        (-POST_RAYS..=POST_RAYS).any(|ray| {
            let (from, to) = self.ray_through(DVec2::new(f64::from(ray) / POST_RAYS_PER_WIDTH, POST_ROW), depth);
            let hit = around.scene.cast(from, to, 0.0, self.viewpoint.filter(ignore));
            hit.is_some_and(|hit| hit.normal.y.abs() < UPRIGHT)
        })
    }

    /// The share of a grid's rays that hit something which `counts`.
    fn share_of_grid(
        &self,
        around: Surroundings,
        columns: &[f64],
        rows: &[f64],
        depth: f64,
        ignore: &[NodeId],
        counts: impl Fn(&Hit) -> bool,
    ) -> f64 {
        let mut hits = 0;
        for &x in columns {
            for &y in rows {
                let (from, to) = self.ray_through(DVec2::new(x, y) - 0.5, depth);
                let hit = around.casts.cast(around.scene, from, to, 0.0, self.viewpoint.filter(ignore));
                hits += usize::from(hit.is_some_and(|hit| counts(&hit)));
            }
        }
        hits as f64 / (columns.len() * rows.len()) as f64
    }

    /// A ray from the near plane to a depth. `from_centre` is in shares of the safe area.
    fn ray_through(&self, from_centre: DVec2, depth: f64) -> (DVec3, DVec3) {
        let state = &self.viewpoint.state;
        let on_screen = from_centre * self.viewpoint.safe_area + 0.5;
        (state.point_at(on_screen, state.optics.near), state.point_at(on_screen, depth))
    }
}
