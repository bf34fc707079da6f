-- A lock-on camera. W A S D walk, and Tab or the right stick's button chooses the next enemy, or none.
local character, rigs, sets = require("character"), require("rigs"), require("sets")

sets.ruins()
local explorer = sets.actor("explorer", { position = { 0, 0, 3 }, rotation = { 0, 180, 0 } })
character.control { node = explorer, speed = 2.2 }

local raptor = sets.actor("raptor")
local ring =
  scene.path { points = { { -2, 0, -1 }, { 2, 0, -2 }, { 4, 0, 3 }, { 0, 0, 7 }, { -4, 0, 3 } }, closed = true }
raptor:follow(ring, { speed = 1.5, wrap = "loop" })
raptor:play("walk", { loop = true })
local keeper = sets.actor("keeper", { position = { 5, 0, 7 }, gaze = explorer })

local lock = rigs.lock_on { target = explorer, enemy = raptor }
scene.camera {
  name = "duel",
  fov = 50,
  near = 0.1,
  rig = { lock, rigs.avoid { ignore = { raptor } } },
}

director.on("update", function()
  if input.pressed("tab") or input.pad_pressed("right_stick") then
    if lock.enemy == nil then
      lock.enemy = raptor
    elseif lock.enemy == raptor then
      lock.enemy = keeper
    else
      lock.enemy = nil
    end
  end
  explorer.gaze = lock.enemy
end)
