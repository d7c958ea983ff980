//! Radix sorting of items that hold a key in their high half and a number in their low half.

/// The bit at which an item's key starts.
pub(crate) const KEY_SHIFT: u32 = 32;
/// Below this length a comparison sort beats three passes.
pub(crate) const SHORT_FOR_THREE_PASSES: usize = 256;

/// One stable pass, on the byte at `shift`. Returns where each byte's run ends.
pub(crate) fn spread(from: &[u64], to: &mut [u64], shift: u32) -> [usize; 256] {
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
