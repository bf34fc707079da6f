-- The Lantern Thief: a film of 45 seconds, written as its own shot list.
-- Run it by itself, or `require` it for its set and cast and play the sequence "showreel".
local rigs, sets, shots = require("rigs"), require("sets"), require("shots")

-- The set and the cast, on the marks where the film leaves them.

sets.ruins()
local sun = scene.find("sun")
local fill = scene.find("fill")
local environment = scene.environment {}
local raptor = sets.actor("raptor", { rotation = { 0, 38, 0 } })
local explorer = sets.actor("explorer", { position = { 1.5, 0, 1.9 }, rotation = { 0, -142, 0 } })
local lantern =
  sets.actor("lantern", { position = { 0.85, 0.02, 1.1 }, rotation = { 0, 100, 0 }, scale = 1.5, solid = false })
local flame = scene.light {
  name = "flame",
  kind = "point",
  parent = lantern,
  position = { 0, 0.35, 0.1 },
  color = "#ffb347",
  intensity = 0.25,
}

local DAY = {
  sun = { color = sun.color, intensity = sun.intensity },
  fill = fill.intensity,
  ambient = environment.ambient,
  flame = flame.intensity,
}
local RUN = { loop = true, fade = 0.25 }
local DUSK = { sun = { color = "#ff8a55", intensity = 0.55 }, fill = 0.04, ambient = "#5c5c99", flame = 1.6 }

local raid = scene.path { name = "raid", points = { { -6, 0, 2.2 }, { 0.4, 0, 1.1 }, { 7, 0, -0.3 } } }
local trail = scene.path {
  name = "trail",
  points = {
    { 6, 0, -26 },
    { 14, 0, -28 },
    { 22, 0, -26 },
    { 27, 0, -20 },
    { 28, 0, -12 },
    { 28, 0, -5 },
    { 28, 0, 1 },
  },
}

-- The cameras.

local cameras = {
  crane = scene.camera { position = { 12, 9, 19 }, aim = { -6, 8, -10 }, focal_length = 24 },
  prize = scene.camera {
    position = { 1.5, 0.25, 2.5 },
    aim = { 0.75, 0.5, 0.7 },
    focal_length = 24,
    subject = explorer,
  },
  cry = shots.single {
    on = explorer,
    size = 0.4,
    azimuth = 25,
    screen = { 0.42, 0.66 },
    depth_of_field = true,
    aperture = 2,
  },
  pursuit = scene.camera {
    focal_length = 30,
    motion_blur = true,
    shutter = 1 / 96,
    aim = raptor.eyes,
    aim_damping = 0.5,
    rig = {
      rigs.follow { target = explorer, offset = { 1.2, 1.3, 2.4 }, frame = "yaw", damping = 0.4 },
      rigs.handheld { preset = "run" },
    },
  },
  flight = scene.camera {
    focal_length = 26,
    aim = raptor,
    aim_offset = { 0, 0.9, 0 },
    rig = {
      rigs.follow { target = raptor, offset = { -1.3, 0.7, -3.2 }, frame = "yaw", damping = 0.3 },
      rigs.handheld { preset = "run", seed = 2 },
    },
  },
  standoff = shots.two {
    left = raptor,
    right = explorer,
    azimuth = -25,
    focal_length = 30,
    screen = { { 0.36, 0.6 }, { 0.67, 0.79 } },
  },
  plea = shots.over_shoulder { from = explorer, on = raptor, size = 0.65, depth_of_field = true, aperture = 2.8 },
  vertigo = scene.camera {
    position = { 29.4, 1.5, 5 },
    aim = explorer.eyes,
    aim_offset = { 0, -0.12, 0 },
    rig = { rigs.dolly_zoom { target = explorer.eyes, height = 1 } },
  },
  nerves = shots.single {
    on = raptor,
    size = 0.6,
    azimuth = -30,
    screen = { 0.42, 0.6 },
    depth_of_field = true,
    aperture = 2,
  },
  truce = scene.camera { position = { 32.4, 0.9, -0.6 }, aim = { 28, 0.85, 0 }, focal_length = 30 },
  sunset = scene.camera { position = { 3.9, 0.7, -1.5 }, aim = { 0.75, 1.05, 0.95 }, focal_length = 24 },
}
for name, camera in pairs(cameras) do
  camera.name = name
  camera.enabled = false
end

-- Stage directions.

---@param hour table DAY or DUSK.
---@param seconds number
local function light(hour, seconds)
  director.tween(sun, hour.sun, seconds)
  director.tween(fill, { intensity = hour.fill }, seconds)
  director.tween(environment, { ambient = hour.ambient }, seconds)
  director.tween(flame, { intensity = hour.flame }, seconds)
end

local function take_marks()
  for _, node in ipairs { raptor, explorer, lantern } do
    node:reset()
  end
end

-- The film.

local finished = false

director.sequence("showreel", function()
  finished = false
  for _, camera in pairs(cameras) do
    camera:reset()
  end
  take_marks()
  light(DAY, 0)
  raptor:teleport { -16, 0, 4.5 }
  director.letterbox(2.2, 0)

  director.marker("arrival")
  local wind = sets.sound("wind", { loop = true, fade_in = 1, fade_out = 2 })
  sets.sound("theme")
  director.cut(cameras.crane)
  director.title("The Lantern Thief", 4)
  director.tween(cameras.crane, { position = { 4.6, 1.6, 4.4 }, aim = { 0.4, 1.6, -1.2 } }, 7)
  explorer:teleport { 0, 0, -10.3 }
  explorer:look_at { 0.7, 0, -1.2 }
  wait(explorer:walk_to { 0.7, 0, -1.2 })

  director.cut(cameras.prize)
  explorer.gaze = lantern
  sets.sound("chime", { at = lantern })
  wait(director.say(explorer, "The lost lantern. At last!"))
  explorer:reach("hand_R", lantern, 0.6)
  raptor:play("run", RUN)
  local dash = raptor:follow(raid, { speed = 7 })
  sets.sound("whoosh", { at = raptor })
  wait(0.55)
  director.tween(time, { scale = 0.3 }, 0.2) -- the snatch, in slow motion
  wait(director.tween(dash, { rotation_offset = { -40, 0, 0 } }, 0.75))
  lantern.parent = raptor:find("jaw")
  lantern.position = { 0.05, 0.02, 0.24 }
  lantern.rotation = { 0, 0, 160 }
  director.tween(dash, { rotation_offset = { 0, 0, 0 } }, 0.5)
  director.tween(time, { scale = 1 }, 0.6)
  director.impulse { strength = 0.4 }
  explorer.gaze = raptor
  wait(dash, explorer:reach("hand_R", nil))

  director.cut(cameras.cry)
  wait(explorer:turn_to(raptor), director.say(explorer, "Hey!"), 1.2)

  director.marker("chase")
  sets.sound("chase")
  explorer:play("run", RUN)
  local thief = raptor:follow(trail, { speed = 5.1 })
  local chaser = explorer:follow(trail, { speed = 5 })
  thief.progress = 0.06
  director.cut(cameras.pursuit)
  wait(3.2)
  director.cut(cameras.flight)
  wait(4.3)
  thief:cancel()
  chaser:cancel()

  director.marker("standoff")
  take_marks()
  explorer:teleport { 28, 0, -1.5 }
  raptor:teleport { 28, 0, 1 }
  lantern:teleport { 28.2, 0, -0.3 }
  explorer.rotation = { 0, 0, 0 }
  raptor.rotation = { 0, 180, 0 }
  lantern.rotation = { 0, -10, 0 }
  director.line(raptor, explorer)
  director.cut(cameras.standoff)
  wait(0.4)
  wait(director.say(explorer, "Got you. Hand it over."))
  director.cut(cameras.plea)
  wait(director.say(raptor, "Please. I'm afraid of the dark."))
  director.cut(cameras.vertigo)
  sets.sound("sting")
  wait(director.tween(cameras.vertigo, { position = { 28.1, 1.45, -0.6 } }, 2.6))
  wait(director.say(explorer, "You can talk?"))
  director.cut(cameras.nerves)
  wait(director.say(raptor, "Only when I'm nervous."))
  director.cut(cameras.truce)
  wait(director.say(explorer, "Well... it's bright enough for two."))

  director.marker("dusk")
  sets.sound("theme")
  wait(director.tween(cameras.truce, { aim = { 28, 4, 1.6 } }, 1.8))
  director.line()
  take_marks()
  light(DUSK, 1.5)
  director.tween(cameras.sunset, { position = { 7.2, 1.1, -4.1 }, aim = { 0.75, 2.5, 0.95 } }, 5.5)
  wait(director.dissolve(cameras.sunset, 1.5))
  explorer:play("wave", { mask = "chest", fade = 0.25 })
  wait(2.2)
  wait(director.title("shotcaller", 3))

  wind:cancel()
  light(DAY, 2)
  director.tween(cameras.sunset, { position = { 8, 5, -2 }, aim = raptor.eyes }, 2) -- up and over the actors
  wait(director.letterbox(nil, 2), director.release(2))
  finished = true
end)

director.on("end", function(name)
  if name ~= "showreel" or finished or director.playing then return end
  -- It was stopped halfway, perhaps at dusk or in mid-chase.
  take_marks()
  light(DAY, 0)
end)

-- `...` is the module's name if this file was required, and nil if it is the main script.
if not ... then
  scene.camera {
    name = "play",
    rig = { rigs.orbit { target = raptor, offset = { 0, 1, 0 }, distance = 5, azimuth = 100, elevation = 15 } },
  }
  director.play("showreel")
end

return { raptor = raptor, explorer = explorer }
