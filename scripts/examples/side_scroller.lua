-- A and D walk. The camera slides and never turns, and its picture never shows what is outside the level.
local character, rigs, sets = require("character"), require("rigs"), require("sets")

sets.daylight()
scene.box { position = { 24, -2, 0 }, size = { 48, 4, 3 }, color = "#7fa35f" }
for step = 1, 15 do
  local width = 26 - 0.6 * step
  scene.box { position = { 48 - width / 2, 0.3 * step - 0.15, 0 }, size = { width, 0.3, 3 }, color = "#d9c9a3" }
end
for _, x in ipairs { -0.5, 48.5 } do
  scene.box { position = { x, 5, 0 }, size = { 1, 14, 3 }, color = "#8b7b66" }
end
for number = 0, 13 do
  local x = 3.7 * number + math.random()
  local height = 3 + 3 * math.random()
  scene.cone { position = { x, height / 2 + 0.6, -4 }, size = { 2.4, height, 2.4 }, color = "#4f8a5b" }
  scene.cylinder { position = { x, 0, -4 }, size = { 0.4, 1.4, 0.4 }, color = "#7a5a3c" }
end

local explorer = sets.actor("explorer", { position = { 4, 0, 0 }, rotation = { 0, 90, 0 } })
character.control { node = explorer, speed = 3 }
director.on("update", function()
  explorer.position = vec3(explorer.position.x, explorer.position.y, 0)
end)

local level = { { 0, -1.5 }, { 48, -1.5 }, { 48, 12 }, { 16, 12 }, { 16, 7 }, { 0, 7 } }
scene.camera {
  name = "side",
  orthographic = true,
  ortho_size = 3.6,
  rig = {
    rigs.frame { target = explorer, screen = { 0.5, 0.25 }, dead_zone = { 0.12, 0.1 }, damping = 0.8, lookahead = 0.5 },
    rigs.confine { outline = level, plane = "xy", whole_view = true },
  },
}
