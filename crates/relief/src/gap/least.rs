//! The least gap along the direction, refined on the triangles.

use rayon::prelude::*;

use super::closest::Closest;
use super::line::{Lines, Spot};
use super::map::steps_of;
use super::pieces::{Wanted, least_piece};
use super::{DistanceMap, Sample, Study};
use crate::geom::{Aabb, Vec3};

/// The work that one pose may take, in pairs of nodes. Only parts that cross deeply and lie in many layers reach it.
const POSE_BUDGET: usize = 2_000_000;
/// The work for the other poses of a motion, which go in the order of their least gap on the map.
const MOTION_BUDGET: usize = 1_500_000;
const HANDS: usize = 8;

pub(super) fn lesser(first: Option<Spot>, second: Option<Spot>) -> Option<Spot> {
    match (first, second) {
        (Some(a), Some(b)) if b.gap < a.gap => second,
        _ => first.or(second),
    }
}

/// A sample's gap from the triangles; `None` if it was an effect of the grid's rounding.
pub(super) fn cast_sample(lines: &mut Lines, sample: &Sample) -> Option<Spot> {
    lines.least(lines.frame.center_of(sample.cell, f64::from(sample.height)), lines.study.path.place(sample.step))
}

/// Pieces whose gap is less than `best`'s. A gap is negative only where the parts overlap, and then seldom far below
/// what is known already.
pub(super) fn below(study: &Study, best: Option<Spot>, overlapping: bool) -> Wanted {
    let least = best.map_or(f64::INFINITY, |best| best.gap);
    let floor = match overlapping || least < -study.tolerance {
        true => 2.0 * least.min(0.0) - study.settings.range.max(8.0 * study.settings.cell),
        false => -study.tolerance,
    };
    Wanted { gaps: [floor, least - study.tolerance * 1e-3], window: None, budget: POSE_BUDGET }
}

/// Improves a spot from the pieces within a few cells of it, at its own place and the steps around.
pub(super) fn refine_around(lines: &mut Lines, spot: Spot, step: u32) -> Spot {
    let (study, mut best) = (lines.study, spot);
    let window = Some(Aabb::around([spot.at]).grown(4.0 * study.settings.cell));
    for step in step.saturating_sub(2)..study.path.step_count().min(step + 3) {
        let wanted = Wanted { window, budget: POSE_BUDGET / 100, ..below(study, Some(best), false) };
        best = least_piece(lines, study.path.place(step), wanted).0.unwrap_or(best);
    }
    best
}

pub(super) fn least_gap(study: &Study, map: &DistanceMap, closest: &Closest) -> Option<Spot> {
    let mut lines = Lines::new(study, *map.frame());
    let mut lowest: Vec<&Sample> = map.samples().iter().collect();
    if lowest.len() > 16 {
        lowest.select_nth_unstable_by(16, |a, b| a.gap.total_cmp(&b.gap));
        lowest.truncate(16);
    }
    let best = lowest.into_iter().map(|sample| cast_sample(&mut lines, sample)).fold(None, lesser);
    let mut best = lesser(best, beside(&mut lines, closest));
    let mut places = vec![best.map_or(closest.place, |best| best.place), closest.place];
    places.dedup();
    for place in places {
        best = deepen(&mut lines, place, best, closest.intersecting).0;
    }
    if !study.path.is_still() {
        best = through_motion(study, map, best, closest.intersecting);
    }
    polished(&mut lines, best)
}

/// Improves on `known` at the place of a deeper vertex than [`least_gap`] was given.
pub(super) fn least_with(lines: &mut Lines, known: Option<Spot>, deeper: &Closest) -> Option<Spot> {
    let best = lesser(known, beside(lines, deeper));
    let best = deepen(lines, deeper.place, best, true).0;
    lesser(known, polished(lines, best))
}

/// However deep a needle is, a line beside its tip finds it.
fn beside(lines: &mut Lines, closest: &Closest) -> Option<Spot> {
    let (tip, step) = (lines.frame.local(closest.at), 4.0 * lines.study.tolerance);
    let ways = [[1.0, 0.3], [-0.3, 1.0], [-1.0, -0.3], [0.3, -1.0]].into_iter().filter(|_| closest.intersecting);
    ways.map(|[x, y]| lines.least(tip + Vec3::new(x, y, 0.0) * step, closest.place)).fold(None, lesser)
}

fn polished(lines: &mut Lines, best: Option<Spot>) -> Option<Spot> {
    best.map(|best| if best.gap < -lines.study.tolerance { lines.polish(best) } else { best })
}

/// Searches one place, and again with a lower floor for as long as that finds much more. Also returns the work done.
pub(super) fn deepen(
    lines: &mut Lines,
    place: f64,
    mut best: Option<Spot>,
    overlapping: bool,
) -> (Option<Spot>, usize) {
    let mut work = 0;
    loop {
        let wanted = below(lines.study, best, overlapping);
        let (found, more) = least_piece(lines, place, wanted);
        (best, work) = (lesser(best, found), work + more);
        if work > POSE_BUDGET || found.is_none_or(|spot| spot.gap > wanted.gaps[0] * 0.75 || !overlapping) {
            return (best, work);
        }
    }
}

fn through_motion(study: &Study, map: &DistanceMap, seed: Option<Spot>, overlapping: bool) -> Option<Spot> {
    // Moments beyond the map's reach go coarse to fine, so that the budget covers all the motion evenly.
    let mut moments: Vec<_> =
        map.moments().iter().enumerate().map(|(bin, moment)| (moment.gap.unwrap_or(f64::INFINITY), bin)).collect();
    moments.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.reverse_bits().cmp(&b.1.reverse_bits())));
    let search = |hand: usize| {
        let (mut lines, mut best, mut work) = (Lines::new(study, *map.frame()), seed, 0);
        let steps = moments.iter().flat_map(|&(_, bin)| steps_of(bin, study.path.step_count()));
        for step in steps.skip(hand).step_by(HANDS) {
            let (found, more) = deepen(&mut lines, study.path.place(step), best, overlapping);
            (best, work) = (found, work + more);
            if work > MOTION_BUDGET / HANDS {
                break;
            }
        }
        best
    };
    (0..HANDS).into_par_iter().with_max_len(1).map(search).collect::<Vec<_>>().into_iter().fold(seed, lesser)
}
