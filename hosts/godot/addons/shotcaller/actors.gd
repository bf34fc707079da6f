extends RefCounted
## Spawns, places and despawns a node in the script's scene for each Node3D of a group.

const Wire = preload("wire.gd")

## A person's size in metres, for an actor that has no meshes.
const DEFAULT_SIZE: Vector3 = Vector3(0.6, 1.8, 0.6)

## The keys of these three are instance ids, which can still be looked up once their nodes have been freed.
var _names: Dictionary[int, String] = {}
## Each actor that the process has been given. It is false for one that is to be spawned again.
var _spawned: Dictionary[int, bool] = {}
var _teleported: Dictionary[int, bool] = {}
## The keys of these two are the names in the script. The bodies are found anew in each step.
var _nodes: Dictionary[String, Node3D] = {}
var _bodies: Dictionary[String, Array] = {}


## The name that an actor asks for. It gets a number too if another has that name already.
static func wanted_name(actor: Node3D) -> String:
	return actor.get_meta(&"shotcaller_name", actor.name)


## The name that the script knows an actor by.
func name_of(actor: Node3D) -> String:
	var id: int = actor.get_instance_id()
	if not _names.has(id):
		var script_name: String = wanted_name(actor)
		var number: int = 1
		while _nodes.has(script_name):
			number += 1
			script_name = "%s#%d" % [wanted_name(actor), number]
		_names[id] = script_name
		_nodes[script_name] = actor
	return _names[id]


## Has every actor spawned again, for a script that may not know it.
func respawn_all() -> void:
	for id: int in _spawned:
		_spawned[id] = false


## For a new process, which has no actors to despawn.
func forget() -> void:
	_spawned.clear()


func mark_teleported(actor: Node3D) -> void:
	_teleported[actor.get_instance_id()] = true


## The events that bring the script up to date. Those in [param unplaced] are the script's to move.
func take_events(group: Array[Node], unplaced: Array[Node3D]) -> Array[Dictionary]:
	var present: Dictionary[int, Node3D] = {}
	for node: Node in group:
		if node is Node3D and not node.is_queued_for_deletion():
			present[node.get_instance_id()] = node
	var result: Array[Dictionary] = _despawn_absent(present)
	for id: int in present:
		var actor: Node3D = present[id]
		var script_name: String = name_of(actor)
		var teleports: bool = _teleported.has(id) or not _spawned.has(id)
		if not _spawned.get(id, false):
			result.append(_spawn_event(actor, script_name))
			_spawned[id] = true
		if teleports or actor not in unplaced:
			result.append_array(_place_events(actor, script_name, teleports))
	_teleported.clear()
	_bodies.clear()
	return result


## The physics bodies in and under the actors of these names.
func bodies(names: Array) -> Array[RID]:
	var result: Array[RID] = []
	for script_name: String in names:
		if not _bodies.has(script_name) and is_instance_valid(_nodes.get(script_name)):
			var parts: Array[Node] = _nodes[script_name].find_children("*", "CollisionObject3D", true, false)
			if _nodes[script_name] is CollisionObject3D:
				parts.append(_nodes[script_name])
			_bodies[script_name] = parts.map(func(part: CollisionObject3D) -> RID: return part.get_rid())
		result.append_array(_bodies.get(script_name, []))
	return result


func _despawn_absent(present: Dictionary[int, Node3D]) -> Array[Dictionary]:
	var events: Array[Dictionary] = []
	for id: int in _names.keys():
		if present.has(id):
			continue
		if _spawned.erase(id):
			events.append({"despawn": _names[id]})
		_nodes.erase(_names[id])
		_names.erase(id)
	return events


func _spawn_event(actor: Node3D, script_name: String) -> Dictionary:
	var event: Dictionary = {"spawn": script_name, "optional": true, "position": Wire.list(actor.global_position)}
	var size: Vector3 = actor.get_meta(&"shotcaller_size") if actor.has_meta(&"shotcaller_size") else _size_of(actor)
	event["size"] = Wire.list(size)
	if actor.has_meta(&"shotcaller_tag"):
		event["tag"] = actor.get_meta(&"shotcaller_tag")
	return event


func _place_events(actor: Node3D, script_name: String, teleports: bool) -> Array[Dictionary]:
	# The camera must follow the pose that is drawn. Just after a teleport, Godot's copy of that may be from before it.
	var pose: Transform3D = actor.global_transform if teleports else actor.get_global_transform_interpolated()
	var event: Dictionary = {"node": script_name}
	# An actor that is scaled to nothing has no rotation.
	if pose.basis.determinant() != 0.0:
		var rotation: Quaternion = pose.basis.get_rotation_quaternion()
		event["rotation"] = [rotation.x, rotation.y, rotation.z, rotation.w]
	event["position"] = Wire.list(pose.origin)
	if teleports:
		return [{"node": script_name, "teleport": event["position"]}, event]
	return [event]


## The size of the box round an actor's meshes, along its own axes.
func _size_of(actor: Node3D) -> Vector3:
	if actor.global_basis.determinant() == 0.0:
		return DEFAULT_SIZE
	var to_local: Transform3D = actor.global_transform.orthonormalized().inverse()
	var box: AABB = AABB()
	for node: Node in actor.find_children("*", "MeshInstance3D", true, false) + [actor]:
		var mesh: MeshInstance3D = node as MeshInstance3D
		if mesh:
			box = box.merge(to_local * mesh.global_transform * mesh.get_aabb())
	return box.size if box.has_volume() else DEFAULT_SIZE
