---@meta
-- The 32 layers, by which cameras and casts pick out nodes. `"default"` is bit 30, and `"ui_3d"` is bit 23.

---@class layers
layers = {}

---Names a layer, and returns its bit. Defining it again changes nothing.
---```lua
---layers.define("map")
---scene.sphere { layer = "map", color = "#ff4040" }
---scene.camera { layers = ~layers.mask { "map" } } -- sees all but the map's marks
---```
---@param name string
---@param bit? integer From 0 to 31; by default the lowest that is free.
---@return integer
function layers.define(name, bit) end

---The mask with those layers' bits set.
---@param names Layers
---@return integer
function layers.mask(names) end

---One layer's name, a list of names or bits, or a mask.
---@alias Layers string|(string|integer)[]|integer
