//! Real-time geometry for surfaces and the things that move over them.
//!
//! Space is right-handed with z up, positions are `f64`, and lengths are in the caller's unit.
//! This crate reads no files, keeps no clocks and prints nothing.

#[macro_use]
mod lanes;

pub mod align;
pub mod assembly;
pub mod collide;
pub mod cull;
pub mod dental;
pub mod effects;
pub mod gap;
pub mod geom;
pub mod index;
pub mod inspect;
pub mod mesh;
pub mod motion;
pub mod nav;
pub mod progress;
pub mod query;
pub mod raster;
pub mod terrain;

mod memory;
#[cfg(test)]
mod portable;

mod radix;
pub mod random;
#[cfg(feature = "serde")]
mod serialize;
mod slab;
mod union_find;
