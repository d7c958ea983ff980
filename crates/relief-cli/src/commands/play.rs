use std::path::PathBuf;

use relief::geom::Vec3;
use relief_window::play::{PlayOptions, play};

use super::window::WindowFlags;
use crate::{Exit, Result, Terminal, values};

/// Walk through a world in a window, alone or with others
#[derive(clap::Args)]
#[command(after_help = "For example: relief play farm\nF1 in the window lists its keys.")]
pub struct Args {
    /// A scene file (.toml), a mesh, a terrain, or a built-in world: compound or farm [default: compound]
    scene: Option<PathBuf>,
    /// Where the feet start [default: the scene's spawns]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    from: Option<Vec3>,
    /// The way to face from there, counter-clockwise from x
    #[arg(long, value_name = "DEG", default_value = "0", requires = "from")]
    heading: f64,
    /// Start by looking through the player's eyes
    #[arg(long)]
    first_person: bool,
    /// A file that changes which keys and buttons do what
    #[arg(long, value_name = "FILE")]
    bindings: Option<PathBuf>,

    /// Let others join here, over UDP. Any address but loopback needs a key [default: 127.0.0.1:4747]
    #[arg(long, value_name = "ADDRESS:PORT", num_args = 0..=1, default_missing_value = relief_sim::DEFAULT_ADDRESS, help_heading = "Together")]
    host: Option<String>,
    /// Enter this server's world
    #[arg(long, value_name = "ADDRESS:PORT", conflicts_with_all = ["scene", "host", "from"], help_heading = "Together")]
    join: Option<String>,
    /// What players must know to join; it also keys the encryption
    #[arg(long, value_name = "TEXT", env = "RELIEF_KEY", hide_env_values = true, help_heading = "Together")]
    key: Option<String>,
    #[command(flatten)]
    window: WindowFlags,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut options = PlayOptions::default();
    (options.scene, options.read, options.window) = (args.scene, terminal.read_options(), args.window.options());
    (options.from, options.heading) = (args.from, args.heading);
    (options.first_person, options.bindings) = (args.first_person, args.bindings);
    (options.host, options.join, options.key) = (args.host, args.join, args.key);
    let played = play(&options, terminal, |address| terminal.say("listening", &address.to_string()))?;
    terminal.print(&played)?;
    Ok(Exit::Done)
}
