use crate::geom::{Pose, Vec3};

/// How far points may be from where they are taken to be.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Margin {
    pub length: f64,
    /// They are off only square to this unit vector, if there is one.
    pub axis: Option<Vec3>,
}

impl Margin {
    /// Taking this for an acceleration: how far a point gets from its chord during an interval.
    pub fn sagitta(self, [from, to]: [f64; 2]) -> Self {
        Self { length: self.length * (to - from).powi(2) / 8.0, ..self }
    }

    /// How far off they are along a vector, times its length.
    #[inline]
    pub fn along(&self, vector: Vec3) -> f64 {
        if self.length == 0.0 {
            return 0.0;
        }
        self.length * self.axis.map_or(vector, |axis| axis.cross(vector)).length()
    }
}

/// A bound on a motion: each point stays within the margin of the line between where two poses put it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub poses: [Pose; 2],
    pub margin: Margin,
}

impl Sweep {
    pub fn still(pose: Pose) -> Self {
        Self { poses: [pose; 2], margin: Margin::default() }
    }

    pub fn is_one_pose(&self) -> bool {
        self.poses[0] == self.poses[1]
    }

    pub fn shifted(self, shift: Vec3) -> Self {
        Self { poses: self.poses.map(|pose| Pose::new(pose.rotation, pose.translation + shift)), ..self }
    }
}
