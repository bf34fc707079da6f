//! Pilots a plain camera, which its own `position` and its `rotation` or `aim` place.

use glam::{DAffine3, DQuat, DVec2, DVec3};

use super::gesture::{Gesture, PilotedCamera, zoom_factor};
use crate::authoring::window::model::draft::PropertyValue;
use crate::engine::math::rotation;
use crate::engine::value::{Range, Target};

/// The pitch stays short of straight up and down, where yaw has no meaning.
const MAX_PITCH_DEGREES: f64 = 89.0;
/// The wheel keeps the lens within these limits.
const MAX_FOV_DEGREES: f64 = 150.0;
const MIN_FOCAL_LENGTH_MM: f64 = 2.0;
const MAX_FOCAL_LENGTH_MM: f64 = 5000.0;

pub fn values_after(camera: &PilotedCamera, gesture: Gesture) -> Vec<PropertyValue> {
    match gesture {
        Gesture::Slide(slide) => vec![Pose::of(camera).slide(slide)],
        Gesture::Orbit(degrees) => Pose::of(camera).orbit(degrees),
        Gesture::Fly(fractions) => Pose::of(camera).fly(fractions),
        Gesture::Zoom(notches) => vec![zoom(camera, zoom_factor(notches))],
    }
}

/// Changes the option that the script gave the lens by.
fn zoom(camera: &PilotedCamera, factor: f64) -> PropertyValue {
    let number = |property: &str| camera.number(property).unwrap_or(1.0);
    let is_orthographic = camera.state.optics.slope == 0.0;
    if is_orthographic {
        camera.new_value("ortho_size", number("ortho_size") * factor)
    } else if camera.options.field("focal_length").is_nil() {
        let fov = (number("fov") * factor).min(MAX_FOV_DEGREES);
        camera.new_value("fov", Range::FOV.clamp(fov))
    } else {
        let focal_length = number("focal_length") / factor;
        camera.new_value("focal_length", focal_length.clamp(MIN_FOCAL_LENGTH_MM, MAX_FOCAL_LENGTH_MM))
    }
}

/// The camera's pose in the world. Its options are in its parent's space.
struct Pose<'a> {
    camera: &'a PilotedCamera<'a>,
    position: DVec3,
    rotation: DQuat,
    /// What it aims at. If there is something, that sets its rotation.
    aim: Option<Target>,
    parent_transform: DAffine3,
    parent_rotation: DQuat,
}

impl<'a> Pose<'a> {
    fn of(camera: &'a PilotedCamera) -> Pose<'a> {
        let scene = &camera.world.scene;
        let parent = scene[camera.id].parent();
        let parent_transform = parent.map(|parent| scene.world_matrix(parent)).unwrap_or_default();
        let parent_rotation = parent.map(|parent| scene.rotation(parent)).unwrap_or_default();
        let aim = camera.get("aim").to::<Target>().ok();
        let position = parent_transform.transform_point3(camera.vector("position"));
        let rotation = match aim {
            Some(_) => scene.rotation(camera.id),
            None => parent_rotation * camera.get("rotation").to::<DQuat>().unwrap_or_default(),
        };
        Pose { camera, position, rotation, aim, parent_transform, parent_rotation }
    }

    /// Pans and tilts. The contents go one way, so the camera or its aim goes the other.
    fn slide(&self, slide: DVec2) -> PropertyValue {
        let camera = self.camera;
        let metres = camera.slide_in_metres(slide);
        let aim_shift = self.rotation * -metres.extend(0.0);
        match self.aim {
            Some(Target::Point(point)) => camera.new_value("aim", point + aim_shift),
            Some(node) => {
                let shift_in_node_axes = camera.world.scene.heading_of(node).inverse() * aim_shift;
                camera.new_value("aim_offset", camera.vector("aim_offset") + shift_in_node_axes)
            }
            None => {
                let degrees = (metres / camera.subject_distance()).map(f64::to_degrees);
                self.new_rotation(self.turned_by(degrees))
            }
        }
    }

    fn orbit(&self, degrees: DVec2) -> Vec<PropertyValue> {
        let turned = self.turned_by(degrees);
        let centre = match self.aim {
            Some(_) => self.camera.subject(),
            None => self.position + self.rotation * DVec3::NEG_Z * self.camera.subject_distance(),
        };
        let position = centre + turned * self.rotation.inverse() * (self.position - centre);
        let mut values = vec![self.new_position(position)];
        if self.aim.is_none() {
            values.push(self.new_rotation(turned));
        }
        values
    }

    /// An aim that is a point moves along with the camera.
    fn fly(&self, fractions: DVec3) -> Vec<PropertyValue> {
        let shift = self.rotation * fractions * self.camera.subject_distance();
        let mut values = vec![self.new_position(self.position + shift)];
        if let Some(Target::Point(point)) = self.aim {
            values.push(self.camera.new_value("aim", point + shift));
        }
        values
    }

    /// The rotation after a turn by `degrees.x` to the left and `degrees.y` downward.
    fn turned_by(&self, degrees: DVec2) -> DQuat {
        let angles = rotation::to_euler(self.rotation);
        let pitch = (angles.x - degrees.y).clamp(-MAX_PITCH_DEGREES, MAX_PITCH_DEGREES);
        rotation::from_euler(DVec3::new(pitch, angles.y + degrees.x, angles.z))
    }

    fn new_position(&self, in_world: DVec3) -> PropertyValue {
        self.camera.new_value("position", self.parent_transform.inverse().transform_point3(in_world))
    }

    fn new_rotation(&self, in_world: DQuat) -> PropertyValue {
        self.camera.new_value("rotation", self.parent_rotation.inverse() * in_world)
    }
}
