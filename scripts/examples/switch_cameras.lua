-- Three cameras, switched by the keys 1 to 3 or by buttons. Drag with the right button to swing the first.
-- "Restore" puts every camera back as this script made it, rigs included.
local rigs, sets, switch = require("rigs"), require("sets"), require("switch")

sets.village()
local keeper = sets.actor("keeper", { position = { 2.5, 0, 5 }, rotation = { 0, 5, 0 } })

local square = scene.camera {
  name = "Square",
  fov = 50,
  rig = { rigs.orbit { target = keeper.eyes, distance = 5, azimuth = 30, elevation = -4, min_elevation = -10 } },
}
local close = scene.camera { name = "Close", position = { 1.4, 1.6, 7.4 }, aim = keeper.eyes, fov = 30 }
local aerial = scene.camera { name = "Aerial", position = { 16, 22, 36 }, aim = { 0, 2, 0 }, fov = 40 }

switch.keys { ["1"] = square, ["2"] = close, ["3"] = aerial }

director.on("gui", function()
  ui.panel({ title = "Camera Switch" }, function()
    for _, camera in ipairs { square, close, aerial } do
      if ui.button(camera.name) then director.cut(camera) end
    end
    local live = director.main.camera or square
    live.fov = ui.slider("Field of view", live.fov, 15, 90)
    if ui.button("Restore") then
      for _, camera in ipairs { square, close, aerial } do
        camera:reset()
      end
      director.release()
    end
  end)
end)
