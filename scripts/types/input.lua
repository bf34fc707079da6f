---@meta
-- The keyboard, the mouse and gamepads, as this tick sees them. A rig gets no input while its camera is not live.

---@class input
input = {}

---Whether a key is held. A tap between two ticks counts as held for one tick.
---@param key Key
---@return boolean
function input.down(key) end

---Whether a key went down in this tick.
---@param key Key
---@return boolean
function input.pressed(key) end

---Whether a key came up in this tick.
---@param key Key
---@return boolean
function input.released(key) end

---Whether a mouse button is held.
---@param button MouseButton
---@return boolean
function input.mouse_down(button) end

---Whether a mouse button went down in this tick.
---@param button MouseButton
---@return boolean
function input.mouse_pressed(button) end

---Whether a mouse button came up in this tick.
---@param button MouseButton
---@return boolean
function input.mouse_released(button) end

---Pixels that the mouse moved in this tick: +x is right, and +y is down.
---@return vec3
function input.mouse_delta() end

---Where the pointer is: x and y in 0..1 from the bottom left.
---@return vec3
function input.mouse_position() end

---Notches that the wheel turned in this tick, positive away from the user.
---@return number
function input.scroll() end

---A stick's tilt as x and y, with +y up or forward. It is 0 within 15% of the centre, and rises to a length of 1.
---Sticks and gamepad buttons come from the window's gamepads, a hosting game or an input file.
---@param axis Axis
---@param player? integer From 1 to 4; default 1.
---@return vec3
function input.axis(axis, player) end

---Whether a gamepad's button is held.
---@param button PadButton
---@param player? integer From 1 to 4; default 1.
---@return boolean
function input.pad(button, player) end

---Whether a gamepad's button went down in this tick.
---@param button PadButton
---@param player? integer From 1 to 4; default 1.
---@return boolean
function input.pad_pressed(button, player) end

---Whether a gamepad's button came up in this tick.
---@param button PadButton
---@param player? integer From 1 to 4; default 1.
---@return boolean
function input.pad_released(button, player) end

---Hides the pointer and keeps it in the window, as for mouse look, or lets it go.
---@param on boolean
function input.grab(on) end

---A physical key, named for its place on a US keyboard. The F keys belong to the window.
---@alias Key
---| ("a"|"b"|"c"|"d"|"e"|"f"|"g"|"h"|"i"|"j"|"k"|"l"|"m"|"n"|"o"|"p"|"q"|"r"|"s"|"t"|"u"|"v"|"w"|"x"|"y"|"z")
---| ("0"|"1"|"2"|"3"|"4"|"5"|"6"|"7"|"8"|"9"|"-"|"="|"["|"]"|"\\"|";"|"'"|","|"."|"/"|"`")
---| ("space"|"enter"|"escape"|"tab"|"backspace"|"delete"|"insert"|"home"|"end"|"page_up"|"page_down")
---| ("up"|"down"|"left"|"right"|"shift"|"ctrl"|"alt"|"super"|"caps_lock")
---| ("numpad_0"|"numpad_1"|"numpad_2"|"numpad_3"|"numpad_4"|"numpad_5"|"numpad_6"|"numpad_7"|"numpad_8"|"numpad_9")
---| ("numpad_add"|"numpad_subtract"|"numpad_multiply"|"numpad_divide")

---A button of the mouse.
---@alias MouseButton "left"|"right"|"middle"

---A stick. `"zoom"` has only an x, which in the window is the right trigger minus the left.
---@alias Axis "move"|"look"|"zoom"

---A button of a gamepad. The four directions are its D-pad.
---@alias PadButton
---| ("south"|"east"|"west"|"north"|"left_bumper"|"right_bumper"|"left_trigger"|"right_trigger")
---| ("left_stick"|"right_stick"|"select"|"start"|"up"|"down"|"left"|"right")
