-- An orbit that starts behind a character, eases after it, and keeps it in sight.
local rigs, turntable = require("rigs.native"), require("rigs.turntable")

---@class ThirdPersonState: Turntable, ThirdPersonStage
---@field started boolean

---Its azimuth counts from the way that is behind the target when the stage is first used with one.
---@param self ThirdPersonState
local function start(self)
  if not self.started and pcall(scene.position_of, self.target) then
    self.started, self.zero = true, turntable.behind(self.target)
  end
end

---A table of options still names what has been destroyed since, which no stage takes.
---@param avoid ArmAvoid
---@return ArmAvoid
local function living(avoid)
  local ignore = type(avoid) == "table" and avoid.ignore or {}
  for index = #ignore, 1, -1 do
    if ignore[index].destroyed then table.remove(ignore, index) end
  end
  return avoid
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
  state = turntable.state { started = false },
  subject_offset = "offset",

  ---@param self ThirdPersonState
  init = function(self)
    if not self.target then error("it needs `target`", 0) end
    turntable.init(self)
    self.arm.avoid = self.avoid
  end,

  ---@param self ThirdPersonState
  changed = function(self)
    start(self)
    turntable.set_arm(self)
    self.arm.shoulder, self.arm.avoid = self.shoulder, living(self.avoid)
  end,

  update = turntable.update,

  ---@param self ThirdPersonState
  ---@param camera Camera
  ---@param position vec3
  inherit = function(self, camera, position)
    start(self)
    self.arm.shoulder = self.shoulder
    turntable.inherit(self, camera, position)
  end,
})
