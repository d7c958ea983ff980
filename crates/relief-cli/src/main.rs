//! The `relief` program.

mod commands;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod help;
mod memory;
mod print;
mod program;
mod schema;
mod terminal;

use std::process::ExitCode;

use program::Program;
use relief_jobs::{Error, Speller};
use terminal::Terminal;

const BAD_USAGE_OR_INPUT: u8 = 2;
/// What a shell reports of a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

#[global_allocator]
static ALLOCATOR: memory::ExitWhenFull = memory::ExitWhenFull { status: BAD_USAGE_OR_INPUT };

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::tune();
    let program = Program::from_arguments();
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
    let outcome = terminal.start_threads().and_then(|()| program.command.run(&terminal, Program::definition));
    terminal.clear_progress();
    match outcome {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(Error::ClosedPipe) => ExitCode::SUCCESS,
        Err(Error::Cancelled) => ExitCode::from(INTERRUPTED),
        Err(error) => {
            terminal.say("error", &error.spelled(&Speller::flags()));
            ExitCode::from(BAD_USAGE_OR_INPUT)
        }
    }
}
