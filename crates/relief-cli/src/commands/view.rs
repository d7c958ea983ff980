use std::path::PathBuf;

use relief::geom::Vec3;
use relief_window::view::{ViewKind, ViewerOptions, view};

use super::gap::StudyFlags;
use super::hud::{AlertFlags, sensor};
use super::scan::{ColorFlags, ThinningFlags};
use super::window::WindowFlags;
use crate::{Exit, Result, Terminal, values};

/// Look at terrain, the gap between two parts or a flight in a window
#[derive(clap::Args)]
#[command(after_help = "For example: relief view crown.stl opposing.stl chewing.csv\nF1 in the window lists its keys.")]
pub struct Args {
    /// Surfaces; two parts and perhaps a motion; or a range log, a MAVLink .tlog, - or udp://ADDRESS:PORT
    files: Vec<PathBuf>,
    /// What to make of the files [default: by their contents]
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<As>,
    /// The file that Save offers for an adjusted part or sensed ground
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The gap that Adjust leaves, at first
    #[arg(long, value_name = "LENGTH", default_value = "0", value_parser = values::non_negative)]
    clearance: f64,
    #[command(flatten)]
    colors: ColorFlags,
    #[command(flatten)]
    window: WindowFlags,
    #[command(flatten)]
    study: StudyFlags,
    #[command(flatten)]
    flight: FlightFlags,
    #[command(flatten)]
    alerts: AlertFlags,
    #[command(flatten)]
    thinning: ThinningFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum As {
    /// Any number of surfaces together
    Surfaces,
    /// The gap between two parts
    Gap,
    /// Synthetic vision
    Flight,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Flying")]
struct FlightFlags {
    /// Play a log this many times as fast as it was recorded
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = values::positive)]
    speed: f64,
    /// Draw for two eyes this far apart, side by side
    #[arg(long, value_name = "LENGTH", num_args = 0..=1, default_missing_value = "0.064", value_parser = values::positive)]
    stereo: Option<f64>,
    /// Where the eyes are: forward, left and up from the vehicle's position
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = values::vector)]
    seat: Vec3,
    /// Where a MAVLink range finder sits, in the same way; may repeat
    #[arg(long, value_name = "ID:X,Y,Z", value_parser = sensor)]
    sensor: Vec<(u8, Vec3)>,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut options = ViewerOptions::default();
    (options.files, options.output, options.read) = (args.files, args.output, terminal.read_options());
    options.kind = args.kind.map(|kind| match kind {
        As::Surfaces => ViewKind::Surfaces,
        As::Gap => ViewKind::Gap,
        As::Flight => ViewKind::Flight,
    });
    (options.palette, options.window) = (args.colors.palette(), args.window.options());
    (options.gap, options.adjust.clearance) =
        (args.study.options(Default::default(), Vec::new(), terminal), args.clearance);
    let (hud, flight) = (&mut options.hud, args.flight);
    hud.export.palette = options.palette.clone();
    args.alerts.apply(args.thinning, hud);
    (hud.display.rig.stereo, hud.display.rig.seat, hud.sensors) = (flight.stereo, flight.seat, flight.sensor);
    (options.speed, options.palette.sea_level) = (flight.speed, hud.flight.thinning.sea_level);

    let viewed = view(&options, terminal)?;
    terminal.print(&viewed)?;
    Ok(if viewed.gap.is_some_and(|gap| gap.met == Some(false)) { Exit::Unmet } else { Exit::Done })
}
