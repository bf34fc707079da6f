extends RefCounted
## Answers the script's rays and sphere casts from Godot's physics.

const Wire = preload("wire.gd")

## Metres. It is a little more than the error of the physics engines' own tests of overlap.
const SKIN: float = 0.002
## A motion whose cosine with a surface's normal is above this does not go into the surface.
const GRAZING: float = -0.01
## The most contacts that are looked at, for a sphere that starts in touch with something.
const MOST_CONTACTS: int = 8

var _shape: SphereShape3D = SphereShape3D.new()
var _query: PhysicsShapeQueryParameters3D = PhysicsShapeQueryParameters3D.new()
var _space: PhysicsDirectSpaceState3D


func _init() -> void:
	_query.shape = _shape


## The hit as the protocol writes it, or null.
func answer(cast: Dictionary, space: PhysicsDirectSpaceState3D, mask: int, ignored: Array[RID]) -> Variant:
	var from: Vector3 = Wire.vector(cast["from"])
	var to: Vector3 = Wire.vector(cast["to"])
	var radius: float = cast["radius"]
	var layers: int = mask & int(cast["layers"])
	if from.is_equal_approx(to):
		return null
	_space = space
	_query.collision_mask = layers
	_query.exclude = ignored
	return _cast_sphere(from, to, radius) if radius > SKIN else _cast_ray(from, to)


func _cast_ray(from: Vector3, to: Vector3) -> Variant:
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(from, to, _query.collision_mask)
	ray.exclude = _query.exclude
	var found: Dictionary = _space.intersect_ray(ray)
	return null if found.is_empty() else _hit(from.distance_to(found["position"]), found["normal"])


func _cast_sphere(from: Vector3, to: Vector3, radius: float) -> Variant:
	var direction: Vector3 = from.direction_to(to)
	var length: float = from.distance_to(to)

	# Godot's sweep passes through all of a shape that it starts in touch with, which may be the whole level. So a sphere
	# that moves further in hits at once, and any other shrinks until it is clear.
	_set_query(from, Vector3.ZERO, radius)
	var contacts: Array[Vector3] = _space.collide_shape(_query, MOST_CONTACTS)
	var clear_radius: float = radius
	# Each contact is a point on the sphere, and then a point on the other shape.
	for index: int in range(0, contacts.size(), 2):
		var push_out: Vector3 = contacts[index + 1] - contacts[index]
		if push_out.normalized().dot(direction) < GRAZING:
			return _hit(0.0, push_out.normalized())
		clear_radius = minf(clear_radius, radius - push_out.length() - SKIN)
	if clear_radius <= SKIN:
		return _cast_ray(from, to)
	return _sweep(from, direction, length, clear_radius)


## The sphere must start clear of everything.
func _sweep(from: Vector3, direction: Vector3, length: float, radius: float) -> Variant:
	_set_query(from, direction * length, radius)
	# These are the last fraction of the motion that is clear, and the first that is not.
	var fractions: PackedFloat32Array = _space.cast_motion(_query)
	if fractions[0] >= 1.0:
		return null

	# A sweep is good to only a few centimetres, which would show as a shudder along a wall. The plane of the surface
	# that it found gives the exact distance.
	var rough_distance: float = fractions[1] * length
	_set_query(from + direction * rough_distance, Vector3.ZERO, radius + 2.0 * SKIN)
	var contact: Dictionary = _space.get_rest_info(_query)
	var normal: Vector3 = contact.get("normal", -direction)
	if contact.is_empty() or normal.dot(direction) > GRAZING:
		return _hit(fractions[0] * length, normal)
	var point: Vector3 = contact["point"]
	var exact_distance: float = (radius - normal.dot(from - point)) / normal.dot(direction)
	return _hit(clampf(exact_distance, 0.0, rough_distance), normal)


func _set_query(centre: Vector3, motion: Vector3, radius: float) -> void:
	if not is_equal_approx(_shape.radius, radius):
		_shape.radius = radius
	_query.transform = Transform3D(Basis.IDENTITY, centre)
	_query.motion = motion


func _hit(distance: float, normal: Vector3) -> Dictionary:
	return {"distance": distance, "normal": Wire.list(normal)}
