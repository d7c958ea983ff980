//! Every crossing of a part in each cell, for the cells in which the nearest is not enough.

use fearless_simd::prelude::*;

use crate::gap::spans::Crossing;
use crate::index::bvh::{Bvh, each_lane};
use crate::raster::{Cover, Sink, Target};

#[derive(Clone, Copy, Debug)]
struct Fragment {
    height: f32,
    /// The triangle's slot in its tree, above a bit for whether it looks up.
    tag: u32,
    previous: u32,
}

/// A list for each cell of a page, in the order of tiles and lanes.
#[derive(Clone, Debug)]
pub(crate) struct Fragments {
    /// For each tile, a bit for each cell to list.
    pub wanted: Vec<u8>,
    /// Each cell's latest fragment; zero for none.
    latest: Vec<u32>,
    fragments: Vec<Fragment>,
}

/// A square page whose two facings are drawn apart.
pub(crate) fn page_target(side: usize) -> Target {
    Target { columns: side, rows: 0..side, counter_clockwise_offset: side * side / 8 }
}

impl Fragments {
    pub fn new(side: usize, wanted: u8) -> Self {
        let none = Fragment { height: 0.0, tag: 0, previous: 0 };
        Self { wanted: vec![wanted; side * side / 8], latest: vec![0; side * side], fragments: vec![none] }
    }

    /// Moves a cell's list into `crossings`.
    #[inline]
    pub fn take(&mut self, cell: usize, tree: &Bvh, crossings: &mut Vec<Crossing>) {
        crossings.clear();
        let mut next = std::mem::take(&mut self.latest[cell]);
        while next != 0 {
            let Fragment { height, tag, previous } = self.fragments[next as usize];
            crossings.push(Crossing {
                height: f64::from(height),
                leaves: tag & 1 == 1,
                face: tree.face_in_slot(tag >> 1),
            });
            next = previous;
        }
    }

    /// Frees the lists, which must all have been taken.
    pub fn clear(&mut self) {
        self.fragments.truncate(1);
    }
}

impl Sink for Fragments {
    #[inline(always)]
    fn add<S: Simd>(&mut self, _: S, tile: usize, slot: u32, cover: impl FnOnce() -> Cover<S>) {
        let looks_up = tile >= self.wanted.len();
        let tile = if looks_up { tile - self.wanted.len() } else { tile };
        let wanted = self.wanted[tile];
        let (inside, depth) = cover();
        for lane in each_lane(inside.to_bitmask() & u64::from(wanted)) {
            let previous = std::mem::replace(&mut self.latest[tile * 8 + lane], self.fragments.len() as u32);
            self.fragments.push(Fragment { height: depth[lane & 7], tag: slot << 1 | u32::from(looks_up), previous });
        }
    }
}
