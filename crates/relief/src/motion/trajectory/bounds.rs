//! Motion bounds: how far the points of a part can move within an interval of its trajectory, and how far they can bend
//! from their chords. Branch and bound over time halves an interval until those decide.

use super::{Interval, Steps, Trajectory};
use crate::geom::Sphere;
use crate::motion::chain::Rates;
use crate::motion::joint_motion::interpolate;
use crate::motion::segment::Segment;
use crate::motion::sweep::{Margin, Sweep};

impl Trajectory {
    /// No point of the part goes farther than this from one parameter to the other.
    pub(crate) fn travel(&self, [from, to]: Interval) -> f64 {
        interpolate(&self.lengths, to) - interpolate(&self.lengths, from)
    }

    /// A parameter in the middle, and the motion bound: how far the part can be from there within the interval.
    pub(crate) fn middle(&self, [from, to]: Interval) -> (f64, f64) {
        let middle = if self.continuous { (from + to) / 2.0 } else { ((from + to) / 2.0).floor() };
        if from == to || !self.spreads.is_empty() {
            return (middle, if from == to { 0.0 } else { self.spreads[middle as usize] });
        }
        (middle, self.travel([from, middle]).max(self.travel([middle, to])))
    }

    /// Two intervals that cover one which is more than a parameter. They part at one of the motion's poses if they can.
    pub(crate) fn halves(&self, [from, to]: Interval) -> [Interval; 2] {
        let middle = (from + to) / 2.0;
        if !self.continuous {
            return [[from, middle.floor()], [middle.floor() + 1.0, to]];
        }
        let cut = Some(middle.round()).filter(|&key| from < key && key < to).unwrap_or(middle);
        [[from, cut], [cut, to]]
    }

    /// The middle one of some steps, its parameter, and the motion bound within them.
    pub(crate) fn middle_step(&self, [first, last]: Steps) -> (u32, f64, f64) {
        let step = first.midpoint(last);
        let parameter = self.parameter(step);
        if first == last || !self.continuous {
            return (step, parameter, self.middle([first.into(), last.into()]).1);
        }
        let before = self.travel([self.parameter(first), parameter]);
        (step, parameter, before.max(self.travel([parameter, self.parameter(last)])))
    }

    /// The segment that holds all of an interval.
    fn segment_of(&self, [from, to]: Interval) -> Option<&Segment> {
        self.segments.get(from as usize).filter(|_| self.continuous && to <= from.floor() + 1.0)
    }

    /// If the interval lies within one segment: how far a point of the part can get from the chord between its ends.
    pub(crate) fn sagitta(&self, interval: Interval) -> Option<Margin> {
        if interval[0] == interval[1] {
            return Some(Margin::default());
        }
        let of_screw = |segment: &Segment| Margin { length: segment.swing * segment.radians, axis: Some(segment.axis) };
        let bend = self.jointed.as_ref().map_or(self.segment_of(interval).map(of_screw), |path| path.bend(interval));
        Some(bend?.sagitta(interval))
    }

    fn rates(&self, segment: &Segment, [from, to]: Interval, of_moving: bool, points: Sphere) -> [f64; 2] {
        let position =
            if self.carries(of_moving) { self.carried(from.midpoint(to)).apply(points.center) } else { points.center };
        segment.rates(self.poses[from as usize], [from, to].map(|end| end - from.floor()), position, points.radius)
    }

    fn jointed_rates(&self, interval: Interval, of_moving: bool, points: Sphere) -> Option<Rates> {
        self.jointed.as_ref().filter(|_| interval[0] < interval[1])?.rates(interval, self.carries(of_moving), points)
    }

    /// As [`middle`](Self::middle), but for the points of one part within a sphere, which may be far slower than its
    /// fastest: their distances from the other part change by no more.
    pub(crate) fn middle_for(&self, interval: Interval, of_moving: bool, points: Sphere) -> (f64, f64) {
        let (middle, motion_bound) = self.middle(interval);
        if let Some(rates) = self.jointed_rates(interval, of_moving, points).filter(|_| motion_bound > 0.0) {
            return (middle, motion_bound.min(rates.speed * (interval[1] - interval[0]) / 2.0));
        }
        let segment = self.segment_of(interval).filter(|segment| segment.radians > 0.0 && motion_bound > 0.0);
        let own = |segment| self.rates(segment, interval, of_moving, points)[0] * (interval[1] - interval[0]) / 2.0;
        (middle, segment.map_or(motion_bound, own).min(motion_bound))
    }

    /// How the points of one part within a sphere move during an interval, as the other part sees them.
    pub(crate) fn sweep(&self, interval: Interval, of_moving: bool, points: Sphere) -> Sweep {
        let (middle, motion_bound) = self.middle(interval);
        if let Some(rates) = self.jointed_rates(interval, of_moving, points).filter(|_| motion_bound > 0.0) {
            let poses = interval.map(|end| self.relative(end, of_moving));
            return Sweep { poses, margin: rates.bend.sagitta(interval) };
        }
        let Some(segment) = self.segment_of(interval).filter(|_| motion_bound > 0.0) else {
            let margin = Margin { length: motion_bound, axis: None };
            return Sweep { margin, ..Sweep::still(self.relative(middle, of_moving)) };
        };
        let back = self.poses[interval[0] as usize].rotation.inverse();
        let axis = if self.carries(of_moving) { segment.axis } else { back.apply(segment.axis) };
        let [_, acceleration] = self.rates(segment, interval, of_moving, points);
        Sweep {
            poses: interval.map(|end| self.relative(end, of_moving)),
            margin: Margin { length: acceleration, axis: Some(axis) }.sagitta(interval),
        }
    }
}
