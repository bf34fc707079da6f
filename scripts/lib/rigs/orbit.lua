-- A camera that circles its target while a mouse button is held. With no target it circles the origin.
local rigs = require("rigs.native")
local turntable = require("rigs.turntable")

return rigs.define("orbit", {
  options = turntable.options {},
  state = turntable.state {},
  subject_offset = "offset",

  ---@param self Turntable
  init = function(self)
    self.target = self.target or vec3(0, 0, 0)
    turntable.init(self)
  end,

  changed = turntable.set_arm,
  update = turntable.update,
  inherit = turntable.inherit,
})
