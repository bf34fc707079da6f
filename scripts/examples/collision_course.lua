-- A course for a camera: pillars, a doorway, a corridor, stairs, a low ceiling, a crowd and a corner to back into.
-- W A S D or a gamepad walk, and Tab changes between the two presets of `avoid`. To watch a recorded walk, add
-- `--input scripts/examples/walks/course.jsonl`.
local character, rigs, sets = require("character"), require("rigs"), require("sets")

sets.daylight()
scene.plane { size = 400, color = "#93ad74" }

---A box from one corner to the other.
---@param low number[]
---@param high number[]
---@param color? string
local function block(low, high, color)
  local from = vec3(table.unpack(low))
  local to = vec3(table.unpack(high))
  scene.box { position = (from + to) / 2, size = to - from, color = color or "#e6d8bd" }
end

block({ -7, 0, -42 }, { 7, 0.02, 10 }, "#cbbf9f")
block({ -7.4, 0, -42 }, { -7, 3, 10 })
block({ 7, 0, -42 }, { 7.4, 3, 10 })
block({ -7.4, 0, 10 }, { 7.4, 3, 10.4 })
block({ -7.4, 0, -42.4 }, { 7.4, 3, -42 })
for _, x in ipairs { -4.5, -1.5, 1.5, 4.5 } do
  scene.cylinder { position = { x, 2, 0 }, size = { 0.6, 4, 0.6 }, color = "#f3ead6" }
end

-- Two doorways, with a corridor between them.
for _, z in ipairs { -6, -14 } do
  block({ -7, 0, z - 0.3 }, { -0.7, 3.6, z }, "#d98f6b")
  block({ 0.7, 0, z - 0.3 }, { 7, 3.6, z }, "#d98f6b")
  block({ -0.7, 2.2, z - 0.3 }, { 0.7, 3.6, z }, "#d98f6b")
end
block({ -1.3, 0, -14 }, { -1, 2.8, -6.3 })
block({ 1, 0, -14 }, { 1.3, 2.8, -6.3 })

-- Stairs up to a landing and down again, and then a low ceiling.
for step = 0, 5 do
  block(
    { -2, 0, -24 + 0.4 * step },
    { 2, 0.2 * step + 0.2, -17 - 0.4 * step },
    step % 2 == 0 and "#a9b4bf" or "#bcc6cf"
  )
end
block({ -7, 2.3, -31 }, { 7, 2.6, -27 }, "#7fa3b8")

-- A crowd that walks to and fro.
for number = 1, 4 do
  local z = -32.5 - 1.3 * number
  local side = number % 2 == 0 and -1 or 1
  local walker = scene.capsule { size = { 0.5, 1.8, 0.5 }, color = ({ "#e8743b", "#5b8bd9" })[number % 2 + 1] }
  local route = scene.path { points = { { 6 * side, 0.9, z }, { -6 * side, 0.9, z } } }
  walker:follow(route, { speed = 1 + 0.2 * number, wrap = "ping_pong" })
end

local explorer = sets.actor("explorer", { position = { -3, 0, 4 }, rotation = { 0, 180, 0 } })
character.control { node = explorer, speed = 1.8 }
local behind = rigs.third_person { target = explorer, distance = 4, elevation = 15, shoulder = 0.5 }
scene.camera { name = "player", fov = 55, near = 0.1, rig = { behind } }

director.on("update", function()
  if input.pressed("tab") then behind.avoid = behind.avoid == "instant" and "smooth" or "instant" end
end)
director.on("gui", function()
  ui.panel({ title = "Tab changes avoid" }, function()
    ui.label(behind.avoid == "instant" and "instant" or "smooth")
  end)
end)
input.grab(true)
