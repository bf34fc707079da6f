-- A free camera: W A S D move it, E and Q lift and lower it, Shift hurries it, and the mouse turns it.
local rigs = require("rigs.native")

---@class FlyState: FlyStage
---@field velocity vec3

---@param positive Key
---@param negative Key
---@return number
local function axis(positive, negative)
  return (input.down(positive) and 1 or 0) - (input.down(negative) and 1 or 0)
end

return rigs.define("fly", {
  options = { speed = 5, boost = 4, sensitivity = 0.2, button = false, damping = 0 },
  state = { velocity = vec3(0, 0, 0) },

  ---@param self FlyState
  ---@param camera Camera
  ---@param dt number
  ---@param snap boolean
  update = function(self, camera, dt, snap)
    local moved = input.mouse_delta()
    if
      (moved.x ~= 0 or moved.y ~= 0)
      and (
        not self.button or input.mouse_down(self.button --[[@as MouseButton]])
      )
    then
      local pitch, yaw = camera.world_rotation:to_euler()
      pitch = math.clamp(pitch - moved.y * self.sensitivity, -89, 89)
      camera.world_rotation = quat.euler(pitch, yaw - moved.x * self.sensitivity, 0)
    end

    local way = camera.world_rotation * vec3(axis("d", "a"), 0, axis("s", "w")) + vec3(0, axis("e", "q"), 0)
    local wanted = way:normalized() * self.speed * (input.down("shift") and self.boost or 1)
    self.velocity = snap and wanted or math.damp(self.velocity, wanted, self.damping, dt)
    camera.world_position = camera.world_position + self.velocity * dt
  end,
})
