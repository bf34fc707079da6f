-- Scores a camera's view of its subject, for `switch.best`.
local expect = require("expect")
local native = require("switch.native")

local score = {}

local UP = vec3(0, 1, 0)
local ZERO = vec3(0, 0, 0)
local SAFE_AREA = 0.9 -- The share of the screen that counts as in the picture.
local GOOD_SIZE = 0.4 -- The share of the picture's height beyond which a bigger subject is no better.
local SIZE_WEIGHT = 0.3 -- What a subject of that size adds to the score, as a share of it.
local MIN_TRAVEL = 0.01 -- Metres. A subject that will move by less is scored only where it is.

---The node that a subject is, or nil for a point.
---@param subject Target
---@return Node?
function score.node_of(subject)
  return expect.has(subject, "destroyed") and subject --[[@as Node]] or nil
end

---Five points in a cross that faces the camera: the middle of the body, and above, below and beside that.
---@param camera Camera
---@param middle vec3
---@param height number
---@return vec3[]
local function sample_points(camera, middle, height)
  local up = UP * (0.35 * height)
  -- A two-shot's `right` is an actor, so the direction comes from the rotation.
  local right = camera.world_rotation * vec3(0.2 * height, 0, 0)
  return { middle, middle + up, middle - up, middle + right, middle - right }
end

---The metres that the picture is high, at the distance of a point.
---@param camera Camera
---@param point vec3
---@return number
local function picture_height(camera, point)
  if camera.orthographic then return 2 * camera.ortho_size end
  return 2 * (camera.world_position:distance(point) / camera:lens_matrix():get(2, 2))
end

---From 0 to 1 for how much of the subject shows, now and where it is heading, and a little more for its size.
---@param camera Camera
---@param subject Target
---@param travel vec3 How far the subject is about to move.
---@return number
function score.of(camera, subject, travel)
  local node = score.node_of(subject)
  local height = node and node.height or 0
  local middle = scene.position_of(node and node.eyes or subject) - UP * (0.4 * height)
  local points = sample_points(camera, middle, height)

  -- Handlers run before rigs and aims, so in the first tick a camera that has them is not yet facing its subject.
  local is_yet_to_turn = time.now == 0 and (camera.aim ~= nil or #camera.rig > 0)
  local area = not is_yet_to_turn and SAFE_AREA or nil
  local visible = native.clear_share(camera, subject, points, area, ZERO)
  if visible == 0 then return 0 end
  if travel:length() > MIN_TRAVEL then
    local visible_later = native.clear_share(camera, subject, points, area, travel)
    visible = (2 * visible + visible_later) / 3
  end

  local size = (height > 0 and height or 1) / picture_height(camera, middle)
  return visible * (1 + SIZE_WEIGHT * math.min(size / GOOD_SIZE, 1))
end

return score
