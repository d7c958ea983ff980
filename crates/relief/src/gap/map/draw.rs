//! Drawing a study's cumulative maps, page by page, on any backend.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::bins::{bin_count, steps_of};
use super::distance_map::{DistanceMap, Maps, Moment, Sample};
use super::plan::plan;
use super::protocol::{Bin, MapBackend, Page, PageWork, Thresholds, Total};
use crate::gap::frame::MapFrame;
use crate::gap::options::GapError;
use crate::gap::study::Study;
use crate::geom::Vec3;
use crate::progress::{Progress, report};

/// The most cells that a map keeps: about a gigabyte.
const MAX_SAMPLES: usize = 30_000_000;

impl Study {
    /// Draws the cumulative map along each direction. The main one keeps gaps up to `reach`, if that is more than the
    /// range; a picture wants four times the range, and the time grows with it.
    pub fn draw(&self, reach: f64, backend: &dyn MapBackend, progress: Progress) -> Result<Maps, GapError> {
        let count = 1 + self.projections.len();
        let main = self.draw_main(reach, backend, &|share| progress(share / count as f64))?;
        let mut projections = Vec::new();
        for some in self.projections.chunks(rayon::current_num_threads()) {
            let done = 1 + projections.len();
            let progress = |share: f64| progress((done as f64 + share) / count as f64);
            let draw = |&direction: &Vec3| DistanceMap::draw(self, self.frame(direction), 0.0, backend, &progress);
            projections.extend(some.par_iter().map(draw).collect::<Result<Vec<_>, _>>()?);
        }
        Ok(Maps { main, projections })
    }

    /// Draws the cumulative map along the main direction alone.
    pub fn draw_main(&self, reach: f64, backend: &dyn MapBackend, progress: Progress) -> Result<DistanceMap, GapError> {
        DistanceMap::draw(self, self.frame(self.settings.direction), reach, backend, progress)
    }
}

impl DistanceMap {
    fn draw(
        study: &Study,
        frame: MapFrame,
        reach: f64,
        backend: &dyn MapBackend,
        progress: Progress,
    ) -> Result<Self, GapError> {
        let side = backend.page_side();
        let steps = study.trajectory.step_count();
        let thresholds = thresholds(study, reach);
        let plan = plan(study, &frame, side, f64::from(thresholds.reach))?;
        let count = |steps: &[Range<u32>]| steps.iter().map(|run| run.len()).sum::<usize>();
        let total = plan.iter().map(|(_, steps)| count(steps)).sum::<usize>();
        let done = AtomicUsize::new(0);
        let done =
            |more: usize| Ok(report(progress, (done.fetch_add(more, Ordering::Relaxed) + more) as f64 / total as f64)?);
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
                t: study.trajectory.time(study.trajectory.parameter((steps.start + steps.end - 1) / 2)),
                gap: bin.gap.is_finite().then_some(f64::from(bin.gap)),
                contact_area: bin.contact_cells as f64 * frame.cell().powi(2) / steps.len() as f64,
            }
        };
        Ok(Self::new(frame, f64::from(thresholds.reach), samples, bins.into_iter().enumerate().map(moment).collect()))
    }
}

pub(super) fn thresholds(study: &Study, reach: f64) -> Thresholds {
    // Faces that touch, or lie just as far apart as a threshold, must not flicker across it by rounding.
    let [range, contact] = [study.settings.range, study.settings.contact + study.tolerance];
    Thresholds {
        reach: reach.max(range + study.tolerance).max(contact) as f32,
        range: range as f32,
        contact: contact as f32,
    }
}

pub(super) fn sample(
    study: &Study,
    frame: &MapFrame,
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
