---@meta
-- A view is a rectangle of the screen or of a texture, which shows one camera at a time.

---@class ViewProperties
---@field name string What the trace and a save know it by.
---@field enabled boolean Whether it is drawn. Default `true`.
---@field camera Camera? The live camera. Setting it cuts, and nil releases.
---@field rect number[] x, y, width and height, in 0..1 from the bottom left. Default `{ 0, 0, 1, 1 }`.
---@field order number Lower ones are drawn first. Equal ones are drawn in order of creation. Default `0`.
---@field target Texture? A texture to draw into. The view is drawn before the views that show that texture.
---@field clear "sky"|"color"|"image"|"depth"|"none" What lies behind. `"depth"` keeps earlier views' colour, and `"none"` their depth too. Default `"sky"`.
---@field color Color The background, when `clear` is `"color"`. Default `{ 0, 0, 0, 1 }`.
---@field image string|Texture|nil The background, when `clear` is `"image"`.
---@field clear_depth number The depth that it starts from, in 0..1. Default `1`.
---@field clear_stencil integer The stencil mark that it starts from, in 0..255. Default `0`.
---@field default_blend number Seconds to blend for when the view chooses a camera by itself. Default `0`.
---@field blends BlendEntry[] The blend for each pair of cameras, when the view or a `switch` chooses the camera.

---@class (partial) ViewOptions: ViewProperties

---@class View: ViewProperties
---@field size integer[] Read-only. Width and height in pixels.
---@field aspect number Read-only. Width over height.
---@field position vec3 Read-only. Where it sees from, with blends and shake.
---@field rotation quat Read-only. How it is turned, with blends and shake.
---@field forward vec3 Read-only. Its line of sight.
---@field right vec3 Read-only. The way to the picture's right, in the world.
---@field up vec3 Read-only. The way to the picture's top, in the world.
---@field fov number Read-only. Vertical, in degrees.
local View = {}

---Shows a camera at once. The view holds that camera until the next cut, blend, dissolve or release, or until the
---camera is disabled.
---@param camera Camera
---@param options? CutOptions
---@return Action
function View:cut(camera, options) end

---Moves from what it shows now to a camera, and holds that.
---@param camera Camera
---@param seconds number
---@param options? BlendOptions
---@return Action
function View:blend(camera, seconds, options) end

---Cross-fades the picture to a camera's, and holds that.
---@param camera Camera
---@param seconds number
---@param options? CutOptions
---@return Action
function View:dissolve(camera, seconds, options) end

---Ends the hold of a cut or a blend. The view goes to a switch's camera, or else chooses by `priority`. In a sequence, it goes back to the camera that was held before the sequence.
---@param seconds? number By default as `blends` says, or else `default_blend`.
---@param options? ReleaseOptions
---@return Action
function View:release(seconds, options) end

---Where it shows a target: x and y in 0..1 from the bottom left, and z as depth in metres.
---@param target Target
---@return vec3
function View:to_screen(target) end

---The ray into the scene through a point of the view.
---```lua
---director.on("update", function()
---  if input.mouse_pressed("left") then
---    local origin, direction = director.main:ray(input.mouse_position())
---    local hit = scene.raycast(origin, origin + direction * 100)
---    print(hit and hit.node.name)
---  end
---end)
---```
---@param x number
---@param y number
---@return vec3 origin
---@return vec3 direction
---@overload fun(self: View, point: vec3|number[]): vec3, vec3
function View:ray(x, y) end

---@class ReleaseOptions
---@field ease? Ease Default `"in_out"`.
---@field arc? Arc The way that it travels. Default `"straight"`.
---@field avoid? boolean Goes round solids, and not through them. Default `true`.

---@class BlendOptions: ReleaseOptions, CutOptions
---@field inherit? boolean Starts an orbit on the side where the view is now. Default `false`.

---If several entries match, the one that names more cameras wins, and then the later one. Its ease cannot be a function.
---@class BlendEntry: ReleaseOptions
---@field from? Camera By default any.
---@field to? Camera By default any.
---@field seconds number 0 is a cut.

---A straight line, or a swing round the subject: over a sphere, or round a vertical axis through the subject.
---@alias Arc "straight"|"spherical"|"cylindrical"
