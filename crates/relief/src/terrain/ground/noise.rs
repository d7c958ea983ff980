//! Gross noise, by rank filters on the lowest and highest points of wide cells.

use super::PointClass;
use super::raster::Cells;
use crate::geom::Vec3;

/// The side of a wide cell in metres, and how many of them to each side are compared.
const WIDE_CELL: f64 = 10.0;
const REACH: usize = 2;
/// So many of those may hold noise themselves.
const SPOILED: usize = 3;
/// Low noise lies so many metres under the ground around it, and high noise so many over whatever is under it.
const BELOW: f64 = 3.0;
const ABOVE: f64 = 25.0;
/// A low point is at the bottom of a real pit if, of the cells within two of its own, at least this share of those with
/// points have their highest at most so many metres above it.
const PIT_SHARE: f64 = 0.3;
const PIT_FLOOR: f64 = 1.5;

/// For each wide cell, the least value around it that is not among the spoiled, or minus infinity.
fn floors(wide: Cells, values: &[f64]) -> Vec<f64> {
    let mut around = Vec::new();
    let floor = |cell: usize| {
        around.clear();
        around.extend(wide.around(cell, REACH).map(|other| values[other]).filter(|value| value.is_finite()));
        let rank = SPOILED.min(around.len() / 4);
        if around.len() <= SPOILED { f64::NEG_INFINITY } else { *around.select_nth_unstable_by(rank, f64::total_cmp).1 }
    };
    (0..wide.count()).map(floor).collect()
}

/// The class of each point as far as it is noise, and otherwise `Other`.
pub(super) fn find_noise(points: &[Vec3], cells: Cells, size: Vec3) -> Vec<PointClass> {
    let wide = Cells::new(WIDE_CELL, size);
    let mut lowest = vec![f64::INFINITY; wide.count()];
    let mut depth_of_top = lowest.clone();
    let mut tops = vec![f32::NEG_INFINITY; cells.count()];
    for &point in points {
        let cell = wide.of(point);
        lowest[cell] = lowest[cell].min(point.z);
        depth_of_top[cell] = depth_of_top[cell].min(-point.z);
        let top = &mut tops[cells.of(point)];
        *top = top.max(point.z as f32);
    }
    let [floor, depth_of_ceiling] = [lowest, depth_of_top].map(|values| floors(wide, &values));
    let is_in_pit = |point: Vec3| {
        let around =
            || cells.around(cells.of(point), 2).map(|cell| f64::from(tops[cell])).filter(|top| top.is_finite());
        let low = around().filter(|top| (top - point.z).abs() <= PIT_FLOOR).count();
        low > SPOILED && low as f64 >= PIT_SHARE * around().count() as f64
    };

    let mut classes = vec![PointClass::Other; points.len()];
    let mut soaring = Vec::new();
    for (index, &point) in points.iter().enumerate() {
        let cell = wide.of(point);
        if point.z < floor[cell] - BELOW && !is_in_pit(point) {
            classes[index] = PointClass::LowNoise;
        } else if point.z > -depth_of_ceiling[cell] {
            soaring.push(index);
        }
    }
    // A tower or a lone tree reaches its top in small steps.
    soaring.sort_by(|&a, &b| points[a].z.total_cmp(&points[b].z));
    let mut reached: Vec<f64> = depth_of_ceiling.iter().map(|depth| -depth).collect();
    for index in soaring {
        let reached = &mut reached[wide.of(points[index])];
        if points[index].z > *reached + ABOVE {
            classes[index] = PointClass::HighNoise;
        } else {
            *reached = points[index].z;
        }
    }
    classes
}
