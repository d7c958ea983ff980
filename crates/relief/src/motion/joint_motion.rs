//! The values of a mechanism's joints through time.

use std::f64::consts::{PI, TAU};

use super::mechanism::{JointKind, Mechanism};
use crate::geom::{Motion, Turn, Vec3};

/// No joint's value is larger. Beyond it, an angle has lost the digits that place a link.
const LARGEST: f64 = 1e9;
/// Limits that leave out fewer radians of a whole turn, such as ±3.14, only stand for one.
const LEAST_STOP: f64 = 0.1;

/// Why rows of values make no [`JointMotion`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum JointMotionError {
    /// There is no row, or a column has another length than the times or names no free joint.
    #[error("a motion needs at least one row, with a value for each free joint that it names")]
    Shape,
    /// The row with this index has a value that is not finite, or is beyond 10⁹.
    #[error("row {0} has a value that is not finite, or is beyond 1e9")]
    NotFinite(usize),
    /// The row with this index is earlier than the one before it.
    #[error("row {0} is earlier than the one before it")]
    OutOfOrder(usize),
}

/// Rows of joint values in time order. Between two rows every joint moves evenly.
#[derive(Clone, Debug, PartialEq)]
pub struct JointMotion {
    times: Vec<f64>,
    /// For each joint its value in each row, or one for all rows.
    columns: Vec<Vec<f64>>,
}

impl JointMotion {
    /// The motion in which these free joints, by index, take these values. The other free ones stay at zero.
    ///
    /// Angles are followed as written, but for a step across ±π or 0/2π among small steps, as in [`Motion::from_angles`].
    /// A joint that keeps to its limits never goes round behind them.
    pub fn new(
        mechanism: &Mechanism,
        times: Vec<f64>,
        columns: impl IntoIterator<Item = (usize, Vec<f64>)>,
    ) -> Result<Self, JointMotionError> {
        if times.is_empty() {
            return Err(JointMotionError::Shape);
        } else if let Some(row) = times.iter().position(|time| !time.is_finite()) {
            return Err(JointMotionError::NotFinite(row));
        } else if let Some(row) = (1..times.len()).find(|&row| times[row] < times[row - 1]) {
            return Err(JointMotionError::OutOfOrder(row));
        }
        let mut all = vec![vec![0.0]; mechanism.joints().len()];
        for (index, mut values) in columns {
            let joint = mechanism.joints().get(index).filter(|joint| joint.mimic.is_none());
            let joint = joint.filter(|_| values.len() == times.len()).ok_or(JointMotionError::Shape)?;
            if let Some(row) = values.iter().position(|value| !(-LARGEST..=LARGEST).contains(value)) {
                return Err(JointMotionError::NotFinite(row));
            }
            let is_stopped = |[lower, upper]: [f64; 2]| {
                upper - lower < TAU - LEAST_STOP && values.iter().all(|value| (lower..=upper).contains(value))
            };
            if joint.kind == JointKind::Revolute && !joint.limits.is_some_and(is_stopped) {
                unwrap(&mut values);
            }
            if values.iter().all(|&value| value == values[0]) {
                values.truncate(1);
            }
            all[index] = values;
        }
        Ok(Self { times, columns: all })
    }

    /// The motion that holds every free joint at zero.
    pub fn rest(mechanism: &Mechanism) -> Self {
        Self { times: vec![0.0], columns: vec![vec![0.0]; mechanism.joints().len()] }
    }

    /// The motion of one row, with a value for each joint.
    pub(crate) fn holding(time: f64, values: &[f64]) -> Self {
        Self { times: vec![time], columns: values.iter().map(|&value| vec![value]).collect() }
    }

    /// The time of each row; never empty.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// Whether any joint moves.
    pub fn is_moving(&self) -> bool {
        self.columns.iter().any(|column| column.len() > 1)
    }

    /// Each joint's value at a time, or at the nearest end, as [`Mechanism::poses`] takes them.
    pub fn values_at(&self, time: f64) -> Vec<f64> {
        let row = self.times.partition_point(|&earlier| earlier <= time).saturating_sub(1);
        let share = |&next: &f64| ((time - self.times[row]) / (next - self.times[row])).max(0.0);
        self.values_in(row as f64 + self.times.get(row + 1).map_or(0.0, share))
    }

    /// The same in a row, which may be a fraction.
    pub(crate) fn values_in(&self, row: f64) -> Vec<f64> {
        self.columns.iter().map(|column| interpolate(column, row.min((column.len() - 1) as f64))).collect()
    }

    pub(crate) fn time_of(&self, row: f64) -> f64 {
        interpolate(&self.times, row)
    }

    /// A free joint's value in each row, or one for all rows if it stays.
    pub(crate) fn column(&self, joint: usize) -> &[f64] {
        &self.columns[joint]
    }

    /// Whether it has the joints of this mechanism.
    pub(crate) fn fits(&self, mechanism: &Mechanism) -> bool {
        self.columns.len() == mechanism.joints().len()
    }
}

/// The value at an index that may be a fraction.
pub(super) fn interpolate(values: &[f64], index: f64) -> f64 {
    let from = values[index as usize];
    values.get(index as usize + 1).map_or(from, |to| from + (to - from) * index.fract())
}

/// Takes out the whole turns by which a recorder folded its angles into their range.
fn unwrap(angles: &mut [f64]) {
    if angles.windows(2).all(|pair| (pair[1] - pair[0]).abs() < PI) {
        return;
    }
    let rows: Vec<_> = angles.iter().map(|angle| (0.0, Vec3::ZERO, [0.0, 0.0, angle.to_degrees()])).collect();
    let Ok(written) = Motion::from_angles(&rows) else { return };
    let mut turns = 0.0;
    for step in 0..angles.len() - 1 {
        if written.turn(step) == Turn::Shortest {
            turns -= ((rows[step + 1].2[2] - rows[step].2[2]) / 360.0).round();
        }
        angles[step + 1] += turns * TAU;
    }
}
