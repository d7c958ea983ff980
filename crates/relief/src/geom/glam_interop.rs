use super::{Pose, Rotation, Vec3};

impl From<glam::DVec3> for Vec3 {
    fn from(v: glam::DVec3) -> Self {
        v.to_array().into()
    }
}

impl From<glam::Vec3> for Vec3 {
    fn from(v: glam::Vec3) -> Self {
        v.as_dvec3().into()
    }
}

impl From<Vec3> for glam::DVec3 {
    fn from(v: Vec3) -> Self {
        Self::from_array(v.to_array())
    }
}

impl From<Rotation> for glam::DQuat {
    fn from(rotation: Rotation) -> Self {
        Self::from_array(rotation.quaternion())
    }
}

impl From<Pose> for glam::DAffine3 {
    fn from(pose: Pose) -> Self {
        Self::from_rotation_translation(pose.rotation.into(), pose.translation.into())
    }
}
