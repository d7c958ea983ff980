//! The default cell. It follows the parts' size, and grows where a long motion keeps much of them near each other.

use super::surface_samples::sample;
use crate::geom::{Pose, round_length};
use crate::query::{MeshPair, PreparedMesh};

/// A map has about so many cells across the larger part: 0.1 mm on a jaw.
const CELLS_ACROSS: f64 = 640.0;
/// Beside a far smaller part, the larger counts as only so many times its size.
const MAX_RATIO: f64 = 8.0;
/// The near cells times the poses put between the given ones: a few seconds' work.
const WORK: f64 = 1e8;
/// About half the step between round lengths, so that a cell is rounded up and the work stays within its bound.
const ROUND_UP: f64 = 1.45;
/// The poses at which the near area is estimated.
const POSES: u32 = 32;

/// The cell for parts of this size, and the diameter of the smaller.
pub(super) fn usual_cell(fixed: &PreparedMesh, moving: &PreparedMesh) -> (f64, f64) {
    let diameters = rayon::join(|| fixed.diameter(), || moving.diameter());
    let smaller = diameters.0.min(diameters.1);
    let larger = diameters.0.max(diameters.1);
    (cell_for_sizes(smaller, larger), smaller)
}

pub(crate) fn cell_for_sizes(smaller: f64, larger: f64) -> f64 {
    round_length(larger.min(MAX_RATIO * smaller) / CELLS_ACROSS)
}

/// The pair's resolution, or a coarser cell, up to half the range, if its trajectory would take too long to map.
///
/// Work goes with the cube of the cell, since poses are a cell apart.
pub(super) fn cell_for_motion(pair: MeshPair, range: f64) -> f64 {
    let cell = pair.resolution;
    let of_moving = pair.moving.area() < pair.fixed.area();
    let [smaller, larger] = pair.meshes(of_moving);
    let added = f64::from(pair.trajectory.step_count()) - pair.trajectory.whole()[1];
    let most_work = added * smaller.area() / (cell * cell);
    if most_work <= WORK {
        return cell;
    }
    let parameters = pair.trajectory.spread(POSES).into_iter();
    let poses: Vec<Pose> = parameters.map(|parameter| pair.trajectory.relative(parameter, of_moving)).collect();
    let samples = sample(smaller, larger, &poses);
    let near = samples.iter().filter(|sample| sample.nearest.distance <= range || larger.contains(sample.point));
    let work = most_work * near.count() as f64 / samples.len().max(1) as f64;
    if work <= WORK {
        return cell;
    }
    round_length((ROUND_UP * cell * (work / WORK).cbrt()).min(range / 2.0).max(cell))
}
