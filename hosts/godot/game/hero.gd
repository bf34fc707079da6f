extends CharacterBody3D
## Walks relative to the camera, and knows nothing of who directs it.

## Metres a second.
const SPEED: float = 4.0
## Metres a second, each second.
const ACCELERATION: float = 24.0
## The angle that is left to turn shrinks by a factor of e this many times a second.
const TURN_RATE: float = 12.0


func _physics_process(delta: float) -> void:
	var stick: Vector2 = Input.get_vector(&"left", &"right", &"forward", &"back")
	var heading: float = get_viewport().get_camera_3d().global_rotation.y
	var direction: Vector3 = Vector3(stick.x, 0.0, stick.y).rotated(Vector3.UP, heading)
	var horizontal: Vector3 = Vector3(velocity.x, 0.0, velocity.z).move_toward(direction * SPEED, ACCELERATION * delta)
	velocity = Vector3(horizontal.x, velocity.y, horizontal.z) + get_gravity() * delta
	if not direction.is_zero_approx():
		rotation.y = lerp_angle(rotation.y, atan2(-direction.x, -direction.z), 1.0 - exp(-TURN_RATE * delta))
	move_and_slide()
