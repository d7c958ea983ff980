use std::path::PathBuf;

use relief::geom::{Pose, Rotation, Vec3};
use relief::terrain::Palette;
use relief_jobs::hud::{DisplayKind, DisplayOptions, Glass, HudOptions, hud};

use super::render::ViewFlags;
use super::scan::{ColorFlags, ThinningFlags};
use crate::{Exit, Result, Terminal, values};

/// Show the ground that a vehicle has sensed, with terrain alerts (not certified for navigation)
#[derive(clap::Args)]
#[command(after_help = "For example: relief hud udp://0.0.0.0:14550 --spacing 0.5 -o frames/ -o ground.ply")]
pub struct Args {
    /// A range log, a MAVLink .tlog, - for either on standard input, or udp://ADDRESS:PORT to listen on
    source: PathBuf,
    /// DIR/ for numbered frames, .apng for all of them, .png for the last, a mesh or grid for the ground; may repeat
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,
    /// Frames for each second of the source's time
    #[arg(long, value_name = "N", default_value = "10", value_parser = values::positive)]
    fps: f64,
    /// Go on from this earlier scan
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// End when a live source has been silent for this long
    #[arg(long, value_name = "SECONDS", value_parser = values::positive)]
    idle_exit: Option<f64>,
    /// Where a MAVLink range finder sits: forward, left and up from the vehicle's position; may repeat
    #[arg(long, value_name = "ID:X,Y,Z", value_parser = sensor)]
    sensor: Vec<(u8, Vec3)>,
    /// The pitch of a height grid [default: near the points' mean spacing]
    #[arg(long, value_name = "LENGTH", value_parser = values::positive)]
    cell: Option<f64>,
    #[command(flatten)]
    colors: ColorFlags,
    #[command(flatten)]
    alerts: AlertFlags,
    #[command(flatten)]
    display: DisplayFlags,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    thinning: ThinningFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Terrain awareness")]
pub struct AlertFlags {
    /// Raise a caution this long before impact
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = values::non_negative)]
    caution: f64,
    /// Raise a warning this long before impact
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = values::non_negative)]
    warning: f64,
    /// Passing less than this far above the ground counts as an impact
    #[arg(long, value_name = "LENGTH", default_value = "0", value_parser = values::non_negative)]
    margin: f64,
    /// Ground is red above the vehicle and down to this far below it
    #[arg(long, value_name = "LENGTH", default_value = "30", value_parser = values::non_negative)]
    red: f64,
    /// Below that it is yellow, down to this far below the vehicle
    #[arg(long, value_name = "LENGTH", default_value = "300", value_parser = values::non_negative)]
    yellow: f64,
    /// Show the ground in its natural colours, without red and yellow
    #[arg(long, conflicts_with_all = ["red", "yellow"])]
    natural: bool,
}

impl AlertFlags {
    /// The colours are those of `options.export`, as far as the user has chosen any.
    pub fn apply(self, thinning: ThinningFlags, options: &mut HudOptions) {
        let flight = &mut options.flight;
        (flight.thinning, flight.palette.water) = (thinning.thinning(), options.export.palette.water.clone());
        if self.natural || options.export.palette.ground != Palette::default().ground {
            flight.palette.ground = options.export.palette.ground.clone();
        }
        (flight.caution, flight.warning, flight.margin) = (self.caution, self.warning, self.margin);
        options.display.bands = (!self.natural).then_some([self.red, self.yellow]);
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Surface {
    /// A screen that looks along the nose
    Monitor,
    /// A glass fixed before the seat
    Glass,
    /// A display that moves with the head
    Head,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The display (places are forward, left and up on the vehicle)")]
struct DisplayFlags {
    /// What the picture appears on [default: monitor, or as --glass, --head or --look imply]
    #[arg(long, value_name = "KIND")]
    projection: Option<Surface>,
    /// Where the seat is
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = values::vector)]
    seat: Vec3,
    /// How far the eyes are above the seat
    #[arg(long, value_name = "LENGTH", default_value = "0", value_parser = values::finite)]
    eye_height: f64,
    /// The glass's middle from the seat, its width and its height [default: 0.6 ahead, 0.05 below the eyes, 0.3 high]
    #[arg(long, value_name = "X,Y,Z,W,H", value_parser = values::numbers::<5>)]
    glass: Option<[f64; 5]>,
    /// A motion file of the head's pose from its rest, in the source's time
    #[arg(long, value_name = "FILE")]
    head: Option<PathBuf>,
    /// Hold the head turned by these degrees to the right and up
    #[arg(long, value_name = "RIGHT,UP", conflicts_with = "head", value_parser = values::numbers::<2>)]
    look: Option<[f64; 2]>,
    /// Draw for two eyes this far apart, side by side
    #[arg(long, value_name = "LENGTH", num_args = 0..=1, default_missing_value = "0.064", value_parser = values::positive)]
    stereo: Option<f64>,
    /// Watch from this fixed place in the world instead
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    eye: Option<Vec3>,
    /// Keep looking at this place in the world [default with --eye: the vehicle]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    at: Option<Vec3>,
    /// Draw over this picture, or over a folder of them, one for each frame
    #[arg(long, value_name = "PATH")]
    background: Option<PathBuf>,
    /// Of the ground, from 0 to 1 [default: 1, or 0.55 over the real view]
    #[arg(long, value_name = "SHARE")]
    opacity: Option<f32>,
    /// Leave out the horizon, the read-outs and the alerts
    #[arg(long)]
    no_symbols: bool,
    /// Leave out the grid lines on the ground
    #[arg(long)]
    no_grid: bool,
    /// Spread each cull over this many frames
    #[arg(long, value_name = "N", default_value = "15", value_parser = clap::value_parser!(u16).range(1..))]
    cull_ticks: u16,
}

impl DisplayFlags {
    fn apply(self, options: &mut HudOptions) {
        let display: &mut DisplayOptions = &mut options.display;
        let [width, height] = display.view.size.map(|side| side as f64);
        let shape = width / height / if self.stereo.is_some() { 2.0 } else { 1.0 };
        let [x, y, z, across, down] = self.glass.unwrap_or([0.6, 0.0, self.eye_height - 0.05, 0.3 * shape, 0.3]);
        let has_head = self.head.is_some() || self.look.is_some();
        let implied = self.glass.map(|_| Surface::Glass).or(has_head.then_some(Surface::Head));
        display.rig.projection = match self.projection.or(implied) {
            Some(Surface::Glass) => DisplayKind::Glass(Glass::new(Vec3::new(x, y, z), [across, down])),
            Some(Surface::Head) => DisplayKind::Head,
            Some(Surface::Monitor) | None => DisplayKind::Monitor,
        };
        (display.rig.seat, display.rig.eye_height, display.rig.stereo) = (self.seat, self.eye_height, self.stereo);
        (display.eye, display.at, display.background) = (self.eye, self.at, self.background);
        (display.opacity, display.cull_ticks) = (self.opacity, self.cull_ticks.into());
        (display.symbols, display.grid) = (!self.no_symbols, !self.no_grid);
        let [right, up] = self.look.unwrap_or_default();
        (options.head, options.head_motion) =
            (Pose::new(Rotation::from_angles(0.0, -up, -right), Vec3::ZERO), self.head);
    }
}

pub fn sensor(text: &str) -> std::result::Result<(u8, Vec3), String> {
    let parts = text.split_once(':').and_then(|(id, place)| Some((id.trim().parse().ok()?, place)));
    let (id, place) = parts.ok_or("give an id from 0 to 255 and a place, such as 1:0.2,0,-0.1")?;
    Ok((id, values::vector(place)?))
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut options = HudOptions::new(args.source);
    (options.outputs, options.read, options.resume) = (args.outputs, terminal.read_options(), args.resume);
    (options.fps, options.idle_exit, options.sensors) = (args.fps, args.idle_exit, args.sensor);
    (options.export.palette, options.export.cell) = (args.colors.palette(), args.cell);
    args.alerts.apply(args.thinning, &mut options);
    options.display.view = args.view.options();
    args.display.apply(&mut options);
    terminal.catch_interrupt();
    terminal.print(&hud(&options, terminal)?)?;
    Ok(Exit::Done)
}
