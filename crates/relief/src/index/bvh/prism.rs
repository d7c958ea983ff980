//! The faces in a prism: a depth-first descent that tests boxes and triangles against its planes in `f32`.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{Bvh, Node, STACK, each_lane};
use crate::geom::{Triangle, Vec3};
use crate::lanes::Vec3x8;

impl Bvh {
    /// Calls `visit` with each face that `base` meets as it moves by up to `depth` along its unit normal `way`, and with
    /// some near those, in no stated order. `base` lies within the tree's bounds. `visit` returns the depth that is left.
    pub(crate) fn faces_in_prism(&self, base: Triangle, way: Vec3, depth: f64, visit: &mut dyn FnMut(u32) -> f64) {
        dispatch!(self.simd, simd => self.faces_in_prism_with(simd, base, way, depth, visit));
    }

    #[inline(always)]
    fn faces_in_prism_with<S: Simd>(
        &self,
        simd: S,
        base: Triangle,
        way: Vec3,
        depth: f64,
        visit: &mut dyn FnMut(u32) -> f64,
    ) {
        let [a, b, c] = base.0.map(|corner| corner - self.origin());
        let normal = if base.area_normal().dot(way) < 0.0 { -way } else { way };
        let side = |from: Vec3, to: Vec3| (normal.cross(to - from).normalized().unwrap_or(Vec3::ZERO), from);
        let slack = 2.0 * self.slack();
        let planes = [side(a, b), side(b, c), side(c, a), (way, a), (-way, a)];
        // The inside of each plane is where the product with its normal is at least its level.
        let normals = planes.map(|(normal, _)| Vec3x8::splat(simd, normal));
        let mut levels = planes.map(|(normal, through)| (normal.dot(through) - slack) as f32);
        let far_level = |depth: f64| (-way.dot(a) - depth - slack) as f32;
        levels[4] = far_level(depth);

        let mut stack = [Node { level: 0, index: 0 }; STACK];
        let mut waiting = 1;
        stack[0] = self.root();
        while waiting > 0 {
            waiting -= 1;
            let node = stack[waiting];
            let mut lanes = self.lanes(node);
            if node.level > 0 {
                let center = Vec3x8::load(simd, &self.boxes(node).center);
                let half = Vec3x8::load(simd, &self.boxes(node).half);
                for (normal, level) in normals.into_iter().zip(levels) {
                    lanes &= reaches(simd, normal.dot(center) + normal.abs().dot(half), level);
                }
                for lane in each_lane(lanes) {
                    stack[waiting] = node.child(lane);
                    waiting += 1;
                }
                continue;
            }
            let [a, b, c] = &self.batches[node.index as usize].0;
            let (a, b, c) = (Vec3x8::load(simd, a), Vec3x8::load(simd, b), Vec3x8::load(simd, c));
            for (normal, level) in normals.into_iter().zip(levels) {
                lanes &= reaches(simd, normal.dot(a).max(normal.dot(b)).max(normal.dot(c)), level);
            }
            for lane in each_lane(lanes) {
                levels[4] = far_level(visit(self.order[node.index as usize * 8 + lane]));
            }
        }
    }
}

#[inline(always)]
fn reaches<S: Simd>(simd: S, most: f32x8<S>, level: f32) -> u64 {
    f32x8::splat(simd, level).simd_le(most).to_bitmask()
}
