//! Making, resetting and destroying nodes, rig stages and textures.

use glam::{DVec3, UVec2};

use super::{News, Texture, World};
use crate::assets::{Lamp, RotationOrder};
use crate::error::{Error, Result, ensure, invalid};
use crate::limits;
use crate::math::rotation;
use crate::rig::{self, Framing, Options, Shot, Stage};
use crate::scene::{Body, Camera, ChanPlayer, Node, PathBody, PathSource, Shape, ShapeKind};
use crate::value::{Kind, NodeId, Object, Range, StageId, Text, TextureId, Value};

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
            "model" => {
                let file = file.ok_or_else(|| invalid!("a model needs a file"))?;
                self.scene.add_model(name, file.clone(), self.assets.model(&file)?)?
            }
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

    /// A camera that keeps a framing.
    pub fn add_shot(&mut self, framing: Framing, options: &Value) -> Result<NodeId> {
        options.fields()?;
        let needed: &[&str] = match framing {
            Framing::Single | Framing::Group => &["on"],
            Framing::Two => &["left", "right"],
            Framing::OverShoulder => &["on", "from"],
        };
        let mut shot = Shot::new(framing);
        shot.size = options.option("size")?.unwrap_or(shot.size);
        let mut camera =
            Camera { source: self.caller.source.clone(), picks_near: true, picks_far: true, ..Camera::default() };
        camera.lens.zoom = crate::camera::Zoom::FocalLength(shot.size.focal_length());
        let name = self.name_for("camera", options)?;
        camera.shot = Some(self.push_stage(Stage::new(Options::Shot(shot)))?);
        let id = self.scene.add(Node::new(name, Body::Camera(Box::new(camera))))?;
        let checked = self.check_options(Object::Node(id), options).and_then(|()| {
            let missing = needed.iter().find(|name| options.field(name).is_nil());
            missing.map_or(Ok(()), |name| Err(invalid!("this shot needs `{name}`")))
        });
        checked.inspect_err(|_| self.destroy(id))?;
        self.finish_node(id, options)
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
            self.stages.settle(shot.0);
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
        Ok(Camera { player: player.transpose()?, source: self.caller.source.clone(), ..Camera::default() })
    }

    pub fn destroy(&mut self, id: NodeId) {
        for (id, node) in self.scene.destroy(id) {
            self.drop_actions_of(id);
            if let Some(shot) = node.camera().and_then(|camera| camera.shot) {
                self.stages.remove(shot.0);
            }
        }
    }

    pub fn teleport(&mut self, id: NodeId, position: DVec3) {
        self.scene.set_position(id, position);
        self.scene.mark_jump(id);
    }

    /// Puts a node back as the top level left it, with its model's parts, its rig and its actions.
    pub fn reset(&mut self, id: NodeId) {
        let parts = self.scene[id].model().map(|model| model.parts.clone()).unwrap_or_default();
        for id in std::iter::once(id).chain(parts.iter().copied()) {
            self.scene.reset(id);
            let stages: Vec<StageId> = self.scene.camera(id).into_iter().flat_map(Camera::stages).collect();
            for stage in stages {
                if let (Some(initial), Some(now)) =
                    (self.stages.initial(stage.0).cloned(), self.stages.get_mut(stage.0))
                {
                    *now = Stage { owner: Some(id), ..initial };
                    self.news.extend([News::Reset(stage), News::Options(stage)]);
                }
            }
        }
        self.restart_actions_of(id);
    }

    /// The words that follow `rigs.` for the stages written in Rust.
    pub const STAGE_KINDS: [&str; 10] =
        ["follow", "arm", "track", "compose", "group", "avoid", "confine", "dolly_zoom", "mix", "handheld"];

    pub fn add_native_stage(&mut self, kind: &str, options: &Value) -> Result<StageId> {
        let (made, needed): (_, &[&str]) = match kind {
            "follow" => (Options::Follow(Default::default()), &["target"]),
            "arm" => (Options::Arm(Default::default()), &[]),
            "track" => (Options::Track(Default::default()), &["path", "target"]),
            "compose" => (Options::Compose(Default::default()), &["target"]),
            "group" => (Options::Group(Default::default()), &["targets"]),
            "avoid" => (Options::Avoid(Default::default()), &[]),
            "confine" => (Options::Confine(Default::default()), &[]),
            "dolly_zoom" => (Options::DollyZoom(rig::DollyZoom { height: 2.0 }), &["target"]),
            "mix" => (Options::Mix(Default::default()), &["cameras"]),
            "handheld" => (Options::Handheld(Default::default()), &[]),
            other => return Err(Error::unknown("stage", other, Self::STAGE_KINDS)),
        };
        let id = self.add_stage(made, options)?;
        if let Some(Options::Confine(rig::Confine { min: Some(min), max: Some(max) })) =
            self.stage(id).map(|it| &it.options)
        {
            ensure!(min.cmple(*max).all(), "min cannot be above max");
        }
        match needed.iter().find(|name| options.field(name).is_nil()) {
            Some(name) => Err(invalid!("it needs `{name}`")),
            None => Ok(id),
        }
    }

    pub fn add_stage(&mut self, made: Options, options: &Value) -> Result<StageId> {
        let id = self.push_stage(Stage::new(made))?;
        self.configure(Object::Stage(id), options).inspect_err(|_| drop(self.stages.remove(id.0)))?;
        self.stages.settle(id.0);
        Ok(id)
    }

    pub(super) fn push_stage(&mut self, stage: Stage) -> Result<StageId> {
        ensure!(self.stages.alive() < limits::STAGES, "over the limit of {} rig stages", limits::STAGES);
        Ok(StageId(self.stages.push(stage)))
    }

    pub fn add_texture(&mut self, options: &Value) -> Result<TextureId> {
        const SIDE: Kind = Kind::Integer(Range::new(1.0, limits::PICTURE_SIDE as f64, "pixels, from 1 to 8192"));
        options.only(&["name", "size"])?;
        let sides = match options.field("size") {
            Value::Nil => Ok([512; 2]),
            list @ Value::List(_) => Kind::List(&SIDE).coerce(list).and_then(|sides| sides.to::<[i64; 2]>()),
            side => SIDE.coerce(side).and_then(|side| side.to()).map(|side| [side; 2]),
        };
        let size = UVec2::from_array(sides.map_err(|error| error.within("size"))?.map(|side| side as u32));
        let pixels: u64 = self.textures.iter().map(|t| t.size).chain([size]).map(|s| u64::from(s.x * s.y)).sum();
        ensure!(self.textures.len() < limits::TEXTURES, "over the limit of {} textures", limits::TEXTURES);
        ensure!(
            pixels <= limits::TEXTURE_PIXELS,
            "textures are over the limit of {} pixels in all",
            limits::TEXTURE_PIXELS
        );
        let name = self.name_for("texture", options)?;
        self.textures.push(Texture { name, size });
        Ok(TextureId(self.textures.len() as u32 - 1))
    }
}
