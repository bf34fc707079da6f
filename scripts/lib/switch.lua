-- Ways to choose the camera: by key, by the game's state, by zone, by the best view and by who speaks.
local expect, options = require("expect"), require("options")
local native, score = require("switch.native"), require("switch.score")
local speaker = require("switch.speaker")

local switch = {}

local LOOK_EVERY = 0.1 -- Seconds between two judgements by `best`.
local LOOK_AHEAD = 0.6 -- How far it foresees the subject's movement, in seconds.
local LEAD = 0.08 -- The score by which another camera must be better,
local PATIENCE = 0.6 -- and for how many seconds, unless it is twice as good.

---Reads the options that every switch takes.
---@param name string
---@param given SwitchOptions
---@return View view
---@return number? blend
local function view_and_blend(name, given)
  return expect.view(name .. ": view", given.view),
    given.blend ~= nil and expect.amount(name .. ": blend", given.blend, 0) or nil
end

---Returns a function that goes to a camera with the hold that cuts and blends share.
---@param name string
---@param given SwitchOptions
---@return fun(camera: Camera)
local function switcher(name, given)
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

---@param name string
---@param map SwitchMap
---@return table<any, Camera>
local function cameras_in(name, map)
  expect.that(type(map) == "table", name, "a table of cameras", map)
  local cameras = {}
  for key, camera in pairs(map) do
    if key ~= "blend" and key ~= "view" then
      if type(key) == "string" and type(camera) == "number" then options.check(name, { [key] = 0 }, { "blend" }) end
      cameras[key] = expect.camera(name .. ": " .. tostring(key), camera)
    end
  end
  return cameras
end

---@param update fun(dt: number)
---@return Action
local function outside_sequences(update)
  return director.on("update", function(dt)
    -- The host need not call it again while that plays.
    if director.playing then return true end ---@diagnostic disable-line: redundant-return-value
    update(dt)
  end)
end

---Starts a switch that has a hold of its own.
---@param name string
---@param given SwitchOptions
---@param choose fun(): Camera|false|nil Gives the camera to hold, false for none, or nil to leave the hold as it is.
---@return Action
local function holding(name, given, choose)
  local view, blend = view_and_blend(name, given)
  local action
  action = outside_sequences(function()
    local camera = choose()
    if camera == nil or (camera and camera.destroyed) then return end
    -- A run opens on its first camera with no blend.
    native.hold(view, action, camera or nil, time.now == 0 and 0 or blend)
  end)
  native.add(view, action, name)
  return action
end

---Goes to a camera when its key is pressed: `switch.keys { ["1"] = wide, ["2"] = close, blend = 1 }`.
---@param map SwitchMap
---@return Action # Pause it to freeze the switch, or cancel it to end it.
function switch.keys(map)
  local cameras = cameras_in("switch.keys", map)
  local go = switcher("switch.keys", map)
  for key in pairs(cameras) do
    expect.that(type(key) == "string", "switch.keys", 'a key\'s name, as in ["1"] = camera', key)
    input.down(key) -- A misspelt key fails here, on the caller's line.
  end
  return outside_sequences(function()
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
  return holding("switch.by_state", map, function()
    return cameras[state()]
  end)
end

---Metres from a point to a box, which is 0 within it.
---@param zone Shape
---@param point vec3
---@return number
local function distance_to(zone, point)
  local scale, node =
    zone.size, --[[@as vec3]]
    zone --[[@as Node?]]
  while node do
    local own = node.scale --[[@as vec3]]
    scale, node = vec3(scale.x * own.x, scale.y * own.y, scale.z * own.z), node.parent
  end
  local at = zone.world_rotation:inverse() * (point - zone.world_position)
  local abs, max = math.abs, math.max
  local beyond = vec3(abs(at.x) - abs(scale.x) / 2, abs(at.y) - abs(scale.y) / 2, abs(at.z) - abs(scale.z) / 2)
  return vec3(max(beyond.x, 0), max(beyond.y, 0), max(beyond.z, 0)):length()
end

---Shows the camera of the last zone that the target is in. It enters one at its face, and leaves `margin` beyond that.
---@param given ZonesOptions
---@return Action # Pause it to freeze the switch, or cancel it to end it.
function switch.zones(given)
  local name, named, entries = "switch.zones", {}, {}
  for key, value in pairs(expect.that(type(given) == "table", name, "a table", given)) do
    (math.type(key) == "integer" and entries or named)[key] = value
  end
  options.check(name, named, { "target", "margin", "blend", "view" })
  local target, margin = given.target, expect.amount(name .. ": margin", given.margin, 0.5)
  expect.that(target and pcall(scene.position_of, target), name .. ": target", "a node", target)
  expect.that(#entries > 0, name, "entries such as { zone = room, camera = corner }", nil)
  for number, entry in ipairs(entries) do
    local label = ("%s: entry %d"):format(name, number)
    options.check(label, entry, { "zone", "camera" })
    expect.camera(label .. ": camera", entry.camera)
    local is_box = expect.has(entry.zone, "solid") and expect.has(entry.zone, "size")
    expect.that(is_box, label .. ": zone", "a box", entry.zone)
  end
  local last = { within = {} }

  return holding(name, given, function()
    local node = score.node_of(target)
    if node and node.destroyed then return end
    local point, camera = scene.position_of(target), false
    for number, entry in ipairs(entries) do
      local reach = last.within[number] and margin or 0
      last.within[number] = not entry.zone.destroyed and distance_to(entry.zone, point) <= reach + 1e-9
      if last.within[number] and not entry.camera.destroyed then camera = entry.camera end
    end
    return camera
  end)
end

---Shows the camera with the clearest view of the subject and, of those that are equally clear, the closest.
---@param given BestOptions
---@return Action # Pause it to freeze the switch, or cancel it to end it.
function switch.best(given)
  local name = "switch.best"
  options.check(name, given, { "cameras", "min_duration", "subject", "blend", "view" })
  given = given or {}
  local cameras, subject = given.cameras, given.subject
  expect.that(type(cameras) == "table" and #cameras > 0, name .. ": cameras", "a list of cameras", cameras)
  expect.that(subject == nil or pcall(scene.position_of, subject), name .. ": subject", "a node or a point", subject)
  for number, camera in ipairs(cameras) do
    expect.camera(("%s: cameras[%d]"):format(name, number), camera)
    if not (subject or camera.subject) then
      error(("%s: %s has no subject; give it `aim` or `subject`"):format(name, camera), 0)
    end
  end
  local min_duration = expect.amount(name .. ": min_duration", given.min_duration, 2)
  local last = { camera = false, since = 0, looked = 0, unbeaten = 0, places = {} }

  ---@param camera Camera
  ---@param elapsed number Seconds since the last judgement.
  ---@return number?
  local function judge(camera, elapsed)
    local target = not camera.destroyed and camera.enabled and (subject or camera.subject)
    local node = target and score.node_of(target)
    if not target or (node and node.destroyed) then return nil end
    local place = scene.position_of(target)
    local moved = place - (last.places[camera] or place)
    last.places[camera] = place
    return score.of(camera, target, moved * (LOOK_AHEAD / math.max(elapsed, LOOK_EVERY)))
  end

  return holding(name, given, function()
    local now = time.now
    local elapsed = now - last.looked
    if last.camera and elapsed < LOOK_EVERY - 1e-9 then return end
    last.looked = now
    local best, top, present = nil, -1, nil
    for _, camera in ipairs(cameras) do
      local value = judge(camera, elapsed)
      if camera == last.camera then present = value end
      if value and value > top then
        best, top = camera, value
      end
    end
    if not best or (present and top <= present + LEAD) then
      last.unbeaten = now
      return last.camera
    end
    local outdone = present and (top > 2 * present or now - last.unbeaten >= PATIENCE)
    if not present or (outdone and now - last.since >= min_duration) then
      last.camera, last.since, last.unbeaten = best, now, now
    end
    return last.camera
  end)
end

---Cuts a conversation as it happens, with shots of its own.
---@param given SpeakerOptions
---@return Action # Pause it to freeze the switch, or cancel it to end it.
function switch.speaker(given)
  local name = "switch.speaker"
  options.check(name, given, { "actors", "blend" })
  local listed, actors = given and given.actors, {}
  expect.that(type(listed) == "table" and #listed > 0 and #listed <= 24, name .. ": actors", "1 to 24 actors", listed)
  for number, actor in ipairs(listed) do
    local has_body = expect.has(actor, "height") and actor.height > 0
    actors[number] = expect.that(has_body, ("%s: actors[%d]"):format(name, number), "a node with a height", actor)
  end
  return speaker.start(actors, switcher(name, { blend = given.blend }))
end

return switch
