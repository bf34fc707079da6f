//! Records the whole scene frame by frame, and at the end has it written.

use std::collections::BTreeMap;

use glam::UVec2;

use super::baked_node::{BakedNode, SceneFrame};
use super::blender::{self, Background};
use super::changes::SceneChanges;
use super::writer::SceneWriter;
use crate::authoring::export::camera_bake::CameraBake;
use crate::authoring::export::losses::Losses;
use crate::authoring::shot_list::ShotList;
use crate::engine::error::Result;
use crate::engine::scene::{Body, Node, Scene, Sky};
use crate::engine::screen::{Clear, Frame};
use crate::engine::value::NodeId;

#[derive(Default)]
pub struct SceneBake {
    nodes: BTreeMap<NodeId, BakedNode>,
    changes: SceneChanges,
    frame_count: u32,
    /// As the first frame has it.
    background: Background,
    has_light: bool,
}

pub struct SceneFiles {
    pub glb: Vec<u8>,
    pub blender_script: String,
}

impl SceneBake {
    /// Records a frame that `camera` has just been given. What the scene cannot hold is added to the camera's notes.
    pub fn add(&mut self, frame: &Frame, seconds: f64, camera: &mut CameraBake) {
        let scene = frame.scene;
        if self.frame_count == 0 {
            let canvas = frame.main().map(|main| &main.canvas);
            let color = canvas.filter(|canvas| canvas.clear == Clear::Color).map(|canvas| canvas.color);
            self.background = Background { environment: scene.environment.clone(), color };
        }
        self.record_losses(frame, seconds, &mut camera.losses);

        let scene_frame = SceneFrame::new(frame, self.frame_count, seconds);
        for id in self.changes.next_frame(scene, scene_frame.layers) {
            let Some(node) = scene.get(id) else {
                if let Some(baked) = self.nodes.get_mut(&id) {
                    baked.add_absence(self.frame_count);
                }
                continue;
            };
            self.has_light |= node.light().is_some();
            if is_exported(scene, id, node) {
                let baked = self.nodes.entry(id).or_insert_with(|| BakedNode::new(scene, node));
                baked.add_frame(&scene_frame, id, &mut camera.losses);
            }
        }
        self.frame_count += 1;
    }

    fn record_losses(&self, frame: &Frame, seconds: f64, losses: &mut Losses) {
        let environment = &frame.scene.environment;
        let first = &self.background.environment;
        if environment.fog.is_some() {
            losses.record(seconds, "fog");
        }
        if !matches!(environment.sky, Sky::Gradient { .. }) {
            losses.record(seconds, "a picture as its sky; Blender gets three of its colours");
        }
        if first.sky.value() != environment.sky.value() || first.ambient != environment.ambient {
            losses.record(seconds, "a change of sky or of ambient light");
        }
        if frame.views.len() > 1 {
            losses.record(seconds, "any view but the main one");
        }
    }

    /// `size` is the picture's, in pixels. `glb_name` is the name by which the script finds the .glb beside it.
    pub fn files(&self, camera: &CameraBake, list: &ShotList, size: UVec2, glb_name: &str) -> Result<SceneFiles> {
        let mut writer = SceneWriter::new(&self.nodes, camera.rate);
        writer.add_nodes()?;
        if !self.has_light {
            writer.add_daylight();
        }
        writer.add_cameras(list, &camera.keys);
        let blender_script = blender::script(list, size, glb_name, &self.background, &writer.for_blender);
        Ok(SceneFiles { glb: writer.finish(&list.title)?, blender_script })
    }
}

/// Every part of a model is exported. Of the script's own nodes, those that only help to place cameras are not.
fn is_exported(scene: &Scene, id: NodeId, node: &Node) -> bool {
    if node.part.is_some() {
        return true;
    }
    !matches!(node.body, Body::Camera(_) | Body::Path(_)) && !node.stands_for_eyes && !scene.is_waypoint(id)
}
