//! The order of a BVH's faces, by median splits across the longest side.
//!
//! 1. Large runs are cut by selection, and their halves go to different threads.
//! 2. A run that fits the cache is sorted once along each axis (Wald and Havran's presorting, 2006). A cut is then the
//!    middle of one list, and the other two follow it by a stable partition that does not branch.

/// The longest run that is presorted.
const PRESORTED: usize = 1 << 14;
/// Presorting tells this many places along the run's longest side apart.
const PLACES: f32 = 65535.0;
/// A part that is fewer places long is crowded, as beside a far stray, and is arranged again on its own scale.
const CROWDED: u16 = 16;

/// A centroid and its number.
type Item = ([f32; 3], u32);

/// Orders items so that each aligned run of `batch` times a power of two is compact.
pub(crate) fn arrange(items: &mut [Item], batch: usize) {
    if items.len() <= batch {
        return;
    }
    let mut low = [f32::INFINITY; 3];
    let mut high = [f32::NEG_INFINITY; 3];
    for (centroid, _) in items.iter() {
        for axis in 0..3 {
            low[axis] = if centroid[axis] < low[axis] { centroid[axis] } else { low[axis] };
            high[axis] = if centroid[axis] > high[axis] { centroid[axis] } else { high[axis] };
        }
    }
    let sizes = [0, 1, 2].map(|axis| high[axis] - low[axis]);
    let axis = longest(sizes);
    let scale = PLACES / sizes[axis];
    if items.len() <= PRESORTED && scale.is_finite() && scale > 0.0 {
        return arrange_presorted(items, batch, low, scale);
    }
    let cut = cut(items.len(), batch);
    // Offsets from the least are not negative, so their bits order as they do.
    items.select_nth_unstable_by_key(cut, |(centroid, _)| (centroid[axis] - low[axis]).to_bits());
    let (left, right) = items.split_at_mut(cut);
    rayon::join(|| arrange(left, batch), || arrange(right, batch));
}

#[inline(always)]
fn longest<T: PartialOrd>(sizes: [T; 3]) -> usize {
    let first = usize::from(sizes[1] > sizes[0]);
    std::hint::select_unpredictable(sizes[2] > sizes[first], 2, first)
}

/// How many of `count` items go into the first part.
#[inline(always)]
fn cut(count: usize, batch: usize) -> usize {
    count.div_ceil(batch).next_power_of_two() / 2 * batch
}

/// An item's ranks along the three axes, and its index in the run.
type Ranks = [u16; 4];

struct Presorted {
    /// The items of each part, in their order along each axis.
    lists: [Vec<Ranks>; 3],
    /// The place of each rank along each axis.
    places: [Vec<u16>; 3],
    spare: Vec<Ranks>,
    crowded: Vec<[usize; 2]>,
    batch: usize,
}

fn arrange_presorted(items: &mut [Item], batch: usize, low: [f32; 3], scale: f32) {
    let count = items.len();
    let mut ranks: Vec<Ranks> = (0..count as u16).map(|index| [0, 0, 0, index]).collect();
    let sorted = [0, 1, 2].map(|axis| {
        let key = |(item, index): (&Item, u16)| [((item.0[axis] - low[axis]) * scale) as u16, index];
        let sorted = radix_sorted(items.iter().zip(0..count as u16).map(key).collect());
        sorted.iter().zip(0..count as u16).for_each(|(&[_, index], rank)| ranks[usize::from(index)][axis] = rank);
        sorted
    });
    let mut presorted = Presorted {
        lists: sorted.each_ref().map(|sorted| sorted.iter().map(|&[_, index]| ranks[usize::from(index)]).collect()),
        places: sorted.map(|sorted| sorted.into_iter().map(|[place, _]| place).collect()),
        spare: ranks,
        crowded: Vec::new(),
        batch,
    };
    presorted.split(0, count);
    let arranged: Vec<Item> = presorted.lists[0].iter().map(|ranks| items[usize::from(ranks[3])]).collect();
    items.copy_from_slice(&arranged);
    for [start, end] in presorted.crowded {
        arrange(&mut items[start..end], batch);
    }
}

/// Sorts pairs by their first number, stably.
fn radix_sorted(mut pairs: Vec<[u16; 2]>) -> Vec<[u16; 2]> {
    let mut next = [[0u16; 256]; 2];
    for pair in &pairs {
        let [low, high] = pair[0].to_le_bytes();
        next[0][usize::from(low)] += 1;
        next[1][usize::from(high)] += 1;
    }
    let mut spare = pairs.clone();
    for (byte, mut next) in next.into_iter().enumerate() {
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &pair in &pairs {
            let next = &mut next[usize::from((pair[0] >> (8 * byte)) as u8)];
            spare[usize::from(*next)] = pair;
            *next += 1;
        }
        std::mem::swap(&mut pairs, &mut spare);
    }
    pairs
}

impl Presorted {
    /// Arranges a part of more than a batch, and leaves its order in the first list.
    fn split(&mut self, start: usize, end: usize) {
        let place = |axis: usize, nth: usize| self.places[axis][usize::from(self.lists[axis][nth][axis])];
        let sizes = [0, 1, 2].map(|axis| place(axis, end - 1) - place(axis, start));
        let axis = longest(sizes);
        if sizes[axis] < CROWDED {
            return self.crowded.push([start, end]);
        }
        let middle = start + cut(end - start, self.batch);
        let median = self.lists[axis][middle][axis];
        let is_last_cut = middle - start <= self.batch;
        let others = [(axis + 1) % 3, (axis + 2) % 3];
        for &list in if is_last_cut { &[0][..] } else { &others } {
            partition(&mut self.lists[list][start..end], &mut self.spare, axis, median);
        }
        for [start, end] in [[start, middle], [middle, end]] {
            if end - start > self.batch {
                self.split(start, end);
            }
        }
    }
}

/// Moves those that rank below `median` along an axis to the front, and keeps the order on both sides.
#[inline(always)]
fn partition(list: &mut [Ranks], spare: &mut [Ranks], axis: usize, median: u16) {
    let spare = &mut spare[..list.len()];
    let mut below = 0;
    for nth in 0..list.len() {
        let is_below = list[nth][axis % 4] < median;
        let ranks = list[nth];
        list[below] = ranks;
        spare[nth - below] = ranks;
        below += usize::from(is_below);
    }
    let above = &mut list[below..];
    above.copy_from_slice(&spare[..above.len()]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// Whether each cut has all of one part on one side of the other, to within `slack`, along some axis.
    fn is_separated(items: &[Item], batch: usize) -> bool {
        if items.len() <= batch {
            return true;
        }
        let (left, right) = items.split_at(cut(items.len(), batch));
        let ends = |items: &[Item], axis: usize| {
            let values = || items.iter().map(|item| item.0[axis]);
            [values().fold(f32::INFINITY, f32::min), values().fold(f32::NEG_INFINITY, f32::max)]
        };
        let size = (0..3).map(|axis| ends(items, axis)).map(|[low, high]| high - low).fold(0.0, f32::max);
        let slack = size / f32::from(CROWDED - 1);
        (0..3).any(|axis| ends(left, axis)[1] <= ends(right, axis)[0] + slack)
            && is_separated(left, batch)
            && is_separated(right, batch)
    }

    #[test]
    fn every_cut_separates_also_among_copies_and_beside_a_far_stray() {
        let mut random = Random::new(1);
        for (count, batch) in [(9, 8), (100, 1), (777, 16), (40_000, 8)] {
            let point = |_| random.point(0.0, 1.0).to_array().map(|value| value as f32);
            let mut items: Vec<Item> = (0..count).map(point).zip(0..).collect();
            items[0].0[1] = -1e6;
            (1..count / 9).for_each(|copy| items[copy].0 = [0.5; 3]);
            let given = items.clone();
            arrange(&mut items, batch);
            assert!(is_separated(&items, batch), "{count}");
            items.sort_by_key(|item| item.1);
            assert_eq!(items, given);
        }
    }
}
