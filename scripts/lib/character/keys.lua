-- The way that W A S D or the `move` stick point, relative to a view.
--
-- A camera that turns with the character would carry that way round with it, and the two would spin for ever. That is
-- wanted only while W leads away from a camera behind, where A and D then steer.
local body, expect, turntable = require("character.body"), require("expect"), require("rigs.turntable")

local keys = {}

local UP = vec3(0, 1, 0)
local SAME = math.cos(math.rad(30)) -- A stick that wanders by less than this angle is still held the same way.

---What is known for as long as the same keys are held under the same camera.
---@class HeldKeys
---@field tilt vec3
---@field camera Camera|false
---@field carried boolean Whether the camera turns as the character does.
---@field orbit integer|false Which stage of its rig is an orbit round the character.
---@field turned number Degrees that the keys have turned the character.

---What "away" meant in the last tick, and under which camera.
---@class Latch
---@field ahead vec3
---@field camera Camera|false
---@field tilt vec3|false What was held when the camera changed, once it has.

---Whether a target is the node, or something that it carries.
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

---Finds how a camera's turning depends on the node's.
---@param camera any
---@param node Node
---@return boolean carried, integer|false orbit
local function ties(camera, node)
  if not camera then return false, false end
  local rides, follows, aim = is_within(camera, node), false, camera.aim
  for number, stage in ipairs(camera.rig) do
    if is_orbit(stage) then return false, is_within(stage.target, node) and number end
    if tostring(stage) == "follow stage" then follows = stage.frame ~= "world" and is_within(stage.target, node) end
    if tostring(stage) == "compose stage" then aim = stage.target end
  end
  if aim then return (rides or follows) and is_within(aim, node), false end
  -- Of the shots, only a single has both a size and an azimuth, and that counts from its actor's front.
  return rides or (expect.has(camera, "size") and expect.has(camera, "azimuth") and is_within(camera.on, node)), false
end

---Across and along, of a length up to 1.
---@param player integer
---@return vec3
local function tilt_of(player)
  local across = (input.down("d") and 1 or 0) - (input.down("a") and 1 or 0)
  local along = (input.down("w") and 1 or 0) - (input.down("s") and 1 or 0)
  return player == 1 and (across ~= 0 or along ~= 0) and vec3(across, along, 0) or input.axis("move", player)
end

---@param a vec3
---@param b vec3
---@return boolean
local function is_same(a, b)
  return a:normalized():dot(b:normalized()) > SAME
end

---Keeps "away" as it was before the camera changed, for as long as the same direction is held.
---@param last Latch|false
---@param now Latch
---@param tilt vec3
---@return Latch
local function latched(last, now, tilt)
  if last and not last.tilt and last.camera ~= now.camera then last.tilt = tilt end
  return last and last.tilt and is_same(last.tilt --[[@as vec3]], tilt) and last or now
end

---The level direction that the keys or the stick point in, or nil, and the share of full speed that they ask for.
---@param view View
---@param node Node
---@param motion CharacterMotion
---@param given { player: integer, latch: boolean }
---@return vec3?, number
function keys.way(view, node, motion, given)
  local tilt, held, latch = tilt_of(given.player), motion.held, motion.latch
  local amount = math.min(tilt:length(), 1)
  motion.held = false
  if latch then motion.latch = false end
  if amount == 0 then return nil, 0 end
  -- Seen from straight above, "away" is the top of the screen.
  local forward, camera, along = view.forward, view.camera or false, tilt.y
  local ahead = body.level(math.abs(forward.y) < 0.999 and forward or view.up * -forward.y):normalized()
  if given.latch then
    latch = latched(latch, { ahead = ahead, camera = camera, tilt = false }, tilt)
    motion.latch, ahead = latch, latch.ahead
  end
  local way = (ahead * along + ahead:cross(UP) * tilt.x):normalized()
  if latch and latch.tilt then return way, amount end

  if not held or not is_same(held.tilt, tilt) or held.camera ~= camera then
    if along > 0 and ahead:dot(node.forward) > 0 then return way, amount end
    local carried, orbit = ties(camera, node)
    held = { tilt = tilt, camera = camera, carried = carried, orbit = orbit, turned = 0 }
  end
  motion.held = held
  local orbit = along <= 0 and held.orbit and camera and camera.rig[held.orbit]
  if is_orbit(orbit) then
    turntable.delay_recenter(orbit --[[@as Turntable]])
  end
  return held.carried and quat.axis_angle(UP, -held.turned) * way or way, amount
end

return keys
