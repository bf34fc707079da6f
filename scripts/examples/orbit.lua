-- Drag with the right button to orbit the explorer, and scroll to zoom.
-- W A S D turn the explorer relative to the camera: W away from it, S toward it.
local character, rigs, sets = require("character"), require("rigs"), require("sets")

sets.ruins()
local explorer = sets.actor("explorer")
character.control { node = explorer }

scene.camera {
  name = "orbit",
  fov = 45,
  rig = {
    rigs.orbit {
      target = explorer,
      offset = { 0, 1.15, 0 },
      distance = 4,
      min_distance = 1.5,
      max_distance = 7,
      azimuth = -15,
      elevation = 5,
      min_elevation = -5,
    },
  },
}
