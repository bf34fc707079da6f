-- The camera runs in while its lens widens, so the explorer stays the same size and the ruins fall away.
-- The path moves it, and `rigs.dolly_zoom` works out the field of view.
local rigs, sets = require("rigs"), require("sets")

sets.ruins()
local explorer = sets.actor("explorer", { position = { 0, 0, -3 } })

local camera = scene.camera {
  name = "vertigo",
  aim = explorer,
  aim_offset = { 0, 1.3, 0 },
  rig = { rigs.dolly_zoom { target = explorer, height = 2.2 } },
}
local rail = scene.path { points = { { 0.5, 1.1, 2.5 }, { 0.15, 1.25, -1.4 } } }
camera:follow(rail, { duration = 4, wrap = "ping_pong", ease_in = 1.5, ease_out = 1.5 })
