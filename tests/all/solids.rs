//! Cameras and actors among solids, with default options.
