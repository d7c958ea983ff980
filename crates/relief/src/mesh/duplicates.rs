//! Faces that a file holds more than once: stray copies, and solids that were exported double-sided.
//!
//! Copies are compared as facets, the flat patches between edges that more than two faces share, since the back of a
//! polygon may be cut along other diagonals than its front.

use std::f64::consts::TAU;

use super::adjacency::{HalfEdges, ends};
use crate::geom::{Triangle, Vec3};
use crate::union_find::UnionFind;

/// Two faces go on in one plane while the cosine of the angle between them is above this.
const FLAT: f64 = 0.8;
/// So many doubled solids are asked whether they fill a cavity. Each asks every face.
const MAX_INSERTS: usize = 64;

/// Removes faces that were written twice by mistake, and says whether there were any.
///
/// Two solids may rightly share faces, and then other faces end on the border of those, an even number on each edge.
/// So may an insert and the cavity that it fills. Any other copy is dropped.
pub(crate) fn drop_copies(vertices: &[Vec3], faces: &mut Vec<[u32; 3]>, half_edges: &HalfEdges) -> bool {
    if half_edges.sharing.iter().all(|&count| count <= 2) {
        return false;
    }
    let mut is_doubled = vec![false; faces.len()];
    let mut is_copy = vec![false; faces.len()];
    for pair in facets(vertices, faces, half_edges).windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        pair[0].1.iter().chain(&pair[1].1).for_each(|&face| is_doubled[face] = true);
        pair[1].1.iter().for_each(|&face| is_copy[face] = true);
    }
    let copies: Vec<usize> = (0..faces.len()).filter(|&face| is_copy[face]).collect();
    let mut patches = UnionFind::new(vertices.len());
    for [a, b, c] in copies.iter().map(|&face| faces[face]) {
        patches.union(a, b);
        patches.union(a, c);
    }
    let singles = || (0..faces.len()).filter(|&face| !is_doubled[face]);
    let mut is_bordered = vec![false; vertices.len()];
    for half_edge in singles().flat_map(|face| 3 * face..3 * face + 3).filter(|&own| half_edges.sharing[own] > 2) {
        let [from, to] = ends(faces, half_edge).map(|vertex| patches.find(vertex) as usize);
        is_bordered[from] |= from == to;
    }
    let mut is_stray = vec![None; vertices.len()];
    for &face in copies.iter().filter(|&&face| half_edges.of_face(face).iter().any(|count| count % 2 == 1)) {
        is_stray[patches.find(faces[face][0]) as usize] = Some(true);
    }
    let triangle = |face: usize| Triangle(faces[face].map(|vertex| vertices[vertex as usize]));
    let mut asked = 0;
    for &face in &copies {
        let patch = patches.find(faces[face][0]) as usize;
        is_copy[face] = *is_stray[patch].get_or_insert_with(|| {
            asked += usize::from(!is_bordered[patch]);
            let wraps = || singles().map(|other| triangle(other).solid_angle(triangle(face).centroid())).sum::<f64>();
            !is_bordered[patch] && (asked > MAX_INSERTS || wraps().abs() < TAU)
        });
    }
    let before = faces.len();
    let mut is_copy = is_copy.into_iter();
    faces.retain(|_| is_copy.next() == Some(false));
    faces.len() < before
}

/// The vertices and the faces of each facet on an edge of more than two faces. Copies follow their original.
fn facets(vertices: &[Vec3], faces: &[[u32; 3]], half_edges: &HalfEdges) -> Vec<(Vec<u32>, Vec<usize>)> {
    let is_crowded = |face: usize| half_edges.of_face(face).iter().any(|&count| count > 2);
    let mut crowded: Vec<usize> = (0..faces.len()).filter(|&face| is_crowded(face)).collect();
    let mut sets = UnionFind::new(faces.len());
    for own in crowded.iter().flat_map(|&face| 3 * face..3 * face + 3).filter(|&own| half_edges.sharing[own] == 2) {
        let twin = half_edges.twins[own] as usize;
        let [from, to] = ends(faces, own).map(|vertex| vertices[vertex as usize]);
        let side = |half_edge: usize| {
            let apex = vertices[faces[half_edge / 3][(half_edge + 2) % 3] as usize];
            (to - from).cross(apex - from).normalized().unwrap_or_default()
        };
        if side(own).dot(side(twin)) < -FLAT {
            sets.union(own as u32 / 3, twin as u32 / 3);
        }
    }
    crowded.sort_by_cached_key(|&face| sets.find(face as u32));
    let facet = |members: &[usize]| {
        let mut corners: Vec<u32> = members.iter().flat_map(|&face| faces[face]).collect();
        corners.sort_unstable();
        corners.dedup();
        (corners, members.to_vec())
    };
    let mut facets: Vec<_> = crowded.chunk_by(|&a, &b| sets.find(a as u32) == sets.find(b as u32)).map(facet).collect();
    facets.sort_unstable();
    facets
}
