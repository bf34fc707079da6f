//! Makes up scripts that use most of the API: at the top level, in handlers, in tasks and in sequences.

use std::ops::Range;

use fastrand::Rng;

use super::templates::{
    ANYWHERE, CAMERAS, COROUTINE, IDLE_EDITS, RUNS_IN_EVERY_TICK, SET, SLEEPING_CAMERAS, TWEAKED_SET, VARIABLES,
    WITH_CAMERAS, WITH_CLIPS, WITH_TASKS, WITH_VARIABLES,
};

/// How many steps a script is played for.
pub const STEPS: u64 = 300;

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

/// The nodes whose poses are compared.
pub const WATCHED: [&str; 8] = ["hero", "friend", "cart", "post", "spark", "hand_L", "head", "foot_R"];

/// A statement makes a new camera this many times as often as it is any one template.
const NEW_CAMERA_WEIGHT: usize = 3;

/// The line of a cutscene after which its numbers may be tweaked.
const TWEAKS_BEGIN: &str = "-- The numbers from here on are tweaked.";

/// Writes pieces of one script.
struct Writer<'a> {
    random: &'a mut Rng,
    /// The templates that this script may use.
    statements: Vec<&'static str>,
    has_cameras: bool,
}

impl Writer<'_> {
    /// Replaces each placeholder in a template with a random choice.
    fn fill(&mut self, template: &str) -> String {
        let mut text = template.to_owned();
        while let Some(open) = text.rfind('<') {
            let close = open + text[open..].find('>').unwrap();
            let (first, second) = text[open + 1..close].split_once('|').unwrap();
            let chosen = if self.random.bool() { first } else { second };
            text = [&text[..open], chosen, &text[close + 1..]].concat();
        }
        let random = &mut *self.random;
        let mut letters = text.chars().peekable();
        let mut filled = String::new();
        while let Some(letter) = letters.next() {
            filled += &match letter {
                // Before a name, it is Lua's length operator.
                '#' if !letters.peek().is_some_and(char::is_ascii_alphabetic) => random.u8(1..20).to_string(),
                '$' => (f64::from(random.u32(1..900)) / 1000.0).to_string(),
                '@' => format!("vec3({}, {}, {}.5)", random.i8(-9..9), random.u8(1..5), random.i8(-9..9)),
                '?' => ["hero", "friend", "cart"][random.usize(..3)].into(),
                other => other.into(),
            };
        }
        filled
    }

    fn fill_one_of(&mut self, templates: &[&str]) -> String {
        let template = templates[self.random.usize(..templates.len())];
        self.fill(template)
    }

    fn new_camera(&mut self) -> String {
        format!("add({})", self.fill_one_of(CAMERAS))
    }

    fn statement(&mut self) -> String {
        let choice = self.random.usize(..self.statements.len() + NEW_CAMERA_WEIGHT);
        match choice.checked_sub(NEW_CAMERA_WEIGHT) {
            Some(index) => self.fill(self.statements[index]),
            None if self.has_cameras => self.new_camera(),
            None => String::new(),
        }
    }

    /// Some statements, one to a line.
    fn block(&mut self, counts: Range<usize>) -> String {
        (0..self.random.usize(counts)).map(|_| self.statement() + ";\n").collect()
    }

    fn sequence(&mut self, name: &str) -> String {
        let waits = ["wait($ / 2)", "wait(director.subtitle('said', $ / 2))", "wait()", "wait(s.count % 3 / 7)"];
        let mut body = String::from("s.count = s.count + (given and given.n or 0)\n");
        for _ in 0..self.random.usize(2..6) {
            let wait = waits[self.random.usize(..waits.len())];
            body += &self.block(0..4);
            body += &self.fill(wait);
            body += "\n";
        }
        if name == "first" {
            body += &self.fill("<<|>|<|director.play('second')>>");
        }
        format!("director.sequence('{name}', function(given)\n{body}\nend)")
    }

    /// A handler that runs statements, and starts and ends sequences, in chosen ticks and on a key.
    fn update_handler(&mut self) -> String {
        let mut body = String::new();
        for _ in 0..self.random.usize(3..9) {
            let tick = self.random.u64(..STEPS);
            let block = self.block(1..4);
            body += &format!("if math.floor(time.now * 120 + 0.5) == {tick} then\n{block}end\n");
        }
        for request in ["play('first', { n = s.count % 4 })", "<play('second')|<stop()|skip()>>"] {
            let tick = self.random.u64(1..STEPS - 50);
            let request = self.fill(request);
            body += &format!("if math.floor(time.now * 120 + 0.5) == {tick} then director.{request} end\n");
        }
        let on_key = self.block(0..2);
        format!("director.on('update', function()\n{body}if input.pressed('a') then\n{on_key}end end)")
    }

    /// One line of a draft. Parts 0 and 1 are in the top level, and the others are the beats of its sequence.
    fn draft_part(&mut self, number: usize) -> String {
        let control = "<|require('character').control { node = hero, speed = 2 }>";
        let handler =
            "<|director.on('<<end|line>|<marker|cut>>', function() s.count = s.count + # post.position = @ end)>";
        let wait = "<<wait($)|wait(director.subtitle('#', $))>|<wait(director.title('#', $), $, director.fade(0, $))|wait(s.count % 3 / 4)>>";
        match number {
            0 => self.block(0..4).replace('\n', " ") + &self.fill(control),
            1 => self.fill(handler),
            _ => self.block(0..3).replace('\n', " ") + &self.fill(wait),
        }
    }
}

/// The lines of a script's set, its cast and its cameras; and the writer of the rest.
fn begin(random: &mut Rng, style: Style) -> (Vec<String>, Writer<'_>) {
    let has_cameras = random.u8(..10) > 0;
    let has_clips = random.u8(..4) == 0;
    let mut statements = ANYWHERE.to_vec();
    if has_cameras {
        statements.extend(WITH_CAMERAS);
    }
    // Twice, since few scripts have clips.
    if has_clips {
        statements.extend(WITH_CLIPS.repeat(2));
    }
    if style != Style::Kept {
        statements.extend(WITH_VARIABLES);
    }
    if style == Style::Anything {
        statements.extend(WITH_TASKS);
    }
    let mut writer = Writer { random, statements, has_cameras };

    let state = match style {
        Style::Kept => "keep('s', { count = 0, list = {} })",
        _ => "<keep('s', { count = 0, list = {} })|{ count = 0, list = {} }>",
    };
    let hero =
        if has_clips { "model { file = 'explorer.glb', solid = false," } else { "capsule { size = { 0.5, 1.8, 0.5 }," };
    let mut script = vec![format!("local s, hero = {}, scene.{hero} name = 'hero' }}", writer.fill(state)), SET.into()];
    if style != Style::Kept {
        script.push(VARIABLES.into());
    }
    if style == Style::Anything {
        script.push(writer.fill(&format!("<{COROUTINE}|local turns = tick>")));
    }
    if has_cameras {
        script.push("add(scene.camera { position = { 0, 3, 9 } })".into());
        for _ in 0..3 {
            script.push(writer.new_camera());
        }
    }
    (script, writer)
}

pub fn generate(random: &mut Rng, style: Style) -> String {
    let (mut script, mut writer) = begin(random, style);
    if writer.has_cameras {
        for switch in [
            "<<|require('switch').best { cameras = { camera(0), camera(1) }, subject = hero, min_duration = $ }>|>",
            "<<|require('switch').zones { target = ?, { zone = scene.box { size = #, visible = false }, camera = camera(#) } }>|>",
            "<<<|require('switch').speaker { actors = { hero, friend }, blend = <0|$> }>|>|>",
        ] {
            script.push(writer.fill(switch));
        }
    }
    let control = "<<|require('character').control { node = <hero|friend>, speed = 2, latch = <true|false> }>|>";
    script.push(writer.fill(control));
    script.push(writer.block(0..6));
    script.push(writer.sequence("first"));
    script.push(writer.sequence("second"));
    script.push(writer.update_handler());
    script.push(writer.fill("director.on('<<end|line>|<marker|cut>>', function() s.count = s.count + 1 end)"));
    script.push("director.on('gui', function() ui.label(s.count) end)".into());
    script.push(writer.fill("<<director.play('first')|>|<|>>"));
    script.join("\n")
}

/// The script with one more line, before it or after it, that changes nothing that is seen.
pub fn with_idle_edit(random: &mut Rng, script: &str) -> String {
    let template = IDLE_EDITS[random.usize(..IDLE_EDITS.len())];
    let is_before = random.bool();
    let line = Writer { random, statements: Vec::new(), has_cameras: false }.fill(template);
    if is_before { format!("{line};\n{script}") } else { format!("{script}\n{line};") }
}

/// Versions of a cutscene that plays from time 0 and has little Lua between its beats. Each has one part changed.
pub fn drafts(random: &mut Rng, count: usize) -> Vec<String> {
    let style = if random.u8(..4) == 0 { Style::Anything } else { Style::Variables };
    let (mut opening, mut writer) = begin(random, style);
    // Lua that runs in every tick leaves nothing to skip, so most drafts have none.
    if style != Style::Anything {
        writer.statements.retain(|line| !RUNS_IN_EVERY_TICK.iter().any(|words| line.contains(words)));
        opening.push("counter:cancel()".into());
    }
    let opening = opening.join("\n");
    let mut parts: Vec<String> = (0..8).map(|number| writer.draft_part(number)).collect();
    let mut drafts = Vec::new();
    for _ in 0..count {
        let changed = writer.random.usize(..parts.len());
        parts[changed] = match writer.random.u8(..3) {
            0 => format!("s.count = s.count + 1; {}", parts[changed]),
            _ => writer.draft_part(changed),
        };
        let top_level = parts[..2].join("\n");
        let beats = parts[2..].join("\n");
        let sequences =
            format!("director.sequence('first', function()\n{beats}\nwait(99) end) director.sequence('second', wait)");
        drafts.push(format!("{opening}\n{top_level}\n{sequences}\ndirector.play('first')"));
    }
    drafts
}

/// A cutscene that plays from time 0, most of whose cameras can sleep, and which may have a GUI.
pub fn cutscene(random: &mut Rng) -> String {
    let (mut script, mut writer) = begin(random, Style::Variables);
    writer.statements.retain(|line| !RUNS_IN_EVERY_TICK.iter().any(|words| line.contains(words)));
    script.push("counter:cancel()".into());
    script.push(TWEAKS_BEGIN.into());
    for _ in 0..5 {
        script.push(format!("add({})", writer.fill_one_of(SLEEPING_CAMERAS)));
    }
    for _ in 0..writer.random.usize(..4) {
        script.push(writer.fill_one_of(TWEAKED_SET));
    }
    script.push("director.sequence('first', function()".into());
    for _ in 0..5 {
        script.push(writer.block(0..2));
        script.push(writer.fill("<director.cut(camera(#))|director.marker('<mark|cue>')> wait(0.1 + $)"));
    }
    script.push("wait(99) end) director.sequence('second', wait) director.play('first')".into());
    script.join("\n")
}

/// The cutscene with one digit of one number changed.
pub fn with_tweak(random: &mut Rng, cutscene: &str) -> String {
    let start = cutscene.find(TWEAKS_BEGIN).unwrap();
    let digits: Vec<usize> = (start..cutscene.len()).filter(|at| cutscene.as_bytes()[*at].is_ascii_digit()).collect();
    let at = digits[random.usize(..digits.len())];
    format!("{}{}{}", &cutscene[..at], random.u8(1..10), &cutscene[at + 1..])
}
