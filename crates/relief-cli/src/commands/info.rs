use std::path::PathBuf;

use crate::{Exit, Result, Terminal};

/// Say what a file holds: its kind, counts, bounds and unit
#[derive(clap::Args)]
pub struct Args {
    /// Points, a mesh, a height grid or a motion; - for standard input
    file: PathBuf,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    terminal.print(&relief_jobs::info::info(&args.file, &terminal.read_options(), terminal)?)?;
    Ok(Exit::Done)
}
