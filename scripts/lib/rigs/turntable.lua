-- What `orbit` and `third_person` share: a camera on an arm, turned and zoomed by the mouse or a gamepad.
-- This file decides the angles and the distance. The native `rigs.arm` places the camera from them.
local look = require("rigs.look")
local rigs = require("rigs.native")

local turntable = {}

local REST = director.REST
local SCRIPT_CONTROL_TIME = 0.25 -- Seconds after a script's write during which the script is expected to write again.
local RECENTER_DAMPING = 2.5 -- Seconds.
local STICK_ZOOM_RATE = 10 -- The notches of the wheel a second that the `zoom` stick stands for, at full tilt.
local MIN_SCALE = 1e-9 -- An orthographic picture's size stays above zero,
local MAX_SCALE = 1e9 -- and finite.

---@class Turntable: OrbitStage
---@field arm ArmStage The native stage that places the camera.
---@field zero number The azimuth in the world that the stage's own `azimuth` counts from.
---@field idle_for number Seconds since anything but `recenter` turned it.
---@field written_at number|false When a script last wrote an angle or the distance.
---@field known_azimuth number|false What the stage last saw or wrote. If the option differs, a script wrote it.
---@field known_elevation number|false
---@field known_distance number|false
---@field zoom_left number The factor by which an orthographic picture has yet to grow.
---@field resting boolean Whether a tick has nothing to do but run the arm.

---Writes the fields of `extra` into `base`, and returns `base`.
---@param base table
---@param extra table
---@return table
local function merged(base, extra)
  for name, value in pairs(extra) do
    base[name] = value
  end
  return base
end

---The first state of both stages, with the fields of `extra`.
---@param extra table
---@return table
function turntable.state(extra)
  return merged({
    arm = false,
    zero = 0,
    idle_for = 0,
    written_at = false,
    known_azimuth = false,
    known_elevation = false,
    known_distance = false,
    zoom_left = 1,
    resting = false,
  }, extra)
end

---The options of both stages, with `overrides` in place of the usual defaults.
---@param overrides table
---@return table
function turntable.options(overrides)
  return merged({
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
    stick_speed = 180,
    player = 1,
    zoom_speed = 0.1,
    recenter = false,
    damping = 0,
  }, overrides)
end

---Checks what `rigs.define` cannot tell from the options' defaults, and makes the arm.
---@param self Turntable
function turntable.init(self)
  -- `input` raises the error for a wrong button or player.
  if self.button then input.mouse_down(self.button) end
  input.axis("look", self.player)
  if type(self.recenter) ~= "number" and type(self.recenter) ~= "boolean" then
    error("recenter: expected seconds, true or false", 0)
  end
  if self.distance < 0 then error("distance cannot be negative", 0) end
  if self.min_distance > self.max_distance then error("min_distance cannot be above max_distance", 0) end
  if self.min_elevation > self.max_elevation then error("min_elevation cannot be above max_elevation", 0) end
  self.arm = rigs.arm {}
end

---@param direction vec3
---@return number
local function azimuth_of(direction)
  return math.deg(math.atan(direction.x, direction.z))
end

---The azimuth that is straight behind a target.
---@param target Target
---@return number
function turntable.behind(target)
  local origin = scene.position_of(target)
  local back = scene.position_of(target, { 0, 0, 1 }) - origin
  -- If the target looks straight up or down, its vertical axis shows the way that it was facing.
  if math.abs(back.y) > 0.999 then back = scene.position_of(target, { 0, -back.y, 0 }) - origin end
  return azimuth_of(back)
end

---@param self Turntable
---@param elevation number
---@return number
local function limit_elevation(self, elevation)
  return math.max(self.min_elevation, -90, math.min(elevation, self.max_elevation, 90))
end

---@param self Turntable
---@param distance number
---@return number
local function limit_distance(self, distance)
  return math.max(self.min_distance, math.min(distance, self.max_distance))
end

---Copies the stage's options to the arm, and notes whether a script has written an angle or the distance.
---@param self Turntable
function turntable.set_arm(self)
  local azimuth = self.azimuth
  local elevation = self.elevation
  local distance = self.distance
  local script_turned = azimuth ~= self.known_azimuth or elevation ~= self.known_elevation
  if script_turned then self.idle_for = 0 end
  if script_turned or distance ~= self.known_distance then
    -- Nothing is known in the first call, which is no write.
    self.written_at = self.known_azimuth and time.now
    self.known_azimuth = azimuth
    self.known_elevation = elevation
    self.known_distance = distance
  end
  self.resting = false

  local arm = self.arm
  arm.target = self.target
  arm.offset = self.offset
  arm.damping = self.damping
  arm.azimuth = self.zero + azimuth
  arm.elevation = limit_elevation(self, elevation)
  arm.distance = limit_distance(self, distance)
end

---@param self Turntable
---@param degrees vec3 x to the right, and y downward.
local function turn(self, degrees)
  self.known_azimuth = math.wrap_angle(self.azimuth - degrees.x)
  self.known_elevation = limit_elevation(self, limit_elevation(self, self.elevation) + degrees.y)
  self.azimuth = self.known_azimuth
  self.elevation = self.known_elevation
  self.idle_for = 0
end

---@param self Turntable
---@param notches number Of the wheel. Positive ones come closer.
local function zoom(self, notches)
  local before = limit_distance(self, self.distance)
  local after = before > 0 and limit_distance(self, before * math.exp(-notches * self.zoom_speed)) or 0
  self.known_distance = after
  self.distance = after
  if after > 0 then self.zoom_left = math.clamp(self.zoom_left * after / before, MIN_SCALE, MAX_SCALE) end
end

---Applies this tick's input. It starts from the values within their limits, so an option beyond a limit loses no input.
---@param self Turntable
function turntable.steer(self)
  local degrees = look(self)
  local wheel = self.player == 1 and input.scroll() or 0
  local notches = wheel + input.axis("zoom", self.player).x * STICK_ZOOM_RATE * time.dt
  if degrees:length() > 0 then turn(self, degrees) end
  if notches ~= 0 then zoom(self, notches) end
  -- A tween would undo the input in the next tick, and the picture would shake. So while a script is writing, the arm
  -- is left to `changed`, which gives it in the next tick whatever is left of the input.
  local script_controls = self.written_at and time.now - self.written_at <= SCRIPT_CONTROL_TIME
  if not script_controls then turntable.set_arm(self) end
end

---Makes `recenter` start its wait again.
---@param self Turntable
function turntable.delay_recenter(self)
  self.idle_for = 0
end

---Swings back behind the target, once nothing else has turned the camera for `recenter` seconds.
---The arm gets each step a tick late, so that a script which holds the azimuth by writing it sees no twitch.
---@param self Turntable
---@param dt number
function turntable.recenter(self, dt)
  local target = self.target
  local delay = self.recenter == true and 1 or self.recenter --[[@as number]]
  self.idle_for = self.idle_for + dt
  if target and self.idle_for > math.max(delay, dt) then
    local gap = math.wrap_angle(turntable.behind(target) - self.zero - self.azimuth)
    self.known_azimuth = math.wrap_angle(self.azimuth + math.damp(0, gap, RECENTER_DAMPING, dt))
    self.azimuth = self.known_azimuth
  end
end

---Distance changes nothing in an orthographic picture, so the wheel scales its size too, with the same damping.
---@param self Turntable
---@param camera Camera
---@param dt number
---@param snap boolean
local function zoom_orthographic(self, camera, dt, snap)
  local factor = self.zoom_left
  if camera.orthographic then
    if not snap and math.abs(factor - 1) > 1e-6 then
      local damping = self.damping
      local seconds = type(damping) == "number" and damping or damping.z
      factor = math.exp(math.damp(0, math.log(factor), seconds, dt))
    end
    camera.ortho_size = math.clamp(camera.ortho_size * factor, MIN_SCALE, MAX_SCALE)
  end
  self.zoom_left = self.zoom_left / factor
end

---One tick. It returns the arm, for the rig to run next, and rests when the arm is all that has work to do.
---@param self Turntable
---@param camera Camera
---@param dt number
---@param snap boolean
---@param steered boolean
---@return ArmStage
---@return Rest?
function turntable.update(self, camera, dt, snap, steered)
  if self.resting and not steered then return self.arm, REST end
  if steered then turntable.steer(self) end
  if self.zoom_left ~= 1 then zoom_orthographic(self, camera, dt, snap) end
  if self.recenter then turntable.recenter(self, dt) end
  self.resting = self.zoom_left == 1 and not self.recenter
  return self.arm
end

---Turns the arm toward `position`, where a blend with `inherit` starts.
---@param self Turntable
---@param _ Camera
---@param position vec3
function turntable.inherit(self, _, position)
  local has_target, pivot = pcall(scene.position_of, self.target, self.offset)
  if not has_target then return end
  local arm = position - pivot
  -- The hook is not told which view blends, so the view's rotation is known only if it is the main one.
  local view = director.main.position == position and director.main or nil

  -- The part of the view's sideways offset that the shoulder explains does not count as a turn about the pivot.
  local shoulder = self.arm.shoulder
  if view then shoulder = math.clamp(arm:dot(view.right), -math.abs(shoulder), math.abs(shoulder)) end
  local level_length = math.sqrt(math.max(arm.x * arm.x + arm.z * arm.z - shoulder * shoulder, 0))
  local azimuth = azimuth_of(arm) - math.deg(math.atan(shoulder, level_length))
  local elevation = math.deg(math.atan(arm.y, level_length))

  -- A view at the pivot, or straight above or below it, is on no side. The arm takes the view's heading instead.
  local is_at_pivot = arm:length() < math.clamp(self.min_distance, 1e-6, 0.5) * 0.99
  local is_vertical = level_length <= 0.01 * math.abs(arm.y)
  if is_at_pivot or is_vertical then azimuth = view and azimuth_of(view.right) - 90 or self.zero + self.azimuth end
  if is_at_pivot then elevation = view and -view.rotation:to_euler() or self.elevation end

  self.azimuth = math.wrap_angle(azimuth - self.zero)
  self.elevation = limit_elevation(self, elevation)
  turntable.delay_recenter(self)
end

return turntable
