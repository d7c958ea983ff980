use std::path::PathBuf;

use crate::{Exit, Result, Terminal};

/// Run every job on inputs of its own making, and show the results on a page
#[derive(clap::Args)]
pub struct Args {
    /// The folder for the inputs, the results and index.html
    #[arg(long, value_name = "DIR", default_value = "relief-demo")]
    out: PathBuf,
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    terminal.print(&relief_jobs::demo::demo(&args.out, terminal)?)?;
    Ok(Exit::Done)
}
