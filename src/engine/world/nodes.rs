//! Making, resetting and destroying nodes, and making textures.

use glam::DVec3;

use super::World;
use crate::engine::assets::{Lamp, LightKind, RotationOrder};
use crate::engine::error::{Error, Result, ensure, invalid};
use crate::engine::mail::News;
use crate::engine::math::rotation;
use crate::engine::rig::{Framing, ShotStage, Stage};
use crate::engine::scene::{Body, Camera, ChanPlayer, Node, PathBody, PathSource, Recipe, Shape, ShapeKind};
use crate::engine::screen::Screen;
use crate::engine::value::{Kind, NodeId, Object, Plain, Text, TextureId, Value};

impl World {
    /// The words that follow `scene.`.
    pub fn node_kinds() -> impl Iterator<Item = &'static str> {
        ShapeKind::NAMES.iter().copied().chain(["empty", "model", "light", "path", "camera"])
    }

    pub fn add_node(&mut self, kind: &'static str, options: &Value) -> Result<NodeId> {
        options.fields()?;
        let name = self.name_for(kind, options)?;
        let file: Option<Text> = options.option("file")?;
        let id = match kind {
            "model" => self.add_model(name, file.ok_or_else(|| invalid!("a model needs a file"))?, options)?,
            _ => {
                let body = match kind {
                    "empty" => Body::Empty,
                    "light" => Body::Light(Box::<Lamp>::default()),
                    "path" => Body::Path(Box::new(PathBody::new(self.path_source(file, options)?))),
                    "camera" => Body::Camera(Box::new(self.camera_body(file, options)?)),
                    shape => Body::Shape(Box::new(Shape::new(ShapeKind::named(shape)?))),
                };
                self.scene.add(Node::new(name, body))?
            }
        };
        if kind == "light" {
            self.scene.set_rotation(id, rotation::look(DVec3::new(-0.4, -1.0, -0.5), DVec3::Y, Default::default()));
        }
        self.finish_node(id, options)
    }

    fn add_model(&mut self, name: Text, file: Text, options: &Value) -> Result<NodeId> {
        let named = |(name, file): &(Text, Value)| Ok((name.clone(), file.to().map_err(|error| error.within(name))?));
        let clip_files = options.field("clip_files").fields().and_then(|files| files.iter().map(named).collect());
        let clip_files = clip_files.map_err(|error| error.within("clip_files"))?;
        let light_scale = options.option_of("light_scale", Kind::NOT_NEGATIVE)?;
        let id = self.scene.add_model(name, Recipe { file: file.clone(), clip_files, light_scale }, &self.assets)?;

        let Some(body) = self.scene[id].model() else { return Ok(id) };
        let lamps = body.parts.iter().filter_map(|part| self.scene[*part].light());
        // A lamp is judged by what it gives 10 m away if it may be too bright, and close by if it may be too dark.
        let (most, least) = lamps.fold((0.0, 0.0), |(far, near): (f64, f64), lamp| match lamp.kind {
            LightKind::Sun => (far.max(lamp.intensity), near.max(lamp.intensity)),
            _ => (far.max(lamp.intensity * Lamp::REACH / 100.0), near.max(lamp.intensity * Lamp::REACH)),
        });
        let way = (most > 20.0).then_some("bright").or((0.0 < least && least < 0.01).then_some("dark"));
        let advice = |way| {
            format!("its lights come out absurdly {way}; set light_scale, which is now {}", body.light_scale().value())
        };
        for note in body.asset.notes.iter().cloned().chain(way.filter(|_| light_scale.is_none()).map(advice)) {
            self.mail.note(format!("{file}: {note}"));
        }
        Ok(id)
    }

    /// A camera that keeps a framing.
    pub fn add_shot(&mut self, framing: Framing, options: &Value) -> Result<NodeId> {
        options.fields()?;
        let mut shot = ShotStage::new(framing);
        shot.size = options.option("size")?.unwrap_or(shot.size);
        let mut camera =
            Camera { source: self.clock.caller.source.clone(), picks_near: true, picks_far: true, ..Camera::default() };
        camera.lens.zoom = crate::engine::lens::Zoom::FocalLength(shot.size.focal_length());
        let name = self.name_for("camera", options)?;
        let shot = *camera.shot.insert(self.cameras.push_stage(Stage::native(shot))?);
        let id = self.scene.add(Node::new(name, Body::Camera(Box::new(camera))))?;
        let checked = self.check_options(Object::Node(id), options).and_then(|()| {
            let missing = self.cameras.missing_option(shot, options);
            missing.map_or(Ok(()), |name| Err(invalid!("this shot needs `{name}`")))
        });
        checked.inspect_err(|_| self.destroy(id))?;
        // A size's name is turned into a number for its actor, and the default is a name too.
        let has_default = options.field("size").is_nil() && self.has_property(Object::Node(id), "size");
        let default = has_default.then(|| ("size".into(), Value::Text("medium".into())));
        self.finish_node(id, &Value::Record(options.fields()?.iter().cloned().chain(default).collect()))
    }

    /// Applies a new node's options. If one is wrong, the node was never there.
    fn finish_node(&mut self, id: NodeId, options: &Value) -> Result<NodeId> {
        let made = self.configure(Object::Node(id), options).and_then(|()| {
            if self.scene[id].path().is_some_and(|path| !matches!(path.source, PathSource::Root(_))) {
                self.scene.usable_curve(id)?;
            }
            self.place_new_camera(id)
        });
        made.inspect_err(|_| self.destroy(id))?;
        self.scene.edit(id).aim.trail = None;
        self.scene.settle(id);
        if let Some(shot) = self.scene.camera(id).and_then(|camera| camera.shot) {
            self.cameras.settle_stage(shot);
        }
        Ok(id)
    }

    fn path_source(&self, file: Option<Text>, options: &Value) -> Result<PathSource> {
        let given = ["points", "root", "file"].iter().filter(|name| !options.field(name).is_nil()).count();
        let strays = options.fields()?.len() - given;
        // With other options and no source, one of them may be a source misspelt, which is said later.
        ensure!(given == 1 || (given == 0 && strays > 0), "a path takes one of points, root and file");
        match file {
            Some(file) => PathSource::from_model(file.clone(), &*self.assets.model(&file)?, options.option("object")?),
            None => Ok(PathSource::Points([].into())),
        }
    }

    fn camera_body(&self, file: Option<Text>, options: &Value) -> Result<Camera> {
        let player = file.map(|file| {
            let order: Option<RotationOrder> = options.option("rotation_order")?;
            let chan = self.assets.chan(&file)?;
            let unsaid = || invalid!("a .chan file does not record its rotation_order; give \"xyz\" or \"zxy\"");
            Ok::<_, Error>(ChanPlayer { file, chan, order: order.ok_or_else(unsaid)? })
        });
        Ok(Camera { player: player.transpose()?, source: self.clock.caller.source.clone(), ..Camera::default() })
    }

    pub fn destroy(&mut self, id: NodeId) {
        for (id, node) in self.scene.destroy(id) {
            self.actions.drop_actions_of(id);
            if let Some(shot) = node.camera().and_then(|camera| camera.shot) {
                self.cameras.remove_stage(shot);
            }
        }
    }

    pub fn teleport(&mut self, id: NodeId, position: DVec3) {
        self.scene.set_position(id, position);
        self.scene.mark_teleport(id);
    }

    /// Puts a node back as the top level left it, with its model's parts, its rig and its actions.
    pub fn reset(&mut self, id: NodeId) {
        let parts = self.scene[id].model().map(|model| model.parts.clone()).unwrap_or_default();
        for id in std::iter::once(id).chain(parts.iter().copied()) {
            self.scene.reset(id);
            self.acting.forget(&self.scene, id);
            for stage in self.scene.camera(id).into_iter().flat_map(Camera::stages) {
                self.cameras.reset_stage(stage, id);
                self.mail.news.extend([News::Reset(stage), News::Options(stage)]);
            }
        }
        self.actions.restart_actions_of(id, self.clock.caller.clock);
    }

    pub fn add_texture(&mut self, options: &Value) -> Result<TextureId> {
        options.only(&["name", "size"])?;
        let size = Screen::texture_size(options.field("size"))?;
        let name = self.name_for("texture", options)?;
        self.screen.add_texture(name, size)
    }

    /// The `name` option, or else the next name for an unnamed thing of its kind.
    pub fn name_for(&mut self, kind: &'static str, options: &Value) -> Result<Text> {
        Ok(options.option("name")?.unwrap_or_else(|| self.scene.next_name(kind)))
    }
}
