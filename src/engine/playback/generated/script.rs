//! Makes up scripts that use most of the API: at the top level, in handlers, in tasks and in sequences.

use fastrand::Rng;

/// Where a script holds its state, which decides the saves that must leave it unchanged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// In a kept table, so any save will do.
    Kept,
    /// In plain variables, objects and functions made in play too, and still any save will do.
    Variables,
    /// In tasks and coroutines too, so only a comment within a sequence will.
    Anything,
}

pub const WATCHED: [&str; 8] = ["hero", "friend", "cart", "post", "spark", "hand_L", "head", "foot_R"];

const SET: &str = "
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

/// In a line, `#` is a whole number, `$` a number of seconds, `@` a point, `?` an actor, and `<a|b>` either of two.
const CAMERAS: &[&str] = &[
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

const WITH_CAMERAS: &[&str] = &[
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

const ANYWHERE: &[&str] = &[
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

const WITH_CLIPS: &[&str] = &[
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

const WITH_VARIABLES: &[&str] = &[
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

const WITH_TASKS: &[&str] = &[
    "director.spawn(function() for n = 1, 9 do wait($ / 3) friend.rotation = { 0, n * side, 0 } side = side + 1 end end)",
    "director.spawn(function() wait(function() return input.down('w') end) hero:teleport(@) end)",
    "s.count = s.count + turns()",
];

const VARIABLES: &str = "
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
const IDLE_EDITS: &[&str] = &[
    "local _ = #",
    "scene.empty { position = @ }",
    "director.on('update', function() return # end)",
    "unused_# = { { size = # }, function() return # end }",
    "do local n, side = #, # function unused_#() return function() return n + side end end end",
    "require('rigs').orbit { distance = # }",
];

/// The script with one more line before it or after it.
pub fn with_idle_edit(random: &mut Rng, script: &str) -> String {
    let edit = IDLE_EDITS[random.usize(..IDLE_EDITS.len())];
    let is_before = random.bool();
    let line = Writer { random, lines: Vec::new(), has_cameras: false }.fill(edit);
    if is_before { format!("{line};\n{script}") } else { format!("{script}\n{line};") }
}

const RUNS_IN_EVERY_TICK: [&str; 3] = ["director.on('update'", "rig = { function", "rig = { drift"];

const COROUTINE: &str = "local turns = coroutine.wrap(function() for n = 1, math.huge do coroutine.yield(n) end end)";

struct Writer<'a> {
    random: &'a mut Rng,
    lines: Vec<&'static str>,
    has_cameras: bool,
}

impl Writer<'_> {
    fn fill(&mut self, line: &str) -> String {
        let mut line = line.to_owned();
        while let Some(open) = line.rfind('<') {
            let close = open + line[open..].find('>').unwrap();
            let (a, b) = line[open + 1..close].split_once('|').unwrap();
            line = [&line[..open], if self.random.bool() { a } else { b }, &line[close + 1..]].concat();
        }
        let mut letters = line.chars().peekable();
        let mut filled = String::new();
        while let Some(letter) = letters.next() {
            let random = &mut *self.random;
            filled += &match letter {
                '#' if !letters.peek().is_some_and(char::is_ascii_alphabetic) => random.u8(1..20).to_string(),
                '$' => (f64::from(random.u32(1..900)) / 1000.0).to_string(),
                '@' => format!("vec3({}, {}, {}.5)", random.i8(-9..9), random.u8(1..5), random.i8(-9..9)),
                '?' => ["hero", "friend", "cart"][random.usize(..3)].into(),
                other => other.into(),
            };
        }
        filled
    }

    fn camera(&mut self) -> String {
        let camera = CAMERAS[self.random.usize(..CAMERAS.len())];
        format!("add({})", self.fill(camera))
    }

    fn lines(&mut self, counts: std::ops::Range<usize>) -> String {
        let line = |writer: &mut Writer| match writer.random.usize(..writer.lines.len() + 3).checked_sub(3) {
            Some(index) => writer.fill(writer.lines[index]),
            None if writer.has_cameras => writer.camera(),
            None => String::new(),
        };
        (0..self.random.usize(counts)).map(|_| line(self) + ";\n").collect()
    }

    fn sequence(&mut self, name: &str) -> String {
        let waits = ["wait($ / 2)", "wait(director.subtitle('said', $ / 2))", "wait()", "wait(s.count % 3 / 7)"];
        let beat = |writer: &mut Writer| {
            let wait = waits[writer.random.usize(..waits.len())];
            writer.lines(0..4) + &writer.fill(wait) + "\n"
        };
        let body: String = (0..self.random.usize(2..6)).map(|_| beat(self)).collect();
        let next = self.fill(if name == "first" { "<<|>|<|director.play('second')>>" } else { "" });
        format!(
            "director.sequence('{name}', function(given)\ns.count = s.count + (given and given.n or 0)\n{body}{next}\nend)"
        )
    }
}

/// A script's set, its cast and its cameras, and the writer of the rest.
fn begin(random: &mut Rng, style: Style) -> (Vec<String>, Writer<'_>) {
    let has_cameras = random.u8(..10) > 0;
    let has_clips = random.u8(..4) == 0;
    let groups = [
        (ANYWHERE, true),
        (WITH_CAMERAS, has_cameras),
        (WITH_CLIPS, has_clips),
        (WITH_CLIPS, has_clips),
        (WITH_VARIABLES, style != Style::Kept),
        (WITH_TASKS, style == Style::Anything),
    ];
    let lines = groups.iter().filter(|(_, wanted)| *wanted).flat_map(|(lines, _)| lines.iter().copied()).collect();
    let mut writer = Writer { random, lines, has_cameras };

    let state = if style == Style::Kept {
        "keep('s', { count = 0, list = {} })"
    } else {
        "<keep('s', { count = 0, list = {} })|{ count = 0, list = {} }>"
    };
    let hero =
        if has_clips { "model { file = 'explorer.glb', solid = false," } else { "capsule { size = { 0.5, 1.8, 0.5 }," };
    let mut script = vec![format!("local s, hero = {}, scene.{hero} name = 'hero' }}", writer.fill(state)), SET.into()];
    script.extend((style != Style::Kept).then(|| VARIABLES.into()));
    script.extend((style == Style::Anything).then(|| writer.fill(&format!("<{COROUTINE}|local turns = tick>"))));
    if has_cameras {
        script.push("add(scene.camera { position = { 0, 3, 9 } })".into());
        (0..3).for_each(|_| script.push(writer.camera()));
    }
    (script, writer)
}

/// Versions of a cutscene that plays from time 0 and has little Lua between its beats. Each has one part changed.
pub fn drafts(random: &mut Rng, count: usize) -> Vec<String> {
    let style = if random.u8(..4) == 0 { Style::Anything } else { Style::Variables };
    let (mut opening, mut writer) = begin(random, style);
    // Lua that runs in every tick leaves nothing to pass over, so most drafts have none.
    if style != Style::Anything {
        writer.lines.retain(|line| !RUNS_IN_EVERY_TICK.iter().any(|words| line.contains(words)));
        opening.push("counter:cancel()".into());
    }
    let part = |writer: &mut Writer, number: usize| match number {
        0 => {
            writer.lines(0..4).replace('\n', " ")
                + &writer.fill("<|require('character').control { node = hero, speed = 2 }>")
        }
        1 => writer.fill(
            "<|director.on('<<end|line>|<marker|cut>>', function() s.count = s.count + # post.position = @ end)>",
        ),
        _ => {
            let wait = "<<wait($)|wait(director.subtitle('#', $))>|<wait(director.title('#', $), $, director.fade(0, $))|wait(s.count % 3 / 4)>>";
            writer.lines(0..3).replace('\n', " ") + &writer.fill(wait)
        }
    };
    let mut parts: Vec<String> = (0..8).map(|number| part(&mut writer, number)).collect();
    let draft = |_| {
        let number = writer.random.usize(..parts.len());
        parts[number] = match writer.random.u8(..3) {
            0 => format!("s.count = s.count + 1; {}", parts[number]),
            _ => part(&mut writer, number),
        };
        let opening = opening.join("\n");
        let top = parts[..2].join("\n");
        let beats = parts[2..].join("\n");
        let sequences =
            format!("director.sequence('first', function()\n{beats}\nwait(99) end) director.sequence('second', wait)");
        format!("{opening}\n{top}\n{sequences}\ndirector.play('first')")
    };
    (0..count).map(draft).collect()
}

pub fn generate(random: &mut Rng, style: Style) -> String {
    let (mut script, mut writer) = begin(random, style);
    if writer.has_cameras {
        script.push(writer.fill(
            "<<|require('switch').best { cameras = { camera(0), camera(1) }, subject = hero, min_duration = $ }>|>",
        ));
        script.push(writer.fill(
            "<<|require('switch').zones { target = ?, { zone = scene.box { size = #, visible = false }, camera = camera(#) } }>|>",
        ));
        script.push(writer.fill("<<<|require('switch').speaker { actors = { hero, friend }, blend = <0|$> }>|>|>"));
    }
    script.push(
        writer.fill("<<|require('character').control { node = <hero|friend>, speed = 2, latch = <true|false> }>|>"),
    );
    script.extend([writer.lines(0..6), writer.sequence("first"), writer.sequence("second")]);

    let mut update = String::new();
    for _ in 0..writer.random.usize(3..9) {
        let tick = writer.random.u64(..super::STEPS);
        let lines = writer.lines(1..4);
        update += &format!("if math.floor(time.now * 120 + 0.5) == {tick} then\n{lines}end\n");
    }
    for asked in ["play('first', { n = s.count % 4 })", "<play('second')|<stop()|skip()>>"] {
        let tick = writer.random.u64(1..super::STEPS - 50);
        let asked = writer.fill(asked);
        update += &format!("if math.floor(time.now * 120 + 0.5) == {tick} then director.{asked} end\n");
    }
    script.push(format!(
        "director.on('update', function()\n{update}if input.pressed('a') then\n{}end end)",
        writer.lines(0..2)
    ));
    let topic = writer.fill("<<end|line>|<marker|cut>>");
    script.push(format!("director.on('{topic}', function() s.count = s.count + 1 end)"));
    script.push("director.on('gui', function() ui.label(s.count) end)".into());
    script.push(writer.fill("<<director.play('first')|>|<|>>"));
    script.join("\n")
}
