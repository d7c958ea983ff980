//! What a line passes through in each body, and the gap between the two.

/// Where a line meets a face. Heights grow from the fixed part toward the moving one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub height: f64,
    /// Whether the face looks toward greater heights, so that a rising line leaves the body here.
    pub leaves: bool,
    pub face: u32,
}

/// An interval of a line inside a body. The end toward the other part lies on `face`; the other may be endless.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub low: f64,
    pub high: f64,
    pub face: u32,
}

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
        self.rising_spans(crossings, self.closed[0], spans);
        spans.iter_mut().for_each(|span| (span.low, span.high) = (-span.high, -span.low));
    }

    /// Replaces `spans` with those of the moving part whose bottom lies on its surface, the lowest first.
    #[inline]
    pub(crate) fn moving_spans(&self, crossings: &mut [Crossing], spans: &mut Vec<Span>) {
        self.rising_spans(crossings, self.closed[1], spans);
    }

    #[inline]
    fn rising_spans(&self, crossings: &mut [Crossing], closed: bool, spans: &mut Vec<Span>) {
        // Entries go first, so that rounding neither parts touching shells nor turns a grazing line inside out.
        let order = |crossing: &Crossing| crossing.height + if crossing.leaves { self.tolerance } else { 0.0 };
        crossings.sort_unstable_by(|a, b| order(a).total_cmp(&order(b)).then(a.face.cmp(&b.face)));
        let balanced = closed && 2 * crossings.iter().filter(|crossing| crossing.leaves).count() == crossings.len();
        spans.clear();
        let mut depth = 0;
        for &Crossing { height, leaves, face } in &*crossings {
            match (leaves, depth, spans.last_mut()) {
                (false, 0, _) => spans.push(Span { low: height, high: f64::INFINITY, face }),
                (true, 0, _) if !balanced => continue,
                (true, 1, Some(span)) => span.high = height.max(span.low),
                _ => {}
            }
            depth += if leaves { -1 } else { 1 };
        }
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
