-- A flight path gives the camera its position only. A recorded take turns it and zooms it after the car.
-- To perform your own, remove `take` and attach the recorder; see docs/recording.md.
local sets = require("sets")

sets.village()

---A level ring round the square.
---@param radius number
---@param height number
---@param count integer
---@param start number The first point's bearing, in degrees from +Z.
---@return Path
local function ring(radius, height, count, start)
  local points = {}
  for number = 1, count do
    points[number] = quat.euler(0, start + 360 * (number - 1) / count, 0) * vec3(0, height, radius)
  end
  return scene.path { points = points, closed = true }
end

local LAP = 24
local car = sets.actor("car")
car:follow(ring(26, 0, 24, -10), { duration = LAP, wrap = "loop" })

-- The take has one entry for each point, so more points record finer movements.
local camera = scene.camera { name = "helicopter", fov = 32, subject = car }
local route = ring(37, 17, 96, 24)
route.position = { 0, 0, 3 }
route.rotation = { 7, 0, 0 }
camera:follow(route, { duration = LAP, wrap = "loop", orient = "none", take = "takes/helicopter.json" })
