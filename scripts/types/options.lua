---@meta options
-- For modules of your own that take a table of options.

---@class options
local options = {}

---Raises the error that a built-in function would for an unknown option, with the nearest known name.
---```lua
---local function crane(given)
---  require("options").check("crane", given, { "reach", "seconds" })
---end
---crane { reach = 4 }
---```
---@param name string The function's name, for the message.
---@param given table?
---@param known string[]
function options.check(name, given, known) end

return options
