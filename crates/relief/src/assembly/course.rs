//! The course of a pair: the poses that one part takes on the other, and when.
//!
//! Where one free joint drives the pair, as it does every pair that shares a joint, the pose is a function of that joint's
//! value. One sweep from its least value to its greatest then stands for all rows, however often they go to and fro.

use super::parts::{AssemblyError, AssemblyPart};
use crate::motion::{Chain, JointMotion, Mechanism, Trajectory};

pub(super) struct Course<'a> {
    /// Its times are the motion's rows, or else the values of the one driver.
    pub trajectory: Trajectory,
    /// The parameter at which the motion starts. The first to be reached on either side are the nearest to it.
    pub start: f64,
    /// That driver's value in each row.
    driver: Option<&'a [f64]>,
}

impl<'a> Course<'a> {
    /// The course of the second part on the first.
    pub fn new(
        mechanism: &Mechanism,
        motion: &'a JointMotion,
        [fixed, moving]: [&AssemblyPart; 2],
    ) -> Result<Self, AssemblyError> {
        let chain = Chain::new(mechanism, motion, [fixed.mount(), moving.mount()]);
        let bounds = moving.mesh.bvh.bounds();
        if let Some(pose) = chain.fixed_pose() {
            return Ok(Self { trajectory: Trajectory::still(pose), start: 0.0, driver: None });
        }
        let [joint] = chain.drivers[..] else {
            return Ok(Self { trajectory: Trajectory::through_rows(chain, motion, bounds)?, start: 0.0, driver: None });
        };
        let column = motion.column(joint);
        let period = chain.period().unwrap_or(f64::INFINITY);
        let [mut least, mut greatest] = [column[0]; 2];
        for &value in column {
            least = least.min(value.max(greatest - period));
            greatest = greatest.max(value.min(least + period));
        }
        let mut values = vec![least, column[0], greatest];
        values.dedup();
        let trajectory = Trajectory::jointed(chain, &values, &[&values], bounds)?;
        Ok(Self { start: trajectory.parameter_at(column[0]), trajectory, driver: Some(column) })
    }

    /// The row, with its fraction, in which the motion first gets to a parameter.
    pub fn row(&self, parameter: f64) -> f64 {
        let label = self.trajectory.time(parameter);
        let Some(column) = self.driver else { return label };
        // Rounding may take the label a little past the values that there are.
        let value = label.clamp(self.trajectory.time(0.0), self.trajectory.time(self.trajectory.whole()[1]));
        let is_reached = |&other: &f64| if value < column[0] { other <= value } else { other >= value };
        match column.iter().position(is_reached) {
            Some(row @ 1..) => row as f64 - (column[row] - value) / (column[row] - column[row - 1]),
            _ => 0.0,
        }
    }
}
