use crate::{Error, ErrorKind, Result};

/// Which axis of a file points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// The file is turned on the way in, taking (x, y, z) to (x, -z, y), and back on the way out.
    Y,
    /// The file has Relief's own axes.
    #[default]
    Z,
}

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// What a file cannot say for itself. Start from the default and set fields.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The up axis of meshes and of PLY and PCD clouds. glTF always has y up.
    pub up: Up,
    /// The x, y and z columns of a table, each by its heading or by its number counting from 1.
    /// Two name only x and y; none leaves it to the headings.
    pub columns: Vec<String>,
    /// The third column of a table, or the value of a grid, counts downward.
    pub depth: bool,
    /// The decimal mark of tables, for those in which `1,234` could be either.
    pub decimal: Option<DecimalMark>,
    /// x and y are longitude and latitude in every input that does not say otherwise.
    pub lonlat: bool,
    /// The longitude and latitude that become x = 0, y = 0. By default the first input's centre.
    pub origin: Option<[f64; 2]>,
    /// Multiplies lengths: one factor for all inputs, or one for each in the order in which they are opened,
    /// the last serving for any further ones.
    /// Of longitudes, latitudes and heights it multiplies the heights.
    pub scale: Vec<f64>,
    /// Keep only points of these LAS classes; none keeps all but noise.
    pub classes: Vec<u8>,
    /// Keep LAS points that are marked as withheld or classed as noise.
    pub keep_noise: bool,
    /// Leave degrees as degrees and heights in their own unit, to describe a file rather than measure in it.
    pub as_stored: bool,
    /// The distance between an image's pixels. By default 1.
    pub pixel_size: Option<f64>,
    /// The heights of an image's black and white. By default a pixel's value is its height.
    pub heights: Option<[f64; 2]>,
    /// An image holds heights in the Terrain-RGB encoding.
    pub terrain_rgb: bool,
}

impl ReadOptions {
    pub(crate) fn check(&self) -> Result<()> {
        let is_size = |value: &f64| *value > 0.0 && value.is_finite();
        let (option, way_out) = if !self.scale.iter().all(is_size) {
            ("`scale`", "give factors above zero")
        } else if !self.pixel_size.iter().all(is_size) {
            ("`pixel_size`", "give a length above zero")
        } else if !self.origin.is_none_or(crate::georeference::is_lonlat) {
            ("`origin`", "give the longitude, then the latitude, in degrees")
        } else if !self.heights.iter().flatten().all(|height| height.is_finite()) {
            ("`heights`", "give two finite heights")
        } else if ![0, 2, 3].contains(&self.columns.len()) {
            ("`columns`", "name the columns of x, y and z")
        } else {
            return Ok(());
        };
        Err(Error::new(format!("{option} has an impossible value"), way_out).of_kind(ErrorKind::Usage))
    }
}
