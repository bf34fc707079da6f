-- The first of the files that finish the sandbox. They hold the parts of the host that must be Lua, because they yield
-- or call back into a script. Each is given `glue`, a table that holds what Rust provides and gets what Rust calls.
-- Scripts never see it.
---@type table
local glue = ...

-- The files that follow need these, and scripts must not have them.
glue.debug = debug
glue.raw_next = next
for _, name in ipairs { "debug", "dofile", "loadfile", "warn" } do
  _G[name] = nil
end
string.dump = nil

-- A file keeps in locals the standard functions that it uses, since a script may replace the globals.
local getinfo, type = glue.debug.getinfo, type

local MAX_FRAMES = 40

-- The host's own tables, which are no part of a script's state.
glue.private = { [glue] = true }

-- For each value that a save cannot copy, the arguments with which `glue.make` makes it again. Those values are
-- coroutines, and the constructors of defined stages.
glue.recipes = setmetatable({}, { __mode = "k" })
glue.private[glue.recipes] = true

-- The files whose functions a traceback leaves out.
local is_hidden = {}
glue.private[is_hidden] = true
for _, name in ipairs { "glue", "coroutines", "require", "stages", "names" } do
  is_hidden[glue.built_in .. name] = true
end

---@param frame debuginfo
---@return string
local function describe_function(frame)
  if frame.name then return "in " .. frame.name end
  return frame.what == "main" and "at the top level" or ""
end

---The source, the line and the name of each Lua function on a stopped thread's stack.
---@param thread thread
---@return string[][]
function glue.frames(thread)
  local frames = {}
  for level = 0, MAX_FRAMES do
    local frame = getinfo(thread, level, "Sln")
    if not frame then break end
    if frame.currentline > 0 and not is_hidden[frame.source] then
      frames[#frames + 1] = { frame.source, "" .. frame.currentline, describe_function(frame) }
    end
  end
  return frames
end

---A widget that holds others. It takes its options and its body in either order.
---@param open fun(options: any, body: any)
---@return fun(options: any, body?: function)
local function container(open)
  return function(options, body)
    if type(options) == "function" then
      options, body = body, options
    end
    open(options, body)
    body()
    glue.close_widget()
  end
end

ui.panel = container(glue.open_panel)
ui.row = container(glue.open_row)
