-- The stages that a camera's `rig` is made of: the native ones, and three in Lua that read the player's input.
local rigs = require("rigs.native")

rigs.orbit = require("rigs.orbit")
rigs.third_person = require("rigs.third_person")
rigs.fly = require("rigs.fly")

return rigs
