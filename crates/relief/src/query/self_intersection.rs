//! Faces of one mesh that pass through each other, or are folded onto each other.
//!
//! Crossing is Möller's interval test (1997) with a tolerance: each face must reach through the other's plane on both
//! sides, and their two stretches of the line common to the planes must overlap. Faces that meet only along an edge
//! or in a common corner never cross, so the test needs no adjacency.

use crate::geom::{Triangle, Vec3};
use crate::index::Bvh;

/// Whether two faces pass through each other by more than `tolerance`.
pub(crate) fn cross(first: &Triangle, second: &Triangle, tolerance: f64) -> bool {
    let overlap = || {
        let first_normal = first.area_normal().normalized()?;
        let second_heights = heights(second, first.0[0], first_normal, tolerance)?;
        let second_normal = second.area_normal().normalized()?;
        let first_heights = heights(first, second.0[0], second_normal, tolerance)?;
        let line = first_normal.cross(second_normal).normalized()?;
        let along = |face: &Triangle| face.0.map(|corner| line.dot(corner - first.0[0]));
        let [a, b] = stretch(along(first), first_heights);
        let [c, d] = stretch(along(second), second_heights);
        Some(b.min(d) - a.max(c))
    };
    let share_a_corner = || first.0.iter().any(|corner| second.0.contains(corner));
    overlap().is_some_and(|length| length > tolerance || (length > -tolerance && !share_a_corner()))
}

/// The heights of the corners over a plane, if they lie on both sides of it.
fn heights(face: &Triangle, on_plane: Vec3, normal: Vec3, tolerance: f64) -> Option<[f64; 3]> {
    let [a, b, c] = face.0.map(|corner| normal.dot(corner - on_plane));
    (a.max(b).max(c) > tolerance && a.min(b).min(c) < -tolerance).then_some([a, b, c])
}

/// Where along a line a face enters and leaves the plane over which its corners have these heights.
fn stretch(along: [f64; 3], heights: [f64; 3]) -> [f64; 2] {
    let through = [(0, 1), (1, 2), (2, 0)].into_iter().filter(|&(a, b)| (heights[a] > 0.0) != (heights[b] > 0.0));
    let at = through.map(|(a, b)| along[a] + (along[b] - along[a]) * heights[a] / (heights[a] - heights[b]));
    at.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
}

/// Calls `visit` with each face of the mesh that `triangle` crosses, in no stated order.
pub(crate) fn faces_crossing(bvh: &Bvh, triangle: &Triangle, tolerance: f64, mut visit: impl FnMut(u32)) {
    bvh.faces_in(triangle.bounds(), |face| {
        if cross(triangle, &bvh.mesh().triangle(face as usize), tolerance) {
            visit(face);
        }
    });
}

/// The cosine of the angle by which the surface bends from a face to its neighbour: 1 where it is flat or a face has
/// no area, and −1 where it is folded shut.
pub(crate) fn bend(first: &Triangle, second: &Triangle) -> f64 {
    let normals = first.area_normal().normalized().zip(second.area_normal().normalized());
    normals.map_or(1.0, |(first, second)| first.dot(second))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::shapes;
    use crate::random::Random;

    #[test]
    fn faces_cross_where_an_edge_pierces_one() {
        let mut random = Random::new(4);
        let mut crossings = 0;
        for _ in 0..3000 {
            let [a, b] = [(); 2].map(|()| Triangle([(); 3].map(|()| random.point(-1.0, 1.0))));
            let pierces = |a: &Triangle, b: &Triangle| b.edges().into_iter().any(|edge| a.segment_hit(edge).is_some());
            assert_eq!(cross(&a, &b, 1e-12), pierces(&a, &b) || pierces(&b, &a));
            crossings += usize::from(cross(&a, &b, 1e-12));

            let fan = Triangle([a.0[0], b.0[1], b.0[2]]);
            let pierces = |a: &Triangle, b: &Triangle| a.segment_hit([b.0[1], b.0[2]]).is_some();
            assert_eq!(cross(&a, &fan, 1e-12), pierces(&a, &fan) || pierces(&fan, &a));
        }
        assert!(crossings > 300);
    }

    #[test]
    fn neighbours_only_touch() {
        let ball = Bvh::new(shapes::sphere(Vec3::ZERO, 1.0, 8).unwrap());
        let count = |triangle: &Triangle| {
            let mut count = 0;
            faces_crossing(&ball, triangle, 1e-9, |_| count += 1);
            count
        };
        assert!(ball.mesh().triangles().all(|face| count(&face) == 0));
        let slice = Triangle([[-9.0, -9.0, 0.1], [9.0, -9.0, 0.1], [0.0, 9.0, 0.1]].map(Vec3::from));
        assert_eq!(count(&slice), 32);
    }
}
