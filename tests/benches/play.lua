-- A long scene of dialogue in the village: skinned actors who walk, look and speak, and a new shot for each line.
local shots = require("shots")
local ACTORS, LINES = 4, 120
local FIRST_LENS, FIRST_MARK = 50, 0

scene.model { file = "village.glb" }
local cast = {}
for n = 1, ACTORS do
  local place = vec3(n == 1 and FIRST_MARK or 0, 0, 5) + quat.euler(0, 137 * n, 0) * vec3(0.8 * math.sqrt(n), 0, 0)
  cast[n] = scene.model { file = n % 2 == 1 and "keeper.glb" or "explorer.glb", position = place }
  cast[n]:look_at { 0, 0, 5 }
  cast[n]:play("idle", { loop = true })
end

director.sequence("play", function()
  for line = 1, LINES do
    local speaker = cast[1 + line % ACTORS]
    director.cut(shots.single { on = speaker, focal_length = line == 1 and FIRST_LENS or 50 })
    if line % 7 == 0 then speaker:walk_to(speaker.position + vec3(line % 2 - 0.5, 0, 0), { face = { 0, 0, 5 } }) end
    wait(director.say(speaker, "Line " .. line, { seconds = 5 }))
  end
end)
director.play("play")
