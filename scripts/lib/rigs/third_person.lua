-- An orbit that starts behind a character, eases after it, and keeps it in sight.
local rigs, turntable = require("rigs.native"), require("rigs.turntable")

---@class ThirdPersonState: Turntable, ThirdPersonStage
---@field zero number|false The way that was behind the target in the first tick, which `azimuth` counts from.

return rigs.define("third_person", {
  options = turntable.options {
    offset = { 0, 1.4, 0 },
    distance = 2,
    min_distance = 1,
    max_distance = 5,
    min_elevation = -60,
    max_elevation = 60,
    button = false,
    damping = 0.4,
    shoulder = 0,
    avoid = true,
  },
  state = { idle = 0, arm = false, told = {}, zero = false },
  subject_offset = "offset",

  ---@param self ThirdPersonState
  init = function(self)
    if not self.target then error("it needs `target`", 0) end
    turntable.init(self)
  end,

  ---@param self ThirdPersonState
  ---@param camera Camera
  ---@param dt number
  ---@param snap boolean
  update = function(self, camera, dt, snap)
    local zero = self.zero
    if not zero then
      zero = turntable.behind(self.target)
      self.zero = zero
    end
    turntable.steer(self, camera, dt, zero)
    turntable.place(self, camera, snap, zero, self.shoulder, self.avoid)
  end,

  ---@param self ThirdPersonState
  ---@param _ Camera
  ---@param position vec3
  inherit = function(self, _, position)
    self.zero = self.zero or turntable.behind(self.target)
    turntable.face(self, position, self.zero --[[@as number]])
  end,
})
