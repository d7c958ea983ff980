//! The suites that run in one process with their peers. They are one program, so that it is optimised at link time once.

mod flight;
mod gap;
#[cfg(feature = "gpu")]
mod gpu;
mod network;
mod peer;
mod scale;
mod terrain;
mod vision;
mod walk;
mod world;

use std::process::ExitCode;

fn main() -> ExitCode {
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "flight" => flight::main(),
        "gap" => gap::main(),
        #[cfg(feature = "gpu")]
        "gpu" => gpu::main(),
        "network" => network::main(),
        "peer" => peer::main(),
        "scale" => scale::main(),
        "terrain" => terrain::main(),
        "vision" => vision::main(),
        "walk" => walk::main(),
        "world" => world::main(),
        other => {
            eprintln!("there is no suite \"{other}\"");
            ExitCode::from(2)
        }
    }
}
