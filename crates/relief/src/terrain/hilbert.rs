//! Hilbert sort: puts positions in an order in which each is near the one before.
//!
//! 1. Scale their bounding box to a grid, and look up each cell's index along the curve.
//! 2. Sort by that index, with a radix sort: the top byte within each run of the input, then the rest within each of
//!    that byte's buckets. Both steps fit the cache and use all threads.
//! 3. Sort each crowded cell again, on a curve of its own.

use rayon::prelude::*;

use super::predicates::Xy;
use crate::radix::{SHORT_FOR_THREE_PASSES, spread};

/// Positions are best fetched in this order so many at a time, in a loop of their own, so that cache misses overlap.
pub(super) const GATHER: usize = 256;
/// The curve's cells along each axis, at one level of refinement.
const SIDE: f64 = 4096.0;
/// More positions than this in one cell are sorted again on a curve of their own, which copes with clusters and strays.
const CROWD: usize = 12;
/// The positions that one thread sorts by their top byte at a time.
const RUN: usize = 1 << 14;
/// Below this length a comparison sort beats two passes of the radix sort.
const SHORT_FOR_TWO_PASSES: usize = 64;

/// Four levels of the Hilbert curve: from its turn (2 bits), x and y (4 each) to the next turn and 8 bits of the index.
static STEPS: [u16; 1024] = {
    let mut table = [0; 1024];
    let mut entry = 0;
    while entry < 1024 {
        let mut swapped = entry >> 8 & 1;
        let mut mirrored = entry >> 9;
        let mut index = 0;
        let mut bit = 4;
        while bit > 0 {
            bit -= 1;
            let (x, y) = ((entry >> (4 + bit) & 1) ^ mirrored, (entry >> bit & 1) ^ mirrored);
            let (x, y) = if swapped == 1 { (y, x) } else { (x, y) };
            index = index << 2 | ((3 * x) ^ y);
            if y == 0 {
                mirrored ^= x;
                swapped ^= 1;
            }
        }
        table[entry] = (mirrored << 9 | swapped << 8 | index) as u16;
        entry += 1;
    }
    table
};

#[inline]
fn curve_index(x: usize, y: usize) -> u64 {
    let mut turn = 0;
    let mut index = 0;
    for shift in [8, 4, 0] {
        let step = usize::from(STEPS[turn | (x >> shift & 15) << 4 | (y >> shift & 15)]);
        turn = step & 0x300;
        index = index << 8 | (step & 0xff);
    }
    index as u64
}

/// The numbers below `count`, which must fit `u32`, ordered along a Hilbert curve through their finite positions.
pub(super) fn order(count: usize, position: impl Fn(usize) -> Xy + Copy + Sync) -> Vec<u32> {
    let mut numbers = (0..count as u32).into_par_iter().with_min_len(RUN).collect::<Vec<_>>();
    sort(&mut numbers, position);
    numbers
}

/// The box around some positions, and their least step along each axis.
#[derive(Clone, Copy)]
struct Span {
    low: Xy,
    high: Xy,
    pitch: Xy,
}

impl Span {
    const EMPTY: Self = Self { low: [f64::INFINITY; 2], high: [f64::NEG_INFINITY; 2], pitch: [f64::INFINITY; 2] };

    fn of(positions: impl Iterator<Item = Xy>) -> Self {
        let mut span = Self::EMPTY;
        let mut previous = span.low;
        for at in positions {
            let steps = [0, 1].map(|axis| (at[axis] - previous[axis]).abs());
            let pitch = steps.map(|step| if step > 0.0 { step } else { f64::INFINITY });
            span = span.union(Self { low: at, high: at, pitch });
            previous = at;
        }
        span
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        let least = |a: Xy, b: Xy| [0, 1].map(|axis| if a[axis] < b[axis] { a[axis] } else { b[axis] });
        let high =
            [0, 1].map(|axis| if self.high[axis] > other.high[axis] { self.high[axis] } else { other.high[axis] });
        Self { low: least(self.low, other.low), high, pitch: least(self.pitch, other.pitch) }
    }

    /// The curve's cells to a unit along each axis; `None` if the positions are all the same.
    fn scales(&self) -> Option<Xy> {
        let Self { low, high, pitch } = *self;
        let scale = (SIDE - 0.5) / (high[0] - low[0]).max(high[1] - low[1]);
        // A grid gets 2ⁿ cells to its pitch. Its points then follow in a pattern that repeats, and the processor learns
        // it. Pitches that are much alike get the same number.
        let least = pitch[0].min(pitch[1]);
        let scales = pitch.map(|pitch| match scale * if pitch < 2.0 * least { least } else { pitch } {
            cells if (1.0..SIDE).contains(&cells) => f64::from(1 << (cells as u32).ilog2()) / pitch,
            _ => scale,
        });
        (scale.is_finite() && scale > 0.0).then_some(scales)
    }
}

fn sort(numbers: &mut [u32], position: impl Fn(usize) -> Xy + Copy + Sync) {
    let span_of = |run: &[u32]| Span::of(run.iter().map(|&number| position(number as usize)));
    let is_short = numbers.len() < SHORT_FOR_THREE_PASSES;
    let span = if is_short {
        span_of(numbers)
    } else {
        numbers.par_chunks(RUN).map(span_of).reduce(|| Span::EMPTY, Span::union)
    };
    let Some(scales) = span.scales() else { return };
    // An item holds its number in the low half and its key in the high half.
    let keyed = |run: &[u32]| -> Vec<u64> {
        let item = |&number: &u32| {
            let at = position(number as usize);
            let [x, y] = [0, 1].map(|axis| ((at[axis] - span.low[axis]) * scales[axis] + 0.25) as i32 as usize);
            curve_index(x, y) << 32 | u64::from(number)
        };
        run.iter().map(item).collect()
    };
    if is_short {
        let mut items = keyed(numbers);
        items.sort_unstable();
        return settle(&items, numbers, position);
    }

    let by_top_byte = |run: &[u32]| {
        let mut items = vec![0; run.len()];
        let ends = spread(&keyed(run), &mut items, 48);
        (items, ends)
    };
    let runs: Vec<(Vec<u64>, [usize; 256])> = numbers.par_chunks(RUN).map(by_top_byte).collect();
    let pieces = |byte: usize| {
        runs.iter().map(move |(items, ends)| &items[byte.checked_sub(1).map_or(0, |before| ends[before])..ends[byte]])
    };
    let mut rest = numbers;
    let bucket = |byte| rest.split_off_mut(..pieces(byte).map(<[u64]>::len).sum()).expect("each is in one bucket");
    let buckets: Vec<&mut [u32]> = (0..256).map(bucket).collect();
    buckets.into_par_iter().enumerate().for_each(|(byte, numbers)| {
        let mut items = Vec::with_capacity(numbers.len());
        pieces(byte).for_each(|piece| items.extend_from_slice(piece));
        if items.len() < SHORT_FOR_TWO_PASSES {
            items.sort_unstable();
        } else {
            let mut spare = vec![0; items.len()];
            spread(&items, &mut spare, 32);
            spread(&spare, &mut items, 40);
        }
        settle(&items, numbers, position);
    });
}

/// Writes out the numbers of sorted items, and sorts those of each crowded cell again.
fn settle(items: &[u64], numbers: &mut [u32], position: impl Fn(usize) -> Xy + Copy + Sync) {
    numbers.iter_mut().zip(items).for_each(|(number, &item)| *number = item as u32);
    let mut start = 0;
    while start + CROWD < items.len() {
        let key = items[start] >> 32;
        if items[start + CROWD] >> 32 == key {
            let length = items[start..].iter().take_while(|&&item| item >> 32 == key).count();
            sort(&mut numbers[start..start + length], position);
            start += length;
        } else {
            start += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn steps_from_neighbour_to_neighbour_on_a_grid_of_any_pitch() {
        for pitch in [[0.1, 0.1], [30.0, 25.0], [0.5, 0.7]] {
            let order = super::order(1024, |i| [5e5 + (i % 32) as f64 * pitch[0], (i / 32) as f64 * pitch[1]]);
            assert!(order.windows(2).all(|w| [1, 32].contains(&w[0].abs_diff(w[1]))), "{pitch:?}");
        }
    }

    #[test]
    fn steps_from_neighbour_to_neighbour_beside_a_far_stray() {
        let position = |i: usize| if i == 4096 { [1e12, 1e12] } else { [(i % 64) as f64, (i / 64) as f64] };
        let order = super::order(4097, position);
        let positions: Vec<_> = order.iter().filter(|&&i| i < 4096).map(|&i| position(i as usize)).collect();
        assert_eq!(positions.len(), 4096);
        assert!(positions.windows(2).all(|w| (w[0][0] - w[1][0]).abs() + (w[0][1] - w[1][1]).abs() == 1.0));
    }
}
