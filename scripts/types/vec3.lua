---@meta
-- Points and directions.

-- The components are in a parent class so that the language server takes `{ x, y, z }` for a vec3.
---@class vec3.components
---@field x number
---@field y number
---@field z number
---@field [integer] number

---An immutable vector in double precision. `{ x, y, z }` will do wherever one is taken. It has `+`, `-` and `==`, and
---`*` and `/` with a number or axis by axis with another.
---@class (partial) vec3: vec3.components
---@operator add(vec3): vec3
---@operator sub(vec3): vec3
---@operator mul(vec3|number): vec3
---@operator div(vec3|number): vec3
---@operator unm: vec3
local Vec3 = {}

---Its length.
---@return number
function Vec3:length() end

---The same direction at length 1. Zero stays zero.
---@return vec3
function Vec3:normalized() end

---The dot product.
---@param other vec3
---@return number
function Vec3:dot(other) end

---The right-handed cross product.
---@param other vec3
---@return vec3
function Vec3:cross(other) end

---The distance to another point.
---@param other vec3
---@return number
function Vec3:distance(other) end

---The point `share` of the way to another, in a straight line.
---@param other vec3
---@param share number
---@return vec3
function Vec3:lerp(other, share) end

---The vector `share` of the way to another, turning evenly about the origin while its length changes evenly.
---@param other vec3
---@param share number
---@return vec3
function Vec3:slerp(other, share) end

---This point, turned about an axis through another: anticlockwise, seen from the axis's tip.
---@param point Target
---@param axis vec3
---@param degrees number
---@return vec3
function Vec3:rotate_around(point, axis, degrees) end

---`vec3(x, y, z)` makes one. With one number, that is all three; with none, it is zero.
---```lua
---local ahead = vec3(3, 0, -4):normalized() * 10 + { 0, 1, 0 }
---```
---@class vec3.constructors
---@overload fun(x: number, y: number, z: number): vec3
---@overload fun(all?: number|vec3): vec3
vec3 = {}
