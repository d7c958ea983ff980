//! Keeping a part of a mesh or a point cloud, and splitting a part of a mesh.

use super::refine;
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

/// The same surface with no edge longer than `length`, unless that takes more than `max_added` faces.
///
/// Only such edges are ever halved, and all faces on one are too coarse. So those faces are split by themselves, which
/// on a scan are few, and still no T-junction is left.
pub(crate) fn refine_to_length(mesh: &Mesh, length: f64, max_added: usize) -> Mesh {
    let too_coarse = |face: &Triangle| face.longest_edge() > length;
    let mut coarse = Vec::new();
    let mut faces = Vec::with_capacity(mesh.faces().len());
    for (&corners, face) in mesh.faces().iter().zip(mesh.triangles()) {
        if too_coarse(&face) { &mut coarse } else { &mut faces }.push(corners);
    }
    let (vertices, pieces) =
        refine(&Mesh::trusted(mesh.vertices().to_vec(), coarse), max_added, too_coarse).mesh.into_parts();
    faces.extend(pieces);
    Mesh::trusted(vertices, faces)
}
