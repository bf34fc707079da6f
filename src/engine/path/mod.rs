//! Paths as pure geometry: curves through points, their up vectors, the paths that meshes describe, the takes that are
//! recorded along paths, and routes round solids.

mod cubic;
mod curve;
mod frames;
mod knot;
mod ribbon;
pub mod route;
mod take;

pub use cubic::CurveKind;
pub use curve::Curve;
pub use knot::Knot;
pub use ribbon::MeshPath;
pub use take::{Pass, Take};
