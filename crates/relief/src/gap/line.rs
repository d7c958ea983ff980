//! The gap on single lines, from the triangles themselves.

use super::spans::{Crossing, Span, SpanRules};
use super::{MapFrame, Study};
use crate::geom::{Pose, Vec3};
use crate::query::PreparedMesh;
use crate::query::spans::cross;

/// A gap at one position and moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LineGap {
    pub gap: f64,
    /// On the fixed part, in the frame.
    pub at: Vec3,
    /// On the trajectory.
    pub parameter: f64,
}

/// Casts lines along a frame's direction, and keeps the spans of the last.
pub(crate) struct LineCaster<'a> {
    pub study: &'a Study,
    pub frame: MapFrame,
    pub rules: SpanRules,
    pub fixed: Vec<Span>,
    pub moving: Vec<Span>,
    crossings: Vec<Crossing>,
}

impl<'a> LineCaster<'a> {
    pub fn new(study: &'a Study, frame: MapFrame) -> Self {
        let rules = study.rules(study.tolerance);
        Self { study, frame, rules, fixed: Vec::new(), moving: Vec::new(), crossings: Vec::new() }
    }

    fn cross(&mut self, part: &PreparedMesh, back: Pose, at: Vec3) {
        // Off the round numbers on which edges lie: a line through an edge would cross twice.
        let nudge = Vec3::new(0.754_877_666, 0.569_840_291, 0.0) * (self.study.tolerance * 1e-3);
        let origin = back.apply(self.frame.world(at + nudge));
        let direction = back.rotation.apply(self.frame.axes()[2]);
        cross(&part.bvh, origin, direction, at.z, &mut self.crossings);
    }

    /// Finds the fixed part's spans on the line through `at`, which is in the frame.
    pub fn cast_fixed(&mut self, at: Vec3) {
        self.cross(&self.study.fixed, Pose::IDENTITY, at);
        self.rules.fixed_spans(&mut self.crossings, &mut self.fixed);
    }

    /// Finds the moving part's spans on that line, when it has this pose.
    pub fn cast_moving(&mut self, at: Vec3, pose: Pose) {
        self.cross(&self.study.moving, pose.inverse(), at);
        self.rules.moving_spans(&mut self.crossings, &mut self.moving);
    }

    /// The least gap on the line through `at`, at this parameter of the trajectory.
    pub fn least(&mut self, at: Vec3, parameter: f64) -> Option<LineGap> {
        self.cast_fixed(at);
        self.cast_moving(at, self.study.trajectory.pose(parameter));
        let spot = |span: &Span| {
            let (gap, _) = self.rules.least_gap(span, &self.moving)?;
            Some(LineGap { gap, at: Vec3::new(at.x, at.y, span.high), parameter })
        };
        self.fixed.iter().filter_map(spot).min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// Walks downhill from a spot, in ever smaller strides. This finds the least gap where it is no corner of two
    /// faces, as when a part is about as far through the other as it is from coming out.
    pub fn polish(&mut self, mut best: LineGap) -> LineGap {
        let mut stride = self.frame.cell();
        for _ in 0..48 {
            let around = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
            let step = |[x, y]: [i32; 2]| best.at + Vec3::new(f64::from(x), f64::from(y), 0.0) * stride;
            let lowest = around.map(step).into_iter().filter_map(|at| self.least(at, best.parameter));
            match lowest.min_by(|a, b| a.gap.total_cmp(&b.gap)) {
                Some(spot) if spot.gap < best.gap - 1e-3 * self.study.tolerance => {
                    best = spot;
                    stride *= 1.5;
                }
                _ if stride < 4.0 * self.study.tolerance => break,
                _ => stride /= 3.0,
            }
        }
        best
    }
}
