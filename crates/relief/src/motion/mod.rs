//! Trajectories: the way that a rigid part takes through a [`Motion`](crate::geom::Motion), with motion bounds.

mod trajectory;

pub(crate) use trajectory::Interval;
pub use trajectory::{Carry, Trajectory, TrajectoryError};
