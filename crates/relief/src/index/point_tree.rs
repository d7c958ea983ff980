//! A static k-d tree (Bentley, 1975) over points that are all known at once.
//!
//! It is split at medians and implicit: a run of leaves is halved, and the split between two leaves is kept under the
//! index of the second. A search keeps its distance to the present cell axis by axis (Arya and Mount, 1993).

use std::ops::Range;

use crate::geom::{Aabb, Vec3, median_point};

const LEAF: usize = 16;
/// A split's axis is chosen from about so many of the points.
const WITNESSES: usize = 12;
/// Runs of fewer leaves than this are not worth another thread.
const PARALLEL_LEAVES: usize = 1024;

/// Points in slots, of which neighbouring ones lie close together. Distances are `f32` about the points' middle.
#[derive(Clone, Debug)]
pub(crate) struct PointTree {
    origin: Vec3,
    /// As `[axis][lane]`. Unused lanes are infinitely far.
    leaves: Vec<[[f32; LEAF]; 3]>,
    splits: Vec<Split>,
    /// The point in each slot.
    order: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Split {
    at: f32,
    axis: u32,
}

type Entry = ([f32; 3], u32);

struct Search<Visit> {
    query: [f32; 3],
    /// The squared distance beyond which nothing matters.
    reach: f32,
    /// Takes a leaf, the squared distance of each of its points and the reach, and returns the new reach.
    visit: Visit,
}

impl PointTree {
    pub fn new(points: &[Vec3]) -> Self {
        // A few of the points tell the middle, since one far stray would move that of the box.
        let origin = median_point(points.iter().step_by(points.len() / 64 + 1).copied());
        let mut entries: Vec<Entry> = points.iter().map(|&point| narrow(point - origin)).zip(0..).collect();
        let mut splits = vec![Split::default(); points.len().div_ceil(LEAF)];
        arrange(&mut entries, &mut splits);
        let leaf = |entries: &[Entry]| {
            let mut leaf = [[f32::INFINITY; LEAF]; 3];
            for (lane, &([x, y, z], _)) in entries.iter().enumerate() {
                leaf[0][lane] = x;
                leaf[1][lane] = y;
                leaf[2][lane] = z;
            }
            leaf
        };
        let leaves = entries.chunks(LEAF).map(leaf).collect();
        Self { origin, leaves, splits, order: entries.iter().map(|entry| entry.1).collect() }
    }

    /// The index of the point in each slot.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The slot of the point nearest to `to`, if one is nearer than `limit`.
    #[inline]
    pub fn nearest(&self, to: Vec3, limit: f64) -> Option<usize> {
        let mut best = None;
        self.search(to, limit, |leaf, squares, reach| {
            // Squares are not negative, so their bits order as they do. The last four give way to the lane.
            let mut least = i32::MAX;
            for (lane, square) in squares.iter().enumerate() {
                least = least.min(square.to_bits() as i32 & !15 | lane as i32);
            }
            let lane = least as usize % LEAF;
            if squares[lane] >= reach {
                return reach;
            }
            best = Some(leaf * LEAF + lane);
            squares[lane]
        });
        best
    }

    /// Calls `visit` with the slot of each point that is nearer to `center` than `radius`, and the way to it.
    #[inline]
    pub fn within(&self, center: Vec3, radius: f64, mut visit: impl FnMut(usize, Vec3)) {
        let query = narrow(center - self.origin);
        self.search(center, radius, |leaf, squares, reach| {
            let mut lanes = 0;
            for (lane, &square) in squares.iter().enumerate() {
                lanes |= u32::from(square < reach) << lane;
            }
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LEAF;
                let offset = |axis: usize| f64::from(self.leaves[leaf][axis][lane] - query[axis]);
                visit(leaf * LEAF + lane, Vec3::new(offset(0), offset(1), offset(2)));
                lanes &= lanes - 1;
            }
            reach
        });
    }

    #[inline]
    fn search(&self, to: Vec3, limit: f64, visit: impl FnMut(usize, &[f32; LEAF], f32) -> f32) {
        let mut search = Search { query: narrow(to - self.origin), reach: (limit * limit) as f32, visit };
        if !self.leaves.is_empty() {
            self.descend(0..self.leaves.len(), [0.0; 3], &mut search);
        }
    }

    /// `outside` holds the square of the query's distance from the cell along each axis.
    fn descend<Visit>(&self, leaves: Range<usize>, mut outside: [f32; 3], search: &mut Search<Visit>)
    where
        Visit: FnMut(usize, &[f32; LEAF], f32) -> f32,
    {
        if leaves.len() == 1 {
            let [xs, ys, zs] = &self.leaves[leaves.start];
            let [x, y, z] = search.query;
            let mut squares = [0.0; LEAF];
            for (lane, square) in squares.iter_mut().enumerate() {
                let [dx, dy, dz] = [xs[lane] - x, ys[lane] - y, zs[lane] - z];
                *square = dx * dx + dy * dy + dz * dz;
            }
            search.reach = (search.visit)(leaves.start, &squares, search.reach);
            return;
        }
        let middle = leaves.start + leaves.len() / 2;
        let Split { at, axis } = self.splits[middle];
        let beyond = search.query[axis as usize] - at;
        let [low, high] = [leaves.start..middle, middle..leaves.end];
        let [near, far] = if beyond < 0.0 { [low, high] } else { [high, low] };
        self.descend(near, outside, search);
        outside[axis as usize] = beyond * beyond;
        if outside[0] + outside[1] + outside[2] < search.reach {
            self.descend(far, outside, search);
        }
    }
}

#[inline(always)]
fn narrow(vector: Vec3) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}

/// `splits` has one entry for each leaf of `entries`.
fn arrange(entries: &mut [Entry], splits: &mut [Split]) {
    if splits.len() < 2 {
        return;
    }
    let witnesses = entries.iter().step_by(entries.len() / WITNESSES);
    let axis = Aabb::around(witnesses.map(|&([x, y, z], _)| Vec3::new(x.into(), y.into(), z.into()))).size().max_axis();
    let middle = splits.len() / 2;
    let is_less = |a: &Entry, b: &Entry| a.0[axis].total_cmp(&b.0[axis]);
    let at = entries.select_nth_unstable_by(middle * LEAF, is_less).1.0[axis];
    splits[middle] = Split { at, axis: axis as u32 };
    let (low, high) = entries.split_at_mut(middle * LEAF);
    let (low_splits, high_splits) = splits.split_at_mut(middle);
    if middle >= PARALLEL_LEAVES {
        rayon::join(|| arrange(low, low_splits), || arrange(high, high_splits));
    } else {
        arrange(low, low_splits);
        arrange(high, high_splits);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn it_finds_what_a_scan_of_all_points_finds() {
        let mut random = Random::new(1);
        let far = Vec3::new(6e5, 5e6, 0.0);
        for count in [0, 1, 16, 17, 700] {
            let on_lattice = |_| far + Vec3::new(random.below(9) as f64, random.below(40) as f64, 0.0);
            let points: Vec<Vec3> = (0..count).map(on_lattice).collect();
            let tree = PointTree::new(&points);
            let point_in = |slot: usize| points[tree.order()[slot] as usize];
            for _ in 0..200 {
                let to = far + random.point(-2.0, 12.0);
                let least = points.iter().map(|point| point.distance(to)).fold(5.0, f64::min);
                let found = tree.nearest(to, 5.0).map_or(5.0, |slot| point_in(slot).distance(to));
                assert!((found - least).abs() < 1e-4);
                let mut near = 0;
                tree.within(to, 5.0, |slot, way| near += usize::from((to + way).distance(point_in(slot)) < 1e-4));
                assert_eq!(near, points.iter().filter(|point| point.distance(to) < 5.0).count());
            }
        }
    }
}
