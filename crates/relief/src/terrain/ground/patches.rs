//! Smooth patches of the raster, judged by what lies around them, after Sithole and Vosselman's segment-based filter.
//!
//! A window knows only widths. It takes the top off a heap or a dyke, and leaves a hall that is wider than itself or
//! that the data's edge cuts. But a heap runs out into the ground all around, and a roof ends in walls.

use super::raster::Cells;
use crate::union_find::UnionFind;

/// Neighbouring cells are one surface if they differ by at most so many metres and this slope.
const STEP: f64 = 0.3;
const SLOPE: f64 = 0.8;
/// A patch is a roof if at least this share of its outline is a drop of so many metres.
const WALLED: f64 = 0.6;
const STOREY: f64 = 2.0;
/// And if it is smaller than so many square metres: the first at the data's edge, beyond which it may be a plateau.
const LARGEST_CUT_ROOF: f64 = 6000.0;
const LARGEST_ROOF: f64 = 100000.0;
/// A patch of objects is a heap if at least this share of its outline runs into ground, and it has so many cells.
const GROUNDED: f64 = 0.8;
const SMALLEST_HEAP: f64 = 30.0;

/// What a cell's lowest point is taken for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Seed,
    /// It may still join the ground.
    Candidate,
    Roof,
}

#[derive(Clone, Copy, Default)]
struct Patch {
    cells: u32,
    /// The sides of its cells that border on other patches, and those of them that the caller counts.
    outline: u32,
    counted: u32,
    is_cut: bool,
}

impl Patch {
    fn share(&self) -> f64 {
        f64::from(self.counted) / f64::from(self.outline)
    }
}

/// Calls `each` with every two cells that share a side.
#[inline(always)]
fn for_neighbours(cells: Cells, mut each: impl FnMut(usize, usize)) {
    for first in (0..cells.count()).step_by(cells.columns) {
        (first + 1..first + cells.columns).for_each(|cell| each(cell - 1, cell));
        if first > 0 {
            (first..first + cells.columns).for_each(|cell| each(cell - cells.columns, cell));
        }
    }
}

/// Each cell's patch, among those that `joins` makes. `counts` takes a cell, and its neighbour in another patch.
fn patches(
    cells: Cells,
    joins: impl Fn(usize, usize) -> bool,
    counts: impl Fn(usize, usize) -> bool,
) -> impl Iterator<Item = Patch> {
    let mut sets = UnionFind::new(cells.count());
    for_neighbours(cells, |a, b| {
        if joins(a, b) {
            sets.union(a as u32, b as u32);
        }
    });
    let roots: Vec<u32> = (0..cells.count() as u32).map(|cell| sets.find(cell)).collect();
    let mut patches = vec![Patch::default(); cells.count()];
    for (row, roots) in roots.chunks(cells.columns).enumerate() {
        for (column, &root) in roots.iter().enumerate() {
            let patch = &mut patches[root as usize];
            patch.cells += 1;
            patch.is_cut |= row == 0 || column == 0 || row + 1 == cells.rows || column + 1 == cells.columns;
        }
    }
    for_neighbours(cells, |a, b| {
        if roots[a] != roots[b] {
            for [own, other] in [[a, b], [b, a]] {
                let patch = &mut patches[roots[own] as usize];
                patch.outline += 1;
                patch.counted += u32::from(counts(own, other));
            }
        }
    });
    roots.into_iter().map(move |root| patches[root as usize])
}

/// The role of each cell, given those that the windows took for objects. All heights must be finite.
pub(super) fn roles(cells: Cells, heights: &[f32], is_object: &[bool]) -> Vec<Role> {
    let step = (STEP + SLOPE * cells.side) as f32;
    let is_smooth = |a: usize, b: usize| (heights[a] - heights[b]).abs() <= step;
    let surfaces = patches(cells, is_smooth, |own, other| heights[own] - heights[other] > STOREY as f32);
    let objects = patches(
        cells,
        |a, b| is_object[a] && is_object[b] && is_smooth(a, b),
        |own, other| !is_object[other] && is_smooth(own, other),
    );
    let role = |((surface, object), &is_object): ((Patch, Patch), &bool)| {
        let largest = if surface.is_cut { LARGEST_CUT_ROOF } else { LARGEST_ROOF };
        let area = f64::from(surface.cells) * cells.side * cells.side;
        if area < largest && (surface.cells as usize) < cells.count() / 2 && surface.share() >= WALLED {
            Role::Roof
        } else if is_object && !(f64::from(object.cells) >= SMALLEST_HEAP && object.share() >= GROUNDED) {
            Role::Candidate
        } else {
            Role::Seed
        }
    };
    surfaces.zip(objects).zip(is_object).map(role).collect()
}
