---@meta
-- Paths, and the followers that carry nodes along them.

---@class PathProperties: NodeProperties
---@field points (Target|Waypoint)[] Two or more. A node among them moves the path as it moves. They read back as world points.
---@field root Node? A node whose children are the waypoints.
---@field file string? Fixed at creation. A ribbon or a polyline, in OBJ or glTF.
---@field object string? Fixed at creation. The mesh to take, if the file has several.
---@field curve "centripetal"|"chordal"|"uniform"|"linear"|"quadratic" The first three are Catmull-Rom splines; `"quadratic"` runs through the midpoints. Default `"centripetal"`.
---@field closed boolean Whether it is a loop. For a file, its faces decide that. Default `false`.
---@field show boolean Draws it as a red line. Default `false`.
---@field hide_waypoints boolean Hides the children of `root`. Default `true`.

---@class (partial) PathOptions: PathProperties

---@class Waypoint
---@field position Target A plain point is in the path's own space.
---@field rotation? quat For `orient = "waypoints"`.
---@field roll? number Degrees about the tangent, for `orient = "tangent"`.

---@class Path: Node, PathProperties
---@field length number Read-only. Metres.
local Path = {}

---The world pose at a share of its length. The rotation looks along the path.
---@param share number From 0 to 1.
---@return vec3 position
---@return quat rotation
function Path:at(share) end

---The share of its length at which it comes nearest to a target.
---@param point Target
---@return number
function Path:nearest(point) end

---@class FollowerProperties
---@field duration number Seconds for one pass. Default `10`.
---@field speed number Metres a second on average, instead of `duration`.
---@field pace "even"|"points" A steady speed, or the same time from each point to the next. Default `"even"`.
---@field orient "tangent"|"waypoints"|"none" Faces along the path, takes the waypoints' rotations, or leaves the rotation alone. The node's `aim` overrides it. Default `"tangent"`.
---@field wrap "once"|"loop"|"ping_pong" What happens at the end. Default `"once"`.
---@field reverse boolean Travels backward without turning round. Default `false`.
---@field first integer? The point to start at, from 1. A negative one counts from the end.
---@field last integer? The point to end at, counted the same way.
---@field ease_in number Seconds to reach speed. Default `0`.
---@field ease_out number Seconds to stop. Default `0`.
---@field offset vec3 A shift in the path's own axes, such as a lane. Default `{ 0, 0, 0 }`.
---@field bank number How far it leans into turns: at 1, as an aircraft does. Default `0`.
---@field rate number Scales its speed: 0 holds it, and a negative one goes back. Default `1`.
---@field rotation_offset quat A turn on top of the path's own.
---@field autostart boolean When false it starts paused, with its node at the start. Default `true`.
---@field take string|Take A recording to play on top of the path's rotation. A missing file is an empty take.
---@field progress number Where it is, as a share of the path's length. Default `0`.
---@field point number Where it is, as a fractional point number. Default `1`.

---@class (partial) FollowerOptions: FollowerProperties

---The action that moves a node along a path.
---@class Follower: Action, FollowerProperties
---@field node Node|any Read-only. What it carries.
---@field path Path Read-only. What it runs along.

---One entry for each point of a path, played as smooth curves.
---@class Take
---@field format? 1 The version of this layout.
---@field rotation? number[][] `{ pitch, yaw, roll }` in degrees.
---@field fov? number[] Degrees.
---@field seam? TakeSeam For a whole lap of a closed path, which passes one point twice.

---The view at the end of a lap, in the path's own order. The take's entries for that point are the view at the lap's start.
---@class TakeSeam
---@field point? integer The point at which the lap begins and ends; by default 1.
---@field rotation? number[] `{ pitch, yaw, roll }` in degrees.
---@field fov? number Degrees.
