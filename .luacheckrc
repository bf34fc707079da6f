-- What scripts see is Lua 5.4 without `io`, `os`, `debug` and `package`, and with the API in scripts/types.
-- The language server checks the API's fields and types, so here its namespaces are only named.
std = "lua54"
max_line_length = 120
exclude_files = { "target" }

stds.shotcaller = {
  read_globals = {
    "gizmo", "input", "keep", "layers", "mat4", "quat", "scene", "storage", "ui", "vec3", "wait",
    director = { other_fields = true, fields = { main = { other_fields = true, read_only = false } } },
    time = { fields = { "dt", "now", "world", scale = { read_only = false } } },
    math = { fields = { "clamp", "damp", "lerp", "noise", "trail", "wrap_angle" } },
  },
}

files["scripts"] = {
  std = "+shotcaller",
  not_globals = { "debug", "dofile", "io", "loadfile", "os", "package", "warn", "string.dump" },
}
files["docs"], files["tests"] = files["scripts"], files["scripts"]
files["hosts"] = files["scripts"]

-- Definitions declare the globals, have no bodies to use their arguments in, and give a field one line however long.
files["scripts/types"] = {
  ignore = { "111", "112", "121", "122", "142", "211", "212", "241" },
  max_comment_line_length = false,
}

-- The sandbox replaces parts of the standard library.
files["src/engine/script/lua"] = {
  globals = {
    "collectgarbage", "coroutine", "load", "next", "pairs", "print", "require", "setmetatable", "string", "table",
    "time", "tostring", "ui", "utf8", "wait",
  },
  read_globals = { "director", "keep" },
}
