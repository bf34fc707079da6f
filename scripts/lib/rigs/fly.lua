-- A free camera: W A S D move it, E and Q raise and lower it, Shift speeds it up, and the mouse turns it.
-- On a gamepad the sticks move and turn it, the bumpers raise and lower it, and pressing the left stick speeds it up.
local expect = require("expect")
local look = require("rigs.look")
local rigs = require("rigs.native")

local ZERO = vec3(0, 0, 0)
local MAX_PITCH = 89 -- Degrees. At 90 the yaw could not be read back from the rotation.

---@class FlyState: FlyStage
---@field velocity vec3
---@field flown { shift: vec3, turn: quat }|false How far it is from the pose that a file or a shot gives the camera.

---1, -1 or 0, by which of two keys is held.
---@param positive Key
---@param negative Key
---@return number
local function key_axis(positive, negative)
  return (input.down(positive) and 1 or 0) - (input.down(negative) and 1 or 0)
end

---Whether a file or a shot places the camera before its rig runs, which would undo the last tick's flight.
---@param camera Camera
---@return boolean
local function is_placed_each_tick(camera)
  return camera.file ~= nil or expect.has(camera, "on") or expect.has(camera, "left")
end

---@param camera Camera
---@param degrees vec3 x to the right, and y downward.
---@param flown { shift: vec3, turn: quat }|false
local function turn(camera, degrees, flown)
  local before = camera.world_rotation
  local pitch, yaw = before:to_euler()
  pitch = math.clamp(pitch - degrees.y, -MAX_PITCH, MAX_PITCH)
  camera.world_rotation = quat.euler(pitch, yaw - degrees.x, 0)
  if flown then flown.turn = flown.turn * before:inverse() * camera.world_rotation end
end

---The velocity in the world that the keys and the gamepad ask for.
---@param self FlyState
---@param camera Camera
---@return vec3
local function wanted_velocity(self, camera)
  local player = self.player
  local keys = player == 1 and vec3(key_axis("d", "a"), key_axis("e", "q"), key_axis("s", "w")) or ZERO
  local stick = input.axis("move", player)
  local lift = (input.pad("right_bumper", player) and 1 or 0) - (input.pad("left_bumper", player) and 1 or 0)
  local direction = camera.world_rotation * vec3(keys.x + stick.x, 0, keys.z - stick.y) + vec3(0, keys.y + lift, 0)
  local is_boosted = (player == 1 and input.down("shift")) or input.pad("left_stick", player)
  local share_of_speed = (keys ~= ZERO or lift ~= 0) and 1 or stick:length()
  return direction:normalized() * self.speed * (is_boosted and self.boost or 1) * share_of_speed
end

return rigs.define("fly", {
  options = { speed = 5, boost = 4, sensitivity = 0.2, stick_speed = 180, player = 1, button = false, damping = 0 },
  state = { velocity = ZERO, flown = false },

  ---@param self FlyState
  ---@param camera Camera
  ---@param dt number
  ---@param snap boolean
  update = function(self, camera, dt, snap)
    if snap then
      self.flown = is_placed_each_tick(camera) and (self.flown or { shift = ZERO, turn = quat.euler(0, 0, 0) })
    end
    local flown = self.flown
    if flown then
      camera.world_position = camera.world_position + flown.shift
      camera.world_rotation = camera.world_rotation * flown.turn
    end

    local degrees = look(self)
    if degrees.x ~= 0 or degrees.y ~= 0 then turn(camera, degrees, flown) end

    local wanted = wanted_velocity(self, camera)
    local velocity = snap and wanted or math.damp(self.velocity, wanted, self.damping, dt)
    self.velocity = velocity
    camera.world_position = camera.world_position + velocity * dt
    if flown then flown.shift = flown.shift + velocity * dt end
  end,
})
