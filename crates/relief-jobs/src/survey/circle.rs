//! Circumcircles in plan.

use relief::geom::{Triangle, Vec3};
use serde::{Deserialize, Serialize};

/// A circle in plan.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Circle {
    center: [f64; 2],
    pub radius: f64,
}

impl Circle {
    /// A circle that holds the triangle's circumcircle, whatever the rounding.
    pub fn around(triangle: &Triangle) -> Self {
        let [a, b, c] = triangle.0.map(|corner| Vec3 { z: 0.0, ..corner });
        let (u, v) = (b - a, c - a);
        let [uu, vv] = [u, v].map(Vec3::length_squared);
        let turn = u.cross(v).z;
        if turn.abs() <= 1e-9 * (uu + vv) {
            return Self { center: [a.x, a.y], radius: 1e30 };
        }
        let offset = Vec3::new(v.y * uu - u.y * vv, u.x * vv - v.x * uu, 0.0) / (2.0 * turn);
        let slack = offset.length() * 1e-14 * (uu + vv) / turn.abs() + 1e-14 * a.abs().max_element();
        Self { center: [a.x + offset.x, a.y + offset.y], radius: offset.length() + slack }
    }

    pub fn meets(&self, [low, high]: [[f64; 2]; 2]) -> bool {
        let [x, y] = [0, 1].map(|axis| self.center[axis] - self.center[axis].clamp(low[axis], high[axis]));
        x * x + y * y <= self.radius * self.radius
    }
}
