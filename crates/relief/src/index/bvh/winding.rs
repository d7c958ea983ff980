//! Generalised winding numbers, with far faces lumped into dipoles (Barill and others, 2018).

use std::f64::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::{Batch, Bvh, Node, STACK, each_lane};
use crate::geom::{Triangle, Vec3};
use crate::lanes::Vec3x8;

/// A node stands in for its faces from this many times its radius away. Nearer is faster and less exact.
const FAR: f64 = 2.5;

/// What stands in for each of a node's eight children, as `[axis][lane]`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Dipoles {
    center: [[f32; 8]; 3],
    area_normal: [[f32; 8]; 3],
    far_squared: [f32; 8],
}

/// Sums over some faces.
#[derive(Clone, Copy, Default)]
struct Moments {
    area: f64,
    area_times_centroid: Vec3,
    area_normal: Vec3,
}

impl Moments {
    fn plus(self, other: &Self) -> Self {
        Self {
            area: self.area + other.area,
            area_times_centroid: self.area_times_centroid + other.area_times_centroid,
            area_normal: self.area_normal + other.area_normal,
        }
    }
}

impl Bvh {
    /// How many times the faces wrap `point`, to within a few hundredths: 1 inside a closed shell that faces outward,
    /// 0 outside, and a fraction near the opening of an open one.
    pub fn winding_number(&self, point: Vec3) -> f64 {
        let dipoles = self.dipoles.get_or_init(|| self.build_dipoles());
        dispatch!(self.simd, simd => self.solid_angle_with(simd, dipoles, point)) / (4.0 * PI)
    }

    #[inline(always)]
    fn solid_angle_with<S: Simd>(&self, simd: S, dipoles: &[Vec<Dipoles>], point: Vec3) -> f64 {
        let query = Vec3x8::splat(simd, point - self.origin());
        let nearest = (500.0 * self.slack()) as f32;
        let mut near_sum = 0.0;
        let mut far_sum = f32x8::splat(simd, 0.0);
        let mut stack = [Node { level: 0, index: 0 }; STACK];
        let mut waiting = 1;
        stack[0] = self.root();
        while waiting > 0 {
            waiting -= 1;
            let node = stack[waiting];
            if node.level == 0 {
                let (angles, sure) = small_angles(simd, &self.batches[node.index as usize], query, nearest);
                far_sum += sure.select(angles, f32x8::splat(simd, 0.0));
                for lane in each_lane(!sure.to_bitmask() & self.lanes(node)) {
                    near_sum += self.mesh.triangle(self.faces(node.index)[lane] as usize).solid_angle(point);
                }
                continue;
            }
            let children = &dipoles[node.level as usize - 1][node.index as usize];
            let toward = Vec3x8::load(simd, &children.center) - query;
            let square = toward.dot(toward);
            let used = mask32x8::from_bitmask(simd, self.lanes(node));
            let far = square.simd_gt(f32x8::load_array_ref(simd, &children.far_squared)) & used;
            let angle = toward.dot(Vec3x8::load(simd, &children.area_normal)) / (square * square.sqrt());
            far_sum += far.select(angle, f32x8::splat(simd, 0.0));
            for lane in each_lane((used & !far).to_bitmask()) {
                stack[waiting] = node.child(lane);
                waiting += 1;
            }
        }
        near_sum + f64::from(far_sum.reduce_sum())
    }

    fn build_dipoles(&self) -> Vec<Vec<Dipoles>> {
        let of_face = |triangle: Triangle| {
            let area_normal = triangle.area_normal();
            let centroid = triangle.centroid() - self.origin();
            Moments { area: area_normal.length(), area_times_centroid: centroid * area_normal.length(), area_normal }
        };
        let of_batch = |faces: &[u32]| {
            faces.iter().fold(Moments::default(), |sum, &face| sum.plus(&of_face(self.mesh.triangle(face as usize))))
        };
        let mut moments: Vec<Moments> = self.order.chunks(8).map(of_batch).collect();
        let mut levels: Vec<_> = self.levels.iter().map(|level| vec![Dipoles::default(); level.len()]).collect();
        for (level, dipoles) in levels.iter_mut().enumerate() {
            for (index, sums) in moments.iter().enumerate() {
                let bounds = self.node_bounds(Node { level: level as u32, index: index as u32 });
                let middle = bounds.center() - self.origin();
                let center = if sums.area > 0.0 { sums.area_times_centroid / sums.area } else { middle };
                let radius = ((center - middle).abs() + bounds.size() / 2.0).length();
                let packed = &mut dipoles[index / 8];
                let lane = index % 8;
                packed.far_squared[lane] = (FAR * radius).powi(2) as f32;
                for axis in 0..3 {
                    packed.center[axis][lane] = center[axis] as f32;
                    packed.area_normal[axis][lane] = sums.area_normal[axis] as f32;
                }
            }
            moments = moments.chunks(8).map(|group| group.iter().fold(Moments::default(), Moments::plus)).collect();
        }
        levels
    }
}

/// The solid angles of eight faces, and which of them can be trusted: those that are small, of faces whose corners
/// are not within `nearest`.
#[inline(always)]
fn small_angles<S: Simd>(simd: S, Batch([a, b, c]): &Batch, query: Vec3x8<S>, nearest: f32) -> (f32x8<S>, mask32x8<S>) {
    let a = Vec3x8::load(simd, a) - query;
    let b = Vec3x8::load(simd, b) - query;
    let c = Vec3x8::load(simd, c) - query;
    let to_a = a.dot(a).sqrt();
    let to_b = b.dot(b).sqrt();
    let to_c = c.dot(c).sqrt();
    let product = to_a * to_b * to_c;
    let below = product + a.dot(b) * to_c + b.dot(c) * to_a + c.dot(a) * to_b;
    // The tangent of half the angle (van Oosterom and Strackee), and three terms of the arc tangent.
    let tangent = a.dot(b.cross(c)) / below;
    let square = tangent * tangent;
    let sure = below.simd_gt(product * 0.25) & square.simd_lt(0.2) & to_a.min(to_b).min(to_c).simd_gt(nearest);
    (tangent * (square * (square * 0.4 - 2.0 / 3.0) + 2.0), sure)
}
