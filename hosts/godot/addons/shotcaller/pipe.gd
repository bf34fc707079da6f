extends RefCounted
## A child process that reads and writes lines of JSON. Nothing here blocks past the deadline that it is given.

## Godot does not say how much of a failed write went through, and a write this small is all or nothing.
const ATOMIC_BYTES: int = 512
const READ_BYTES: int = 65536
## An answer usually comes sooner than a sleep would end, so the first part of a wait spins.
const SPIN_USEC: int = 300
const SLEEP_USEC: int = 20
## How long a process gets to end by itself.
const EXIT_MSEC: int = 200
const NEWLINE: int = 10

var pid: int = -1

var _stdio: FileAccess
var _stderr: FileAccess
var _unsent: PackedByteArray
var _unread: PackedByteArray
var _unprinted: PackedByteArray


func open(program: String, arguments: PackedStringArray) -> void:
	var child: Dictionary = OS.execute_with_pipe(program, arguments, false)
	pid = child.get("pid", -1)
	_stdio = child.get("stdio")
	_stderr = child.get("stderr")


## Ends the process. With [param waits], it first gets a moment to see its input close and finish a recording.
func close(waits: bool) -> void:
	if pid < 0:
		return
	_print_stderr()
	_stdio.close()
	var deadline: int = Time.get_ticks_msec() + (EXIT_MSEC if waits else 0)
	while is_running() and Time.get_ticks_msec() < deadline:
		OS.delay_msec(1)
	if is_running():
		OS.kill(pid)
	_stderr.close()
	pid = -1
	_unsent.clear()
	_unread.clear()
	_unprinted.clear()


func is_running() -> bool:
	return pid >= 0 and OS.is_process_running(pid)


func send(message: Dictionary) -> void:
	_unsent.append_array((JSON.stringify(message, "", false, true) + "\n").to_utf8_buffer())
	_write()


## The next message, or an empty one if none has come when [method Time.get_ticks_usec] reaches the deadline.
func receive(deadline: int) -> Dictionary:
	var began: int = Time.get_ticks_usec()
	while true:
		_write()
		_unread.append_array(_stdio.get_buffer(READ_BYTES))
		_print_stderr()
		var end: int = _unread.find(NEWLINE)
		if end >= 0:
			var message: Variant = JSON.parse_string(_unread.slice(0, end).get_string_from_utf8())
			_unread = _unread.slice(end + 1)
			return message if message is Dictionary else {}
		var now: int = Time.get_ticks_usec()
		if now >= deadline:
			break
		if now - began > SPIN_USEC:
			if not is_running():
				break
			OS.delay_usec(SLEEP_USEC)
	return {}


func _write() -> void:
	var sent: int = 0
	while sent < _unsent.size() and _stdio.store_buffer(_unsent.slice(sent, sent + ATOMIC_BYTES)):
		sent += ATOMIC_BYTES
	if sent > 0:
		_unsent = _unsent.slice(sent)


## The process would block if this pipe filled up.
func _print_stderr() -> void:
	_unprinted.append_array(_stderr.get_buffer(READ_BYTES))
	var end: int = -1 if _unprinted.is_empty() else _unprinted.rfind(NEWLINE)
	if end >= 0:
		print(_unprinted.slice(0, end).get_string_from_utf8())
		_unprinted = _unprinted.slice(end + 1)
