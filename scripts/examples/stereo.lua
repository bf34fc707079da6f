-- Side-by-side stereo. The two eyes stay parallel, and each has an off-axis projection,
-- so that their pictures agree at the screen's distance and never differ in height.
local sets = require("sets")

local APART = 0.065 -- Metres between the eyes.
local SCREEN = 3.6 -- Metres to the screen.
local FOV = 45

sets.ruins()
local raptor = sets.actor("raptor", { rotation = { 0, -25, 0 } })
local head = scene.empty { name = "head", aim = raptor, aim_offset = { 0, 0.9, 0 } }

---@param view View
---@param side number -1 for the left eye, 1 for the right.
local function eye(view, side)
  local offset = side * APART / 2
  local camera = scene.camera { name = side < 0 and "left" or "right", parent = head, position = { offset, 0, 0 } }
  view.rect = { (side + 1) / 4, 0, 0.5, 1 }
  view.camera = camera

  director.on("update", function()
    local near = camera.near
    local top = near * math.tan(math.rad(FOV / 2))
    local half_width = top * camera.aspect
    local shift = -offset * near / SCREEN
    camera.projection = mat4.frustum(shift - half_width, shift + half_width, -top, top, near, camera.far)
  end)
end

eye(director.main, -1)
eye(director.view { name = "right" }, 1)

director.on("update", function()
  head.position = vec3(0, 1, SCREEN):rotate_around({ 0, 0, 0 }, { 0, 1, 0 }, 25 * math.sin(0.4 * time.now))
end)
