---@meta
-- A camera is a node with a lens. It looks down its -Z.

---@class CameraProperties: NodeProperties
---@field fov number Degrees along `fov_axis`. Whichever of this and `focal_length` was set last applies. Default `60`.
---@field fov_axis "vertical"|"horizontal" Default `"vertical"`.
---@field focal_length number Millimetres, on the `sensor`.
---@field sensor number[] Width and height in millimetres. Default `{ 36, 24 }`.
---@field sensor_fit "auto"|"horizontal"|"vertical" The side of the picture that the sensor spans, as in Blender. Default `"auto"`.
---@field shift number[] Slides the picture without turning, as a share of the side that `sensor_fit` names. Default `{ 0, 0 }`.
---@field near number Metres to the nearest thing drawn. Default `0.3`.
---@field far number Metres to the farthest. Default `1000`.
---@field orthographic boolean Default `false`.
---@field ortho_size number Half the height that an orthographic camera shows, in metres. Default `5`.
---@field projection mat4? Overrides the lens, until it is nil again.
---@field aperture number The f-number, for exposure and depth of field. Default `16`.
---@field shutter number Seconds, for exposure and motion blur. Default `1 / 125`.
---@field iso number Default `100`.
---@field lock_exposure boolean Keeps `aperture`, `shutter` and `iso` from changing the brightness under `hdr`. Default `false`.
---@field depth_of_field boolean Blurs what is out of focus. Default `false`.
---@field motion_blur boolean In a `final` render, blurs what moves while the `shutter` is open. Default `false`.
---@field focus number|Target|nil Metres, or a target. With none, the subject is in focus.
---@field layers Layers The layers that it sees; by default all. It reads back as a mask.
---@field enabled boolean Whether the main view may choose it, and whether its rig runs while no view shows it. Default `true`.
---@field priority number Unless a cut or a switch holds another, the main view shows the enabled camera with the highest priority. On a tie, a shot loses to any other camera. Default `0`.
---@field rig (Stage|StageFunction)[] The stages that move it, run in order every tick. Default `{}`.
---@field roll number Degrees of tilt about the line of sight. Default `0`.
---@field subject Target? What the shot is of, for focus and `check`. By default `aim`, or else the rig's target.
---@field file string? Fixed at creation. A `.chan` file to play, with its first line at time 0.
---@field rotation_order "xyz"|"zxy"|nil Fixed at creation. The order of the `.chan` file's angles. It must be given, since the file does not say.
---@field fps number The `.chan` file's lines a second. Default `24`.

---@class (partial) CameraOptions: CameraProperties

---@class Camera: Node, CameraProperties
---@field ev number Read-only. The exposure value: log2(aperture² / shutter × 100 / iso).
---@field live boolean Read-only. Whether a view shows it, even as part of a blend.
---@field aspect number Read-only. Width over height of the view that shows it, or else of the main view.
local Camera = {}

---Where a target is in its picture: x and y in 0..1 from the bottom left, and z as depth in metres.
---@param target Target
---@return vec3
function Camera:to_screen(target) end

---The lens's own projection, even if `projection` is set.
---@param aspect? number Default the camera's own.
---@return mat4
function Camera:lens_matrix(aspect) end

---Offsets its picture for this tick, and leaves its `position` and `rotation` alone. Use it for shake.
---```lua
---local function sway(camera)
---  camera:correct { rotation = { 0, 0, 2 * math.noise(time.now) } }
---end
---scene.camera { rig = { sway } }
---```
---@param offset Correction
function Camera:correct(offset) end

---@class Correction
---@field position? vec3 Metres, in the world's axes.
---@field rotation? quat About the camera's own axes.
---@field fov? number Degrees to add.
