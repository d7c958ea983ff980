//! A breakline or a ring of a boundary, as an input in memory.

use relief::geom::Vec3;

use crate::Data;
use crate::data::{Array, FromArrays};

/// One line in memory. z is NaN if it has no heights.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polyline(pub Vec<Vec3>);

impl From<Polyline> for Data<Polyline> {
    fn from(line: Polyline) -> Self {
        Self::Memory(line.into())
    }
}

impl FromArrays for Polyline {
    const FORMAT: &str = "line";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        Vec::from_arrays(arrays).map(Self)
    }
}
