//! Runs that go on for long, and scripts that try to go on for ever.

use shotcaller::{Director, Pose, Settings};

use crate::harness::{Project, near, view};

#[test]
fn memory_stays_level_whatever_values_a_script_makes_and_drops() {
    for work in [
        "sum = sum + vec3(1, 0, 0)",
        // These live long enough to grow old.
        "ring[count % 5000] = quat.euler(count % 90, 0, 0)",
        "ring[count % 5000] = { mat4.identity(), function() return count end, 'text' .. count }",
    ] {
        let script = format!(
            "local sum, ring, count, peaks = vec3(), {{}}, 0, {{ 0, 0, 0 }}
            director.on('update', function()
              for _ = 1, 200 do count = count + 1 {work} end
              local third = math.min(1 + time.now // 3, 3)
              peaks[third] = math.max(peaks[third], collectgarbage('count'))
              if time.now == 9 then print(peaks[3] / peaks[1]) end
            end)"
        );
        let growth: f64 = Project::new(&script).printed(9.0)[0].parse().unwrap();
        assert!(growth < 1.3, "{work}: memory grew {growth} times");
    }
}

#[test]
fn more_stages_than_the_limit_can_come_and_go() {
    let project = Project::new(
        "local rigs, hero, last = require('rigs'), scene.empty {}
        director.on('update', function()
          for _ = 1, 20 do
            if last then last:destroy() end
            last = scene.camera { rig = {
              rigs.orbit { target = hero }, rigs.handheld { amount = 0 }, function() end, rigs.confine {},
              rigs.follow { target = hero, offset = { 0, 1, 4 } },
            } }
          end
        end)",
    );
    near(&view(&project.at("8"))["position"], &[0.0, 1.0, 4.0], 1e-9);
}

#[test]
fn a_stage_that_the_script_holds_outlives_its_camera_and_any_sweep() {
    let project = Project::new(
        "local rigs, hero = require('rigs'), scene.empty {}
        director.spawn(function()
          local held = { rigs.orbit { target = hero, distance = 7 }, rigs.confine { min = { -9, 2, -9 } } }
          scene.camera { rig = held }:destroy()
          local spare = scene.camera { name = 'spare', enabled = false, rig = { rigs.follow { target = hero, offset = { 3, 0, 0 } } } }
          spare.rig = {}
          for _ = 1, 2000 do rigs.handheld {} wait(0.001) end
          scene.camera { priority = 1, rig = held }
          spare:reset()
          spare.enabled = true
        end)",
    );
    let line = project.at("3 --node spare");
    near(&view(&line)["position"], &[0.0, 2.0, 7.0], 1e-9);
    near(&line["nodes"]["spare"]["position"], &[3.0, 0.0, 0.0], 1e-9);
}

#[test]
fn casts_and_the_order_of_nodes_hold_while_slots_are_used_again() {
    let project = Project::new(
        "local walls = {}
        director.on('update', function()
          local z = math.random(2, 90)
          table.insert(walls, scene.box { tag = 'wall', position = { 0, 0, z }, size = 1 })
          if #walls > 9 then table.remove(walls, math.random(9)):destroy() end
          local nearest = math.huge
          for number, wall in ipairs(scene.tagged('wall')) do
            assert(wall == walls[number])
            nearest = math.min(nearest, wall.position.z - 0.5)
          end
          assert(math.abs(scene.raycast({ 0, 0, 0 }, { 0, 0, 99 }).distance - nearest) < 1e-6)
        end)",
    );
    assert_eq!(project.at("20")["time"], 20.0);
}

#[test]
fn placements_that_have_gone_to_the_disk_replay() {
    let project = Project::new("scene.empty { name = 'hero' }");
    let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
    let pose = |tick: u32| Pose { position: [f64::from(tick).sqrt(), 0.0, 0.0], rotation: [0.6, 0.0, 0.0, 0.8] };
    for tick in 1..=24_000 {
        director.place("hero", pose(tick)).and_then(|()| director.advance(1.0 / 120.0)).unwrap();
    }
    for tick in [23_999, 9000, 7] {
        director.seek(f64::from(tick) / 120.0).unwrap();
        assert_eq!(director.node("hero"), Some(pose(tick)));
    }
}

#[test]
fn an_endless_close_is_stopped_wherever_it_stands() {
    let endless =
        "local guard <close> = setmetatable({}, { __close = function() while true do end end }) while true do end";
    let closes = "local inner = coroutine.create(function() $ end)
        local guard <close> = setmetatable({}, { __close = function() coroutine.close(inner) end }) coroutine.resume(inner)";
    for script in ["$", "pcall(function() $ end)", &format!("pcall(function() {closes} end)")] {
        let said = Project::new(&script.replace('$', endless)).fails("trace main.lua --at 0");
        assert!(said.contains("main.lua:") && said.contains("endless loop"), "{said}");
    }
}

#[test]
fn the_limits_on_tables_hold_on_reading_and_whatever_was_stored_reads_back() {
    let project = Project::new("storage.load('a.json')");
    project.write("a.json", format!("{}true{}", "[".repeat(65), "]".repeat(65)));
    assert!(project.fails("trace main.lua --at 0").contains("a.json:1: tables are nested more than 64 deep"));
    project.write("a.json", format!("[{}0]", "0,".repeat(2_000_000)));
    assert!(project.fails("trace main.lua --at 0").contains("over the limit of 2000000 entries"));

    let deepest =
        "local t = { mat4.identity() } for _ = 2, 64 do t = { t } end storage.save('b.json', t) storage.load('b.json')";
    project.write("main.lua", deepest);
    project.succeeds("trace main.lua --at 0");
    assert!(project.read("b.json").contains("1.0"));
}
