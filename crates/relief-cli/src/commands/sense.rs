use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use relief_jobs::Error;
use relief_jobs::sense::{SenseOptions, sense};

use crate::{Exit, Result, Terminal, values};

/// Fly simulated range finders over a surface and write their range log
#[derive(clap::Args)]
pub struct Args {
    /// A mesh, a height grid or a point cloud
    terrain: PathBuf,
    /// The vehicle's poses: a motion file, or a trajectory with roll, pitch and azimuth
    #[arg(long, value_name = "FILE")]
    path: PathBuf,
    /// The range log (.csv) [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Beams in a row, and rows [default: 17x12]
    #[arg(long, value_name = "AxB", value_parser = values::size)]
    beams: Option<[usize; 2]>,
    /// From a row's leftmost beam to its rightmost [default: 90]
    #[arg(long, value_name = "DEGREES", value_parser = values::non_negative)]
    spread: Option<f64>,
    /// Degrees above the nose of the lowest and the highest row [default: -90,8]
    #[arg(long, value_name = "LOW,HIGH", value_parser = values::numbers::<2>)]
    pitch: Option<[f64; 2]>,
    /// Shift the array a little at each reading, as a scanning lidar does
    #[arg(long)]
    scanning: bool,
    /// How far the beams reach [default: no limit]
    #[arg(long, value_name = "DISTANCE", value_parser = values::positive)]
    range: Option<f64>,
    /// Readings each second [default: at the path's poses, at most 10 each second]
    #[arg(long, value_name = "HZ", value_parser = values::positive)]
    rate: Option<f64>,
    /// The standard deviation of each range's error
    #[arg(long, value_name = "LENGTH", default_value_t = 0.0, value_parser = values::non_negative)]
    noise: f64,
    /// The same seed gives the same noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut options = SenseOptions::new(args.terrain, args.path);
    (options.outputs, options.read) = (args.output, terminal.read_options());
    options.beams = args.beams.unwrap_or(options.beams);
    options.spread = args.spread.unwrap_or(options.spread);
    options.pitch = args.pitch.unwrap_or(options.pitch);
    (options.scanning, options.range, options.rate) = (args.scanning, args.range, args.rate);
    (options.noise, options.seed) = (args.noise, args.seed);
    if options.outputs.is_empty() && !terminal.json() {
        let mut out = BufWriter::new(io::stdout().lock());
        sense(&options, Some(&mut out), terminal)?;
        out.flush().map_err(Error::from)?;
    } else {
        terminal.print(&sense(&options, None, terminal)?)?;
    }
    Ok(Exit::Done)
}
