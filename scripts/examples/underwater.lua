-- An underwater wobble. Each tick takes the lens's own matrix and shears it a little both ways.
-- The sky, the shadows and `to_screen` follow whatever matrix `projection` holds.
local sets = require("sets")

sets.ruins()
scene.environment {
  sky = { top = "#8fe8e0", horizon = "#12718f", bottom = "#0a3d5c" },
  ambient = "#3f8fae",
  fog = { color = "#12718f", density = 0.055 },
}
local sun = scene.find("sun")
sun.direction = { 0.3, -1, -0.7 }
sun.color = "#b0e6d8"
scene.light { name = "torch", kind = "point", position = { 1, 2.4, -0.8 }, color = "#ffc08a", intensity = 2.2 }

local diver = sets.actor("explorer", { position = { -1.2, 1.3, -2.6 }, rotation = { 50, 60, 0 } })
diver:play("walk", { loop = true, speed = 0.4 })

local bubbles = {}
for i = 1, 40 do
  local position = { 8 * math.random() - 4, 5 * math.random(), -8 * math.random() }
  bubbles[i] = scene.sphere {
    position = position,
    size = 0.04 + 0.1 * math.random(),
    color = "#d8fbff66",
    unlit = true,
    solid = false,
  }
end

local camera =
  scene.camera { name = "seabed", position = { 0.4, 1.3, 1 }, aim = diver, aim_offset = { 0, 0.8, 0 }, fov = 50 }

director.on("update", function(dt)
  local lens = camera:lens_matrix()
  local sheared = lens:with(1, 2, lens:get(1, 2) + 0.1 * math.sin(1.2 * time.now))
  camera.projection = sheared:with(2, 1, lens:get(2, 1) + 0.1 * math.sin(1.5 * time.now))

  for _, bubble in ipairs(bubbles) do
    local at = bubble.position
    bubble.position = { at.x, (at.y + 0.5 * dt) % 5, at.z }
  end
end)
