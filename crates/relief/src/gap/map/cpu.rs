//! Drawing poses into a page on the processor.
//!
//! Only batches that come within reach of the fixed part's top are drawn, each facing into a depth buffer of its own.
//! Where the lowest face that looks down lies over the top span and nothing else is near, that is the gap. The other
//! cells are drawn again with all their crossings, and their spans are paired in full.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use rayon::prelude::*;

use super::fragments::{Fragments, page_target};
use super::hi_z::{HiZ, SIDE};
use super::protocol::{Bin, MapBackend, Page, PageTotals, PageWork, SpanRules, Step, Thresholds, Total};
use crate::gap::GapError;
use crate::gap::spans::{Crossing, Span};
use crate::index::bvh::{Bvh, each_lane};
use crate::raster::{Footprint, Least, Rasterizer, Selection, Tile};

const TILES: usize = SIDE * SIDE / 8;
const EMPTY: Tile = Tile([f32::INFINITY; 8]);

/// Draws maps on the processor, on rayon's current pool, with the same result on any number of threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct CpuMaps;

impl MapBackend for CpuMaps {
    fn page_side(&self) -> usize {
        SIDE
    }

    fn draw(&self, work: &PageWork) -> Result<PageTotals, GapError> {
        const RUN: usize = 8;
        let fixed = FixedTiles::new(work.page(), work.rules(), work.thresholds());
        // Each shard takes the next run of steps, so one that comes late from another page still shares what is left.
        let count = work.steps().count();
        let taken = AtomicUsize::new(0);
        let draw_share = |_| {
            let mut painter = Painter::new();
            let mut sums = Sums::new(&fixed);
            let mut totals = work.empty_totals();
            let mut next = taken.fetch_add(RUN, Ordering::Relaxed);
            for (nth, index) in work.steps().enumerate() {
                if nth == next + RUN {
                    next = taken.fetch_add(RUN, Ordering::Relaxed);
                }
                if nth >= next {
                    let step = work.step(index);
                    totals.bins[step.bin].add(painter.draw(&fixed, work.page(), work.moving(), &step, &mut sums));
                    work.advance(1)?;
                }
            }
            sums.each(&fixed, work.page(), |_, span, total| totals.spans[span] = total);
            Ok(totals)
        };
        let merge = |mut all: PageTotals, more: PageTotals| {
            all.bins.iter_mut().zip(more.bins).for_each(|(bin, other)| bin.add(other));
            for (total, other) in all.spans.iter_mut().zip(more.spans) {
                let first = if (other.gap, other.step) < (total.gap, total.step) { other } else { *total };
                *total = Total { closeness: total.closeness + other.closeness, ..first };
            }
            Ok(all)
        };
        let shards = (0..rayon::current_num_threads().min(count.div_ceil(4 * RUN))).into_par_iter();
        let needed = shards.filter(|_| taken.load(Ordering::Relaxed) < count);
        needed.map(draw_share).try_reduce_with(merge).unwrap_or_else(|| Ok(work.empty_totals()))
    }
}

/// A bit for each block of eight by eight cells.
#[derive(Clone, Copy, Debug, Default)]
struct Blocks([u32; SIDE / 8]);

impl Blocks {
    #[inline(always)]
    fn bits([left, right]: [u32; 2]) -> u32 {
        (u32::MAX << (left / 8 % 32)) & (u32::MAX >> (31 - right / 8 % 32))
    }

    #[inline(always)]
    fn mark(&mut self, Footprint { columns, rows: [top, bottom], .. }: &Footprint) {
        let bits = Self::bits(*columns);
        let top = *top as usize / 8 % 32;
        let bottom = *bottom as usize / 8 % 32;
        self.0[top] |= bits;
        self.0[bottom] |= bits;
        (top + 1..bottom).for_each(|row| self.0[row] |= bits);
    }

    #[inline(always)]
    fn meet(&self, Footprint { columns, rows: [top, bottom], .. }: &Footprint) -> bool {
        self.0[*top as usize / 8..=*bottom as usize / 8].iter().any(|row| row & Self::bits(*columns) != 0)
    }

    /// The column and row of each marked block.
    #[inline(always)]
    fn each(self) -> impl Iterator<Item = (usize, usize)> {
        (0..SIDE / 8).flat_map(move |row| each_lane(u64::from(self.0[row])).map(move |column| (column, row)))
    }

    #[inline(always)]
    fn tiles((column, row): (usize, usize)) -> [usize; 8] {
        std::array::from_fn(|k| ((row * 4 + k / 2) * (SIDE / 4) + column * 2 + k % 2) % TILES)
    }
}

/// The column and row of a tile's lane.
#[inline(always)]
fn cell_of(tile: usize, lane: usize) -> (usize, usize) {
    (tile % (SIDE / 4) * 4 + lane % 4, tile / (SIDE / 4) * 2 + lane / 4)
}

/// A page's fixed spans, laid out for vector code.
#[derive(Clone, Debug)]
pub(crate) struct FixedTiles {
    /// For each tile: the top of the highest span, and the height from which the moving part meets no other.
    tiles: Vec<[Tile; 2]>,
    hi_z: HiZ,
    /// For each cell, where the sums of its spans after the first start.
    lower: Vec<u32>,
    lower_count: usize,
    rules: SpanRules,
    thresholds: Thresholds,
}

impl FixedTiles {
    pub fn new(page: &Page, rules: SpanRules, thresholds: Thresholds) -> Self {
        let mut tiles = vec![[Tile([f32::NEG_INFINITY; 8]); 2]; TILES];
        let mut lower = vec![0; SIDE * SIDE];
        let mut next = SIDE * SIDE;
        for (cell, lower) in lower.iter_mut().enumerate() {
            let (column, row) = cell_of(cell / 8, cell % 8);
            if let [top, rest @ ..] = &page.spans()[page.spans_in(column, row)] {
                let [Tile(tops), Tile(floors)] = &mut tiles[cell / 8];
                tops[cell % 8] = top.high;
                floors[cell % 8] = rest.first().map_or(top.low, |span| top.low.max(span.high + thresholds.reach));
                *lower = next as u32;
                next += rest.len();
            }
        }
        let hi_z = HiZ::new(|column, row| {
            let (tile, lane) = page_target(SIDE).place(column, row);
            tiles[tile][0].0[lane] + thresholds.reach
        });
        Self { tiles, hi_z, lower, lower_count: next - SIDE * SIDE, rules, thresholds }
    }

    /// Where the sums of a cell's `nth` span from the top are.
    #[inline(always)]
    fn slot(&self, cell: usize, nth: usize) -> usize {
        if nth == 0 { cell } else { self.lower[cell] as usize + nth - 1 }
    }
}

/// Eight spans' totals.
#[derive(Clone, Copy, Debug)]
struct SumTile {
    gaps: Tile,
    steps: Tile<i32>,
    closeness: Tile<i32>,
}

const NO_SUMS: SumTile = SumTile { gaps: EMPTY, steps: Tile([0; 8]), closeness: Tile([0; 8]) };

/// A page's totals: the top span of every cell, then the lower spans.
#[derive(Clone, Debug)]
pub(crate) struct Sums {
    tiles: Vec<SumTile>,
    touched: Blocks,
    any_lower: bool,
}

impl Sums {
    pub fn new(fixed: &FixedTiles) -> Self {
        Self {
            tiles: vec![NO_SUMS; TILES + fixed.lower_count.div_ceil(8)],
            touched: Blocks::default(),
            any_lower: false,
        }
    }

    pub fn clear(&mut self) {
        std::mem::take(&mut self.touched).each().flat_map(Blocks::tiles).for_each(|tile| self.tiles[tile] = NO_SUMS);
        if std::mem::take(&mut self.any_lower) {
            self.tiles[TILES..].fill(NO_SUMS);
        }
    }

    /// Visits the column and row, the index in the page and the total of each span that something came near.
    pub fn each(&self, fixed: &FixedTiles, page: &Page, mut visit: impl FnMut((usize, usize), usize, Total)) {
        for cell in self.touched.each().flat_map(Blocks::tiles).flat_map(|tile| tile * 8..tile * 8 + 8) {
            let (column, row) = cell_of(cell / 8, cell % 8);
            for (nth, span) in page.spans_in(column, row).enumerate() {
                let slot = fixed.slot(cell, nth);
                let tile = &self.tiles[slot / 8];
                let lane = slot % 8;
                if tile.gaps.0[lane] < f32::INFINITY {
                    let step = tile.steps.0[lane] as u32;
                    let closeness = tile.closeness.0[lane] as u32;
                    visit((column, row), span, Total { gap: tile.gaps.0[lane], step, closeness });
                }
            }
        }
    }
}

/// Working memory for drawing poses, which is clean again after each.
#[derive(Clone, Debug)]
pub(crate) struct Painter {
    rasterizer: Box<Rasterizer>,
    selection: Selection,
    /// The least heights of faces that look down, then of those that look up.
    lowest: Vec<Tile>,
    fragments: Fragments,
    crossings: Vec<Crossing>,
    spans: Vec<Span>,
}

impl Painter {
    pub fn new() -> Self {
        Self {
            rasterizer: Rasterizer::new(),
            selection: Selection::default(),
            lowest: vec![EMPTY; 2 * TILES],
            fragments: Fragments::new(SIDE, 0),
            crossings: Vec::new(),
            spans: Vec::new(),
        }
    }

    /// Adds a pose to `sums`.
    pub fn draw(&mut self, fixed: &FixedTiles, page: &Page, moving: &Bvh, step: &Step, sums: &mut Sums) -> Bin {
        let target = page_target(SIDE);
        let mut drawn = Blocks::default();
        let batches = self.selection.of(moving, &step.projection, &target, |footprint| {
            let near = footprint.depth <= fixed.hi_z.over(&footprint);
            if footprint.level == 0 && near {
                drawn.mark(&footprint);
            }
            near
        });
        if batches.is_empty() {
            return Bin::NONE;
        }
        self.rasterizer.draw(moving, batches, &step.projection, &target, &mut Least(&mut self.lowest));
        let (mut bin, tangled) = dispatch!(moving.simd(), simd => self.merge(simd, fixed, drawn, step, sums));
        if tangled.each().next().is_some() {
            let batches = self.selection.of(moving, &step.projection, &target, |footprint| tangled.meet(&footprint));
            self.rasterizer.draw(moving, batches, &step.projection, &target, &mut self.fragments);
            for tile in tangled.each().flat_map(Blocks::tiles) {
                for lane in each_lane(u64::from(std::mem::take(&mut self.fragments.wanted[tile]))) {
                    self.fragments.take(tile * 8 + lane, moving, &mut self.crossings);
                    bin.add(self.pair_spans(fixed, page, tile * 8 + lane, step, sums));
                }
            }
            self.fragments.clear();
        }
        bin
    }

    /// Adds the plain cells of the drawn blocks to `sums`, and marks the others for a second drawing.
    #[inline(always)]
    fn merge<S: Simd>(
        &mut self,
        simd: S,
        fixed: &FixedTiles,
        drawn: Blocks,
        step: &Step,
        sums: &mut Sums,
    ) -> (Bin, Blocks) {
        let Thresholds { reach, range, contact } = fixed.thresholds;
        let (downs, ups) = self.lowest.split_at_mut(TILES);
        let ups = &mut ups[..TILES];
        let spans = &fixed.tiles[..TILES];
        let totals = &mut sums.tiles[..TILES];
        let nothing = f32x8::splat(simd, f32::INFINITY);
        let index = i32x8::splat(simd, step.index as i32);
        let mut least = nothing;
        let mut contact_cells = 0;
        let mut tangled = Blocks::default();
        for block in drawn.each() {
            for tile in Blocks::tiles(block) {
                let down = f32x8::load_array(simd, std::mem::replace(&mut downs[tile], EMPTY).0);
                let up = f32x8::load_array(simd, std::mem::replace(&mut ups[tile], EMPTY).0);
                let top = f32x8::load_array_ref(simd, &spans[tile][0].0);
                let near = (down - top).simd_le(reach);
                if near.all_false() {
                    continue;
                }
                let plain = down.simd_ge(f32x8::load_array_ref(simd, &spans[tile][1].0)) & up.simd_ge(top);
                let wanted = (near & !plain).to_bitmask() as u8;
                self.fragments.wanted[tile] = wanted;
                tangled.0[block.1] |= u32::from(wanted != 0) << block.0;
                sums.touched.0[block.1] |= 1 << block.0;

                let gap = (near & plain).select(down - top, nothing);
                let total = &mut totals[tile];
                let before = f32x8::load_array_ref(simd, &total.gaps.0);
                gap.simd_lt(before)
                    .select(index, i32x8::load_array_ref(simd, &total.steps.0))
                    .store_array(&mut total.steps.0);
                gap.min(before).store_array(&mut total.gaps.0);
                let closeness = (gap * (-1.0 / range) + 1.0).max(0.0).min(1.0) * step.weight;
                (closeness.to_int::<i32x8<S>>() + i32x8::load_array_ref(simd, &total.closeness.0))
                    .store_array(&mut total.closeness.0);
                least = least.min(gap);
                contact_cells += u64::from(gap.simd_le(contact).to_bitmask().count_ones());
            }
        }
        (Bin { gap: least.reduce_min(), contact_cells }, tangled)
    }

    /// Pairs a cell's fixed spans with those of the crossings just taken.
    fn pair_spans(&mut self, fixed: &FixedTiles, page: &Page, cell: usize, step: &Step, sums: &mut Sums) -> Bin {
        let Thresholds { reach, range, contact } = fixed.thresholds;
        fixed.rules.moving_spans(&mut self.crossings, &mut self.spans);
        let (column, row) = cell_of(cell / 8, cell % 8);
        let mut least = f32::INFINITY;
        for (nth, span) in page.spans()[page.spans_in(column, row)].iter().enumerate() {
            let span = Span { low: f64::from(span.low), high: f64::from(span.high), face: span.face };
            let gap = fixed.rules.least_gap(&span, &self.spans).map_or(f32::INFINITY, |(gap, _)| gap as f32);
            if gap <= reach {
                let slot = fixed.slot(cell, nth);
                let total = &mut sums.tiles[slot / 8];
                let lane = slot % 8;
                if gap < total.gaps.0[lane] {
                    total.gaps.0[lane] = gap;
                    total.steps.0[lane] = step.index as i32;
                }
                total.closeness.0[lane] += ((1.0 - gap / range).clamp(0.0, 1.0) * step.weight) as i32;
                sums.any_lower |= nth > 0;
                least = least.min(gap);
            }
        }
        Bin { gap: least, contact_cells: u64::from(least <= contact) }
    }
}
