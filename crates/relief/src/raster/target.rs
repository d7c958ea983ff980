//! What the rasteriser draws into.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use crate::memory::prefetch;

/// The subpixel precision: corners snap to this many steps in a cell.
pub(super) const STEPS: i32 = 256;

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

/// Which cells of a tile a triangle covers, which may be none, and its depth in each.
pub(crate) type Cover<S> = (mask32x8<S>, f32x8<S>);

/// Takes what the rasteriser draws.
pub(crate) trait Sink {
    /// The triangle in `slot` of the tree reaches `tile`. Call `cover` after any check of bounds: a branch in the middle
    /// of its work costs an instruction for each number that it loads.
    fn add<S: Simd>(&mut self, simd: S, tile: usize, slot: u32, cover: impl FnOnce() -> Cover<S>);

    /// Learns that a tile will soon be drawn into.
    fn expect(&self, _tile: usize) {}
}

/// Keeps each cell's nearest triangle, and of equally near ones the least id, so that the order does not matter.
#[inline(always)]
pub(super) fn keep_nearest<S: Simd>(simd: S, depths: &mut Tile, ids: &mut Tile<u32>, id: u32, cover: Cover<S>) {
    let old_depth = f32x8::load_array_ref(simd, &depths.0);
    let old_id = u32x8::load_array_ref(simd, &ids.0);
    let (inside, depth) = cover;
    let id = u32x8::splat(simd, id);
    let nearer = inside & (depth.simd_lt(old_depth) | (depth.simd_eq(old_depth) & id.simd_lt(old_id)));
    nearer.select(id, old_id).store_array(&mut ids.0);
    // Selecting between the new and the old depth would compile to a masked store, which is slow on AMD processors.
    inside.select(depth, f32x8::splat(simd, f32::INFINITY)).min(old_depth).store_array(&mut depths.0);
}

/// Keeps each cell's least depth.
pub(crate) struct Least<'a>(pub &'a mut [Tile]);

impl Sink for Least<'_> {
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, tile: usize, _: u32, cover: impl FnOnce() -> Cover<S>) {
        let Tile(cells) = &mut self.0[tile];
        let (inside, depth) = cover();
        let depth = inside.select(depth, f32x8::splat(simd, f32::INFINITY));
        depth.min(f32x8::load_array_ref(simd, cells)).store_array(cells);
    }

    #[inline(always)]
    fn expect(&self, tile: usize) {
        prefetch(self.0.as_ptr().wrapping_add(tile));
    }
}
