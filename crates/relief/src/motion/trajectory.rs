//! The carried part's trajectory through a motion, with bounds on how far its points move.
//!
//! A trajectory's parameter is `k` at the motion's pose `k`, and fractions lie between. Its steps are the parameters
//! at which maps are drawn.

use crate::geom::{Aabb, Motion, Pose, Rotation, Vec3};

/// More steps than this would take hours to draw.
const MAX_STEPS: f64 = 1e7;
/// Farther than this, `f32` cannot square a distance with any digits to spare.
const MAX_TRAVEL: f64 = 1e9;

/// Which part a motion moves. Results are always given on the fixed part, in its own coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema),
    serde(rename_all = "lowercase")
)]
pub enum Carry {
    /// The part that is mapped, such as a lower crown under its own jaw's motion.
    Fixed,
    /// The other part.
    #[default]
    Moving,
}

/// Why a motion cannot be followed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TrajectoryError {
    /// The motion needs this many poses.
    #[error(
        "the motion needs {0:.3e} poses to move at most a cell between two, and the limit is 10 million; \
         check its unit, choose a larger `cell`, or give `poses_as_given`"
    )]
    TooManyPoses(f64),
    /// The motion takes the part too far to compute with.
    #[error("the motion takes the part more than 1e9 away; check its unit")]
    TooFar,
}

/// From one pose to the next, `pivot` goes in a straight line while the part turns evenly about it.
#[derive(Clone, Copy, Debug)]
struct Segment {
    pivot: Vec3,
    shift: Vec3,
    axis: Vec3,
    radians: f64,
    /// The farthest that a point of the part is from the axis.
    radius: f64,
    /// No point of the part goes farther.
    length: f64,
}

impl Segment {
    fn new(from: Pose, to: Pose, part: Aabb) -> Self {
        let turn = to.rotation * from.rotation.inverse();
        let axis = turn.axis().unwrap_or(Vec3::Z);
        let radians = turn.degrees().to_radians();
        let travel = |point: Vec3| to.apply(point) - from.apply(point);
        let longest = |length: &dyn Fn(Vec3) -> f64| part.corners().into_iter().map(length).fold(0.0, f64::max);
        // The origin is the pivot, unless it is so far off that it swings much more than the part does, as at survey
        // coordinates. A straight line for it would then throw the part aside, so the part screws about the fixed axis.
        let mut pivot = Vec3::ZERO;
        if travel(pivot).length() > 2.0 * longest(&|corner| travel(corner).length()) && radians > 0.0 {
            let chord = travel(part.center()) - axis * axis.dot(travel(part.center()));
            let to_axis = (chord + axis.cross(chord) / (radians / 2.0).tan()) / 2.0;
            pivot = part.center() + from.rotation.inverse().apply(to_axis);
        }
        let swing = |corner: Vec3| axis.cross(from.rotation.apply(corner - pivot));
        let shift = travel(pivot);
        let radius = longest(&|corner| swing(corner).length());
        let at_first = longest(&|corner| (shift + swing(corner) * radians).length());
        let length = (at_first + radians * radians * radius).min(shift.length() + radians * radius);
        Self { pivot, shift, axis, radians, radius, length }
    }
}

/// The parameters from the first to the second, both included.
pub(crate) type Interval = [f64; 2];

/// A motion, with the way from each of its poses to the next.
#[derive(Clone, Debug)]
pub struct Trajectory {
    motion: Motion,
    segments: Vec<Segment>,
    /// The length of the segments before each pose.
    lengths: Vec<f64>,
    /// The step of each pose.
    steps: Vec<u32>,
    /// Whether the parameters between poses count.
    pub(crate) continuous: bool,
    pub(crate) carry: Carry,
}

impl Trajectory {
    /// The trajectory of a part with these bounds. With a `pace`, it is continuous and no point goes farther in a step.
    pub fn new(motion: Motion, carry: Carry, part: Aabb, pace: Option<f64>) -> Result<Self, TrajectoryError> {
        if motion.poses().iter().any(|pose| pose.apply(part.center()).distance(part.center()) > MAX_TRAVEL) {
            return Err(TrajectoryError::TooFar);
        }
        let segments: Vec<_> = motion.poses().windows(2).map(|pair| Segment::new(pair[0], pair[1], part)).collect();
        let lengths = running_sum(segments.iter().map(|segment| segment.length));
        let still = Self { motion, segments, lengths, steps: Vec::new(), continuous: false, carry };
        still.paced(pace)
    }

    /// The trajectory that holds one pose.
    pub fn still(pose: Pose) -> Self {
        let motion = Motion::still(pose);
        Self {
            motion,
            segments: Vec::new(),
            lengths: vec![0.0],
            steps: vec![0],
            continuous: false,
            carry: Carry::Moving,
        }
    }

    /// The same way, in steps of another length.
    pub(crate) fn paced(self, pace: Option<f64>) -> Result<Self, TrajectoryError> {
        let count = |segment: &Segment| pace.map_or(1.0, |pace| (segment.length / pace - 1e-9).ceil().max(1.0));
        let steps = running_sum(self.segments.iter().map(count));
        match steps[self.segments.len()] {
            total if total < MAX_STEPS => {
                let continuous = pace.is_some() && !self.segments.is_empty();
                Ok(Self { steps: steps.into_iter().map(|step| step as u32).collect(), continuous, ..self })
            }
            total => Err(TrajectoryError::TooManyPoses(total)),
        }
    }

    pub(crate) fn whole(&self) -> Interval {
        [0.0, self.segments.len() as f64]
    }

    pub(crate) fn is_still(&self) -> bool {
        self.segments.is_empty()
    }

    /// The parameters of the motion's own poses.
    pub(crate) fn keys(&self) -> impl Iterator<Item = f64> + use<> {
        (0..=self.segments.len()).map(|key| key as f64)
    }

    pub(crate) fn step_count(&self) -> u32 {
        self.steps[self.segments.len()] + 1
    }

    /// At most `count` steps' parameters, evenly spread.
    pub(crate) fn spread(&self, count: u32) -> Vec<f64> {
        let last = u64::from(self.step_count() - 1);
        let count = u64::from(count.min(self.step_count()));
        (0..count).map(|k| self.parameter((k * last / (count - 1).max(1)) as u32)).collect()
    }

    /// The parameter of a step.
    pub(crate) fn parameter(&self, step: u32) -> f64 {
        let key = self.steps.partition_point(|&first| first <= step) - 1;
        let share = |&next: &u32| f64::from(step - self.steps[key]) / f64::from(next - self.steps[key]);
        key as f64 + self.steps.get(key + 1).map_or(0.0, share)
    }

    /// The share of the motion's time for which a step stands.
    pub(crate) fn weight(&self, step: u32) -> f64 {
        let last = self.step_count() - 1;
        let time = |step| self.time(self.parameter(step));
        let duration = self.duration();
        if duration > 0.0 {
            (time(last.min(step + 1)) - time(step.saturating_sub(1))) / (2.0 * duration)
        } else {
            1.0 / f64::from(last + 1)
        }
    }

    /// The time from its first pose to its last.
    pub fn duration(&self) -> f64 {
        self.time(self.whole()[1]) - self.time(0.0)
    }

    pub(crate) fn time(&self, parameter: f64) -> f64 {
        between(self.motion.times(), parameter)
    }

    /// The parameter at a time, or the nearest end.
    pub(crate) fn parameter_at(&self, time: f64) -> f64 {
        let times = self.motion.times();
        let key = times.partition_point(|&earlier| earlier <= time).saturating_sub(1);
        let share = |&next: &f64| ((time - times[key]) / (next - times[key])).max(0.0);
        let parameter = key as f64 + times.get(key + 1).filter(|&&next| next > times[key]).map_or(0.0, share);
        if self.continuous { parameter } else { parameter.round() }
    }

    /// No point of the part goes farther than this from one parameter to the other.
    pub(crate) fn travel(&self, [from, to]: Interval) -> f64 {
        between(&self.lengths, to) - between(&self.lengths, from)
    }

    /// The pose of the carried part.
    pub(crate) fn carried(&self, parameter: f64) -> Pose {
        let from = self.motion.poses()[parameter as usize];
        let share = parameter.fract();
        let Some(segment) = self.segments.get(parameter as usize).filter(|_| share > 0.0) else { return from };
        let rotation = Rotation::about(segment.axis, (segment.radians * share).to_degrees()) * from.rotation;
        Pose::new(rotation, from.apply(segment.pivot) + segment.shift * share - rotation.apply(segment.pivot))
    }

    /// The pose of the moving part as the fixed one sees it.
    pub(crate) fn pose(&self, parameter: f64) -> Pose {
        match self.carry {
            Carry::Moving => self.carried(parameter),
            Carry::Fixed => self.carried(parameter).inverse(),
        }
    }

    /// A parameter in the middle, and the motion bound: how far the part can be from there within the interval.
    pub(crate) fn middle(&self, [from, to]: Interval) -> (f64, f64) {
        let middle = if self.continuous { (from + to) / 2.0 } else { ((from + to) / 2.0).floor() };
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

    /// If the interval lies within one segment: the axis of its turn, and how far a point of the part can stray from the
    /// chord between its ends, which it does square to that axis.
    pub(crate) fn sagitta(&self, [from, to]: Interval) -> Option<(Vec3, f64)> {
        if from == to {
            return Some((Vec3::Z, 0.0));
        }
        let segment = self.segments.get(from as usize).filter(|_| self.continuous && to <= from.floor() + 1.0)?;
        Some((segment.axis, segment.radius * (segment.radians * (to - from)).powi(2) / 8.0))
    }
}

fn running_sum(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, value| {
        *sum += value;
        Some(*sum)
    };
    std::iter::once(0.0).chain(values.scan(0.0, add)).collect()
}

fn between(values: &[f64], parameter: f64) -> f64 {
    let from = values[parameter as usize];
    values.get(parameter as usize + 1).map_or(from, |to| from + (to - from) * parameter.fract())
}
