//! The carried part's trajectory through a motion.
//!
//! A trajectory's parameter is `k` at the motion's pose `k`, and fractions lie between. Its steps are the parameters
//! at which maps are drawn.

mod bounds;

use super::chain::Chain;
use super::clusters::Clusters;
use super::joint_motion::{JointMotion, interpolate};
use super::jointed::JointedPath;
use super::segment::{Between, Segment, Unknown};
use crate::geom::{Aabb, Motion, Pose, Turn};

/// More steps than this would take hours to draw.
const MAX_STEPS: f64 = 1e7;
/// Farther than this, `f32` cannot square a distance with any digits to spare.
const MAX_TRAVEL: f64 = 1e9;
/// Where several angles change at once in a long turn, poses are put this many degrees apart. Between them the part is
/// off by about a hundred-thousandth of its size.
const PIECE_DEGREES: f64 = 0.5;
/// Sorting more steps than this takes longer than it saves.
const MAX_CLUSTERED: u32 = 200_000;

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
    /// The poses from this time to the next are half a turn apart.
    #[error("after t = {0} the part makes half a turn, which could go either way round; add a pose within that turn")]
    HalfTurn(f64),
    /// The poses from this time to the next fix no screw.
    #[error(
        "after t = {0} the part makes a whole turn, or a long one about several axes, and also shifts aside, which no \
         hinge or thread does; add poses within that turn, or give `between=straight` to move its origin on a line"
    )]
    NoScrew(f64),
}

/// The steps from the first to the second, both included.
pub(crate) type Steps = [u32; 2];

/// The parameters from the first to the second, both included.
pub(crate) type Interval = [f64; 2];

/// A motion, with the way from each of its poses to the next.
#[derive(Clone, Debug)]
pub struct Trajectory {
    times: Vec<f64>,
    poses: Vec<Pose>,
    segments: Vec<Segment>,
    /// In their place, the joints that carry the part.
    jointed: Option<JointedPath>,
    /// The length of the segments before each pose.
    lengths: Vec<f64>,
    /// The step of each pose.
    steps: Vec<u32>,
    /// The bounds of the carried part.
    part: Aabb,
    /// If the poses are [`clustered`](Self::clustered), the motion bound of each run by its middle.
    spreads: Vec<f64>,
    /// Whether the parameters between poses count.
    pub(crate) continuous: bool,
    pub(crate) carry: Carry,
}

impl Trajectory {
    /// The trajectory of a part with these bounds. With a `pace`, it is continuous and no point goes farther in a step.
    pub fn new(
        motion: &Motion,
        between: Between,
        carry: Carry,
        part: Aabb,
        pace: Option<f64>,
    ) -> Result<Self, TrajectoryError> {
        if motion.poses().iter().any(|pose| pose.apply(part.center()).distance(part.center()) > MAX_TRAVEL) {
            return Err(TrajectoryError::TooFar);
        }
        let mut trajectory = Self { times: vec![motion.times()[0]], part, carry, ..Self::still(motion.poses()[0]) };
        for (index, (times, poses)) in motion.times().windows(2).zip(motion.poses().windows(2)).enumerate() {
            let turn = motion.turn(index);
            let mut add = |time: f64, pose: Pose, turn: Turn| {
                let ends = [trajectory.poses[trajectory.segments.len()], pose];
                let segment =
                    Segment::new(ends, turn, between, part, pace.is_some()).map_err(|unknown| match unknown {
                        Unknown::Direction => TrajectoryError::HalfTurn(times[0]),
                        Unknown::Axis => TrajectoryError::NoScrew(times[0]),
                    })?;
                trajectory.segments.push(segment);
                trajectory.times.push(time);
                trajectory.poses.push(pose);
                match trajectory.poses.len() as f64 {
                    count if count < MAX_STEPS => Ok(()),
                    _ => Err(TrajectoryError::TooManyPoses(MAX_STEPS.max(motion.poses().len() as f64))),
                }
            };
            let (Turn::Angles([first, last]), Some(_)) = (turn, pace) else {
                add(times[1], poses[1], turn)?;
                continue;
            };
            if between == Between::Screw && poses[0].translation != poses[1].translation {
                return Err(TrajectoryError::NoScrew(times[0]));
            }
            let count = (first.distance(last) / PIECE_DEGREES).ceil();
            if count >= MAX_STEPS {
                return Err(TrajectoryError::TooManyPoses(count));
            }
            for share in (1..=count as u32).map(|piece| f64::from(piece) / count) {
                add(times[0] + (times[1] - times[0]) * share, turn.pose([poses[0], poses[1]], share), Turn::Shortest)?;
            }
        }
        trajectory.lengths = running_sum(trajectory.segments.iter().map(|segment| segment.length));
        trajectory.paced(pace)
    }

    /// The trajectory that holds one pose.
    pub fn still(pose: Pose) -> Self {
        Self {
            times: vec![0.0],
            poses: vec![pose],
            segments: Vec::new(),
            jointed: None,
            lengths: vec![0.0],
            steps: vec![0],
            part: Aabb::EMPTY,
            spreads: Vec::new(),
            continuous: false,
            carry: Carry::Moving,
        }
    }

    /// The trajectory of a part with these bounds at the end of a chain, whose drivers each take a column of values.
    pub(crate) fn jointed(
        chain: Chain,
        times: &[f64],
        columns: &[&[f64]],
        part: Aabb,
    ) -> Result<Self, TrajectoryError> {
        let mut path = JointedPath::new(chain, times, columns, part).map_err(TrajectoryError::TooManyPoses)?;
        let poses: Vec<Pose> = (0..path.times.len()).map(|row| path.pose(row as f64)).collect();
        if poses.iter().any(|pose| pose.apply(part.center()).distance(poses[0].apply(part.center())) > MAX_TRAVEL) {
            return Err(TrajectoryError::TooFar);
        }
        Ok(Self {
            times: path.times.clone(),
            lengths: running_sum(std::mem::take(&mut path.lengths).into_iter()),
            steps: (0..poses.len() as u32).collect(),
            continuous: poses.len() > 1,
            poses,
            part,
            jointed: Some(path),
            ..Self::still(Pose::IDENTITY)
        })
    }

    /// The same through all of a motion. Its times are the numbers of the motion's rows.
    pub(crate) fn through_rows(chain: Chain, motion: &JointMotion, part: Aabb) -> Result<Self, TrajectoryError> {
        let rows: Vec<f64> = (0..motion.times().len()).map(|row| row as f64).collect();
        let columns: Vec<&[f64]> = chain.drivers.iter().map(|&joint| motion.column(joint)).collect();
        Self::jointed(chain, &rows, &columns, part)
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

    /// The poses of its steps with nothing between them, those that are alike side by side, and the step of each.
    /// Only the runs that halving the whole gives have a motion bound, and times mean nothing.
    pub(crate) fn clustered(&self) -> Option<(Self, Vec<u32>)> {
        let count = Some(self.step_count()).filter(|count| (2..=MAX_CLUSTERED).contains(count))?;
        let Clusters { poses, spreads } =
            Clusters::new((0..count).map(|step| self.carried(self.parameter(step))), self.part);
        let (poses, order) = poses.into_iter().unzip();
        Some((Self { poses, spreads, carry: self.carry, ..Self::still(Pose::IDENTITY) }, order))
    }

    pub(crate) fn whole(&self) -> Interval {
        [0.0, (self.poses.len() - 1) as f64]
    }

    pub(crate) fn is_still(&self) -> bool {
        self.poses.len() == 1
    }

    /// The parameters of the motion's own poses.
    pub(crate) fn keys(&self) -> impl Iterator<Item = f64> + use<> {
        (0..self.times.len()).map(|key| key as f64)
    }

    pub(crate) fn step_count(&self) -> u32 {
        if self.continuous { self.steps[self.steps.len() - 1] + 1 } else { self.poses.len() as u32 }
    }

    /// At most `count` steps' parameters, evenly spread.
    pub(crate) fn spread(&self, count: u32) -> Vec<f64> {
        let last = u64::from(self.step_count() - 1);
        let count = u64::from(count.min(self.step_count()));
        (0..count).map(|k| self.parameter((k * last / (count - 1).max(1)) as u32)).collect()
    }

    /// The parameter of a step.
    pub(crate) fn parameter(&self, step: u32) -> f64 {
        if !self.continuous {
            return step.into();
        }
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
        interpolate(&self.times, parameter)
    }

    /// The parameter at a time, or the nearest end.
    pub(crate) fn parameter_at(&self, time: f64) -> f64 {
        let times = &self.times;
        let key = times.partition_point(|&earlier| earlier <= time).saturating_sub(1);
        let share = |&next: &f64| ((time - times[key]) / (next - times[key])).max(0.0);
        let parameter = key as f64 + times.get(key + 1).filter(|&&next| next > times[key]).map_or(0.0, share);
        if self.continuous { parameter } else { parameter.round() }
    }

    /// The pose of the carried part.
    pub(crate) fn carried(&self, parameter: f64) -> Pose {
        let from = self.poses[parameter as usize];
        let share = parameter.fract();
        if let Some(path) = self.jointed.as_ref().filter(|_| share > 0.0) {
            return path.pose(parameter);
        }
        let Some(segment) = self.segments.get(parameter as usize).filter(|_| share > 0.0) else { return from };
        segment.pose(from, share)
    }

    /// The pose of the moving part as the fixed one sees it.
    pub(crate) fn pose(&self, parameter: f64) -> Pose {
        match self.carry {
            Carry::Moving => self.carried(parameter),
            Carry::Fixed => self.carried(parameter).inverse(),
        }
    }

    /// The pose of the moving part as the fixed one sees it, or else the reverse.
    pub(crate) fn relative(&self, parameter: f64, of_moving: bool) -> Pose {
        if self.carries(of_moving) { self.carried(parameter) } else { self.carried(parameter).inverse() }
    }

    fn carries(&self, moving: bool) -> bool {
        moving == (self.carry == Carry::Moving)
    }

    /// How far its screws take the part from where [`Between::Straight`] would have it.
    pub fn detour(&self) -> f64 {
        self.segments.iter().filter(|_| self.continuous).map(Segment::detour).fold(0.0, f64::max)
    }
}

fn running_sum(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, value| {
        *sum += value;
        Some(*sum)
    };
    std::iter::once(0.0).chain(values.scan(0.0, add)).collect()
}
