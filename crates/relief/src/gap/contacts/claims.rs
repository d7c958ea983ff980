//! What lies in each cell of an endless grid, stored for the cells that are asked about.

use std::collections::HashMap;

/// Cells are stored in squares of two to this power, so that neighbours share a lookup.
const SHIFT: i32 = 2;
const SIDE: i32 = 1 << SHIFT;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Claim {
    Free,
    /// A member of the sets of regions.
    Member(u32),
    /// The last link of a chain of unconfirmed overlaps.
    Fringe(u32),
}

#[derive(Default)]
pub(crate) struct Claims {
    squares: HashMap<u64, usize>,
    /// The latest square of each colour of a chessboard with four, which hold all that a small outline touches.
    recent: [Option<(u64, usize)>; 4],
    pub slots: Vec<Claim>,
}

impl Claims {
    /// Where a cell's claim is in `slots`.
    #[inline]
    pub fn slot(&mut self, [column, row]: [i32; 2]) -> usize {
        let [x, y] = [column >> SHIFT, row >> SHIFT].map(|index| u64::from(index.cast_unsigned()));
        let key = y << 32 | x;
        let colour = ((y & 1) << 1 | x & 1) as usize;
        let start = match self.recent[colour] {
            Some((square, start)) if square == key => start,
            _ => self.open(key, colour),
        };
        start + (((row & (SIDE - 1)) << SHIFT) + (column & (SIDE - 1))) as usize
    }

    fn open(&mut self, key: u64, colour: usize) -> usize {
        let start = *self.squares.entry(key).or_insert_with(|| {
            self.slots.extend([Claim::Free; (SIDE * SIDE) as usize]);
            self.slots.len() - (SIDE * SIDE) as usize
        });
        self.recent[colour] = Some((key, start));
        start
    }
}
