---@meta
-- Changes of camera, sequences, tweens, overlays and events. Only `wait` blocks: whatever takes time starts at once and
-- returns an action.

---@class director
---@field main View Read-only. The view that is always there.
---@field playing string? Read-only. The name of the sequence that is playing.
---@field REST Rest What a stage or a handler returns in order to rest.
director = {}

---Adds a view, such as a minimap or one half of a split screen.
---```lua
---local above = scene.camera { position = { 0, 30, 0 }, rotation = { -90, 0, 0 }, orthographic = true }
---director.view { name = "map", camera = above, rect = { 0.75, 0.7, 0.23, 0.28 } }
---```
---@param options? ViewOptions
---@return View
function director.view(options) end

---`View:cut` on the main view.
---@param camera Camera
---@param options? CutOptions
---@return Action
function director.cut(camera, options) end

---`View:blend` on the main view.
---@param camera Camera
---@param seconds number
---@param options? BlendOptions
---@return Action
function director.blend(camera, seconds, options) end

---`View:dissolve` on the main view.
---@param camera Camera
---@param seconds number
---@param options? CutOptions
---@return Action
function director.dissolve(camera, seconds, options) end

---`View:release` on the main view.
---@param seconds? number
---@param options? ReleaseOptions
---@return Action
function director.release(seconds, options) end

---Declares a cutscene. It ends when `body` has returned and the finite actions that it began are done.
---```lua
---local wide = scene.camera { position = { 8, 4, 8 }, aim = { 0, 0, 0 }, enabled = false }
---director.sequence("opening", function()
---  director.cut(wide)
---  wait(director.title("The Valley", 2))
---  director.release(1)
---end)
---director.play("opening")
---```
---@param name string
---@param body fun(arguments: any)
function director.sequence(name, body) end

---Lists which camera shows each part of a sequence. The main view then ignores the body's own changes of camera.
---```lua
---local guard = scene.capsule { name = "guard" }
---local wide = scene.camera { position = { 4, 2, -6 }, aim = guard, enabled = false }
---local close = require("shots").single { on = guard }
---director.sequence("gate", function()
---  wait(1)
---  wait(director.say(guard, "Who goes there?", { id = "challenge" }))
---end)
---director.edit("gate", { { at = 0, camera = wide }, { at = "challenge", camera = close } })
---```
---@param sequence string
---@param entries EditEntry[]
function director.edit(sequence, entries) end

---Starts a sequence when sequences next run, in this tick or the next, in place of any that is playing.
---@param name string
---@param arguments? table Given to its body.
function director.play(name, arguments) end

---Stops the sequence when sequences next run, and cancels its actions and overlays.
function director.stop() end

---Runs the rest of the sequence unseen, so that the scene ends up as after a full play. `time.now` jumps.
function director.skip() end

---Starts a task: a function that runs alongside the caller, and can `wait`. A sequence's tasks end when its body returns.
---@param task fun()
---@return Action
function director.spawn(task) end

---Changes properties smoothly: numbers, vectors, rotations, colours and targets.
---```lua
---local camera = scene.camera { position = { 0, 2, 8 } }
---director.tween(camera, { fov = 25, position = { 0, 1, 4 } }, 3, "cubic_out")
---```
---@param object table|userdata Anything with properties, or a plain table.
---@param properties table The values to reach.
---@param seconds number
---@param ease? Ease Default `"in_out"`.
---@return Action
function director.tween(object, properties, seconds, ease) end

---Adds a handler, until its action is cancelled. `"update"` gets `dt` and `"gui"` gets nothing, every tick; `"cut"` gets
---the camera and the view; `"line"` gets a line as it begins; `"marker"` and `"end"` get the name of a marker or a sequence.
---An `"update"` handler may return `director.REST`.
---@param event Event
---@param handler function
---@return Action
---@overload fun(event: "update", handler: fun(dt: number): Rest?): Action
---@overload fun(event: "cut", handler: fun(camera: Camera, view: View)): Action
---@overload fun(event: "line", handler: fun(line: Line)): Action
---@overload fun(event: "marker"|"end", handler: fun(name: string)): Action
function director.on(event, handler) end

---Fades the picture toward a colour, or back.
---@param opacity number 1 hides the picture, and 0 clears the fade.
---@param seconds? number Default 0.
---@param color? Color By default the colour of the present fade, or else black.
---@return Action
function director.fade(opacity, seconds, color) end

---Slides in black bars. Shots and `check` use only the part of the picture between the bars.
---@param aspect number? Width over height, such as 2.39. Nil takes the bars away.
---@param seconds? number Default 0.
---@return Action
function director.letterbox(aspect, seconds) end

---Shows text at the foot of the picture. `director.say` has an actor speak it too.
---@param text string|number
---@param seconds number
---@return Action
function director.subtitle(text, seconds) end

---Plays a WAV, AIFF, FLAC, MP3, Ogg, Opus or M4A file. It starts at the exact time of the call, to the sample.
---@param file string Relative to the main script's folder.
---@param options? SoundOptions
---@return Sound
function director.sound(file, options) end

---Has an actor say a line: the subtitle shows, the voice plays, the mouth moves, and actors near by look at the speaker.
---```lua
---local guard = scene.capsule { name = "guard" }
---director.spawn(function()
---  wait(director.say(guard, "Who goes there?"))
---end)
---```
---Lines that overlap all show, one under another.
---@param actor Node
---@param text string|number
---@param options? LineOptions
---@return Line
function director.say(actor, text, options) end

---Shows large text in the middle of the picture, fading in and out.
---@param text string|number
---@param seconds number
---@return Action
function director.title(text, seconds) end

---Names this moment on the timeline, and tells the `"marker"` handlers.
---@param name string
function director.marker(name) end

---Shakes every camera, less with time and with distance.
---@param options? ImpulseOptions
---@return Action
function director.impulse(options) end

---Sets the line of action, for `check` and for shots. Seen from the cameras' side, `a` is on the left.
---@param a Target? Nil clears the line.
---@param b Target?
function director.line(a, b) end

---Tells `check` that the present shot breaks a rule on purpose.
---@param rule Rule
function director.allow(rule) end

---One shot of an edit. It has `at` or `at_end`.
---@class EditEntry
---@field at? number|string Seconds from the sequence's start, or a cue: a line's id or a marker's name.
---@field at_end? string The id of the line at whose end it comes.
---@field offset? number Seconds later. It may be negative only with `at_end`.
---@field camera Camera
---@field id? string The shot's id. By default shots count 010, 020 and so on.
---@field blend? number Seconds to blend for.
---@field dissolve? number Seconds to dissolve for.
---@field locked? boolean Whether `shotcaller cover` must keep it.

---@class CutOptions
---@field id? string The id of the shot that it begins, in a sequence.

---@class ImpulseOptions
---@field position? Target Where it comes from. With none, it is as strong everywhere.
---@field strength? number Default 1.
---@field duration? number Seconds; default 0.6.
---@field radius? number Metres at which it is half as strong; default 10.

---Something that takes time, such as a tween, a blend or a task. It has run for 0 s in the tick that starts it.
---@class Action
---@field done boolean Read-only. Whether it has ended or been cancelled. Default `false`.
---@field paused boolean Read-only. Default `false`.
local Action = {}

---Holds it where it is.
function Action:pause() end

---Lets it go on.
function Action:resume() end

---Ends it where it is.
function Action:cancel() end

---Ends it at once, as it would have ended.
function Action:finish() end

---@class SoundProperties
---@field volume number A gain. Default `1`.
---@field loop boolean Fixed at creation. Whether it repeats until it is cancelled. Default `false`.
---@field from number Fixed at creation. Seconds into the file at which it begins. Default `0`.
---@field fade_in number Seconds. Default `0`.
---@field fade_out number Seconds, before its end or after `cancel`. Default `0`.
---@field at Target? Where it comes from, as heard from the main view. Within 4 m it has its full volume.

---@class (partial) SoundOptions: SoundProperties

---A sound that is playing.
---@class Sound: Action, SoundProperties
---@field file string Read-only.
---@field duration number? Read-only. The seconds that it lasts, or nil for a loop.

---@class LineOptions
---@field id? string By default, made from the actor's name and the text. A line keeps its voice and its cuts when a typo in its text is fixed.
---@field voice? string A sound file. By default `voices/ID.wav`, or that name in another format, if there is one.
---@field seconds? number By default as long as its voice, or else long enough to read.

---A line that is being said.
---@class Line: Action
---@field actor Node Read-only.
---@field text string Read-only.
---@field id string Read-only.
---@field voice string? Read-only. The file that it plays.
---@field duration number Read-only. The seconds that it lasts.

---The type of `director.REST`. A stage or an `"update"` handler returns that to say that this call has changed nothing,
---and that the next would not either. It is then left out until an input event comes, or other Lua code runs and does
---not rest. A seek or a save is faster for it, since a replay passes over ticks in which no Lua runs. A handler rests only
---while a sequence plays. [Resting](rigs.md#resting) has an example.
---@class Rest

---What a handler can be called for.
---@alias Event "update"|"gui"|"cut"|"line"|"marker"|"end"

---What `check` looks for.
---@alias Rule
---| ("subject_off_screen"|"subject_hidden"|"inside_geometry"|"pop"|"jump_cut"|"crossed_line"|"short_shot")
---| ("missing_cue"|"cropped_head"|"subtitle_too_fast")
