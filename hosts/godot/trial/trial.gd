extends "harness.gd"
## Plays the project and checks what happens. It edits the project's files, so run it on a copy.

const Controls = preload("res://addons/shotcaller/controls.gd")

const SCRIPT: String = "res://camera/main.lua"
const PROBE: Dictionary = {"lua_script": "res://trial/probe.lua"}


func _initialize() -> void:
	for trial: Callable in [_following, _cutscene, _saves, _restarts, _replay, _casts, _lenses, _actors, _input]:
		# An error in GDScript ends a function quietly, so each must be seen to reach its end.
		var finished: Variant = await trial.call()
		check("%s ran to its end" % trial.get_method(), finished == true, finished)
	print("%d failed" % failures)
	quit(mini(failures, 1))


func _following() -> bool:
	for interpolated: bool in [false, true]:
		physics_interpolation = interpolated
		await begin()
		var pixels: float = await judder()
		check("the hero holds still on screen, with interpolation %s" % interpolated, pixels < 0.2, pixels)
	await seconds(1.0)
	var arm: Vector3 = camera.position - hero.position
	# The pivot is at 78% of the hero's 1.7 m, and the camera 4.5 m from it, 12 degrees up.
	check("the camera follows", hero.position.x > 2.0 and arm.distance_to(Vector3(0.8, 2.26, 4.4)) < 0.05, arm)
	director.teleport(hero, Vector3(0.0, 0.0, 1.0))
	await frame_done
	check("a teleport is not trailed", arm.distance_to(camera.position - hero.position) < 0.05, camera.position)
	Input.action_press(&"back")
	await seconds(1.5)
	Input.action_release(&"back")
	await seconds(1.0)
	check(
		"the camera stops at the wall", absf(camera.position.z - 7.8) < 0.03 and hero.position.z > 6.0, camera.position
	)
	check("nothing failed", faults.is_empty(), faults)
	return true


func _cutscene() -> bool:
	await begin()
	Input.action_press(&"forward")
	await until("the subtitle shows", func() -> bool: return "stones" in director.overlays.subtitle.text)
	Input.action_release(&"forward")
	check("the bars leave 2.39", director.overlays.bars[0].size == Vector2(1280, 92), director.overlays.bars[0].size)
	check("the script put the hero on the plate", hero.position.distance_to(Vector3(0, 0, -6)) < 0.01, hero.position)
	check("the line's voice plays", _sounding() == ["voices/stones.ogg"], _sounding())
	await until("the door sounds", func() -> bool: return _sounding() == ["door.ogg"])
	var rumble: Node3D = director.sounds.players.values()[0]
	check("from where it is", rumble.position.is_equal_approx(Vector3(0, 1.8, -12)), rumble.position)
	await until("the cutscene ends", func() -> bool: return "end gate" in signals)
	var expected: Array[String] = ["begin gate", "cut wide", "cut face", "marker door", "emit open_door", "cut door"]
	check("its signals come in order", signals == expected + ["end gate"], signals)
	var door: Node3D = game.get_node("Door")
	check("the door is open", door.position.y < -1.8, door.position)
	check("play has the camera back", reply["views"][0]["camera"] == "play" and faults.is_empty(), [reply, faults])
	for ending: Callable in [director.skip, director.stop]:
		director.play("gate")
		await seconds(0.5)
		signals.clear()
		ending.call()
		await seconds(0.1)
		var opened: bool = "emit open_door" in signals
		check(
			"%s ends it" % ending.get_method(), "end gate" in signals and opened == (ending == director.skip), signals
		)
		check("and leaves no sound", _sounding().is_empty(), _sounding())
	return true


func _saves() -> bool:
	var original: String = FileAccess.get_file_as_string(SCRIPT)
	await begin()
	_save(original.replace("fov = 55", "fov = 70"))
	await until("a save takes effect", func() -> bool: return is_equal_approx(camera.fov, 70.0))
	_save("error('spoilt')\n" + original)
	await until("a broken save is reported", func() -> bool: return not faults.is_empty())
	await seconds(1.0)
	check("once, with its line", faults.size() == 1 and "main.lua:1" in faults[0] and "spoilt" in faults[0], faults)
	await begin()
	check("a script that is broken from the start is reported once", faults.size() == 1, faults)
	_save(original.replace("fov = 55", "fov = 40"))
	await until("a save mends it", func() -> bool: return is_equal_approx(camera.fov, 40.0))
	director.teleport(hero, Vector3(2.0, 0.0, -2.0))
	await seconds(1.0)
	check(
		"and its camera follows", absf(camera.position.x - 2.8) < 0.05 and faults.size() == 1, [camera.position, faults]
	)
	_save(original)
	return true


func _restarts() -> bool:
	await begin(PROBE.merged({"record_to": "res://play.jsonl"}))
	director.set_value("home", Vector3(1, 2, 3))
	game.add_child(_enemy(3.0))
	await until("the play is recorded", func() -> bool: return "home" in FileAccess.get_file_as_string("play.jsonl"))
	await _restart("a killed process is started again", "-KILL")
	var seen: Variant = await _ask("value", "home")
	check("with the game's values", seen == [1.0, 2.0, 3.0], seen)
	seen = await _ask("enemies")
	check("and its actors", seen == "Orc 2.2 3.0", seen)
	check("the first recording is kept", "home" in FileAccess.get_file_as_string("play.1.jsonl"), null)
	await until("a second is begun", func() -> bool: return FileAccess.file_exists("play.jsonl"))

	await begin({"hang_seconds": 1.0})
	director.play("gate")
	await seconds(1.0)
	director.wait_seconds = 0.05
	var frame: int = Engine.get_process_frames()
	await _restart("a hung process is started again", "-STOP")
	check("the game went on meanwhile", Engine.get_process_frames() > frame + 20, Engine.get_process_frames() - frame)
	check("the cutscene that was lost has ended", "end gate" in signals and hero.is_physics_processing(), signals)
	return true


func _replay() -> bool:
	await begin({"record_to": "res://walk.jsonl"})
	var played: Array[Dictionary] = []
	director.stepped.connect(func(latest: Dictionary) -> void: played.append(latest))
	Input.action_press(&"back")
	await seconds(1.5)
	Input.action_release(&"back")
	_feed(InputEventMouseMotion.new(), {"screen_relative": Vector2(120, 0)})
	await seconds(0.5)
	director.play("gate")
	await until("the recorded cutscene ends", func() -> bool: return "end gate" in signals)
	game.free()

	var rate: int = roundi(reply["frame"] / reply["time"])
	var arguments: PackedStringArray = ["trace", Director.Files.on_disk(SCRIPT), "--fps=%d" % rate]
	arguments.append_array(["--input", Director.Files.on_disk("walk.jsonl"), "--to=%f" % (reply["time"] + 1.0)])
	var output: Array[String] = []
	OS.execute(Director.Files.program("shotcaller"), arguments, output)
	var lines: PackedStringArray = output[0].split("\n")
	var differs: Callable = func(step: Dictionary) -> bool:
		return JSON.parse_string(lines[step["frame"]])["views"] != step["views"]
	var wrong: Array[Dictionary] = played.filter(differs)
	check("a recording replays to the same views", played.size() > rate and wrong.is_empty(), wrong.slice(0, 1))
	return true


func _casts() -> bool:
	await begin(PROBE)
	# Each has its start, its end, its radius, what it ignores, and the distance and normal that are expected.
	var cases: Dictionary[String, Array] = {
		"a ray hits a wall": [Vector3(1, 1, 4), Vector3(1, 1, 14), 0.0, null, [4.0, 0, 0, -1]],
		"a sphere stops its radius short": [Vector3(1, 1, 4), Vector3(1, 1, 14), 0.25, null, [3.75, 0, 0, -1]],
		"a sphere in touch cannot go in": [Vector3(1, 1, 7.9), Vector3(1, 1, 9), 0.25, null, [0.0, 0, 0, -1]],
		"but can leave": [Vector3(1, 1, 7.9), Vector3(1, 1, 5), 0.25, null, []],
		"or slide": [Vector3(1, 1, 7.9), Vector3(3, 1, 7.9), 0.25, null, []],
		"an actor's body is hit": [Vector3(0, 1, 4), Vector3(0, 1, 0), 0.0, null, [1.65, 0, 0, 1]],
		"unless it is ignored": [Vector3(0, 1, 4), Vector3(0, 1, 0), 0.25, "Hero", []],
	}
	for claim: String in cases:
		var case: Array = cases[claim]
		var hit: Array = await _ask("cast", {"from": case[0], "to": case[1], "radius": case[2], "ignore": case[3]})
		var expected: Array = case[4]
		var near: Callable = func(index: int) -> bool: return absf(hit[index] - expected[index]) < 0.003
		check(claim, hit.size() == expected.size() and range(hit.size()).all(near), hit)
	return true


func _lenses() -> bool:
	await begin(PROBE)
	for lens: Dictionary in [{"fov": 30}, {"shift": [0.2, -0.1]}, {"orthographic": true}, {"shift": [0, 0]}]:
		root.size += Vector2i(-200, 50)
		director.send_event("lens", lens)
		await seconds(0.1)
		var view: Dictionary = reply["views"][0]
		var point: Vector3 = Director.Wire.pose(view).inverse() * Vector3(2, 1, 0)
		var theirs: Vector4 = Vector4.ZERO
		for index: int in 4:
			var row: Array = view["projection"][index]
			theirs[index] = Director.Wire.vector(row).dot(point) + row[3]
		point = camera.global_transform.inverse() * Vector3(2, 1, 0)
		var ours: Vector4 = camera.get_camera_projection() * Vector4(point.x, point.y, point.z, 1.0)
		check("Godot projects as the script does after %s" % lens, (ours - theirs).length() < 0.001, [ours, theirs])
	director.send_event("cover")
	await seconds(0.1)
	var shown: Array = [director.overlays.fade.color, director.overlays.title.text]
	check("a fade and a title show", shown == [Color(1, 0, 0, 0.5), "Dawn"], shown)
	return true


func _actors() -> bool:
	await begin(PROBE)
	var first: Node3D = _enemy(3.0)
	game.add_child(first)
	hero.add_child(_enemy(5.0))
	var seen: Variant = await _ask("enemies")
	check("actors are spawned, each with a name of its own", seen == "Orc 2.2 5.0, Orc#2 2.2 3.0", seen)
	first.free()
	seen = await _ask("enemies")
	check("one that is freed is despawned", seen == "Orc 2.2 5.0", seen)
	director.set_value("long", "x".repeat(300000))
	seen = await _ask("value", "long")
	check("a line may be longer than the pipe", seen == "x".repeat(300000), faults)
	check("printing more than a pipe holds blocks nothing", await _ask("chatter") == true and faults.is_empty(), faults)
	return true


func _input() -> bool:
	await begin(PROBE)
	for down: bool in [true, false]:
		for code: int in range(128) + range(KEY_KP_0, KEY_KP_9 + 1) + Controls.KEYS.keys():
			_feed(InputEventKey.new(), {"physical_keycode": code, "pressed": down})
		for button: int in Controls.BUTTONS:
			_feed(InputEventMouseButton.new(), {"button_index": button, "pressed": down})
		for button: int in Controls.PAD:
			_feed(InputEventJoypadButton.new(), {"device": 3, "button_index": button, "pressed": down})
		for axis: int in JOY_AXIS_SDL_MAX:
			_feed(InputEventJoypadMotion.new(), {"device": 3, "axis": axis, "axis_value": float(down)})
		await seconds(0.1)
		check("a key is down: %s" % down, await _ask("down", "page_up") == down, faults)
	check("every control's name is known", faults.is_empty(), faults)
	await begin()
	_feed(InputEventMouseMotion.new(), {"screen_relative": Vector2(120, 0)})
	await seconds(1.0)
	check("the mouse turns the camera", absf(camera.rotation_degrees.y + 30.0) < 0.1, camera.rotation_degrees)
	return true


func _sounding() -> Array:
	return director.sounds.players.keys().map(func(key: Array) -> String: return key[1])


func _save(text: String) -> void:
	FileAccess.open(SCRIPT, FileAccess.WRITE).store_string(text)


func _restart(claim: String, unix_signal: String) -> void:
	var old: int = director.process_id()
	OS.execute("sh", ["-c", "kill %s %d" % [unix_signal, old]])
	await until("the loss is reported", func() -> bool: return not faults.is_empty())
	reply = {}
	await until(claim, func() -> bool: return not reply.is_empty() and director.process_id() != old)


## What the probe's handler of this name answers.
func _ask(handler: String, value: Variant = null) -> Variant:
	director.send_event(handler, value)
	await director.stepped
	await frame_done
	var events: Array = reply["events"]
	return null if events.is_empty() else events[0]["value"]


func _enemy(x: float) -> Node3D:
	var enemy: MeshInstance3D = MeshInstance3D.new()
	var box: BoxMesh = BoxMesh.new()
	box.size = Vector3(1.0, 2.2, 1.0)
	enemy.mesh = box
	enemy.name = "Orc"
	enemy.position.x = x
	enemy.set_meta(&"shotcaller_tag", "enemy")
	enemy.add_to_group(&"actors")
	return enemy


func _feed(event: InputEvent, properties: Dictionary) -> void:
	for property: String in properties:
		event.set(property, properties[property])
	Input.parse_input_event(event)
