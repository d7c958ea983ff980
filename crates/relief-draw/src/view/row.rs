//! One row of a frame, and where its pixels look.

use relief::geom::{Pose, Vec3};
use relief::raster::Frame;

/// What the pixels of a row hold, and their rays along the world's axes, each as `start + x · step`.
#[derive(Default)]
pub(super) struct Row {
    pub y: usize,
    pub ids: Vec<u32>,
    pub depths: Vec<f32>,
    /// For each unit of depth.
    ray: [[f32; 2]; 3],
    /// From the eye at no depth, which only a parallel view has.
    base: [[f32; 2]; 3],
}

impl Row {
    pub fn load(&mut self, frame: &Frame, y: usize) {
        frame.row(y, &mut self.ids, &mut self.depths);
        let camera = frame.camera().with_pose(Pose::new(frame.camera().pose().rotation, Vec3::ZERO));
        let at = |x: f64, depth: f64| camera.unproject(x, y as f64 + 0.5, depth);
        let line = |first: Vec3, second: Vec3| [0, 1, 2].map(|k| [first[k] as f32, (second - first)[k] as f32]);
        self.ray = line(at(0.5, 1.0) - at(0.5, 0.0), at(1.5, 1.0) - at(1.5, 0.0));
        self.base = line(at(0.5, 0.0), at(1.5, 0.0));
        self.y = y;
    }

    #[inline(always)]
    pub fn ray(&self, axis: usize, x: f32) -> f32 {
        self.ray[axis][0] + x * self.ray[axis][1]
    }

    /// How far from the eye, along one of the world's axes, lies what pixel `x` sees at `depth`.
    #[inline(always)]
    pub fn offset(&self, axis: usize, x: f32, depth: f32) -> f32 {
        self.base[axis][0] + x * self.base[axis][1] + self.ray(axis, x) * depth
    }

    /// The sine of the ray's angle above the horizon.
    #[inline(always)]
    pub fn elevation(&self, x: f32) -> f32 {
        let east = self.ray(0, x);
        let north = self.ray(1, x);
        let up = self.ray(2, x);
        up / (east * east + north * north + up * up).sqrt()
    }
}
