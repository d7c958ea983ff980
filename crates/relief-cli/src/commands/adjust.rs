use std::path::PathBuf;

use relief::gap::AdjustOptions;
use relief::geom::{Sphere, Vec3};
use relief_jobs::adjust::adjust;

use super::gap::StudyFlags;
use crate::{Exit, Result, Terminal, values};

/// Move a part's surface back until it clears another
#[derive(clap::Args)]
pub struct Args {
    /// The part to change
    part: PathBuf,
    /// The part that it has to clear
    opposing: PathBuf,
    /// The adjusted part (.stl .ply .obj .glb .gltf), its picture (.png), its contacts (.csv) or a report (.html)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The gap to leave along the direction; in every direction with --exact or --projections
    #[arg(long, value_name = "LENGTH", default_value_t = 0.0, value_parser = values::non_negative)]
    clearance: f64,
    /// How far the change fades out [default: 1.25 times the range]
    #[arg(long, value_name = "LENGTH", value_parser = values::non_negative)]
    blend: Option<f64>,
    /// The farthest that a vertex may move
    #[arg(long, value_name = "LENGTH", value_parser = values::non_negative)]
    max_move: Option<f64>,
    /// Go on until no place carries more load than this, from 0 to 1
    #[arg(long, value_name = "LOAD", value_parser = values::non_negative)]
    max_load: Option<f64>,
    /// How much has to stay between the surface and the underside
    #[arg(long, value_name = "LENGTH", default_value_t = 0.0, value_parser = values::non_negative)]
    min_thickness: f64,
    /// Change nothing outside this sphere
    #[arg(long, value_name = "X,Y,Z,RADIUS", value_parser = values::numbers::<4>)]
    within: Option<[f64; 4]>,
    /// Move a lattice with this many control points a side, which keeps a cusp's shape
    #[arg(long, value_name = "N")]
    lattice: Option<usize>,
    #[command(flatten)]
    study: StudyFlags,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut limits = AdjustOptions::default().with_clearance(args.clearance);
    (limits.blend, limits.max_move, limits.max_load) = (args.blend, args.max_move, args.max_load);
    (limits.min_thickness, limits.lattice) = (args.min_thickness, args.lattice);
    limits.within = args.within.map(|[x, y, z, radius]| Sphere::new(Vec3::new(x, y, z), radius));
    let adjusted = adjust(&args.study.options([args.part, args.opposing], args.output, terminal), &limits, terminal)?;
    terminal.print(&adjusted)?;
    Ok(if adjusted.cleared { Exit::Done } else { Exit::Unmet })
}
