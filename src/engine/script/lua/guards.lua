-- Makes the standard library's own loops count against the budget, which otherwise sees only Lua instructions.
-- It also takes from scripts what would let the garbage collector change a run.
---@type table
local glue = ...

local charge, error, pcall, rawget, type = glue.charge, error, pcall, rawget, type
local collect, raw_load, raw_setmetatable = collectgarbage, load, setmetatable
local insert, move, remove, concat, rep = table.insert, table.move, table.remove, table.concat, string.rep
local select, tonumber = select, tonumber

-- Costs, in Lua instructions.
local LOAD_COST = 500
local LOAD_COST_PER_BYTE = 10
local COST_PER_REPEAT = 1 / 2
local COST_PER_CONCATENATED_ITEM = 4
local COST_PER_SCANNED_BYTE = 1 / 4
-- A loop over no more items than this is not charged for, since charging would cost more than the loop.
local FREE_ITEMS = 100

function setmetatable(subject, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then
    error("__gc is not allowed: it would run at a different time in each run", 2)
  end
  return raw_setmetatable(subject, meta)
end

function load(chunk, name, _, ...)
  local bytes = type(chunk) == "string" and #chunk or 0
  charge(LOAD_COST + LOAD_COST_PER_BYTE * bytes)
  -- The brackets keep the name from being taken for one of the script's files. The mode "t" refuses bytecode.
  local chunk_name = "=[" .. (type(name) == "string" and name or "load") .. "]"
  return raw_load(chunk, chunk_name, "t", ...)
end

-- A script cannot stop or tune the collector.
function collectgarbage(option)
  if option == "count" then return collect("count") end
  if option == "isrunning" then return true end
  return collect()
end

-- One instruction can copy a long string. That makes garbage, so each collection is charged for by the heap's size.
-- This table is garbage at once, so its finalizer runs in the next collection.
local function watch_collections()
  raw_setmetatable({}, {
    __gc = function()
      pcall(glue.charge_heap)
      watch_collections()
    end,
  })
end
watch_collections()

---`last - first`, as a float so that it cannot overflow. What is no number counts as 0.
---@param first any
---@param last any
---@return number
local function span(first, last)
  return (tonumber(last) or 0) + 0.0 - (tonumber(first) or 0)
end

function string.rep(text, count, ...)
  local repeats = span(0, count)
  if repeats > FREE_ITEMS then charge(repeats * COST_PER_REPEAT) end
  return rep(text, count, ...)
end

function table.insert(list, ...)
  local has_position = select("#", ...) > 1
  local moved = has_position and span(..., #list) or 0
  if moved > FREE_ITEMS then charge(moved) end
  return insert(list, ...)
end

function table.remove(list, ...)
  local position = ...
  local moved = position and span(position, #list) or 0
  if moved > FREE_ITEMS then charge(moved) end
  return remove(list, ...)
end

function table.move(from, first, last, ...)
  local moved = span(first, last)
  if moved > FREE_ITEMS then charge(moved) end
  return move(from, first, last, ...)
end

function table.concat(list, separator, first, last)
  if type(list) == "table" then charge(COST_PER_CONCATENATED_ITEM * span(first, last or #list)) end
  return concat(list, separator, first, last)
end

for _, name in ipairs { "len", "offset" } do
  local scan = utf8[name]
  utf8[name] = function(text, ...)
    if type(text) == "string" and #text > FREE_ITEMS then charge(#text * COST_PER_SCANNED_BYTE) end
    return scan(text, ...)
  end
end

for _, name in ipairs { "find", "match", "gmatch", "gsub" } do
  local search = string[name]
  string[name] = function(text, pattern, ...)
    glue.charge_pattern(name, text, pattern, ...)
    return search(text, pattern, ...)
  end
end
