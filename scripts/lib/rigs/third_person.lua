-- An orbit that starts behind a character, eases after it, and keeps it in sight.
local measure, rigs, turntable = require("measure.native"), require("rigs.native"), require("rigs.turntable")

local PIVOT_SHARE = 0.78 -- Of the target's height, above its feet.
local PIVOT_HEIGHT = 1.4 -- Metres above a target that has no height.

---@class ThirdPersonState: Turntable, ThirdPersonStage
---@field started boolean
---@field fitted vec3|false The offset that it last gave itself. Any other is the script's, and stays.
---@field fitted_to Target|false The target that that offset suits.

---Puts the pivot at the height that suits the target, unless the script has set `offset`.
---@param self ThirdPersonState
---@param camera? Camera
local function fit(self, camera)
  if self.fitted ~= self.offset or not pcall(scene.position_of, self.target) then return end
  self.fitted_to = self.target
  local offset = vec3(0, measure.rise_to(self.target, PIVOT_SHARE, camera) or PIVOT_HEIGHT, 0)
  if offset == self.offset then return end
  self.offset, self.fitted, self.arm.offset = offset, offset, offset
end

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
    offset = { 0, PIVOT_HEIGHT, 0 },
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
  state = turntable.state { started = false, fitted = false, fitted_to = false },
  subject_offset = "offset",

  ---@param self ThirdPersonState
  ---@param given ThirdPersonOptions
  init = function(self, given)
    if not self.target then error("it needs `target`", 0) end
    turntable.init(self)
    self.arm.avoid = self.avoid
    self.fitted = given.offset == nil and self.offset
    fit(self)
  end,

  ---@param self ThirdPersonState
  changed = function(self)
    start(self)
    turntable.set_arm(self)
    self.arm.shoulder, self.arm.avoid = self.shoulder, living(self.avoid)
  end,

  ---@param self ThirdPersonState
  ---@param camera Camera
  ---@param dt number
  ---@param snap boolean
  ---@param steered boolean
  update = function(self, camera, dt, snap, steered)
    if self.fitted and (snap or (not self.resting and self.target ~= self.fitted_to)) then fit(self, camera) end
    return turntable.update(self, camera, dt, snap, steered)
  end,

  ---@param self ThirdPersonState
  ---@param camera Camera
  ---@param position vec3
  inherit = function(self, camera, position)
    start(self)
    self.arm.shoulder = self.shoulder
    turntable.inherit(self, camera, position)
  end,
})
