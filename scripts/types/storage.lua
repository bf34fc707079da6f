---@meta
-- JSON files inside the script's folder, and nowhere else.

---@class storage
storage = {}

---Writes a table as JSON, making folders as needed. The file's version from before this run stays beside it as a
---numbered copy, such as `take.1.json`, with at most nine older ones. It causes no reload. It reaches the disk only
---under `run`, `trace` and `serve`, and not in the replay of a recording.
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
