//! Half-space rasterisation of small triangles, by integer edge functions.
//!
//! 1. Set up eight triangles at a time: their boxes, edge functions and depth planes.
//! 2. Queue each tile that a box touches.
//! 3. Fill the queue's tiles without branches.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i16x16, i32x8};

use super::large;
use super::projection::Projection;
use super::target::{STEPS, Sink, Target};
use crate::index::bvh::{Bvh, each_lane};
use crate::lanes::{Affine, Vec3x8};
use crate::memory::prefetch;

/// Triangles wider or taller than this many cells are drawn row by row. The others span at most eight tiles across.
const SMALL: i32 = 28;
/// Triangles that are set up before they are queued; a queue entry has eight bits to name one.
const SLOTS: usize = 256;
/// The queue is emptied at this length, and has room for one more of the largest small triangles.
const FULL: usize = 1024;
const QUEUE: usize = FULL + 8 * (SMALL as usize / 2 + 2);

/// Gives the rasteriser its triangles.
pub(super) trait Source<S: Simd> {
    /// The corners of eight triangles: x and y in whole steps, and a depth that is linear across the target.
    fn corners(&mut self, simd: S, batch: u32) -> [Vec3x8<S>; 3];

    /// Where the batches from this one on lie, if that is worth fetching while earlier ones are filled.
    fn address(&self, _batch: u32) -> Option<*const [f32; 8]> {
        None
    }
}

/// A tree under a parallel projection.
struct Parallel<'a, S: Simd> {
    tree: &'a Bvh,
    affine: Affine<S>,
}

impl<S: Simd> Source<S> for Parallel<'_, S> {
    #[inline(always)]
    fn corners(&mut self, simd: S, batch: u32) -> [Vec3x8<S>; 3] {
        let [a, b, c] = &self.tree.batches()[batch as usize].0;
        [
            snap(self.affine.point(Vec3x8::load(simd, a))),
            snap(self.affine.point(Vec3x8::load(simd, b))),
            snap(self.affine.point(Vec3x8::load(simd, c))),
        ]
    }

    fn address(&self, batch: u32) -> Option<*const [f32; 8]> {
        self.tree.batches().get(batch as usize).map(|batch| std::ptr::from_ref(batch).cast())
    }
}

/// The rasteriser's working memory.
///
/// With `p` a cell's offset from a triangle's first corner, the weights of the other two corners are
/// `gradients[k] · p`. A cell is inside if each is above its `floor` and their sum is below the `ceiling`.
#[derive(Clone, Debug)]
#[repr(align(32))]
pub(crate) struct Rasterizer {
    /// Pairs of 16-bit numbers, x in the low half.
    gradients: [[i32; SLOTS]; 2],
    floors: [[i32; SLOTS]; 2],
    ceilings: [i32; SLOTS],
    /// Depth at the first corner, and for each unit of the two weights.
    depths: [[f32; SLOTS]; 3],
    /// How many tiles each triangle's box has across, and in all; none if it is not to be queued.
    extents: [[i32; SLOTS]; 2],
    /// The entry and the offset of its first tile.
    firsts: [[i32; SLOTS]; 2],
    /// For each number of tiles across, what the first eight tiles add to those.
    stencils: [[[i32; 8]; 2]; 8],
    /// Each entry's tile number, above eight bits for its triangle.
    entries: [i32; QUEUE],
    /// Each entry's `p` at the first cell of its tile, as a pair of 16-bit numbers.
    offsets: [i32; QUEUE],
    batches: [u32; SLOTS / 8],
    /// The tiles across the target for which `stencils` are made.
    across: i32,
}

/// A target's numbers, in the form in which each batch needs them.
#[derive(Clone, Copy)]
struct Limits {
    last_column: f32,
    rows: [f32; 2],
    first_tile_row: i32,
    counter_clockwise_offset: i32,
}

impl Rasterizer {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            gradients: [[0; SLOTS]; 2],
            floors: [[0; SLOTS]; 2],
            ceilings: [0; SLOTS],
            depths: [[0.0; SLOTS]; 3],
            extents: [[0; SLOTS]; 2],
            firsts: [[0; SLOTS]; 2],
            stencils: [[[0; 8]; 2]; 8],
            entries: [0; QUEUE],
            offsets: [0; QUEUE],
            batches: [0; SLOTS / 8],
            across: -1,
        })
    }

    /// Draws these batches of `tree` into `sink`. Tile numbers must stay below 2²⁴.
    pub fn draw(
        &mut self,
        tree: &Bvh,
        batches: &[u32],
        projection: &Projection,
        target: &Target,
        sink: &mut impl Sink,
    ) {
        dispatch!(tree.simd(), simd => self.draw_with(simd, tree, batches, projection, target, sink));
    }

    #[inline(always)]
    fn draw_with<S: Simd>(
        &mut self,
        simd: S,
        tree: &Bvh,
        batches: &[u32],
        projection: &Projection,
        target: &Target,
        sink: &mut impl Sink,
    ) {
        let affine = projection.lanes(simd, tree.origin(), f64::from(STEPS));
        let mut source = Parallel { tree, affine };
        self.draw_from(simd, &mut source, batches.iter().copied(), target, sink);
    }

    /// Draws these batches of any source.
    #[inline(always)]
    pub(super) fn draw_from<S: Simd>(
        &mut self,
        simd: S,
        source: &mut impl Source<S>,
        mut batches: impl Iterator<Item = u32>,
        target: &Target,
        sink: &mut impl Sink,
    ) {
        let limits = self.aim_at(target);
        let mut groups = SLOTS / 8;
        while groups == SLOTS / 8 {
            groups = 0;
            while groups < SLOTS / 8 {
                let Some(batch) = batches.next() else { break };
                let corners = source.corners(simd, batch);
                self.batches[groups] = batch;
                for lane in each_lane(self.set_up(simd, &corners, limits, groups)) {
                    let corner = |k: usize| [corners[k].x[lane], corners[k].y[lane], corners[k].z[lane]];
                    large::draw(simd, [corner(0), corner(1), corner(2)], target, batch * 8 + lane as u32, sink);
                }
                groups += 1;
            }
            // After a run of batches without a break, the next ones probably follow it.
            let [first, .., last] = self.batches;
            let ahead = source.address(last + 1).filter(|_| last.wrapping_sub(first) < 2 * groups as u32);
            let mut slots = 0..8 * groups;
            let ahead = ahead.unwrap_or(std::ptr::from_ref(self).cast());
            while !slots.is_empty() {
                let queued = self.queue(simd, &mut slots, sink);
                self.fill(simd, queued, ahead, sink);
            }
        }
    }

    fn aim_at(&mut self, target: &Target) -> Limits {
        let across = target.tiles_across() as i32;
        if std::mem::replace(&mut self.across, across) != across {
            for (columns, [entries, offsets]) in (1..).zip(&mut self.stencils) {
                let places = std::array::from_fn(|nth| (nth as i32 % columns, nth as i32 / columns));
                *entries = places.map(|(column, row)| (row * across + column) << 8);
                *offsets = places.map(|(column, row)| ((row * 2 * STEPS) << 16) + column * 4 * STEPS);
            }
        }
        Limits {
            last_column: target.last_column(),
            rows: [target.first_row(), target.last_row()],
            first_tile_row: target.rows.start as i32 / 2,
            counter_clockwise_offset: target.counter_clockwise_offset as i32,
        }
    }

    /// Sets up eight triangles as `group`. Returns a bit for each that is too large.
    #[inline(always)]
    fn set_up<S: Simd>(&mut self, simd: S, &[a, b, c]: &[Vec3x8<S>; 3], limits: Limits, group: usize) -> u64 {
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let per_step = 1.0 / STEPS as f32;
        let left = (low.x * per_step).ceil().max(0.0);
        let right = (high.x * per_step).floor().min(limits.last_column);
        let top = (low.y * per_step).ceil().max(limits.rows[0]);
        let bottom = (high.y * per_step).floor().min(limits.rows[1]);
        let visible = left.simd_le(right) & top.simd_le(bottom);
        let small = (high.x - low.x).max(high.y - low.y).simd_le((SMALL * STEPS) as f32);

        let (ab, ac) = (b - a, c - a);
        let abx = whole(ab.x);
        let aby = whole(ab.y);
        let acx = whole(ac.x);
        let acy = whole(ac.y);
        let area = abx * acy - aby * acx;
        // Each gradient as y · 2¹⁶ + x. Its sign then says which of two neighbours owns their edge.
        let flip = area >> 31;
        let first = ((acy - (acx << 16)) ^ flip) - flip;
        let second = (((abx << 16) - aby) ^ flip) - flip;
        let slots = group % (SLOTS / 8) * 8..group % (SLOTS / 8) * 8 + 8;
        halves(first).store_slice(&mut self.gradients[0][slots.clone()]);
        halves(second).store_slice(&mut self.gradients[1][slots.clone()]);
        first.simd_gt(0).to_vector().store_slice(&mut self.floors[0][slots.clone()]);
        second.simd_gt(0).to_vector().store_slice(&mut self.floors[1][slots.clone()]);
        (area.abs() - ((first + second) >> 31)).store_slice(&mut self.ceilings[slots.clone()]);
        let per_area = f32x8::splat(simd, 1.0) / area.abs().to_float::<f32x8<S>>();
        a.z.store_slice(&mut self.depths[0][slots.clone()]);
        (ab.z * per_area).store_slice(&mut self.depths[1][slots.clone()]);
        (ac.z * per_area).store_slice(&mut self.depths[2][slots.clone()]);

        let left = whole(left) >> 2;
        let top = whole(top) >> 1;
        let columns = (whole(right) >> 2) - left + 1;
        let rows = (whole(bottom) >> 1) - top + 1;
        let is_queued = (visible & small & area.simd_ne(0)).to_vector();
        columns.store_slice(&mut self.extents[0][slots.clone()]);
        ((columns * rows) & is_queued).store_slice(&mut self.extents[1][slots.clone()]);
        let tile = (top - limits.first_tile_row) * self.across + left + (!flip & limits.counter_clockwise_offset);
        let entry = (tile << 8) + i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + slots.start as i32;
        entry.store_slice(&mut self.firsts[0][slots.clone()]);
        halves((((top << 9) - whole(a.y)) << 16) + (left << 10) - whole(a.x)).store_slice(&mut self.firsts[1][slots]);
        (visible & !small).to_bitmask()
    }

    /// Queues the tiles of these triangles until the queue is full, and returns its length.
    #[inline(always)]
    fn queue<S: Simd>(&mut self, simd: S, slots: &mut Range<usize>, sink: &impl Sink) -> usize {
        let mut queued = 0;
        for slot in slots.start..slots.end.min(SLOTS) {
            if queued >= FULL {
                slots.start = slot;
                return queued;
            }
            let columns = self.extents[0][slot] as u32 as usize;
            let count = self.extents[1][slot] as u32 as usize;
            sink.expect((self.firsts[0][slot] as u32 >> 8) as usize);
            let [entries, offsets] = &self.stencils[columns.wrapping_sub(1) % 8];
            let mut entries = i32x8::load_array_ref(simd, entries) + self.firsts[0][slot];
            let mut offsets =
                i32x8::load_array_ref(simd, offsets).bitcast::<i16x16<S>>() + pairs(simd, self.firsts[1][slot]);
            entries.store_slice(&mut self.entries[queued..queued + 8]);
            offsets.bitcast::<i32x8<S>>().store_slice(&mut self.offsets[queued..queued + 8]);
            if count > 8 {
                let mut at = queued + columns;
                while at < queued + count {
                    entries += self.across << 8;
                    offsets += pairs(simd, (2 * STEPS) << 16);
                    entries.store_slice(&mut self.entries[at..at + 8]);
                    offsets.bitcast::<i32x8<S>>().store_slice(&mut self.offsets[at..at + 8]);
                    at += columns;
                }
            }
            queued += count;
        }
        slots.start = slots.end;
        queued
    }

    /// Draws the queue, and meanwhile fetches memory from `ahead` on, which is never read through it.
    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, queued: usize, ahead: *const [f32; 8], sink: &mut impl Sink) {
        let (twos, last) = self.entries[..queued].as_chunks::<2>();
        for (nth, (entries, offsets)) in twos.iter().zip(self.offsets.as_chunks::<2>().0).enumerate() {
            prefetch(ahead.wrapping_add(2 * nth));
            self.fill_one(simd, entries[0], &offsets[0], sink);
            self.fill_one(simd, entries[1], &offsets[1], sink);
        }
        if let [entry] = *last {
            self.fill_one(simd, entry, &self.offsets[queued - 1], sink);
        }
    }

    #[inline(always)]
    fn fill_one<S: Simd>(&self, simd: S, entry: i32, offset: &i32, sink: &mut impl Sink) {
        let cells = i16x16::load_array(simd, [0, 0, 1, 0, 2, 0, 3, 0, 0, 1, 1, 1, 2, 1, 3, 1]) * STEPS as i16;
        let tile = (entry as u32 >> 8) as usize;
        let slot = entry as usize % SLOTS;
        sink.add(
            simd,
            tile,
            self.batches[slot / 8] * 8 + slot as u32 % 8,
            #[inline(always)]
            || {
                let p = pairs(simd, *offset) + cells;
                let first = p.pairwise_dot_product(pairs(simd, self.gradients[0][slot]));
                let second = p.pairwise_dot_product(pairs(simd, self.gradients[1][slot]));
                let inside = first.simd_gt(self.floors[0][slot])
                    & second.simd_gt(self.floors[1][slot])
                    & (first + second).simd_lt(self.ceilings[slot]);
                let depth = first.to_float::<f32x8<S>>().mul_add(self.depths[1][slot], self.depths[0][slot]);
                (inside, second.to_float::<f32x8<S>>().mul_add(self.depths[2][slot], depth))
            },
        );
    }
}

#[inline(always)]
pub(super) fn snap<S: Simd>(point: Vec3x8<S>) -> Vec3x8<S> {
    Vec3x8 { x: point.x.round_ties_even(), y: point.y.round_ties_even(), z: point.z }
}

#[inline(always)]
fn whole<S: Simd>(values: f32x8<S>) -> i32x8<S> {
    values.to_int()
}

/// Turns y · 2¹⁶ + x into the two 16-bit numbers side by side, by giving back what a negative x borrowed.
#[inline(always)]
fn halves<S: Simd>(sum: i32x8<S>) -> i32x8<S> {
    sum + ((sum & 0x8000) << 1)
}

#[inline(always)]
fn pairs<S: Simd>(simd: S, pair: i32) -> i16x16<S> {
    i32x8::splat(simd, pair).bitcast()
}
