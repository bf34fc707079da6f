//! Checks that scripts/types declares all that a live Lua state has, and nothing else.

#[allow(dead_code, reason = "the reference's generator reads the rest")]
#[path = "../../../../tests/all/reference/definitions.rs"]
mod definitions;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use definitions::{Chapter, Class, Entry, Item, classes};
use mlua::{FromLuaMulti, Lua, Table, Value as LuaValue};

use crate::engine::lexer::tokens;
use crate::engine::script::convert::{simple, sorted_names};
use crate::engine::script::{Launch, Mode, Runtime};
use crate::engine::value::{Kind, Plain, Value};
use crate::engine::world::Role;

/// One object of each class but the native stages, with no more options than it needs.
const SAMPLES: &str = r#"
    rigs, shots = require("rigs"), require("shots")
    a, b = scene.capsule {}, scene.capsule { position = { 2, 0, 0 } }
    camera, path = scene.camera {}, scene.path { points = { { 0, 0, 0 }, { 1, 0, 0 } } }
    local hero = "../../assets/models/explorer.glb"
    samples = {
        Node = scene.empty {}, Shape = scene.box {}, Model = scene.model { file = hero }, Light = scene.light {},
        Path = path, Camera = camera, View = director.view {}, Texture = scene.texture {},
        Environment = scene.environment {}, Action = director.fade(1, 1), Follower = scene.empty {}:follow(path),
        Clip = scene.model { file = hero }:play(),
  Sound = director.sound("../../assets/sounds/chime.ogg"), Line = director.say(a, "Hello."),
        OrbitStage = rigs.orbit {},
        ThirdPersonStage = rigs.third_person { target = a }, FlyStage = rigs.fly {},
        SingleShot = shots.single { on = a }, TwoShot = shots.two { left = a, right = b },
        OverShoulderShot = shots.over_shoulder { on = a, from = b }, GroupShot = shots.group { on = { a, b } },
    }
    function same(value, default)
        if type(value) == "userdata" then return value == vec3(default) end
        if type(value) ~= "table" then return value == default end
        for index = 1, math.max(#value, #default) do
            if value[index] ~= default[index] then return false end
        end
        return true
    end
"#;

/// Each list of names that no property holds, and a call that takes one of them as `name`.
const LISTS: [(&str, &str); 27] = [
    ("Axis", "input.axis(name)"),
    ("PadButton", "input.pad(name)"),
    ("Key", "input.down(name)"),
    ("MouseButton", "input.mouse_down(name)"),
    ("EaseName", "director.tween({}, {}, 1, name)"),
    ("Event", "director.on(name, print)"),
    ("Rule", "director.allow(name)"),
    ("Arc", "director.blend(camera, 1, { arc = name })"),
    ("Anchor", "ui.panel({ anchor = name }, print)"),
    ("ShotSize", "samples.SingleShot.size = name"),
    ("BlendOptions", "director.blend(camera, 1, { [name] = 1 })"),
    ("ImpulseOptions", "director.impulse { [name] = 1 }"),
    ("LineOptions", "director.say(a, '', { [name] = 1 })"),
    ("WalkOptions", "a:walk_to(b, { [name] = 1 })"),
    ("CastOptions", "scene.raycast(a, b, { [name] = 1 })"),
    ("Correction", "camera:correct { [name] = 1 }"),
    ("Fog", "scene.environment { fog = { [name] = 1 } }"),
    ("Gradient", "scene.environment { sky = { [name] = 1 } }"),
    ("Waypoint", "path.points = { { [name] = 1 } }"),
    ("Take", "samples.Follower.take = { [name] = 1 }"),
    ("WidgetOptions", "ui.label('', { [name] = 1 })"),
    ("PanelOptions", "ui.panel({ [name] = 1 }, print)"),
    ("StageDefinition", "rigs.define('', { [name] = 1 })"),
    ("CharacterOptions", "require('character').control { [name] = 1 }"),
    ("Gait", "require('character').control { node = samples.Model, clips = { [name] = 1 } }"),
    ("BestOptions", "require('switch').best { [name] = 1 }"),
    ("RecorderOptions", "require('recorder').attach(samples.Follower, { [name] = 1 })"),
];

type Names = BTreeSet<String>;

/// The declarations, and a run to compare them with.
struct Comparison {
    chapters: Vec<Chapter>,
    runtime: Runtime,
}

impl Comparison {
    fn new(script: &str) -> Comparison {
        Comparison {
            chapters: definitions::read(),
            runtime: Runtime::from_text(&Launch::demo(), Mode::Live, script).unwrap(),
        }
    }

    #[track_caller]
    fn eval<T: FromLuaMulti>(&self, code: &str) -> T {
        self.runtime.host.budget.refill();
        self.runtime.lua.load(code).eval().unwrap_or_else(|error| panic!("{code}: {error}"))
    }

    fn items(&self) -> impl Iterator<Item = &Item> {
        self.chapters.iter().flat_map(|chapter| &chapter.items)
    }

    /// The class, after its ancestors.
    fn lineage(&self, name: &str) -> Vec<&Class> {
        let class = classes(&self.chapters).find(|class| class.name == name).unwrap_or_else(|| panic!("no {name}"));
        class.parents.iter().flat_map(|parent| self.lineage(parent)).chain([class]).collect()
    }

    fn fields(&self, class: &str) -> BTreeMap<String, &Entry> {
        let all = self.lineage(class).into_iter().flat_map(|class| &class.fields);
        all.map(|field| (field.name.trim_end_matches('?').to_owned(), field)).collect()
    }

    /// The rest of each function's name that begins with `prefix`.
    fn functions(&self, prefix: &str) -> Names {
        let names = self.items().filter_map(|item| if let Item::Function(it) = item { Some(&it.name) } else { None });
        names.filter_map(|name| Some(name.strip_prefix(prefix)?.to_owned())).collect()
    }

    /// The strings that an alias allows.
    fn alias(&self, name: &str) -> Option<Names> {
        self.items().find_map(|item| match item {
            Item::Alias(alias) if alias.name == name => Some(quoted(&alias.kind)),
            _ => None,
        })
    }

    fn samples(&self) -> BTreeMap<String, LuaValue> {
        let samples: Table = self.eval("samples");
        for stage in crate::engine::rig::NATIVE.iter().map(|blank| blank()) {
            let words = stage.kind().split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
            let class = words.collect::<String>() + "Stage";
            let id = self.runtime.host.world_mut().cameras.push_stage(stage).unwrap();
            samples.set(class, self.runtime.host.lua_value(&self.runtime.lua, &id.value()).unwrap()).unwrap();
        }
        self.eval("samples")
    }
}

#[track_caller]
fn assert_same(what: &str, declared: &Names, live: &Names) {
    let missing = live - declared;
    let extra = declared - live;
    assert!(declared == live, "{what}: scripts/types lacks {missing:?}, and only scripts/types has {extra:?}");
}

fn names(table: &Table) -> Names {
    sorted_names(table).into_iter().collect()
}

/// The strings in a type such as `"a"|"b"|nil`.
fn quoted(kind: &str) -> Names {
    kind.split('"').skip(1).step_by(2).map(|name| name.replace("\\\\", "\\")).collect()
}

#[test]
fn globals_and_their_functions_are_as_declared() {
    let api = Comparison::new("");
    let standard = Lua::new();
    let added = |table: &str| &names(&api.eval(table)) - &names(&standard.load(table).eval().unwrap());
    let mut globals: Names = api.functions("").into_iter().filter(|name| !name.contains(['.', ':'])).collect();
    for chapter in &api.chapters {
        for class in classes(std::slice::from_ref(chapter)) {
            let Some(name) = &class.namespace else { continue };
            let table = if chapter.is_module { format!("require('{}')", chapter.name) } else { name.clone() };
            if !chapter.is_module {
                globals.insert(name.clone());
            }
            let mut live = names(&api.eval(&table));
            for field in &class.fields {
                // Reading a name that a namespace lacks is an error.
                api.eval::<LuaValue>(&format!("{table}.{}", field.name));
                live.remove(&field.name);
            }
            assert_same(name, &api.functions(&format!("{name}.")), &live);
        }
    }
    assert_same("globals", &globals, &added("_G"));
    for library in ["coroutine", "math", "string", "table", "utf8"] {
        assert_same(library, &api.functions(&format!("{library}.")), &added(library));
    }
}

/// The text of each file of the built-in library, by its module's name.
fn library() -> BTreeMap<String, String> {
    let mut modules = BTreeMap::new();
    let mut folders = vec![(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/lib"), String::new())];
    while let Some((folder, prefix)) = folders.pop() {
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            let name = format!("{prefix}{}", path.file_stem().unwrap().to_str().unwrap());
            if path.is_dir() {
                folders.push((path, format!("{name}.")));
            } else {
                modules.insert(name, std::fs::read_to_string(path).unwrap());
            }
        }
    }
    modules
}

/// Whether a module has a chapter in the reference, or a chapter's first lines say how to require it.
fn is_documented(chapters: &[Chapter], module: &str) -> bool {
    let mention = format!("require(\"{module}\")");
    chapters.iter().any(|chapter| (chapter.is_module && chapter.name == module) || chapter.intro.contains(&mention))
}

#[test]
fn every_module_is_documented() {
    /// What the library's modules share, and users are not promised.
    const PRIVATE: [&str; 1] = ["expect"];
    let api = Comparison::new("");
    let mut modules = names(&api.runtime.host.bridge.glue.get("modules").unwrap());
    modules.extend(library().into_keys().filter(|name| !name.contains('.') && !PRIVATE.contains(&&**name)));
    for module in &modules {
        assert!(is_documented(&api.chapters, module), "scripts/types lacks the module {module}");
    }
    for chapter in api.chapters.iter().filter(|chapter| chapter.is_module) {
        assert!(modules.contains(&chapter.name), "only scripts/types has the module {}", chapter.name);
    }
}

/// The other tests here show that globals, methods and modules have no undeclared names. So the library has no more
/// than the documented API to work with.
#[test]
fn the_library_requires_only_itself_and_documented_modules() {
    let chapters = definitions::read();
    let library = library();
    let mut checked = 0;
    for (module, text) in &library {
        for after_require in text.split("require(").skip(1) {
            let required = tokens(after_require).flatten().next().and_then(|token| token.string()).unwrap();
            let is_known = library.contains_key(&required) || is_documented(&chapters, &required);
            assert!(is_known, "{module} requires {required}, which scripts/types lacks");
            checked += 1;
        }
    }
    assert!(checked > 20, "only {checked} calls of require were found");
}

#[test]
fn methods_are_as_declared() {
    let api = Comparison::new("");
    let live: BTreeMap<String, Table> = api.runtime.host.bridge.glue.get("methods").unwrap();
    let mut seen = 0;
    for (kind, methods) in live {
        let is_kind = |class: &&Class| api.lineage(&class.name).iter().any(|it| it.name.to_lowercase() == kind);
        let family = classes(&api.chapters).filter(is_kind);
        let declared: Names = family.flat_map(|class| api.functions(&format!("{}:", class.name))).collect();
        assert_same(&kind, &declared, &names(&methods));
        seen += declared.len();
    }
    assert_eq!(seen, api.functions("").iter().filter(|name| name.contains(':')).count());
}

#[test]
fn every_kind_of_object_has_a_sample() {
    let api = Comparison::new(SAMPLES);
    let samples = api.samples();
    for class in classes(&api.chapters).filter(|class| !class.is_partial && class.name != "Stage") {
        let is_object = api.lineage(&class.name).iter().any(|it| ["Node", "Stage", "Action"].contains(&&*it.name));
        assert!(!is_object || samples.contains_key(&class.name), "add a {} to SAMPLES", class.name);
    }
}

#[test]
fn properties_have_their_declared_names_roles_and_choices() {
    let api = Comparison::new(SAMPLES);
    for (class, sample) in api.samples() {
        let Some(Value::Object(object)) = simple(&sample) else { panic!("{class} is no object") };
        // In reverse, because the first property of a name hides any other.
        let properties = api.runtime.world().properties(object).into_iter().rev();
        let shown = properties.filter(|property| property.role != Role::Hidden);
        let mut live: BTreeMap<_, _> = shown.map(|shown| (shown.name.to_string(), (shown.kind, shown.role))).collect();
        if api.lineage(&class).iter().any(|it| it.name == "Node") {
            live.insert("destroyed".into(), (Kind::Bool, Role::ReadOnly));
        }
        let declared = api.fields(&class);
        assert_same(&class, &declared.keys().cloned().collect(), &live.keys().cloned().collect());
        for (name, (kind, role)) in live {
            let field = declared[&name];
            let what = format!("{class}.{name}");
            assert_eq!(field.doc.starts_with("Read-only."), role == Role::ReadOnly, "{what} is {role:?}");
            assert_eq!(field.doc.starts_with("Fixed at creation."), role == Role::Fixed, "{what} is {role:?}");
            match kind.required() {
                Kind::Choice(all) => {
                    assert_same(&what, &quoted(&field.kind), &all.iter().map(|&it| it.into()).collect())
                }
                Kind::Bool => assert_eq!(field.kind, "boolean", "{what}"),
                Kind::Number(_) => assert_eq!(field.kind.trim_end_matches('?'), "number", "{what}"),
                Kind::Vec3 => assert_eq!(field.kind.trim_end_matches('?'), "vec3", "{what}"),
                _ => {}
            }
        }
    }
}

#[test]
fn properties_have_their_declared_defaults() {
    let api = Comparison::new(SAMPLES);
    let mut checked = 0;
    // A shot chooses its own lens and pose.
    let is_chosen = |class: &str, name: &str| class.ends_with("Shot") && ["fov", "near", "position"].contains(&name);
    for class in api.samples().into_keys() {
        for (name, field) in api.fields(&class).into_iter().filter(|(name, _)| !is_chosen(&class, name)) {
            let Some((_, rest)) = field.doc.split_once("Default `") else { continue };
            let default = rest.split('`').next().unwrap();
            let property = format!("samples.{class}.{name}");
            let (is_same, value): (bool, String) =
                api.eval(&format!("same({property}, {default}), tostring({property})"));
            assert!(is_same, "{class}.{name} starts as {value}, not as {default}");
            checked += 1;
        }
    }
    assert!(checked > 200, "only {checked} defaults were found");
}

/// These lists are private, but an unknown name is answered with the nearest one in its list. So this tries a near miss
/// of each declared name and some hundreds of others, and compares the answers.
#[test]
fn choices_and_options_are_as_declared() {
    let api = Comparison::new(SAMPLES);
    api.runtime.host.handlers.in_gui.set(true);
    let letters = || ('a'..='z').chain('0'..='9');
    let guesses: Vec<String> = letters().flat_map(|a| letters().map(move |b| format!("{a}{b}~"))).collect();
    for (list, call) in LISTS {
        let declared = api.alias(list).unwrap_or_else(|| api.fields(list).into_keys().collect());
        let attempt: mlua::Function =
            api.eval(&format!("function(name) return select(2, pcall(function() {call} end)) end"));
        let nearest = |guess: String| {
            let fault: String = attempt.call(guess).unwrap();
            let (_, name) = fault.split_once("did you mean '").unwrap_or_else(|| panic!("{call}: {fault}"));
            name.trim_end().strip_suffix("'?").unwrap().to_owned()
        };
        let near_misses = declared.iter().map(|name| format!("{name}~"));
        assert_same(list, &declared, &near_misses.chain(guesses.iter().cloned()).map(nearest).collect());
    }
}

/// A guess is nearly always answered with a key of one letter, so the test above would not notice a new key.
#[test]
fn every_key_is_declared() {
    let (_, from_list) = include_str!("../../input/keys.rs").split_once("const KEY_NAMES").unwrap();
    let (list, _) = from_list.split_once("];").unwrap();
    assert_same("Key", &Comparison::new("").alias("Key").unwrap(), &quoted(list));
}
