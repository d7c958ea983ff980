//! The least distance between two parts in any direction, through all of a motion and between its poses too.

mod depth;
pub(super) mod faces;
pub(super) mod surfaces;

use rayon::prelude::*;

use super::options::report;
use super::path::Stretch;
use super::{Carry, GapError, Progress, Study};
use crate::geom::Vec3;
use depth::{Deepest, Dive};
use faces::Approach;
use surfaces::Sweep;

/// The path is searched in this many stretches, each by itself, so that threads cannot change the result.
const STRETCHES: usize = 16;
/// Probes for the depth of an intersection in each of them. Parts that scrape along each other at one depth could
/// take any number; the depth found by then is that of a real vertex.
const PROBES: usize = 40_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Closest {
    /// Negative inside.
    pub distance: f64,
    pub intersecting: bool,
    pub place: f64,
    /// In the fixed part's coordinates.
    pub at: Vec3,
}

pub(super) fn stretches(study: &Study) -> Vec<Stretch> {
    let mut stretches = vec![study.path.whole()];
    for _ in 0..STRETCHES.ilog2() {
        let halves = |stretch: Stretch| match study.path.travel(stretch) > study.settings.cell {
            true => study.path.halves(stretch).to_vec(),
            false => vec![stretch],
        };
        stretches = stretches.into_iter().flat_map(halves).collect();
    }
    stretches
}

impl From<Deepest> for Closest {
    fn from(Deepest { depth, place, at }: Deepest) -> Self {
        Self { distance: -depth, intersecting: true, place, at }
    }
}

/// The whole answer, but for the depth of an intersection through a motion, which [`deepest`] completes. `likely` is a
/// place at which the parts are probably near, which makes the search quick.
pub(super) fn closest(study: &Study, likely: f64, progress: Progress) -> Result<Closest, GapError> {
    let approach = nearest_approach(study, likely, progress)?;
    let at = match study.path.carry {
        Carry::Moving => approach.points[0],
        Carry::Fixed => study.path.pose(approach.place).apply(approach.points[1]),
    };
    let apart = Closest { distance: approach.distance, intersecting: approach.crossing, place: approach.place, at };
    Ok(deep_vertex(study, &approach, likely).map_or(apart, Closest::from))
}

fn nearest_approach(study: &Study, likely: f64, progress: Progress) -> Result<Approach, GapError> {
    let sweep = Sweep::new(study);
    let search = |mut best: Approach, stretch: Stretch| {
        if !best.crossing {
            let (first, mut limit) = (best.place, best.distance);
            let _ = sweep.each(stretch, first, &mut limit, &mut |_, approach| {
                best = approach;
                (!approach.crossing).then_some(approach.distance)
            });
        }
        best
    };
    let none = Approach { distance: f64::INFINITY, crossing: false, place: likely, points: [Vec3::ZERO; 2] };
    let seed = search(none, [likely; 2]);
    if study.path.is_still() {
        return Ok(seed);
    }
    let seed = study.path.spread(12).into_iter().fold(seed, |best, place| search(best, [place; 2]));
    let found = stretches(study)
        .into_par_iter()
        .with_max_len(1)
        .map(|stretch| report(progress, 0.0).map(|()| search(seed, stretch)));
    let found = found.collect::<Result<Vec<_>, _>>()?.into_iter();
    Ok(found.min_by(|a, b| b.crossing.cmp(&a.crossing).then(a.distance.total_cmp(&b.distance))).unwrap_or(seed))
}

fn deeper(first: Option<Deepest>, second: Option<Deepest>) -> Option<Deepest> {
    if second.map(|second| second.depth) > first.map(|first| first.depth) { second } else { first }
}

/// The deepest vertex at the likely place and that of the approach, or else one of a buried shell.
fn deep_vertex(study: &Study, approach: &Approach, likely: f64) -> Option<Deepest> {
    let at_rest = |of_moving: bool| {
        let mut dive = Dive::new(study, of_moving, None);
        dive.search([likely; 2], usize::MAX);
        if approach.place != likely {
            dive.search([approach.place; 2], usize::MAX);
        }
        if dive.best.is_none() && !approach.crossing && !study.path.is_still() {
            // No faces ever cross, so a shell is buried whole or not at all.
            let shells = &if of_moving { &study.moving } else { &study.fixed }.shells;
            for shell in shells.iter().step_by(shells.len().div_ceil(256)) {
                study.path.keys().for_each(|key| dive.try_vertex(shell.vertex, key));
            }
        }
        dive.best
    };
    let (first, second) = rayon::join(|| at_rest(false), || at_rest(true));
    deeper(first, second)
}

/// Searches all the motion for a vertex that lies deeper than `known`, which is what [`closest`] found.
pub(super) fn deepest(study: &Study, known: Closest, likely: f64, progress: Progress) -> Result<Closest, GapError> {
    if study.path.is_still() || !known.intersecting {
        return Ok(known);
    }
    let seed = (known.distance < 0.0).then_some(Deepest { depth: -known.distance, place: known.place, at: known.at });
    let dive = |(stretch, of_moving)| {
        report(progress, 0.0)?;
        let mut dive = Dive::new(study, of_moving, seed);
        if !dive.search(stretch, PROBES) {
            // Out of probes: what is left goes to the poses themselves, where they find most.
            let places =
                [stretch[0], study.path.middle(stretch).0, stretch[1], dive.best.map_or(likely, |best| best.place)];
            places.into_iter().for_each(|place| _ = dive.search([place; 2], PROBES));
        }
        Ok(dive.best)
    };
    let dives: Vec<_> = stretches(study).into_iter().flat_map(|stretch| [(stretch, false), (stretch, true)]).collect();
    let found = dives.into_par_iter().with_max_len(1).map(dive).collect::<Result<Vec<_>, GapError>>()?;
    Ok(found.into_iter().fold(seed, deeper).map_or(known, Closest::from))
}
