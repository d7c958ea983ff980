//! Surfaces that are read once and looked at from many positions.

use std::path::PathBuf;
use std::sync::Arc;

use relief::cull::{Model, Visible};
use relief::geom::{Aabb, Camera, Vec3};
use relief::raster::Frame;
use relief_draw::Canvas;
use relief_draw::view::{self, Stage, Style};
use relief_io::{Output, ReadOptions};
use schemars::JsonSchema;
use serde::Serialize;

use super::paint;
use super::request::{PaintOptions, ShotOptions, ViewOptions};
use crate::{CoordinateSystem, Data, Error, Job, Observer, Result, Scenery, Stopwatch};

pub(super) const EXTENSIONS: &[&str] = &["png", "npy"];
/// The way from the inputs to an eye that nobody has placed: south, a little west, and above.
const OVERVIEW: Vec3 = Vec3::new(-0.35, -1.0, 0.75);
/// Haze closes in at this many times the distance to the far side of the inputs.
const HAZE_REACHES: f64 = 1.5;

/// Coloured surfaces in a sphere tree. Clones share them.
#[derive(Clone, Debug)]
pub struct Renderer(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    model: Model,
    /// For each of the model's triangles, its index among the inputs' faces.
    faces: Vec<u32>,
    bounds: Aabb,
    is_outdoors: bool,
    files: Vec<PathBuf>,
    coordinates: CoordinateSystem,
    seconds: RenderSeconds,
}

impl Renderer {
    /// Reads meshes, height grids, point clouds or scene files.
    pub fn new(
        inputs: &[Data<Scenery>],
        colors: &PaintOptions,
        read: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<Self> {
        if inputs.is_empty() {
            return Err(Error::invalid("there is nothing to draw; name a mesh, a height grid or a point cloud"));
        }
        let mut job = Job::new(read, observer)?;
        let mut watch = Stopwatch::start();
        let palette = colors.colors.palette(colors.sea_level);
        let mut stage = Stage::default();
        let mut is_outdoors = false;
        for input in inputs {
            is_outdoors |= paint::add(&mut job, input, &palette, &mut stage)?;
        }
        let bounds = stage.bounds();
        let read = watch.lap();
        job.progress("drawing", None)?;
        let (model, faces) = stage.numbered_model();
        let seconds = RenderSeconds { read, prepare: watch.lap(), ..RenderSeconds::default() };
        let files = job.files().to_vec();
        Ok(Self(Arc::new(Loaded { model, faces, bounds, is_outdoors, files, coordinates: job.coordinates(), seconds })))
    }

    /// How many triangles it has.
    pub fn triangles(&self) -> usize {
        self.0.model.len()
    }

    /// Culls for one view, and writes its picture (`.png`) and its depths (`.npy`) to any outputs.
    pub fn look(&self, shot: &ShotOptions, options: &ViewOptions, observer: &dyn Observer) -> Result<Rendered> {
        let Loaded { ref model, bounds, is_outdoors, ref files, ref coordinates, seconds, .. } = *self.0;
        let outputs = Job::new(&ReadOptions::default(), observer)?.outputs(&shot.output, EXTENSIONS, files)?;
        let (camera, at) = camera(shot, options, bounds)?;
        let mut visible = Visible::default();
        let mut watch = Stopwatch::start();
        if options.cull {
            visible.cull_within(model.tree(), &camera, &options.budget())
        } else {
            visible.everything(model.tree())
        }
        if visible.is_empty() && options.max_triangles != Some(0) && !outputs.is_empty() {
            let [min, max] = [bounds.min, bounds.max].map(|Vec3 { x, y, z }| format!("{x:.3},{y:.3},{z:.3}"));
            observer.warn(&format!("nothing is in view: the inputs lie between {min} and {max}"));
        }

        let eye = camera.pose().translation;
        let reach = bounds.size().length() + bounds.distance_squared(eye).sqrt();
        let style = if is_outdoors && !options.wireframe {
            options.style().with_haze(HAZE_REACHES * reach)
        } else {
            options.style()
        };
        let mut view = Rendered {
            triangles: model.len(),
            triangles_drawn: visible.len(),
            eye,
            at,
            coordinates: coordinates.clone(),
            seconds: RenderSeconds { cull: watch.lap(), ..seconds },
            renderer: self.clone(),
            camera,
            visible,
            style,
        };
        for output in &outputs {
            match output.extension() {
                "png" => output.write_bytes(&view.picture().png())?,
                _ => write_depths(output, &view.frame())?,
            }
        }
        view.seconds.draw = watch.lap();
        Ok(view)
    }
}

/// What is in view from one position. It is drawn when asked for.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Rendered {
    /// The triangles of the inputs.
    pub triangles: usize,
    /// Those handed to the rasteriser, a speck counting as one.
    pub triangles_drawn: usize,
    /// Where the eye was.
    pub eye: Vec3,
    /// What it looked at.
    pub at: Vec3,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// How long each stage took.
    pub seconds: RenderSeconds,
    #[serde(skip)]
    renderer: Renderer,
    #[serde(skip)]
    camera: Camera,
    #[serde(skip)]
    visible: Visible,
    #[serde(skip)]
    style: Style,
}

/// The seconds that the stages of a picture took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Seconds")]
#[non_exhaustive]
pub struct RenderSeconds {
    /// Reading and colouring the inputs.
    pub read: f64,
    /// Building the sphere tree.
    pub prepare: f64,
    /// Culling.
    pub cull: f64,
    /// Drawing and writing the outputs.
    pub draw: f64,
}

impl Rendered {
    /// The faces that the cull kept, in order, by their indices through all inputs. A speck counts as one of its group.
    pub fn faces(&self) -> Vec<u32> {
        let ids = self.visible.ids().iter().copied().chain(self.visible.specks().iter().map(|speck| speck.id));
        let mut faces: Vec<u32> = ids.map(|id| self.renderer.0.faces[id as usize]).collect();
        faces.sort_unstable();
        faces
    }

    /// The picture.
    pub fn picture(&self) -> Canvas {
        view::picture_of(&self.renderer.0.model, &self.visible, &self.camera, &self.style)
    }

    /// The rows and columns, and from the top row down each pixel's distance along the view axis; NaN for sky.
    pub fn depths(&self) -> ([usize; 2], Vec<f32>) {
        depths(&self.frame())
    }

    fn frame(&self) -> Frame {
        let mut frame = Frame::new(&self.camera);
        self.renderer.0.model.draw(&self.visible, &mut frame);
        frame
    }
}

/// The camera and the point that it looks at.
pub(super) fn camera(shot: &ShotOptions, options: &ViewOptions, bounds: Aabb) -> Result<(Camera, Vec3)> {
    let ViewOptions { fov, size, far, min_pixels, .. } = *options;
    let at = shot.at.unwrap_or(bounds.center());
    if !(0.0..f64::INFINITY).contains(&min_pixels) {
        return Err(Error::invalid(format!("`min_pixels` must be 0 or more, not {min_pixels}")));
    }
    let make = || {
        let overview = view::overview(bounds, OVERVIEW, fov, size)?;
        let camera = Camera::looking(shot.eye.unwrap_or(overview.pose().translation), at, fov, size)?;
        let far = far.unwrap_or(f64::INFINITY);
        camera.with_range((bounds.size().length() * 1e-5).clamp(1e-12, 0.01).min(far / 2.0), far)
    };
    Ok((make().map_err(Error::invalid)?, at))
}

pub(crate) fn write_depths(output: &Output, frame: &Frame) -> Result<()> {
    let (shape, depths) = depths(frame);
    Ok(output.write_npy(&shape, &depths)?)
}

fn depths(frame: &Frame) -> ([usize; 2], Vec<f32>) {
    let [width, height] = frame.camera().size();
    let mut ids = Vec::new();
    let mut row = Vec::new();
    let mut depths = Vec::with_capacity(width * height);
    for y in 0..height {
        frame.row(y, &mut ids, &mut row);
        depths.extend_from_slice(&row);
    }
    ([height, width], depths)
}
