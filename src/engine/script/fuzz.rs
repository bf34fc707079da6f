//! Feeds each reader damaged copies of a good file. None may panic.

use std::time::{Duration, Instant};

use super::{Launch, Mode, Runtime};
use crate::engine::input::{Tick, Timed};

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

fn samples() -> [(&'static str, &'static str, String); 7] {
    let ribbon = "o r\nv 0 1 0\nv 0 3 0\nv 0 1 -9\nv 0 3 -9\nv 4 1 -18\nv 4 3 -18\nvn 1 0 0\nvt 0 1\nf 1/1/1 3/1/1 4/1/1 2/1/1\nf 3 5 -1 4\n";
    let take = "scene.camera {}:follow(scene.path { points = { { 0, 0, 0 }, { 1, 0, 0 } } }, { take = 'a.json' })";
    let input = r#"{"t": 0, "key": "w", "down": true}
        {"t": 0, "size": [4, 3]}
        {"t": 0, "mouse": [1, 2]}
        {"t": 0, "spawn": "orc", "size": [1, 2, 1], "position": [1, 0, 3]}
        {"t": 0, "node": "orc", "position": [1, 2, 3], "rotation": [0, 0, 0, 1]}
        {"t": 0, "axis": "move", "value": [1, 0], "player": 2}
        {"t": 0, "cast": {"from": [0, 1, 0], "to": [0, 1, 6], "radius": 1, "layers": 3}, "hit": {"distance": 2, "normal": [0, 0, 1]}}
        {"t": 1, "dt": 1}
        {"t": 0, "node": "camera1", "set": "fov", "value": 3}"#;
    [
        ("a.obj", ribbon, USE_PATH.into()),
        ("a.obj", "v 0 0 0\nv 3 0 0\nv 3 0 4\nv 1 5 4\nl 1 2 3\nl -2 -1\n", USE_PATH.into()),
        ("a.obj", ribbon, format!("local model = scene.model {{ file = 'a.obj' }} {USE_MODEL}")),
        (
            "a.chan",
            "1 0 1 5 0 10 0 40\n2 1 1 5 0 20 0 40\n",
            "scene.camera { file = 'a.chan', rotation_order = 'xyz' }".into(),
        ),
        ("a.json", r#"{"format": 1, "rotation": [[0, 1, 2], [3, 4, 5], [6, 7, 8]], "fov": [30, 40]}"#, take.into()),
        ("a.jsonl", input, "scene.camera {}".into()),
        ("a.gltf", GLTF, format!("local model = scene.model {{ file = 'a.gltf' }} {USE_MODEL}")),
    ]
}

/// A file to damage, and the files beside it that stay whole.
type Case = (&'static str, &'static [u8], Vec<(&'static str, Vec<u8>)>);

macro_rules! sample {
    ($name:literal) => {
        include_bytes!(concat!("../../../tests/samples/", $name)).as_slice()
    };
}

fn cases() -> Vec<Case> {
    let script = |text: &str| ("main.lua", text.as_bytes().to_vec());
    let shows = |file: &str| script(&format!("scene.model {{ file = '{file}' }}:bounds()"));
    let obj = b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n".to_vec();
    let mtl = b"newmtl a\nKd 1 0.5 0\nKe 0 0 1\nd 0.5\nNs 20\nmap_Kd -s 2 2 1 -clamp on a b.png\nmap_d c.tga\n";
    let mut cases: Vec<Case> = samples().map(|(name, good, text)| (name, good.as_bytes(), vec![script(&text)])).into();
    cases.push(("a.mtl", mtl, vec![shows("a.obj"), ("a.obj", obj)]));
    if cfg!(feature = "decoders") {
        let fbx = format!(
            "local model = scene.model {{ file = 'a.fbx' }} {USE_MODEL} model:play(nil, {{ file = 'a.fbx', root_motion = true }})"
        );
        cases.push(("a.fbx", sample!("walker.fbx"), vec![script(&fbx)]));
        cases.push(("a.ktx2", sample!("red.ktx2"), vec![script("scene.box { texture = 'a.ktx2' }")]));
        for (gltf, packed) in
            [(sample!("draco.gltf"), sample!("draco.bin")), (sample!("meshopt.gltf"), sample!("meshopt.bin"))]
        {
            cases.push(("a.bin", packed, vec![shows("a.gltf"), ("a.gltf", gltf.to_vec())]));
            cases.push(("a.gltf", gltf, vec![shows("a.gltf"), ("a.bin", packed.to_vec())]));
        }
    }
    cases
}

fn damaged(good: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    const NUMBERS: [&str; 14] =
        ["0", "1", "2", "3", "-1", "5", "1e38", "1e-40", "1e999", "4294967295", "99999999", "5123", "0.5", "null"];
    let mut bytes = good.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..=bytes.len());
        let end = random.usize(at..=bytes.len().min(at + 30));
        match random.u8(..8) {
            0 => drop(bytes.drain(at..end)),
            1 => bytes.insert(at, random.u8(..)),
            3..7 if !good.is_ascii() => bytes.get_mut(at).into_iter().for_each(|byte| *byte = random.u8(..)),
            2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            // Most damage is to numbers, since that gets past the syntax.
            _ => {
                let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let end = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                bytes.splice(start..end, NUMBERS[random.usize(..NUMBERS.len())].bytes());
            }
        }
    }
    bytes
}

/// `SHOTCALLER_FUZZ_SECONDS` goes on for that long with each file, after the usual few hundred cases.
#[test]
fn damaged_files_are_read_or_refused() {
    let longer =
        Duration::from_secs(std::env::var("SHOTCALLER_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap()));
    let folder = tempfile::tempdir().unwrap();
    for (name, good, beside) in cases() {
        beside.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        let reads = |bytes: &[u8]| {
            std::fs::write(folder.path().join(name), bytes).unwrap();
            let events =
                if name == "a.jsonl" { Timed::read_all(name, &String::from_utf8_lossy(bytes))? } else { Vec::new() };
            let mut runtime = Runtime::load(&Launch::of(folder.path())?, Mode::Replay)?;
            (0..3).try_for_each(|_| {
                runtime
                    .step(&Tick { events: events.iter().map(|timed| timed.event.clone()).collect(), ..Tick::default() })
            })
        };
        assert_eq!(reads(good), Ok(()), "{name}");
        let start = Instant::now();
        let mut cases = 0;
        while cases < 300 || start.elapsed() < longer {
            let bytes = damaged(good, &mut fastrand::Rng::with_seed(cases));
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| reads(&bytes)));
            assert!(outcome.is_ok(), "case {cases} of {name}:\n{}", String::from_utf8_lossy(&bytes));
            cases += 1;
        }
        println!("{name}: {cases} cases");
    }
}
