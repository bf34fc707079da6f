-- What `orbit` and `third_person` share: a camera on an arm, swung by the mouse and zoomed by the wheel.
local turntable = {}

---@class Turntable
---@field target Target
---@field offset vec3
---@field distance number
---@field min_distance number
---@field max_distance number
---@field azimuth number
---@field elevation number
---@field min_elevation number
---@field max_elevation number
---@field button MouseButton|false
---@field sensitivity number
---@field zoom_speed number
---@field recenter number|boolean
---@field damping number|vec3
---@field idle number Seconds since the mouse last swung it.
---@field goal vec3|false The point that it turned about in the last tick,
---@field pivot vec3|false and where its damped copy of that point was.
---@field arm number|false The damped distance.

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

---Puts the camera at the end of its arm. Only the pivot and the arm's length are damped, so however the target
---moves, the camera keeps its angles and stays within its limits.
---@param self Turntable
---@param camera Camera
---@param dt number
---@param snap boolean
---@param zero number
---@param aside number Metres to the camera's right.
function turntable.place(self, camera, dt, snap, zero, aside)
  local goal = scene.position_of(self.target, self.offset)
  local distance = math.max(self.min_distance, math.min(self.distance, self.max_distance))
  local elevation = math.max(self.min_elevation, math.min(self.elevation, self.max_elevation))
  local pivot, damping = goal, self.damping
  if not snap and self.pivot and damping ~= 0 then
    pivot = math.trail(self.pivot --[[@as vec3]], self.goal --[[@as vec3]], goal, damping, dt)
    if self.arm ~= distance then
      distance = math.damp(self.arm --[[@as number]], distance, damping, dt)
    end
  end
  self.goal, self.pivot, self.arm = goal, pivot, distance

  local rotation = quat.euler(-elevation, zero + self.azimuth, 0)
  camera.world_rotation = rotation
  camera.world_position = pivot + rotation * vec3(aside, 0, distance)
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
