//! Cumulative distance maps: the least gap in each cell of a grid, over all poses.

pub mod backend;
mod ceiling;
mod cpu;
mod fragments;
mod live;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::options::report;
use super::{Frame, GapError, Progress, Study};
use crate::geom::{Aabb, Pose};
use backend::{Backend, Bin, Page, PageWork, Thresholds, Total};
pub use live::LiveMap;

/// Limits on the cells of all pages, on those that are kept, and on the pages drawn over all steps.
const MAX_CELLS: f64 = 1e9;
const MAX_SAMPLES: usize = 30_000_000;
const MAX_DRAWINGS: usize = 200_000_000;
/// Steps are gathered into at most this many moments.
const MAX_BINS: u32 = 4096;

/// What one span of the fixed part met in one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The cell's column and row.
    pub cell: [i32; 2],
    /// The height of the fixed surface in the map's frame.
    pub height: f32,
    /// The least gap.
    pub gap: f32,
    /// The load at that gap, from 0 to 1.
    pub load: f32,
    /// The load's mean over the motion's time.
    pub mean_load: f32,
    pub(super) step: u32,
    pub(super) face: u32,
}

/// The parts at one moment of a motion. A motion of thousands of poses has several in each moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// The time.
    pub t: f64,
    /// The least gap in any cell, if one is within the map's reach.
    pub gap: Option<f64>,
    /// The area in contact.
    pub contact_area: f64,
}

/// The least gap in each cell along one direction. Only cells within its reach are kept, so its memory follows the
/// area that comes near, whatever the length of the motion.
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceMap {
    frame: Frame,
    reach: f64,
    /// By row, then column, then gap.
    samples: Vec<Sample>,
    moments: Vec<Moment>,
}

fn bin_count(steps: u32) -> usize {
    steps.min(MAX_BINS) as usize
}

fn bin_of(step: u32, steps: u32) -> usize {
    (u64::from(step) * bin_count(steps) as u64 / u64::from(steps)) as usize
}

/// The steps of a moment.
pub(super) fn steps_of(bin: usize, steps: u32) -> Range<u32> {
    let first = |bin: usize| (bin as u64 * u64::from(steps)).div_ceil(bin_count(steps) as u64) as u32;
    first(bin)..first(bin + 1)
}

impl DistanceMap {
    /// Its grid.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The greatest gap that it keeps.
    pub fn reach(&self) -> f64 {
        self.reach
    }

    /// Each cell within reach, with the span that has its least gap; along each row, and the rows rising.
    pub fn cells(&self) -> impl Iterator<Item = &Sample> {
        self.samples.chunk_by(|a, b| a.cell == b.cell).map(|spans| &spans[0])
    }

    /// The spans within reach in one cell, the least gap first.
    pub fn spans_in(&self, [column, row]: [i32; 2]) -> &[Sample] {
        let rest =
            &self.samples[self.samples.partition_point(|sample| (sample.cell[1], sample.cell[0]) < (row, column))..];
        &rest[..rest.iter().take_while(|sample| sample.cell == [column, row]).count()]
    }

    /// The least gap and the area in contact against time.
    pub fn moments(&self) -> &[Moment] {
        &self.moments
    }

    pub(super) fn samples(&self) -> &[Sample] {
        &self.samples
    }

    pub(super) fn draw(
        study: &Study,
        frame: Frame,
        reach: f64,
        backend: &dyn Backend,
        progress: Progress,
    ) -> Result<Self, GapError> {
        let (side, steps, thresholds) = (backend.page_side(), study.path.step_count(), thresholds(study, reach));
        let plan = plan(study, &frame, side, f64::from(thresholds.reach))?;
        let count = |steps: &[Range<u32>]| steps.iter().map(|run| run.len()).sum::<usize>();
        let (total, done) = (plan.iter().map(|(_, steps)| count(steps)).sum::<usize>(), AtomicUsize::new(0));
        let done =
            |more: usize| report(progress, (done.fetch_add(more, Ordering::Relaxed) + more) as f64 / total as f64);
        let gathered = Mutex::new((Vec::new(), 0, vec![Bin::NONE; bin_count(steps)]));
        plan.par_iter().with_max_len(1).try_for_each(|(corner, steps)| {
            let page = Page::new(study, &frame, *corner, side);
            if page.spans().is_empty() {
                return done(count(steps));
            }
            let work =
                PageWork { study, page: &page, projection: frame.projection(*corner), steps, thresholds, done: &done };
            let totals = backend.draw(&work)?;
            let is_near = |total: &Total| total.gap <= thresholds.reach;
            let mut near = Vec::with_capacity(totals.spans.iter().filter(|total| is_near(total)).count());
            for cell in (0..side).flat_map(|row| (0..side).map(move |column| (column, row))) {
                let spans = page.spans_in(cell.0, cell.1).filter(|&span| is_near(&totals.spans[span]));
                spans.for_each(|span| near.push(sample(study, &frame, &page, cell, span, totals.spans[span])));
            }
            let (pages, samples, bins) = &mut *gathered.lock().expect("no thread panics while it gathers");
            *samples += near.len();
            pages.push(near);
            bins.iter_mut().zip(totals.bins).for_each(|(bin, more)| bin.add(more));
            if *samples > MAX_SAMPLES { Err(GapError::CellTooFine(frame.cell())) } else { Ok(()) }
        })?;
        let (pages, _, bins) = gathered.into_inner().expect("no thread panics while it gathers");
        let mut rows: Vec<_> = pages.iter().flat_map(|page| page.chunk_by(|a, b| a.cell[1] == b.cell[1])).collect();
        rows.sort_unstable_by_key(|row| (row[0].cell[1], row[0].cell[0]));
        let samples = rows.concat();
        let moment = |(index, bin): (usize, Bin)| {
            let steps = steps_of(index, steps);
            Moment {
                t: study.path.time(study.path.place((steps.start + steps.end - 1) / 2)),
                gap: bin.gap.is_finite().then_some(f64::from(bin.gap)),
                contact_area: bin.contact_cells as f64 * frame.cell().powi(2) / steps.len() as f64,
            }
        };
        Ok(Self::new(frame, f64::from(thresholds.reach), samples, bins.into_iter().enumerate().map(moment).collect()))
    }

    /// The samples must come by row and then column.
    fn new(frame: Frame, reach: f64, mut samples: Vec<Sample>, moments: Vec<Moment>) -> Self {
        for spans in samples.chunk_by_mut(|a, b| a.cell == b.cell).filter(|spans| spans.len() > 1) {
            spans.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap).then(a.height.total_cmp(&b.height)));
        }
        Self { frame, reach, samples, moments }
    }
}

fn thresholds(study: &Study, reach: f64) -> Thresholds {
    // Faces that touch, or lie just as far apart as a threshold, must not flicker across it by rounding.
    let [range, contact] = [study.settings.range, study.settings.contact + study.tolerance];
    Thresholds {
        reach: reach.max(range + study.tolerance).max(contact) as f32,
        range: range as f32,
        contact: contact as f32,
    }
}

fn sample(
    study: &Study,
    frame: &Frame,
    page: &Page,
    (column, row): (usize, usize),
    span: usize,
    total: Total,
) -> Sample {
    let span = page.spans()[span];
    let facing = study.fixed.normal(span.face).dot(frame.axes()[2]).max(0.0);
    Sample {
        cell: [page.corner[0] + column as i32, page.corner[1] + row as i32],
        height: span.high,
        gap: total.gap,
        load: (study.closeness(f64::from(total.gap)) * facing) as f32,
        mean_load: (f64::from(total.closeness) / f64::from(Total::WHOLE) * facing) as f32,
        step: total.step,
        face: span.face,
    }
}

/// The first cell of each page under a box of the frame.
fn pages_under(frame: &Frame, shadow: Aabb, side: usize) -> Result<impl Iterator<Item = [i32; 2]> + use<>, GapError> {
    let (size, farthest) = (shadow.size() / frame.cell(), shadow.min.abs().max(shadow.max.abs()) / frame.cell());
    if size.x * size.y > MAX_CELLS || size.x.max(size.y) > MAX_CELLS / side as f64 || farthest.x.max(farthest.y) > 1e9 {
        return Err(GapError::CellTooFine(frame.cell()));
    }
    // The frame's origin is the middle of a page, so that a small part takes one and not four.
    let side = side as i32;
    let [low, high] =
        [shadow.min, shadow.max].map(|corner| frame.cell_of(corner).map(|index| (index + side / 2).div_euclid(side)));
    Ok((low[1]..=high[1])
        .flat_map(move |row| (low[0]..=high[0]).map(move |column| [column, row].map(|page| page * side - side / 2))))
}

/// Pages by their first cell, each with the steps at which the moving part's box reaches it.
type Plan = Vec<([i32; 2], Vec<Range<u32>>)>;

fn plan(study: &Study, frame: &Frame, side: usize, reach: f64) -> Result<Plan, GapError> {
    let fixed = frame.around(study.fixed.tree.bounds(), Pose::IDENTITY);
    let (mut pages, mut drawings) = (BTreeMap::<[i32; 2], Vec<Range<u32>>>::new(), 0);
    for step in 0..study.path.step_count() {
        let moving = frame.around(study.moving.tree.bounds(), study.path.pose(study.path.place(step)));
        let shared = Aabb::new(fixed.min.max(moving.min), fixed.max.min(moving.max));
        if shared.min.x > shared.max.x || shared.min.y > shared.max.y || moving.min.z > fixed.max.z + reach {
            continue;
        }
        for corner in pages_under(frame, shared, side)? {
            let steps = pages.entry(corner).or_default();
            match steps.last_mut() {
                Some(run) if run.end == step => run.end += 1,
                _ => steps.push(step..step + 1),
            }
            drawings += 1;
        }
        if (pages.len() * side * side) as f64 > 4.0 * MAX_CELLS || drawings > MAX_DRAWINGS {
            return Err(GapError::CellTooFine(frame.cell()));
        }
    }
    Ok(pages.into_iter().collect())
}
