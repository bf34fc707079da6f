extends RefCounted
## Moves the actors that the script controls while a sequence plays.

const Actors = preload("actors.gd")
const Wire = preload("wire.gd")

## Each puppet's interpolation mode from before the sequence, by its instance id.
var _own_modes: Dictionary[int, Node.PhysicsInterpolationMode] = {}


## Gives each puppet its pose in a reply's `nodes`. One that is moved in every drawn frame must not be interpolated too.
func move(puppets: Array[Node3D], poses: Dictionary, each_frame: bool) -> void:
	for puppet: Node3D in puppets:
		var pose: Variant = poses.get(Actors.wanted_name(puppet))
		if pose == null:
			continue
		if each_frame and not _own_modes.has(puppet.get_instance_id()):
			_own_modes[puppet.get_instance_id()] = puppet.physics_interpolation_mode
			puppet.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
		puppet.global_transform = Wire.pose(pose).scaled_local(puppet.global_basis.get_scale())


## Gives each puppet its own interpolation mode back.
func release() -> void:
	for id: int in _own_modes:
		var puppet: Node3D = instance_from_id(id)
		if puppet:
			puppet.physics_interpolation_mode = _own_modes[id]
			puppet.reset_physics_interpolation()
	_own_modes.clear()
