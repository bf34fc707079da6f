---@meta
-- Widgets, declared afresh every tick in a `"gui"` handler.

---@class ui
ui = {}

---A floating panel that holds the widgets which `body` declares.
---```lua
---local camera = scene.camera {}
---director.on("gui", function()
---  ui.panel({ title = "Lens", anchor = "top_right" }, function()
---    camera.fov = ui.slider("Zoom", camera.fov, 10, 100)
---    if ui.button("Restore") then camera:reset() end
---  end)
---end)
---```
---@param options PanelOptions|string A string is the title.
---@param body fun()
---@overload fun(body: fun())
function ui.panel(options, body) end

---Lays the widgets that `body` declares side by side.
---@param body fun()
---@param options? WidgetOptions
function ui.row(body, options) end

---A line of text.
---@param text string|number
---@param options? WidgetOptions
function ui.label(text, options) end

---A button. It returns true for one tick after a click.
---@param label string|number
---@param options? WidgetOptions
---@return boolean
function ui.button(label, options) end

---A box to tick. It returns the new value.
---@param label string|number
---@param value boolean
---@param options? WidgetOptions
---@return boolean
function ui.checkbox(label, value, options) end

---A slider. It returns the new value.
---@param label string|number
---@param value number
---@param min number
---@param max number
---@param options? WidgetOptions
---@return number
function ui.slider(label, value, min, max, options) end

---A choice among strings, numbers, or things with names, such as cameras. It returns the new value.
---@generic T
---@param label string|number
---@param value T
---@param choices T[]
---@param options? WidgetOptions
---@return T
function ui.choice(label, value, choices, options) end

---Adds a font for widgets, subtitles and titles. The system's fonts supply what it lacks.
---@param file string TrueType or OpenType.
function ui.font(file) end

---@class WidgetOptions
---@field rect? number[] x, y, width and height, in pixels from the top left of its panel, or of the picture.
---@field height? number Pixels.
---@field id? string|number Tells it apart from others with the same label, and names it in an input file.

---@class PanelOptions: WidgetOptions
---@field title? string Shown at its top.
---@field anchor? Anchor The part of the picture that it keeps to. Default `"top_left"`.
---@field at? number[] Pixels inward from the anchor.
---@field size? number[] Width and height in pixels. By default it fits what it holds.

---A corner, the middle of an edge, or the centre.
---@alias Anchor "top_left"|"top"|"top_right"|"left"|"center"|"right"|"bottom_left"|"bottom"|"bottom_right"
