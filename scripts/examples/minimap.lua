-- A minimap and a security monitor. One view draws into a corner of the screen, the other into a texture.
-- Layers decide who sees what: only the map sees the marker.
local sets = require("sets")

sets.village()
local keeper = sets.actor("keeper")
local round =
  scene.path { points = { { 0, 0, 2 }, { 2.5, 0, 2 }, { 4, 0, -3 }, { 1, 0, -7.5 }, { -3, 0, -4.5 } }, closed = true }
keeper:follow(round, { speed = 1.5, wrap = "loop" })
keeper:play("walk", { loop = true })

layers.define("map")
layers.define("monitor")
scene.camera {
  name = "eye",
  position = { 0, 1.9, 8.5 },
  aim = { 0, 1.9, 0 },
  fov = 45,
  layers = { "default", "monitor" },
}

-- The minimap: an orthographic camera that looks straight down, over a slightly larger view that makes its frame.
scene.cone {
  parent = keeper,
  layer = "map",
  position = { 0, 15, 0 },
  rotation = { 90, 0, 0 },
  size = { 3.5, 5, 0.2 },
  color = "#ff2d55",
  unlit = true,
}
local above = scene.camera {
  name = "above",
  position = { 0, 30, -2 },
  rotation = { -90, 0, 0 },
  orthographic = true,
  ortho_size = 19,
  layers = { "default", "map" },
}
director.view { name = "frame", rect = { 0.755, 0.571, 0.23, 0.408 }, clear = "color", color = "#fbf3df" }
director.view { name = "minimap", rect = { 0.76, 0.58, 0.22, 0.39 }, camera = above }

-- The monitor: a view whose target is a texture, and a sprite that wears it.
local feed = scene.texture { name = "feed", size = { 512, 320 } }
local security = scene.camera {
  name = "security",
  position = { 6, 5, 5 },
  aim = keeper.eyes,
  aim_offset = { 0, -0.6, 0 },
  aim_damping = 0.8,
  fov = 24,
  layers = { "default" },
}
director.view { name = "security", target = feed, camera = security }

local monitor = scene.box {
  layer = "monitor",
  position = { -1.85, 1.3, 4.4 },
  rotation = { 0, 25, 0 },
  size = { 1.72, 1.12, 0.1 },
  color = "#2b303a",
}
scene.sprite { parent = monitor, position = { 0, 0, 0.06 }, size = { 1.6, 1 }, texture = feed, unlit = true }
scene.cylinder { parent = monitor, position = { 0, -1, 0 }, size = { 0.09, 0.9, 0.09 }, color = "#2b303a" }
