extends RefCounted
## Where the program and its files are on disk. Another process cannot read from a .pck.


## The SHOTCALLER variable, or else a copy beside the game's executable, or else the name for the PATH to find.
static func program(named: String) -> String:
	if not OS.get_environment("SHOTCALLER").is_empty():
		return OS.get_environment("SHOTCALLER")
	if named.is_absolute_path():
		return on_disk(named)
	var beside: String = _beside_game(named + (".exe" if OS.has_feature("windows") else ""))
	return beside if FileAccess.file_exists(beside) else named


## In an exported game, res:// stands for the executable's folder.
static func on_disk(path: String) -> String:
	var full: String = ResourceUID.ensure_path(path)
	if full.is_relative_path():
		full = "res://".path_join(full)
	if full.begins_with("res://") and OS.has_feature("template"):
		return _beside_game(full.trim_prefix("res://"))
	return ProjectSettings.globalize_path(full)


static func _beside_game(path: String) -> String:
	return OS.get_executable_path().get_base_dir().path_join(path)
