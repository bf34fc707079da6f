---@meta
-- JSON files inside the script's folder, and nowhere else.

---@class storage
storage = {}

---Writes a table as JSON, making folders as needed. What it replaces stays beside it as a numbered copy, such as
---`take.1.json`. It causes no reload, and reaches the disk only under `run` and `trace`.
---@param file string
---@param data table
function storage.save(file, data) end

---The table in a file, or nil if there is no such file.
---```lua
---local settings = storage.load("settings.json") or { fov = 50 }
---scene.camera { fov = settings.fov }
---```
---@param file string
---@return table?
function storage.load(file) end
