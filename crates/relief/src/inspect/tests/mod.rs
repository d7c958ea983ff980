//! Comparisons and thicknesses against formulas.

mod clouds;
mod meshes;
mod walls;

use super::*;
use crate::geom::{Aabb, Mesh, shapes};

fn block(low: [f64; 3], high: [f64; 3]) -> Mesh {
    shapes::cuboid(Aabb::new(low.into(), high.into())).unwrap()
}

fn inside_out(mesh: &Mesh) -> Mesh {
    Mesh::new(mesh.vertices().to_vec(), mesh.faces().iter().map(|&[a, b, c]| [a, c, b]).collect()).unwrap()
}

fn compared(reference: &Mesh, other: &Mesh, flip: Option<Compared>) -> Result<Comparison, InspectError> {
    compare(reference, other, &CompareOptions { tolerance: Some(0.05), flip }, &|_| true)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
