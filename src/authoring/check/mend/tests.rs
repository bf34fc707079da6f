//! Rounds of mending, up to where the script would be written.

use tempfile::TempDir;

use super::*;

/// A post stands between this camera and its point.
const HIDDEN: &str = "scene.camera { position = { 0, 1.5, 6 }, aim = { 0, 1.5, 0 }, enabled = false }";

/// For a sequence that has a post, and a camera called `clear`. Also returns the script's folder.
fn mender_of(body: &str) -> (Mender, TempDir) {
    let script = format!(
        "local clear = scene.camera {{ position = {{ 9, 9, 9 }} }}
        scene.box {{ position = {{ 0, 1.5, 3 }}, size = 0.3 }}
        director.sequence('s', function()\n{body}\nend) director.play('s')"
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.lua");
    std::fs::write(&path, script).unwrap();
    let launch = Launch { keeps_source_map: true, ..Launch::of(&path).unwrap() };
    let plan = PlayPlan { extent: Extent::Chain, ..PlayPlan::without_input(launch) };
    let mut playback = plan.start().unwrap();
    (Mender::of(ScriptReview::of(plan, &mut playback, true).unwrap()).unwrap(), folder)
}

fn first_trials(mender: &mut Mender) -> (Vec<Trial>, Writer) {
    let mut writer = Writer::new(&mender.plays[0].plan.launch.assets);
    let (trials, _) =
        propose_trials(&mender.plays, &mender.open_attempts(), &mender.refused, &mut mender.playbacks, &mut writer)
            .unwrap();
    (trials, writer)
}

fn hidden_then_clear(camera: &str) -> String {
    format!("director.cut({camera}) wait(0.5) director.cut(clear) wait(0.5)\n")
}

#[test]
fn one_replay_mends_any_number_of_faulty_shots() {
    for count in [2, 20] {
        let (mut mender, _folder) = mender_of(&hidden_then_clear(HIDDEN).repeat(count));
        assert_eq!(mender.plays[0].report.findings.len(), count);
        let (trials, mut writer) = first_trials(&mut mender);
        let Ok(patched) = replay(&mender.plays, &trials, &mut writer) else { panic!("the first replay is refused") };
        assert_eq!(patched.reports[0].findings, []);
    }
}

#[test]
fn harm_in_a_shot_is_put_down_to_its_camera_alone() {
    // The second camera is used again, when a solid lies round every place but the one that it has.
    let trap = "if second.position ~= vec3(0, 1.5, 6) then scene.box { position = second.position } end";
    let shots = [HIDDEN, "second", HIDDEN].map(hidden_then_clear).concat();
    let again = "director.cut(second) director.allow('subject_hidden') wait(1)";
    let (mut mender, _folder) = mender_of(&format!("local second = {HIDDEN}\n{shots}{trap} {again}"));
    let (trials, mut writer) = first_trials(&mut mender);
    assert_eq!(trials.len(), 3);
    assert!(
        matches!(replay(&mender.plays, &trials, &mut writer), Err(Refusal::Of(at_fault)) if at_fault == [1].into())
    );
}

#[test]
fn a_change_that_makes_the_script_fail_does_not_hold_up_the_others() {
    let shots = [HIDDEN, HIDDEN, "last"].map(hidden_then_clear).concat();
    let (mut mender, _folder) =
        mender_of(&format!("local last = {HIDDEN}\n{shots}assert(last.position == vec3(0, 1.5, 6))"));
    for _ in 0..3 {
        let (mut trials, mut writer) = first_trials(&mut mender);
        if let Some(patched) = mender.replay_until_passed(&mut trials, &mut writer) {
            mender.adopt(patched, &trials);
        }
    }
    let [left] = &mender.plays[0].report.findings[..] else { panic!("expected one finding") };
    assert_eq!(left.from, Time::from_seconds(2.0));
    assert!(mender.open_attempts().is_empty());
}

#[test]
fn an_excerpt_refuses_the_changes_that_a_whole_replay_does() {
    // A solid appears round the second camera if that has been moved, which no still can show.
    let trap = "if second.position ~= vec3(0, 1.5, 6) then local solid = scene.box { position = second.position }
        wait(0.05) solid:destroy() else wait(0.05) end";
    let second = format!("director.cut(second) wait(0.05) {trap} wait(1) director.cut(clear) wait(0.5)\n");
    let plain = hidden_then_clear(HIDDEN);
    let (mut mender, _folder) = mender_of(&format!("local second = {HIDDEN}\n{plain}{second}{plain}"));
    let (trials, mut writer) = first_trials(&mut mender);
    let refused = refused_by_excerpts(&mender.plays, &trials, &[0, 1, 2].into(), &mut mender.playbacks, &mut writer);
    assert_eq!(refused, Some([1].into()));
    assert!(
        matches!(replay(&mender.plays, &trials, &mut writer), Err(Refusal::Of(at_fault)) if at_fault == [1].into())
    );
}
