---@meta
-- Marks in the scene that last for one tick, for finding out what a script is doing. `render` needs `--gizmos` to
-- draw them. They are yellow unless given a colour.

---@class gizmo
gizmo = {}

---A line between two targets.
---@param from Target
---@param to Target
---@param color? Color
function gizmo.line(from, to, color) end

---A dot.
---@param at Target
---@param color? Color
function gizmo.point(at, color) end

---Text beside a point.
---@param at Target
---@param text string|number
---@param color? Color
function gizmo.label(at, text, color) end
