//! A distance map: the least gap in each cell of a grid, over all poses.

use crate::gap::frame::MapFrame;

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
    pub(crate) step: u32,
    pub(crate) face: u32,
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
    frame: MapFrame,
    reach: f64,
    /// By row, then column, then gap.
    samples: Vec<Sample>,
    moments: Vec<Moment>,
}

impl DistanceMap {
    /// Its grid.
    pub fn frame(&self) -> &MapFrame {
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

    pub(crate) fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The samples must come by row and then column.
    pub(super) fn new(frame: MapFrame, reach: f64, mut samples: Vec<Sample>, moments: Vec<Moment>) -> Self {
        for spans in samples.chunk_by_mut(|a, b| a.cell == b.cell).filter(|spans| spans.len() > 1) {
            spans.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap).then(a.height.total_cmp(&b.height)));
        }
        Self { frame, reach, samples, moments }
    }
}

/// The cumulative maps of a study.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Maps {
    /// Along the study's direction.
    pub main: DistanceMap,
    /// Along each of its other directions.
    pub projections: Vec<DistanceMap>,
}

impl From<DistanceMap> for Maps {
    fn from(main: DistanceMap) -> Self {
        Self { main, projections: Vec::new() }
    }
}
