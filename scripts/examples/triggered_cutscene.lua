-- A cutscene begun from play, when the keeper and the explorer (W A S D) meet. Space skips it.
-- Skipped or not, he hands over the lantern, and play goes on with the player's camera.
local character, rigs, sets, shots = require("character"), require("rigs"), require("sets"), require("shots")

sets.village()
local explorer = sets.actor("explorer", { position = { 0, 0, 6 }, rotation = { 0, 180, 0 } })
local keeper = sets.actor("keeper")
local lantern = sets.actor(
  "lantern",
  { parent = keeper:find("hand_R"), position = { 0, 0, 0.06 }, rotation = { 75, 0, 0 }, solid = false }
)

character.control { node = explorer, speed = 3 }
scene.camera {
  name = "play",
  rig = { rigs.third_person { target = explorer, distance = 3.5, elevation = 8, shoulder = 0.9, button = "right" } },
}
local both = shots.two { name = "both", left = explorer, right = keeper, focal_length = 35 }
local close = shots.single { name = "close", on = keeper, size = "medium", azimuth = 35 }

keeper:play("walk", { loop = true })
local stroll = keeper:follow(
  scene.path { points = { { 2.5, 0, -0.5 }, { 0.8, 0, 2.5 }, { 0.3, 0, 5 }, { 4, 0, 4 } }, closed = true },
  { speed = 1.5, wrap = "loop" }
)

director.sequence("gift", function()
  stroll:cancel()
  keeper.aim = explorer
  keeper.aim_level = true
  keeper.aim_damping = 1
  keeper:play("talk", { loop = true, fade = 0.3 })
  wait(director.letterbox(2.2, 1.5), director.blend(both, 1.5, { arc = "cylindrical" }))
  wait(director.subtitle("Off to the ruins, are you?", 2))

  director.cut(close)
  wait(director.subtitle("Then you had better take this.", 2))
  lantern.parent = explorer:find("hand_R")
  keeper:play("idle", { loop = true, fade = 0.3 })
  wait(director.letterbox(nil, 1.5), director.release(1.5))
end)

director.on("update", function()
  if director.playing then
    if input.pressed("space") then director.skip() end
  elseif not stroll.done and explorer.position:distance(keeper.position) < 1.8 then
    director.play("gift")
  end
end)
