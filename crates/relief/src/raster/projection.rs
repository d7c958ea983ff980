use fearless_simd::prelude::*;

use crate::geom::{Pose, Vec3};
use crate::lanes::Vec3x8;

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
        Affine {
            rows: [Vec3x8::splat(simd, x * steps), Vec3x8::splat(simd, y * steps), Vec3x8::splat(simd, z)],
            shift: Vec3x8::splat(simd, Vec3::new((at.x - 0.5) * steps, (at.y - 0.5) * steps, at.z)),
        }
    }
}

pub(super) struct Affine<S: Simd> {
    rows: [Vec3x8<S>; 3],
    shift: Vec3x8<S>,
}

impl<S: Simd> Affine<S> {
    #[inline(always)]
    pub fn point(&self, p: Vec3x8<S>) -> Vec3x8<S> {
        let [x, y, z] = self.rows;
        Vec3x8 {
            x: p.x.mul_add(x.x, p.y.mul_add(x.y, p.z.mul_add(x.z, self.shift.x))),
            y: p.x.mul_add(y.x, p.y.mul_add(y.y, p.z.mul_add(y.z, self.shift.y))),
            z: p.x.mul_add(z.x, p.y.mul_add(z.y, p.z.mul_add(z.z, self.shift.z))),
        }
    }

    /// Half the size of the box around a projected box.
    #[inline(always)]
    pub fn half_size(&self, half: Vec3x8<S>) -> Vec3x8<S> {
        let [x, y, z] = self.rows;
        Vec3x8 { x: x.abs().dot(half), y: y.abs().dot(half), z: z.abs().dot(half) }
    }
}
