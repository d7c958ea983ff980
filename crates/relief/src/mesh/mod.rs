//! The structure of a triangle mesh: welding, half-edge adjacency, shells, their orientation, and local refinement.

pub(crate) mod adjacency;
pub(crate) mod crop;
pub(crate) mod duplicates;
mod refine;
pub(crate) mod shells;
mod weld;

pub use refine::Refinement;
pub(crate) use refine::{refine, refine_delaunay};
pub use weld::weld;
