//! What values at a mesh's vertices say of its surface: the area that each stands for, and connected regions.

use crate::geom::Mesh;
use crate::union_find::UnionFind;

/// A third of the area of the faces around each vertex.
pub(super) fn vertex_areas(mesh: &Mesh) -> Vec<f64> {
    let mut areas = vec![0.0; mesh.vertices().len()];
    for (corners, triangle) in mesh.faces().iter().zip(mesh.triangles()) {
        let third = triangle.area_normal().length() / 3.0;
        corners.iter().for_each(|&vertex| areas[vertex as usize] += third);
    }
    areas
}

/// The sets of members that edges join.
pub(super) fn regions(mesh: &Mesh, is_member: &[bool]) -> Vec<Vec<usize>> {
    linked_regions(mesh, is_member, &[])
}

/// The same, where `links` between members join them too.
pub(super) fn linked_regions(mesh: &Mesh, is_member: &[bool], links: &[[u32; 2]]) -> Vec<Vec<usize>> {
    if !is_member.contains(&true) {
        return Vec::new();
    }
    let mut sets = UnionFind::new(is_member.len());
    for &[from, to] in links {
        sets.union(from, to);
    }
    for &[a, b, c] in mesh.faces() {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            if is_member[from as usize] && is_member[to as usize] {
                sets.union(from, to);
            }
        }
    }
    let members = (0..is_member.len()).filter(|&vertex| is_member[vertex]);
    let mut members: Vec<(u32, usize)> = members.map(|vertex| (sets.find(vertex as u32), vertex)).collect();
    members.sort_unstable();
    members.chunk_by(|a, b| a.0 == b.0).map(|region| region.iter().map(|member| member.1).collect()).collect()
}

/// For each region, the edges that lead out of it, each from its member.
pub(super) fn borders(mesh: &Mesh, regions: &[Vec<usize>]) -> Vec<Vec<[usize; 2]>> {
    let mut region_of = vec![None; mesh.vertices().len()];
    for (nth, members) in regions.iter().enumerate() {
        members.iter().for_each(|&member| region_of[member] = Some(nth));
    }
    let mut borders = vec![Vec::new(); regions.len()];
    for face in mesh.faces() {
        let [a, b, c] = face.map(|corner| corner as usize);
        for [own, next] in [[a, b], [b, c], [c, a]] {
            if let (Some(region), None) = (region_of[own], region_of[next]) {
                borders[region].push([own, next]);
            }
        }
    }
    borders
}
