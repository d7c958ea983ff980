//! Breaklines, boundaries, contours, volumes and the filters, against slow answers that are plainly right.

mod breaklines;
mod filters;
mod measures;

use super::triangulate;
use crate::geom::{Mesh, Vec3};
use crate::random::Random;

const SURVEY: Vec3 = Vec3::new(500_000.0, 6_600_000.0, 0.0);

/// Points that fill a square of 100, corners included, at survey coordinates.
fn scatter(random: &mut Random, count: usize, height: impl Fn(f64, f64) -> f64) -> Vec<Vec3> {
    let corners = [[0.0, 0.0], [100.0, 0.0], [0.0, 100.0], [100.0, 100.0]];
    let places = corners.into_iter().chain((0..count).map(|_| [0; 2].map(|_| random.between(0.0, 100.0))));
    places.map(|[x, y]| SURVEY + Vec3::new(x, y, height(x, y))).collect()
}

fn terrain(random: &mut Random, count: usize, height: impl Fn(f64, f64) -> f64) -> Mesh {
    triangulate(&scatter(random, count, height)).unwrap()
}

fn hills(x: f64, y: f64) -> f64 {
    3.0 * (x / 9.0).sin() * (y / 13.0).cos() + 0.02 * x
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}
