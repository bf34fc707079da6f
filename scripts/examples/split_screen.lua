-- Two players, each with half of the screen. The first has the keys and the mouse, and each has a gamepad.
local character, rigs, sets = require("character"), require("rigs"), require("sets")

sets.village()
director.main.rect = { 0, 0, 0.498, 1 }
local views = { director.main, director.view { name = "second", rect = { 0.502, 0, 0.498, 1 } } }
local actors = {
  sets.actor("explorer", { position = { -1, 0, 2 }, rotation = { 0, 170, 0 } }),
  sets.actor("keeper", { position = { 1.2, 0, -2 }, rotation = { 0, -20, 0 } }),
}

for player, actor in ipairs(actors) do
  local behind = rigs.third_person { target = actor, distance = 3.5, elevation = 10, player = player }
  views[player]:cut(scene.camera { name = "player " .. player, fov = 60, near = 0.1, rig = { behind } })
  character.control { node = actor, speed = 1.8, player = player, view = views[player] }
end

input.grab(true)
