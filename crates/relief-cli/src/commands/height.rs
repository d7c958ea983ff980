use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use relief_jobs::height::{HeightOptions, Interpolation, height};

use super::scan::ThinningFlags;
use crate::{Exit, Result, Terminal};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Interpolate {
    /// Smoothly across each cell
    Bilinear,
    /// On each cell's two triangles, as it is drawn and walked on
    Triangle,
}

/// Print the height of the ground at each place, as CSV
#[derive(clap::Args)]
#[command(after_help = "z is empty where there is no ground. For example: relief height ground.ply stakes.csv")]
pub struct Args {
    /// A mesh, a point cloud or a height grid
    terrain: PathBuf,
    /// A table of x and y; - for standard input
    points: PathBuf,
    /// Write the table to this .csv file instead
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,
    /// How a grid is read between its samples
    #[arg(long, value_name = "HOW", default_value = "bilinear")]
    interpolate: Interpolate,
    #[command(flatten)]
    thinning: ThinningFlags,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut options = HeightOptions::default();
    (options.terrain, options.points, options.outputs) = (args.terrain, args.points, args.outputs);
    (options.read, options.thinning) = (terminal.read_options(), args.thinning.thinning());
    if matches!(args.interpolate, Interpolate::Triangle) {
        options.interpolate = Interpolation::Triangle;
    }
    let heights = height(&options, terminal)?;
    if terminal.json() {
        terminal.print(&heights)?;
    } else if options.outputs.is_empty() {
        terminal.clear_progress();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        heights.write_csv(&mut out)?;
        out.flush()?;
    } else {
        terminal.print(&serde_json::json!({"points": heights.points.len(), "missing": heights.missing}))?;
    }
    Ok(Exit::Done)
}
