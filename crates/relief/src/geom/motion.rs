use super::turns::{Turn, written_turns};
use super::{Pose, Rotation, Vec3};

/// Poses in time order, and which way round the part turns from each to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    times: Vec<f64>,
    poses: Vec<Pose>,
    /// The turn after each pose. Those beyond its end are the shortest.
    turns: Vec<Turn>,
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
    /// A hinge's axis is zero or not finite.
    #[error("`axis` must be a finite vector that is not zero")]
    NoAxis,
}

impl Motion {
    /// A motion through these times and poses, turning the shorter way round between them. Times may repeat but not fall.
    pub fn new(timed_poses: impl IntoIterator<Item = (f64, Pose)>) -> Result<Self, MotionError> {
        let (times, poses): (Vec<f64>, Vec<Pose>) = timed_poses.into_iter().unzip();
        if let Some(i) = (0..times.len()).find(|&i| !times[i].is_finite() || !poses[i].translation.is_finite()) {
            return Err(MotionError::NotFinite(i));
        }
        if let Some(i) = (1..times.len()).find(|&i| times[i] < times[i - 1]) {
            return Err(MotionError::OutOfOrder(i));
        }
        if times.is_empty() { Err(MotionError::Empty) } else { Ok(Self { times, poses, turns: Vec::new() }) }
    }

    /// A motion through these times, shifts and degrees about the fixed x, y and z axes.
    ///
    /// Angles are followed as written, so 0 to 720 turns twice. Only a step across ±180 or 0/360 among small steps is
    /// taken for a wrap in a recording, and goes the short way.
    pub fn from_angles(rows: &[(f64, Vec3, [f64; 3])]) -> Result<Self, MotionError> {
        if let Some(row) = rows.iter().position(|row| !Vec3::from(row.2).is_finite()) {
            return Err(MotionError::NotFinite(row));
        }
        let posed = |&(time, shift, [x, y, z]): &(f64, Vec3, [f64; 3])| {
            (time, Pose::new(Rotation::from_angles(x, y, z), shift))
        };
        let motion = Self::new(rows.iter().map(posed))?;
        let angles: Vec<Vec3> = rows.iter().map(|row| row.2.into()).collect();
        Ok(Self { turns: written_turns(&angles, &motion.poses), ..motion })
    }

    /// A right-handed turn about the line through `point` along `axis`, from the first of `degrees` to the second, in
    /// the time from 0 to 1. The part advances `pitch` along the axis for each turn, and at 0° it is where it lies.
    pub fn hinge(point: Vec3, axis: Vec3, degrees: [f64; 2], pitch: f64) -> Result<Self, MotionError> {
        let axis = axis.normalized().ok_or(MotionError::NoAxis)?;
        let pose = |degrees: f64| {
            Pose::shift(axis * (pitch * degrees / 360.0)) * Pose::turn_about(point, Rotation::about(axis, degrees))
        };
        let turn = Turn::About { axis, degrees: degrees[1] - degrees[0], hinge: Some(point) };
        Ok(Self { turns: vec![turn], ..Self::new([(0.0, pose(degrees[0])), (1.0, pose(degrees[1]))])? })
    }

    /// A straight move by `shift`, in the time from 0 to 1.
    pub fn slide(shift: Vec3) -> Result<Self, MotionError> {
        Self::new([(0.0, Pose::IDENTITY), (1.0, Pose::shift(shift))])
    }

    /// The same motion, while the whole of it drifts evenly by `shift` from its start to its end.
    pub fn sliding(mut self, shift: Vec3) -> Result<Self, MotionError> {
        if !shift.is_finite() {
            return Err(MotionError::NotFinite(self.poses.len() - 1));
        }
        let start = self.times[0];
        let duration = (self.times[self.times.len() - 1] - start).max(f64::MIN_POSITIVE);
        for (pose, time) in self.poses.iter_mut().zip(&self.times) {
            pose.translation += shift * ((time - start) / duration);
        }
        Ok(self)
    }

    /// The turn from the pose with this index to the next.
    pub(crate) fn turn(&self, index: usize) -> Turn {
        self.turns.get(index).copied().unwrap_or(Turn::Shortest)
    }

    /// The motion that holds `pose` at time 0.
    pub fn still(pose: Pose) -> Self {
        Self { times: vec![0.0], poses: vec![pose], turns: Vec::new() }
    }

    /// The time of each pose; never empty.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The poses; never empty.
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// The pose at `time`, with the origin or the hinge on a straight line between two poses. Before the start it is the first, and after the end the last.
    pub fn at(&self, time: f64) -> Pose {
        match self.times.partition_point(|&t| t <= time) {
            0 => self.poses[0],
            next if next == self.times.len() => self.poses[next - 1],
            next => {
                let share = (time - self.times[next - 1]) / (self.times[next] - self.times[next - 1]);
                self.turn(next - 1).pose([self.poses[next - 1], self.poses[next]], share)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_interpolates_inside_and_holds_outside() {
        let motion = Motion::new([(1.0, Pose::IDENTITY), (3.0, Pose::shift(Vec3::X * 4.0))]).unwrap();
        assert_eq!([0.0, 1.5, 9.0].map(|t| motion.at(t).translation.x), [0.0, 1.0, 4.0]);
    }

    /// How far about z the motion through these angles has turned in the middle of each step, from 0 to 360.
    fn halfway(angles: &[f64]) -> Vec<f64> {
        let rows: Vec<_> = (0..).zip(angles).map(|(row, &z)| (f64::from(row), Vec3::ZERO, [0.0, 0.0, z])).collect();
        let motion = Motion::from_angles(&rows).unwrap();
        let turned = |row: usize| motion.at(row as f64 - 0.5).apply(Vec3::X);
        (1..angles.len()).map(turned).map(|x| x.y.atan2(x.x).to_degrees().round().rem_euclid(360.0)).collect()
    }

    #[test]
    fn long_turns_are_followed_as_written() {
        assert_eq!(halfway(&[0.0, 270.0, 0.0]), [135.0, 135.0]);
        assert_eq!(halfway(&[350.0, 10.0]), [180.0]);
        assert_eq!(halfway(&[0.0, -180.0]), [270.0]);
        assert_eq!(halfway(&[0.0, 0.0, 360.0, 360.0, 0.0]), [0.0, 180.0, 0.0, 180.0]);
        assert_eq!(halfway(&[0.0, 40.0, 360.0]), [20.0, 200.0]);
        assert_eq!(halfway(&[0.0, 2.0, 4.0, 6.0, 368.0]), [1.0, 3.0, 5.0, 187.0]);
    }

    #[test]
    fn a_wrap_among_small_steps_is_no_turn() {
        assert_eq!(halfway(&[176.0, 178.0, -180.0, -178.0]), [177.0, 179.0, 181.0]);
        assert_eq!(halfway(&[30.0, 10.0, 350.0]), [20.0, 0.0]);
        assert_eq!(halfway(&[1.0, 359.0, 1.0, 359.0, 1.0]), [0.0; 4]);
        assert_eq!(halfway(&[0.0, 90.0, 180.0, -90.0]), [45.0, 135.0, 225.0]);
    }

    #[test]
    fn a_hinge_keeps_its_line_and_advances_by_its_pitch() {
        let point = Vec3::new(5.0, -2.0, 1.0);
        let thread = Motion::hinge(point, Vec3::Z * 3.0, [0.0, 720.0], 10.0).unwrap();
        assert!(thread.at(0.625).apply(point + Vec3::X).distance(point + Vec3::new(0.0, 1.0, 12.5)) < 1e-12);
    }

    #[test]
    fn time_may_not_run_backward() {
        assert_eq!(Motion::new([(1.0, Pose::IDENTITY), (0.0, Pose::IDENTITY)]), Err(MotionError::OutOfOrder(1)));
    }
}
