-- A take in the making. A channel is either live, steered by hand and written down at each point, or played by the
-- follower. Those being recorded are live, and while a point is edited they all are.
local course = require("recorder.course")

local session = {}

local LEVEL = vec3(0, 0, 0)

---@alias Channels { rotation: boolean?, fov: boolean? }

---What changes as the take is made.
---@class SessionState
---@field take Take|false Every channel has an entry for every point.
---@field loaded string|false The text of the take that the script last gave the follower.
---@field recording Channels
---@field angles vec3 The live pitch, yaw and roll.
---@field fov number|false The camera's, as the last tick left it.
---@field reached integer The furthest step that has been recorded.
---@field editing integer|false The step being edited,
---@field rate number and the rate to go on at afterwards.
---@field unsaved boolean
---@field saved_at number|false
---@field last Sample What the tick before last showed.

---@class Sample
---@field position number
---@field angles vec3
---@field fov number?

---@class Session
---@field state SessionState
---@field follower Follower
---@field camera Camera? The follower's node, if it is one.
---@field course Course
---@field file string
---@field channels Channels Those that can be steered on this node.
---@field own_offset quat The script's `rotation_offset`, which stays on top of the take.
---@field own_fov number?

---A text that is the same for two values if they hold the same data. It stays as it is when a save edits a table.
---@param value any
---@return string
function session.text_of(value)
  if type(value) == "number" then return ("%.17g"):format(value + 0.0) end
  if type(value) ~= "table" then return tostring(value) end
  local fields = {}
  for key, field in pairs(value) do
    fields[#fields + 1] = tostring(key) .. "=" .. session.text_of(field)
  end
  table.sort(fields)
  return "{" .. table.concat(fields, ",") .. "}"
end

---@param number number
---@return number
local function rounded(number)
  return math.floor(number * 1000 + 0.5) / 1000
end

---@param self Session
---@return Channels
function session.live(self)
  return self.state.editing and self.channels or self.state.recording
end

---@param self Session
---@return Sample
local function sample(self)
  local state = self.state
  local position = course.position(self.course, state.editing or state.last and state.last.position)
  return { position = position, angles = state.angles, fov = self.camera and self.camera.fov }
end

---The take's seam, if it belongs to the lap that the follower makes.
---@param self Session
---@return TakeSeam?
local function seam_of(self)
  local seam = self.state.take and self.state.take.seam
  return seam and self.course.lap and seam.point == course.point(self.course, 0) and seam or nil
end

---The table and the key under which a step's entry is. Beyond the end of an open path there is none.
---@param self Session
---@param channel "rotation"|"fov"
---@param step integer
---@return table?, any
local function slot(self, channel, step)
  local take, point, seam = self.state.take, course.point(self.course, step), seam_of(self)
  if not (take and point) then return nil end
  if seam and seam[channel] and step == (self.course.direction > 0 and self.course.steps or 0) then
    return seam, channel
  end
  return take[channel], point
end

---@param self Session
---@param channel "rotation"|"fov"
---@param step integer
---@return any
local function read(self, channel, step)
  local entries, key = slot(self, channel, step)
  return entries and entries[key]
end

---@param self Session
---@param channels Channels
---@param step integer
---@param angles vec3
---@param fov number?
local function write(self, channels, step, angles, fov)
  local values = { rotation = { rounded(angles.x), rounded(angles.y), rounded(angles.z) }, fov = fov and rounded(fov) }
  for channel in pairs(channels) do
    local entries, key = slot(self, channel, step)
    if entries and values[channel] then entries[key] = values[channel] end
  end
end

---The last step that recording may write. Without a seam, the end of a lap would overwrite its start.
---@param self Session
---@return integer
local function last_step(self)
  return seam_of(self) and self.course.count or self.course.count - 1
end

---Gives the steps that recording has not reached, up to `step`, the present view.
---@param self Session
---@param step integer
local function hold_until(self, step)
  local state, now = self.state, sample(self)
  for ahead = state.reached + 1, math.min(step, last_step(self)) do
    write(self, state.recording, ahead, now.angles, now.fov)
  end
end

---@param self Session
local function show_angles(self)
  local angles = session.live(self).rotation and self.state.angles or LEVEL
  self.follower.rotation_offset = quat.euler(angles.x, angles.y, angles.z) * self.own_offset
end

---Gives the follower the channels that are not live.
---@param self Session
local function hand_over(self)
  local take, live = self.state.take or {}, session.live(self)
  local rotation, fov = not live.rotation and take.rotation or nil, not live.fov and take.fov or nil
  self.follower.take = { rotation = rotation, fov = fov, seam = take.seam }
  show_angles(self)
  self.state.last = sample(self)
end

---Starts on a take, with the channels that it lacks to be recorded.
---@param self Session
---@param take Take
local function begin(self, take)
  local state, recording = self.state, {}
  take = { format = 1, rotation = take.rotation, fov = take.fov, seam = take.seam }
  if not (take.rotation or take.fov) then take.seam = nil end
  for channel in pairs(self.channels) do
    if not take[channel] then
      recording[channel], take[channel] = true, {}
    end
  end
  if state.editing then self.follower.rate = state.rate end
  state.take, state.recording, state.angles = take, recording, LEVEL
  state.reached, state.editing, state.unsaved = -1, false, false
  for point = 1, self.course.count do
    if recording.rotation then take.rotation[point] = { 0, 0, 0 } end
    if recording.fov then take.fov[point] = self.own_fov end
  end
  if self.course.lap and next(recording) then take.seam = take.seam or { point = course.point(self.course, 0) } end
  local seam = take.seam
  if seam and recording.rotation then seam.rotation = seam_of(self) and { 0, 0, 0 } end
  if seam and recording.fov then seam.fov = seam_of(self) and self.own_fov end
end

---Takes up the work from before a save, unless there is none to lose and the script now gives another take.
---@param self Session
---@param loaded Take The follower's take, as the script gave it.
function session.open(self, loaded)
  local state, last, given = self.state, nil, session.text_of(loaded)
  if state.take and (state.unsaved or given == state.loaded or given == session.text_of(state.take)) then
    -- The follower resamples it if the path has gained or lost points.
    local before = #(state.take.rotation or state.take.fov or {})
    self.follower.take = state.take
    state.take = self.follower.take --[[@as Take]]
    if before == self.course.count then
      last = state.last -- A point that was passed in the tick before the save has yet to be recorded.
    else
      state.reached = math.floor(course.position(self.course))
    end
    for channel in pairs(state.recording) do
      state.recording[channel] = self.channels[channel]
    end
    for channel in pairs(self.channels) do
      if not state.take[channel] then begin(self, state.take) end
    end
    if self.camera and state.recording.fov and state.fov then self.camera.fov = state.fov end
    if state.editing then session.edit(self, state.editing) end
  else
    self.follower.take = loaded
    begin(self, self.follower.take --[[@as Take]]) -- Reading it back gives a copy to work on.
  end
  state.loaded = given
  hand_over(self)
  state.last = last or state.last
end

---Writes the take to its file. Points that are still to be recorded hold the present view.
---@param self Session
function session.save(self)
  local state = self.state
  if next(state.recording) then hold_until(self, self.course.steps + 1) end
  storage.save(self.file, state.take --[[@as Take]])
  state.unsaved, state.saved_at = false, time.now
end

---Records each point passed since the last tick, as the view was on passing it, and saves at the end of the path.
---@param self Session
function session.travel(self)
  local state, before, now = self.state, self.state.last, sample(self)
  local ended = course.has_ended(self.course, before.position, now.position)
  state.last = now
  if next(state.recording) then
    local position = ended and self.course.steps or now.position
    for step = math.ceil(before.position), math.min(math.floor(position), last_step(self)) do
      local share = ended and 0 or 1 -- For a follower that stands on the point.
      if position > before.position then share = (step - before.position) / (position - before.position) end
      local fov = now.fov and before.fov + (now.fov - before.fov) * share
      write(self, state.recording, step, before.angles:lerp(now.angles, share), fov)
      -- A pass over part of a path is also shaped by the point before its first.
      if step == 0 and self.course.steps < self.course.count - 1 then
        write(self, state.recording, -1, before.angles, before.fov)
      end
      state.reached = math.max(state.reached, step)
      state.unsaved = true
    end
    if ended then
      session.save(self)
      state.recording = {}
      hand_over(self)
    end
  elseif ended and state.unsaved then
    session.save(self)
  end
end

---Sets the live channels.
---@param self Session
---@param angles vec3
---@param fov number?
function session.steer(self, angles, fov)
  local state, live, changed = self.state, session.live(self), {}
  if live.rotation and angles ~= state.angles then
    state.angles, changed.rotation = angles, true
    show_angles(self)
  end
  if live.fov and self.camera and fov and fov ~= self.camera.fov then
    self.camera.fov, changed.fov = fov, true
  end
  state.fov = self.camera and self.camera.fov or false
  if state.editing and next(changed) then
    write(self, changed, state.editing, angles, fov)
    state.unsaved = true
  end
end

---Stops at a step, and makes its point's values live.
---@param self Session
---@param step integer
function session.edit(self, step)
  local state, follower = self.state, self.follower
  step = course.limit(self.course, step, seam_of(self) ~= nil)
  hold_until(self, step)
  if not state.editing then state.rate = follower.rate end
  state.editing, state.reached, follower.rate = step, math.max(state.reached, step), 0
  course.go_to(self.course, step)

  if self.channels.rotation then state.angles = vec3(table.unpack(read(self, "rotation", step))) end
  hand_over(self)
  if self.camera and self.channels.fov then self.camera.fov = read(self, "fov", step) end
end

---Leaves editing, and travels on.
---@param self Session
---@param rate number
function session.go(self, rate)
  local state, follower = self.state, self.follower
  local at_end = follower.done or (follower.wrap == "once" and state.editing == self.course.steps)
  if at_end and rate > 0 and not next(state.recording) then
    course.go_to(self.course, 0)
    state.last.position = 0
  end
  state.editing, follower.rate = false, rate
  follower:resume()
  hand_over(self)
end

return session
