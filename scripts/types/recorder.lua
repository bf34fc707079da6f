---@meta recorder
-- Operating a camera by hand as it follows a path, and keeping the result as a take.

---@class recorder
local recorder = {}

---Lets the mouse and the keys turn and zoom a follower's node. It records the channels that the follower's `take`
---lacks, edits those that it has, and saves on Q and at the end of the path. H lists the keys.
---```lua
---local ride = scene.camera {}:follow(scene.path { file = "path.glb" }, { duration = 30, take = "takes/ride.json" })
---require("recorder").attach(ride, { file = "takes/ride.json" })
---```
---@param follower Follower
---@param options? RecorderOptions
---@return Action
function recorder.attach(follower, options) end

---@class RecorderOptions
---@field file? string Where to save, inside the script's folder; default `takes/NAME.json`, after the node.
---@field sensitivity? number Degrees for each pixel that the mouse moves; default 0.1.
---@field key_sensitivity? number Degrees a second while a key is held, which scales the zoom too; default 30.
---@field invert_y? boolean Swaps up and down, for the mouse and the keys; default false.

return recorder
