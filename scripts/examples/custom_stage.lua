-- A rig stage of your own, in ten lines: the camera circles its target.
-- Edit `speed` or `radius` and save. The angle is state, so the camera carries on from where it is.
local rigs, sets = require("rigs"), require("sets")

local circle = rigs.define("circle", {
  options = { radius = 5, height = 1, speed = 20 },
  state = { angle = 0 },
  update = function(self, camera, dt)
    self.angle = self.angle + self.speed * dt
    local arm = quat.euler(0, self.angle, 0) * vec3(0, self.height, self.radius)
    camera.world_position = scene.position_of(self.target) + arm
    camera:look_at(self.target)
  end,
})

sets.ruins()
local raptor = sets.actor("raptor", { rotation = { 0, -35, 0 } })
scene.camera { fov = 45, rig = { circle { target = raptor:find("hips"), radius = 3.4, height = 0.3 } } }
