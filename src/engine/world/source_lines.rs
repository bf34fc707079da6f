//! Compares worlds apart from the lines of source that they name, which a comment or a new line moves.
//!
//! A place that is missing from the two lists here is still safe: the worlds then simply differ.

use super::World;
use crate::engine::source_line::{MovedLines, SourceLine};

impl World {
    /// If another world is this one but for its source lines, how those have moved.
    pub fn lines_moved_in(&self, other: &World) -> Option<MovedLines> {
        let moved = MovedLines::between(self.source_lines(), other.source_lines())?;
        (!moved.is_empty() && self.with_moved_lines(&moved) == *other).then_some(moved)
    }

    pub fn with_moved_lines(&self, moved: &MovedLines) -> World {
        let mut world = self.clone();
        moved.apply(&mut world.clock.caller.source);
        world.scene.move_lines(moved);
        for view in &mut world.views.all {
            moved.apply(&mut view.entrance.source);
        }
        world.actions.move_lines(moved);
        world.edits.move_lines(moved);
        world
    }

    fn source_lines(&self) -> impl Iterator<Item = &SourceLine> {
        let of_cameras = self.scene.cameras().iter().filter_map(|id| Some(&self.scene.camera(*id)?.source));
        let of_views = self.views.all.iter().map(|view| &view.entrance.source);
        [&self.clock.caller.source]
            .into_iter()
            .chain(of_cameras)
            .chain(of_views)
            .chain(self.actions.source_lines())
            .chain(self.edits.source_lines())
    }
}
