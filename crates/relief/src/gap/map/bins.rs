//! The steps of a long motion, gathered into moments.

use std::ops::Range;

/// Steps are gathered into at most this many moments.
const MAX_BINS: u32 = 4096;

pub(super) fn bin_count(steps: u32) -> usize {
    steps.min(MAX_BINS) as usize
}

pub(super) fn bin_of(step: u32, steps: u32) -> usize {
    (u64::from(step) * bin_count(steps) as u64 / u64::from(steps)) as usize
}

/// The steps of a moment.
pub(crate) fn steps_of(bin: usize, steps: u32) -> Range<u32> {
    let first = |bin: usize| (bin as u64 * u64::from(steps)).div_ceil(bin_count(steps) as u64) as u32;
    first(bin)..first(bin + 1)
}
