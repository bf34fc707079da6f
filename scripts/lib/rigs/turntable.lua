-- What `orbit` and `third_person` share: a camera on an arm, swung and zoomed by the mouse or a gamepad.
local look, rigs = require("rigs.look"), require("rigs.native")

local turntable = {}

local CONTESTED = 0.25 -- Seconds after a script's write during which the script is expected to write again.
local RECENTER_TIME = 2.5 -- The damping of the swing back.
local ZOOM_RATE = 10 -- The notches a second that the `zoom` stick stands for, at full tilt.

---@class Turntable: OrbitStage
---@field arm ArmStage The native stage that does the arithmetic.
---@field zero number The azimuth in the world that the stage's own counts from.
---@field idle_for number Seconds since anything but `recenter` turned it.
---@field written_at number|false When a script last wrote an angle or the distance.
---@field known_azimuth number|false As the stage last knew it, which tells a script's write from its own.
---@field known_elevation number|false
---@field known_distance number|false
---@field zoom_left number The factor by which an orthographic picture has yet to grow.
---@field resting boolean Whether a tick has nothing to do but run the arm. That keeps the usual tick cheap.

---The state of both stages, with the fields of `more`.
---@param more table
---@return table
function turntable.state(more)
  local state = {
    arm = false,
    zero = 0,
    idle_for = 0,
    written_at = false,
    known_azimuth = false,
    known_elevation = false,
    known_distance = false,
    zoom_left = 1,
    resting = false,
  }
  for name, value in pairs(more) do
    state[name] = value
  end
  return state
end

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
    stick_speed = 180,
    player = 1,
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
  input.axis("look", self.player)
  if type(self.recenter) ~= "number" and type(self.recenter) ~= "boolean" then
    error("recenter: expected seconds, true or false", 0)
  end
  if self.distance < 0 then error("distance cannot be negative", 0) end
  if self.min_distance > self.max_distance then error("min_distance cannot be above max_distance", 0) end
  if self.min_elevation > self.max_elevation then error("min_elevation cannot be above max_elevation", 0) end
  self.arm = rigs.arm {}
end

---@param way vec3
---@return number
local function azimuth_of(way)
  return math.deg(math.atan(way.x, way.z))
end

---The azimuth that is straight behind a target.
---@param target Target
---@return number
function turntable.behind(target)
  local origin = scene.position_of(target)
  local back = scene.position_of(target, { 0, 0, 1 }) - origin
  -- The top of a target that looks straight down points the way that it was facing.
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

---Gives the arm the stage's options. Only the arm runs in every tick, which keeps a tick cheap.
---@param self Turntable
function turntable.set_arm(self)
  local arm, azimuth, elevation, distance = self.arm, self.azimuth, self.elevation, self.distance
  local turned = azimuth ~= self.known_azimuth or elevation ~= self.known_elevation
  if turned or distance ~= self.known_distance then
    if turned then self.idle_for = 0 end
    self.written_at = self.known_azimuth and time.now
    self.known_azimuth, self.known_elevation, self.known_distance = azimuth, elevation, distance
  end
  self.resting = false
  arm.target, arm.offset, arm.damping = self.target, self.offset, self.damping
  arm.azimuth = self.zero + azimuth
  arm.elevation, arm.distance = limit_elevation(self, elevation), limit_distance(self, distance)
end

---Applies this tick's steering. It goes on from what is shown, so a value beyond its limit swallows nothing.
---@param self Turntable
function turntable.steer(self)
  local turn = look(self)
  local notches = (self.player == 1 and input.scroll() or 0) + input.axis("zoom", self.player).x * ZOOM_RATE * time.dt
  if turn:length() > 0 then
    self.known_azimuth = math.wrap_angle(self.azimuth - turn.x)
    self.known_elevation = limit_elevation(self, limit_elevation(self, self.elevation) + turn.y)
    self.azimuth, self.elevation, self.idle_for = self.known_azimuth, self.known_elevation, 0
  end
  if notches ~= 0 then
    local before = limit_distance(self, self.distance)
    self.known_distance = before > 0 and limit_distance(self, before * math.exp(-notches * self.zoom_speed)) or 0
    self.distance = self.known_distance
    if self.known_distance > 0 then
      self.zoom_left = math.clamp(self.zoom_left * self.known_distance / before, 1e-9, 1e9)
    end
  end
  -- A tween would take the movement back in the next tick, and the picture would shake. So while a script is writing,
  -- the arm gets the movement a tick late, if it still stands then.
  if not self.written_at or time.now - self.written_at > CONTESTED then turntable.set_arm(self) end
end

---Makes `recenter` start its wait again.
---@param self Turntable
function turntable.delay_recenter(self)
  self.idle_for = 0
end

---Swings back behind the target, once nothing else has turned it for `recenter` seconds.
---The arm gets each step a tick late, so that a script which holds the azimuth by writing it sees no twitch.
---@param self Turntable
---@param dt number
function turntable.recenter(self, dt)
  local target = self.target
  self.idle_for = self.idle_for + dt
  if
    target and self.idle_for > math.max(self.recenter == true and 1 or self.recenter --[[@as number]], dt)
  then
    local gap = math.wrap_angle(turntable.behind(target) - self.zero - self.azimuth)
    self.known_azimuth = math.wrap_angle(self.azimuth + math.damp(0, gap, RECENTER_TIME, dt))
    self.azimuth = self.known_azimuth
  end
end

---Distance changes nothing in an orthographic picture, so the wheel scales its size too, with the same damping.
---@param self Turntable
---@param camera Camera
---@param dt number
---@param snap boolean
local function zoom_lens(self, camera, dt, snap)
  local damping, step = self.damping, self.zoom_left
  if camera.orthographic then
    if not snap and math.abs(step - 1) > 1e-6 then
      step = math.exp(math.damp(0, math.log(step), type(damping) == "number" and damping or damping.z, dt))
    end
    camera.ortho_size = math.clamp(camera.ortho_size * step, 1e-9, 1e9)
  end
  self.zoom_left = self.zoom_left / step
end

---One tick. It returns the arm, for the rig to run next.
---@param self Turntable
---@param camera Camera
---@param dt number
---@param snap boolean
---@param steered boolean
---@return ArmStage
---@return true? rests Whether it need not be called again until it is steered, or other Lua has run.
function turntable.update(self, camera, dt, snap, steered)
  if self.resting and not steered then return self.arm, true end
  if steered then turntable.steer(self) end
  if self.zoom_left ~= 1 then zoom_lens(self, camera, dt, snap) end
  if self.recenter then turntable.recenter(self, dt) end
  self.resting = self.zoom_left == 1 and not self.recenter
  return self.arm
end

---Turns the arm toward `position`, for a blend with `inherit`.
---@param self Turntable
---@param _ Camera
---@param position vec3
function turntable.inherit(self, _, position)
  local has_target, pivot = pcall(scene.position_of, self.target, self.offset)
  if not has_target then return end
  local arm = position - pivot
  -- The hook is not told which view it is, so only the main view's rotation can be known.
  local view = director.main.position == position and director.main or nil

  -- As much of the view's sideways offset as a shoulder explains is no turn about the pivot.
  local shoulder = self.arm.shoulder
  if view then shoulder = math.clamp(arm:dot(view.right), -math.abs(shoulder), math.abs(shoulder)) end
  local run = math.sqrt(math.max(arm.x * arm.x + arm.z * arm.z - shoulder * shoulder, 0))
  local azimuth = azimuth_of(arm) - math.deg(math.atan(shoulder, run))
  local elevation = math.deg(math.atan(arm.y, run))

  -- A view at the pivot, or straight above or below it, is on no side. The way that it looks is kept instead.
  local inside = arm:length() < math.clamp(self.min_distance, 1e-6, 0.5) * 0.99
  if inside or run <= 0.01 * math.abs(arm.y) then
    azimuth = view and azimuth_of(view.right) - 90 or self.zero + self.azimuth
  end
  if inside then elevation = view and -view.rotation:to_euler() or self.elevation end
  self.azimuth, self.elevation = math.wrap_angle(azimuth - self.zero), limit_elevation(self, elevation)
  turntable.delay_recenter(self)
end

return turntable
