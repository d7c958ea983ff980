//! The vertex stage: takes triangles through a camera, and clips those that reach behind it or out of the guard band.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::target::STEPS;
use super::tiles::{Source, snap};
use crate::geom::{Camera, Vec3};
use crate::index::bvh::each_lane;
use crate::lanes::Vec3x8;
use crate::slab::Slab;

/// A triangle's three corners, each as x, y and z from some origin.
pub(crate) type Corners = [f32; 9];

/// The guard band: corners farther than this many steps from the picture's corner are clipped away. `f32` holds every
/// step up to it.
const GUARD: f32 = (2 * Camera::MAX_SIDE as i32 * STEPS) as f32;
/// Triangles are fetched this many batches before their turn.
const AHEAD: usize = 8;

/// Listed triangles as a camera sees them. In perspective, depth is given as minus its reciprocal, which is linear.
pub(super) struct Projected<'a, S: Simd> {
    triangles: &'a Slab<Corners>,
    ids: &'a [u32],
    /// Taken from each corner first, so that the products stay small near the eye.
    eye: Vec3x8<S>,
    /// Give x and y in steps, times the depth if in perspective, and the depth.
    rows: [Vec3x8<S>; 3],
    shift: Vec3x8<S>,
    near: f32,
    parallel: bool,
    /// What clipping has left of triangles: each piece's index in `ids`, and its snapped corners.
    pub clipped: Vec<(u32, [[f32; 3]; 3])>,
}

impl<'a, S: Simd> Projected<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, camera: &Camera, origin: Vec3, triangles: &'a Slab<Corners>, ids: &'a [u32]) -> Self {
        let [forward, right, up] = camera.axes();
        let [across, down] = camera.scale();
        let window = camera.window();
        let steps = f64::from(STEPS);
        let parallel = camera.is_parallel();
        // Where the view axis meets the picture, with the centres of pixels at whole pixels.
        let axis = Vec3::new(-window.left * across - 0.5, window.top * down - 0.5, 0.0) * steps;
        let (with_depth, constant) = if parallel { (Vec3::ZERO, axis) } else { (axis, Vec3::ZERO) };
        let x = right * (across * steps) + forward * with_depth.x;
        let y = up * (-down * steps) + forward * with_depth.y;
        let eye = camera.pose().translation - origin;
        let lost = Vec3::from(eye.to_array().map(|value| f64::from(value as f32))) - eye;
        Self {
            triangles,
            ids,
            eye: Vec3x8::splat(simd, eye),
            rows: [Vec3x8::splat(simd, x), Vec3x8::splat(simd, y), Vec3x8::splat(simd, forward)],
            shift: Vec3x8::splat(simd, constant + Vec3::new(x.dot(lost), y.dot(lost), forward.dot(lost))),
            near: (camera.near() as f32).max(1e-30),
            parallel,
            clipped: Vec::new(),
        }
    }

    /// Eight triangles side by side. The last batch repeats the last triangle.
    #[inline(always)]
    fn gather(&self, simd: S, batch: u32) -> [Vec3x8<S>; 3] {
        let mut rows = [f32x8::splat(simd, 0.0); 8];
        let mut last = [0.0; 8];
        if let Some(later) = self.ids.get((batch as usize + AHEAD) * 8..).and_then(<[u32]>::first_chunk::<8>) {
            for &id in later {
                self.triangles.fetch(id);
            }
        }
        for lane in 0..8 {
            let corners = &self.triangles[self.ids[(batch as usize * 8 + lane).min(self.ids.len() - 1)]];
            rows[lane] = f32x8::from_slice(simd, &corners[..8]);
            last[lane] = corners[8];
        }
        // Three perfect shuffles transpose eight rows.
        for _ in 0..3 {
            let before = rows;
            for k in 0..4 {
                (rows[2 * k], rows[2 * k + 1]) = before[k].interleave(before[k + 4]);
            }
        }
        [
            Vec3x8 { x: rows[0], y: rows[1], z: rows[2] },
            Vec3x8 { x: rows[3], y: rows[4], z: rows[5] },
            Vec3x8 { x: rows[6], y: rows[7], z: f32x8::load_array(simd, last) },
        ]
    }

    #[inline(always)]
    fn transform(&self, point: Vec3x8<S>) -> Vec3x8<S> {
        let point = point - self.eye;
        let [x, y, z] = self.rows;
        Vec3x8 { x: x.dot(point), y: y.dot(point), z: z.dot(point) } + self.shift
    }

    /// The snapped corner, and whether it needs no clipping.
    #[inline(always)]
    fn divide(&self, simd: S, point: Vec3x8<S>) -> (Vec3x8<S>, mask32x8<S>) {
        let placed = if self.parallel {
            point
        } else {
            let reciprocal = f32x8::splat(simd, 1.0) / point.z;
            Vec3x8 { x: point.x * reciprocal, y: point.y * reciprocal, z: -reciprocal }
        };
        (snap(placed), point.z.simd_ge(self.near) & placed.x.abs().max(placed.y.abs()).simd_le(GUARD))
    }

    /// Cuts a triangle to the near plane and the guard band, after Sutherland and Hodgman (1974).
    #[cold]
    fn clip(&mut self, slot: u32, corners: [[f32; 3]; 3]) {
        let mut ring = corners.map(|corner| Vec3::from(corner.map(f64::from))).to_vec();
        let guard = |point: Vec3| f64::from(GUARD) * if self.parallel { 1.0 } else { point.z };
        for side in 0..5 {
            let inside = |p: Vec3| match side {
                0 => p.z - f64::from(self.near),
                _ => guard(p) + [p.x, -p.x, p.y, -p.y][side - 1],
            };
            let before = std::mem::take(&mut ring);
            for (&from, &to) in before.iter().zip(before.iter().cycle().skip(1)) {
                // Always from the inner end, so that the triangle across this edge gets the very same point.
                let cut = |inner: Vec3, outer: Vec3| inner.lerp(outer, inside(inner) / (inside(inner) - inside(outer)));
                match (inside(from) >= 0.0, inside(to) >= 0.0) {
                    (true, true) => ring.push(from),
                    (true, false) => ring.extend([from, cut(from, to)]),
                    (false, true) => ring.push(cut(to, from)),
                    (false, false) => {}
                }
            }
        }
        // The steps of `divide`, so that corners that were not cut meet those of unclipped neighbours.
        let place = |point: Vec3| {
            let [x, y, z] = point.to_array().map(|value| value as f32);
            let (factor, depth) = if self.parallel { (1.0, z) } else { (1.0 / z, -1.0 / z) };
            [(x * factor).round_ties_even(), (y * factor).round_ties_even(), depth]
        };
        for k in 2..ring.len() {
            self.clipped.push((slot, [ring[0], ring[k - 1], ring[k]].map(place)));
        }
    }
}

impl<S: Simd> Source<S> for Projected<'_, S> {
    #[inline(always)]
    fn corners(&mut self, simd: S, batch: u32) -> [Vec3x8<S>; 3] {
        let [a, b, c] = self.gather(simd, batch);
        let own = [self.transform(a), self.transform(b), self.transform(c)];
        let [(a, keep_a), (b, keep_b), (c, keep_c)] =
            [self.divide(simd, own[0]), self.divide(simd, own[1]), self.divide(simd, own[2])];
        let mut corners = [a, b, c];
        let whole = keep_a & keep_b & keep_c;
        if !whole.all_true() {
            let ahead = own[0].z.max(own[1].z).max(own[2].z).simd_ge(self.near);
            for lane in each_lane((ahead & !whole).to_bitmask()) {
                let corner = |k: usize| [own[k].x[lane], own[k].y[lane], own[k].z[lane]];
                self.clip(batch * 8 + lane as u32, [corner(0), corner(1), corner(2)]);
            }
            let off = f32x8::splat(simd, -STEPS as f32);
            for corner in &mut corners {
                (corner.x, corner.y) = (whole.select(corner.x, off), whole.select(corner.y, off));
            }
        }
        corners
    }
}
