//! Pictures on a GPU: lit and textured models, a distance map painted on a part, and terrain that grows.
//!
//! A [`GpuShape`] is uploaded once, and a [`LiveShape`] a few triangles at a time. Each frame lists what to draw in a
//! [`Picture`], and the [`GpuRenderer`] culls it and draws it into a texture. All that reaches the device is relative
//! to the eye or to a shape's own middle, so survey coordinates do not jitter.

mod geometry;
mod live;
mod map;
mod mesh_view;
mod passes;
mod picture;
mod pipelines;
mod renderer;
mod serial;
mod shape;
mod stamp;
#[cfg(test)]
mod tests;
mod texture;
mod uniforms;
mod uploader;

pub use live::LiveShape;
pub use map::{MapPaint, Ramp};
pub use mesh_view::{MeshView, Submesh, Texels};
pub use picture::{Finish, Item, Picture, Setting, Tally};
pub use renderer::{GpuRenderer, Quality};
pub use shape::GpuShape;
pub use uploader::{TooLarge, Uploader};
