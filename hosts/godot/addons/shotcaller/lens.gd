extends RefCounted
## Makes a Camera3D show what one view of a reply shows.

const Wire = preload("wire.gd")


static func apply(view: Dictionary, camera: Camera3D) -> void:
	var rows: Array = view["projection"]
	var near: float = view["near"]
	var far: float = view["far"]
	var fov: float = view["fov"]
	var pose: Transform3D = Wire.pose(view)
	# Half of the picture's width and height in metres. For a perspective lens, that is at a depth of one metre.
	var half_size: Vector2 = Vector2(1.0 / rows[0][0], 1.0 / rows[1][1])
	var shift: Vector2 = Vector2(rows[0][2], rows[1][2]) * half_size
	camera.keep_aspect = Camera3D.KEEP_HEIGHT
	if fov == 0.0:
		camera.set_orthogonal(2.0 * half_size.y, near, far)
		# Godot's orthographic lens has no shift, and sliding the camera gives the same picture.
		pose = pose.translated_local(-Vector3(rows[0][3] * half_size.x, rows[1][3] * half_size.y, 0.0))
	elif shift.is_zero_approx():
		camera.set_perspective(fov, near, far)
	else:
		camera.set_frustum(2.0 * half_size.y * near, shift * near, near, far)
	camera.global_transform = pose
	if view["cut"]:
		camera.reset_physics_interpolation()
