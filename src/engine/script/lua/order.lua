-- Replaces whatever in standard Lua depends on addresses, so that every run repeats exactly.
---@type table
local glue = ...

local error, getmetatable, rawget, select, type = error, getmetatable, rawget, select, type
local raw_next, raw_pairs, raw_tostring, format = next, pairs, tostring, string.format
local concat, move, pack, unpack, find, gsub =
  table.concat, table.move, table.pack, table.unpack, string.find, string.gsub
local sorted_keys, write = glue.sorted_keys, glue.print

local WEAK_KEYS = { __mode = "k" }

-- What `tostring` shows in place of an address.
local numbers = setmetatable({}, WEAK_KEYS)
local last_number = 0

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

---@param value any
---@param name string
---@return boolean
local function has_metamethod(value, name)
  local meta = getmetatable(value)
  return type(meta) == "table" and rawget(meta, name) and true or false
end

function pairs(subject)
  if type(subject) ~= "table" or has_metamethod(subject, "__pairs") then return raw_pairs(subject) end
  -- An empty table is common, and needs no call into Rust.
  local keys = raw_next(subject) ~= nil and sorted_keys(subject)
  local place = 0
  local function next_entry()
    while keys and place < #keys do
      place = place + 1
      -- The loop's body may have removed the entry.
      local value = rawget(subject, keys[place])
      if value ~= nil then return keys[place], value end
    end
  end
  return next_entry, subject, nil
end

-- For each table that `next` is going through: its keys in order, and the place of each key in that list.
local keys_of = setmetatable({}, WEAK_KEYS)
local places_of = setmetatable({}, WEAK_KEYS)
glue.private[keys_of] = true
glue.private[places_of] = true

---@param subject table
---@param key any It is listed even if the table lacks it.
local function list_keys(subject, key)
  local keys = sorted_keys(subject, key)
  local places = {}
  for place = 1, #keys do
    places[keys[place]] = place
  end
  keys_of[subject] = keys
  places_of[subject] = places
end

function next(subject, key)
  if raw_next(subject) == nil then return nil end
  local is_listed = key ~= nil and places_of[subject] and places_of[subject][key]
  if not is_listed then list_keys(subject, key) end
  local keys = keys_of[subject]
  local first = key == nil and 1 or places_of[subject][key] + 1
  for place = first, #keys do
    local value = rawget(subject, keys[place])
    if value ~= nil then return keys[place], value end
  end
  return nil
end

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true }

function tostring(...)
  local value = ...
  -- A stage's handle hides its metatable, which has a `__tostring`.
  if not HAS_ADDRESS[type(value)] or getmetatable(value) == false or has_metamethod(value, "__tostring") then
    return raw_tostring(...)
  end
  return type(value) .. ": " .. number_of(value)
end

local tostring_without_address = tostring
glue.tostring = tostring

function string.format(pattern, ...)
  local values = pack(...)
  -- Each "%%" is taken out first, since "%%p" is no "%p".
  if type(pattern) == "string" and find(gsub(pattern, "%%%%", ""), "%%[-%d]*p") then
    error("%p would show an address, which differs from run to run; use %s", 2)
  end
  for index = 1, values.n do
    if HAS_ADDRESS[type(values[index])] then values[index] = tostring_without_address(values[index]) end
  end
  return format(pattern, unpack(values, 1, values.n))
end

function print(...)
  local values = pack(...)
  for index = 1, select("#", ...) do
    values[index] = tostring_without_address(values[index])
  end
  write(concat(values, "\t") .. "\n")
end

local function ascending(a, b)
  return a < b
end

-- A merge sort, which keeps equal items in their order. Lua's own sort takes its pivots from the clock.
function table.sort(list, comes_before)
  if type(list) ~= "table" then error("bad argument #1 to 'sort' (table expected, got " .. type(list) .. ")", 2) end
  comes_before = comes_before or ascending
  local count = #list
  local from = table.move(list, 1, count, 1, {})
  local to = {}
  -- Each pass merges pairs of sorted runs of `width` items from `from` into `to`.
  local width = 1
  while width < count do
    for start = 1, count, 2 * width do
      local left = start
      local right = start + width
      local left_end = right - 1
      local right_end = left_end + width < count and left_end + width or count
      for place = start, right_end do
        if left <= left_end and (right > right_end or not comes_before(from[right], from[left])) then
          to[place] = from[left]
          left = left + 1
        else
          to[place] = from[right]
          right = right + 1
        end
      end
    end
    from, to = to, from
    width = 2 * width
  end
  move(from, 1, count, 1, list)
end
