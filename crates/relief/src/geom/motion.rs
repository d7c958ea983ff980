use super::Pose;

/// Poses in time order, with [`Pose::interpolate`] between them.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    times: Vec<f64>,
    poses: Vec<Pose>,
}

/// Why a list of timed poses is no [`Motion`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MotionError {
    /// There are no poses.
    #[error("the motion has no poses")]
    Empty,
    /// The pose with this index has a time or a shift that is infinite or NaN.
    #[error("pose {0} is not finite")]
    NotFinite(usize),
    /// The pose with this index is earlier than the one before it.
    #[error("pose {0} is earlier than the one before it")]
    OutOfOrder(usize),
}

impl Motion {
    /// A motion through these times and poses. Times may repeat but not fall.
    pub fn new(timed_poses: impl IntoIterator<Item = (f64, Pose)>) -> Result<Self, MotionError> {
        let (times, poses): (Vec<f64>, Vec<Pose>) = timed_poses.into_iter().unzip();
        if let Some(i) = (0..times.len()).find(|&i| !times[i].is_finite() || !poses[i].translation.is_finite()) {
            return Err(MotionError::NotFinite(i));
        }
        if let Some(i) = (1..times.len()).find(|&i| times[i] < times[i - 1]) {
            return Err(MotionError::OutOfOrder(i));
        }
        if times.is_empty() { Err(MotionError::Empty) } else { Ok(Self { times, poses }) }
    }

    /// The motion that holds `pose` at time 0.
    pub fn still(pose: Pose) -> Self {
        Self { times: vec![0.0], poses: vec![pose] }
    }

    /// The time of each pose; never empty.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The poses; never empty.
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// The pose at `time`. Before the start it is the first, and after the end the last.
    pub fn at(&self, time: f64) -> Pose {
        match self.times.partition_point(|&t| t <= time) {
            0 => self.poses[0],
            next if next == self.times.len() => self.poses[next - 1],
            next => {
                let share = (time - self.times[next - 1]) / (self.times[next] - self.times[next - 1]);
                self.poses[next - 1].interpolate(self.poses[next], share)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::Vec3;

    #[test]
    fn it_interpolates_inside_and_holds_outside() {
        let motion = Motion::new([(1.0, Pose::IDENTITY), (3.0, Pose::shift(Vec3::X * 4.0))]).unwrap();
        assert_eq!([0.0, 1.5, 9.0].map(|t| motion.at(t).translation.x), [0.0, 1.0, 4.0]);
    }

    #[test]
    fn time_may_not_run_backward() {
        assert_eq!(Motion::new([(1.0, Pose::IDENTITY), (0.0, Pose::IDENTITY)]), Err(MotionError::OutOfOrder(1)));
    }
}
