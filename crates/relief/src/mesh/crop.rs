//! Keeping a part of a mesh or a point cloud, and splitting a part of a mesh.

use rayon::prelude::*;

use super::{Refinement, refine};
use crate::geom::{Mesh, Sphere, Triangle, Vec3};

/// Faces across a sphere's surface are split until this many of their edges span its radius.
const EDGES_PER_RADIUS: f64 = 48.0;
/// Enough for a sphere that cuts a hundred walls.
const MAX_ADDED_FACES: usize = 400_000;

/// The faces whose corners are all wanted, or the wanted points of a cloud. If there are none, it has no vertices.
pub(crate) fn crop(mesh: &Mesh, is_wanted: impl Fn(usize) -> bool) -> Mesh {
    if mesh.faces().is_empty() {
        let wanted = mesh.vertices().iter().enumerate().filter(|&(index, _)| is_wanted(index));
        return Mesh::trusted(wanted.map(|(_, &point)| point).collect(), Vec::new());
    }
    let wanted = mesh.faces().iter().filter(|face| face.iter().all(|&vertex| is_wanted(vertex as usize)));
    let faces: Vec<[u32; 3]> = wanted.copied().collect();
    if faces.is_empty() { Mesh::default() } else { Mesh::trusted(mesh.vertices().to_vec(), faces) }
}

/// The same surface with fine faces where it passes through a sphere's, so that whole faces follow that outline.
pub(crate) fn refine_at_sphere(mesh: &Mesh, sphere: Sphere) -> Mesh {
    let too_coarse = |face: &Triangle| {
        face.longest_edge() > sphere.radius / EDGES_PER_RADIUS
            && !face.0.iter().all(|&corner: &Vec3| sphere.contains(corner))
            && sphere.contains(face.closest_point(sphere.center))
    };
    refine(mesh, MAX_ADDED_FACES, too_coarse).mesh
}

/// What [`refine`] gives for faces that are wanted and have an edge longer than `length`.
///
/// Only such edges are ever halved. So the faces that have one are split by themselves, which on a scan are few, and
/// still no T-junction is left.
pub(crate) fn refine_to_length(
    mesh: &Mesh,
    length: f64,
    max_added: usize,
    is_wanted: impl Fn(&Triangle) -> bool + Sync,
) -> Refinement {
    let is_long = |face: &Triangle| {
        let [a, b, c] = face.0;
        [b - a, c - b, a - c].iter().any(|edge| edge.length_squared() > length * length)
    };
    let all = 0..mesh.faces().len() as u32;
    let long: Vec<u32> = all.clone().into_par_iter().filter(|&face| is_long(&mesh.triangle(face as usize))).collect();
    let (part, used) = compacted(mesh.vertices(), long.iter().map(|&face| mesh.faces()[face as usize]).collect());
    let fine = refine(&part, max_added, |face| is_long(face) && is_wanted(face));

    let added = (mesh.vertices().len() - used.len()) as u32;
    let in_whole = |vertex: u32| used.get(vertex as usize).copied().unwrap_or(vertex + added);
    let mut pieces = fine.mesh.faces().iter().map(|piece| piece.map(in_whole));
    let mut faces = Vec::with_capacity(mesh.faces().len() + pieces.len() - long.len());
    faces.extend_from_slice(mesh.faces());
    long.iter().zip(&mut pieces).for_each(|(&face, piece)| faces[face as usize] = piece);
    faces.extend(pieces);
    Refinement {
        mesh: Mesh::trusted([mesh.vertices(), &fine.mesh.vertices()[used.len()..]].concat(), faces),
        between: fine.between.iter().map(|ends| ends.map(in_whole)).collect(),
        source_faces: all.chain(fine.source_faces[long.len()..].iter().map(|&face| long[face as usize])).collect(),
        complete: fine.complete,
    }
}

/// These faces on only the vertices that they use, in their order, and which those are.
pub(crate) fn compacted(vertices: &[Vec3], mut faces: Vec<[u32; 3]>) -> (Mesh, Vec<u32>) {
    let mut numbers = vec![0; vertices.len()];
    faces.as_flattened().iter().for_each(|&vertex| numbers[vertex as usize] = 1);
    let used: Vec<u32> = (0..vertices.len() as u32).filter(|&vertex| numbers[vertex as usize] == 1).collect();
    used.iter().zip(0..).for_each(|(&vertex, number)| numbers[vertex as usize] = number);
    faces.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = numbers[*vertex as usize]);
    (Mesh::trusted(used.iter().map(|&vertex| vertices[vertex as usize]).collect(), faces), used)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::shapes;
    use crate::random::Random;

    #[test]
    fn splitting_the_long_faces_alone_gives_what_splitting_the_whole_does() {
        let mut random = Random::new(1);
        for length in [0.7, 1.9, 9.0] {
            let at = |column: u32, row: u32| Vec3::new(column.into(), row.into(), 0.0);
            let (vertices, faces) = shapes::sheet(12, 12, at).unwrap().into_parts();
            let mesh = Mesh::trusted(vertices.iter().map(|&vertex| vertex + random.point(0.0, 0.6)).collect(), faces);
            let is_wanted = |face: &Triangle| face.centroid().x < 6.0;
            let whole = refine(&mesh, usize::MAX, |face| face.longest_edge() > length && is_wanted(face));
            assert_eq!(whole.between.is_empty(), length == 9.0);
            assert_eq!(refine_to_length(&mesh, length, usize::MAX, is_wanted), whole);
        }
    }
}
