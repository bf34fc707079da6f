//! Makes, resets and destroys nodes, and makes textures.

use glam::{DQuat, DVec3};

use super::World;
use crate::engine::assets::{Lamp, LightKind, RotationOrder};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::lens::Zoom;
use crate::engine::math::rotation;
use crate::engine::messages::HostMessage;
use crate::engine::rig::Stage;
use crate::engine::scene::{Body, Camera, ChanPlayer, ModelBody, ModelSource, Node, PathBody, PathSource, Scene};
use crate::engine::scene::{Shape, ShapeKind};
use crate::engine::screen::parse_texture_size;
use crate::engine::shots::{Framing, ShotStage};
use crate::engine::value::{Kind, NodeId, Object, Plain, StageId, Text, TextureId, Value};

/// A new light shines down and at a slant, so that the sides of a box are each lit differently.
const DEFAULT_LIGHT_DIRECTION: DVec3 = DVec3::new(-0.4, -1.0, -0.5);
/// Outside these intensities, a model's lights were most likely exported in other units.
const BRIGHTEST_SANE_LIGHT: f64 = 20.0;
const DARKEST_SANE_LIGHT: f64 = 0.01;
/// A lamp is too bright only if it still is at this distance. It is too dark only if it is so even from 1 m.
const FAR_FROM_LAMP_METRES: f64 = 10.0;

impl World {
    /// The names of the constructors in `scene`.
    pub fn node_kinds() -> impl Iterator<Item = &'static str> {
        ShapeKind::NAMES.iter().copied().chain(["empty", "model", "light", "path", "camera"])
    }

    /// `kind` is one of [`World::node_kinds`].
    pub fn add_node(&mut self, kind: &'static str, options: &Value) -> Result<NodeId> {
        // This refuses options that are no table.
        options.fields()?;
        let name = self.name_for(kind, options)?;
        let file: Option<Text> = options.option("file")?;
        let id = if kind == "model" {
            self.add_model(name, file.ok_or_else(|| invalid!("a model needs a file"))?, options)?
        } else {
            let body = self.new_body(kind, file, options)?;
            self.scene.add(Node::new(name, body))?
        };
        if kind == "light" {
            self.scene.set_rotation(id, rotation::look(DEFAULT_LIGHT_DIRECTION, DVec3::Y, DQuat::IDENTITY));
        }
        self.finish_node(id, options)
    }

    fn new_body(&self, kind: &str, file: Option<Text>, options: &Value) -> Result<Body> {
        Ok(match kind {
            "empty" => Body::Empty,
            "light" => Body::Light(Box::<Lamp>::default()),
            "path" => Body::Path(Box::new(PathBody::new(self.path_source(file, options)?))),
            "camera" => {
                let player = file.map(|file| self.chan_player(file, options)).transpose()?;
                Body::Camera(Box::new(Camera { player, source: self.clock.caller.source.clone(), ..Camera::default() }))
            }
            shape => Body::Shape(Box::new(Shape::new(ShapeKind::named(shape)?))),
        })
    }

    /// A path with no file starts empty. Its `points` or its `root` are set with its other options.
    fn path_source(&self, file: Option<Text>, options: &Value) -> Result<PathSource> {
        let sources = ["points", "root", "file"].iter().filter(|name| !options.field(name).is_nil()).count();
        // With no source, another option may be a source misspelt. The check of the options gives a better error then.
        let may_be_misspelt = sources == 0 && !options.fields()?.is_empty();
        ensure!(sources == 1 || may_be_misspelt, "a path takes one of points, root and file");
        match file {
            Some(file) => PathSource::from_model(file.clone(), &*self.assets.model(&file)?, options.option("object")?),
            None => Ok(PathSource::Points([].into())),
        }
    }

    fn chan_player(&self, file: Text, options: &Value) -> Result<ChanPlayer> {
        let order: Option<RotationOrder> = options.option("rotation_order")?;
        let chan = self.assets.chan(&file)?;
        let Some(order) = order else {
            return Err(invalid!("a .chan file does not record its rotation_order; give \"xyz\" or \"zxy\""));
        };
        Ok(ChanPlayer { file, chan, order })
    }

    fn add_model(&mut self, name: Text, file: Text, options: &Value) -> Result<NodeId> {
        let clip_files = parse_clip_files(options.field("clip_files")).map_err(|error| error.within("clip_files"))?;
        let light_scale = options.option_of("light_scale", Kind::NOT_NEGATIVE)?;
        let id =
            self.scene.add_model(name, ModelSource { file: file.clone(), clip_files, light_scale }, &self.assets)?;

        let Some(body) = self.scene[id].model() else { return Ok(id) };
        for note in &body.asset.notes {
            self.messages.note(format!("{file}: {note}"));
        }
        if light_scale.is_none()
            && let Some(fault) = fault_of_lights(&self.scene, body)
        {
            let scale = body.light_scale().value();
            self.messages
                .note(format!("{file}: its lights come out absurdly {fault}; set light_scale, which is now {scale}"));
        }
        Ok(id)
    }

    /// Adds a camera that keeps a framing.
    pub fn add_shot(&mut self, framing: Framing, options: &Value) -> Result<NodeId> {
        let mut fields = options.fields()?.to_vec();
        let mut stage = ShotStage::new(framing);
        stage.size = options.option("size")?.unwrap_or(stage.size);
        let mut camera =
            Camera { source: self.clock.caller.source.clone(), picks_near: true, picks_far: true, ..Camera::default() };
        camera.lens.zoom = Zoom::FocalLength(stage.size.focal_length());
        let name = self.name_for("camera", options)?;
        let shot = self.cameras.push_stage(Stage::native(stage))?;
        camera.shot = Some(shot);
        let id = self.scene.add(Node::new(name, Body::Camera(Box::new(camera))))?;
        self.check_shot_options(id, shot, options).inspect_err(|_| self.destroy(id))?;

        // The setter turns a size's name into a number that suits the actor, so the default must go through it too.
        if options.field("size").is_nil() && self.has_property(Object::Node(id), "size") {
            fields.push(("size".into(), Value::Text("medium".into())));
        }
        self.finish_node(id, &Value::Record(fields))
    }

    fn check_shot_options(&self, camera: NodeId, shot: StageId, options: &Value) -> Result<()> {
        self.check_options(Object::Node(camera), options)?;
        match self.cameras.missing_option(shot, options) {
            Some(name) => Err(invalid!("this shot needs `{name}`")),
            None => Ok(()),
        }
    }

    /// Applies a new node's options, and makes the result what `reset` goes back to. If one is wrong, the node goes.
    fn finish_node(&mut self, id: NodeId, options: &Value) -> Result<NodeId> {
        let parts = self.scene[id].model().map(|model| model.parts.clone()).unwrap_or_default();
        for &node in [id].iter().chain(parts.iter()) {
            if self.scene.camera(node).is_some() {
                self.cameras.awake.note_read(node, self.scene.epoch());
            }
        }
        self.configure_node(id, options).inspect_err(|_| self.destroy(id))?;
        self.scene.node_mut(id).aim.trail = None;
        self.scene.record_initial(id);
        if let Some(shot) = self.scene.camera(id).and_then(|camera| camera.shot) {
            self.cameras.record_initial_stage(shot);
        }
        Ok(id)
    }

    fn configure_node(&mut self, id: NodeId, options: &Value) -> Result<()> {
        self.configure(Object::Node(id), options)?;
        // A root may be given its waypoints later. Any other path must be whole already.
        if self.scene[id].path().is_some_and(|path| !matches!(path.source, PathSource::Root(_))) {
            self.scene.usable_curve(id)?;
        }
        self.place_new_camera(id)
    }

    /// Destroys a node and all below it, with their actions and their shots.
    pub fn destroy(&mut self, id: NodeId) {
        self.wake_cameras_on(id);
        for (destroyed, node) in self.scene.destroy(id) {
            self.actions.discard_actions_of(destroyed);
            self.cameras.avoid_log.forget(destroyed);
            self.cameras.awake.forget(destroyed);
            if let Some(shot) = node.camera().and_then(|camera| camera.shot) {
                self.cameras.remove_stage(shot);
            }
        }
    }

    pub fn teleport(&mut self, id: NodeId, position: DVec3) {
        self.wake(id);
        self.scene.set_position(id, position);
        self.scene.mark_teleport(id);
    }

    /// Puts a node back as the top level left it, with its model's parts, its rig and its actions.
    pub fn reset(&mut self, id: NodeId) {
        let parts = self.scene[id].model().map(|model| model.parts.clone()).unwrap_or_default();
        for node in std::iter::once(id).chain(parts.iter().copied()) {
            self.wake(node);
            self.scene.reset(node);
            self.cameras.avoid_log.forget(node);
            self.acting.reset(&self.scene, node);
            let Some(camera) = self.scene.camera(node) else { continue };
            for stage in camera.stages() {
                self.cameras.reset_stage(stage, node);
                self.messages.for_host.push(HostMessage::Reset(stage));
                self.messages.for_host.push(HostMessage::Options(stage));
            }
        }
        self.actions.restart_actions_of(id, self.clock.caller.moment);
    }

    pub fn add_texture(&mut self, options: &Value) -> Result<TextureId> {
        options.check_option_names(&["name", "size"])?;
        let size = parse_texture_size(options.field("size")).map_err(|error| error.within("size"))?;
        let name = self.name_for("texture", options)?;
        self.screen.add_texture(name, size)
    }

    /// The `name` option, or else the next name for an unnamed thing of its kind.
    pub fn name_for(&mut self, kind: &'static str, options: &Value) -> Result<Text> {
        Ok(options.option("name")?.unwrap_or_else(|| self.scene.next_name(kind)))
    }
}

/// Each clip's name, and the file that it comes from.
fn parse_clip_files(table: &Value) -> Result<Vec<(Text, Text)>> {
    let mut files = Vec::new();
    for (name, file) in table.fields()? {
        files.push((name.clone(), file.to().map_err(|error| error.within(name))?));
    }
    Ok(files)
}

/// "bright" or "dark", if a model's lights are absurdly so.
fn fault_of_lights(scene: &Scene, model: &ModelBody) -> Option<&'static str> {
    let mut brightest_from_far = 0.0_f64;
    let mut brightest_from_near = 0.0_f64;
    for lamp in model.parts.iter().filter_map(|part| scene[*part].light()) {
        let mut near = lamp.intensity;
        let mut far = lamp.intensity;
        if lamp.kind != LightKind::Sun {
            near *= Lamp::FALLOFF_SCALE;
            far = near / (FAR_FROM_LAMP_METRES * FAR_FROM_LAMP_METRES);
        }
        brightest_from_far = brightest_from_far.max(far);
        brightest_from_near = brightest_from_near.max(near);
    }
    if brightest_from_far > BRIGHTEST_SANE_LIGHT {
        Some("bright")
    } else if 0.0 < brightest_from_near && brightest_from_near < DARKEST_SANE_LIGHT {
        Some("dark")
    } else {
        None
    }
}
