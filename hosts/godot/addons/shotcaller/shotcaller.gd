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

## The process priority. It is high, so that a step comes after whatever else moves an actor.
const LAST: int = 1000000
## How many faults are remembered, so that each is reported only once.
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
var _game_values: Dictionary[String, Variant] = {}
var _queued_events: Array[Dictionary] = []
var _reported_faults: Dictionary[String, bool] = {}
var _unsent_seconds: float = 0.0
var _sent_size: Vector2i = Vector2i.ZERO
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
	_end_effects()


func _process(delta: float) -> void:
	if not _steps_with_physics():
		_step(delta)


func _physics_process(delta: float) -> void:
	if _steps_with_physics():
		_step(delta)


func _unhandled_input(event: InputEvent) -> void:
	if pass_input:
		_controls.add_input(event, get_viewport().get_visible_rect().size)


## Sets a value for game.get. It outlasts a save and a restart.
func set_value(key: String, value: Variant) -> void:
	_game_values[key] = Wire.plain(value)
	_queued_events.append({"game": key, "value": _game_values[key]})


## Calls the script's game.on handlers.
func send_event(event: String, value: Variant = null) -> void:
	_queued_events.append({"event": event, "value": Wire.plain(value)})


func play(sequence: String, arguments: Dictionary = {}) -> void:
	_queued_events.append({"play": sequence, "value": Wire.plain(arguments)})


func skip() -> void:
	_queued_events.append({"skip": true})


func stop() -> void:
	_queued_events.append({"stop": true})


## Moves an actor at once, with no camera trailing after it.
func teleport(actor: Node3D, to: Vector3) -> void:
	actor.global_position = to
	actor.reset_physics_interpolation()
	_actors.mark_teleported(actor)


## The name that the script knows an actor by.
func actor_name(actor: Node3D) -> String:
	return _actors.name_of(actor)


## The process's id, or -1 while there is none.
func process_id() -> int:
	return _server.pipe.pid


## A camera judders against whatever moves on another clock than its own.
func _steps_with_physics() -> bool:
	# Physics on its own thread allows casts only during its tick.
	if _threaded_physics:
		return true
	if clock != Clock.AUTOMATIC:
		return clock == Clock.PHYSICS
	if get_tree().physics_interpolation:
		return false
	return get_tree().get_nodes_in_group(actor_group).any(func(node: Node) -> bool: return node is PhysicsBody3D)


func _step(delta: float) -> void:
	if _server.should_start():
		_start_process()
	_unsent_seconds += delta
	if _server.busy:
		_apply_reply(_server.late_reply(_answer_cast, hang_seconds))
	if not _server.is_up():
		# Requests would be stale by the time that there is a process to take them.
		_queued_events.clear()
	elif not _server.busy:
		var step: Dictionary = {"dt": _unsent_seconds, "events": _take_events()}
		_unsent_seconds = 0.0
		_apply_reply(_server.send_step(step, _answer_cast, wait_seconds))


func _start_process() -> void:
	_sent_size = _picture_size()
	var arguments: PackedStringArray = ["serve", Files.on_disk(lua_script), "--host-casts"]
	arguments.append("--size=%dx%d" % [_sent_size.x, _sent_size.y])
	for puppet: Node3D in _valid_puppets():
		arguments.append("--node=" + Actors.wanted_name(puppet))
	if not record_to.is_empty():
		arguments.append("--record-input=" + Files.on_disk(record_to))
	if not OS.is_debug_build():
		arguments.append("--no-reload")
	for key: String in _game_values:
		_queued_events.push_front({"game": key, "value": _game_values[key]})
	_actors.forget()
	_controls.start_afresh()
	_unsent_seconds = 0.0
	_reloads = 0
	_server.start(Files.program(program), arguments)


func _take_events() -> Array[Dictionary]:
	var moved_by_script: Array[Node3D] = []
	if not playing.is_empty():
		moved_by_script = _valid_puppets()
	var events: Array[Dictionary] = _actors.take_events(get_tree().get_nodes_in_group(actor_group), moved_by_script)
	if _sent_size != _picture_size():
		_sent_size = _picture_size()
		events.append({"size": [_sent_size.x, _sent_size.y]})
	events.append_array(_controls.take_events(pass_input))
	events.append_array(_queued_events)
	_queued_events.clear()
	return events


func _answer_cast(cast: Dictionary) -> Variant:
	var directed: Camera3D = _directed_camera()
	var world: World3D = directed.get_world_3d() if directed else get_viewport().find_world_3d()
	return _casts.answer(cast, world.direct_space_state, collision_mask, _actors.bodies(cast["ignore"]))


## An empty reply is one that has not come yet.
func _apply_reply(reply: Dictionary) -> void:
	if reply.is_empty():
		return
	if reply["reloads"] != _reloads:
		_reloads = reply["reloads"]
		_on_script_saved()
	var was_playing: bool = not playing.is_empty()
	playing = Wire.text(reply["sequence"])
	_move_puppets(reply, was_playing)
	if draw_overlays:
		overlays.display(reply)
	else:
		overlays.hide()
	if play_sounds:
		sounds.follow(reply, Files.on_disk(lua_script).get_base_dir(), audio_bus)
	else:
		sounds.release_all()
	var main_view: Dictionary = _main_view(reply)
	if not main_view.is_empty():
		_move_camera(main_view)

	# Signals come last, so that their handlers see the frame as it will be drawn.
	if reply["error"] != null:
		_report(Wire.text(reply["error"]["source"]), reply["error"]["message"])
	for event: Dictionary in reply["events"]:
		_emit_signal_for(event)
	if main_view.get("cut", false):
		cut.emit(main_view["camera"])
	stepped.emit(reply)


func _on_script_saved() -> void:
	_reported_faults.clear()
	# The save may have taken away a node that stood for an actor.
	_actors.respawn_all()
	sounds.forget_files()


func _move_puppets(reply: Dictionary, was_playing: bool) -> void:
	# A sequence may begin and end within one step.
	var events: Array = reply["events"]
	var has_ended: bool = events.any(func(event: Dictionary) -> bool: return event.has("end"))
	if was_playing or has_ended or not playing.is_empty():
		_puppets.move(_valid_puppets(), reply.get("nodes", {}), not Engine.is_in_physics_frame())
	if playing.is_empty():
		_puppets.release()


## It is empty if the main view is off, or has no camera.
func _main_view(reply: Dictionary) -> Dictionary:
	for view: Dictionary in reply["views"]:
		if view["name"] == "main" and view["camera"] != null:
			return view
	return {}


func _move_camera(view: Dictionary) -> void:
	var directed: Camera3D = _directed_camera()
	if directed:
		# A pose that is made for this very frame must not be interpolated as well.
		directed.physics_interpolation_mode = (
			Node.PHYSICS_INTERPOLATION_MODE_ON if Engine.is_in_physics_frame() else Node.PHYSICS_INTERPOLATION_MODE_OFF
		)
		Lens.apply(view, directed)


func _emit_signal_for(event: Dictionary) -> void:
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


## A fault that comes in every step is reported once, until the next save.
func _report(source: String, message: String) -> void:
	var line: String = message if source.is_empty() else "%s: %s" % [source, message]
	if _reported_faults.has(line):
		return
	if _reported_faults.size() >= REMEMBERED_FAULTS:
		_reported_faults.clear()
	_reported_faults[line] = true
	push_error("shotcaller: " + line)
	failed.emit(source, message)


func _on_lost(reason: String) -> void:
	_report("", "'%s' %s, and will be started again" % [Files.program(program), reason])
	_end_effects()


## The game must not be left behind a fade, or waiting for an end that will never come.
func _end_effects() -> void:
	sounds.release_all()
	overlays.hide()
	_puppets.release()
	var sequence: String = playing
	playing = ""
	if not sequence.is_empty():
		sequence_ended.emit(sequence)


func _directed_camera() -> Camera3D:
	return camera if is_instance_valid(camera) and camera.is_inside_tree() else get_viewport().get_camera_3d()


func _valid_puppets() -> Array[Node3D]:
	var valid: Array[Node3D] = []
	for index: int in puppets.size():
		if is_instance_valid(puppets[index]) and puppets[index].is_inside_tree():
			valid.append(puppets[index])
	return valid


func _picture_size() -> Vector2i:
	return Vector2i(get_viewport().get_visible_rect().size).maxi(1)
