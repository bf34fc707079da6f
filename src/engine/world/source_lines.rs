//! The lines of source that a world names, which a comment or a new line moves.
//!
//! A place that is missing from the two lists here is still safe: the worlds then simply differ.

use super::World;
use crate::engine::source_line::{MovedLines, SourceLine};
use crate::engine::value::NodeId;

impl World {
    /// How the lines have moved in another world that has the same things. None if one line has gone to several.
    pub(super) fn lines_moved_in(&self, other: &World) -> Option<MovedLines> {
        let is_camera = |id: &NodeId| self.scene.camera(*id).is_some() && other.scene.camera(*id).is_some();
        let cameras: Vec<NodeId> = self.scene.unshared_nodes(&other.scene).filter(is_camera).collect();
        MovedLines::between(self.source_lines(&cameras), other.source_lines(&cameras))
    }

    pub(super) fn with_moved_lines(&self, moved: &MovedLines) -> World {
        let mut world = self.clone();
        if moved.is_empty() {
            return world;
        }
        moved.apply(&mut world.clock.caller.source);
        world.scene.move_lines(moved);
        for view in &mut world.views.all {
            moved.apply(&mut view.entrance.source);
        }
        world.actions.move_lines(moved);
        world.edits.move_lines(moved);
        world
    }

    /// All its lines, but of the cameras only these.
    fn source_lines<'a>(&'a self, cameras: &'a [NodeId]) -> impl Iterator<Item = &'a SourceLine> {
        let of_cameras = cameras.iter().filter_map(|id| Some(&self.scene.camera(*id)?.source));
        let of_views = self.views.all.iter().map(|view| &view.entrance.source);
        [&self.clock.caller.source]
            .into_iter()
            .chain(of_cameras)
            .chain(of_views)
            .chain(self.actions.source_lines())
            .chain(self.edits.source_lines())
    }
}
