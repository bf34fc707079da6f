---@meta switch
-- Three ways to choose the camera. Each is idle during a sequence, and returns an action that turns it off.

---@class switch
local switch = {}

---Goes to a camera when its key is pressed.
---```lua
---local front = scene.camera { position = { 0, 2, 8 } }
---local above = scene.camera { position = { 0, 12, 1 }, aim = { 0, 0, 0 } }
---require("switch").keys { ["1"] = front, ["2"] = above, blend = 1 }
---```
---@param map SwitchMap
---@return Action
function switch.keys(map) end

---Goes to a state's camera whenever `state` returns a new one. A state with no camera leaves the view as it is.
---@param state fun(): any Called every tick.
---@param map SwitchMap
---@return Action
function switch.by_state(state, map) end

---Shows the camera with the clearest view of the subject and, of those that are equally clear, the closest.
---@param options BestOptions
---@return Action
function switch.best(options) end

---@class SwitchOptions
---@field blend? number Seconds to blend for. At 0, the default, it cuts.
---@field view? View The view to switch; default the main one.

---A camera for each key or state, beside the options.
---@class SwitchMap: SwitchOptions
---@field [any] Camera

---@class BestOptions: SwitchOptions
---@field cameras Camera[] Those to choose from. A disabled one is passed over.
---@field min_duration? number The fewest seconds that a shot lasts; default 2.
---@field subject? Target What to look for; by default each camera's own `subject`.

return switch
