//! The questions that an assembly answers about all its pairs.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::broad_phase::near_pairs;
use super::narrow_phase::PartPair;
use super::parts::{Assembly, AssemblyError};
use crate::geom::{Mesh, Vec3};
use crate::motion::{Chain, JointMotion};
use crate::progress::{Progress, report};

/// The broad phase reaches this share of the assembly's size farther than asked, for parts that only touch.
const SLACK: f64 = 1e-5;
/// For a chart, depths are this many times as coarse as those of a result.
const CHART_COARSENESS: f64 = 20.0;

/// What is asked of an assembly.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClashOptions {
    /// Pairs that come this near are listed. By default [`Assembly::usual_range`].
    pub range: Option<f64>,
    /// The distance that every pair has to keep. A negative one allows an overlap of that depth.
    pub require: Option<f64>,
    /// Pairs of parts to leave out, by index and in either order.
    pub ignore: Vec<[usize; 2]>,
    /// Whether to leave out the common volumes, which take longer than depths at one pose.
    pub skips_volumes: bool,
}

/// A pair of parts at its worst.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clash {
    /// Their indices, the lesser first.
    pub parts: [usize; 2],
    /// The least distance, between rows too. Where they intersect, minus the depth of the deepest point of either surface
    /// inside the other.
    pub closest: f64,
    /// Whether faces cross or a part is buried. Touching is neither.
    pub intersecting: bool,
    /// Whether they hold two copies of a solid in one position. No depth shows that, and they keep no distance.
    pub coincident: bool,
    /// Their common volume at that moment; `None` unless both are closed and it was asked for.
    pub volume: Option<f64>,
    /// When it is.
    pub time: f64,
    /// The joints' values then.
    pub values: Vec<f64>,
    /// Where it is then, in the assembly's coordinates.
    pub at: Vec3,
    /// Whether they keep the required distance, or without one do not intersect.
    pub is_clear: bool,
    /// When that first fails.
    pub first_time: Option<f64>,
}

impl Assembly {
    /// Every pair that comes within the range or fails the requirement, the worst first.
    ///
    /// Work runs on rayon's current pool, with the same result on any number of threads.
    pub fn clashes(
        &self,
        motion: &JointMotion,
        options: &ClashOptions,
        progress: Progress,
    ) -> Result<Vec<Clash>, AssemblyError> {
        let range = options.range.unwrap_or(self.usual_range());
        let required = options.require.unwrap_or(0.0);
        let pairs = self.candidates(motion, options, range.max(required))?;
        let done = AtomicUsize::new(0);
        let progress = |_| progress(done.load(Ordering::Relaxed) as f64 / pairs.len() as f64);
        let measure = |&parts: &[usize; 2]| {
            report(&progress, 0.0)?;
            let clash = self.clash(motion, parts, options, range, &progress);
            done.fetch_add(1, Ordering::Relaxed);
            clash
        };
        let found: Vec<_> = pairs.par_iter().with_max_len(1).map(measure).collect::<Result<_, AssemblyError>>()?;
        let mut clashes: Vec<Clash> = found.into_iter().flatten().collect();
        clashes.sort_by(|a, b| a.closest.total_cmp(&b.closest).then(b.intersecting.cmp(&a.intersecting)));
        Ok(clashes)
    }

    /// Whether every pair keeps the required distance, or without one does not intersect. It stops at the first that
    /// fails, and measures nothing else: this is a planner's question.
    pub fn is_clear(
        &self,
        motion: &JointMotion,
        options: &ClashOptions,
        progress: Progress,
    ) -> Result<bool, AssemblyError> {
        let required = options.require.unwrap_or(0.0);
        for parts in self.candidates(motion, options, required.max(0.0))? {
            if !PartPair::new(self, motion, parts)?.is_clear(required, progress)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The least [`closest`](Clash::closest) of all pairs, if one comes within the range.
    pub fn closest(
        &self,
        motion: &JointMotion,
        options: &ClashOptions,
        progress: Progress,
    ) -> Result<Option<f64>, AssemblyError> {
        let mut reach = options.range.unwrap_or(self.usual_range());
        let mut least = None::<f64>;
        for parts in self.candidates(motion, options, reach)? {
            let mut pair = PartPair::new(self, motion, parts)?;
            if let Some(worst) = pair.worst(reach, progress)?.filter(|worst| pair.is_within(worst, reach)) {
                least = Some(least.map_or(worst.found.distance, |least| least.min(worst.found.distance)));
                reach = reach.min(worst.found.distance.max(0.0));
            }
        }
        Ok(least)
    }

    /// The distance of one pair at each of these times, or minus its depth, as fine as a chart shows it. It is `None`
    /// where they are farther apart than `reach`.
    pub fn distances(
        &self,
        motion: &JointMotion,
        parts: [usize; 2],
        times: &[f64],
        reach: f64,
        progress: Progress,
    ) -> Result<Vec<Option<f64>>, AssemblyError> {
        let at = |&time: &f64| {
            let moment = JointMotion::holding(time, &motion.values_at(time));
            let mut pair = PartPair::new(self, &moment, parts)?;
            pair.resolution *= CHART_COARSENESS;
            Ok(pair.worst(reach, progress)?.map(|worst| worst.found.distance))
        };
        times.par_iter().map(at).collect()
    }

    /// Whether a motion moves two parts against each other.
    pub fn moves(&self, motion: &JointMotion, parts: [usize; 2]) -> bool {
        Chain::new(self.mechanism(), motion, parts.map(|part| self.parts()[part].mount())).fixed_pose().is_none()
    }

    /// The surface of the volume that a pair has in common at its worst, in the coordinates of its first part. It has no
    /// faces unless they intersect.
    pub fn overlap(&self, clash: &Clash) -> Result<Mesh, AssemblyError> {
        if !clash.intersecting {
            return Ok(Mesh::default());
        }
        let moment = JointMotion::holding(clash.time, &clash.values);
        let mut pair = PartPair::new(self, &moment, clash.parts)?;
        let [first, larger] = [clash.parts[0], pair.parts[0]].map(|part| self.pose(part, &clash.values));
        Ok(pair.overlap().posed(first.inverse() * larger))
    }

    /// The pairs that the broad phase finds and that are not ignored.
    fn candidates(
        &self,
        motion: &JointMotion,
        options: &ClashOptions,
        reach: f64,
    ) -> Result<Vec<[usize; 2]>, AssemblyError> {
        if options.range.is_some_and(|range| !(range >= 0.0 && range.is_finite())) {
            return Err(AssemblyError::Length("range"));
        } else if options.require.is_some_and(|required| !required.is_finite()) {
            return Err(AssemblyError::Length("require"));
        } else if !motion.fits(self.mechanism()) {
            return Err(AssemblyError::OtherMechanism);
        }
        let mut ignored: Vec<[usize; 2]> = options.ignore.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        ignored.sort_unstable();
        let mut pairs = near_pairs(self, motion, reach + SLACK * self.bounds().size().length())?;
        pairs.retain(|parts| ignored.binary_search(parts).is_err());
        Ok(pairs)
    }

    fn clash(
        &self,
        motion: &JointMotion,
        parts: [usize; 2],
        options: &ClashOptions,
        range: f64,
        progress: Progress,
    ) -> Result<Option<Clash>, AssemblyError> {
        let required = options.require.unwrap_or(0.0);
        let mut pair = PartPair::new(self, motion, parts)?;
        let Some(worst) = pair.worst(range.max(required), progress)? else { return Ok(None) };
        let is_clear = pair.keeps(&worst, required);
        if is_clear && !pair.is_within(&worst, range) {
            return Ok(None);
        }
        let first_row = (!is_clear).then(|| pair.first_failure(&worst, required, progress)).transpose()?;
        let row = pair.course.row(worst.found.parameter);
        let values = motion.values_in(row);
        Ok(Some(Clash {
            parts,
            closest: worst.found.distance,
            intersecting: worst.found.intersecting,
            coincident: worst.coincident,
            volume: if options.skips_volumes { None } else { pair.volume(&worst) },
            time: motion.time_of(row),
            at: self.pose(pair.parts[0], &values).apply(worst.found.at),
            is_clear,
            first_time: first_row.map(|row| motion.time_of(row)),
            values,
        }))
    }
}
