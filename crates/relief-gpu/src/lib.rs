//! Pictures and distance maps on a GPU.

pub mod render;
