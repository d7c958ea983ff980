//! One thin file for each command: its flags, and the call of its job.

mod completions;
mod info;
mod render;
mod sense;

use crate::{Exit, Result, Terminal};

/// Each command's help is the comment on its `Args`.
#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one for the whole run")]
pub enum Command {
    Info(info::Args),
    Render(render::Args),
    Sense(sense::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Info(args) => info::run(args, terminal),
            Self::Render(args) => render::run(args, terminal),
            Self::Sense(args) => sense::run(args, terminal),
            Self::Completions(args) => completions::run(args, terminal),
        }
    }
}
