//! A frame as one line of JSON.

use glam::DVec3;
use serde::Serialize;

use crate::director::{Frame, FrameView};
use crate::error::Result;

#[derive(Serialize)]
pub struct Line<'a> {
    frame: u64,
    time: f64,
    reloads: u64,
    sequence: Option<&'a str>,
    subtitle: Option<&'a str>,
    views: Vec<View<'a>>,
    #[serde(serialize_with = "in_order")]
    nodes: Vec<(&'a str, Option<Node>)>,
}

#[derive(Serialize)]
struct View<'a> {
    name: &'a str,
    camera: Option<&'a str>,
    blend: Option<Blend<'a>>,
    position: DVec3,
    rotation: [f64; 4],
    fov: f64,
    projection: [[f64; 4]; 4],
}

#[derive(Serialize)]
struct Blend<'a> {
    from: Option<&'a str>,
    weight: f64,
}

#[derive(Serialize)]
struct Node {
    position: DVec3,
    rotation: [f64; 4],
    screen: Option<DVec3>,
}

fn in_order<S: serde::Serializer>(nodes: &[(&str, Option<Node>)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(nodes.iter().map(|(name, node)| (name, node)))
}

// Adding zero turns -0 into 0 throughout.
impl<'a> Line<'a> {
    /// A node that is not in the scene in this frame is null.
    pub fn new(frame: &'a Frame, (number, time): (u64, f64), reloads: u64, nodes: &'a [String]) -> Line<'a> {
        let view = |FrameView { name, camera, blend, state, .. }: &'a FrameView| View {
            name,
            camera: camera.as_deref(),
            blend: blend.as_ref().map(|(from, weight)| Blend { from: from.as_deref(), weight: *weight }),
            position: state.position + 0.0,
            rotation: state.rotation.to_array().map(|part| part + 0.0),
            fov: state.optics.fov(),
            projection: state.optics.matrix().transpose().to_cols_array_2d().map(|row| row.map(|entry| entry + 0.0)),
        };
        let node = |name: &str| {
            let (place, rotation) = frame.scene.placed_between(frame.scene.find(name)?, frame.share);
            let screen = frame.main().map(|main| main.state.to_screen(place.translation) + 0.0);
            Some(Node {
                position: place.translation + 0.0,
                rotation: rotation.to_array().map(|part| part + 0.0),
                screen,
            })
        };
        Line {
            frame: number,
            time,
            reloads,
            sequence: frame.sequence.as_deref(),
            subtitle: frame.overlays.subtitle.as_ref().map(|(text, _)| &**text),
            views: frame.views.iter().map(view).collect(),
            nodes: nodes.iter().map(|name| (&**name, node(name))).collect(),
        }
    }
}
