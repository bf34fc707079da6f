//! Selecting, moving and turning things in the outside view.

mod drag;
mod picking;
mod transform;

use egui::{Color32, PointerButton, Pos2, Rect, Ui};
use glam::DVec3;

use super::pointer::{PointerEvent, PointerTracker, is_ctrl_held};
use super::projection::Projection;
use crate::authoring::window::model::outside::shown_position;
use crate::authoring::window::model::path_points::{self, Sample};
use crate::authoring::window::model::{Command, Model, Selection};
use crate::engine::input::Owner;
use crate::engine::value::{NodeId, Object, Text};
use crate::engine::world::World;
use drag::{Drag, DraggedProperty, Grab};
use transform::TransformHandle;

#[derive(Default)]
pub struct Handles {
    pointer: PointerTracker,
    selected_point: Option<PathPoint>,
    drag: Option<Drag>,
}

struct PathPoint {
    /// The path's name, which outlasts a save.
    path: Text,
    index: usize,
}

impl Handles {
    /// This frame's events on the picture. Each goes to [`Handles::handle`].
    pub fn pointer_events(&mut self, ui: &Ui, picture: Rect) -> Vec<PointerEvent> {
        self.pointer.events(ui, picture)
    }

    pub fn handle(&mut self, event: PointerEvent, ui: &Ui, projection: &Projection, model: &Model) -> Vec<Command> {
        match event {
            PointerEvent::Press { button: PointerButton::Primary, at, is_double } => {
                Vec::from_iter(self.press(model, projection, at, is_double))
            }
            PointerEvent::Press { .. } => Vec::new(),
            PointerEvent::Drag { to, .. } => self.drag_to(model, projection, to, is_ctrl_held(ui)),
            PointerEvent::Release => Vec::from_iter(self.release(model)),
        }
    }

    /// Drops any drag, and forgets the button, whose release may not be seen.
    pub fn cancel(&mut self) -> Option<Command> {
        self.pointer = PointerTracker::default();
        self.drag.take().map(|_| Command::DropDraft)
    }

    /// Removes the selected point from its path.
    pub fn delete_point(&mut self, model: &Model) -> Option<Command> {
        let point = self.selected_point.take()?;
        let world = model.player.playback.world();
        if *world.scene[model.selected_node()?].name() != point.path {
            return None;
        }
        Some(Command::WriteOption(path_points::remove_change(Owner::Node(point.path), point.index)))
    }

    /// Paints the markers, the selected path's points and the transform handle, as the draft has them.
    pub fn paint(&self, ui: &Ui, projection: &Projection, model: &Model) {
        let painter = ui.painter_at(projection.rect);
        let live = model.player.playback.world().with_all_awake();
        let world = model.draft.preview().unwrap_or(&live);
        let selected = model.selected_node();
        picking::paint_markers(&painter, projection, world, selected);
        let Some(selected) = selected else { return };
        for position in path_points::positions(world, selected) {
            if let Some(at) = projection.project(position) {
                picking::paint_dot(&painter, at, Color32::WHITE);
            }
        }
        if let Some(handle) = self.transform_handle(world, selected) {
            let highlighted = match &self.drag {
                Some(drag) => Some(drag.grab.part),
                None => ui.input(|input| input.pointer.hover_pos()).and_then(|at| handle.part_at(projection, at)),
            };
            handle.paint(&painter, projection, highlighted);
        }
    }

    fn press(&mut self, model: &Model, projection: &Projection, at: Pos2, is_double: bool) -> Option<Command> {
        let world = model.player.playback.world().with_all_awake();
        if let Some(selected) = model.selected_node() {
            if let Some(index) = picking::path_point_at(&world, projection, selected, at) {
                self.selected_point = Some(PathPoint { path: world.scene[selected].name().clone(), index });
            }
            if let Some(handle) = self.transform_handle(&world, selected)
                && let Some(part) = handle.part_at(projection, at)
            {
                if is_double {
                    return open_constructor(model, selected);
                }
                let point = self.selected_point_of(&world, selected);
                self.drag = Some(Drag::begin(model, selected, Grab { handle, part, at }, point));
                return Some(select(&world, selected));
            }
        }
        let picked = picking::node_at(&world, projection, at)?;
        if !is_double {
            Some(select(&world, picked))
        } else if path_points::positions(&world, picked).is_empty() {
            open_constructor(model, picked)
        } else {
            self.insert_point(&world, projection, picked, at)
        }
    }

    /// Adds a point where the pointer is on a path, and selects it.
    fn insert_point(&mut self, world: &World, projection: &Projection, path: NodeId, at: Pos2) -> Option<Command> {
        self.selected_point = None;
        let distance = |sample: &Sample| projection.distance_to(sample.position, at);
        let nearest =
            path_points::samples(world, path)?.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let index_before = path_points::index_before(world, path, &nearest)?;
        let change = path_points::insert_change(world, path, index_before, nearest.position)?;
        self.selected_point = Some(PathPoint { path: world.scene[path].name().clone(), index: index_before + 1 });
        Some(Command::WriteOption(change))
    }

    fn drag_to(&mut self, model: &Model, projection: &Projection, to: Pos2, snaps: bool) -> Vec<Command> {
        let Some(drag) = &mut self.drag else { return Vec::new() };
        let Some(selected) = model.selected_node() else { return Vec::new() };
        match drag.move_to(model, selected, projection, to, snaps) {
            Ok(Some(value)) => vec![Command::Pause, Command::SetDraft(value)],
            Ok(None) => vec![Command::Pause],
            Err(error) => {
                self.drag = None;
                vec![Command::Pause, Command::DropDraft, Command::ShowError(error)]
            }
        }
    }

    fn release(&mut self, model: &Model) -> Option<Command> {
        let drag = self.drag.take()?;
        // A save may have removed the node during the drag.
        let Some(selected) = model.selected_node() else { return Some(Command::DropDraft) };
        let has_changed_value = model.draft.unwritten_owner().is_some();
        if !has_changed_value {
            return None;
        }
        match drag.property {
            DraggedProperty::PathPoint(index) => Some(Command::WriteDraftPoint { path: selected, index }),
            _ => Some(Command::WriteDraft),
        }
    }

    /// The index of the selected point, if it is on this node.
    fn selected_point_of(&self, world: &World, id: NodeId) -> Option<usize> {
        let point = self.selected_point.as_ref()?;
        (point.path == *world.scene[id].name()).then_some(point.index)
    }

    /// A path has a handle only on its selected point.
    fn transform_handle(&self, world: &World, id: NodeId) -> Option<TransformHandle> {
        let node = world.scene.get(id)?;
        if node.path().is_some() {
            let index = self.selected_point_of(world, id)?;
            let position = *path_points::positions(world, id).get(index)?;
            return Some(TransformHandle { position, ring_axes: Vec::new() });
        }
        // An aim or a rig would override any turn.
        let has_rig = node.camera().is_some_and(|camera| camera.stages().next().is_some());
        let ring_axes = if node.aim.target().is_some() || has_rig {
            Vec::new()
        } else if node.camera().is_some() || node.light().is_some() {
            let tilt_axis = world.scene.rotation(id) * DVec3::X;
            vec![DVec3::Y, tilt_axis]
        } else {
            vec![DVec3::Y]
        };
        Some(TransformHandle { position: shown_position(world, id), ring_axes })
    }
}

fn select(world: &World, id: NodeId) -> Command {
    Command::Select(Selection::of(world, Object::Node(id)))
}

/// Opens the line that made a node.
fn open_constructor(model: &Model, id: NodeId) -> Option<Command> {
    let owner = Owner::Node(model.player.playback.world().scene[id].name().clone());
    Some(Command::OpenInEditor(model.player.constructor_of(&owner)?.place))
}
