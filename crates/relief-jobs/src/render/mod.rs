//! A picture of surfaces from one place.

pub(crate) mod paint;

use std::path::PathBuf;

use relief::cull::{Budget, Visible};
use relief::geom::{Aabb, Camera, Vec3};
use relief::raster::Frame;
use relief::terrain::Palette;
use relief_draw::Color;
use relief_draw::view::{self, Backdrop, Stage, Style};
use relief_io::{Output, ReadOptions};
use serde::Serialize;

pub use paint::has_no_overhang;

use crate::{Error, Job, Observer, Place, Result, Stopwatch};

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
    let (mut job, mut watch, view) = (Job::new(&options.read, observer)?, Stopwatch::start(), &options.view);
    let outputs = job.outputs(&options.outputs, &["png", "npy"], &options.inputs)?;
    if options.inputs.is_empty() {
        return Err(Error::invalid("there is nothing to draw; name a mesh, a height grid or a point cloud"));
    }
    // Bad settings are refused before the long work.
    camera(options, Aabb::new(Vec3::splat(-0.317), Vec3::splat(0.731)))?;
    let (mut stage, mut is_outdoors) = (Stage::default(), false);
    for input in &options.inputs {
        is_outdoors |= paint::add(&mut job, input, &options.palette, &mut stage)?;
    }
    let (bounds, mut seconds) = (stage.bounds(), Seconds { read: watch.lap(), ..Seconds::default() });
    job.progress("drawing", None)?;
    let (model, (camera, at)) = (stage.model(), camera(options, bounds)?);
    drop(stage);
    seconds.prepare = watch.lap();

    let mut visible = Visible::default();
    if view.cull {
        visible.cull_within(model.tree(), &camera, &view.budget())
    } else {
        visible.everything(model.tree())
    }
    if visible.is_empty() && view.max_triangles != Some(0) {
        let [min, max] =
            [bounds.min, bounds.max].map(|corner| format!("{:.3},{:.3},{:.3}", corner.x, corner.y, corner.z));
        job.warn(format!("nothing is in view: the inputs lie between {min} and {max}"));
    }
    seconds.cull = watch.lap();

    let reach = bounds.size().length() + bounds.distance_squared(camera.pose().translation).sqrt();
    let style = if is_outdoors && !view.wireframe { view.style().with_haze(1.5 * reach) } else { view.style() };
    for output in &outputs {
        if output.extension() == "png" {
            output.write_bytes(&view::picture_of(&model, &visible, &camera, &style).png())?;
        } else {
            let mut frame = Frame::new(&camera);
            model.draw(&visible, &mut frame);
            write_depths(output, &frame)?;
        }
    }
    seconds.draw = watch.lap();
    let (eye, at) = (camera.pose().translation.to_array(), at.to_array());
    Ok(Rendered { triangles: model.len(), triangles_drawn: visible.len(), eye, at, place: job.place(), seconds })
}

/// The camera and the point that it looks at.
fn camera(options: &RenderOptions, bounds: Aabb) -> Result<(Camera, Vec3)> {
    let (ViewOptions { fov, size, far, .. }, at) = (options.view.clone(), options.at.unwrap_or(bounds.center()));
    let make = || {
        let overview = view::overview(bounds, Vec3::new(-0.35, -1.0, 0.75), fov, size)?;
        let camera = Camera::looking(options.eye.unwrap_or(overview.pose().translation), at, fov, size)?;
        let far = far.unwrap_or(f64::INFINITY);
        camera.with_range((bounds.size().length() * 1e-5).clamp(1e-12, 0.01).min(far / 2.0), far)
    };
    Ok((make().map_err(Error::invalid)?, at))
}

pub(crate) fn write_depths(output: &Output, frame: &Frame) -> Result<()> {
    let ([width, height], mut ids, mut row) = (frame.camera().size(), Vec::new(), Vec::new());
    let mut depths = Vec::with_capacity(width * height);
    for y in 0..height {
        frame.row(y, &mut ids, &mut row);
        depths.extend_from_slice(&row);
    }
    Ok(output.write_npy(&[height, width], &depths)?)
}
