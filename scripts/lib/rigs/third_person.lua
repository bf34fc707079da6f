-- An orbit that starts behind a character, eases after it, and keeps it in sight.
local rigs, turntable = require("rigs.native"), require("rigs.turntable")

---@class ThirdPersonState: Turntable, ThirdPersonStage
---@field started boolean

---Its azimuth counts from the way that is behind the target when the stage is first used.
---@param self ThirdPersonState
local function start(self)
  if not self.started then
    self.started, self.zero = true, turntable.behind(self.target)
  end
end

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
  state = { idle = 0, zero = 0, started = false, arm = false },
  subject_offset = "offset",

  ---@param self ThirdPersonState
  init = function(self)
    if not self.target then error("it needs `target`", 0) end
    turntable.init(self)
  end,

  ---@param self ThirdPersonState
  changed = function(self)
    start(self)
    turntable.set_arm(self)
    self.arm.shoulder, self.arm.avoid = self.shoulder, self.avoid
  end,

  update = turntable.update,

  ---@param self ThirdPersonState
  ---@param camera Camera
  ---@param position vec3
  inherit = function(self, camera, position)
    start(self)
    turntable.inherit(self, camera, position)
  end,
})
