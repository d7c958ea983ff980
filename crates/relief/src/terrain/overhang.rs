//! Whether a mesh is a terrain as it stands, with one height over each position.
//!
//! 1. Wind every face counter-clockwise from above.
//! 2. Pair the edges that two faces run along in opposite directions. Across those, the number of faces over a position
//!    does not change. So where that number is greatest, a face with an unpaired edge is among them.
//! 3. Test only those faces against the others, in plan, by separating axes.

use rayon::prelude::*;

use super::predicates::orient;
use crate::geom::{Aabb, Mesh, Triangle, Vec3};
use crate::index::Bvh;

/// Two faces may overlap by the rounding of their corners: this share of the smaller one's size, and at most this share
/// of the whole mesh's.
const ROUNDING_OF_FACE: f64 = 1e-2;
const ROUNDING_OF_MESH: f64 = 1e-5;

fn turn(triangle: &Triangle) -> f64 {
    let [a, b, c] = triangle.0.map(Vec3::xy);
    orient(a, b, c)
}

/// The mesh with every face counter-clockwise from above. Walls are turned if most of the ground is.
pub fn face_up(mesh: Mesh) -> Mesh {
    let turns: Vec<f64> = mesh.triangles().map(|triangle| turn(&triangle)).collect();
    let is_upside_down = turns.iter().sum::<f64>() < 0.0;
    let (vertices, mut faces) = mesh.into_parts();
    for (face, turn) in faces.iter_mut().zip(turns) {
        if turn < 0.0 || (turn == 0.0 && is_upside_down) {
            face.swap(1, 2);
        }
    }
    Mesh::trusted(vertices, faces)
}

/// Whether some face lies over another, as in a solid or a cave. Vertical walls are no overhang.
pub fn has_overhang(tree: &Bvh) -> bool {
    let mesh = tree.mesh();
    let bounds = mesh.bounds();
    let plan_size = |bounds: Aabb| bounds.size().in_plan().length();
    faces_with_unpaired_edges(mesh).into_par_iter().any(|face| {
        let triangle = mesh.triangle(face as usize);
        let own = triangle.bounds();
        let column = Aabb::new(Vec3 { z: bounds.min.z, ..own.min }, Vec3 { z: bounds.max.z, ..own.max });
        let mut overlaps = false;
        tree.faces_in(column, |other| {
            if other != face && !overlaps {
                let other = mesh.triangle(other as usize);
                let smaller = plan_size(own).min(plan_size(other.bounds()));
                let slack = (ROUNDING_OF_FACE * smaller).min(ROUNDING_OF_MESH * plan_size(bounds));
                overlaps =
                    turn(&other) != 0.0 && !is_apart(&triangle, &other, slack) && !is_apart(&other, &triangle, slack);
            }
        });
        overlaps
    })
}

fn faces_with_unpaired_edges(mesh: &Mesh) -> Vec<u32> {
    // Each edge's corners in order, whether it runs that way counter-clockwise, and its face.
    let mut edges: Vec<([u32; 2], bool, u32)> = Vec::with_capacity(3 * mesh.faces().len());
    for ((&[a, b, c], triangle), face) in mesh.faces().iter().zip(mesh.triangles()).zip(0..) {
        let turn = turn(&triangle);
        if turn != 0.0 {
            edges.extend(
                [[a, b], [b, c], [c, a]]
                    .map(|[from, to]| ([from.min(to), from.max(to)], (from < to) == (turn > 0.0), face)),
            );
        }
    }
    edges.par_sort_unstable();
    let unpaired = edges.chunk_by(|a, b| a.0 == b.0).filter(|run| !matches!(run, [(_, false, _), (_, true, _)]));
    let mut faces: Vec<u32> = unpaired.flatten().map(|edge| edge.2).collect();
    faces.sort_unstable();
    faces.dedup();
    faces
}

/// Whether, across some edge of `triangle`, the two share no more than `slack` in plan.
fn is_apart(triangle: &Triangle, other: &Triangle, slack: f64) -> bool {
    triangle.edges().iter().any(|&[from, to]| {
        let across = Vec3::new(from.y - to.y, to.x - from.x, 0.0);
        let [own, others] = [triangle, other].map(|triangle| {
            let [a, b, c] = triangle.0.map(|corner| (corner - from).dot(across));
            [a.min(b).min(c), a.max(b).max(c)]
        });
        own[1].min(others[1]) - own[0].max(others[0]) <= slack * across.length()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::{Pose, shapes};
    use crate::random::Random;
    use crate::terrain::triangulate;

    #[test]
    fn it_finds_what_testing_every_pair_finds() {
        let mut random = Random::new(1);
        let mut found = 0;
        for round in 0..200 {
            let points: Vec<Vec3> = (0..30).map(|_| random.point(0.0, 10.0)).collect();
            let (mut vertices, mut faces) = triangulate(&points).unwrap().into_parts();
            vertices[round % 30] += random.direction() * 1.5;
            faces[round % 20].reverse();
            let mesh = face_up(Mesh::new(vertices, faces).unwrap());
            assert!(mesh.triangles().all(|triangle| triangle.area_normal().z > 0.0));
            let slack = ROUNDING_OF_MESH * mesh.bounds().size().in_plan().length();
            let overlap = |a: &Triangle, b: &Triangle| a != b && !is_apart(a, b, slack) && !is_apart(b, a, slack);
            let expected = mesh.triangles().any(|a| mesh.triangles().any(|b| overlap(&a, &b)));
            assert_eq!(has_overhang(&Bvh::new(mesh)), expected, "round {round}");
            found += usize::from(expected);
        }
        assert!((40..160).contains(&found), "{found}");
    }

    #[test]
    fn a_step_is_no_overhang_but_a_roof_and_a_solid_are() {
        let profile = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [2.0, 1.0]];
        let vertices = profile.iter().flat_map(|&[x, z]| [Vec3::new(x, 0.0, z), Vec3::new(x, 1.0, z)]).collect();
        let step =
            Mesh::new(vertices, [0, 2, 4].iter().flat_map(|&k| [[k, k + 2, k + 1], [k + 1, k + 2, k + 3]]).collect())
                .unwrap();
        let with_copy = |shift: Vec3| {
            let mut both = step.posed(Pose::shift(shift));
            both.append(&step);
            has_overhang(&Bvh::new(both))
        };
        assert!(!with_copy(Vec3::Y) && with_copy(Vec3::Z));
        assert!(has_overhang(&Bvh::new(shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::splat(1.0))).unwrap())));
    }
}
