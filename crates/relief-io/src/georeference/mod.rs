//! Units, reference systems, and the way from stored coordinates to those that Relief measures in.

mod conversion;
mod crs;
mod lonlat;
mod record;

pub(crate) use conversion::{Context, Conversion, Stored, check_reach};
pub use crs::Crs;
pub(crate) use crs::GeoKeys;
pub(crate) use lonlat::{Extent, Projection, is_lonlat};
pub use record::{Georeference, Unit};
