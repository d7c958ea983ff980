//! The flags of every command that opens the window.

use std::path::PathBuf;

use relief_window::{Quality, WindowOptions};

use crate::values;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    /// Jagged edges and no shadows
    Plain,
    /// Smooth edges and shadows
    Fine,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The window")]
pub struct WindowFlags {
    /// Its size at first
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = values::size)]
    size: [usize; 2],
    /// Where F12 saves screenshots
    #[arg(long, value_name = "DIR", default_value = ".")]
    screenshots: PathBuf,
    /// How much a picture may cost [default: fine on a GPU, plain on a software adapter]
    #[arg(long, value_name = "LEVEL")]
    quality: Option<Level>,
    /// Start with the edges of triangles shown
    #[arg(long)]
    wireframe: bool,
    /// Start with the frame time and the counts of triangles shown
    #[arg(long)]
    overlay: bool,
}

impl WindowFlags {
    pub fn options(self) -> WindowOptions {
        let mut options = WindowOptions::default();
        (options.size, options.screenshots) = (self.size, self.screenshots);
        (options.wireframe, options.overlay) = (self.wireframe, self.overlay);
        options.quality =
            self.quality.map(|level| if matches!(level, Level::Fine) { Quality::Fine } else { Quality::Plain });
        options
    }
}
