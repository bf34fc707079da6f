//! The cheap first test of every cast: how far along its way it enters a box, or each of four boxes at once.

use glam::{DAffine3, DVec3, Vec4};

use crate::engine::math::Bounds;
use crate::engine::math::box_tree::{FourBoxes, Region, SINGLE_ROUNDING};

/// Metres added to the sweep's size, so that rounding never loses something that it only touches.
const MARGIN: f64 = 1e-9;
/// The same, as a share of the largest number in a test.
const DOUBLE_ROUNDING: f64 = 1e-14;
/// With numbers above this, a test in single precision could overflow. Every box then counts as met.
const LARGEST_SINGLE: f64 = 1e15;
/// Stands for one over a direction's component where that is 0, since infinity would lead to NaN.
const LARGEST_INVERSE: f32 = 1e18;

/// Something that moves in a straight line, and lies within both a box and a sphere round its centre.
#[derive(Clone, Copy)]
pub struct Sweep {
    from: DVec3,
    /// Its move for each metre that it travels in the world.
    direction: DVec3,
    half_size: DVec3,
    radius: f64,
    /// Whether it is thick enough for the test with the sphere to be worth making.
    has_volume: bool,
    /// It may pass over a box that lies wholly more than this behind its start.
    farthest_behind: f64,
}

/// The way from the world into a node's own space.
#[derive(Clone, Copy)]
pub struct LocalSpace {
    from_world: DAffine3,
    /// No less than the most that `from_world` lengthens anything by.
    greatest_scale: f64,
}

impl LocalSpace {
    /// None for a node that is scaled flat.
    pub fn new(world_matrix: &DAffine3) -> Option<LocalSpace> {
        let from_world = world_matrix.inverse();
        // The square of the greatest scale of M is the largest eigenvalue of MᵀM, which is at most the largest sum of
        // a row's absolute values.
        let row_sums = (from_world.matrix3.transpose() * from_world.matrix3).abs() * DVec3::ONE;
        from_world.is_finite().then(|| LocalSpace { from_world, greatest_scale: row_sums.max_element().sqrt() })
    }
}

impl Sweep {
    /// `direction` is of length 1.
    #[inline]
    pub fn new(from: DVec3, direction: DVec3, half_size: DVec3, radius: f64) -> Sweep {
        let margin = rounding_margin(from);
        Sweep {
            from,
            direction,
            half_size: half_size + margin,
            radius: radius + margin,
            has_volume: radius > 0.0,
            farthest_behind: f64::INFINITY,
        }
    }

    pub fn is_finite(&self) -> bool {
        self.from.is_finite()
    }

    /// A sweep in a node's own space that holds all of this one.
    #[inline]
    pub fn within(&self, space: &LocalSpace) -> Sweep {
        let radius = self.radius * space.greatest_scale;
        Sweep {
            from: space.from_world.transform_point3(self.from),
            direction: space.from_world.transform_vector3(self.direction),
            half_size: (space.from_world.matrix3.abs() * self.half_size).min(DVec3::splat(radius)),
            radius,
            has_volume: self.has_volume,
            // An uneven scale changes what is behind.
            farthest_behind: f64::INFINITY,
        }
    }

    /// The same, with each side moved out by `margin`.
    pub fn grown(&self, margin: f64) -> Sweep {
        Sweep {
            half_size: self.half_size + margin,
            radius: self.radius + margin,
            farthest_behind: self.farthest_behind + margin,
            ..*self
        }
    }

    /// The same for a sphere that is cast at triangles, which hits none that it moves away from.
    pub fn only_ahead(&self) -> Sweep {
        Sweep { farthest_behind: rounding_margin(self.from), ..*self }
    }

    /// Whether its box touches another within `limit` metres. This is the slab test.
    #[inline]
    pub fn meets(&self, bounds: &Bounds, limit: f64) -> bool {
        let inverse = self.direction.recip();
        // The distances at which it reaches the box's two faces on each axis.
        let at_min = (bounds.min - self.half_size - self.from) * inverse;
        let at_max = (bounds.max + self.half_size - self.from) * inverse;
        let enters = at_min.min(at_max).max_element().max(0.0);
        let leaves = at_min.max(at_max).min_element().min(limit);
        enters <= leaves
    }

    /// For tests against the boxes of a region.
    #[inline]
    pub fn in_single_precision(&self, region: &Region) -> SingleSweep {
        let from = self.from - region.origin;
        let largest = from.abs().max_element() + self.radius;
        let margin = f64::from(SINGLE_ROUNDING) * largest + MARGIN;
        let metres_per_unit = self.direction.length_squared().sqrt().recip();
        let direction = (self.direction * metres_per_unit).as_vec3a();
        let inverse = direction.recip().clamp([-LARGEST_INVERSE; 3].into(), [LARGEST_INVERSE; 3].into());
        SingleSweep {
            from: from.as_vec3().to_array().map(Vec4::splat),
            direction: direction.to_array().map(Vec4::splat),
            inverse: inverse.to_array().map(Vec4::splat),
            half_size: (self.half_size + margin).as_vec3().to_array().map(Vec4::splat),
            radius: self.has_volume.then_some((self.radius + margin) as f32),
            farthest_behind: (self.farthest_behind + margin) as f32,
            metres_per_unit: metres_per_unit as f32,
            is_in_range: largest + region.extent < LARGEST_SINGLE && (metres_per_unit as f32).is_normal(),
        }
    }
}

/// A [`Sweep`] in single precision, with each component repeated in four lanes.
pub struct SingleSweep {
    from: [Vec4; 3],
    /// Of length 1.
    direction: [Vec4; 3],
    /// One over each component of `direction`.
    inverse: [Vec4; 3],
    half_size: [Vec4; 3],
    /// None for a ray.
    radius: Option<f32>,
    farthest_behind: f32,
    metres_per_unit: f32,
    is_in_range: bool,
}

impl SingleSweep {
    /// For each box, the metres after which the sweep first touches it, or fewer. It may be infinity for a box that the
    /// sweep does not touch within `limit` metres.
    #[inline(always)]
    pub fn entries(&self, boxes: &FourBoxes, limit: f32) -> Vec4 {
        if !self.is_in_range {
            return Vec4::ZERO;
        }
        let to_centres: [Vec4; 3] = std::array::from_fn(|axis| boxes.centres[axis] - self.from[axis]);
        let mut enters = Vec4::ZERO;
        let mut leaves = Vec4::INFINITY;
        for (axis, to_centre) in to_centres.iter().enumerate() {
            let middle = *to_centre * self.inverse[axis];
            let half_stay = (boxes.half_sizes[axis] + self.half_size[axis]) * self.inverse[axis].abs();
            enters = enters.max(middle - half_stay);
            leaves = leaves.min(middle + half_stay);
        }
        let mut is_met = enters.cmple(leaves);
        // The corners of the sweep's own box meet many small boxes that its sphere passes by, or meets only later.
        if let Some(radius) = self.radius {
            let from_way_at =
                |distance: Vec4| std::array::from_fn(|axis| to_centres[axis] - self.direction[axis] * distance);
            // It cannot touch a box before it touches the sphere round that box.
            let abreast = dot(&to_centres, &self.direction);
            let aside = from_way_at(abreast);
            let both_radii = sqrt(dot(&boxes.half_sizes, &boxes.half_sizes)) + radius;
            enters = enters.max(abreast - sqrt((both_radii * both_radii - dot(&aside, &aside)).max(Vec4::ZERO)));

            // From the nearest point of its way, the box must come within the radius in the direction of its centre.
            let away = from_way_at(abreast.max(Vec4::ZERO).min(Vec4::splat(limit / self.metres_per_unit)));
            let distance_squared = dot(&away, &away);
            let gap_times_distance = distance_squared - dot(&away.map(Vec4::abs), &boxes.half_sizes);
            is_met &= (gap_times_distance * gap_times_distance.abs()).cmple(distance_squared * (radius * radius));

            let front = abreast + dot(&self.direction.map(Vec4::abs), &boxes.half_sizes);
            is_met &= front.cmpge(Vec4::splat(-self.farthest_behind));
        }
        Vec4::select(is_met, enters * self.metres_per_unit, Vec4::INFINITY)
    }
}

/// The metres that a sweep from this point is made larger by.
#[inline]
fn rounding_margin(from: DVec3) -> f64 {
    MARGIN + DOUBLE_ROUNDING * from.abs().max_element()
}

/// Four dot products at once.
#[inline(always)]
fn dot(a: &[Vec4; 3], b: &[Vec4; 3]) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// This compiles to one instruction, where glam's makes four calls.
#[inline(always)]
fn sqrt(squares: Vec4) -> Vec4 {
    Vec4::from_array(squares.to_array().map(f32::sqrt))
}
