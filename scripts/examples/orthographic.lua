-- The same view through a perspective and an orthographic lens. Space or the checkbox changes between them.
-- `camera.orthographic = true` would do it at once; a blend between two cameras flattens the picture gradually.
local sets = require("sets")

sets.village()

local FROM = vec3(22, 24, 32)
local AT = vec3(0, 3, -3)
local FOV = 40
local deep = scene.camera { name = "perspective", position = FROM, aim = AT, fov = FOV }
local flat = scene.camera {
  name = "orthographic",
  position = FROM,
  aim = AT,
  orthographic = true,
  ortho_size = FROM:distance(AT) * math.tan(math.rad(FOV / 2)), -- What `deep` shows at the point that it aims at.
}

director.on("gui", function()
  ui.panel({ title = "Lens" }, function()
    local is_flat = director.main.camera == flat
    local toggled = ui.checkbox("Orthographic", is_flat) ~= is_flat
    if toggled or input.pressed("space") then director.blend(is_flat and deep or flat, 1.5) end
  end)
end)
