extends Node
## Keeps a player going for each sound and voice in the replies.

signal failed(message: String)

const Wire = preload("wire.gd")

## Seconds by which a player may be off the script's clock before it is put right.
const LONGEST_DRIFT: float = 0.25
## The least seconds over which a sound fades out when it stops, so that it does not click.
const SHORTEST_FADE_OUT: float = 0.05
## Metres within which a placed sound is at its own level, as in a render.
const FULL_VOLUME_METRES: float = 4.0

## A key is a sound's id, its file, and whether it has a position. A player is an AudioStreamPlayer or an
## AudioStreamPlayer3D, which have no common class but Node.
var players: Dictionary[Array, Node] = {}
var _fade_outs: Dictionary[Array, float] = {}
## A key is a file's path, and whether it loops. A file that cannot be played has null.
var _streams: Dictionary[Array, AudioStream] = {}


## Starts, updates and stops players to match a reply. [param folder] is the main script's.
func follow(reply: Dictionary, folder: String, bus: StringName) -> void:
	# A sound that is shorter than a step is only among the events.
	var sounds: Dictionary[Array, Dictionary] = {}
	for sound: Dictionary in reply["events"] + reply["sounds"]:
		if sound.has("sound") and not sound.get("skipped", false):
			sounds[[sound["id"], sound["sound"], sound["at"] != null]] = sound
	for key: Array in players.keys():
		if not sounds.has(key):
			_release(key)
	for key: Array in sounds:
		var stream: AudioStream = _stream(folder.path_join(sounds[key]["sound"]), sounds[key]["loop"])
		if stream:
			_update_player(key, sounds[key], stream, bus)


func release_all() -> void:
	for key: Array in players.keys():
		_release(key)


## After a save, a file may have changed.
func forget_files() -> void:
	_streams.clear()


func _update_player(key: Array, sound: Dictionary, stream: AudioStream, bus: StringName) -> void:
	var is_new: bool = not players.has(key)
	if is_new:
		players[key] = _new_player(sound["at"] != null)
		players[key].set(&"stream", stream)
		players[key].set(&"bus", bus)
		add_child(players[key])
	var player: Node = players[key]
	_fade_outs[key] = sound["fade_out"]
	player.set(&"volume_linear", sound["gain"])
	if player is Node3D:
		(player as Node3D).position = Wire.vector(sound["at"])
	var from: float = sound["from"]
	var half_length: float = stream.get_length() / 2.0
	if is_new:
		# A reply first lists a sound a little after its start, which must not be lost.
		player.call(&"play", from if from > LONGEST_DRIFT / 2.0 else 0.0)
	elif player.get(&"playing"):
		var drift: float = player.call(&"get_playback_position") - from
		if absf(wrapf(drift, -half_length, half_length) if sound["loop"] else drift) > LONGEST_DRIFT:
			player.call(&"play", from)


func _new_player(is_placed: bool) -> Node:
	if not is_placed:
		return AudioStreamPlayer.new()
	var player: AudioStreamPlayer3D = AudioStreamPlayer3D.new()
	player.unit_size = FULL_VOLUME_METRES
	player.max_db = 0.0
	player.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	return player


func _release(key: Array) -> void:
	var tween: Tween = players[key].create_tween()
	tween.tween_property(players[key], ^"volume_linear", 0.0, maxf(_fade_outs[key], SHORTEST_FADE_OUT))
	tween.tween_callback(players[key].queue_free)
	players.erase(key)
	_fade_outs.erase(key)


## The files lie beside the script, and not among the game's imported resources.
func _stream(path: String, loops: bool) -> AudioStream:
	if _streams.has([path, loops]):
		return _streams[[path, loops]]
	var stream: AudioStream = null
	match path.get_extension().to_lower():
		"wav":
			# In the importer's options, 1 is no loop and 2 is a forward one.
			stream = AudioStreamWAV.load_from_file(path, {"edit/loop_mode": 2 if loops else 1, "edit/loop_end": -1})
		"ogg":
			stream = AudioStreamOggVorbis.load_from_file(path)
		"mp3":
			stream = AudioStreamMP3.load_from_file(path)
	if stream:
		stream.set(&"loop", loops)
	else:
		failed.emit("Godot cannot play %s; it takes WAV, Ogg Vorbis and MP3" % path)
	_streams[[path, loops]] = stream
	return stream
