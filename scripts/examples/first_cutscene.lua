-- A first cutscene: a function that cuts, blends and waits. Only `wait` takes time.
-- Leave it running, change a number and save: it replays to the same frame.
local sets, shots = require("sets"), require("shots")

sets.village()
local explorer = sets.actor("explorer")
local lane = scene.path { points = { { 0, 0, 12 }, { 0.2, 0, 8 }, { 1.5, 0, 5 }, { 3.5, 0, 4.5 } } }

local wide =
  scene.camera { name = "wide", position = { 1.5, 2.2, 19 }, aim = { 0, 4.2, 0 }, fov = 48, subject = explorer }
local side =
  scene.camera { name = "side", position = { 6.8, 1.3, 4.2 }, aim = explorer, aim_offset = { 0, 1.1, 0 }, fov = 34 }
local close = shots.single { name = "close", on = explorer, size = "medium", azimuth = -25 }

director.sequence("arrival", function()
  director.cut(wide)
  explorer:play("walk", { loop = true })
  local walk = explorer:follow(lane, { duration = 6.5, ease_out = 0.5 })
  wait(director.title("The Island", 3))

  director.cut(side)
  wait(walk)

  explorer:play("wave", { loop = true, fade = 0.3 })
  wait(director.blend(close, 1.5))
  wait(director.subtitle("Hello! Is anyone at home?", 2.5))
end)

director.play("arrival")
