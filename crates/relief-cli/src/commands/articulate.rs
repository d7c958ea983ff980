use std::path::PathBuf;

use relief::dental::Movement;
use relief::geom::Vec3;
use relief_jobs::articulate::{ArticulateOptions, articulate};

use crate::{Exit, Result, Terminal, values};

/// Make the lower jaw's motion, as its teeth guide it
#[derive(clap::Args)]
pub struct Args {
    /// The upper jaw
    upper: PathBuf,
    /// The lower jaw, in occlusion
    lower: PathBuf,
    /// The motion (.csv)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// What the jaw does; left and right are the patient's
    #[arg(long, value_name = "NAME", default_value = "all")]
    movement: Name,
    /// How far the incisors go forward or aside [default: 3 mm]
    #[arg(long, value_name = "LENGTH", value_parser = values::positive)]
    distance: Option<f64>,
    /// The condylar inclination
    #[arg(long, value_name = "DEGREES", default_value_t = 35.0, value_parser = values::finite)]
    condylar: f64,
    /// The Bennett angle
    #[arg(long, value_name = "DEGREES", default_value_t = 10.0, value_parser = values::finite)]
    bennett: f64,
    /// The immediate side shift
    #[arg(long, value_name = "LENGTH", default_value_t = 0.0, value_parser = values::non_negative)]
    side_shift: f64,
    /// The point midway between the condyles [default: by an average-value triangle]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    hinge: Option<Vec3>,
    /// The distance between the condyles [default: 110 mm]
    #[arg(long, value_name = "LENGTH", value_parser = values::positive)]
    width: Option<f64>,
    /// The way to the front [default: from the arch's opening]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    forward: Option<Vec3>,
    /// The way from the upper jaw to the lower [default: found from the surfaces]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    direction: Option<Vec3>,
    /// How many chewing loops there are
    #[arg(long, value_name = "N", default_value_t = 2)]
    loops: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    Protrusion,
    Left,
    Right,
    Chew,
    All,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut options = ArticulateOptions::new(args.upper, args.lower);
    (options.outputs, options.read) = (args.output, terminal.read_options());
    let articulator = &mut options.articulator;
    articulator.movement = match args.movement {
        Name::Protrusion => Movement::Protrusion,
        Name::Left => Movement::Left,
        Name::Right => Movement::Right,
        Name::Chew => Movement::Chew,
        Name::All => Movement::All,
    };
    (articulator.distance, articulator.loops) = (args.distance, args.loops);
    (articulator.condylar, articulator.bennett, articulator.side_shift) =
        (args.condylar, args.bennett, args.side_shift);
    (articulator.hinge, articulator.width) = (args.hinge, args.width);
    (articulator.forward, articulator.direction) = (args.forward, args.direction);
    terminal.print(&articulate(&options, terminal)?)?;
    Ok(Exit::Done)
}
