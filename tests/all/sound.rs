//! Sounds, lines, the mix and scratch voices.

use std::process::Command;

use serde_json::json;

use crate::harness::{Project, near};

const RATE: usize = 48_000;

fn film(body: &str) -> Project {
    let cast = "local ann, bob = scene.capsule { name = 'ann' }, scene.capsule { name = 'bob' } scene.camera {}";
    Project::new(&format!("{cast} director.sequence('film', function()\n{body}\nend) director.play('film')"))
}

impl Project {
    /// Has ffmpeg make a sound from its `aevalsrc` filter, whose channels are parted by `|`.
    fn synthesise(&self, name: &str, formula: &str, seconds: f64, rate: u32) {
        self.write(name, "");
        self.ffmpeg(&format!("-f lavfi -i aevalsrc='{formula}':d={seconds}:s={rate} {name}"));
    }

    /// Runs ffmpeg, and returns its standard output.
    fn ffmpeg(&self, arguments: &str) -> Vec<u8> {
        let mut command = Command::new("ffmpeg");
        let done =
            command.current_dir(self.path("")).args(["-nostdin", "-y"]).args(arguments.split(' ')).output().unwrap();
        assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
        done.stdout
    }

    /// A file's samples as ffmpeg reads them, in stereo.
    fn samples(&self, name: &str) -> Vec<[f32; 2]> {
        let bytes = self.ffmpeg(&format!("-i {name} -ar 48000 -ac 2 -f f32le -"));
        let float = |bytes: &[u8]| f32::from_le_bytes(bytes.try_into().unwrap());
        bytes.chunks_exact(8).map(|sample| [float(&sample[..4]), float(&sample[4..])]).collect()
    }

    fn mix(&self, options: &str) -> Vec<[f32; 2]> {
        self.succeeds(&format!("render main.lua -o mix.wav {options}"));
        self.samples("mix.wav")
    }
}

/// The numbers of the samples that are loud on the left.
fn loud(samples: &[[f32; 2]]) -> Vec<usize> {
    (0..samples.len()).filter(|at| samples[*at][0].abs() > 0.2).collect()
}

/// The highest level on the left and on the right.
fn peak(samples: &[[f32; 2]]) -> [f32; 2] {
    [0, 1].map(|side| samples.iter().map(|sample| sample[side].abs()).fold(0.0, f32::max))
}

#[test]
fn a_sound_keeps_to_its_sample_through_waits_a_pause_and_a_skip() {
    let project = film(
        "wait(0.1234375) wait(director.sound('click.wav')) local held = director.sound('click.wav')
         wait(0.01) held:pause() wait(0.5) held:resume() wait(held)
         director.sound('click.wav', { loop = true }) wait(0.3) director.skip() wait(9.95) director.sound('click.wav')",
    );
    project.synthesise("click.wav", "eq(n,1000)/2", 0.25, 48_000);
    // The loop begins at 53,925. The skip is carried out in the tick at 68,800, and lands 75 samples into a turn of it.
    assert_eq!(loud(&project.mix("--to 1.75")), [6925, 42_925, 54_925, 66_925, 69_725, 81_725]);
}

#[test]
fn any_ranges_of_a_long_file_of_any_format_join_into_the_whole() {
    let mut random = fastrand::Rng::with_seed(5);
    let rates = [44_100, 96_000, 44_100, 32_000, 48_000, 44_100];
    for (name, rate) in ["a.wav", "a.flac", "a.mp3", "a.ogg", "a.opus", "a.m4a"].into_iter().zip(rates) {
        let project = film(&format!(
            "ann.position = {{ -2, 0, -1 }} director.tween(ann, {{ position = {{ 2, 0, -1 }} }}, 9)
             local sound = director.sound('{name}', {{ from = 4.321, loop = true, fade_in = 1, fade_out = 0.3, at = ann }})
             wait(8.3) sound:cancel() wait(0.7)"
        ));
        project.synthesise(name, "sin(900*t*(1+t/9))/3|sin(700*t)/3", 11.0, rate);
        let whole = project.mix("");
        let mut joined = Vec::new();
        let mut from = 0.0;
        while from < 9.0 {
            let to = f64::min(from + f64::from(random.u8(4..20)) / 8.0, 9.0);
            joined.extend(project.mix(&format!("--from {from} --to {to}")));
            from = to;
        }
        assert!(whole.len() == 9 * RATE && whole == joined, "{name}");
        // By 2 s it has faded in, and is on the left.
        let sweep = |at: usize| 4.321 + at as f64 / RATE as f64;
        let matches_sweep = |at: usize| {
            (f64::from(whole[at][0]) - (900.0 * sweep(at) * (1.0 + sweep(at) / 9.0)).sin() / 3.0).abs() < 0.05
        };
        assert!((2 * RATE..3 * RATE).all(matches_sweep), "{name}");
        assert!(peak(&whole[RATE * 84 / 10..])[1] > 0.1 && peak(&whole[RATE * 861 / 100..]) == [0.0; 2], "{name}");
    }
}

#[test]
fn surround_is_mixed_down_and_a_cut_does_not_click() {
    let project =
        film("local sound = director.sound('six.wav', { from = 0.5 }) wait(0.503) sound:cancel() wait(0.497)");
    project.synthesise("six.wav", "0.1|0.2|0.1|0.9|0.1|0", 2.0, 48_000);
    let mix = project.mix("");
    near(&json!(mix[RATE / 4]), &[0.1 + 0.1414, 0.2 + 0.0707], 1e-3);
    assert!(mix[0] == [0.0; 2] && mix.windows(2).all(|pair| (pair[1][1] - pair[0][1]).abs() < 0.002));
}

/// Checks that a file has the expected length, and that looping it twice gives the expected samples twice.
fn assert_plays_as(project: &Project, name: &str, expected: &[[f32; 2]], within: f32) {
    project.write("main.lua", format!("print(director.sound('{name}').duration * {RATE})"));
    let frames: f64 = project.printed(0.0)[0].parse().unwrap();
    assert_eq!(frames.round() as usize, expected.len(), "{name}");
    project.write("main.lua", format!("director.sound('{name}', {{ loop = true }})"));
    let mix = project.mix(&format!("--to {}", (2 * expected.len()).div_ceil(RATE)));
    for (at, (mixed, own)) in mix.iter().zip(expected.iter().cycle()).enumerate() {
        assert!((0..2).all(|side| (mixed[side] - own[side]).abs() < within), "{name} at {at}: {mixed:?}, not {own:?}");
    }
}

#[test]
fn every_format_has_the_samples_and_the_length_that_ffmpeg_gives() {
    let project = Project::new("");
    // The noise makes an untagged MP3 seem shorter than it is.
    project.synthesise("all.wav", "if(lt(t,0.5),random(0)-0.5,cos(2000*t))/3|cos(3000*t)/3", 3.01, 48_000);
    project.write("piped.wav", project.ffmpeg("-i all.wav -f wav -"));
    let encoded = [
        "a.mp3",
        "-q:a 2 -write_xing 0 untagged.mp3",
        "a.ogg",
        "a.opus",
        "a.flac",
        "a.aiff",
        "-c:a alac lossless.m4a",
        "-rf64 always -c:a pcm_s24le rf64.wav",
    ];
    let copied =
        ["-ss 1 -i a.flac -c copy end.flac", "-i a.flac -t 1 -c copy start.flac", "-ss 1 -i a.mp3 -c copy end.mp3"];
    let commands =
        encoded.map(|arguments| format!("-i all.wav {arguments}")).into_iter().chain(copied.map(String::from));
    for arguments in commands {
        project.ffmpeg(&arguments);
        let name = arguments.rsplit(' ').next().unwrap();
        assert_plays_as(&project, name, &project.samples(name), if name == "a.opus" { 0.02 } else { 1e-3 });
    }
    let whole = project.samples("all.wav");
    assert_plays_as(&project, "piped.wav", &whole, 1e-3);
    // What follows an RF64's samples is no sound.
    let rf64 = std::fs::read(project.path("rf64.wav")).unwrap();
    project.write("noted.wav", [&rf64[..], b"iXML\x0c\0\0\0<BWFXML/>   "].concat());
    assert_plays_as(&project, "noted.wav", &whole, 1e-3);
    // Nor are the tags at a file's end, here a picture in an APE tag and then an ID3v1.
    let mut picture = vec![0; 100_000];
    fastrand::Rng::with_seed(7).fill(&mut picture);
    let footer = [2000, picture.len() as u32 + 32, 1, 0, 0, 0].map(u32::to_le_bytes).concat();
    let tags = [&picture[..], b"APETAGEX", &footer, b"TAG", &[0; 125]].concat();
    for name in ["a.mp3", "a.flac"] {
        project.write("tagged", [std::fs::read(project.path(name)).unwrap(), tags.clone()].concat());
        assert_plays_as(&project, "tagged", &project.samples(name), 1e-3);
    }
    // An older ffmpeg plays the padding at the end of an M4A.
    project.ffmpeg("-i all.wav a.m4a");
    assert_plays_as(&project, "a.m4a", &project.samples("a.m4a")[..whole.len()], 1e-3);
}

#[test]
fn every_format_of_surround_is_mixed_down_from_its_true_channels() {
    let project = Project::new("");
    let tones: Vec<String> = (0..6).map(|channel| format!("sin({}*t)/5", 600 + 400 * channel)).collect();
    let downmix = "pan=stereo|c0=c0+0.7071*c2+0.7071*c4|c1=c1+0.7071*c2+0.7071*c5";
    for name in ["six.ogg", "six.opus", "six.flac", "six.aiff"] {
        project.synthesise(name, &tones.join("|"), 1.5, 48_000);
        project.ffmpeg(&format!("-i {name} -af {downmix} stereo.wav"));
        assert_plays_as(&project, name, &project.samples("stereo.wav"), 2e-3);
    }
    project.synthesise("six.m4a", &tones.join("|"), 1.0, 48_000);
    project.write("main.lua", "director.sound('six.m4a')");
    assert!(project.fails("trace main.lua --at 0").contains("only mono and stereo AAC-LC"));
}

#[test]
fn a_scratch_voice_has_its_variant_in_any_language() {
    let project = film("director.say(bob, 'Good evening.', { id = 'line' })");
    let spoken = |voice: &str| {
        project.succeeds(&format!("voices main.lua --voice {voice}"));
        let samples = project.samples("voices/line.wav");
        std::fs::remove_dir_all(project.path("voices")).unwrap();
        samples
    };
    for language in ["en-gb", "fr-fr", "zh", "de"] {
        assert!(spoken(&format!("{language}+m1")) != spoken(&format!("{language}+m3")), "{language}");
    }
    assert!(project.fails("voices main.lua --voice en+klat").contains("did you mean 'klatt'"));
}

#[test]
fn a_mix_never_replaces_a_sound() {
    let project = film("wait(1) director.sound('a.wav')");
    project.synthesise("a.wav", "0.5", 1.0, 48_000);
    assert!(project.fails("render main.lua -o a.wav").contains("the script loads this file"));
}

#[test]
fn a_loud_mix_keeps_its_shape_and_its_ranges_still_join() {
    // The loud sound begins 2 ms after a frame, so the range that ends at that frame has the start of the limiting.
    let quiet = "director.sound('a.wav', { loop = true }) wait(1.002)";
    let project = film(&format!("{quiet} director.sound('b.wav', {{ volume = 4 }}) wait(1.998)"));
    project.synthesise("a.wav", "0.9*sin(2*PI*400*t)", 1.0, 48_000);
    project.synthesise("b.wav", "0.9*sin(2*PI*400*(t+1.002))", 0.5, 48_000);
    let whole = project.mix("");
    let tone = |at: usize| (std::f64::consts::TAU * 400.0 * at as f64 / RATE as f64).sin();
    let has_amplitude = |samples: std::ops::Range<usize>, amplitude: f64| {
        samples.into_iter().all(|at| (f64::from(whole[at][0]) - amplitude * tone(at)).abs() < 1e-3)
    };
    assert!(peak(&whole)[0] < 0.96 && has_amplitude(RATE * 11 / 10..RATE * 14 / 10, 0.95));
    assert!(has_amplitude(0..RATE - 200, 0.9) && has_amplitude(2 * RATE..3 * RATE, 0.9));
    let ranges = ["--to 1", "--from 1 --to 1.25", "--from 1.25 --to 1.75", "--from 1.75"];
    assert!(ranges.map(|range| project.mix(range)).concat() == whole);
}

#[test]
fn both_videos_carry_the_mix_in_step() {
    let project = film("wait(1) director.sound('a.wav') wait(1)");
    project.synthesise("a.wav", "sin(6000*t)/2", 0.5, 48_000);
    for name in ["a.mp4", "a.webm"] {
        project.succeeds(&format!("render main.lua -o {name} --size 16x16 --quality draft --fps 29.97 --from 0.5005"));
        assert!(loud(&project.samples(name))[0].abs_diff(RATE - 24_024) < 60, "{name}");
    }
}

#[test]
fn damaged_sounds_are_played_or_refused_with_their_line() {
    let mut random = fastrand::Rng::with_seed(6);
    for name in ["a.wav", "a.flac", "a.mp3", "a.ogg", "a.aiff", "a.m4a"] {
        let project = film(&format!("director.sound('{name}')"));
        project.synthesise(name, "sin(2000*t)/2", 4.0, 8000);
        let good = std::fs::read(project.path(name)).unwrap();
        if name != "a.ogg" {
            project.write(name, &good[..good.len() / 2]);
            assert!(project.fails("trace main.lua --at 0").contains(&format!("main.lua:2: director.sound: {name}")));
        }
        for _ in 0..40 {
            let mut bytes = good.clone();
            for _ in 0..3 {
                let within = if random.bool() { 64 } else { good.len() };
                bytes[random.usize(..within)] = random.u8(..);
            }
            project.write(name, bytes);
            let done = project.run("render main.lua -o mix.wav --to 0.5");
            assert!(done.status == 0 || done.stderr.contains("main.lua:2"), "{}", done.stderr);
        }
    }
}

#[test]
fn saving_a_recording_retimes_the_scene() {
    let project =
        film("wait(director.say(ann, 'One.', { id = 'one' })) wait(director.say(bob, 'Two.', { seconds = 9 }))");
    let watch = project.watch("--at 1.5");
    watch.until(|line| line["subtitle"] == "Two.");
    project.synthesise("long.flac", "sin(900*t)", 2.0, 8000);
    project.write("voices/one.flac", std::fs::read(project.path("long.flac")).unwrap());
    let line = watch.until(|line| line["subtitle"] == "One.");
    assert_eq!(line["sounds"][0]["sound"], "voices/one.flac");
    assert_eq!(line["sounds"][0]["from"], 1.5);
}

#[test]
fn a_game_is_told_of_sounds_and_lines_and_of_those_that_are_skipped() {
    let project = film(
        "director.sound('a.wav', { at = { 1, 2, 3 }, fade_in = 1 }) wait(director.say(ann, 'Hello.', { seconds = 0.5 }))
         director.skip() wait(1) director.say(bob, 'Unheard.')",
    );
    project.synthesise("a.wav", "0", 1.0, 8000);
    let lines = project.trace("--fps 4 --to 1");
    let sound = &lines[0]["events"][1];
    let said = &lines[0]["events"][2];
    assert_eq!(json!([sound["sound"], sound["at"], sound["skipped"]]), json!(["a.wav", [1.0, 2.0, 3.0], false]));
    assert_eq!(
        json!([said["actor"], said["text"], said["seconds"], said["voice"]]),
        json!(["ann", "Hello.", 0.5, null])
    );
    assert_eq!(json!([lines[1]["sounds"][0]["id"], lines[1]["sounds"][0]["gain"]]), json!([sound["id"], 0.25]));
    assert_eq!(json!([lines[3]["events"][0]["skipped"], lines[3]["sounds"]]), json!([true, []]));
}

#[test]
fn voices_speaks_every_sequence_once_and_takes_the_text_as_words() {
    let project = film(
        "wait(director.say(ann, 'Good evening.')) director.say(ann, '...') end)
         director.sequence('other', function() director.say(bob, '-w x [[h@l\\'oU]] \\1 <break/>', { id = 'odd' })",
    );
    assert_eq!(project.succeeds("voices main.lua --voice ann=fr").stdout.lines().count(), 2);
    assert!(project.samples("voices/odd.wav").len() > RATE && peak(&project.mix(""))[0] > 0.1);
    assert_eq!(project.succeeds("voices main.lua").stdout, "");
    assert!(project.run("voices main.lua --voice an=fr").stderr.contains("did you mean 'ann'"));

    std::fs::remove_file(project.path("voices/odd.wav")).unwrap();
    let output = project.command("voices main.lua").env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("apt install espeak-ng"));
    assert_eq!(project.path("voices").read_dir().unwrap().count(), 2, "one voice, and the list");
}
