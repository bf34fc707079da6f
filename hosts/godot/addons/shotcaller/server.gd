extends RefCounted
## Sends steps to `shotcaller serve` and reads its replies. It notices when the process is lost, and times the restart.

signal lost(reason: String)

const Pipe = preload("pipe.gd")

## How long a frame waits for a reply that was already late in an earlier frame.
const LATE_WAIT_USEC: int = 2000
## The delay before a restart doubles from the first of these to the last, while the process keeps failing.
const FIRST_RETRY_MSEC: int = 250
const LAST_RETRY_MSEC: int = 8000
## A process that lasted this long was healthy, so the back-off starts afresh after it.
const HEALTHY_MSEC: int = 10000
## The most that one frame adds to the process's silence, since the game itself may have been paused or at a breakpoint.
const LONGEST_FRAME_SECONDS: float = 0.25

var pipe: Pipe = Pipe.new()
## Whether a step has been sent and not yet answered.
var busy: bool = false

var _started_at: int = 0
var _retry_at: int = 0
var _retry_msec: int = FIRST_RETRY_MSEC
var _silent_seconds: float = 0.0
var _polled_at: int = 0


func is_up() -> bool:
	return pipe.pid >= 0


func should_start() -> bool:
	return not is_up() and Time.get_ticks_msec() >= _retry_at


func start(program: String, arguments: PackedStringArray) -> void:
	_started_at = Time.get_ticks_msec()
	pipe.open(program, arguments)
	if not is_up():
		_give_up("could not be started")


func stop() -> void:
	pipe.close(true)
	busy = false


## Sends a step and waits a while for its reply, which is empty if it is late. [method late_reply] then gets it.
func send_step(step: Dictionary, cast: Callable, wait_seconds: float) -> Dictionary:
	busy = true
	_silent_seconds = 0.0
	_polled_at = Time.get_ticks_msec()
	pipe.send(step)
	return _receive(cast, roundi(wait_seconds * 1e6))


## The reply to the step that is late, or an empty one. A process that stays silent for too long is ended.
func late_reply(cast: Callable, hang_seconds: float) -> Dictionary:
	var now: int = Time.get_ticks_msec()
	_silent_seconds += minf((now - _polled_at) / 1000.0, LONGEST_FRAME_SECONDS)
	_polled_at = now
	var reply: Dictionary = _receive(cast, LATE_WAIT_USEC)
	if busy and _silent_seconds > hang_seconds:
		_give_up("gave no answer for %s s" % hang_seconds)
	return reply


## Answers casts until the reply comes, or the time is up.
func _receive(cast: Callable, wait_usec: int) -> Dictionary:
	var deadline: int = Time.get_ticks_usec() + wait_usec
	var message: Dictionary = pipe.receive(deadline)
	while message.has("cast"):
		_silent_seconds = 0.0
		pipe.send({"hit": cast.call(message["cast"])})
		message = pipe.receive(deadline) if Time.get_ticks_usec() < deadline else {}
	if message.has("views"):
		busy = false
		return message
	if not pipe.is_running():
		_give_up("ended with status %d" % OS.get_process_exit_code(pipe.pid))
	return {}


func _give_up(reason: String) -> void:
	pipe.close(false)
	busy = false
	var now: int = Time.get_ticks_msec()
	if now - _started_at > HEALTHY_MSEC:
		_retry_msec = FIRST_RETRY_MSEC
	_retry_at = now + _retry_msec
	_retry_msec = mini(2 * _retry_msec, LAST_RETRY_MSEC)
	lost.emit(reason)
