//! A picture of surfaces from one place.

pub(crate) mod paint;
mod renderer;

use std::path::PathBuf;

use relief::cull::Budget;
use relief::geom::{Aabb, Vec3};
use relief::raster::Frame;
use relief::terrain::Palette;
use relief_draw::Color;
use relief_draw::view::{Backdrop, Style};
use relief_io::{Output, ReadOptions};
use serde::Serialize;

use crate::gap::Source;
use crate::{Job, Observer, Place, Result};
pub use paint::has_no_overhang;
pub use renderer::{Renderer, View};

/// The picture's shape and how much goes into it, for a still or a flight.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewOptions {
    /// Degrees from the bottom of the picture to the top.
    pub fov: f64,
    /// Width and height in pixels.
    pub size: [usize; 2],
    /// Leave out what lies deeper than this along the view axis.
    pub far: Option<f64>,
    /// Draw only the edges of triangles.
    pub wireframe: bool,
    /// Draw at most this many triangles, evenly spread.
    pub max_triangles: Option<usize>,
    /// Draw a group of triangles that is less than this many pixels across as one speck; 0 thins nothing.
    pub min_pixels: f64,
    /// Whether to cull at all. Without it every triangle goes to the rasteriser, whatever the budgets.
    pub cull: bool,
    /// Leave the background transparent.
    pub transparent: bool,
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self {
            fov: 50.0,
            size: [1280, 720],
            far: None,
            wireframe: false,
            max_triangles: None,
            min_pixels: 1.0,
            cull: true,
            transparent: false,
        }
    }
}

impl ViewOptions {
    pub(crate) fn budget(&self) -> Budget {
        let budget = Budget::default().with_min_pixels(self.min_pixels);
        self.max_triangles.map_or(budget, |most| budget.with_max_items(most))
    }

    pub(crate) fn style(&self) -> Style {
        let backdrop = if self.transparent { Backdrop::Plain(Color::CLEAR) } else { Backdrop::Sky };
        Style::default().with_backdrop(backdrop).with_wireframe(self.wireframe)
    }
}

/// What to draw, and from where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RenderOptions {
    /// Meshes, height grids, point clouds or scene files.
    pub inputs: Vec<PathBuf>,
    /// `.png` for the picture, `.npy` for its depths.
    pub outputs: Vec<PathBuf>,
    /// How to read the inputs.
    pub read: ReadOptions,
    /// Where the eye is. By default it is south-west of the inputs and above them, and sees all of them.
    pub eye: Option<Vec3>,
    /// What it looks at; by default the middle of the inputs.
    pub at: Option<Vec3>,
    /// The picture's shape and budgets.
    pub view: ViewOptions,
    /// The colours of terrain that has none of its own.
    pub palette: Palette,
}

/// What was drawn.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rendered {
    /// The triangles of the inputs.
    pub triangles: usize,
    /// Those handed to the rasteriser, a speck counting as one.
    pub triangles_drawn: usize,
    /// Where the eye was.
    pub eye: [f64; 3],
    /// What it looked at.
    pub at: [f64; 3],
    /// The unit and the origin.
    #[serde(flatten)]
    pub place: Place,
    /// How long each stage took.
    pub seconds: Seconds,
}

/// The seconds that the stages of [`render`] took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// Reading and colouring the inputs.
    pub read: f64,
    /// Building the sphere tree.
    pub prepare: f64,
    /// Culling.
    pub cull: f64,
    /// Drawing and writing the outputs.
    pub draw: f64,
}

/// Draws the inputs together.
pub fn render(options: &RenderOptions, observer: &dyn Observer) -> Result<Rendered> {
    let RenderOptions { inputs, outputs, read, eye, at, view, palette } = options;
    // Bad outputs and settings are refused before the long work.
    Job::new(read, observer)?.outputs(outputs, renderer::EXTENSIONS, inputs)?;
    renderer::camera(*eye, *at, view, Aabb::new(Vec3::splat(-0.317), Vec3::splat(0.731)))?;
    let inputs: Vec<_> = inputs.iter().map(Source::from).collect();
    Ok(Renderer::new(&inputs, read, palette, observer)?.look(*eye, *at, view, outputs, observer)?.result().clone())
}

pub(crate) fn write_depths(output: &Output, frame: &Frame) -> Result<()> {
    let (shape, depths) = renderer::depths(frame);
    Ok(output.write_npy(&shape, &depths)?)
}
