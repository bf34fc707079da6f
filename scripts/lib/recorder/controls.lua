-- What the recorder's keys and the mouse do to the view and to the speed of travel.
local controls = {}

local ZOOM_RATE = 1 / 90 -- The keys' zoom, as a share of the field of view for each degree that they would turn.
local MIN_FOV = 1 -- Degrees.
local MAX_FOV = 170
local RATES = { ["0"] = 0, ["1"] = 1, ["2"] = 10 } -- The follower's rate that each number key chooses.
local NUDGE = 0.1 -- The change of rate for one press of a key.
local FINE = 0.1 -- What Shift scales each change by.

controls.HELP = {
  "Mouse, W S A D: turn",
  "Z X or , . : roll",
  "[ ] : zoom out, zoom in",
  "Shift: ten times finer",
  "Space: reset rotation and zoom",
  "0 1 2: stop, normal speed, ten times",
  "= - or Right, Left: faster, slower",
  "E: edit this point",
  "Up, Down: edit the next, the previous",
  "Q: save",
  "G: grab or free the mouse",
  "H: hide these keys",
}

---@class Sensitivity
---@field sensitivity number Degrees for each pixel that the mouse moves.
---@field key_sensitivity number Degrees a second while a key is held.
---@field invert_y boolean

---1, -1 or 0, by which of two keys is held.
---@param positive Key
---@param negative Key
---@return number
local function key_axis(positive, negative)
  return (input.down(positive) and 1 or 0) - (input.down(negative) and 1 or 0)
end

---@return number
local function shift_factor()
  return input.down("shift") and FINE or 1
end

---This tick's change of pitch, yaw and roll.
---@param settings Sensitivity
---@param dt number
---@return vec3
function controls.turn(settings, dt)
  local mouse = input.mouse_delta() * settings.sensitivity
  local key_degrees = settings.key_sensitivity * dt
  local pitch = (key_axis("w", "s") * key_degrees - mouse.y) * (settings.invert_y and -1 or 1)
  local yaw = key_axis("a", "d") * key_degrees - mouse.x
  local roll = math.clamp(key_axis("z", "x") + key_axis(",", "."), -1, 1) * key_degrees
  return vec3(pitch, yaw, roll) * shift_factor()
end

---A field of view after this tick's zoom.
---@param settings Sensitivity
---@param fov number
---@param dt number
---@return number
function controls.zoom(settings, fov, dt)
  local direction = key_axis("[", "]")
  if direction == 0 then return fov end
  local factor = math.exp(direction * settings.key_sensitivity * ZOOM_RATE * shift_factor() * dt)
  return math.clamp(fov * factor, MIN_FOV, MAX_FOV)
end

---The rate that a number key has just asked for.
---@return number?
function controls.chosen_rate()
  for key, rate in pairs(RATES) do
    if input.pressed(key) then return rate end
  end
  return nil
end

---This tick's small change of rate.
---@return number
function controls.nudge()
  local faster = input.pressed("=") or input.pressed("right")
  local slower = input.pressed("-") or input.pressed("left")
  return ((faster and 1 or 0) - (slower and 1 or 0)) * NUDGE * shift_factor()
end

return controls
