//! `vec3` and `quat`.

use glam::{DQuat, DVec3};

use super::math_type::MathType;
use super::{Api, Call};
use crate::engine::error::{Result, ensure};
use crate::engine::math::rotation;
use crate::engine::value::{Plain, Value};

/// A quaternion that is shorter than this counts as four zeros.
const MIN_QUAT_LENGTH: f64 = 1e-12;

const VEC3: MathType = MathType {
    name: "vec3",
    metatable: |metatables| &metatables.vec3,
    how_to_change: "node.position = vec3(1, node.position.y, node.position.z)",
};

const QUAT: MathType = MathType {
    name: "quat",
    metatable: |metatables| &metatables.quat,
    how_to_change: "node.rotation = quat.euler(pitch, yaw, roll)",
};

pub fn install(api: &Api) -> Result<()> {
    install_vec3(api)?;
    install_quat(api)
}

fn install_vec3(api: &Api) -> Result<()> {
    VEC3.install(api, construct_vec3)?;
    VEC3.operator(api, "__add", |a: DVec3, b: DVec3| Ok(a + b))?;
    VEC3.operator(api, "__sub", |a: DVec3, b: DVec3| Ok(a - b))?;
    VEC3.operator(api, "__mul", |VectorOrNumber(a), VectorOrNumber(b)| Ok(a * b))?;
    VEC3.operator(api, "__div", |VectorOrNumber(a), VectorOrNumber(b)| Ok(a / b))?;
    // Subtracting from zero never gives -0, as negating would.
    VEC3.operator(api, "__unm", |a: DVec3, (): ()| Ok(DVec3::ZERO - a))?;

    let this = |call: &Call| call.this::<DVec3>();
    let other = |call: &Call| call.get::<DVec3>(1, "other");
    api.function("glue.methods.vec3.length", move |call| Ok(this(call)?.length()))?;
    api.function("glue.methods.vec3.normalized", move |call| Ok(this(call)?.normalize_or_zero()))?;
    api.function("glue.methods.vec3.dot", move |call| Ok(this(call)?.dot(other(call)?)))?;
    // Adding zero turns -0 into 0.
    api.function("glue.methods.vec3.cross", move |call| Ok(this(call)?.cross(other(call)?) + 0.0))?;
    api.function("glue.methods.vec3.distance", move |call| Ok(this(call)?.distance(other(call)?)))?;
    api.function("glue.methods.vec3.lerp", move |call| Ok(this(call)?.lerp(other(call)?, call.get(2, "share")?)))?;
    api.function("glue.methods.vec3.slerp", move |call| {
        Ok(rotation::slerp_vector(this(call)?, other(call)?, call.get(2, "share")?))
    })?;
    api.function("glue.methods.vec3.rotate_around", move |call| {
        let centre = call.point(1, "point")?;
        Ok(centre + axis_angle(call, 2)? * (this(call)? - centre))
    })
}

fn install_quat(api: &Api) -> Result<()> {
    QUAT.install(api, construct_quat)?;
    QUAT.operator(api, "__mul", multiply_quat)?;
    api.function("quat.euler", |call| {
        if call.arguments.count == 1 {
            return call.get::<DQuat>(0, "angles");
        }
        let pitch = call.get(0, "pitch")?;
        let yaw = call.get(1, "yaw")?;
        let roll = call.get::<Option<f64>>(2, "roll")?.unwrap_or(0.0);
        Ok(rotation::from_euler(DVec3::new(pitch, yaw, roll)))
    })?;
    api.function("quat.axis_angle", |call| axis_angle(call, 0))?;
    api.function("quat.look", |call| {
        let up = call.get::<Option<DVec3>>(1, "up")?.unwrap_or(DVec3::Y);
        Ok(rotation::look(call.get(0, "direction")?, up, DQuat::IDENTITY))
    })?;
    api.function("glue.methods.quat.inverse", |call| Ok(call.this::<DQuat>()?.inverse()))?;
    api.function("glue.methods.quat.slerp", |call| {
        Ok(rotation::slerp(call.this()?, call.get(1, "other")?, call.get(2, "share")?))
    })?;
    api.raw("glue.methods.quat.to_euler", |call| {
        let angles = rotation::to_euler(call.this()?);
        Ok((angles.x, angles.y, angles.z))
    })
}

fn construct_vec3(call: &Call) -> Result<DVec3> {
    // The first argument is the table `vec3` itself.
    match call.arguments.count {
        1 => Ok(DVec3::ZERO),
        2 => call.parse(1).map(|VectorOrNumber(vector)| vector),
        _ => Ok(DVec3::new(call.get(1, "x")?, call.get(2, "y")?, call.get(3, "z")?)),
    }
}

fn construct_quat(call: &Call) -> Result<DQuat> {
    if call.arguments.count == 1 {
        return Ok(DQuat::IDENTITY);
    }
    let quat = DQuat::from_xyzw(call.get(1, "x")?, call.get(2, "y")?, call.get(3, "z")?, call.get(4, "w")?);
    ensure!(quat.length() > MIN_QUAT_LENGTH, "four zeros are no rotation");
    Ok(quat)
}

fn multiply_quat(quat: DQuat, other: Value) -> Result<Value> {
    match other {
        Value::Quat(other) => Ok((quat * other).value()),
        vector => Ok((quat * vector.to::<DVec3>()?).value()),
    }
}

/// A number stands for all three axes.
struct VectorOrNumber(DVec3);

impl Plain for VectorOrNumber {
    fn value(&self) -> Value {
        self.0.value()
    }

    #[inline(always)]
    fn parse(value: &Value) -> Result<VectorOrNumber> {
        let vector = if value.as_number().is_some() { DVec3::splat(value.to()?) } else { value.to()? };
        Ok(VectorOrNumber(vector))
    }
}

/// The rotation that two arguments give: an axis at the index `first`, and then degrees.
fn axis_angle(call: &Call, first: usize) -> Result<DQuat> {
    let axis = call.direction(first, "axis")?;
    let degrees: f64 = call.get(first + 1, "degrees")?;
    Ok(DQuat::from_axis_angle(axis, degrees.to_radians()))
}
