---@meta game
-- The values and events that pass between a script and the game that hosts it. An input file can stand in for the game.
-- A `game.lua` of your own can reach this module with `require("game.native")`.

---@class game
local game = {}

---The value that the game last set under a name, or `default`. A save keeps these values. A table is returned as a copy.
---```lua
---local game, camera = require("game"), scene.camera {}
---director.on("update", function()
---  camera.fov = game.get("aiming", false) and 30 or 60
---end)
---```
---@param name string
---@param default? any
---@return any
function game.get(name, default) end

---Calls `handler` with the value of each of the game's events of that name, before the `"update"` handlers. For
---`"spawn"` and `"despawn"` the value is the node.
---```lua
---require("game").on("hit", function(hit)
---  director.impulse { strength = hit.force }
---end)
---```
---@param event string
---@param handler fun(value: any)
---@return Action # Pause it or cancel it to turn the handler off.
function game.on(event, handler) end

---Sends the game an event. It is sent even if its sequence is skipped, and a replay never sends it again.
---@param name string
---@param value? any Plain data. Vectors and quaternions become lists of numbers.
function game.emit(name, value) end
