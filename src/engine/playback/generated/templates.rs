//! The lines of Lua that generated scripts are made from.
//!
//! In a template, `#` is a whole number, `$` a number of seconds, `@` a point, `?` an actor, and `<a|b>` either of two.

/// What every script begins with. `s` is the table of its state.
pub const SET: &str = "
local rigs, shots = require('rigs'), require('shots')
local friend = scene.capsule { name = 'friend', position = { 3, 0, 2 }, size = { 0.5, 1.6, 0.5 } }
local cart, post = scene.box { name = 'cart' }, scene.empty { name = 'post', position = { 5, 1, -4 } }
scene.box { position = { 0, 0, 1.6 }, size = { 2, 5, 0.2 } }
local road = scene.path { points = { { 0, 0, 0 }, post, { -3, 0, -9 } } }
local ring = scene.path { points = { { 9, 0, 0 }, { 0, 1, 9 }, { -9, 0, 0 } }, closed = true }
s.cameras = {}
local function camera(n) return s.cameras[1 + n % math.max(1, #s.cameras)] end
local function add(made) s.cameras[#s.cameras + 1] = made end
";

/// Expressions that make a camera.
pub const CAMERAS: &[&str] = &[
    "scene.camera { position = @, aim = ?, aim_damping = <0|$> }",
    "scene.camera { position = @, priority = #, depth_of_field = true, focus = ? }",
    "scene.camera { rig = { rigs.third_person { target = ?, recenter = <false|$>, shoulder = $ } } }",
    "scene.camera { orthographic = <true|false>, rig = { rigs.orbit { target = ?, button = false, damping = $ } } }",
    "scene.camera { rig = { rigs.follow { target = ?, offset = @, damping = $, frame = '<yaw|world>' },
       rigs.compose { target = ?, damping = $, lookahead = $ }, rigs.avoid { hold = $ }, rigs.handheld {} } }",
    "scene.camera { aim = ?, rig = { rigs.track { path = ring, target = ?, damping = $ }, rigs.dolly_zoom { target = ? } } }",
    "scene.camera { position = @, rig = { rigs.group { targets = { hero, friend }, damping = $ }, rigs.confine { min = { -9, 0, -9 } } } }",
    "scene.camera { parent = ?, position = @, rig = { rigs.fly { damping = $ } } }",
    "scene.camera { rig = { rigs.mix { cameras = { camera(#), camera(#) } } } }",
    "shots.single { on = <hero|friend>, azimuth = 9 * # }",
    "shots.group { on = { hero, friend } }",
    "shots.single { on = <hero|friend>, azimuth = 18 * #, size = 2 * $, avoid = <true|false> }",
    "shots.group { on = { hero, friend }, avoid = false }",
    "scene.camera { rig = { rigs.third_person { target = ?, distance = 4, elevation = #, shoulder = $, avoid = 'instant' } } }",
    "scene.camera { rig = { rigs.lock_on { target = hero, enemy = <nil|?> },
       rigs.avoid { preset = '<smooth|instant>', min_distance = 3 * $, ignore = { <friend|> } } } }",
    "scene.camera { rig = { rigs.frame { target = ?, damping = $, lookahead = $, dead_zone = { $, 0 }, distance = # },
       rigs.confine { outline = { { -9, -9 }, { 9, -9 }, { 0, 0 }, { 9, 9 }, { -9, 9 } }, plane = 'xy', whole_view = <true|false> } } }",
];

/// Expressions that make a camera which can sleep.
pub const SLEEPING_CAMERAS: &[&str] = &[
    "scene.camera { position = @, aim = <nil|?>, fov = 30 + #, enabled = <true|false>, priority = <0|#> }",
    "scene.camera { position = @, parent = <?|post>, aim = <nil|@>, focus = <#|?>, depth_of_field = true }",
    "shots.single { on = <hero|friend>, azimuth = 18 * #, focal_length = 20 + #, avoid = <true|false> }",
    "shots.single { on = <hero|friend>, size = 2 * $, rig = { rigs.handheld { amount = $ } } }",
    "shots.group { on = { hero, friend }, elevation = #, enabled = <true|false> }",
];

/// Lines for a cutscene's top level, each with numbers that a tweak may change.
pub const TWEAKED_SET: &[&str] = &[
    "scene.light { intensity = #, position = @ } scene.environment { fog = { near = #, far = 99 } }",
    "scene.box { position = @, size = #, opacity = $ }",
    "local pane = scene.box { opacity = $ } director.on('update', function() post.position = @ * pane.opacity end)",
    "scene.box { name = 'spark', position = @, aim = camera(#) }",
    "scene.path { root = post } camera(#).parent = post",
    "s.view = director.view { camera = camera(#), enabled = <true|false>, rect = { 0, 0, 0.5, $ } }",
    "director.edit('first', { { at = 0, camera = camera(#) }, { at = 'mark', offset = $, camera = camera(#) },
       { at = 1 + $, camera = camera(#), blend = <0|$> }, { at = 'cue', camera = camera(#), dissolve = $ } })",
    "director.on('gui', function() if ui.button('Again #') then director.play('first') end end)",
    "director.on('gui', function() ui.label(camera(#).<name|fov> .. time.now * #) s.count = ui.slider('n', s.count, 0, 999) end)",
    "director.on('gui', function() if time.now > 2 * $ then s.count = s.count + # end ui.label(s.count) end)",
    "director.on('update', function() if time.now > 2 * $ then post.position = camera(#).position * $ end end)",
    "director.on('update', function() cart.position = vec3(#, math.random(), math.sin(time.now * #)) end)",
    "director.on('update', function() if time.now > 2 * $ then camera(#).priority = # end end)",
];

/// Statements for a script that has cameras.
pub const WITH_CAMERAS: &[&str] = &[
    "director.cut(camera(#))",
    "director.cut(camera(#), { id = '0#0' })",
    "director.edit('<first|second>', { { at = <0|$>, camera = camera(#) }, { at = 'mark', camera = camera(#), blend = $ },
       { at_end = 'cue', offset = <-|>$, camera = camera(#), <dissolve = $|id = '020'> } })",
    "s.action = director.say(?, 'cue', { id = 'cue', seconds = $ })",
    "director.blend(camera(#), $, { arc = '<spherical|straight>', inherit = <true|false> })",
    "director.dissolve(camera(#), $)",
    "s.action = director.blend(camera(#), 2 * $)",
    "director.release(<$|0>)",
    "director.blend(camera(#), 2 * $, { avoid = false })",
    "director.main.blends = { { seconds = $ }, { to = camera(#), seconds = $, avoid = <true|false> } }",
    "director.release(<nil|$>, <nil|{ avoid = false }>)",
    "director.main.default_blend = $",
    "camera(#).enabled = <true|false>",
    "camera(#).priority = #",
    "camera(#):reset()",
    "director.tween(camera(#), { <fov|focal_length> = 20 + # + s.count % 9 }, 2 * $)",
    "director.tween(camera(#), { roll = 9 * math.random() }, $, 'back_out')",
    // A shot refuses this.
    "do local own = camera(#) pcall(own.follow, own, <road|ring>, { duration = 2 * $, wrap = '<once|loop>' }) end",
    "camera(#):correct { position = @ }",
    "if #s.cameras > 2 then table.remove(s.cameras):destroy() end",
    "s.view = s.view or director.view { rect = { 0, 0, 0.5, 0.5 } } s.view:blend(camera(#), $)",
    "director.impulse { position = ?, duration = $ }",
];

/// Statements for any script.
pub const ANYWHERE: &[&str] = &[
    "s.count = s.count + #",
    "s.list[#s.list + 1] = vec3(#, s.count, math.random())",
    "post.position = s.list[#s.list] or @",
    "s.action = ?:follow(<road|ring>, { duration = 2 * $, wrap = '<once|<loop|ping_pong>>', ease_in = <0|$>, bank = 1 })",
    "s.action = cart:follow(road, { speed = 30 + #, orient = '<none|tangent>', rotation_offset = { 0, #, 0 } })",
    "s.action = director.tween(<?|post>, { <position|world_position> = @ }, 2 * $)",
    "director.tween(<?|road>, { rotation = { 0, 9 * #, 0 }, position = @ }, 3 * $, 'linear')",
    "director.tween(cart, { aim = <hero|@> }, $)",
    "cart.aim = <nil|friend>",
    "if s.action then s.action:<<pause|resume>|<cancel|finish>>() end",
    "if s.action and s.action.done then s.count = s.count + 1 end",
    "?:teleport(@)",
    "?:reset()",
    "?.position = vec3(s.count % 7, 0, #)",
    "cart.parent = <nil|<hero|friend>>",
    "friend.size = { 0.5, 1 + $, 0.5 } post.position = friend.eyes.world_position",
    "if s.spark then s.spark:destroy() end s.spark = scene.sphere { name = 'spark', position = @, parent = <nil|hero> }",
    "if s.spark and not s.spark.destroyed then s.spark:<reset|destroy>() end",
    "if s.spark and not s.spark.destroyed then s.spark:follow(ring, { duration = $ }) end",
    "director.fade($, $, '#ff8800')",
    "director.letterbox(<nil|2.39>, $)",
    "director.<subtitle|title>('line ' .. s.count, $)",
    "s.action = director.sound('../sounds/chime.ogg', { loop = <true|false>, from = <0|$>, fade_in = $, at = <nil|?> })",
    "s.music = director.sound('../sounds/wind.ogg', { fade_out = $, from = # / 2 }) director.tween(s.music, { volume = $ }, $)",
    "s.action = director.say(?, 'line ' .. s.count, <{ seconds = $ }|{ voice = '../sounds/chime.ogg' }>)",
    "s.action = ?:walk_to(<@|post>, { speed = 2 * #, face = <nil|?> })",
    "s.action = ?:turn_to(<@|post>, <nil|$>)",
    "cart:attach(<nil|<hero|friend>>)",
    "time.scale = <<0|1>|3 * $>",
    "director.tween(time, { scale = 2 * $ }, $)",
    "s.count = s.count + math.floor(time.world * 9)",
    "director.marker('mark')",
    "director.line(hero, friend)",
    "storage.save('a.json', { n = s.count })",
    "s.count = s.count + (scene.raycast(@, @) and 1 or 0)",
];

/// Statements for a script whose hero is a model.
pub const WITH_CLIPS: &[&str] = &[
    "s.action = hero:play('<walk|<run|idle>>', { loop = <true|false>, fade = <0|$>, speed = <1|3> })",
    "s.action = hero:play('<wave|talk>', { mask = '<chest|upper_arm_L>', loop = <true|false>, weight = $, fade = <0|$> })",
    "hero.gaze = <<nil|@>|<friend|cart>>",
    "s.action = hero:play('<walk|run>', { loop = <true|false>, root_motion = true, speed = <1|9> })",
    "hero.gaze_limit = 5 * #",
    "s.action = hero:reach('<hand_L|foot_R>', <<nil|@>|cart>, $)",
    "director.tween(hero.morphs, { mouth_open = $ }, $)",
    "hero.morphs[1] = $",
    "hero.head.aim = <nil|friend>",
    "if hero.playing then hero.playing.speed = $ end",
];

/// Statements for a script that has [`VARIABLES`].
pub const WITH_VARIABLES: &[&str] = &[
    "side = -side",
    "total = (total or 0) + tick()",
    "mode = <left|right>",
    "friend.position = vec3(side, mode(), (total or 0) % 5)",
    "chosen = <presets.a|<presets.b|setmetatable({}, { __index = presets.a })>> chosen.x = chosen.x + 1",
    "post.position = vec3(chosen.x % 9, presets.a.x % 3, side)",
    "seen[?] = (seen[hero] or #) + 1 s.count = s.count + (seen[friend] or 0)",
    "s.count = s.count + (storage.load('a.json') or { n = 0 }).n % 5",
    "s.count = s.count + #tostring({}) + tonumber(tostring({}):sub(8))",
    "do local n = # director.on('update', function() n = n + 1 cart.scale = 1 + n % 3 s.count = s.count + n % 2 end) end",
    "do local n = # mode = function() n = n + 1 return n % 5 end end",
    "director.tween(<presets.a|chosen>, { x = # }, 2 * $)",
    "add(scene.camera { rig = { function(own, dt) own.position = own.position + vec3(side * dt, 0, 0) end } })",
    "add(scene.camera { rig = { drift { speed = # } } })",
    "table.insert(foes, <1|#foes + 1>, <Foe.new(#)|foe(#)>)",
    "table.remove(foes, <1|#foes>)",
    "for _, it in ipairs(foes) do it.size = it.size + 1 s.count = s.count + it:reach() % 7 end",
    "marks[<<{}|function() end>|<foes[1] or left|@>>] = #",
    "for _, n in pairs(marks) do s.count = (3 * s.count + n) % 101 end",
    "<loose|props[1 + # % 3]>.position = @",
    "post.position = loose.position + props[1].position + props[3].position",
    "scene.empty { tag = 'left behind' } s.count = s.count + #scene.tagged('left behind')",
    "counter:<<pause|resume>|cancel>()",
    "keep('late', { n = 0 }).n = keep('late', { n = 0 }).n + # s.count = s.count + keep('late').n",
];

/// Statements for a script that may have tasks and coroutines.
pub const WITH_TASKS: &[&str] = &[
    "director.spawn(function() for n = 1, 9 do wait($ / 3) friend.rotation = { 0, n * side, 0 } side = side + 1 end end)",
    "director.spawn(function() wait(function() return input.down('w') end) hero:teleport(@) end)",
    "s.count = s.count + turns()",
];

pub const VARIABLES: &str = "
local side, seen, presets = 3, {}, { a = { x = 1 }, b = { x = 2 } }
local function left() return 1 end
local function right() return 2 end
local mode, chosen = left, presets.a
local tick = (function() local n = 0 return function() n = n + 1 return n end end)()
local Foe = {}
Foe.__index = Foe
function Foe.new(size) return setmetatable({ size = size }, Foe) end
function Foe:reach() return 2 * self.size end
local function foe(size) return { size = size, reach = function(self) return size + self.size end } end
local foes, marks = { foe(1), Foe.new(2), foe(3) }, { [{}] = 1, [{}] = 2 }
local drift = rigs.define('drift', { options = { speed = 1 }, state = { gone = 0 },
  update = function(self, own, dt) self.gone = self.gone + self.speed * dt own.position = { self.gone, 2, 7 } end })
local loose, props = scene.empty {}, {}
for n = 1, 3 do props[n] = scene.empty { position = { n, 0, 0 } } end
local counter = director.on('update', function() s.count = s.count + tick() % 2 end)
";

/// Edits that change nothing that is seen, though they move or renumber what comes after them.
pub const IDLE_EDITS: &[&str] = &[
    "local _ = #",
    "scene.empty { position = @ }",
    "director.on('update', function() return # end)",
    "unused_# = { { size = # }, function() return # end }",
    "do local n, side = #, # function unused_#() return function() return n + side end end end",
    "require('rigs').orbit { distance = # }",
];

/// A statement that has one of these makes Lua run in every tick.
pub const RUNS_IN_EVERY_TICK: [&str; 3] = ["director.on('update'", "rig = { function", "rig = { drift"];

pub const COROUTINE: &str =
    "local turns = coroutine.wrap(function() for n = 1, math.huge do coroutine.yield(n) end end)";
