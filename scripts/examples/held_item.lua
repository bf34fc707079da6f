-- A lantern held in first person. A second view clears only depth and draws it over the first,
-- so it never pokes into a wall, and it keeps its own lens whatever the world's camera does.
local rigs, sets = require("rigs"), require("sets")

sets.ruins()
sets.actor("raptor", { position = { -0.9, 0, -6.8 }, rotation = { 0, 25, 0 } })
layers.define("held")

local eye = scene.camera { name = "eye", fov = 60, layers = { "default" }, rig = { rigs.handheld { preset = "walk" } } }
local stroll = scene.path {
  points = {
    { 0.6, 1.6, 0 },
    { 0.8, 1.6, -6 },
    { -1.5, 1.6, -13.5 },
    { 3, 1.6, -17 },
    { 10.5, 1.6, -15 },
    { 11, 1.6, -2 },
    { 4, 1.6, 5 },
  },
  closed = true,
}
eye:follow(stroll, { speed = 1.5, wrap = "loop" })

local hands = scene.camera { name = "hands", parent = eye, fov = 40, near = 0.05, far = 5, layers = { "held" } }
director.view { name = "held", order = 1, clear = "depth", camera = hands }

local lantern = sets.actor("lantern", { parent = hands, layer = "held", rotation = { 0, 205, 0 } })
-- Children share the layer: a glove and a sleeve.
scene.sphere { parent = lantern, position = { 0, 0.06, -0.1 }, size = { 0.075, 0.085, 0.085 }, color = "#8a5a3b" }
scene.capsule {
  parent = lantern,
  position = { 0, -0.02, -0.23 },
  rotation = { 58, 0, 0 },
  size = { 0.085, 0.3, 0.085 },
  color = "#eab02e",
}

director.on("update", function()
  local step = time.now * 1.8 * math.pi
  lantern.position = { 0.36 + 0.01 * math.sin(step), -0.36 + 0.007 * math.cos(2 * step), -1.05 }
end)
