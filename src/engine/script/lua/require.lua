-- `require`. `modules.rs` finds a module's file and compiles it.
---@type table
local glue = ...

local error, getinfo, huge, next = error, glue.debug.getinfo, math.huge, next

-- What each module has returned, by its name. The native modules are in it from the start.
local loaded = glue.modules
-- The function that runs each module's file, by the module's name.
local loaders = {}
glue.private[loaders] = true

---@param loader function?
---@return boolean
local function is_on_stack(loader)
  for level = 1, huge do
    local frame = getinfo(level, "f")
    if not frame then break end
    if frame.func == loader then return true end
  end
  return false
end

---@param name string
function require(name)
  if loaded[name] ~= nil then return loaded[name] end
  if is_on_stack(loaders[name]) then error("module '" .. name .. "' requires itself, perhaps through another", 2) end
  local chunk, syntax_error = glue.compile_module(name)
  if not chunk then error(syntax_error, 0) end
  -- The new file may define a name that `names.lua` has found to be undefined.
  for undefined_name in next, glue.receivers do
    glue.receivers[undefined_name] = nil
  end
  -- The loader keeps a frame of its own on the stack, which a module that ends in a tail call does not.
  loaders[name] = function()
    return (chunk(name))
  end
  local module = loaders[name]()
  if module == nil then module = true end
  loaded[name] = module
  return module
end
