//! What `render` draws, pixel by pixel.

use image::{Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::json;

use crate::harness::{Project, repository};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const BLACK: [u8; 3] = [0, 0, 0];
const WHITE: [u8; 3] = [255, 255, 255];

/// A camera at the origin that looks down -Z at blue, and `card` for an unlit square across its view.
const PRELUDE: &str = r##"
    local camera = scene.camera {}
    director.main.clear, director.main.color = "color", "#0000ff"
    local function card(color, z, options)
      options = options or {}
      options.color, options.position, options.unlit = color, options.position or { 0, 0, z }, true
      return scene.sprite(options)
    end
"##;

impl Project {
    #[track_caller]
    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    #[track_caller]
    fn render(&self, options: &str) -> RgbImage {
        let size = if options.contains("--size") { "" } else { "--size 160x90" };
        self.succeeds(&format!("render main.lua -o out.png {size} {options}"));
        self.picture("out.png")
    }
}

fn with_prelude(script: &str) -> Project {
    Project::new(&format!("{PRELUDE}\n{script}"))
}

/// The colour at a screen point, from the bottom left.
fn at(picture: &RgbImage, x: f64, y: f64) -> [u8; 3] {
    picture.get_pixel((x * f64::from(picture.width())) as u32, ((1.0 - y) * f64::from(picture.height())) as u32).0
}

fn centre_color(script: &str) -> [u8; 3] {
    at(&with_prelude(script).render(""), 0.5, 0.5)
}

#[track_caller]
fn assert_close(actual: [u8; 3], expected: [u8; 3], within: u8) {
    assert!(actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= within), "{actual:?} is not {expected:?}");
}

/// How many pixels of the middle row are neither black nor white.
fn grey_pixels(picture: &RgbImage) -> usize {
    (0..picture.width()).filter(|x| (12..244).contains(&picture.get_pixel(*x, picture.height() / 2)[0])).count()
}

#[test]
fn unlit_colours_and_textures_are_exact_at_either_quality() {
    let project = with_prelude(
        r##"camera.orthographic, camera.ortho_size = true, 1
        card(nil, -2, { texture = "ramp.png", size = { 256, 1, 1 }, position = { 0, 0.5, -2 } })
        card("#12c4e7", -2, { size = { 256, 1, 1 }, position = { 0, -0.5, -2 } })"##,
    );
    RgbImage::from_fn(256, 1, |x, _| Rgb([x as u8, 255 - x as u8, 1])).save(project.path("ramp.png")).unwrap();
    for quality in ["draft", "final"] {
        let picture = project.render(&format!("--size 256x2 --quality {quality}"));
        for x in 0..=255 {
            assert_eq!(picture[(x.into(), 0)], Rgb([x, 255 - x, 1]));
            assert_eq!(picture[(x.into(), 1)], Rgb([0x12, 0xc4, 0xe7]));
        }
    }
}

#[test]
fn only_the_final_quality_smooths_edges() {
    let project = with_prelude(r##"director.main.color = "#000000" card("#ffffff", -2, { rotation = { 0, 0, 20 } })"##);
    let is_smooth = |options| project.render(options).pixels().any(|pixel| (40..215).contains(&pixel[0]));
    assert!(is_smooth("") && !is_smooth("--quality draft"));
}

#[test]
fn mirrors_keep_the_outside_of_a_box_in_view() {
    // The card inside the box would show if its near faces were culled.
    let set = r##"local box = scene.box { position = { 0, 0, -4 }, size = 2, color = "#ff0000", unlit = true }
        card("#00ff00", -4)"##;
    let mirror = "camera.projection = mat4.scale { -1, 1, 1 } * camera:lens_matrix()";
    let flip = "box.scale = { -1, 1, 1 }";
    for change in [mirror.to_owned(), flip.to_owned(), format!("{mirror} {flip}")] {
        assert_eq!(centre_color(&format!("{set} {change}")), RED, "{change}");
    }
}

#[test]
fn an_invisible_mark_in_the_stencil_makes_a_portal() {
    let picture = with_prelude(
        r##"card("#ff0000", -5, { size = 50, stencil = { equal = 3 } })
        card("#ffffff", -2, { opacity = 0, stencil = { write = 3 } })"##,
    )
    .render("");
    assert_eq!([at(&picture, 0.5, 0.5), at(&picture, 0.1, 0.5)], [RED, BLUE]);
}

#[test]
fn a_view_that_hangs_off_the_screen_keeps_its_framing() {
    let picture = with_prelude(r##"card("#ff0000", -4) director.main.rect = { -0.4, 0, 1, 1 }"##).render("");
    assert_eq!([0.1, 0.3, 0.7].map(|x| at(&picture, x, 0.5)), [RED, BLUE, BLACK]);
}

#[test]
fn a_view_sees_black_in_the_texture_that_it_draws() {
    let script = r##"local monitor = scene.texture { size = { 64, 64 } }
        director.view { camera = scene.camera {}, target = monitor, clear = "color", color = "#00ff00" }
        card(nil, -2, { texture = monitor }) director.cut(camera)"##;
    let picture = with_prelude(script).render("--at 1");
    assert_eq!([0.5, 0.68, 0.9].map(|y| at(&picture, 0.5, y)), [BLACK, GREEN, BLUE]);
}

#[test]
fn a_monitor_that_films_a_monitor_shows_its_picture_whichever_was_made_first() {
    let script = r##"local outer, inner = scene.texture {}, scene.texture {}
        director.view { camera = scene.camera { position = { 100, 0, 0 } }, target = outer }
        director.view { camera = scene.camera { position = { 200, 0, 0 } }, target = inner }
        card(nil, -2, { texture = outer })
        card(nil, -2, { texture = inner, position = { 100, 0, -2 } })
        card("#ff0000", -2, { position = { 200, 0, -2 } })
        director.cut(camera)"##;
    assert_eq!(centre_color(script), RED);
}

#[test]
fn skies_lie_where_their_files_say() {
    let colors = [RED, GREEN, BLUE, WHITE, [255, 255, 0], [0, 255, 255]];
    let directions = ["1, 0, 0", "-1, 0, 0", "0, 1, 0", "0, -1, 0", "0, 0, 1", "0, 0, -1"];
    let project = Project::new("");
    for (n, color) in (0..).zip(colors) {
        // Each is of its own size, with a black top left corner.
        let face = RgbImage::from_fn(16 + n, 16, |x, y| Rgb(if x < 6 && y < 6 { BLACK } else { color }));
        face.save(project.path(&format!("{n}.png"))).unwrap();
    }
    // From its left, a panorama shows +Z, -X, -Z, +X and +Z again. Its top rows are +Y.
    let around = [4, 1, 5, 0, 4].map(|face| colors[face]);
    let panorama = |x: u32, y: u32| Rgb(if y < 4 { BLUE } else { around[(x as usize + 8) / 16] });
    RgbImage::from_fn(64, 32, panorama).save(project.path("all.png")).unwrap();
    let look = |sky: &str, direction: &str| {
        project.write(
            "main.lua",
            format!("scene.environment {{ sky = {sky} }} scene.camera {{ fov = 90 }}:look_at {{ {direction} }}"),
        );
        project.render("--size 32x32")
    };
    for (direction, color) in directions.into_iter().zip(colors) {
        let picture = look("{ '0.png', '1.png', '2.png', '3.png', '4.png', '5.png' }", direction);
        assert_eq!([at(&picture, 0.6, 0.4), at(&picture, 0.15, 0.85)], [color, BLACK], "{direction}");
        if color != WHITE {
            assert_eq!(at(&look("'all.png'", direction), 0.5, 0.5), color, "{direction}");
        }
    }
}

#[test]
fn fog_thickens_with_distance() {
    let fogged = |z, fog| {
        centre_color(&format!(r##"card("#000000", {z}) scene.environment {{ fog = {{ {fog}, color = "#ffffff" }} }}"##))
    };
    // Half the light is 188 in sRGB.
    for (z, fog, grey) in [(-3, "near = 4", 0), (-6, "near = 4, far = 8", 188), (-6, "density = 0.1155", 188)] {
        assert_close(fogged(z, fog), [grey; 3], 1);
    }
}

#[test]
fn a_light_of_intensity_one_lights_white_to_white() {
    let wall = r##"scene.environment { ambient = 0 }
        scene.sprite { position = { 0, 0, -3 }, size = 20, color = "#808080" }"##;
    for kind in ["sun", "point", "spot"] {
        let light = format!(r#"scene.light {{ kind = "{kind}", direction = {{ 0, 0, -1 }}, shadows = true }}"#);
        let picture = with_prelude(&format!("{wall} {light}")).render("");
        assert_close(at(&picture, 0.5, 0.5), [128; 3], 1);
        assert_eq!(at(&picture, 0.05, 0.5) == BLACK, kind == "spot");
    }
}

#[test]
fn every_kind_of_light_casts_a_shadow_and_glass_casts_none() {
    for kind in ["sun", "point", "spot"] {
        for (opacity, is_shaded) in [(1.0, true), (0.3, false)] {
            let color = centre_color(&format!(
                r#"scene.environment {{ ambient = 0 }} scene.sprite {{ position = {{ 0, 0, -4 }}, size = 20 }}
                scene.box {{ position = {{ 1, 0, -3 }}, size = 0.4, opacity = {opacity} }}
                scene.light {{ kind = "{kind}", position = {{ 2, 0, -2 }}, direction = {{ -1, 0, -1 }}, shadows = true }}"#
            ));
            assert_eq!(color == BLACK, is_shaded, "{kind} {opacity}");
        }
    }
}

#[test]
fn light_passes_through_the_holes_in_a_texture() {
    let project = with_prelude(
        r#"scene.environment { ambient = 0 } scene.sprite { position = { 0, 0, -4 }, size = 20 }
        scene.sprite { position = { 0, 0, 1 }, size = 4, texture = "leaf.png" }
        scene.light { direction = { 0, 0, -1 }, shadows = true }"#,
    );
    RgbaImage::from_fn(8, 8, |x, _| Rgba([9, 9, 9, if x < 4 { 255 } else { 0 }]))
        .save(project.path("leaf.png"))
        .unwrap();
    let picture = project.render("");
    assert!(at(&picture, 0.4, 0.5) == BLACK && at(&picture, 0.6, 0.5) != BLACK);
}

#[test]
fn a_shadow_stays_sharp_and_clean_on_a_large_set_far_from_the_origin() {
    let project = Project::new(
        r##"local set = scene.empty { position = { 100000, 0, 0 } }
        scene.environment { ambient = 0 }
        scene.light { direction = { 1, -1, 0 }, intensity = math.sqrt(2), shadows = true }
        scene.box { parent = set, position = { 0, -10, 0 }, size = { 500, 20, 500 }, color = "#ffffff" }
        for _, x in ipairs { -240, 240 } do scene.box { parent = set, position = { x, 20, x }, size = 40 } end
        scene.box { parent = set, position = { -3.5, 1.5, 0 }, size = { 1, 3, 9 } }
        scene.camera { parent = set, position = { 0, 2, 0 }, rotation = { -90, 0, 0 }, fov = 40 }"##,
    );
    let picture = project.render("--size 320x180");
    assert_eq!(at(&picture, 0.48, 0.5), BLACK);
    // A pixel is 8 mm.
    assert!(grey_pixels(&picture) <= 3, "{}", grey_pixels(&picture));
    assert!(picture.enumerate_pixels().all(|(x, _, pixel)| x < 165 || pixel[0] >= 253));
}

#[test]
fn depth_of_field_blurs_by_the_lens_and_spares_what_is_in_focus() {
    let edge = |z: f64, aperture: f64| {
        let script = format!(
            r##"director.main.color = "#000000" card("#ffffff", 0, {{ position = {{ 5, 0, {z} }}, size = 10 }})
            camera.focal_length, camera.aperture, camera.focus, camera.depth_of_field = 100, {aperture}, 2, true"##
        );
        grey_pixels(&with_prelude(&script).render("--size 640x360"))
    };
    assert_eq!(edge(-2.0, 4.0), 0);
    // At f/4 the aperture is 25 mm, and the picture 720 mm wide at the focus: a disc of 17 pixels at 8 m, 22 at 1 m.
    for (z, aperture, disc) in [(-8.0, 4.0, 17), (-8.0, 8.0, 8), (-1.0, 4.0, 22)] {
        let width = edge(z, aperture);
        assert!(width.abs_diff(disc) <= 2 + disc / 5, "{width} pixels at {z} m and f/{aperture}");
    }
}

#[test]
fn a_dissolve_mixes_two_pictures_over_what_lay_beneath() {
    let project = with_prelude(
        r##"layers.define("a") layers.define("b") camera.layers = 0
        card("#ff0000", -2, { layer = "a" }) card("#00ff00", -2, { layer = "b" })
        local view = director.view { camera = scene.camera { layers = { "a" } }, order = 1, clear = "depth" }
        view:dissolve(scene.camera { layers = { "b" } }, 2) director.cut(camera)"##,
    );
    let picture = project.render("--at 1");
    assert_close(at(&picture, 0.5, 0.5), [128, 128, 0], 2);
    assert_eq!(at(&picture, 0.1, 0.5), BLUE);
}

#[test]
fn a_path_shows_as_a_red_line_that_surfaces_hide() {
    let path = r##"card("#00ff00", -2) scene.path { points = { { -9, 0, -4 }, { 9, 0, -4 } }, show = true }"##;
    let picture = with_prelude(path).render("");
    assert_eq!([at(&picture, 0.1, 0.5), at(&picture, 0.5, 0.5), at(&picture, 0.1, 0.6)], [RED, GREEN, BLUE]);
}

#[test]
fn gizmos_and_the_gui_show_only_when_asked_for() {
    let project = with_prelude(
        r##"director.on("update", function() gizmo.line({ 0, -0.1, 5 }, { 0, -0.1, -50 }, "#00ff00") end)
        director.on("gui", function() ui.panel({ anchor = "top_right" }, function() ui.button("Go") end) end)"##,
    );
    // The spots are on the line, above the horizon where the line must not reach, and on the panel.
    let marked_spots = |options: &str| {
        let picture = project.render(&format!("--at 0.1 --size 641x360 {options}"));
        [at(&picture, 0.5, 0.4), at(&picture, 0.5, 0.6), at(&picture, 0.9, 0.9)].map(|color| color != BLUE)
    };
    assert_eq!(marked_spots(""), [false, false, false]);
    assert_eq!(marked_spots("--gizmos"), [true, false, false]);
    assert_eq!(marked_spots("--gui"), [false, false, true]);
}

#[test]
fn a_long_subtitle_keeps_to_the_bottom_third_of_any_shape() {
    let project = with_prelude(r#"director.subtitle(("many words "):rep(14), 5)"#);
    for size in ["640x360", "360x640"] {
        let picture = project.render(&format!("--at 1 --size {size}"));
        let (width, height) = picture.dimensions();
        let marked: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| pixel.0 != BLUE).collect();
        assert!(marked.iter().any(|(.., pixel)| pixel[0] > 200));
        assert!(marked.iter().all(|(x, y, _)| (1..width - 1).contains(x) && (height * 2 / 3..height - 1).contains(y)));
    }
}

/// A project that shows a glTF square, 2 m across and 3 m down -Z. `primitive` overrides fields of its primitive.
/// Accessor 2 has red vertex colours.
fn gltf_square(primitive: serde_json::Value, material: serde_json::Value) -> Project {
    let project = with_prelude(
        r#"scene.model { file = "a.gltf" } scene.environment { ambient = 0 }
        scene.light { direction = { 0, 0, -1 } }"#,
    );
    let corners = [[-1, -1], [1, -1], [-1, 1], [1, 1]].map(|corner| corner.map(|n| n as f32));
    let floats = [
        corners.map(|[x, y]| [x, y, -3.0]).concat(),
        corners.map(|[x, y]| [(x + 1.0) / 2.0, (1.0 - y) / 2.0]).concat(),
        [1.0, 0.0, 0.0].repeat(4),
    ];
    project.write("a.bin", floats.concat().iter().flat_map(|float| float.to_le_bytes()).collect::<Vec<_>>());
    let accessor =
        |at, kind| json!({ "bufferView": 0, "byteOffset": at, "componentType": 5126, "count": 4, "type": kind });
    let mut positions = accessor(0, "VEC3");
    positions["min"] = json!([-1, -1, -3]);
    positions["max"] = json!([1, 1, -3]);
    let mut whole = json!({ "mode": 5, "material": 0, "attributes": { "POSITION": 0, "TEXCOORD_0": 1 } });
    whole.as_object_mut().unwrap().extend(primitive.as_object().unwrap().clone());
    let file = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [whole] }], "materials": [material],
        "textures": [{ "source": 0 }], "images": [{ "uri": "map.png" }],
        "accessors": [positions, accessor(48, "VEC2"), accessor(80, "VEC3")],
        "bufferViews": [{ "buffer": 0, "byteLength": 128 }], "buffers": [{ "uri": "a.bin", "byteLength": 128 }],
    });
    project.write("a.gltf", file.to_string());
    // As a normal map, it leans 60 degrees toward the top.
    RgbaImage::from_pixel(2, 2, Rgba([128, 238, 191, 100])).save(project.path("map.png")).unwrap();
    project
}

#[test]
fn each_part_of_a_material_shows() {
    let map = json!({ "index": 0 });
    let matte = json!({ "metallicFactor": 0 });
    let textured = json!({ "metallicFactor": 0, "baseColorTexture": map });
    let black = json!({ "metallicFactor": 0, "baseColorFactor": [0, 0, 0, 1] });
    for (material, expected) in [
        (json!({ "pbrMetallicRoughness": textured }), [128, 238, 191]),
        (json!({ "pbrMetallicRoughness": textured, "alphaMode": "MASK" }), BLUE),
        (json!({ "pbrMetallicRoughness": textured, "alphaMode": "MASK", "alphaCutoff": 0.3 }), [128, 238, 191]),
        (json!({ "pbrMetallicRoughness": textured, "alphaMode": "BLEND" }), [50, 93, 230]),
        (json!({ "pbrMetallicRoughness": black, "emissiveFactor": [1, 1, 0], "emissiveTexture": map }), [128, 238, 0]),
        (json!({ "pbrMetallicRoughness": matte, "normalTexture": map, "occlusionTexture": map }), [188; 3]),
    ] {
        assert_close(at(&gltf_square(json!({}), material).render(""), 0.5, 0.5), expected, 2);
    }
    // The normal map's green is up, so a sun from above meets it squarely.
    let project = gltf_square(json!({}), json!({ "pbrMetallicRoughness": matte, "normalTexture": map }));
    project.write("main.lua", project.read("main.lua").replace("{ 0, 0, -1 }", "{ 0, -0.866, -0.5 }"));
    assert_close(at(&project.render(""), 0.5, 0.5), WHITE, 2);
}

#[test]
fn points_and_lines_are_drawn_in_their_vertex_colours() {
    for (mode, pixels) in [(0, 4..40), (1, 90..120), (5, 2500..2900)] {
        let primitive = json!({ "mode": mode, "attributes": { "POSITION": 0, "COLOR_0": 2 } });
        let picture = gltf_square(primitive, json!({})).render("--quality draft");
        let count = picture.pixels().filter(|pixel| pixel.0 == RED).count();
        assert!(pixels.contains(&count), "{count} pixels in mode {mode}");
    }
}

#[test]
fn a_frame_is_the_same_whatever_was_drawn_before_it() {
    let models = repository().join("assets/models");
    let project = Project::new(&format!(
        r#"scene.model {{ file = {:?} }}
        local hero = scene.model {{ file = {:?}, position = {{ 1, 0, 6 }} }}
        hero:play("walk", {{ loop = true }})
        local crate = scene.box {{ position = {{ -1, 0.5, 6 }} }}
        scene.light {{ direction = {{ 1, -2, -1 }}, shadows = true }}
        scene.light {{ kind = "point", position = {{ 0, 2, 8 }}, shadows = true }}
        local near = scene.camera {{ position = {{ 2, 2, 11 }}, aim = hero, depth_of_field = true, aperture = 1 }}
        local high = scene.camera {{ position = {{ 0, 9, 14 }}, aim = hero }}
        director.view {{ camera = high, rect = {{ 0, 0.6, 0.4, 0.4 }} }}
        director.sequence("s", function()
          director.cut(near)
          director.tween(near, {{ position = {{ 3, 2, 10 }} }}, 2)
          director.tween(crate, {{ position = {{ -2, 0.5, 5 }} }}, 0.7)
          wait(director.subtitle("Première ligne → 你好", 0.8))
          crate:destroy()
          director.dissolve(scene.camera {{ position = {{ 20, 9, 20 }}, aim = hero }}, 0.6)
          wait(director.subtitle("Second line 再见", 1))
        end)
        director.play("s")"#,
        models.join("village.glb"),
        models.join("explorer.glb"),
    ));
    let options = "--size 240x136 --fps 6";
    project.succeeds(&format!("render main.lua -o %d.png {options}"));
    for frame in [3, 6, 10] {
        let alone = project.render(&format!("{options} --at {}", f64::from(frame) / 6.0));
        assert!(alone == project.picture(&format!("{frame}.png")), "frame {frame} differs");
    }
}

#[test]
fn nothing_that_a_script_can_set_stops_a_render() {
    let changes = [
        "view.rect = { 0.5, 0.5, 1e-9, 1e-9 }",
        "view.rect = { 0.5, 0.5, 0.02, 0.02 }",
        "view.rect = { 7, -9, 1, 1 }",
        "view.rect = { -9, -9, 10, 10 }",
        "camera.projection = mat4.identity() * 0",
        "camera.projection = mat4.project_onto { 1, 0, 0 }",
        "camera.projection = mat4.identity() * 1e11",
        "camera.near, camera.far = 1e-6, 1e11",
        "camera.fov = 179",
        "camera.orthographic, camera.ortho_size = true, 1e9",
        "camera.iso, camera.focus, camera.aperture = 1e9, 1e-3, 0.1",
        "box.scale = { 0, 0, 0 }",
        "box.size, box.scale = 1e11, { 1e11, 1e-11, 1e11 }",
        "box.position = { 1e11, 1e11, -1e11 }",
        "lamp.position, lamp.intensity = box.position, 1e11",
        "director.letterbox(100, 0) director.title(('W'):rep(9000), 1) director.subtitle(('\\n'):rep(999) .. '.', 1)",
    ];
    let cases: String = changes.map(|change| format!("function() {change} end,\n")).concat();
    let project = Project::new(&format!(
        r#"scene.environment {{ hdr = true, fog = {{}} }}
        local view, camera, box, lamp = director.main, scene.camera {{ depth_of_field = true, focus = 2 }},
          scene.capsule {{ position = {{ 0, 0, -3 }} }}, scene.light {{ kind = "spot", shadows = true }}
        scene.light {{ direction = {{ 0, -1, 0 }}, shadows = true }}
        scene.path {{ points = {{ {{ 0, 0, 9 }}, {{ 0, 0, -1e6 }} }}, show = true }}
        director.sequence("s", function()
          for _, change in ipairs {{ {cases} }} do
            view.rect = {{ 0, 0, 1, 1 }} camera:reset() box:reset() lamp:reset()
            wait(0.5) change() wait(0.5)
          end
        end)
        director.play("s")"#
    ));
    for size in ["64x36", "1x1"] {
        project.succeeds(&format!("render main.lua -o %d.png --fps 2 --gizmos --size {size}"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_device_is_chosen_by_its_number() {
    let project = Project::new("scene.box {}");
    let listed = project.fails("render main.lua -o a.png --size 32x18 --gpu 99");
    let software = listed.lines().find_map(|line| line.trim().strip_suffix(": software")).expect(&listed);
    assert!(!project.path("a.png").exists());
    project.succeeds(&format!("render main.lua -o a.png --size 32x18 --gpu {software}"));
    assert_eq!(image::image_dimensions(project.path("a.png")).unwrap(), (32, 18));
}
