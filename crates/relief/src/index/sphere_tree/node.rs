//! Sixteen spheres side by side, and the arithmetic on them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use crate::geom::{Sphere, Vec3};

/// The most entries that a node holds.
pub(crate) const WIDTH: usize = 16;
/// No node, or no item.
pub(crate) const NONE: u32 = u32::MAX;
/// Covers the rounding of a few `f32` operations, as a share of the numbers in them.
pub(crate) const ROUNDING: f32 = 5e-7;
/// Squares of larger lengths would overflow.
const LARGEST: f32 = 1e18;

/// A sphere relative to the tree's origin: x, y, z and a radius that covers their rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ball(pub [f32; 4]);

impl Ball {
    /// Fills unused lanes. It fails every test.
    const EMPTY: Self = Self([0.0, 0.0, 0.0, f32::NEG_INFINITY]);

    #[inline(always)]
    pub fn of(sphere: Sphere, origin: Vec3) -> Self {
        let [x, y, z] = (sphere.center - origin).to_array().map(|v| v as f32);
        let radius = sphere.radius.abs() as f32;
        let size = x.abs() + y.abs() + z.abs() + radius;
        Self(if size < LARGEST { [x, y, z, radius + size * ROUNDING] } else { [0.0, 0.0, 0.0, f32::INFINITY] })
    }

    #[inline(always)]
    pub fn sphere(self, origin: Vec3) -> Sphere {
        let [x, y, z, radius] = self.0.map(f64::from);
        Sphere::new(origin + Vec3::new(x, y, z), radius)
    }
}

/// A leaf's entries are items, and any other node's are nodes one level down. They fill the first lanes.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Node {
    /// As `[x, y, z or radius][lane]`.
    pub balls: [[f32; WIDTH]; 4],
    pub ids: [u32; WIDTH],
    /// Holds all of `balls`. The parent has a copy.
    pub bound: Ball,
    pub parent: u32,
    pub count: u32,
    /// Zero for a leaf.
    pub level: u32,
}

impl Default for Node {
    fn default() -> Self {
        let balls = Ball::EMPTY.0.map(|value| [value; WIDTH]);
        Self { balls, ids: [NONE; WIDTH], bound: Ball::EMPTY, parent: NONE, count: 0, level: 0 }
    }
}

impl Node {
    #[inline(always)]
    pub fn ball(&self, lane: usize) -> Ball {
        Ball([0, 1, 2, 3].map(|k| self.balls[k][lane % WIDTH]))
    }

    pub fn entries(&self) -> impl Iterator<Item = (u32, Ball)> + '_ {
        (0..self.count as usize).map(|lane| (self.ids[lane], self.ball(lane)))
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, id: u32, ball: Ball) {
        self.ids[lane % WIDTH] = id;
        (0..4).for_each(|k| self.balls[k][lane % WIDTH] = ball.0[k]);
    }

    #[inline(always)]
    pub fn push(&mut self, id: u32, ball: Ball) {
        self.set(self.count as usize, id, ball);
        self.count += 1;
    }

    /// Moves the last entry into `lane`.
    #[inline(always)]
    pub fn remove(&mut self, lane: usize) {
        self.count -= 1;
        let last = self.count as usize;
        self.set(lane, self.ids[last % WIDTH], self.ball(last));
        self.set(last, NONE, Ball::EMPTY);
    }

    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S) -> [f32x16<S>; 4] {
        let [x, y, z, radius] = &self.balls;
        [
            f32x16::load_array_ref(simd, x),
            f32x16::load_array_ref(simd, y),
            f32x16::load_array_ref(simd, z),
            f32x16::load_array_ref(simd, radius),
        ]
    }

    #[inline(always)]
    pub fn lane_of<S: Simd>(&self, simd: S, id: u32) -> usize {
        u32x16::load_array_ref(simd, &self.ids).simd_eq(id).to_bitmask().trailing_zeros() as usize
    }

    /// Rounded the same way on every processor, so that trees are too.
    #[inline(always)]
    pub fn distances_squared<S: Simd>(&self, simd: S, to: Ball) -> f32x16<S> {
        let [x, y, z, _] = self.lanes(simd);
        let (x, y, z) = (x - to.0[0], y - to.0[1], z - to.0[2]);
        x * x + y * y + z * z
    }

    /// The entry whose centre is nearest to that of `ball`.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, ball: Ball) -> u32 {
        // The bits of a square order as it does, and its last four make room for the lane.
        let lanes = u32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let keys = (self.distances_squared(simd, ball).to_bits() & !15) | lanes;
        self.ids[lanes.simd_lt(self.count).select(keys, u32x16::splat(simd, NONE)).reduce_min() as usize % WIDTH]
    }

    /// The ball around all entries, about the middle of their box.
    #[inline(always)]
    pub fn fit<S: Simd>(&self, simd: S) -> Ball {
        if self.count == 0 {
            return Ball::EMPTY;
        }
        let [x, y, z, radius] = self.lanes(simd);
        let reach = radius.min(LARGEST);
        let middle = Ball([middle(x, reach), middle(y, reach), middle(z, reach), 0.0]);
        let farthest = (self.distances_squared(simd, middle).sqrt() + radius).reduce_max();
        Ball([middle.0[0], middle.0[1], middle.0[2], farthest * (1.0 + ROUNDING)])
    }
}

#[inline(always)]
fn middle<S: Simd>(centers: f32x16<S>, reach: f32x16<S>) -> f32 {
    (((centers - reach).reduce_min() + (centers + reach).reduce_max()) * 0.5).clamp(-LARGEST, LARGEST)
}
