//! The heights that programs write where they have none, and that files often do not declare.

const MARKS: [f64; 5] = [-9999.0, -99999.0, -999999.0, -32767.0, -32768.0];
/// Such a height is real if the others come this near to it, as a share of its size.
const NEAR: f64 = 0.1;

#[inline]
pub(crate) fn is_mark(height: f64) -> bool {
    height <= MARKS[0] && MARKS.contains(&height)
}

/// Whether a mark cannot be a height among others of which this is the lowest.
pub(crate) fn is_far(mark: f64, lowest: f64) -> bool {
    lowest > mark * (1.0 - NEAR)
}
