-- Aperture, shutter and ISO. With `hdr` they set the picture's brightness, and each stop doubles or halves it.
-- The aperture also sets the depth of field: open it, and shorten the shutter to keep the same exposure.
local sets, shots = require("sets"), require("shots")

sets.ruins()
local environment = scene.environment { hdr = true, tone_map = "aces" }
local explorer = sets.actor("explorer", { rotation = { 0, -10, 0 } })

local camera = shots.single {
  name = "portrait",
  on = explorer,
  size = "medium",
  azimuth = 20,
  screen = { 0.6, 0.66 },
  depth_of_field = true,
  aperture = 2.8,
  shutter = 1 / 4000,
}

director.on("gui", function()
  ui.panel({ title = "Exposure" }, function()
    camera.aperture = ui.slider("Aperture", camera.aperture, 1.4, 16)
    camera.shutter = 1 / ui.slider("Shutter (1/s)", 1 / camera.shutter, 60, 8000)
    camera.iso = ui.slider("ISO", camera.iso, 25, 800)
    ui.label(("EV %.1f"):format(camera.ev))
    camera.lock_exposure = ui.checkbox("Lock the brightness", camera.lock_exposure)
    environment.tone_map = ui.choice("Tone map", environment.tone_map, { "aces", "none" })
  end)
end)
