//! Feeds each file reader damaged copies of a good file. No reader may panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use super::{Fault, Launch, Mode, Runtime};
use crate::engine::input::{TickInput, TimedEvent};

/// The damaged copies of each file that an ordinary run of the tests tries.
const USUAL_COPIES: u64 = 300;

const GLTF: &str = r#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0,2]}],
"nodes":[{"children":[1],"mesh":0,"skin":0,"weights":[0.5]},{"translation":[0,1,0],"rotation":[0,0,0,1]},{"camera":0,"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,5,1]}],
"cameras":[{"type":"perspective","perspective":{"yfov":1,"znear":0.1}}],"skins":[{"joints":[1]}],
"materials":[{"alphaMode":"MASK","pbrMetallicRoughness":{"baseColorFactor":[1,1,1,1]}}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0,"JOINTS_0":2,"WEIGHTS_0":3,"COLOR_0":3},"indices":1,"mode":4,"material":0,"targets":[{"POSITION":5}]}]}],
"animations":[{"channels":[{"sampler":0,"target":{"node":1,"path":"translation"}},{"sampler":1,"target":{"node":0,"path":"weights"}}],
"samplers":[{"input":4,"output":0,"interpolation":"LINEAR"},{"input":4,"output":4,"interpolation":"STEP"}]}],
"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[1,1,0]},
{"bufferView":1,"componentType":5121,"count":3,"type":"SCALAR"},{"bufferView":0,"componentType":5121,"count":3,"type":"VEC4"},
{"bufferView":0,"byteOffset":12,"componentType":5121,"normalized":true,"count":3,"type":"VEC4"},
{"bufferView":0,"byteOffset":4,"componentType":5126,"count":3,"type":"SCALAR","min":[0],"max":[1]},
{"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[1,1,0],"sparse":{"count":2,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0}}}],
"bufferViews":[{"buffer":0,"byteLength":36},{"buffer":0,"byteOffset":36,"byteLength":3}],
"buffers":[{"byteLength":39,"uri":"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAEC"}]}"#;

const USE_PATH: &str =
    "local path = scene.path { file = 'a.obj' } scene.camera {}:follow(path, { bank = 1 }) path:nearest { 1, 2, 3 }";
const USE_MODEL: &str =
    "model:play(nil, { loop = true, speed = 50 }) model:bounds() scene.spherecast({ 0, 0, 9 }, { 0, 0, -9 }, 1)";

const RIBBON_OBJ: &str = "o r\nv 0 1 0\nv 0 3 0\nv 0 1 -9\nv 0 3 -9\nv 4 1 -18\nv 4 3 -18\nvn 1 0 0\nvt 0 1\nf 1/1/1 3/1/1 4/1/1 2/1/1\nf 3 5 -1 4\n";
const POLYLINE_OBJ: &str = "v 0 0 0\nv 3 0 0\nv 3 0 4\nv 1 5 4\nl 1 2 3\nl -2 -1\n";
const TEXTURED_OBJ: &str = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
const MTL: &str = "newmtl a\nKd 1 0.5 0\nKe 0 0 1\nd 0.5\nNs 20\nmap_Kd -s 2 2 1 -clamp on a b.png\nmap_d c.tga\n";
const CHAN: &str = "1 0 1 5 0 10 0 40\n2 1 1 5 0 20 0 40\n";
const TAKE: &str = r#"{"format": 1, "rotation": [[0, 1, 2], [3, 4, 5], [6, 7, 8]], "fov": [30, 40]}"#;
const INPUT: &str = r#"{"t": 0, "key": "w", "down": true}
        {"t": 0, "size": [4, 3]}
        {"t": 0, "mouse": [1, 2]}
        {"t": 0, "spawn": "orc", "size": [1, 2, 1], "position": [1, 0, 3]}
        {"t": 0, "node": "orc", "position": [1, 2, 3], "rotation": [0, 0, 0, 1]}
        {"t": 0, "axis": "move", "value": [1, 0], "player": 2}
        {"t": 0, "cast": {"from": [0, 1, 0], "to": [0, 1, 6], "radius": 1, "layers": 3}, "hit": {"distance": 2, "normal": [0, 0, 1]}}
        {"t": 1, "dt": 1}
        {"t": 0, "node": "camera1", "set": "fov", "value": 3}"#;

/// A file to damage, and the script that reads it.
struct Case {
    name: &'static str,
    good: &'static [u8],
    script: String,
    /// The name and the bytes of another file that the script needs, which stays whole.
    companion: Option<(&'static str, &'static [u8])>,
}

impl Case {
    fn new(name: &'static str, good: &'static [u8], script: impl Into<String>) -> Case {
        Case { name, good, script: script.into(), companion: None }
    }

    fn beside(self, name: &'static str, bytes: &'static [u8]) -> Case {
        Case { companion: Some((name, bytes)), ..self }
    }

    /// Runs the script for a few ticks, with `bytes` as the file.
    fn run(&self, folder: &Path, bytes: &[u8]) -> Result<(), Fault> {
        std::fs::write(folder.join(self.name), bytes).unwrap();
        let mut events = Vec::new();
        if self.name.ends_with(".jsonl") {
            let timed = TimedEvent::read_all(self.name, &String::from_utf8_lossy(bytes))?;
            events = timed.into_iter().map(|timed| timed.event).collect();
        }
        let mut runtime = Runtime::load(&Launch::of(folder)?, Mode::Replay)?;
        for _ in 0..3 {
            runtime.step(&TickInput { events: events.clone(), ..TickInput::default() })?;
        }
        Ok(())
    }
}

macro_rules! sample {
    ($name:literal) => {
        include_bytes!(concat!("../../../tests/samples/", $name)).as_slice()
    };
}

fn cases() -> Vec<Case> {
    let use_model = |file: &str| format!("local model = scene.model {{ file = '{file}' }} {USE_MODEL}");
    let measure_model = |file: &str| format!("scene.model {{ file = '{file}' }}:bounds()");
    let use_take = "scene.camera {}:follow(scene.path { points = { { 0, 0, 0 }, { 1, 0, 0 } } }, { take = 'a.json' })";
    let mut cases = vec![
        Case::new("a.obj", RIBBON_OBJ.as_bytes(), USE_PATH),
        Case::new("a.obj", POLYLINE_OBJ.as_bytes(), USE_PATH),
        Case::new("a.obj", RIBBON_OBJ.as_bytes(), use_model("a.obj")),
        Case::new("a.chan", CHAN.as_bytes(), "scene.camera { file = 'a.chan', rotation_order = 'xyz' }"),
        Case::new("a.json", TAKE.as_bytes(), use_take),
        Case::new("a.jsonl", INPUT.as_bytes(), "scene.camera {}"),
        Case::new("a.gltf", GLTF.as_bytes(), use_model("a.gltf")),
        Case::new("a.mtl", MTL.as_bytes(), measure_model("a.obj")).beside("a.obj", TEXTURED_OBJ.as_bytes()),
    ];
    if cfg!(feature = "decoders") {
        let use_fbx = use_model("a.fbx") + " model:play(nil, { file = 'a.fbx', root_motion = true })";
        cases.push(Case::new("a.fbx", sample!("walker.fbx"), use_fbx));
        cases.push(Case::new("a.ktx2", sample!("red.ktx2"), "scene.box { texture = 'a.ktx2' }"));
        let draco = (sample!("draco.gltf"), sample!("draco.bin"));
        let meshopt = (sample!("meshopt.gltf"), sample!("meshopt.bin"));
        for (gltf, buffer) in [draco, meshopt] {
            cases.push(Case::new("a.bin", buffer, measure_model("a.gltf")).beside("a.gltf", gltf));
            cases.push(Case::new("a.gltf", gltf, measure_model("a.gltf")).beside("a.bin", buffer));
        }
    }
    cases
}

/// A copy with one to three changes.
fn damaged(good: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    const NUMBERS: [&str; 14] =
        ["0", "1", "2", "3", "-1", "5", "1e38", "1e-40", "1e999", "4294967295", "99999999", "5123", "0.5", "null"];
    const LONGEST_CHANGE: usize = 30;
    let is_binary = !good.is_ascii();
    let mut bytes = good.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..=bytes.len());
        let end = random.usize(at..=bytes.len().min(at + LONGEST_CHANGE));
        match random.u8(..8) {
            0 => {
                bytes.drain(at..end);
            }
            1 => bytes.insert(at, random.u8(..)),
            2 => {
                let repeated = bytes[at..end].to_vec();
                bytes.splice(at..at, repeated);
            }
            3..7 if is_binary => {
                if let Some(byte) = bytes.get_mut(at) {
                    *byte = random.u8(..);
                }
            }
            // Most damage to a text replaces its next number, since that gets past the syntax.
            _ => {
                let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let end = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                bytes.splice(start..end, NUMBERS[random.usize(..NUMBERS.len())].bytes());
            }
        }
    }
    bytes
}

/// With `SHOTCALLER_FUZZ_SECONDS`, it goes on for at least that long with each file.
#[test]
fn damaged_files_are_read_or_refused() {
    let seconds = std::env::var("SHOTCALLER_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for case in cases() {
        let name = case.name;
        std::fs::write(folder.join("main.lua"), &case.script).unwrap();
        if let Some((companion, bytes)) = case.companion {
            std::fs::write(folder.join(companion), bytes).unwrap();
        }
        assert_eq!(case.run(folder, case.good), Ok(()), "{name}");

        let start = Instant::now();
        let mut seed = 0;
        while seed < USUAL_COPIES || start.elapsed() < Duration::from_secs(seconds) {
            let bytes = damaged(case.good, &mut fastrand::Rng::with_seed(seed));
            let outcome = catch_unwind(AssertUnwindSafe(|| case.run(folder, &bytes)));
            assert!(outcome.is_ok(), "case {seed} of {name}:\n{}", String::from_utf8_lossy(&bytes));
            seed += 1;
        }
        println!("{name}: {seed} cases");
    }
}
