use std::path::PathBuf;

use relief::geom::Vec3;
use relief::motion::Carry;
use relief_jobs::gap::{Backend, GapOptions, gap};

use crate::{Exit, Result, Terminal, values};

/// Map the room between two surfaces, at rest or through a motion
#[derive(clap::Args)]
pub struct Args {
    /// The part to map: a mesh, a height grid or a point cloud
    fixed: PathBuf,
    /// The other part
    moving: PathBuf,
    /// FIXED with its values (.ply .glb .gltf .obj), a picture (.png), the cells (.npy), the contacts (.csv) or a report (.html)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    study: StudyFlags,
}

/// What `gap` and `adjust` share.
#[derive(clap::Args)]
#[command(next_help_heading = "Measuring")]
pub struct StudyFlags {
    /// The way from the first part toward the second [default: found from the surfaces]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    direction: Option<Vec3>,
    /// The grid's pitch [default: by the parts' size, 0.1 for a jaw in mm]
    #[arg(long, value_name = "LENGTH", value_parser = values::positive)]
    cell: Option<f64>,
    /// The gap up to which values are mapped [default: by size, 0.8 for a jaw]
    #[arg(long, value_name = "LENGTH", value_parser = values::positive)]
    range: Option<f64>,
    /// The gap that counts as contact [default: by size, 0.1 for a jaw]
    #[arg(long, value_name = "LENGTH", value_parser = values::non_negative)]
    contact: Option<f64>,
    /// Also look along this many directions within the cone
    #[arg(long, value_name = "N", default_value_t = 0)]
    projections: usize,
    /// How far those directions lean at most
    #[arg(long, value_name = "DEGREES", default_value_t = 60.0, value_parser = values::positive)]
    cone: f64,
    /// Vertices take their signed distance to the closest point
    #[arg(long)]
    exact: bool,
    /// Go through these poses, and keep each place's least gap
    #[arg(long, value_name = "FILE")]
    motion: Option<PathBuf>,
    /// Which part the motion carries: the first (fixed) or the second (moving)
    #[arg(long, value_name = "PART", default_value = "moving")]
    carry: Carried,
    /// Use the motion's own poses, and none between them
    #[arg(long)]
    poses_as_given: bool,
    /// Exit 1 unless the parts stay this far apart in every direction
    #[arg(long, value_name = "DISTANCE", value_parser = values::finite)]
    require: Option<f64>,
    /// The way to the front, which tells left from right [default: from the arch's opening]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    forward: Option<Vec3>,
    /// Where the maps are drawn; gpu accepts a software adapter
    #[arg(long, value_name = "WHERE", default_value = "cpu")]
    backend: Device,
    /// What pictures and reports call the unit of length, such as mm
    #[arg(long, value_name = "NAME")]
    unit_name: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Carried {
    Fixed,
    Moving,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Device {
    Cpu,
    Gpu,
    Auto,
}

impl StudyFlags {
    pub fn options(self, [fixed, moving]: [PathBuf; 2], outputs: Vec<PathBuf>, terminal: &Terminal) -> GapOptions {
        let mut options = GapOptions::new(fixed, moving);
        (options.outputs, options.read) = (outputs, terminal.read_options());
        (options.motion, options.require, options.unit_name) = (self.motion, self.require, self.unit_name);
        options.backend = match self.backend {
            Device::Cpu => Backend::Cpu,
            Device::Gpu => Backend::Gpu,
            Device::Auto => Backend::Auto,
        };
        let study = &mut options.study;
        (study.direction, study.forward) = (self.direction, self.forward);
        (study.cell, study.range, study.contact) = (self.cell, self.range, self.contact);
        (study.projections, study.cone, study.exact) = (self.projections, self.cone, self.exact);
        study.poses_as_given = self.poses_as_given;
        study.carry = match self.carry {
            Carried::Fixed => Carry::Fixed,
            Carried::Moving => Carry::Moving,
        };
        options
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let measured = gap(&args.study.options([args.fixed, args.moving], args.output, terminal), terminal)?;
    terminal.print(&measured)?;
    Ok(if measured.met == Some(false) { Exit::Unmet } else { Exit::Done })
}
