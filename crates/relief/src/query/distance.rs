//! The minimum distance between two meshes in any direction, through all of a motion and between its poses too.

use rayon::prelude::*;

use super::face_pair::Approach;
use super::pair::MeshPair;
use super::penetration::{self, Deepest};
use super::proximity::ProximitySearch;
use crate::geom::Vec3;
use crate::motion::{Carry, Interval};
use crate::progress::{Progress, Stopped, report};

/// The trajectory is searched in this many intervals, each by itself, so that threads cannot change the result.
const INTERVALS: usize = 16;
/// So many vertices are asked whether they have got behind an open surface around its rim.
const RIM_SAMPLES: usize = 256;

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
        deepest(self, closest(self, 0.0, progress)?, progress)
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
    // Faces that only touch may still pass through each other along their edges.
    let mut suspects = if approach.distance <= pair.tolerance { vec![likely, approach.parameter] } else { Vec::new() };
    if !approach.crossing {
        suspects.extend(burial(pair, likely));
    }
    suspects.dedup();
    let mut found = None;
    for parameter in suspects {
        found = penetration::deepest(pair.exposed(), [parameter; 2], found, progress)?;
    }
    Ok(found.map_or(apart, |found| penetration::polished(pair.exposed(), found.parameter, found).into()))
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

/// A parameter at which a shell lies inside the other mesh, for meshes whose faces never cross.
fn burial(pair: MeshPair, likely: f64) -> Option<f64> {
    let trajectory = pair.trajectory;
    let is_buried = |parameter: f64, of_moving: bool| {
        let [mesh, other] = pair.meshes(of_moving);
        let pose = trajectory.relative(parameter, of_moving);
        let is_inside = |point: Vec3| {
            let point = pose.apply(point);
            if parameter == likely && !other.closed {
                other.contains(point)
            } else {
                other.enclosure(point, None) > 0.5
            }
        };
        let vertices = mesh.mesh().vertices();
        // A shell is buried whole or not at all, except behind an open surface, whose rim it may reach past.
        let some =
            mesh.mesh().faces().iter().step_by(mesh.mesh().faces().len().div_ceil(RIM_SAMPLES)).map(|face| face[0]);
        let some = some.filter(|_| !other.closed && parameter == likely);
        mesh.shells.iter().map(|shell| shell.vertex).chain(some).any(|vertex| is_inside(vertices[vertex as usize]))
    };
    // Nothing gets into a closed solid on its way without crossing a face.
    let is_sealed = trajectory.continuous && pair.fixed.closed && pair.moving.closed;
    let mut parameters = [likely].into_iter().chain(trajectory.keys().filter(|&key| !is_sealed && key != likely));
    parameters.find(|&parameter| is_buried(parameter, false) || is_buried(parameter, true))
}

/// Searches all the motion for a point that lies deeper than `known`, which is what [`closest`] found.
pub(crate) fn deepest(pair: MeshPair, known: Distance, progress: Progress) -> Result<Distance, Stopped> {
    if pair.trajectory.is_still() || !known.intersecting {
        return Ok(known);
    }
    let pair = pair.exposed();
    let seed =
        (known.distance < 0.0).then_some(Deepest { depth: -known.distance, parameter: known.parameter, at: known.at });
    let found = match (!pair.trajectory.continuous).then(|| pair.trajectory.clustered()).flatten() {
        Some((trajectory, order)) => {
            let found =
                penetration::deepest(MeshPair { trajectory: &trajectory, ..pair }, trajectory.whole(), seed, progress)?;
            let is_new = |found: &Deepest| seed.is_none_or(|seed| found.depth > seed.depth);
            found
                .filter(is_new)
                .map(|found| Deepest { parameter: order[found.parameter as usize].into(), ..found })
                .or(seed)
        }
        None => penetration::deepest(pair, pair.trajectory.whole(), seed, progress)?,
    };
    let Some(found) = found else { return Ok(known) };
    // The worst moment is often one of the motion's own poses, which halving only closes in on.
    let parameters = [found.parameter.round(), found.parameter];
    Ok(parameters.into_iter().fold(found, |best, parameter| penetration::polished(pair, parameter, best)).into())
}
