//! A tree of boxes over points that are all known at once: a linear BVH (Lauterbach and others, 2009).
//!
//! 1. Sort the points along a Morton curve through their box.
//! 2. Cut a run where the highest bit of its codes changes, and its longest part again, until a node has eight.
//! 3. A run within one cell of the curve is sorted again on a curve of its own, which copes with clusters and strays.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, u32x8};
use rayon::prelude::*;

use super::bvh::each_lane;
use crate::geom::{Aabb, Vec3, median_point};
use crate::lanes::Vec3x8;
use crate::radix::{KEY_SHIFT, SHORT_FOR_THREE_PASSES, spread};

/// The most points of a leaf.
const LEAF: usize = 16;
/// Below this level runs are cut in the middle, so that no spacing of the points makes the tree deeper than `DEPTH`.
const UNEVEN_DEPTH: usize = 14;
const DEPTH: usize = UNEVEN_DEPTH + 10;
/// The fewest points that are worth a thread.
const SHARD: usize = 1 << 15;
/// In the place of a leaf's number of points, this marks a child that is a node.
const INNER: u8 = u8::MAX;

/// Each byte with two zeros after each of its bits.
static SPACED: [u32; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte / 2] << 3 | byte as u32 & 1;
        byte += 1;
    }
    table
};

/// Points in slots, of which neighbouring ones lie close together. Distances are `f32` about the points' middle.
#[derive(Clone, Debug)]
pub(crate) struct PointTree {
    origin: Vec3,
    /// By axis and slot, and then a leaf's worth that are infinitely far.
    coordinates: [Vec<f32>; 3],
    /// The root first, and each before its children.
    nodes: Vec<Branch>,
    /// The point in each slot.
    order: Vec<u32>,
    simd: Level,
}

/// Eight children and their boxes, as `[axis][lane]`. An unused lane is a leaf without points.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Branch {
    low: [[f32; 8]; 3],
    high: [[f32; 8]; 3],
    /// A leaf's first slot, or how far after this node the child stands.
    starts: [u32; 8],
    counts: [u8; 8],
}

impl PointTree {
    pub fn new(points: &[Vec3]) -> Self {
        // A few of the points tell the middle, since one far stray would move that of the box.
        let origin = median_point(points.iter().step_by(points.len() / 64 + 1).copied());
        let mut items: Vec<u64> = (0..points.len() as u64).collect();
        let mut nodes = Vec::new();
        arrange(points, Run { items: &mut items, start: 0 }, 0, &mut nodes);
        let order: Vec<u32> = items.iter().map(|&item| item as u32).collect();
        drop(items);
        let mut coordinates = [0; 3].map(|_| vec![f32::INFINITY; points.len() + LEAF]);
        let [xs, ys, zs] = &mut coordinates;
        (&order, xs, ys, zs).into_par_iter().with_min_len(SHARD).for_each(|(&point, x, y, z)| {
            [*x, *y, *z] = narrow(points[point as usize] - origin);
        });
        fit_boxes(&mut nodes, &coordinates);
        Self { origin, coordinates, nodes, order, simd: Level::new() }
    }

    /// The index of the point in each slot.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The slot of the point nearest to `to`, if one is nearer than `limit`.
    pub fn nearest(&self, to: Vec3, limit: f64) -> Option<usize> {
        dispatch!(self.simd, simd => self.nearest_with(simd, to, limit))
    }

    #[inline(always)]
    fn nearest_with<S: Simd>(&self, simd: S, to: Vec3, limit: f64) -> Option<usize> {
        let mut best = usize::MAX;
        let mut walk = Walk::new(simd, self, to, limit);
        // The lanes beyond a leaf's points hold those of the next, which count as well.
        while let Some(slots) = walk.next_leaf() {
            let [first, second] = walk.squares(slots.start);
            let least = keys(first, 0, 15).min(keys(second, 8, 15)).reduce_min();
            let is_nearer = least | 15 < walk.reach;
            best = std::hint::select_unpredictable(is_nearer, slots.start + least as usize % LEAF, best);
            walk.reach = walk.reach.min(least | 15);
        }
        (best != usize::MAX).then_some(best)
    }

    /// Replaces `found` with the squared distances and the slots of the `count` points nearest to `to`, nearest first.
    pub fn several_nearest(&self, to: Vec3, count: usize, found: &mut Vec<(f32, usize)>) {
        found.clear();
        dispatch!(self.simd, simd => {
            let mut walk = Walk::new(simd, self, to, f64::INFINITY);
            while let Some(slots) = walk.next_leaf() {
                let squares = walk.squares(slots.start).map(<[f32; 8]>::from);
                for (slot, &square) in slots.zip(squares.as_flattened()) {
                    if square.to_bits() < walk.reach {
                        found.truncate(count - 1);
                        found.insert(found.partition_point(|&(other, _)| other <= square), (square, slot));
                        walk.reach = found.get(count - 1).map_or(walk.reach, |(farthest, _)| farthest.to_bits());
                    }
                }
            }
        });
    }

    /// Calls `visit` with the slot of each point that is nearer to `center` than `radius`, and the way to it.
    #[inline]
    pub fn within(&self, center: Vec3, radius: f64, mut visit: impl FnMut(usize, Vec3)) {
        let query = narrow(center - self.origin);
        dispatch!(self.simd, simd => {
            let mut walk = Walk::new(simd, self, center, radius);
            let reach = f32::from_bits(walk.reach);
            while let Some(slots) = walk.next_leaf() {
                let [first, second] = walk.squares(slots.start);
                let near = first.simd_lt(reach).to_bitmask() | second.simd_lt(reach).to_bitmask() << 8;
                for slot in each_lane(near & ((1 << slots.len()) - 1)).map(|lane| slots.start + lane) {
                    let offset = |axis: usize| f64::from(self.coordinates[axis][slot] - query[axis]);
                    visit(slot, Vec3::new(offset(0), offset(1), offset(2)));
                }
            }
        });
    }
}

/// The leaves within reach of a query, each node's nearest child first.
struct Walk<'a, S: Simd> {
    tree: &'a PointTree,
    query: Vec3x8<S>,
    /// The bits of the squared distance at which nothing matters any more.
    reach: u32,
    node: u32,
    /// Those of the node's children, and the least that has not had its turn.
    keys: u32x8<S>,
    floor: u32,
    /// The nodes above that have children left, each with its floor.
    waiting: [[u32; 2]; DEPTH],
    depth: usize,
}

impl<'a, S: Simd> Walk<'a, S> {
    #[inline(always)]
    fn new(simd: S, tree: &'a PointTree, to: Vec3, limit: f64) -> Self {
        let query = Vec3x8::splat(simd, to - tree.origin);
        let reach = ((limit * limit) as f32).to_bits().min(f32::INFINITY.to_bits());
        let keys = tree.nodes[0].keys(query);
        Self { tree, query, reach, node: 0, keys, floor: 0, waiting: [[0; 2]; DEPTH], depth: 0 }
    }

    #[inline(always)]
    fn next_leaf(&mut self) -> Option<Range<usize>> {
        loop {
            // Keys below the floor wrap around, and come last.
            let key = (self.keys - self.floor).reduce_min().wrapping_add(self.floor);
            if key < self.floor || key & !7 >= self.reach {
                self.depth = self.depth.checked_sub(1)?;
                [self.node, self.floor] = self.waiting[self.depth];
            } else {
                let Branch { starts, counts, .. } = &self.tree.nodes[self.node as usize];
                let start = starts[key as usize % 8];
                let count = counts[key as usize % 8];
                self.floor = key + 1;
                if count != INNER {
                    return Some(start as usize..start as usize + usize::from(count));
                }
                self.waiting[self.depth] = [self.node, self.floor];
                self.depth += usize::from((self.keys.simd_gt(key) & self.keys.simd_le(self.reach | 7)).any_true());
                self.node += start;
                self.floor = 0;
            }
            self.keys = self.tree.nodes[self.node as usize].keys(self.query);
        }
    }

    /// The squared distances of a leaf's worth of points from this slot on.
    #[inline(always)]
    fn squares(&self, slot: usize) -> [f32x8<S>; 2] {
        [self.eight_squares(slot), self.eight_squares(slot + 8)]
    }

    #[inline(always)]
    fn eight_squares(&self, slot: usize) -> f32x8<S> {
        let simd = self.query.x.simd;
        let [xs, ys, zs] = &self.tree.coordinates;
        let x = f32x8::from_slice(simd, &xs[slot..slot + 8]);
        let y = f32x8::from_slice(simd, &ys[slot..slot + 8]);
        let z = f32x8::from_slice(simd, &zs[slot..slot + 8]);
        let apart = Vec3x8 { x, y, z } - self.query;
        apart.dot(apart)
    }
}

impl Branch {
    #[inline(always)]
    fn keys<S: Simd>(&self, query: Vec3x8<S>) -> u32x8<S> {
        let simd = query.x.simd;
        let outside = (Vec3x8::load(simd, &self.low) - query).max(query - Vec3x8::load(simd, &self.high));
        let outside = outside.max(Vec3x8::splat(simd, Vec3::ZERO));
        keys(outside.dot(outside), 0, 7)
    }
}

/// Squares are not negative, so their bits order as they do. Those of `mask` give way to the lane, counted from `first`.
#[inline(always)]
fn keys<S: Simd>(squares: f32x8<S>, first: u32, mask: u32) -> u32x8<S> {
    squares.bitcast::<u32x8<S>>() & !mask | (u32x8::load_array(squares.simd, [0, 1, 2, 3, 4, 5, 6, 7]) + first)
}

#[inline(always)]
fn narrow(vector: Vec3) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}

/// The points from a slot on, each with its code.
#[derive(Default)]
struct Run<'a> {
    items: &'a mut [u64],
    start: usize,
}

impl Run<'_> {
    /// The bits in which the first code differs from the last.
    fn difference(&self) -> u64 {
        (self.items[0] ^ self.items[self.items.len() - 1]) >> KEY_SHIFT
    }

    fn sort(&mut self, points: &[Vec3]) {
        let bounds = Aabb::around(self.items.iter().map(|&item| points[item as u32 as usize]));
        let scale = 255.99 / bounds.size().max_element();
        let coded = |item: &u64| {
            let [x, y, z] = ((points[*item as u32 as usize] - bounds.min) * scale).to_array();
            let spaced = |place: f64| u64::from(SPACED[usize::from(place as u8)]);
            (spaced(x) << 2 | spaced(y) << 1 | spaced(z)) << KEY_SHIFT | u64::from(*item as u32)
        };
        if self.items.len() < SHORT_FOR_THREE_PASSES {
            self.items.iter_mut().for_each(|item| *item = coded(item));
            return self.items.sort_unstable();
        }
        let mut spare: Vec<u64> = self.items.par_iter().with_min_len(SHARD).map(coded).collect();
        spread(&spare, self.items, KEY_SHIFT);
        spread(self.items, &mut spare, KEY_SHIFT + 8);
        spread(&spare, self.items, KEY_SHIFT + 16);
    }

    /// Keeps the first part, and returns the second.
    fn cut(&mut self, points: &[Vec3], is_even: bool) -> Self {
        if !is_even && self.difference() == 0 {
            self.sort(points);
        }
        let at = match self.difference().checked_ilog2().filter(|_| !is_even) {
            Some(bit) => self.items.partition_point(|item| item >> (KEY_SHIFT + bit) & 1 == 0),
            None => self.items.len() / 2,
        };
        let (first, second) = std::mem::take(&mut self.items).split_at_mut(at);
        self.items = first;
        Self { items: second, start: self.start + at }
    }
}

/// Adds the node over a run and those under it, without their boxes.
fn arrange(points: &[Vec3], run: Run, depth: usize, nodes: &mut Vec<Branch>) {
    let is_large = run.items.len() > 4 * SHARD;
    let mut parts: [Run; 8] = Default::default();
    parts[0] = run;
    for lane in 1..8 {
        let Some(longest) = parts.iter_mut().max_by_key(|part| part.items.len()) else { break };
        if longest.items.len() > LEAF {
            parts[lane] = longest.cut(points, depth >= UNEVEN_DEPTH);
        }
    }
    let own = nodes.len();
    nodes.push(Branch {
        starts: parts.each_ref().map(|part| part.start as u32),
        counts: parts.each_ref().map(|part| if part.items.len() > LEAF { INNER } else { part.items.len() as u8 }),
        ..Branch::default()
    });
    let inner = parts.into_iter().enumerate().filter(|(_, part)| part.items.len() > LEAF);
    if is_large {
        let apart = |(lane, part)| {
            let mut under = Vec::new();
            arrange(points, part, depth + 1, &mut under);
            (lane, under)
        };
        for (lane, under) in inner.collect::<Vec<_>>().into_par_iter().map(apart).collect::<Vec<_>>() {
            nodes[own].starts[lane] = (nodes.len() - own) as u32;
            nodes.extend(under);
        }
    } else {
        for (lane, part) in inner {
            nodes[own].starts[lane] = (nodes.len() - own) as u32;
            arrange(points, part, depth + 1, nodes);
        }
    }
}

fn fit_boxes(nodes: &mut [Branch], coordinates: &[Vec<f32>; 3]) {
    let least = |values: &[f32]| values.iter().fold(f32::INFINITY, |a, &b| if b < a { b } else { a });
    let greatest = |values: &[f32]| values.iter().fold(f32::NEG_INFINITY, |a, &b| if b > a { b } else { a });
    for own in (0..nodes.len()).rev() {
        let mut node = nodes[own];
        for (lane, (&start, &count)) in node.starts.iter().zip(&node.counts).enumerate() {
            for (axis, values) in coordinates.iter().enumerate() {
                let [lows, highs] = match count {
                    INNER => [&nodes[own + start as usize].low[axis][..], &nodes[own + start as usize].high[axis]],
                    _ => [&values[start as usize..][..usize::from(count)]; 2],
                };
                node.low[axis][lane] = least(lows);
                node.high[axis][lane] = greatest(highs);
            }
        }
        nodes[own] = node;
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
        for count in [0, 1, 16, 17, 700, 5 * SHARD] {
            let on_lattice = |_| far + Vec3::new(random.below(9) as f64, random.below(40 + count / 99) as f64, 0.0);
            let mut points: Vec<Vec3> = (0..count).map(on_lattice).collect();
            // Strays that are each half as far as the last make the tree as deep as it can be.
            points.iter_mut().zip(0..count / 200).for_each(|(point, nth)| point.z = 1e15 / 2f64.powi(nth as i32 / 4));
            let tree = PointTree::new(&points);
            let point_in = |slot: usize| points[tree.order()[slot] as usize];
            for _ in 0..if count > SHARD { 10 } else { 200 } {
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
