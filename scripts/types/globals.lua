---@meta
-- Waiting, and state that outlasts a save.

---Blocks the sequence or task that calls it until all that it is given are over, or for one tick if it is given nothing.
---Waits add up exactly, and never drift. Anywhere else it is an error. If a function has just ended a wait, the next
---function is first asked in the next tick, so one key press ends one wait.
---```lua
---director.spawn(function()
---  wait(director.fade(1, 0.5), 1) -- the fade and the second, side by side
---  wait(function() return input.pressed("space") end)
---end)
---```
---@param ... number|Action|Action[]|(fun(): any) Seconds, actions, or a function that turns true.
function wait(...) end

---A table that a save matches by its name, wherever the script holds it. As in any table, its fields keep their running
---values unless you edit their defaults.
---```lua
---local state = keep("game", { jumps = 0 })
---director.on("update", function()
---  if input.pressed("space") then state.jumps = state.jumps + 1 end
---end)
---```
---@generic T: table
---@param name string
---@param defaults? T
---@return T
function keep(name, defaults) end
