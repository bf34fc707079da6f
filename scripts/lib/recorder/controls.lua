-- What the recorder's keys and the mouse do to the view and to the speed of travel.
local controls = {}

local ZOOM_RATE = 1 / 90 -- The keys' zoom, as a share of the field of view for each degree that they would turn.
local MIN_FOV, MAX_FOV = 1, 170
local RATES = { ["0"] = 0, ["1"] = 1, ["2"] = 10 }
local NUDGE = 0.1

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

---@class Feel
---@field sensitivity number
---@field key_sensitivity number
---@field invert_y boolean

---@param positive Key
---@param negative Key
---@return number
local function axis(positive, negative)
  return (input.down(positive) and 1 or 0) - (input.down(negative) and 1 or 0)
end

---@return number
local function fineness()
  return input.down("shift") and 0.1 or 1
end

---This tick's change of pitch, yaw and roll.
---@param feel Feel
---@param dt number
---@return vec3
function controls.turn(feel, dt)
  local mouse, keys = input.mouse_delta() * feel.sensitivity, feel.key_sensitivity * dt
  local pitch = (axis("w", "s") * keys - mouse.y) * (feel.invert_y and -1 or 1)
  local roll = math.clamp(axis("z", "x") + axis(",", "."), -1, 1) * keys
  return vec3(pitch, axis("a", "d") * keys - mouse.x, roll) * fineness()
end

---A field of view after this tick's zoom.
---@param feel Feel
---@param fov number
---@param dt number
---@return number
function controls.zoom(feel, fov, dt)
  local way = axis("[", "]")
  if way == 0 then return fov end
  return math.clamp(fov * math.exp(way * feel.key_sensitivity * ZOOM_RATE * fineness() * dt), MIN_FOV, MAX_FOV)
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
  local faster, slower = input.pressed("=") or input.pressed("right"), input.pressed("-") or input.pressed("left")
  return ((faster and 1 or 0) - (slower and 1 or 0)) * NUDGE * fineness()
end

return controls
