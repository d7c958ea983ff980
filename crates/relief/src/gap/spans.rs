//! What a line passes through in each body, and the gap between the two.

use crate::query::spans::rising_spans;
pub(crate) use crate::query::spans::{Crossing, Span};

/// How the crossings of a line become spans, and which spans pair.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpanRules {
    /// Whether the fixed and the moving part are closed. Where a closed part's crossings balance, an interval that the
    /// line has left more often than entered is outside. Otherwise a leaving without an entry is passed over, and an
    /// entry without a leaving starts an endless span.
    pub closed: [bool; 2],
    /// Whether they are terrains, whose endless spans pair with spans wholly inside them.
    pub terrain: [bool; 2],
    /// Heights this close count as equal: shells that touch are one, and spans that only touch from behind do not pair.
    pub tolerance: f64,
}

impl SpanRules {
    /// Replaces `spans` with those of the fixed part whose top lies on its surface, the highest first.
    #[inline]
    pub(crate) fn fixed_spans(&self, crossings: &mut [Crossing], spans: &mut Vec<Span>) {
        crossings
            .iter_mut()
            .for_each(|crossing| (crossing.height, crossing.leaves) = (-crossing.height, !crossing.leaves));
        rising_spans(crossings, self.closed[0], self.tolerance, spans);
        spans.iter_mut().for_each(|span| (span.low, span.high) = (-span.high, -span.low));
    }

    /// Replaces `spans` with those of the moving part whose bottom lies on its surface, the lowest first.
    #[inline]
    pub(crate) fn moving_spans(&self, crossings: &mut [Crossing], spans: &mut Vec<Span>) {
        rising_spans(crossings, self.closed[1], self.tolerance, spans);
    }

    /// The gap between two spans, if they pair.
    #[inline]
    pub(crate) fn gap(&self, fixed: &Span, moving: &Span) -> Option<f64> {
        let behind = moving.high <= fixed.low + self.tolerance && moving.low < fixed.high;
        let within_fixed = fixed.low == f64::NEG_INFINITY && moving.high < fixed.high && !self.terrain[0];
        let within_moving = moving.high == f64::INFINITY && moving.low < fixed.low && !self.terrain[1];
        (!behind && !within_fixed && !within_moving).then(|| (moving.low - fixed.high).max(fixed.low - moving.high))
    }

    /// The least gap of a fixed span, and the moving span that leaves it.
    #[inline]
    pub(crate) fn least_gap<'a>(&self, fixed: &Span, moving: &'a [Span]) -> Option<(f64, &'a Span)> {
        moving.iter().filter_map(|span| Some((self.gap(fixed, span)?, span))).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
