use rayon::prelude::*;

use super::cpu::{FixedTiles, Painter, Sums};
use super::distance_map::{DistanceMap, Moment};
use super::draw::{sample, thresholds};
use super::hi_z::SIDE;
use super::plan::pages_under;
use super::protocol::{Bin, Page, Step, Total};
use crate::gap::{GapError, MapFrame, Study};
use crate::geom::Pose;

/// About a gigabyte.
const MAX_PAGES: usize = 256;

/// A distance map that is drawn again for each new pose, at frame rate and on the caller's thread.
///
/// The fixed part is drawn once. No pose needs the one before it, and none allocates once the buffers have grown.
#[derive(Clone, Debug)]
pub struct LiveMap {
    study: Study,
    frame: MapFrame,
    reach: f64,
    pages: Vec<(Page, FixedTiles, Sums)>,
    painter: Painter,
    moment: Moment,
}

impl LiveMap {
    /// An empty map of a study's fixed part, that keeps gaps up to `reach`, or up to the study's range if that is more.
    pub fn new(study: &Study, reach: f64) -> Result<Self, GapError> {
        let frame = study.frame(study.settings.direction);
        let thresholds = thresholds(study, reach);
        let shadow = frame.around(study.fixed.bvh.bounds(), Pose::IDENTITY);
        let corners: Vec<_> = pages_under(&frame, shadow, SIDE)?.collect();
        if corners.len() > MAX_PAGES {
            return Err(GapError::CellTooFine(frame.cell()));
        }
        let prepare = |corner| {
            let page = Some(Page::new(study, &frame, corner, SIDE)).filter(|page| !page.spans().is_empty())?;
            let fixed = FixedTiles::new(&page, study.map_rules(), thresholds);
            let sums = Sums::new(&fixed);
            Some((page, fixed, sums))
        };
        Ok(Self {
            study: study.clone(),
            frame,
            reach: f64::from(thresholds.reach),
            pages: corners.into_par_iter().filter_map(prepare).collect(),
            painter: Painter::new(),
            moment: Moment { t: 0.0, gap: None, contact_area: 0.0 },
        })
    }

    /// Its grid.
    pub fn frame(&self) -> &MapFrame {
        &self.frame
    }

    /// Replaces the map with that of the moving part at `pose`, and returns its least gap and its area in contact.
    pub fn draw(&mut self, pose: Pose) -> Moment {
        let mut all = Bin::NONE;
        for (page, fixed, sums) in &mut self.pages {
            let projection = self.frame.projection(page.corner).of_posed(pose);
            let step = Step { index: 0, projection, weight: Total::WHOLE as f32, bin: 0 };
            sums.clear();
            all.add(self.painter.draw(fixed, page, &self.study.moving.bvh, &step, sums));
        }
        self.moment.gap = all.gap.is_finite().then_some(f64::from(all.gap));
        self.moment.contact_area = all.contact_cells as f64 * self.frame.cell().powi(2);
        self.moment
    }

    /// The cells of the last pose. [`Study::measure`] takes it, on the study [`at`](Study::at) that pose.
    pub fn map(&self) -> DistanceMap {
        let mut samples = Vec::new();
        for (page, fixed, sums) in &self.pages {
            sums.each(fixed, page, |cell, span, total| {
                samples.push(sample(&self.study, &self.frame, page, cell, span, total))
            });
        }
        samples.par_sort_unstable_by_key(|sample| (sample.cell[1], sample.cell[0]));
        DistanceMap::new(self.frame, self.reach, samples, vec![self.moment])
    }
}
