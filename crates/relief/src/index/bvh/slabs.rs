//! The faces that may reach into a convex region given as slabs, a discrete oriented polytope (k-DOP).

use fearless_simd::prelude::*;

use super::{Bvh, STACK, each_lane};
use crate::geom::Vec3;
use crate::lanes::Vec3x8;

/// The points whose distance along a unit vector, from the BVH's origin, lies between two values.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slab {
    pub axis: Vec3,
    pub low: f64,
    pub high: f64,
}

impl Bvh {
    /// Whether `test` holds for any face. Only those are asked that no slab is known to exclude.
    pub(crate) fn any_face_in(&self, slabs: &[Slab], test: &mut dyn FnMut(u32) -> bool) -> bool {
        dispatch!(self.simd, simd => self.any_face_with(simd, slabs, test))
    }

    #[inline(always)]
    fn any_face_with<S: Simd>(&self, simd: S, slabs: &[Slab], test: &mut dyn FnMut(u32) -> bool) -> bool {
        let slack = 2.0 * self.slack();
        let mut stack = [self.root(); STACK];
        let mut waiting = 1;
        while waiting > 0 {
            waiting -= 1;
            let node = stack[waiting];
            let mut lanes = self.lanes(node);
            for slab in slabs {
                let axis = Vec3x8::splat(simd, slab.axis);
                let (low, high) = if node.level == 0 {
                    let [a, b, c] = &self.batches[node.index as usize].0;
                    let a = Vec3x8::load(simd, a).dot(axis);
                    let b = Vec3x8::load(simd, b).dot(axis);
                    let c = Vec3x8::load(simd, c).dot(axis);
                    (a.min(b).min(c), a.max(b).max(c))
                } else {
                    let center = Vec3x8::load(simd, &self.boxes(node).center).dot(axis);
                    let half = Vec3x8::load(simd, &self.boxes(node).half).dot(axis.abs());
                    (center - half, center + half)
                };
                lanes &=
                    (low.simd_le((slab.high + slack) as f32) & high.simd_ge((slab.low - slack) as f32)).to_bitmask();
                if lanes == 0 {
                    break;
                }
            }
            for lane in each_lane(lanes) {
                if node.level > 0 {
                    stack[waiting] = node.child(lane);
                    waiting += 1;
                } else if test(self.face_in_slot(node.index * 8 + lane as u32)) {
                    return true;
                }
            }
        }
        false
    }
}
