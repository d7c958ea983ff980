//! A hierarchical depth buffer (Hi-Z): the highest that anything in a rectangle of a page matters, in one look-up.

use crate::raster::Footprint;

/// A page's side in cells. Its buffers fit the second-level cache at this size.
pub(super) const SIDE: usize = 256;
/// Cells are taken two by two.
const ACROSS: usize = SIDE / 2;
/// The sides of the windows, in those pairs. Each is at most twice the one before.
const WINDOWS: [usize; 12] = [1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64, ACROSS];

/// For each size of window, the greatest height in the window that starts at each pair of cells.
#[derive(Clone, Debug)]
pub(crate) struct HiZ {
    windows: Vec<f32>,
    /// Where the least window of more than this many pairs starts in `windows`.
    start_for: [u32; ACROSS],
}

impl HiZ {
    pub fn new(height: impl Fn(usize, usize) -> f32) -> Self {
        let mut windows = Vec::with_capacity(WINDOWS.len() * ACROSS * ACROSS);
        for (x, y) in (0..ACROSS).flat_map(|y| (0..ACROSS).map(move |x| (2 * x, 2 * y))) {
            windows.push(height(x, y).max(height(x + 1, y)).max(height(x, y + 1)).max(height(x + 1, y + 1)));
        }
        let higher = |a: f32, b: f32| if a > b { a } else { b };
        for pair in WINDOWS.windows(2) {
            let shift = pair[1] - pair[0];
            let start = windows.len();
            windows.extend_from_within(start - ACROSS * ACROSS..);
            let wider = &mut windows[start..];
            (0..(ACROSS - shift) * ACROSS).for_each(|i| wider[i] = higher(wider[i], wider[i + shift * ACROSS]));
            for row in wider.chunks_exact_mut(ACROSS) {
                (0..ACROSS - shift).for_each(|i| row[i] = higher(row[i], row[i + shift]));
            }
        }
        let start_for =
            std::array::from_fn(|more| (WINDOWS.partition_point(|&side| side <= more) * ACROSS * ACROSS) as u32);
        Self { windows, start_for }
    }

    /// No less than the greatest height under a footprint.
    #[inline(always)]
    pub fn over(&self, footprint: &Footprint) -> f32 {
        let [left, right] = footprint.columns;
        let [top, bottom] = footprint.rows;
        let more = (right / 2 - left / 2).max(bottom / 2 - top / 2) as usize;
        self.windows[(self.start_for[more % ACROSS] + top / 2 * ACROSS as u32 + left / 2) as usize]
    }
}
