use std::path::PathBuf;

use relief::terrain::{Gradient, Palette, Thinning};
use relief_jobs::scan::{ScanOptions, scan};

use crate::{Exit, Result, Terminal, values};

/// Mesh points or a range log into a Delaunay terrain
#[derive(clap::Args)]
#[command(after_help = "For example: relief scan tile.laz --class 2 --spacing 0.5 -o ground.ply -o ground.png")]
pub struct Args {
    /// LAS, LAZ, COPC, PLY, PCD, tables or range logs, taken in this order; - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A mesh (.ply .obj .stl .glb), a map (.png) or a height grid (.tif .asc); may repeat
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,
    /// The pitch of a height grid [default: near the points' mean spacing]
    #[arg(long, value_name = "LENGTH", value_parser = values::positive)]
    cell: Option<f64>,
    /// The pixels along a map's longer side [default: 1400]
    #[arg(long, value_name = "N")]
    pixels: Option<usize>,
    #[command(flatten)]
    colors: ColorFlags,
    #[command(flatten)]
    thinning: ThinningFlags,
}

#[derive(clap::Args)]
pub struct ColorFlags {
    /// The ground's colours from steep to level, placed by the normal's z, such as 0.5:807468,1:6a9a50
    #[arg(long, value_name = "COLORS")]
    gradient: Option<Gradient>,
    /// The same for what lies under water
    #[arg(long, value_name = "COLORS")]
    water_gradient: Option<Gradient>,
}

impl ColorFlags {
    pub fn palette(self) -> Palette {
        let default = Palette::default();
        let ground = self.gradient.unwrap_or_else(|| default.ground.clone());
        let water = self.water_gradient.unwrap_or_else(|| default.water.clone());
        default.with_ground(ground).with_water(water)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Meshing points")]
pub struct ThinningFlags {
    /// Drop a point whose nearest kept point, in 3D, is this close or closer
    #[arg(long, value_name = "LENGTH", default_value = "0", value_parser = values::non_negative)]
    spacing: f64,
    /// On flat ground, also drop it if the nearest is this close or closer
    #[arg(long, value_name = "LENGTH", requires = "flat_tolerance", value_parser = values::non_negative)]
    flat_spacing: Option<f64>,
    /// Ground is flat where a point is at most this far above or below the mesh so far
    #[arg(long, value_name = "LENGTH", requires = "flat_spacing", value_parser = values::non_negative)]
    flat_tolerance: Option<f64>,
    /// Leave out triangles with a longer edge in plan, so that gaps in the data stay gaps
    #[arg(long, value_name = "LENGTH", value_parser = values::positive)]
    max_edge: Option<f64>,
    /// A triangle whose centroid is lower is water
    #[arg(long, value_name = "Z", default_value = "0", value_parser = values::finite)]
    sea_level: f64,
    /// Raise lower points to this height
    #[arg(long, value_name = "Z", value_parser = values::finite)]
    min_height: Option<f64>,
}

impl ThinningFlags {
    pub fn thinning(&self) -> Thinning {
        let mut thinning = Thinning::default()
            .with_spacing(self.spacing)
            .with_flat_ground(self.flat_spacing.unwrap_or(0.0), self.flat_tolerance.unwrap_or(0.0))
            .with_sea_level(self.sea_level);
        (thinning.max_edge, thinning.min_height) = (self.max_edge, self.min_height);
        thinning
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut options = ScanOptions::default();
    (options.inputs, options.outputs, options.read) = (args.inputs, args.outputs, terminal.read_options());
    options.thinning = args.thinning.thinning();
    (options.export.palette, options.export.cell, options.export.pixels) =
        (args.colors.palette(), args.cell, args.pixels);
    terminal.print(&scan(&options, terminal)?)?;
    Ok(Exit::Done)
}
