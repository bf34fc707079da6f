-- What `orbit` and `third_person` share: a camera on an arm, swung by the mouse and zoomed by the wheel.
local rigs = require("rigs.native")

local turntable = {}

---@class Turntable: OrbitStage
---@field idle number Seconds since the mouse last swung it.
---@field arm ArmStage The native stage that does the arithmetic,
---@field told table and the options that it was last given.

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
  self.arm = rigs.arm {}
end

---The azimuth that is straight behind a target.
---@param target Target
---@return number
function turntable.behind(target)
  local back = scene.position_of(target, { 0, 0, 1 }) - scene.position_of(target)
  return math.deg(math.atan(back.x, back.z))
end

---Applies this tick's mouse and wheel, and after `recenter` idle seconds swings back behind the target.
---@param self Turntable
---@param camera Camera
---@param dt number
---@param zero number The azimuth in the world that the stage's own counts from.
function turntable.steer(self, camera, dt, zero)
  local swung = false
  if camera.live then
    local moved, notches = input.mouse_delta(), input.scroll()
    swung = (moved.x ~= 0 or moved.y ~= 0)
      and (
        not self.button or input.mouse_down(self.button --[[@as MouseButton]])
      )
    if swung then
      self.azimuth = math.wrap_angle(self.azimuth - moved.x * self.sensitivity)
      self.elevation = math.clamp(self.elevation + moved.y * self.sensitivity, self.min_elevation, self.max_elevation)
    end
    if notches ~= 0 then
      local distance = self.distance * math.exp(-notches * self.zoom_speed)
      self.distance = math.clamp(distance, self.min_distance, self.max_distance)
    end
  end
  if self.recenter then
    self.idle = swung and 0 or self.idle + dt
    if self.idle > (self.recenter == true and 1 or self.recenter) then
      local gap = math.wrap_angle(turntable.behind(self.target) - zero - self.azimuth)
      self.azimuth = math.wrap_angle(self.azimuth + math.damp(0, gap, 2.5, dt))
    end
  end
end

---@param value number
---@param low number
---@param high number
---@return number
local function within(value, low, high)
  return value < low and low or value > high and high or value
end

---Puts the camera at the end of its arm. The arm is told only what has changed, which keeps a tick cheap.
---@param self Turntable
---@param camera Camera
---@param snap boolean
---@param zero number
---@param shoulder number
---@param avoid boolean
function turntable.place(self, camera, snap, zero, shoulder, avoid)
  local arm, told = self.arm, self.told
  if told.arm ~= arm then -- A save can bring a new one.
    told = { arm = arm }
    self.told = told
  end
  local target, offset, damping, azimuth = self.target, self.offset, self.damping, zero + self.azimuth
  local distance = within(self.distance, self.min_distance, self.max_distance)
  local elevation = within(self.elevation, self.min_elevation, self.max_elevation)
  if azimuth ~= told.azimuth or elevation ~= told.elevation or distance ~= told.distance then
    arm.azimuth, arm.elevation, arm.distance = azimuth, elevation, distance
    told.azimuth, told.elevation, told.distance = azimuth, elevation, distance
  end
  if target ~= told.target or offset ~= told.offset or damping ~= told.damping then
    arm.target, arm.offset, arm.damping = target, offset, damping
  end
  if shoulder ~= told.shoulder or avoid ~= told.avoid then
    arm.shoulder, arm.avoid, told.shoulder, told.avoid = shoulder, avoid, shoulder, avoid
  end
  told.target, told.offset, told.damping = target, offset, damping
  arm:run(camera, snap)
end

---Turns the arm toward `position`, for a blend with `inherit`.
---@param self Turntable
---@param position vec3
---@param zero number
function turntable.face(self, position, zero)
  local arm = position - scene.position_of(self.target, self.offset)
  local elevation = math.deg(math.atan(arm.y, math.sqrt(arm.x * arm.x + arm.z * arm.z)))
  self.azimuth = math.wrap_angle(math.deg(math.atan(arm.x, arm.z)) - zero)
  self.elevation = math.clamp(elevation, self.min_elevation, self.max_elevation)
end

return turntable
