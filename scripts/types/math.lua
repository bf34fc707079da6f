---@meta
-- Additions to the standard `math`. `math.random` is seeded by `--seed`, so it repeats from run to run.

---Seconds needed to close 99% of a gap; 0 is at once. A `vec3` gives one for each axis.
---@alias Damping number|vec3

---The curve of a change: a name, four Bézier numbers as in CSS, or a function from 0..1 to 0..1.
---@alias Ease EaseName|number[]|fun(u: number): number

---`"in_out"`, the default, is 3u² - 2u³.
---@alias EaseName
---| ("linear"|"in"|"out"|"in_out")
---| ("sine_in"|"sine_out"|"sine_in_out"|"quad_in"|"quad_out"|"quad_in_out"|"cubic_in"|"cubic_out"|"cubic_in_out")
---| ("quart_in"|"quart_out"|"quart_in_out"|"quint_in"|"quint_out"|"quint_in_out"|"expo_in"|"expo_out"|"expo_in_out")
---| ("circ_in"|"circ_out"|"circ_in_out"|"back_in"|"back_out"|"back_in_out")
---| ("elastic_in"|"elastic_out"|"elastic_in_out"|"bounce_in"|"bounce_out"|"bounce_in_out")

---The value, limited to the range from `low` to `high`.
---@param value number
---@param low number
---@param high number
---@return number
function math.clamp(value, low, high) end

---The number or the `vec3` that lies `share` of the way from one to the other. The share may go outside 0..1.
---@generic T: number|vec3
---@param from T
---@param to T
---@param share number
---@return T
function math.lerp(from, to, share) end

---The same angle, within -180..180.
---@param degrees number
---@return number
function math.wrap_angle(degrees) end

---Moves a number, a `vec3` or a `quat` toward a goal, at the rate that closes 99% of the gap in `seconds`.
---```lua
---local camera = scene.camera {}
---director.on("update", function(dt)
---  camera.fov = math.damp(camera.fov, input.down("z") and 20 or 60, 0.5, dt)
---end)
---```
---@generic T: number|vec3|quat
---@param current T
---@param goal T
---@param seconds Damping
---@param dt number
---@return T
function math.damp(current, goal, seconds, dt) end

---Like `damp`, for a goal that moved from `last_goal` during the tick. The lag behind a steady goal is exactly
---speed × seconds / ln 100, as in the built-in rigs.
---@generic T: number|vec3
---@param current T
---@param last_goal T
---@param goal T
---@param seconds Damping
---@param dt number
---@return T
function math.trail(current, last_goal, goal, seconds, dt) end

---Smooth noise within -1..1, with about one swing for each unit of `x`.
---@param x number
---@param seed? integer Default 0.
---@return number
function math.noise(x, seed) end
