//! The free camera of the outside view. It is the window's own, and the script knows nothing of it.

use std::collections::BTreeSet;

use glam::{DQuat, DVec2, DVec3};
use winit::keyboard::KeyCode;

use crate::engine::lens::CameraState;
use crate::engine::math::{portable, rotation};
use crate::engine::scene::Filter;
use crate::engine::screen::{Frame, FrameOverlays, FrameView};
use crate::engine::value::{Color, NodeId, ViewId};
use crate::engine::world::World;

const DEGREES_A_PIXEL: f64 = 0.2;
const FLIGHT: [(KeyCode, DVec3); 6] = [
    (KeyCode::KeyW, DVec3::NEG_Z),
    (KeyCode::KeyS, DVec3::Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyQ, DVec3::NEG_Y),
    (KeyCode::KeyE, DVec3::Y),
];

/// The way that some keys fly a camera, in its own axes.
pub fn flight(keys: &BTreeSet<KeyCode>) -> DVec3 {
    FLIGHT.iter().filter(|(code, _)| keys.contains(code)).map(|(_, way)| way).sum()
}

#[derive(Debug, Clone, PartialEq)]
pub struct Outside {
    /// The point that it looks at, and swings round.
    pivot: DVec3,
    distance: f64,
    /// Pitch and yaw, in degrees.
    angles: DVec2,
    /// Whether the right button is held.
    steered: bool,
    /// Whether a key has moved it since then, after which it turns on the spot.
    flying: bool,
    keys: BTreeSet<KeyCode>,
}

impl Outside {
    /// From above and to one side, with both the live camera and its subject in sight.
    pub fn new(world: &World) -> Outside {
        let live = world.shown(ViewId::MAIN);
        let subject = live.subject.unwrap_or(live.position + live.forward() * 8.0);
        let pivot = live.position.midpoint(subject);
        let distance = (live.position.distance(subject) * 1.4).max(6.0);
        let angles = DVec2::new(-28.0, rotation::to_euler(live.rotation).y + 50.0);
        let (steered, flying, keys) = Default::default();
        let mut outside = Outside { pivot, distance, angles, steered, flying, keys };
        let actors =
            world.live_camera(ViewId::MAIN).and_then(|id| world.cameras.subject_of(&world.scene, id)?.0.node());
        outside.find_sight(world, subject, actors.map(|id| world.scene.actor_of(id)));
        outside
    }

    /// Shows a thing of some size, from where nothing is in the way.
    pub fn frame(&mut self, world: &World, id: NodeId, (centre, size): (DVec3, f64)) {
        self.pivot = centre;
        self.distance = (size * 1.6).max(3.0);
        self.find_sight(world, centre, Some(id));
    }

    /// Swings to the nearest angles from which a point is seen, and in a room comes nearer too.
    fn find_sight(&mut self, world: &World, point: DVec3, own: Option<NodeId>) {
        let filter = Filter { layers: u32::MAX, ignore: own.as_slice() };
        let turns = [0.0, -100.0, 40.0, -140.0, -50.0, 90.0, 130.0];
        let angles = [self.angles.x, -55.0, -10.0]
            .into_iter()
            .flat_map(|pitch| turns.map(|turn| DVec2::new(pitch, self.angles.y + turn)));
        let places =
            [1.0, 0.6, 0.35, 0.15].into_iter().flat_map(|share| angles.clone().map(move |angles| (share, angles)));
        let mut tried =
            places.map(|(share, angles)| Outside { distance: self.distance * share, angles, ..self.clone() });
        if let Some(found) = tried.find(|it| world.scene.cast(point, it.position(), 0.1, filter).is_none()) {
            *self = found;
        }
    }

    fn rotation(&self) -> DQuat {
        rotation::from_euler(self.angles.extend(0.0))
    }

    fn position(&self) -> DVec3 {
        self.pivot + self.rotation() * DVec3::Z * self.distance
    }

    pub fn is_steered(&self) -> bool {
        self.steered
    }

    pub fn is_moving(&self) -> bool {
        !self.keys.is_empty()
    }

    pub fn steer(&mut self, held: bool) {
        self.steered = held;
        self.flying = false;
        self.keys.clear();
    }

    /// Whether the key was for flying, and so is not the script's.
    pub fn takes_key(&mut self, code: KeyCode, down: bool) -> bool {
        if !down {
            return self.keys.remove(&code);
        }
        let takes = self.steered && FLIGHT.iter().any(|(known, _)| *known == code);
        if takes {
            self.flying = true;
            self.keys.insert(code);
        }
        takes
    }

    pub fn turn(&mut self, pixels: DVec2) {
        let position = self.position();
        let turned = self.angles - DVec2::new(pixels.y, pixels.x) * DEGREES_A_PIXEL;
        self.angles = turned.with_x(turned.x.clamp(-89.0, 89.0));
        if self.flying {
            self.pivot += position - self.position();
        }
    }

    pub fn zoom(&mut self, notches: f64) {
        self.distance = (self.distance * portable::powf(0.88f64, notches)).clamp(0.05, 1e6);
    }

    /// It covers its distance from the pivot in a second, so the wheel sets its speed as well.
    pub fn fly(&mut self, seconds: f64, fast: bool) {
        let way = flight(&self.keys);
        let way = self.rotation() * way.with_y(0.0) + DVec3::Y * way.y;
        self.pivot += way * self.distance * seconds * if fast { 4.0 } else { 1.0 };
    }

    pub fn state(&self, aspect: f64) -> CameraState {
        let mut state =
            CameraState { position: self.position(), rotation: self.rotation(), ..CameraState::plain(aspect) };
        (state.optics.near, state.optics.far) = (self.distance / 60.0, (self.distance * 200.0).max(2000.0));
        state
    }

    /// The frame as seen from here. Views that draw into textures stay, since surfaces show them.
    pub fn see<'a>(&self, frame: &Frame<'a>, aspect: f64) -> Frame<'a> {
        let state = CameraState { stops: frame.main().map_or(0.0, |main| main.state.stops), ..self.state(aspect) };
        let id = ViewId::MAIN;
        let name = "outside".into();
        let sensor_height = 24.0;
        let (camera, blend, dissolve, shot, canvas) = Default::default();
        let own = FrameView { id, name, camera, blend, state, dissolve, shot, sensor_height, canvas };
        let feeds = frame.views.iter().filter(|view| view.canvas.target.is_some() && view.id != ViewId::MAIN);
        let overlays = FrameOverlays { fade: Color(glam::DVec4::ZERO), safe: DVec2::ONE, subtitle: None, title: None };
        Frame { views: feeds.cloned().chain([own]).collect(), overlays, ..frame.clone() }
    }
}
