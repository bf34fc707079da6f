-- A character that W A S D or a stick turn and move relative to the view, with its idle, walk and run clips.
local body, keys = require("character.body"), require("character.keys")
local expect, options = require("expect"), require("options")
local measure = require("measure.native")

local character = {}

local NAME = "character.control"
local UP, STILL = vec3(0, 1, 0), vec3(0, 0, 0)
local GAITS = { "idle", "walk", "run" }
local FADE = 0.2 -- Seconds from one clip to the next.
local START_TIME = 0.25 -- The damping of its velocity.

---@class CharacterMotion
---@field velocity vec3
---@field fall number
---@field heading number|false The yaw that it is still turning to.
---@field clip Clip|false The clip that it last played,
---@field clip_name string|integer|false and what that is called.
---@field away boolean Whether it left the node alone in the last tick.
---@field held HeldKeys|false
---@field latch Latch|false

---@class ClipPlayer
---@field model Model
---@field clips table<Gait, string|integer>
---@field speeds table<Gait, number> The ground speeds that the clips were made for.

---The clip for each gait that has one. A model with no run clip hurries its walk.
---@param node Node
---@param given table<Gait, string|integer>|false|nil
---@return table<Gait, string|integer>
local function choose_clips(node, given)
  if given == false then return {} end
  local is_model = expect.has(node, "clips")
  expect.that(is_model or given == nil, NAME .. ": node", "a model, since `clips` is given", node)
  options.check(NAME .. ": clips", given, GAITS)
  local names, known, clips = is_model and node --[[@as Model]].clips or {}, {}, {}
  for number, name in ipairs(names) do
    known[number], known[name] = true, true
  end
  for _, gait in ipairs(GAITS) do
    local clip = given and given[gait]
    local wanted = "one of the model's clips (" .. table.concat(names, ", ") .. ")"
    expect.that(clip == nil or known[clip], NAME .. ": clips." .. gait, wanted, clip)
    clips[gait] = clip or (known[gait] and gait) or (is_model and measure.clip_for(node, gait)) or nil
  end
  return clips
end

---@param name string
---@param value any
---@param default number?
---@return number?
local function positive(name, value, default)
  if value == nil then return default end
  return expect.that(type(value) == "number" and value > 0 and value < math.huge, name, "a number above 0", value)
end

---@param way vec3
---@return number
local function yaw_of(way)
  return math.deg(math.atan(-way.x, -way.z))
end

---Turns the node the short way toward its heading. Working from `forward` suits a model with any `front`.
---@param node Node
---@param motion CharacterMotion
---@param turn_time number
---@param dt number
local function turn(node, motion, turn_time, dt)
  if not motion.heading then return end
  local gap = math.wrap_angle(motion.heading - yaw_of(node.forward))
  if math.abs(gap) < 0.01 then
    motion.heading = false
  else
    gap = math.damp(0, gap, turn_time, dt)
  end
  node.world_rotation = quat.axis_angle(UP, gap) * node.world_rotation
  if motion.held then motion.held.turned = motion.held.turned + gap end
end

---The gait for how fast it really moves. It stops at a lower speed than it starts at, so a wall causes no flicker.
---@param self Character
---@param hurried boolean
---@return Gait
local function choose_gait(self, hurried)
  if self.ground_speed <= self.speed * (self.gait == "idle" and 0.25 or 0.15) then return "idle" end
  return hurried and self.ground_speed > self.speed * (self.gait == "run" and 0.8 or 1.1) and "run" or "walk"
end

---Plays the gait's clip. One that the script plays meanwhile runs until it ends or the gait changes.
---@param self Character
---@param motion CharacterMotion
---@param player ClipPlayer
local function animate(self, motion, player)
  if not (player.clips.idle or player.clips.walk or player.clips.run) then return end
  local gait = self.gait == "run" and not player.clips.run and "walk" or self.gait
  local name, playing = player.clips[gait], player.model.playing
  local lost = not playing or playing.done or not motion.clip or (motion.away and playing ~= motion.clip)
  if name and (lost or name ~= motion.clip_name) then
    playing = player.model:play(name, { loop = true, fade = time.now > 0 and FADE or 0 })
    motion.clip, motion.clip_name = playing, name
  end
  if not playing or playing ~= motion.clip then return end
  if gait == "idle" then
    playing.speed = name and 1 or 0
  else
    playing.speed = name and math.clamp(self.ground_speed / player.speeds[gait], 0.5, 3) or 1
  end
end

---Comes to rest, and goes idle unless something else has taken over the model's clips.
---@param self Character
---@param motion CharacterMotion
---@param player ClipPlayer
local function stand_by(self, motion, player)
  self.gait, self.ground_speed = "idle", 0
  motion.velocity, motion.fall, motion.away = STILL, 0, true
  motion.heading, motion.held, motion.latch = false, false, false
  if motion.clip and player.model.playing == motion.clip then animate(self, motion, player) end
end

---Makes W A S D turn a node relative to the view: W away, S toward, A and D to the sides. With a `speed`, they also
---move it over the ground and along walls, and Shift makes it run. It is idle during a sequence.
---@param given CharacterOptions
---@return Character
function character.control(given)
  -- stylua: ignore
  options.check(NAME, given, {
    "node", "speed", "run_speed", "turn_time", "clips", "clip_speeds", "radius", "step", "max_slope", "layers", "view",
    "enabled", "player", "latch",
  })
  given = given or {}
  local node = expect.that(expect.has(given.node, "world_position"), NAME .. ": node", "a node", given.node)
  local view = expect.view(NAME .. ": view", given.view)
  local hands = { player = given.player or 1, latch = expect.flag(NAME .. ": latch", given.latch, true) }
  expect.that(pcall(input.axis, "move", hands.player), NAME .. ": player", "a player from 1 to 4", given.player)

  options.check(NAME .. ": clip_speeds", given.clip_speeds, { "walk", "run" })
  local clip_speeds = {
    walk = positive(NAME .. ": clip_speeds.walk", given.clip_speeds and given.clip_speeds.walk, 1.5),
    run = positive(NAME .. ": clip_speeds.run", given.clip_speeds and given.clip_speeds.run, 4.5),
  }
  ---@type ClipPlayer
  local player = {
    model = node --[[@as Model]],
    clips = choose_clips(node, given.clips),
    speeds = clip_speeds,
  }
  local max_slope = expect.amount(NAME .. ": max_slope", given.max_slope, 50)
  local shape = body.new(node, {
    radius = positive(NAME .. ": radius", given.radius),
    step = positive(NAME .. ": step", given.step),
    max_slope = expect.that(max_slope <= 90, NAME .. ": max_slope", "at most 90 degrees", max_slope),
    layers = given.layers and layers.mask(given.layers),
  })

  local speed = expect.amount(NAME .. ": speed", given.speed, 0)
  ---@type Character
  local self = {
    speed = speed,
    run_speed = expect.amount(NAME .. ": run_speed", given.run_speed, 3 * speed),
    turn_time = expect.amount(NAME .. ": turn_time", given.turn_time, 0.4),
    enabled = expect.flag(NAME .. ": enabled", given.enabled, true),
    gait = "idle",
    ground_speed = 0,
  }
  ---@type CharacterMotion
  local motion = {
    velocity = STILL,
    fall = 0,
    heading = false,
    held = false,
    latch = false,
    clip = false,
    clip_name = false,
    away = false,
  }

  local handler
  handler = director.on("update", function(dt)
    if node.destroyed then return handler:cancel() end
    if director.playing or not self.enabled then
      local was_away = motion.away
      stand_by(self, motion, player)
      -- From then on it changes nothing, so the host need not call it in every tick of a sequence.
      return was_away ---@diagnostic disable-line: redundant-return-value
    end
    dt = dt * time.scale
    if dt == 0 then return end

    local way, amount = keys.way(view, node, motion, hands)
    -- Most ticks of a long replay find it standing, and each call that those are spared counts.
    local stands = not way and rawequal(motion.velocity, STILL)
    local hurried = not stands and (hands.player == 1 and input.down("shift") or input.pad("left_stick", hands.player))
    if way then motion.heading = yaw_of(way) end
    turn(node, motion, self.turn_time, dt)

    local covered = 0
    if self.speed > 0 and stands then
      covered, motion.fall = body.move(shape, nil, motion.fall, dt)
    elseif self.speed > 0 then
      local wanted = way and way * (hurried and self.run_speed or self.speed) * amount or STILL
      motion.velocity = math.damp(motion.velocity, wanted, START_TIME, dt)
      if not way and motion.velocity:length() < 1e-3 then motion.velocity = STILL end
      covered, motion.fall = body.move(shape, motion.velocity * dt, motion.fall, dt)
    end
    self.ground_speed = covered / dt
    self.gait = choose_gait(self, hurried)
    animate(self, motion, player)
    motion.away = false
  end)

  ---@param _ Character
  ---@param name string
  local function unknown(_, name)
    options.check("character", { [name] = true }, { "speed", "run_speed", "turn_time", "enabled", "gait" })
  end
  return setmetatable(self, { __index = unknown, __newindex = unknown })
end

return character
