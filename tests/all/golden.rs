//! The renderer's look: each script in tests/golden is drawn, and compared with the picture beside it.
//!
//! After a change that is meant, `UPDATE_GOLDEN=1 cargo test --test all golden` rewrites the pictures.

use std::path::Path;

use image::{RgbImage, imageops};

use crate::harness::{Project, repository};

/// Drivers differ in single pixels along edges, so pictures are compared by the means of squares this many pixels wide.
const SQUARE: u32 = 5;
/// How far the worst square may be off in any channel, and how far all of them on average, in levels of 255.
const WORST: u8 = 12;
const MEAN: f64 = 1.0;

/// The worst and the mean difference between two pictures.
fn difference(pictures: [&RgbImage; 2]) -> (u8, f64) {
    let [a, b] = pictures.map(|it| imageops::thumbnail(it, it.width() / SQUARE, it.height() / SQUARE).into_raw());
    let each = || a.iter().zip(&b).map(|(a, b)| a.abs_diff(*b));
    (each().max().unwrap(), each().map(f64::from).sum::<f64>() / a.len() as f64)
}

#[track_caller]
fn compare(script: &str, quality: &str) {
    let project = Project::new("");
    let folder = repository().join("tests/golden");
    let mut command = project.command(&format!("render -o out.png --size 160x90 --at 1 --quality {quality}"));
    let output = command.arg(folder.join(format!("{script}.lua"))).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let actual = project.picture("out.png");
    let name = format!("{script}-{quality}.png");
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        actual.save(folder.join(&name)).unwrap();
    }
    let golden = image::open(folder.join(&name)).unwrap().into_rgb8();
    assert_eq!(actual.dimensions(), golden.dimensions());
    let (worst, mean) = difference([&actual, &golden]);
    if worst > WORST || mean > MEAN {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&name);
        actual.save(&kept).unwrap();
        panic!(
            "tests/golden/{name} is off by {worst} at worst and {mean:.2} on average. What was drawn is in {}. \
             If the change is meant, run this again with UPDATE_GOLDEN=1",
            kept.display()
        );
    }
}

#[test]
fn sun_shadows_sky_and_fog() {
    compare("daylight", "final");
}

#[test]
fn a_draft() {
    compare("daylight", "draft");
}

#[test]
fn lamps_and_glass() {
    compare("lamps", "final");
}

#[test]
fn a_skinned_model_and_depth_of_field() {
    compare("portrait", "final");
}

#[test]
fn overlays_over_a_panorama() {
    compare("overlays", "final");
}
