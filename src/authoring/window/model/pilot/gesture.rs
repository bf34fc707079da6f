//! A pilot's gestures, and the camera as a gesture finds it.

use glam::{DVec2, DVec3};

use crate::authoring::window::model::draft::{Draft, PropertyValue};
use crate::engine::input::Owner;
use crate::engine::lens::CameraState;
use crate::engine::math::portable;
use crate::engine::value::{NodeId, Plain, Value};
use crate::engine::world::World;

/// What one notch of the wheel leaves of the picture's height.
const ZOOM_PER_NOTCH: f64 = 0.92;
/// How far ahead a camera with no subject is taken to look.
const DEFAULT_SUBJECT_METRES: f64 = 6.0;
/// Moves are scaled by the distance to the subject, so that must not reach zero.
const MIN_SUBJECT_METRES: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gesture {
    /// Moves the picture's contents right and up, by fractions of the picture.
    Slide(DVec2),
    /// Moves the camera round its subject, by degrees to its right and upward.
    Orbit(DVec2),
    /// Moves the camera in its own axes, by fractions of the distance to its subject.
    Fly(DVec3),
    /// Zooms in by notches of the wheel.
    Zoom(f64),
}

/// What some notches of the wheel leave of the picture's height.
pub fn zoom_factor(notches: f64) -> f64 {
    portable::powf(ZOOM_PER_NOTCH, notches)
}

pub struct PilotedCamera<'a> {
    /// The draft's preview, whose main view looks through the camera.
    pub world: &'a World,
    pub draft: &'a Draft,
    pub id: NodeId,
    /// The camera, or the stage that places it. Its properties are the ones that are read and changed.
    pub owner: Owner,
    /// What the owner's constructor was given.
    pub options: Value,
    pub state: CameraState,
}

impl PilotedCamera<'_> {
    /// Nil if the owner has no such property.
    pub fn get(&self, property: &str) -> Value {
        self.draft.get(self.world, &self.owner, property)
    }

    pub fn number(&self, property: &str) -> Option<f64> {
        self.get(property).as_number()
    }

    pub fn vector(&self, property: &str) -> DVec3 {
        self.get(property).to().unwrap_or_default()
    }

    pub fn new_value(&self, property: &str, value: impl Plain) -> PropertyValue {
        PropertyValue { owner: self.owner.clone(), property: property.into(), value: value.value() }
    }

    /// The point that the camera orbits.
    pub fn subject(&self) -> DVec3 {
        self.state.subject.unwrap_or(self.state.position + self.state.forward() * DEFAULT_SUBJECT_METRES)
    }

    pub fn subject_distance(&self) -> f64 {
        self.subject().distance(self.state.position).max(MIN_SUBJECT_METRES)
    }

    /// How far a slide moves the picture's contents, in metres at the subject's distance.
    pub fn slide_in_metres(&self, slide: DVec2) -> DVec2 {
        let optics = &self.state.optics;
        let half_size = DVec2::new(optics.aspect, 1.0) * optics.half_height(self.subject_distance());
        slide * 2.0 * half_size
    }
}
