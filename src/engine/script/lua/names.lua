-- Makes it an error to give the API a name that nothing defines, as in `rigs.orbit { target = heor }`.
--
-- Rust finds in the source text what each undefined name is given to, its "receiver": there the path `rigs`, `orbit`.
-- When the name is read, this file follows that path among the running variables, to see whether it leads to the API.
---@type table
local glue = ...

local getinfo, getlocal, getupvalue = glue.debug.getinfo, glue.debug.getlocal, glue.debug.getupvalue
local getmetatable, ipairs, next, rawget, type = glue.debug.getmetatable, ipairs, next, rawget, type
local huge, sub, globals = math.huge, string.sub, _G

-- Lua's own functions, which may be given anything. `keep` and `wait` are among the globals, but are the API's.
local is_standard = { [math.type] = true, [math.tointeger] = true }
glue.private[is_standard] = true
for _, library in ipairs { globals, coroutine, string, table, utf8 } do
  for _, value in glue.raw_next, library do
    is_standard[value] = true
  end
end
is_standard[keep] = nil
is_standard[wait] = nil

-- For each undefined name that has been read: its receiver's path on each line, by "@file:line". `require` empties it.
local receivers_by_name = setmetatable({}, { __mode = "v" })
glue.private[receivers_by_name] = true
glue.receivers = receivers_by_name

-- On the stack, the function that read the name comes after `value_of`, `leads_to_api` and `__index`.
local READER_LEVEL = 4

---The value of a variable, as the function that read an undefined name sees it.
---@param name string
---@return any
local function value_of(name)
  -- Of several locals with one name, the last hides the others.
  local is_local = false
  local local_value = nil
  for index = 1, huge do
    local local_name, value = getlocal(READER_LEVEL, index)
    if not local_name then break end
    if local_name == name then
      is_local = true
      local_value = value
    end
  end
  if is_local then return local_value end

  local reader = getinfo(READER_LEVEL, "f").func
  for index = 1, huge do
    local upvalue_name, value = getupvalue(reader, index)
    if not upvalue_name then break end
    if upvalue_name == name then return value end
  end
  return rawget(globals, name)
end

---Whether a value is a function or an object of the API, the built-in library included.
---@param value any
---@return boolean
local function is_api(value)
  if type(value) == "function" then
    local source = getinfo(value, "S").source
    return not is_standard[value] and (source == "=[C]" or sub(source, 1, #glue.built_in) == glue.built_in)
  end
  if type(value) == "table" then
    -- `time` and a Lua stage's handle are tables, whose metatables hold the real handles.
    local meta = getmetatable(value)
    return meta ~= nil and type(rawget(meta, "object")) == "userdata"
  end
  return type(value) == "userdata"
end

---Whether a path such as `rigs`, `orbit` leads to, or through, a function or an object of the API.
---@param path string[] "[" stands for any entry of a table.
---@return boolean
local function leads_to_api(path)
  local value = path[1] == "require" and path[2] and glue.modules or value_of(path[1])
  if value == director and path[2] == "main" then return true end
  for index = 2, #path do
    if is_api(value) or type(value) ~= "table" then break end
    local any_entry = path[index] == "[" and rawget(value, next(value) or 1)
    value = any_entry or rawget(value, path[index])
  end
  return is_api(value)
end

setmetatable(globals, {
  __index = function(_, name)
    if type(name) ~= "string" then return nil end
    local receivers = receivers_by_name[name] or glue.receivers_of(name)
    receivers_by_name[name] = receivers
    if not glue.raw_next(receivers) then return nil end
    local reader = getinfo(2, "Sl")
    local path = reader and receivers[reader.source .. ":" .. reader.currentline]
    if path and path[1] and leads_to_api(path) then glue.refuse_name(name, reader.source) end
    return nil
  end,
})
