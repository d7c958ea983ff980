//! The `relief` program.

mod commands;
mod flags;
mod print;
mod terminal;
mod values;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use relief_jobs::{Error, Result, Speller};
use terminal::Terminal;

/// Terrain from range points, the gap between surfaces, synthetic vision, and characters that never pass through.
#[derive(Parser)]
#[command(name = "relief", version, max_term_width = 120)]
#[command(after_help = "Exit status: 0 done, 1 a requirement was not met, 2 bad usage or input.")]
struct Program {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    flags: flags::Flags,
}

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// A `--require` or a limit was not met.
    Unmet = 1,
}

fn main() -> ExitCode {
    let definition = Program::command();
    let arguments = values::join_negative(&definition, std::env::args_os());
    let program =
        Program::from_arg_matches(&definition.get_matches_from(arguments)).unwrap_or_else(|error| error.exit());
    // A format library's panic comes back as an error that names the file, which is all the user needs to see.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !relief_io::is_decoding() {
            report_panic(panic);
        }
    }));
    // With a handler, a limit on the size of files is an error like a full disk.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let terminal = Terminal::new(program.flags);
    let outcome = terminal.start_threads().and_then(|()| program.command.run(&terminal));
    terminal.clear_progress();
    match outcome {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(Error::ClosedPipe) => ExitCode::SUCCESS,
        Err(Error::Cancelled) => ExitCode::from(130),
        Err(error) => {
            terminal.say("error", &error.spelled(&Speller::flags()));
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_of_all_commands_fit_together() {
        Program::command().debug_assert();
    }
}
