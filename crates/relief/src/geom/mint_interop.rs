//! Conversions to and from mint's types, through which any version of glam, nalgebra or cgmath is reached.

use super::{Matrix, Rotation, Vec3};

macro_rules! conversions {
    ($number:ty) => {
        conversions!(@vector $number, mint::Vector3<$number>);
        conversions!(@vector $number, mint::Point3<$number>);
        conversions!(@matrix $number, mint::RowMatrix4<$number>, from_rows, rows);
        conversions!(@matrix $number, mint::ColumnMatrix4<$number>, from_columns, columns);

        /// One that is zero or not finite gives no turn.
        impl From<mint::Quaternion<$number>> for Rotation {
            fn from(quaternion: mint::Quaternion<$number>) -> Self {
                Self::from_quaternion(<[$number; 4]>::from(quaternion).map(f64::from)).unwrap_or_default()
            }
        }

        impl From<Rotation> for mint::Quaternion<$number> {
            fn from(rotation: Rotation) -> Self {
                rotation.quaternion().map(|value| value as $number).into()
            }
        }
    };
    (@vector $number:ty, $theirs:ty) => {
        impl From<$theirs> for Vec3 {
            fn from(v: $theirs) -> Self {
                <[$number; 3]>::from(v).map(f64::from).into()
            }
        }

        impl From<Vec3> for $theirs {
            fn from(v: Vec3) -> Self {
                v.to_array().map(|value| value as $number).into()
            }
        }
    };
    (@matrix $number:ty, $theirs:ty, $from_lines:ident, $lines:ident) => {
        impl From<$theirs> for Matrix {
            fn from(matrix: $theirs) -> Self {
                Self::$from_lines(<[[$number; 4]; 4]>::from(matrix).map(|line| line.map(f64::from)))
            }
        }

        impl From<Matrix> for $theirs {
            fn from(matrix: Matrix) -> Self {
                matrix.$lines().map(|line| line.map(|value| value as $number)).into()
            }
        }
    };
}
conversions!(f32);
conversions!(f64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_columns_and_the_scalar_part_keep_their_places() {
        let matrix = Matrix::from_rows(std::array::from_fn(|row| std::array::from_fn(|k| (4 * row + k) as f64)));
        let rows = mint::RowMatrix4::<f32>::from(matrix);
        let columns = mint::ColumnMatrix4::<f32>::from(matrix);
        assert_eq!([rows.x.w, columns.w.x], [3.0; 2]);
        assert_eq!([Matrix::from(rows), Matrix::from(columns)], [matrix; 2]);
        assert_eq!(mint::Quaternion::<f64>::from(Rotation::IDENTITY).s, 1.0);
    }
}
