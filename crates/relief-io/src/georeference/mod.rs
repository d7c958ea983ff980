//! Georeferencing: units, reference systems, and the way from stored coordinates to those that Relief measures in.
//!
//! A format's reader says what its file states, as a [`Stored`]. The [`Context`] fills in what the options add. The
//! working system, which all inputs of a command share, admits or refuses it, and a [`Conversion`] takes its
//! coordinates there. Writers record the resulting [`Georeference`].

mod context;
mod conversion;
mod crs;
mod datum;
mod extent;
mod geolocator;
mod grid_space;
mod record;
mod reprojection;
mod space;
mod stored;
mod unit;
mod working;

pub(crate) use context::Context;
pub(crate) use conversion::{Conversion, check_reach};
pub use crs::Crs;
pub(crate) use crs::{GeoKeys, Statement, length_named};
pub(crate) use extent::{Extent, is_lonlat};
pub use geolocator::Geolocator;
pub(crate) use grid_space::GridEncoding;
pub use grid_space::GridSpace;
pub use record::Georeference;
pub(crate) use record::Notes;
pub(crate) use space::metres_per_degree;
pub(crate) use stored::{Stored, in_file_axes, upright};
pub use unit::Unit;
pub(crate) use working::Purpose;
