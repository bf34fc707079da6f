-- The parts of the host that must be Lua, because they yield or call back into a script.
-- `glue` holds what Rust provides, and gets what Rust calls. Scripts never see it.
---@type table
local glue = ...

glue.debug, glue.raw_next = debug, next
local getinfo = debug.getinfo
local create, resume, running, yield = coroutine.create, coroutine.resume, coroutine.running, coroutine.yield
local close, error, next, pcall, setmetatable, type = coroutine.close, error, next, pcall, setmetatable, type
local time, xpcall = time, xpcall
local charge, words = glue.charge, glue.words
_G.debug, _G.dofile, _G.loadfile, _G.warn, string.dump = nil, nil, nil, nil, nil

local WEAK_KEYS = { __mode = "k" }
local WAITING = {}
local hosted = setmetatable({}, WEAK_KEYS)
glue.function_stages, glue.in_task = setmetatable({}, WEAK_KEYS), false

-- For each coroutine, and each constructor of a defined stage: what `glue.make` takes to make it again.
local recipes = setmetatable({}, WEAK_KEYS)
-- The host's own tables, which are no part of a script's state.
local private = { [glue] = true, [hosted] = true, [recipes] = true }
glue.private, glue.recipes = private, recipes

---A coroutine that the host resumes, and that a script cannot.
---@param body function
---@return thread
function glue.task(body)
  local thread = create(body)
  hosted[thread] = true
  return thread
end

---A coroutine that calls each function that it is resumed with, and yields the results.
---@return thread
function glue.driver()
  local function drive(call, ...)
    return drive(yield(call(...)))
  end
  return glue.task(drive)
end

---The source, line and name of each Lua function on a stopped thread's stack.
---@param thread thread
---@return string[][]
function glue.frames(thread)
  local frames = {}
  for level = 0, 40 do
    local frame = getinfo(thread, level, "Sln")
    if not frame then break end
    local is_plumbing = frame.source == glue.built_in .. "glue" or frame.source == glue.built_in .. "names"
    if frame.currentline > 0 and not is_plumbing then
      local name = frame.name and "in " .. frame.name or frame.what == "main" and "at the top level" or ""
      frames[#frames + 1] = { frame.source, "" .. frame.currentline, name }
    end
  end
  return frames
end

---@param ... number|table|function
function wait(...)
  if glue.ask_to_wait(...) then yield(WAITING) end
end

---Passes on a protected call's results, unless the budget is spent: catching that would let a loop run for ever.
---@param ok boolean
local function caught(ok, ...)
  if ok then return true, ... end
  charge(200)
  return false, words((...)) or ...
end

function _G.pcall(...)
  return caught(pcall(...))
end

function _G.xpcall(body, handler, ...)
  -- The handler runs once the stack has unwound: where an error is raised, nothing counts its instructions.
  local function handled(ok, ...)
    if ok then return true, ... end
    return false, (select(2, caught(pcall(handler, ...))))
  end
  return handled(caught(xpcall(body, function(fault)
    return fault
  end, ...)))
end

---A `wait` inside a script's own coroutine passes up through it to the task.
---@param thread thread
local function relay(thread, ok, first, ...)
  if first == WAITING then
    yield(WAITING)
    return relay(thread, resume(thread))
  end
  return caught(ok, first, ...)
end

function coroutine.resume(thread, ...)
  if hosted[thread] then return false, "cannot resume a task or a sequence" end
  return relay(thread, resume(thread, ...))
end

function coroutine.close(thread)
  if hosted[thread] then error("cannot close a task or a sequence; cancel its action", 2) end
  -- A coroutine that the budget has stopped has its hook off, so nothing would stop its `__close` handlers.
  charge(200)
  return caught(close(thread))
end

---@param body function
---@return thread
local function create_own(body)
  if type(body) ~= "function" then error("bad argument #1 to 'create' (function expected)", 3) end
  local thread = create(body)
  recipes[thread] = { "coroutine", body }
  return thread
end

function coroutine.create(body)
  return (create_own(body))
end

function coroutine.wrap(body)
  local thread = create_own(body)
  local function unwrap(ok, ...)
    if not ok then error((...), 0) end
    return ...
  end
  return function(...)
    return unwrap(relay(thread, resume(thread, ...)))
  end
end

function coroutine.yield(...)
  if hosted[running()] then
    error("attempt to yield from outside a coroutine; in a sequence or a task, use wait()", 2)
  end
  return yield(...)
end

function coroutine.isyieldable(thread)
  return not hosted[thread or running()]
end

local loaded, chunks = glue.modules, {}
private[chunks] = true

---@param chunk function?
---@return boolean
local function is_running(chunk)
  for level = 1, math.huge do
    local frame = getinfo(level, "f")
    if not frame or frame.func == chunk then return frame ~= nil end
  end
  return false
end

---@param name string
function require(name)
  if loaded[name] == nil then
    if is_running(chunks[name]) then error("module '" .. name .. "' requires itself, perhaps through another", 2) end
    local chunk, fault = glue.module(name)
    if not chunk then error(fault, 0) end
    for read in next, glue.receivers do
      glue.receivers[read] = nil
    end
    -- A frame of its own, since a module that ends in a tail call leaves none.
    chunks[name] = function()
      return (chunk(name))
    end
    local module = chunks[name]()
    loaded[name] = module == nil or module
  end
  return loaded[name]
end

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

ui.panel, ui.row = container(glue.open_panel), container(glue.open_row)

---The handle of a defined stage. Its options and its state are read without leaving Lua.
---@param stage userdata The world's own handle, which checks whatever is written to an option.
---@param definition table
---@param given? table The constructor's options.
---@return table handle, table options, table state, function step
function glue.bind_stage(stage, definition, given)
  local handle, is_state = {}, {}
  local options, state = glue.deep_copy(definition.options or {}), glue.deep_copy(definition.state or {})
  for key in next, state do
    is_state[key] = true
  end
  for key, value in next, given or {} do
    options[key] = value
  end
  local update, changed = definition.update, definition.changed
  -- After the native stage, the library's own may return true: that this call has changed nothing, nor would the next.
  local is_trusted = getinfo(update, "S").source:find(glue.built_in .. "rigs/", 1, true) == 1
  -- The key `true`, which no option can have, is set whenever the options are written.
  local function step(...)
    if changed and options[true] then
      options[true] = false
      changed(handle)
    elseif is_trusted then
      return update(...)
    end
    return (update(...))
  end
  local extras = { options = handle, state = handle }
  function extras.run(_, camera, snap)
    local native = step(handle, camera, time.dt, snap or false, true)
    if type(native) == "userdata" then native:run(camera, snap) end
  end
  setmetatable(options, { __index = state })
  setmetatable(state, {
    __index = function(_, key)
      if not is_state[key] then return extras[key] or glue.read_option(stage, key, is_state) end
    end,
  })
  setmetatable(handle, {
    object = stage,
    is_state = is_state,
    inherit = definition.inherit,
    __index = options,
    __newindex = function(_, key, value)
      if is_state[key] then
        state[key] = value
      elseif not glue.write_option(stage, key, value, is_state) then
        options[key] = value
      end
    end,
    __tostring = function()
      return tostring(stage)
    end,
    __metatable = false,
  })
  return handle, options, state, step
end
