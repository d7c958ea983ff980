//! The least-squares plane through points (principal component analysis), from their first and second moments.
//!
//! The normal is the covariance's eigenvector of the least eigenvalue. That is the dominant one of its adjugate, so a
//! few squarings of the adjugate give it, in a tenth of the time of a full decomposition.

use super::Vec3;

/// Sums over points, which should be given relative to somewhere among them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub count: usize,
    sum: Vec3,
    /// Of xx, yy and zz.
    squares: Vec3,
    /// Of yz, zx and xy.
    products: Vec3,
}

/// The plane that fits some points best.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlaneFit {
    pub center: Vec3,
    /// A unit vector, to either side.
    pub normal: Vec3,
    /// The points' variance along the normal, across their narrow way and along their long way.
    pub variances: [f64; 3],
}

impl Moments {
    #[inline(always)]
    pub fn add(&mut self, point: Vec3) {
        let Vec3 { x, y, z } = point;
        self.count += 1;
        self.sum += point;
        self.squares += Vec3::new(x * x, y * y, z * z);
        self.products += Vec3::new(y * z, z * x, x * y);
    }

    pub fn mean(&self) -> Vec3 {
        self.sum / self.count as f64
    }

    /// The rows of the points' covariance.
    pub fn covariance(&self) -> [Vec3; 3] {
        let share = 1.0 / self.count as f64;
        let mean = self.mean();
        let squares = self.squares * share;
        let products = self.products * share;
        [
            Vec3::new(squares.x, products.z, products.y) - mean * mean.x,
            Vec3::new(products.z, squares.y, products.x) - mean * mean.y,
            Vec3::new(products.y, products.x, squares.z) - mean * mean.z,
        ]
    }

    /// `None` if the points lie on one line.
    pub fn plane(&self) -> Option<PlaneFit> {
        let times = |rows: &[Vec3; 3], v: Vec3| Vec3::new(rows[0].dot(v), rows[1].dot(v), rows[2].dot(v));
        let square = |rows: [Vec3; 3]| [times(&rows, rows[0]), times(&rows, rows[1]), times(&rows, rows[2])];
        let [a, b, c] = self.covariance();
        let trace = a.x + b.y + c.z;
        let scaled = [a / trace, b / trace, c / trace];
        let adjugate = [scaled[1].cross(scaled[2]), scaled[2].cross(scaled[0]), scaled[0].cross(scaled[1])];
        let power = square(square(adjugate));
        let column = power[Vec3::new(power[0].x, power[1].y, power[2].z).max_axis()];
        let normal = times(&power, column.normalized()?).normalized()?;

        // The other two follow from the traces of the matrix and its adjugate.
        let least = normal.dot(times(&scaled, normal)).max(0.0);
        let rest = 1.0 - least;
        let product = adjugate[0].x + adjugate[1].y + adjugate[2].z - least * rest;
        let apart = (rest * rest / 4.0 - product).max(0.0).sqrt();
        let variances = [least * trace, (rest / 2.0 - apart) * trace, (rest / 2.0 + apart) * trace];
        Some(PlaneFit { center: self.mean(), normal, variances })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::{Rotation, eigen};
    use crate::random::Random;

    #[test]
    fn the_plane_is_that_of_a_full_decomposition() {
        let mut random = Random::new(1);
        for _ in 0..200 {
            let turn = Rotation::about(random.direction(), random.between(0.0, 180.0));
            let scale = 10f64.powf(random.between(-6.0, 6.0));
            let mut moments = Moments::default();
            for _ in 0..30 {
                let Vec3 { x, y, z } = random.point(-1.0, 1.0);
                moments.add(turn.apply(Vec3::new(x, 0.6 * y, 0.1 * z)) * scale);
            }
            let plane = moments.plane().unwrap();
            let (values, vectors) = eigen(moments.covariance().map(Vec3::to_array));
            let mut order = [0, 1, 2];
            order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            assert!(plane.normal.dot(vectors[order[0]].into()).abs() > 1.0 - 1e-9);
            assert!((0..3).all(|k| (plane.variances[k] / values[order[k]] - 1.0).abs() < 1e-6));
        }
    }
}
