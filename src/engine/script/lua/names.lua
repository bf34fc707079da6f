-- Makes it an error to give the API a name that nothing defines. `names/outline.rs` finds where a name is given.
---@type table
local glue = ...

local getinfo, getlocal, getupvalue = glue.debug.getinfo, glue.debug.getlocal, glue.debug.getupvalue
local getmetatable, ipairs, next, rawget, type = glue.debug.getmetatable, ipairs, next, rawget, type
local huge, sub, globals = math.huge, string.sub, _G

-- Lua's own functions, which may be given anything.
local standard = {}
glue.private[standard] = true
for _, library in ipairs { globals, coroutine, string, table, utf8 } do
  for _, value in glue.raw_next, library do
    standard[value] = true
  end
end
standard[math.type], standard[math.tointeger], standard[keep], standard[wait] = true, true, nil, nil

-- For each undefined name that has been read: the path of what it is given to, by place. Loading a file empties it.
local known_receivers = setmetatable({}, { __mode = "v" })
glue.private[known_receivers], glue.receivers = true, known_receivers

---The value of a variable, as the function that read an undefined name sees it.
---@param name string
---@return any
local function value_of(name)
  local level, is_local, found = 4, false, nil -- Above this one are `is_api` and the metamethod.
  for place = 1, huge do
    local own, value = getlocal(level, place)
    if not own then break end
    if own == name then
      is_local, found = true, value
    end
  end
  if is_local then return found end
  local closure = getinfo(level, "f").func
  for place = 1, huge do
    local own, value = getupvalue(closure, place)
    if not own then break end
    if own == name then return value end
  end
  return rawget(globals, name)
end

---@param value any
---@return boolean
local function is_hosts(value)
  if type(value) == "function" then
    local source = getinfo(value, "S").source
    return not standard[value] and (source == "=[C]" or sub(source, 1, #glue.built_in) == glue.built_in)
  end
  local meta = type(value) == "table" and getmetatable(value)
  return type(value) == "userdata" or (meta and type(rawget(meta, "object")) == "userdata")
end

---Whether a path such as `rigs`, `orbit` leads to, or through, a function or an object of the API.
---@param path string[] "[" stands for any entry of a table.
---@return boolean
local function is_api(path)
  local value = path[1] == "require" and path[2] and glue.modules or value_of(path[1])
  if value == director and path[2] == "main" then return true end
  for place = 2, #path do
    if is_hosts(value) or type(value) ~= "table" then break end
    value = path[place] == "[" and rawget(value, next(value) or 1) or rawget(value, path[place])
  end
  return is_hosts(value) or false
end

setmetatable(globals, {
  __index = function(_, name)
    if type(name) ~= "string" then return nil end
    local receivers = known_receivers[name] or glue.receivers_of(name)
    known_receivers[name] = receivers
    if not glue.raw_next(receivers) then return nil end
    local reader = getinfo(2, "Sl")
    local path = reader and receivers[reader.source .. ":" .. reader.currentline]
    if path and path[1] and is_api(path) then glue.refuse_name(name, reader.source) end
    return nil
  end,
})
