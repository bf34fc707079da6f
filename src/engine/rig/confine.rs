//! Keeps a camera inside a box, or over an outline.

use glam::{DVec2, DVec3};

use super::{Native, Setting, StageContext, setting};
use crate::engine::error::{Result, ensure};
use crate::engine::lens::Correction;
use crate::engine::limits;
use crate::engine::math::damping::Spring;
use crate::engine::math::polygon::{PUSH_PER_GROWTH, Rectangle, Room, held_in, next_turn, room_for};
use crate::engine::value::{Kind, Range, Value, choice};

/// Metres a second at which it gains on the nearest place, when that has jumped to another side of the outline.
const CATCH_UP: f64 = 10.0;

/// The damping with which a whole view moves over to a part of the outline that no edge leads it to.
const GLIDE: f64 = 1.5;
/// The same where a zoom is the cause, and so no target is getting away.
const GLIDE_IN_ZOOM: f64 = 5.0;

choice!(Plane { Level = "xz", Upright = "xy" });

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Confine {
    min: Option<DVec3>,
    max: Option<DVec3>,
    outline: Option<Vec<DVec2>>,
    plane: Plane,
    whole_view: bool,
}

/// How the picture lay on the plane in the last tick.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Last {
    wanted: Rectangle,
    room: Room,
    /// How far the camera still is from there, along each axis.
    glide: [Spring; 2],
    glide_damping: f64,
}

type Memory = Option<Last>;

fn outline(given: &Value) -> Result<Option<Vec<DVec2>>> {
    let corners: Option<Vec<DVec2>> = given.to()?;
    let count = corners.as_ref().map_or(3, Vec::len);
    ensure!((3..=limits::OUTLINE).contains(&count), "expected from 3 to {} corners, got {count}", limits::OUTLINE);
    Ok(corners)
}

impl Plane {
    /// A point's place on the plane, and in z its height over it. This is its own inverse.
    fn flat(self, point: DVec3) -> DVec3 {
        if self == Plane::Level { DVec3::new(point.x, point.z, point.y) } else { point }
    }
}

impl Confine {
    /// The box round what the camera shows of the plane, with its centre counted from the camera.
    fn footprint(&self, rig: &StageContext, position: DVec3, correction: Correction) -> Option<Rectangle> {
        let facing = rig.rotation() * rig.tilt() * correction.rotation;
        let optics = correction.zoomed(rig.optics());
        let mut low = DVec2::MAX;
        let mut high = DVec2::MIN;
        for corner in [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|it| rig.on_screen(it)) {
            let [from, to] = [0.0, 1.0].map(|depth| self.plane.flat(facing * optics.unproject(corner, depth)));
            let depth = (position.z + from.z) / (from.z - to.z);
            let met = (depth.abs() < 1e6 && (depth > 0.0 || optics.slope == 0.0)).then(|| from.lerp(to, depth))?;
            low = low.min(met.truncate());
            high = high.max(met.truncate());
        }
        Some(Rectangle { centre: low.midpoint(high), half: (high - low) / 2.0 })
    }

    /// The part of the plane that must be within the outline, for a camera at a point of the world.
    fn picture(&self, rig: &StageContext, corners: &[DVec2], position: DVec3, correction: Correction) -> Rectangle {
        let position = self.plane.flat(position);
        let footprint =
            self.whole_view.then(|| self.footprint(rig, position, correction)).flatten().unwrap_or_default();
        let low = corners.iter().copied().fold(DVec2::MAX, DVec2::min);
        let high = corners.iter().copied().fold(DVec2::MIN, DVec2::max);
        // A picture that is larger than the outline shows as little beyond it as it can.
        Rectangle { centre: position.truncate() + footprint.centre, half: footprint.half.min((high - low) / 2.0) }
    }

    fn boxed(&self, position: DVec3) -> DVec3 {
        position.max(self.min.unwrap_or(DVec3::MIN)).min(self.max.unwrap_or(DVec3::MAX))
    }

    /// A move along the plane, as one in the world.
    fn along_plane(&self, shift: DVec2) -> DVec3 {
        self.plane.flat(shift.extend(0.0))
    }
}

/// Where the picture goes in this tick, on its way from where it was to where the outline has room.
fn advance(corners: &[DVec2], wanted: Rectangle, last: Option<Last>, dt: f64) -> Last {
    let mut room = room_for(corners, wanted);
    let Some(last) = last else { return Last { wanted, room, glide: Default::default(), glide_damping: GLIDE } };
    let Last { mut glide, mut glide_damping, .. } = last;
    let grown = wanted.half.distance(last.wanted.half);
    let travelled = wanted.centre.distance(last.wanted.centre);
    let most = travelled + PUSH_PER_GROWTH * grown + CATCH_UP * dt;
    let turn = (room.fits && last.room.fits).then(|| next_turn(corners, wanted.half, [last.room.centre, room.centre]));
    let jump = room.centre - last.room.centre;
    if let Some(turn) = turn.flatten() {
        room.centre = last.room.centre.move_towards(turn, most);
    } else if wanted.half != DVec2::ZERO && jump.length() > most {
        // Only a whole view glides. A point goes over a gap at once, since it must never be outside.
        glide[0].value -= jump.x;
        glide[1].value -= jump.y;
        glide_damping = if grown > travelled { GLIDE_IN_ZOOM } else { GLIDE };
    }
    for axis in &mut glide {
        axis.follow(0.0, glide_damping, dt);
    }
    Last { wanted, room, glide, glide_damping }
}

impl Native for Confine {
    type Memory = Memory;

    fn name(&self) -> &'static str {
        "confine"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                setting!(min, Kind::Optional(&Kind::Vec3)),
                setting!(max, Kind::Optional(&Kind::Vec3)),
                setting!(outline, Kind::Optional(&Kind::List(&Kind::Pair(Range::ANY))), |_, given| outline(given)),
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

    fn run(&self, rig: &mut StageContext, memory: &mut Memory) -> Result<()> {
        let mut position = self.boxed(rig.position());
        let mut glide = DVec3::ZERO;
        if let Some(corners) = &self.outline {
            let wanted = self.picture(rig, corners, position, Correction::NONE);
            let now = *memory.insert(advance(corners, wanted, memory.filter(|_| !rig.snap), rig.dt));
            position += self.along_plane(now.room.centre - wanted.centre);
            glide = self.along_plane(DVec2::new(now.glide[0].value, now.glide[1].value));
        }
        rig.scene.set_position(rig.camera, position + glide);

        // Shake and avoidance are held in by a further correction, so that they never feed back into the pose.
        let earlier = rig.correction();
        if earlier != Correction::NONE {
            let shown = position + earlier.position;
            let mut held = self.boxed(shown);
            if let (Some(corners), Some(now)) = (&self.outline, memory) {
                let settled = Rectangle { centre: now.room.centre, half: now.wanted.half };
                let shaken = self.picture(rig, corners, held, earlier);
                held += self.along_plane(held_in(corners, settled, shaken) - shaken.centre);
            }
            rig.correct(Correction { position: held - shown, ..Correction::NONE });
        }
        Ok(())
    }
}
