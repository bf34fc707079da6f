//! A built-in shape under any transform, in the form that parry's queries take.

use glam::{DAffine3, DVec3};
use parry3d_f64::query::{PointQuery, Ray, RayCast};
use parry3d_f64::shape::{self as parry, SupportMap};

use super::{Shape, ShapeKind};
use crate::engine::math::Bounds;

/// Where a ray or a moving sphere meets a surface.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Contact {
    /// The metres that the ray, or the sphere's centre, has travelled.
    pub distance: f64,
    pub normal: DVec3,
}

pub struct Convex {
    form: Form,
    /// From the form's own space to the world.
    to_world: DAffine3,
    /// A plane or a sprite has no inside.
    is_flat: bool,
}

/// The parry shape, before any scale.
enum Form {
    Cuboid(parry::Cuboid),
    Ball(parry::Ball),
    Capsule(parry::Capsule),
    Cylinder(parry::Cylinder),
    Cone(parry::Cone),
}

/// Runs one query on whichever parry shape a [`Convex`] holds, with no dynamic call.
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
    /// `matrix` is the world matrix of the shape's node.
    pub fn new(shape: &Shape, matrix: DAffine3) -> Convex {
        let size = shape.size.max(DVec3::splat(1e-9));
        let mut scale = size;
        let form = match shape.kind {
            ShapeKind::Box | ShapeKind::Plane | ShapeKind::Sprite => {
                // The size goes in the form, so that a flat one leaves the transform invertible.
                scale = DVec3::ONE;
                Form::Cuboid(parry::Cuboid::new(size * shape.kind.unit() / 2.0))
            }
            ShapeKind::Sphere => Form::Ball(parry::Ball::new(0.5)),
            ShapeKind::Cylinder => Form::Cylinder(parry::Cylinder::new(0.5, 0.5)),
            ShapeKind::Cone => Form::Cone(parry::Cone::new(0.5, 0.5)),
            ShapeKind::Capsule => {
                // The form has a diameter of 1, so Y is scaled by the height of the two round ends together.
                scale.y *= 2.0 * shape.cap_share();
                Form::Capsule(parry::Capsule::new_y(0.25 / shape.cap_share() - 0.5, 0.5))
            }
        };
        Convex { form, to_world: matrix * DAffine3::from_scale(scale), is_flat: shape.kind.is_flat() }
    }

    pub fn contains(&self, point: DVec3) -> bool {
        let local = self.to_world.inverse().transform_point3(point);
        !self.is_flat && local.is_finite() && with_form!(self, |form| form.contains_local_point(local))
    }

    /// Where a ray enters, within `reach` metres. A ray that starts inside hits nothing.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<Contact> {
        let to_local = self.to_world.inverse();
        let ray = Ray::new(to_local.transform_point3(origin), to_local.transform_vector3(direction));
        if !to_local.is_finite() || with_form!(self, |form| form.contains_local_point(ray.origin)) {
            return None;
        }
        let hit = with_form!(self, |form| form.cast_local_ray_and_get_normal(&ray, reach, true))?;
        let normal = (to_local.matrix3.transpose() * hit.normal).normalize_or(-direction);
        let facing_the_ray = if normal.dot(direction) > 0.0 { -normal } else { normal };
        Some(Contact { distance: hit.time_of_impact, normal: facing_the_ray })
    }
}

impl SupportMap for Convex {
    fn local_support_point(&self, direction: DVec3) -> DVec3 {
        let local = (self.to_world.matrix3.transpose() * direction).normalize_or(DVec3::Y);
        self.to_world.transform_point3(with_form!(self, |form| form.local_support_point(local)))
    }
}

/// Both directions along each axis.
pub fn six_directions() -> impl Iterator<Item = DVec3> {
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis])
}

/// The tight box round a shape whose node has this world matrix.
pub fn bounds(shape: &Shape, matrix: DAffine3) -> Bounds {
    if matches!(shape.kind, ShapeKind::Box | ShapeKind::Plane | ShapeKind::Sprite) {
        return shape.bounds().transformed(&matrix);
    }
    let convex = Convex::new(shape, matrix);
    Bounds::around(six_directions().map(|direction| convex.local_support_point(direction)))
}
