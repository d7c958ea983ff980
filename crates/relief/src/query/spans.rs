//! The intervals of a line that lie inside a mesh, by counting its crossings.

use crate::geom::Vec3;
use crate::index::Bvh;

/// Where a line meets a face. Heights grow along the line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub height: f64,
    /// Whether the face looks toward greater heights, so that a rising line leaves the body here.
    pub leaves: bool,
    pub face: u32,
}

/// An interval of a line inside a body. One end lies on `face`; the other may be endless.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub low: f64,
    pub high: f64,
    pub face: u32,
}

/// Replaces `crossings` with those of the line through `origin` along a unit vector. `origin` has this height.
pub(crate) fn cross(bvh: &Bvh, origin: Vec3, direction: Vec3, height: f64, crossings: &mut Vec<Crossing>) {
    crossings.clear();
    bvh.crossings(origin, direction, f64::NEG_INFINITY..=f64::INFINITY, |face, along| {
        let leaves = bvh.mesh().triangle(face as usize).area_normal().dot(direction) > 0.0;
        crossings.push(Crossing { height: height + along, leaves, face });
    });
}

/// Replaces `spans` with those whose bottom lies on a face, the lowest first. Shells that overlap, or are at most
/// `tolerance` apart, make one span.
#[inline]
pub(crate) fn rising_spans(crossings: &mut [Crossing], closed: bool, tolerance: f64, spans: &mut Vec<Span>) {
    // Entries go first, so that rounding neither parts touching shells nor turns a grazing line inside out.
    let order = |crossing: &Crossing| crossing.height + if crossing.leaves { tolerance } else { 0.0 };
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
