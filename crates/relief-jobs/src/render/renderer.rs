//! Surfaces that are read once and looked at from many places.

use std::path::PathBuf;
use std::sync::Arc;

use relief::cull::{Model, Visible};
use relief::geom::{Aabb, Camera, Vec3};
use relief::raster::Frame;
use relief::terrain::Palette;
use relief_draw::Canvas;
use relief_draw::view::{self, Stage, Style};
use relief_io::ReadOptions;

use super::{Rendered, Seconds, ViewOptions, paint, write_depths};
use crate::gap::Source;
use crate::{Error, Job, Observer, Place, Result, Stopwatch};

pub(super) const EXTENSIONS: &[&str] = &["png", "npy"];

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
    place: Place,
    seconds: Seconds,
}

impl Renderer {
    /// Reads meshes, height grids, point clouds or scene files. Terrain without colours takes those of `palette`.
    pub fn new(inputs: &[Source], read: &ReadOptions, palette: &Palette, observer: &dyn Observer) -> Result<Self> {
        if inputs.is_empty() {
            return Err(Error::invalid("there is nothing to draw; name a mesh, a height grid or a point cloud"));
        }
        let (mut job, mut watch) = (Job::new(read, observer)?, Stopwatch::start());
        let (mut stage, mut is_outdoors) = (Stage::default(), false);
        for input in inputs {
            is_outdoors |= match input {
                Source::File(path) => paint::add(&mut job, path, palette, &mut stage)?,
                Source::Mesh(mesh) => paint::add_bare(mesh, palette, &mut stage),
            };
        }
        let (bounds, read) = (stage.bounds(), watch.lap());
        job.progress("drawing", None)?;
        let (model, faces) = stage.numbered_model();
        let seconds = Seconds { read, prepare: watch.lap(), ..Seconds::default() };
        let files = job.files().to_vec();
        Ok(Self(Arc::new(Loaded { model, faces, bounds, is_outdoors, files, place: job.place(), seconds })))
    }

    /// How many triangles it has.
    pub fn triangles(&self) -> usize {
        self.0.model.len()
    }

    /// Culls for one view, and writes its picture (`.png`) and its depths (`.npy`) to any `outputs`.
    /// The defaults of `eye` and `at` are those of [`RenderOptions`](super::RenderOptions).
    pub fn look(
        &self,
        eye: Option<Vec3>,
        at: Option<Vec3>,
        options: &ViewOptions,
        outputs: &[PathBuf],
        observer: &dyn Observer,
    ) -> Result<View> {
        let Loaded { ref model, bounds, is_outdoors, ref files, ref place, seconds, .. } = *self.0;
        let outputs = Job::new(&ReadOptions::default(), observer)?.outputs(outputs, EXTENSIONS, files)?;
        let ((camera, at), mut visible, mut watch) =
            (camera(eye, at, options, bounds)?, Visible::default(), Stopwatch::start());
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
        let style =
            if is_outdoors && !options.wireframe { options.style().with_haze(1.5 * reach) } else { options.style() };
        let result = Rendered {
            triangles: model.len(),
            triangles_drawn: visible.len(),
            eye: eye.to_array(),
            at: at.to_array(),
            place: place.clone(),
            seconds: Seconds { cull: watch.lap(), ..seconds },
        };
        let mut view = View { renderer: self.clone(), camera, visible, style, result };
        for output in &outputs {
            match output.extension() {
                "png" => output.write_bytes(&view.picture().png())?,
                _ => write_depths(output, &view.frame())?,
            }
        }
        view.result.seconds.draw = watch.lap();
        Ok(view)
    }
}

/// What a [`Renderer`] found in view from one place. It draws that when asked.
#[derive(Debug)]
pub struct View {
    renderer: Renderer,
    camera: Camera,
    visible: Visible,
    style: Style,
    result: Rendered,
}

impl View {
    /// Its figures.
    pub fn result(&self) -> &Rendered {
        &self.result
    }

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
pub(super) fn camera(
    eye: Option<Vec3>,
    at: Option<Vec3>,
    options: &ViewOptions,
    bounds: Aabb,
) -> Result<(Camera, Vec3)> {
    let (ViewOptions { fov, size, far, min_pixels, .. }, at) = (options.clone(), at.unwrap_or(bounds.center()));
    if !(0.0..f64::INFINITY).contains(&min_pixels) {
        return Err(Error::invalid(format!("`min_pixels` must be 0 or more, not {min_pixels}")));
    }
    let make = || {
        let overview = view::overview(bounds, Vec3::new(-0.35, -1.0, 0.75), fov, size)?;
        let camera = Camera::looking(eye.unwrap_or(overview.pose().translation), at, fov, size)?;
        let far = far.unwrap_or(f64::INFINITY);
        camera.with_range((bounds.size().length() * 1e-5).clamp(1e-12, 0.01).min(far / 2.0), far)
    };
    Ok((make().map_err(Error::invalid)?, at))
}

pub(super) fn depths(frame: &Frame) -> ([usize; 2], Vec<f32>) {
    let ([width, height], mut ids, mut row) = (frame.camera().size(), Vec::new(), Vec::new());
    let mut depths = Vec::with_capacity(width * height);
    for y in 0..height {
        frame.row(y, &mut ids, &mut row);
        depths.extend_from_slice(&row);
    }
    ([height, width], depths)
}
