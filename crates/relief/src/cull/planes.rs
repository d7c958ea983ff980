//! A frustum in a tree's own numbers, tested against a node's sixteen spheres at once.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use crate::geom::{Camera, Frustum, Plane, Vec3};
use crate::index::sphere_tree::{Ball, Node, ROUNDING};

/// Each plane's equation relative to the tree's origin, moved outward by what rounding could take.
#[derive(Clone, Copy, Debug)]
pub(super) struct Planes([[f32; 4]; 6]);

impl Planes {
    pub fn new(frustum: &Frustum, origin: Vec3) -> Self {
        Self(frustum.planes.map(|plane| equation(plane, origin)))
    }

    /// Which entries may be in view, and which are wholly in view.
    #[inline(always)]
    pub fn test<S: Simd>(&self, simd: S, node: &Node) -> (mask32x16<S>, mask32x16<S>) {
        let balls = node.lanes(simd);
        let mut least = distances(simd, self.0[0], balls);
        for &plane in &self.0[1..] {
            least = least.min(distances(simd, plane, balls));
        }
        (least.simd_ge(-balls[3]), least.simd_ge(balls[3]))
    }

    /// As [`test`](Self::test), for one ball.
    #[inline(always)]
    pub fn test_one(&self, ball: Ball) -> (bool, bool) {
        let least = self.0.iter().fold(f32::MAX, |least, &plane| least.min(distance(plane, ball)));
        (least >= -ball.0[3], least >= ball.0[3])
    }
}

/// Gives, for any place, the radius below which a sphere there looks too small.
#[derive(Clone, Copy, Debug)]
pub(super) struct Smallness([f32; 4]);

impl Smallness {
    /// `None` if nothing is too small.
    pub fn new(camera: &Camera, min_pixels: f64, origin: Vec3) -> Option<Self> {
        let radius = min_pixels / 2.0 / camera.scale()[0].max(camera.scale()[1]);
        let depth = equation(Plane::through(camera.pose().translation, camera.axes()[0]), origin);
        let by_depth = if camera.is_parallel() { [0.0, 0.0, 0.0, 1.0] } else { depth };
        (radius > 0.0).then(|| Self(by_depth.map(|value| value * radius as f32)))
    }

    #[inline(always)]
    pub fn test<S: Simd>(&self, simd: S, node: &Node) -> mask32x16<S> {
        let balls = node.lanes(simd);
        balls[3].simd_lt(distances(simd, self.0, balls))
    }

    pub fn test_one(&self, ball: Ball) -> bool {
        ball.0[3] < distance(self.0, ball)
    }
}

fn equation(plane: Plane, origin: Vec3) -> [f32; 4] {
    let [x, y, z] = plane.normal.to_array().map(|value| value as f32);
    let offset = plane.distance(origin);
    // Finite, so that an unused lane fails even against planes at infinity.
    [x, y, z, (offset + offset.abs() * f64::from(ROUNDING)).clamp(-1e30, 1e30) as f32]
}

#[inline(always)]
fn distances<S: Simd>(simd: S, [a, b, c, d]: [f32; 4], [x, y, z, _]: [f32x16<S>; 4]) -> f32x16<S> {
    x.mul_add(a, y.mul_add(b, z.mul_add(c, f32x16::splat(simd, d))))
}

#[inline(always)]
fn distance([a, b, c, d]: [f32; 4], Ball([x, y, z, _]): Ball) -> f32 {
    a * x + b * y + c * z + d
}
