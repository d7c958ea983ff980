//! Ray and line casts: a depth-first descent by the slab test in `f32`, with each hit confirmed in `f64`.

use std::ops::RangeInclusive;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{Bvh, Node, STACK, each_lane, slack};
use crate::geom::Vec3;
use crate::lanes::Vec3x8;

impl Bvh {
    /// Calls `visit` with each face that the line `origin + t * direction` meets within `interval`, and with its `t`,
    /// in no stated order. Faces count from both sides; a line through an edge meets every face on that edge.
    pub fn crossings(
        &self,
        origin: Vec3,
        direction: Vec3,
        interval: RangeInclusive<f64>,
        mut visit: impl FnMut(u32, f64),
    ) {
        self.along_line(origin, direction, interval, &mut |face, t| {
            visit(face, t);
            f64::INFINITY
        });
    }

    /// The first face, from either side, that the ray `origin + t * direction` meets for `t` from 0 to `limit`,
    /// and that `t`.
    pub fn first_hit(&self, origin: Vec3, direction: Vec3, limit: f64) -> Option<(u32, f64)> {
        let mut first = None;
        self.along_line(origin, direction, 0.0..=limit, &mut |face, t| first.insert((face, t)).1);
        first
    }

    /// `visit` returns how far the rest of the search still has to go.
    fn along_line(
        &self,
        origin: Vec3,
        direction: Vec3,
        interval: RangeInclusive<f64>,
        visit: &mut dyn FnMut(u32, f64) -> f64,
    ) {
        if direction.normalized().is_some() {
            dispatch!(self.simd, simd => self.along_line_with(simd, origin, direction, interval, visit));
        }
    }

    #[inline(always)]
    fn along_line_with<S: Simd>(
        &self,
        simd: S,
        origin: Vec3,
        direction: Vec3,
        interval: RangeInclusive<f64>,
        visit: &mut dyn FnMut(u32, f64) -> f64,
    ) {
        let (start, mut end) = interval.into_inner();
        // Measured from the line's point nearest the middle of the mesh, where `f32` is as good as the boxes are.
        let length = direction.length();
        let middle = (self.origin() - origin).dot(direction) / (length * length);
        let inverse = direction.to_array().map(|step| (length / step).clamp(-1e18, 1e18));
        let mut line = Line {
            through: Vec3x8::splat(simd, origin - self.origin() + direction * middle),
            inverse: Vec3x8::splat(simd, inverse.into()),
            slack: Vec3x8::splat(simd, Vec3::splat(slack(self.bounds))),
            start: ((start - middle) * length) as f32,
            end: ((end - middle) * length) as f32,
        };
        let mut stack = [Node { level: 0, index: 0 }; STACK];
        let mut waiting = 1;
        stack[0] = self.root();
        while waiting > 0 {
            waiting -= 1;
            let node = stack[waiting];
            if node.level > 0 {
                let center = Vec3x8::load(simd, &self.boxes(node).center);
                let half = Vec3x8::load(simd, &self.boxes(node).half);
                for lane in each_lane(line.meets(center, half) & self.lanes(node)) {
                    stack[waiting] = node.child(lane);
                    waiting += 1;
                }
                continue;
            }
            let [a, b, c] = &self.batches[node.index as usize].0;
            let (a, b, c) = (Vec3x8::load(simd, a), Vec3x8::load(simd, b), Vec3x8::load(simd, c));
            let low = a.min(b).min(c);
            let high = a.max(b).max(c);
            let half = f32x8::splat(simd, 0.5);
            for lane in each_lane(line.meets((low + high) * half, (high - low) * half) & self.lanes(node)) {
                let face = self.order[node.index as usize * 8 + lane];
                let hit = self.mesh.triangle(face as usize).line_hit(origin, direction);
                if let Some(t) = hit.filter(|t| (start..=end).contains(t)) {
                    end = end.min(visit(face, t));
                    line.end = ((end - middle) * length) as f32;
                }
            }
        }
    }
}

struct Line<S: Simd> {
    through: Vec3x8<S>,
    /// One over each coordinate of the unit direction.
    inverse: Vec3x8<S>,
    slack: Vec3x8<S>,
    start: f32,
    end: f32,
}

impl<S: Simd> Line<S> {
    #[inline(always)]
    fn meets(&self, center: Vec3x8<S>, half: Vec3x8<S>) -> u64 {
        let middle = (center - self.through).times(self.inverse);
        let reach = (half + self.slack).times(self.inverse.abs());
        let enter = middle - reach;
        let leave = middle + reach;
        let enter = enter.x.max(enter.y).max(enter.z);
        let leave = leave.x.min(leave.y).min(leave.z);
        enter.max(self.start).simd_le(leave.min(self.end)).to_bitmask()
    }
}
