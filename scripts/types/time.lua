---@meta
-- The simulation's clock.

---@class time
---@field now number Read-only. Seconds since the first tick.
---@field dt number Read-only. The length of a tick: 1/120 s.
time = {}
