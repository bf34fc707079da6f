-- W A S D walk, Shift runs, the mouse looks and the wheel zooms. Escape frees the mouse, and a click takes it again.
-- The camera eases after the explorer, and gives way to walls. A gamepad works too.
local character, rigs, sets = require("character"), require("rigs"), require("sets")

sets.ruins()
local explorer = sets.actor("explorer", { position = { 0, 0, 2 }, rotation = { 0, 180, 0 } })
character.control { node = explorer, speed = 1.8 }

scene.camera {
  name = "player",
  fov = 55,
  near = 0.1,
  rig = { rigs.third_person { target = explorer, distance = 3.4, elevation = 8, shoulder = 0.5 } },
}

input.grab(true)
