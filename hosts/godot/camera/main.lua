-- The courtyard's cameras. Save this file while the game plays, and see the change.
local game, rigs, shots = require("game"), require("rigs"), require("shots")

-- The game places the node of this name. The capsule gives it a height, for shots to frame it by.
local hero = scene.empty { name = "Hero" }
scene.capsule { parent = hero, position = { 0, 0.85, 0 }, size = { 0.7, 1.7, 0.7 }, solid = false }
scene.empty { name = "eyes", parent = hero, position = { 0, 1.42, 0 } }

local PLATE, DOOR = vec3(0, 0, -6), vec3(0, 1.8, -12)

scene.camera {
  name = "play",
  fov = 55,
  near = 0.1,
  rig = {
    rigs.third_person {
      target = hero,
      distance = 4.5,
      max_distance = 7,
      elevation = 12,
      shoulder = 0.8,
    },
  },
}

local wide =
  scene.camera { name = "wide", position = { 3.2, 3.4, 0.5 }, aim = { 0, 1.6, -8 }, fov = 45, enabled = false }
local door = scene.camera { name = "door", position = { 1.9, 1.1, -2.4 }, aim = DOOR, fov = 42, enabled = false }
local face = shots.single { name = "face", on = hero, size = 0.8, azimuth = -30, elevation = 3 }

director.sequence("gate", function()
  director.letterbox(2.39, 0.5)
  director.cut(wide)
  director.tween(wide, { position = { 2.6, 2.8, -0.3 } }, 2, "linear")
  wait(director.tween(hero, { position = PLATE, rotation = { 0, 0, 0 } }, 1), 2)

  director.cut(face)
  wait(director.say(hero, "Something is moving under the stones.", { id = "stones" }), 2)

  director.cut(door)
  director.marker("door")
  game.emit("open_door", { seconds = 2 })
  director.sound("door.ogg", { at = DOOR })
  director.impulse { position = DOOR, strength = 0.15, duration = 2 }
  wait(director.tween(door, { fov = 38 }, 2.5))

  wait(director.letterbox(nil, 1), director.release(1))
end)
