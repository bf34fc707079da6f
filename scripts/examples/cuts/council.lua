-- Written by `shotcaller cover`. Change it freely: an entry with `locked = true` outlasts the next run.
local shots = require("shots")
local keeper = scene.find("keeper")
local explorer = scene.find("explorer")
local raptor = scene.find("raptor")

local wide = shots.group {
  name = "wide",
  on = { keeper, explorer, raptor },
  fill = 0.7,
  azimuth = -15,
  focal_length = 35,
}
local explorer_medium = shots.single { name = "explorer medium", on = explorer, azimuth = -35, screen = { 0.4, 0.66 } }
local keeper_medium = shots.single { name = "keeper medium", on = keeper, azimuth = 35, screen = { 0.6, 0.66 } }
local explorer_and_keeper = shots.two { name = "explorer and keeper", left = explorer, right = keeper }
local raptor_over_keeper = shots.over_shoulder {
  name = "raptor over keeper",
  on = raptor,
  from = keeper,
  side = "left",
  size = 0.7,
}
local explorer_close = shots.single {
  name = "explorer close",
  on = explorer,
  size = 0.3,
  azimuth = 15,
  screen = { 0.4, 0.6 },
}
local keeper_close = shots.single {
  name = "keeper close",
  on = keeper,
  size = "close_up",
  azimuth = -25,
  screen = { 0.4, 0.6 },
}
local raptor_close = shots.single {
  name = "raptor close",
  on = raptor,
  size = 0.45,
  azimuth = 5,
  screen = { 0.4, 0.6 },
  focal_length = 85,
}

director.edit("council", {
  { at = 0, camera = wide },
  -- keeper: It cannot stay in the village.
  { at_end = "stay", offset = -0.5, camera = explorer_medium },
  -- explorer: It has nowhere else to go.
  -- keeper: It has eaten two nets, a sail, and most of the harbour master's hat.
  { at = "nets", camera = keeper_medium },
  { at_end = "nets", offset = -2.03, camera = explorer_medium },
  -- explorer: It's still growing.
  { at_end = "growing", camera = explorer_and_keeper },
  -- raptor: I can hear you, you know.
  { at_end = "hear", offset = -0.5, camera = raptor_over_keeper },
  -- keeper: It talks?
  -- raptor: I can also keep the gulls off your fish, from dawn until the boats are in.
  -- explorer: That seems a fair offer.
  { at = "fair", camera = explorer_close },
  -- keeper: And no more hats?
  { at = "hats", camera = keeper_close },
  -- raptor: Only small ones.
  { at = "small", camera = raptor_close },
})
