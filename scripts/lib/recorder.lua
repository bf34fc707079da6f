-- Records how a node is turned and zoomed by hand as it follows a path, and edits the result point by point.
local controls, course = require("recorder.controls"), require("recorder.course")
local display, session = require("recorder.display"), require("recorder.session")
local expect, options = require("expect"), require("options")

local recorder = {}

local NAME = "recorder.attach"
local MAX_RATE = 100

---The keys that choose the point, the speed and the mode.
---@param self Session
local function command(self)
  local state, follower = self.state, self.follower
  local step = (input.pressed("up") and 1 or 0) - (input.pressed("down") and 1 or 0)
  local rate, nudge = controls.chosen_rate(), controls.nudge()
  if input.pressed("e") and state.editing then
    session.go(self, follower.done and 0 or state.rate)
  elseif input.pressed("e") or step ~= 0 then
    session.edit(self, (state.editing or math.floor(course.position(self.course, state.last.position) + 0.5)) + step)
  elseif rate and (rate > 0 or not state.editing) then
    session.go(self, rate)
  elseif nudge ~= 0 and not state.editing then
    follower.rate = math.clamp(math.floor((follower.rate + nudge) * 100 + 0.5) / 100, 0, MAX_RATE)
  end
  if input.pressed("q") then session.save(self) end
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
  storage.load(file) -- A file that is out of reach fails now, and not after the performance.
  ---@type Feel
  local feel = {
    sensitivity = expect.amount(NAME .. ": sensitivity", given.sensitivity, 0.1),
    key_sensitivity = expect.amount(NAME .. ": key_sensitivity", given.key_sensitivity, 30),
    invert_y = expect.flag(NAME .. ": invert_y", given.invert_y, false),
  }

  local shown = { help = false, grab = false }
  ---@type Session
  local self = {
    state = {
      take = false,
      loaded = false,
      recording = {},
      angles = vec3(0, 0, 0),
      fov = false,
      reached = -1,
      editing = false,
      rate = 1,
      unsaved = false,
      saved_at = false,
      last = { position = 0, angles = vec3(0, 0, 0) },
    },
    follower = follower,
    camera = camera,
    course = course.of(follower),
    file = file,
    channels = { rotation = not node.aim or nil, fov = camera and not camera.orthographic or nil },
    own_offset = follower.rotation_offset,
    own_fov = camera and camera.fov,
  }
  local loaded = follower.take --[[@as Take]]
  -- A save that changes any of these has the session opened again.
  local steps = { self.course.count, self.course.from, self.course.direction, self.course.steps }
  local setting = session.text_of { loaded, steps, self.channels, self.own_offset, self.own_fov or false }
  local opened_with = nil

  local handler
  handler = director.on("gui", function()
    if follower.done and not expect.has(follower, "progress") then
      -- Its node has been destroyed, or follows something else.
      if self.state.unsaved then
        storage.save(file, self.state.take --[[@as Take]])
      end
      self.state.take = false
      return handler:cancel()
    end
    if opened_with ~= setting then session.open(self, loaded) end
    opened_with = setting

    -- The follower moves after the handlers, so this sees the place and the view that the last tick showed.
    if not self.state.editing then session.travel(self) end
    command(self)
    if input.pressed("space") then
      session.steer(self, vec3(0, 0, 0), self.own_fov)
    else
      local fov = camera and controls.zoom(feel, camera.fov, time.dt)
      session.steer(self, self.state.angles + controls.turn(feel, time.dt), fov)
    end

    if input.pressed("h") then shown.help = not shown.help end
    if input.pressed("g") or (shown.grab and input.pressed("escape")) then
      shown.grab = not shown.grab
      input.grab(shown.grab)
    end
    display.draw(self, shown.help)
  end)
  return handler
end

return recorder
