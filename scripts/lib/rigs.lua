-- The stages that a camera's `rig` is made of. Those that read input are Lua; the arithmetic ones are native.
local rigs = require("rigs.native")

rigs.orbit = require("rigs.orbit")
rigs.third_person = require("rigs.third_person")
rigs.fly = require("rigs.fly")

return rigs
