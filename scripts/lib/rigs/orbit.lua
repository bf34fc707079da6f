-- A camera that circles its target while a mouse button is held. With no target it circles the origin.
local rigs, turntable = require("rigs.native"), require("rigs.turntable")

return rigs.define("orbit", {
  options = turntable.options {},
  state = { idle = 0, arm = false, told = {} },
  subject_offset = "offset",

  ---@param self Turntable
  init = function(self)
    self.target = self.target or vec3(0, 0, 0)
    turntable.init(self)
  end,

  ---@param self Turntable
  ---@param camera Camera
  ---@param dt number
  ---@param snap boolean
  update = function(self, camera, dt, snap)
    turntable.steer(self, camera, dt, 0)
    turntable.place(self, camera, snap, 0, 0, false)
  end,

  ---@param self Turntable
  ---@param _ Camera
  ---@param position vec3
  inherit = function(self, _, position)
    turntable.face(self, position, 0)
  end,
})
