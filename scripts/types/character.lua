---@meta character
-- A simple character controller, for trying out cameras.

---@class character
local character = {}

---Makes W, A, S and D turn a node relative to the view. With a `speed`, they also move it over the ground and along
---walls, and Shift makes it run. The `move` stick does the same. It is idle during a sequence.
---```lua
---scene.plane { size = 40 }
---local hero = scene.model { file = "hero.glb" }
---require("character").control { node = hero, speed = 1.5 }
---scene.camera { rig = { require("rigs").third_person { target = hero } } }
---```
---@param options CharacterOptions
---@return Character
function character.control(options) end

---@class CharacterOptions
---@field node Node What to move: a model, a shape or an empty.
---@field speed? number Metres a second at a walk. At 0, the default, it only turns.
---@field run_speed? number Metres a second while Shift is held; default three times `speed`.
---@field turn_time? number The damping of its turns, in seconds; default 0.4.
---@field clips? table<Gait, string|integer>|false The clip for each gait; by default the plainest whose name has the gait's word, such as `Walking_A`.
---@field clip_speeds? table<Gait, number> The ground speeds that the clips were made for; default 1.5 and 4.5.
---@field radius? number Metres that it keeps from a wall; by default measured from the node.
---@field step? number The highest step that it climbs, in metres; default a quarter of its height.
---@field max_slope? number The steepest ground that it climbs, in degrees; default 50.
---@field layers? Layers What it stands on and bumps into; default all.
---@field view? View The view that the keys are relative to; default the main one.
---@field enabled? boolean Whether it takes the keys; default true.
---@field player? integer Whose gamepad moves it; default 1. Only player 1 has the keys.
---@field latch? boolean After a change of camera, a held direction keeps its old meaning until it changes; default true.

---A controlled character. Its fields can be changed as it runs.
---@class Character
---@field speed number Metres a second at a walk.
---@field run_speed number Metres a second while Shift is held.
---@field turn_time number The damping of its turns, in seconds.
---@field enabled boolean While it is false, the node is left alone, as during a sequence.
---@field gait Gait Read-only. What it is doing now.
---@field ground_speed number Read-only. Metres a second that it really covers.

---A way of moving. Each has its own clip.
---@alias Gait "idle"|"walk"|"run"

return character
