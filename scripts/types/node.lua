---@meta
-- What every node has, and then shapes, models and lights.

---A node, wherever it goes, or a point in the world.
---@alias Target Node|vec3

---`"#rrggbb"`, `"#rrggbbaa"`, or `{ r, g, b, a? }` in 0..1; all sRGB. It reads back as four numbers.
---@alias Color string|number[]

---A node that was looked up by name, or nil. An editor cannot know its kind, so the type checks as any kind.
---@alias Found Node|any

---@class NodeProperties
---@field name string What `scene.find`, `--node` and a save know it by. Unnamed nodes are `box1`, `camera2` and so on, or `box+1` if made during play.
---@field tag string? A label that many may share, for `scene.tagged`.
---@field parent Node? The node that carries it. Changing it keeps the local pose; `attach` keeps the pose in the world instead.
---@field visible boolean When false, neither it nor its descendants are drawn or hit. Default `true`.
---@field layer string|integer Its parent's, unless it sets its own. Default `"default"`.
---@field position vec3 Metres, in its parent's space. Default `{ 0, 0, 0 }`.
---@field rotation quat In its parent's space.
---@field scale vec3|number A number scales all three axes. It reads back as a `vec3`. Default `{ 1, 1, 1 }`.
---@field world_position vec3 Its position in the world.
---@field world_rotation quat Its rotation in the world.
---@field aim Target? What it keeps facing.
---@field aim_offset vec3 From the `aim` target to the point that is faced, in that target's own axes. Default `{ 0, 0, 0 }`.
---@field aim_damping number Seconds to close 99% of the turn. Default `0`.
---@field aim_level boolean Turns about Y only, as a person does. Default `false`.

---@class (partial) NodeOptions: NodeProperties

---A thing in the scene, with a pose and perhaps a parent.
---@class Node: NodeProperties
---@field forward vec3 Read-only. The way it faces in the world: its -Z, or a model's `front`.
---@field right vec3 Read-only. The way to its right, in the world.
---@field up vec3 Read-only. The way to its top, in the world.
---@field height number Read-only. Metres, at rest and with its descendants, except those that are hidden or attached on another layer.
---@field eyes Node Read-only. Its descendant named `eyes`, or else a node in its head, or else a node at 93% of its height. An empty gives itself.
---@field children Node[] Read-only. The nodes whose parent it is.
---@field destroyed boolean Read-only. Once it is true, any other use of the node is an error. Default `false`.
local Node = {}

---Turns it to face a target, once. `aim` keeps it facing.
---@param target Target
---@param up? vec3 Default +Y.
function Node:look_at(target, up) end

---Moves it to a point in the world at once. Damped cameras jump with it, and no frame shows it on the way.
---@param position Target
function Node:teleport(position) end

---Puts it back as the script's top level left it, with its rig and its follower.
function Node:reset() end

---Its descendant of that name, or nil.
---@param name string
---@return Found
function Node:find(name) end

---The corners of the box in the world that holds it and its visible descendants, as they are posed now.
---@return vec3 min
---@return vec3 max
function Node:bounds() end

---Sends it along a path, in place of any that it follows now.
---@param path Path
---@param options? FollowerOptions
---@return Follower
function Node:follow(path, options) end

---Walks it to the x and z that the target has now, going round solids. It keeps its height above the ground.
---A model plays its `walk` clip, and then `idle`.
---@param target Target
---@param options? WalkOptions
---@return Action
function Node:walk_to(target, options) end

---Turns it about Y to face where the target is now.
---@param target Target
---@param seconds? number By default, as long as a person would take.
---@return Action
function Node:turn_to(target, seconds) end

---Changes its parent, and keeps its pose and its size in the world.
---@param parent Node? Nil leaves it with none.
function Node:attach(parent) end

---Removes it and its descendants. Properties that referred to them read as nil.
function Node:destroy() end

---@class WalkOptions
---@field speed? number Metres a second; default 1.4.
---@field face? Target What it turns to as it arrives.
---@field avoid? boolean Whether it goes round solids; default true.

---@class ShapeProperties: NodeProperties
---@field size vec3|number Its full extent in metres. A plane or a sprite also takes its two sides. Default `{ 1, 1, 1 }`.
---@field color Color By default light grey, or white under a texture.
---@field opacity number From 0 to 1. Default `1`.
---@field texture string|Texture|nil An image's file, or a texture that a view draws into.
---@field unlit boolean Shows its colour whatever the light. Default `false`.
---@field solid boolean Whether casts hit it, and so whether cameras avoid it. Default `true`.
---@field stencil { write?: integer, equal?: integer }? `write` marks its pixels with a value in 0..255. `equal` draws it only where the mark has that value.

---@class (partial) ShapeOptions: ShapeProperties

---A box, a sphere, a plane, a capsule, a cylinder, a cone or a sprite.
---@class Shape: Node, ShapeProperties

---@class ModelProperties: NodeProperties
---@field file string Fixed at creation. A glTF, GLB, FBX or OBJ file, relative to the main script's folder.
---@field clip_files table<string, string> Fixed at creation. Further clips, each a name and the file that holds it.
---@field light_scale number Fixed at creation. Multiplies its lights. By default 1, or 1/683 for a glTF from Blender 3.4 on.
---@field solid boolean Whether casts hit it, and so whether cameras avoid it. Default `true`.
---@field front "+z"|"-z"|"+x"|"-x"|"+y"|"-y" The axis it faces along, for `forward`, `aim` and followers. Along Y, its up is +Z. Default `"+z"`.
---@field gaze Target? What its head turns to, over any clip. Another actor is looked in the eyes. With nil, the head eases back.
---@field gaze_limit number The most degrees that its head turns from its body. Default `70`.

---@class (partial) ModelOptions: ModelProperties
---@field file string

---The root of a model file's nodes.
---@class Model: Node, ModelProperties
---@field cameras Camera[] Read-only. The cameras in the file, which start disabled.
---@field clips string[] Read-only. The names of its animations.
---@field playing Clip? Read-only. Its main clip.
---@field head Node? Read-only. The head bone of its skeleton.
---@field morphs table<string|integer, number> Read-only. Its morphs' weights, by name or by number from 1, to set or tween.
---@field morph_names string[] Read-only. In the order of their numbers.
local Model = {}

---Plays an animation, in place of the one that plays now or, with a `mask`, over it.
---@param clip? string|integer A name, or a number from 1. With none, all play at once.
---@param options? ClipOptions
---@return Clip
---@overload fun(self: Model, options: ClipOptions): Clip
function Model:play(clip, options) end

---The name of the model's clip for a gait, or nil. It is the plainest name with the gait's word in it, as for `walk_to`.
---```lua
---local hero = scene.model { file = "hero.glb" }
---hero:play(hero:clip_for("run"), { loop = true }) -- "run", "Run" or "Running_A"
---```
---@param gait Gait
---@return string?
function Model:clip_for(gait) end

---Bends the two joints above a bone to bring it to a target, or as near as it can come, and keeps it there.
---@param bone string Such as `"hand_R"`.
---@param target Target? Nil lets go.
---@param seconds? number Default 0.5.
---@return Action
function Model:reach(bone, target, seconds) end

---@class ClipProperties
---@field loop boolean Whether it repeats for ever. Default `false`.
---@field speed number A negative one plays it backward from its end. Default `1`.
---@field fade number Seconds over which it takes over from the clip before. Default `0`.
---@field time number Seconds into the clip. Default `0`.
---@field file string? Fixed at creation. Another model file to take the clip from. Its bones are matched by name.
---@field root_motion boolean Fixed at creation. Whether its travel over the ground moves the model. Default `false`.
---@field mask string? Fixed at creation. A bone's name. The clip plays only on that bone and its descendants, which return to the main clip when it ends.
---@field weight number From 0 to 1: how much it overrides the main clip, or with no mask the rest pose. Default `1`.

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
---@field range number? The metres at which a lamp has faded to nothing. With none, it reaches for ever.

---@class (partial) LightOptions: LightProperties

---A sun or a lamp.
---@class Light: Node, LightProperties
