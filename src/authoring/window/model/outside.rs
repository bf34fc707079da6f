//! The free camera of the outside view. It is the window's own, and the script knows nothing of it.

use std::collections::BTreeSet;

use glam::{DQuat, DVec2, DVec3, DVec4};
use winit::keyboard::KeyCode;

use super::path_points;
use crate::engine::lens::CameraState;
use crate::engine::math::{Bounds, portable, rotation};
use crate::engine::scene::Filter;
use crate::engine::screen::{Frame, FrameOverlays, FrameView};
use crate::engine::value::{Color, NodeId, ViewId};
use crate::engine::world::World;

/// The view opens from above and to one side of the live camera.
const START_PITCH_DEGREES: f64 = -28.0;
const START_YAW_OFFSET_DEGREES: f64 = 50.0;
/// How far ahead of a live camera with no subject the view looks.
const DEFAULT_SUBJECT_METRES: f64 = 8.0;
/// The distance that shows both the camera and its subject, as a multiple of the gap between them, and its least.
const START_DISTANCE_FACTOR: f64 = 1.4;
const MIN_START_METRES: f64 = 6.0;
/// The distance that shows a whole node, as a multiple of its diagonal, and its least.
const FRAMING_DISTANCE_FACTOR: f64 = 1.6;
const MIN_FRAMING_METRES: f64 = 3.0;
/// The diagonal that a node with no extent is framed as.
const DEFAULT_DIAGONAL_METRES: f64 = 2.0;

/// What is tried, in this order, when something is in the way.
const YAW_OFFSETS_DEGREES: [f64; 7] = [0.0, -100.0, 40.0, -140.0, -50.0, 90.0, 130.0];
const STEEP_PITCH_DEGREES: f64 = -55.0;
const FLAT_PITCH_DEGREES: f64 = -10.0;
const DISTANCE_FACTORS: [f64; 4] = [1.0, 0.6, 0.35, 0.15];
/// The radius that must be free around the line of sight.
const CLEARANCE_METRES: f64 = 0.1;

const DEGREES_PER_PIXEL: f64 = 0.2;
/// The pitch stays short of straight up and down, where yaw has no meaning.
const MAX_PITCH_DEGREES: f64 = 89.0;
/// What one notch of the wheel leaves of the distance.
const ZOOM_PER_NOTCH: f64 = 0.88;
const MIN_DISTANCE_METRES: f64 = 0.05;
const MAX_DISTANCE_METRES: f64 = 1e6;
const FAST_FLIGHT_FACTOR: f64 = 4.0;
const FLIGHT_KEYS: [(KeyCode, DVec3); 6] = [
    (KeyCode::KeyW, DVec3::NEG_Z),
    (KeyCode::KeyS, DVec3::Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyQ, DVec3::NEG_Y),
    (KeyCode::KeyE, DVec3::Y),
];

/// The direction in which some held keys fly a camera, in its own axes.
pub fn flight_direction(keys: &BTreeSet<KeyCode>) -> DVec3 {
    FLIGHT_KEYS.iter().filter(|(code, _)| keys.contains(code)).map(|(_, direction)| direction).sum()
}

/// Where the outside view shows a node. A camera is shown where it sees from, which its rig may have moved.
pub fn shown_position(world: &World, id: NodeId) -> DVec3 {
    match world.state_of(id) {
        Some(camera) => camera.position,
        None => world.scene.position(id),
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct OutsideCamera {
    /// The point that it looks at, and orbits.
    pivot: DVec3,
    distance: f64,
    /// In degrees.
    pitch: f64,
    yaw: f64,
    /// Whether the right button is held.
    is_steered: bool,
    /// Whether a key has flown it since that button went down. It then turns on the spot, and does not orbit.
    has_flown: bool,
    held_flight_keys: BTreeSet<KeyCode>,
}

impl OutsideCamera {
    /// Starts with both the live camera and its subject in sight.
    pub fn new(world: &World) -> OutsideCamera {
        let live = world.shown(ViewId::MAIN);
        let subject = live.subject.unwrap_or(live.position + live.forward() * DEFAULT_SUBJECT_METRES);
        let mut camera = OutsideCamera {
            pivot: live.position.midpoint(subject),
            distance: (live.position.distance(subject) * START_DISTANCE_FACTOR).max(MIN_START_METRES),
            pitch: START_PITCH_DEGREES,
            yaw: rotation::to_euler(live.rotation).y + START_YAW_OFFSET_DEGREES,
            is_steered: false,
            has_flown: false,
            held_flight_keys: BTreeSet::new(),
        };
        camera.find_clear_view(world, subject, live_actor(world));
        camera
    }

    /// Shows the whole of a node, from where nothing is in the way.
    pub fn frame_node(&mut self, world: &World, id: NodeId) {
        let points = path_points::positions(world, id);
        let bounds = if points.is_empty() { world.scene.bounds(id) } else { Bounds::around(points) };
        let diagonal = if bounds.is_empty() { DEFAULT_DIAGONAL_METRES } else { bounds.size().length() };
        self.pivot = if bounds.is_empty() { shown_position(world, id) } else { bounds.centre() };
        self.distance = (diagonal * FRAMING_DISTANCE_FACTOR).max(MIN_FRAMING_METRES);
        self.find_clear_view(world, self.pivot, Some(id));
    }

    /// Orbits to the first angles from which `point` is seen, and inside a room comes nearer too. If there are none,
    /// it stays. The node `ignored` does not count as being in the way.
    fn find_clear_view(&mut self, world: &World, point: DVec3, ignored: Option<NodeId>) {
        let filter = Filter { layers: u32::MAX, ignore: ignored.as_slice() };
        let mut candidate = self.clone();
        for distance_factor in DISTANCE_FACTORS {
            for pitch in [self.pitch, STEEP_PITCH_DEGREES, FLAT_PITCH_DEGREES] {
                for yaw_offset in YAW_OFFSETS_DEGREES {
                    candidate.distance = self.distance * distance_factor;
                    candidate.pitch = pitch;
                    candidate.yaw = self.yaw + yaw_offset;
                    if world.scene.cast(point, candidate.position(), CLEARANCE_METRES, filter).is_none() {
                        *self = candidate;
                        return;
                    }
                }
            }
        }
    }

    fn rotation(&self) -> DQuat {
        rotation::from_euler(DVec3::new(self.pitch, self.yaw, 0.0))
    }

    fn position(&self) -> DVec3 {
        self.pivot + self.rotation() * DVec3::Z * self.distance
    }

    pub fn is_steered(&self) -> bool {
        self.is_steered
    }

    pub fn is_flying(&self) -> bool {
        !self.held_flight_keys.is_empty()
    }

    /// Takes a press or a release of the right button.
    pub fn set_steered(&mut self, is_steered: bool) {
        self.is_steered = is_steered;
        self.has_flown = false;
        self.held_flight_keys.clear();
    }

    /// Offers it a key. Returns whether the key was for flying, and so is not the script's.
    pub fn take_key(&mut self, code: KeyCode, is_down: bool) -> bool {
        if !is_down {
            return self.held_flight_keys.remove(&code);
        }
        let is_for_flying = self.is_steered && FLIGHT_KEYS.iter().any(|(flight_key, _)| *flight_key == code);
        if is_for_flying {
            self.has_flown = true;
            self.held_flight_keys.insert(code);
        }
        is_for_flying
    }

    /// Takes a motion of the mouse.
    pub fn turn(&mut self, pixels: DVec2) {
        let old_position = self.position();
        self.pitch = (self.pitch - pixels.y * DEGREES_PER_PIXEL).clamp(-MAX_PITCH_DEGREES, MAX_PITCH_DEGREES);
        self.yaw -= pixels.x * DEGREES_PER_PIXEL;
        if self.has_flown {
            self.pivot += old_position - self.position();
        }
    }

    pub fn zoom(&mut self, notches: f64) {
        let distance = self.distance * portable::powf(ZOOM_PER_NOTCH, notches);
        self.distance = distance.clamp(MIN_DISTANCE_METRES, MAX_DISTANCE_METRES);
    }

    /// It covers its distance from the pivot in a second, so the wheel sets its speed as well.
    pub fn fly(&mut self, seconds: f64, is_fast: bool) {
        let local = flight_direction(&self.held_flight_keys);
        // Up and down are the world's, however the camera is tilted.
        let direction = self.rotation() * local.with_y(0.0) + DVec3::Y * local.y;
        let speed_factor = if is_fast { FAST_FLIGHT_FACTOR } else { 1.0 };
        self.pivot += direction * self.distance * seconds * speed_factor;
    }

    pub fn state(&self, aspect: f64) -> CameraState {
        let mut state = CameraState::at_origin(aspect);
        state.position = self.position();
        state.rotation = self.rotation();
        // The clipping planes scale with the distance, so that both a prop and a landscape can be looked at.
        state.optics.near = self.distance / 60.0;
        state.optics.far = (self.distance * 200.0).max(2000.0);
        state
    }

    /// The script's frame as seen from here, without its fade and its titles.
    pub fn view_of<'a>(&self, frame: &Frame<'a>, aspect: f64) -> Frame<'a> {
        let mut state = self.state(aspect);
        state.stops = frame.main().map_or(0.0, |main| main.state.stops);
        let own_view = FrameView {
            id: ViewId::MAIN,
            name: "outside".into(),
            camera: None,
            blend: Default::default(),
            state,
            dissolve: Default::default(),
            shot: Default::default(),
            sensor_height: 24.0,
            canvas: Default::default(),
        };
        // Views that draw into textures stay, since surfaces in the scene show them.
        let texture_views = frame.views.iter().filter(|view| view.canvas.target.is_some() && view.id != ViewId::MAIN);
        let views = texture_views.cloned().chain([own_view]).collect();
        let overlays = FrameOverlays { fade: Color(DVec4::ZERO), safe: DVec2::ONE, subtitle: None, title: None };
        Frame { views, overlays, ..frame.clone() }
    }
}

/// The actor that the live camera films.
fn live_actor(world: &World) -> Option<NodeId> {
    let camera = world.live_camera(ViewId::MAIN)?;
    let (subject, ..) = world.cameras.subject_of(&world.scene, camera)?;
    Some(world.scene.actor_of(subject.node()?))
}
