use std::path::PathBuf;

use relief::geom::Vec3;
use relief::terrain::{Gradient, Palette};
use relief_jobs::render::{RenderOptions, ViewOptions, render};

use crate::{Exit, Result, Terminal, values};

/// Draw meshes, height grids, point clouds or scenes from one place, without a GPU
#[derive(clap::Args)]
pub struct Args {
    /// What to draw
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The picture (.png), or its depths along the view axis (.npy); may repeat
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Where the eye is [default: above and to the south-west, seeing everything]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    eye: Option<Vec3>,
    /// What it looks at [default: the middle of the inputs]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector)]
    at: Option<Vec3>,
    /// Terrain below this height is drawn as water
    #[arg(long, value_name = "Z", default_value_t = 0.0, value_parser = values::finite)]
    sea_level: f64,
    /// The colours of terrain from steep to level, such as 0.5:807468,1:6a9a50
    #[arg(long, value_name = "STOPS")]
    gradient: Option<Gradient>,
    #[command(flatten)]
    view: ViewFlags,
}

// The flags that `hud` shares.
#[derive(clap::Args)]
#[command(next_help_heading = "The picture")]
pub struct ViewFlags {
    /// The field of view from bottom to top
    #[arg(long, value_name = "DEGREES", default_value_t = ViewOptions::default().fov, value_parser = values::positive)]
    fov: f64,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    size: [usize; 2],
    /// Leave out what lies farther ahead than this
    #[arg(long, value_name = "DISTANCE", value_parser = values::positive)]
    far: Option<f64>,
    /// Draw only the edges of triangles
    #[arg(long)]
    wireframe: bool,
    /// Draw at most this many triangles, evenly spread
    #[arg(long, value_name = "N")]
    max_triangles: Option<usize>,
    /// Draw a group of triangles that is fewer pixels across than this as one speck; 0 thins nothing
    #[arg(long, value_name = "P", default_value_t = ViewOptions::default().min_pixels, value_parser = values::non_negative)]
    min_pixels: f64,
    /// Hand every triangle to the rasteriser, whatever the budgets
    #[arg(long)]
    no_cull: bool,
    /// Leave the background transparent
    #[arg(long)]
    transparent: bool,
}

impl ViewFlags {
    pub fn options(&self) -> ViewOptions {
        let mut view = ViewOptions::default();
        (view.fov, view.size, view.far) = (self.fov, self.size, self.far);
        (view.max_triangles, view.min_pixels, view.cull) = (self.max_triangles, self.min_pixels, !self.no_cull);
        (view.wireframe, view.transparent) = (self.wireframe, self.transparent);
        view
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Result<Exit> {
    let mut options = RenderOptions::default();
    (options.inputs, options.outputs, options.read) = (args.inputs, args.output, terminal.read_options());
    (options.eye, options.at, options.view) = (args.eye, args.at, args.view.options());
    options.palette = Palette::default().with_sea_level(args.sea_level).with_ground(args.gradient.unwrap_or_default());
    terminal.print(&render(&options, terminal)?)?;
    Ok(Exit::Done)
}
