//! A picture of surfaces from one position.

pub(crate) mod paint;
mod renderer;
mod request;

use relief::geom::{Aabb, Vec3};

use crate::{Data, Job, Observer, Result};
pub(crate) use renderer::write_depths;
pub use renderer::{RenderSeconds, Rendered, Renderer};
pub use request::{PaintOptions, RenderRequest, ShotOptions, ViewOptions};

/// Stands for the inputs' bounds while settings are checked. Its middle is no point that a user would put the eye at.
const ANY_BOUNDS: [f64; 2] = [-0.317, 0.731];

/// Draws the inputs together.
pub fn render(request: &RenderRequest, observer: &dyn Observer) -> Result<Rendered> {
    let RenderRequest { inputs, shot, paint, view, read } = request;
    // Bad outputs and settings are refused before the long work.
    let files: Vec<_> = inputs.iter().filter_map(Data::path).collect();
    Job::new(read, observer)?.outputs(&shot.output, renderer::EXTENSIONS, &files)?;
    renderer::camera(shot, view, Aabb::new(Vec3::splat(ANY_BOUNDS[0]), Vec3::splat(ANY_BOUNDS[1])))?;
    Renderer::new(inputs, paint, read, observer)?.look(shot, view, observer)
}
