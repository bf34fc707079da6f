-- The handle of a stage that `rigs.define` has defined. A script reads its options and its state without leaving Lua.
--
-- The handle is an empty table. A read falls through it to `options`, then to `state`, and last to the world. A write
-- goes to `state`, or else to the world, which checks it and copies the options back.
---@type table
local glue = ...

local next, setmetatable, time, type = next, setmetatable, time, type
local REST = director.REST

-- Rust sets this key of `options` whenever it copies them. No option can have it as a name.
local HAS_CHANGED = true

-- The number of the stage that each plain function in a rig has become.
glue.function_stages = setmetatable({}, { __mode = "k" })

---The function that the host calls in each tick. It runs `changed` if that is due, and then `update`.
---@param handle table
---@param options table
---@param definition table
---@return function
local function make_step(handle, options, definition)
  local update = definition.update
  local changed = definition.changed
  return function(self, camera, dt, snap, steered)
    local has_changed = changed and options[HAS_CHANGED]
    if has_changed then
      options[HAS_CHANGED] = false
      changed(handle)
    end
    local first, second = update(self, camera, dt, snap, steered)
    if not has_changed then return first, second end
    -- `changed` may have done anything, so the stage cannot rest in this tick.
    if first ~= REST then return first end
  end
end

---@param stage userdata The world's own handle, which checks whatever is written to an option.
---@param definition table
---@param given? table The constructor's options.
---@return table handle, table options, table state, function step
function glue.bind_stage(stage, definition, given)
  local handle = {}
  local is_state = {}
  local options = glue.deep_copy(definition.options or {})
  local state = glue.deep_copy(definition.state or {})
  for key in next, state do
    is_state[key] = true
  end
  for key, value in next, given or {} do
    options[key] = value
  end
  local step = make_step(handle, options, definition)

  -- `self.options.speed` and `self.state.angle` are the same as `self.speed` and `self.angle`.
  local members = { options = handle, state = handle }
  function members.run(_, camera, snap)
    local next_stage = step(handle, camera, time.dt, snap or false, true)
    if type(next_stage) == "userdata" then next_stage:run(camera, snap) end
  end

  setmetatable(options, { __index = state })
  setmetatable(state, {
    __index = function(_, key)
      if is_state[key] then return nil end
      return members[key] or glue.read_option(stage, key, is_state)
    end,
  })
  setmetatable(handle, {
    -- The host reads these three.
    object = stage,
    is_state = is_state,
    inherit = definition.inherit,

    __index = options,
    __newindex = function(_, key, value)
      if is_state[key] then
        state[key] = value
      else
        -- The world cannot hold every value, such as a function. Those stay in Lua.
        local is_in_world = glue.write_option(stage, key, value, is_state)
        if not is_in_world then options[key] = value end
      end
    end,
    __tostring = function()
      return tostring(stage)
    end,
    __metatable = false,
  })
  return handle, options, state, step
end
