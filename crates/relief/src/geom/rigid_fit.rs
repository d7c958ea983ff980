//! The least-squares rigid fit of one set of points to another (absolute orientation, or the Kabsch problem), by
//! Horn's method with unit quaternions (1987). Unlike a plain SVD it never gives a mirror image.
//!
//! 1. Move both sets to their centroids.
//! 2. Sum the products of their coordinates into a symmetric 4 × 4 matrix.
//! 3. Its eigenvector of the largest eigenvalue, found by Jacobi rotations, is the quaternion.
//! 4. The shift takes the turned centroid to the other.

use super::{Pose, Rotation, Vec3, eigen};

/// Eigenvalues that differ by less than this share are equal: points this near a line leave the turn about it free.
const EQUAL_EIGENVALUES: f64 = 1e-12;

/// The pose that takes the first point of each pair nearest to the second, by the sum of their squared distances.
///
/// `None` if no single pose is best, as with fewer than three pairs or points on one line, or if a point is not finite.
///
/// ```
/// use relief::geom::{Vec3, rigid_fit};
///
/// let pose = rigid_fit(&[[Vec3::ZERO, Vec3::Z], [Vec3::X, Vec3::Y + Vec3::Z], [Vec3::Y, Vec3::Z - Vec3::X]]).unwrap();
/// assert!((pose.rotation.degrees() - 90.0).abs() < 1e-9);
/// ```
pub fn rigid_fit(pairs: &[[Vec3; 2]]) -> Option<Pose> {
    let centroid = |side: usize| pairs.iter().map(|pair| pair[side]).sum::<Vec3>() / pairs.len() as f64;
    let [from, to] = [0, 1].map(centroid);
    // `x.y` is the sum of the first points' x times the second points' y, and so on.
    let products = |axis: usize| pairs.iter().map(|&[a, b]| (b - to) * (a - from)[axis]).sum::<Vec3>();
    let [x, y, z] = [0, 1, 2].map(products);
    let (values, vectors) = eigen([
        [x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
        [x.y + y.x, y.y - x.x - z.z, y.z + z.y, z.x - x.z],
        [z.x + x.z, y.z + z.y, z.z - x.x - y.y, x.y - y.x],
        [y.z - z.y, z.x - x.z, x.y - y.x, x.x + y.y + z.z],
    ]);
    let mut order = [0, 1, 2, 3];
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    let is_single = values[order[0]] - values[order[1]] > EQUAL_EIGENVALUES * values[order[0]];
    let rotation = Rotation::from_quaternion(vectors[order[0]]).filter(|_| is_single)?;
    Some(Pose::new(rotation, to - rotation.apply(from)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn it_finds_the_pose_and_with_noise_none_nearby_is_better() {
        let mut random = Random::new(1);
        for round in 0..300 {
            let degrees = if round % 10 == 0 { 180.0 } else { random.between(0.0, 180.0) };
            let pose = Pose::new(Rotation::about(random.direction(), degrees), random.point(-1e6, 1e6));
            let noise = [0.0, 0.3][round % 2];
            let points: Vec<Vec3> = (0..3 + round % 7).map(|_| random.point(-9.0, 9.0)).collect();
            let pairs: Vec<[Vec3; 2]> =
                points.iter().map(|&a| [a, pose.apply(a) + random.direction() * noise]).collect();
            let error = |pose: Pose| pairs.iter().map(|&[a, b]| (pose.apply(a) - b).length_squared()).sum::<f64>();
            let fit = rigid_fit(&pairs).unwrap();
            assert!(error(fit) <= error(pose) + 1e-15);
            for _ in 0..20 {
                let nudge = Pose::new(Rotation::about(random.direction(), 0.01), random.direction() * 1e-3);
                assert!(error(fit) < error(fit * nudge));
            }
        }
    }

    #[test]
    fn points_on_one_line_fix_no_pose() {
        let on_line = [0.0, 1.0, 3.0].map(|along| [Vec3::new(1.0, 2.0, 3.0) * along, Vec3::new(3.0, 1.0, 2.0) * along]);
        for count in 0..=3 {
            assert_eq!(rigid_fit(&on_line[..count]), None);
        }
    }
}
