-- Checks of the values that the library's functions are given. All but `has` return the value or raise an error.
local expect = {}

---@param value any
---@return string
local function describe(value)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) == "table" or type(value) == "function" then return "a " .. type(value) end
  return tostring(value)
end

---Raises "NAME: expected WANTED, got VALUE" unless `is_valid`.
---@generic T
---@param is_valid any
---@param name string What was given, such as "character.control: speed".
---@param wanted string
---@param value T
---@return T
function expect.that(is_valid, name, wanted, value)
  if not is_valid then error(("%s: expected %s, got %s"):format(name, wanted, describe(value)), 0) end
  return value
end

---Whether a value is an object of the API, such as a node, that has this property.
---@param value any
---@param property string
---@return boolean
function expect.has(value, property)
  return type(value) == "userdata" and pcall(function()
    return value[property]
  end)
end

---A finite number that is not negative.
---@param name string
---@param value any
---@param default number
---@return number
function expect.amount(name, value, default)
  if value == nil then return default end
  return expect.that(type(value) == "number" and value >= 0 and value < math.huge, name, "a number from 0 up", value)
end

---@param name string
---@param value any
---@param default boolean
---@return boolean
function expect.flag(name, value, default)
  if value == nil then return default end
  return expect.that(type(value) == "boolean", name, "true or false", value)
end

---@param name string
---@param value any
---@return Camera
function expect.camera(name, value)
  return expect.that(expect.has(value, "focal_length"), name, "a camera", value)
end

---A view, by default the main one.
---@param name string
---@param value any
---@return View
function expect.view(name, value)
  if value == nil then return director.main end
  return expect.that(expect.has(value, "default_blend"), name, "a view", value)
end

return expect
