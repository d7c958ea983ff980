//! The curve of a dental arch: the end of a long ellipse, fitted to the occlusal table.
//!
//! With x across the arch and y along its midline, the curve is x² + ey² = ax + by + c for a fixed e. For a given
//! midline that is linear least squares in a, b and c. The midline is the one that leaves the least distance from the
//! curve, to first order (Sampson's). A curve, unlike a centroid or a mirror plane, is not drawn aside by missing teeth.

use super::occlusal_plane::{Weighted, mean};
use crate::geom::Vec3;

/// The ellipse's width over its length, squared. Arches lie between a parabola, 0, and a half ellipse of about ½.
const ROUNDNESS: f64 = 0.1;
/// Midlines are tried this many degrees apart, and then twice more finely around the best.
const STEP_DEGREES: f64 = 5.0;
const SUBSTEPS: i32 = 5;

/// A fitted curve, in the coordinates of the points.
#[derive(Clone, Copy, Debug)]
pub(super) struct ArchForm {
    /// The x axis.
    pub across: Vec3,
    /// The y axis, toward the closed end.
    pub forward: Vec3,
    /// a, b and c.
    terms: Vec3,
    /// The points' root mean square distance from the curve.
    pub scatter: f64,
}

impl ArchForm {
    /// Fits points whose centroid is the origin. Their z does not count.
    pub fn fit(points: &[Weighted]) -> Option<Self> {
        let best_of = |middle: f64, step: f64, each_way: i32| {
            let degrees = (-each_way..=each_way).map(|nth| middle + step * f64::from(nth));
            let fits = degrees.map(|degrees| (degrees, Self::along(points, degrees)));
            fits.filter(|fit| fit.1.scatter.is_finite()).min_by(|a, b| a.1.scatter.total_cmp(&b.1.scatter))
        };
        let mut step = STEP_DEGREES;
        let mut best = best_of(0.0, step, (90.0 / step) as i32)?;
        for _ in 0..2 {
            step /= f64::from(SUBSTEPS);
            best = best_of(best.0, step, SUBSTEPS)?;
        }
        // The ellipse's centre, at y = b / 2e, lies behind the teeth.
        Some(if best.1.terms.y > 0.0 { Self::along(points, best.0 + 180.0) } else { best.1 })
    }

    fn along(points: &[Weighted], degrees: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let across = Vec3::new(cos, sin, 0.0);
        let forward = Vec3::new(-sin, cos, 0.0);
        let mut rows = [Vec3::ZERO; 3];
        let mut right = Vec3::ZERO;
        for point in points {
            let basis = Vec3::new(across.dot(point.at), forward.dot(point.at), 1.0);
            (0..3).for_each(|row| rows[row] += basis * (basis[row] * point.weight));
            right += basis * ((basis.x * basis.x + ROUNDNESS * basis.y * basis.y) * point.weight);
        }
        // Cramer's rule, on the symmetric normal equations.
        let [p, q, r] = rows;
        let terms = Vec3::from([q.cross(r), r.cross(p), p.cross(q)].map(|row| row.dot(right))) / p.dot(q.cross(r));
        let form = Self { across, forward, terms, scatter: 0.0 };
        let residual = mean(points, |at| form.residual(at).powi(2));
        Self { scatter: (residual / mean(points, |at| form.gradient(at).length_squared())).sqrt(), ..form }
    }

    fn residual(&self, point: Vec3) -> f64 {
        let x = self.across.dot(point);
        let y = self.forward.dot(point);
        x * x + ROUNDNESS * y * y - self.terms.dot(Vec3::new(x, y, 1.0))
    }

    fn gradient(&self, point: Vec3) -> Vec3 {
        self.across * (2.0 * self.across.dot(point) - self.terms.x)
            + self.forward * (2.0 * ROUNDNESS * self.forward.dot(point) - self.terms.y)
    }

    /// How far outside the curve a point near it lies, and the unit vector outward there.
    pub fn outside(&self, point: Vec3) -> (f64, Vec3) {
        let gradient = self.gradient(point);
        let length = gradient.length();
        (self.residual(point) / length, gradient / length)
    }

    /// How far a point is from the midline, along `across`.
    pub fn aside(&self, point: Vec3) -> f64 {
        self.across.dot(point) - self.terms.x / 2.0
    }

    /// Where the midline meets the closed end.
    pub fn tip(&self) -> Vec3 {
        let Vec3 { x: a, y: b, z: c } = self.terms;
        let y = (b + (b * b + ROUNDNESS * (a * a + 4.0 * c)).max(0.0).sqrt()) / (2.0 * ROUNDNESS);
        self.across * (a / 2.0) + self.forward * y
    }
}
