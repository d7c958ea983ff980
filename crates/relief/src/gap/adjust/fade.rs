//! From what some vertices must move to a smooth change of the whole surface.

use super::surface::Surface;
use crate::geom::{Aabb, Lattice};

/// One at the start and zero at the end, level at both.
fn bump(share: f64) -> f64 {
    1.0 - share * share * (3.0 - 2.0 * share)
}

fn ones(chosen: impl Iterator<Item = bool>) -> Vec<f64> {
    chosen.map(f64::from).collect()
}

/// Moves of at least `required` that fade out within `blend` of where they are needed, and toward guarded vertices
/// unless one of those has to move itself.
pub(crate) fn fade(surface: &Surface, required: &[f64], blend: f64, lattice: Option<usize>) -> Vec<f64> {
    if blend == 0.0 && lattice.is_none() {
        return required.to_vec();
    }
    let mut moves = match lattice {
        Some(side) => by_lattices(surface, required, blend, side),
        None => surface.spread(required, blend, bump),
    };
    let held = surface.spread(&ones(surface.guarded.iter().copied()), blend, bump);
    let reached: Vec<f64> =
        required.iter().zip(&surface.guarded).map(|(&length, &guarded)| length * f64::from(guarded)).collect();
    let reached = surface.spread(&reached, blend, bump);
    for (vertex, length) in moves.iter_mut().enumerate() {
        *length = (*length * (1.0 - held[vertex])).max(reached[vertex]).max(required[vertex]);
    }
    // Where two bumps meet, their maximum has a crease, which a little smoothing rounds off.
    let free: Vec<usize> = (0..moves.len()).filter(|&vertex| moves[vertex] > 0.0).collect();
    let passes = if lattice.is_some() { 0.0 } else { 0.2 * (blend / surface.grain()).powi(2) };
    for _ in 0..(passes as usize).min(60) {
        let smoothed = |&vertex: &usize| {
            let weigh = |other: usize| (moves[other], 1.0 / surface.points()[other].distance(surface.points()[vertex]));
            let (sum, weights) = surface
                .neighbours(vertex)
                .map(weigh)
                .fold((0.0, 0.0), |sums, (length, weight)| (sums.0 + length * weight, sums.1 + weight));
            moves[vertex].midpoint(sum / weights).max(required[vertex])
        };
        let smoothed: Vec<f64> = free.iter().map(smoothed).collect();
        free.iter().zip(smoothed).for_each(|(&vertex, length)| moves[vertex] = length);
    }
    moves
}

/// Puts a Bézier lattice around each patch that has to change, and moves its control points as little as meets every
/// need. The patch then moves as a whole, and keeps its detail.
fn by_lattices(surface: &Surface, required: &[f64], blend: f64, side: usize) -> Vec<f64> {
    let mut moves = surface.spread(&ones(required.iter().map(|&length| length > 0.0)), blend, bump);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for patch in surface.groups(|vertex| moves[vertex] > 0.0) {
        let Ok(lattice) = Lattice::new(Aabb::around(patch.iter().map(|&vertex| surface.points()[vertex])), [side; 3])
        else {
            continue;
        };
        let weights = |vertex: usize| {
            let mut weights = Vec::new();
            lattice.weights(surface.points()[vertex], &mut weights);
            weights
        };
        let needy: Vec<usize> = patch.iter().copied().filter(|&vertex| required[vertex] > 0.0).collect();
        let worst = |some: &[usize]| some.iter().copied().max_by(|&a, &b| required[a].total_cmp(&required[b]));
        let rows = needy.chunks(needy.len().div_ceil(500).max(1)).filter_map(worst);
        let mut rows: Vec<_> = rows.map(|vertex| (weights(vertex), required[vertex], 0.0)).collect();
        // Hildreth's method for the least shifts that meet linear bounds.
        let mut shifts = vec![0.0; side.pow(3)];
        for _ in 0..100 {
            for (weights, need, pull) in &mut rows {
                let more = ((*need - dot(weights, &shifts)) / dot(weights, weights)).max(-*pull);
                *pull += more;
                shifts.iter_mut().zip(&*weights).for_each(|(shift, weight)| *shift += more * weight);
            }
        }
        // Weights sum to one, so shifting every control point alike makes up what is still short.
        let short = needy.iter().map(|&vertex| required[vertex] - dot(&weights(vertex), &shifts)).fold(0.0, f64::max);
        patch.into_iter().for_each(|vertex| moves[vertex] *= (dot(&weights(vertex), &shifts) + short).max(0.0));
    }
    moves
}
