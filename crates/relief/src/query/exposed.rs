//! The exposed surface of a mesh whose shells overlap or abut: the boundary of their union.
//!
//! 1. A traversal of the BVH against itself finds where faces pass through each other.
//! 2. Those faces are cut into pieces there.
//! 3. A face or a piece is hidden if the winding number just in front of it says that there is more solid.

use rayon::prelude::*;

use super::cut::{Cut, crossing, cuts_of, each_piece};
use super::near_faces::near_faces;
use crate::geom::{ConvexPolygon, Mesh, Pose};
use crate::index::Bvh;
use crate::mesh::adjacency::{HalfEdges, ends};
use crate::union_find::UnionFind;

/// Shells that are less than this share of the mesh's size apart abut: a few roundings of a 32-bit file.
const SEAM: f64 = 4e-6;
/// A patch without cuts is exposed if so many of its faces are.
const WITNESSES: usize = 16;

/// The faces and pieces that have no solid in front of them, after the mesh's own vertices. `None` if that is all.
pub(super) fn exposed_surface(bvh: &Bvh) -> Option<Mesh> {
    let mesh = bvh.mesh();
    let lift = SEAM * bvh.bounds().size().length();
    let half_edges = HalfEdges::new(mesh.faces(), mesh.vertices().len());
    let cuts = self_crossings(bvh, &half_edges, lift);
    let is_hidden = |piece: &ConvexPolygon, face: usize| {
        let normal = mesh.triangle(face).area_normal().normalized();
        normal.is_some_and(|normal| bvh.winding_number(piece.center() + normal * lift) > 0.5)
    };
    let is_all_hidden = |face: usize| is_hidden(&ConvexPolygon::new(mesh.triangle(face)), face);

    let mut is_cut = vec![false; mesh.faces().len()];
    cuts.iter().for_each(|cut| is_cut[cut.0 as usize] = true);
    let mut patches = UnionFind::new(is_cut.len());
    for own in (0..half_edges.sharing.len()).filter(|&own| half_edges.sharing[own] == 2) {
        let faces = [own as u32 / 3, half_edges.twins[own] / 3];
        if faces[0] < faces[1] && !faces.iter().any(|&face| is_cut[face as usize]) {
            patches.union(faces[0], faces[1]);
        }
    }
    let mut whole: Vec<_> =
        (0..is_cut.len()).filter(|&face| !is_cut[face]).map(|face| (patches.find(face as u32), face)).collect();
    whole.sort_unstable();
    let kept = whole.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(|patch| {
        let is_suspect = patch.iter().step_by(patch.len().div_ceil(WITNESSES)).any(|&(_, face)| is_all_hidden(face));
        patch
            .iter()
            .filter(move |&&(_, face)| !(is_suspect && is_all_hidden(face)))
            .map(|&(_, face)| mesh.faces()[face])
    });
    let mut faces: Vec<[u32; 3]> = kept.collect();
    let mut any_hidden = faces.len() < whole.len();

    let mut vertices = mesh.vertices().to_vec();
    for face in (0..is_cut.len()).filter(|&face| is_cut[face]) {
        let mut pieces = Vec::new();
        each_piece(mesh.triangle(face), cuts_of(&cuts, face as u32), lift / 4.0, |piece| pieces.push(*piece));
        let count = pieces.len();
        pieces.retain(|piece| !is_hidden(piece, face));
        if pieces.len() == count {
            faces.push(mesh.faces()[face]);
            continue;
        }
        any_hidden = true;
        for corners in pieces.iter().map(ConvexPolygon::corners) {
            let first = vertices.len() as u32;
            vertices.extend(corners);
            faces.extend((first + 2..vertices.len() as u32).map(|last| [first, last - 1, last]));
        }
    }
    (any_hidden && !faces.is_empty()).then(|| Mesh::trusted(vertices, faces))
}

/// Where each face, lifted, is crossed by others that are not merely its neighbours. Sorted by face.
fn self_crossings(bvh: &Bvh, half_edges: &HalfEdges, lift: f64) -> Vec<Cut> {
    let mesh = bvh.mesh();
    // Where solids were welded together, faces that share a vertex may belong to different ones.
    let mut is_junction = vec![false; mesh.vertices().len()];
    for half_edge in (0..half_edges.sharing.len()).filter(|&half_edge| half_edges.sharing[half_edge] > 2) {
        ends(mesh.faces(), half_edge).into_iter().for_each(|vertex| is_junction[vertex as usize] = true);
    }
    let under = |node| {
        let mut cuts = Vec::new();
        near_faces(bvh, (bvh, node, [Pose::IDENTITY; 2]), lift, None, &mut |cutter, face| {
            let [own, other] = [face, cutter].map(|face| mesh.faces()[face as usize]);
            if face != cutter && !own.iter().any(|vertex| other.contains(vertex) && !is_junction[*vertex as usize]) {
                let cut = crossing(&mesh.triangle(face as usize), lift, &mesh.triangle(cutter as usize));
                cuts.extend(cut.map(|cut| (face, cut)));
            }
            Some(lift)
        });
        cuts
    };
    let nodes: Vec<_> = bvh.children(bvh.root()).collect();
    let mut cuts: Vec<Cut> = nodes.into_par_iter().flat_map_iter(under).collect();
    cuts.sort_by_key(|cut| cut.0);
    cuts
}
