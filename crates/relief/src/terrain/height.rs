//! Barycentric interpolation of a triangle's height, with the same bits in any mesh and any order of corners.

use super::predicates::{Xy, orient, plan};
use crate::geom::{Aabb, Vec3};
use crate::index::Bvh;

/// Whether `a` comes before `b` by x and then y.
#[inline(always)]
fn precedes(a: Vec3, b: Vec3) -> bool {
    (a.x < b.x) | ((a.x == b.x) & (a.y < b.y))
}

/// The height at `at`, which the counter-clockwise `corners` hold. It is exact at a corner and on level ground.
#[inline]
pub(super) fn interpolate(corners: [Vec3; 3], at: Xy) -> f64 {
    let first = usize::from(precedes(corners[1], corners[0]));
    let first = std::hint::select_unpredictable(precedes(corners[2], corners[first]), 2, first);
    let (a, b, c) = (corners[first], corners[[1, 2, 0][first]], corners[[2, 0, 1][first]]);
    let weights = [orient(b.xy(), c.xy(), at), orient(c.xy(), a.xy(), at), orient(a.xy(), b.xy(), at)];
    match weights {
        [0.0, _, _] => along_edge(b, c, at),
        [_, 0.0, _] => along_edge(c, a, at),
        [_, _, 0.0] => along_edge(a, b, at),
        [u, v, w] => a.z + (v * (b.z - a.z) + w * (c.z - a.z)) / (u + v + w),
    }
}

/// On an edge only its ends may count, so that the triangles on both sides agree.
#[cold]
fn along_edge(p: Vec3, q: Vec3, at: Xy) -> f64 {
    let (p, q) = if precedes(p, q) { (p, q) } else { (q, p) };
    let axis = usize::from((q.y - p.y).abs() > q.x - p.x);
    if at == q.xy() { q.z } else { p.z + (q.z - p.z) * ((at[axis] - p[axis]) / (q[axis] - p[axis])) }
}

impl Bvh {
    /// The height of the highest face over (x, y), whichever way it is wound. A face's outline counts as part of it.
    pub fn height(&self, x: f64, y: f64) -> Option<f64> {
        let at = plan(x, y)?;
        let Aabb { min, max } = self.bounds();
        let mut highest = None;
        self.faces_in(Aabb::new(Vec3::new(x, y, min.z), Vec3::new(x, y, max.z)), |face| {
            let [a, b, c] = self.mesh().triangle(face as usize).0;
            let turn = orient(a.xy(), b.xy(), c.xy());
            let [a, b, c] = if turn > 0.0 { [a, b, c] } else { [a, c, b] };
            if turn != 0.0 && [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| orient(p.xy(), q.xy(), at) >= 0.0) {
                let z = interpolate([a, b, c], at);
                highest = Some(highest.map_or(z, |other: f64| other.max(z)));
            }
        });
        highest
    }
}
