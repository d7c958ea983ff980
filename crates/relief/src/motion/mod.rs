//! Trajectories: the way that a rigid part takes through a [`Motion`](crate::geom::Motion), by screw interpolation or
//! on straight lines, with motion bounds.

mod clusters;
mod segment;
mod sweep;
#[cfg(test)]
mod tests;
mod trajectory;

pub use segment::Between;
pub(crate) use sweep::{Margin, Sweep};
pub use trajectory::{Carry, Trajectory, TrajectoryError};
pub(crate) use trajectory::{Interval, Steps};
