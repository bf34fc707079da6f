-- A character that W A S D or a stick turn and move relative to the view, with its idle, walk and run clips.
local body = require("character.body")
local expect = require("expect")
local keys = require("character.keys")
local options = require("options")

local character = {}

local NAME = "character.control"
local REST = director.REST
local UP = vec3(0, 1, 0)
local STILL = vec3(0, 0, 0)
local GAITS = { "idle", "walk", "run" }
-- stylua: ignore
local OPTIONS = {
  "node", "speed", "run_speed", "turn_time", "clips", "clip_speeds", "radius", "step", "max_slope", "layers", "view",
  "enabled", "player", "latch",
}

local CLIP_FADE = 0.2 -- Seconds from one clip to the next.
local MIN_CLIP_SPEED = 0.5 -- How far a clip is slowed,
local MAX_CLIP_SPEED = 3 -- or sped up, to match the ground speed.
local VELOCITY_DAMPING = 0.25 -- Seconds.
local STOP_SPEED = 1e-3 -- Metres a second below which a character with no input stands still.
local FACING_TOLERANCE = 0.01 -- Degrees within which a turn is finished.

-- The ground speeds at which the gait changes, as shares of `speed`. Each gait ends at a lower speed than it starts at,
-- so sliding along a wall causes no flicker.
local WALK_STARTS = 0.25
local WALK_ENDS = 0.15
local RUN_STARTS = 1.1
local RUN_ENDS = 0.8

---What changes from tick to tick, and is hidden from the script.
---@class CharacterMotion
---@field velocity vec3
---@field fall number Its downward speed.
---@field heading number|false The yaw that it is still turning to.
---@field clip Clip|false The clip that it last played,
---@field clip_name string|integer|false and the name or the number of that clip.
---@field away boolean Whether it left the node alone in the last tick.
---@field held HeldKeys|false
---@field latch Latch|false

---@class Animator
---@field model Model
---@field clips table<Gait, string|integer>
---@field speeds table<Gait, number> The ground speeds that the clips were made for.

---@param name string
---@param value any
---@param default number?
---@return number?
local function expect_positive(name, value, default)
  if value == nil then return default end
  return expect.that(type(value) == "number" and value > 0 and value < math.huge, name, "a number above 0", value)
end

---The clip for each gait that has one: the given one, or the one named after the gait, or else the nearest name.
---@param node Node
---@param given table<Gait, string|integer>|false|nil
---@return table<Gait, string|integer>
local function choose_clips(node, given)
  if given == false then return {} end
  local is_model = expect.has(node, "clips")
  expect.that(is_model or given == nil, NAME .. ": node", "a model, since `clips` is given", node)
  options.check(NAME .. ": clips", given, GAITS)
  if not is_model then return {} end

  local model = node --[[@as Model]]
  local names = model.clips
  local exists = {}
  for number, name in ipairs(names) do
    exists[number] = true
    exists[name] = true
  end
  local wanted = "one of the model's clips (" .. table.concat(names, ", ") .. ")"
  local clips = {}
  for _, gait in ipairs(GAITS) do
    local clip = given and given[gait]
    expect.that(clip == nil or exists[clip], NAME .. ": clips." .. gait, wanted, clip)
    clips[gait] = clip or (exists[gait] and gait) or model:clip_for(gait)
  end
  return clips
end

---@param node Node
---@param given CharacterOptions
---@return Animator
local function new_animator(node, given)
  options.check(NAME .. ": clip_speeds", given.clip_speeds, { "walk", "run" })
  local given_speeds = given.clip_speeds or {}
  local speeds = {
    walk = expect_positive(NAME .. ": clip_speeds.walk", given_speeds.walk, 1.5),
    run = expect_positive(NAME .. ": clip_speeds.run", given_speeds.run, 4.5),
  }
  local model = node --[[@as Model]]
  return { model = model, clips = choose_clips(node, given.clips), speeds = speeds }
end

---@param node Node
---@param given CharacterOptions
---@return CharacterBody
local function new_body(node, given)
  local max_slope = expect.amount(NAME .. ": max_slope", given.max_slope, 50)
  return body.new(node, {
    radius = expect_positive(NAME .. ": radius", given.radius),
    step = expect_positive(NAME .. ": step", given.step),
    max_slope = expect.that(max_slope <= 90, NAME .. ": max_slope", "at most 90 degrees", max_slope),
    layers = given.layers and layers.mask(given.layers),
  })
end

---The table that the script gets. A misspelt field of it is an error.
---@param given CharacterOptions
---@return Character
local function new_character(given)
  local function refuse_field(_, name)
    options.check("character", { [name] = true }, { "speed", "run_speed", "turn_time", "enabled", "gait" })
  end
  local speed = expect.amount(NAME .. ": speed", given.speed, 0)
  local fields = {
    speed = speed,
    run_speed = expect.amount(NAME .. ": run_speed", given.run_speed, 3 * speed),
    turn_time = expect.amount(NAME .. ": turn_time", given.turn_time, 0.4),
    enabled = expect.flag(NAME .. ": enabled", given.enabled, true),
    gait = "idle",
    ground_speed = 0,
  }
  return setmetatable(fields, { __index = refuse_field, __newindex = refuse_field })
end

---@param direction vec3
---@return number
local function yaw_of(direction)
  return math.deg(math.atan(-direction.x, -direction.z))
end

---Turns the node the short way toward its heading. It works from `forward`, which suits a model with any `front`.
---@param node Node
---@param motion CharacterMotion
---@param turn_time number
---@param dt number
local function turn(node, motion, turn_time, dt)
  if not motion.heading then return end
  local degrees = math.wrap_angle(motion.heading - yaw_of(node.forward))
  if math.abs(degrees) < FACING_TOLERANCE then
    motion.heading = false
  else
    degrees = math.damp(0, degrees, turn_time, dt)
  end
  node.world_rotation = quat.axis_angle(UP, degrees) * node.world_rotation
  if motion.held then motion.held.turned = motion.held.turned + degrees end
end

---The gait for how fast the character really moves.
---@param self Character
---@param wants_to_run boolean
---@return Gait
local function choose_gait(self, wants_to_run)
  local walks_above = self.speed * (self.gait == "idle" and WALK_STARTS or WALK_ENDS)
  if self.ground_speed <= walks_above then return "idle" end
  local runs_above = self.speed * (self.gait == "run" and RUN_ENDS or RUN_STARTS)
  return wants_to_run and self.ground_speed > runs_above and "run" or "walk"
end

---Plays the gait's clip. A clip that the script plays meanwhile runs until it ends or the gait changes.
---@param self Character
---@param motion CharacterMotion
---@param animator Animator
local function animate(self, motion, animator)
  local clips = animator.clips
  if not (clips.idle or clips.walk or clips.run) then return end
  local gait = self.gait
  if gait == "run" and not clips.run then gait = "walk" end
  local name = clips[gait]

  local playing = animator.model.playing
  local must_restart = not playing or playing.done or not motion.clip or (motion.away and playing ~= motion.clip)
  if name and (must_restart or name ~= motion.clip_name) then
    playing = animator.model:play(name, { loop = true, fade = time.now > 0 and CLIP_FADE or 0 })
    motion.clip = playing
    motion.clip_name = name
  end
  if not playing or playing ~= motion.clip then return end

  if not name then
    -- The last gait's clip is still playing. With no idle clip, it freezes.
    playing.speed = gait == "idle" and 0 or 1
  elseif gait == "idle" then
    playing.speed = 1
  else
    playing.speed = math.clamp(self.ground_speed / animator.speeds[gait], MIN_CLIP_SPEED, MAX_CLIP_SPEED)
  end
end

---Stops, and plays the idle clip unless something else has taken over the model's clips.
---@param self Character
---@param motion CharacterMotion
---@param animator Animator
local function stand_by(self, motion, animator)
  self.gait = "idle"
  self.ground_speed = 0
  motion.velocity = STILL
  motion.fall = 0
  motion.away = true
  motion.heading = false
  motion.held = false
  motion.latch = false
  if motion.clip and animator.model.playing == motion.clip then animate(self, motion, animator) end
end

---Makes W A S D turn a node relative to the view: W away, S toward, A and D to the sides. With a `speed`, they also
---move it over the ground and along walls, and Shift makes it run. It is idle during a sequence.
---@param given CharacterOptions
---@return Character
function character.control(given)
  options.check(NAME, given, OPTIONS)
  given = given or {}
  local node = expect.that(expect.has(given.node, "world_position"), NAME .. ": node", "a node", given.node)
  local view = expect.view(NAME .. ": view", given.view)
  local player = given.player or 1
  local controls = { player = player, latch = expect.flag(NAME .. ": latch", given.latch, true) }
  expect.that(pcall(input.axis, "move", player), NAME .. ": player", "a player from 1 to 4", given.player)
  local animator = new_animator(node, given)
  local collider = new_body(node, given)
  local self = new_character(given)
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
      local was_standing_by = motion.away
      stand_by(self, motion, animator)
      return was_standing_by and REST or nil
    end
    dt = dt * time.scale
    if dt == 0 then return end

    local direction, share_of_speed = keys.way(view, node, motion, controls)
    -- The character stands in most ticks of a long replay, so that case makes as few calls as it can.
    local is_standing = not direction and motion.velocity == STILL
    local wants_to_run = not is_standing and (player == 1 and input.down("shift") or input.pad("left_stick", player))
    if direction then motion.heading = yaw_of(direction) end
    turn(node, motion, self.turn_time, dt)

    local covered = 0
    if self.speed > 0 and is_standing then
      covered, motion.fall = body.move(collider, nil, motion.fall, dt)
    elseif self.speed > 0 then
      local full_speed = wants_to_run and self.run_speed or self.speed
      local wanted = direction and direction * full_speed * share_of_speed or STILL
      motion.velocity = math.damp(motion.velocity, wanted, VELOCITY_DAMPING, dt)
      if not direction and motion.velocity:length() < STOP_SPEED then motion.velocity = STILL end
      covered, motion.fall = body.move(collider, motion.velocity * dt, motion.fall, dt)
    end
    self.ground_speed = covered / dt
    self.gait = choose_gait(self, wants_to_run)
    animate(self, motion, animator)
    motion.away = false
  end)
  return self
end

return character
