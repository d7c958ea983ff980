//! The minimum distance between two meshes in any direction, through all of a motion and between its poses too.

use rayon::prelude::*;

use super::face_pair::Approach;
use super::pair::MeshPair;
use super::penetration::{Deepest, DepthSearch};
use super::proximity::ProximitySearch;
use crate::geom::Vec3;
use crate::motion::{Carry, Interval};
use crate::progress::{Progress, Stopped, report};

/// The trajectory is searched in this many intervals, each by itself, so that threads cannot change the result.
const INTERVALS: usize = 16;
/// Evaluations for the depth of an intersection in each of them. Parts that scrape along each other at one depth could
/// take any number; the depth found by then is that of a real vertex.
const EVALUATIONS: usize = 40_000;

/// The minimum distance between two meshes, or minus their penetration depth.
#[derive(Clone, Copy, Debug)]
pub struct Distance {
    /// Negative inside.
    pub distance: f64,
    /// Whether faces cross or a mesh is buried.
    pub intersecting: bool,
    /// Where it is, in the fixed mesh's coordinates.
    pub at: Vec3,
    pub(crate) parameter: f64,
}

impl MeshPair<'_> {
    /// The minimum distance over the whole trajectory, or minus the penetration depth.
    pub fn min_distance(self, progress: Progress) -> Result<Distance, Stopped> {
        deepest(self, closest(self, 0.0, progress)?, 0.0, progress)
    }
}

pub(crate) fn intervals(pair: MeshPair) -> Vec<Interval> {
    let mut intervals = vec![pair.trajectory.whole()];
    for _ in 0..INTERVALS.ilog2() {
        let halves = |interval: Interval| match pair.trajectory.travel(interval) > pair.resolution {
            true => pair.trajectory.halves(interval).to_vec(),
            false => vec![interval],
        };
        intervals = intervals.into_iter().flat_map(halves).collect();
    }
    intervals
}

impl From<Deepest> for Distance {
    fn from(Deepest { depth, parameter, at }: Deepest) -> Self {
        Self { distance: -depth, intersecting: true, parameter, at }
    }
}

/// The whole answer, but for the depth of an intersection through a motion, which [`deepest`] completes. `likely` is a
/// parameter at which the parts are probably near, which makes the search quick.
pub(crate) fn closest(pair: MeshPair, likely: f64, progress: Progress) -> Result<Distance, Stopped> {
    let approach = nearest_approach(pair, likely, progress)?;
    let at = match pair.trajectory.carry {
        Carry::Moving => approach.points[0],
        Carry::Fixed => pair.trajectory.pose(approach.parameter).apply(approach.points[1]),
    };
    let apart =
        Distance { distance: approach.distance, intersecting: approach.crossing, parameter: approach.parameter, at };
    Ok(deep_vertex(pair, &approach, likely).map_or(apart, Distance::from))
}

fn nearest_approach(pair: MeshPair, likely: f64, progress: Progress) -> Result<Approach, Stopped> {
    let sweep = ProximitySearch::new(pair);
    let search = |mut best: Approach, interval: Interval| {
        if !best.crossing {
            let first = best.parameter;
            let mut limit = best.distance;
            let _ = sweep.each(interval, first, &mut limit, &mut |_, approach| {
                best = approach;
                (!approach.crossing).then_some(approach.distance)
            });
        }
        best
    };
    let none = Approach { distance: f64::INFINITY, crossing: false, parameter: likely, points: [Vec3::ZERO; 2] };
    let seed = search(none, [likely; 2]);
    if pair.trajectory.is_still() {
        return Ok(seed);
    }
    let seed = pair.trajectory.spread(12).into_iter().fold(seed, |best, parameter| search(best, [parameter; 2]));
    let found = intervals(pair)
        .into_par_iter()
        .with_max_len(1)
        .map(|interval| report(progress, 0.0).map(|()| search(seed, interval)));
    let found = found.collect::<Result<Vec<_>, _>>()?.into_iter();
    Ok(found.min_by(|a, b| b.crossing.cmp(&a.crossing).then(a.distance.total_cmp(&b.distance))).unwrap_or(seed))
}

fn deeper(first: Option<Deepest>, second: Option<Deepest>) -> Option<Deepest> {
    if second.map(|second| second.depth) > first.map(|first| first.depth) { second } else { first }
}

/// The deepest vertex at the likely parameter and that of the approach, or else one of a buried shell.
fn deep_vertex(pair: MeshPair, approach: &Approach, likely: f64) -> Option<Deepest> {
    let at_rest = |of_moving: bool| {
        let mut search = DepthSearch::new(pair, of_moving, None);
        search.search([likely; 2], usize::MAX);
        if approach.parameter != likely {
            search.search([approach.parameter; 2], usize::MAX);
        }
        if search.best.is_none() && !approach.crossing && !pair.trajectory.is_still() {
            // No faces ever cross, so a shell is buried whole or not at all.
            let shells = &if of_moving { pair.moving } else { pair.fixed }.shells;
            for shell in shells.iter().step_by(shells.len().div_ceil(256)) {
                pair.trajectory.keys().for_each(|key| search.try_vertex(shell.vertex, key));
            }
        }
        search.best
    };
    let (first, second) = rayon::join(|| at_rest(false), || at_rest(true));
    deeper(first, second)
}

/// Searches all the motion for a vertex that lies deeper than `known`, which is what [`closest`] found.
pub(crate) fn deepest(pair: MeshPair, known: Distance, likely: f64, progress: Progress) -> Result<Distance, Stopped> {
    if pair.trajectory.is_still() || !known.intersecting {
        return Ok(known);
    }
    let seed =
        (known.distance < 0.0).then_some(Deepest { depth: -known.distance, parameter: known.parameter, at: known.at });
    let search = |(interval, of_moving)| {
        report(progress, 0.0)?;
        let mut search = DepthSearch::new(pair, of_moving, seed);
        if !search.search(interval, EVALUATIONS) {
            // Out of evaluations: what is left goes to the poses themselves, where they find most.
            let parameters = [
                interval[0],
                pair.trajectory.middle(interval).0,
                interval[1],
                search.best.map_or(likely, |best| best.parameter),
            ];
            parameters.into_iter().for_each(|parameter| _ = search.search([parameter; 2], EVALUATIONS));
        }
        Ok(search.best)
    };
    let searches: Vec<_> =
        intervals(pair).into_iter().flat_map(|interval| [(interval, false), (interval, true)]).collect();
    let found = searches.into_par_iter().with_max_len(1).map(search).collect::<Result<Vec<_>, Stopped>>()?;
    Ok(found.into_iter().fold(seed, deeper).map_or(known, Distance::from))
}
