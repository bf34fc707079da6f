-- Records how a node is turned and zoomed by hand as it follows a path, and edits the result point by point.
local controls = require("recorder.controls")
local course = require("recorder.course")
local display = require("recorder.display")
local expect = require("expect")
local options = require("options")
local session = require("recorder.session")

local recorder = {}

local NAME = "recorder.attach"
local MAX_RATE = 100 -- Times the follower's own speed.
local LEVEL = vec3(0, 0, 0)

---@param given RecorderOptions
---@return Sensitivity
local function read_sensitivity(given)
  return {
    sensitivity = expect.amount(NAME .. ": sensitivity", given.sensitivity, 0.1),
    key_sensitivity = expect.amount(NAME .. ": key_sensitivity", given.key_sensitivity, 30),
    invert_y = expect.flag(NAME .. ": invert_y", given.invert_y, false),
  }
end

---@param follower Follower
---@param camera Camera?
---@param file string
---@return Session
local function new_session(follower, camera, file)
  return {
    state = {
      take = false,
      loaded = false,
      recording = {},
      angles = LEVEL,
      fov = false,
      reached = -1,
      editing = false,
      rate = 1,
      unsaved = false,
      saved_at = false,
      last = { position = 0, angles = LEVEL },
    },
    follower = follower,
    camera = camera,
    course = course.of(follower),
    file = file,
    channels = { rotation = not follower.node.aim or nil, fov = camera and not camera.orthographic or nil },
    own_offset = follower.rotation_offset,
    own_fov = camera and camera.fov,
  }
end

---A text of all that the script gives a session. If a save changes this text, the session is opened again.
---@param self Session
---@param take Take
---@return string
local function describe_setup(self, take)
  local steps = { self.course.count, self.course.from, self.course.direction, self.course.steps }
  return session.text_of { take, steps, self.channels, self.own_offset, self.own_fov or false }
end

---Obeys the keys that choose the point, the speed and the mode, and the one that saves.
---@param self Session
local function handle_commands(self)
  local state = self.state
  local follower = self.follower
  local step_by = (input.pressed("up") and 1 or 0) - (input.pressed("down") and 1 or 0)
  local rate = controls.chosen_rate()
  local nudge = controls.nudge()
  if input.pressed("e") and state.editing then
    session.go(self, follower.done and 0 or state.rate)
  elseif input.pressed("e") or step_by ~= 0 then
    local step = state.editing or math.floor(course.position(self.course, state.last.position) + 0.5)
    session.edit(self, step + step_by)
  elseif rate and (rate > 0 or not state.editing) then
    session.go(self, rate)
  elseif nudge ~= 0 and not state.editing then
    local hundredths = math.floor((follower.rate + nudge) * 100 + 0.5)
    follower.rate = math.clamp(hundredths / 100, 0, MAX_RATE)
  end
  if input.pressed("q") then session.save(self) end
end

---Obeys the mouse, and the keys that turn and zoom.
---@param self Session
---@param sensitivity Sensitivity
local function handle_steering(self, sensitivity)
  if input.pressed("space") then
    session.steer(self, LEVEL, self.own_fov)
  else
    local fov = self.camera and controls.zoom(sensitivity, self.camera.fov, time.dt)
    session.steer(self, self.state.angles + controls.turn(sensitivity, time.dt), fov)
  end
end

---Saves what is unsaved, once the follower's node has been destroyed or follows something else.
---@param self Session
local function close(self)
  local take = self.state.take --[[@as Take]]
  if self.state.unsaved then storage.save(self.file, take) end
  self.state.take = false
end

---Lets the mouse and the keys turn and zoom a follower's node. It records the channels that the follower's `take`
---lacks, edits those that it has, and saves on Q and at the end of the path. H lists the keys.
---@param follower Follower
---@param given? RecorderOptions
---@return Action # Cancel it to detach the recorder.
function recorder.attach(follower, given)
  expect.that(expect.has(follower, "progress"), NAME, "a follower, which node:follow returns", follower)
  options.check(NAME, given, { "file", "sensitivity", "key_sensitivity", "invert_y" })
  given = given or {}
  local node = follower.node
  local camera = expect.has(node, "focal_length") and node --[[@as Camera]] or nil
  if node.aim and not camera then error(("%s: %s has `aim`, which leaves nothing to record"):format(NAME, node), 0) end

  local file = given.file or ("takes/%s.json"):format(node.name)
  expect.that(type(file) == "string", NAME .. ": file", "a file's name", file)
  storage.load(file) -- A file that cannot be used fails here, and not after the recording.
  local sensitivity = read_sensitivity(given)

  local self = new_session(follower, camera, file)
  local given_take = follower.take --[[@as Take]]
  local setup = describe_setup(self, given_take)
  local opened_setup = nil
  local shows_help = false
  local grabs_mouse = false

  local handler
  handler = director.on("gui", function()
    local is_follower_gone = follower.done and not expect.has(follower, "progress")
    if is_follower_gone then
      close(self)
      return handler:cancel()
    end
    if opened_setup ~= setup then session.open(self, given_take) end
    opened_setup = setup

    -- The follower moves after the handlers, so this sees the place and the view that the last tick showed.
    if not self.state.editing then session.travel(self) end
    handle_commands(self)
    handle_steering(self, sensitivity)

    if input.pressed("h") then shows_help = not shows_help end
    if input.pressed("g") or (grabs_mouse and input.pressed("escape")) then
      grabs_mouse = not grabs_mouse
      input.grab(grabs_mouse)
    end
    display.draw(self, shows_help)
  end)
  return handler
end

return recorder
