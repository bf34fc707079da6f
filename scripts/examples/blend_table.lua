-- The keys 1, 2 and 3 choose a camera. Each pair has its own blend, and the way between 1 and 2 goes round the wall.
local sets, switch = require("sets"), require("switch")

sets.daylight()
scene.plane { size = 400, color = "#93ad74" }
scene.box { position = { 0, 2, 7.5 }, size = { 0.4, 4, 8 }, color = "#d98f6b" }
scene.cylinder { position = { 0, 0.05, 0 }, size = { 4, 0.1, 4 }, color = "#e6d8bd" }
local keeper = sets.actor("keeper", { position = { 0, 0.1, 0 } })

local left =
  scene.camera { name = "left", position = { -4, 1.6, 6 }, aim = keeper, aim_offset = { 0, 1.1, 0 }, fov = 35 }
local right =
  scene.camera { name = "right", position = { 4, 1.6, 6 }, aim = keeper, aim_offset = { 0, 1.1, 0 }, fov = 35 }
local above = scene.camera { name = "above", position = { -9, 7, -9 }, aim = { 0, 1, 3 }, fov = 35, priority = 1 }

director.main.blends = {
  { seconds = 2 },
  { to = above, seconds = 3, arc = "spherical" },
  { from = above, to = left, seconds = 0 },
}
switch.keys { ["1"] = left, ["2"] = right, ["3"] = above }
