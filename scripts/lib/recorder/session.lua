-- A take that is being recorded or edited. It has two channels, `rotation` and `fov`.
-- A channel is "live" when the user steers it, and it is written down at each point. Otherwise the follower plays it.
-- The channels that are being recorded are live, and while a point is edited all of them are.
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

---The view at one moment.
---@class Sample
---@field position number In steps along the course.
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
---@field own_fov number? The script's `fov`, which Space goes back to.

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

---To three decimals, as a take stores it.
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
  local position = course.position(self.course, state.editing or state.last.position)
  return { position = position, angles = state.angles, fov = self.camera and self.camera.fov }
end

---The take's seam, which holds the view at the end of a lap, if it belongs to the lap that the follower makes.
---@param self Session
---@return TakeSeam?
local function seam_of(self)
  local seam = self.state.take and self.state.take.seam
  if seam and self.course.lap and seam.point == course.point(self.course, 0) then return seam end
  return nil
end

---The table and the key under which a step's entry is. Beyond the end of an open path there is none.
---@param self Session
---@param channel "rotation"|"fov"
---@param step integer
---@return table?, any
local function slot(self, channel, step)
  local take = self.state.take
  local point = course.point(self.course, step)
  if not (take and point) then return nil end
  local seam = seam_of(self)
  local seam_step = self.course.direction > 0 and self.course.steps or 0
  if seam and seam[channel] and step == seam_step then return seam, channel end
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
  local state = self.state
  local now = sample(self)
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
local function update_follower(self)
  local take = self.state.take or {}
  local live = session.live(self)
  self.follower.take = {
    rotation = not live.rotation and take.rotation or nil,
    fov = not live.fov and take.fov or nil,
    seam = take.seam,
  }
  show_angles(self)
  self.state.last = sample(self)
end

---Gives the channels that are to be recorded a level, unzoomed entry for every point.
---@param self Session
---@param take Take
local function fill_with_defaults(self, take)
  local recording = self.state.recording
  for point = 1, self.course.count do
    if recording.rotation then take.rotation[point] = { 0, 0, 0 } end
    if recording.fov then take.fov[point] = self.own_fov end
  end
  if self.course.lap and next(recording) then take.seam = take.seam or { point = course.point(self.course, 0) } end
  local seam = take.seam
  if seam and recording.rotation then seam.rotation = seam_of(self) and { 0, 0, 0 } end
  if seam and recording.fov then seam.fov = seam_of(self) and self.own_fov end
end

---Starts on a take, and records the channels that it lacks.
---@param self Session
---@param given Take
local function begin(self, given)
  local take = { format = 1, rotation = given.rotation, fov = given.fov, seam = given.seam }
  if not (take.rotation or take.fov) then take.seam = nil end
  local recording = {}
  for channel in pairs(self.channels) do
    if not take[channel] then
      recording[channel] = true
      take[channel] = {}
    end
  end

  local state = self.state
  if state.editing then self.follower.rate = state.rate end
  state.take = take
  state.recording = recording
  state.angles = LEVEL
  state.reached = -1
  state.editing = false
  state.unsaved = false
  fill_with_defaults(self, take)
end

---Goes on with the take from before a save of the script, whose path or camera may have changed.
---@param self Session
---@param take Take
---@return Sample? pending The last sample, if it still fits the path. A point passed since then is yet to be recorded.
local function resume(self, take)
  local state = self.state
  local pending = nil
  local points_before = #(take.rotation or take.fov or {})
  -- The follower resamples the take if the path has gained or lost points.
  self.follower.take = take
  state.take = self.follower.take --[[@as Take]]
  if points_before == self.course.count then
    pending = state.last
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
  return pending
end

---Starts on the script's take. After a save of the script it goes on with its own take instead, unless the script gives
---a different take and no work is unsaved.
---@param self Session
---@param loaded Take The follower's take, as the script gave it.
function session.open(self, loaded)
  local state = self.state
  local own = state.take
  local loaded_text = session.text_of(loaded)
  local pending = nil
  if own and (state.unsaved or loaded_text == state.loaded or loaded_text == session.text_of(own)) then
    pending = resume(self, own)
  else
    self.follower.take = loaded
    begin(self, self.follower.take --[[@as Take]]) -- Reading it back gives a copy to work on.
  end
  state.loaded = loaded_text
  update_follower(self)
  state.last = pending or state.last
end

---Writes the take to its file. Points that are still to be recorded hold the present view.
---@param self Session
function session.save(self)
  local state = self.state
  if next(state.recording) then hold_until(self, self.course.steps + 1) end
  storage.save(self.file, state.take --[[@as Take]])
  state.unsaved = false
  state.saved_at = time.now
end

---Records each point between two samples, with the view as it was on passing that point.
---@param self Session
---@param before Sample
---@param now Sample
---@param has_ended boolean Whether the pass has ended between them.
local function record_between(self, before, now, has_ended)
  local state = self.state
  local position = has_ended and self.course.steps or now.position
  for step = math.ceil(before.position), math.min(math.floor(position), last_step(self)) do
    local share = has_ended and 0 or 1 -- For a follower that stands on the point.
    if position > before.position then share = (step - before.position) / (position - before.position) end
    local fov = now.fov and before.fov + (now.fov - before.fov) * share
    write(self, state.recording, step, before.angles:lerp(now.angles, share), fov)
    -- The curve of a pass over part of a path is also shaped by the point before its first.
    if step == 0 and self.course.steps < self.course.count - 1 then
      write(self, state.recording, -1, before.angles, before.fov)
    end
    state.reached = math.max(state.reached, step)
    state.unsaved = true
  end
end

---Records the points passed since the last tick, and saves at the end of the path.
---@param self Session
function session.travel(self)
  local state = self.state
  local before = state.last
  local now = sample(self)
  local has_ended = course.has_ended(self.course, before.position, now.position)
  state.last = now
  if next(state.recording) then
    record_between(self, before, now, has_ended)
    if has_ended then
      session.save(self)
      state.recording = {}
      update_follower(self)
    end
  elseif has_ended and state.unsaved then
    session.save(self)
  end
end

---Sets the live channels.
---@param self Session
---@param angles vec3
---@param fov number?
function session.steer(self, angles, fov)
  local state = self.state
  local live = session.live(self)
  local changed = {}
  if live.rotation and angles ~= state.angles then
    state.angles = angles
    changed.rotation = true
    show_angles(self)
  end
  if live.fov and self.camera and fov and fov ~= self.camera.fov then
    self.camera.fov = fov
    changed.fov = true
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
  local state = self.state
  local follower = self.follower
  step = course.limit(self.course, step, seam_of(self) ~= nil)
  hold_until(self, step)
  if not state.editing then state.rate = follower.rate end
  state.editing = step
  state.reached = math.max(state.reached, step)
  follower.rate = 0
  course.go_to(self.course, step)

  if self.channels.rotation then state.angles = vec3(table.unpack(read(self, "rotation", step))) end
  update_follower(self)
  if self.camera and self.channels.fov then self.camera.fov = read(self, "fov", step) end
end

---Leaves editing, and travels on.
---@param self Session
---@param rate number
function session.go(self, rate)
  local state = self.state
  local follower = self.follower
  local at_end = follower.done or (follower.wrap == "once" and state.editing == self.course.steps)
  if at_end and rate > 0 and not next(state.recording) then
    course.go_to(self.course, 0)
    state.last.position = 0
  end
  state.editing = false
  follower.rate = rate
  follower:resume()
  update_follower(self)
end

return session
