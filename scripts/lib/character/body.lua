-- Moves a character through the scene. A stack of spheres above step height meets walls, and a ray finds the ground.
local body = {}

local UP = vec3(0, 1, 0)
local GRAVITY = 9.81 -- Metres a second squared.
local DEEPEST_DROP = UP * 1000 -- How far below the feet the ground is looked for.
local SKIN = 0.005 -- The gap left before a wall, in metres.
local CLIMB_SPEED = 2.5 -- How fast it rises onto a step, in metres a second.
local MAX_SPHERES = 4
local MAX_SLIDES = 3 -- The walls that one tick's motion can slide along.
local MIN_RADIUS = 0.05 -- Metres.
local MIN_RISE = 1e-9 -- Metres. A character that is nearer to the ground than this stays where it is.
local PERSON = { height = 1.7, origin = 0, radius = 0.3 } -- In metres, for a node that has no extent.

---@class CharacterBody
---@field node Node
---@field origin vec3 From the feet to the node's origin.
---@field radius number
---@field step number The highest step that it climbs.
---@field rise vec3 `step`, as an upward vector.
---@field max_slope number Degrees.
---@field centres vec3[] From the feet to each sphere.
---@field filter table The options of its casts.
---@field spot StandingSpot|false

---Where a character last stood. It is kept so that standing makes no new vectors.
---@class StandingSpot
---@field position vec3 The node's.
---@field origin vec3 The body's `origin` and `rise`, which a save may change.
---@field rise vec3
---@field height number Of the feet.
---@field top vec3 The ends of the ray that finds the ground.
---@field bottom vec3

---A vector without its vertical part.
---@param vector vec3
---@return vec3
function body.level(vector)
  return vec3(vector.x, 0, vector.z)
end

---A node's height and radius, and how high its origin is above its feet.
---@param node Node
---@return { height: number, origin: number, radius: number }
local function measure(node)
  local height = node.height
  if height <= 0 then return PERSON end
  local low, high = node:bounds()
  local origin = node.world_position.y - low.y
  -- A model made to stand on its origin does so exactly, whatever pose it was measured in.
  if math.abs(origin) < 0.05 * height then origin = 0 end
  local radius = math.max((high.x - low.x + high.z - low.z) / 4, MIN_RADIUS)
  return { height = height, origin = origin, radius = radius }
end

---Spreads spheres evenly from just above step height to the top of the head.
---@param height number
---@param radius number
---@param step number
---@return vec3[]
local function sphere_centres(height, radius, step)
  local lowest = step + radius
  local span = math.max(height - step - 2 * radius, 0)
  local gaps = math.min(math.ceil(span / (2 * radius)), MAX_SPHERES - 1)
  local centres = { UP * lowest }
  for gap = 1, gaps do
    centres[gap + 1] = UP * (lowest + span * gap / gaps)
  end
  return centres
end

---@param node Node
---@param given { radius: number?, step: number?, max_slope: number, layers: any }
---@return CharacterBody
function body.new(node, given)
  local size = measure(node)
  local radius = given.radius or size.radius
  local step = given.step or size.height / 4
  return {
    node = node,
    origin = UP * size.origin,
    radius = radius,
    step = step,
    rise = UP * step,
    max_slope = given.max_slope,
    centres = sphere_centres(size.height, radius, step),
    filter = { ignore = node, layers = given.layers },
    spot = false,
  }
end

---The ends of the ray that finds the ground.
---@param self CharacterBody
---@param feet vec3
---@return vec3 top, vec3 bottom
local function ray_to_ground(self, feet)
  return feet + self.rise, feet - DEEPEST_DROP
end

---@param self CharacterBody
---@param feet vec3
---@return Hit?
local function ground_below(self, feet)
  local top, bottom = ray_to_ground(self, feet)
  return scene.raycast(top, bottom, self.filter)
end

---@param self CharacterBody
---@param position vec3 The node's.
---@return StandingSpot
local function spot_at(self, position)
  local spot = self.spot
  if spot and spot.position == position and spot.origin == self.origin and spot.rise == self.rise then return spot end
  local feet = position - self.origin
  local top, bottom = ray_to_ground(self, feet)
  spot = { position = position, origin = self.origin, rise = self.rise, height = feet.y, top = top, bottom = bottom }
  self.spot = spot
  return spot
end

---How far the feet can go along `motion`, and the normal of the wall that stops them, if one does.
---@param self CharacterBody
---@param feet vec3
---@param motion vec3
---@return number distance, vec3? normal
local function clearance(self, feet, motion)
  local distance = motion:length()
  local normal = nil
  local reach = motion:normalized() * (distance + SKIN)
  for _, centre in ipairs(self.centres) do
    local hit = scene.spherecast(feet + centre, feet + centre + reach, self.radius, self.filter)
    if hit and hit.distance - SKIN < distance then
      distance = math.max(hit.distance - SKIN, 0)
      normal = hit.normal
    end
  end
  return distance, normal
end

---Whether this ground is too steep to walk up, and goes on rising for more than a step.
---@param self CharacterBody
---@param ground Hit
---@return boolean
local function is_cliff(self, ground)
  local limit = math.rad(self.max_slope)
  if ground.normal.y >= math.cos(limit) - 1e-6 then return false end
  local above = ground.position + self.rise
  local uphill = -body.level(ground.normal):normalized()
  -- How far the steepest slope that it climbs runs on the level, to rise by one step.
  local run = self.step / math.tan(math.max(limit, 0.1))
  return scene.raycast(above, above + uphill * run, self.filter) ~= nil
end

---Moves the feet on the level, sliding along what is in the way.
---@param self CharacterBody
---@param feet vec3
---@param motion vec3
---@return vec3 feet, Hit? ground
local function slide(self, feet, motion)
  local wanted = motion
  local ground = nil
  for _ = 1, MAX_SLIDES do
    -- In a corner, one wall turns the motion into the other, and that one turns it backward.
    if motion:dot(wanted) < 1e-12 then break end
    local distance, wall = clearance(self, feet, motion)
    local moved = motion:normalized() * distance
    local below = ground_below(self, feet + moved)
    local goes_uphill = below and below.position.y > feet.y and below.normal:dot(motion) < 0
    if below and goes_uphill and is_cliff(self, below) then
      wall = below.normal
    else
      feet = feet + moved
      motion = motion - moved
      ground = below
    end
    if not wall then break end
    local away = body.level(wall):normalized()
    motion = motion - away * motion:dot(away)
    -- A slight lean away keeps the next cast from grazing the same wall.
    motion = motion + away * (0.01 * motion:length())
  end
  return feet, ground
end

---Carries the node by a level `motion`, and then up or down to the ground. With no ground below, it keeps its height.
---@param self CharacterBody
---@param motion vec3?
---@param fall number Its downward speed after the last tick.
---@param dt number
---@return number covered Metres, on the level.
---@return number fall
function body.move(self, motion, fall, dt)
  local position = self.node.world_position
  local feet
  local covered = 0
  local rise = 0
  if motion then
    local start = position - self.origin
    local ground
    feet, ground = slide(self, start, motion)
    covered = feet:distance(start)
    ground = ground or ground_below(self, feet)
    if ground then rise = ground.position.y - feet.y end
  else
    local spot = spot_at(self, position)
    local ground = scene.raycast(spot.top, spot.bottom, self.filter)
    if ground then rise = ground.position.y - spot.height end
    if fall == 0 and -MIN_RISE <= rise and rise <= MIN_RISE then return 0, 0 end
    feet = position - self.origin
  end

  local is_falling = rise < -self.step or (fall > 0 and rise < 0)
  if is_falling then
    fall = fall + GRAVITY * dt
    rise = math.max(rise, -fall * dt)
    local has_landed = rise > -fall * dt
    if has_landed then fall = 0 end
  else
    -- The term for the distance covered keeps the feet on a slope at any speed.
    local max_rise = CLIMB_SPEED * dt + 2 * covered
    rise = math.max(-max_rise, math.min(rise, max_rise))
    fall = 0
  end
  if covered > 0 or math.abs(rise) > MIN_RISE then self.node.world_position = feet + UP * rise + self.origin end
  return covered, fall
end

return body
