-- An orbit that starts behind a character, eases after it, and keeps it in sight.
local rigs = require("rigs.native")
local turntable = require("rigs.turntable")

local PIVOT_SHARE = 0.78 -- Of the target's height, above its feet.
local PIVOT_HEIGHT = 1.4 -- Metres above a target that has no height.

---@class ThirdPersonState: Turntable, ThirdPersonStage
---@field started boolean Whether `zero` has been taken from a target.
---@field fitted vec3|false The `offset` that it last gave itself. If the option differs, the script has set it.
---@field fitted_to Target|false The target that `fitted` was measured on.

---Puts the pivot at the height that suits the target, unless the script has set `offset`.
---@param self ThirdPersonState
---@param camera? Camera
local function fit_pivot(self, camera)
  if self.fitted ~= self.offset or not pcall(scene.position_of, self.target) then return end
  self.fitted_to = self.target
  local offset = vec3(0, scene.height_at(self.target, PIVOT_SHARE, camera) or PIVOT_HEIGHT, 0)
  if offset == self.offset then return end
  self.offset = offset
  self.fitted = offset
  self.arm.offset = offset
end

---Makes `azimuth` count from behind the target, the first time that the stage is used with one.
---@param self ThirdPersonState
local function start_behind_target(self)
  if self.started or not pcall(scene.position_of, self.target) then return end
  self.started = true
  self.zero = turntable.behind(self.target)
end

---Removes destroyed nodes from `ignore`, since the arm would refuse them.
---@param avoid ArmAvoid
---@return ArmAvoid
local function without_destroyed_nodes(avoid)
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
    fit_pivot(self)
  end,

  ---@param self ThirdPersonState
  changed = function(self)
    start_behind_target(self)
    turntable.set_arm(self)
    self.arm.shoulder = self.shoulder
    self.arm.avoid = without_destroyed_nodes(self.avoid)
  end,

  ---@param self ThirdPersonState
  ---@param camera Camera
  ---@param dt number
  ---@param snap boolean
  ---@param steered boolean
  update = function(self, camera, dt, snap, steered)
    if self.fitted then
      -- Writing `target` ends the rest, so a resting stage need not compare.
      local has_new_target = not self.resting and self.target ~= self.fitted_to
      if snap or has_new_target then fit_pivot(self, camera) end
    end
    return turntable.update(self, camera, dt, snap, steered)
  end,

  ---@param self ThirdPersonState
  ---@param camera Camera
  ---@param position vec3
  inherit = function(self, camera, position)
    start_behind_target(self)
    self.arm.shoulder = self.shoulder
    turntable.inherit(self, camera, position)
  end,
})
