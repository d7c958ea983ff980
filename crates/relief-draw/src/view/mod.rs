//! Flat-shaded views of coloured meshes.
//!
//! ```
//! use relief::geom::{Camera, Vec3, shapes};
//! use relief_draw::view::{self, Stage, Style};
//!
//! let mut stage = Stage::default();
//! stage.add(&shapes::sphere(Vec3::ZERO, 1.0, 16)?, |_, _| [200, 40, 40]);
//! let camera = Camera::looking(Vec3::new(0.0, -4.0, 1.0), Vec3::ZERO, 45.0, [160, 90])?;
//! let picture = view::picture(&stage.model(), &camera, &Style::default());
//! let [red, green, ..] = picture.pixel(80, 45).0;
//! assert!(red > 3 * green);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod awareness;
mod pixel;
mod row;
mod shade;
mod shadows;
mod style;

use relief::cull::{Budget, Model, Visible};
use relief::geom::{Aabb, Camera, CameraError, Mesh, Triangle, Vec3};
use relief::raster::Frame;

use crate::Canvas;
pub(crate) use awareness::Awareness;
pub(crate) use shade::Shader;
pub use shade::shade;
pub use shadows::sunlit;
use style::SUN;
pub use style::{Backdrop, Style};

/// Gathers coloured meshes into one [`Model`].
#[derive(Clone, Debug, Default)]
pub struct Stage {
    mesh: Mesh,
    colors: Vec<[u8; 3]>,
}

impl Stage {
    /// Adds a mesh under a fixed light. `color` is given each face's index and corners.
    pub fn add(&mut self, mesh: &Mesh, mut color: impl FnMut(usize, &Triangle) -> [u8; 3]) {
        self.add_shaded(mesh, |face, triangle| lit(color(face, triangle), triangle));
    }

    /// Adds a mesh whose colours already have their light.
    pub fn add_shaded(&mut self, mesh: &Mesh, mut color: impl FnMut(usize, &Triangle) -> [u8; 3]) {
        self.mesh.append(mesh);
        self.colors.extend(mesh.triangles().enumerate().map(|(face, triangle)| color(face, &triangle)));
    }

    /// The box around all that has been added.
    pub fn bounds(&self) -> Aabb {
        self.mesh.bounds()
    }

    /// All that has been added, ready to be culled and drawn.
    pub fn model(&self) -> Model {
        self.numbered_model().0
    }

    /// The same, and for each of its triangles the index of that face among all that were added.
    pub fn numbered_model(&self) -> (Model, Vec<u32>) {
        let mut faces = Vec::with_capacity(self.colors.len());
        let model = Model::from_mesh(&self.mesh, |face, _| {
            faces.push(face as u32);
            self.colors[face]
        });
        (model, faces)
    }
}

/// Both sides of a face look alike, since files seldom agree on which is the front.
fn lit(color: [u8; 3], triangle: &Triangle) -> [u8; 3] {
    let normal = triangle.area_normal().normalized().unwrap_or(Vec3::Z);
    let fill = Vec3::new(0.55, 0.75, 0.37);
    let light = 0.42 + 0.62 * normal.dot(SUN).abs() + 0.16 * normal.dot(fill).abs();
    color.map(|channel| (f64::from(channel) * light + 0.5) as u8)
}

/// A camera that shows all of `bounds` from the side that `toward_eye` points to.
pub fn overview(bounds: Aabb, toward_eye: Vec3, fov: f64, size: [usize; 2]) -> Result<Camera, CameraError> {
    let probe = Camera::looking(toward_eye, Vec3::ZERO, fov, size)?;
    let [forward, right, up] = probe.axes();
    let window = probe.window();
    // For each pair of opposite sides: how far along `across` and how far back the eye is when both touch the box.
    let [(x, behind), (y, below)] = [(right, window.right), (up, window.top)].map(|(across, side)| {
        let slope = side / 1.06;
        let offsets = bounds.corners().map(|corner| corner - bounds.center());
        let reach = |side: Vec3| offsets.iter().map(|offset| offset.dot(side - forward * slope)).fold(0.0, f64::max);
        ((reach(across) - reach(-across)) / 2.0, (reach(across) + reach(-across)) / (2.0 * slope))
    });
    let distance = behind.max(below).max(1e-9);
    let at = bounds.center() + right * x + up * y;
    Camera::looking(at - forward * distance, at, fov, size)?.with_range(distance * 1e-4, f64::INFINITY)
}

/// The picture of `model` from `camera`, with smooth edges.
pub fn picture(model: &Model, camera: &Camera, style: &Style) -> Canvas {
    let mut visible = Visible::default();
    visible.cull_within(model.tree(), camera, &Budget::default());
    picture_of(model, &visible, camera, style)
}

/// As [`picture`], showing only what a cull of the caller's found.
pub fn picture_of(model: &Model, visible: &Visible, camera: &Camera, style: &Style) -> Canvas {
    // Four samples to a pixel, unless the picture is so large that its steps do not show.
    let [width, height] = camera.size();
    let finer = camera.with_size([2 * width, 2 * height]).ok().filter(|_| width * height <= 1 << 22);
    let mut frame = Frame::new(finer.as_ref().unwrap_or(camera));
    model.draw(visible, &mut frame);
    let canvas = shade(model, &frame, style);
    if finer.is_some() { canvas.halved() } else { canvas }
}
