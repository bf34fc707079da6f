//! The files that `render` writes, and what is left when it cannot.

use std::process::Command;

use crate::harness::Project;

const ORANGE: &str = r##"director.main.clear, director.main.color = "color", "#e06020""##;
const ORANGE_RGB: [u8; 3] = [0xe0, 0x60, 0x20];

fn files(project: &Project) -> Vec<String> {
    let entries = std::fs::read_dir(project.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn frames_are_numbered_in_folders_that_are_made() {
    let project = Project::new(ORANGE);
    project.succeeds("render main.lua -o a/b/100%%_%03d.png --size 8x8 --from 1 --to 1.1");
    for frame in 24..27 {
        assert_eq!(project.picture(&format!("a/b/100%_0{frame}.png"))[(0, 0)].0, ORANGE_RGB);
    }
    assert_eq!(std::fs::read_dir(project.path("a/b")).unwrap().count(), 3);
    assert_eq!(project.run("render main.lua -o a.avi --to 1").status, 2);
}

#[test]
fn video_keeps_its_frames_its_size_and_its_colours() {
    let project = Project::new(ORANGE);
    for (name, width, height) in [("-a:b.mp4", 33, 17), ("a.mp4", 32, 18), ("a.webm", 33, 17), ("a.gif", 33, 17)] {
        project.succeeds(&format!("render main.lua --output={name} --size {width}x{height} --to 0.5"));
        let decode = "-v error -vsync passthrough -f rawvideo -pix_fmt rgb24 -".split(' ');
        let pixels = Command::new("ffmpeg").arg("-i").arg(project.path(name)).args(decode).output().unwrap().stdout;
        assert_eq!(pixels.len(), 12 * width * height * 3, "{name}");
        let is_orange = |pixel: &[u8]| pixel.iter().zip(ORANGE_RGB).all(|(got, wanted)| got.abs_diff(wanted) <= 4);
        assert!(pixels.chunks(3).all(is_orange), "{name} begins with {:?}", &pixels[..3]);
    }
}

#[test]
fn a_script_that_fails_midway_leaves_the_earlier_file_and_nothing_else() {
    let project = Project::new("director.on('update', function() assert(time.now < 0.5) end)");
    project.write("a.gif", "earlier");
    project.fails("render main.lua -o a.gif --size 8x8 --to 1");
    assert_eq!(files(&project), ["a.gif", "main.lua"]);
    assert_eq!(project.read("a.gif"), "earlier");
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let project = Project::new(ORANGE);
    for name in ["main.lua/a.png", "main.lua/a.gif"] {
        assert!(project.fails(&format!("render main.lua -o {name} --size 8x8 --at 0")).contains("cannot write"));
    }
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_that_is_missing_or_dies_is_reported_and_damages_nothing() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new(ORANGE);
    project.write("a.mp4", "earlier");
    let render_error = || {
        let mut command = project.command("render main.lua -o a.mp4 --size 320x180 --to 1");
        let output = command.env("PATH", project.path("bin")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(render_error().contains("none on the PATH"));
    project.write("bin/ffmpeg", "#!/bin/sh\necho No space left on device >&2\nexit 1\n");
    std::fs::set_permissions(project.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    assert!(render_error().contains("No space left on device"));
    assert_eq!(files(&project), ["a.mp4", "bin", "main.lua"]);
    assert_eq!(project.read("a.mp4"), "earlier");
}

#[test]
fn a_storyboard_has_a_picture_of_each_shot() {
    let project = Project::new(
        r##"director.main.clear = "color"
        director.sequence("s", function()
          for n = 1, 7 do
            director.main.color = { n * 30 / 255, 1, 0 }
            director.cut(scene.camera {})
            wait(1)
          end
        end)
        director.play("s")"##,
    );
    for size in ["1280x720", "720x1280"] {
        project.succeeds(&format!("render main.lua -o board.png --storyboard --quality draft --size {size}"));
        let sheet = project.picture("board.png");
        for n in 1..=7 {
            assert!(sheet.pixels().filter(|pixel| pixel.0 == [n * 30, 255, 0]).count() > 30_000, "shot {n} at {size}");
        }
    }
}
