use std::path::PathBuf;

use relief::geom::Vec3;
use relief_jobs::walk::{CrowdOptions, WalkOptions, walk};

use crate::{Exit, Result, Terminal, values};

/// Move a character or a crowd through a scene, without a window
#[derive(clap::Args)]
pub struct Args {
    /// A scene file (.toml), a mesh or a height grid
    #[arg(required_unless_present = "join")]
    scene: Option<PathBuf>,
    /// .csv for the track (t,x,y,z,grounded) or a crowd's last places; .png for a picture from above. May repeat
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,
    /// A table of dt,vx,vy,jump: the wanted velocity for each step
    #[arg(long, value_name = "FILE", required_unless_present = "crowd")]
    moves: Option<PathBuf>,
    /// Where the feet start [default: the scene's first spawn]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    from: Option<Vec3>,
    /// Take the picture from here instead of from above
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    eye: Option<Vec3>,
    /// What the eye looks at [default: the middle of where they walked]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, requires = "eye")]
    at: Option<Vec3>,

    /// The capsule's radius [default: the scene's, or 0.3]
    #[arg(long, value_name = "R", value_parser = values::positive, help_heading = "Character")]
    radius: Option<f64>,
    /// Its height [default: the scene's, or 1.8]
    #[arg(long, value_name = "H", value_parser = values::positive, help_heading = "Character")]
    height: Option<f64>,
    /// The tallest ledge that it climbs [default: the scene's, or 0.4]
    #[arg(long, value_name = "H", value_parser = values::non_negative, help_heading = "Character")]
    step: Option<f64>,
    /// The steepest slope that it climbs [default: the scene's, or 45]
    #[arg(long, value_name = "DEG", value_parser = values::non_negative, help_heading = "Character")]
    slope: Option<f64>,
    /// How high it jumps [default: the scene's, or 1]
    #[arg(long, value_name = "H", value_parser = values::non_negative, help_heading = "Character")]
    jump: Option<f64>,
    /// The acceleration of its fall [default: the scene's, or 9.81]
    #[arg(long, value_name = "G", value_parser = values::positive, help_heading = "Character")]
    gravity: Option<f64>,

    /// Let this many characters wander instead
    #[arg(long, value_name = "N", conflicts_with_all = ["moves", "from"], help_heading = "Crowd")]
    crowd: Option<usize>,
    /// For this many steps of 1/60 s
    #[arg(long, value_name = "T", default_value_t = CrowdOptions::default().ticks, conflicts_with = "moves", help_heading = "Crowd")]
    ticks: u64,
    /// Chooses where they start and when they turn
    #[arg(long, value_name = "S", default_value_t = CrowdOptions::default().seed, conflicts_with = "moves", help_heading = "Crowd")]
    seed: u64,
    /// How fast they walk
    #[arg(long, value_name = "V", default_value_t = CrowdOptions::default().speed, value_parser = values::non_negative, conflicts_with = "moves", help_heading = "Crowd")]
    speed: f64,

    /// Play the moves on this server, in real time
    #[arg(long, value_name = "ADDRESS:PORT", conflicts_with_all = ["scene", "crowd", "from"], help_heading = "Together")]
    join: Option<String>,
    /// The server's key
    #[arg(long, value_name = "TEXT", env = "RELIEF_KEY", hide_env_values = true, help_heading = "Together")]
    key: Option<String>,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let (mut options, mut crowd) = (WalkOptions::default(), CrowdOptions::default());
    (options.scene, options.outputs, options.read) = (args.scene, args.outputs, terminal.read_options());
    (options.moves, options.from, options.eye, options.at) = (args.moves, args.from, args.eye, args.at);
    let body = &mut options.body;
    (body.radius, body.height, body.step) = (args.radius, args.height, args.step);
    (body.slope, body.jump, body.gravity) = (args.slope, args.jump, args.gravity);
    (crowd.characters, crowd.ticks) = (args.crowd.unwrap_or(0), args.ticks);
    (crowd.seed, crowd.speed) = (args.seed, args.speed);
    (options.crowd, options.join, options.key) = (args.crowd.map(|_| crowd), args.join, args.key);
    if options.join.is_some() {
        terminal.catch_interrupt();
    }
    terminal.print(&walk(&options, terminal)?)?;
    Ok(Exit::Done)
}
