//! What an FBX says of cameras, lights and visibility, and the notes on what is not played.

use std::f64::consts::PI;

use serde_json::{Value as Json, json};
use shotcaller::{Director, Settings};

use crate::harness::{Project, near};
use crate::models::measured;

const TICKS_A_SECOND: f64 = 46_186_158_000.0;
const ROOT: usize = 0;
/// The flags of a key that is held, and of one from which a straight line goes to the next.
const HELD: u32 = 2;
const STRAIGHT: u32 = 4;

/// A text FBX with +Y up. Its unit is the centimetre.
#[derive(Default)]
struct Fbx {
    creator: &'static str,
    objects: Vec<String>,
    links: String,
    layer: Option<usize>,
}

/// Each is a name and its numbers, such as `("Lcl Translation", "0,1,0")`.
type Properties<'a> = &'a [(&'a str, &'a str)];

impl Fbx {
    fn blenders() -> Fbx {
        Fbx { creator: "Blender (stable FBX IO) - 4.2.0 - 5.12.3", ..Fbx::default() }
    }

    /// `head` is its class, its name and its kind.
    fn add(&mut self, head: [&str; 3], properties: Properties, body: &str) -> usize {
        let [class, name, kind] = head;
        let id = self.objects.len() + 1;
        let row = |(name, value): &(&str, &str)| format!("P: \"{name}\", \"Number\", \"\", \"A\",{value}\n");
        let rows: String = properties.iter().map(row).collect();
        self.objects
            .push(format!("{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\nProperties70: {{\n{rows}}}\n{body}}}\n"));
        id
    }

    fn link(&mut self, child: usize, parent: usize) {
        self.links += &format!("C: \"OO\",{child},{parent}\n");
    }

    fn connect(&mut self, source: usize, owner: usize, property: &str) {
        self.links += &format!("C: \"OP\",{source},{owner},\"{property}\"\n");
    }

    fn node(&mut self, name: &str, parent: usize, properties: Properties) -> usize {
        let node = self.add(["Model", name, "Null"], properties, "");
        self.link(node, parent);
        node
    }

    fn attribute(&mut self, node: usize, kind: &str, properties: Properties) -> usize {
        let attribute = self.add(["NodeAttribute", "", kind], properties, "");
        self.link(attribute, node);
        attribute
    }

    /// On film of 1.6 by 0.9 inches, for a picture of that shape.
    fn camera(&mut self, node: usize, properties: Properties) -> usize {
        let mut all =
            vec![("FilmWidth", "1.6"), ("FilmHeight", "0.9"), ("AspectWidth", "1600"), ("AspectHeight", "900")];
        all.retain(|(name, _)| properties.iter().all(|(given, _)| given != name));
        self.attribute(node, "Camera", &[&all, properties].concat())
    }

    /// A node with a triangle that stands at `x` metres.
    fn triangle(&mut self, name: &str, parent: usize, x: u32, properties: Properties) -> usize {
        let node = self.node(name, parent, properties);
        let left = 100 * x;
        let corners = format!("{left},0,0,{},0,0,{left},90,0", left + 90);
        let body = format!("Vertices: *9 {{\na: {corners}\n}}\nPolygonVertexIndex: *3 {{\na: 0,1,-3\n}}\n");
        let mesh = self.add(["Geometry", "", "Mesh"], &[], &body);
        self.link(mesh, node);
        node
    }

    /// Begins a take, which the keys that follow go into. Returns its layer.
    fn take(&mut self, name: &str) -> usize {
        let take = self.add(["AnimationStack", name, ""], &[], "");
        let layer = self.add(["AnimationLayer", "", ""], &[], "");
        self.link(layer, take);
        *self.layer.insert(layer)
    }

    /// Keys a property of one number, or the X of a vector whose other parts are 0. Each key is seconds and a value.
    fn key(&mut self, owner: usize, property: &str, flags: u32, keys: &[(f64, f64)]) {
        let layer = self.layer.unwrap_or_else(|| self.take("take"));
        let part = format!("d|{}", if property.starts_with("Lcl") { "X" } else { property });
        let (_, first_value) = keys[0];
        let group = self.add(["AnimationCurveNode", property, ""], &[(&part, &first_value.to_string())], "");
        let array = |name: &str, numbers: Vec<f64>| {
            let words: Vec<String> = numbers.iter().map(f64::to_string).collect();
            format!("{name}: *{} {{\na: {}\n}}\n", words.len(), words.join(","))
        };
        let body = [
            array("KeyTime", keys.iter().map(|(seconds, _)| (seconds * TICKS_A_SECOND).round()).collect()),
            array("KeyValueFloat", keys.iter().map(|(_, value)| *value).collect()),
            array("KeyAttrFlags", vec![flags.into()]),
            array("KeyAttrDataFloat", vec![0.0; 4]),
            array("KeyAttrRefCount", vec![keys.len() as f64]),
        ];
        let curve = self.add(["AnimationCurve", "", ""], &[], &body.concat());
        self.link(group, layer);
        self.connect(group, owner, property);
        self.connect(curve, group, &part);
    }

    fn text(&self) -> String {
        let settings = [("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0)].map(|(name, axis)| {
            format!("P: \"{name}\", \"int\", \"\", \"\",{axis}\nP: \"{name}Sign\", \"int\", \"\", \"\",1\n")
        });
        let header = format!("FBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{}\"\n}}", self.creator);
        let settings = format!("GlobalSettings: {{\nProperties70: {{\n{}}}\n}}", settings.concat());
        let objects = self.objects.concat();
        let links = &self.links;
        format!(
            "; FBX 7.4.0 project file\n{header}\n{settings}\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n"
        )
    }

    /// What `show` is given at rest, and then at each of some seconds into the take. A task sees the last tick's pose.
    fn shows(&self, values: &str, seconds: &[f64]) -> Json {
        let later: String =
            seconds.iter().map(|it| format!("director.spawn(function() wait({it} + 1 / 120) look() end) ")).collect();
        let play = if seconds.is_empty() { "" } else { "model:play()" };
        let script = format!(
            "{HIT} local camera = model.cameras[1] local function look() show({values}) end look() {play} {later}"
        );
        measured(&[("a.fbx", self.text().as_bytes())], &script, 5.0)
    }

    fn project(&self, script: &str) -> Project {
        let project = Project::new(&format!("{HIT} local model = scene.model {{ file = 'a.fbx' }} {script}"));
        project.write("a.fbx", self.text());
        project
    }
}

/// `hit(x)` is 1 if the triangle at that x shows.
const HIT: &str =
    "local function hit(x) return scene.raycast({ x + 0.2, 0.2, 1 }, { x + 0.2, 0.2, -1 }) and 1 or 0 end";
const FORWARD: &str = "camera.world_rotation * vec3(0, 0, -1)";
const UP: &str = "camera.world_rotation * vec3(0, 1, 0)";
/// Blender scales its top nodes by this.
const HUNDREDFOLD: (&str, &str) = ("Lcl Scaling", "100,100,100");

#[test]
fn blenders_cameras_are_in_metres_and_its_lights_as_in_its_gltf() {
    let mut file = Fbx::blenders();
    let [camera, sun, spot] = ["camera", "sun", "spot"].map(|name| file.node(name, ROOT, &[HUNDREDFOLD]));
    file.camera(camera, &[("NearPlane", "10"), ("FarPlane", "20000")]);
    file.attribute(sun, "Light", &[("LightType", "1"), ("Intensity", "300")]);
    file.attribute(
        spot,
        "Light",
        &[("LightType", "2"), ("Intensity", "10000"), ("OuterAngle", "180"), ("InnerAngle", "90")],
    );
    near(&file.shows("camera.near, camera.far, model:find('sun').intensity", &[]), &[0.1, 200.0, 3.0 / PI], 1e-6);
    let spot = file.shows("model:find('spot').intensity, model:find('spot').angle, model:find('spot').softness", &[]);
    near(&spot, &[100.0 / (4.0 * PI) / (10.0 * PI), 179.99, 0.5], 1e-3);
}

#[test]
fn blenders_lens_spans_the_longer_side_and_its_orthographic_size_is_in_the_scenes_unit() {
    for (scale, unit) in [("100,100,100", 1.0), ("1,1,1", 0.01)] {
        let mut file = Fbx::blenders();
        let camera = file.node("camera", ROOT, &[("Lcl Scaling", scale)]);
        let upright = [("AspectWidth", "900"), ("AspectHeight", "1600"), ("GateFit", "2"), ("ApertureMode", "3")];
        let lens = [("FocalLength", "20.32"), ("OrthoZoom", "8"), ("FilmOffsetX", "0.16")];
        file.camera(camera, &[&upright[..], &lens].concat());
        near(&file.shows("camera.fov, camera.ortho_size, camera.shift[1]", &[]), &[90.0, 4.0 * unit, 0.1], 1e-4);
    }
}

#[test]
fn a_zoom_plays_in_every_aperture_mode() {
    let vertical = |horizontal: f64| 2.0 * ((horizontal / 2.0).to_radians().tan() * 0.9 / 1.6).atan().to_degrees();
    let of_length = |millimetres: f64| 2.0 * (0.9 * 25.4 / 2.0 / millimetres).atan().to_degrees();
    let cases = [
        ("0", "FieldOfViewY", [60.0, 40.0, 20.0]),
        ("0", "FieldOfViewX", [60.0, 40.0, 20.0].map(vertical)),
        ("1", "FieldOfView", [60.0, 40.0, 20.0].map(vertical)),
        ("2", "FieldOfView", [60.0, 40.0, 20.0]),
        ("3", "FocalLength", [60.0, 40.0, 20.0].map(of_length)),
    ];
    for (mode, property, angles) in cases {
        let mut file = Fbx::default();
        let node = file.node("camera", ROOT, &[]);
        let height = angles[0].to_string();
        let mut properties = vec![("ApertureMode", mode), (property, "60")];
        if property == "FieldOfViewX" {
            properties.push(("FieldOfViewY", &height));
        }
        let camera = file.camera(node, &properties);
        file.key(camera, property, STRAIGHT, &[(0.0, 60.0), (2.0, 20.0)]);
        near(&file.shows("camera.fov", &[1.0, 2.0]), &angles, 1e-3);
    }
}

#[test]
fn keyed_planes_and_an_orthographic_zoom_play_in_metres() {
    let mut file = Fbx::default();
    let node = file.node("camera", ROOT, &[]);
    let camera = file.camera(node, &[("CameraProjectionType", "1"), ("OrthoZoom", "10"), ("NearPlane", "10")]);
    file.key(camera, "OrthoZoom", STRAIGHT, &[(0.0, 10.0), (2.0, 30.0)]);
    file.key(camera, "NearPlane", STRAIGHT, &[(0.0, 10.0), (2.0, 50.0)]);
    near(&file.shows("camera.ortho_size, camera.near", &[1.0]), &[1.5, 0.1, 3.0, 0.3], 1e-4);
}

#[test]
fn a_camera_and_a_light_follow_a_moving_target_from_under_a_turned_parent() {
    let mut file = Fbx::default();
    let crane = file.node("crane", ROOT, &[("Lcl Translation", "0,0,400"), ("Lcl Rotation", "20,50,70")]);
    let [camera, lamp] = ["camera", "lamp"].map(|name| file.node(name, crane, &[]));
    let mark = file.node("mark", ROOT, &[]);
    file.camera(camera, &[]);
    file.attribute(lamp, "Light", &[("LightType", "2")]);
    file.connect(mark, camera, "LookAtProperty");
    file.connect(mark, lamp, "LookAtProperty");
    file.key(mark, "Lcl Translation", STRAIGHT, &[(0.0, 0.0), (2.0, 600.0)]);
    near(&file.shows(&format!("{FORWARD}, {UP}"), &[1.0]), &[0., 0., -1., 0., 1., 0., 0.6, 0., -0.8, 0., 1., 0.], 1e-4);
    near(
        &file.shows("model:find('lamp').world_rotation * vec3(0, 0, -1)", &[1.0]),
        &[0., 0., -1., 0.6, 0., -0.8],
        1e-4,
    );
}

#[test]
fn a_cameras_top_follows_its_up_target_its_up_vector_and_its_roll() {
    let aimed = |properties: Properties| {
        let mut file = Fbx::default();
        let node = file.node("camera", ROOT, &[("Lcl Translation", "0,0,400")]);
        let mark = file.node("mark", ROOT, &[]);
        let camera = file.camera(node, properties);
        file.connect(mark, node, "LookAtProperty");
        (file, node, camera)
    };
    let (file, ..) = aimed(&[("UpVector", "-1,0,0")]);
    near(&file.shows(UP, &[]), &[-1.0, 0.0, 0.0], 1e-6);
    let (mut file, node, _) = aimed(&[]);
    let top = file.node("top", ROOT, &[("Lcl Translation", "300,400,0")]);
    file.connect(top, node, "UpVectorProperty");
    near(&file.shows(UP, &[]), &[0.6, 0.8, 0.0], 1e-6);
    let (mut file, _, camera) = aimed(&[("Roll", "90")]);
    file.key(camera, "Roll", STRAIGHT, &[(0.0, 0.0), (2.0, 360.0)]);
    near(&file.shows(UP, &[1.0]), &[1.0, 0.0, 0.0, 0.0, -1.0, 0.0], 1e-4);
}

#[test]
fn a_hidden_parent_hides_the_children_that_inherit() {
    for (mut file, expected) in [(Fbx::default(), [0., 0., 1., 0., 1.]), (Fbx::blenders(), [0., 1., 1., 0., 1.])] {
        let parent = file.triangle("parent", ROOT, 0, &[("Visibility", "0")]);
        file.triangle("heir", parent, 1, &[]);
        file.triangle("free", parent, 2, &[("Visibility Inheritance", "0")]);
        let off = file.triangle("off", ROOT, 3, &[("Show", "0")]);
        file.triangle("on", off, 4, &[]);
        near(&file.shows("hit(0), hit(1), hit(2), hit(3), hit(4)", &[]), &expected, 0.0);
    }
}

/// A group with a triangle at 0 that is hidden from 1 s to 2 s, and a triangle at 1 whose keys never hide it.
fn blinking() -> Fbx {
    let mut file = Fbx::default();
    let group = file.node("group", ROOT, &[]);
    file.triangle("blinks", group, 0, &[]);
    let stays = file.triangle("stays", ROOT, 1, &[]);
    file.key(group, "Visibility", HELD, &[(0.0, 1.0), (1.0, 0.0), (2.0, 1.0), (3.0, 1.0)]);
    file.key(stays, "Visibility", HELD, &[(0.0, 1.0), (3.0, 1.0)]);
    file
}

#[test]
fn keyed_visibility_plays_also_on_a_parent_alone() {
    let mut file = blinking();
    near(&file.shows("hit(0)", &[0.98, 1.0, 1.98, 2.0]), &[1.0, 1.0, 0.0, 0.0, 1.0], 0.0);
    let parent = file.triangle("parent", ROOT, 2, &[]);
    file.triangle("heir", parent, 3, &[]);
    file.triangle("free", parent, 4, &[("Visibility Inheritance", "0")]);
    file.key(parent, "Visibility", HELD, &[(0.0, 1.0), (1.0, 0.0)]);
    near(&file.shows("hit(2), hit(3), hit(4)", &[1.5]), &[1.0, 1.0, 1.0, 0.0, 0.0, 1.0], 0.0);
}

#[test]
fn a_clip_leaves_alone_what_it_never_hides_and_a_masked_one_hides_only_while_it_plays() {
    let project = blinking().project(
        "model:find('stays').visible = false
        local clip = model:play(1, { mask = 'group' })
        director.spawn(function() wait(1.2) print(hit(0), hit(1)) clip:cancel() wait(0.6) print(hit(0)) end)",
    );
    assert_eq!(project.printed(2.0), ["0\t0", "1"]);
}

#[test]
fn keyed_visibility_is_the_same_after_a_seek_a_save_and_an_export() {
    let project = blinking().project(
        "local lamp = scene.empty { name = 'lamp' } scene.camera {}
        director.on('update', function() lamp.position = { hit(0), 0, 0 } end)
        director.sequence('s', function() wait(model:play()) end) director.play('s')",
    );
    let shows = |director: &Director| director.node("lamp").unwrap().position[0];
    let mut director = Director::load(project.path("main.lua"), Settings::default()).unwrap();
    director.advance(2.5).unwrap();
    for (seconds, expected) in [(1.5, 0.0), (0.5, 1.0), (2.25, 1.0), (1.25, 0.0)] {
        director.seek(seconds).unwrap();
        assert_eq!(shows(&director), expected, "at {seconds} s");
    }
    project.write("main.lua", project.read("main.lua").replace("scene.camera {}", "scene.camera { fov = 20 }"));
    director.reload().unwrap();
    assert_eq!(shows(&director), 0.0);
    director.advance(1.0).unwrap();
    assert_eq!(shows(&director), 1.0);

    project.succeeds("export main.lua --scene -o scene.glb");
    let script = "model:play() director.spawn(function() wait(0.5) for _ = 1, 3 do
        show(model:find('group').scale.x) wait(1) end end)";
    let scene = std::fs::read(project.path("scene.glb")).unwrap();
    near(&measured(&[("scene.glb", &scene)], script, 3.0), &[1.0, 0.0, 1.0], 0.0);
}

#[test]
fn what_is_on_a_hidden_layer_is_hidden() {
    let mut file = Fbx::default();
    let layer = file.add(["CollectionExclusive", "proxies", "DisplayLayer"], &[("Show", "0")], "");
    let proxy = file.triangle("proxy", ROOT, 0, &[]);
    file.triangle("other", ROOT, 1, &[]);
    file.link(proxy, layer);
    near(&file.shows("hit(0), hit(1)", &[]), &[0.0, 1.0], 0.0);
}

#[test]
fn a_morph_plays_whose_keys_are_on_its_mesh() {
    let mut file = Fbx::default();
    // A triangle's mesh is the object after its node.
    let mesh = file.triangle("face", ROOT, 0, &[]) + 1;
    let deformer = file.add(["Deformer", "", "BlendShape"], &[], "");
    let morph = file.add(["Deformer", "smile", "BlendShapeChannel"], &[], "");
    file.link(deformer, mesh);
    file.link(morph, deformer);
    file.key(mesh, "smile", STRAIGHT, &[(0.0, 0.0), (2.0, 100.0)]);
    near(&file.shows("model.morphs[1]", &[1.0]), &[0.0, 0.5], 1e-6);
}

#[test]
fn only_the_finest_level_of_detail_shows() {
    let mut file = Fbx::default();
    let group = file.node("tree", ROOT, &[]);
    file.attribute(group, "LodGroup", &[]);
    file.triangle("fine", group, 0, &[]);
    file.triangle("coarse", group, 1, &[]);
    let expected = ["1\t0", "note: a.fbx: of the levels of detail of 'tree' only the finest is drawn"];
    assert_eq!(file.project("print(hit(0), hit(1))").printed(0.0), expected);
}

#[test]
fn what_is_not_played_is_named() {
    let mut file = Fbx::default();
    let [lamp, door, turret] = ["lamp", "door", "turret"].map(|name| file.node(name, ROOT, &[]));
    let light = file.attribute(lamp, "Light", &[("Intensity", "100"), ("OuterAngle", "40")]);
    file.key(light, "Intensity", STRAIGHT, &[(0.0, 100.0), (1.0, 0.0)]);
    file.key(light, "OuterAngle", STRAIGHT, &[(0.0, 40.0), (1.0, 40.0)]);
    let constraint = file.add(["Constraint", "hinge", "Parent-Child"], &[], "Type: \"Parent-Child\"\n");
    file.connect(door, constraint, "Constrained object (Child)");
    file.connect(door, turret, "LookAtProperty");
    let expected = json!([
        "note: a.fbx: its animation of Intensity of 'lamp' is not played",
        "note: a.fbx: the constraint on 'door', 'turret' is not played; export with the animation baked",
    ]);
    assert_eq!(json!(file.project("").printed(0.0)), expected);
}

#[test]
fn of_the_actions_that_blender_tries_on_each_object_its_own_plays() {
    for [slide, rise] in [["CartAction", "LiftAction"], ["slide", "rise"]] {
        let mut file = Fbx::blenders();
        let cart = file.node("Cart", ROOT, &[("Lcl Translation", "100,0,0")]);
        let lift = file.node("Lift", ROOT, &[("Lcl Translation", "900,0,0")]);
        let lens = file.camera(cart, &[("ApertureMode", "2"), ("FieldOfView", "20")]);
        for (name, node) in [("Cart", cart), ("Lift", lift)] {
            for (action, keys) in [(slide, [(0.0, 100.0), (2.0, 300.0)]), (rise, [(0.0, 900.0), (2.0, 700.0)])] {
                file.take(&format!("{name}|{action}"));
                file.key(node, "Lcl Translation", STRAIGHT, &keys);
                let end = if node == cart { (2.0, 60.0) } else { (0.5, 30.0) };
                file.key(lens, "FieldOfView", STRAIGHT, &[(0.0, 20.0), end]);
            }
        }
        let shown =
            file.shows("model:find('Cart').world_position.x, model:find('Lift').world_position.x, camera.fov", &[1.0]);
        near(&shown, &[1.0, 9.0, 20.0, 2.0, 8.0, 40.0], 1e-3);
    }
}
