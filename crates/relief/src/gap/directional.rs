//! The directional gap: the least gap along the direction, refined on the triangles.

use rayon::prelude::*;

use super::line::{LineCaster, LineGap};
use super::map::bins::steps_of;
use super::overlaps::{OverlapFilter, least_overlap};
use super::{DistanceMap, Sample, Study};
use crate::geom::{Aabb, Vec3};
use crate::query::Distance;

/// The work that one pose may take, in pairs of nodes. Only parts that cross deeply and lie in many layers reach it.
const POSE_BUDGET: usize = 2_000_000;
/// The work for the other poses of a motion, which go in the order of their least gap on the map.
const MOTION_BUDGET: usize = 1_500_000;
/// Those poses are dealt to so many searches, each by itself, so that threads cannot change the result.
const SHARDS: usize = 8;

pub(crate) fn lesser(first: Option<LineGap>, second: Option<LineGap>) -> Option<LineGap> {
    match (first, second) {
        (Some(a), Some(b)) if b.gap < a.gap => second,
        _ => first.or(second),
    }
}

/// A sample's gap from the triangles; `None` if it was an effect of the grid's rounding.
pub(crate) fn cast_sample(lines: &mut LineCaster, sample: &Sample) -> Option<LineGap> {
    lines.least(
        lines.frame.center_of(sample.cell, f64::from(sample.height)),
        lines.study.trajectory.parameter(sample.step),
    )
}

/// Overlaps whose gap is less than `best`'s. A gap is negative only where the parts overlap, and then seldom far below
/// what is known already.
pub(crate) fn below(study: &Study, best: Option<LineGap>, overlapping: bool) -> OverlapFilter {
    let least = best.map_or(f64::INFINITY, |best| best.gap);
    let floor = match overlapping || least < -study.tolerance {
        true => 2.0 * least.min(0.0) - study.settings.range.max(8.0 * study.settings.cell),
        false => -study.tolerance,
    };
    OverlapFilter { gaps: [floor, least - study.tolerance * 1e-3], window: None, budget: POSE_BUDGET }
}

/// Improves a spot from the overlaps within a few cells of it, at its own parameter and the steps around.
pub(crate) fn refine_around(lines: &mut LineCaster, spot: LineGap, step: u32) -> LineGap {
    let study = lines.study;
    let mut best = spot;
    let window = Some(Aabb::around([spot.at]).grown(4.0 * study.settings.cell));
    for step in step.saturating_sub(2)..study.trajectory.step_count().min(step + 3) {
        let wanted = OverlapFilter { window, budget: POSE_BUDGET / 100, ..below(study, Some(best), false) };
        best = least_overlap(lines, study.trajectory.parameter(step), wanted).0.unwrap_or(best);
    }
    best
}

pub(crate) fn least_gap(study: &Study, map: &DistanceMap, closest: &Distance) -> Option<LineGap> {
    let mut lines = LineCaster::new(study, *map.frame());
    let mut lowest: Vec<&Sample> = map.samples().iter().collect();
    if lowest.len() > 16 {
        lowest.select_nth_unstable_by(16, |a, b| a.gap.total_cmp(&b.gap));
        lowest.truncate(16);
    }
    let best = lowest.into_iter().map(|sample| cast_sample(&mut lines, sample)).fold(None, lesser);
    let mut best = lesser(best, beside(&mut lines, closest));
    let mut parameters = vec![best.map_or(closest.parameter, |best| best.parameter), closest.parameter];
    parameters.dedup();
    for parameter in parameters {
        best = deepen(&mut lines, parameter, best, closest.intersecting, POSE_BUDGET).0;
    }
    if !study.trajectory.is_still() {
        best = through_motion(study, map, best, closest.intersecting);
    }
    polished(&mut lines, best)
}

/// Improves on `known` at the parameter of a deeper vertex than [`least_gap`] was given.
pub(crate) fn least_with(lines: &mut LineCaster, known: Option<LineGap>, deeper: &Distance) -> Option<LineGap> {
    let best = lesser(known, beside(lines, deeper));
    let best = deepen(lines, deeper.parameter, best, true, POSE_BUDGET).0;
    lesser(known, polished(lines, best))
}

/// However deep a needle is, a line beside its tip finds it.
fn beside(lines: &mut LineCaster, closest: &Distance) -> Option<LineGap> {
    let tip = lines.frame.local(closest.at);
    let step = 4.0 * lines.study.tolerance;
    let ways = [[1.0, 0.3], [-0.3, 1.0], [-1.0, -0.3], [0.3, -1.0]].into_iter().filter(|_| closest.intersecting);
    ways.map(|[x, y]| lines.least(tip + Vec3::new(x, y, 0.0) * step, closest.parameter)).fold(None, lesser)
}

fn polished(lines: &mut LineCaster, best: Option<LineGap>) -> Option<LineGap> {
    best.map(|best| if best.gap < -lines.study.tolerance { lines.polish(best) } else { best })
}

/// Searches one parameter, and again with a lower floor for as long as that finds much more. Also returns the work done.
pub(crate) fn deepen(
    lines: &mut LineCaster,
    parameter: f64,
    mut best: Option<LineGap>,
    overlapping: bool,
    budget: usize,
) -> (Option<LineGap>, usize) {
    let mut work = 0;
    loop {
        let wanted = OverlapFilter { budget, ..below(lines.study, best, overlapping) };
        let (found, more) = least_overlap(lines, parameter, wanted);
        best = lesser(best, found);
        work += more;
        if work > budget || found.is_none_or(|spot| spot.gap > wanted.gaps[0] * 0.75 || !overlapping) {
            return (best, work);
        }
    }
}

fn through_motion(study: &Study, map: &DistanceMap, seed: Option<LineGap>, overlapping: bool) -> Option<LineGap> {
    // Moments beyond the map's reach go coarse to fine, so that the budget covers all the motion evenly.
    let mut moments: Vec<_> =
        map.moments().iter().enumerate().map(|(bin, moment)| (moment.gap.unwrap_or(f64::INFINITY), bin)).collect();
    moments.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.reverse_bits().cmp(&b.1.reverse_bits())));
    let search = |shard: usize| {
        let mut lines = LineCaster::new(study, *map.frame());
        let mut best = seed;
        let mut work = 0;
        let steps = moments.iter().flat_map(|&(_, bin)| steps_of(bin, study.trajectory.step_count()));
        for step in steps.skip(shard).step_by(SHARDS) {
            let (found, more) =
                deepen(&mut lines, study.trajectory.parameter(step), best, overlapping, MOTION_BUDGET / SHARDS);
            best = found;
            work += more;
            if work > MOTION_BUDGET / SHARDS {
                break;
            }
        }
        best
    };
    (0..SHARDS).into_par_iter().with_max_len(1).map(search).collect::<Vec<_>>().into_iter().fold(seed, lesser)
}
