//! Which pages a map has, and which steps can reach each.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::gap::frame::MapFrame;
use crate::gap::options::GapError;
use crate::gap::study::Study;
use crate::geom::{Aabb, Pose};

/// Limits on the cells of all pages, and on the pages drawn over all steps.
const MAX_CELLS: f64 = 1e9;
const MAX_DRAWINGS: usize = 200_000_000;

/// The first cell of each page under a box of the frame.
pub(super) fn pages_under(
    frame: &MapFrame,
    shadow: Aabb,
    side: usize,
) -> Result<impl Iterator<Item = [i32; 2]> + use<>, GapError> {
    let size = shadow.size() / frame.cell();
    let farthest = shadow.min.abs().max(shadow.max.abs()) / frame.cell();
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

pub(super) fn plan(study: &Study, frame: &MapFrame, side: usize, reach: f64) -> Result<Plan, GapError> {
    let fixed = frame.around(study.fixed.bvh.bounds(), Pose::IDENTITY);
    let mut pages = BTreeMap::<[i32; 2], Vec<Range<u32>>>::new();
    let mut drawings = 0;
    for step in 0..study.trajectory.step_count() {
        let moving = frame.around(study.moving.bvh.bounds(), study.trajectory.pose(study.trajectory.parameter(step)));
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
