---@meta switch
-- Ways to choose the camera. Each returns an action: pause it to freeze the switch, or cancel it to end it. All but
-- `speaker` are idle during a sequence. `by_state`, `zones` and `best` each have a hold of their own,
-- which `release` does not end.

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

---Shows the camera of the zone that a target is in. If zones overlap, the later wins. Outside them all, its hold ends.
---@param options ZonesOptions
---@return Action
function switch.zones(options) end

---Shows the camera with the clearest view of the subject and, of those that are equally clear, the closest.
---@param options BestOptions
---@return Action
function switch.best(options) end

---Cuts a conversation as it happens, by the rules of `shotcaller cover`, with shots that it makes itself. It runs in
---any sequence that has no edit, and lets go of the main view when the conversation is over.
---```lua
---local guard = scene.capsule { name = "guard", position = { -1, 0, 0 }, rotation = { 0, -90, 0 } }
---local guest = scene.capsule { name = "guest", position = { 1, 0, 0 }, rotation = { 0, 90, 0 } }
---require("switch").speaker { actors = { guard, guest } }
---director.spawn(function()
---  wait(director.say(guard, "Who goes there?"))
---  wait(director.say(guest, "A friend."))
---end)
---```
---@param options SpeakerOptions
---@return Action
function switch.speaker(options) end

---@class SpeakerOptions
---@field actors Node[] Those whose lines it follows.
---@field blend? number Seconds to blend for, or 0 to cut. By default it goes by the view's `blends`, or else its `default_blend`.

---@class SwitchOptions
---@field blend? number Seconds to blend for, or 0 to cut. By default it goes by the view's `blends`, or else its `default_blend`.
---@field view? View The view to switch; default the main one.

---One table holds a camera for each key or state, and the options.
---@class SwitchMap: SwitchOptions
---@field [any] Camera

---One table holds the list of zones, and the options. Each zone is a box, visible or not.
---@class ZonesOptions: SwitchOptions
---@field target Target What moves among them.
---@field margin? number Metres beyond a zone at which the target has left it; default 0.5.
---@field [integer] { zone: Shape, camera: Camera }

---@class BestOptions: SwitchOptions
---@field cameras Camera[] Those to choose from. A disabled one is passed over.
---@field min_duration? number The fewest seconds that a shot lasts; default 2.
---@field subject? Target What to look for; by default each camera's own `subject`.

return switch
