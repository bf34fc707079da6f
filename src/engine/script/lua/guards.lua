-- Makes the standard library's own loops count against the budget, which otherwise sees only Lua instructions.
---@type table
local glue = ...

local charge, error, pcall, rawget, type = glue.charge, error, pcall, rawget, type
local collect, raw_load, raw_setmetatable = collectgarbage, load, setmetatable
local insert, move, remove, concat, rep = table.insert, table.move, table.remove, table.concat, string.rep
local select, tonumber = select, tonumber

function setmetatable(subject, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then
    error("__gc is not allowed: it would run at a different time in each run", 2)
  end
  return raw_setmetatable(subject, meta)
end

function load(chunk, name, _, ...)
  charge(500 + (type(chunk) == "string" and 10 * #chunk or 0))
  return raw_load(chunk, "=[" .. (type(name) == "string" and name or "load") .. "]", "t", ...)
end

function collectgarbage(option)
  if option == "count" then return collect("count") end
  return option == "isrunning" or collect()
end

-- One instruction can copy a long string. That makes garbage, so each collection is charged for by the heap's size.
local function watch_collections()
  raw_setmetatable({}, {
    __gc = function()
      pcall(glue.charge_heap)
      watch_collections()
    end,
  })
end
watch_collections()

local function span(first, last)
  return (tonumber(last) or 0) + 0.0 - (tonumber(first) or 0)
end

function string.rep(text, count, ...)
  if span(0, count) > 100 then charge(span(0, count) / 2) end
  return rep(text, count, ...)
end

function table.insert(list, ...)
  if select("#", ...) > 1 and span(..., #list) > 100 then charge(span(..., #list)) end
  return insert(list, ...)
end

function table.remove(list, ...)
  if ... and span(..., #list) > 100 then charge(span(..., #list)) end
  return remove(list, ...)
end

function table.move(from, first, last, ...)
  if span(first, last) > 100 then charge(span(first, last)) end
  return move(from, first, last, ...)
end

function table.concat(list, separator, first, last)
  if type(list) == "table" then charge(4 * span(first, last or #list)) end
  return concat(list, separator, first, last)
end

for _, name in ipairs { "len", "offset" } do
  local scan = utf8[name]
  utf8[name] = function(text, ...)
    if type(text) == "string" and #text > 100 then charge(#text / 4) end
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
