-- What `orbit` and `third_person` share: a camera on an arm, swung by the mouse and zoomed by the wheel.
local rigs = require("rigs.native")

local turntable = {}

---@class Turntable: OrbitStage
---@field idle number Seconds since the mouse last swung it.
---@field zero number The azimuth in the world that the stage's own counts from.
---@field arm ArmStage The native stage that does the arithmetic.

---The options of both stages, with `overrides` in place of the usual defaults.
---@param overrides table
---@return table
function turntable.options(overrides)
  local options = {
    offset = { 0, 0, 0 },
    distance = 5,
    min_distance = 0.1,
    max_distance = 10000,
    azimuth = 0,
    elevation = 0,
    min_elevation = -89,
    max_elevation = 89,
    button = "right",
    sensitivity = 0.25,
    zoom_speed = 0.1,
    recenter = false,
    damping = 0,
  }
  for name, value in pairs(overrides) do
    options[name] = value
  end
  return options
end

---Checks the options whose defaults do not say their kind, and makes the arm.
---@param self Turntable
function turntable.init(self)
  if self.button then input.mouse_down(self.button) end
  if type(self.recenter) ~= "number" and type(self.recenter) ~= "boolean" then
    error("recenter: expected seconds, true or false", 0)
  end
  if self.distance < 0 then error("distance cannot be negative", 0) end
  if self.min_distance > self.max_distance then error("min_distance cannot be above max_distance", 0) end
  if self.min_elevation > self.max_elevation then error("min_elevation cannot be above max_elevation", 0) end
  self.arm = rigs.arm {}
end

---The azimuth that is straight behind a target.
---@param target Target
---@return number
function turntable.behind(target)
  local back = scene.position_of(target, { 0, 0, 1 }) - scene.position_of(target)
  return math.deg(math.atan(back.x, back.z))
end

---Gives the arm the stage's options. Only the arm runs in every tick, which keeps a tick cheap.
---@param self Turntable
function turntable.set_arm(self)
  local arm = self.arm
  arm.target, arm.offset, arm.damping = self.target, self.offset, self.damping
  arm.azimuth = self.zero + self.azimuth
  arm.elevation = math.max(self.min_elevation, -90, math.min(self.elevation, self.max_elevation, 90))
  arm.distance = math.max(self.min_distance, math.min(self.distance, self.max_distance))
end

---Applies this tick's mouse and wheel.
---@param self Turntable
function turntable.steer(self)
  local moved, notches, button = input.mouse_delta(), input.scroll(), self.button
  if moved:length() > 0 and (not button or input.mouse_down(button)) then
    self.azimuth = math.wrap_angle(self.azimuth - moved.x * self.sensitivity)
    self.elevation = math.clamp(self.elevation + moved.y * self.sensitivity, self.min_elevation, self.max_elevation)
    self.idle = 0
  end
  if notches ~= 0 then
    local distance = self.distance * math.exp(-notches * self.zoom_speed)
    self.distance = math.clamp(distance, self.min_distance, self.max_distance)
  end
  turntable.set_arm(self)
end

---Swings back behind the target, once the mouse has been idle for `recenter` seconds.
---@param self Turntable
---@param dt number
function turntable.recenter(self, dt)
  self.idle = self.idle + dt
  if self.idle > (self.recenter == true and 1 or self.recenter) then
    local gap = math.wrap_angle(turntable.behind(self.target) - self.zero - self.azimuth)
    self.azimuth = math.wrap_angle(self.azimuth + math.damp(0, gap, 2.5, dt))
    turntable.set_arm(self)
  end
end

---One tick. It returns the arm, for the rig to run next.
---@param self Turntable
---@param dt number
---@param steered boolean
---@return ArmStage
function turntable.update(self, _, dt, _, steered)
  if steered then turntable.steer(self) end
  if self.recenter then turntable.recenter(self, dt) end
  return self.arm
end

---Turns the arm toward `position`, for a blend with `inherit`.
---@param self Turntable
---@param _ Camera
---@param position vec3
function turntable.inherit(self, _, position)
  local arm = position - scene.position_of(self.target, self.offset)
  local elevation = math.deg(math.atan(arm.y, math.sqrt(arm.x * arm.x + arm.z * arm.z)))
  self.azimuth = math.wrap_angle(math.deg(math.atan(arm.x, arm.z)) - self.zero)
  self.elevation = math.clamp(elevation, self.min_elevation, self.max_elevation)
end

return turntable
