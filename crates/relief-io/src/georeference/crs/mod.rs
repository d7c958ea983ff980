//! Coordinate reference systems (CRS) as files state them.
//!
//! EPSG codes, well-known text in its three dialects and GeoTIFF keys all become the same few types, so that systems
//! can be compared whatever their words, and written in any of these forms. x is always the easting or the longitude,
//! as in GeoTIFF and LAS, whatever order EPSG gives the axes.
//!
//! The text is taken apart here because proj-wkt drops depth axes, refuses ESRI's vertical systems and other meridians
//! than Greenwich, and passes over parameters whose names it does not know.

mod arcinfo;
mod database;
mod geographic;
mod geokeys;
mod method;
mod projected;
mod projection;
mod system;
mod unit;
mod vertical;
mod wkt;

pub(crate) use geographic::GeographicCrs;
pub(crate) use geokeys::GeoKeys;
pub(crate) use projected::ProjectedCrs;
pub(crate) use projection::Projection;
pub use system::Crs;
pub(crate) use system::{HorizontalCrs, Statement};
pub(crate) use unit::{is_same_length, length_named, length_of, may_be_same_length};
pub(crate) use vertical::VerticalCrs;
pub(crate) use wkt::length_unit;
