-- When `switch.speaker` looks for another shot. Which shot that is, the grammar of `cover` decides.
local native, shots = require("switch.native"), require("shots")

local speaker = {}

local LEAST = 1.2 -- The fewest seconds that a shot lasts,
local OPENING = 2.5 -- and that one of everybody does.
local LONG = 6 -- Seconds of one shot after which the listener is shown,
local REACTION = 2 -- and for how long.
local LAST_WORD = 0.7 -- Seconds before a line's end from which no cut is made.
local LOOK_EVERY = 0.5 -- Seconds between two looks at whether the shot is still good.
local LINGER = 2 -- Seconds of silence that end a conversation, outside a sequence.
local BUILD = 12 -- The turns over which the shots go from medium to close.
local MOVE = 0.6 -- How far an actor moves among the others, in its heights, before they are all shown again.

---@class SpeakerState
---@field line Line|false The latest, while there is a conversation.
---@field speaker integer
---@field listener integer|false
---@field turns integer
---@field ends number When the line is due to end.
---@field due number When to look for a shot next.
---@field since number When the shot began.
---@field mode "wide"|"speaker"|"listener"|false
---@field shown Camera|false What the view last showed.
---@field cameras Camera[] Its own: the live one, and the one before.
---@field places vec3[] Where the actors stood among each other in the last shot of them all.
---@field in_sequence boolean

---@param actors Node[]
---@return vec3[]
local function places_of(actors)
  local places, first = {}, nil
  for number, actor in ipairs(actors) do
    local at = not actor.destroyed and actor.visible and actor.world_position or nil
    first = first or at
    places[number] = at and at - first or vec3(0, -1000, 0)
  end
  return places
end

---@param actors Node[]
---@param state SpeakerState
---@return "wide"|"speaker"|"listener"
local function mode_for(actors, state)
  for number, place in ipairs(places_of(actors)) do
    local was, actor = state.places[number], actors[number]
    if not was or (not actor.destroyed and place:distance(was) > MOVE * actor.height) then return "wide" end
  end
  local is_long = state.mode == "speaker" and time.now - state.since > LONG and state.ends - time.now > 1.5 * REACTION
  return is_long and "listener" or "speaker"
end

---@param actors Node[]
---@param state SpeakerState
---@param go fun(camera: Camera)
local function look(actors, state, go)
  local now, mode = time.now, mode_for(actors, state)
  state.due = now + LOOK_EVERY
  if state.mode and state.ends - now < LAST_WORD then return end
  local closeness = math.min(0.5 + 0.5 * state.turns / BUILD, 1)
  local kind, options = native.next_shot(actors, state.speaker, state.listener or nil, mode, closeness)
  if mode == "wide" then state.places = places_of(actors) end
  if not kind then return end
  table.insert(state.cameras, 1, shots[kind](options))
  local stale = table.remove(state.cameras, math.min(3, #state.cameras + 1))
  if stale and not stale.destroyed then stale:destroy() end
  go(state.cameras[1])
  state.shown, state.mode, state.since = state.cameras[1], mode, now
  state.due = now + (mode == "wide" and OPENING or mode == "listener" and REACTION or LEAST)
end

---Whether something else has changed the camera since the last call. That shot stands until the next line.
---@param state SpeakerState
---@return boolean
local function is_overruled(state)
  local was = state.shown
  state.shown = director.main.camera or false
  if state.shown == was or not was then return false end
  state.mode, state.since, state.due = "speaker", time.now, math.huge
  return true
end

---@param state SpeakerState
local function finish(state)
  if state.line and director.main.camera == state.cameras[1] then director.release() end
  state.line, state.listener, state.turns, state.mode, state.places = false, false, 0, false, {}
end

---@param actors Node[]
---@param go fun(camera: Camera)
---@return Action
function speaker.start(actors, go)
  ---@type SpeakerState
  local state = {
    line = false,
    speaker = 0,
    listener = false,
    turns = 0,
    ends = 0,
    due = 0,
    since = -LEAST,
    mode = false,
    shown = false,
    cameras = {},
    places = {},
    in_sequence = false,
  }
  local own = director.on("update", function()
    is_overruled(state)
    local line = state.line
    if not line then return end
    if line.done then state.ends = math.min(state.ends, time.now) end
    if not director.playing and time.now > state.ends + LINGER then return finish(state) end
    if time.now >= state.due and not line.done and not native.has_edit() then look(actors, state, go) end
  end)
  director.on("line", function(line)
    if own.done or own.paused or native.has_edit() then return end
    for number, actor in ipairs(actors) do
      if actor == line.actor then
        if state.line and number ~= state.speaker then
          state.listener, state.turns = state.speaker, state.turns + 1
        end
        state.line, state.speaker, state.ends = line, number, time.now + line.duration
        state.in_sequence = director.playing ~= nil
        if is_overruled(state) then return end
        state.due = state.since + (state.mode == "wide" and 0.8 * OPENING or LEAST)
        if time.now >= state.due then look(actors, state, go) end
      end
    end
  end)
  director.on("end", function()
    if state.in_sequence then finish(state) end
  end)
  return own
end

return speaker
