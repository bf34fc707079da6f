---@meta rigs
-- The stages that a camera's `rig` is made of. A stage's options can be read, written and tweened while it runs. In a
-- target's own axes, +Z is behind the target. `orbit`, `third_person` and `fly` are written in Lua, and the others are
-- native. `require("rigs.native")` gives the module without loading those three, as their own files need.

---@class rigs
local rigs = {}

---Keeps the camera at an offset from a target. It does not turn the camera: add `aim` or `compose`.
---```lua
---local rigs = require("rigs")
---local hero = scene.capsule {}
---scene.camera {
---  rig = {
---    rigs.follow { target = hero, offset = { 0, 2, 6 }, frame = "yaw", damping = 1 },
---    rigs.compose { target = hero, screen = { 0.4, 0.5 } },
---    rigs.avoid {},
---  },
---}
---```
---@param options FollowOptions
---@return FollowStage
function rigs.follow(options) end

---Holds the camera on an arm about a target, looking along it. It reads no input: `orbit` and `third_person` steer one.
---@param options? ArmOptions
---@return ArmStage
function rigs.arm(options) end

---Circles a target while a mouse button is held, and zooms with the wheel.
---@param options? OrbitOptions
---@return OrbitStage
function rigs.orbit(options) end

---An orbit that starts behind a character, eases after it, and keeps it in sight.
---@param options ThirdPersonOptions
---@return ThirdPersonStage
function rigs.third_person(options) end

---A free camera: W, A, S and D move it, E and Q raise and lower it, Shift speeds it up, and the mouse turns it.
---@param options? FlyOptions
---@return FlyStage
function rigs.fly(options) end

---Keeps the camera on a path, at the point nearest to a target.
---@param options TrackOptions
---@return TrackStage
function rigs.track(options) end

---Turns the camera to keep a target within a zone of the picture. It is an error together with `aim`.
---@param options ComposeOptions
---@return ComposeStage
function rigs.compose(options) end

---Moves the camera, and never turns it, to keep a target within a zone of the picture.
---@param options FrameOptions
---@return FrameStage
function rigs.frame(options) end

---Stays behind a target, on the side away from an enemy, and keeps both in the picture.
---@param options LockOnOptions
---@return LockOnStage
function rigs.lock_on(options) end

---Turns the camera, and dollies or zooms, to fit several nodes in the picture.
---@param options GroupOptions
---@return GroupStage
function rigs.group(options) end

---Keeps the camera out of solids and its target in sight.
---It works through `Camera:correct`.
---@param options? AvoidOptions
---@return AvoidStage
function rigs.avoid(options) end

---Keeps the camera inside a box, or over an outline.
---@param options? ConfineOptions
---@return ConfineStage
function rigs.confine(options) end

---Sets `fov` so that a target keeps its size while the camera moves.
---@param options DollyZoomOptions
---@return DollyZoomStage
function rigs.dolly_zoom(options) end

---Takes a weighted mean of other cameras' poses and angles of view.
---@param options MixOptions
---@return MixStage
function rigs.mix(options) end

---The drift and tremor of a camera in someone's hands. It works through `Camera:correct`.
---@param options? HandheldOptions
---@return HandheldStage
function rigs.handheld(options) end

---Defines a stage of your own, and returns its constructor. Its options and its state outlast a save.
---```lua
---local circle = require("rigs").define("circle", {
---  options = { radius = 6, speed = 20 },
---  state = { angle = 0 },
---  update = function(self, camera, dt)
---    self.angle = self.angle + self.speed * dt
---    camera.position = scene.position_of(self.target) + quat.euler(0, self.angle) * vec3(0, 2, self.radius)
---  end,
---})
---local statue = scene.cone {}
---scene.camera { aim = statue, rig = { circle { target = statue, radius = 4 } } }
---```
---@param name string
---@param definition StageDefinition
---@return fun(options?: table): Stage|any
function rigs.define(name, definition) end

---@class StageDefinition
---@field update fun(self: any, camera: Camera, dt: number, snap: boolean, steered: boolean): ... Runs every tick. It may return a native stage to run next, or `director.REST`, or both in that order. `snap` is true when damping must be skipped: in the first tick, after a teleport, and when the rig runs again after a pause. `steered` is true while its camera is live and the player moves the mouse, the wheel, `look` or `zoom`.
---@field options? table Each option's default. Every stage also takes `target`, which becomes the subject.
---@field state? table The first value of each field that it keeps from tick to tick.
---@field init? fun(self: any, given: table?) Runs once, when a stage is made. `given` is the table that its constructor got.
---@field changed? fun(self: any) Runs before the first `update`, and before the next one whenever an option has been written.
---@field inherit? fun(self: any, camera: Camera, position: vec3) Runs when a blend with `inherit` sets out from `position`.
---@field subject_offset? string The name of the option that holds the offset from `target` to the camera's subject.

---The simplest stage, which runs every tick and has no options. It may return what a defined stage's `update` may.
---@alias StageFunction fun(camera: Camera, dt: number): ...

---One step of a rig. A stage that remembers its camera's motion, as for damping, cannot serve two cameras. `tostring`
---gives its kind, as in `"orbit stage"`.
---@class Stage
local Stage = {}

---Runs it on a camera for this tick, from inside a stage of your own.
---@param camera Camera
---@param snap? boolean Skips its damping.
function Stage:run(camera, snap) end

---@class FollowStage: Stage
---@field target Target What it follows.
---@field offset vec3 From the target, in the axes of `frame`. Default `{ 0, 0, 0 }`.
---@field frame "world"|"yaw"|"target" The world's axes, the target's turned about Y only, or the target's own. `"yaw"` stays steady through a flip or a roll. Default `"world"`.
---@field damping Damping Along the axes of `frame`. Default `0`.

---@class (partial) FollowOptions: FollowStage
---@field target Target

---@class ArmStage: Stage
---@field target? Target What it swings about. With none it leaves the camera alone.
---@field offset vec3 From the target to the pivot, in the target's axes. Default `{ 0, 0, 0 }`.
---@field distance number Metres from the pivot. Default `5`.
---@field azimuth number Degrees round from the world's +Z side. Default `0`.
---@field elevation number Degrees above the pivot. Default `0`.
---@field shoulder number Metres to the camera's right. Default `0`.
---@field damping Damping It damps the pivot and the distance, and never the angles. Default `0`.
---@field avoid ArmAvoid Whether and how it keeps the pivot in sight. Default `false`.

---@class (partial) ArmOptions: ArmStage

---`true` works as `rigs.avoid {}` does. A name is one of that stage's presets, and a table holds any of its options except
---`target` and `offset`.
---@alias ArmAvoid boolean|"smooth"|"instant"|AvoidOptions

---@class OrbitStage: Stage
---@field target Target What it circles; by default the origin.
---@field offset vec3 From the target to the pivot, in the target's axes. Default `{ 0, 0, 0 }`.
---@field distance number Metres from the pivot. Default `5`.
---@field min_distance number Default `0.1`.
---@field max_distance number Default `10000`.
---@field azimuth number Degrees round from the +Z side. Default `0`.
---@field elevation number Degrees above the pivot. Default `0`.
---@field min_elevation number Default `-89`.
---@field max_elevation number Default `89`.
---@field button MouseButton|false The button that swings it; with `false`, the mouse always does. Default `"right"`.
---@field sensitivity number Degrees a pixel. Default `0.25`.
---@field stick_speed number Degrees a second at full tilt of the `look` stick. Default `180`.
---@field player number Whose gamepad steers it. Only player 1 has the keys and the mouse. Default `1`.
---@field zoom_speed number About the share of the distance that one notch of the wheel takes off. An orthographic camera's `ortho_size` changes by the same factor. Default `0.1`.
---@field recenter number|boolean It swings back behind the target this many seconds after a player or a script last turned it; `true` is 1. Default `false`.
---@field damping Damping It damps the pivot and the distance. Default `0`.

---@class (partial) OrbitOptions: OrbitStage

---An orbit with other defaults, and two more options.
---@class ThirdPersonStage: OrbitStage
---@field offset vec3 By default the pivot is at 78% of the target's height above its feet, or 1.4 m above a target with no height.
---@field distance number Default `2`.
---@field min_distance number Default `1`.
---@field max_distance number Default `5`.
---@field azimuth number Degrees round from where the target's back was in the first tick. Default `0`.
---@field min_elevation number Default `-60`.
---@field max_elevation number Default `60`.
---@field button MouseButton|false Default `false`.
---@field damping Damping Default `0.4`.
---@field shoulder number Metres to the camera's right, to see past the character. Default `0`.
---@field avoid ArmAvoid Whether and how it keeps the target in sight. Default `true`, which is `"smooth"`.

---@class (partial) ThirdPersonOptions: ThirdPersonStage
---@field target Target

---@class FlyStage: Stage
---@field target Target? The camera's subject. It does not steer.
---@field speed number Metres a second. Default `5`.
---@field boost number How many times as fast it goes with Shift. Default `4`.
---@field sensitivity number Degrees a pixel. Default `0.2`.
---@field stick_speed number Degrees a second at full tilt of the `look` stick. Default `180`.
---@field player number Whose gamepad steers it. Only player 1 has the keys and the mouse. Default `1`.
---@field button MouseButton|false The button that turns it; with `false`, the mouse always does. Default `false`.
---@field damping Damping It damps the velocity. Default `0`.

---@class (partial) FlyOptions: FlyStage

---@class TrackStage: Stage
---@field path Path The path that the camera stays on.
---@field target Target What it stays nearest to.
---@field lead number Metres along the path, ahead of the nearest point. Default `0`.
---@field offset vec3 In the path's own axes. Default `{ 0, 0, 0 }`.
---@field damping Damping Along the path. Default `0`.

---@class (partial) TrackOptions: TrackStage
---@field path Path
---@field target Target

---@class ComposeStage: Stage
---@field target Target What it frames.
---@field offset vec3 From the target, in the target's axes. Default `{ 0, 0, 0 }`.
---@field screen number[] Where the target belongs, in 0..1 from the bottom left. Default `{ 0.5, 0.5 }`.
---@field dead_zone number[] Width and height of the zone where the target moves freely, as shares of the picture. Default `{ 0, 0 }`.
---@field limit number[] Width and height of the zone that the target never leaves. Default `{ 0.8, 0.8 }`.
---@field damping Damping In a `vec3`, x is across the picture and y is up it. Default `0`.
---@field lookahead number Seconds of the target's travel to aim ahead by. Default `0`.

---@class (partial) ComposeOptions: ComposeStage
---@field target Target

---@class FrameStage: Stage
---@field target Target What it frames.
---@field offset vec3 From the target, in the target's axes. Default `{ 0, 0, 0 }`.
---@field distance number The target's depth, in metres. Default `10`.
---@field screen number[] Where the target belongs, in 0..1 from the bottom left. Default `{ 0.5, 0.5 }`.
---@field dead_zone number[] Width and height of the zone where the target moves freely, as shares of the picture. Default `{ 0, 0 }`.
---@field limit number[] Width and height of the zone that the target never leaves. Default `{ 0.8, 0.8 }`.
---@field damping Damping In a `vec3`, x is across the picture, y is up it and z is the depth. Default `0`.
---@field lookahead number Seconds of the target's travel to move ahead by. Default `0`.

---@class (partial) FrameOptions: FrameStage
---@field target Target

---@class LockOnStage: Stage
---@field target Target What it stays behind.
---@field enemy Target? What it keeps in the picture too. With none, it keeps its heading.
---@field offset vec3 From the target, and from the enemy, to the point that is framed. It applies only to a node. Default `{ 0, 1.2, 0 }`.
---@field distance number Metres behind the target. Default `4`.
---@field elevation number Degrees above the target, while the enemy is level with it. Default `15`.
---@field shoulder number Metres to the camera's right, to see past the target. Default `0.9`.
---@field damping Damping Turns are damped by its x, or by 0.5 if that is more. Following the target is damped by half of it. Default `0.6`.

---@class (partial) LockOnOptions: LockOnStage
---@field target Target

---@class GroupStage: Stage
---@field targets Node[] The nodes whose bounding boxes must show.
---@field fill number The share of the picture that they fill. Default `0.8`.
---@field adjust "dolly"|"zoom" Moves the camera, or changes its lens. Default `"dolly"`.
---@field damping Damping Default `0`.

---@class (partial) GroupOptions: GroupStage
---@field targets Node[]

---@class AvoidStage: Stage
---@field target Target? What must stay in sight; by default the camera's subject.
---@field offset vec3 From the target, in the target's axes. Default `{ 0, 0, 0 }`.
---@field radius number Metres that the camera keeps from surfaces. Default `0.2`.
---@field layers Layers What counts as in the way; by default all.
---@field ignore Node[] Nodes to pass through, with their descendants. The target itself is always ignored.
---@field preset "smooth"|"instant" Sets the defaults of the six options below. Default `"smooth"`.
---@field hold number Seconds that the camera stays close after the way has cleared. Default `0.15`.
---@field damping Damping For moving back out. Default `1.2`.
---@field min_distance number The nearest that the camera comes to the target, unless it would be inside a solid. It rises to keep this distance. Default `1.2`.
---@field min_time number Seconds for which something must hide the target before it counts. Default `0.5`.
---@field damping_in number The damping for moving in. Default `0.4`.
---@field anticipate boolean Whether it starts to move before an obstacle hides the target. Default `true`.

---@class (partial) AvoidOptions: AvoidStage

---@class ConfineStage: Stage
---@field min vec3? The box's lowest corner, in the world.
---@field max vec3? Its highest.
---@field outline number[][]? The corners of a polygon, concave or not, as pairs.
---@field plane "xz"|"xy" The plane that the outline lies in: the ground, or a side view. Default `"xz"`.
---@field whole_view boolean Keeps the edges of the picture inside the outline, and not just the camera. Default `false`.

---@class (partial) ConfineOptions: ConfineStage

---@class DollyZoomStage: Stage
---@field target Target What keeps its size.
---@field height number Metres that the picture shows at the target. Default `2`.

---@class (partial) DollyZoomOptions: DollyZoomStage
---@field target Target

---@class MixStage: Stage
---@field cameras Camera[] The cameras to mix.
---@field weights number[] One for each, 0 or more. By default they are equal.

---@class (partial) MixOptions: MixStage
---@field cameras Camera[]

---@class HandheldStage: Stage
---@field amount number Scales the motion. Default `1`.
---@field preset "calm"|"normal"|"walk"|"run" What the operator is doing. Default `"normal"`.
---@field seed integer Each seed gives a different motion. Default `0`.

---@class (partial) HandheldOptions: HandheldStage

return rigs
