//! Keeps a camera inside a box, or over an outline.

use glam::{DVec2, DVec3};

use super::{Native, Setting, StageContext, setting};
use crate::engine::error::{Result, ensure};
use crate::engine::lens::Correction;
use crate::engine::limits;
use crate::engine::math::damping::Spring;
use crate::engine::math::polygon::{self, PUSH_PER_GROWTH, Placement, Rectangle};
use crate::engine::value::{Kind, Range, Value, choice};

/// Metres a second at which the camera gains on the nearest allowed place, when that jumps to another side of the
/// outline.
const CATCH_UP_SPEED: f64 = 10.0;
/// The damping with which a whole view glides over to a part of the outline that it cannot reach along an edge.
const GLIDE_DAMPING: f64 = 1.5;
/// The same where a zoom is the cause, and so no target is getting away.
const GLIDE_DAMPING_IN_ZOOM: f64 = 5.0;
/// A corner of the picture that meets the plane further off than this many metres is taken to miss it.
const MAX_FOOTPRINT_DEPTH: f64 = 1e6;

choice!(
    /// The plane that the outline lies in.
    Plane { Level = "xz", Upright = "xy" }
);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Confine {
    /// The box's two corners.
    min: Option<DVec3>,
    max: Option<DVec3>,
    /// The corners of a polygon.
    outline: Option<Vec<DVec2>>,
    plane: Plane,
    /// Whether all that the camera shows of the plane must be within the outline, and not only the camera.
    whole_view: bool,
}

/// How the camera lay within the outline in the last tick.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OutlineState {
    /// The part of the plane that had to be within the outline, before the camera was confined.
    wanted: Rectangle,
    /// Where that part was moved to.
    placement: Placement,
    /// How far a gliding camera still is from there, along each axis of the plane.
    glide_x: Spring,
    glide_y: Spring,
    glide_damping: f64,
}

impl OutlineState {
    fn new(corners: &[DVec2], wanted: Rectangle) -> OutlineState {
        let placement = polygon::place(corners, wanted);
        OutlineState {
            wanted,
            placement,
            glide_x: Spring::default(),
            glide_y: Spring::default(),
            glide_damping: GLIDE_DAMPING,
        }
    }

    /// The state one tick later, on the way to where the outline has room for `wanted`.
    fn advanced(&self, corners: &[DVec2], wanted: Rectangle, dt: f64) -> OutlineState {
        let mut next = OutlineState { wanted, placement: polygon::place(corners, wanted), ..*self };
        let from = self.placement.centre;
        let to = next.placement.centre;
        let growth = wanted.half.distance(self.wanted.half);
        let travel = wanted.centre.distance(self.wanted.centre);
        let max_move = travel + PUSH_PER_GROWTH * growth + CATCH_UP_SPEED * dt;
        let jump = to - from;
        if next.placement.fits
            && self.placement.fits
            && let Some(waypoint) = polygon::next_waypoint(corners, wanted.half, from, to)
        {
            next.placement.centre = from.move_towards(waypoint, max_move);
        } else if wanted.half != DVec2::ZERO && jump.length() > max_move {
            // Only a whole view glides. A point goes over a gap at once, since it must never be outside.
            next.glide_x.value -= jump.x;
            next.glide_y.value -= jump.y;
            next.glide_damping = if growth > travel { GLIDE_DAMPING_IN_ZOOM } else { GLIDE_DAMPING };
        }
        next.glide_x.follow(0.0, next.glide_damping, dt);
        next.glide_y.follow(0.0, next.glide_damping, dt);
        next
    }
}

fn parse_outline(given: &Value) -> Result<Option<Vec<DVec2>>> {
    let corners: Option<Vec<DVec2>> = given.to()?;
    if let Some(count) = corners.as_ref().map(Vec::len) {
        ensure!((3..=limits::OUTLINE).contains(&count), "expected from 3 to {} corners, got {count}", limits::OUTLINE);
    }
    Ok(corners)
}

impl Plane {
    /// Reorders the axes so that x and y lie in the plane, and z is the height over it. This is its own inverse.
    fn swizzle(self, point: DVec3) -> DVec3 {
        match self {
            Plane::Level => DVec3::new(point.x, point.z, point.y),
            Plane::Upright => point,
        }
    }

    /// A move along the plane, as a move in the world.
    fn in_world(self, shift: DVec2) -> DVec3 {
        self.swizzle(shift.extend(0.0))
    }
}

impl Confine {
    /// The rectangle round what a camera at `height` over the plane shows of it, with its centre counted from the
    /// camera.
    ///
    /// None if a corner of the picture misses the plane.
    fn footprint(&self, context: &StageContext, height: f64, correction: Correction) -> Option<Rectangle> {
        let facing = context.rotation() * context.roll() * correction.rotation;
        let optics = correction.zoomed(context.optics());
        let mut low = DVec2::MAX;
        let mut high = DVec2::MIN;
        for corner in [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y] {
            let corner = context.in_safe_area(corner);
            let sight_line_at = |depth: f64| self.plane.swizzle(facing * optics.unproject(corner, depth));
            let start = sight_line_at(0.0);
            let one_metre_on = sight_line_at(1.0);
            let depth = (height + start.z) / (start.z - one_metre_on.z);
            let meets_plane = depth.abs() < MAX_FOOTPRINT_DEPTH && (depth > 0.0 || optics.slope == 0.0);
            if !meets_plane {
                return None;
            }
            let on_plane = start.lerp(one_metre_on, depth).truncate();
            low = low.min(on_plane);
            high = high.max(on_plane);
        }
        Some(Rectangle { centre: low.midpoint(high), half: (high - low) / 2.0 })
    }

    /// The part of the plane that must be within the outline, for a camera at a point of the world.
    fn confined_area(
        &self,
        context: &StageContext,
        corners: &[DVec2],
        position: DVec3,
        correction: Correction,
    ) -> Rectangle {
        let position = self.plane.swizzle(position);
        let footprint = if self.whole_view { self.footprint(context, position.z, correction) } else { None };
        let footprint = footprint.unwrap_or_default();
        let low = corners.iter().copied().fold(DVec2::MAX, DVec2::min);
        let high = corners.iter().copied().fold(DVec2::MIN, DVec2::max);
        // A picture that is larger than the outline shows as little beyond it as it can.
        Rectangle { centre: position.truncate() + footprint.centre, half: footprint.half.min((high - low) / 2.0) }
    }

    fn clamp_to_box(&self, position: DVec3) -> DVec3 {
        position.max(self.min.unwrap_or(DVec3::MIN)).min(self.max.unwrap_or(DVec3::MAX))
    }

    /// Holds in what shake and avoidance have added. It adds a further correction, so they never feed back into the
    /// pose.
    fn confine_correction(&self, context: &mut StageContext, position: DVec3, state: Option<&OutlineState>) {
        let correction = context.correction();
        if correction == Correction::NONE {
            return;
        }
        let shown = position + correction.position;
        let mut allowed = self.clamp_to_box(shown);
        if let (Some(corners), Some(state)) = (&self.outline, state) {
            let steady = Rectangle { centre: state.placement.centre, half: state.wanted.half };
            let shaken = self.confined_area(context, corners, allowed, correction);
            allowed += self.plane.in_world(polygon::place_shaken(corners, steady, shaken) - shaken.centre);
        }
        context.correct(Correction { position: allowed - shown, ..Correction::NONE });
    }
}

impl Native for Confine {
    type Memory = Option<OutlineState>;

    fn name(&self) -> &'static str {
        "confine"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                setting!(min, Kind::Optional(&Kind::Vec3)),
                setting!(max, Kind::Optional(&Kind::Vec3)),
                setting!(outline, Kind::Optional(&Kind::List(&Kind::Pair(Range::ANY))), |_, given| parse_outline(
                    given
                )),
                setting!(plane, Kind::Choice(Plane::NAMES)),
                setting!(whole_view, Kind::Bool),
            ]
        }
    }

    fn has_memory(&self) -> bool {
        self.outline.is_some()
    }

    fn check(&self) -> Result<()> {
        ensure!(self.min.zip(self.max).is_none_or(|(min, max)| min.cmple(max).all()), "min cannot be above max");
        ensure!(!self.whole_view || self.outline.is_some(), "whole_view needs an `outline`");
        Ok(())
    }

    fn run(&self, context: &mut StageContext, memory: &mut Option<OutlineState>) -> Result<()> {
        let mut position = self.clamp_to_box(context.position());
        let mut glide = DVec3::ZERO;
        if let Some(corners) = &self.outline {
            let wanted = self.confined_area(context, corners, position, Correction::NONE);
            let state = match memory {
                Some(last) if !context.snap => last.advanced(corners, wanted, context.dt),
                _ => OutlineState::new(corners, wanted),
            };
            *memory = Some(state);
            position += self.plane.in_world(state.placement.centre - wanted.centre);
            glide = self.plane.in_world(DVec2::new(state.glide_x.value, state.glide_y.value));
        }
        context.scene.set_position(context.camera, position + glide);
        self.confine_correction(context, position, memory.as_ref());
        Ok(())
    }
}
