//! Units, reference systems, and the way from stored coordinates to those that Relief measures in.

mod crs;
mod frame;
mod lonlat;
mod placement;

pub use crs::Crs;
pub(crate) use crs::GeoKeys;
pub use frame::{Frame, Unit};
pub(crate) use lonlat::{Extent, Projection, is_place};
pub(crate) use placement::{Context, Placement, Stored, check_reach};
