//! Conversions to and from glam's types, in both precisions.

use super::{Matrix, Pose, Rotation, Vec3};

macro_rules! conversions {
    ($number:ty, [$($vector:ty),*], $quaternion:ty, $affine:ty, $matrix:ty) => {
        $(
            impl From<$vector> for Vec3 {
                fn from(v: $vector) -> Self {
                    v.to_array().map(f64::from).into()
                }
            }

            impl From<Vec3> for $vector {
                fn from(v: Vec3) -> Self {
                    Self::from_array(v.to_array().map(|value| value as $number))
                }
            }
        )*

        /// One that is zero or not finite gives no turn.
        impl From<$quaternion> for Rotation {
            fn from(quaternion: $quaternion) -> Self {
                Self::from_quaternion(quaternion.to_array().map(f64::from)).unwrap_or_default()
            }
        }

        impl From<Rotation> for $quaternion {
            fn from(rotation: Rotation) -> Self {
                Self::from_array(rotation.quaternion().map(|value| value as $number))
            }
        }

        impl From<Pose> for $affine {
            fn from(pose: Pose) -> Self {
                Self::from_rotation_translation(pose.rotation.into(), pose.translation.into())
            }
        }

        impl TryFrom<$affine> for Pose {
            type Error = NotRigid;

            fn try_from(affine: $affine) -> Result<Self, NotRigid> {
                let [x, y, z, shift] = affine.to_cols_array_2d().map(|column| Vec3::from(column.map(f64::from)));
                rigid([x, y, z], shift).ok_or(NotRigid)
            }
        }

        impl From<$matrix> for Matrix {
            fn from(matrix: $matrix) -> Self {
                Self::from_columns(matrix.to_cols_array_2d().map(|column| column.map(f64::from)))
            }
        }

        impl From<Matrix> for $matrix {
            fn from(matrix: Matrix) -> Self {
                Self::from_cols_array_2d(&matrix.columns().map(|column| column.map(|value| value as $number)))
            }
        }
    };
}
conversions!(f32, [glam::Vec3, glam::Vec3A], glam::Quat, glam::Affine3A, glam::Mat4);
conversions!(f64, [glam::DVec3], glam::DQuat, glam::DAffine3, glam::DMat4);

/// Why a transform makes no [`Pose`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the transform scales, shears or mirrors, which a pose cannot")]
pub struct NotRigid;

/// The pose that takes the axes to these, if they are those of a turn.
fn rigid(axes: [Vec3; 3], shift: Vec3) -> Option<Pose> {
    /// Far above what rounding to `f32` does to a chain of turns, and below any scale that is meant.
    const ROUNDING: f64 = 1e-4;
    let rotation = Rotation::from_rows(axes)?.inverse();
    let turned = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| rotation.apply(axis));
    (0..3).all(|axis| turned[axis].distance(axes[axis]) < ROUNDING).then_some(Pose::new(rotation, shift))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::{DepthRange, Frustum};

    #[test]
    fn a_pose_survives_the_trip_and_a_scale_is_refused() {
        let pose = Pose::new(Rotation::from_angles(10.0, 20.0, 30.0), Vec3::new(1.0, 2.0, 3.0));
        let affine = glam::Affine3A::from(pose);
        let point = Vec3::new(4.0, -5.0, 6.0);
        assert!(Vec3::from(affine.transform_point3(point.into())).distance(pose.apply(point)) < 1e-5);
        assert!(Pose::try_from(affine).unwrap().apply(point).distance(pose.apply(point)) < 1e-5);
        assert_eq!(Pose::try_from(affine * glam::Affine3A::from_scale(glam::Vec3::splat(2.0))), Err(NotRigid));
    }

    #[test]
    fn a_glam_matrix_gives_the_frustum_that_glam_means() {
        // From (0, 0, 5) along −z, 90° wide, from 1 to infinity.
        let columns = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, -1.0, -1.0], [0.0, 0.0, -1.0, 0.0]];
        let matrix = glam::Mat4::from_cols_array_2d(&columns) * glam::Mat4::from_translation(glam::Vec3::Z * -5.0);
        let frustum = Frustum::from_matrix(&matrix.into(), DepthRange::ZeroToOne);
        let points = [[4.9, 0.0, 0.0], [0.0, -90.0, -95.0], [5.1, 0.0, 0.0], [0.0, 0.0, 4.5]];
        assert_eq!(points.map(|point| frustum.contains(point.into())), [true, true, false, false]);
        assert_eq!(glam::Mat4::from(Matrix::from(matrix)), matrix);
    }
}
