class_name Shotcaller
extends Node
## Directs a Camera3D from a Lua script, which runs in `shotcaller serve`.
##
## Name the script, and put the nodes that it should see in the group "actors".

## The script called game.emit.
signal emitted(event: String, value: Variant)
signal marker_reached(marker: String, skipped: bool)
## The script called director.say. A line that a skip has passed over is left out.
signal line_began(actor: String, text: String, seconds: float)
signal sequence_began(sequence: String)
## It is sent for a sequence that is skipped or stopped too, and for one that is lost with the process.
signal sequence_ended(sequence: String)
## The picture jumped, so effects that build on earlier frames should start afresh.
signal cut(camera_name: String)
## A fault in the script, or the loss of the process. [param source] is like "main.lua:3", or empty.
signal failed(source: String, message: String)
## Each whole reply, for its other views and events.
signal stepped(reply: Dictionary)

enum Clock { AUTOMATIC, FRAME, PHYSICS }

const Actors = preload("actors.gd")
const Casts = preload("casts.gd")
const Controls = preload("controls.gd")
const Files = preload("files.gd")
const Lens = preload("lens.gd")
const Overlays = preload("overlays.gd")
const Puppets = preload("puppets.gd")
const Server = preload("server.gd")
const Sounds = preload("sounds.gd")
const Wire = preload("wire.gd")

## A step comes after whatever else moves an actor.
const LAST: int = 1000000
const REMEMBERED_FAULTS: int = 256

@export_file("*.lua") var lua_script: String = ""
## With none, it is the viewport's current camera.
@export var camera: Camera3D
@export var actor_group: StringName = &"actors"
## The actors that the script moves while a sequence plays. The list is read when the process starts.
@export var puppets: Array[Node3D] = []
## What the script's casts can hit.
@export_flags_3d_physics var collision_mask: int = 0xFFFFFFFF
@export var pass_input: bool = true
@export var draw_overlays: bool = true
@export var play_sounds: bool = true
@export var audio_bus: StringName = &"Master"
## When it steps. Automatic is once a drawn frame, unless physics bodies are drawn only as often as they move.
@export var clock: Clock = Clock.AUTOMATIC
## Where to record the play for `--input`, such as "user://play.jsonl". An earlier recording gets a number.
@export var record_to: String = ""

@export_group("Process")
## The SHOTCALLER environment variable overrules this.
@export var program: String = "shotcaller"
## How long a frame waits for its camera. After that the game goes on, and the camera catches up.
@export_range(0.001, 1.0, 0.001, "or_greater", "suffix:s") var wait_seconds: float = 0.05
## A process that is silent for this long is ended and started again.
@export_range(0.1, 60.0, 0.1, "or_greater", "suffix:s") var hang_seconds: float = 5.0

## The sequence that is playing, or an empty string.
var playing: String = ""
var overlays: Overlays = Overlays.new()
var sounds: Sounds = Sounds.new()

var _server: Server = Server.new()
var _actors: Actors = Actors.new()
var _puppets: Puppets = Puppets.new()
var _casts: Casts = Casts.new()
var _controls: Controls = Controls.new()
var _threaded_physics: bool = ProjectSettings.get_setting("physics/3d/run_on_separate_thread")
var _values: Dictionary[String, Variant] = {}
var _queued: Array[Dictionary] = []
var _reported: Dictionary[String, bool] = {}
var _unsent_seconds: float = 0.0
var _size: Vector2i = Vector2i.ZERO
var _reloads: int = 0


func _init() -> void:
	process_priority = LAST
	process_physics_priority = LAST
	add_child(overlays, false, Node.INTERNAL_MODE_BACK)
	add_child(sounds, false, Node.INTERNAL_MODE_BACK)
	sounds.failed.connect(func(message: String) -> void: _report("", message))
	_server.lost.connect(_on_lost)


func _exit_tree() -> void:
	_server.stop()
	_hand_back()


func _process(delta: float) -> void:
	if not _steps_with_physics():
		_step(delta)


func _physics_process(delta: float) -> void:
	if _steps_with_physics():
		_step(delta)


func _unhandled_input(event: InputEvent) -> void:
	if pass_input:
		_controls.take(event, get_viewport().get_visible_rect().size)


## Sets a value for game.get. It outlasts a save and a restart.
func set_value(key: String, value: Variant) -> void:
	_values[key] = Wire.plain(value)
	_queued.append({"game": key, "value": _values[key]})


## Calls the script's game.on handlers.
func send_event(event: String, value: Variant = null) -> void:
	_queued.append({"event": event, "value": Wire.plain(value)})


func play(sequence: String, arguments: Dictionary = {}) -> void:
	_queued.append({"play": sequence, "value": Wire.plain(arguments)})


func skip() -> void:
	_queued.append({"skip": true})


func stop() -> void:
	_queued.append({"stop": true})


## Moves an actor at once, with no camera trailing after it.
func teleport(actor: Node3D, to: Vector3) -> void:
	actor.global_position = to
	actor.reset_physics_interpolation()
	_actors.mark_jump(actor)


## The name that the script knows an actor by.
func actor_name(actor: Node3D) -> String:
	return _actors.name_of(actor)


## The process's id, or -1 while there is none.
func process_id() -> int:
	return _server.pipe.pid


## A camera judders against whatever moves on another clock than its own.
func _steps_with_physics() -> bool:
	# Physics on its own thread allows casts only during its tick.
	if _threaded_physics or clock != Clock.AUTOMATIC:
		return _threaded_physics or clock == Clock.PHYSICS
	if get_tree().physics_interpolation:
		return false
	return get_tree().get_nodes_in_group(actor_group).any(func(node: Node) -> bool: return node is PhysicsBody3D)


func _step(delta: float) -> void:
	if _server.is_due():
		_start()
	_unsent_seconds += delta
	if _server.busy:
		_take(_server.collect(_cast, hang_seconds))
	if not _server.is_up():
		# Requests would be stale by the time that there is a process to take them.
		_queued.clear()
	elif not _server.busy:
		var step: Dictionary = {"dt": _unsent_seconds, "events": _events()}
		_unsent_seconds = 0.0
		_take(_server.ask(step, _cast, wait_seconds))


func _start() -> void:
	_size = _picture_size()
	var arguments: PackedStringArray = ["serve", Files.on_disk(lua_script), "--host-casts"]
	arguments.append("--size=%dx%d" % [_size.x, _size.y])
	for puppet: Node3D in _live_puppets():
		arguments.append("--node=" + Actors.wanted_name(puppet))
	if not record_to.is_empty():
		arguments.append("--record-input=" + Files.on_disk(record_to))
	if not OS.is_debug_build():
		arguments.append("--no-reload")
	for key: String in _values:
		_queued.push_front({"game": key, "value": _values[key]})
	_actors.forget()
	_controls.start_afresh()
	_unsent_seconds = 0.0
	_reloads = 0
	_server.start(Files.program(program), arguments)


func _events() -> Array[Dictionary]:
	var lent: Array[Node3D] = []
	if not playing.is_empty():
		lent = _live_puppets()
	var events: Array[Dictionary] = _actors.events(get_tree().get_nodes_in_group(actor_group), lent)
	if _size != _picture_size():
		_size = _picture_size()
		events.append({"size": [_size.x, _size.y]})
	events.append_array(_controls.events(pass_input))
	events.append_array(_queued)
	_queued.clear()
	return events


func _cast(cast: Dictionary) -> Variant:
	var directed: Camera3D = _camera()
	var world: World3D = directed.get_world_3d() if directed else get_viewport().find_world_3d()
	return _casts.answer(cast, world.direct_space_state, collision_mask, _actors.bodies(cast["ignore"]))


func _take(reply: Dictionary) -> void:
	if reply.is_empty():
		return
	if reply["reloads"] != _reloads:
		_reloads = reply["reloads"]
		_reported.clear()
		# The save may have taken away a node that stood for an actor.
		_actors.introduce_again()
		sounds.forget_files()
	var was_playing: bool = not playing.is_empty()
	playing = Wire.text(reply["sequence"])
	var events: Array = reply["events"]
	if was_playing or not playing.is_empty() or events.any(func(event: Dictionary) -> bool: return event.has("end")):
		_puppets.move(_live_puppets(), reply.get("nodes", {}), not Engine.is_in_physics_frame())
	if playing.is_empty():
		_puppets.release()
	if draw_overlays:
		overlays.display(reply)
	else:
		overlays.hide()
	if play_sounds:
		sounds.follow(reply, Files.on_disk(lua_script).get_base_dir(), audio_bus)
	else:
		sounds.release_all()
	var main: Dictionary = {}
	for view: Dictionary in reply["views"]:
		if view["name"] == "main" and view["camera"] != null:
			main = view
			_show(view)
	if reply["error"] != null:
		_report(Wire.text(reply["error"]["source"]), reply["error"]["message"])
	for event: Dictionary in events:
		_announce(event)
	if main.get("cut", false):
		cut.emit(main["camera"])
	stepped.emit(reply)


func _show(view: Dictionary) -> void:
	var directed: Camera3D = _camera()
	if directed:
		# A pose that is made for this very frame must not be interpolated as well.
		directed.physics_interpolation_mode = (
			Node.PHYSICS_INTERPOLATION_MODE_ON if Engine.is_in_physics_frame() else Node.PHYSICS_INTERPOLATION_MODE_OFF
		)
		Lens.apply(view, directed)


func _announce(event: Dictionary) -> void:
	if event.has("emit"):
		emitted.emit(event["emit"], event.get("value"))
	elif event.has("marker"):
		marker_reached.emit(event["marker"], event["skipped"])
	elif event.has("say") and not event["skipped"]:
		line_began.emit(event["actor"], event["text"], event["seconds"])
	elif event.has("begin"):
		sequence_began.emit(event["begin"])
	elif event.has("end"):
		sequence_ended.emit(event["end"])


## A fault that comes in every step is told once, until the next save.
func _report(source: String, message: String) -> void:
	var line: String = message if source.is_empty() else "%s: %s" % [source, message]
	if _reported.has(line):
		return
	if _reported.size() >= REMEMBERED_FAULTS:
		_reported.clear()
	_reported[line] = true
	push_error("shotcaller: " + line)
	failed.emit(source, message)


func _on_lost(reason: String) -> void:
	_report("", "'%s' %s, and will be started again" % [Files.program(program), reason])
	_hand_back()


## The game must not be left behind a fade, or waiting for an end that will never come.
func _hand_back() -> void:
	sounds.release_all()
	overlays.hide()
	_puppets.release()
	var sequence: String = playing
	playing = ""
	if not sequence.is_empty():
		sequence_ended.emit(sequence)


func _camera() -> Camera3D:
	return camera if is_instance_valid(camera) and camera.is_inside_tree() else get_viewport().get_camera_3d()


func _live_puppets() -> Array[Node3D]:
	var live: Array[Node3D] = []
	for index: int in puppets.size():
		if is_instance_valid(puppets[index]) and puppets[index].is_inside_tree():
			live.append(puppets[index])
	return live


func _picture_size() -> Vector2i:
	return Vector2i(get_viewport().get_visible_rect().size).maxi(1)
