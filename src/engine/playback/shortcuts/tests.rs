//! Each kind of edit simulates only the steps that it changes, and gives the world that a cold run gives.

use crate::engine::playback::RunAhead;
use crate::engine::playback::test_script::EditedScript;

/// Four shots of 10 s, of an actor who moves in every tick.
const SCRIPT: &str = "local shots = require('shots')
    local hero = scene.capsule { name = 'hero', position = { 0, 1, 0 } }
    scene.box { position = { 0, 0, -20 }, color = '#102030' }
    scene.light { intensity = 1.1 }
    scene.environment { ambient = '#405060' }
    director.sequence('s', function()
      director.tween(hero, { position = vec3(9, 1, 0) }, 50)
      for beat = 1, 4 do
        director.marker('beat' .. beat)
        wait(director.subtitle(beat == 4 and 'The end.' or 'Not yet.', 10))
      end
    end)
    director.edit('s', {
      { at = 'beat1', camera = shots.single { on = hero, focal_length = 31 } },
      { at = 'beat2', camera = scene.camera { position = { 2, 2, 9 }, aim = hero } },
      { at = 'beat3', offset = 0.25, camera = shots.single { on = hero, azimuth = 33 } },
      { at = 'beat4', camera = shots.single { on = hero, focal_length = 34 } },
    })
    director.play('s')";

const GOAL: u64 = 39 * 120;
const SHOT_STEPS: u64 = 10 * 120;
/// The steps in which the sequence's task runs, those next to them, and the last span.
const ALWAYS_SIMULATED: u64 = 260;
/// An edit of one shot also costs the spans that hold its two ends.
const MAX_FOR_ONE_SHOT: u64 = SHOT_STEPS + 2 * 240 + ALWAYS_SIMULATED;

/// Saves a script with `old` replaced by `new`, and returns how many steps the replay simulated.
#[track_caller]
fn steps_simulated(script: &str, old: &str, new: &str) -> u64 {
    assert!(script.contains(old), "{old}");
    let mut saved = EditedScript::new(script, Vec::new());
    saved.playback.expect_replays();
    saved.playback.advance(GOAL).unwrap();
    let edited = script.replacen(old, new, 1);
    let shortcuts = saved.playback.run.shortcuts.clone().unwrap();
    shortcuts.borrow_mut().simulated_steps = 0;
    saved.save(&edited);

    let mut cold = EditedScript::new(&edited, Vec::new());
    cold.playback.observe_before(GOAL + 1, |_| {}).unwrap();
    assert!(*saved.playback.world() == *cold.playback.world(), "the worlds differ after {new}");
    shortcuts.borrow().simulated_steps
}

#[test]
fn an_edit_of_a_camera_simulates_only_its_own_shot() {
    let edits = [
        ("focal_length = 31", "focal_length = 41"),
        ("{ 2, 2, 9 }", "{ 3, 2, 9 }"),
        ("azimuth = 33", "azimuth = 43"),
        ("focal_length = 34", "focal_length = 44"),
    ];
    for (old, new) in edits {
        let steps = steps_simulated(SCRIPT, old, new);
        assert!((SHOT_STEPS / 2..MAX_FOR_ONE_SHOT).contains(&steps), "{new}: {steps}");
    }
}

#[test]
fn an_edit_of_a_cut_simulates_only_the_shot_that_it_begins() {
    let steps = steps_simulated(SCRIPT, "offset = 0.25", "offset = 0.75");
    assert!(steps < MAX_FOR_ONE_SHOT, "{steps}");
}

#[test]
fn an_edit_of_how_things_look_or_of_where_lines_stand_simulates_next_to_nothing() {
    let edits = [
        ("#102030", "#112233"),
        ("intensity = 1.1", "intensity = 2"),
        ("#405060", "#445566"),
        ("local shots", "\n\nlocal shots"),
    ];
    for (old, new) in edits {
        let steps = steps_simulated(SCRIPT, old, new);
        assert!(steps < ALWAYS_SIMULATED, "{new}: {steps}");
    }
}

#[test]
fn an_edit_of_the_performance_simulates_all_of_it() {
    assert_eq!(steps_simulated(SCRIPT, "{ 0, 1, 0 }", "{ 1, 1, 0 }"), GOAL + 1);
}

#[test]
fn handlers_that_keep_no_state_are_skipped() {
    let handlers = [
        "director.on('gui', function() if ui.button('Again') then director.play('s') end end)",
        "local state = { blend = 1 }
        director.on('gui', function()
          ui.panel('Clock', function()
            ui.label(('%.2f %s'):format(time.now, director.main.camera.name))
            state.blend = ui.slider('Blend', state.blend, 0, 3)
          end)
        end)",
        "local ball = scene.sphere { solid = false }
        director.on('update', function() ball.position = vec3(math.sin(time.now), 9, 0) end)",
    ];
    for handler in handlers {
        let steps = steps_simulated(&format!("{SCRIPT}\n{handler}"), "azimuth = 33", "azimuth = 43");
        assert!(steps < MAX_FOR_ONE_SHOT, "{handler}: {steps}");
    }
}

#[test]
fn a_stage_that_rests_again_at_once_costs_no_digest_where_shots_are_unfilmed() {
    let script = format!("{SCRIPT}\nscene.camera {{ rig = {{ require('rigs').orbit {{}} }} }}");
    let mut played = EditedScript::new(&script, Vec::new());
    played.playback.expect_replays();
    played.playback.advance(GOAL).unwrap();
    let shortcuts = played.playback.run.shortcuts.clone().unwrap();
    let shortcuts = shortcuts.borrow();
    let digested = shortcuts.spans.iter().filter(|(_, span)| span.lua_contents.is_some());
    // The last shot is the only one that is filmed.
    assert_eq!(digested.map(|(first, _)| *first).collect::<Vec<_>>(), [3 * SHOT_STEPS]);
    assert!(steps_simulated(&script, "focal_length = 34", "focal_length = 44") < MAX_FOR_ONE_SHOT);
}

#[test]
fn a_gui_makes_an_edit_of_a_colour_dearer_only_if_it_reads_that_colour() {
    let gui = |label: &str| format!("{SCRIPT}\ndirector.on('gui', function() ui.label({label}) end)");
    assert!(steps_simulated(&gui("time.now"), "#102030", "#112233") < ALWAYS_SIMULATED);
    assert_eq!(steps_simulated(&gui("tostring(scene.find('box1').color)"), "#102030", "#112233"), GOAL + 1);
    assert_eq!(steps_simulated(&gui("scene.find('light1').intensity"), "intensity = 1.1", "intensity = 2"), GOAL + 1);
}

#[test]
fn a_handler_is_not_skipped_if_that_would_lose_anything() {
    let ball = "local ball = scene.sphere { solid = false }";
    let handlers = [
        // Its state changes in every tick.
        "local ticks = 0 director.on('gui', function() ticks = ticks + 1 ui.label(ticks) end)",
        // It changes where it cannot be read.
        "local word = ('a '):rep(9999):gmatch('()a') director.on('gui', function() ui.label(word()) end)",
        "local count = coroutine.wrap(function() for n = 1, 9999 do coroutine.yield(n) end end)
        director.on('gui', function() ui.label(count()) end)",
        // It replaces a table that a task holds with an equal one.
        "local box = { inner = {} }
        director.on('update', function() if time.now > 12 and time.now < 12.1 then box.inner = {} end end)
        director.spawn(function() local held = box.inner wait(35) ball.visible = held == box.inner end)",
        // It reads the camera that is edited, while no view shows that.
        "local edited = scene.find('camera3')
        director.on('update', function() ball.position = ball.position + edited.position / 1000 end)",
    ];
    for handler in handlers {
        steps_simulated(&format!("{SCRIPT}\n{ball}\n{handler}"), "azimuth = 33", "azimuth = 43");
    }
}

#[test]
fn an_edit_of_a_handler_or_of_what_it_reads_is_simulated() {
    let handler = "local ball, speed = scene.sphere { solid = false }, 0
        director.on('update', function()
          if time.now > 5 then ball.position = ball.position + vec3(speed, 0.0, 0) end
        end)";
    let script = format!("{SCRIPT}\n{handler}");
    assert_eq!(steps_simulated(&script, "}, 0", "}, 0.01"), GOAL + 1);
    assert_eq!(steps_simulated(&script, "0.0, 0)", "0.01, 0)"), GOAL + 1);
}
