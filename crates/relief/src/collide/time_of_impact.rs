//! Time of impact of a moving capsule, by conservative advancement.
//!
//! 1. Ask the narrow phase for the gap and its normal.
//! 2. Move on by the gap over the speed of approach along that normal.
//! 3. Repeat until the gap is closed, or cannot close before the motion ends.
//!
//! The gap to a convex volume is a convex function of the share of the motion. So these steps, which are Newton's,
//! never pass the first touch.

use super::narrow_phase::CapsuleContact;
use crate::geom::Vec3;

/// A graze converges slowest, and still gains two bits of the gap an iteration.
const MOST_ITERATIONS: usize = 48;

/// Moves a capsule along `motion` from the share and contact in `start` until its gap is between `level` and
/// `level + tolerance`. `None` if the gap stays above `level` up to the share `limit`.
#[inline]
pub(super) fn time_of_impact(
    contact_at: impl Fn(f64) -> CapsuleContact,
    motion: Vec3,
    start: (f64, CapsuleContact),
    [level, tolerance]: [f64; 2],
    limit: f64,
) -> Option<(f64, CapsuleContact)> {
    let (mut share, mut contact) = start;
    for _ in 0..MOST_ITERATIONS {
        if contact.gap <= level + tolerance {
            break;
        }
        let approach = -contact.normal.dot(motion);
        if contact.gap - level >= approach * (limit - share) {
            return None;
        }
        share += (contact.gap - level) / approach;
        contact = contact_at(share);
    }
    Some((share, contact))
}
