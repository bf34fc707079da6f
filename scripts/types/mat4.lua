---@meta
-- Matrices, for a camera's `projection`: column vectors, and OpenGL's clip space.

---An immutable 4×4 matrix. `a * b` applies `b` and then `a`; `m * k` scales every entry.
---@class mat4
---@operator mul(mat4|number): mat4
local Mat4 = {}

---One entry. Rows and columns count from 1.
---@param row integer
---@param column integer
---@return number
function Mat4:get(row, column) end

---A copy with one entry changed.
---@param row integer
---@param column integer
---@param value number
---@return mat4
function Mat4:with(row, column, value) end

---Transforms a point, and divides by w.
---@param point vec3
---@return vec3
function Mat4:transform_point(point) end

---Transforms a direction, ignoring the translation.
---@param vector vec3
---@return vec3
function Mat4:transform_vector(vector) end

---Its inverse. It is an error if it has none.
---@return mat4
function Mat4:inverse() end

---A copy with rows and columns swapped.
---@return mat4
function Mat4:transpose() end

---Its determinant.
---@return number
function Mat4:determinant() end

---`mat4 { row, row, row, row }` makes one from four rows of four numbers.
---```lua
---local camera = scene.camera {}
---camera.projection = camera:lens_matrix() * mat4.shear { xy = 0.3 }
---```
---@class mat4.constructors
---@overload fun(rows?: number[][]): mat4
mat4 = {}

---The matrix that changes nothing.
---@return mat4
function mat4.identity() end

---Moves by an offset.
---@param offset vec3
---@return mat4
function mat4.translation(offset) end

---Turns about the origin.
---@param rotation quat
---@return mat4
function mat4.rotation(rotation) end

---Scales each axis, or all three alike.
---@param factors vec3|number
---@return mat4
function mat4.scale(factors) end

---Stretches along one direction.
---@param axis vec3
---@param factor number
---@return mat4
function mat4.scale_along(axis, factor) end

---Flattens onto a plane through the origin.
---@param normal vec3
---@return mat4
function mat4.project_onto(normal) end

---Shears: `xy` adds that much of y to x, and so on.
---@param amounts { xy?: number, xz?: number, yx?: number, yz?: number, zx?: number, zy?: number }
---@return mat4
function mat4.shear(amounts) end

---A centred perspective projection.
---@param fov number Vertical, in degrees.
---@param aspect number Width over height.
---@param near number
---@param far number
---@return mat4
function mat4.perspective(fov, aspect, near, far) end

---A perspective projection through a rectangle on the near plane, which may be off centre.
---@param left number
---@param right number
---@param bottom number
---@param top number
---@param near number
---@param far number
---@return mat4
function mat4.frustum(left, right, bottom, top, near, far) end

---A parallel projection of a box.
---@param left number
---@param right number
---@param bottom number
---@param top number
---@param near number
---@param far number
---@return mat4
function mat4.orthographic(left, right, bottom, top, near, far) end
