extends SceneTree
## What the trials share: the courtyard, a log of its signals, and ways to wait and to check.

## A frame's nodes have all moved, the camera last.
signal frame_done

const Director = preload("res://addons/shotcaller/shotcaller.gd")

## How long a trial waits for something that must come. It is no measure of speed.
const TIMEOUT_MSEC: int = 30000

var game: Node3D
var director: Director
var hero: CharacterBody3D
var camera: Camera3D
var reply: Dictionary = {}
## What the Shotcaller node has emitted, in order.
var signals: Array[String] = []
var faults: Array[String] = []
var failures: int = 0


class Probe:
	extends Node

	func _process(_delta: float) -> void:
		get_tree().emit_signal(&"frame_done")


func _init() -> void:
	var probe: Probe = Probe.new()
	probe.process_priority = Director.LAST + 1
	root.add_child(probe)


## Starts the game afresh. [param settings] are properties of its Shotcaller node.
func begin(settings: Dictionary = {}) -> void:
	await process_frame
	if game:
		game.free()
	root.size = Vector2i(1280, 720)
	game = (load("res://game/courtyard.tscn") as PackedScene).instantiate()
	director = game.get_node("Shotcaller")
	hero = game.get_node("Hero")
	camera = game.get_node("Camera")
	reply = {}
	signals.clear()
	faults.clear()
	# A busy machine must not make a reply late.
	director.wait_seconds = 10.0
	for property: String in settings:
		director.set(property, settings[property])
	director.stepped.connect(func(latest: Dictionary) -> void: reply = latest)
	director.sequence_began.connect(func(named: String) -> void: signals.append("begin " + named))
	director.sequence_ended.connect(func(named: String) -> void: signals.append("end " + named))
	director.cut.connect(func(named: String) -> void: signals.append("cut " + named))
	director.marker_reached.connect(func(named: String, _skipped: bool) -> void: signals.append("marker " + named))
	director.emitted.connect(func(named: String, _value: Variant) -> void: signals.append("emit " + named))
	director.failed.connect(func(source: String, message: String) -> void: faults.append(source + " " + message))
	root.add_child(game)
	await until("the first reply comes", func() -> bool: return not reply.is_empty())
	await seconds(0.5)
	signals.clear()


## Waits on the game's clock.
func seconds(length: float) -> void:
	await create_timer(length).timeout
	await frame_done


func until(claim: String, holds: Callable) -> void:
	var deadline: int = Time.get_ticks_msec() + TIMEOUT_MSEC
	while not holds.call() and Time.get_ticks_msec() < deadline:
		await frame_done
	check(claim, holds.call(), [signals, faults])


func check(claim: String, holds: bool, seen: Variant) -> void:
	print("ok: " + claim if holds else "FAILED: %s; saw %s" % [claim, seen])
	failures += int(not holds)


## How far the hero's head strays across the screen, in pixels, while the hero walks sideways at a steady speed.
func judder() -> float:
	# The camera would lean away from the columns, and that is no judder.
	for column: Node in game.get_node("Level").find_children("Column*", "", false):
		column.free()
	director.teleport(hero, Vector3(-8.0, 0.0, -2.0))
	Input.action_press(&"right")
	await seconds(1.5)
	var head: Node3D = hero.get_node("Head")
	var box: Rect2 = Rect2(camera.unproject_position(head.get_global_transform_interpolated().origin), Vector2.ZERO)
	while hero.position.x < 2.0:
		await frame_done
		box = box.expand(camera.unproject_position(head.get_global_transform_interpolated().origin))
	Input.action_release(&"right")
	return box.size.x
