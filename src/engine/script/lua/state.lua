-- What a save needs in Lua to read a script's variables and to put them back: see `heap/`. Stages and `keep` also copy
-- and compare their tables with it.
---@type table
local glue = ...

local getinfo, getupvalue, upvalueid = glue.debug.getinfo, glue.debug.getupvalue, glue.debug.upvalueid
local raw_getmetatable, raw_setmetatable = glue.debug.getmetatable, glue.debug.setmetatable
local close, create, status = coroutine.close, coroutine.create, coroutine.status
local getmetatable, next, rawget, rawset, type = getmetatable, glue.raw_next, rawget, rawset, type
local sorted_keys, recipes = glue.sorted_keys, glue.recipes

glue.get_upvalue = getupvalue
glue.set_upvalue = glue.debug.setupvalue
glue.join_upvalue = glue.debug.upvaluejoin

---Where a function was written. For one in Lua, also a list with two entries for each upvalue: its identity, its name.
---@param closure function
---@return string source, integer line, any[]? upvalues
function glue.upvalues(closure)
  local about = getinfo(closure, "Su")
  if about.what == "C" then return about.source, 0, nil end
  local found = {}
  for place = 1, about.nups do
    found[2 * place - 1] = upvalueid(closure, place)
    found[2 * place] = getupvalue(closure, place)
  end
  return about.source, about.linedefined, found
end

---A function whose only upvalue is a new variable.
---@return function
function glue.new_variable()
  local variable = nil
  return function()
    return variable
  end
end

---What `glue.make` takes to make again something that cannot be copied.
---@param value any
---@return any[]?
function glue.recipe_of(value)
  if type(value) == "thread" and status(value) == "dead" then return { "dead coroutine" } end
  return recipes[value]
end

---Makes a value from its recipe.
---@param kind "coroutine"|"dead coroutine"|"stage constructor"
---@return any
function glue.make(kind, ...)
  if kind == "coroutine" then return create(...) end
  if kind == "stage constructor" then return glue.stage_constructor(...) end
  local thread = create(type) -- Any function will do, since it never runs.
  close(thread)
  return thread
end

---Whether a value is a table of the script's own. A stage's handle is a table too.
---@param value any
---@return boolean
local function is_plain_table(value)
  return type(value) == "table" and getmetatable(value) ~= false
end

---Copies the fields of one table into another, and at any depth the tables among their values.
---@param from table
---@param to table
---@param copies table<table, table> The tables that have been copied so far.
---@return table to
local function copy_into(from, to, copies)
  copies[from] = to
  -- The copies must be made in the same order in every run, since `pairs` shows that order.
  local keys = sorted_keys(from)
  for place = 1, #keys do
    local value = rawget(from, keys[place])
    if is_plain_table(value) then
      value = copies[value] or copy_into(value, raw_setmetatable({}, raw_getmetatable(value)), copies)
    end
    rawset(to, keys[place], value)
  end
  return to
end

---@param original table
---@return table
function glue.deep_copy(original)
  return copy_into(original, {}, {})
end

---Makes a table hold a deep copy of another's fields, and no others.
---@param target table
---@param original table
function glue.refill(target, original)
  for key in next, target do
    rawset(target, key, nil)
  end
  copy_into(original, target, {})
end

---Whether two defaults are the same at any depth. A function takes its new code by itself, so any two are.
---@param a any
---@param b any
---@param compared table<table, table> The tables met so far, so that a cycle ends.
---@return boolean
local function is_same(a, b, compared)
  if not (is_plain_table(a) and is_plain_table(b)) then
    local are_both_nan = a ~= a and b ~= b
    return a == b or are_both_nan or (type(a) == "function" and type(b) == "function")
  end
  if compared[a] then return true end
  compared[a] = b
  for key, value in next, a do
    if not is_same(value, rawget(b, key), compared) then return false end
  end
  for key in next, b do
    if rawget(a, key) == nil then return false end
  end
  return true
end

---Gives each field of a kept table whose default has changed its new default.
---@param kept table
---@param old table?
---@param new table
function glue.take_edited_defaults(kept, old, new)
  old = old or {}
  for _, defaults in next, { old, new } do
    for key in next, defaults do
      if not is_same(rawget(old, key), rawget(new, key), {}) then rawset(kept, key, rawget(new, key)) end
    end
  end
end

---Gives a stage that was made in play the state that an edit has added to its definition.
---@param handle table
---@param state table
---@param initial table
---@param definition table
function glue.add_new_state(handle, state, initial, definition)
  local is_state = raw_getmetatable(handle).is_state
  local defaults = glue.deep_copy(definition.state or {})
  for key, value in next, defaults do
    if not is_state[key] then
      is_state[key] = true
      initial[key] = definition.state[key]
      rawset(state, key, value)
    end
  end
end
