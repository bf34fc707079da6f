extends RefCounted
## Turns Godot's keys, mouse and gamepads into the protocol's events.

const PLAYERS: int = 4
## How far a trigger must be pulled, from 0 to 1, to count as a pressed button.
const TRIGGER_THRESHOLD: float = 0.5
## Letters, digits and these keys are named by their characters on a US keyboard.
const PUNCTUATION: String = "-=[]\\;',./`"
const KEYS: Dictionary[Key, String] = {
	KEY_SPACE: "space",
	KEY_ENTER: "enter",
	KEY_KP_ENTER: "enter",
	KEY_ESCAPE: "escape",
	KEY_TAB: "tab",
	KEY_BACKSPACE: "backspace",
	KEY_DELETE: "delete",
	KEY_INSERT: "insert",
	KEY_HOME: "home",
	KEY_END: "end",
	KEY_PAGEUP: "page_up",
	KEY_PAGEDOWN: "page_down",
	KEY_UP: "up",
	KEY_DOWN: "down",
	KEY_LEFT: "left",
	KEY_RIGHT: "right",
	KEY_SHIFT: "shift",
	KEY_CTRL: "ctrl",
	KEY_ALT: "alt",
	KEY_META: "super",
	KEY_CAPSLOCK: "caps_lock",
	KEY_KP_ADD: "numpad_add",
	KEY_KP_SUBTRACT: "numpad_subtract",
	KEY_KP_MULTIPLY: "numpad_multiply",
	KEY_KP_DIVIDE: "numpad_divide",
}
const BUTTONS: Dictionary[MouseButton, String] = {
	MOUSE_BUTTON_LEFT: "left",
	MOUSE_BUTTON_RIGHT: "right",
	MOUSE_BUTTON_MIDDLE: "middle",
}
const WHEEL: Dictionary[MouseButton, float] = {MOUSE_BUTTON_WHEEL_UP: 1.0, MOUSE_BUTTON_WHEEL_DOWN: -1.0}
const PAD: Dictionary[JoyButton, String] = {
	JOY_BUTTON_A: "south",
	JOY_BUTTON_B: "east",
	JOY_BUTTON_X: "west",
	JOY_BUTTON_Y: "north",
	JOY_BUTTON_LEFT_SHOULDER: "left_bumper",
	JOY_BUTTON_RIGHT_SHOULDER: "right_bumper",
	JOY_BUTTON_LEFT_STICK: "left_stick",
	JOY_BUTTON_RIGHT_STICK: "right_stick",
	JOY_BUTTON_BACK: "select",
	JOY_BUTTON_START: "start",
	JOY_BUTTON_DPAD_UP: "up",
	JOY_BUTTON_DPAD_DOWN: "down",
	JOY_BUTTON_DPAD_LEFT: "left",
	JOY_BUTTON_DPAD_RIGHT: "right",
}
const TRIGGERS: Dictionary[JoyAxis, String] = {
	JOY_AXIS_TRIGGER_LEFT: "left_trigger",
	JOY_AXIS_TRIGGER_RIGHT: "right_trigger",
}

var _queued_events: Array[Dictionary] = []
## Each key or button that is held, and how to ask whether it still is. A menu or a pause can swallow a release.
var _held: Dictionary[Dictionary, Callable] = {}
## The tilt that was last sent. A key is a stick's name and its device.
var _sticks: Dictionary[Array, Vector2] = {}
var _mouse: Vector2 = Vector2.ZERO
## It is infinite if the pointer has not moved since the last step.
var _pointer: Vector2 = Vector2.INF


static func key_name(code: Key) -> String:
	if code >= KEY_KP_0 and code <= KEY_KP_9:
		return "numpad_%d" % (code - KEY_KP_0)
	if (code >= KEY_A and code <= KEY_Z) or (code >= KEY_0 and code <= KEY_9):
		return char(code).to_lower()
	if code > KEY_SPACE and code < KEY_ASCIITILDE and char(code) in PUNCTUATION:
		return char(code)
	return KEYS.get(code, "")


## [param picture] is the size of the viewport.
func add_input(event: InputEvent, picture: Vector2) -> void:
	if event is InputEventMouseMotion:
		var motion: InputEventMouseMotion = event
		_mouse += motion.screen_relative
		_pointer = motion.position / picture
	elif event is InputEventJoypadMotion:
		var motion: InputEventJoypadMotion = event
		if TRIGGERS.has(motion.axis) and _is_pulled(motion.device, motion.axis):
			_press_pad(TRIGGERS[motion.axis], motion.device, _is_pulled.bind(motion.device, motion.axis))
	elif event.is_pressed() and not event.is_echo():
		_add_press(event)


## What has happened since the last call. Without [param listening], every control is released.
func take_events(listening: bool) -> Array[Dictionary]:
	for control: Dictionary in _held.keys():
		if not listening or not _held[control].call():
			_held.erase(control)
			_queued_events.append(control.merged({"down": false}))
	if _mouse != Vector2.ZERO:
		_queued_events.append({"mouse": [_mouse.x, _mouse.y]})
	if _pointer.is_finite():
		_queued_events.append({"pointer": [_pointer.x, 1.0 - _pointer.y]})
	for device: int in PLAYERS:
		_read_sticks(device, listening)
	var result: Array[Dictionary] = _queued_events
	_clear_pending()
	return result


## For a new process, which must be told what is held and nothing of what it missed.
func start_afresh() -> void:
	_clear_pending()
	_sticks.clear()
	for control: Dictionary in _held:
		_queued_events.append(control.merged({"down": true}))


func _read_sticks(device: int, listening: bool) -> void:
	var gain: float = 1.0 if listening else 0.0
	var zoom_in: float = Input.get_joy_axis(device, JOY_AXIS_TRIGGER_RIGHT)
	var zoom_out: float = Input.get_joy_axis(device, JOY_AXIS_TRIGGER_LEFT)
	_set_tilt("move", device, _stick_tilt(device, JOY_AXIS_LEFT_X, JOY_AXIS_LEFT_Y) * gain)
	_set_tilt("look", device, _stick_tilt(device, JOY_AXIS_RIGHT_X, JOY_AXIS_RIGHT_Y) * gain)
	_set_tilt("zoom", device, Vector2(zoom_in - zoom_out, 0.0) * gain)


func _clear_pending() -> void:
	_queued_events = []
	_mouse = Vector2.ZERO
	_pointer = Vector2.INF


func _add_press(event: InputEvent) -> void:
	if event is InputEventKey:
		var code: Key = (event as InputEventKey).physical_keycode
		if not key_name(code).is_empty():
			_press({"key": key_name(code)}, Input.is_physical_key_pressed.bind(code))
	elif event is InputEventMouseButton:
		var click: InputEventMouseButton = event
		if BUTTONS.has(click.button_index):
			_press({"button": BUTTONS[click.button_index]}, Input.is_mouse_button_pressed.bind(click.button_index))
		elif WHEEL.has(click.button_index):
			_queued_events.append({"scroll": WHEEL[click.button_index] * (click.factor if click.factor > 0.0 else 1.0)})
	elif event is InputEventJoypadButton:
		var button: JoyButton = (event as InputEventJoypadButton).button_index
		if PAD.has(button):
			_press_pad(PAD[button], event.device, Input.is_joy_button_pressed.bind(event.device, button))


func _press_pad(button: String, device: int, is_held: Callable) -> void:
	if device >= 0 and device < PLAYERS:
		_press({"pad": button, "player": device + 1}, is_held)


func _press(control: Dictionary, is_held: Callable) -> void:
	if not _held.has(control):
		_held[control] = is_held
		_queued_events.append(control.merged({"down": true}))


func _is_pulled(device: int, trigger: JoyAxis) -> bool:
	return Input.get_joy_axis(device, trigger) > TRIGGER_THRESHOLD


func _stick_tilt(device: int, x: JoyAxis, y: JoyAxis) -> Vector2:
	return Vector2(Input.get_joy_axis(device, x), -Input.get_joy_axis(device, y))


func _set_tilt(axis: String, device: int, value: Vector2) -> void:
	if value != _sticks.get([axis, device], Vector2.ZERO):
		_sticks[[axis, device]] = value
		_queued_events.append({"axis": axis, "value": [value.x, value.y], "player": device + 1})
