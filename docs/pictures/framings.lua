-- The pictures of docs/shots.md, as one sequence each. make.sh runs this beside a copy of sets.lua.
local sets, shots = require("sets"), require("shots")

sets.village()
local explorer = sets.actor("explorer", { position = { -0.8, 0, 3.4 }, rotation = { 0, 95, 0 } })
local keeper = sets.actor("keeper", { position = { 0.8, 0, 3.2 }, rotation = { 0, -85, 0 } })
local raptor = sets.actor("raptor", { position = { -2.2, 0, 4 }, rotation = { 0, 70, 0 } })

for _, size in ipairs { "extreme_wide", "wide", "full", "medium", "close_up", "extreme_close_up" } do
  director.sequence(size, function()
    keeper.visible, raptor.visible, explorer.rotation = false, false, { 0, 20, 0 }
    director.cut(shots.single { on = explorer, size = size, azimuth = -16, elevation = 3 })
    wait(1)
  end)
end

for name, camera in pairs {
  two = shots.two { left = explorer, right = keeper },
  over_shoulder = shots.over_shoulder { from = keeper, on = explorer, side = "left" },
  group = shots.group { on = { raptor, explorer, keeper } },
} do
  director.sequence(name, function()
    raptor.visible = name == "group"
    director.cut(camera)
    wait(1)
  end)
end
