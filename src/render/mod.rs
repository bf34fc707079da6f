//! A frame as pixels.
