//! `mat4`: column vectors, and OpenGL's clip space.

use glam::dcamera::rh::proj::opengl;
use glam::{DMat3, DMat4, DVec3};

use super::math_type::MathType;
use super::{Api, Call};
use crate::engine::error::{Result, ensure};
use crate::engine::value::{Kind, Plain, Range, Value};

/// Two opposite planes of a projection that are closer than this count as equal. The matrix divides by their distance.
const MIN_PLANE_DISTANCE: f64 = 1e-12;

const MAT4: MathType = MathType {
    name: "mat4",
    metatable: |metatables| &metatables.mat4,
    how_to_change: "m = m:with(row, column, value)",
};

pub fn install(api: &Api) -> Result<()> {
    MAT4.install(api, |call| Ok(call.get::<Option<DMat4>>(1, "rows")?.unwrap_or(DMat4::IDENTITY)))?;
    MAT4.operator(api, "__mul", multiply)?;
    install_constructors(api)?;
    install_methods(api)
}

fn install_constructors(api: &Api) -> Result<()> {
    api.function("mat4.identity", |_| Ok(DMat4::IDENTITY))?;
    api.function("mat4.translation", |call| call.get(0, "offset").map(DMat4::from_translation))?;
    api.function("mat4.rotation", |call| call.get(0, "rotation").map(DMat4::from_quat))?;
    api.function("mat4.scale", |call| {
        let factors: DVec3 = Kind::Axes(Range::ANY).coerce(&call.value(0)?)?.to()?;
        Ok(DMat4::from_diagonal(factors.extend(1.0)))
    })?;
    api.function("mat4.scale_along", |call| Ok(scale_along(call.direction(0, "axis")?, call.get(1, "factor")?)))?;
    api.function("mat4.project_onto", |call| Ok(scale_along(call.direction(0, "normal")?, 0.0)))?;
    api.function("mat4.shear", shear)?;
    api.function("mat4.perspective", perspective)?;
    api.function("mat4.frustum", |call| {
        let [left, right, bottom, top, near, far] = read_planes(call)?;
        ensure!(near > 0.0 && far > 0.0, "near and far must be above 0");
        Ok(opengl::frustum(left, right, bottom, top, near, far))
    })?;
    api.function("mat4.orthographic", |call| {
        let [left, right, bottom, top, near, far] = read_planes(call)?;
        Ok(opengl::orthographic(left, right, bottom, top, near, far))
    })
}

fn install_methods(api: &Api) -> Result<()> {
    api.function("glue.methods.mat4.get", |call| {
        let Entry { row, column } = read_entry(call)?;
        Ok(call.this::<DMat4>()?.col(column)[row])
    })?;
    api.function("glue.methods.mat4.with", |call| {
        let mut matrix: DMat4 = call.this()?;
        let Entry { row, column } = read_entry(call)?;
        matrix.col_mut(column)[row] = call.get(3, "value")?;
        Ok(matrix)
    })?;
    api.function("glue.methods.mat4.transform_point", |call| {
        let moved = call.this::<DMat4>()? * call.get::<DVec3>(1, "point")?.extend(1.0);
        ensure!(moved.w != 0.0, "the point goes to infinity: its w is 0");
        Ok(moved.truncate() / moved.w)
    })?;
    api.function("glue.methods.mat4.transform_vector", |call| {
        let moved = call.this::<DMat4>()? * call.get::<DVec3>(1, "vector")?.extend(0.0);
        Ok(moved.truncate())
    })?;
    api.function("glue.methods.mat4.transpose", |call| Ok(call.this::<DMat4>()?.transpose()))?;
    api.function("glue.methods.mat4.determinant", |call| Ok(call.this::<DMat4>()?.determinant()))?;
    api.function("glue.methods.mat4.inverse", |call| {
        let inverse = call.this::<DMat4>()?.inverse();
        ensure!(inverse.is_finite(), "this matrix has no inverse");
        Ok(inverse)
    })
}

fn multiply(a: Value, b: Value) -> Result<Value> {
    match (&a, &b) {
        (Value::Mat4(a), Value::Mat4(b)) => Ok((**a * **b).value()),
        (Value::Mat4(_), Value::Vec3(_) | Value::List(_)) => {
            Err(b.mismatch("a mat4 or a number (for a point, use m:transform_point)"))
        }
        (Value::Mat4(matrix), factor) | (factor, Value::Mat4(matrix)) => Ok((**matrix * factor.to::<f64>()?).value()),
        (other, _) => Err(other.mismatch("a mat4")),
    }
}

/// Stretches by `factor` along a unit axis.
fn scale_along(axis: DVec3, factor: f64) -> DMat4 {
    let projection_onto_axis = DMat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
    DMat4::from_mat3(DMat3::IDENTITY + projection_onto_axis * (factor - 1.0))
}

/// The option `xy` adds that much of y to x, and so on.
fn shear(call: &Call) -> Result<DMat4> {
    let options = call.value(0)?;
    options.check_option_names(&["xy", "xz", "yx", "yz", "zx", "zy"])?;
    let amount = |name: &str| options.option::<f64>(name).map(|amount| amount.unwrap_or(0.0));
    let mut matrix = DMat4::IDENTITY;
    matrix.y_axis.x = amount("xy")?;
    matrix.z_axis.x = amount("xz")?;
    matrix.x_axis.y = amount("yx")?;
    matrix.z_axis.y = amount("yz")?;
    matrix.x_axis.z = amount("zx")?;
    matrix.y_axis.z = amount("zy")?;
    Ok(matrix)
}

fn perspective(call: &Call) -> Result<DMat4> {
    let in_range = |index, name, range: Range| range.check(call.get(index, name)?).map_err(|error| error.within(name));
    let near = in_range(2, "near", Range::POSITIVE)?;
    let far = in_range(3, "far", Range::POSITIVE)?;
    ensure!(near < far, "near ({near}) must be less than far ({far})");
    let fov = in_range(0, "fov", Range::FOV)?;
    let aspect = in_range(1, "aspect", Range::POSITIVE)?;
    Ok(opengl::perspective(fov.to_radians(), aspect, near, far))
}

/// The arguments left, right, bottom, top, near and far.
fn read_planes(call: &Call) -> Result<[f64; 6]> {
    let [left, right] = read_opposite_planes(call, 0, "left", "right")?;
    let [bottom, top] = read_opposite_planes(call, 2, "bottom", "top")?;
    let [near, far] = read_opposite_planes(call, 4, "near", "far")?;
    Ok([left, right, bottom, top, near, far])
}

fn read_opposite_planes(call: &Call, index: usize, first_name: &str, second_name: &str) -> Result<[f64; 2]> {
    let first: f64 = call.get(index, first_name)?;
    let second: f64 = call.get(index + 1, second_name)?;
    ensure!((second - first).abs() > MIN_PLANE_DISTANCE, "{first_name} and {second_name} cannot be equal");
    Ok([first, second])
}

/// A place in a matrix. Both count from 0.
struct Entry {
    row: usize,
    column: usize,
}

/// Scripts count rows and columns from 1.
fn read_entry(call: &Call) -> Result<Entry> {
    let row: i64 = call.get(1, "row")?;
    let column: i64 = call.get(2, "column")?;
    let is_inside = (1..=4).contains(&row) && (1..=4).contains(&column);
    ensure!(is_inside, "rows and columns run from 1 to 4, got {row} and {column}");
    Ok(Entry { row: row as usize - 1, column: column as usize - 1 })
}
