extends CanvasLayer
## Draws the fade, the bars, the title and the subtitle.

const Wire = preload("wire.gd")

## The sizes of letters, as shares of the picture's height, are those of shotcaller's own renderer.
const SUBTITLE_SIZE: float = 0.044
const TITLE_SIZE: float = 0.1
## In a tall picture, letters are sized as if its height were this many times its width.
const TALLEST_SHAPE: float = 1.1
## The height of a line, over that of its letters.
const LINE_SPACING: float = 1.4
## The room below a subtitle, as a share of the picture's height; and on each side, as a share of its width.
const BOTTOM_MARGIN: float = 0.07
const SIDE_MARGIN: float = 0.08
const SMALLEST_FONT_SIZE: int = 8
const FONT_SIZE_PER_OUTLINE: float = 6.0
const CANVAS_LAYER: int = 10

var fade: ColorRect = ColorRect.new()
var bars: Array[ColorRect] = [ColorRect.new(), ColorRect.new()]
var title: Label = Label.new()
var subtitle: Label = Label.new()


func _init() -> void:
	layer = CANVAS_LAYER
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	for part: Control in [fade, bars[0], bars[1], title, subtitle]:
		part.mouse_filter = Control.MOUSE_FILTER_IGNORE
		add_child(part)
	for bar: ColorRect in bars:
		bar.color = Color.BLACK
	for label: Label in [title, subtitle]:
		label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
		label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		label.add_theme_color_override(&"font_outline_color", Color(0.0, 0.0, 0.0, 0.7))
	title.vertical_alignment = VERTICAL_ALIGNMENT_CENTER
	subtitle.vertical_alignment = VERTICAL_ALIGNMENT_BOTTOM
	hide()


func display(reply: Dictionary) -> void:
	var overlays: Dictionary = reply["overlays"]
	var picture: Vector2 = get_viewport().get_visible_rect().size
	var tint: Array = overlays["fade"]
	fade.color = Color(tint[0], tint[1], tint[2], tint[3])
	fade.visible = fade.color.a > 0.0
	fade.size = picture

	var bar: Vector2 = _bar_thickness(overlays["letterbox"], picture)
	bars[0].size = Vector2(bar.x, picture.y) if bar.x > 0.0 else Vector2(picture.x, bar.y)
	bars[1].size = bars[0].size
	bars[1].position = picture - bars[1].size

	# A subtitle sits in the middle of a bar that has room for it, and otherwise above the bar.
	var height: float = minf(picture.y, TALLEST_SHAPE * picture.x)
	var line_height: float = LINE_SPACING * SUBTITLE_SIZE * height
	var margin: float = (bar.y - line_height) / 2.0 if bar.y > line_height else maxf(bar.y, BOTTOM_MARGIN * picture.y)
	_set_text(title, Wire.text(overlays["title"]), TITLE_SIZE * height, picture)
	_set_text(subtitle, Wire.text(reply["subtitle"]), SUBTITLE_SIZE * height, picture - Vector2(0.0, margin))
	show()


## In pixels: x for bars at the sides, and y for bars above and below. [param letterbox] is an aspect ratio, or null.
func _bar_thickness(letterbox: Variant, picture: Vector2) -> Vector2:
	if letterbox == null:
		return Vector2.ZERO
	var aspect: float = letterbox
	var inside: Vector2 = Vector2(picture.y * aspect, picture.x / aspect)
	return ((picture - inside) / 2.0).maxf(0.0).round()


func _set_text(label: Label, text: String, letter_height: float, area: Vector2) -> void:
	label.text = text
	if text.is_empty():
		return
	var font_size: int = maxi(roundi(letter_height), SMALLEST_FONT_SIZE)
	if label.get_theme_font_size(&"font_size") != font_size or not label.has_theme_constant_override(&"outline_size"):
		label.add_theme_font_size_override(&"font_size", font_size)
		label.add_theme_constant_override(&"outline_size", roundi(font_size / FONT_SIZE_PER_OUTLINE))
	label.position = Vector2(SIDE_MARGIN * area.x, 0.0)
	label.size = Vector2((1.0 - 2.0 * SIDE_MARGIN) * area.x, area.y)
