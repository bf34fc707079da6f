-- luacheck: read globals FUNCTIONS FIELDS
local rigs, shots = require("rigs"), require("shots")
local modules = { rigs = rigs, shots = shots }

local hero = scene.model { file = "hero.glb" }
local box = scene.box { position = { 3, 0, 0 } }
local road = scene.path { points = { { 0, 0, 0 }, { 4, 1, -6 }, { 0, 0, -14 } } }
local stages = {
  rigs.follow { target = hero, damping = 1 },
  rigs.track { target = hero, path = road },
  rigs.group { targets = { box } },
  rigs.compose { target = box },
  rigs.avoid {},
  rigs.dolly_zoom { target = hero },
  rigs.handheld {},
}
local things = {
  hero,
  hero:find("head"),
  box,
  road,
  scene.capsule {},
  scene.light {},
  scene.camera { rig = stages },
  scene.camera { aim = hero, aim_damping = 1, depth_of_field = true },
  shots.single { on = hero },
  shots.two { left = hero, right = box },
  shots.over_shoulder { on = hero, from = box },
  shots.group { on = { hero, box } },
  box:follow(road, { bank = 1, ease_in = 1 }),
  hero:play("walk", { fade = 1 }),
  director.main,
  director.view {},
  scene.texture {},
  scene.environment {},
  vec3(0, 0, 0),
  vec3(1e11, -1e11, 1e-300),
  quat.euler(90, 0, 0),
  mat4.scale(0),
  table.unpack(stages),
}
local numbers = { 0, 1, -1, 2, 0.5, 90, 179.99, 1e-9, 1e-300, 1e8, 1e12, -1e12, 1e300, math.huge, 0 / 0 }
numbers[#numbers + 1], numbers[#numbers + 2] = math.maxinteger, math.mininteger
local words = { "", "walk", "loop", "points", "linear", "spherical", "#ff0000", "zoom", "\255", "../x", "hero.glb" }

local function pick(list)
  return list[math.random(#list)]
end

local function any(depth)
  local kind = math.random(depth > 1 and 7 or 12)
  if kind <= 3 then return pick(numbers) end
  if kind <= 5 then return pick(things) end
  if kind == 6 then return pick(words) end
  if kind == 7 then return pick { true, false, math.abs, {} } end
  local made = {}
  for index = 1, math.random(kind == 8 and 2 or 4) do
    made[kind == 8 and pick(FIELDS) or index] = kind > 9 and pick(numbers) or any(depth + 1)
  end
  return made
end

local function call(name, ...)
  local space, mark, last = name:match("^([%w_]*)([.:]?)([%w_]*)$")
  if last == "destroy" and math.random(20) > 1 then error("spared") end
  if mark == ":" then
    local thing = pick(things)
    return thing[last](thing, ...)
  end
  local holder = modules[space] or _G[space]
  return (mark == "." and holder[last] or holder)(...)
end

local function attempt()
  local kind = math.random(4)
  if kind == 1 then
    local made =
      call(pick(FUNCTIONS), table.unpack({ any(0), any(0), any(0), any(0), any(0), any(0) }, 1, math.random(6)))
    things[#things + 1] = type(made) == "userdata" and made or nil
  elseif kind == 2 then
    director.tween(pick(things), { [pick(FIELDS)] = any(0) }, 0.1, pick { "back_in_out", "linear" })
  else
    local thing, field = pick(things), pick(FIELDS)
    tostring(thing[field])
    thing[field] = any(0)
  end
end

director.on("gui", function()
  for _ = 1, 300 do
    if pcall(attempt) then print("accepted") end
  end
end)
