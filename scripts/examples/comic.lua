-- A comic in four panels. Each panel is a view: a rectangle of the screen with a camera of its own.
-- The main view, which lies behind them, only clears to the colour of paper.
local sets, shots = require("sets"), require("shots")

sets.village()
local keeper = sets.actor("keeper", { position = { -1.2, 0, 3 }, rotation = { 0, 70, 0 } })
local raptor = sets.actor("raptor", { position = { 1.2, 0, 3.4 }, rotation = { 0, -70, 0 } })
keeper:play("wave", { loop = true })
raptor:play("talk", { loop = true })

director.main.clear = "color"
director.main.color = "#fbf3df"
director.cut(scene.camera { name = "paper", layers = {} })

---@param rect number[] x, y, width and height, as shares of the screen from its bottom left.
---@param camera Camera
local function panel(rect, camera)
  local x, y, width, height = table.unpack(rect)
  director.view { rect = { x - 0.004, y - 0.007, width + 0.008, height + 0.014 }, clear = "color", color = "#22262e" }
  director.view { rect = rect, camera = camera }
end

panel({ 0.025, 0.52, 0.57, 0.44 }, scene.camera { position = { 14, 13, 36 }, aim = { 0, 4, 0 }, fov = 30 })
panel({ 0.62, 0.52, 0.355, 0.44 }, shots.single { on = keeper, size = "medium", azimuth = -25 })
panel({ 0.025, 0.04, 0.355, 0.44 }, shots.single { on = raptor, size = 0.5, azimuth = 35, roll = 8 })
panel({ 0.405, 0.04, 0.57, 0.44 }, scene.camera { position = { 0.6, 0.6, 8.4 }, aim = { 0, 1.1, 3 }, fov = 30 })
