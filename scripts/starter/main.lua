-- Run this with `shotcaller main.lua` and leave it running: each save shows at once, on the same frame.
local rigs, shots = require("rigs"), require("shots")

-- The set. Lengths are metres, and +Y is up.
scene.light { kind = "sun", direction = { -1, -1.4, -0.8 }, color = "#fff1dc", shadows = true }
scene.environment { fog = { near = 30, far = 140 } }
scene.plane { size = 400, color = "#7fa35f" }
for i = 1, 5 do
  for _, x in ipairs { -4, 4 } do
    scene.cylinder { position = { x, 1.5, 6 - 4 * i }, size = { 0.7, 3, 0.7 }, color = "#eadfc8" }
  end
end

-- An actor. Your own model works the same way: scene.model { name = "hero", file = "hero.glb" }
local hero = scene.capsule { name = "hero", position = { 0, 0.9, -9 }, size = { 0.7, 1.8, 0.7 }, color = "#e8743b" }
for _, x in ipairs { -0.11, 0.11 } do
  scene.sphere { parent = hero, position = { x, 0.66, -0.3 }, size = 0.1, color = "#22262e" }
end
local road = scene.path { points = { { 0, 0.9, -9 }, { -1, 0.9, -4 }, { 0, 0.9, 1 } } }

-- The cameras. The first is the one for play: hold the right mouse button and drag to swing it.
local orbit = rigs.orbit { target = hero, distance = 6, elevation = 15 }
scene.camera { name = "play", rig = { orbit, rigs.avoid {} } }
local wide = scene.camera { name = "wide", position = { 2, 4, 7 }, aim = hero, fov = 35 }
local close = shots.single { name = "close", on = hero, size = "medium", azimuth = -25 }

-- A cutscene is a function. Only `wait` takes time.
director.sequence("arrival", function()
  director.cut(wide)
  wait(hero:follow(road, { duration = 4, ease_out = 1 }))
  wait(director.blend(close, 1.5))
  wait(director.subtitle("Change these words, and save.", 2.5))
  director.release(1)
end)
director.play("arrival")

director.on("gui", function()
  ui.panel({ title = "Camera Switch" }, function()
    if ui.button("Play the cutscene") then director.play("arrival") end
    if ui.button("Wide") then director.blend(wide, 1) end
    if ui.button("Back to play") then director.release(1) end
  end)
end)
