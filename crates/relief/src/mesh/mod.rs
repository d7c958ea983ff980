//! The structure of a triangle mesh: welding, half-edge adjacency, shells and their orientation.

pub(crate) mod adjacency;
pub(crate) mod duplicates;
pub(crate) mod shells;
mod weld;

pub use weld::weld;
