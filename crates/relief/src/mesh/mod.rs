//! The structure of a triangle mesh: welding, half-edge adjacency, shells, their orientation, and local refinement.

pub(crate) mod adjacency;
pub(crate) mod crop;
pub(crate) mod duplicates;
mod refine;
pub(crate) mod shells;
mod weld;

pub(crate) use refine::refine_delaunay;
pub use refine::{Refinement, refine};
pub use weld::weld;
