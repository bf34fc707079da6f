-- The built-in demo: walk the raptor through the ruins, and blend among six cameras by key or by button.
-- The set, the cast and the film come from showreel.lua.
local character, rigs = require("character"), require("rigs")
local raptor = require("showreel").raptor

character.control { node = raptor, speed = 2, run_speed = 5.5, radius = 0.8 }
local CHEST = { 0, 0.9, 0 }

---Keeps a camera out of walls. One that they squeeze ends up above the raptor's head, and not inside it.
---@return AvoidStage
local function avoid()
  return rigs.avoid { offset = { 0, 0.55, 0 } }
end

local behind = rigs.third_person {
  target = raptor,
  offset = { 0, 1.4, 0 },
  distance = 4.6,
  max_distance = 9,
  azimuth = 132,
  elevation = 4,
  button = "left",
}
local orbit = rigs.orbit {
  target = raptor,
  offset = CHEST,
  distance = 13,
  min_distance = 3,
  max_distance = 30,
  azimuth = 60,
  elevation = 35,
  min_elevation = 5,
  button = "left",
  damping = 0.8,
}
local close = rigs.orbit {
  target = raptor,
  offset = { 0, 0.95, 0.1 },
  distance = 3.2,
  min_distance = 1.5,
  max_distance = 5,
  elevation = 3,
  min_elevation = -10,
  button = "left",
  damping = 0.2,
}

-- In the order of their keys. The view starts on the first.
local cameras = {
  scene.camera { name = "Third person", fov = 50, near = 0.1, rig = { behind } },
  scene.camera { name = "Orbit", fov = 45, near = 0.1, rig = { orbit, avoid() } },
  scene.camera {
    name = "Hand-held",
    focal_length = 32,
    near = 0.1,
    aim = raptor,
    aim_offset = CHEST,
    aim_damping = 0.6,
    rig = {
      rigs.follow { target = raptor, offset = { 3.4, 0.7, -0.6 }, damping = 1.2 },
      rigs.handheld {},
      avoid(),
    },
  },
  scene.camera {
    name = "Portrait",
    focal_length = 50,
    near = 0.1,
    depth_of_field = true,
    aperture = 2,
    focus = raptor.eyes,
    rig = { close, avoid() },
  },
  scene.camera {
    name = "Watchtower",
    position = { -11, 13, -21 },
    rig = {
      rigs.compose { target = raptor, offset = CHEST, dead_zone = { 0.2, 0.15 }, damping = 1 },
      rigs.dolly_zoom { target = raptor, height = 10 },
    },
  },
  scene.camera {
    name = "Map",
    orthographic = true,
    ortho_size = 12,
    aim = raptor,
    rig = { rigs.follow { target = raptor, offset = { 10, 26, 14 }, damping = 1 } },
  },
}

local settings = { blend = 1.2, mouse_look = false }

---Mouse look grabs the pointer and turns the view with no button held.
---@param on boolean
local function set_mouse_look(on)
  if on == settings.mouse_look then return end
  settings.mouse_look = on
  input.grab(on)
  for _, stage in ipairs { behind, orbit, close } do
    stage.button = not on and "left"
  end
end

---@param camera Camera
local function go_to(camera)
  if camera.name == "Portrait" and not camera.live then
    close.azimuth = math.deg(math.atan(raptor.forward.x, raptor.forward.z)) - 28 -- A three-quarter view of its face.
  end
  director.blend(camera, settings.blend, { arc = "cylindrical" })
end

local function camera_switch()
  for number, camera in ipairs(cameras) do
    local live = camera == director.main.camera
    local label = (live and "•  %d  %s  •" or "%d  %s"):format(number, camera.name)
    if ui.button(label, { id = camera.name }) or input.pressed(tostring(number)) then go_to(camera) end
  end
  settings.blend = ui.slider("Blend", settings.blend, 0, 3)
  if ui.button("Play the showreel") or input.pressed("enter") then
    set_mouse_look(false)
    director.play("showreel")
  end
end

local function hint()
  ui.panel({ anchor = "bottom_right" }, function()
    ui.label("W A S D to walk, Shift to run")
    ui.label(settings.mouse_look and "Esc frees the mouse" or "Drag to look, or M for mouse look")
    ui.label("Scroll to zoom, F1 for help")
  end)
end

director.on("gui", function()
  if director.playing then
    if ui.button("Skip") or input.pressed("escape") then director.skip() end
    return
  end
  if input.pressed("m") then set_mouse_look(not settings.mouse_look) end
  if input.pressed("escape") then set_mouse_look(false) end
  ui.panel({ title = "Camera Switch" }, camera_switch)
  hint()
end)
