---@meta
-- Making nodes, finding them, and casting rays at them. A constructor's options are its node's properties.

---@class scene
scene = {}

---A box, centred on its node.
---```lua
---local crate = scene.box { name = "crate", position = { 0, 0.5, 0 }, color = "#b07d48" }
---crate.rotation = { 0, 30, 0 }
---```
---@param options? ShapeOptions
---@return Shape
function scene.box(options) end

---A sphere. Its `size` is the diameter.
---@param options? ShapeOptions
---@return Shape
function scene.sphere(options) end

---A flat rectangle in XZ, as for a floor.
---@param options? ShapeOptions
---@return Shape
function scene.plane(options) end

---An upright capsule, as for an actor's stand-in.
---@param options? ShapeOptions
---@return Shape
function scene.capsule(options) end

---An upright cylinder.
---@param options? ShapeOptions
---@return Shape
function scene.cylinder(options) end

---A cone with its tip up.
---@param options? ShapeOptions
---@return Shape
function scene.cone(options) end

---A flat rectangle in XY, as for a picture or a monitor.
---@param options? ShapeOptions
---@return Shape
function scene.sprite(options) end

---A node with nothing to see: a parent, a mark or a target.
---@param options? NodeOptions
---@return Node
function scene.empty(options) end

---A glTF, GLB, FBX or OBJ file. The nodes in it become descendants under their own names.
---```lua
---local hero = scene.model { name = "hero", file = "hero.glb" }
---hero:play("walk", { loop = true })
---```
---@param options ModelOptions
---@return Model
function scene.model(options) end

---A light. A scene with none gets a default one.
---@param options? LightOptions
---@return Light
function scene.light(options) end

---A curve to travel along, from one of `points`, `root` and `file`.
---```lua
---local road = scene.path { points = { { 0, 2, 8 }, { 6, 3, 0 }, { 0, 2, -8 } } }
---scene.camera { aim = { 0, 0, 0 } }:follow(road, { duration = 5, ease_in = 1, ease_out = 1 })
---```
---@param options PathOptions
---@return Path
function scene.path(options) end

---A camera.
---@param options? CameraOptions
---@return Camera
function scene.camera(options) end

---The node of that name, inside models too, or nil.
---@param name string
---@return Found
function scene.find(name) end

---Every node with that `tag`, in order of creation.
---@param tag string
---@return Node[]
function scene.tagged(tag) end

---Where a target is in the world.
---@param target Target
---@param offset? vec3 In the target's own axes, with +Z behind it.
---@return vec3
function scene.position_of(target, offset) end

---The metres from a target's origin up to a share of its height, or nil for a point or a node with no height.
---```lua
---local hero = scene.capsule { size = { 0.6, 2, 0.6 } }
---scene.camera { position = { 0, 1, 4 }, aim = hero, aim_offset = { 0, scene.height_at(hero, 0.75), 0 } } -- 0.5 m up
---```
---@param target Target
---@param share number 0 is at its feet, and 1 at its top.
---@param camera? Camera Counts only the parts that this camera draws.
---@return number?
function scene.height_at(target, share, camera) end

---Sets the sky, the ambient light, the fog and the tone mapping. A later call changes only what it names.
---@param options? EnvironmentOptions
---@return Environment
function scene.environment(options) end

---A picture for a view to draw into, and for a shape to show.
---```lua
---local feed = scene.texture { size = { 320, 180 } }
---scene.sprite { size = { 1.6, 0.9 }, texture = feed, unlit = true }
---director.view { target = feed, camera = scene.camera { position = { 5, 3, 5 }, aim = { 0, 0, 0 } } }
---```
---@param options? { name?: string, size?: integer[]|integer } The size is in pixels; default 512 by 512.
---@return Texture
function scene.texture(options) end

---The first visible, solid surface on the way from one target to another, or nil.
---@param from Target
---@param to Target
---@param options? CastOptions
---@return Hit?
function scene.raycast(from, to, options) end

---Like `raycast`, for a sphere that moves from one target to the other.
---@param from Target
---@param to Target
---@param radius number Metres.
---@param options? CastOptions
---@return Hit?
function scene.spherecast(from, to, radius, options) end

---@class CastOptions
---@field layers? Layers The layers that can be hit; default all.
---@field ignore? Node|Node[] Nodes to pass through, with their descendants.

---@class Hit
---@field node Node? What was hit; nil for something that only a hosting game knows.
---@field position vec3 The point of contact.
---@field normal vec3 The way that the surface faces there.
---@field distance number Metres that the ray, or the sphere's centre, travelled.

---@class Environment
---@field sky string|string[]|Gradient A panorama's file, six faces' files (+X, -X, +Y, -Y, +Z, -Z), or by default a gradient.
---@field ambient number|Color Light from all round: a strength, or a colour. Default `0.35`.
---@field fog Fog|false|nil Haze with distance; `false` clears it.
---@field hdr boolean Whether exposure and tone mapping apply. Without it, unlit colours come out exact. Default `false`.
---@field tone_map "aces"|"none" How bright light becomes colour, under `hdr`. Default `"aces"`.

---@class (partial) EnvironmentOptions: Environment

---@class Gradient
---@field top? Color Straight up.
---@field horizon? Color Level with the eye.
---@field bottom? Color Straight down.

---@class Fog
---@field color? Color By default the sky's horizon.
---@field near? number Metres at which it begins; default 0.
---@field far? number Metres at which it hides all; default 200 beyond `near`.
---@field density? number Makes it thicken exponentially instead, by this much a metre.

---@class Texture
---@field name string Fixed at creation. A save finds the texture again by this.
---@field size integer[] Fixed at creation. Width and height in pixels. Default `{ 512, 512 }`.
