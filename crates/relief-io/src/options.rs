use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::table::survey_order;
#[cfg(feature = "cli")]
use crate::values;
use crate::{Error, ErrorKind, Result};

/// Which axis of a file points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// The file is turned on the way in, taking (x, y, z) to (x, -z, y), and back on the way out.
    Y,
    /// The file has Relief's own axes.
    #[default]
    Z,
}

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// How the times of the points in a ROS cloud are used, where the recording does not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Deskew {
    /// They are on the recording's clock, and the clouds are raw.
    On,
    /// They are on a clock of the lidar's own, and a cloud is stamped at its first point.
    First,
    /// The same, at its last point.
    Last,
    /// Not at all, since the clouds are deskewed already.
    Off,
}

/// What a file cannot say for itself. Every job takes these; data in memory is not affected.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Reading files", next_display_order = 900))]
pub struct ReadOptions {
    /// The up axis of meshes, PLY and PCD, read and written; glTF always has y up.
    #[cfg_attr(feature = "cli", arg(long, value_name = "AXIS", default_value = "z", ignore_case = true))]
    #[cfg_attr(feature = "cli", arg(value_parser = values::choice::<Up>()))]
    pub up: Up,
    /// Multiply lengths: one factor for all inputs, or one for each in turn, such as 1,1000.
    // The last serves for any further inputs. Of longitudes, latitudes and heights it multiplies the heights.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FACTORS", value_delimiter = ','))]
    #[cfg_attr(feature = "cli", arg(value_parser = values::positive))]
    pub scale: Vec<f64>,
    /// x and y are longitude and latitude, in every input that does not say otherwise.
    #[cfg_attr(feature = "cli", arg(long))]
    pub lonlat: bool,
    /// The reference system of inputs that state none, such as EPSG:2154 or EPSG:26910+5703.
    #[cfg_attr(feature = "cli", arg(long, value_name = "CRS"))]
    pub crs: Option<String>,
    /// Work and write in this reference system. By default the first input's.
    #[cfg_attr(feature = "cli", arg(long, value_name = "CRS"))]
    pub to_crs: Option<String>,
    /// Where x and y are zero once degrees have become metres. By default the first input's centre. With a
    /// height, it is also where the zero of every input in plain lengths lies.
    // The whole path keeps clap from taking the numbers for values of their own.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LON,LAT[,HEIGHT]", value_parser = values::list))]
    #[schemars(length(min = 2, max = 3))]
    pub origin: Option<std::vec::Vec<f64>>,
    /// The x, y and z columns of a table, by heading or by number from 1, or a survey order such as PNEZD. Two name
    /// only x and y.
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B,C", value_delimiter = ','))]
    #[schemars(extend("format" = "words"))]
    pub columns: Vec<String>,
    /// The sheet of a workbook, if several hold numbers.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,
    /// The surface of a LandXML file that has several: one name for all such files, or one for each in turn.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", value_delimiter = ','))]
    #[schemars(extend("format" = "words"))]
    pub surface: Vec<String>,
    /// The third column of a table, or the value of a grid, counts downward.
    #[cfg_attr(feature = "cli", arg(long))]
    pub depth: bool,
    /// The decimal mark of a table in which 1,234 could be either.
    #[cfg_attr(feature = "cli", arg(long, value_name = "MARK", value_parser = values::choice::<DecimalMark>()))]
    pub decimal: Option<DecimalMark>,
    /// Keep only these LAS classes, such as 2,9 for ground and water.
    #[cfg_attr(feature = "cli", arg(long = "class", value_name = "CLASSES", value_delimiter = ','))]
    pub classes: Vec<u8>,
    /// Keep LAS points that are withheld or classed as noise.
    #[cfg_attr(feature = "cli", arg(long))]
    pub keep_noise: bool,
    /// The distance between the pixels of a height image. By default 1.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub pixel_size: Option<f64>,
    /// The heights of black and white in a height image. By default a pixel's value is its height.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LOW,HIGH", value_parser = values::numbers::<2>))]
    pub heights: Option<[f64; 2]>,
    /// A height image is in the Terrain-RGB encoding.
    #[cfg_attr(feature = "cli", arg(long, conflicts_with = "heights"))]
    pub terrain_rgb: bool,
    /// For a folder of lidar sweeps, the table with the sensor's pose at each.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub poses: Option<PathBuf>,
    /// Of a ROS 2 recording, read only these topics of clouds, or this one of odometry.
    #[cfg_attr(feature = "cli", arg(long, value_name = "TOPICS", value_delimiter = ','))]
    #[schemars(extend("format" = "words"))]
    pub topic: Vec<String>,
    /// For ROS clouds whose points have times: on if they are raw, off if they are deskewed already. If the lidar has
    /// its own clock, first or last is the point that the stamp belongs to.
    #[cfg_attr(feature = "cli", arg(long, value_name = "HOW", value_parser = values::choice::<Deskew>()))]
    pub deskew: Option<Deskew>,
    /// Leave degrees as degrees and heights in their own unit, to describe a file rather than measure in it.
    #[serde(skip)]
    #[cfg_attr(feature = "cli", arg(skip))]
    pub as_stored: bool,
}

impl ReadOptions {
    pub(crate) fn origin_lonlat(&self) -> Option<[f64; 2]> {
        self.origin.as_ref()?.first_chunk().copied()
    }

    pub(crate) fn origin_height(&self) -> Option<f64> {
        self.origin.as_ref()?.get(2).copied()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_size = |value: &f64| *value > 0.0 && value.is_finite();
        let is_place = |place: &[f64]| match *place {
            [lon, lat] => crate::georeference::is_lonlat([lon, lat]),
            [lon, lat, height] => {
                crate::georeference::is_lonlat([lon, lat]) && height.abs() <= crate::limits::COORDINATE
            }
            _ => false,
        };
        let (option, way_out) = if !self.scale.iter().all(is_size) {
            ("`scale`", "give factors above zero")
        } else if !self.pixel_size.iter().all(is_size) {
            ("`pixel_size`", "give a length above zero")
        } else if !self.origin.as_deref().is_none_or(is_place) {
            ("`origin`", "give the longitude, then the latitude, in degrees, and perhaps a height in metres")
        } else if !self.heights.iter().flatten().all(|height| height.is_finite()) {
            ("`heights`", "give two finite heights")
        } else if self.columns.len() > 3 || matches!(&self.columns[..], [order] if survey_order(order).is_none()) {
            ("`columns`", "name the columns of x, y and z, or give a survey order such as PNEZD")
        } else {
            return Ok(());
        };
        Err(Error::new(format!("{option} has an impossible value"), way_out).of_kind(ErrorKind::Usage))
    }
}
