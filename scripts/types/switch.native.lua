---@meta switch.native
-- The Rust functions that the switches are built from. Use them for a switch of your own, or in your copy of
-- `switch.lua`.

---@class switch.native
local native = {}

---Takes a view to a camera by the view's `blends`, or else its `default_blend`. It holds the camera as `View:cut` does.
---@param view View
---@param camera Camera
---@return Action
function native.go(view, camera) end

---Gives a switch a hold of its own on a view, or moves that hold to another camera. `release` does not end such a hold.
---A call with the camera that the switch holds already does nothing, so a handler may call it in every tick.
---```lua
---local native = require("switch.native")
---scene.camera { position = { 0, 2, 8 } }
---local map = scene.camera { position = { 0, 30, 1 }, aim = { 0, 0, 0 } }
---local handler -- declared first, so that the function can name it
---handler = director.on("update", function()
---  if director.playing then return director.REST end -- leave the view to a sequence
---  native.hold(director.main, handler, input.down("m") and map or nil, 0.5)
---end)
---```
---@param view View
---@param switch Action The switch's handler. The hold ends when this action does.
---@param camera Camera? Nil lets go of the view.
---@param blend? number Seconds to blend for. By default it goes by the view's `blends`, or else its `default_blend`.
function native.hold(view, switch, camera, blend) end

---Whether an edit is choosing the cameras of the playing sequence.
---@return boolean
function native.has_edit() end

---The share of some points on a subject that a camera has in its picture, with no solid in front of them.
---```lua
---local hero = scene.capsule {}
---local camera = scene.camera { position = { 0, 0, 5 } }
---local points = { { 0, 0.4, 0 }, { 0, -0.4, 0 } }
---assert(require("switch.native").clear_share(camera, hero, points, 0.9, { 0, 0, 0 }) == 1)
---```
---@param camera Camera
---@param subject Target It does not count as hiding its own points.
---@param points vec3[] In the world.
---@param area number? The share of the screen, about its centre, that counts as in the picture. With nil, a point may be anywhere.
---@param travel vec3 Solids are looked for as if the subject had moved by this much.
---@return number
function native.clear_share(camera, subject, points, area, travel) end

---A better shot of a conversation than the main view's, by the rules of `shotcaller cover`; or nil if there is none.
---It returns the name of a function in `shots`, and the options to call that with.
---```lua
---local native, shots = require("switch.native"), require("shots")
---local guard = scene.capsule { name = "guard", position = { -1, 0, 0 }, rotation = { 0, -90, 0 } }
---local guest = scene.capsule { name = "guest", position = { 1, 0, 0 }, rotation = { 0, 90, 0 } }
---local kind, options = native.next_shot({ guard, guest }, 1, 2, "speaker", 0.5)
---if kind then director.cut(shots[kind](options)) end
---```
---@param actors Node[] At most 24.
---@param speaker integer The speaker's place in `actors`.
---@param listener integer? The place of the one who is spoken to.
---@param show "wide"|"speaker"|"listener" Whom the shot is to show. A wide shot shows them all.
---@param closeness number From 0 for far to 1 for a close-up. A wide shot ignores it.
---@return string? kind
---@return table? options
function native.next_shot(actors, speaker, listener, show, closeness) end

return native
