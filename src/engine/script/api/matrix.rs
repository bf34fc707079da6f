//! `mat4`: column vectors, and OpenGL's clip space.

use glam::dcamera::rh::proj::opengl;
use glam::{DMat3, DMat4, DVec3};

use super::vector::{Operator, constructor, direction, value_type};
use super::{Api, Call};
use crate::engine::error::{Result, ensure};
use crate::engine::value::{Kind, Plain, Range, Value};

/// Stretches by `factor` along a unit axis.
fn scale_along(axis: DVec3, factor: f64) -> DMat4 {
    DMat4::from_mat3(DMat3::IDENTITY + DMat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z) * (factor - 1.0))
}

/// A row and a column, given from 1.
fn entry(call: &Call) -> Result<(usize, usize)> {
    let row = call.get::<i64>(1, "row")?;
    let column = call.get::<i64>(2, "column")?;
    ensure!(
        [row, column].iter().all(|index| (1..=4).contains(index)),
        "rows and columns run from 1 to 4, got {row} and {column}"
    );
    Ok((row as usize - 1, column as usize - 1))
}

fn planes(call: &Call) -> Result<[f64; 6]> {
    let names = ["left", "right", "bottom", "top", "near", "far"];
    let mut planes = [0.0; 6];
    for (index, name) in names.into_iter().enumerate() {
        planes[index] = call.get(index, name)?;
        ensure!(
            index % 2 == 0 || (planes[index] - planes[index - 1]).abs() > 1e-12,
            "{} and {name} cannot be equal",
            names[index - 1]
        );
    }
    Ok(planes)
}

pub fn install(api: &Api) -> Result<()> {
    let multiply: Operator = ("__mul", |a, b| {
        Ok(match (a, b) {
            (Value::Mat4(a), Value::Mat4(b)) => (**a * **b).value(),
            (Value::Mat4(_), Value::Vec3(_) | Value::List(_)) => {
                return Err(b.mismatch("a mat4 or a number (for a point, use m:transform_point)"));
            }
            (Value::Mat4(matrix), factor) | (factor, Value::Mat4(matrix)) => (**matrix * factor.to::<f64>()?).value(),
            (other, _) => return Err(other.mismatch("a mat4")),
        })
    });
    value_type::<DMat4>(api, "mat4", |_, _| None, &[multiply])?;
    api.function("mat4.identity", |_| Ok(DMat4::IDENTITY))?;
    api.function("mat4.translation", |call| call.get(0, "offset").map(DMat4::from_translation))?;
    api.function("mat4.rotation", |call| call.get(0, "rotation").map(DMat4::from_quat))?;
    api.function("mat4.scale", |call| {
        Kind::Axes(Range::ANY).coerce(&call.value(0)?)?.to().map(|axes| DMat4::from_diagonal(DVec3::extend(axes, 1.0)))
    })?;
    api.function("mat4.scale_along", |call| Ok(scale_along(direction(call, 0, "axis")?, call.get(1, "factor")?)))?;
    api.function("mat4.project_onto", |call| Ok(scale_along(direction(call, 0, "normal")?, 0.0)))?;
    api.function("mat4.shear", |call| {
        // `xy` adds that much of y to x.
        const PAIRS: [&str; 6] = ["xy", "xz", "yx", "yz", "zx", "zy"];
        let options = call.value(0)?;
        let mut matrix = DMat4::IDENTITY;
        options.only(&PAIRS)?;
        for pair in PAIRS {
            let [row, column] = [0, 1].map(|letter| usize::from(pair.as_bytes()[letter] - b'x'));
            matrix.col_mut(column)[row] = options.option(pair)?.unwrap_or(0.0);
        }
        Ok(matrix)
    })?;
    api.function("mat4.perspective", |call| {
        let within =
            |index, name, range: Range| range.check(call.get(index, name)?).map_err(|error| error.within(name));
        let near = within(2, "near", Range::POSITIVE)?;
        let far = within(3, "far", Range::POSITIVE)?;
        ensure!(near < far, "near ({near}) must be less than far ({far})");
        Ok(opengl::perspective(
            within(0, "fov", Range::FOV)?.to_radians(),
            within(1, "aspect", Range::POSITIVE)?,
            near,
            far,
        ))
    })?;
    api.function("mat4.frustum", |call| {
        let [left, right, bottom, top, near, far] = planes(call)?;
        ensure!(near > 0.0 && far > 0.0, "near and far must be above 0");
        Ok(opengl::frustum(left, right, bottom, top, near, far))
    })?;
    api.function("mat4.orthographic", |call| {
        planes(call).map(|[l, r, b, t, near, far]| opengl::orthographic(l, r, b, t, near, far))
    })?;
    constructor(api, "mat4", |call| Ok(call.get::<Option<DMat4>>(1, "rows")?.unwrap_or(DMat4::IDENTITY)))?;

    api.function("glue.methods.mat4.get", |call| {
        entry(call).and_then(|(row, column)| Ok(call.this::<DMat4>()?.col(column)[row]))
    })?;
    api.function("glue.methods.mat4.with", |call| {
        let mut matrix = call.this::<DMat4>()?;
        let (row, column) = entry(call)?;
        matrix.col_mut(column)[row] = call.get(3, "value")?;
        Ok(matrix)
    })?;
    api.function("glue.methods.mat4.transform_point", |call| {
        let moved = call.this::<DMat4>()? * call.get::<DVec3>(1, "point")?.extend(1.0);
        ensure!(moved.w != 0.0, "the point goes to infinity: its w is 0");
        Ok(moved.truncate() / moved.w)
    })?;
    api.function("glue.methods.mat4.transform_vector", |call| {
        Ok((call.this::<DMat4>()? * call.get::<DVec3>(1, "vector")?.extend(0.0)).truncate())
    })?;
    api.function("glue.methods.mat4.transpose", |call| Ok(call.this::<DMat4>()?.transpose()))?;
    api.function("glue.methods.mat4.determinant", |call| Ok(call.this::<DMat4>()?.determinant()))?;
    api.function("glue.methods.mat4.inverse", |call| {
        let inverse = call.this::<DMat4>()?.inverse();
        ensure!(inverse.is_finite(), "this matrix has no inverse");
        Ok(inverse)
    })
}
