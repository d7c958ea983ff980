//! The flags that every command takes.

use relief_io::{DecimalMark, ReadOptions, Up};

use crate::values;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    Y,
    Z,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mark {
    Point,
    Comma,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading files", next_display_order = 900)]
pub struct Flags {
    /// The up axis of meshes, PLY and PCD, read and written; glTF always has y up
    #[arg(long, global = true, value_name = "AXIS", default_value = "z", ignore_case = true)]
    up: Axis,
    /// Multiply lengths: one factor for all inputs, or one for each, such as 1,1000
    #[arg(long, global = true, value_name = "FACTORS", value_delimiter = ',', value_parser = values::positive)]
    scale: Vec<f64>,
    /// x and y are longitude and latitude
    #[arg(long, global = true)]
    lonlat: bool,
    /// Where x and y are zero once degrees have become metres [default: the first input's centre]
    #[arg(long, global = true, value_name = "LON,LAT", value_parser = values::numbers::<2>)]
    origin: Option<[f64; 2]>,
    /// The x, y and z columns of a table, by heading or by number from 1
    #[arg(long, global = true, value_name = "A,B,C", value_delimiter = ',')]
    columns: Vec<String>,
    /// The third column of a table, or the value of a grid, counts downward
    #[arg(long, global = true)]
    depth: bool,
    /// The decimal mark of a table in which 1,234 could be either
    #[arg(long, global = true, value_name = "MARK")]
    decimal: Option<Mark>,
    /// Keep only these LAS classes, such as 2,9 for ground and water
    #[arg(long, global = true, value_name = "CLASSES", value_delimiter = ',')]
    class: Vec<u8>,
    /// Keep LAS points that are withheld or classed as noise
    #[arg(long, global = true)]
    keep_noise: bool,
    /// The distance between the pixels of a height image [default: 1]
    #[arg(long, global = true, value_name = "LENGTH", value_parser = values::positive)]
    pixel_size: Option<f64>,
    /// The heights of black and white in a height image [default: the pixel's value]
    #[arg(long, global = true, value_name = "LOW,HIGH", value_parser = values::numbers::<2>)]
    heights: Option<[f64; 2]>,
    /// A height image is in the Terrain-RGB encoding
    #[arg(long, global = true, conflicts_with = "heights")]
    terrain_rgb: bool,

    /// Print the result as one JSON object
    #[arg(long, global = true, help_heading = "Running")]
    pub json: bool,
    /// How many threads to use; it never changes a result [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "Running", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl Flags {
    pub fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.up = if matches!(self.up, Axis::Y) { Up::Y } else { Up::Z };
        options.scale.clone_from(&self.scale);
        options.lonlat = self.lonlat;
        options.origin = self.origin;
        options.columns.clone_from(&self.columns);
        options.depth = self.depth;
        options.decimal =
            self.decimal.map(|mark| if matches!(mark, Mark::Comma) { DecimalMark::Comma } else { DecimalMark::Point });
        options.classes.clone_from(&self.class);
        options.keep_noise = self.keep_noise;
        options.pixel_size = self.pixel_size;
        options.heights = self.heights;
        options.terrain_rgb = self.terrain_rgb;
        options
    }
}
