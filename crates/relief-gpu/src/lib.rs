//! Distance maps on a GPU: see [`map::GpuMaps`].

pub mod map;
// The renderer of Relief's own window. No release promises to keep it.
#[doc(hidden)]
pub mod render;
