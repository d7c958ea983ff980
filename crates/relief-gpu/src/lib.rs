//! Pictures and distance maps on a GPU.

pub mod map;
pub mod render;
