-- 400 towers under a sun with shadows, seen from a circling camera.
scene.light { kind = "sun", direction = { -1, -2, -0.6 }, shadows = true }
scene.plane { size = 120, color = "#808080" }
for n = 0, 399 do
  local height = math.random(9)
  local position = { n % 20 * 4 - 38, height / 2, math.floor(n / 20) * 4 - 38 }
  scene.box { position = position, size = { 2, height, 2 }, color = { 0.8, 0.3 + n % 4 / 8, 0.4 } }
end
director.main.clear, director.main.color = "color", "#739ed9"

local arm = require("rigs").arm { target = { 0, 0, 0 }, distance = 60, elevation = 24 }
scene.camera { fov = 50, rig = { arm } }
director.tween(arm, { azimuth = 360 }, 10, "linear")
