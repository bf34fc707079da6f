-- Replaces whatever in standard Lua depends on addresses, so that every run repeats exactly.
---@type table
local glue = ...

local error, getmetatable, rawget, select, type = error, getmetatable, rawget, select, type
local raw_next, raw_pairs, raw_tostring, format = next, pairs, tostring, string.format
local concat, move, pack, unpack, find, gsub =
  table.concat, table.move, table.pack, table.unpack, string.find, string.gsub
local sorted_keys, write = glue.sorted_keys, glue.print

local WEAK_KEYS = { __mode = "k" }

local numbers, last_number = setmetatable({}, WEAK_KEYS), 0

---Gives each value a number, in the order that they are first asked about.
---@param value any
---@return integer
local function number_of(value)
  if not numbers[value] then
    last_number = last_number + 1
    numbers[value] = last_number
  end
  return numbers[value]
end

function pairs(subject)
  local meta = getmetatable(subject)
  if type(subject) ~= "table" or (type(meta) == "table" and rawget(meta, "__pairs")) then return raw_pairs(subject) end
  local keys, place = raw_next(subject) ~= nil and sorted_keys(subject) or subject, 0
  return function()
    while keys ~= subject and place < #keys do
      place = place + 1
      local value = rawget(subject, keys[place])
      if value ~= nil then return keys[place], value end
    end
  end,
    subject,
    nil
end

-- For each table that `next` is walking: each key's place, and under `walks` itself the keys in order.
local walks = setmetatable({}, WEAK_KEYS)
glue.private[walks] = true

function next(subject, key)
  if raw_next(subject) == nil then return nil end
  local walk = key ~= nil and walks[subject]
  if not (walk and walk[key]) then
    walk = {}
    local keys = sorted_keys(subject, key)
    for place = 1, #keys do
      walk[keys[place]] = place
    end
    walk[walks], walks[subject] = keys, walk
  end
  local keys = walk[walks]
  for place = key == nil and 1 or walk[key] + 1, #keys do
    local value = rawget(subject, keys[place])
    if value ~= nil then return keys[place], value end
  end
  return nil
end

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true }

function tostring(...)
  local value = ...
  local meta = getmetatable(value)
  if not HAS_ADDRESS[type(value)] or meta == false or (type(meta) == "table" and rawget(meta, "__tostring")) then
    return raw_tostring(...)
  end
  return type(value) .. ": " .. number_of(value)
end

local plain_tostring = tostring

function string.format(pattern, ...)
  local values = pack(...)
  if type(pattern) == "string" and find(gsub(pattern, "%%%%", ""), "%%[-%d]*p") then
    error("%p would show an address, which differs from run to run; use %s", 2)
  end
  for index = 1, values.n do
    if HAS_ADDRESS[type(values[index])] then values[index] = plain_tostring(values[index]) end
  end
  return format(pattern, unpack(values, 1, values.n))
end

function print(...)
  local values = pack(...)
  for index = 1, select("#", ...) do
    values[index] = plain_tostring(values[index])
  end
  write(concat(values, "\t") .. "\n")
end

local function ascending(a, b)
  return a < b
end

---A merge sort, which keeps equal items in their order.
function table.sort(list, before)
  if type(list) ~= "table" then error("bad argument #1 to 'sort' (table expected, got " .. type(list) .. ")", 2) end
  before = before or ascending
  local count, width = #list, 1
  local from, to = table.move(list, 1, count, 1, {}), {}
  while width < count do
    for start = 1, count, 2 * width do
      local left, right = start, start + width
      local middle, last = right - 1, right + width - 1 < count and right + width - 1 or count
      for place = start, last do
        if left <= middle and (right > last or not before(from[right], from[left])) then
          to[place], left = from[left], left + 1
        else
          to[place], right = from[right], right + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  move(from, 1, count, 1, list)
end
