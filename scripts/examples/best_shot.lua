-- The raptor runs a lap of the ruins, and `switch.best` cuts to whichever camera sees it most clearly.
-- No cut is scripted: add a camera or move one, and the edit changes.
local rigs, sets, switch = require("rigs"), require("sets"), require("switch")

sets.ruins()
local raptor = sets.actor("raptor")
raptor:play("run", { loop = true })

-- stylua: ignore
local lap = scene.path { closed = true, points = {
  { 0, 0, 0 }, { 0, 0, -13 }, { 1, 0, -20 }, { 6, 0, -26 }, { 14, 0, -28 }, { 22, 0, -26 }, { 27, 0, -20 },
  { 28, 0, -12 }, { 28, 0, 2 }, { 21, 0, 16 }, { 17, 0, 23 }, { 10, 0, 27 }, { 3, 0, 25 }, { 0, 0, 19 }, { 0, 0, 13 },
} }
raptor:follow(lap, { speed = 4.5, wrap = "loop" })

---A camera on a tripod, which pans after the raptor.
---@param name string
---@param position number[]
---@return Camera
local function tripod(name, position)
  local pan = rigs.compose { target = raptor, offset = { 0, 0.9, 0 }, damping = 0.3 }
  return scene.camera { name = name, position = position, fov = 32, rig = { pan } }
end

switch.best {
  min_duration = 1.5,
  cameras = {
    tripod("plaza", { -3.5, 1.2, -5 }),
    tripod("first bend", { -2, 1.6, -25 }),
    tripod("second bend", { 24, 2, -30 }),
    tripod("passage", { 31, 1.3, 7 }),
    tripod("meadow", { 17, 1.6, 27 }),
    tripod("gate", { -1.8, 1.2, 6 }),
  },
}
