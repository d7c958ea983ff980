use std::path::PathBuf;

use relief_jobs::serve::{Event, ServeOptions, serve};

use crate::{Exit, Result, Terminal, values};

/// Share a world with players who join over the network, until Ctrl-C
#[derive(clap::Args)]
pub struct Args {
    /// A scene file (.toml), a mesh or a height grid
    scene: PathBuf,
    /// Where to listen, over UDP. Any address but loopback needs a key; port 0 takes a free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = relief_sim::DEFAULT_ADDRESS)]
    listen: String,
    /// What players must know to join; it also keys the encryption
    #[arg(long, value_name = "TEXT", env = "RELIEF_KEY", hide_env_values = true)]
    key: Option<String>,
    /// Stop once nobody has played for this long
    #[arg(long, value_name = "SECONDS", value_parser = values::positive)]
    idle_exit: Option<f64>,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut options = ServeOptions::default();
    (options.scene, options.read) = (args.scene, terminal.read_options());
    (options.listen, options.key, options.idle_exit) = (Some(args.listen), args.key, args.idle_exit);
    terminal.catch_interrupt();
    let served = serve(&options, terminal, |event| match event {
        Event::Listening(address) => {
            terminal.clear_progress();
            terminal.say("listening", &address.to_string());
        }
        Event::Joined(number) => terminal.say("joined", &format!("player {number}")),
        Event::Left(number) => terminal.say("left", &format!("player {number}")),
        _ => {}
    })?;
    terminal.print(&served)?;
    Ok(Exit::Done)
}
