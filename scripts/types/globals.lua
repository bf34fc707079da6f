---@meta
-- Waiting, and state that survives a save of the script.

---Pauses a sequence or a task until all its arguments are over, or with no arguments for one tick. Anywhere else it is an
---error. Waits add up exactly, and never drift. If a function has just ended one wait, the function of the next wait is
---first called in the next tick, so one key press ends one wait.
---```lua
---director.spawn(function()
---  wait(director.fade(1, 0.5), 1) -- the fade and the second, side by side
---  wait(function() return input.pressed("space") end)
---end)
---```
---@param ... number|Action|Action[]|(fun(): any) Seconds, actions, or a function that turns true.
function wait(...) end

---A table that a save finds again by its name, whichever variable holds it. As in any table, its fields keep their running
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
