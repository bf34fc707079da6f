-- The points that a follower passes, counted in steps from 0 in the order that it passes them.
local course = {}

local ON_POINT = 1e-5 -- A follower within this many steps of a point is on it.
local INSIDE_END = 1e-6 -- Steps. It must be less than ON_POINT.

---@class Course
---@field follower Follower
---@field count integer The path's points.
---@field closed boolean
---@field from integer The point at step 0.
---@field direction integer 1 or -1.
---@field steps integer The step at which a pass ends.
---@field lap boolean Whether a pass is once round a closed path, and so ends at the point where it began.

---A follower's `first` or `last` as a point's number. A negative one counts from the end.
---@param number integer
---@param count integer
---@return integer
local function from_start(number, count)
  return number < 0 and count + 1 + number or number
end

---@param follower Follower
---@return Course
function course.of(follower)
  local count = #follower.path.points
  local closed = follower.path.closed
  local first = from_start(follower.first or 1, count)
  local last = from_start(follower.last or (closed and count + 1 or count), count)
  if closed and last <= first then last = last + count end
  if follower.reverse then
    first, last = last, first
  end
  return {
    follower = follower,
    count = count,
    closed = closed,
    from = first,
    direction = last < first and -1 or 1,
    steps = math.abs(last - first),
    lap = closed and math.abs(last - first) == count,
  }
end

---The number of the point at a step, or nil beyond the end of an open path.
---@param self Course
---@param step integer
---@return integer?
function course.point(self, step)
  local point = self.from + self.direction * step
  if self.closed then return (point - 1) % self.count + 1 end
  return point >= 1 and point <= self.count and point or nil
end

---The fractional step at which the follower is.
---@param self Course
---@param before? number Where it last was, which tells the end of a lap from its start.
---@return number
function course.position(self, before)
  local step = (self.follower.point - self.from) * self.direction
  local nearest = math.floor(step + 0.5)
  if math.abs(step - nearest) < ON_POINT then step = nearest end
  if not self.closed then return step end
  step = step % self.count
  local is_at_end_of_lap = step == 0 and self.lap and (self.follower.done or (before or 0) > self.steps / 2)
  return is_at_end_of_lap and self.steps or step
end

---Whether the follower has ended a pass on its way between two positions.
---@param self Course
---@param before number
---@param now number
---@return boolean
function course.has_ended(self, before, now)
  local wrap = self.follower.wrap
  if wrap == "loop" then return before - now > self.steps / 2 end
  if wrap == "ping_pong" then return now < before and self.follower.rate > 0 end
  return self.follower.done
end

---The step nearest to `step` that has an entry of its own. A lap wraps round.
---@param self Course
---@param step integer
---@param has_seam? boolean Whether the end of a lap has an entry apart from that of its start.
---@return integer
function course.limit(self, step, has_seam)
  if self.lap then return step % (has_seam and self.count + 1 or self.count) end
  return math.max(0, math.min(step, self.steps))
end

---Puts the follower at a step.
---@param self Course
---@param step integer
function course.go_to(self, step)
  -- The two ends of a lap or a loop are one point, so the follower stops just inside them.
  local margin = (self.lap or self.follower.wrap == "loop") and INSIDE_END or 0
  local inside = math.max(math.min(step, self.steps - margin), self.lap and margin or 0)
  local point = self.from + self.direction * inside
  self.follower.point = point > self.count + 1 and point - self.count or point
end

return course
