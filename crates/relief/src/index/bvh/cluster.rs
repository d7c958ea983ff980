//! The nearest points to a cluster of queries, which share one walk of the tree.
//!
//! The walk lists the batches that any of them can need. Each query then measures all those at once by their OBBs:
//! oriented boxes that are turned to lie flat on the surface, and so are much tighter than upright ones.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::nearest::NearestSearch;
use super::{Bvh, Nearest, STACK, each_lane};
use crate::geom::{Aabb, Vec3};
use crate::lanes::Vec3x8;

/// With more batches than this in reach, each query is better off with a walk of its own.
const LISTED: usize = 256;

/// For each of an OBB's three axes: the unit vector, how far along it the middle lies, and half the OBB's size.
const ROWS: usize = 15;

/// The OBBs of eight batches.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Obbs([[f32; 8]; ROWS]);

/// The room for a cluster's list of batches, kept from one cluster to the next.
pub(crate) struct Shortlist {
    obbs: [[f32; LISTED + 8]; ROWS],
    batches: [u32; LISTED + 8],
    squares: [f32; LISTED],
}

impl Default for Shortlist {
    fn default() -> Self {
        Self { obbs: [[0.0; LISTED + 8]; ROWS], batches: [0; LISTED + 8], squares: [0.0; LISTED] }
    }
}

impl Bvh {
    /// Replaces `found` with what [`nearest`](Self::nearest) gives for each of `points`, after its index, where that is
    /// something. It is fast if they lie close together.
    pub(crate) fn nearest_each(
        &self,
        points: &[Vec3],
        limit: f64,
        list: &mut Shortlist,
        found: &mut Vec<(usize, Nearest)>,
    ) {
        let obbs = self.obbs.get_or_init(|| dispatch!(self.simd, simd => self.build_obbs(simd)));
        found.clear();
        match dispatch!(self.simd, simd => self.list_batches(simd, obbs, points, limit, list)) {
            Some(0) => {}
            Some(count) => dispatch!(self.simd, simd => for (index, &point) in points.iter().enumerate() {
                if let Some(nearest) = list.nearest(NearestSearch::new(simd, self, point, limit), count) {
                    found.push((index, nearest));
                }
            }),
            None => {
                found.extend((0..points.len()).filter_map(|index| Some((index, self.nearest(points[index], limit)?))))
            }
        }
    }

    /// Lists the batches that may be within `limit` of a point. Returns how many, or `None` if they are too many.
    #[inline(always)]
    fn list_batches<S: Simd>(
        &self,
        simd: S,
        obbs: &[Obbs],
        points: &[Vec3],
        limit: f64,
        list: &mut Shortlist,
    ) -> Option<usize> {
        if points.is_empty() {
            return Some(0);
        }
        let around = Aabb::around(points.iter().copied());
        let radius = points.iter().map(|&point| (point - around.center()).length_squared()).fold(0.0, f64::max).sqrt();
        let limit = limit + 1e-6 * radius;
        let middle = NearestSearch::new(simd, self, around.center(), limit);
        let wide_reach = NearestSearch::new(simd, self, around.center(), limit + radius).reach;
        let half = Vec3x8::splat(simd, around.size() / 2.0);
        let zero = Vec3x8::splat(simd, Vec3::ZERO);
        let mut stack = [self.root(); STACK];
        let mut waiting = 1;
        let mut count = 0;
        while waiting > 0 {
            waiting -= 1;
            let node = stack[waiting];
            let boxes = self.boxes(stack[waiting]);
            let apart =
                (Vec3x8::load(simd, &boxes.center) - middle.query).abs() - Vec3x8::load(simd, &boxes.half) - half;
            let near = apart.max(zero).dot(apart.max(zero)).simd_le(middle.reach)
                & lanes(simd).simd_lt(self.count(node) as u32);
            if node.level > 1 {
                for lane in each_lane(near.to_bitmask()) {
                    stack[waiting] = node.child(lane);
                    waiting += 1;
                }
            } else if near.any_true() {
                let mut rows = [middle.query.x; ROWS];
                for (row, values) in rows.iter_mut().zip(&obbs[node.index as usize].0) {
                    *row = f32x8::load_array_ref(simd, values);
                }
                let near = near & obb_squares(rows, middle.query).simd_le(wide_reach);
                for (row, listed) in rows.iter().zip(&mut list.obbs) {
                    row.compress(near).store_slice(&mut listed[count..count + 8]);
                }
                (lanes(simd) + node.index * 8).compress(near).store_slice(&mut list.batches[count..count + 8]);
                count += near.to_bitmask().count_ones() as usize;
                if count > LISTED {
                    return None;
                }
            }
        }
        Some(count)
    }

    #[inline(always)]
    fn build_obbs<S: Simd>(&self, simd: S) -> Vec<Obbs> {
        let mut all = vec![Obbs::default(); self.levels[0].len()];
        let slack = self.slack() as f32;
        for (index, batch) in self.batches.iter().enumerate() {
            let [a, b, c] = &batch.0;
            let [a, b, c] = [Vec3x8::load(simd, a), Vec3x8::load(simd, b), Vec3x8::load(simd, c)];
            let mut obb = [0.0; ROWS];
            for (axis, rows) in axes([a, b, c]).into_iter().zip(obb.chunks_mut(5)) {
                let axis = Vec3x8::splat(simd, axis);
                let [a, b, c] = [a.dot(axis), b.dot(axis), c.dot(axis)];
                let low = a.min(b).min(c).reduce_min();
                let high = a.max(b).max(c).reduce_max();
                rows.copy_from_slice(&[
                    axis.x[0],
                    axis.y[0],
                    axis.z[0],
                    low.midpoint(high),
                    (high - low) / 2.0 + slack,
                ]);
            }
            all[index / 8].0.iter_mut().zip(obb).for_each(|(row, value)| row[index % 8] = value);
        }
        all
    }
}

impl Shortlist {
    #[inline(always)]
    fn nearest<S: Simd>(&mut self, mut search: NearestSearch<S>, count: usize) -> Option<Nearest> {
        const INDEX: u32 = LISTED as u32 - 1;
        let simd = search.query.x.simd;
        let count = count.min(LISTED);
        // The bits of the least squared distance, with its index in the list in the last of them.
        let mut least = u32x8::splat(simd, u32::MAX);
        for start in (0..count).step_by(8) {
            let mut rows = [search.query.x; ROWS];
            for (row, listed) in rows.iter_mut().zip(&self.obbs) {
                *row = f32x8::from_slice(simd, &listed[start..start + 8]);
            }
            let indices = lanes(simd) + start as u32;
            let squares =
                indices.simd_lt(count as u32).select(obb_squares(rows, search.query), f32x8::splat(simd, f32::NAN));
            squares.store_slice(&mut self.squares[start..start + 8]);
            least = least.min(squares.bitcast::<u32x8<S>>() & !INDEX | indices);
        }
        let least = least.reduce_min();
        if f32::from_bits(least & !INDEX) > search.reach {
            return None;
        }
        let first = (least & INDEX) as usize;
        search.try_batch(self.batches[first]);
        for word in (0..count).step_by(64) {
            let mut near = 0;
            for start in (word..count.min(word + 64)).step_by(8) {
                near |= f32x8::from_slice(simd, &self.squares[start..start + 8]).simd_le(search.reach).to_bitmask()
                    << (start - word);
            }
            for index in each_lane(near & !(u64::from(first / 64 == word / 64) << (first % 64))) {
                if self.squares[word + index] <= search.reach {
                    search.try_batch(self.batches[word + index]);
                }
            }
        }
        search.finish()
    }
}

#[inline(always)]
fn lanes<S: Simd>(simd: S) -> u32x8<S> {
    u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// The mean normal of eight faces, and across it the ways in which they spread most and least.
#[inline(always)]
fn axes<S: Simd>([a, b, c]: [Vec3x8<S>; 3]) -> [Vec3; 3] {
    let simd = a.x.simd;
    let normal = sum((b - a).cross(c - a)).normalized().unwrap_or(Vec3::Z);
    let [first, second] = normal.tangents();
    let middle = Vec3x8::splat(simd, sum(a + b + c) / 24.0);
    let [mut difference, mut product] = [f32x8::splat(simd, 0.0); 2];
    for corner in [a - middle, b - middle, c - middle] {
        let [x, y] = [corner.dot(Vec3x8::splat(simd, first)), corner.dot(Vec3x8::splat(simd, second))];
        difference += x * x - y * y;
        product += x * y * 2.0;
    }
    // These are the cosine and sine of twice the angle from `first` to the widest spread, times some length.
    let [cos, sin] = [f64::from(difference.reduce_sum()), f64::from(product.reduce_sum())];
    let widest = (first * (cos + (cos * cos + sin * sin).sqrt()) + second * sin).normalized().unwrap_or(second);
    [normal, widest, normal.cross(widest)]
}

#[inline(always)]
fn sum<S: Simd>(vectors: Vec3x8<S>) -> Vec3 {
    [vectors.x.reduce_sum(), vectors.y.reduce_sum(), vectors.z.reduce_sum()].map(f64::from).into()
}

/// The squared distance to each OBB, never too large.
#[inline(always)]
fn obb_squares<S: Simd>(rows: [f32x8<S>; ROWS], query: Vec3x8<S>) -> f32x8<S> {
    let mut squares = f32x8::splat(query.x.simd, 0.0);
    for &[x, y, z, middle, half] in rows.as_chunks().0 {
        let along = query.x.mul_add(x, query.y.mul_add(y, query.z.mul_sub(z, middle)));
        let outside = (along.abs() - half).max(0.0);
        squares = outside.mul_add(outside, squares);
    }
    squares * 0.999_998
}
