//! From what some vertices must move to a smooth change of the whole surface.

use std::ops::{Add, Mul};

use rayon::prelude::*;

use super::surface::Surface;
use crate::geom::{Aabb, Lattice, Vec3};

/// More passes than this take long, and on faces so small the creases that are left do not show.
const MAX_PASSES: usize = 60;
/// Fewer leave neighbours on a scan or a faceted part with values too unlike.
const MIN_PASSES: usize = 3;
/// The share of the blend over which the crease between two bumps is rounded off.
const ROUNDING: f64 = 0.3;
/// The radius of a bump's level top, in edges.
const PLATEAU: f64 = 0.5;
/// A wall that slides along itself is compressed by at most this share.
const COMPRESSION: f64 = 0.75;

/// Smoothstep: one at the start and zero from the end on, level at both.
fn bump(share: f64) -> f64 {
    if share < 1.0 { 1.0 - share * share * (3.0 - 2.0 * share) } else { 0.0 }
}

fn ones(chosen: impl Iterator<Item = bool>) -> Vec<f64> {
    chosen.map(f64::from).collect()
}

fn round_bumps(surface: &Surface, sources: &[f64], blend: f64) -> Vec<f64> {
    surface.spread(sources, |_, offset| bump(offset.length() / blend)).0
}

/// The highest of the bumps around moves of these lengths, and whose it is.
///
/// Ahead of a move that is long for the blend, its bump is drawn out into a ramp. The vertices of a wall that lies
/// along the move would otherwise overtake each other.
pub(super) fn bumps(surface: &Surface, directions: &[Vec3], lengths: &[f64], blend: f64) -> (Vec<f64>, Vec<usize>) {
    // The obstacle can reach as far as the next vertex, so the top of a bump is level over a part of the way there.
    let plateau = |(source, &length): (usize, &f64)| {
        let edges =
            || surface.neighbours(source).map(|other| surface.positions[other].distance(surface.positions[source]));
        if length > 0.0 { (PLATEAU * edges().sum::<f64>() / edges().count() as f64).min(blend / 2.0) } else { 0.0 }
    };
    let plateaus: Vec<f64> = lengths.iter().enumerate().map(plateau).collect();
    surface.spread(lengths, |source, offset| {
        let ahead = offset.dot(directions[source]).max(0.0);
        let ramp = blend.max(lengths[source] / COMPRESSION);
        let along = (ahead / ramp).powi(2);
        let aside = (offset.length_squared() - ahead * ahead).max(0.0).sqrt();
        let square = along + ((aside - plateaus[source]).max(0.0) / blend).powi(2);
        // A smoothstep is half as steep again as a straight line.
        let straightness =
            (3.0 - 2.0 * COMPRESSION * ramp / lengths[source]).max(0.0) * along / square.max(f64::MIN_POSITIVE);
        let share = square.sqrt().min(1.0);
        bump(share) * (1.0 - straightness) + (1.0 - share) * straightness
    })
}

/// Lengths of at least `required` that fall off within `blend` of where they are needed, and toward pinned vertices
/// unless one of those has to move itself. A vertex that gets a length and has no direction is given one.
pub(super) fn falloff(
    surface: &Surface,
    directions: &mut [Vec3],
    required: &[f64],
    blend: f64,
    lattice: Option<usize>,
) -> Vec<f64> {
    let (mut lengths, origins) = bumps(surface, directions, required, blend);
    for (vertex, origin) in origins.into_iter().enumerate() {
        if directions[vertex] == Vec3::ZERO {
            directions[vertex] = directions[origin];
        }
    }
    if let Some(side) = lattice {
        lengths = by_lattices(surface, required, blend, side);
    }
    let pins = ones(surface.pinned.iter().zip(&lengths).map(|(&pinned, &length)| pinned && length > 0.0));
    let held = round_bumps(surface, &pins, blend);
    let reached: Vec<f64> = required.iter().zip(&pins).map(|(length, pin)| length * pin).collect();
    let reached = bumps(surface, directions, &reached, blend).0;
    for (vertex, length) in lengths.iter_mut().enumerate() {
        *length = (*length * (1.0 - held[vertex])).max(reached[vertex]).max(required[vertex]);
    }
    if lattice.is_some() {
        return lengths;
    }
    // Bumps of several rounds do not add up: what is as deep as the bump would be had it come at once, stays.
    let gone = |vertex: usize| surface.displacement(vertex).dot(directions[vertex]).max(0.0);
    let in_all = |(vertex, &length): (usize, &f64)| if length > 0.0 { length + gone(vertex) } else { 0.0 };
    let at_once = round_bumps(surface, &required.iter().enumerate().map(in_all).collect::<Vec<_>>(), blend);
    let free: Vec<usize> = (0..lengths.len()).filter(|&vertex| lengths[vertex] > 0.0).collect();
    for &vertex in free.iter().filter(|&&vertex| surface.has_moved(vertex)) {
        lengths[vertex] = lengths[vertex].min(at_once[vertex] - gone(vertex)).max(required[vertex]);
    }
    smooth(surface, &free, &mut lengths, ROUNDING * blend, |vertex, length| length.max(required[vertex]));
    lengths
}

/// Laplacian smoothing of the values of the `free` vertices, over about `radius`.
/// Each new value goes through `bound`.
pub(super) fn smooth<T>(
    surface: &Surface,
    free: &[usize],
    values: &mut [T],
    radius: f64,
    bound: impl Fn(usize, T) -> T + Sync,
) where
    T: Copy + Send + Sync + Add<Output = T> + Mul<f64, Output = T>,
{
    let distance = |a: usize, b: usize| surface.positions[a].distance(surface.positions[b]);
    let weighted = |&vertex: &usize| {
        let mut others: Vec<usize> =
            surface.neighbours(vertex).filter(|&other| distance(vertex, other) > 0.0).collect();
        others.sort_unstable();
        others.dedup();
        let sum: f64 = others.iter().map(|&other| 1.0 / distance(vertex, other)).sum();
        others.into_iter().map(|other| (other, 0.5 / (sum * distance(vertex, other)))).collect::<Vec<_>>()
    };
    let rings: Vec<_> = free.par_iter().map(weighted).collect();
    // A pass spreads values as a step of a random walk does, so their mean squared distance adds up.
    let step = |(&vertex, ring): (&usize, &Vec<(usize, f64)>)| {
        ring.iter().map(|&(other, weight)| weight * distance(vertex, other).powi(2)).sum::<f64>()
    };
    let step = free.iter().zip(&rings).map(step).sum::<f64>() / free.len() as f64;
    for _ in 0..((radius * radius / step) as usize).clamp(MIN_PASSES, MAX_PASSES) {
        let mean = |(&vertex, ring): (&usize, &Vec<(usize, f64)>)| {
            bound(vertex, ring.iter().fold(values[vertex] * 0.5, |sum, &(other, weight)| sum + values[other] * weight))
        };
        let smoothed: Vec<T> = free.par_iter().zip(&rings).with_min_len(4096).map(mean).collect();
        free.iter().zip(smoothed).for_each(|(&vertex, value)| values[vertex] = value);
    }
}

/// Puts a Bézier lattice around each patch that has to change, and moves its control points as little as meets every
/// need. The patch then moves as a whole, and keeps its detail.
fn by_lattices(surface: &Surface, required: &[f64], blend: f64, side: usize) -> Vec<f64> {
    let mut moves = round_bumps(surface, &ones(required.iter().map(|&length| length > 0.0)), blend);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for patch in surface.groups(|vertex| moves[vertex] > 0.0) {
        let Ok(lattice) = Lattice::new(Aabb::around(patch.iter().map(|&vertex| surface.positions[vertex])), [side; 3])
        else {
            continue;
        };
        let weights = |vertex: usize| {
            let mut weights = Vec::new();
            lattice.weights(surface.positions[vertex], &mut weights);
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
