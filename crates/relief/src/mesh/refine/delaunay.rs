//! Delaunay refinement of the flat parts of a mesh, after Ruppert (1995), for a surface that is going to be bent.
//!
//! Bisection cuts the slivers of a CAD model into ever more slivers, whose normals turn at the least bend. Here:
//!
//! 1. A face is split at its longest edge, or at a crease beside it on which that edge's middle encroaches.
//! 2. Edges opposite the new vertex are flipped until they are Delaunay (Lawson), where that leaves the shape as it is.

use super::{Bisector, Refinement, refine_with};
use crate::geom::{Mesh, Triangle};
use crate::mesh::adjacency::ends;

/// An edge is flipped if the sine of its opposite angles' sum is below this. Those of a rectangle stay.
const NOT_DELAUNAY: f64 = -1e-4;
/// A crease is split in place of an edge only if the square of its length is this share of the edge's, or more.
const LONG_ENOUGH: f64 = 0.5;

/// Splits faces as [`refine`](super::refine) does, into fewer and fuller ones. `too_coarse` also hears a triangle's
/// source.
///
/// A flip moves the surface by at most `flatness`, and involves no vertex that is `frozen` or lies next to one that
/// is. It can take a piece across the edge of its source face, into one in the same plane, unless `groups`
/// gives those faces different numbers.
pub(crate) fn refine_delaunay(
    mesh: &Mesh,
    max_added: usize,
    flatness: f64,
    frozen: Vec<bool>,
    groups: Option<&[u32]>,
    too_coarse: impl Fn(usize, &Triangle) -> bool + Sync,
) -> Refinement {
    let mut flips = Flips { flatness, frozen, groups };
    refine_with(mesh, max_added, too_coarse, |bisector, face, max_faces| {
        let has_room = bisector.faces.len() < max_faces;
        if has_room {
            flips.split(bisector, face);
        }
        has_room
    })
}

struct Flips<'a> {
    flatness: f64,
    frozen: Vec<bool>,
    groups: Option<&'a [u32]>,
}

/// The half-edge so many places on in the same face.
fn after(half_edge: usize, places: usize) -> usize {
    half_edge / 3 * 3 + (half_edge + places) % 3
}

impl Flips<'_> {
    /// If an edge lies flat between two faces: its twin, and its start, its end, its own apex and the twin's.
    fn flat_quad(&self, mesh: &Bisector, edge: usize) -> Option<(usize, [u32; 4])> {
        let twin = mesh.ring[edge] as usize;
        let [start, end] = ends(&mesh.faces, edge);
        if twin == edge || mesh.ring[twin] as usize != edge || ends(&mesh.faces, twin) != [end, start] {
            return None;
        }
        let group = |half_edge: usize| Some(self.groups?[mesh.source_faces[half_edge / 3] as usize]);
        if group(edge) != group(twin) {
            return None;
        }
        let apex = |half_edge: usize| ends(&mesh.faces, after(half_edge, 1))[1];
        let quad = [start, end, apex(edge), apex(twin)];
        let [a, b, p, q] = quad.map(|vertex| mesh.vertices[vertex as usize]);
        let normal = (b - a).cross(p - q).normalized()?;
        let is_flat = normal.dot(p - a).abs() <= self.flatness && (b - a).cross(p - a).dot((q - a).cross(b - a)) >= 0.0;
        (is_flat && quad.iter().all(|&vertex| !self.frozen[vertex as usize])).then_some((twin, quad))
    }

    fn split(&mut self, mesh: &mut Bisector, face: usize) {
        let longest = mesh.longest(face);
        let [from, to] = mesh.points(longest);
        let middle = from.lerp(to, 0.5);
        let is_encroached = |&side: &usize| {
            let [start, end] = mesh.points(side);
            (start - middle).dot(end - middle) < 0.0
                && mesh.length_squared(side) > LONG_ENOUGH * mesh.length_squared(longest)
                && self.flat_quad(mesh, side).is_none()
        };
        let sides = |(twin, _)| [after(longest, 1), after(longest, 2), after(twin, 1), after(twin, 2)];
        let crease = self.flat_quad(mesh, longest).and_then(|quad| sides(quad).into_iter().find(is_encroached));
        let edge = crease.unwrap_or(longest);

        let mut suspects: Vec<usize> = mesh.around(edge).map(|half_edge| after(half_edge, 2)).collect();
        let known_faces = mesh.faces.len();
        let known_vertices = mesh.between.len();
        mesh.split(edge);
        for &[a, b] in &mesh.between[known_vertices..] {
            self.frozen.push(self.frozen[a as usize] || self.frozen[b as usize]);
        }
        suspects.extend((known_faces..mesh.faces.len()).map(|piece| 3 * piece + 1));
        while let Some(edge) = suspects.pop() {
            suspects.extend(self.flip(mesh, edge).into_iter().flatten());
        }
        // The face is asked about again even if a crease was split in its place.
        mesh.mark_changed(face);
    }

    /// Flips an edge that is not Delaunay, and returns the two that are now opposite its apex.
    fn flip(&self, mesh: &mut Bisector, edge: usize) -> Option<[usize; 2]> {
        let (twin, [a, b, p, q]) = self.flat_quad(mesh, edge)?;
        let at = |vertex: u32| mesh.vertices[vertex as usize];
        let sine_and_cosine = |apex: u32| {
            let to_a = (at(a) - at(apex)).normalized()?;
            let to_b = (at(b) - at(apex)).normalized()?;
            Some([to_a.cross(to_b).length(), to_a.dot(to_b)])
        };
        let [sin_p, cos_p] = sine_and_cosine(p)?;
        let [sin_q, cos_q] = sine_and_cosine(q)?;
        if sin_p * cos_q + cos_p * sin_q >= NOT_DELAUNAY {
            return None;
        }
        let first = edge / 3;
        let second = twin / 3;
        // The four sides, each with the half-edge that it becomes.
        let moves = [
            (after(edge, 2), 3 * first),
            (after(twin, 1), 3 * first + 1),
            (after(twin, 2), 3 * second + 1),
            (after(edge, 1), 3 * second + 2),
        ];
        let moved = |half_edge: usize| moves.iter().find(|side| side.0 == half_edge).map_or(half_edge, |side| side.1);
        let rings = moves.map(|(side, _)| mesh.around(side).map(moved).collect::<Vec<_>>());
        rings.iter().for_each(|ring| mesh.link(ring));
        mesh.link(&[3 * first + 2, 3 * second]);
        mesh.faces[first] = [p, a, q];
        mesh.faces[second] = [p, q, b];
        mesh.mark_changed(first);
        mesh.mark_changed(second);
        Some([3 * first + 1, 3 * second + 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::{Aabb, Pose, Rotation, Vec3, shapes};
    use crate::mesh::adjacency::HalfEdges;
    use crate::mesh::refine;

    #[test]
    fn a_long_bar_keeps_its_shape_in_far_fewer_faces_than_bisection_makes() {
        let turn = Pose::new(Rotation::about(Vec3::new(1.0, 2.0, 3.0), 40.0), Vec3::X);
        let bar = shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::new(0.3, 0.2, 16.0))).unwrap().posed(turn);
        let fine =
            refine_delaunay(&bar, usize::MAX, 1e-9, vec![false; 8], None, |_, face| face.longest_edge() > 0.6).mesh;
        let bisected = refine(&bar, usize::MAX, |face| face.longest_edge() > 0.6).mesh;
        assert!(4 * fine.faces().len() < bisected.faces().len());
        assert!(fine.triangles().all(|face| face.longest_edge() <= 0.6 && face.area_normal().length() > 0.01));
        assert!(HalfEdges::new(fine.faces(), fine.vertices().len()).sharing.iter().all(|&count| count == 2));
        let area: f64 = fine.triangles().map(|face| face.area_normal().length()).sum();
        let volume: f64 = fine.triangles().map(|face| face.0[0].dot(face.area_normal()) / 3.0).sum();
        assert!((area - 16.12).abs() < 1e-9 && (volume - 0.96).abs() < 1e-9);
    }
}
