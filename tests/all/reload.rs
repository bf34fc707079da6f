//! The rule for a save: what was edited takes its new value, and what was not keeps its running value.

use shotcaller::{Director, Input, Settings};

use crate::harness::{Project, repository};

/// A running script in which `$` stands for the part that is edited.
struct Session {
    project: Project,
    script: String,
    director: Director,
}

impl Session {
    /// Plays for two seconds, with the G key tapped at one.
    fn new(script: &str, part: &str) -> Session {
        let script = format!(
            "local function on_g(act) director.on('update', function() if input.pressed('g') then act() end end) end\n{script}"
        );
        let project = Project::new(&script.replace('$', part));
        let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
        director.advance(119.0 / 120.0).unwrap();
        director.send(Input::Key("g", true)).unwrap();
        director.send(Input::Key("g", false)).unwrap();
        director.advance(121.0 / 120.0).unwrap();
        Session { project, script, director }
    }

    #[track_caller]
    fn save(mut self, part: &str, then: f64) -> Session {
        self.project.write("main.lua", self.script.replace('$', part));
        self.director.reload().unwrap();
        self.director.advance(then).unwrap();
        self
    }

    #[track_caller]
    fn expect(self, node: &str, position: [f64; 3]) -> Session {
        let actual = self.director.node(node).unwrap_or_else(|| panic!("{node} is gone")).position;
        assert!(
            actual.iter().zip(position).all(|(a, b)| (a - b).abs() < 1e-6),
            "{node} is at {actual:?}, not {position:?}"
        );
        self
    }

    fn camera(&self) -> String {
        self.director.camera().name.unwrap()
    }
}

#[test]
fn an_edited_property_is_new_and_its_neighbours_run_on() {
    let script = "local a, b = scene.box { name = 'a', position = { $, 0, 0 } }, scene.box {}
        on_g(function() a.position, b.position = { 0, 7, 0 }, { 0, 8, 0 } end)";
    Session::new(script, "1")
        .save("1", 0.1)
        .expect("a", [0.0, 7.0, 0.0])
        .save("2", 0.1)
        .expect("a", [2.0, 0.0, 0.0])
        .expect("box1", [0.0, 8.0, 0.0]);
}

#[test]
fn things_are_matched_by_name_whatever_comes_before_them() {
    let script =
        "$ local a = scene.box { name = 'a' } local c = scene.camera { name = 'c' } scene.camera { name = 'd' }
        on_g(function() a.position, c.aim = { 5, 0, 0 }, a director.cut(scene.find('d')) end)";
    let session = Session::new(script, "")
        .save("scene.camera { name = 'first' } scene.empty {}", 0.1)
        .expect("a", [5.0, 0.0, 0.0]);
    assert_eq!(session.camera(), "d");
    assert!((session.director.node("c").unwrap().rotation[1] + 0.5f64.sqrt()).abs() < 1e-9);
}

#[test]
fn fov_and_focal_length_are_one_value() {
    let script = "local c = scene.camera { $ } on_g(function() c.focal_length = 18 end)";
    let session = Session::new(script, "fov = 40").save("fov = 40, near = 1", 0.1);
    assert!((session.director.camera().fov - 58.7155).abs() < 1e-3);
    assert_eq!(session.save("fov = 41", 0.1).director.camera().fov, 41.0);
}

#[test]
fn a_parent_and_its_pose_are_one_value_once_the_parent_has_changed() {
    let script = "local cart = scene.empty { position = { 100, 0, 0 } } local a = scene.box { name = 'a', position = { $, 0, 0 } }
        on_g(function() a.parent, a.position = cart, { 0, 1, 0 } end)";
    Session::new(script, "1").save("1", 0.1).expect("a", [100.0, 1.0, 0.0]).save("2", 0.1).expect("a", [2.0, 0.0, 0.0]);
}

#[test]
fn a_reference_to_a_vanished_node_takes_the_new_value() {
    let script = "scene.camera { name = 'one' } $ on_g(function() director.cut(scene.find('two')) end)";
    let session = Session::new(script, "scene.camera { name = 'two' }");
    assert_eq!(session.camera(), "two");
    assert_eq!(session.save("", 0.1).camera(), "one");
}

#[test]
fn an_edited_hold_wins_over_the_running_one() {
    let script = "for _, name in ipairs { 'a', 'b', 'c' } do scene.camera { name = name } end
        director.cut(scene.find('$')) on_g(function() director.cut(scene.find('c')) end)";
    let session = Session::new(script, "a").save("a", 0.1);
    assert_eq!(session.camera(), "c");
    assert_eq!(session.save("b", 0.1).camera(), "b");
}

#[test]
fn each_kept_field_comes_under_the_rule_and_keeps_its_shape() {
    let script = "local state = keep('state', { coins = 0, speed = $, log = {}, act = function() return $ end })
        local log, shown = state.log, scene.empty { name = 'shown' }
        on_g(function() state.coins, state.speed, log[1] = 3, 50, log state.extra = vec3(4, 0, 0) end)
        director.on('update', function()
          if log[1] == state.log then shown.position = { state.coins + state.extra.x, state.speed, state.act() } end
        end)";
    Session::new(script, "1")
        .save("1", 0.1)
        .expect("shown", [7.0, 50.0, 1.0])
        .save("2", 0.1)
        .expect("shown", [7.0, 2.0, 2.0]);
}

#[test]
fn a_table_that_a_kept_field_came_to_point_at_is_not_written_over() {
    let script =
        "local presets = { a = { n = 1 }, b = { n = 2 } } local state = keep('state', { preset = presets.a }) -- $
        local shown = scene.empty { name = 'shown' } on_g(function() state.preset = presets.b end)
        director.on('update', function() shown.position = { presets.a.n, state.preset.n, 0 } end)";
    Session::new(script, "").save("edited", 0.1).expect("shown", [1.0, 2.0, 0.0]);
}

#[test]
fn a_table_first_kept_in_a_handler_survives_saves_before_it_is_asked_for_again() {
    let script = "local shown = scene.empty { name = 'shown' } on_g(function() keep('late', { n = 0 }).n = 9 end)
        director.on('update', function() if $ then shown.position = { keep('late', { n = 0 }).n, 0, 0 } end end)";
    Session::new(script, "false").save("false", 0.1).save("true", 0.1).expect("shown", [9.0, 0.0, 0.0]);
}

#[test]
fn nodes_made_in_play_stay_and_their_rigs_run_on() {
    let script = "$ local rigs = require('rigs') local state, post = keep('state', {}), scene.empty { name = 'post', position = { 0, 0, 9 } }
        on_g(function()
          scene.box { name = 'loose' }
          state.camera = scene.camera { name = 'kept', rig = { rigs.orbit { target = post, distance = 3, azimuth = 90 } } }
          scene.box { name = 'child', parent = state.camera }
        end)
        director.on('update', function() post.position = { 0, time.now, 9 } end)";
    let session = Session::new(script, "").save("scene.empty {}", 1.0).expect("child", [3.0, 3.0, 9.0]);
    session.save("", 1.0).expect("kept", [3.0, 4.0, 9.0]).expect("loose", [0.0; 3]);
}

#[test]
fn what_was_destroyed_stays_so_until_it_is_edited() {
    let script = "local a = scene.box { name = 'a', size = $ } on_g(function() a:destroy() end)";
    let session = Session::new(script, "1").save("1", 0.1).save("1", 0.1);
    assert!(session.director.node("a").is_none());
    session.save("2", 0.1).expect("a", [0.0; 3]);
}

const ROAD: &str = "local a, road = scene.box { name = 'a' }, scene.path { points = { { 0, 0, 0 }, { 10, 0, 0 } } }";

#[test]
fn a_follower_keeps_its_place_and_takes_its_new_speed() {
    Session::new(&format!("{ROAD} a:follow(road, {{ speed = $ }})"), "1")
        .save("1", 1.0)
        .expect("a", [3.0, 0.0, 0.0])
        .save("2", 1.0)
        .expect("a", [5.0, 0.0, 0.0]);
    Session::new(&format!("$ {ROAD} on_g(function() a:follow(road) end)"), "")
        .save("scene.empty {}", 1.0)
        .expect("a", [2.0, 0.0, 0.0]);
}

#[test]
fn a_follower_that_has_arrived_leaves_its_node_alone() {
    let script =
        format!("{ROAD} a:follow(road, {{ duration = 0.5, $ }}) on_g(function() a.position = {{ 0, 4, 0 }} end)");
    let session = Session::new(&script, "").save("", 0.1).expect("a", [0.0, 4.0, 0.0]);
    session.save("wrap = 'loop'", 0.25).expect("a", [5.0, 0.0, 0.0]);
}

#[test]
fn tweens_and_blends_go_on_across_a_save() {
    let script = "$ local a, b = scene.box { name = 'a' }, scene.box { name = 'b' }
        scene.camera {} local far = scene.camera { position = { 0, 0, 8 } }
        director.tween(a, { position = { 4, 0, 0 } }, 4, 'linear')
        on_g(function() director.tween(b, { position = { 4, 0, 0 } }, 4, 'linear') director.blend(far, 4, { ease = 'linear' }) end)";
    let session =
        Session::new(script, "").save("scene.empty {}", 1.0).expect("a", [3.0, 0.0, 0.0]).expect("b", [2.0, 0.0, 0.0]);
    assert_eq!(session.director.camera().pose.position, [0.0, 0.0, 4.0]);
}

#[test]
fn a_save_that_edits_nothing_changes_nothing() {
    let model = repository().join("assets/models/explorer.glb");
    let script = format!(
        "local rigs = require('rigs') {ROAD} -- $
        local hero = scene.model {{ file = {model:?}, aim = a, aim_damping = 1 }} hero:play('idle', {{ loop = true }})
        a:follow(road, {{ wrap = 'ping_pong', duration = 1.7, ease_in = 0.4 }})
        scene.camera {{ rig = {{ rigs.third_person {{ target = a, damping = 2 }}, rigs.handheld {{}} }} }}
        local chase = scene.camera {{ rig = {{ rigs.follow {{ target = a, offset = {{ 0, 2, 5 }}, damping = 3 }}, rigs.compose {{ target = hero.eyes, damping = 2 }} }} }}
        on_g(function() hero:play('run', {{ loop = true, fade = 2 }}) director.blend(chase, 3) director.impulse {{ duration = 3 }} end)
        director.on('update', function() chase.roll = math.random() end)"
    );
    let mut straight = Session::new(&script, "");
    let saved = Session::new(&script, "").save("a", 0.25).save("b", 0.25);
    straight.director.advance(0.5).unwrap();
    assert_eq!(saved.director.camera(), straight.director.camera());
    assert_eq!(saved.director.node("hand_L"), straight.director.node("hand_L"));
}

#[test]
fn a_defined_stages_options_and_state_come_under_the_rule() {
    let script = "local drift = require('rigs').define('drift', { options = { speed = $, side = 0 }, state = { gone = 0 },
          update = function(self, camera, dt) self.gone = self.gone + self.speed * dt camera.position = { self.gone, self.side, 0 } end })
        local stage = drift {} scene.camera { name = 'c', rig = { stage } } on_g(function() stage.side = 6 end)";
    Session::new(script, "1").save("3", 1.0).expect("c", [5.0 + 1.0 / 120.0, 6.0, 0.0]);
}

#[test]
fn a_failed_save_changes_nothing_even_when_it_fails_in_the_replay() {
    let script = "local a = scene.box { name = 'a' }
        director.sequence('s', function() director.tween(a, { position = { 10, 0, 0 } }, 10, 'linear') wait(0.5) $ wait(9) end)
        on_g(function() director.play('s') end)";
    let mut session = Session::new(script, "");
    session.project.write("main.lua", session.script.replace('$', "a.colour = 1"));
    assert_eq!(session.director.reload().unwrap_err().place(), Some(("main.lua", 3)));
    session.director.advance(1.0).unwrap();
    session.expect("a", [2.0, 0.0, 0.0]);
}

#[test]
fn undoing_an_edit_in_a_sequence_undoes_its_effect() {
    let script = "local a = scene.box { name = 'a' } director.sequence('s', function(args) $ wait(9) end)
        on_g(function() a.position = { 1, 0, 0 } director.play('s', { node = a, by = vec3(0, 2, 0) }) end)";
    let session =
        Session::new(script, "").save("args.node.position = a.position + args.by", 0.1).expect("a", [1.0, 2.0, 0.0]);
    session.save("", 0.1).expect("a", [1.0, 0.0, 0.0]);
}

#[test]
fn a_sequence_that_is_deleted_stops_and_one_that_is_newly_asked_for_plays() {
    let script = "director.sequence('other', function() wait(9) end) $ on_g(function() director.play('s') end)";
    let session = Session::new(script, "director.sequence('s', function() wait(9) end)").save("", 0.1);
    assert_eq!(session.director.sequence(), None);
    assert_eq!(session.save("director.play('other')", 0.1).director.sequence().as_deref(), Some("other"));
}

#[test]
fn an_error_in_a_live_tick_holds_the_clock_until_a_save_mends_it() {
    let script =
        "local a = scene.box { name = 'a' } director.on('update', function() a.position = { time.now, 0, 0 } $ end)";
    let mut session = Session::new(script, "assert(time.now < 2.5)");
    assert!(session.director.advance(1.0).is_err() && session.director.advance(1.0).is_err());
    assert_eq!(session.director.time(), 2.5);
    session.save("", 1.0).expect("a", [3.5, 0.0, 0.0]);
}

#[test]
fn a_replay_loads_what_the_first_run_loaded_and_writes_nothing() {
    let script = "local a = scene.box { name = 'a' } director.sequence('s', function()
          local plays = (storage.load('plays.json') or { n = 0 }).n + 1
          storage.save('plays.json', { n = plays }) a.position = { plays, $, 0 } wait(9)
        end) director.play('s')";
    let project = Project::new(&script.replace('$', "0"));
    let mut settings = Settings::default();
    settings.writes_storage = true;
    let mut director = Director::load(project.path("main.lua"), settings).unwrap();
    director.advance(1.0).unwrap();
    let session = Session { project, script: script.into(), director }.save("5", 0.1).expect("a", [1.0, 5.0, 0.0]);
    assert_eq!(session.project.read("plays.json"), "{\n  \"n\": 1\n}\n");
    assert!(!session.project.path("plays.1.json").exists());
}

#[test]
fn a_tween_of_a_kept_table_goes_on_and_is_not_run_again() {
    let script = "$ local a, state = scene.box { name = 'a' }, keep('state', { x = 0 }) director.tween(state, { x = 4 }, 4, 'linear')
        director.on('update', function() a.position = { state.x, 0, 0 } end)";
    let session = Session::new(script, "").save("", 1.0).expect("a", [3.0 - 1.0 / 120.0, 0.0, 0.0]);
    session.save("", 2.0).save("", 0.5).expect("a", [4.0, 0.0, 0.0]);
}

#[test]
fn a_kept_cameras_damping_goes_on() {
    let script = format!("$ {ROAD} a:follow(road) local rigs, state = require('rigs'), keep('state', {{}})
        on_g(function() state.camera = scene.camera {{ rig = {{ rigs.third_person {{ target = a, damping = 3 }} }} }} end)");
    let mut straight = Session::new(&script, "");
    let saved = Session::new(&script, "").save("", 0.1);
    straight.director.advance(0.1).unwrap();
    assert_eq!(saved.director.camera(), straight.director.camera());
}

#[test]
fn a_trigger_that_forgets_that_it_fired_does_not_restart_its_sequence() {
    let script = "local a, fired = scene.box { name = 'a' }, false
        director.sequence('s', function() a.position = { 0, 0, 0 } director.tween(a, { position = { $, 0, 0 } }, 10, 'linear') end)
        director.sequence('other', function() a.position = { 0, 5, 0 } end)
        director.on('update', function()
          if time.now >= 0.5 and not fired then fired = true director.play('s') end
          if input.pressed('h') then director.play('other') end
        end)";
    let mut session = Session::new(script, "10").save("20", 0.0).expect("a", [3.0, 0.0, 0.0]);
    session.director.seek(1.0).unwrap();
    session = session.expect("a", [1.0, 0.0, 0.0]).save("10", 0.25).expect("a", [0.75, 0.0, 0.0]);
    session.director.send(Input::Key("h", true)).unwrap();
    session.director.advance(0.1).unwrap();
    session.expect("a", [0.0, 5.0, 0.0]);
}

#[test]
fn a_kept_field_holds_its_action_whether_the_top_levels_has_ended_or_not() {
    for first in ["director.cut(far)", "director.blend(far, 9)", "director.tween(far, { fov = 9 }, 0.1)"] {
        let script = format!(
            "$ local a, far = scene.box {{ name = 'a' }}, scene.camera {{}} local state = keep('state', {{ action = {first} }})
            on_g(function() state.action = director.tween(a, {{ position = {{ 4, 0, 0 }} }}, 4, 'linear') end)
            director.on('update', function() if time.now == 3 then state.action:pause() end end)"
        );
        Session::new(&script, "").save("", 2.0).expect("a", [2.0, 0.0, 0.0]);
    }
}

#[test]
fn a_line_of_the_top_level_that_is_over_turns_no_head_again_unless_it_is_edited() {
    let model = repository().join("assets/models/explorer.glb");
    let script = format!(
        "scene.model {{ name = 'hero', file = {model:?} }} local text = 'Hello.' $
        director.say(scene.box {{ position = {{ 2, 1, 1 }} }}, text, {{ seconds = 0.5 }})"
    );
    let mut session = Session::new(&script, "");
    session.director.advance(2.0).unwrap();
    let at_rest = session.director.node("head").unwrap().rotation;
    for (edit, turns) in [("local unused = 1", false), ("text = 'Goodbye.'", true)] {
        session = session.save(edit, 0.4);
        assert_eq!(session.director.node("head").unwrap().rotation != at_rest, turns, "{edit}");
    }
}

#[test]
fn a_masked_clip_goes_on_giving_way_after_the_one_that_replaced_it_has_gone() {
    let model = repository().join("assets/models/explorer.glb");
    let script = format!(
        "local hero = scene.model {{ file = {model:?} }} $
        local function wave(fade) return hero:play('wave', {{ mask = 'chest', loop = true, fade = fade }}) end
        director.on('update', function()
          if time.now == 0.5 then wave(3) elseif time.now == 1 then wave(0):cancel() end
        end)"
    );
    let mut played = Session::new(&script, "");
    let saved = Session::new(&script, "").save("local unused = 1", 0.5);
    played.director.advance(0.5).unwrap();
    let hands = |session: Session| ["hand_L", "hand_R"].map(|name| session.director.node(name).unwrap().position);
    assert_eq!(hands(saved), hands(played));
}
