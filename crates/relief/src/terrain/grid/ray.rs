//! Ray casts against a height field: a descent of its min-max mipmap, a quadtree of height ranges, near blocks first.

use super::{HeightGrid, Pyramid, range};
use crate::geom::Vec3;

/// Covers the rounding of a ray's test against a block, as a share of the coordinates.
const ROUNDING: f64 = 1e-13;

struct Ray {
    origin: Vec3,
    direction: Vec3,
    per_step: Vec3,
    /// Blocks are grown by this, so that rounding in their test loses no hit.
    margin: f64,
}

impl HeightGrid {
    /// How many times `direction` from `origin` the ray first meets the drawn triangles, from either side, if that is
    /// at most `reach`. With a unit direction, that is the distance.
    pub fn first_hit(&self, origin: Vec3, direction: Vec3, reach: f64) -> Option<f64> {
        if self.bounds.is_empty() || !origin.is_finite() || direction.normalized().is_none() {
            return None;
        }
        let pyramid = self.pyramid.get_or_init(|| self.build_pyramid());
        let margin = ROUNDING * origin.abs().max(self.bounds.min.abs()).max(self.bounds.max.abs()).max_element();
        let ray = Ray { origin, direction, per_step: direction.to_array().map(f64::recip).into(), margin };
        self.descend(pyramid, &ray, pyramid.0.len(), [0, 0], reach)
    }

    /// How many blocks of 2^`level` cells there are along x and along y.
    fn blocks(&self, level: usize) -> [usize; 2] {
        self.size.map(|samples| (samples - 1).div_ceil(1 << level))
    }

    fn block_range(&self, pyramid: &Pyramid, level: usize, [column, row]: [usize; 2]) -> Option<[f64; 2]> {
        if level == 0 {
            return self.corners([column, row]).map(range);
        }
        let [columns, rows] = self.blocks(level);
        let found = (column < columns && row < rows).then(|| pyramid.0[level - 1][row * columns + column]);
        found.filter(|[low, high]| low <= high)
    }

    fn build_pyramid(&self) -> Pyramid {
        let mut pyramid = Pyramid(Vec::new());
        while self.blocks(pyramid.0.len()) != [1, 1] {
            let finer = pyramid.0.len();
            let [columns, rows] = self.blocks(finer + 1);
            let ranges = (0..columns * rows).map(|block| {
                let quarter = |i: usize| [block % columns * 2 + (i & 1), block / columns * 2 + (i >> 1)];
                range((0..4).filter_map(|i| self.block_range(&pyramid, finer, quarter(i))).flatten())
            });
            pyramid.0.push(ranges.collect());
        }
        pyramid
    }

    fn descend(&self, pyramid: &Pyramid, ray: &Ray, level: usize, block: [usize; 2], reach: f64) -> Option<f64> {
        let side = |axis: usize| [block[axis], block[axis] + 1].map(|index| self.line(axis, index << level));
        let mut enter = 0.0f64;
        let mut leave = reach;
        for (axis, [low, high]) in [side(0), side(1), self.block_range(pyramid, level, block)?].into_iter().enumerate()
        {
            let [a, b] = [low - ray.margin, high + ray.margin].map(|at| (at - ray.origin[axis]) * ray.per_step[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        if enter > leave {
            return None;
        }
        if level == 0 {
            let triangles = self.cell_triangles(block[0], block[1])?;
            let hits = triangles.iter().filter_map(|triangle| triangle.line_hit(ray.origin, ray.direction));
            return hits.filter(|hit| (0.0..=reach).contains(hit)).reduce(f64::min);
        }
        // A line crosses at most one of the two middle quarters, so this is the order in which it meets them.
        let nearest = usize::from(ray.direction.x < 0.0) | usize::from(ray.direction.y < 0.0) << 1;
        (0..4).map(|i| i ^ nearest).find_map(|i| {
            self.descend(pyramid, ray, level - 1, [block[0] * 2 + (i & 1), block[1] * 2 + (i >> 1)], reach)
        })
    }
}
