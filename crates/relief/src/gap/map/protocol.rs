//! The page protocol: what a device has to do to draw cumulative maps. [`CpuMaps`](super::CpuMaps) is the reference.
//!
//! A map is cut into square pages. For each, the backend gets the fixed part's spans in every cell and the poses at
//! which the moving part may reach it, and returns totals for every span.

use std::ops::Range;
use std::sync::Arc;

use super::bins::{bin_count, bin_of};
use super::fragments::{Fragments, page_target};
pub use crate::gap::spans::SpanRules;
use crate::gap::{GapError, MapFrame, Study};
use crate::index::Bvh;
use crate::query::PreparedMesh;
use crate::raster::{Projection, Rasterizer, Selection};

/// Draws the pages of cumulative maps.
pub trait MapBackend: Sync {
    /// How many cells a page has on each side: a multiple of eight, up to 4096.
    fn page_side(&self) -> usize;

    /// Draws all of a page's steps. It may be called from several threads at once.
    fn draw(&self, work: &PageWork) -> Result<PageTotals, GapError>;
}

/// A span of the fixed part in one cell, as heights in the map's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FixedSpan {
    /// Its bottom; minus infinity behind an open surface.
    pub low: f32,
    /// Its top, which lies on a face.
    pub high: f32,
    pub(crate) face: u32,
}

/// The fixed part's spans in a square of cells.
#[derive(Clone, Debug)]
pub struct Page {
    /// Its first column and row in the map.
    pub(crate) corner: [i32; 2],
    side: usize,
    starts: Vec<u32>,
    spans: Vec<FixedSpan>,
}

impl Page {
    pub(crate) fn new(study: &Study, frame: &MapFrame, corner: [i32; 2], side: usize) -> Self {
        let tree = &study.fixed.bvh;
        let projection = frame.projection(corner);
        let target = page_target(side);
        let mut page = Self { corner, side, starts: Vec::with_capacity(side * side + 1), spans: Vec::new() };
        let mut selection = Selection::default();
        let mut fragments = Fragments::new(side, u8::MAX);
        let batches = selection.all(tree, &projection, &target);
        Rasterizer::new().draw(tree, batches, &projection, &target, &mut fragments);
        let rules = study.map_rules();
        let mut crossings = Vec::new();
        let mut spans = Vec::new();
        for (column, row) in (0..side).flat_map(|row| (0..side).map(move |column| (column, row))) {
            page.starts.push(page.spans.len() as u32);
            let (tile, lane) = target.place(column, row);
            fragments.take(tile * 8 + lane, tree, &mut crossings);
            if !crossings.is_empty() {
                rules.fixed_spans(&mut crossings, &mut spans);
                page.spans.extend(spans.iter().map(|span| FixedSpan {
                    low: span.low as f32,
                    high: span.high as f32,
                    face: span.face,
                }));
            }
        }
        page.starts.push(page.spans.len() as u32);
        page
    }

    /// How many cells it has on each side.
    pub fn side(&self) -> usize {
        self.side
    }

    /// All spans: cell after cell along each row, and in a cell from the highest down.
    pub fn spans(&self) -> &[FixedSpan] {
        &self.spans
    }

    /// Which of [`spans`](Self::spans) lie in a cell.
    #[inline]
    pub fn spans_in(&self, column: usize, row: usize) -> Range<usize> {
        let cell = row * self.side + column;
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }
}

/// The lengths against which gaps are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Thresholds {
    /// Greater gaps are left out.
    pub reach: f32,
    /// Closeness falls from one at no gap to zero at this one.
    pub range: f32,
    /// A cell is in contact up to this gap.
    pub contact: f32,
}

/// One pose of the moving part.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step {
    /// Its number in the whole motion.
    pub index: u32,
    /// Takes the moving part's own coordinates to the page's columns, rows and heights. Faces that run
    /// counter-clockwise there look up, so a rising line leaves the part through them.
    pub projection: Projection,
    /// Its share of the motion's time, of [`Total::WHOLE`].
    pub weight: f32,
    /// The entry of [`PageTotals::bins`] to which it adds.
    pub bin: usize,
}

/// A page to draw.
pub struct PageWork<'a> {
    pub(crate) study: &'a Study,
    pub(crate) page: &'a Page,
    pub(crate) projection: Projection,
    pub(crate) steps: &'a [Range<u32>],
    pub(crate) thresholds: Thresholds,
    pub(crate) done: &'a (dyn Fn(usize) -> Result<(), GapError> + Sync),
}

impl PageWork<'_> {
    /// The fixed part's spans.
    pub fn page(&self) -> &Page {
        self.page
    }

    /// The moving part, which is the same for every page of a map.
    pub fn moving(&self) -> &Bvh {
        &self.study.moving.bvh
    }

    /// The same part, by which a backend can tell whether it has loaded it already.
    pub fn moving_part(&self) -> &Arc<PreparedMesh> {
        &self.study.moving
    }

    /// How its crossings become spans, and which spans pair.
    pub fn rules(&self) -> SpanRules {
        self.study.map_rules()
    }

    /// The lengths against which gaps are compared.
    pub fn thresholds(&self) -> Thresholds {
        self.thresholds
    }

    /// The numbers of the steps to draw, rising.
    pub fn steps(&self) -> impl Iterator<Item = u32> + '_ {
        self.steps.iter().cloned().flatten()
    }

    /// The step with this number.
    pub fn step(&self, index: u32) -> Step {
        let trajectory = &self.study.trajectory;
        Step {
            index,
            projection: self.projection.of_posed(trajectory.pose(trajectory.parameter(index))),
            weight: (trajectory.weight(index) * f64::from(Total::WHOLE)) as f32,
            bin: bin_of(index, trajectory.step_count()),
        }
    }

    /// Totals of the right size, with nothing drawn.
    pub fn empty_totals(&self) -> PageTotals {
        let bins = bin_count(self.study.trajectory.step_count());
        PageTotals { spans: vec![Total::NONE; self.page.spans.len()], bins: vec![Bin::NONE; bins] }
    }

    /// Reports that this many more steps are drawn. The error means that the caller wants to stop.
    pub fn advance(&self, steps: usize) -> Result<(), GapError> {
        (self.done)(steps)
    }
}

/// What a span of the fixed part met through the steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Total {
    /// Its least gap within reach, or infinity.
    pub gap: f32,
    /// The first step with that gap.
    pub step: u32,
    /// The sum of each step's closeness times its weight, rounded down: whole numbers add up alike in any order.
    pub closeness: u32,
}

impl Total {
    /// Nothing came within reach.
    pub const NONE: Self = Self { gap: f32::INFINITY, step: 0, closeness: 0 };
    /// The closeness of a span that touches all the time.
    pub const WHOLE: u32 = 1 << 30;
}

/// What happened in a page during some steps that follow each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bin {
    /// The least gap within reach, or infinity.
    pub gap: f32,
    /// The cells in contact, summed over the steps.
    pub contact_cells: u64,
}

impl Bin {
    /// Nothing came within reach.
    pub const NONE: Self = Self { gap: f32::INFINITY, contact_cells: 0 };

    pub(crate) fn add(&mut self, other: Self) {
        *self = Self { gap: self.gap.min(other.gap), contact_cells: self.contact_cells + other.contact_cells };
    }
}

/// The result for a page.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PageTotals {
    /// One for each of [`Page::spans`].
    pub spans: Vec<Total>,
    /// One for each [`Step::bin`].
    pub bins: Vec<Bin>,
}
