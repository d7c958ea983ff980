//! The displacement field that clears a set of violations: which way each vertex goes, and how far.
//!
//! 1. Each violation votes for the direction in which it is clear soonest without leaving the part: straight away from
//!    the obstacle, against its own normal, plain or smoothed, or against the mean normal of the region that it lies
//!    in. The last takes a corner, a rib or a tip off from the end, where normals would squeeze it from the sides.
//! 2. The votes are spread over the blend and smoothed, so that the paths of neighbours do not cross.
//! 3. Each violation is measured along its smoothed direction, and those lengths fall off over the blend.

use rayon::prelude::*;

use super::falloff::{bumps, falloff, smooth};
use super::limits::Limits;
use super::options::Limit;
use super::surface::Surface;
use super::violations::Violation;
use crate::geom::Vec3;

/// Straight away from the obstacle wins without a contest if its cosine with the inward normal is above this, and the
/// move is less than this share of the blend.
const SQUARELY: f64 = 0.8;
const SHALLOW: f64 = 0.25;
/// The least such cosine at which it is tried other than as a last resort.
const INTO_THE_PART: f64 = 0.5;
/// The region's direction counts as this much of its length, since a region that moves as one keeps its shape.
const REGION_BONUS: f64 = 0.6;
/// A region has no direction if its normals add up to less than this share of its area, as around a shaft.
const COHERENCE: f64 = 0.05;
/// A path stays in the part if it stands out by less than this share of its length, as one along a wall does.
const ALONG_A_WALL: f64 = 0.1;
/// Directions are smoothed over this many times the longest move.
const SMOOTHING: f64 = 1.5;
/// A violation goes at most this many times as far along the smoothed direction as along its own.
const DETOUR: f64 = 1.6;
/// It waits for a later round if the cosine between the two is less than this.
const AGREEMENT: f64 = 0.2;

pub(super) struct Field {
    pub displacements: Vec<Vec3>,
    /// What each vertex has to move for its own sake, as far as the limits allow.
    pub required: Vec<f64>,
    /// The vertices that a limit holds back.
    pub held: Vec<(usize, Limit)>,
}

/// How a round shapes its field.
pub(super) struct Shaping<'a> {
    pub blend: f64,
    pub lattice: Option<usize>,
    /// Added to each length.
    pub overshoot: f64,
    /// The trust region: the farthest that each vertex may ask to go.
    pub trust: &'a [f64],
}

impl Field {
    pub fn new(surface: &Surface, violations: &[Violation], limits: &Limits, shaping: &Shaping) -> Self {
        let regions = region_directions(surface, violations);
        let normals = smoothed_normals(surface, violations);
        let vote = |violation: &Violation| {
            let smoothed = (-violation.corners.iter().map(|&vertex| normals[vertex]).sum::<Vec3>()).normalized();
            vote(surface, violation, regions[violation.corners[0]], smoothed, shaping)
        };
        let votes: Vec<(Vec3, f64)> = violations.par_iter().map(vote).collect();
        let mut directions = directions(surface, violations, &votes, shaping);

        let gone = |vertex: usize| surface.displacement(vertex).dot(directions[vertex]);
        let measure = |(violation, &(own, own_length)): (&Violation, &(Vec3, f64))| {
            let direction = violation.corners.iter().map(|&vertex| directions[vertex]).sum::<Vec3>().normalized();
            let direction = direction.filter(|direction| direction.dot(own) > AGREEMENT)?;
            let length = violation.length_along(direction, DETOUR * own_length).unwrap_or(own_length);
            let lengths = violation.corner_lengths(direction, length, violation.corners.map(gone));
            Some(lengths.map(|length| length + shaping.overshoot))
        };
        let wanted: Vec<[f64; 3]> =
            violations.par_iter().zip(&votes).map(|voted| measure(voted).unwrap_or_default()).collect();
        let mut allowed = at_corners(surface, violations, wanted.iter().copied());
        allowed.iter_mut().zip(shaping.trust).for_each(|(length, &trust)| *length = length.min(trust));
        let held = limits.shorten(surface, &directions, &mut allowed);
        // A face's free corners go no deeper than one that is held, or they would sink round after round to no end.
        let as_allowed = |(&Violation { corners, .. }, wanted): (&Violation, [f64; 3])| {
            let held = (0..3).filter(|&k| allowed[corners[k]] < wanted[k]).map(|k| corners[k]);
            let level = held.map(|vertex| gone(vertex) + allowed[vertex]).fold(f64::INFINITY, f64::min);
            [0, 1, 2].map(|k| wanted[k].min(allowed[corners[k]]).min(level - gone(corners[k])))
        };
        let required = at_corners(surface, violations, violations.iter().zip(wanted).map(as_allowed));

        let mut lengths = falloff(surface, &mut directions, &required, shaping.blend, shaping.lattice);
        limits.shorten(surface, &directions, &mut lengths);
        let displacements = directions.iter().zip(lengths).map(|(&direction, length)| direction * length).collect();
        Self { displacements, required, held }
    }
}

/// For each vertex, the greatest length of a violation that it is a corner of.
fn at_corners(surface: &Surface, violations: &[Violation], lengths: impl Iterator<Item = [f64; 3]>) -> Vec<f64> {
    let mut greatest = vec![0.0f64; surface.positions.len()];
    for (violation, lengths) in violations.iter().zip(lengths) {
        for (vertex, length) in violation.corners.into_iter().zip(lengths) {
            greatest[vertex] = greatest[vertex].max(length);
        }
    }
    greatest
}

/// For each vertex of a connected region of violations, the direction in which that can move as one: against its mean
/// normal, or away from the obstacle if less of the region then leaves the part, as with a rib.
fn region_directions(surface: &Surface, violations: &[Violation]) -> Vec<Option<Vec3>> {
    let mut pushes = vec![None; surface.positions.len()];
    for violation in violations {
        for vertex in violation.corners {
            *pushes[vertex].get_or_insert(Vec3::ZERO) += violation.away * violation.shortfall;
        }
    }
    let mut directions = vec![None; pushes.len()];
    for region in surface.groups(|vertex| pushes[vertex].is_some()) {
        let normals: Vec<Vec3> = region.iter().map(|&vertex| surface.area_normal(vertex)).collect();
        let sum: Vec3 = normals.iter().copied().sum();
        let area: f64 = normals.iter().map(|normal| normal.length()).sum();
        let Some(inward) = (-sum).normalized().filter(|_| sum.length() > COHERENCE * area) else { continue };
        let leaving = |direction: Vec3| normals.iter().map(|normal| normal.dot(direction).max(0.0)).sum::<f64>();
        let away = region.iter().filter_map(|&vertex| pushes[vertex]).sum::<Vec3>().normalized();
        let away = away.filter(|&away| away.dot(inward) > INTO_THE_PART && leaving(away) < leaving(inward));
        region.into_iter().for_each(|vertex| directions[vertex] = away.or(Some(inward)));
    }
    directions
}

/// The area normals of the violating vertices, smoothed so that those near an edge of the part lean over it.
fn smoothed_normals(surface: &Surface, violations: &[Violation]) -> Vec<Vec3> {
    let shortfalls = at_corners(surface, violations, violations.iter().map(|violation| [violation.shortfall; 3]));
    let free: Vec<usize> = (0..shortfalls.len()).filter(|&vertex| shortfalls[vertex] > 0.0).collect();
    let mut normals = vec![Vec3::ZERO; shortfalls.len()];
    free.iter().for_each(|&vertex| normals[vertex] = surface.area_normal(vertex).normalized().unwrap_or_default());
    let deepest = shortfalls.into_iter().fold(0.0, f64::max);
    smooth(surface, &free, &mut normals, SMOOTHING * deepest, |_, normal| normal);
    normals
}

/// The direction that a violation would take, and the length that it needs along it.
fn vote(
    surface: &Surface,
    violation: &Violation,
    region: Option<Vec3>,
    smoothed: Option<Vec3>,
    shaping: &Shaping,
) -> (Vec3, f64) {
    let start = violation.corners.iter().map(|&vertex| surface.positions[vertex]).sum::<Vec3>() / 3.0;
    let normal: Vec3 = violation.corners.iter().map(|&vertex| surface.area_normal(vertex)).sum();
    let inward = (-normal).normalized().unwrap_or(violation.away);
    let try_along = |direction: Vec3, limit: f64| {
        let length = violation.length_along(direction, limit)?;
        let stays_in = |share: f64| {
            let point = start + direction * (share * length);
            surface.stands_out(point).is_none_or(|nearest| nearest.distance(point) < ALONG_A_WALL * length)
        };
        (stays_in(1.0) && stays_in(0.5)).then_some((direction, length))
    };
    let size = surface.part.size();
    let squareness = violation.away.dot(inward);
    let is_plain = squareness > SQUARELY && violation.shortfall < SHALLOW * shaping.blend;
    let plain = if shaping.lattice.is_some() { region } else { is_plain.then_some(violation.away) };
    if let Some(vote) = plain.and_then(|direction| try_along(direction, size)) {
        return vote;
    }
    // Straight out of the side of an obstacle leads along the surface, and would leave the faces hanging on it.
    let away = Some(violation.away).filter(|_| squareness > INTO_THE_PART);
    let mut best = None;
    let mut limit = size;
    for (direction, bonus) in [(region, REGION_BONUS), (smoothed, 1.0), (away, 1.0), (Some(inward), 1.0)] {
        if let Some(vote) = direction.and_then(|direction| try_along(direction, limit)) {
            best = Some(vote);
            limit = vote.1 * bonus;
        }
    }
    best.or_else(|| try_along(violation.away, size).filter(|_| !violation.intersects()))
        .unwrap_or((region.unwrap_or(inward), violation.shortfall))
}

/// A unit vector for each vertex within the blend of a violation, and zero for the rest.
fn directions(surface: &Surface, violations: &[Violation], votes: &[(Vec3, f64)], shaping: &Shaping) -> Vec<Vec3> {
    let mut lengths = vec![0.0; surface.positions.len()];
    let mut own = vec![Vec3::ZERO; lengths.len()];
    for (violation, &(direction, length)) in violations.iter().zip(votes) {
        for vertex in violation.corners {
            let length = (length + shaping.overshoot).min(shaping.trust[vertex]);
            if length > lengths[vertex] {
                lengths[vertex] = length;
                own[vertex] = direction;
            }
        }
    }
    let longest = lengths.iter().copied().fold(0.0, f64::max);
    let (spread, origins) = bumps(surface, &own, &lengths, shaping.blend);
    let free: Vec<usize> = (0..spread.len()).filter(|&vertex| spread[vertex] > 0.0).collect();
    let mut field: Vec<Vec3> = spread.iter().zip(origins).map(|(&length, origin)| own[origin] * length).collect();
    smooth(surface, &free, &mut field, SMOOTHING * longest, |_, vector| vector);
    field.into_iter().map(|vector| vector.normalized().unwrap_or_default()).collect()
}
