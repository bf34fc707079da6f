extends RefCounted
## Godot's values as the protocol writes them, and back. The axes and the units are the same on both sides.


static func list(value: Vector3) -> Array[float]:
	return [value.x, value.y, value.z]


static func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


## The pose of a view or a node in a reply.
static func pose(posed: Dictionary) -> Transform3D:
	var xyzw: Array = posed["rotation"]
	return Transform3D(Basis(Quaternion(xyzw[0], xyzw[1], xyzw[2], xyzw[3]).normalized()), vector(posed["position"]))


## A reply has null where there is no text.
static func text(value: Variant) -> String:
	return "" if value == null else value


## Vectors, quaternions and colours become lists, where JSON alone would make them strings.
static func plain(value: Variant) -> Variant:
	var result: Variant = value
	match typeof(value):
		TYPE_FLOAT:
			result = value if is_finite(value) else null
		TYPE_VECTOR2, TYPE_VECTOR2I:
			result = plain([value[0], value[1]])
		TYPE_VECTOR3, TYPE_VECTOR3I:
			result = plain([value[0], value[1], value[2]])
		TYPE_VECTOR4, TYPE_VECTOR4I, TYPE_QUATERNION, TYPE_COLOR:
			result = plain([value[0], value[1], value[2], value[3]])
		TYPE_ARRAY:
			var items: Array = value
			result = items.map(plain)
		TYPE_DICTIONARY:
			result = {}
			for key: Variant in value:
				result[key] = plain(value[key])
	return result
