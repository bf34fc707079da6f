-- Fixed cameras by room. W A S D walk, and a direction that is held through a cut keeps its meaning.
local character, sets, switch = require("character"), require("sets"), require("switch")

sets.daylight()
scene.plane { size = 400, color = "#93ad74" }
local explorer = sets.actor("explorer", { position = { -5, 0, 0.5 }, rotation = { 0, 90, 0 } })
character.control { node = explorer, speed = 1.8 }

---A room of 8 by 8 m with a door at each end. Returns its entry for the switch.
---@param x number
---@param color string
---@param corner number[] Where its camera hangs, from its middle.
---@return { zone: Shape, camera: Camera }
local function room(x, color, corner)
  scene.box { position = { x, 0, 0 }, size = { 8, 0.04, 8 }, color = "#b99b76" }
  for _, side in ipairs { -1, 1 } do
    scene.box { position = { x, 1.5, 4 * side }, size = { 8, 3, 0.2 }, color = color }
    scene.box { position = { x + 2 * side, 0.4, -3 }, size = { 1.6, 0.8, 1 }, color = "#7a5a3c" }
    for _, z in ipairs { -2.45, 2.45 } do
      scene.box { position = { x + 3.9 * side, 1.5, z }, size = { 0.2, 3, 3.1 }, color = color }
    end
  end
  local position = vec3(x + corner[1], 3.6, corner[2])
  return {
    zone = scene.box { position = { x, 1, 0 }, size = { 8, 4, 8 }, visible = false },
    camera = scene.camera { position = position, aim = explorer, aim_offset = { 0, 1, 0 }, aim_damping = 1, fov = 50 },
  }
end

scene.camera { name = "outside", position = { 0, 16, 20 }, aim = explorer, fov = 40 }
switch.zones { target = explorer, room(-4, "#e6d8bd", { -3.2, 3.2 }), room(4, "#9fc0cf", { 3.2, -3.2 }) }
