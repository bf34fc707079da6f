-- Ways to choose the camera: by key, by the game's state, by zone, by the best view and by who speaks.
local expect = require("expect")
local native = require("switch.native")
local options = require("options")
local score = require("switch.score")
local speaker = require("switch.speaker")

local switch = {}

local REST = director.REST
local MAX_ACTORS = 24
local EPSILON = 1e-9 -- Keeps rounding from deciding a comparison of metres or of seconds.

-- How `best` chooses.
local SCORE_EVERY = 0.1 -- Seconds.
local LOOK_AHEAD = 0.6 -- The seconds of the subject's travel that a score allows for.
local MIN_LEAD = 0.08 -- The score by which another camera must be better,
local MIN_LEAD_TIME = 0.6 -- and for how many seconds, unless it is twice as good.

---Reads the options that every switch takes.
---@param name string
---@param given SwitchOptions
---@return View view
---@return number? blend
local function view_and_blend(name, given)
  local view = expect.view(name .. ": view", given.view)
  if given.blend == nil then return view, nil end
  return view, expect.amount(name .. ": blend", given.blend, 0)
end

---Returns a function that goes to a camera with the hold that cuts and blends share.
---@param name string
---@param given SwitchOptions
---@return fun(camera: Camera)
local function shared_hold(name, given)
  local view, blend = view_and_blend(name, given)
  return function(camera)
    if camera.destroyed then return end
    if blend then
      view:blend(camera, blend)
    else
      native.go(view, camera)
    end
  end
end

---The cameras of a map, without its options.
---@param name string
---@param map SwitchMap
---@return table<any, Camera>
local function cameras_in(name, map)
  expect.that(type(map) == "table", name, "a table of cameras", map)
  local cameras = {}
  for key, value in pairs(map) do
    if key ~= "blend" and key ~= "view" then
      local is_misspelt_blend = type(key) == "string" and type(value) == "number"
      if is_misspelt_blend then options.check(name, { [key] = 0 }, { "blend" }) end
      cameras[key] = expect.camera(name .. ": " .. tostring(key), value)
    end
  end
  return cameras
end

---Adds an "update" handler that rests while a sequence plays.
---@param update fun()
---@return Action
local function on_update_outside_sequences(update)
  return director.on("update", function()
    if director.playing then return REST end
    update()
  end)
end

---Starts a switch that has a hold of its own.
---@param name string
---@param given SwitchOptions
---@param choose fun(): Camera|false|nil Gives the camera to hold, false for none, or nil to leave the hold as it is.
---@return Action
local function start_with_own_hold(name, given, choose)
  local view, blend = view_and_blend(name, given)
  local action
  action = on_update_outside_sequences(function()
    local camera = choose()
    if camera == nil or (camera and camera.destroyed) then return end
    -- A run opens on its first camera with no blend.
    native.hold(view, action, camera or nil, time.now == 0 and 0 or blend)
  end)
  return action
end

---Goes to a camera when its key is pressed: `switch.keys { ["1"] = wide, ["2"] = close, blend = 1 }`.
---@param map SwitchMap
---@return Action # Pause it to freeze the switch, or cancel it to end it.
function switch.keys(map)
  local cameras = cameras_in("switch.keys", map)
  local go = shared_hold("switch.keys", map)
  for key in pairs(cameras) do
    expect.that(type(key) == "string", "switch.keys", 'a key\'s name, as in ["1"] = camera', key)
    input.down(key) -- A misspelt key fails here, on the caller's line.
  end
  return on_update_outside_sequences(function()
    for key, camera in pairs(cameras) do
      if input.pressed(key) then go(camera) end
    end
  end)
end

---Goes to a state's camera whenever `state` returns a new one. A state with no camera leaves the view as it is.
---@param state fun(): any Called in every tick.
---@param map SwitchMap
---@return Action # Pause it to freeze the switch, or cancel it to end it.
function switch.by_state(state, map)
  expect.that(type(state) == "function", "switch.by_state", "a function that returns the state", state)
  local cameras = cameras_in("switch.by_state", map)
  return start_with_own_hold("switch.by_state", map, function()
    return cameras[state()]
  end)
end

---A box's size in the world, along its own axes.
---@param box Shape
---@return vec3
local function world_size(box)
  local size = box.size --[[@as vec3]]
  local node = box --[[@as Node?]]
  while node do
    size = size * node.scale
    node = node.parent
  end
  return size
end

---Metres from a point to a box, which is 0 within it.
---@param box Shape
---@param point vec3
---@return number
local function distance_to(box, point)
  local size = world_size(box)
  local offset = box.world_rotation:inverse() * (point - box.world_position)
  local x = math.max(math.abs(offset.x) - math.abs(size.x) / 2, 0)
  local y = math.max(math.abs(offset.y) - math.abs(size.y) / 2, 0)
  local z = math.max(math.abs(offset.z) - math.abs(size.z) / 2, 0)
  return vec3(x, y, z):length()
end

---@param name string
---@param entries { zone: Shape, camera: Camera }[]
local function check_zones(name, entries)
  expect.that(#entries > 0, name, "entries such as { zone = room, camera = corner }", nil)
  for number, entry in ipairs(entries) do
    local label = ("%s: entry %d"):format(name, number)
    options.check(label, entry, { "zone", "camera" })
    expect.camera(label .. ": camera", entry.camera)
    local is_box = expect.has(entry.zone, "solid") and expect.has(entry.zone, "size")
    expect.that(is_box, label .. ": zone", "a box", entry.zone)
  end
end

---Shows the camera of the last zone that the target is in. It enters one at its face, and leaves `margin` beyond that.
---@param given ZonesOptions
---@return Action # Pause it to freeze the switch, or cancel it to end it.
function switch.zones(given)
  local name = "switch.zones"
  expect.that(type(given) == "table", name, "a table", given)
  local named = {}
  local entries = {}
  for key, value in pairs(given) do
    if math.type(key) == "integer" then
      entries[key] = value
    else
      named[key] = value
    end
  end
  options.check(name, named, { "target", "margin", "blend", "view" })
  local margin = expect.amount(name .. ": margin", given.margin, 0.5)
  local target = given.target
  expect.that(target and pcall(scene.position_of, target), name .. ": target", "a node", target)
  check_zones(name, entries)

  local is_inside = {} -- By the number of the entry.
  return start_with_own_hold(name, given, function()
    local node = score.node_of(target)
    if node and node.destroyed then return nil end
    local point = scene.position_of(target)
    local camera = false ---@type Camera|false
    for number, entry in ipairs(entries) do
      local reach = is_inside[number] and margin or 0
      is_inside[number] = not entry.zone.destroyed and distance_to(entry.zone, point) <= reach + EPSILON
      if is_inside[number] and not entry.camera.destroyed then camera = entry.camera end
    end
    return camera
  end)
end

---@class BestState
---@field camera Camera|false The one that it has chosen,
---@field chosen_at number and when.
---@field unbeaten_at number When no other camera last had a lead over that one.
---@field scored_at number
---@field places table<Camera, vec3> Where each camera's subject was at `scored_at`.

---A camera's score, or nil if the camera or its subject cannot be used.
---@param state BestState
---@param camera Camera
---@param subject Target? By default the camera's own.
---@param elapsed number Seconds since the cameras were last scored.
---@return number?
local function score_camera(state, camera, subject, elapsed)
  if camera.destroyed or not camera.enabled then return nil end
  local target = subject or camera.subject
  if not target then return nil end
  local node = score.node_of(target)
  if node and node.destroyed then return nil end
  local place = scene.position_of(target)
  local moved = place - (state.places[camera] or place)
  state.places[camera] = place
  return score.of(camera, target, moved * (LOOK_AHEAD / math.max(elapsed, SCORE_EVERY)))
end

---@param name string
---@param cameras Camera[]
---@param subject Target?
local function check_candidates(name, cameras, subject)
  expect.that(type(cameras) == "table" and #cameras > 0, name .. ": cameras", "a list of cameras", cameras)
  expect.that(subject == nil or pcall(scene.position_of, subject), name .. ": subject", "a node or a point", subject)
  for number, camera in ipairs(cameras) do
    expect.camera(("%s: cameras[%d]"):format(name, number), camera)
    if not (subject or camera.subject) then
      error(("%s: %s has no subject; give it `aim` or `subject`"):format(name, camera), 0)
    end
  end
end

---Shows the camera with the clearest view of the subject and, of those that are equally clear, the closest.
---@param given BestOptions
---@return Action # Pause it to freeze the switch, or cancel it to end it.
function switch.best(given)
  local name = "switch.best"
  options.check(name, given, { "cameras", "min_duration", "subject", "blend", "view" })
  given = given or {}
  local cameras = given.cameras
  local subject = given.subject
  check_candidates(name, cameras, subject)
  local min_duration = expect.amount(name .. ": min_duration", given.min_duration, 2)

  ---@type BestState
  local state = { camera = false, chosen_at = 0, unbeaten_at = 0, scored_at = 0, places = {} }
  return start_with_own_hold(name, given, function()
    local now = time.now
    local elapsed = now - state.scored_at
    if state.camera and elapsed < SCORE_EVERY - EPSILON then return nil end
    state.scored_at = now

    local best = nil
    local best_score = -1
    local chosen_score = nil
    for _, camera in ipairs(cameras) do
      local camera_score = score_camera(state, camera, subject, elapsed)
      if camera == state.camera then chosen_score = camera_score end
      if camera_score and camera_score > best_score then
        best = camera
        best_score = camera_score
      end
    end
    if not best or (chosen_score and best_score <= chosen_score + MIN_LEAD) then
      state.unbeaten_at = now
      return state.camera
    end

    if chosen_score then
      local is_beaten = best_score > 2 * chosen_score or now - state.unbeaten_at >= MIN_LEAD_TIME
      if not is_beaten or now - state.chosen_at < min_duration then return state.camera end
    end
    state.camera = best
    state.chosen_at = now
    state.unbeaten_at = now
    return best
  end)
end

---Cuts a conversation as it happens, with shots of its own.
---@param given SpeakerOptions
---@return Action # Pause it to freeze the switch, or cancel it to end it.
function switch.speaker(given)
  local name = "switch.speaker"
  options.check(name, given, { "actors", "blend" })
  local listed = given and given.actors
  local is_list = type(listed) == "table" and #listed > 0 and #listed <= MAX_ACTORS
  expect.that(is_list, name .. ": actors", ("1 to %d actors"):format(MAX_ACTORS), listed)
  local actors = {}
  for number, actor in ipairs(listed) do
    local has_body = expect.has(actor, "height") and actor.height > 0
    actors[number] = expect.that(has_body, ("%s: actors[%d]"):format(name, number), "a node with a height", actor)
  end
  return speaker.start(actors, shared_hold(name, { blend = given.blend }))
end

return switch
