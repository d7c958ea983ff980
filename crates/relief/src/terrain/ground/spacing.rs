//! The spacing of a cloud's points, by box counting on a sample of them.

use crate::geom::{Vec3, median, median_point};
use crate::random::Random;

/// The points of the sample, which gives the spacing to a few percent.
const SAMPLE: usize = 1 << 14;
/// Boxes are to hold about so many of those. Emptier ones miss ground, and fuller ones count lakes and margins too.
const IN_BOX: f64 = 8.0;
const ROUNDS: usize = 5;

/// The side of the square of ground that each point has to itself, where there are points at all. It is 0 if they cover
/// no ground.
pub fn point_spacing(points: &[Vec3]) -> f64 {
    let mut random = Random::new(1);
    let runs = points.chunks(points.len().div_ceil(SAMPLE).max(1));
    let sample: Vec<Vec3> = runs.map(|run| run[random.below(run.len())]).filter(|point| point.is_finite()).collect();
    let middle = median_point(sample.iter().copied());
    let spread = median(sample.iter().map(|&point| (point.x - middle.x).abs() + (point.y - middle.y).abs()));
    let Some(spread) = spread.filter(|&spread| spread > 0.0) else { return 0.0 };
    let mut area = 4.0 * spread * spread;
    for _ in 0..ROUNDS {
        let side = (IN_BOX.min(sample.len() as f64 / IN_BOX) * area / sample.len() as f64).sqrt();
        let box_of = |point: &Vec3| {
            let [x, y] = [0, 1].map(|axis| ((point[axis] - middle[axis]) / side).floor() as i32 as u32);
            u64::from(x) << 32 | u64::from(y)
        };
        let mut boxes: Vec<u64> = sample.iter().map(box_of).collect();
        boxes.sort_unstable();
        boxes.dedup();
        area = boxes.len() as f64 * side * side;
    }
    (area / points.len() as f64).sqrt()
}
