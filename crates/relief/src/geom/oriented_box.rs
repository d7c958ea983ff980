use super::{Aabb, Pose, Rotation, Vec3};

/// A box that may be turned. It includes its faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrientedBox {
    center: Vec3,
    half: Vec3,
    axes: [Vec3; 3],
}

impl OrientedBox {
    /// The box that reaches `half`, which is not negative, each way from `center`, turned there by `rotation`.
    pub fn new(center: Vec3, half: Vec3, rotation: Rotation) -> Self {
        Self { center, half, axes: [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| rotation.apply(axis)) }
    }

    /// A box around `points`, or `None` if there are none. It lies along their principal axes or along x, y and z,
    /// whichever is smaller; the least of all boxes may be smaller still.
    pub fn around(points: &[Vec3]) -> Option<Self> {
        let first = *points.first()?;
        let fit = |axes: [Vec3; 3]| {
            let frame = Self { center: first, half: Vec3::ZERO, axes };
            let local = Aabb::around(points.iter().map(|&point| frame.along_axes(point - first)));
            Self { center: first + frame.in_space(local.center()), half: local.size() * 0.5, axes }
        };
        let area = |Self { half, .. }: &Self| half.x * half.y + half.y * half.z + half.z * half.x;
        let plain = fit([Vec3::X, Vec3::Y, Vec3::Z]);
        let principal = fit(principal_axes(points));
        Some(if area(&principal) < area(&plain) { principal } else { plain })
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.center
    }

    /// Half its length along each of its own axes.
    #[inline]
    pub fn half(&self) -> Vec3 {
        self.half
    }

    /// Its own axes: unit vectors, right-handed.
    #[inline]
    pub fn axes(&self) -> [Vec3; 3] {
        self.axes
    }

    /// A copy moved by `pose`.
    pub fn posed(&self, pose: Pose) -> Self {
        Self { center: pose.apply(self.center), half: self.half, axes: self.axes.map(|a| pose.rotation.apply(a)) }
    }

    /// A copy moved by `shift`.
    #[inline]
    pub fn shifted(&self, shift: Vec3) -> Self {
        Self { center: self.center + shift, ..*self }
    }

    /// The eight corners, in the order of [`Aabb::corners`].
    pub fn corners(&self) -> [Vec3; 8] {
        Aabb::new(-self.half, self.half).corners().map(|corner| self.center + self.in_space(corner))
    }

    /// The least box along x, y and z around it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let [x, y, z] = self.axes;
        let reach = x.abs() * self.half.x + y.abs() * self.half.y + z.abs() * self.half.z;
        Aabb::new(self.center - reach, self.center + reach)
    }

    /// Whether `point` is inside or on a face.
    pub fn contains(&self, point: Vec3) -> bool {
        (self.along_axes(point - self.center).abs() - self.half).max_element() <= 0.0
    }

    /// A vector of space, measured along the box's axes.
    #[inline]
    pub(crate) fn along_axes(&self, vector: Vec3) -> Vec3 {
        Vec3::new(self.axes[0].dot(vector), self.axes[1].dot(vector), self.axes[2].dot(vector))
    }

    /// The inverse of [`along_axes`](Self::along_axes).
    #[inline]
    pub(crate) fn in_space(&self, local: Vec3) -> Vec3 {
        self.axes[0] * local.x + self.axes[1] * local.y + self.axes[2] * local.z
    }
}

impl From<Aabb> for OrientedBox {
    fn from(bounds: Aabb) -> Self {
        Self::new(bounds.center(), bounds.size() * 0.5, Rotation::IDENTITY)
    }
}

/// The eigenvectors of the points' covariance.
pub(crate) fn principal_axes(points: &[Vec3]) -> [Vec3; 3] {
    let mean = points[0] + points.iter().map(|&point| point - points[0]).sum::<Vec3>() / points.len() as f64;
    eigenvectors([0, 1, 2].map(|axis| points.iter().map(|&p| (p - mean) * (p - mean)[axis]).sum::<Vec3>()))
}

/// The unit eigenvectors of a symmetric matrix, in no order, by Jacobi's rotations.
pub(crate) fn eigenvectors(rows: [Vec3; 3]) -> [Vec3; 3] {
    let spread = |a: Vec3, b: Vec3| a.dot(rows.map(|row| row.dot(b)).into());
    let mut axes = [Vec3::X, Vec3::Y, Vec3::Z];
    for (i, j) in [(0, 1), (1, 2), (2, 0)].into_iter().cycle().take(24) {
        let (a, b) = (axes[i], axes[j]);
        let difference = spread(a, a) - spread(b, b);
        // The smaller of the two turns that uncouple the pair, so that axes already found stay in place.
        let (sin, cos) = (0.5 * (2.0 * spread(a, b) * difference.signum()).atan2(difference.abs())).sin_cos();
        (axes[i], axes[j]) = (a * cos + b * sin, b * cos - a * sin);
    }
    axes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_box_around_a_turned_plank_is_the_plank() {
        let mut random = Random::new(1);
        for _ in 0..50 {
            let turn = Rotation::about(random.direction(), random.between(0.0, 180.0));
            let plank = OrientedBox::new(random.point(-1e6, 1e6), Vec3::new(5.0, 1.0, 0.2), turn);
            let found = OrientedBox::around(&plank.corners()).unwrap();
            assert!((found.half.x * found.half.y * found.half.z - 1.0).abs() < 1e-6);
            assert!(plank.corners().iter().all(|&corner| found.contains(corner.lerp(plank.center, 1e-6))));
            assert!(plank.corners().iter().all(|&corner| plank.bounds().grown(1e-9).contains(corner)));
        }
        assert_eq!(OrientedBox::around(&[]), None);
    }
}
