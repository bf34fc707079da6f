//! Piloting: looking through a camera, and framing by hand. A gesture becomes values of the options that place that
//! camera.

mod framing;
mod gesture;
mod pose;

use super::draft::{Draft, PropertyValue};
use crate::authoring::window::player::Player;
use crate::engine::error::Error;
use crate::engine::input::Owner;
use crate::engine::value::{NodeId, Object, Text, ViewId};
use crate::engine::world::World;
pub use gesture::Gesture;
use gesture::PilotedCamera;

/// A stage that has one of these options places its camera.
const PLACING_OPTIONS: [&str; 3] = ["azimuth", "distance", "frame"];

/// What decides where a camera is.
#[derive(Clone, Copy)]
enum PlacedBy {
    Shot,
    /// The stage with this number in its rig, from 1.
    Stage(u8),
    OwnPose,
}

pub struct Pilot {
    /// The camera's name.
    pub camera: Text,
    placed_by: PlacedBy,
    last_error: Option<Error>,
}

impl Pilot {
    /// Returns None if the node is no camera.
    pub fn new(world: &World, id: NodeId) -> Option<Pilot> {
        let camera = world.scene.camera(id)?;
        let places_camera =
            |stage| PLACING_OPTIONS.iter().any(|option| world.has_property(Object::Stage(stage), option));
        let placing_stage = (1..=u8::MAX).zip(&camera.rig).find(|(_, stage)| places_camera(**stage));
        let placed_by = match placing_stage {
            _ if camera.shot.is_some() => PlacedBy::Shot,
            Some((number, _)) => PlacedBy::Stage(number),
            None => PlacedBy::OwnPose,
        };
        Some(Pilot { camera: world.scene[id].name().clone(), placed_by, last_error: None })
    }

    /// The values that a gesture comes to, starting from the draft's preview.
    pub fn values_after(&self, gesture: Gesture, draft: &Draft, player: &Player) -> Vec<PropertyValue> {
        let Some(world) = draft.preview() else { return Vec::new() };
        let Some(id) = world.scene.find(&self.camera) else { return Vec::new() };
        let owner = match self.placed_by {
            PlacedBy::Stage(number) => Owner::Stage(self.camera.clone(), number),
            PlacedBy::Shot | PlacedBy::OwnPose => Owner::Node(self.camera.clone()),
        };
        let camera = PilotedCamera {
            world,
            draft,
            id,
            options: player.constructor_of(&owner).map(|constructor| constructor.options).unwrap_or_default(),
            owner,
            state: world.shown(ViewId::MAIN),
        };
        match self.placed_by {
            PlacedBy::OwnPose => pose::values_after(&camera, gesture),
            PlacedBy::Shot | PlacedBy::Stage(_) => framing::values_after(&camera, gesture),
        }
    }

    /// Notes an error, and returns whether it differs from the last. A drag would otherwise repeat it for each move.
    pub fn is_new_error(&mut self, error: &Error) -> bool {
        let last = self.last_error.replace(error.clone());
        last.as_ref() != Some(error)
    }
}
