//! Penetration depth: the deepest point of either surface inside the other solid, at any moment of a trajectory.
//!
//! It is a branch and bound over patches of surface and intervals of time, as for a one-sided Hausdorff distance.
//!
//! 1. Depth changes no faster than a point moves, so the depth at a candidate's middle bounds all of it.
//! 2. A candidate that this leaves open is dropped if `bounds` can prove it shallow.
//! 3. Otherwise it is split: a node into its children, a polygon along the ridge between two walls or in half, or the
//!    interval in half.
//!
//! The search goes in rounds. Each gives the most promising candidates to a fixed number of shards, which share what
//! they found only when the round ends, so that threads cannot change the result.

mod bounds;
mod branch;

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::pair::MeshPair;
use crate::motion::Interval;
use crate::progress::{Progress, Stopped, report};
pub(crate) use branch::Deepest;
use branch::{Branching, Candidate};

const SHARDS: usize = 16;
/// A shard splits this many candidates in the first round, when the best is still poor, and at most so many later.
const ROUND: [usize; 2] = [2, 256];
/// The splits that go into sharpening the answer at one pose, beyond what the resolution asks.
const POLISH: usize = 512;
/// After so many splits, a search through time allows itself nearly all of the hundredth of the resolution that depths
/// are right to. The work for a scrape grows faster than the error falls.
const PATIENCE: usize = 8192;
const FULL_ERROR: f64 = 0.0095;

/// The deepest point during `interval`, if it is deeper than `known`; or else that. The pair must be exposed.
pub(super) fn deepest(
    pair: MeshPair,
    interval: Interval,
    known: Option<Deepest>,
    progress: Progress,
) -> Result<Option<Deepest>, Stopped> {
    // Shallow overlaps get finer figures, but at one pose only: a long scrape would take for ever.
    let coarsest = (pair.resolution / 200.0).max(2.0 * pair.tolerance);
    let finest =
        if interval[0] == interval[1] { 2.0 * pair.tolerance } else { (coarsest / 5.0).max(2.0 * pair.tolerance) };
    search(Branching::new(pair, known, [finest, coarsest]), interval, usize::MAX, progress)
}

/// Improves on `known` at one parameter, as far as a little work does.
pub(super) fn polished(pair: MeshPair, parameter: f64, known: Deepest) -> Deepest {
    let branching = Branching::new(pair, Some(known), [pair.tolerance / 8.0; 2]);
    search(branching, [parameter; 2], POLISH, &|_| true).ok().flatten().unwrap_or(known)
}

fn search(
    mut all: Branching,
    interval: Interval,
    budget: usize,
    progress: Progress,
) -> Result<Option<Deepest>, Stopped> {
    all.start(interval);
    let mut heap: BinaryHeap<Candidate> = all.waiting.drain(..).collect();
    let mut splits = ROUND[0];
    let mut spent = 0;
    let full_error = FULL_ERROR * all.pair.resolution;
    while spent < budget {
        report(progress, 0.0)?;
        if spent >= PATIENCE && interval[0] < interval[1] {
            all.errors = all.errors.map(|error| error.max(full_error));
        }
        let next = || heap.pop().filter(|candidate| candidate.bound > all.enough());
        let taken: Vec<Candidate> = std::iter::from_fn(next).take(SHARDS).collect();
        if taken.is_empty() {
            break;
        }
        spent += taken.len() * splits;
        let descend = |candidate| {
            let mut shard = all.clone();
            shard.descend(candidate, splits);
            shard
        };
        let shards: Vec<Branching> = taken.into_par_iter().map(descend).collect();
        for shard in shards {
            if shard.depth() > all.depth() {
                all.best = shard.best;
            }
            heap.extend(shard.waiting);
        }
        splits = (splits + splits / 2).min(ROUND[1]);
    }
    Ok(all.best)
}
