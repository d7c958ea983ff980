//! Faces that a file holds more than once.

use super::adjacency::HalfEdges;
use crate::union_find::UnionFind;

/// Removes faces that were written twice by mistake, and says whether there were any.
///
/// Two solids may rightly share faces, and then every edge has an even number of half-edges. A stray copy of a face or
/// a patch leaves an odd number along its border.
pub(crate) fn drop_copies(faces: &mut Vec<[u32; 3]>, half_edges: &HalfEdges, vertex_count: usize) -> bool {
    let crowded = (0..faces.len()).filter(|&face| half_edges.of_face(face).iter().any(|&count| count > 2));
    let sorted = |mut corners: [u32; 3]| {
        corners.sort_unstable();
        corners
    };
    let mut crowded: Vec<_> = crowded.map(|face| (sorted(faces[face]), face)).collect();
    crowded.sort_unstable();
    let copies: Vec<_> = crowded.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1]).collect();
    if copies.is_empty() {
        return false;
    }
    let mut patches = UnionFind::new(vertex_count);
    for &([a, b, c], _) in &copies {
        patches.union(a, b);
        patches.union(a, c);
    }
    let mut stray = vec![false; vertex_count];
    let mut dropped = vec![false; faces.len()];
    for &([a, ..], face) in &copies {
        stray[patches.find(a) as usize] |= half_edges.of_face(face).iter().any(|count| count % 2 == 1);
    }
    copies.iter().for_each(|&([a, ..], face)| dropped[face] = stray[patches.find(a) as usize]);
    let before = faces.len();
    let mut dropped = dropped.into_iter();
    faces.retain(|_| dropped.next() == Some(false));
    faces.len() < before
}
