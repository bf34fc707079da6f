---@meta
-- What every node has, and then shapes, models and lights.

---A node, wherever it goes, or a point in the world.
---@alias Target Node|vec3

---`"#rrggbb"`, `"#rrggbbaa"`, or `{ r, g, b, a? }` in 0..1; all sRGB. It reads back as four numbers.
---@alias Color string|number[]

---A node that was looked up by name, or nil. An editor cannot know its kind, so it accepts it as any.
---@alias Found Node|any

---@class NodeProperties
---@field name string What `scene.find`, `--node` and a save know it by. Unnamed nodes are `box1`, `camera2` and so on.
---@field tag string? A label that many may share, for `scene.tagged`.
---@field parent Node? The node that carries it. Changing it keeps the local pose.
---@field visible boolean When false, neither it nor its descendants are drawn or hit. Default `true`.
---@field layer string|integer Its parent's, unless it sets its own. Default `"default"`.
---@field position vec3 Metres, in its parent's space. Default `{ 0, 0, 0 }`.
---@field rotation quat In its parent's space.
---@field scale vec3|number A number scales all three axes. It reads back as a `vec3`. Default `{ 1, 1, 1 }`.
---@field world_position vec3 Its position in the world.
---@field world_rotation quat Its rotation in the world.
---@field aim Target? What it keeps facing.
---@field aim_offset vec3 From the aim to the point faced, in the aim's own axes. Default `{ 0, 0, 0 }`.
---@field aim_damping number Seconds to close 99% of the turn. Default `0`.
---@field aim_level boolean Turns about Y only, as a person does. Default `false`.

---@class (partial) NodeOptions: NodeProperties

---A thing in the scene, with a pose and perhaps a parent.
---@class Node: NodeProperties
---@field forward vec3 Read-only. The way it faces in the world: its -Z, or a model's `front`.
---@field right vec3 Read-only. The way to its right, in the world.
---@field up vec3 Read-only. The way to its top, in the world.
---@field height number Read-only. Metres, at rest and with its descendants.
---@field eyes Node Read-only. Its descendant named `eyes`, or else a node at 93% of its height. An empty is its own.
---@field children Node[] Read-only. The nodes whose parent it is.
---@field destroyed boolean Read-only. Once it is true, any other use of the node is an error. Default `false`.
local Node = {}

---Turns it to face a target, once. `aim` keeps it facing.
---@param target Target
---@param up? vec3 Default +Y.
function Node:look_at(target, up) end

---Moves it to a point in the world in a jump, which no damping trails and no frame is interpolated across.
---@param position Target
function Node:teleport(position) end

---Puts it back as the script's top level left it, with its rig and its follower.
function Node:reset() end

---Its descendant of that name, or nil.
---@param name string
---@return Found
function Node:find(name) end

---The corners of the box in the world that holds it and its descendants, as they are posed now.
---@return vec3 min
---@return vec3 max
function Node:bounds() end

---Sends it along a path, in place of any that it follows now.
---@param path Path
---@param options? FollowerOptions
---@return Follower
function Node:follow(path, options) end

---Removes it and its descendants. Properties that referred to them read as nil.
function Node:destroy() end

---@class ShapeProperties: NodeProperties
---@field size vec3|number Its full extent in metres. A plane or a sprite also takes its two sides. Default `{ 1, 1, 1 }`.
---@field color Color By default light grey, or white under a texture.
---@field opacity number From 0 to 1. Default `1`.
---@field texture string|Texture|nil An image's file, or a texture that a view draws into.
---@field unlit boolean Shows its colour whatever the light. Default `false`.
---@field solid boolean Whether casts hit it, and so whether cameras avoid it. Default `true`.
---@field stencil { write?: integer, equal?: integer }? Marks its pixels with 0..255, or draws only where the mark is equal.

---@class (partial) ShapeOptions: ShapeProperties

---A box, a sphere, a plane, a capsule, a cylinder, a cone or a sprite.
---@class Shape: Node, ShapeProperties

---@class ModelProperties: NodeProperties
---@field file string Fixed at creation. A glTF, GLB or OBJ file, relative to the main script's folder.
---@field solid boolean Whether casts hit it, and so whether cameras avoid it. Default `true`.
---@field front "+z"|"-z"|"+x"|"-x"|"+y"|"-y" The axis it faces along, for `forward`, `aim` and followers. Default `"+z"`.

---@class (partial) ModelOptions: ModelProperties
---@field file string

---The root of a model file's nodes.
---@class Model: Node, ModelProperties
---@field cameras Camera[] Read-only. The cameras in the file, which start disabled.
---@field clips string[] Read-only. The names of its animations.
---@field playing Clip? Read-only. The clip that it was last told to play.
local Model = {}

---Plays an animation, in place of the one that plays now.
---@param clip? string|integer A name, or a number from 1. With none, all play at once.
---@param options? ClipOptions
---@return Clip
---@overload fun(self: Model, options: ClipOptions): Clip
function Model:play(clip, options) end

---@class ClipProperties
---@field loop boolean Whether it repeats for ever. Default `false`.
---@field speed number A negative one plays it backward from its end. Default `1`.
---@field fade number Seconds over which it takes over from the clip before. Default `0`.
---@field time number Seconds into the clip. Default `0`.

---@class (partial) ClipOptions: ClipProperties

---An animation that is playing.
---@class Clip: Action, ClipProperties
---@field node Model Read-only. The model that it moves.
---@field clip string? Fixed at creation. Its name, or nil if several play.
---@field duration number Read-only. Seconds, at a speed of 1.

---@class LightProperties: NodeProperties
---@field kind "sun"|"point"|"spot" A sun shines everywhere alike; the others shine from their position. Default `"sun"`.
---@field direction vec3 The way that it shines, in the world. By default down, at a slant.
---@field color Color Default `{ 1, 1, 1, 1 }`.
---@field intensity number At 1, a white surface that faces a sun, or a lamp 3 m away, is lit to white. Default `1`.
---@field shadows boolean Default `false`.
---@field angle number The full width of a spot's cone, in degrees. Default `45`.
---@field softness number The share of a spot's cone over which it fades. Default `0.25`.

---@class (partial) LightOptions: LightProperties

---A sun or a lamp.
---@class Light: Node, LightProperties
