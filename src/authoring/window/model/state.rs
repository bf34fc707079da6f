//! The model's data, and the questions that panels ask of it.

use super::draft::Draft;
use super::outside::OutsideCamera;
use super::pilot::Pilot;
use super::selection::Selection;
use super::source::SourceFiles;
use crate::authoring::window::player::Player;
use crate::engine::error::{Result, ensure};
use crate::engine::input::Owner;
use crate::engine::value::{NodeId, Value, ViewId};

/// How far a node may be from the pose that its constructor gave it, and still count as unmoved.
const POSITION_TOLERANCE_METRES: f64 = 1e-6;
const ROTATION_TOLERANCE_RADIANS: f64 = 1e-4;

pub struct Model {
    pub player: Player,
    pub draft: Draft,
    pub source: SourceFiles,
    /// What has been selected, in the inspector or in the outside view.
    pub selection: Option<Selection>,
    /// Some while a camera is being piloted.
    pub pilot: Option<Pilot>,
    /// Some while the outside view is on.
    pub outside: Option<OutsideCamera>,
    pub shows_gizmos: bool,
}

impl Model {
    pub fn new(player: Player) -> Model {
        Model {
            player,
            draft: Draft::default(),
            source: SourceFiles::default(),
            selection: None,
            pilot: None,
            outside: None,
            shows_gizmos: false,
        }
    }

    pub fn selected_node(&self) -> Option<NodeId> {
        self.selection.as_ref()?.node(&self.player.playback.world())
    }

    /// The selected camera while the selection is in sight, or else the live camera.
    pub fn camera_to_pilot(&self, is_inspector_open: bool) -> Option<NodeId> {
        let world = self.player.playback.world();
        let is_camera = |id: &NodeId| world.scene.camera(*id).is_some();
        let is_selection_shown = is_inspector_open || self.outside.is_some();
        if is_selection_shown && let Some(camera) = self.selected_node().filter(is_camera) {
            return Some(camera);
        }
        world.live_camera(ViewId::MAIN).filter(is_camera)
    }

    /// Fails, with the reason, if an option cannot be written to the script. `path` is dotted, such as `points.2`.
    pub fn check_writable(&self, owner: &Owner, path: &str) -> Result<()> {
        self.draft.check_accepts(owner)?;
        self.source.check_writable(&self.player, owner, path)
    }

    /// The same for a drag in the picture, which also needs the node's pose to be as its constructor gave it.
    pub fn check_draggable(&self, owner: &Owner, path: &str) -> Result<()> {
        self.check_writable(owner, path)?;
        let Some(constructor) = self.player.constructor_of(owner) else { return Ok(()) };
        let world = self.player.playback.world();
        let given = constructor.options.field(path);
        let is_unmoved = match (path, world.get(world.owner(owner)?, path)) {
            ("position", Ok(Value::Vec3(position))) => {
                position.abs_diff_eq(given.to().unwrap_or_default(), POSITION_TOLERANCE_METRES)
            }
            ("rotation", Ok(Value::Quat(rotation))) => {
                rotation.angle_between(given.to().unwrap_or(rotation)) <= ROTATION_TOLERANCE_RADIANS
            }
            _ => true,
        };
        ensure!(
            is_unmoved,
            "{}: the script has changed the {path} of '{}' since this line; go back to before that",
            constructor.place,
            constructor.name
        );
        Ok(())
    }
}
