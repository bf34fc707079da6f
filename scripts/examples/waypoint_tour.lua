-- A tour of the ruins through waypoints, each with a place and a way to look.
-- They are children of one root, so the path reshapes itself when you move one and save.
local sets = require("sets")

sets.ruins()
sets.actor("raptor", { position = { 1.5, 0, -2 }, rotation = { 0, -20, 0 } })

local root = scene.empty { name = "waypoints" }

---@param position number[]
---@param sight number[] What the camera looks at from there.
local function waypoint(position, sight)
  scene.empty({ parent = root, position = position }):look_at(sight)
end

waypoint({ 0.5, 1.7, 22 }, { 0, 3, 0 })
waypoint({ 0, 1.7, 13 }, { 0, 2, -6 })
waypoint({ -1.5, 1.5, 3 }, { 1.5, 1.2, -4 })
waypoint({ -0.5, 1.8, -6 }, { 0, 2.5, -20 })
waypoint({ 0, 2, -14 }, { 7, 2.8, -27 })
waypoint({ 4, 2.2, -25 }, { 16, 2.8, -28 })
waypoint({ 14, 2.4, -28 }, { 27, 2.5, -20 })
waypoint({ 25, 6, -23 }, { 18, 1, -4 })
waypoint({ 27, 11, -2 }, { 0, 2, -2 })
waypoint({ 14, 8, 24 }, { -2, 2, 0 })

local tour = scene.path { name = "tour", root = root, closed = true }
local camera = scene.camera { name = "guide", fov = 50 }
camera:follow(tour, { duration = 50, orient = "waypoints", wrap = "loop" })

director.on("gui", function()
  ui.panel({ title = "Tour" }, function()
    tour.show = ui.checkbox("Show the path", tour.show)
  end)
end)
