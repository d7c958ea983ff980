//! One thin file for each command: its flags, and the call of its job.

mod adjust;
mod articulate;
mod completions;
mod demo;
mod gap;
mod height;
mod hud;
mod info;
#[cfg(feature = "window")]
mod play;
mod render;
mod scan;
mod sense;
mod serve;
#[cfg(feature = "window")]
mod view;
mod walk;
#[cfg(feature = "window")]
mod window;

use crate::{Exit, Result, Terminal};

/// Each command's help is the comment on its `Args`.
#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one for the whole run")]
pub enum Command {
    Demo(demo::Args),
    Info(info::Args),
    Scan(scan::Args),
    Height(height::Args),
    Gap(gap::Args),
    Articulate(articulate::Args),
    Adjust(adjust::Args),
    Render(render::Args),
    Sense(sense::Args),
    Hud(hud::Args),
    Walk(walk::Args),
    Serve(serve::Args),
    #[cfg(feature = "window")]
    View(view::Args),
    #[cfg(feature = "window")]
    Play(play::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Demo(args) => demo::run(args, terminal),
            Self::Info(args) => info::run(args, terminal),
            Self::Scan(args) => scan::run(args, terminal),
            Self::Height(args) => height::run(args, terminal),
            Self::Gap(args) => gap::run(args, terminal),
            Self::Articulate(args) => articulate::run(args, terminal),
            Self::Adjust(args) => adjust::run(args, terminal),
            Self::Render(args) => render::run(args, terminal),
            Self::Hud(args) => hud::run(args, terminal),
            Self::Sense(args) => sense::run(args, terminal),
            Self::Walk(args) => walk::run(args, terminal),
            Self::Serve(args) => serve::run(args, terminal),
            #[cfg(feature = "window")]
            Self::View(args) => view::run(args, terminal),
            #[cfg(feature = "window")]
            Self::Play(args) => play::run(args, terminal),
            Self::Completions(args) => completions::run(args, terminal),
        }
    }
}
