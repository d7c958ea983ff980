//! The orthographic projection of depth maps and distance maps.

use fearless_simd::prelude::*;

use crate::geom::{Pose, Vec3};
use crate::lanes::Affine;

/// A parallel projection from space to a map's columns, rows and depth.
///
/// Cell (column, row) is sampled at (column + ½, row + ½). The least depth is the nearest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    origin: Vec3,
    axes: [Vec3; 3],
}

impl Projection {
    /// Takes `point` to the dot products of `point - origin` with `column`, `row` and `depth`.
    /// So `origin` is the outer corner of cell (0, 0), and `column` and `row` are as long as one over a cell.
    pub fn new(origin: Vec3, column: Vec3, row: Vec3, depth: Vec3) -> Self {
        Self { origin, axes: [column, row, depth] }
    }

    /// The column, row and depth of `point`.
    #[inline]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        let from = point - self.origin;
        Vec3::new(self.axes[0].dot(from), self.axes[1].dot(from), self.axes[2].dot(from))
    }

    /// The point that is taken to zero, and the axes of columns, rows and depth.
    pub fn parts(&self) -> (Vec3, [Vec3; 3]) {
        (self.origin, self.axes)
    }

    /// The projection of things that `pose` has moved first.
    pub fn of_posed(&self, pose: Pose) -> Self {
        let back = pose.inverse();
        Self { origin: back.apply(self.origin), axes: self.axes.map(|axis| back.rotation.apply(axis)) }
    }

    /// For points relative to `origin`, giving `steps` to a cell and putting the centres of cells at whole cells.
    #[inline(always)]
    pub(super) fn lanes<S: Simd>(&self, simd: S, origin: Vec3, steps: f64) -> Affine<S> {
        let at = self.apply(origin);
        let [x, y, z] = self.axes;
        Affine::new(simd, [x * steps, y * steps, z], Vec3::new((at.x - 0.5) * steps, (at.y - 0.5) * steps, at.z))
    }
}
