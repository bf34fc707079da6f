-- Decides when `switch.speaker` changes the shot. `native.next_shot` chooses which, by the rules of `cover`.
local native = require("switch.native")
local shots = require("shots")

local speaker = {}

-- All in seconds.
local MIN_SHOT = 1.2 -- How long a shot lasts, at least.
local MIN_WIDE = 2.5 -- How long a shot of everybody lasts, at least.
local MIN_WIDE_AT_LINE = 0.8 * MIN_WIDE -- A new line may end that a little sooner.
local LONG_SPEECH = 6 -- After a shot of the speaker this long, the listener is shown,
local REACTION = 2 -- for this long.
local LAST_WORD = 0.7 -- No cut is made this close to a line's end.
local REVIEW_EVERY = 0.5 -- Between two checks of whether the shot is still good.
local FINAL_SILENCE = 2 -- Ends a conversation, outside a sequence.

local TURNS_TO_CLOSE_UP = 12 -- The changes of speaker over which the shots go from medium to close.
local MOVE_FOR_WIDE = 0.6 -- How far an actor moves among the others, in its own heights, before all are shown again.
local OFF_STAGE = vec3(0, -1000, 0) -- The place of an actor who is hidden or destroyed.
local KEPT_CAMERAS = 2 -- The live one, and the one that it may still be blending from.
local MIN_DURATIONS = { wide = MIN_WIDE, listener = REACTION, speaker = MIN_SHOT }

---@class SpeakerState
---@field line Line|false The latest, while there is a conversation.
---@field speaker integer A place in the list of actors,
---@field listener integer|false and another.
---@field turns integer How often the speaker has changed.
---@field line_ends number When the line is due to end.
---@field next_review number When to look for a better shot.
---@field shot_began number
---@field showing "wide"|"speaker"|"listener"|false
---@field last_live Camera|false The camera that the main view last showed.
---@field cameras Camera[] The shots that it has made, latest first.
---@field places vec3[] Where the actors stood among each other in the last wide shot.
---@field in_sequence boolean Whether the latest line is a sequence's.

---Each actor's position, relative to the first one who is on stage.
---@param actors Node[]
---@return vec3[]
local function relative_places(actors)
  local places = {}
  local origin = nil
  for number, actor in ipairs(actors) do
    if actor.destroyed or not actor.visible then
      places[number] = OFF_STAGE
    else
      local position = actor.world_position
      origin = origin or position
      places[number] = position - origin
    end
  end
  return places
end

---@param actors Node[]
---@param state SpeakerState
---@return boolean
local function needs_wide_shot(actors, state)
  for number, place in ipairs(relative_places(actors)) do
    local actor = actors[number]
    local earlier = state.places[number]
    if not earlier then return true end
    if not actor.destroyed and place:distance(earlier) > MOVE_FOR_WIDE * actor.height then return true end
  end
  return false
end

---@param actors Node[]
---@param state SpeakerState
---@return "wide"|"speaker"|"listener"
local function what_to_show(actors, state)
  if needs_wide_shot(actors, state) then return "wide" end
  local has_held_speaker = state.showing == "speaker" and time.now - state.shot_began > LONG_SPEECH
  local has_time_to_return = state.line_ends - time.now > 1.5 * REACTION
  return has_held_speaker and has_time_to_return and "listener" or "speaker"
end

---@param state SpeakerState
---@param camera Camera
local function add_camera(state, camera)
  table.insert(state.cameras, 1, camera)
  if #state.cameras <= KEPT_CAMERAS then return end
  local oldest = table.remove(state.cameras)
  if not oldest.destroyed then oldest:destroy() end
end

---Goes to a better shot than the live one, if there is any.
---@param actors Node[]
---@param state SpeakerState
---@param go fun(camera: Camera)
local function review_shot(actors, state, go)
  local now = time.now
  local show = what_to_show(actors, state)
  state.next_review = now + REVIEW_EVERY
  if state.showing and state.line_ends - now < LAST_WORD then return end

  local closeness = math.min(0.5 + 0.5 * state.turns / TURNS_TO_CLOSE_UP, 1)
  local kind, options = native.next_shot(actors, state.speaker, state.listener or nil, show, closeness)
  if show == "wide" then state.places = relative_places(actors) end
  if not kind then return end

  local camera = shots[kind](options)
  add_camera(state, camera)
  go(camera)
  state.last_live = camera
  state.showing = show
  state.shot_began = now
  state.next_review = now + MIN_DURATIONS[show]
end

---Notes whether something else has changed the camera since the last call. That shot stands until the next line.
---@param state SpeakerState
---@return boolean has_changed
local function note_outside_cut(state)
  local before = state.last_live
  state.last_live = director.main.camera or false
  if not before or state.last_live == before then return false end
  state.showing = "speaker"
  state.shot_began = time.now
  state.next_review = math.huge
  return true
end

---@param state SpeakerState
---@param line Line
---@param speaker_number integer
local function note_line(state, line, speaker_number)
  if state.line and speaker_number ~= state.speaker then
    state.listener = state.speaker
    state.turns = state.turns + 1
  end
  state.line = line
  state.speaker = speaker_number
  state.line_ends = time.now + line.duration
  state.in_sequence = director.playing ~= nil
end

---@param state SpeakerState
local function end_conversation(state)
  if state.line and director.main.camera == state.cameras[1] then director.release() end
  state.line = false
  state.listener = false
  state.turns = 0
  state.showing = false
  state.places = {}
end

---@param actors Node[]
---@param go fun(camera: Camera) Takes the main view to a camera.
---@return Action
function speaker.start(actors, go)
  ---@type SpeakerState
  local state = {
    line = false,
    speaker = 0,
    listener = false,
    turns = 0,
    line_ends = 0,
    next_review = 0,
    shot_began = -MIN_SHOT,
    showing = false,
    last_live = false,
    cameras = {},
    places = {},
    in_sequence = false,
  }

  local action = director.on("update", function()
    note_outside_cut(state)
    local line = state.line
    if not line then return end
    if line.done then state.line_ends = math.min(state.line_ends, time.now) end
    if not director.playing and time.now > state.line_ends + FINAL_SILENCE then
      end_conversation(state)
    elseif time.now >= state.next_review and not line.done and not native.has_edit() then
      review_shot(actors, state, go)
    end
  end)

  director.on("line", function(line)
    if action.done or action.paused or native.has_edit() then return end
    for number, actor in ipairs(actors) do
      if actor == line.actor then
        note_line(state, line, number)
        if note_outside_cut(state) then return end
        state.next_review = state.shot_began + (state.showing == "wide" and MIN_WIDE_AT_LINE or MIN_SHOT)
        if time.now >= state.next_review then review_shot(actors, state, go) end
      end
    end
  end)

  director.on("end", function()
    if state.in_sequence then end_conversation(state) end
  end)
  return action
end

return speaker
