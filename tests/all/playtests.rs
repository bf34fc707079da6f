//! Recording a game, and replaying it.
