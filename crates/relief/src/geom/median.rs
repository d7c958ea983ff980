//! Medians and other quantiles, which strays do not move.

use super::Vec3;

/// The value below which `share` of them lie. They are reordered, and there must be one.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    *values.select_nth_unstable_by((values.len() as f64 * share) as usize, f64::total_cmp).1
}

/// The middle value, or the greater of the two; `None` if there is none.
pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    (!values.is_empty()).then(|| quantile(&mut values, 0.5))
}

/// The point whose coordinates are the medians of theirs; the origin if there are none.
pub(crate) fn median_point(points: impl Iterator<Item = Vec3> + Clone) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| median(points.clone().map(|point| point[axis])).unwrap_or(0.0)))
}
