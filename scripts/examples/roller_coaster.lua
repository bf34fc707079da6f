-- A ride on a ribbon from Blender, whose tilt banks the camera and carries it upside down through a loop.
-- The ride runs faster the lower it gets, by writing the follower's `rate`.
local sets = require("sets")

sets.village()

local track = scene.path { name = "track", file = "../../assets/paths/coaster.glb" }
local rider = scene.camera { name = "rider", fov = 70 }
local ride = rider:follow(track, { speed = 11, wrap = "loop", rotation_offset = { -10, 0, 0 } })
ride.progress = 0.665

director.on("update", function()
  ride.rate = math.sqrt(math.max(1.9 - rider.position.y / 14, 0.2))
end)

-- Sleepers and rails, laid 1.2 m below the rider in the path's own frame.
local PIECES = 400
for piece = 1, PIECES do
  local here, frame = track:at((piece - 1) / PIECES)
  local there, next_frame = track:at(piece / PIECES)
  scene.box {
    position = here + frame * vec3(0, -1.28, 0),
    rotation = frame,
    size = { 1.1, 0.06, 0.18 },
    color = "#f3e7d0",
  }
  for _, side in ipairs { vec3(-0.42, -1.2, 0), vec3(0.42, -1.2, 0) } do
    local from = here + frame * side
    local to = there + next_frame * side
    local rail =
      scene.box { position = from:lerp(to, 0.5), size = { 0.09, 0.09, from:distance(to) }, color = "#d9482f" }
    rail:look_at(to, frame * vec3(0, 1, 0))
  end
end
