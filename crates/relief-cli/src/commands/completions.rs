use std::io::Write;

use clap::CommandFactory;

use crate::{Exit, Program, Result, Terminal};

/// Print the script that lets a shell complete commands and flags
#[derive(clap::Args)]
#[command(after_help = "For example: relief completions bash > ~/.local/share/bash-completion/completions/relief")]
pub struct Args {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

pub fn run(args: Args, _: &Terminal) -> Result<Exit> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Program::command(), "relief", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}
