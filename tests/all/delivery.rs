//! What goes to an editor, a reviewer and a lighting artist.

use serde_json::json;

use crate::harness::{Project, near, numbers, repository, view};

/// Three shots whose ends lie between frames at every rate. The second camera drifts with the box.
const FILM: &str = "local box = scene.box { name = 'box', color = '#c04040' }
    local a = scene.camera { name = 'a', position = { 0, 1, 5 }, aim = box, focal_length = 35 }
    local b = scene.camera { name = 'b', position = { 4, 1, 0 }, aim = box, focal_length = 50 }
    local c = scene.camera { name = 'c', position = { 0, 4, -3 }, aim = box, focal_length = 85 }
    director.sequence('s', function()
      director.tween(box, { position = { 1, 0, 0 } }, 1.5, 'linear')
      director.cut(a) wait(director.subtitle('One', 0.51))
      director.cut(b) director.marker('middle') wait(0.52)
      director.cut(c) wait(director.subtitle('Three', 0.47))
    end) director.play('s')";

fn shot_list(project: &Project, options: &str) -> Vec<csv::StringRecord> {
    project.succeeds(&format!("export main.lua -o shots.csv {options}"));
    csv::Reader::from_path(project.path("shots.csv")).unwrap().records().map(Result::unwrap).collect()
}

#[derive(Debug, PartialEq)]
struct Shot {
    id: String,
    first_frame: u64,
    last_frame: u64,
}

fn traced_shots(project: &Project, options: &str) -> Vec<Shot> {
    let mut shots = Vec::<Shot>::new();
    for (frame, line) in (0..).zip(project.trace(options)) {
        let id = view(&line)["shot"].as_str().unwrap();
        match shots.last_mut() {
            Some(shot) if shot.id == id => shot.last_frame = frame,
            _ => shots.push(Shot { id: id.into(), first_frame: frame, last_frame: frame }),
        }
    }
    shots
}

#[test]
fn the_shot_list_and_the_edl_agree_with_the_trace_at_every_rate() {
    let project = Project::new(FILM);
    for (rate, base) in [("23.976", 24), ("25", 25), ("29.97", 30), ("60", 60)] {
        let options = format!("--fps {rate}");
        let shots = traced_shots(&project, &options);
        assert_eq!(shots.len(), 3);
        let listed = shot_list(&project, &options).into_iter().map(|row| Shot {
            id: row[0].to_owned(),
            first_frame: row[2].parse().unwrap(),
            last_frame: row[3].parse().unwrap(),
        });
        assert_eq!(listed.collect::<Vec<_>>(), shots, "{rate}");

        project.succeeds(&format!("export main.lua -o cut.edl {options}"));
        let edl = project.read("cut.edl");
        let timecode = |frame: u64| format!("01:00:{:02}:{:02}", frame / base, frame % base);
        let events: Vec<&str> = edl.lines().filter(|line| line.starts_with("00")).collect();
        assert_eq!(events.len(), 3);
        for (event, shot) in events.iter().zip(&shots) {
            let record_times = format!("{} {}", timecode(shot.first_frame), timecode(shot.last_frame + 1));
            assert!(event.ends_with(&record_times), "{rate}: {event}");
        }
    }
}

#[test]
fn a_users_text_stays_text_in_each_format() {
    let script = FILM.replace("name = 'a'", "name = '=1+1\\n002  X V C'").replace("One", "<i>a, \"b\"\\n\\n--> c");
    let project = Project::new(&script);
    let first = &shot_list(&project, "")[0];
    assert_eq!(&first[1], "'=1+1\n002  X V C");
    assert_eq!(&first[4], "35");
    assert!(first[5].contains("<i>a, \"b\""), "{first:?}");

    project.succeeds("export main.lua -o cut.edl");
    assert_eq!(project.read("cut.edl").lines().filter(|line| line.starts_with("002")).count(), 1);

    project.succeeds("export main.lua -o lines.srt");
    let srt = project.read("lines.srt");
    assert!(srt.starts_with("1\n00:00:00,000 --> 00:00:00,517\n"), "{srt}");
    assert_eq!(srt.matches("-->").count(), 2);
    assert_eq!(srt.matches("\n\n").count(), 2);
    assert!(!srt.contains("<i>"));
    assert!(srt.replace('\u{2060}', "").contains("<i>a, \"b\"\n--> c\n"), "{srt}");
}

#[test]
fn a_usd_camera_has_its_lens_in_tenths_of_its_unit() {
    let project = Project::new(
        "scene.camera { position = { 1, 2, 3 }, focal_length = 50, depth_of_field = true, focus = 4, aperture = 2.8 }",
    );
    project.succeeds("export main.lua -o camera.usda --from 1 --to 2 --size 1920x1080");
    let usd = project.read("camera.usda");
    let lens = ["focalLength = 50", "horizontalAperture = 36", "verticalAperture = 20.25", "fStop = 2.8"];
    let rest = ["metersPerUnit = 0.01", "focusDistance = 400", "(100, 200, 300, 1))", "startTimeCode = 24"];
    for line in lens.into_iter().chain(rest) {
        assert!(usd.contains(&format!("{line}\n")), "{line} is not in {usd}");
    }
}

#[test]
fn an_exported_scene_performs_as_the_script_did() {
    let project = Project::new(
        "local hero = scene.model { name = 'hero', file = 'hero.glb' }
        local ball = scene.sphere { name = 'ball', size = 0.2, position = { 2, 2.5, 1 } }
        scene.camera { name = 'wide', position = { 0, 2, 6 }, aim = hero }
        director.sequence('s', function()
          hero.gaze = ball
          ball:attach(hero:find('hand_R'))
          wait(hero:walk_to { 1.5, 0, 1 })
        end) director.play('s')",
    );
    project.write("hero.glb", std::fs::read(repository().join("assets/models/explorer.glb")).unwrap());
    let options = "--to 1 --node head --node ball";
    let ours = project.trace(options);
    project.succeeds("export main.lua --scene -o scene.glb --to 1");
    assert!(project.read("scene.py").contains("import bpy"));
    project.write("main.lua", "local it = scene.model { file = 'scene.glb' } it:play() director.cut(it.cameras[1])");
    let places = |line: &serde_json::Value| {
        json!([line["nodes"]["head"]["screen"], line["nodes"]["ball"]["position"], view(line)["position"]])
    };
    for (ours, back) in ours.iter().zip(project.trace(options)) {
        near(&places(&back), &numbers(&places(ours)), 1e-3);
    }
}

#[test]
fn one_camera_can_film_throughout() {
    let project = Project::new(FILM);
    let lines = project.trace("--camera b --node box");
    for line in &lines {
        assert_eq!(view(line)["camera"], "b");
        near(&line["nodes"]["box"]["screen"][0], &[0.5], 1e-3);
    }
    assert_eq!(lines.len(), project.trace("").len());
    assert!(project.fails("trace main.lua --camera bb").contains("did you mean 'b'?"));
}

mod timeline {
    use std::collections::BTreeMap;
    use std::process::Command;

    use super::*;

    const RENDER: &str = "render main.lua -o cut.otio --size 96x54 --quality draft --handles 3";

    fn files(project: &Project) -> BTreeMap<String, Vec<u8>> {
        let names = project.path("cut").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        let names = names.map(|name| format!("cut/{}", name.display())).chain(["cut.otio".into()]);
        names.map(|name| (name.clone(), std::fs::read(project.path(&name)).unwrap_or_default())).collect()
    }

    /// Each frame of a video or a picture, as grey levels.
    fn frames(project: &Project, name: &str) -> Vec<Vec<u8>> {
        let mut ffmpeg = Command::new("ffmpeg");
        let raw = ffmpeg.arg("-i").arg(project.path(name)).args(["-f", "rawvideo", "-pix_fmt", "gray", "-"]);
        raw.output().unwrap().stdout.chunks(96 * 54).map(<[u8]>::to_vec).collect()
    }

    #[test]
    fn a_handle_is_the_shots_own_camera_on_the_same_performance() {
        let project = Project::new(FILM);
        project.succeeds(RENDER);
        let counts = ["010", "020", "030"].map(|id| frames(&project, &format!("cut/{id}.mov")).len());
        assert_eq!(counts, [13 + 3, 3 + 12 + 3, 3 + 11 + 3]);
        // The second shot has frames 13 to 24. Its video has no subtitles.
        project.write("main.lua", format!("director.subtitle = function(_, seconds) return seconds end {FILM}"));
        project.succeeds("render main.lua -o b.mov --size 96x54 --quality draft --camera b --from 0.41 --to 1.16");
        assert!(frames(&project, "cut/020.mov") == frames(&project, "b.mov"));

        let otio: serde_json::Value = serde_json::from_str(&project.read("cut.otio")).unwrap();
        let clips = otio["tracks"]["children"][0]["children"].as_array().unwrap();
        let range = |clip: &serde_json::Value| {
            ["start_time", "duration"].map(|field| clip["source_range"][field]["value"].clone())
        };
        near(&json!(clips.iter().map(range).collect::<Vec<_>>()), &[1440.0, 13.0, 4320.0, 12.0, 7200.0, 11.0], 0.0);
    }

    #[test]
    fn a_second_render_draws_only_what_would_differ() {
        let project = Project::new(FILM);
        assert!(project.succeeds(RENDER).stderr.contains("drew 3 of 3 shots"));
        project.write("main.lua", format!("-- A comment.\n{}", FILM.replace("Three", "Four")));
        assert!(project.succeeds(RENDER).stderr.contains("drew no shot"));
        assert!(project.read("cut/lines.srt").contains("Four"));
        project.write("main.lua", FILM.replace("focal_length = 50", "focal_length = 40"));
        assert!(project.succeeds(RENDER).stderr.contains("drew 1 of 3 shots: 020\n"));
        std::fs::remove_file(project.path("cut/030.mov")).unwrap();
        assert!(project.succeeds(RENDER).stderr.contains("drew 1 of 3 shots: 030\n"));
        project.write("main.lua", FILM.replace("#c04040", "#4040c0"));
        assert!(project.succeeds(RENDER).stderr.contains("drew 3 of 3 shots"));
    }

    #[test]
    fn a_failure_leaves_the_earlier_delivery_whole() {
        let project = Project::new(FILM);
        project.succeeds(RENDER);
        // The last file that has to be moved aside cannot be, after the videos have been.
        std::fs::remove_file(project.path("cut/lines.srt")).unwrap();
        project.write("cut/lines.srt/mine.txt", "");
        let before = files(&project);
        let changed = FILM.replace("#c04040", "#4040c0");
        for script in [changed.replace("director.cut(c)", "error('late')"), changed] {
            project.write("main.lua", script);
            project.fails(RENDER);
            assert!(files(&project) == before, "{:?}", files(&project).keys());
        }
    }

    #[test]
    fn burn_ins_keep_to_the_top_edge() {
        let project = Project::new(FILM);
        let render = |option: &str| {
            project.succeeds(&format!("render main.lua -o a.png --at 0.25 --size 640x360 --quality draft {option}"));
            project.picture("a.png")
        };
        let plain = render("");
        let burnt = render("--burn-in");
        let changed: Vec<_> =
            plain.enumerate_pixels().filter(|(x, y, pixel)| burnt.get_pixel(*x, *y) != *pixel).collect();
        assert!(changed.iter().all(|(_, y, _)| *y < 40));
        assert!(changed.iter().any(|(x, ..)| *x < 40));
        assert!(changed.iter().any(|(x, ..)| *x > 600));
    }
}
