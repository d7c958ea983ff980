//! Trajectories: the way that a rigid part takes through a [`Motion`](crate::geom::Motion), by screw interpolation or
//! on straight lines, or that a [`Mechanism`]'s joints take it, with motion bounds.

mod chain;
mod clusters;
mod joint_motion;
mod jointed;
mod mechanism;
mod segment;
mod sweep;
#[cfg(test)]
mod tests;
mod trajectory;

pub(crate) use chain::{Chain, Mount};
pub use joint_motion::{JointMotion, JointMotionError};
pub use mechanism::{Joint, JointKind, Link, Mechanism, MechanismError, Mimic};
pub use segment::Between;
pub(crate) use sweep::{Margin, Sweep};
pub use trajectory::{Carry, Trajectory, TrajectoryError};
pub(crate) use trajectory::{Interval, Steps};
