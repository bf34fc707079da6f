---@meta
-- The simulation's clock.

---@class time
---@field now number Read-only. Seconds since the first tick.
---@field dt number Read-only. The length of this tick: 1/120 s, or less where a game's frames are cut into ticks.
---@field scale number The world's speed from the next tick on; 0 freezes it. Cameras, waits and sound go on. Default `1`.
---@field world number Read-only. Seconds by the world's clock, which `scale` speeds up or slows down.
time = {}
