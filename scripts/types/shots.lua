---@meta shots
-- Cameras that keep a framing while the actors move. Each takes a camera's options too. By default its lens suits its
-- size (50 mm, or 85 mm for close-ups), and its `near` and `far` never cut the actor. A `shots.lua` of your own can
-- build on this module with `require("shots.native")`.

---@class shots
local shots = {}

---One actor.
---```lua
---local hero = scene.model { file = "hero.glb" }
---local close = require("shots").single { on = hero, size = "medium", azimuth = 30 }
---director.tween(close, { size = "close_up" }, 4) -- a slow push in
---```
---@param options SingleOptions
---@return SingleShot
function shots.single(options) end

---Two actors, with their eyes exactly on two screen points and the horizon level.
---@param options TwoOptions
---@return TwoShot
function shots.two(options) end

---One actor, seen past the shoulder of another.
---@param options OverShoulderOptions
---@return OverShoulderShot
function shots.over_shoulder(options) end

---Several actors, whole.
---@param options GroupShotOptions
---@return GroupShot
function shots.group(options) end

---The height that the picture shows at the actor, in actor heights. The names stand for 8, 3, 1.2, 0.55, 0.25 and 0.12.
---The first three centre the body, and the rest put the eyes on the upper third. It reads back as a number.
---@alias ShotSize number|"extreme_wide"|"wide"|"full"|"medium"|"close_up"|"extreme_close_up"

---@class SingleFraming
---@field on Node The actor.
---@field size ShotSize By default `"medium"`.
---@field azimuth number Degrees round the actor, from in front. Default `0`.
---@field elevation number Degrees above the actor. Default `0`.
---@field screen number[]? Where the eyes or the body's centre go, in 0..1 from the bottom left.
---@field offset vec3 Moves the camera by these metres along its own axes. It still frames its actors. Default `{ 0, 0, 0 }`.
---@field avoid boolean Whether it keeps clear of the set while it is live. Default `true`.

---@class (partial) SingleOptions: SingleFraming, CameraProperties
---@field on Node

---@class SingleShot: Camera, SingleFraming

---@class TwoFraming
---@field left Node The actor on the left of the picture.
---@field right Node The actor on the right.
---@field screen number[][]? A point for the eyes of each, left first.
---@field azimuth number Degrees round the pair, from side on. The shot takes another angle if the `screen` points cannot be met from this one. Default `0`.
---@field offset vec3 Moves the camera by these metres along its own axes. It still frames its actors. Default `{ 0, 0, 0 }`.
---@field avoid boolean Whether it keeps clear of the set while it is live. Default `true`.

---@class (partial) TwoOptions: TwoFraming, CameraProperties
---@field left Node
---@field right Node

---@class TwoShot: Camera, TwoFraming
---@field right Node The actor on the right. On any other node, `right` is a direction.

---@class OverShoulderFraming
---@field on Node The actor who faces the camera.
---@field from Node The actor whose shoulder is in the foreground.
---@field side "left"|"right"|nil Which shoulder; by default the one on the cameras' side of `director.line`, or else the side that the pair was first shown from.
---@field size ShotSize Of `on`; by default `"medium"`.
---@field elevation number Degrees by which the camera swings up from its usual place, about the eyes of `on`. Default `0`.
---@field screen number[]? Where the eyes of `on` go, in 0..1 from the bottom left.
---@field offset vec3 Moves the camera by these metres along its own axes. It still frames its actors. Default `{ 0, 0, 0 }`.
---@field avoid boolean Whether it keeps clear of the set while it is live. Default `true`.

---@class (partial) OverShoulderOptions: OverShoulderFraming, CameraProperties
---@field on Node
---@field from Node

---@class OverShoulderShot: Camera, OverShoulderFraming

---@class GroupFraming
---@field on Node[] The actors.
---@field fill number The share of the picture that they fill. Default `0.8`.
---@field azimuth number Degrees round them, from the cameras' side of `director.line`, or else from +Z. Default `0`.
---@field elevation number Degrees above them. Default `8`.
---@field offset vec3 Moves the camera by these metres along its own axes. It still frames its actors. Default `{ 0, 0, 0 }`.
---@field avoid boolean Whether it keeps clear of the set while it is live. Default `true`.

---@class (partial) GroupShotOptions: GroupFraming, CameraProperties
---@field on Node[]

---@class GroupShot: Camera, GroupFraming

return shots
