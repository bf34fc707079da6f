-- Tasks and `wait`, and the versions of `pcall` and `coroutine` that work with them and with the budget.
---@type table
local glue = ...

local close, create, resume = coroutine.close, coroutine.create, coroutine.resume
local running, yield = coroutine.running, coroutine.yield
local error, raw_pcall, raw_xpcall, select, type = error, pcall, xpcall, select, type
local charge, host_error_message, recipes = glue.charge, glue.host_error_message, glue.recipes

local CATCH_COST = 200 -- In Lua instructions.
local WAITING = {} -- What `wait` yields, which tells it from a script's own yields.

-- The coroutines that only the host may resume.
local is_hosts = setmetatable({}, { __mode = "k" })
glue.private[is_hosts] = true

-- Rust sets this while it resumes a task.
glue.in_task = false

---A coroutine that the host resumes, and that a script cannot.
---@param body function
---@return thread
function glue.task(body)
  local thread = create(body)
  is_hosts[thread] = true
  return thread
end

---A coroutine with nothing on its stack, in which the host calls one function after another.
---@return thread
function glue.driver()
  local thread = glue.task(type) -- Any function will do, since it never runs.
  close(thread)
  return thread
end

---@param ... number|table|function
function wait(...)
  if glue.begin_wait(...) then yield(WAITING) end
end

---Passes on a protected call's results, with an error from Rust as a string.
---If the budget is spent, `charge` raises that again: catching it would let a loop run for ever.
---@param ok boolean
local function caught(ok, ...)
  if ok then return true, ... end
  charge(CATCH_COST)
  return false, host_error_message((...)) or ...
end

function _G.pcall(...)
  return caught(raw_pcall(...))
end

local function identity(value)
  return value
end

function _G.xpcall(body, handler, ...)
  -- The handler runs once the stack has unwound, since no instructions are counted where an error is raised.
  local function handled(ok, ...)
    if ok then return true, ... end
    return false, (select(2, caught(raw_pcall(handler, ...))))
  end
  return handled(caught(raw_xpcall(body, identity, ...)))
end

---Takes the results of resuming a script's own coroutine. A `wait` inside that passes up through here to the task.
---@param thread thread
local function relay(thread, ok, first, ...)
  if first == WAITING then
    yield(WAITING)
    return relay(thread, resume(thread))
  end
  return caught(ok, first, ...)
end

function coroutine.resume(thread, ...)
  if is_hosts[thread] then return false, "cannot resume a task or a sequence" end
  return relay(thread, resume(thread, ...))
end

function coroutine.close(thread)
  if is_hosts[thread] then error("cannot close a task or a sequence; cancel its action", 2) end
  -- A coroutine that the budget has stopped has its hook off, so nothing would stop its `__close` handlers.
  charge(CATCH_COST)
  return caught(close(thread))
end

---A coroutine of the script's own. It must not be tail-called, or the error would name the wrong line.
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
  if is_hosts[running()] then
    error("attempt to yield from outside a coroutine; in a sequence or a task, use wait()", 2)
  end
  return yield(...)
end

function coroutine.isyieldable(thread)
  return not is_hosts[thread or running()]
end
