-- How good a camera's view of its subject is.
local expect = require("expect")

local score = {}

local UP = vec3(0, 1, 0)
local MARGIN = 0.05 -- The share of the screen, at each edge, that counts as out of the picture.
local GOOD_SIZE = 0.4 -- The share of the picture's height beyond which a bigger subject is no better.
local SIZE_WEIGHT = 0.3

---The node that a subject is, or nil for a point.
---@param subject Target
---@return Node?
function score.node_of(subject)
  return expect.has(subject, "destroyed") and subject --[[@as Node]] or nil
end

---The share of five points on the subject that are in the picture with nothing before them.
---@param camera Camera
---@param middle vec3
---@param height number
---@param shift vec3 Where the subject is taken to be, from where it is.
---@param filter table
---@return number
local function clear_share(camera, middle, height, shift, filter)
  local eye, tall, wide = camera.world_position, UP * (0.35 * height), camera.right * (0.2 * height)
  -- Handlers run before rigs and aims, so in the first tick a camera that has them is not yet facing its subject.
  local will_face = time.now == 0 and (camera.aim ~= nil or #camera.rig > 0)
  local clear = 0
  for _, point in ipairs { middle, middle + tall, middle - tall, middle + wide, middle - wide } do
    local at = camera:to_screen(point)
    local framed = at.z > 0 and math.max(math.abs(at.x - 0.5), math.abs(at.y - 0.5)) < 0.5 - MARGIN
    if (framed or will_face) and not scene.raycast(eye, point + shift, filter) then clear = clear + 1 end
  end
  return clear / 5
end

---From 0 to 1 for how much of the subject shows, now and where it is heading, and a little more for its size.
---@param camera Camera
---@param subject Target
---@param ahead vec3 How far the subject is about to move.
---@return number
function score.of(camera, subject, ahead)
  local node = score.node_of(subject)
  local height = node and node.height or 0
  local middle = scene.position_of(node and node.eyes or subject) - UP * (0.4 * height)
  local filter = { ignore = { camera, node }, layers = camera.layers }
  local clear = clear_share(camera, middle, height, vec3(0, 0, 0), filter)
  if clear > 0 and ahead:length() > 0.01 then
    clear = (2 * clear + clear_share(camera, middle, height, ahead, filter)) / 3
  end
  if clear == 0 then return 0 end
  local distance = camera.world_position:distance(middle)
  local shown = 2 * (camera.orthographic and camera.ortho_size or distance * math.tan(math.rad(camera.fov / 2)))
  local size = (height > 0 and height or 1) / shown
  return clear * (1 + SIZE_WEIGHT * math.min(size / GOOD_SIZE, 1))
end

return score
