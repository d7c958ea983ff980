//! Hilbert sort: puts positions in an order in which each is near the one before.
//!
//! 1. Scale their bounding box to a grid, and look up each cell's index along the curve.
//! 2. Sort by that index, with a radix sort.
//! 3. Sort each crowded cell again, on a curve of its own.

use super::predicates::Xy;

/// Positions are best fetched in this order so many at a time, in a loop of their own, so that cache misses overlap.
pub(super) const GATHER: usize = 256;
/// The curve's cells along each axis, at one level of refinement.
const SIDE: f64 = 4096.0;
/// More positions than this in one cell are sorted again on a curve of their own, which copes with clusters and strays.
const CROWD: usize = 12;
/// Below these lengths a comparison sort beats three passes, and two passes, of the radix sort.
const SHORT_FOR_THREE_PASSES: usize = 256;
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
pub(super) fn order(count: usize, position: impl Fn(usize) -> Xy + Copy) -> Vec<u32> {
    let mut items: Vec<u64> = (0..count as u64).collect();
    sort(&mut items, &mut vec![0; count], position);
    items.iter().map(|&item| item as u32).collect()
}

/// An item holds its number in the low half and its key in the high half.
fn sort(items: &mut [u64], spare: &mut [u64], position: impl Fn(usize) -> Xy + Copy) {
    let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
    let mut pitch = low;
    let mut previous = low;
    for &item in &*items {
        let at = position(item as u32 as usize);
        for axis in 0..2 {
            let step = (at[axis] - previous[axis]).abs();
            let step = if step > 0.0 { step } else { f64::INFINITY };
            pitch[axis] = if step < pitch[axis] { step } else { pitch[axis] };
            previous[axis] = at[axis];
            low[axis] = if at[axis] < low[axis] { at[axis] } else { low[axis] };
            high[axis] = if at[axis] > high[axis] { at[axis] } else { high[axis] };
        }
    }
    let scale = (SIDE - 0.5) / (high[0] - low[0]).max(high[1] - low[1]);
    if !(scale.is_finite() && scale > 0.0) {
        return;
    }
    // A grid gets 2ⁿ cells to its pitch. Its points then follow in a pattern that repeats, and the processor learns it.
    // Pitches that are much alike get the same number.
    let least = pitch[0].min(pitch[1]);
    let scales = pitch.map(|pitch| match scale * if pitch < 2.0 * least { least } else { pitch } {
        cells if (1.0..SIDE).contains(&cells) => f64::from(1 << (cells as u32).ilog2()) / pitch,
        _ => scale,
    });
    let spare = &mut spare[..items.len()];
    for (keyed, &item) in spare.iter_mut().zip(&*items) {
        let at = position(item as u32 as usize);
        let [x, y] = [0, 1].map(|axis| ((at[axis] - low[axis]) * scales[axis] + 0.25) as i32 as usize);
        *keyed = curve_index(x, y) << 32 | u64::from(item as u32);
    }
    if items.len() < SHORT_FOR_THREE_PASSES {
        spare.sort_unstable();
        items.copy_from_slice(spare);
    } else {
        // The top byte first, so that the other two passes work within the cache.
        let mut start = 0;
        for end in spread(spare, items, 48) {
            let items = &mut items[start..end];
            let spare = &mut spare[start..end];
            if items.len() < SHORT_FOR_TWO_PASSES {
                items.sort_unstable();
            } else {
                spread(items, spare, 32);
                spread(spare, items, 40);
            }
            start = end;
        }
    }
    let mut start = 0;
    while start + CROWD < items.len() {
        let key = items[start] >> 32;
        if items[start + CROWD] >> 32 == key {
            let length = items[start..].iter().take_while(|&&item| item >> 32 == key).count();
            sort(&mut items[start..start + length], spare, position);
            start += length;
        } else {
            start += 1;
        }
    }
}

/// One stable pass of a radix sort, on the byte at `shift`. Returns where each byte's run ends.
fn spread(from: &[u64], to: &mut [u64], shift: u32) -> [usize; 256] {
    let digit = |item: u64| usize::from((item >> shift) as u8);
    let mut next = [0; 256];
    from.iter().for_each(|&item| next[digit(item)] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for &item in from {
        let next = &mut next[digit(item)];
        to[*next] = item;
        *next += 1;
    }
    next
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
