-- Turns W A S D, or the `move` stick, into a direction in the world, relative to a view.
--
-- Some cameras turn with the character. Such a camera would turn that direction too, and the two would spin for ever.
-- That is wanted only while W leads away from a camera behind, where A and D then steer.
local body = require("character.body")
local expect = require("expect")
local turntable = require("rigs.turntable")

local keys = {}

local UP = vec3(0, 1, 0)
local NO_TILT = vec3(0, 0, 0)
local SAME_DIRECTION = math.cos(math.rad(30)) -- A stick that wanders by less than this angle keeps its direction.

---What is known for as long as the same keys are held under the same camera.
---@class HeldKeys
---@field tilt vec3
---@field camera Camera|false
---@field carried boolean Whether the camera turns as the character does.
---@field orbit integer|false The place in the camera's rig of an orbit round the character.
---@field turned number Degrees that the keys have turned the character.

---The direction that W had in the last tick, and under which camera.
---@class Latch
---@field ahead vec3
---@field camera Camera|false
---@field tilt vec3|false The tilt that was held when the camera changed. False until it changes.

---Whether a target is the node, or one of its descendants.
---@param target any
---@param node Node
---@return boolean
local function is_within(target, node)
  while target ~= node and expect.has(target, "parent") do
    target = target.parent
  end
  return target == node
end

---@param stage any
---@return boolean
local function is_orbit(stage)
  return tostring(stage) == "orbit stage" or tostring(stage) == "third_person stage"
end

---The place in a camera's rig of its first orbit, if that circles the node.
---@param camera any
---@param node Node
---@return integer|false
local function orbit_round(camera, node)
  for number, stage in ipairs(camera.rig) do
    if is_orbit(stage) then return is_within(stage.target, node) and number end
  end
  return false
end

---Whether a camera turns whenever the node does.
---@param camera any
---@param node Node
---@return boolean
local function turns_with(camera, node)
  local is_attached = is_within(camera, node)
  local follows_in_its_axes = false
  local aim = camera.aim
  for _, stage in ipairs(camera.rig) do
    if is_orbit(stage) then return false end
    local kind = tostring(stage)
    if kind == "follow stage" then follows_in_its_axes = stage.frame ~= "world" and is_within(stage.target, node) end
    if kind == "compose stage" then aim = stage.target end
  end
  if aim then return (is_attached or follows_in_its_axes) and is_within(aim, node) end
  if is_attached then return true end
  -- Of the shots, only a single has both a size and an azimuth, and that counts from its actor's front.
  local is_single = expect.has(camera, "size") and expect.has(camera, "azimuth")
  return is_single and is_within(camera.on, node)
end

---The keys as a stick's tilt, or else the stick's own: x to the right, and y forward.
---@param player integer
---@return vec3
local function read_tilt(player)
  local down = input.down
  local right = (down("d") and 1 or 0) - (down("a") and 1 or 0)
  local forward = (down("w") and 1 or 0) - (down("s") and 1 or 0)
  if player == 1 and (right ~= 0 or forward ~= 0) then return vec3(right, forward, 0) end
  return input.axis("move", player)
end

---@param a vec3
---@param b vec3
---@return boolean
local function is_same_direction(a, b)
  return a:normalized():dot(b:normalized()) > SAME_DIRECTION
end

---The level direction that leads away from a view. Seen from straight above, that is the top of the screen.
---@param view View
---@return vec3
local function away_from(view)
  local forward = view.forward
  if math.abs(forward.y) >= 0.999 then forward = view.up * -forward.y end
  return body.level(forward):normalized()
end

---After a change of camera it gives the latch from before, for as long as the same direction is held.
---@param last Latch|false
---@param fresh Latch For the present camera.
---@param tilt vec3
---@return Latch
local function choose_latch(last, fresh, tilt)
  if not last then return fresh end
  if not last.tilt and last.camera ~= fresh.camera then last.tilt = tilt end
  local latched_tilt = last.tilt
  return latched_tilt and is_same_direction(latched_tilt, tilt) and last or fresh
end

---The level direction that the keys or the stick point in, or nil, and the share of full speed that they ask for.
---@param view View
---@param node Node
---@param motion CharacterMotion
---@param controls { player: integer, latch: boolean }
---@return vec3?, number
function keys.way(view, node, motion, controls)
  local held = motion.held
  local latch = motion.latch
  motion.held = false
  motion.latch = false
  local tilt = read_tilt(controls.player)
  if tilt == NO_TILT then return nil, 0 end
  local share_of_speed = math.min(tilt:length(), 1)

  local camera = view.camera or false
  local ahead = away_from(view)
  if controls.latch then
    latch = choose_latch(latch, { ahead = ahead, camera = camera, tilt = false }, tilt)
    motion.latch = latch
    ahead = latch.ahead
  end
  local forward_tilt = tilt.y
  local direction = (ahead * forward_tilt + ahead:cross(UP) * tilt.x):normalized()
  if latch and latch.tilt then return direction, share_of_speed end

  if not held or not is_same_direction(held.tilt, tilt) or held.camera ~= camera then
    local is_steering = forward_tilt > 0 and ahead:dot(node.forward) > 0
    if is_steering then return direction, share_of_speed end
    held = {
      tilt = tilt,
      camera = camera,
      carried = camera and turns_with(camera, node),
      orbit = camera and orbit_round(camera, node),
      turned = 0,
    }
  end
  motion.held = held

  -- An orbit that swung back behind the character would turn the direction too.
  local orbit = forward_tilt <= 0 and held.orbit and camera and camera.rig[held.orbit]
  if is_orbit(orbit) then
    turntable.delay_recenter(orbit --[[@as Turntable]])
  end
  if held.carried then direction = quat.axis_angle(UP, -held.turned) * direction end
  return direction, share_of_speed
end

return keys
