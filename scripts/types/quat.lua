---@meta
-- Rotations.

-- The components are in a parent class so that the language server takes `{ pitch, yaw, roll }` for a quat.
---@class quat.components
---@field x number
---@field y number
---@field z number
---@field w number
---@field [integer] number

---An immutable rotation. `{ pitch, yaw, roll }` in degrees will do wherever one is taken. `a * b` turns by `b` and then
---by `a`; `q * v` turns a `vec3`.
---@class (partial) quat: quat.components
---@operator mul(quat): quat
---@operator mul(vec3): vec3
local Quat = {}

---The rotation that undoes it.
---@return quat
function Quat:inverse() end

---The rotation `share` of the way to another, by the shorter way round.
---@param other quat
---@param share number
---@return quat
function Quat:slerp(other, share) end

---Its angles in degrees, as `quat.euler` takes them.
---@return number pitch
---@return number yaw
---@return number roll
function Quat:to_euler() end

---`quat(x, y, z, w)` makes one from its components, and `quat()` is no rotation.
---@class quat.constructors
---@overload fun(x: number, y: number, z: number, w: number): quat
---@overload fun(): quat
quat = {}

---Ry(yaw) Rx(pitch) Rz(roll), in degrees. Positive pitch looks up, and positive yaw turns left.
---@param pitch number
---@param yaw number
---@param roll? number Default 0.
---@return quat
---@overload fun(angles: number[]): quat
function quat.euler(pitch, yaw, roll) end

---A turn about an axis: anticlockwise, seen from the axis's tip.
---@param axis vec3
---@param degrees number
---@return quat
function quat.axis_angle(axis, degrees) end

---The rotation that points -Z, a camera's line of sight, along a direction.
---@param direction vec3
---@param up? vec3 Default +Y.
---@return quat
function quat.look(direction, up) end
