//! An editor finds each event of an EDL by its reel and its timecodes alone, and the timeline agrees with both.

use std::collections::BTreeSet;
use std::ops::Range;
use std::process::Command;

use serde_json::Value as Json;

use crate::harness::Project;

const SMALL: &str = "--size 64x36 --quality draft";
const SCENE: &str = "local box = scene.box { color = '#c04040' }
    local a = scene.camera { position = { 0, 1, 5 }, aim = { 0, 0, 0 } }
    local b = scene.camera { position = { 4, 1, 0 }, aim = { 0, 0, 0 } }\n";
/// Its cuts lie between frames and between ticks, and no two of its frames are alike.
const CUTS: &str = "director.tween(box, { position = { 1, 1, 1 } }, 1.5, 'linear')
    director.cut(a) wait(0.377)
    director.cut(b, { id = 'the-long-name-1' }) wait(0.211)
    director.cut(a, { id = 'the-long-name-2' }) wait(0.333)
    director.cut(b, { id = 'BL' }) wait(0.2)";

fn film(body: &str) -> String {
    format!("{SCENE}director.sequence('s', function()\n{body}\nend) director.play('s')")
}

/// A non-drop timecode as a count of frames. `base` is the frames in a second of timecode.
#[track_caller]
fn frame_number(timecode: &str, base: u64) -> u64 {
    let parts: Vec<u64> = timecode.split(':').map(|part| part.parse().unwrap()).collect();
    assert!(timecode.len() == 11 && parts[0] < 24 && parts[3] < base, "{timecode}");
    (parts[0] * 3600 + parts[1] * 60 + parts[2]) * base + parts[3]
}

struct Video {
    reel: String,
    timecodes: Range<u64>,
    /// A checksum of each frame.
    frames: Vec<String>,
}

impl Video {
    fn open(project: &Project, name: &str, base: u64) -> Video {
        let printed = |program: &str, words: &str| {
            let mut command = Command::new(program);
            command.args(["-v", "error", "-i"]).arg(project.path(name)).args(words.split(' '));
            String::from_utf8(command.output().unwrap().stdout).unwrap()
        };
        let about: Json =
            serde_json::from_str(&printed("ffprobe", "-select_streams d -show_streams -of json")).unwrap();
        assert_eq!(about["streams"].as_array().unwrap().len(), 1, "{name} has one track of timecode");
        let tags = &about["streams"][0]["tags"];
        let sums = printed("ffmpeg", "-map 0:v -f framemd5 -");
        let sums = sums.lines().filter(|line| !line.starts_with('#'));
        let frames: Vec<String> = sums.map(|line| line.rsplit(' ').next().unwrap().into()).collect();
        let first = frame_number(tags["timecode"].as_str().unwrap(), base);
        let reel = tags["reel_name"].as_str().unwrap_or_default().into();
        Video { reel, timecodes: first..first + frames.len() as u64, frames }
    }
}

/// The videos in `cut/`, which must share no reel and no timecode.
fn videos(project: &Project, base: u64) -> Vec<Video> {
    let names =
        project.path("cut").read_dir().unwrap().map(|entry| format!("cut/{}", entry.unwrap().file_name().display()));
    let mut all: Vec<Video> =
        names.filter(|name| name.ends_with(".mov")).map(|name| Video::open(project, &name, base)).collect();
    all.sort_by_key(|video| video.timecodes.start);
    assert!(all.windows(2).all(|pair| pair[0].timecodes.end <= pair[1].timecodes.start));
    assert_eq!(BTreeSet::from_iter(all.iter().map(|video| &video.reel)).len(), all.len());
    all
}

#[derive(Debug, PartialEq)]
struct Event {
    reel: String,
    /// Its timecodes in the reel, as counts of frames.
    source: Range<u64>,
}

/// Exports an EDL, and reads its events.
fn events(project: &Project, options: &str, base: u64) -> Vec<Event> {
    project.succeeds(&format!("export main.lua -o other.edl {options}"));
    let event = |line: &str| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let times = &words[words.len() - 4..];
        assert!(words[0].len() == 3 && words[1].len() <= 8 && !["AX", "BL"].contains(&words[1]), "{line}");
        Event { reel: words[1].to_owned(), source: frame_number(times[0], base)..frame_number(times[1], base) }
    };
    project.read("other.edl").lines().filter(|line| line.starts_with(char::is_numeric)).map(event).collect()
}

/// Checks that an EDL, and the videos that are there, give the frames of the film.
#[track_caller]
fn assert_conforms(project: &Project, options: &str, base: u64) {
    let videos = videos(project, base);
    let mut conformed = Vec::new();
    for Event { reel, source } in events(project, options, base) {
        let video = videos.iter().find(|video| video.reel == reel).unwrap();
        conformed.extend(source.map(|timecode| video.frames[(timecode - video.timecodes.start) as usize].clone()));
    }
    project.succeeds(&format!("render main.lua -o film.mov {SMALL} {options}"));
    assert_eq!(conformed, Video::open(project, "film.mov", base).frames, "{options}");
}

#[test]
fn an_edl_of_any_range_conforms_to_the_film_with_any_handles() {
    let project = Project::new(&film(CUTS));
    for (rate, base, handles) in [("24", 24, 0), ("23.976", 24, 3), ("29.97", 30, 12), ("59.94", 60, 1)] {
        project.succeeds(&format!("render main.lua -o cut.otio {SMALL} --fps {rate} --handles {handles}"));
        assert_conforms(&project, &format!("--fps {rate}"), base);
        assert_conforms(&project, &format!("--fps {rate} --from 0.48 --to 0.8"), base);
    }
}

#[test]
fn a_video_whose_id_or_timecode_has_changed_is_labelled_again_and_not_drawn() {
    let shots = "director.cut(a) wait(0.25) director.cut(b) wait(0.25)";
    let project = Project::new(&film(shots));
    let render = || project.succeeds(&format!("render main.lua -o cut.otio {SMALL}")).stderr;
    render();
    let second = std::fs::read(project.path("cut/020.mov")).unwrap();
    project.write("main.lua", film(&shots.replacen("0.25", "0.5", 1)));
    assert!(render().contains("drew 1 of 2 shots: 010"));
    assert!(std::fs::read(project.path("cut/020.mov")).unwrap() == second, "retiming a shot leaves the others");

    for added in ["director.cut(b, { id = '005' })", "director.cut(b)"] {
        project.write("main.lua", film(&format!("{added} wait(0.25) {}", shots.replacen("0.25", "0.5", 1))));
        assert!(render().contains("drew no shot"));
        assert_conforms(&project, "", 24);
    }
}

#[test]
fn an_id_that_comes_again_has_the_same_reel_in_any_range() {
    let next = "director.sequence('next', function() director.cut(b) wait(0.5) end)
        director.spawn(function() wait(0.25) director.play('next') end)";
    let project = Project::new(&format!("{} {next}", film("director.cut(a) wait(0.25)")));
    let whole = events(&project, "--to 0.75", 24);
    assert_eq!(Vec::from_iter(whole.iter().map(|event| &event.reel)), ["010", "010_2"]);
    assert_eq!(events(&project, "--from 0.29 --to 0.75", 24), whole[1..]);
}

#[test]
fn the_timeline_has_the_timecodes_of_its_videos_and_of_the_edl() {
    let project = Project::new(&film("director.cut(a) wait(0.5) director.dissolve(b, 0.25) wait(0.5)"));
    project.succeeds(&format!("render main.lua -o cut.otio {SMALL} --handles 2 --fps 29.97"));
    let otio: Json = serde_json::from_str(&project.read("cut.otio")).unwrap();
    let items = otio["tracks"]["children"][0]["children"].as_array().unwrap();
    let range = |range: &Json| {
        let start = range["start_time"]["value"].as_f64().unwrap() as u64;
        let length = range["duration"]["value"].as_f64().unwrap() as u64;
        start..start + length
    };
    let videos = videos(&project, 30);
    let events = events(&project, "--fps 29.97", 30);
    // The timeline has the dissolve between its two clips, and the EDL has a line of no length there.
    for (item, video, event) in [(0, 0, 0), (2, 1, 2)] {
        let clip = &items[item];
        assert_eq!(clip["OTIO_SCHEMA"], "Clip.2");
        let reference = &clip["media_references"][clip["active_media_reference_key"].as_str().unwrap()];
        assert_eq!(range(&reference["available_range"]), videos[video].timecodes);
        assert_eq!(events[event].reel, videos[video].reel);
        assert_eq!(events[event].source, range(&clip["source_range"]));
    }
    // The dissolve leaves the first video where its cut ends, and that has the 8 frames for it.
    assert_eq!(events[1].source.start, events[0].source.end);
    assert_eq!(videos[0].timecodes.end, events[0].source.end + 8);
}

#[test]
fn a_timeline_escapes_only_what_would_break_a_url() {
    let project = Project::new(&film("wait(0.1)"));
    project.command(&format!("render main.lua {SMALL} -o")).arg("été #1.otio").output().unwrap();
    assert!(project.read("été #1.otio").contains(r#""target_url": "été %231/010.mov""#));
}

#[test]
fn a_film_has_the_timecode_of_its_burn_in_though_it_has_sound() {
    let project = Project::new(&film("director.sound('beep.wav') wait(2)"));
    Project::new("").succeeds(&format!("render main.lua --to 2 -o {}", project.path("beep.wav").display()));
    project.succeeds(&format!("render main.lua -o film.mov {SMALL} --from 1.5"));
    assert_eq!(Video::open(&project, "film.mov", 24).timecodes.start, frame_number("01:00:01:12", 24));
}

#[test]
fn long_shots_and_many_shots_have_timecodes_of_their_own_within_a_day() {
    let cuts =
        |count: usize| film(&format!("for n = 1, {count} do director.cut(n % 2 == 0 and a or b) wait(0.125) end"));
    let long = film("director.cut(a) wait(130) director.cut(b) wait(36.75) director.cut(a) wait(1)");
    for (script, shots, handles) in [(long, 3, 1000), (cuts(719), 719, 1000), (cuts(999), 999, 100)] {
        let mut sources: Vec<_> =
            events(&Project::new(&script), "", 24).into_iter().map(|event| event.source).collect();
        sources.sort_by_key(|source| source.start);
        assert_eq!(sources.len(), shots);
        assert!(sources.windows(2).all(|pair| pair[0].end + handles <= pair[1].start - handles));
    }
    assert!(Project::new(&cuts(1000)).fails("export main.lua -o cut.edl").contains("this cut has 1000"));
}

#[test]
fn what_an_edl_cannot_hold_is_refused_and_a_timeline_takes_it() {
    let project = Project::new(&film("wait(0.02)"));
    for rate in ["120", "12.5", "0.25", "1000"] {
        let done = project.run(&format!("export main.lua -o cut.edl --fps {rate}"));
        assert!(done.status == 2 && done.stderr.contains(rate) && !project.path("cut.edl").exists(), "{}", done.stderr);
        project.succeeds(&format!("render main.lua -o cut.otio {SMALL} --fps {rate}"));
    }
    project.write("main.lua", film("director.cut(a) wait(1) director.dissolve(b, 42) wait(43)"));
    assert!(project.fails("export main.lua -o cut.edl").contains("main.lua:5: an EDL holds a dissolve of 999 frames"));
}
