//! Small triangles: set up eight at a time, queued as the tiles that their boxes touch, then filled without branches.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i16x16, i32x8, mask32x8};

use super::{Projection, large};
use crate::index::triangle_tree::{TriangleTree, each_lane};
use crate::lanes::{Affine, Vec3x8};
use crate::memory::prefetch;

/// Corners snap to this many steps in a cell.
pub(super) const STEPS: i32 = 256;
/// Triangles wider or taller than this many cells are drawn row by row. Their offsets would not fit in 16 bits
/// beyond 120, and most tiles of their boxes are empty well before that.
const SMALL: i32 = 32;
/// Triangles that are set up before the queue is emptied; a queue entry has eight bits to name one.
const SLOTS: usize = 256;
/// The queue is emptied at this length, and has room for one more batch of the largest small triangles.
const FULL: usize = 1024;
const QUEUE: usize = FULL + 8 * ((SMALL / 4 + 2) * (SMALL / 2 + 2) + 1) as usize;

/// Four columns by two rows of cells, a row after the other.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Tile<T = f32>(pub [T; 8]);

/// The cells to draw into. Its tiles are numbered in rows, from the first of `rows`.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub columns: usize,
    /// Starts at an even row.
    pub rows: Range<usize>,
    /// Added to the tile numbers of triangles that run counter-clockwise, to keep the two facings apart.
    pub counter_clockwise_offset: usize,
}

impl Target {
    /// All of a map, with both facings in the same tiles.
    pub fn whole(columns: usize, rows: usize) -> Self {
        Self { columns, rows: 0..rows, counter_clockwise_offset: 0 }
    }

    #[inline(always)]
    pub fn tiles_across(&self) -> usize {
        self.columns.div_ceil(4)
    }

    pub fn tiles(&self) -> usize {
        self.tiles_across() * self.rows.len().div_ceil(2)
    }

    /// The tile and lane of a cell.
    #[inline(always)]
    pub fn place(&self, column: usize, row: usize) -> (usize, usize) {
        ((row - self.rows.start) / 2 * self.tiles_across() + column / 4, row % 2 * 4 + column % 4)
    }

    #[inline(always)]
    pub(super) fn last_column(&self) -> f32 {
        self.columns as f32 - 1.0
    }

    #[inline(always)]
    pub(super) fn first_row(&self) -> f32 {
        self.rows.start as f32
    }

    #[inline(always)]
    pub(super) fn last_row(&self) -> f32 {
        self.rows.end as f32 - 1.0
    }
}

/// Gives the rasteriser its triangles.
pub(super) trait Source<S: Simd> {
    /// The corners of eight triangles: x and y in whole steps, and a depth that is linear across the target.
    fn corners(&mut self, simd: S, batch: u32) -> [Vec3x8<S>; 3];
}

/// A tree under a parallel projection.
struct Parallel<'a, S: Simd> {
    tree: &'a TriangleTree,
    affine: Affine<S>,
}

impl<S: Simd> Source<S> for Parallel<'_, S> {
    #[inline(always)]
    fn corners(&mut self, simd: S, batch: u32) -> [Vec3x8<S>; 3] {
        if let Some(later) = self.tree.batches().get(batch as usize + 4) {
            later.0.as_flattened().iter().step_by(2).for_each(prefetch);
        }
        let [a, b, c] = &self.tree.batches()[batch as usize].0;
        [
            snap(self.affine.point(Vec3x8::load(simd, a))),
            snap(self.affine.point(Vec3x8::load(simd, b))),
            snap(self.affine.point(Vec3x8::load(simd, c))),
        ]
    }
}

/// Takes what the rasteriser draws.
pub(crate) trait Sink {
    /// The triangle in `slot` of the tree covers the cells `inside` of `tile`, which may be none, at these depths.
    fn cover<S: Simd>(&mut self, simd: S, tile: usize, inside: mask32x8<S>, depth: f32x8<S>, slot: u32);
}

/// Keeps each cell's least depth.
pub(crate) struct Least<'a>(pub &'a mut [Tile]);

impl Sink for Least<'_> {
    #[inline(always)]
    fn cover<S: Simd>(&mut self, simd: S, tile: usize, inside: mask32x8<S>, depth: f32x8<S>, _: u32) {
        let Tile(cells) = &mut self.0[tile];
        let depth = inside.select(depth, f32x8::splat(simd, f32::INFINITY));
        depth.min(f32x8::load_array_ref(simd, cells)).store_array(cells);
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
    /// Each entry's tile number, above eight bits for its triangle.
    entries: [i32; QUEUE],
    /// Each entry's `p` at the first cell of its tile, as a pair of 16-bit numbers.
    offsets: [i32; QUEUE],
    batches: [u32; SLOTS / 8],
}

impl Rasterizer {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            gradients: [[0; SLOTS]; 2],
            floors: [[0; SLOTS]; 2],
            ceilings: [0; SLOTS],
            depths: [[0.0; SLOTS]; 3],
            entries: [0; QUEUE],
            offsets: [0; QUEUE],
            batches: [0; SLOTS / 8],
        })
    }

    /// Draws these batches of `tree` into `sink`. Tile numbers must stay below 2²⁴.
    pub fn draw(
        &mut self,
        tree: &TriangleTree,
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
        tree: &TriangleTree,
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
        batches: impl Iterator<Item = u32>,
        target: &Target,
        sink: &mut impl Sink,
    ) {
        let (mut groups, mut queued) = (0, 0);
        for batch in batches {
            let corners = source.corners(simd, batch);
            self.batches[groups] = batch;
            let too_large = self.set_up(simd, &corners, target, groups, &mut queued);
            for lane in each_lane(too_large) {
                let corner = |k: usize| [corners[k].x[lane], corners[k].y[lane], corners[k].z[lane]];
                large::draw(simd, [corner(0), corner(1), corner(2)], target, batch * 8 + lane as u32, sink);
            }
            groups += 1;
            if groups == SLOTS / 8 || queued >= FULL {
                self.fill(simd, queued, sink);
                (groups, queued) = (0, 0);
            }
        }
        self.fill(simd, queued, sink);
    }

    /// Sets up eight triangles as `group` and queues their tiles. Returns a bit for each that is too large.
    #[inline(always)]
    fn set_up<S: Simd>(
        &mut self,
        simd: S,
        &[a, b, c]: &[Vec3x8<S>; 3],
        target: &Target,
        group: usize,
        queued: &mut usize,
    ) -> u64 {
        let (low, high, per_step) = (a.min(b).min(c), a.max(b).max(c), 1.0 / STEPS as f32);
        let (left, right) = ((low.x * per_step).ceil().max(0.0), (high.x * per_step).floor().min(target.last_column()));
        let top = (low.y * per_step).ceil().max(target.first_row());
        let bottom = (high.y * per_step).floor().min(target.last_row());
        let visible = left.simd_le(right) & top.simd_le(bottom);
        let small = (high.x - low.x).max(high.y - low.y).simd_le((SMALL * STEPS) as f32);

        let (ab, ac) = (b - a, c - a);
        let (abx, aby, acx, acy) = (whole(ab.x), whole(ab.y), whole(ac.x), whole(ac.y));
        let area = abx * acy - aby * acx;
        // Each gradient as y · 2¹⁶ + x. Its sign then says which of two neighbours owns their edge.
        let flip = area >> 31;
        let (first, second) = (((acy - (acx << 16)) ^ flip) - flip, (((abx << 16) - aby) ^ flip) - flip);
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

        let across = target.tiles_across() as i32;
        let (left, top) = (whole(left) >> 2, whole(top) >> 1);
        let (more_columns, more_rows) = ((whole(right) >> 2) - left, (whole(bottom) >> 1) - top);
        let tile =
            (top - target.rows.start as i32 / 2) * across + left + (!flip & target.counter_clockwise_offset as i32);
        let mut entry = (tile << 8) + i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + slots.start as i32;
        let mut offset = (((top << 9) - whole(a.y)) << 16) + (left << 10) - whole(a.x);
        let (entry_to_next_row, offset_to_next_row) =
            ((-more_columns + across) << 8, -(more_columns << 10) + ((2 * STEPS) << 16));
        let last = entry + ((more_rows * across + more_columns) << 8);
        let (mut columns_left, mut pending) = (more_columns, visible & small & area.simd_ne(0));
        loop {
            entry.compress(pending).store_slice(&mut self.entries[*queued..*queued + 8]);
            halves(offset).compress(pending).store_slice(&mut self.offsets[*queued..*queued + 8]);
            *queued += pending.to_bitmask().count_ones() as usize;
            pending &= entry.simd_ne(last);
            if pending.all_false() {
                return (visible & !small).to_bitmask();
            }
            let row_ends = columns_left.simd_eq(0);
            entry += row_ends.select(entry_to_next_row, i32x8::splat(simd, 1 << 8));
            offset += row_ends.select(offset_to_next_row, i32x8::splat(simd, 4 * STEPS));
            columns_left = row_ends.select(more_columns, columns_left - 1);
        }
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, queued: usize, sink: &mut impl Sink) {
        let cells = i16x16::load_array(simd, [0, 0, 1, 0, 2, 0, 3, 0, 0, 1, 1, 1, 2, 1, 3, 1]) * STEPS as i16;
        for (&entry, &offset) in self.entries[..queued].iter().zip(&self.offsets) {
            let slot = entry as usize % SLOTS;
            let p = pairs(simd, offset) + cells;
            let first = p.pairwise_dot_product(pairs(simd, self.gradients[0][slot]));
            let second = p.pairwise_dot_product(pairs(simd, self.gradients[1][slot]));
            let inside = first.simd_gt(self.floors[0][slot])
                & second.simd_gt(self.floors[1][slot])
                & (first + second).simd_lt(self.ceilings[slot]);
            let depth = first.to_float::<f32x8<S>>().mul_add(self.depths[1][slot], self.depths[0][slot]);
            let depth = second.to_float::<f32x8<S>>().mul_add(self.depths[2][slot], depth);
            sink.cover(simd, (entry as u32 >> 8) as usize, inside, depth, self.batches[slot / 8] * 8 + slot as u32 % 8);
        }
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
