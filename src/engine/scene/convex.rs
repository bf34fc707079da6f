//! A built-in shape under any transform, in the form that parry's queries take.

use glam::{DAffine3, DVec3};
use parry3d_f64::query::{PointQuery, Ray, RayCast};
use parry3d_f64::shape::{self as parry, SupportMap};

use super::{Shape, ShapeKind};
use crate::engine::math::Bounds;

pub struct Convex {
    form: Form,
    /// From the form's own space to the world.
    place: DAffine3,
    flat: bool,
}

enum Form {
    Cuboid(parry::Cuboid),
    Ball(parry::Ball),
    Capsule(parry::Capsule),
    Cylinder(parry::Cylinder),
    Cone(parry::Cone),
}

macro_rules! with_form {
    ($convex:expr, |$form:ident| $query:expr) => {
        match &$convex.form {
            Form::Cuboid($form) => $query,
            Form::Ball($form) => $query,
            Form::Capsule($form) => $query,
            Form::Cylinder($form) => $query,
            Form::Cone($form) => $query,
        }
    };
}

impl Convex {
    pub fn new(shape: &Shape, place: DAffine3) -> Convex {
        let mut size = shape.size.max(DVec3::splat(1e-9));
        let form = match shape.kind {
            ShapeKind::Box | ShapeKind::Plane | ShapeKind::Sprite => {
                // The size goes in the form, so that a flat one leaves the transform invertible.
                Form::Cuboid(parry::Cuboid::new(std::mem::replace(&mut size, DVec3::ONE) * shape.kind.unit() / 2.0))
            }
            ShapeKind::Sphere => Form::Ball(parry::Ball::new(0.5)),
            ShapeKind::Cylinder => Form::Cylinder(parry::Cylinder::new(0.5, 0.5)),
            ShapeKind::Cone => Form::Cone(parry::Cone::new(0.5, 0.5)),
            ShapeKind::Capsule => {
                size.y *= 2.0 * shape.cap();
                Form::Capsule(parry::Capsule::new_y(0.25 / shape.cap() - 0.5, 0.5))
            }
        };
        Convex { form, place: place * DAffine3::from_scale(size), flat: shape.kind.is_flat() }
    }

    pub fn contains(&self, point: DVec3) -> bool {
        let local = self.place.inverse().transform_point3(point);
        !self.flat && local.is_finite() && with_form!(self, |form| form.contains_local_point(local))
    }

    /// The distance and the normal where a ray enters. One that starts inside hits nothing.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<(f64, DVec3)> {
        let inverse = self.place.inverse();
        let ray = Ray::new(inverse.transform_point3(origin), inverse.transform_vector3(direction));
        if !inverse.is_finite() || with_form!(self, |form| form.contains_local_point(ray.origin)) {
            return None;
        }
        let hit = with_form!(self, |form| form.cast_local_ray_and_get_normal(&ray, reach, true))?;
        let normal = (inverse.matrix3.transpose() * hit.normal).normalize_or(-direction);
        Some((hit.time_of_impact, if normal.dot(direction) > 0.0 { -normal } else { normal }))
    }
}

impl SupportMap for Convex {
    fn local_support_point(&self, direction: DVec3) -> DVec3 {
        let local = (self.place.matrix3.transpose() * direction).normalize_or(DVec3::Y);
        self.place.transform_point3(with_form!(self, |form| form.local_support_point(local)))
    }
}

/// The tight box round a placed shape.
pub fn bounds(shape: &Shape, place: DAffine3) -> Bounds {
    if matches!(shape.kind, ShapeKind::Box | ShapeKind::Plane | ShapeKind::Sprite) {
        return shape.bounds().transformed(&place);
    }
    let convex = Convex::new(shape, place);
    Bounds::around(DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| convex.local_support_point(axis)))
}
