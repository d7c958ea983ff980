//! Regions in plan, and terrains that are cut to them.

mod clip;
mod nesting;
mod region;
mod rim;

pub use region::{Boundary, PlanPolygon};
pub use rim::{RimError, outline};
